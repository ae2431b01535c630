/* Where a command is to work: the parent group and the CPUs. */
#include "cli.h"

bool call_find_layout(struct call *call, struct cgroup_layout *layout)
{
    const char *parent = call->flags.parent;
    return cgroup_locate(call->pool, "", "self", layout, &call->err) &&
           (!parent || cgroup_enter_parent(call->pool, parent, layout, &call->err));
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
    int *sizes = NEW(call->pool, int, (size_t)call->topology.cores);
    for (size_t i = 0; i < call->topology.count; i++)
        sizes[call->topology.cpus[i].core]++;
    call->arena = (struct arena){(int)call->topology.count, call->topology.cores, sizes,
                                 go_service_find(call->pool) != NULL};
    return true;
}
