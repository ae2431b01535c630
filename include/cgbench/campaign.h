/* The loops over trials: rounds, resuming, precision, and the search of `size`. */
#pragma once

#include "cgbench/analysis.h"
#include "cgbench/trial.h"

enum { MOST_PRECISION_ROUNDS = 100 };

struct progress {
    size_t done, total; /* total 0: not known beforehand */
    double left_s;      /* NAN: not known yet */
    const char *case_name;
    int64_t round; /* below 1 while warming up */
    bool is_tick;  /* in the middle of a trial, where nothing may block */
};

struct campaign {
    struct pool *pool;
    const struct experiment *experiment;
    const struct plan *plan;
    struct bench *bench;
    struct folder *folder;
    const struct record *header;
    void (*on_progress)(const struct progress *progress);

    /* The campaign's own. */
    struct case_state *states;
    struct progress progress;
    int64_t last_round, trial_start_ns;
    size_t current;
};

/* The first line of the record for this plan. */
void campaign_describe(struct pool *pool, const struct experiment *experiment,
                       const struct plan *plan, const char *command, struct record *header);
/* Checks what only the names of the results can tell: parameters, claims, figures, the metric. */
bool campaign_check(struct pool *pool, const struct experiment *experiment,
                    const struct record *header, struct error *err);
/* Refuses trials that would not be of a kind with the saved ones. */
bool campaign_check_resume(const struct record *saved, const struct record *header,
                           const struct record_start *start, struct error *err);

void campaign_begin(struct campaign *campaign);
/* These return true when a signal stops them: see bench->stop_signal. */
bool campaign_run_rounds(struct campaign *campaign, struct error *err);
bool campaign_search(struct campaign *campaign, const struct target *target, struct error *err);

/* How many trials a search takes when nothing is too close to call. */
size_t campaign_search_trials(const struct experiment *experiment, const struct plan *plan);

/* The search by itself: the smallest of `steps` budgets that meets a target. `measure` gives fresh
 * values for a step: a few to steer by, or a full set to confirm with. */
typedef bool search_measure(void *context, size_t step, bool confirming, struct interval *measured);
bool search_smallest(size_t steps, const struct target *target, search_measure *measure,
                     void *context, struct sizing *found);
