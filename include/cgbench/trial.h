/* A heat of one or more trials: spawn, gate, watch, tear down. And the bench that heats run on. */
#pragma once

#include "cgbench/cycles.h"
#include "cgbench/footprint.h"
#include "cgbench/knobs.h"
#include "cgbench/owner.h"
#include "cgbench/plan.h"
#include "cgbench/probe.h"
#include "cgbench/profiler.h"
#include "cgbench/record.h"
#include "cgbench/tasks.h"

#include <signal.h>
#include <sys/resource.h>

/* Who runs the user's commands. */
struct account {
    bool differs; /* from whoever runs cgbench */
    uid_t uid;
    gid_t gid, *groups;
    int group_count;
    const char *name, *home;
};

/* `name` NULL: whoever called sudo, or else ourselves. */
bool account_find(struct pool *pool, const char *name, struct account *account, struct error *err);

struct owner account_owner(const struct account *account);

struct bench_request {
    const struct cgroup_layout *layout;
    const struct topology *topology;
    struct account account;
    bool own_parent;
    bool measures; /* false: share the CPUs with any other cgbench */
    bool wait, counts_waits, counts_cycles, profiles, freezes;
    struct pairs knobs;        /* every path and value that a trial will set */
    struct strings made_files; /* that workloads leave behind if they are killed */
    void (*on_note)(const char *note);
    void (*on_warning)(const char *warning);
};

/* A server that lives on between the trials of one search. */
struct kept_server {
    const void *search; /* NULL: there is none */
    struct pool pool;
    struct cpu_group group;
    pid_t pid, session;
    int output[2];
};

/* The most that a child has used before its exec. The kernel counts that as the command's. */
struct launch_cost {
    long rss_kb;
    double cpu_s;
};

/* What a run holds from its first trial to its last: CPUs, a guard, the nest, scratch space. */
struct bench {
    struct bench_request request;
    struct nest nest;
    struct meter load;
    struct hotplug hotplug;
    struct tuning tuning;
    struct kept_server server;
    struct exits exits;
    struct profiler profiler;
    struct cycle_counters cycles; /* the guard's, which sleeps: open if a tenant's will open */
    const char *no_waits, *profile_fault; /* why those two fall short of the request; or NULL */
    struct launch_cost *launch;           /* shared with the children */
    const char *scratch;
    int scratch_fd, signal_fd, timer_fd, guard_fd;
    pid_t guard;
    int *reservations;
    size_t reservation_count;
    struct rlimit files; /* the limit that children get back */
    int stop_signal;     /* 0 until one has come */
    bool pause_asked;    /* by Ctrl-Z */
};

/* Takes the CPUs. Until bench_open, a signal ends the program as usual. Call bench_close whether
 * or not these succeed. */
bool bench_reserve(struct pool *pool, const struct bench_request *request, struct bench *bench,
                   struct error *err);
bool bench_open(struct pool *pool, struct bench *bench, struct error *err);
/* Whether the kernel takes these settings, on a group that is removed again. */
bool bench_try(struct bench *bench, const struct cpu_limits *limits, struct error *err);
bool bench_close(struct bench *bench, struct error *err);
/* Removes the scratch folders of dead runs, and lists them. */
void scratch_remove_stale(struct pool *pool, struct strings *removed);

/* What a search asks of a trial. */
struct trial_search {
    bool steers;
    const void *keeps_server;  /* for later trials that give the same; NULL: it gets a fresh one */
    double quantile, bound_ms; /* a latency that a client may give up on; 0: none */
};

struct heat_request {
    struct trial_search search;
    /* A trial for each. With several, none has a server, a partition or a knob, and all have one
     * duration. */
    const struct planned_case *const *cases;
    size_t count;
    const int64_t *turns_ns; /* by case, for one plain command each; NULL: they run side by side */
    struct footprint
        *footprint; /* to fill in, of the one tenant, whose times then mean nothing; or NULL */
    const struct strings *parameters; /* names that a metric may not take */
    uint64_t seed;
    int64_t timeout_ns, sample_ns;
    void (*on_tick)(void *context); /* about once a second; must not block */
    void *context;
};

struct trial_log {
    char *data;
    size_t size;
};

struct trial_result {
    struct trial_record record;
    struct trial_log *logs; /* by tenant */
};

/* A workload's failure is a status in the result; false means that the harness failed. Fills a
 * result for each case. They do not count unless `*finished`: a signal stopped it. */
bool heat_run(struct pool *pool, struct bench *bench, const struct heat_request *request,
              struct trial_result *results, bool *finished, struct error *err);

/* Fills in the settings and the expectation of a row. */
void row_describe(struct row *row, const struct planned_tenant *planned, int cpu_version);
/* Adds the name=value lines of a metrics file to a row. */
void row_add_metrics(struct pool *pool, struct row *row, const char *bytes, size_t size,
                     const struct strings *parameters, bool builtin);
