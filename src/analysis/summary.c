#include "internal.h"

double analysis_median(const struct analysis *analysis, size_t case_index, size_t tenant,
                       size_t metric)
{
    if (case_index == NOT_FOUND || tenant >= analysis->record->cases[case_index].tenant_count ||
        metric == NOT_FOUND)
        return NAN;
    return analysis->cases[case_index].tenants[tenant].metrics[metric].median;
}

size_t analysis_most_runs(const struct analysis *analysis)
{
    size_t most = 0;
    FOR_EACH (c, analysis->cases, analysis->record->case_count)
        most = MAX(most, c->runs);
    return most;
}

/* A quota's first and last periods are partial, and a burst starts with full credit. */
static double quota_error(const struct record *record, const struct record_tenant *tenant,
                          const struct spread *m)
{
    double period = m[METRIC_PERIOD_US].median / 1e6,
           quota = m[METRIC_QUOTA_US].median / m[METRIC_PERIOD_US].median;
    double cpus = (double)tenant->cpu_count,
           tick = fmax(number_or_nan(record_fact(record, "tick_ms")), 1) / 1e3;

    if (!(quota < cpus))
        return 0;
    return (2 * period * (1 - quota / cpus) +
            (cpus * tick + fmax(m[METRIC_BURST_US].median, 0) / 1e6) / quota) /
           m[METRIC_REAL_S].median;
}

/* A timeout has its place in the order of the times, but no value. */
static void count_timeouts_in(const struct record *record, size_t index, size_t tenant,
                              struct spread *real)
{
    SCRATCH_POOL(pool);
    struct spread all = series_spread(metric_series(&pool, record, index, tenant, METRIC_REAL_S));

    if (all.count == real->count)
        return;
    real->median = 2 * real->count > all.count ? all.median : NAN;
    real->max = NAN;
}

static void count_faults(const struct record_case *c, const struct trial_record *trial,
                         struct case_summary *summary)
{
    unsigned seen = 0;

    FOR_EACH (row, trial->rows, c->tenant_count)
        seen |= 1U << row->status;
    summary->timeouts += seen >> STATUS_TIMEOUT & 1;
    summary->failures += seen >> STATUS_FAILED & 1;
}

static void summarize_case(struct pool *pool, struct analysis *a, size_t index, size_t asked)
{
    const struct record *record = a->record;
    const struct record_case *c = &record->cases[index];
    struct case_summary *summary = &a->cases[index];
    SCRATCH_POOL(scratch);
    const struct row **rows = NEW(&scratch, const struct row *, c->trial_count);
    double *values = NEW(&scratch, double, c->trial_count);

    FOR_EACH (at, c->trials, c->trial_count) {
        if (trial_is_ok(record, &record->trials[*at]))
            rows[summary->runs++] = record->trials[*at].rows;
        else
            count_faults(c, &record->trials[*at], summary);
    }
    summary->bad = c->trial_count - summary->runs;
    summary->tenants = NEW(pool, struct tenant_summary, c->tenant_count);
    for (size_t t = 0; t < c->tenant_count; t++) {
        struct tenant_summary *tenant = &summary->tenants[t];
        tenant->metrics = NEW(pool, struct spread, record->metrics.count);
        for (size_t m = 0; m < record->metrics.count; m++) {
            for (size_t i = 0; i < summary->runs; i++)
                values[i] = row_value(&rows[i][t], m);
            tenant->metrics[m] = series_spread(SERIES(values, summary->runs));
        }
        if (summary->timeouts)
            count_timeouts_in(record, index, t, &tenant->metrics[METRIC_REAL_S]);
        tenant->metric =
            asked != NOT_FOUND && (tenant->metrics[asked].count || !c->tenants[t].background)
                ? asked
                : metric_default(record, index, t);
        tenant->slowdown = EFFECT_UNKNOWN;
        tenant->quota_error = quota_error(record, &c->tenants[t], tenant->metrics);
    }
}

bool analysis_make(struct pool *pool, const struct record *record, const char *metric,
                   struct analysis *analysis, struct error *err)
{
    size_t asked = NOT_FOUND;

    *analysis = (struct analysis){.record = record,
                                  .metric = metric,
                                  .cases = NEW(pool, struct case_summary, record->case_count)};
    if (metric && !metric_find(record, metric, &asked, err))
        return false;
    for (size_t i = 0; i < record->case_count; i++)
        summarize_case(pool, analysis, i, asked);
    for (size_t i = 0; i < record->case_count; i++) {
        slowdown_find(analysis, i);
        gaps_find(analysis, i);
    }
    sweep_arrange(pool, analysis);
    writeup_evaluate(pool, analysis);
    sizing_pick_winner(analysis);
    warnings_collect(pool, analysis);
    return true;
}
