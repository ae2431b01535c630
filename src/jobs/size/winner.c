/* The best of the answers that a search found. */
#include "internal.h"

#include <math.h>

double sizing_budget(const struct record *record, const struct sizing *sizing)
{
    return sizing->confirmed ? number_or_nan(record->cases[sizing->case_index].budget) : NAN;
}

double sizing_reserved(const struct record *record, const struct sizing *sizing)
{
    /* Kubernetes' scheduler sets a request aside, and a limit brings one of its size. */
    bool reserves = record->cases[sizing->case_index].mechanism == MECHANISM_CPUSET ||
                    record->question.tool == TOOL_KUBERNETES;

    return record->question.vary ? NAN : sizing_budget(record, sizing) * reserves;
}

bool sizing_is_at_floor(const struct record *record, const struct sizing *sizing)
{
    SCRATCH_POOL(pool);

    const struct record_case *own = &record->cases[sizing->case_index];
    const char *ladder = question_key(&pool, &record->question, &own->parameters, ALONG_LADDER);

    FOR_EACH (c, record->cases, record->case_count)
        if (c->trial_count && c->rung < own->rung &&
            text_equal(ladder,
                       question_key(&pool, &record->question, &c->parameters, ALONG_LADDER)))
            return false;
    return sizing->confirmed;
}

/* A budget says nothing of a program that only asks another to do the work, as `docker run` does.
 */
static bool worked_outside(const struct record *record, const struct record_case *c)
{
    size_t limited = c->roles[ROLE_LIMITED], load = c->roles[ROLE_LOAD];
    double real_s = 0, own_s = 0, held_s = 0, load_s = 0, foreign_s = 0;

    if (limited == NOT_FOUND || c->tenants[limited].is_built_in || !c->tenants[limited].runs)
        return false;
    FOR_EACH (at, c->trials, c->trial_count) {
        const struct trial_record *trial = &record->trials[*at];
        const double *v = trial->rows[limited].values;

        if (trial->fault)
            continue;
        real_s += v[METRIC_REAL_S];
        own_s += v[METRIC_CPU_S];
        held_s += amount_or_zero(fmax(v[METRIC_WAIT_S], v[METRIC_THROTTLED_S]));
        load_s += load == NOT_FOUND ? 0 : trial->rows[load].values[METRIC_CPU_S];
        foreign_s += amount_or_zero(trial->foreign_cpus) * v[METRIC_REAL_S];
    }
    if (load != NOT_FOUND)
        return own_s < IDLE_SERVER * load_s;
    /* It did next to nothing; or it mostly slept, while others outside every group did more. */
    return own_s < 0.02 * real_s ||
           (own_s + held_s < 0.75 * real_s && foreign_s > fmax(own_s, 0.15 * real_s));
}

/* A mean above 0 shows that a percentile of 0 is only rounded. */
static bool is_all_zero(const struct record *record, size_t index, const struct target *target,
                        const struct interval *measured)
{
    SCRATCH_POOL(pool);
    double mean_ms =
        series_spread(metric_series(&pool, record, index,
                                    record_target_tenant(&record->cases[index], target),
                                    name_index_find(&record->metric_index, "mean_ms")))
            .max;

    return metric_is_percentile(target->metric) && measured->value == 0 &&
           !(mean_ms > 0 && mean_ms < 1);
}

/* A search only compares figures with bounds. Its answer stands if the trials bear it out. */
static struct sizing borne_out(const struct record *record, struct sizing s)
{
    const struct targets *targets = &record->sizings.targets;

    if (!s.confirmed)
        return s;
    enum remark doubt = REMARK_NONE;
    for (size_t i = 0; i < targets->count; i++) {
        struct estimate e = {DESIGN_MEAN, .interval = s.measured[i]};

        if (is_all_zero(record, s.case_index, &targets->items[i], &s.measured[i]))
            doubt = REMARK_ALL_ZERO;
        else if (estimate_test(&e, targets->items[i].least, targets->items[i].most) !=
                 VERDICT_HOLDS)
            doubt = REMARK_NOISY;
    }
    if (budget_count(record, s.case_index, targets, true).spoiled > 0)
        doubt = REMARK_SOME_SPOILED;
    if (worked_outside(record, &record->cases[s.case_index]))
        doubt = REMARK_OUTSIDE;
    if (doubt) {
        s.confirmed = false;
        s.verdict = SIZING_INCONCLUSIVE;
        s.remark = doubt;
    }
    return s;
}

