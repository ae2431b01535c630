/* A whole run: its plan, the host and the folder that it holds, and the loop that runs its rounds.
 */
#pragma once

#include "cgbench/analysis.h"
#include "cgbench/folder.h"
#include "cgbench/trial.h"

enum { MOST_PRECISION_ROUNDS = 100 };

struct progress {
    size_t done, total; /* total 0: not known beforehand */
    double left_s;      /* NAN: not known yet */
    size_t open, asked; /* under --decide, once the first rounds are in; else 0 */
    const struct record *header;
    const struct record_case *c;
    const char *note; /* what is known so far, in place of the case; or NULL */
    int64_t round;    /* below 1 while warming up */
    bool is_tick;     /* in the middle of a trial, where nothing may block */
};

struct run;

/* What is asked of the trials so far. --decide goes on with those inquiries that are open. */
typedef struct inquiries run_asker(struct pool *pool, const struct run *run);
/* Runs the trials. Returns true when a signal stops it. */
typedef bool run_strategy(struct run *run, struct error *err);

struct run_request {
    run_asker *ask;
    const struct topology *topology;
    struct cgroup_layout layout;
    unsigned optional; /* features whose absence skips cases, instead of being an error */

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
    int64_t trial_start_ns, begun_ns;
    double earlier_s; /* spent by earlier starts */
    size_t failed_in_a_row;
};

/* Takes a run with its first three members set, and does all that can refuse it before the host is
 * touched. */
bool run_plan(struct run *run, struct error *err);
struct strings run_notes(const struct run *run);
/* Every metric that the experiment can give; NULL if a command may report any. */
const struct strings *run_known_metrics(const struct run *run);
/* Returns true when a signal stops it: see bench.stop_signal. The folder stays locked until the
 * caller closes it. */
bool run_measure(struct run *run, run_strategy *strategy, struct error *err);

const char *run_date(struct pool *pool);
/* The host's facts and noise, with what its cgroups add to them. */
void run_describe_host(struct pool *pool, const struct topology *topology,
                       const struct cgroup_layout *layout, struct host_facts *host);

/* The one loop. A strategy only says which round comes next. */

struct round {
    int64_t number;      /* below 1: a warm-up, which is not saved */
    const size_t *cases; /* in their order */
    size_t count;        /* 0 ends the loop */
    bool is_timed; /* it ends before a trial that --decide cannot hold, and the loop with it */
    struct trial_search search;
    /* Of a race. */
    const int64_t *turns_ns;     /* by position: its cases take turns in one heat; or NULL */
    double turn_ms;              /* the shortest of those */
    int64_t patience_ns;         /* after which the heat counts as hung */
    const char *why_whole;       /* for the record; or NULL */
    struct footprint *footprint; /* of a warm-up; or NULL */
};

typedef struct round round_chooser(struct pool *pool, struct run *run, void *state);

bool rounds_run(struct run *run, round_chooser *next, void *state, struct error *err);
bool round_run(struct run *run, const struct round *round, struct error *err); /* just one */
double run_spent_s(const struct run *run); /* over all its starts */

/* The usual one: a fixed number of rounds; then those that --precision needs, or under --decide
 * those of the open inquiries. */
run_strategy run_schedule;
/* Stein's second stage: the rounds that a pilot says a series needs, up to the cap. */
int64_t run_rounds_needed(const struct run *run, struct series pilot);
