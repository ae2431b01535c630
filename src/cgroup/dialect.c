/* The one place where v1 and v2 spell things differently. */
#include "internal.h"

#include <sys/param.h>

#include <inttypes.h>

static void add(struct settings *out, enum controller controller, const char *file,
                const char *value, const char *granted_file)
{
    out->items[out->count++] = (struct setting){controller, file, value, granted_file, false};
}

static void add_number(struct pool *pool, struct settings *out, const char *file, int64_t value)
{
    if (value)
        add(out, CONTROLLER_CPU, file, text_format(pool, "%" PRId64, value), NULL);
}

/* Period, quota, burst: each is checked against those before it. */
static void settings_v1(struct pool *pool, const struct cpu_limits *limits, struct settings *out)
{
    add_number(pool, out, "cpu.shares", limits->shares);
    add_number(pool, out, "cpu.cfs_period_us", limits->period_us);
    if (limits->period_us == PERIOD_DEFAULT_US)
        out->items[out->count - 1].is_default = true;
    add_number(pool, out, "cpu.cfs_quota_us", limits->quota_us);
    add_number(pool, out, "cpu.cfs_burst_us", limits->burst_us);
}

static void settings_v2(struct pool *pool, const struct cpu_limits *limits, struct settings *out)
{
    add_number(pool, out, "cpu.weight", limits->weight);
    if (limits->quota_us)
        add(out, CONTROLLER_CPU, "cpu.max",
            text_format(pool, "%" PRId64 " %" PRId64, limits->quota_us, limits->period_us), NULL);
    add_number(pool, out, "cpu.max.burst", limits->burst_us);
}

static double quota_of(const char *quota, const char *period)
{
    double cpus = number_or_nan(quota) / number_or_nan(period);
    return number_or_nan(quota) > 0 && cpus > 0 && isfinite(cpus) ? cpus : NAN;
}

/* After a failed read. A group without the file, or one just removed, limits nothing. */
static double unread_quota(void)
{
    return errno == ENOENT || errno == ENODEV ? INFINITY : NAN;
}

static double read_quota_v1(struct pool *pool, const char *dir)
{
    const char *quota = file_text(pool, "%s/cpu.cfs_quota_us", dir);

    if (!quota)
        return unread_quota();
    return text_equal(quota, "-1") ? INFINITY
                                   : quota_of(quota, file_text(pool, "%s/cpu.cfs_period_us", dir));
}

/* Fields after the period are ignored. */
static double read_quota_v2(struct pool *pool, const char *dir)
{
    char *rest = file_text(pool, "%s/cpu.max", dir);

    if (!rest)
        return unread_quota();
    const char *quota = strsep(&rest, " \t");
    rest = rest ? text_trim(rest) : NULL;
    return text_equal(quota, "max") ? INFINITY : quota_of(quota, strsep(&rest, " \t") ?: "100000");
}

static const struct dialect v1 = {
    .cpu_settings = settings_v1,
    .read_quota = read_quota_v1,
    .weight_file = "cpu.shares",
    .quota_file = "cpu.cfs_quota_us",
    .no_quota = "-1",
    .burst_file = "cpu.cfs_burst_us",
    .granted_cpus_file = "cpuset.effective_cpus",
    .granted_mems_file = "cpuset.effective_mems",
    .threads_file = "tasks",
};

static const struct dialect v2 = {
    .cpu_settings = settings_v2,
    .read_quota = read_quota_v2,
    .weight_file = "cpu.weight",
    .quota_file = "cpu.max",
    .no_quota = "max",
    .burst_file = "cpu.max.burst",
    .granted_cpus_file = "cpuset.cpus.effective",
    .granted_mems_file = "cpuset.mems.effective",
    .threads_file = "cgroup.threads",
};

const struct dialect *cgroup_dialect(int version)
{
    return version == 1 ? &v1 : &v2;
}

bool cgroup_read_limits(struct pool *pool, int version, const char *dir, struct cpu_limits *limits)
{
    const struct dialect *dialect = cgroup_dialect(version);
    double cpus = dialect->read_quota(pool, dir);

    *limits = (struct cpu_limits){0};
    if (!isfinite(cpus))
        return !isnan(cpus);
    struct strings fields = text_split(
        pool, file_text(pool, "%s/%s", dir, version == 1 ? "cpu.cfs_period_us" : "cpu.max"), ' ');
    limits->period_us = (int64_t)fmax(
        fields.count ? number_or_nan(fields.items[fields.count > 1]) : 0, PERIOD_MIN_US);
    limits->quota_us = MAX(llround(cpus * (double)limits->period_us), QUOTA_MIN_US);
    limits->burst_us =
        (int64_t)fmin(fmax(number_or_nan(file_text(pool, "%s/%s", dir, dialect->burst_file)), 0),
                      (double)limits->quota_us);
    return true;
}

struct settings cgroup_settings(struct pool *pool, const struct cpu_limits *limits, int cpu_version,
                                int cpuset_version)
{
    const struct dialect *cpuset = cgroup_dialect(cpuset_version);
    struct settings out = {0};

    if (limits->cpuset)
        add(&out, CONTROLLER_CPUSET, "cpuset.cpus", limits->cpuset, cpuset->granted_cpus_file);
    if (limits->mems)
        add(&out, CONTROLLER_CPUSET, "cpuset.mems", limits->mems, cpuset->granted_mems_file);
    if (limits->partition) {
        out.items[0].granted_file = NULL; /* child partitions take their CPUs out of that file */
        add(&out, CONTROLLER_CPUSET, "cpuset.cpus.partition", "root", NULL);
    }
    cgroup_dialect(cpu_version)->cpu_settings(pool, limits, &out);
    add_number(pool, &out, "cpu.idle", limits->idle);
    return out;
}
