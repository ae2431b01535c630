/* The record, results.jsonl, from which everything else derives. */
#pragma once

#include "cgbench/question.h"
#include "cgbench/secrets.h"
#include "cgbench/stats.h"
#include "cgbench/writeup.h"

#include <stdio.h>

enum { RECORD_FORMAT = 1, MOST_METRICS = 4096, MOST_DECIDE_ROUNDS = 5000 };
#define RECORD_FILE "results.jsonl"
#define TABLES_FOLDER "tables"
#define BASELINE_FILE "baseline.jsonl" /* a copy, in the folder of a gate */

/* Metrics that every row has a place for, in the order of trials.csv. A workload's own follow. The
 * list is closed: a new member would move released columns, and hide a user's metric of its name.
 */
enum metric {
    METRIC_EXIT_CODE,
    METRIC_REAL_S,
    METRIC_USER_S,
    METRIC_SYS_S,
    METRIC_CPU_S,
    METRIC_CPUS_USED,
    METRIC_CPUS_STEADY,
    METRIC_CPUS_EXPECTED,
    METRIC_PERIODS,
    METRIC_THROTTLED_PERIODS,
    METRIC_THROTTLED_S,
    METRIC_BURSTS,
    METRIC_BURST_S,
    METRIC_WAIT_S,
    METRIC_CONTEXT_SWITCHES,
    METRIC_MAX_RSS_KB,
    METRIC_SHARES,
    METRIC_WEIGHT,
    METRIC_QUOTA_US,
    METRIC_PERIOD_US,
    METRIC_BURST_US,
    METRIC_FIXED
};
extern const char *const metric_names[METRIC_FIXED];

/* summary.csv has NAME_min and NAME_max for every metric. Gives that NAME, or NULL. */
const char *column_bounded(struct pool *pool, const char *name);
/* Whether trials.csv, summary.csv or the tables of a sweep have a column of this name. */
bool column_is_taken(const char *name);

enum status { STATUS_OK, STATUS_FAILED, STATUS_TIMEOUT, STATUS_INVALID, STATUS_COUNT };
extern const char *const status_names[STATUS_COUNT];

struct own_metric {
    const char *name;
    size_t index; /* in record.metrics, once loaded */
    double value;
};

/* What the harness noticed about a tenant: mostly counts. 0 is nothing. */
enum event {
    EVENT_RESTARTS,
    EVENT_PAUSES, /* before a restart, because it had ended at once */
    EVENT_LEFT_RUNNING,
    EVENT_REJECTED_LINES, /* of $CGBENCH_METRICS */
    EVENT_UNREAD_METRICS,
    EVENT_DISTURBED,    /* by steal time or foreign load, and so invalid, under --decide */
    EVENT_LOST_SAMPLES, /* of the profile, by all tenants together */
    EVENT_DAEMONIZED,   /* a server whose command left a daemon, which was measured */
    EVENT_TIMED_OUT_S,  /* it was still running after this long */
    EVENT_MIDDLE_CPUS,  /* what a built-in used, without the start and the end of its work */
    EVENT_CYCLES,       /* this and the next, where the CPU counts them */
    EVENT_INSTRUCTIONS,
    EVENT_SEARCH,         /* the trial only steered a search */
    EVENT_ENDED_EARLY,    /* a load that could no longer meet the target */
    EVENT_WARM_AFTER_S,   /* from a server's start */
    EVENT_NEVER_WARM,     /* so many seconds of load did not do it */
    EVENT_WARMING_P99_MS, /* of its load */
    EVENT_WARMING_ERRORS, /* requests that failed meanwhile; there is then no p99 */
    EVENT_START_THREADS,  /* that a server had when it was up */
    EVENT_TURN_MS, /* it took turns of about this length with the other trials of its round */
    EVENT_FAILED_IN_TURNS, /* which is not held against it */
    EVENT_COUNT
};
extern const char *const event_names[EVENT_COUNT];

struct function_time {
    const char *function;
    double cpu_s;
};

/* One tenant in one trial. */
struct row {
    enum status status;
    const char *cpuset, *note;
    const char *rejected; /* the first such line */
    double values[METRIC_FIXED], events[EVENT_COUNT];
    struct own_metric *own;
    size_t own_count;
    struct function_time *profile;
    size_t profile_count;
};

void row_clear(struct row *row);
double row_value(const struct row *row, size_t metric);

