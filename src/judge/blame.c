/* Why one case was slower than another: real = cpu_s / cpus_used. */
#include "internal.h"

#include <math.h>

const char *const cause_names[] = {NULL, "contention", "throttled", "waiting", "blocked", "clock"};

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

/* The CPU time of a cycle. */
static struct series cycle_series(struct pool *pool, const struct record *record, size_t index,
                                  size_t tenant)
{
    const struct record_case *c = &record->cases[index];
    double *lengths = NEW(pool, double, record->slot_count);

    for (size_t i = 0; i < record->slot_count; i++)
        lengths[i] = NAN;
    FOR_EACH (at, c->trials, c->trial_count) {
        const struct trial_record *trial = &record->trials[*at];
        const struct row *row = &trial->rows[record_worker(c, tenant)];

        if (!trial->fault && row->events[EVENT_CYCLES] > 0)
            lengths[trial->slot] = row->values[METRIC_CPU_S] / row->events[EVENT_CYCLES];
    }
    return SERIES(lengths, record->slot_count);
}

/* For a slowdown that is mostly CPU time. */
static enum cause on_cpu_cause(const struct interval *cost, const struct interval *clock)
{
    if (isnan(cost->low) || cost->low <= 1)
        return CAUSE_NONE;
    if (clock->value * clock->value > cost->value)
        return clock->low > 1 ? CAUSE_CLOCK : CAUSE_NONE;
    return CAUSE_CONTENTION;
}

static double throttled_share(const struct spread *m)
{
    return m[METRIC_THROTTLED_PERIODS].median / m[METRIC_PERIODS].median;
}

/* For the part of a slowdown that is not CPU time. `wait_s` is summed over threads, so where
 * waiting made a trial longer, it grew by at least as much. */
static enum cause off_cpu_cause(const struct spread *slow, const struct spread *fast,
                                const struct blame *blame, bool is_by_length)
{
    double more_wait_s = slow[METRIC_WAIT_S].mean - fast[METRIC_WAIT_S].mean,
           lost_s = slow[METRIC_REAL_S].mean * (1 - 1 / blame->rest);

    /* Throttled less beside the neighbor than alone, it was the neighbor that held it back. */
    if (throttled_share(slow) > OFTEN_THROTTLED &&
        throttled_share(slow) >= 0.9 * amount_or_zero(throttled_share(fast)))
        return CAUSE_THROTTLED;
    if (isnan(more_wait_s))
        return CAUSE_NONE;
    if (is_by_length && !isnan(lost_s))
        return more_wait_s > lost_s / 2 ? CAUSE_WAITING : CAUSE_BLOCKED;
    return more_wait_s > 0.1 * fast[METRIC_WAIT_S].mean ? CAUSE_WAITING : CAUSE_BLOCKED;
}

static const char *environment_of(struct pool *pool, const struct record_tenant *tenant)
{
    struct strings words = {0}, variables = {0};

    words_split(pool, tenant->setup ?: "", &words, &(struct error){0});
    FOR_EACH (word, words.items, words.count)
        if (text_starts(*word, "env."))
            strings_add(pool, &variables, *word);
    return strings_join(pool, &variables, "\n");
}

/* Another command, or the same under other variables, may simply have more to do. */
static bool is_same_work(const struct record_tenant *a, const struct record_tenant *b)
{
    SCRATCH_POOL(pool);

    return a->is_built_in || (text_equal(a->runs, b->runs) &&
                              text_equal(environment_of(&pool, a), environment_of(&pool, b)));
}

void blame_find(const struct analysis *a, struct estimate *e)
{
    SCRATCH_POOL(pool);
    const struct record *record = a->record;
    struct pairing p = {(size_t)(e->c - record->cases), record_find_tenant(e->c, e->tenant),
                        (size_t)(e->base - record->cases), record_find_tenant(e->base, e->tenant)};
    size_t metric = name_index_find(&record->metric_index, e->metric);
    struct interval slowdown = estimate_slowdown(e);
    struct blame *blame = &e->blame;

    blame->cpu = blame->rest = blame->clock = NAN;
    /* The counters say nothing of trials that timed out, nor of why errors rose. */
    if (record->is_growing || a->cases[p.index].timeouts || p.twin == NOT_FOUND ||
        isnan(slowdown.value) || !metric_of(record, metric).is_speed)
        return;
    struct interval cost = interval_paired(cost_series(&pool, a, p.index, p.tenant),
                                           cost_series(&pool, a, p.base, p.twin), CONFIDENCE_95);
    struct interval clock =
        interval_paired(cycle_series(&pool, record, p.index, p.tenant),
                        cycle_series(&pool, record, p.base, p.twin), CONFIDENCE_95);
    blame->cpu = cost.logs ? cost.value : NAN;
    blame->clock = cost.logs && clock.logs ? clock.value : NAN;
    blame->rest = slowdown.value / blame->cpu;
    if (isnan(slowdown.low) || slowdown.low <= LEAST_EFFECT || e->effect == EFFECT_UNDECIDED ||
        !is_same_work(&e->c->tenants[record_worker(e->c, p.tenant)],
                      &e->base->tenants[record_worker(e->base, p.twin)]))
        return;

    struct pairing workers = {p.index, record_worker(e->c, p.tenant), p.base,
                              record_worker(e->base, p.twin)};
    const struct tenant_summary *slow = &a->cases[p.index].tenants[workers.tenant],
                                *fast = &a->cases[p.base].tenants[workers.twin];
    blame->is_head_start =
        e->basis == BASIS_MEASURED && metric_has_pace(record, &e->c->tenants[p.tenant], metric) &&
        fast->head_start > slow->head_start &&
        slowdown.low <= LEAST_EFFECT * (1 + fast->head_start) / (1 + slow->head_start);
    if (blame->is_head_start)
        return;
    /* What the work costs has no part in how many CPUs a tenant gets. */
    if (blame->cpu > blame->rest && metric != METRIC_CPUS_USED)
        blame->cause = on_cpu_cause(&cost, &clock);
    else
        blame->cause = off_cpu_cause(slow->metrics, fast->metrics, blame, metric == METRIC_REAL_S);
    if (blame->cause && blame->cause != CAUSE_CLOCK && cost.logs && cost.low > 1)
        profile_find_growth(a, workers, blame);
}
