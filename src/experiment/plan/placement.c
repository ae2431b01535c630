#include "cgbench/plan.h"

#include <sys/param.h>

static int domain_of(const struct topology_cpu *cpu, int level)
{
    return level == 0 ? cpu->cache : cpu->node;
}

/* The available CPUs of the first cache, or else node, that has enough; or else all of them. */
static struct cpulist smallest_home(const struct topology *t, const struct cpulist *available,
                                    int count)
{
    for (int level = 0; level < 2; level++) {
        struct cpulist home = {0};
        int found = 0;
        for (size_t i = 0; i < t->count; i++) {
            if (cpulist_has(available, t->cpus[i].id)) {
                cpulist_add(&home, t->cpus[i].id);
                found++;
            }
            if (i + 1 < t->count &&
                domain_of(&t->cpus[i], level) == domain_of(&t->cpus[i + 1], level))
                continue;
            if (found >= count)
                return home;
            home = (struct cpulist){0};
            found = 0;
        }
    }
    return *available;
}

/* One pass over the cores, taking up to `per_core` CPUs of each. Returns how many are still
 * wanted. */
static int take(const struct topology *t, const struct cpulist *from, int wanted, int per_core,
                bool whole_only, struct cpulist *chosen)
{
    for (size_t first = 0, end = 0; first < t->count && wanted > 0; first = end) {
        int free = 0, taken = 0;
        for (end = first; end < t->count && t->cpus[end].core == t->cpus[first].core; end++)
            free += cpulist_has(from, t->cpus[end].id) && !cpulist_has(chosen, t->cpus[end].id);
        if (whole_only && (free > wanted || (size_t)free < end - first))
            continue;
        for (size_t i = first; i < end && taken < per_core && wanted > 0; i++) {
            if (cpulist_has(from, t->cpus[i].id) && !cpulist_has(chosen, t->cpus[i].id)) {
                cpulist_add(chosen, t->cpus[i].id);
                taken++;
                wanted--;
            }
        }
    }
    return wanted;
}

struct cpulist placement_choose(const struct topology *topology, const struct cpulist *available,
                                int count, enum placement placement, bool *splits_core)
{
    struct cpulist chosen = {0};

    *splits_core = false;
    if (placement == PLACEMENT_SPREAD) {
        for (int before = 0; count > 0 && count != before;) {
            before = count;
            count = take(topology, available, count, 1, false, &chosen);
        }
        return chosen;
    }
    struct cpulist home = smallest_home(topology, available, count);
    int rest = take(topology, &home, count, CPULIST_MAX, true, &chosen);
    *splits_core = rest > 0 && count < cpulist_count(available);
    take(topology, &home, rest, CPULIST_MAX, false, &chosen);
    return chosen;
}

static enum distance distance_between(const struct topology_cpu *a, const struct topology_cpu *b)
{
    if (a->node != b->node)
        return DISTANCE_NODE;
    if (a->core == b->core)
        return DISTANCE_SIBLING;
    return a->cache == b->cache ? DISTANCE_CORE : DISTANCE_CACHE;
}

struct cpulist placement_at(const struct topology *topology, const struct cpulist *available,
                            const struct cpulist *near, enum distance distance)
{
    struct cpulist found = {0};

    FOR_EACH (cpu, topology->cpus, topology->count) {
        enum distance nearest = DISTANCES;

        FOR_EACH (other, topology->cpus, topology->count)
            if (cpulist_has(near, other->id))
                nearest = MIN(nearest, distance_between(cpu, other));
        if (nearest == distance && cpulist_has(available, cpu->id))
            cpulist_add(&found, cpu->id);
    }
    return found;
}