/* What a timeline holds per interval: the first five for a tenant, the rest and wait for a CPU. */
enum track_value {
    TRACK_CPUS_USED,
    TRACK_THROTTLED_PERIODS,
    TRACK_THROTTLED_S,
    TRACK_WAIT_S,
    TRACK_PRESSURE_S,
    TRACK_USER,
    TRACK_SYS,
    TRACK_IDLE,
    TRACK_STEAL,
    TRACK_VALUES
};
extern const char *const track_value_names[TRACK_VALUES];

struct track {
    const char *tenant; /* NULL for a CPU */
    int cpu;
    double *values[TRACK_VALUES]; /* each by sample, or NULL */
};

struct timeline {
    double *times; /* seconds from the gate to the end of each interval */
    size_t count;
    struct track *tracks;
    size_t track_count;
};

struct trial_record {
    size_t case_index;
    int64_t round;
    size_t slot;      /* the round's place among those in the record, once loaded */
    struct row *rows; /* by tenant of the case */
    const struct row
        *fault;            /* once loaded: the row that tells best why it does not count; or NULL */
    bool timed_out;        /* in its window */
    bool is_redone;        /* it was disturbed, or its turns failed, and another takes its place */
    const char *why_whole; /* in a race that has decided against turns; or NULL */
    double *cpu_user, *cpu_sys; /* each CPU's busy fractions, by id within the arena */
    size_t cpu_count;           /* 0 for a trial too short to tell */
    double steal_cpus, foreign_cpus;
    double elapsed_s;  /* with set-up; NAN in records of 1.0.0 */
    double spent_s;    /* by the run up to its end, over all starts */
    double gate_cpu_s; /* what opening the gate cost the harness */
    struct timeline timeline;
};

struct record_tenant {
    const char *name;
    const char *runs;   /* its workload or command; NULL for a parent */
    const char *setup;  /* all else that defines it, for telling experiments apart */
    const char *digest; /* of what those two do not show: masked text, and files; NULL: unknown */
    bool background, is_built_in, is_support;
    bool is_pinned;          /* it asked for a cpuset */
    bool steady;             /* its demand does not come and go */
    bool by_clock;           /* it runs for a fixed time, not for fixed work */
    bool is_apart;           /* a load with CPUs of its own */
    const char *mems;        /* its cpuset's memory nodes, or NULL */
    const char *closed_loop; /* the tool that it runs, if that waits for each answer; or NULL */
    int64_t cpu_count;
    int64_t shares, weight; /* as they were asked for, before v1 or v2 rounded them; 0: unknown */
    int64_t revision;       /* of a built-in's work, which starts at 0 */
};

struct record_case {
    const char *name, *skipped;
    struct pairs parameters;
    struct record_tenant *tenants;
    size_t tenant_count;
    size_t *trials; /* positions in record.trials, once loaded */
    size_t trial_count;

    /* Its place in the question, from record_bind. */
    size_t roles[ROLE_COUNT]; /* tenants, or NOT_FOUND */
    size_t base;              /* the case that its slowdown is against, or NOT_FOUND */
    int mechanism;            /* or -1 */
    const char *budget;       /* or NULL */
    double
        rung; /* its place in a search: the budget, or the position of the value that is varied */
    double allowance; /* the neighbor's CPUs, if it has less than the rest; else INFINITY */
    bool is_alone, is_deployed;
    size_t timed_count; /* tenants whose end ends a trial, but for those in support */
    struct name_index tenant_index;
};

/* One start of cgbench on this record. */
struct record_start {
    const char *date, *boot_id;
    const char *layout; /* of the arena, from topology_layout; or NULL */
    int64_t runs;
    double precision;
    double timeout_s;     /* 0: none; NAN: not saved, as by 1.0.0 */
    double decide_s;      /* above 0: it went on with what was open, for up to so long in all */
    bool against;         /* what was open was a comparison with a baseline */
    const char *baseline; /* where that was; NULL before 1.3.0 */
    enum fail_on fail_on;
    bool is_baseline; /* every case ran until the time was up */
    bool profiled;
    const char *profile_fault; /* what --profile could not do, and the fix; or NULL */
    size_t first_trial;        /* once loaded */
    struct pairs host, noise;
    struct strings notes;
};

/* What `size` found for one mode. */
enum sizing_verdict { SIZING_MEETS, SIZING_OUT_OF_REACH, SIZING_INCONCLUSIVE, SIZING_VERDICTS };
extern const char *const sizing_verdict_names[SIZING_VERDICTS];

/* What else there is to say of it. */
enum remark {
    REMARK_NONE,
    REMARK_TOO_CLOSE,
    REMARK_NOT_LEAST,
    REMARK_NOT_MEASURED,
    REMARK_NO_INTERVAL,
    REMARK_NOISY,
    REMARK_NOT_MONOTONIC,
    REMARK_SPOILED,
    REMARK_SOME_SPOILED,
    REMARK_STOPPED,
    REMARK_OUTSIDE,
    REMARK_ALL_ZERO,
    REMARK_COUNT
};
extern const char *const remark_names[REMARK_COUNT];

