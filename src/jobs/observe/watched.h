/* Live groups, which are only read. */
#pragma once

#include "cgbench/census.h"
#include "cgbench/file.h"
#include "cgbench/observation.h"
#include "cgbench/units.h"

struct busy_group {
    struct other_group use;
    struct cpulist cpus; /* empty: unknown */
};

/* An affinity mask shows a cpuset and a taskset alike. Empty if none can be read. */
struct cpulist cpus_of_threads(const struct strings *ids);

/* The host around the watched groups, since the look before. Starts zeroed. */
struct surroundings {
    struct cpulist online;
    struct counters *times, *spent; /* by CPU that is online; the second may be NULL */
    int64_t time_ns;
    double span_s;
    struct busy_group *busy; /* busiest first; only a look with a census has any */
    size_t busy_count;
    struct top_snapshot census; /* of every group */
    struct pool pools[2], census_pools[2];
    size_t looks, censuses;
};

void surroundings_look(struct surroundings *around, const struct cgroup_layout *layout,
                       bool is_last);
void surroundings_close(struct surroundings *around);

/* A live group that is only read. */
struct watched {
    struct cgroup_layout layout;
    const char *group; /* its path */
    struct meter usage;
    struct pool pools[2]; /* of the last look, and of the one being made */
    struct look *last;
    size_t looks;
};

/* Refuses a group whose CPU time is not counted by itself. With `host`, the target is a path in
 * that layout. */
bool watched_open(struct pool *pool, const char *target, const struct cgroup_layout *host,
                  struct watched *watched, struct error *err);
/* Fills in all but the samples, since the last call. What it refers to lasts until the next. */
void watched_look(struct watched *watched, const struct surroundings *around,
                  struct second *second);
double watched_weight(const struct watched *watched, const char *group); /* as on cgroup v2 */
void watched_close(struct watched *watched);
