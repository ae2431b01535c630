/* The odd one out among several hosts. */
#include "internal.h"

#include <math.h>

#define FLEET_MARGIN 0.05

/* The host that differs clearly from every other, by more than they differ among themselves. */
static size_t find_odd(struct pool *pool, struct side hosts, const struct fleet_row *row,
                       size_t cells, struct estimate *nearest)
{
    const struct subject *subject = &row->subject;
    const double *medians = row->medians;
    struct spread all = series_spread(SERIES(medians, hosts.count));
    bool is_high = all.min > 0 ? all.max / all.median > all.median / all.min
                               : all.max - all.median > all.median - all.min;
    double extreme = is_high ? all.max : all.min, least = INFINITY, most = -INFINITY;
    size_t odd = 0;

    if (all.count < 3)
        return NOT_FOUND;
    while (medians[odd] != extreme)
        odd++;
    struct estimate e = {DESIGN_RUNS,
                         subject->c,
                         .tenant = subject->tenant,
                         .metric = subject->metric,
                         .better = subject_better(subject, hosts.records, hosts.records),
                         .own = subject_read(pool, subject, &hosts.records[odd])};
    for (size_t i = 0; i < hosts.count; i++) {
        if (i == odd || isnan(medians[i]))
            continue;
        e.other = subject_read(pool, subject, &hosts.records[i]);
        e.base_path = hosts.records[i].path;
        estimate_make(&e, record_confidence(&hosts.records[odd], cells));
        estimate_judge(&e, (struct bounds){FLEET_MARGIN, FLEET_MARGIN, false});
        if (!estimate_is_clear(&e))
            return NOT_FOUND;
        if (!nearest->c || estimate_is_larger(nearest, &e))
            *nearest = e;
        least = fmin(least, medians[i]);
        most = fmax(most, medians[i]);
    }
    if (all.min <= 0)
        return fmax(extreme - most, least - extreme) > most - least ? odd : NOT_FOUND;
    return fmax(extreme / most, least / extreme) > most / least ? odd : NOT_FOUND;
}

struct fleet_row *fleet_compare(struct pool *pool, struct side hosts, const char *metric,
                                size_t *count, struct inquiries *inquiries)
{
    const struct subject_row *medians = side_list_medians(pool, hosts, metric, count);
    struct fleet_row *rows = NEW(pool, struct fleet_row, *count);

    FOR_EACH (row, rows, *count) {
        struct estimate *nearest = NEW(pool, struct estimate, 1);

        *row =
            (struct fleet_row){medians[row - rows].subject, .medians = medians[row - rows].medians};
        row->odd = find_odd(pool, hosts, row, *count, nearest);
        if (row->odd != NOT_FOUND)
            inquiries_add(pool, inquiries,
                          (struct inquiry){INQUIRY_CHANGE, .estimates = nearest, .count = 1});
    }
    return rows;
}
