#include "internal.h"

#include "cgbench/stats.h"
#include "cgbench/units.h"
#include "cgbench/warmth.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { IDLE_SHARES = 3 }; /* the weight that the scheduler gives an idle group */

static void copy_tenants(const struct planner *p, struct planned_case *c,
                         bool drop_optional_partitions)
{
    c->count = c->source->tenant_count;
    c->tenants = NEW(p->pool, struct planned_tenant, c->count);
    for (size_t i = 0; i < c->count; i++) {
        const struct tenant *t = &c->source->tenants[i];
        c->tenants[i] = (struct planned_tenant){.tenant = t, .limits = t->limits};
        const char *note = p->abilities->cpu_version == 1 ? t->v1_note : t->v2_note;
        if (note)
            NOTE(p, "%s", note);
        if (t->partition_optional && drop_optional_partitions) {
            c->tenants[i].limits.partition = false;
            NOTE(p, "plain cpusets stand in for partitions, which need root, cgroup v2 and a CPU "
                    "left over; they keep no one else out");
        }
    }
}

static bool leaves_no_cpu(const struct planner *p, const struct planned_case *c)
{
    struct cpulist taken = cpulist_of(c->exclusive);
    struct cpulist all =
        p->abilities->granted ? cpulist_of(p->abilities->granted) : p->topology->arena;
    return c->exclusive && cpulist_within(&all, &taken);
}

static bool pin(const struct planner *p, struct planned_case *c)
{
    copy_tenants(p, c, !(p->abilities->features & FEATURE_PARTITION));
    if (!pinning_plan(p, c))
        return false;
    if (c->skipped)
        return true;
    if (leaves_no_cpu(p, c)) {
        copy_tenants(p, c, true);
        if (!pinning_plan(p, c))
            return false;
    }
    if (!leaves_no_cpu(p, c) || !(p->abilities->features & FEATURE_PARTITION))
        return true;
    error_host(
        p->err,
        "the partitions would take every CPU, and the kernel keeps one for the rest of the system");
    return error_hint(p->err, "make them smaller, or use plain cpusets");
}

static bool check_features(const struct planner *p, struct planned_case *c, unsigned optional)
{
    for (size_t i = 0; i < c->count; i++) {
        unsigned missing = cpu_limits_features(&c->tenants[i].limits) & ~p->abilities->features;
        if (!missing)
            continue;
        int bit = __builtin_ctz(missing);
        const struct error *why = &p->abilities->why_not[bit];
        if (missing & ~optional) {
            *p->err = *why;
            return error_prefix(p->err, "cannot use %s for tenant \"%s\"", feature_names[bit],
                                c->tenants[i].tenant->name);
        }
        c->skipped = text_format(p->pool, "no %s here: %s", feature_names[bit], why->message);
        NOTE(p, "skipping the cases that need %s: %s; %s", feature_names[bit], why->message,
             why->hint);
        break;
    }
    return true;
}

/* v2 takes a quota above the parent's and applies the parent's; v1 refuses it. */
static void fit_quotas(const struct planner *p, struct planned_case *c)
{
    for (size_t i = 0; i < c->count; i++) {
        struct cpu_limits *limits = &c->tenants[i].limits;
        double above = p->abilities->ceiling;
        for (size_t up = c->tenants[i].tenant->parent; up != NOT_FOUND;
             up = c->tenants[up].tenant->parent)
            above = fmin(above, cpu_limits_quota(&c->tenants[up].limits));
        if (limits->quota_us && cpu_limits_quota(limits) > c->tenants[i].cpu_count)
            NOTE(p,
                 "tenant \"%s\" has a quota of %g CPUs but only %d to run on, so the quota will "
                 "never bind",
                 c->tenants[i].tenant->name, cpu_limits_quota(limits), c->tenants[i].cpu_count);
        if (!limits->quota_us || cpu_limits_quota(limits) <= above)
            continue;
        NOTE(p, "tenant \"%s\" has a quota above its parent's %g CPUs, so the parent's applies",
             c->tenants[i].tenant->name, above);
        if (p->abilities->cpu_version == 1) {
            limits->quota_us = (int64_t)(above * (double)limits->period_us + 1e-9);
            limits->burst_us = MIN(limits->burst_us, limits->quota_us);
        }
    }
}

