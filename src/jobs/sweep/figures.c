/* The medians that stand side by side. They must come from one stretch of time, since a shared
 * host's speed differs more from minute to minute than most modes do. */
#include "internal.h"

#include <sys/param.h>

static int64_t last_round_of(const struct record *record, const struct record_case *c)
{
    return record->trials[c->trials[c->trial_count - 1]].round;
}

int64_t row_last_round(const struct record *record, const struct sweep_row *row)
{
    int64_t idle = 0, busy = 0;

    FOR_EACH (cell, row->cells, MECHANISMS) {
        const struct record_case *c =
            cell->case_index == NOT_FOUND ? NULL : &record->cases[cell->case_index];

        if (!c || !idle_twin(record, c))
            continue;
        idle = MAX(idle, last_round_of(record, idle_twin(record, c)));
        busy = MAX(busy, last_round_of(record, c));
    }
    return idle < busy / 2 ? idle : 0;
}

static double median_of(const struct record *record, struct source source)
{
    SCRATCH_POOL(pool);

    return series_spread(readings_of(&pool, record, source).series).median;
}

double row_median(const struct analysis *a, const struct sweep_row *row,
                  const struct record_case *c, size_t metric)
{
    struct source source = {(size_t)(c - a->record->cases), c->roles[ROLE_MEASURED], metric,
                            .last_round = row_last_round(a->record, row)};

    return source.last_round ? median_of(a->record, source)
                             : analysis_median(a, source.case_index, source.tenant, metric);
}

double row_cpus(const struct analysis *a, const struct sweep_row *row, const struct record_case *c)
{
    return median_of(a->record,
                     (struct source){(size_t)(c - a->record->cases),
                                     record_worker(c, c->roles[ROLE_MEASURED]), METRIC_CPUS_USED,
                                     .basis = row->advice.cpus.count
                                                  ? row->advice.cpus.estimates->basis
                                                  : BASIS_MEASURED});
}
