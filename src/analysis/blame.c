/* Why one case was slower than another: real = cpu_s / cpus_used. */
#include "internal.h"

#include <math.h>

const char *const cause_names[] = {NULL, "contention", "throttled", "waiting"};

#define LEAST_EFFECT 1.02 /* a slowdown that may be nearer to 1 than this gets no culprit */
#define OFTEN_THROTTLED 0.1

/* CPU time for the same work. */
static struct series cost_series(struct pool *pool, const struct analysis *a, size_t index,
                                 size_t tenant)
{
    const struct record *record = a->record;
    const struct record_case *c = &record->cases[index];
    size_t ops = record_known(record, KNOWN_OPS), requests = record_known(record, KNOWN_REQUESTS);
    struct series cpu = metric_series(pool, record, index, record_worker(c, tenant), METRIC_CPU_S);

    if (!c->tenants[tenant].by_clock &&
        !(tenant == c->roles[ROLE_LOAD] && analysis_median(a, index, tenant, requests) > 0))
        return cpu;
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
    if (!slowdown->is_clear || !slowdown->worse.logs || slowdown->worse.low <= LEAST_EFFECT)
        return CAUSE_NONE;
    if (cpu_cost->logs && cpu_cost->value * cpu_cost->value > slowdown->worse.value)
        return cpu_cost->low > 1 ? CAUSE_CONTENTION : CAUSE_NONE;
    /* Throttled less beside the neighbor than alone, it was the neighbor that held it back. */
    return throttled > OFTEN_THROTTLED && throttled >= 0.9 * fmax(throttled_alone, 0)
               ? CAUSE_THROTTLED
               : CAUSE_WAITING;
}

static double throttled_share(const struct analysis *a, size_t index, size_t tenant)
{
    tenant = record_worker(&a->record->cases[index], tenant);
    return analysis_median(a, index, tenant, METRIC_THROTTLED_PERIODS) /
           analysis_median(a, index, tenant, METRIC_PERIODS);
}

struct blame blame_find(const struct analysis *a, struct pairing p, const struct effect *slowdown)
{
    SCRATCH_POOL(pool);
    struct blame blame = BLAME_UNKNOWN;

    /* The counters say nothing of trials that timed out, nor of why errors rose. */
    if (a->record->is_growing || a->cases[p.index].timeouts ||
        !metric_of(a->record, a->cases[p.index].tenants[p.tenant].metric).is_speed)
        return blame;

    struct interval cost = interval_paired(cost_series(&pool, a, p.index, p.tenant),
                                           cost_series(&pool, a, p.base, p.twin), ALPHA);

    blame.cpu = cost.logs && slowdown->worse.logs ? cost.value : NAN;
    blame.cause = cause_of(slowdown, &cost, throttled_share(a, p.index, p.tenant),
                           throttled_share(a, p.base, p.twin));
    if (blame.cause && cost.logs && cost.low > 1)
        profile_find_growth(
            a,
            (struct pairing){p.index, record_worker(&a->record->cases[p.index], p.tenant), p.base,
                             record_worker(&a->record->cases[p.base], p.twin)},
            &blame);
    return blame;
}
