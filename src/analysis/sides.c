/* Finds one tenant of one case in several records. */
#include "internal.h"

struct series side_find_series(struct pool *pool, const struct record *record,
                               const struct compared *cell, const char *metric)
{
    size_t index = name_index_find(&record->case_index, cell->case_name);

    if (index == NOT_FOUND)
        return (struct series){0};
    return metric_series(pool, record, index,
                         record_find_tenant(&record->cases[index], cell->tenant),
                         name_index_find(&record->metric_index, metric));
}

/* Trials of one record; or one value per record, since trials on one host say nothing of the
 * next. */
struct series side_sample_of(struct pool *pool, struct side side, const struct compared *cell,
                             const char *metric, bool between_hosts)
{
    double *medians = NEW(pool, double, side.count);

    if (!between_hosts)
        return side_find_series(pool, side.records, cell, metric);
    struct series sample = SERIES(medians, side.count);
    for (size_t i = 0; i < side.count; i++) {
        struct series rounds = side_find_series(pool, &side.records[i], cell, metric);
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
            if (c->trial_count == 0 || name_index_find(&seen, c->name) != NOT_FOUND)
                continue;
            name_index_add(pool, &seen, c->name, i);
            for (size_t t = 0; t < c->tenant_count; t++)
                if (record_tenant_is_judged(c, t))
                    *PUSH(pool, cells, *count) = (struct compared){
                        .case_name = c->name,
                        .tenant = c->tenants[t].name,
                        .metric =
                            metric ? metric : record->metrics.items[metric_default(record, i, t)]};
        }
    }
    return cells;
}

const struct record_tenant *side_find_tenant(const struct record *record,
                                             const struct compared *cell)
{
    size_t index = name_index_find(&record->case_index, cell->case_name);
    return index == NOT_FOUND
               ? NULL
               : name_lookup(cell->tenant, record->cases[index].tenants,
                             record->cases[index].tenant_count, sizeof(struct record_tenant));
}

static size_t series_count_at(struct series series, double value)
{
    size_t count = 0;

    for (size_t i = 0; i < series.count; i++)
        count += series.values[i] == value;
    return count;
}

double side_median(const struct record *record, const struct compared *cell)
{
    SCRATCH_POOL(pool);
    struct series series = side_find_series(&pool, record, cell, cell->metric);
    struct spread spread = series_spread(series);

    /* The middle may be a timeout, which has no value. */
    return series.open_above && spread.count > 0 && text_equal(cell->metric, "real_s") &&
                   2 * series_count_at(series, spread.max) >= spread.count
               ? NAN
               : spread.median;
}
