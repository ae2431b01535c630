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

struct pair_of_cases {
    struct series beside, alone;
    enum better better;
    double allowance, margin;
    struct effect effect;
};

static bool judge(void *context, size_t slots, double alpha)
{
    struct pair_of_cases *p = context;

    p->effect = effect_between(series_head(p->beside, slots), series_head(p->alone, slots),
                               p->better, p->allowance, alpha);
    return p->effect.is_clear || effect_is_within(&p->effect, p->alone, p->margin) ||
           p->effect.worse.high < p->effect.worse.logs;
}

static struct inquiry find_slowdown(struct analysis *a, size_t index, size_t t, size_t twin,
                                    const struct looks *looks)
{
    SCRATCH_POOL(pool);
    const struct record *record = a->record;
    size_t base = record->cases[index].base;
    struct tenant_summary *s = &a->cases[index].tenants[t];
    struct metric_descriptor metric = metric_of(record, s->metric);
    struct pair_of_cases p = {metric_steady_series(&pool, record, index, t, s->metric),
                              metric_steady_series(&pool, record, base, twin, s->metric),
                              metric.better,
                              head_start_allowance(a, base, twin),
                              record->question.margin,
                              EFFECT_UNKNOWN};
    struct inquiry inquiry = {
        .is_settled = looks_walk(looks, (struct series[]){p.beside, p.alone}, 2, judge, &p)};
    double distance = fabs(log(p.effect.worse.value));
    if (record->allows_worst_head_start)
        p.effect =
            effect_between(metric_series(&pool, record, index, t, s->metric),
                           metric_series(&pool, record, base, twin, s->metric), metric.better,
                           s->metric == METRIC_REAL_S || record->cases[index].tenants[t].steady
                               ? a->cases[base].tenants[twin].quota_error
                               : 0,
                           ALPHA);

    inquiry.rounds = (size_t)fmax(p.effect.worse.degrees + 1, 0);
    inquiry.rounds_needed = p.effect.worse.logs
                                ? looks_rounds_needed(&p.effect.worse, inquiry.rounds,
                                                      fmax(distance, log1p(p.margin) - distance))
                                : NAN;
    s->steady_slowdown = p.effect;
    s->slowdown = effect_between(metric_series(&pool, record, index, t, s->metric),
                                 metric_series(&pool, record, base, twin, s->metric), metric.better,
                                 0, ALPHA);
    /* The counters say nothing of trials that timed out, nor of why errors rose. */
    if (!a->cases[index].timeouts && metric.is_speed && p.effect.is_clear) {
        struct interval cost = interval_paired(cost_series(&pool, a, index, t),
                                               cost_series(&pool, a, base, twin), ALPHA);
        s->cause = cause_of(&p.effect, &cost, throttled_share(s),
                            throttled_share(&a->cases[base].tenants[twin]));
    }
    return inquiry;
}

/* Slowdowns are what a run settles only where it has no ranking and no claim. */
void slowdowns_find(struct analysis *a)
{
    const struct record *record = a->record;
    bool are_asked = a->contrasts == 0;

    FOR_EACH (c, record->cases, are_asked ? record->case_count : 0)
        a->contrasts += c->base == NOT_FOUND ? 0 : MAX(c->timed_count, 1);
    struct looks looks =
        are_asked ? record_looks(record, a->contrasts) : (struct looks){.alpha = ALPHA};
    for (size_t i = 0; i < record->case_count; i++) {
        const struct record_case *c = &record->cases[i];
        for (size_t t = 0; c->base != NOT_FOUND && t < c->tenant_count; t++) {
            size_t twin = record_find_tenant(&record->cases[c->base], c->tenants[t].name);
            if (twin == NOT_FOUND)
                continue;
            struct inquiry inquiry = find_slowdown(a, i, t, twin, &looks);
            if (!are_asked || !record_tenant_is_judged(c, t) || !c->trial_count)
                continue;
            *PUSH(a->findings.pool, inquiry.cases, inquiry.count) = i;
            *PUSH(a->findings.pool, inquiry.cases, inquiry.count) = c->base;
            inquiry.about.c = c;
            *PUSH(a->findings.pool, a->inquiries, a->inquiry_count) = inquiry;
        }
    }
}
