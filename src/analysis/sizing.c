/* The best of the answers that a search found. */
#include "internal.h"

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
    const unsigned ignored = 1 << VARIES_BUDGET | 1 << VARIES_NEIGHBOR;
    const struct record_case *own = &record->cases[sizing->case_index];
    const char *ladder = question_key(&pool, &record->question, &own->parameters, ignored);

    FOR_EACH (c, record->cases, record->case_count)
        if (c->trial_count && c->rung < own->rung &&
            text_equal(ladder, question_key(&pool, &record->question, &c->parameters, ignored)))
            return false;
    return sizing->confirmed;
}

/* An earlier release may have confirmed what its own intervals or trials do not bear out. */
static struct sizing borne_out(const struct record *record, struct sizing s)
{
    const struct targets *targets = &record->sizings.targets;

    if (!s.confirmed)
        return s;
    bool is_spoiled = budget_count(record, s.case_index, targets, true).spoiled > 0;
    for (size_t i = 0; i < targets->count; i++) {
        struct estimate e = {DESIGN_MEAN, .interval = s.measured[i]};
        if (estimate_test(&e, targets->items[i].least, targets->items[i].most) != VERDICT_HOLDS)
            s.confirmed = false;
    }
    s.confirmed = s.confirmed && !is_spoiled;
    if (!s.confirmed) {
        s.verdict = SIZING_INCONCLUSIVE;
        s.remark = is_spoiled ? REMARK_SOME_SPOILED : REMARK_NOISY;
    }
    return s;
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
    FOR_EACH (other, a->sizings, record->sizings.count) {
        if (!is_same_choice(&record->question, &record->cases[other->case_index], own))
            continue;
        confirmed += other->confirmed;
        *out_of_reach = *out_of_reach || other->verdict == SIZING_OUT_OF_REACH;
        hardest = other->confirmed && is_better(a, hardest, other) ? other : hardest;
    }
    return s->confirmed && confirmed >= *conditions ? hardest : NULL;
}

const struct sizing *sizing_out_of_reach(const struct analysis *a)
{
    FOR_EACH (s, a->sizings, a->record->sizings.count)
        if (s->verdict == SIZING_OUT_OF_REACH && !a->record->cases[s->case_index].is_deployed)
            return s;
    return NULL;
}

static struct finding find_obstacle(const struct analysis *a)
{
    const struct record *record = a->record;
    const struct sizing *s = sizing_out_of_reach(a);
    size_t disturbed = 0;

    if (!record->sizings.count)
        return (struct finding){0};
    FOR_EACH (trial, record->trials, record->trial_count)
        disturbed += record_is_disturbed(record, trial);
    if (4 * disturbed > record->trial_count)
        return (struct finding){FINDING_SEARCH_DISTURBED,
                                .trials = {disturbed, .of = record->trial_count}};
    if (!s)
        return (struct finding){0};

    const struct record_case *c = &record->cases[s->case_index];
    double used = analysis_median(a, s->case_index, c->roles[ROLE_LIMITED], METRIC_CPUS_USED);
    if (!record->question.vary && used < c->rung / 2)
        return (struct finding){FINDING_SEARCH_UNUSED, .cpus.used = used};
    return (struct finding){0};
}

void sizing_pick_winner(struct pool *pool, struct analysis *analysis)
{
    const struct sizings *found = &analysis->record->sizings;

    analysis->sizings = NEW(pool, struct sizing, found->count);
    for (size_t i = 0; i < found->count; i++)
        analysis->sizings[i] = borne_out(analysis->record, found->items[i]);
    analysis->obstacle = find_obstacle(analysis);
    analysis->out_of_reach = true;
    FOR_EACH (s, analysis->sizings, found->count) {
        if (analysis->record->cases[s->case_index].is_deployed)
            continue;
        size_t conditions = 0;
        bool out_of_reach = false;
        const struct sizing *hardest = hardest_like(analysis, s, &conditions, &out_of_reach);
        analysis->out_of_reach = analysis->out_of_reach && out_of_reach;
        int mechanism = analysis->record->cases[s->case_index].mechanism;
        if (hardest && mechanism >= 0 &&
            (!analysis->winners[mechanism] ||
             is_better(analysis, hardest, analysis->winners[mechanism])))
            analysis->winners[mechanism] = hardest;
        if (hardest && (!analysis->winner || is_better(analysis, hardest, analysis->winner))) {
            analysis->winner = hardest;
            analysis->winner_is_hardest = conditions > 1;
        }
    }
}
