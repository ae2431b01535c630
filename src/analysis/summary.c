#include "internal.h"

const char *const cause_names[] = {"", "contention", "throttled", "waiting"};

#define LEAST_EFFECT 1.02  /* a factor nearer to 1 than this is no cause worth naming */
#define GAP_TOLERANCE 0.05 /* what the model is good to */
#define OFTEN_THROTTLED 0.1

double analysis_median(const struct analysis *analysis, size_t case_index, size_t tenant,
                       size_t metric)
{
    if (case_index == NOT_FOUND || tenant >= analysis->record->cases[case_index].tenant_count ||
        metric == NOT_FOUND)
        return NAN;
    return analysis->cases[case_index].tenants[tenant].metrics[metric].median;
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

static void summarize_case(struct pool *pool, struct analysis *a, size_t index, size_t asked)
{
    const struct record *record = a->record;
    const struct record_case *c = &record->cases[index];
    struct case_summary *summary = &a->cases[index];
    SCRATCH_POOL(scratch);
    const struct row **rows = NEW(&scratch, const struct row *, c->trial_count);
    double *values = NEW(&scratch, double, c->trial_count);

    for (size_t i = 0; i < c->trial_count; i++)
        if (trial_is_ok(record, &record->trials[c->trials[i]]))
            rows[summary->runs++] = record->trials[c->trials[i]].rows;
    summary->bad = c->trial_count - summary->runs;
    summary->tenants = NEW(pool, struct tenant_summary, c->tenant_count);
    for (size_t t = 0; t < c->tenant_count; t++) {
        struct tenant_summary *tenant = &summary->tenants[t];
        tenant->metrics = NEW(pool, struct spread, record->metrics.count);
        for (size_t m = 0; m < record->metrics.count; m++) {
            for (size_t i = 0; i < summary->runs; i++)
                values[i] = row_value(&rows[i][t], m);
            tenant->metrics[m] = series_spread((struct series){values, summary->runs});
        }
        tenant->metric =
            asked != NOT_FOUND && (tenant->metrics[asked].count || !c->tenants[t].background)
                ? asked
                : metric_default(record, index, t);
        tenant->slowdown = (struct interval){NAN, NAN, NAN, true, NAN, NAN};
        tenant->quota_error = quota_error(record, &c->tenants[t], tenant->metrics);
    }
}

/* CPU time for the same work. */
static struct series cost_series(struct pool *pool, const struct analysis *a, size_t index,
                                 size_t tenant)
{
    const struct record *record = a->record;
    struct series cpu = metric_series(pool, record, index, tenant, METRIC_CPU_S);

    if (!record->cases[index].tenants[tenant].by_clock)
        return cpu;
    size_t ops = name_index_find(&record->metric_index, "ops"),
           requests = name_index_find(&record->metric_index, "requests");
    struct series work = metric_series(pool, record, index, tenant,
                                       analysis_median(a, index, tenant, ops) > 0 ? ops : requests);
    double *cost = NEW(pool, double, cpu.count);
    for (size_t i = 0; i < cpu.count; i++)
        cost[i] = cpu.values[i] / work.values[i];
    return (struct series){cost, cpu.count};
}

/* A slowdown is (CPU time for the same work) x (shortfall in CPUs); the larger factor is the cause.
 */
static enum cause find_cause(struct pool *pool, const struct analysis *a, size_t index,
                             size_t tenant, size_t twin)
{
    const struct tenant_summary *s = &a->cases[index].tenants[tenant];
    size_t alone = a->cases[index].alone;
    struct interval contention = worse_ratio(cost_series(pool, a, index, tenant),
                                             cost_series(pool, a, alone, twin), false, ALPHA);

    if (!s->slowed || s->slowdown.value <= LEAST_EFFECT)
        return CAUSE_NONE;
    if (contention.low > 1 && contention.value * contention.value > s->slowdown.value)
        return CAUSE_CONTENTION;
    if (contention.value * contention.value > s->slowdown.value)
        return CAUSE_NONE;
    double throttled =
        s->metrics[METRIC_THROTTLED_PERIODS].median / s->metrics[METRIC_PERIODS].median;
    double before = analysis_median(a, alone, twin, METRIC_THROTTLED_PERIODS) /
                    analysis_median(a, alone, twin, METRIC_PERIODS);
    /* Throttled less beside the neighbor than alone, it was the neighbor that held it back. */
    return throttled > OFTEN_THROTTLED && throttled >= 0.9 * before ? CAUSE_THROTTLED
                                                                    : CAUSE_WAITING;
}

static void compare_with_alone(struct analysis *a, size_t index)
{
    const struct record *record = a->record;
    const struct record_case *c = &record->cases[index];
    size_t alone = case_find_variant(record, c, "neighbor", "none");

    a->cases[index].alone = alone == index ? NOT_FOUND : alone;
    for (size_t t = 0; a->cases[index].alone != NOT_FOUND && t < c->tenant_count; t++) {
        SCRATCH_POOL(pool);
        struct tenant_summary *s = &a->cases[index].tenants[t];
        size_t twin = record_find_tenant(&record->cases[alone], c->tenants[t].name);
        if (twin == NOT_FOUND)
            continue;
        s->slowdown = worse_ratio(metric_series(&pool, record, index, t, s->metric),
                                  metric_series(&pool, record, alone, twin, s->metric),
                                  metric_is_higher_better(record->metrics.items[s->metric]), ALPHA);
        /* Alone, a tenant can spend a period's quota at once, so its partial periods flatter it
         * more. */
        double flattery = s->metric == METRIC_REAL_S || c->tenants[t].steady
                              ? a->cases[alone].tenants[twin].quota_error
                              : 0;
        s->slowed = s->slowdown.low > 1 && s->slowdown.value > 1 + flattery;
        s->cause = find_cause(&pool, a, index, t, twin);
    }
}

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

static void find_gaps(struct analysis *a, size_t index)
{
    const struct record_case *c = &a->record->cases[index];
    bool applies = model_applies(a, index);
    double borrowed = 0; /* CPUs that partial periods can move between tenants */

    for (size_t t = 0; t < c->tenant_count; t++)
        borrowed += a->cases[index].tenants[t].quota_error *
                    fmax(analysis_median(a, index, t, METRIC_CPUS_EXPECTED), 0);
    for (size_t t = 0; t < c->tenant_count; t++) {
        SCRATCH_POOL(pool);
        struct tenant_summary *s = &a->cases[index].tenants[t];
        double expected = s->metrics[METRIC_CPUS_EXPECTED].median,
               quota = s->metrics[METRIC_QUOTA_US].median / s->metrics[METRIC_PERIOD_US].median;
        struct interval used =
            interval_mean(metric_series(&pool, a->record, index, t, METRIC_CPUS_USED), ALPHA);
        double slack = GAP_TOLERANCE * expected + borrowed +
                       0.02 / s->metrics[METRIC_REAL_S].median; /* the last for starting up */
        s->has_gap = (applies && (used.low > expected + slack || used.high < expected - slack)) ||
                     used.low > quota * (1 + GAP_TOLERANCE + s->quota_error);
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
        compare_with_alone(analysis, i);
        find_gaps(analysis, i);
    }
    sweep_arrange(pool, analysis);
    warnings_collect(pool, analysis);
    return true;
}
