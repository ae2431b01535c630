#pragma once

#include "cgbench/jobs/size.h"

/* One budget of a search against its targets, by the rounds that steered or those that confirm. */
struct budget {
    enum verdict verdict;
    struct estimate estimates[MOST_TARGETS];
    size_t good, invalid, faults;
    size_t spoiled; /* good ones in which requests failed, piled up or went unanswered */
    size_t misses;  /* faults, spoiled ones, and those beyond a bound */
    size_t throttled, throttled_misses; /* trials in which its limit held it back, or may have */
    int64_t last_round, last_miss;
};

/* The axes on which the cases of one search differ. */
#define ALONG_LADDER (1U << VARIES_BUDGET | 1U << VARIES_NEIGHBOR | 1U << VARIES_ALLOWANCE)

enum { STEERING_ROUNDS = 2 }; /* rounds 1 and 2; those that confirm come after */

struct budget budget_count(const struct record *record, size_t case_index,
                           const struct targets *targets, bool confirming);
struct budget budget_judge(struct pool *pool, const struct record *record, size_t case_index,
                           const struct targets *targets, bool confirming,
                           struct confidence confidence);
double sizing_budget(const struct record *record,
                     const struct sizing *sizing); /* NAN unless confirmed */
const struct sizing *sizing_out_of_reach(const struct size_answer *answer); /* the first; or NULL */
bool sizing_is_at_floor(const struct record *record,
                        const struct sizing *sizing); /* nothing smaller was tried */
/* The CPUs that no one else can be promised; NAN where the search was not of a budget. */
double sizing_reserved(const struct record *record, const struct sizing *sizing);

/* binds.c: what made the next step down miss. */
enum binds { BINDS_UNKNOWN, BINDS_LIMIT, BINDS_WEIGHT, BINDS_CPUSET, BINDS_NEIGHBOR };
extern const char *const binds_names[];
enum binds sizing_binds(const struct record *record, const struct sizing *sizing);
/* Some trial beside the neighbor missed though no limit throttled it. */
bool sizing_missed_unthrottled(const struct record *record, const struct sizing *s);
/* The neighbor's limit in the answer: 0 where it may have nothing, NAN where it has no limit. */
double sizing_neighbor_limit(const struct record *record, const struct sizing *sizing);

/* The search by itself: the smallest of `steps` budgets that meets the targets. `measure` judges a
 * step on fresh values: a few to steer by, or a full set to confirm with. It fills an interval per
 * target, and gives VERDICT_SKIPPED to stop the search. */
typedef enum verdict search_measure(void *context, size_t step, bool confirming,
                                    struct interval *measured);
/* Steers to a candidate. `guess` is the step to begin at, or NOT_FOUND. */
size_t search_candidate(size_t steps, size_t guess, search_measure *measure, void *context);
/* Confirms that, or a step near it. False if it was stopped. */
bool search_confirm(size_t steps, size_t candidate, search_measure *measure, void *context,
                    struct sizing *found);

/* rung.c. A ladder is the cases that a search chooses among, from the cheapest up. */
struct ladder {
    struct run *run;
    const struct targets *targets;
    size_t *cases, count;
    size_t *eased,
        eased_count;     /* the same budgets, beside a neighbor that has less than the rest */
    int64_t deadline_ns; /* of its part of --decide */
    struct error *err;
    bool failed;
    bool keeps_server; /* its search runs on one, which stays warm */
};

search_measure ladder_measure;
/* Whether a case seems to meet the targets. With `insists`, a miss gets a second round. */
enum verdict ladder_steer(struct ladder *ladder, size_t case_index, bool insists);
/* Where the ladder has a server that can be kept: warms it under the largest budget, and gives the
 * step that its use suggests. Else NOT_FOUND. */
size_t ladder_guess(struct ladder *ladder);
bool ladder_decides(const struct experiment *experiment);

/* limit.c: the search of a ladder that has eased cases. It leaves in `cases` those that it ended
 * on. */
bool limit_search(struct ladder *ladder, struct sizing *found);

bool ladders_have_one_neighbor(const struct record *header);

/* words.c */
const char *sizing_mode(const struct record *record, const struct record_case *c);
struct strings sizing_parameters(struct pool *pool, const struct record *record);
/* What tells a case's ladder from the others, or NULL; and "a limit of 0.5 CPUs". */
const char *sizing_label(struct pool *pool, const struct record *record,
                         const struct record_case *c);
const char *sizing_choice(struct pool *pool, const struct record *record,
                          const struct sizing *sizing);

void size_add_answer(struct report *report, const struct size_answer *answer);
void charts_add_search(struct report *report, const struct size_answer *answer);