struct sizing {
    size_t case_index; /* of the budget confirmed; else of the largest tried */
    bool confirmed;
    enum sizing_verdict verdict;
    struct interval measured[MOST_TARGETS];
    enum remark remark;
    size_t trials, grid_trials;
};

struct sizings {
    const char *target;     /* NULL unless `size` made the record */
    struct targets targets; /* the same, read */
    struct sizing *items;
    size_t count;
};

/* The credentials of a record, and what stands for the names of cases that hold one. */
struct concealment {
    struct secrets secrets;
    struct strings aliases;
    struct name_index plain, taken; /* the positions of aliases; and the aliases themselves */
};

struct record {
    const char *version, *name, *command, *experiment;
    struct question question;
    int64_t seed;
    /* The CPUs that the built-ins' default work was sized for. 0: it has the defaults of 1.1. */
    int64_t work_cpus;
    struct strings parameters;
    struct record_case *cases;
    size_t case_count;
    struct writeup writeup;
    struct concealment concealment;

    /* Filled by loading. */
    const char *path;
    struct record_start *starts;
    size_t start_count;
    struct trial_record *trials;
    size_t trial_count, slot_count;
    struct strings metrics; /* the fixed ones, then the workloads' own */
    struct sizings sizings; /* of the last search */
    struct name_index case_index, metric_index;
    bool is_growing;         /* a run is still adding to it */
    size_t metrics_left_out; /* values under names beyond the limit */
    size_t whole_bytes;      /* up to the end of the last whole line */
    bool torn, unended;      /* the last line was cut short; or is whole but lacks its newline */
};

/* `path` is a result folder, or the record itself. Of an observation these read only the head: see
 * recording.h. */
bool record_load(struct pool *pool, const char *path, struct record *record, struct error *err);
bool record_read(struct pool *pool, FILE *in, const char *path, struct record *record,
                 struct error *err);
/* Makes a header that has not been saved what it will be once it is: free of credentials. */
bool record_conceal(struct pool *pool, struct record *header, struct error *err);
/* Fills in what the question leaves unsaid, and gives each case its place in it. */
void record_bind(struct pool *pool, struct record *record);
/* The first case that lacks a mechanism, a budget or a measured tenant, or NULL. */
const struct record_case *record_off_grid(const struct record *record);
/* The CPUs that a case's budgets divide: the arena, less those of its load. */
double record_room(const struct record *record, const struct record_case *c);
/* Whose CPU time and throttling explain a tenant's figures: its own, or for a load its server's. */
size_t record_worker(const struct record_case *c, size_t tenant);
/* A budget of the whole arena leaves no room for a neighbor, and stands in for every one. */
bool record_fills_arena(const struct record *record, const struct record_case *c);
/* The trials that it would have if every case had all its rounds. */
size_t record_trials_wanted(const struct record *record);
/* The start that last ran a trial; one that says nothing if there is none. */
const struct record_start *record_last_start(const struct record *record);
double record_spent_s(const struct record *record);
/* Whether its --decide would have held another trial. */
bool record_has_time_left(const struct record *record);
/* Whether others took over a tenth of the arena. */
bool record_is_disturbed(const struct record *record, const struct trial_record *trial);
bool record_has_cycles(const struct record *record);
/* Releases before 1.2.0 sized a built-in's work by the host, and measured servers cold. */
bool record_has_old_defaults(const struct record *record);
/* Whether its cases are mechanisms at budgets, as those of a sweep are. */
bool record_is_grid(const struct record *record);
/* Whether that grid is beside several neighbors. */
bool record_has_panel(const struct record *record);
/* The parameters that differ between cases with trials. */
struct strings record_varying(struct pool *pool, const struct record *record);
size_t record_known(const struct record *record,
                    enum known metric); /* its position, or NOT_FOUND */
/* Gives each trial its slot, after trials have been added. */
void record_settle(struct record *record);
const char *record_fact(const struct record *record, const char *name); /* of the first start */
size_t record_find_tenant(const struct record_case *c, const char *name);
size_t record_target_tenant(const struct record_case *c, const struct target *target);
/* Whether it runs something whose end ends a trial. */
bool record_tenant_is_timed(const struct record_tenant *tenant);
/* Those that gates and exports are about: the timed ones, or where there is none, all that run. */
bool record_tenant_is_judged(const struct record_case *c, size_t tenant);
