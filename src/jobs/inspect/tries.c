/* What `doctor` tries out on the host. */
#include "internal.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child tells why it could not join by leaving its error in a pipe. */
static bool try_joining(const struct cpu_group *group, struct error *err)
{
    int ends[2];

    if (pipe(ends) != 0)
        return error_system(err, "cannot make a pipe");
    pid_t pid = fork();
    if (pid == 0)
        _exit(!group_join(group, err) && file_write_all(ends[1], err, sizeof(*err)));
    close(ends[1]);
    SCOPED_FD reader = ends[0];
    if (pid < 0)
        return error_system(err, "cannot start a process");
    bool joined = read(reader, err, sizeof(*err)) == 0;
    waitpid(pid, NULL, 0);
    return joined;
}

static bool try_group(const struct cpu_group *group, struct error *err)
{
    return group_create(group, err) && group_check(group, NULL, err) && try_joining(group, err);
}

void doctor_try_features(struct pool *pool, struct nest *nest, const struct topology *topology)
{
    const struct cpu_limits samples[] = {
        {.cpuset = text_format(pool, "%d", topology->cpus[0].id)},
        {.shares = 2048, .weight = 200},
        {.quota_us = 5000, .period_us = PERIOD_DEFAULT_US},
        {.quota_us = 5000, .period_us = PERIOD_DEFAULT_US, .burst_us = 5000},
        {.idle = true},
    }; /* by feature; trying a partition would take a CPU away from the host */

    for (unsigned bit = 0; bit < COUNT(samples); bit++) {
        struct cpu_group group =
            group_describe(pool, nest, NULL, feature_names[bit], GROUP_LEAF, &samples[bit]);
        struct error ignored;
        if (nest->features >> bit & 1 && !try_group(&group, &nest->why_not[bit]))
            nest->features &= ~(1U << bit);
        nest_empty(nest, &ignored); /* what stays is an error when the nest goes */
    }
}

void doctor_watch_load(struct pool *pool, const struct topology *topology, int64_t window_ns,
                       struct host_facts *host)
{
    struct meter meter;
    struct counters *times = NEW(pool, struct counters, 2 * topology->count);
    double busy = 0, steal = 0, seconds = (double)window_ns / SECOND;

    meter_open(pool, &cpus_probe, (struct probe_target){.cpus = &topology->arena}, &meter);
    meter_read(&meter, 0, times);
    clock_sleep_until(clock_now_ns() + window_ns);
    meter_read(&meter, 0, times + meter.count);
    meter_close(&meter);
    for (size_t i = 0; i < meter.count; i++) {
        struct counters spent = counters_between(&times[i], &times[meter.count + i]);
        busy += (spent.values[COUNTER_USER_S] + spent.values[COUNTER_SYS_S]) / seconds;
        steal += spent.values[COUNTER_STEAL_S] / seconds;
    }
    if (busy > fmax(0.1, 0.02 * (double)meter.count))
        host_add_noise(
            pool, host, "foreign_load",
            text_format(pool, "other processes keep %.2f CPUs busy", busy),
            "find them with `cgbench top`, then stop them or avoid their CPUs with --within");
    if (steal > 0.01 * (double)meter.count)
        host_add_noise(pool, host, "steal",
                       text_format(pool, "the hypervisor takes %.2f CPUs away", steal),
                       "use bare metal or dedicated vCPUs; watch it with `vmstat 1`");
}
