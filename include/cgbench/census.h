/* A look at every group and CPU of the host. */
#pragma once

#include "cgbench/probe.h"

struct top_group {
    const char *path;
    double limit; /* CPUs; INFINITY: none; NAN: unknown */
    struct counters counters;
    int64_t time_ns;
    double cpus_used, throttled_share; /* since the snapshot before; NAN: unknown */
};

struct top_snapshot {
    struct top_group *groups; /* busiest first */
    size_t count;
    struct name_index index;
    struct cpulist online;
    struct counters *times, *shares; /* by CPU: totals, and fractions since the snapshot before */
};

/* Looks at the group `below` ("" for the top) and its descendants. `before` is NULL the first
 * time. */
bool top_take(struct pool *pool, const struct cgroup_layout *layout, const char *below,
              const struct top_snapshot *before, struct top_snapshot *snapshot, struct error *err);
