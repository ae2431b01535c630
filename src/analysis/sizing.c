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

void sizing_pick_winner(struct analysis *analysis)
{
    FOR_EACH (s, analysis->record->sizings.items, analysis->record->sizings.count)
        if (s->confirmed && (!analysis->winner || is_better(analysis, s, analysis->winner)))
            analysis->winner = s;
}
