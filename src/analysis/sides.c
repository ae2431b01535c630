/* Finds one tenant of one case in several records. */
#include "internal.h"

const struct record_case *side_find_case(const struct record *record, const struct compared *cell)
{
    size_t index = name_index_find(&record->case_index, cell->c->name);
    return index == NOT_FOUND ? NULL : &record->cases[index];
}

/* Round by round, so that a change in the host's speed cancels. Not the steady times: a baseline
 * of 1.0.0 has no middle to give them. */
static struct series slowdown_series(struct pool *pool, const struct record *record, size_t index,
                                     const char *tenant)
{
    const struct record_case *c = &record->cases[index];
    size_t own = record_find_tenant(c, tenant);

    if (c->base == NOT_FOUND || own == NOT_FOUND)
        return (struct series){0};
    size_t metric = metric_default(record, index, own);
    struct series beside = metric_series_without_head_start(pool, record, index, own, metric),
                  alone = metric_series_without_head_start(
                      pool, record, c->base, record_find_tenant(&record->cases[c->base], tenant),
                      metric);
    double *ratios = NEW(pool, double, beside.count),
           power = metric_of(record, metric).better == BETTER_HIGHER ? -1 : 1;

    for (size_t i = 0; i < beside.count; i++)
        ratios[i] = beside.values[i] > 0 && alone.values[i] > 0
                        ? pow(beside.values[i] / alone.values[i], power)
                        : NAN;
    return (struct series){.values = ratios,
                           .count = beside.count,
                           .open_above = beside.open_above || beside.open_below,
                           .open_below = alone.open_above || alone.open_below};
}

struct series side_find_series(struct pool *pool, const struct record *record,
                               const struct compared *cell, const char *metric)
{
    const struct record_case *c = side_find_case(record, cell);

    if (!c)
        return (struct series){0};
    if (text_equal(metric, METRIC_SLOWDOWN))
        return slowdown_series(pool, record, (size_t)(c - record->cases), cell->tenant);
    return metric_series(pool, record, (size_t)(c - record->cases),
                         record_find_tenant(c, cell->tenant),
                         name_index_find(&record->metric_index, metric));
}

/* Trials of one record; or one value per record, since trials on one host say nothing of the
 * next. */
struct series side_sample_of(struct pool *pool, struct side side, const struct compared *cell,
                             bool between_hosts)
{
    double *medians = NEW(pool, double, side.count);

    if (!between_hosts)
        return side_find_series(pool, side.records, cell, cell->metric);
    struct series sample = SERIES(medians, side.count);
    for (size_t i = 0; i < side.count; i++) {
        struct series rounds = side_find_series(pool, &side.records[i], cell, cell->metric);
        medians[i] = series_spread(rounds).median;
        sample.step = fmax(sample.step, isnan(medians[i]) ? 0 : rounds.step);
        sample.open_above = sample.open_above || rounds.open_above;
        sample.open_below = sample.open_below || rounds.open_below;
    }
    return sample;
}

/* The judged tenants of every case that has a trial. */
struct compared *side_list_cells(struct pool *pool, struct side side, const char *metric,
                                 size_t *count)
{
    struct compared *cells = NULL;
    struct name_index seen = {0};

    *count = 0;
    FOR_EACH (record, side.records, side.count) {
        for (size_t i = 0; i < record->case_count; i++) {
            const struct record_case *c = &record->cases[i];
            if (c->trial_count == 0 ||
                (text_equal(metric, METRIC_SLOWDOWN) && c->base == NOT_FOUND) ||
                name_index_find(&seen, c->name) != NOT_FOUND)
                continue;
            name_index_add(pool, &seen, c->name, i);
            for (size_t t = 0; t < c->tenant_count; t++)
                if (record_tenant_is_judged(c, t))
                    *PUSH(pool, cells, *count) = (struct compared){
                        .c = c,
                        .tenant = c->tenants[t].name,
                        .metric =
                            metric ? metric : record->metrics.items[metric_default(record, i, t)]};
        }
    }
    return cells;
}

double side_median(const struct record *record, const struct compared *cell)
{
    SCRATCH_POOL(pool);
    struct series series = side_find_series(&pool, record, cell, cell->metric);
    struct spread spread = series_spread(series);

    size_t at_limit = 0;

    FOR_EACH (value, series.values, series.count)
        at_limit += series.open_above && *value == spread.max;
    /* The middle may be a timeout, which has no value. */
    return text_equal(cell->metric, metric_names[METRIC_REAL_S]) && 2 * at_limit >= spread.count
               ? NAN
               : spread.median;
}
