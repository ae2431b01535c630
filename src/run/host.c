/* The facts and the noise of the host, with what its cgroups add to them. */
#include "internal.h"

static const char *versions_text(struct pool *pool, const struct cgroup_layout *layout)
{
    int cpu = layout->places[CONTROLLER_CPU].version,
        cpuset = layout->places[CONTROLLER_CPUSET].version;

    if (cpu && cpuset && cpu != cpuset)
        return text_format(pool, "cpu v%d, cpuset v%d", cpu, cpuset);
    return cpu || cpuset ? text_format(pool, "v%d", cpu ?: cpuset) : "none";
}

void run_describe_host(struct pool *pool, const struct topology *topology,
                       const struct cgroup_layout *layout, struct host_facts *host)
{
    double ceiling = cgroup_ceiling(pool, &layout->places[CONTROLLER_CPU], NULL);
    bool is_unknown = cgroup_unknown_quota(pool, &layout->places[CONTROLLER_CPU]) != NULL;

    host_describe(pool, topology, host);
    pairs_set(pool, &host->facts, "cgroup", versions_text(pool, layout));
    if (is_unknown) {
        pairs_set(pool, &host->facts, "parent_quota", "unknown");
        host_add_noise(pool, host, "unknown_parent",
                       "the quota of a group above ours cannot be read, so it is unknown how much "
                       "CPU time the tenants can have",
                       "see which with `cgbench limits`, and run with sudo")
            ->is_grave = true;
    }
    if (ceiling >= (double)topology->count)
        return;
    if (!is_unknown)
        pairs_set(pool, &host->facts, "parent_quota", number_text(pool, ceiling));
    /* Without the group's path, which may hold a user's name. */
    host_add_noise(
        pool, host, "limited_parent",
        text_format(
            pool,
            "a group above ours has a quota of %g CPUs, which all tenants together must share",
            ceiling),
        "see which with `cgbench limits`, and leave it with `sudo cgbench ... --parent /`")
        ->is_grave = true;
}
