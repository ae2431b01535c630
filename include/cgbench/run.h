/* A whole run: its plan, the host and the folder that it holds, and the strategy that its goal
 * calls for. */
#pragma once

#include "cgbench/analysis.h"
#include "cgbench/compare.h"
#include "cgbench/trial.h"

enum { MOST_PRECISION_ROUNDS = 100 };

struct progress {
    size_t done, total; /* total 0: not known beforehand */
    double left_s;      /* NAN: not known yet */
    size_t open, asked; /* under --decide, once the first rounds are in; else 0 */
    const struct record *header;
    const struct record_case *c;
    int64_t round; /* below 1 while warming up */
    bool is_tick;  /* in the middle of a trial, where nothing may block */
};

struct run;

struct run_request {
    const struct topology *topology;
    struct cgroup_layout layout;
    unsigned optional; /* features whose absence skips cases, instead of being an error */
    const struct arena *arena;
    struct strings words;  /* as typed, to start again under systemd */
    struct strings repeat; /* those that repeat the run elsewhere */
    struct strings notes;
    const struct record *baseline; /* of --against; or NULL */
    const char *out, *user;
    enum fail_on fail_on;
    bool resume, wait, own_parent;
    bool is_baseline; /* --baseline: every case runs until the time is up */
    void (*on_note)(const char *note);
    void (*on_warning)(const char *warning);
    void (*on_begin)(const struct run *run); /* before the first trial */
    void (*on_estimate)(const struct run *run,
                        double seconds); /* of the planned rounds, after the first */
    void (*on_progress)(const struct progress *progress);
};

struct run {
    struct pool *pool;
    struct run_request request;
    struct experiment experiment;
    struct abilities abilities;
    struct plan plan;
    struct record header; /* the first line of the record */
    struct host_facts host;
    struct bench bench;
    struct folder folder;
    bool is_saved; /* it has begun its lines in folder.record */

    /* Of the trials. */
    struct case_state *states;
    struct progress progress;
    int64_t last_round, trial_start_ns, begun_ns;
    double earlier_s; /* spent by earlier starts */
    size_t current, failed_in_a_row;
    struct trial_search search; /* for the next one */
};

/* Takes a run with its first three members set, and does all that can refuse it before the host is
 * touched. */
bool run_plan(struct run *run, struct error *err);
struct strings run_notes(const struct run *run);
/* How many trials it takes when nothing is too close to call. */
double run_trials_expected(const struct run *run);
/* Returns true when a signal stops it: see bench.stop_signal. The folder stays locked until the
 * caller closes it. */
bool run_measure(struct run *run, struct error *err);

/* The search by itself: the smallest of `steps` budgets that meets the targets. `measure` judges a
 * step on fresh values: a few to steer by, or a full set to confirm with. It fills an interval per
 * target, and gives VERDICT_SKIPPED to stop the search. */
typedef enum verdict search_measure(void *context, size_t step, bool confirming,
                                    struct interval *measured);
/* `guess` is the step to begin at, or NOT_FOUND. */
bool search_smallest(size_t steps, size_t guess, search_measure *measure, void *context,
                     struct sizing *found);

struct observer {
    struct pool *pool;
    const struct topology *topology;
    const char *command, *out, *user;
    struct strings targets; /* none: the whole host */
    struct what_if_request request;
    int64_t duration_ns, step_us; /* the second may be 0 */
    bool traces;
    void (*on_begin)(const struct observer *observer);

    struct observation observation;
    struct folder folder;
    bool is_saved; /* folder.record has what was recorded, even after a failure */
    int stop_signal;
};

/* Takes an observer with its members set as far as `on_begin`. The folder stays locked until the
 * caller closes it. */
bool run_observe(struct observer *observer, struct error *err);
