/* Running totals of any cgroup or any CPUs, read through kept descriptors. A probe describes one
 * source of them, a meter is a probe that is open, and a sampler reads meters over time. */
#pragma once

#include "cgbench/cgroup.h"
#include "cgbench/record.h"

enum counter {
    COUNTER_USAGE_S,
    COUNTER_USER_S,
    COUNTER_SYS_S,
    COUNTER_PERIODS,
    COUNTER_THROTTLED_PERIODS,
    COUNTER_THROTTLED_S,
    COUNTER_BURSTS,
    COUNTER_BURST_S,
    COUNTER_PRESSURE_S,
    COUNTER_IDLE_S,
    COUNTER_STEAL_S,
    COUNTER_WAIT_S, /* of all tasks on a CPU's run queue */
    COUNTER_COUNT
};
enum { ALL_COUNTERS = (1 << COUNTER_COUNT) - 1, METER_FILES = 3 };

struct counters {
    double values[COUNTER_COUNT]; /* NAN where the source has none */
};

struct probe_target {
    const char *name; /* of a group, in a timeline */
    struct cgroup_dirs dirs;
    const struct cpulist *cpus;
};

struct meter {
    const struct probe *probe; /* NULL until it is open */
    struct probe_target target;
    size_t count; /* of the counters that a reading has */
    int fds[METER_FILES];
    char *buffer;
    size_t size;
};

struct probe {
    void (*open)(struct pool *pool, struct meter *meter);
    void (*read)(const struct meter *meter, unsigned wanted, struct counters *reading);
};

/* One set of counters for target.dirs; and one for each of target.cpus, as mpstat counts them. */
extern const struct probe group_probe, cpus_probe;

/* False if its first file cannot be opened. */
bool meter_open(struct pool *pool, const struct probe *probe, struct probe_target target,
                struct meter *meter);
/* `wanted` has a bit per counter; files that hold none of them are not read. */
void meter_read(const struct meter *meter, unsigned wanted, struct counters *reading);
void meter_close(struct meter *meter);
struct counters counters_between(const struct counters *before, const struct counters *after);
/* A CPU's time in all its states. */
double counters_cpu_time(const struct counters *spent);

struct sampled {
    const struct meter *meter;
    unsigned wanted;
};

struct sampler {
    struct sampled *sources;
    size_t source_count, width; /* counters a sample */
    struct counters *samples;
    int64_t *times_ns, step_ns, due_ns;
    size_t count, capacity;
};

void sampler_add(struct pool *pool, struct sampler *sampler, const struct meter *meter,
                 unsigned wanted);
void sampler_open(struct pool *pool, struct sampler *sampler, int64_t step_ns);
void sampler_take(struct sampler *sampler, int64_t now_ns); /* and sets due_ns */
struct timeline sampler_timeline(struct pool *pool, const struct sampler *sampler,
                                 int64_t start_ns);
