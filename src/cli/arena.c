/* Where a command is to work: the parent group and the CPUs. */
#include "cli.h"

bool layout_for_call(struct call *call, struct cgroup_layout *layout)
{
    const char *parent = options_get(&call->options, "--parent");
    return cgroup_locate(call->pool, "", "self", layout, &call->err) &&
           (!parent || cgroup_enter_parent(call->pool, parent, layout, &call->err));
}

bool measure_begin(struct call *call, struct measurement *m)
{
    const char *usable = call->scope_cpus;
    struct cgroup_layout layout;
    struct cpulist mask;

    *m = (struct measurement){.call = call,
                              .source.sets = options_all(call->pool, &call->options, "--set")};
    if (options_get(&call->options, "--parent")) {
        if (!layout_for_call(call, &layout))
            return false;
        struct cpulist granted =
            cpulist_of(cgroup_granted_cpus(call->pool, &layout.places[CONTROLLER_CPUSET]));
        if (cpulist_get_affinity(0, &mask) && cpulist_count(&granted) > 0) {
            cpulist_keep(&mask, &granted);
            usable = cpulist_text(call->pool, &mask);
        }
    }
    if (!topology_load(call->pool, options_get(&call->options, "--within"), usable, &m->topology,
                       &call->err))
        return false;
    int *sizes = NEW(call->pool, int, (size_t)m->topology.cores);
    for (size_t i = 0; i < m->topology.count; i++)
        sizes[m->topology.cpus[i].core]++;
    m->arena = (struct arena){(int)m->topology.count, m->topology.cores, sizes,
                              go_service_find(call->pool) != NULL};
    return true;
}
