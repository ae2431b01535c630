#pragma once

#include "cgbench/jobs/sweep.h"

/* The measured tenant at each budget, under each mechanism. */

struct sweep_cell {
    size_t case_index, subject;         /* NOT_FOUND: this mechanism has no such budget */
    const struct estimate *versus_best; /* or NULL */
    bool is_contender;                  /* it did not fail where another worked */
    bool leads;                         /* no other was shown to beat it */
};

enum standing { STANDING_UNDECIDED, STANDING_WINNER, STANDING_TIE, STANDING_COUNT };
extern const char *const standing_names[STANDING_COUNT];

enum grounds { GROUNDS_NONE, GROUNDS_TIME, GROUNDS_CPUS, GROUNDS_IDLE }; /* `basis` in the JSON */
extern const char *const grounds_names[];

/* Which mode to take at one budget. */
struct advice {
    /* The ranking's pairs again, where they apply: the two factors of the time, and the same modes
     * on an idle host. */
    struct inquiry cpus, cpu_time, idle, idle_cpus;
    enum grounds grounds;
    int mode;    /* or -1 */
    double loss; /* the most by which another mode's time may be better: a fraction, or NAN */
    bool is_final, any_will_do, cpu_time_differs, has_failures;
};

struct sweep_row {
    const struct sweep_group *group;
    struct inquiry *ranking; /* or NULL */
    struct advice advice;
    const char *cpus, *neighbor; /* the second only in a panel */
    struct sweep_cell cells[MECHANISMS];
    int best;               /* by mean; -1 with under two to compare */
    enum standing standing; /* a tie: every pair of those that lead lies within the margin */
    const struct estimate *riskiest; /* the pair of those that bounds the loss; NULL: none does */
    bool whole_arena;                /* so there was no neighbor */
};

struct sweep_group {
    struct pairs parameters; /* all but the mechanism and the budget */
    const char *budget; /* of a panel, whose rows are neighbors; else NULL, and they are budgets */
    bool alone;
    bool is_shown; /* it has figures that no other group shows beside its own */
    size_t metric;
    struct sweep_row *rows;
    size_t row_count;
};

/* Whether the row's ranking is about the group's neighbor. */
bool sweep_row_counts(const struct sweep_group *group, const struct sweep_row *row);

const struct estimate *cell_slowdown(const struct analysis *analysis,
                                     const struct sweep_cell *cell); /* or NULL */
void grid_arrange(struct pool *pool, struct sweep_answer *answer);
const struct sweep_group *only_group(const struct sweep_answer *answer); /* shown, or NULL */

/* Of a ranking, or of the deployed settings. */
static inline struct sweep_row *ranked_row(const struct inquiry *inquiry)
{
    return inquiry->topic;
}

/* advice.c */
void put_worse_first(struct estimate *pair);
void advice_list(struct analysis *analysis, struct sweep_row *row);
void advice_judge(struct sweep_row *row, double margin); /* once its ranking is */
bool advice_is_faster_idle(const struct advice *advice, int own, int other, double margin);
const struct estimate *pair_between(const struct inquiry *pairs, int one, int other); /* or NULL */
/* Whether the metric is CPU time over the CPUs used. */
bool group_has_factors(const struct sweep_group *group, const struct record_case *c);
/* The same case without the neighbor, if that ran; else NULL. */
const struct record_case *idle_twin(const struct record *record, const struct record_case *c);

/* figures.c: what a table, a chart and a sentence show of one case. */

/* 0 for all rounds; but where a row's idle cases ran only early, their last round. */
int64_t row_last_round(const struct record *record, const struct sweep_row *row);
double row_median(const struct analysis *analysis, const struct sweep_row *row,
                  const struct record_case *c, size_t metric); /* up to that round */
double row_cpus(const struct analysis *analysis, const struct sweep_row *row,
                const struct record_case *c);

/* The sentences about one group. */
struct teller {
    struct pool *pool;
    const struct analysis *analysis;
    const struct record *record;
    const struct sweep_group *group;
    bool names_group; /* where there are several tables, a sentence first says which it is about */
    struct findings *out;
};

/* recommend.c */
bool recommendation_find(const struct teller *teller); /* false: it recommends no mode */
/* The one that an answer explains: the largest budget with a recommendation. NULL: none is ranked.
 */
const struct sweep_row *main_row(const struct sweep_group *group);
const struct inquiry *first_deployed(const struct sweep_answer *answer); /* or NULL */

/* words.c */
extern const struct mode_words {
    const char *label, *noun, *under; /* "share (weight)", "a weight", "under a weight" */
    const char *verb, *object;        /* around a program's name: "give", " a weight" */
} mode_words[MECHANISMS];

const char *teller_opening(const struct teller *teller, const char *words);
/* What to do at each of a group's rows. */
const char *advice_text(struct pool *pool, const struct record *record,
                        const struct sweep_group *group);
const char *group_title(struct pool *pool, const struct record *record,
                        const struct sweep_group *group);
/* A group's rows, by how the mechanisms fared at each; "" if none was ranked. */
const char *standings_text(struct pool *pool, const struct record *record,
                           const struct sweep_group *group);
const char *rows_text(struct pool *pool, const struct sweep_group *group,
                      const struct strings *rows);

/* distances.c */
void distances_find(const struct analysis *analysis, struct findings *out);
