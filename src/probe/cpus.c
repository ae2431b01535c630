/* Each CPU's time, from /proc/stat and, where the kernel has it, /proc/schedstat. */
#include "cgbench/file.h"
#include "cgbench/probe.h"
#include "cgbench/units.h"

#include <unistd.h>

enum { SCHEDSTAT_LINES = 16 }; /* per CPU, with those of its domains */
enum { LONGEST_LINE = 220 };   /* "cpuN" and ten 64-bit counters */

static void open_files(struct pool *pool, struct meter *meter)
{
    int last = 0;

    for (int id = -1; (id = cpulist_next(meter->target.cpus, id)) >= 0;)
        last = id;
    meter->count = (size_t)cpulist_count(meter->target.cpus);
    meter->size = (size_t)(last + 2) * LONGEST_LINE;
    meter->buffer = NEW(pool, char, SCHEDSTAT_LINES * meter->size + 1);
    meter->fds[1] = open("/proc/schedstat", O_RDONLY | O_CLOEXEC);
    meter->fds[0] = open("/proc/stat", O_RDONLY | O_CLOEXEC);
}

static void parse_times(char *fields, double *v)
{
    enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, FIELDS };
    double s[FIELDS], per_second = (double)sysconf(_SC_CLK_TCK);

    for (int i = 0; i < FIELDS; i++)
        s[i] = (double)strtoull(fields, &fields, 10) / per_second;
    v[COUNTER_USER_S] = s[USER] + s[NICE];
    v[COUNTER_SYS_S] = s[SYSTEM] + s[IRQ] + s[SOFTIRQ];
    v[COUNTER_IDLE_S] = s[IDLE] + s[IOWAIT];
    v[COUNTER_STEAL_S] = s[STEAL];
}

static void parse_wait(char *fields, double *v)
{
    enum { RUN_DELAY_FIELD = 8 };

    for (int i = 0; i < RUN_DELAY_FIELD; i++)
        v[COUNTER_WAIT_S] = (double)strtoull(fields, &fields, 10) / SECOND;
}

static void parse_lines(const struct meter *meter, size_t size, void (*parse)(char *, double *),
                        struct counters *reading)
{
    int wanted = cpulist_next(meter->target.cpus, -1);

    meter->buffer[size] = '\0';
    for (char *line = meter->buffer; wanted >= 0 && (line = strstr(line, "\ncpu"));) {
        long id = strtol(line + 4, &line, 10);
        for (; wanted >= 0 && wanted <= id;
             wanted = cpulist_next(meter->target.cpus, wanted), reading++)
            if (wanted == id)
                parse(line, reading->values);
    }
}

static void read_files(const struct meter *meter, unsigned wanted, struct counters *reading)
{
    ssize_t got = pread(meter->fds[0], meter->buffer, meter->size, 0);
    size_t size = 0, room = meter->size * SCHEDSTAT_LINES;

    parse_lines(meter, got > 0 ? (size_t)got : 0, parse_times, reading);
    /* This file comes a page at a time. */
    while (wanted >> COUNTER_WAIT_S & 1 && meter->fds[1] >= 0 &&
           (got = pread(meter->fds[1], meter->buffer + size, room - size, (off_t)size)) > 0)
        size += (size_t)got;
    parse_lines(meter, size, parse_wait, reading);
}

const struct probe cpus_probe = {open_files, read_files};
