#include "internal.h"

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

static bool reports(const struct record *record, const struct record_case *c, size_t tenant,
                    size_t metric)
{
    for (size_t i = 0; metric != NOT_FOUND && i < c->trial_count; i++)
        if (!isnan(row_value(&record->trials[c->trials[i]].rows[tenant], metric)))
            return true;
    return false;
}

size_t metric_default(const struct record *record, size_t case_index, size_t tenant)
{
    const struct record_case *c = &record->cases[case_index];
    const char *asked = record->question.metric;
    size_t own = asked ? name_index_find(&record->metric_index, asked) : NOT_FOUND,
           latency = record_known(record, KNOWN_P99), ops = record_known(record, KNOWN_OPS);

    if (reports(record, c, tenant, own))
        return own;
    if (reports(record, c, tenant, latency))
        return latency;
    if (!c->tenants[tenant].by_clock)
        return METRIC_REAL_S;
    return reports(record, c, tenant, ops) ? ops : METRIC_CPUS_USED;
}

struct interval metric_interval(const struct record *record, struct series series)
{
    const struct record_start *last =
        record->start_count ? &record->starts[record->start_count - 1] : NULL;

    if (last && last->precision > 0 && last->runs > 1 && (size_t)last->runs < series.count)
        return interval_stein(series, (size_t)last->runs, ALPHA);
    return interval_mean(series, ALPHA);
}

struct effect effect_between(struct series series, struct series base, enum better better,
                             double allowance, double alpha)
{
    struct series a = better == BETTER_HIGHER ? base : series,
                  b = better == BETTER_HIGHER ? series : base;
    struct interval worse = interval_paired(a, b, ALPHA), strict = interval_paired(a, b, alpha);
    double over = series_spread(a).median, under = series_spread(b).median;

    return (struct effect){
        worse, worse.logs ? over / under : over - under,
        over > under &&
            strict.low > (worse.logs ? 1 + allowance : allowance * fabs(series_spread(base).mean))};
}

const char *const verdict_names[VERDICT_COUNT] = {"holds", "fails", "inconclusive", "skipped"};

enum verdict verdict_of(const struct interval *interval, double least, double most)
{
    /* Counts that never varied are at a bound, not beyond it, until the next count is in reach. */
    double slack = interval->value >= least && interval->value <= most ? interval->slack : 0;

    if (interval->low >= least - slack && interval->high <= most + slack)
        return VERDICT_HOLDS;
    return interval->high < least || interval->low > most ? VERDICT_FAILS : VERDICT_INCONCLUSIVE;
}
