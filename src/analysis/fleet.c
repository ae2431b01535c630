/* The odd one out among several hosts. */
#include "internal.h"

#define FLEET_MARGIN 0.05

/* The host that differs clearly from every other, by more than they differ among themselves. */
static size_t find_odd(struct side hosts, const struct compared *cell, const double *medians,
                       size_t cells)
{
    SCRATCH_POOL(pool);
    struct spread all = series_spread(SERIES(medians, hosts.count));
    bool is_high = all.min > 0 ? all.max / all.median > all.median / all.min
                               : all.max - all.median > all.median - all.min;
    double extreme = is_high ? all.max : all.min, least = INFINITY, most = -INFINITY;
    size_t odd = 0;

    if (all.count < 3)
        return NOT_FOUND;
    while (medians[odd] != extreme)
        odd++;
    for (size_t i = 0; i < hosts.count; i++) {
        struct compared pair = {0};
        if (i == odd || isnan(medians[i]))
            continue;
        compare_series(side_find_series(&pool, &hosts.records[i], cell, cell->metric),
                       side_find_series(&pool, &hosts.records[odd], cell, cell->metric),
                       FLEET_MARGIN, cells, false, &pair);
        if (pair.change != CHANGE_REGRESSED && pair.change != CHANGE_IMPROVED)
            return NOT_FOUND;
        least = fmin(least, medians[i]);
        most = fmax(most, medians[i]);
    }
    if (all.min <= 0)
        return fmax(extreme - most, least - extreme) > most - least ? odd : NOT_FOUND;
    return fmax(extreme / most, least / extreme) > most / least ? odd : NOT_FOUND;
}

struct fleet_row *fleet_compare(struct pool *pool, struct side hosts, const char *metric,
                                size_t *count)
{
    const struct compared *cells = side_list_cells(pool, hosts, metric, count);
    struct fleet_row *rows = NEW(pool, struct fleet_row, *count);

    for (size_t i = 0; i < *count; i++) {
        double *medians = NEW(pool, double, hosts.count);
        for (size_t h = 0; h < hosts.count; h++)
            medians[h] = side_median(&hosts.records[h], &cells[i]);
        rows[i] =
            (struct fleet_row){cells[i], medians, find_odd(hosts, &cells[i], medians, *count)};
    }
    return rows;
}
