/* A metric's values in a record. */
#include "internal.h"

#include <math.h>

struct metric_descriptor metric_of(const struct record *record, size_t metric)
{
    return metric_describe(&record->question.descriptors, record->metrics.items[metric]);
}

bool metric_find(const struct record *record, const char *name, size_t *metric, struct error *err)
{
    *metric = name_index_find(&record->metric_index, name);
    return *metric != NOT_FOUND || error_unknown(err, "metric", name, record->metrics.items,
                                                 record->metrics.count, sizeof(const char *));
}

/* Times come to the nanosecond, and settings are exact. */
static bool is_coarse(size_t metric)
{
    return metric >= METRIC_FIXED || metric == METRIC_PERIODS ||
           metric == METRIC_THROTTLED_PERIODS || metric == METRIC_BURSTS ||
           metric == METRIC_CONTEXT_SWITCHES || metric == METRIC_MAX_RSS_KB;
}

struct series metric_series(struct pool *pool, const struct record *record, size_t case_index,
                            size_t tenant, size_t metric)
{
    const struct record_case *c = &record->cases[case_index];
    double *values = NEW(pool, double, record->slot_count);
    struct series series = SERIES(values, record->slot_count);
    bool is_cut = false;

    for (size_t i = 0; i < record->slot_count; i++)
        values[i] = NAN;
    for (size_t i = 0; tenant < c->tenant_count && metric != NOT_FOUND && i < c->trial_count; i++) {
        const struct trial_record *trial = &record->trials[c->trials[i]];
        if (!trial->fault)
            values[trial->slot] = row_value(&trial->rows[tenant], metric);
        else if (metric == METRIC_REAL_S && trial->rows[tenant].events[EVENT_TIMED_OUT_S] > 0)
            values[trial->slot] = trial->rows[tenant].events[EVENT_TIMED_OUT_S];
        is_cut = is_cut || trial->timed_out;
    }
    series.step = is_coarse(metric) ? series_step(series) : 0;
    series.open_below =
        is_cut && metric != METRIC_REAL_S && metric_of(record, metric).better == BETTER_HIGHER;
    series.open_above = is_cut && !series.open_below;
    return series;
}

double row_head_start(const struct row *row)
{
    const double *v = row->values;
    return fmax(v[METRIC_CPU_S] / v[METRIC_REAL_S] * v[METRIC_PERIOD_US] / v[METRIC_QUOTA_US] - 1,
                0);
}

double row_steady_factor(const struct row *row)
{
    const double *v = row->values;
    double middle = row->events[EVENT_MIDDLE_CPUS], head_start = row_head_start(row);

    if (head_start > 0 || middle <= 0)
        return 1 + head_start;
    /* Under a quota the middle holds parts of periods, so it only tells how near the quota was. */
    if (v[METRIC_QUOTA_US] > 0)
        middle = fmin(fmax(middle, v[METRIC_CPUS_USED]), v[METRIC_QUOTA_US] / v[METRIC_PERIOD_US]);
    return v[METRIC_CPUS_USED] / middle;
}

bool metric_has_pace(const struct record *record, const struct record_tenant *tenant, size_t metric)
{
    return metric == METRIC_CPUS_USED ||
           metric == (tenant->by_clock ? record_known(record, KNOWN_OPS) : METRIC_REAL_S);
}

const struct record_case *subject_case(const struct subject *subject, const struct record *record)
{
    size_t index = name_index_find(&record->case_index, subject->c->name);

    return index == NOT_FOUND ? NULL : &record->cases[index];
}