static double shares_in_force(const struct planner *p, const struct planned_tenant *pt)
{
    double exact = (double)pt->limits.shares,
           coarse = (double)pt->limits.weight * SHARES_DEFAULT / WEIGHT_DEFAULT;

    if (pt->limits.idle)
        return IDLE_SHARES;
    if (!pt->limits.shares)
        return SHARES_DEFAULT;
    if (p->abilities->cpu_version == 1)
        return exact;
    if (pt->tenant->portion == 0 && pt->limits.weight < 10 && fabs(coarse - exact) > 0.05 * exact)
        NOTE(p,
             "tenant \"%s\": %g shares become the weight %d on cgroup v2, which is too coarse to "
             "keep the ratio",
             pt->tenant->name, exact, (int)pt->limits.weight);
    return coarse;
}

/* That of the host, unless the case sets another. */
static enum weight_mode weight_mode_of(const struct planner *p, const struct planned_case *c)
{
    const char *tuned = pairs_get(&c->source->knobs, WEIGHT_MODE_FILE);

    return tuned ? weight_mode_named(tuned) : p->topology->weight_mode;
}

static void expect(const struct planner *p, struct planned_case *c)
{
    SCRATCH_POOL(scratch);
    struct share_node *nodes = NEW(&scratch, struct share_node, c->count);

    for (size_t i = 0; i < c->count; i++) {
        const struct planned_tenant *pt = &c->tenants[i];
        nodes[i] = (struct share_node){.parent = pt->tenant->parent,
                                       .quota = cpu_limits_quota(&pt->limits),
                                       .demand = pt->tenant->demand,
                                       .cpus = pt->cpus,
                                       .weight = shares_in_force(p, pt)};
    }
    enum weight_mode mode = weight_mode_of(p, c);
    struct share_node *by_weight = COPY(&scratch, nodes, c->count);
    share_expect(by_weight, c->count, p->abilities->ceiling, WEIGHT_MODE_SMP);
    share_expect(nodes, c->count, p->abilities->ceiling, mode);
    for (size_t i = 0; i < c->count; i++) {
        c->tenants[i].expected = nodes[i].expected;
        if (c->tenants[i].tenant->portion > 0 && nodes[i].expected < 0.95 * by_weight[i].expected)
            NOTE(p,
                 "under the weight mode %s, tenant \"%s\" has too few threads to get the part that "
                 "its weight stands for, "
                 "so a share is less than a quota or a cpuset of the same budget",
                 weight_mode_names[mode], c->tenants[i].tenant->name);
    }
}

static double estimate(const struct planned_case *c)
{
    double seconds = (double)c->source->duration_ns / SECOND;

    for (size_t i = 0; !c->source->duration_ns && i < c->count; i++) {
        const struct planned_tenant *pt = &c->tenants[i];
        const struct workload_config *config = pt->tenant->config;
        if (pt->tenant->background || pt->tenant->kind == TENANT_PARENT)
            continue;
        if (!config)
            return NAN;
        double cpus =
            pt->expected > 0 ? pt->expected : fmin(pt->cpu_count, cpu_limits_quota(&pt->limits));
        seconds = fmax(seconds, config->duration_ns
                                    ? (double)(config->warmup_ns + config->duration_ns) / SECOND
                                    : config->work_s / cpus);
    }
    FOR_EACH (pt, c->tenants, c->count)
        seconds += pt->tenant->is_warmed ? SOONEST_WARM_S : 0;
    return seconds;
}

bool plan_make(struct pool *pool, const struct experiment *experiment,
               const struct topology *topology, const struct abilities *abilities,
               unsigned optional, struct plan *plan, struct error *err)
{
    struct planner p = {pool, experiment, topology, abilities, plan, err};

    *plan = (struct plan){.cases = NEW(pool, struct planned_case, experiment->case_count),
                          .count = experiment->case_count};
    for (size_t i = 0; i < plan->count; i++) {
        struct planned_case *c = &plan->cases[i];
        *c = (struct planned_case){.source = &experiment->cases[i],
                                   .skipped = experiment->cases[i].skipped};
        if ((!c->skipped && !pin(&p, c)) || (!c->skipped && !check_features(&p, c, optional)))
            return false;
        if (c->skipped)
            continue;
        fit_quotas(&p, c);
        expect(&p, c);
        c->estimate_s = estimate(c);
        plan->runnable++;
    }
    return true;
}

size_t *plan_order(struct pool *pool, const struct plan *plan, uint64_t seed, int64_t round)
{
    size_t *order = NEW(pool, size_t, plan->runnable), count = 0;
    struct random random = random_seeded(seed, (uint64_t)round);

    for (size_t i = 0; i < plan->count; i++)
        if (!plan->cases[i].skipped)
            order[count++] = i;
    random_shuffle(&random, order, count);
    return order;
}
