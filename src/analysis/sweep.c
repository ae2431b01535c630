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
        row->cells[m] = (struct sweep_cell){NOT_FOUND, NOT_FOUND, INTERVAL_UNKNOWN, false};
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

static void rank(const struct analysis *a, const struct sweep_group *group, struct sweep_row *row)
{
    SCRATCH_POOL(pool);
    bool higher = metric_is_higher_better(a->record->metrics.items[group->metric]);
    struct series series[SWEEP_MODES] = {0};
    double best = NAN;
    int present = 0;

    for (int m = 0; m < SWEEP_MODES; m++) {
        double median =
            analysis_median(a, row->cells[m].case_index, row->cells[m].subject, group->metric);
        if (isnan(median))
            continue;
        series[m] = metric_series(&pool, a->record, row->cells[m].case_index, row->cells[m].subject,
                                  group->metric);
        if (present++ == 0 || (higher ? median > best : median < best)) {
            best = median;
            row->best = m;
        }
    }
    row->decided = present > 1;
    row->best = row->decided ? row->best : -1;
    for (int m = 0; present > 1 && m < SWEEP_MODES; m++) {
        if (m == row->best || !series[m].values)
            continue;
        const struct sweep_cell *winner = &row->cells[row->best];
        bool flattered = group->metric == METRIC_REAL_S ||
                         a->record->cases[winner->case_index].tenants[winner->subject].steady;
        double lead =
            LEAST_LEAD +
            (flattered ? a->cases[winner->case_index].tenants[winner->subject].quota_error : 0);
        row->cells[m].versus_best = worse_ratio(series[m], series[row->best], higher, ALPHA);
        /* The best was picked after the fact, out of every pair. */
        row->cells[m].beaten =
            worse_ratio(series[m], series[row->best], higher, ALPHA * 2 / (present * (present - 1)))
                .low > 1 + lead;
        row->decided = row->decided && row->cells[m].beaten;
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
