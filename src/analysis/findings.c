/* What the results show. Each finding needs an interval that supports it. */
#include "internal.h"

enum {
    MOST_GROUPS = 4,
    MOST_SLOWDOWNS = 5,
    MOST_OPEN = 5,
    FEWEST_TO_PUBLISH = 3,
    LONGEST_WAIT_S = 6 * 3600
};
#define VAGUE 1.25 /* an interval that reaches this far does not show that there is no cost */

/* A rise from zero is worse than any ratio. */
static bool is_worse(const struct effect *a, const struct effect *b)
{
    return !b || (a->worse.logs == b->worse.logs ? a->worse.value > b->worse.value : b->worse.logs);
}

static void find_ranking(struct analysis *a, const struct sweep_group *group, bool names_group)
{
    struct finding widest = {.kind = FINDING_WIDEST_GAP,
                             .names_group = names_group,
                             .record = a->record,
                             .group = group,
                             .metric = a->record->metrics.items[group->metric]};
    bool is_ranked = false;

    FOR_EACH (row, group->rows, group->row_count) {
        is_ranked = is_ranked || sweep_row_counts(group, row);
        for (int m = 0; sweep_row_counts(group, row) && m < MECHANISMS; m++) {
            if (row->cells[m].versus_best.is_clear &&
                is_worse(&row->cells[m].versus_best, widest.effect)) {
                widest.effect = &row->cells[m].versus_best;
                widest.c = &a->record->cases[row->cells[m].case_index];
                widest.blame = &row->cells[m].blame;
                widest.mechanism = m;
                widest.best = row->best;
            }
        }
    }
    if (is_ranked)
        FINDINGS_ADD(&a->findings, FINDING_RANKED, .record = a->record, .group = group);
    if (widest.effect)
        *PUSH(a->findings.pool, a->findings.items, a->findings.count) = widest;
}

/* What the neighbor cost under one mechanism, over all budgets. */
static struct finding find_cost(const struct analysis *a, const struct sweep_group *group,
                                int mechanism)
{
    struct finding f = {.record = a->record,
                        .group = group,
                        .mechanism = mechanism,
                        .metric = a->record->metrics.items[group->metric]};
    const struct effect *doubtful = NULL, *helped = NULL;
    double bound = NAN;

    FOR_EACH (row, group->rows, group->row_count) {
        size_t index = row->cells[mechanism].case_index;
        if (index == NOT_FOUND)
            continue;
        const struct tenant_summary *s = &a->cases[index].tenants[row->cells[mechanism].subject];
        f.count += a->cases[index].failures;
        if (s->steady_slowdown.is_clear && row->neighbor)
            strings_add(a->findings.pool, &f.names, row->neighbor);
        if (s->steady_slowdown.is_clear && is_worse(&s->steady_slowdown, f.effect)) {
            f.effect = &s->steady_slowdown;
            f.blame = &s->blame;
            f.c = &a->record->cases[index];
            f.amount = analysis_neighbor_cpus(a, index);
        }
        if (!s->steady_slowdown.worse.logs)
            continue;
        bound = fmax(bound, s->steady_slowdown.worse.high);
        doubtful = s->steady_slowdown.worse.low > 1 ? &s->steady_slowdown : doubtful;
        helped = s->steady_slowdown.worse.high < 1 && s->steady_slowdown.of_medians < 1
                     ? &s->steady_slowdown
                     : helped;
    }
    if (f.effect && group->budget) {
        f.kind = FINDING_HURT;
    } else if (f.effect || f.count) {
        f.kind = f.effect ? FINDING_COST : FINDING_COST_FAILED;
    } else if (doubtful) {
        f.kind = doubtful->of_medians > 1 ? FINDING_COST_PARTIAL : FINDING_COST_UNEVEN;
        f.effect = doubtful;
    } else if (helped) {
        f.kind = FINDING_HELPED;
        f.effect = helped;
    } else if (bound > VAGUE) {
        f.kind = isinf(bound) ? FINDING_COST_TIMED_OUT : FINDING_COST_HIDDEN;
    } else if (!isnan(bound)) {
        f.kind = FINDING_NO_COST;
        f.amount = ceil(100 * (bound - 1)) / 100;
    }
    return f;
}

static void find_gains(struct analysis *a)
{
    FOR_EACH (d, a->deployments,
              a->deployment_count < MOST_GROUPS ? a->deployment_count : MOST_GROUPS) {
        const struct record_case *rival = &a->record->cases[d->rival];
        enum finding_kind otherwise = d->is_as_good ? FINDING_NO_GAIN : FINDING_GAIN_UNCLEAR;

        if (!isnan(d->versus_rival.worse.value))
            FINDINGS_ADD(
                &a->findings, d->versus_rival.is_clear ? FINDING_GAIN : otherwise,
                .record = a->record, .c = rival, .best = rival->mechanism,
                .amount = a->record->cases[d->case_index].rung, .effect = &d->versus_rival,
                .blame = &d->blame,
                .metric =
                    a->record->metrics
                        .items[a->cases[d->rival].tenants[rival->roles[ROLE_MEASURED]].metric]);
    }
}

