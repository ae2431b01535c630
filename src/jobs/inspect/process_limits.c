#include "cgbench/file.h"
#include "cgbench/jobs/inspect.h"
#include "cgbench/units.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static struct cpulist listed_cpus(struct pool *pool, const char *status)
{
    const char *list = file_field(status, "Cpus_allowed_list");
    return cpulist_of(list ? text_trim(text_slice(pool, list, strcspn(list, "\n"))) : NULL);
}

/* Narrows `cpus` to `by`, if that is known, and tells whether it took any away. */
static bool narrow(struct cpulist *cpus, const struct cpulist *by)
{
    int before = cpulist_count(cpus);

    if (before == 0)
        *cpus = *by;
    else if (cpulist_overlaps(cpus, by))
        cpulist_keep(cpus, by);
    return cpulist_count(cpus) < before;
}

static void read_weight(struct pool *pool, const struct cgroup_place *cpu,
                        struct process_limits *limits)
{
    double value = cpu->version
                       ? number_or_nan(file_text(pool, "%s/%s", cpu->dir,
                                                 cgroup_dialect(cpu->version)->weight_file))
                       : NAN;

    limits->shares = cpu->version == 1 ? value : NAN;
    limits->weight = cpu->version == 1 && value >= 0 && value <= SHARES_MAX
                         ? (double)weight_from_shares((int64_t)value)
                         : value;
}

/* Gives the CPUs that they allow in all. */
static double read_below(struct pool *pool, const struct cgroup_place *cpu,
                         struct process_limits *limits)
{
    struct strings dirs;
    double sum = cgroup_quotas_below(pool, cpu, &dirs);

    FOR_EACH (dir, dirs.items, dirs.count)
        *PUSH(pool, limits->below, limits->below_count) =
            (struct quota_below){*dir, cgroup_dialect(cpu->version)->read_quota(pool, *dir)};
    return sum;
}

bool limits_inspect(struct pool *pool, const char *sysroot, const char *target,
                    struct process_limits *limits, struct error *err)
{
    bool is_self = text_equal(target, "self");
    const char *status = is_self || !isnan(number_or_nan(target))
                             ? file_text(pool, "%s/proc/%s/status", sysroot, target)
                             : NULL;
    struct cgroup_layout layout;

    if (!status && !is_self && *sysroot)
        return error_input(err, "there is no process %s", target);
    if (!status && !is_self &&
        !(cgroup_find_target(pool, target, &layout, err) && cgroup_descend(pool, &layout, err)))
        return false;
    if ((status || is_self) && !cgroup_locate(pool, sysroot, target, &layout, err)) {
        err->kind = *sysroot ? ERROR_INPUT : ERROR_HOST;
        return false;
    }
    const struct cgroup_place *cpu = &layout.places[CONTROLLER_CPU];
    struct cpulist cpus = cpulist_of(file_text(pool, "%s/sys/devices/system/cpu/online", sysroot)),
                   mask = listed_cpus(pool, status);
    struct cpulist granted =
        cpulist_of(cgroup_granted_cpus(pool, &layout.places[CONTROLLER_CPUSET]));
    bool knows_host = cpulist_count(&cpus) > 0;

    *limits = (struct process_limits){.cgroup_version = cpu->version, .limited_by = "host"};
    if (narrow(&cpus, &granted) || (!knows_host && cpulist_count(&granted) > 0))
        limits->limited_by = "cpuset";
    if (narrow(&cpus, &mask))
        limits->limited_by = "affinity";
    limits->cpuset = cpulist_text(pool, &cpus);

    double quota = cgroup_ceiling(pool, cpu, &limits->quota_group),
           count = cpulist_count(&cpus) ? (double)cpulist_count(&cpus) : INFINITY;
    double below = status || is_self ? INFINITY : read_below(pool, cpu, limits);
    if (below < quota) {
        quota = below;
        limits->quota_group = limits->below_count == 1 ? limits->below->group : NULL;
    }
    if (isinf(quota) && isinf(count))
        return error_input(
            err, "%s/proc/%s/status has no Cpus_allowed_list, and no cgroup tells the CPUs either",
            sysroot, target);
    if (quota < count)
        limits->limited_by = "quota";
    limits->quota_cpus = isinf(quota) ? NAN : quota;
    limits->effective_cpus = limits->most_cpus = fmin(quota, count);
    limits->threads = (int)fmin(fmax(1, ceil(limits->most_cpus - 1e-9)), CPULIST_MAX);
    read_weight(pool, cpu, limits);

    const char *unknown = cgroup_unknown_quota(pool, cpu);
    if (unknown) {
        limits->limited_by = "unknown";
        limits->quota_group = unknown;
        limits->effective_cpus = limits->quota_cpus = NAN;
    }
    return true;
}
