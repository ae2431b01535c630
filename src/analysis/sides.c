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
    for (size_t i = 0; i < side.count; i++)
        medians[i] = series_spread(side_find_series(pool, &side.records[i], cell, metric)).median;
    return (struct series){medians, side.count};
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
