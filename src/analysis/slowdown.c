/* What a neighbor cost, and why. */
#include "internal.h"

const char *const cause_names[] = {NULL, "contention", "throttled", "waiting"};

#define LEAST_EFFECT 1.02 /* a factor nearer to 1 than this is no cause worth naming */
#define OFTEN_THROTTLED 0.1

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
    return SERIES(cost, cpu.count);
}

/* A slowdown is (CPU time for the same work) x (shortfall in CPUs); the larger factor is the
 * cause. */
static enum cause find_cause(struct pool *pool, const struct analysis *a, size_t index,
                             size_t tenant, size_t twin)
{
    const struct tenant_summary *s = &a->cases[index].tenants[tenant];
    size_t alone = a->cases[index].alone;
    struct interval contention = interval_paired(cost_series(pool, a, index, tenant),
                                                 cost_series(pool, a, alone, twin), ALPHA);

    /* The counters say nothing of trials that timed out, nor of why errors rose. */
    if (!s->slowdown.is_clear || !s->slowdown.worse.logs ||
        s->slowdown.worse.value <= LEAST_EFFECT || a->cases[index].timeouts ||
        !metric_of(a->record, s->metric).is_speed)
        return CAUSE_NONE;
    if (contention.logs && contention.value * contention.value > s->slowdown.worse.value)
        return contention.low > 1 ? CAUSE_CONTENTION : CAUSE_NONE;
    double throttled =
        s->metrics[METRIC_THROTTLED_PERIODS].median / s->metrics[METRIC_PERIODS].median;
    double before = analysis_median(a, alone, twin, METRIC_THROTTLED_PERIODS) /
                    analysis_median(a, alone, twin, METRIC_PERIODS);
    /* Throttled less beside the neighbor than alone, it was the neighbor that held it back. */
    return throttled > OFTEN_THROTTLED && throttled >= 0.9 * before ? CAUSE_THROTTLED
                                                                    : CAUSE_WAITING;
}

void slowdown_find(struct analysis *a, size_t index)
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
        /* Alone, a tenant can spend a period's quota at once, so its partial periods flatter it
         * more. */
        double flattery = s->metric == METRIC_REAL_S || c->tenants[t].steady
                              ? a->cases[alone].tenants[twin].quota_error
                              : 0;
        s->slowdown = effect_between(metric_series(&pool, record, index, t, s->metric),
                                     metric_series(&pool, record, alone, twin, s->metric),
                                     metric_of(record, s->metric).better, flattery, ALPHA);
        s->cause = find_cause(&pool, a, index, t, twin);
    }
}
