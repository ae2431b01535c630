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

struct sweep_row {
    const struct sweep_group *group;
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

/* Of a ranking, or of the deployed settings. */
static inline struct sweep_row *ranked_row(const struct inquiry *inquiry)
{
    return inquiry->topic;
}

/* words.c */
const char *group_title(struct pool *pool, const struct record *record,
                        const struct sweep_group *group);
/* A group's rows, by how the mechanisms fared at each; "" if none was ranked. */
const char *standings_text(struct pool *pool, const struct sweep_group *group, double margin);
const char *rows_text(struct pool *pool, const struct sweep_group *group,
                      const struct strings *rows);

/* distances.c */
void distances_find(const struct analysis *analysis, struct findings *out);
