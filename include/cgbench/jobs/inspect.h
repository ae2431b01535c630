/* The commands that look at the host, or tidy it. */
#pragma once

#include "cgbench/call.h"

command_main doctor_main, limits_main, top_main, clean_main, workload_main;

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
