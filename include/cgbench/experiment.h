/* An experiment: what to run, expanded into cases. The host comes in only as `struct arena`. */
#pragma once

#include "cgbench/cpu_limits.h"
#include "cgbench/cpulist.h"
#include "cgbench/extract.h"
#include "cgbench/question.h"
#include "cgbench/workload.h"
#include "cgbench/writeup.h"

#include <sys/types.h>

enum {
    MOST_TENANTS = 4096, /* in one case */
    MOST_CASES = 10000,
    MOST_TENANTS_IN_ALL = 100000,
    MOST_RUNS = 1000000,
    DEFAULT_RUNS = 6,
};

struct arena {
    int cpus, cores;
    const int *core_sizes; /* CPUs of each core, in the order of placement */
    bool has_go_service;
    enum weight_mode weight_mode;
    int64_t cache_bytes, memory_bytes; /* of all its last caches, and of the host; 0: unknown */
};

enum placement { PLACEMENT_CORES, PLACEMENT_SPREAD };
enum tenant_kind { TENANT_PARENT, TENANT_WORKLOAD, TENANT_COMMAND, TENANT_PIDS };

struct tenant {
    const char *name;
    size_t parent; /* an earlier tenant of the case, or NOT_FOUND */
    int line;
    enum tenant_kind kind;
    struct cpu_limits limits;
    int64_t cpuset_count, nice;
    enum placement placement;
    enum distance distance; /* from the CPUs that its siblings have taken */
    double portion;
    double request_cpus; /* by its Kubernetes settings */
    bool partition_optional, background;
    bool is_warmed; /* a server whose load runs until it is warm, before the trial */
    bool is_load, is_server, is_support; /* by their roles; a server is what a load is for */
    struct strings words;                /* the workload's or the command's */
    const struct workload_config *config;
    double demand; /* CPUs; NAN: unknown */
    pid_t *pids;
    size_t pid_count;
    struct pairs env;
    const char *prepare, *ready, *conclude;
    const char *v1_note, *v2_note; /* on its settings, for hosts of that cgroup version; or NULL */
    struct extractors extractors;
    const char *accept_exit; /* statuses besides 0, written as a CPU list is; or NULL */
};

struct experiment_case {
    const char *name;
    struct pairs parameters;
    struct pairs knobs;  /* of the host, by path */
    int64_t duration_ns; /* 0: until the foreground tenants end */
    const char *skipped; /* why it cannot run here, or NULL */
    struct tenant *tenants;
    size_t tenant_count;
};

/* Where an experiment comes from. */
struct experiment_source {
    const char *text;
    const char *origin;    /* a file name for errors, or NULL */
    const char *preset;    /* or NULL */
    bool is_built_in;      /* a study, or the checks */
    int64_t work_cpus;     /* as in struct record */
    struct strings sets;   /* NAME=VALUES */
    struct pairs settings; /* top-level keys, as flags give them: they override the file's */
};

struct experiment {
    struct experiment_source source;
    const char *name;
    struct question question;
    struct arena_shape shape;   /* the arena that it prefers; no CPUs: any */
    int64_t runs, warmup, seed; /* seed -1: none given */
    int64_t timeout_ns, sample_ns, decide_ns;
    double precision;
    bool profiles;
    bool is_cold;       /* a server is measured from its start */
    bool runs_whole;    /* a race takes no turns */
    bool has_runs;      /* a number of rounds was asked for */
    struct pairs knobs; /* the path of each, by the parameter that has its values */

    struct strings parameters; /* names, in the order of columns */
    struct experiment_case *cases;
    size_t case_count;
    struct writeup writeup;
    struct strings notes;
    const char *overbooked; /* the note that requests exceed the arena, or NULL */
};

/* Puts the file, the line and the tenant before an error's message. Returns false. */
bool experiment_blame(const struct experiment *experiment, const struct tenant *tenant,
                      struct error *err);
bool experiment_blame_line(const struct experiment *experiment, int line, struct error *err);
