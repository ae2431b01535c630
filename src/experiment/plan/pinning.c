#include "internal.h"

/* What a parent, or the arena, has to give. */
struct room {
    struct cpulist cpus, mems;
    struct cpulist exclusive; /* taken by partitions among its children */
    struct cpulist claimed;   /* taken by any pinned child */
    struct cpulist near;      /* taken by those that a distance is measured from */
};

static bool refuse(const struct planner *p, const struct tenant *t, const char *what,
                   const char *list, const struct cpulist *available)
{
    error_input(p->err, "%s %s is outside what %s may use: %s", what, list,
                t->parent == NOT_FOUND ? "the experiment" : "its parent",
                cpulist_text(p->pool, available));
    error_hint(p->err, "choose among those, or use cpuset_count; a partition's CPUs are its own");
    return experiment_blame(p->experiment, t, p->err);
}

static bool choose_cpus(const struct planner *p, const struct planned_tenant *pt,
                        const struct room *outer, struct cpulist *cpus)
{
    const struct tenant *t = pt->tenant;
    struct cpulist open = outer->cpus, unclaimed = outer->cpus;
    bool splits = false;

    cpulist_remove(&open, &outer->exclusive);
    cpulist_remove(&unclaimed, &outer->claimed);
    const struct cpulist *allowed = pt->limits.partition ? &unclaimed : &open;
    if (t->limits.cpuset) {
        *cpus = cpulist_of(t->limits.cpuset);
        return cpulist_within(cpus, allowed) || refuse(p, t, "cpuset", t->limits.cpuset, allowed);
    }
    if (t->cpuset_count > cpulist_count(allowed) || cpulist_count(allowed) == 0) {
        error_input(p->err, "it needs %d CPUs, and %s has %d to give", (int)(t->cpuset_count ?: 1),
                    t->parent == NOT_FOUND ? "the experiment" : "its parent",
                    cpulist_count(allowed));
        return experiment_blame(p->experiment, t, p->err);
    }
    bool fits = t->cpuset_count <= cpulist_count(&unclaimed);
    *cpus = t->cpuset_count ? placement_choose(p->topology, fits ? &unclaimed : &open,
                                               (int)t->cpuset_count, t->placement, &splits)
                            : open;
    if (splits)
        NOTE(p, "a cpuset of %d splits a core: an SMT sibling stays outside it",
             (int)t->cpuset_count);
    return true;
}

static bool choose_mems(const struct planner *p, const struct planned_tenant *pt,
                        const struct room *outer, struct room *own)
{
    const struct tenant *t = pt->tenant;

    own->mems = cpulist_of(t->limits.mems);
    if (t->limits.mems)
        return cpulist_within(&own->mems, &outer->mems) ||
               refuse(p, t, "mems", t->limits.mems, &outer->mems);
    for (size_t i = 0; pt->pinned && i < p->topology->count; i++)
        if (cpulist_has(&own->cpus, p->topology->cpus[i].id))
            cpulist_add(&own->mems, p->topology->cpus[i].node);
    cpulist_keep(&own->mems, &outer->mems);
    if (cpulist_count(&own->mems) == 0) /* not pinned, or on a node without memory */
        own->mems = outer->mems;
    return true;
}

/* Gives the reason if the host has too few CPUs there. */
static const char *check_distance(const struct planner *p, const struct tenant *t,
                                  const struct room *outer, struct cpulist *cpus)
{
    static const char *const places[DISTANCES] = {
        NULL, "on the same cores", "on other cores under the same cache",
        "under another cache of the same node", "on another node"};
    struct cpulist unclaimed = outer->cpus;

    cpulist_remove(&unclaimed, &outer->claimed);
    *cpus = placement_at(p->topology, &unclaimed, &outer->near, t->distance);
    if (cpulist_count(cpus) >= t->cpuset_count)
        return NULL;
    const char *why = text_format(p->pool, "%s needs %d more CPU%s %s, and there are %d", t->name,
                                  (int)t->cpuset_count, t->cpuset_count > 1 ? "s" : "",
                                  places[t->distance], cpulist_count(cpus));
    NOTE(p, "skipping the distance %s: %s", distance_names[t->distance], why);
    return why;
}

static bool place(const struct planner *p, struct planned_case *c, struct planned_tenant *pt,
                  struct room *outer, struct room *own)
{
    const struct tenant *t = pt->tenant;
    struct cpulist unclaimed = outer->cpus, there = {0};

