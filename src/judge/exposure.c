/* How much a case's figures can have moved with the speed of the host, and for how long they were
 * watched. */
#include "internal.h"

#include <math.h>

static bool depends_on_speed(const struct record *record, size_t metric)
{
    if (metric < METRIC_FIXED)
        return metric == METRIC_REAL_S || metric == METRIC_USER_S || metric == METRIC_SYS_S ||
               metric == METRIC_CPU_S || metric == METRIC_WAIT_S || metric == METRIC_THROTTLED_S;
    /* What is left are faults and sizes. */
    struct metric_descriptor d =
        metric_describe(&(struct metric_descriptors){0}, record->metrics.items[metric]);
    return d.is_speed || d.better != BETTER_LOWER;
}

/* The part of its real time that is CPU time, or a wait for it. The rest is sleep. */
static double busy_share(const struct record_case *c, const struct row *row)
{
    const double *v = row->values;
    double given = fmin(v[METRIC_CPUS_EXPECTED], v[METRIC_QUOTA_US] / v[METRIC_PERIOD_US]);

    if (given > 0)
        return fmin(v[METRIC_CPU_S] / v[METRIC_REAL_S] / fmin(given, 1), 1);
    if (isnan(v[METRIC_WAIT_S]) && c->tenant_count > 1)
        return 1;
    return fmin((v[METRIC_CPU_S] + amount_or_zero(v[METRIC_WAIT_S])) / v[METRIC_REAL_S], 1);
}

void exposure_find(const struct record *record, struct source source, struct series *series)
{
    const struct record_case *c = &record->cases[source.case_index];
    struct spread values = series_spread(*series);
    bool is_shared = record_fact(record, "virtual") != NULL;
    double shares = 0, good = 0;

    if (values.count == 0)
        return;
    FOR_EACH (at, c->trials, c->trial_count) {
        const struct trial_record *trial = &record->trials[*at];

        is_shared = is_shared || trial->steal_cpus > 0;
        shares += trial->fault ? 0 : busy_share(c, &trial->rows[source.tenant]);
        good += !trial->fault;
    }
    const struct trial_record *first = &record->trials[*c->trials],
                              *last = &record->trials[c->trials[c->trial_count - 1]];
    series->span_s =
        fmax(last->spent_s - first->spent_s, 0) +
        fmax(isnan(first->elapsed_s) ? first->rows->values[METRIC_REAL_S] : first->elapsed_s, 0);
    /* A figure of its own that never moves is not one of speed. */
    if (!is_shared || !depends_on_speed(record, source.metric) ||
        (source.metric >= METRIC_FIXED && values.min == values.max && values.count > 1))
        return;
    series->exposure = source.metric == METRIC_REAL_S && good > 0 ? shares / good : 1;
}
