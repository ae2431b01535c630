/* Arranges a sweep's cases into budgets by modes, and ranks the modes. */
#include "internal.h"

const char *const sweep_modes[SWEEP_MODES] = {"cpuset", "share", "quota"};

#define LEAST_LEAD 0.01

static int mode_of(const struct record_case *c)
{
    const char *const *mode = LOOKUP(pairs_get(&c->parameters, "mode"), sweep_modes);
    return mode ? (int)(mode - sweep_modes) : -1;
}

static bool is_sweep(const struct record *record)
{
    FOR_EACH (c, record->cases, record->case_count)
        if (mode_of(c) < 0 || isnan(number_or_nan(pairs_get(&c->parameters, "cpus"))) ||
            !pairs_get(&c->parameters, "neighbor") ||
            (!c->skipped && record_find_tenant(c, "subject") == NOT_FOUND))
            return false;
    return true;
}

/* A case without some parameter of the group, such as a period outside quota mode, fits every value
 * of it. */
static bool fits(const struct pairs *parameters, const struct sweep_group *group, bool any_neighbor)
{
    FOR_EACH (p, parameters->items, parameters->count)
        if (!text_equal(p->name, "mode") && !text_equal(p->name, "cpus") &&
            !(any_neighbor && text_equal(p->name, "neighbor")) &&
            !text_equal(p->value, pairs_get(&group->parameters, p->name)))
            return false;
    return true;
}

static void find_groups(struct pool *pool, struct analysis *a)
{
    const struct record *record = a->record;

    /* Those with the most parameters first, so that the others find a group to fit. */
    for (size_t size = record->parameters.count; size > 0; size--) {
        FOR_EACH (c, record->cases, record->case_count) {
            bool known = c->parameters.count != size;
            for (size_t g = a->group_count; !known && g-- > 0;)
                known = fits(&c->parameters, &a->groups[g], false);
            if (known)
                continue;
            struct sweep_group *group = PUSH(pool, a->groups, a->group_count);
            FOR_EACH (p, c->parameters.items, size)
                if (!text_equal(p->name, "mode") && !text_equal(p->name, "cpus"))
                    pairs_set(pool, &group->parameters, p->name, p->value);
            group->alone = text_equal(pairs_get(&c->parameters, "neighbor"), "none");
            group->metric = NOT_FOUND;
        }
    }
}

static struct sweep_row *row_for(struct pool *pool, struct sweep_group *group, const char *cpus)
{
    struct sweep_row *row =
        (struct sweep_row *)name_lookup(cpus, group->rows, group->row_count, sizeof(*row));

    if (row)
        return row;
    row = PUSH(pool, group->rows, group->row_count);
    for (; row > group->rows && number_or_nan(row[-1].cpus) > number_or_nan(cpus); row--)
        *row = row[-1];
    *row = (struct sweep_row){.cpus = cpus, .best = -1};
    for (int m = 0; m < SWEEP_MODES; m++)
        row->cells[m] = (struct sweep_cell){NOT_FOUND, NOT_FOUND, EFFECT_UNKNOWN};
    return row;
}

static void fill_group(struct pool *pool, const struct analysis *a, struct sweep_group *group)
{
    const struct record *record = a->record;

    for (size_t i = 0; i < record->case_count; i++) {
        const struct record_case *c = &record->cases[i];
        bool whole = case_fills_arena(record, c);
        if (c->trial_count == 0 || !fits(&c->parameters, group, whole))
            continue;
        struct sweep_row *row = row_for(pool, group, pairs_get(&c->parameters, "cpus"));
        size_t subject = record_find_tenant(c, "subject");
        if (subject == NOT_FOUND)
            continue;
        row->whole_arena = whole;
        row->cells[mode_of(c)].case_index = i;
        row->cells[mode_of(c)].subject = subject;
        if (group->metric == NOT_FOUND || (group->metric < METRIC_FIXED && a->cases[i].runs > 0))
            group->metric = a->cases[i].tenants[subject].metric;
    }
}

/* By the mean that the ratios are of, so that none of them is below 1. */
static int pick_best(const struct series *series, enum better better, int *present)
{
    bool logs = true;
    double best = NAN;
    int mode = -1;

    for (int m = 0; m < SWEEP_MODES; m++)
        logs = logs && !(series_spread(series[m]).min <= 0);
    for (int m = 0; m < SWEEP_MODES; m++) {
        double mean = logs ? interval_mean(series[m], ALPHA).value : series_spread(series[m]).mean;
        if (!isnan(mean) &&
            ((*present)++ == 0 || (better == BETTER_HIGHER ? mean > best : mean < best))) {
            best = mean;
            mode = m;
        }
    }
    return *present > 1 ? mode : -1;
}

static void rank(const struct analysis *a, const struct sweep_group *group, struct sweep_row *row)
{
    SCRATCH_POOL(pool);
    enum better better = metric_of(a->record, group->metric).better;
    struct series series[SWEEP_MODES] = {0};
    int present = 0;

    for (int m = 0; m < SWEEP_MODES; m++)
        if (row->cells[m].case_index != NOT_FOUND)
            series[m] = metric_series(&pool, a->record, row->cells[m].case_index,
                                      row->cells[m].subject, group->metric);
    row->best = pick_best(series, better, &present);
    if (row->best < 0)
        return;

    const struct sweep_cell *best = &row->cells[row->best];
    const struct case_summary *leader = &a->cases[best->case_index];
    bool flattered = group->metric == METRIC_REAL_S ||
                     a->record->cases[best->case_index].tenants[best->subject].steady;
    double lead = LEAST_LEAD + (flattered ? leader->tenants[best->subject].quota_error : 0);
    row->decided = true;
    for (int m = 0; m < SWEEP_MODES; m++) {
        struct effect *effect = &row->cells[m].versus_best;
        if (m == row->best || series_spread(series[m]).count == 0)
            continue;
        /* The best was picked after the fact, out of every pair. */
        *effect = effect_between(series[m], series[row->best], better, lead,
                                 ALPHA * 2 / (present * (present - 1)));
        effect->is_clear = effect->is_clear && leader->failures + leader->timeouts == 0;
        row->decided = row->decided && effect->is_clear;
    }
}

void sweep_arrange(struct pool *pool, struct analysis *analysis)
{
    if (!is_sweep(analysis->record))
        return;
    find_groups(pool, analysis);
    for (size_t g = 0; g < analysis->group_count; g++) {
        struct sweep_group *group = &analysis->groups[g];
        fill_group(pool, analysis, group);
        /* `size` runs one mode after another, so its rounds are no pairs. */
        bool ranks = group->metric != NOT_FOUND && !analysis->record->sizings.target;
        for (size_t r = 0; ranks && r < group->row_count; r++)
            rank(analysis, group, &group->rows[r]);
        for (size_t other = 0; group->alone && other < analysis->group_count; other++)
            if (!analysis->groups[other].alone &&
                fits(&group->parameters, &analysis->groups[other], true))
                group->has_neighbored_twin = true;
    }
}

bool sweep_group_is_shown(const struct sweep_group *group)
{
    return group->row_count > 0 && group->metric != NOT_FOUND && !group->has_neighbored_twin;
}

double sweep_neighbor_cpus(const struct analysis *analysis, size_t case_index)
{
    return case_index == NOT_FOUND
               ? NAN
               : analysis_median(analysis, case_index,
                                 record_find_tenant(&analysis->record->cases[case_index], "jerry"),
                                 METRIC_CPUS_USED);
}