    if (t->distance && (c->skipped = check_distance(p, t, outer, &there)))
        return true;
    cpulist_remove(&unclaimed, &outer->claimed);
    if (!pt->limits.partition && t->cpuset_count > cpulist_count(&unclaimed)) {
        NOTE(p, "the tenants ask for more CPUs than there are, so some cpusets overlap");
        outer->claimed = outer->exclusive;
    }
    if (t->distance)
        own->cpus = placement_choose(p->topology, &there, (int)t->cpuset_count, PLACEMENT_SPREAD,
                                     &(bool){false});
    else if (!choose_cpus(p, pt, outer, &own->cpus))
        return false;
    if (!choose_mems(p, pt, outer, own))
        return false;
    if (pt->pinned && !pt->is_apart && !t->distance)
        cpulist_join(&outer->near, &own->cpus);
    if (pt->pinned)
        cpulist_join(&outer->claimed, &own->cpus);
    if (pt->limits.partition)
        cpulist_join(&outer->exclusive, &own->cpus);
    if (pt->is_apart)
        cpulist_remove(&outer->cpus, &own->cpus);
    pt->cpus = cpulist_text(p->pool, &own->cpus);
    pt->cpu_count = cpulist_count(&own->cpus);
    return true;
}

/* The order in which siblings choose. The unpinned get what is not exclusive. */
enum precedence { APART, LISTED_PARTITION, LISTED, COUNTED, DISTANT, UNPINNED, PRECEDENCES };

static enum precedence precedence_of(const struct planned_tenant *pt)
{
    if (pt->is_apart)
        return APART;
    if (!pt->pinned)
        return UNPINNED;
    if (!pt->tenant->limits.cpuset)
        return pt->tenant->distance ? DISTANT : COUNTED;
    return pt->limits.partition ? LISTED_PARTITION : LISTED;
}

static bool place_children(const struct planner *p, struct planned_case *c, size_t parent,
                           struct room *outer, bool write_all)
{
    for (enum precedence precedence = 0; precedence < PRECEDENCES; precedence++) {
        for (size_t i = parent + 1; i < c->count; i++) { /* NOT_FOUND + 1 is 0 */
            struct planned_tenant *pt = &c->tenants[i];
            if (pt->tenant->parent != parent || precedence_of(pt) != precedence || c->skipped)
                continue;
            struct room own = {0};
            if (pt->limits.partition && parent != NOT_FOUND &&
                !c->tenants[parent].limits.partition) {
                error_input(p->err, "a partition's parent must be a partition too");
                return experiment_blame(p->experiment, pt->tenant, p->err);
            }
            if (!place(p, c, pt, outer, &own) ||
                (pt->tenant->kind == TENANT_PARENT && !place_children(p, c, i, &own, write_all)))
                return false;
            if (write_all) {
                pt->limits.cpuset = pt->cpus;
                pt->limits.mems = cpulist_text(p->pool, &own.mems);
            }
        }
    }
    return true;
}

bool pinning_plan(const struct planner *p, struct planned_case *c)
{
    struct room arena = {.cpus = p->topology->arena, .mems = p->topology->nodes};
    struct cpulist granted = cpulist_of(p->abilities->granted);
    /* An affinity mask holds tenants in the arena too, but a workload may change its own. */
    bool write_all =
        p->abilities->features & FEATURE_CPUSET && !cpulist_within(&granted, &arena.cpus);

    bool by_mask = false;

    FOR_EACH (pt, c->tenants, c->count) {
        pt->pinned = pt->tenant->limits.cpuset || pt->tenant->cpuset_count;
        pt->is_apart = pt->pinned && pt->tenant->is_load && pt->tenant->parent == NOT_FOUND;
        if (pt->is_apart && !(p->abilities->features & FEATURE_CPUSET)) {
            by_mask = true;
            pt->limits.cpuset = NULL;
        } else {
            write_all = write_all || pt->pinned || pt->tenant->limits.mems ||
                        cpu_limits_has_cpuset_file(&pt->limits);
        }
    }
    FOR_EACH (pt, c->tenants, c->count)
        pt->by_mask = by_mask;
    if (!place_children(p, c, NOT_FOUND, &arena, write_all))
        return false;
    c->exclusive = cpulist_count(&arena.exclusive) ? cpulist_text(p->pool, &arena.exclusive) : NULL;
    return true;
}
