/* Where a command is to work: the parent group and the CPUs. */
#include "cgbench/call.h"

bool call_find_layout(struct call *call, struct cgroup_layout *layout)
{
    const char *parent = call->flags.parent;
    return cgroup_locate(call->pool, "", "self", layout, &call->err) &&
           (!parent || cgroup_enter_parent(call->pool, parent, layout, &call->err));
}

static void describe_arena(struct call *call)
{
    const struct topology *t = &call->topology;
    int *sizes = NEW(call->pool, int, (size_t)t->cores);

    FOR_EACH (cpu, t->cpus, t->count)
        sizes[cpu->core]++;
    call->arena = (struct arena){.cpus = (int)t->count,
                                 .cores = t->cores,
                                 .core_sizes = sizes,
                                 .has_go_service = go_service_find(call->pool) != NULL,
                                 .weight_mode = t->weight_mode,
                                 .cache_bytes = topology_cache_bytes(t),
                                 .memory_bytes = t->memory_bytes};
}

bool call_narrow_arena(struct call *call, struct arena_shape shape)
{
    if (call->flags.within || !shape.cpus || shape.cpus == call->arena.cpus ||
        !topology_narrow(&call->topology, shape))
        return false;
    describe_arena(call);
    return true;
}

bool call_find_arena(struct call *call)
{
    const char *usable = call->scope_cpus, *within = call->flags.within;
    struct cgroup_layout layout;
    struct cpulist mask;

    if (call->flags.parent) {
        if (!call_find_layout(call, &layout))
            return false;
        struct cpulist granted =
            cpulist_of(cgroup_granted_cpus(call->pool, &layout.places[CONTROLLER_CPUSET]));
        if (cpulist_get_affinity(0, &mask) && cpulist_count(&granted) > 0) {
            cpulist_keep(&mask, &granted);
            usable = cpulist_text(call->pool, &mask);
        }
    }
    if (within) /* the load's CPUs are reserved with the rest */
        within = text_join(call->pool, within, ",", call->flags.sweep.load_cpus);
    if (!topology_load(call->pool, within, usable, &call->topology, &call->err))
        return false;
    describe_arena(call);
    return true;
}
