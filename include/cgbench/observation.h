/* What `observe` records of a live group. */
#pragma once

#include "cgbench/text.h"
#include "cgbench/trace.h"

/* The limits to try, as typed; NULL: the usual ones. */
struct what_if_request {
    const char *cpus, *periods, *bursts;
    double aim; /* the share of throttled periods; NAN: unsaid */
};

/* A quota and its counters, over one second. */
struct throttling {
    const char *group;
    int64_t quota_us, period_us, burst_us; /* all 0 without one */
    double periods, throttled;             /* NAN: they cannot be read */
    double throttled_s;                    /* summed over CPUs */
    double used_s;                         /* by all that is under the quota; NAN: unknown */
};

struct other_group {
    const char *group;
    double cpu_s; /* of its own processes, since the last line that had any */
    /* The watched group, or the ancestor of it, that the scheduler weighs against this one. */
    const char *rival;
    double rival_weight; /* as on cgroup v2; NAN: unknown */
    const char *name;    /* for people; or NULL */
    /* The sibling of the rival that holds this one. NULL for the root's own processes, and
     * before 1.3.0. */
    const char *side;
    double side_weight;
    bool rival_is_idle, side_is_idle, side_can_idle; /* by cpu.idle; the last: it has that file */
};

/* The threads that have one name, but for its numbers. */
struct thread_use {
    const char *name;
    double cpu_s;
};

void thread_uses_add(struct pool *pool, struct thread_use **uses, size_t *count,
                     struct thread_use more);
void thread_uses_sort(struct thread_use *uses, size_t count); /* the busiest first */

enum { MOST_OTHERS = 8 };                                         /* that a second names */
void other_groups_sort(struct other_group *groups, size_t count); /* the busiest first */

enum watch_event { WATCH_USUAL, WATCH_EMPTY, WATCH_RESTARTED, WATCH_ENDED, WATCH_EVENTS };
extern const char *const watch_event_names[WATCH_EVENTS];

/* About a second of it. NAN is what could not be read. */
struct second {
    double span_s, used_s;
    size_t first_sample, sample_count; /* in the trace */
    double run_s, wait_s;              /* of the threads that were seen */
    double turns;                      /* that those got on a CPU */
    double active_threads; /* so many equally busy ones would have run and waited alike */
    int64_t cpus;          /* that it may run on; the next two are summed over those */
    double busy_s, steal_s;
    struct throttling own, *parents, *children; /* the last are all below it */
    struct other_group *others;
    struct thread_use *threads;
    size_t parent_count, child_count, other_count, thread_count;
    enum watch_event event;
    const char *of; /* the path of a member; NULL for the target itself */
};

struct observation {
    const char *target, *group; /* as typed, and its path; NULL unless `observe` made the record */
    const char *cpu_mount;      /* of the hierarchy that has its limit; NULL: unknown */
    int64_t cgroup_version;
    const char *name;        /* what people call the group; or NULL */
    double weight;           /* as on cgroup v2; NAN: unknown */
    bool has_members;        /* the groups below it, or of several targets, are observed too */
    const char *trace_fault; /* why --trace got no events, and the fix; or NULL */
    struct what_if_request request;
    struct trace trace;
    struct second *seconds;
    size_t count;
};

/* What stands for a culprit that is no group. */
#define WAIT_UNKNOWN "unknown"
#define WAIT_IDLE "idle"

/* The time that one group's threads were ready to run, while another had their CPU. */
struct wait {
    const char *victim, *culprit; /* paths */
    const char *name;             /* of the culprit, for people; or NULL */
    double wait_s, stalled_s;     /* summed over threads, and over CPUs */
    int64_t count;                /* of the waits that began then */
};

struct waits {
    struct wait *items;
    size_t count;
    int64_t lost; /* events */
};
