/* What `limits`, `doctor`, `top` and `observe` find out. */
#pragma once

#include "cgbench/host.h"
#include "cgbench/probe.h"

struct quota_below {
    const char *group; /* its directory */
    double cpus;
};

struct process_limits {
    double effective_cpus, quota_cpus; /* NAN: unknown, or for the quota none */
    double most_cpus;                  /* by the limits that can be read; gives `threads` */
    int threads, cgroup_version;       /* version 0: no cpu controller is visible */
    const char *limited_by;            /* "quota", "cpuset", "affinity", "host" or "unknown" */
    const char *quota_group;   /* the directory of the group whose quota is least, or unknown */
    const char *cpuset;        /* the CPUs that it may run on */
    double weight, shares;     /* of its own group; NAN: unknown */
    struct quota_below *below; /* of a group that was named */
    size_t below_count;
};

/* `sysroot` is "" for this machine. `target` is "self", a process id, or here a group by any name.
 */
bool limits_inspect(struct pool *pool, const char *sysroot, const char *target,
                    struct process_limits *limits, struct error *err);

/* The host's facts and noise, with what its cgroups add to them. */
void doctor_describe(struct pool *pool, const struct topology *topology,
                     const struct cgroup_layout *layout, struct host_facts *host);
/* Watches the arena for `window_ns`, and adds steal time and foreign load to the noise. */
void doctor_watch_load(struct pool *pool, const struct topology *topology, int64_t window_ns,
                       struct host_facts *host);
/* Sets each feature on a real group and lets a process join it. Those that fail leave
 * nest->features. */
void doctor_try_features(struct pool *pool, struct nest *nest, const struct topology *topology);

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