static void find_in_sweep(struct analysis *a)
{
    const struct sweep_group *groups = a->panels ?: a->groups;
    size_t count = a->panel_count ?: a->group_count, shown = 0, total = 0;

    find_gains(a);
    FOR_EACH (group, groups, count)
        total += group->is_shown;
    FOR_EACH (group, groups, count) {
        if (!group->is_shown || shown++ >= MOST_GROUPS)
            continue;
        find_ranking(a, group, total > 1);
        for (int m = 0; !group->alone && m < MECHANISMS; m++) {
            struct finding cost = find_cost(a, group, m);
            cost.names_group = total > 1;
            if (cost.kind)
                *PUSH(a->findings.pool, a->findings.items, a->findings.count) = cost;
        }
    }
    if (total > MOST_GROUPS)
        FINDINGS_ADD(&a->findings, FINDING_MORE_GROUPS, .count = total - MOST_GROUPS);
}

static void find_in_cases(struct analysis *a)
{
    const struct record *record = a->record;
    size_t slowdowns = 0, gaps = 0, expected = 0;
    double farthest = 0;

    for (size_t i = 0; i < record->case_count; i++) {
        for (size_t t = 0; t < record->cases[i].tenant_count; t++) {
            const struct tenant_summary *s = &a->cases[i].tenants[t];
            /* A cause is named only for a slowdown worth naming; some can have none. */
            if (s->steady_slowdown.is_clear &&
                (s->blame.cause || a->cases[i].timeouts || !s->steady_slowdown.worse.logs ||
                 !metric_of(record, s->metric).is_speed) &&
                slowdowns++ < MOST_SLOWDOWNS)
                FINDINGS_ADD(&a->findings, FINDING_SLOWED, .record = record, .c = &record->cases[i],
                             .tenant = record->cases[i].tenants[t].name,
                             .metric = record->metrics.items[s->metric],
                             .effect = &s->steady_slowdown, .blame = &s->blame);
            gaps += s->has_gap;
            expected += s->metrics[METRIC_CPUS_EXPECTED].count > 0;
            farthest = fmax(farthest, fabs(s->metrics[METRIC_CPUS_USED].median -
                                           s->metrics[METRIC_CPUS_EXPECTED].median));
        }
    }
    if (gaps || expected)
        FINDINGS_ADD(&a->findings, gaps ? FINDING_GAPS : FINDING_NO_GAPS, .count = gaps,
                     .amount = farthest);
}

/* What stood in the way of each open inquiry. A plain run only offers the command that would go on.
 */
static void find_obstacles(struct analysis *a)
{
    size_t open = 0;

    FOR_EACH (inquiry, a->inquiries, a->inquiry_count) {
        struct finding f = inquiry->about;
        size_t trials = 0, bad = 0, redone = 0;
        if (inquiry->is_settled || open++ >= MOST_OPEN)
            continue;
        FOR_EACH (index, inquiry->cases, inquiry->count) {
            trials += a->record->cases[*index].trial_count;
            bad += a->cases[*index].bad;
            redone += a->cases[*index].redone;
        }
        f.record = a->record;
        f.amount = analysis_seconds_needed(a, inquiry);
        f.count = bad ?: redone;
        f.total = trials;
        if (bad || 4 * redone > trials)
            f.kind = bad ? FINDING_OPEN_FAULTS : FINDING_OPEN_DISTURBED;
        else if (isnan(f.amount) || inquiry->rounds < FEWEST_TO_PUBLISH)
            f.kind = FINDING_OPEN_FEW;
        else
            f.kind = f.amount > LONGEST_WAIT_S ? FINDING_OPEN_TOO_CLOSE : FINDING_OPEN_NOISE;
        *PUSH(a->findings.pool, a->findings.items, a->findings.count) = f;
    }
    if (open > MOST_OPEN)
        FINDINGS_ADD(&a->findings, FINDING_MORE_OPEN, .count = open - MOST_OPEN);
}

static void find_failed_claims(struct analysis *a)
{
    struct findings *out = &a->findings;
    struct finding f = {.kind = FINDING_FAILED_CLAIMS};

    FOR_EACH (claim, a->record->writeup.claims, a->record->writeup.claim_count)
        if (a->claims[claim - a->record->writeup.claims].verdict == VERDICT_FAILS &&
            f.count++ < MOST_GROUPS)
            strings_add(out->pool, &f.names, claim->name);
    if (f.count)
        *PUSH(out->pool, out->items, out->count) = f;
}

void findings_collect(struct analysis *a)
{
    const struct writeup *writeup = &a->record->writeup;
    size_t rounds = analysis_most_runs(a);

    if (a->record->question.goal == GOAL_SIZE) {
        if (!a->record->sizings.target)
            FINDINGS_ADD(&a->findings, FINDING_SEARCH_UNFINISHED);
        return;
    }
    if (writeup->claim_count)
        FINDINGS_ADD(&a->findings, FINDING_CLAIMS, .record = a->record, .tally = a->verdicts);
    find_failed_claims(a);
    if (writeup->figure_count && rounds < FEWEST_TO_PUBLISH)
        FINDINGS_ADD(&a->findings, FINDING_FIRST_LOOK);
    if (rounds < 2)
        FINDINGS_ADD(&a->findings, rounds ? FINDING_ONE_ROUND : FINDING_NO_GOOD_TRIAL);
    else if (a->group_count && !writeup->figure_count)
        find_in_sweep(a);
    else if (!writeup->claim_count)
        find_in_cases(a);
    if (record_last_start(a->record)->decide_s > 0 && !record_last_start(a->record)->against)
        find_obstacles(a);
}
