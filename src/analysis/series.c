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

bool service_is_overloaded(double unfinished, double requests)
{
    enum { IN_FLIGHT = 10 };
    return unfinished > IN_FLIGHT && unfinished > 0.05 * requests;
}

bool row_has_backlog(const struct record *record, const struct row *row)
{
    return row_value(row, record_known(record, KNOWN_BACKLOG)) > 0 ||
           service_is_overloaded(row_value(row, record_known(record, KNOWN_UNFINISHED)),
                                 row_value(row, record_known(record, KNOWN_REQUESTS)));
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

    if (head_start > 0 || !(middle > 0))
        return 1 + head_start;
    /* Under a quota the middle holds parts of periods, so it only tells how near the quota was. */
    if (v[METRIC_QUOTA_US] > 0)
        middle = fmin(fmax(middle, v[METRIC_CPUS_USED]), v[METRIC_QUOTA_US] / v[METRIC_PERIOD_US]);
    return v[METRIC_CPUS_USED] / middle;
}

static struct series corrected_series(struct pool *pool, const struct record *record,
                                      size_t case_index, size_t tenant, size_t metric,
                                      bool of_middle)
{
    const struct record_case *c = &record->cases[case_index];
    struct series series = metric_series(pool, record, case_index, tenant, metric);
    double *values = (double *)series.values;

    if (tenant >= c->tenant_count)
        return series;
    /* Fixed work takes less time for it, and a fixed time holds more work. */
    bool by_clock = c->tenants[tenant].by_clock, is_time = metric == METRIC_REAL_S && !by_clock;
    if (!is_time && metric != METRIC_CPUS_USED &&
        !(by_clock && metric == record_known(record, KNOWN_OPS)))
        return series;
    FOR_EACH (at, c->trials, c->trial_count) {
        const struct trial_record *trial = &record->trials[*at];
        const struct row *row = &trial->rows[tenant];
        values[trial->slot] *=
            pow(of_middle ? row_steady_factor(row) : 1 + row_head_start(row), is_time ? 1 : -1);
    }
    return series;
}

struct series metric_steady_series(struct pool *pool, const struct record *record,
                                   size_t case_index, size_t tenant, size_t metric)
{
    return corrected_series(pool, record, case_index, tenant, metric, true);
}

struct series metric_series_without_head_start(struct pool *pool, const struct record *record,
                                               size_t case_index, size_t tenant, size_t metric)
{
    return corrected_series(pool, record, case_index, tenant, metric, false);
}

struct looks record_looks(const struct record *record, size_t contrasts)
{
    size_t starts = 0;

    if (!(record_last_start(record)->decide_s > 0))
        return (struct looks){.alpha = ALPHA};
    FOR_EACH (start, record->starts, record->start_count)
        starts += start->first_trial < (start + 1 < record->starts + record->start_count
                                            ? start[1].first_trial
                                            : record->trial_count);
    return looks_plan(contrasts, starts, !record->is_growing);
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
    if (tenant == c->roles[ROLE_LOAD] &&
        reports(record, c, tenant, record_known(record, KNOWN_RPS)))
        return record_known(record, KNOWN_RPS);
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
    struct interval worse = interval_paired(a, b, alpha);
    double over = series_spread(a).median, under = series_spread(b).median;

    return (struct effect){
        worse, worse.logs ? over / under : over - under,
        over > under &&
            worse.low > (worse.logs ? 1 + allowance : allowance * fabs(series_spread(base).mean))};
}

bool effect_is_within(const struct effect *effect, struct series base, double margin)
{
    const struct interval *w = &effect->worse;
    double mean = fabs(series_spread(base).mean), room = fmax(margin * mean, w->slack);

    return w->logs ? w->high <= 1 + room / mean && w->low >= 1 / (1 + room / mean)
                   : w->high <= room && w->low >= -room;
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
