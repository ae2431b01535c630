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
    size_t ops = record_known(record, KNOWN_OPS), requests = record_known(record, KNOWN_REQUESTS);
    struct series work = metric_series(pool, record, index, tenant,
                                       analysis_median(a, index, tenant, ops) > 0 ? ops : requests);
    double *cost = NEW(pool, double, cpu.count);
    for (size_t i = 0; i < cpu.count; i++)
        cost[i] = cpu.values[i] / work.values[i];
    return SERIES(cost, cpu.count);
}

enum cause cause_of(const struct effect *slowdown, const struct interval *cpu_cost,
                    double throttled, double throttled_alone)
{
    if (!slowdown->is_clear || !slowdown->worse.logs || slowdown->worse.value <= LEAST_EFFECT)
        return CAUSE_NONE;
    if (cpu_cost->logs && cpu_cost->value * cpu_cost->value > slowdown->worse.value)
        return cpu_cost->low > 1 ? CAUSE_CONTENTION : CAUSE_NONE;
    /* Throttled less beside the neighbor than alone, it was the neighbor that held it back. */
    return throttled > OFTEN_THROTTLED && throttled >= 0.9 * throttled_alone ? CAUSE_THROTTLED
                                                                             : CAUSE_WAITING;
}

static double throttled_share(const struct tenant_summary *s)
{
    return s->metrics[METRIC_THROTTLED_PERIODS].median / s->metrics[METRIC_PERIODS].median;
}

void slowdown_find(struct analysis *a, size_t index)
{
    const struct record *record = a->record;
    const struct record_case *c = &record->cases[index];

    for (size_t t = 0; c->base != NOT_FOUND && t < c->tenant_count; t++) {
        SCRATCH_POOL(pool);
        struct tenant_summary *s = &a->cases[index].tenants[t];
        size_t twin = record_find_tenant(&record->cases[c->base], c->tenants[t].name);
        if (twin == NOT_FOUND)
            continue;
        const struct tenant_summary *alone = &a->cases[c->base].tenants[twin];
        struct metric_descriptor metric = metric_of(record, s->metric);
        /* Alone, a tenant can spend a period's quota at once, so its partial periods flatter it
         * more. */
        double flattery =
            s->metric == METRIC_REAL_S || c->tenants[t].steady ? alone->quota_error : 0;
        s->slowdown = effect_between(metric_series(&pool, record, index, t, s->metric),
                                     metric_series(&pool, record, c->base, twin, s->metric),
                                     metric.better, flattery, ALPHA);
        /* The counters say nothing of trials that timed out, nor of why errors rose. */
        if (a->cases[index].timeouts || !metric.is_speed || !s->slowdown.is_clear)
            continue;
        struct interval cost = interval_paired(cost_series(&pool, a, index, t),
                                               cost_series(&pool, a, c->base, twin), ALPHA);
        s->cause = cause_of(&s->slowdown, &cost, throttled_share(s), throttled_share(alone));
    }
}
