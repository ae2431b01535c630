/* What the groups under a nest can do, and why not the rest. */
#include "internal.h"

#include <unistd.h>

static struct error *why_not(struct nest *nest, enum feature feature)
{
    return &nest->why_not[__builtin_ctz(feature)];
}

static void probe_file(struct nest *nest, const struct hierarchy *cpu, enum feature feature,
                       const char *file, const char *remedy)
{
    if (faccessat(cpu->lock_fd, file, F_OK, 0) == 0) {
        nest->features |= feature;
        return;
    }
    error_host(why_not(nest, feature), "this kernel has no %s", file);
    error_hint(why_not(nest, feature), "it needs %s", remedy);
}

void cgroup_explain_v1_partitions(struct error *err)
{
    error_host(err, "partitions need cgroup v2, and this host has cpuset on v1");
    error_hint(err, "boot with systemd.unified_cgroup_hierarchy=1, or use a plain cpuset");
}

static void probe_partitions(struct nest *nest, const struct hierarchy *cpuset)
{
    struct error *err = why_not(nest, FEATURE_PARTITION);
    /* The top group has no such file. */
    const char *kind = file_text(nest->pool, "%s/cpuset.cpus.partition", cpuset->place.dir);

    if (cpuset->place.version == 1) {
        cgroup_explain_v1_partitions(err);
    } else if (faccessat(cpuset->lock_fd, "cpuset.cpus.partition", F_OK, 0) != 0) {
        error_host(err, "this kernel has no cpuset.cpus.partition");
        error_hint(err, "use a plain cpuset");
    } else if (kind && !text_equal(kind, "root") && !text_equal(kind, "isolated")) {
        error_host(err, "a partition's parent must be a partition root, and %s is none",
                   cpuset->place.dir);
        error_hint(err, "run as root outside a container, or use a plain cpuset");
    } else {
        nest->features |= FEATURE_PARTITION;
    }
}

void features_probe(struct nest *nest)
{
    const struct hierarchy *cpu = nest_hierarchy(nest, CONTROLLER_CPU),
                           *cpuset = nest_hierarchy(nest, CONTROLLER_CPUSET);

    if (cpu) {
        const struct dialect *dialect = cgroup_dialect(cpu->place.version);
        probe_file(nest, cpu, FEATURE_SHARE, dialect->weight_file, "CONFIG_FAIR_GROUP_SCHED");
        probe_file(nest, cpu, FEATURE_QUOTA, dialect->quota_file, "CONFIG_CFS_BANDWIDTH");
        probe_file(nest, cpu, FEATURE_BURST, dialect->burst_file, "Linux 5.14 or later");
        probe_file(nest, cpu, FEATURE_IDLE, "cpu.idle", "Linux 5.15 or later");
    }
    if (cpuset) {
        nest->features |= FEATURE_CPUSET;
        probe_partitions(nest, cpuset);
    }
}