/* Its budget, and what the neighbor has to leave unused. */
static double claimed(const struct record *record, const struct sizing *s)
{
    const struct record_case *c = &record->cases[s->case_index];

    return fmax(c->rung, record_room(record, c) - c->allowance);
}

/* The one that takes less of the host; among equals, the one that leaves the neighbor more. */
static bool is_better(const struct analysis *analysis, const struct sizing *a,
                      const struct sizing *b)
{
    double difference =
        number_round(claimed(analysis->record, a) - claimed(analysis->record, b), 9);
    return difference < 0 ||
           (difference == 0 && analysis_neighbor_cpus(analysis, a->case_index) >
                                   analysis_neighbor_cpus(analysis, b->case_index));
}

/* The mechanism and its tuning are the user's to choose. Any other axis is a condition to be met.
 */
static bool is_same_choice(const struct question *q, const struct record_case *a,
                           const struct record_case *b)
{
    FOR_EACH (axis, q->axes, q->axis_count)
        if (axis->varies == VARIES_TUNING && !text_equal(pairs_get(&a->parameters, axis->name),
                                                         pairs_get(&b->parameters, axis->name)))
            return false;
    return a->mechanism == b->mechanism;
}

/* The answer that is enough for every condition under the same choice as `s`; or NULL. */
static const struct sizing *hardest_like(const struct size_answer *a, const struct sizing *s,
                                         size_t *conditions, bool *out_of_reach)
{
    const struct record *record = a->record;
    const struct record_case *own = &record->cases[s->case_index];
    const struct sizing *hardest = s;
    size_t confirmed = 0;
    double largest = 0;

    FOR_EACH (c, record->cases, record->case_count)
        *conditions += !c->skipped && isinf(c->allowance) && text_equal(c->budget, own->budget) &&
                       is_same_choice(&record->question, c, own);
    FOR_EACH (other, a->sizings, record->sizings.count) {
        if (!is_same_choice(&record->question, &record->cases[other->case_index], own))
            continue;
        confirmed += other->confirmed;
        largest = fmax(largest, record->cases[other->case_index].rung);
        *out_of_reach = *out_of_reach || other->verdict == SIZING_OUT_OF_REACH;
        hardest = other->confirmed && is_better(a->analysis, hardest, other) ? other : hardest;
    }
    /* One row may need the largest limit, and another the smallest neighbor. */
    return s->confirmed && confirmed >= *conditions &&
                   record->cases[hardest->case_index].rung >= largest
               ? hardest
               : NULL;
}

const struct sizing *sizing_out_of_reach(const struct size_answer *a)
{
    FOR_EACH (s, a->sizings, a->record->sizings.count)
        if (s->verdict == SIZING_OUT_OF_REACH && !a->record->cases[s->case_index].is_deployed)
            return s;
    return NULL;
}

void size_conclude(const struct analysis *analysis, struct size_answer *a)
{
    const struct sizings *found = &analysis->record->sizings;

    *a = (struct size_answer){.analysis = analysis, .record = analysis->record};
    a->sizings = NEW(analysis->pool, struct sizing, found->count);
    for (size_t i = 0; i < found->count; i++)
        a->sizings[i] = borne_out(a->record, found->items[i]);
    a->out_of_reach = true;
    FOR_EACH (s, a->sizings, found->count) {
        if (a->record->cases[s->case_index].is_deployed)
            continue;
        size_t conditions = 0;
        bool out_of_reach = false;
        const struct sizing *hardest = hardest_like(a, s, &conditions, &out_of_reach);
        a->out_of_reach = a->out_of_reach && out_of_reach;
        int mechanism = a->record->cases[s->case_index].mechanism;
        if (hardest && mechanism >= 0 &&
            (!a->winners[mechanism] || is_better(analysis, hardest, a->winners[mechanism])))
            a->winners[mechanism] = hardest;
        if (hardest && (!a->winner || is_better(analysis, hardest, a->winner))) {
            a->winner = hardest;
            a->winner_is_hardest = conditions > 1;
        }
    }
}
