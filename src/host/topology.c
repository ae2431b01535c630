#include "cgbench/file.h"
#include "cgbench/host.h"

#include <hwloc.h>

static struct cpulist from_bitmap(hwloc_const_bitmap_t bitmap)
{
    struct cpulist list = {0};
    for (int id = hwloc_bitmap_first(bitmap); id >= 0 && id < CPULIST_MAX;
         id = hwloc_bitmap_next(bitmap, id))
        cpulist_add(&list, id);
    return list;
}

/* Left to itself, hwloc answers a bad description by loading the real machine. */
static bool load(hwloc_topology_t machine, bool *foreign, struct error *err)
{
    const char *xml = getenv("HWLOC_XMLFILE"), *synthetic = getenv("HWLOC_SYNTHETIC");
    bool use_synthetic = synthetic && *synthetic, use_xml = !use_synthetic && xml && *xml;

    *foreign = use_synthetic || use_xml;
    /* The x86 component would bind us to each CPU in turn; sysfs tells as much. */
    if (!*foreign)
        hwloc_topology_set_components(machine, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if ((!use_synthetic || hwloc_topology_set_synthetic(machine, synthetic) == 0) &&
        (!use_xml || hwloc_topology_set_xml(machine, xml) == 0) &&
        hwloc_topology_load(machine) == 0) {
        *foreign = *foreign || !hwloc_topology_is_thissystem(machine);
        return true;
    }
    if (!*foreign)
        return error_system(err, "cannot read this machine's topology");
    error_input(err, "%s=\"%s\" does not describe a machine",
                use_xml ? "HWLOC_XMLFILE" : "HWLOC_SYNTHETIC", use_xml ? xml : synthetic);
    return error_hint(
        err,
        "unset it, or use a file from `lstopo machine.xml` or a line like 'pack:2 core:6 pu:2'");
}

static bool choose_arena(struct pool *pool, const struct cpulist *allowed, const char *within,
                         const char *usable, struct topology *topology, struct error *err)
{
    struct cpulist mask = cpulist_of(usable), isolated = {0};

    topology->arena = *allowed;
    if (!topology->foreign) {
        isolated = cpulist_of(file_text(pool, "/sys/devices/system/cpu/isolated"));
        if (usable || cpulist_get_affinity(0, &mask)) {
            /* No process starts on isolated CPUs, so their absence from the mask is no choice. */
            if (within)
                cpulist_join(&mask, &isolated);
            cpulist_keep(&topology->arena, &mask);
        }
    }
    if (within) {
        struct cpulist asked;
        if (!cpulist_parse(within, &asked, err))
            return error_prefix(err, "--within");
        if (!cpulist_within(&asked, &topology->arena)) {
            error_input(err, "--within %s names CPUs that are absent, offline or not ours to use",
                        within);
            return error_hint(err, "choose among %s", cpulist_text(pool, &topology->arena));
        }
        topology->arena = asked;
    } else if (!cpulist_within(&topology->arena, &isolated)) {
        cpulist_remove(&topology->arena, &isolated);
    }
    topology->isolated = cpulist_overlaps(&topology->arena, &isolated);
    return cpulist_count(&topology->arena) > 0 || error_host(err, "no CPU is ours to use");
}

static void list_cpus(struct pool *pool, hwloc_topology_t machine, struct topology *topology)
{
    hwloc_obj_t last_core = NULL;

    for (hwloc_obj_t pu = NULL; (pu = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_PU, pu));) {
        if (!cpulist_has(&topology->arena, (int)pu->os_index))
            continue;
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(machine, HWLOC_OBJ_CORE, pu);
        hwloc_obj_t cache = hwloc_get_ancestor_obj_by_type(machine, HWLOC_OBJ_L3CACHE, pu);
        int node = hwloc_bitmap_first(pu->nodeset);
        topology->cores += !core || core != last_core;
        last_core = core;
        *PUSH(pool, topology->cpus, topology->count) =
            (struct topology_cpu){.id = (int)pu->os_index,
                                  .core = topology->cores - 1,
                                  .cache = cache ? (int)cache->logical_index : -1 - node,
                                  .node = node};
    }
}

bool topology_load(struct pool *pool, const char *within, const char *usable,
                   struct topology *topology, struct error *err)
{
    hwloc_topology_t machine = NULL;

    *topology = (struct topology){0};
    if (hwloc_topology_init(&machine) != 0)
        return error_system(err, "cannot start hwloc");
    bool ok = load(machine, &topology->foreign, err);
    if (ok) {
        struct cpulist allowed = from_bitmap(hwloc_topology_get_allowed_cpuset(machine));
        struct cpulist present = from_bitmap(hwloc_topology_get_topology_cpuset(machine));
        cpulist_keep(&allowed, &present);
        ok = choose_arena(pool, &allowed, within, usable, topology, err);
    }
    if (ok) {
        topology->nodes = from_bitmap(hwloc_topology_get_allowed_nodeset(machine));
        topology->core_kinds = hwloc_cpukinds_get_nr(machine, 0);
        list_cpus(pool, machine, topology);
    }
    hwloc_topology_destroy(machine);
    return ok;
}
