/* Each tenant of each case: its medians, and whether it got the CPU time that its settings promise.
 */
#include "internal.h"

#include <math.h>
#include <sys/param.h>

double analysis_median(const struct analysis *analysis, size_t case_index, size_t tenant,
                       size_t metric)
{
    if (case_index == NOT_FOUND || tenant >= analysis->record->cases[case_index].tenant_count ||
        metric == NOT_FOUND)
        return NAN;
    return analysis->cases[case_index].tenants[tenant].metrics[metric].median;
}

double analysis_neighbor_cpus(const struct analysis *analysis, size_t case_index)
{
    return case_index == NOT_FOUND
               ? NAN
               : analysis_median(analysis, case_index,
                                 analysis->record->cases[case_index].roles[ROLE_NEIGHBOR],
                                 METRIC_CPUS_USED);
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

    if (isnan(quota) || quota >= cpus)
        return 0;
    return (2 * period * (1 - quota / cpus) +
            (cpus * tick + amount_or_zero(m[METRIC_BURST_US].median) / 1e6) / quota) /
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

double analysis_seconds_needed(const struct analysis *a, const struct inquiry *inquiry)
{
    double round_s = 0;

    FOR_EACH (index, inquiry->cases, inquiry->case_count)
        round_s += a->cases[*index].seconds;
    return inquiry->open ? round_s * (inquiry->open->rounds_needed - (double)inquiry->open->rounds)
                         : 0;
}

/* A built-in stands in for long work. A user's command is judged as it was measured. */
static double steady_median(const struct analysis *a, size_t index, size_t tenant, size_t metric)
{
    SCRATCH_POOL(pool);
    const struct record_tenant *t = &a->record->cases[index].tenants[tenant];
    struct source source = {index, tenant, metric, .basis = BASIS_STEADY};

    if (!a->has_pace || !t->is_built_in || !metric_has_pace(a->record, t, metric))
        return NAN;
    return series_spread(readings_of(&pool, a->record, source).series).median;
}

/* `values` has room for `count`. */
static double median_of(double (*of)(const struct row *), const struct row **rows, size_t count,
                        size_t tenant, double *values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = of(&rows[i][tenant]);
    return series_spread(SERIES(values, count)).median;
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
        const struct row *fault = record->trials[*at].fault;
        if (!fault)
            rows[summary->runs++] = record->trials[*at].rows;
        summary->redone += record->trials[*at].is_redone;
        summary->seconds +=
            fmax(record->trials[*at].elapsed_s, record->trials[*at].rows->values[METRIC_REAL_S]) /
            (double)c->trial_count;
        summary->timeouts += fault && fault->status == STATUS_TIMEOUT;
    }
    summary->bad = c->trial_count - summary->runs - summary->redone;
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
        tenant->mean = interval_mean(metric_series(&scratch, record, index, t, tenant->metric),
                                     record_confidence(record, 1));
        tenant->steady = steady_median(a, index, t, tenant->metric);
        tenant->profile = profile_of(pool, record, index, t);
        tenant->head_start =
            amount_or_zero(median_of(row_head_start, rows, summary->runs, t, values));
        tenant->steady_factor = median_of(row_steady_factor, rows, summary->runs, t, values);
        tenant->quota_error = quota_error(record, &c->tenants[t], tenant->metrics);
    }
}

void summaries_make(struct pool *pool, struct analysis *analysis, size_t asked)
{
    const struct record *record = analysis->record;

    FOR_EACH (trial, record->trials, record->trial_count) {
        size_t subject = record->cases[trial->case_index].roles[ROLE_MEASURED];
        if (subject != NOT_FOUND && row_steady_factor(&trial->rows[subject]) != 1)
            analysis->has_pace = true;
    }
    analysis->cases = NEW(pool, struct case_summary, record->case_count);
    for (size_t i = 0; i < record->case_count; i++)
        summarize_case(pool, analysis, i, asked);
}

#define GAP_TOLERANCE 0.05 /* what the model is good to */

/* The model speaks of tenants that want CPU all the time, over one and the same stretch. */
static bool model_applies(const struct analysis *a, size_t index)
{
    const struct record_case *c = &a->record->cases[index];
    double first = analysis_median(a, index, 0, METRIC_REAL_S);

    for (size_t t = 0; t < c->tenant_count; t++)
        if (!c->tenants[t].steady ||
            fabs(analysis_median(a, index, t, METRIC_REAL_S) / first - 1) > GAP_TOLERANCE)
            return false;
    return true;
}

void gaps_find(struct analysis *a, size_t index)
{
    const struct record_case *c = &a->record->cases[index];
    bool applies = model_applies(a, index);
    double borrowed = 0; /* CPUs that partial periods can move between tenants */

    for (size_t t = 0; t < c->tenant_count; t++)
        borrowed += a->cases[index].tenants[t].quota_error *
                    amount_or_zero(analysis_median(a, index, t, METRIC_CPUS_EXPECTED));
    for (size_t t = 0; t < c->tenant_count; t++) {
        SCRATCH_POOL(pool);
        struct tenant_summary *s = &a->cases[index].tenants[t];
        double expected = s->metrics[METRIC_CPUS_EXPECTED].median,
               quota = s->metrics[METRIC_QUOTA_US].median / s->metrics[METRIC_PERIOD_US].median;
        struct interval used = interval_mean(
            metric_series(&pool, a->record, index, t, METRIC_CPUS_USED), CONFIDENCE_95);
        double slack = GAP_TOLERANCE * expected + borrowed +
                       0.02 / s->metrics[METRIC_REAL_S].median; /* the last for starting up */
        if (c->tenants[t].is_support)
            continue;
        s->has_gap = (applies && (used.low > expected + slack || used.high < expected - slack)) ||
                     used.low > quota * (1 + GAP_TOLERANCE + s->quota_error);
    }
}

struct spread analysis_event(const struct record *record, size_t case_index, enum role role,
                             enum event event)
{
    SCRATCH_POOL(pool);
    const struct record_case *c = &record->cases[case_index];
    double *values = NEW(&pool, double, c->trial_count);

    for (size_t i = 0; i < c->trial_count; i++) {
        const struct trial_record *trial = &record->trials[c->trials[i]];
        double value = trial->fault || c->roles[role] == NOT_FOUND
                           ? 0
                           : trial->rows[c->roles[role]].events[event];

        values[i] = value > 0 ? value : NAN;
    }
    return series_spread(SERIES(values, c->trial_count));
}
