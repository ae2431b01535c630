/* The best of the answers that a search found. */
#include "internal.h"

double sizing_budget(const struct record *record, const struct sizing *sizing)
{
    return sizing->confirmed ? number_or_nan(record->cases[sizing->case_index].budget) : NAN;
}

/* The smaller budget; among equals, the one that leaves the neighbor more. */
static bool is_better(const struct analysis *analysis, const struct sizing *a,
                      const struct sizing *b)
{
    double difference =
        analysis->record->cases[a->case_index].rung - analysis->record->cases[b->case_index].rung;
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
static const struct sizing *hardest_like(const struct analysis *a, const struct sizing *s,
                                         size_t *conditions, bool *out_of_reach)
{
    const struct record *record = a->record;
    const struct record_case *own = &record->cases[s->case_index];
    const struct sizing *hardest = s;
    size_t confirmed = 0;

    FOR_EACH (c, record->cases, record->case_count)
        *conditions += !c->skipped && text_equal(c->budget, own->budget) &&
                       is_same_choice(&record->question, c, own);
    FOR_EACH (other, record->sizings.items, record->sizings.count) {
        if (!is_same_choice(&record->question, &record->cases[other->case_index], own))
            continue;
        confirmed += other->confirmed;
        *out_of_reach = *out_of_reach || other->verdict == SIZING_OUT_OF_REACH;
        hardest = other->confirmed && is_better(a, hardest, other) ? other : hardest;
    }
    return s->confirmed && confirmed >= *conditions ? hardest : NULL;
}

static struct finding find_obstacle(const struct analysis *a)
{
    const struct record *record = a->record;
    struct finding f = {.total = record->trial_count};

    FOR_EACH (trial, record->trials, record->sizings.count ? record->trial_count : 0)
        f.count += record_is_disturbed(record, trial);
    if (4 * f.count > f.total) {
        f.kind = FINDING_SEARCH_DISTURBED;
    } else if (record->sizings.count && !record->question.vary) {
        const struct sizing *s = record->sizings.items;
        const struct record_case *c = &record->cases[s->case_index];

        f.amount = analysis_median(a, s->case_index, c->roles[ROLE_LIMITED], METRIC_CPUS_USED);
        f.kind = s->verdict == SIZING_OUT_OF_REACH && f.amount < c->rung / 2 ? FINDING_SEARCH_UNUSED
                                                                             : FINDING_NONE;
    }
    return f;
}

void sizing_pick_winner(struct analysis *analysis)
{
    analysis->obstacle = find_obstacle(analysis);
    analysis->out_of_reach = true;
    FOR_EACH (s, analysis->record->sizings.items, analysis->record->sizings.count) {
        if (analysis->record->cases[s->case_index].is_deployed)
            continue;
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
