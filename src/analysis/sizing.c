/* The target of `size`, and the best of its answers. */
#include "internal.h"

bool target_parse(struct pool *pool, const char *text, struct target *target, struct error *err)
{
    const char *sign = strpbrk(text, "<>");
    bool inclusive = sign && sign[1] == '=';
    double bound = sign ? number_or_nan(text_trim(text_copy(pool, sign + 1 + inclusive))) : NAN;

    *target = (struct target){.text = text, .least = -INFINITY, .most = INFINITY};
    target->metric = text_trim(text_slice(pool, text, sign ? (size_t)(sign - text) : 0));
    if (!sign || isnan(bound) || !text_is_name(target->metric, ".-")) {
        error_input(err, "the target \"%.100s\" is not a metric, < or >, and a plain number", text);
        return error_hint(err, "write it in quotes and without a unit, like --target 'p99_ms<20'");
    }
    *(*sign == '<' ? &target->most : &target->least) =
        inclusive ? bound : nextafter(bound, *sign == '<' ? -INFINITY : INFINITY);
    return true;
}

double sizing_budget(const struct record *record, const struct sizing *sizing)
{
    const struct pairs *parameters = &record->cases[sizing->case_index].parameters;
    return sizing->confirmed ? number_or_nan(pairs_get(parameters, "cpus")) : NAN;
}

/* The smaller budget; among equals, the one that leaves the neighbor more. */
static bool is_better(const struct analysis *analysis, const struct sizing *a,
                      const struct sizing *b)
{
    double difference = sizing_budget(analysis->record, a) - sizing_budget(analysis->record, b);
    return difference < 0 || (difference == 0 && sweep_neighbor_cpus(analysis, a->case_index) >
                                                     sweep_neighbor_cpus(analysis, b->case_index));
}

/* Mode, period and burst are the user's to choose. Any other parameter is a condition to be met. */
static bool is_same_choice(const struct record_case *a, const struct record_case *b)
{
    static const char *const chosen[] = {"mode", "period", "burst"};

    FOR_EACH (name, chosen, COUNT(chosen))
        if (!text_equal(pairs_get(&a->parameters, *name), pairs_get(&b->parameters, *name)))
            return false;
    return true;
}

/* The answer that is enough for every condition under the same choice as `s`; or NULL. */
static const struct sizing *hardest_like(const struct analysis *a, const struct sizing *s,
                                         size_t *conditions, bool *out_of_reach)
{
    const struct record *record = a->record;
    const struct record_case *own = &record->cases[s->case_index];
    const struct sizing *hardest = s;
    size_t confirmed = 0;

    FOR_EACH (c, record->cases, record->case_count)
        *conditions +=
            !c->skipped && is_same_choice(c, own) &&
            text_equal(pairs_get(&c->parameters, "cpus"), pairs_get(&own->parameters, "cpus"));
    FOR_EACH (other, record->sizings.items, record->sizings.count) {
        if (!is_same_choice(&record->cases[other->case_index], own))
            continue;
        confirmed += other->confirmed;
        *out_of_reach = *out_of_reach || other->verdict == SIZING_OUT_OF_REACH;
        hardest = is_better(a, hardest, other) ? other : hardest;
    }
    return s->confirmed && confirmed >= *conditions ? hardest : NULL;
}

void sizing_pick_winner(struct analysis *analysis)
{
    analysis->out_of_reach = true;
    FOR_EACH (s, analysis->record->sizings.items, analysis->record->sizings.count) {
        size_t conditions = 0;
        bool out_of_reach = false;
        const struct sizing *hardest = hardest_like(analysis, s, &conditions, &out_of_reach);
        analysis->out_of_reach = analysis->out_of_reach && out_of_reach;
        if (hardest && (!analysis->winner || is_better(analysis, hardest, analysis->winner))) {
            analysis->winner = hardest;
            analysis->winner_is_hardest = conditions > 1;
        }
    }
}
