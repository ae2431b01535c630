#include "cgbench/host.h"

#include <unistd.h>

enum { SCHEDSTAT_LINES = 16 }; /* per CPU, with those of its domains */
enum { LONGEST_LINE = 220 };   /* "cpuN" and ten 64-bit counters */

void load_meter_open(struct pool *pool, const struct cpulist *cpus, struct load_meter *meter)
{
    int last = 0;
    for (int id = -1; (id = cpulist_next(cpus, id)) >= 0;)
        last = id;

    *meter = (struct load_meter){.cpus = *cpus,
                                 .count = (size_t)cpulist_count(cpus),
                                 .size = (size_t)(last + 2) * LONGEST_LINE};
    meter->buffer = NEW(pool, char, meter->size *SCHEDSTAT_LINES + 1);
    meter->wait_fd = open("/proc/schedstat", O_RDONLY | O_CLOEXEC);
    meter->fd = open("/proc/stat", O_RDONLY | O_CLOEXEC);
}

static struct cpu_times parse_times(char *fields)
{
    enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, FIELDS };
    double s[FIELDS], per_second = (double)sysconf(_SC_CLK_TCK);

    for (int i = 0; i < FIELDS; i++)
        s[i] = (double)strtoull(fields, &fields, 10) / per_second;
    return (struct cpu_times){s[USER] + s[NICE], s[SYSTEM] + s[IRQ] + s[SOFTIRQ],
                              s[IDLE] + s[IOWAIT], s[STEAL], NAN};
}

void load_meter_read(const struct load_meter *meter, struct cpu_times *times)
{
    ssize_t got = pread(meter->fd, meter->buffer, meter->size, 0);
    int wanted = cpulist_next(&meter->cpus, -1);
    size_t at = 0;

    meter->buffer[got > 0 ? got : 0] = '\0';
    for (size_t i = 0; i < meter->count; i++)
        times[i] = (struct cpu_times){NAN, NAN, NAN, NAN, NAN};
    for (char *line = meter->buffer; wanted >= 0 && (line = strstr(line, "\ncpu"));) {
        long id = strtol(line + 4, &line, 10);
        for (; wanted >= 0 && wanted <= id; wanted = cpulist_next(&meter->cpus, wanted), at++)
            if (wanted == id)
                times[at] = parse_times(line);
    }
}

void load_meter_read_wait(const struct load_meter *meter, struct cpu_times *times)
{
    enum { RUN_DELAY_FIELD = 8 };
    size_t size = 0, room = meter->size * SCHEDSTAT_LINES, at = 0;

    /* This file comes a page at a time. */
    for (ssize_t got; meter->wait_fd >= 0 && (got = pread(meter->wait_fd, meter->buffer + size,
                                                          room - size, (off_t)size)) > 0;)
        size += (size_t)got;
    meter->buffer[size] = '\0';
    for (char *line = meter->buffer; at < meter->count && (line = strstr(line, "\ncpu"));) {
        if (!cpulist_has(&meter->cpus, (int)strtol(line + 4, &line, 10)))
            continue;
        for (int i = 0; i < RUN_DELAY_FIELD; i++)
            times[at].wait = (double)strtoull(line, &line, 10) / SECOND;
        at++;
    }
}

void load_meter_close(struct load_meter *meter)
{
    fd_close(&meter->fd);
    fd_close(&meter->wait_fd);
}

struct cpu_times cpu_times_between(const struct cpu_times *before, const struct cpu_times *after)
{
    return (struct cpu_times){after->user - before->user, after->sys - before->sys,
                              after->idle - before->idle, after->steal - before->steal,
                              after->wait - before->wait};
}

void host_watch_load(struct pool *pool, const struct topology *topology, int64_t window_ns,
                     struct host_facts *host)
{
    struct load_meter meter;
    struct cpu_times *times = NEW(pool, struct cpu_times, 2 * topology->count);
    double busy = 0, steal = 0, seconds = (double)window_ns / SECOND;

    load_meter_open(pool, &topology->arena, &meter);
    load_meter_read(&meter, times);
    clock_sleep_until(clock_now_ns() + window_ns);
    load_meter_read(&meter, times + meter.count);
    load_meter_close(&meter);
    for (size_t i = 0; i < meter.count; i++) {
        struct cpu_times spent = cpu_times_between(&times[i], &times[meter.count + i]);
        busy += (spent.user + spent.sys) / seconds;
        steal += spent.steal / seconds;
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
