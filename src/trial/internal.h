#pragma once

#include "cgbench/trial.h"

#include <poll.h>

/* A tenant during a trial. */
struct member {
    const struct planned_tenant *planned;
    const struct tenant *tenant;
    struct cpu_group group;
    struct meter meter;
    struct row *row;
    struct trial_log *log;
    pid_t pid, session; /* pid is 0 once it has been reaped */
    int log_fd, log_write_fd;
    size_t log_dropped;
    const char *metrics_name;
    int restarts;
    bool ended;       /* its counters are final */
    bool awaits_mark; /* a built-in that is to be told when the window starts */
    bool left_running;
    int64_t end_ns;
    struct counters first, last;
    struct rusage usage;
    /* Use at two moments that are whole periods apart. */
    int64_t steady_due_ns, steady_ns[2];
    double steady_usage[2];
};

enum phase { PHASE_SETUP, PHASE_WINDOW, PHASE_AFTER };

struct sampler {
    double *samples; /* a row per moment: the time, then TRACK_VALUES running totals per track */
    size_t count, capacity, width;
    int64_t step_ns, due_ns;
    struct cpu_times *times;
};

struct trial {
    struct pool *pool;
    struct bench *bench;
    const struct trial_request *request;
    struct member *members;
    size_t count;
    struct cpu_group exclusive, helpers;
    enum phase phase;
    int gates[2][2]; /* pipes, by whether the tenant is in the background */
    int acks[2];     /* a pipe: one byte from each child at the gate, and from each built-in at full
                        load */
    size_t acks_due;
    pid_t helper;
    int helper_status;
    size_t running_foreground;
    bool spoiled;   /* a row is not ok, so there is nothing left to measure */
    bool suspended; /* the harness was stopped: drop the trial, and run it again */
    bool pause_asked, cut_short;
    const struct member *culprit; /* the first that failed or timed out */
    int64_t start_ns, end_ns, now_ns, tick_due_ns, armed_ns;
    int64_t gate_cpu_ns;
    size_t next_checked;
    struct cpu_times *load; /* at the start, then at the end */
    struct sampler sampler;
    struct pollfd *polled;
};

#define SHORTEST_FOR_LOAD_NS (200 * MS) /* /proc/stat counts in hundredths of a second */
enum { ALL_COUNTERS = (1 << COUNTER_COUNT) - 1 };

static inline bool trial_goes_on(const struct trial *t)
{
    return !t->spoiled && !t->suspended && !t->bench->stop_signal;
}

/* claim.c */
bool claim_cpus(struct pool *pool, struct bench *bench, struct error *err);

/* scratch.c */
const char *scratch_choose(struct pool *pool);
bool scratch_create(struct bench *bench, struct error *err);
void scratch_remove(const char *path);

/* spawn.c */
bool spawn_member(struct trial *t, struct member *m, bool gated, struct error *err);
bool spawn_helper(struct trial *t, struct member *m, const char *line, struct error *err);

/* watch.c: sleeps until something happens or `deadline_ns` comes, and deals with it. */
void watch_step(struct trial *t, int64_t deadline_ns);
void watch_end_member(struct member *m, int64_t now_ns);
void watch_check_member(struct trial *t, struct member *m);

/* log.c */
void log_drain(struct trial *t, struct member *m);
const char *log_last_line(struct trial *t, struct member *m);

/* start.c: everything before the gate. */
bool start_tenants(struct trial *t, struct error *err);

/* sampler.c */
void sampler_open(struct trial *t);
void sampler_take(struct trial *t);
void sampler_finish(struct trial *t, struct timeline *timeline);

/* rows.c */
PRINTF(3) void row_note(struct pool *pool, struct row *row, const char *format, ...);
void rows_fail(struct trial *t, struct member *m, enum status status, const char *why);
void rows_invalidate(struct trial *t, const char *why);
void rows_finish(struct trial *t, struct trial_record *record);
