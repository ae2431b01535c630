#pragma once

#include "cgbench/jobs/history.h"

enum history_kind { HISTORY_STEP, HISTORY_DRIFT, HISTORY_SPIKE, HISTORY_FAILING };

extern const char *const history_kind_names[];

struct history_change {
    enum history_kind kind;
    const struct subject_row *row;
    const struct record *from, *to; /* the nights between which it happened */
    struct estimate estimate;       /* of a failing stretch, only the evidence and the rounds */
    size_t empty_nights;            /* of a failing stretch: those that have no value at all */
};

struct history {
    struct pool *pool;
    struct side nights; /* by date */
    double margin;
    struct subject_row *rows;
    const struct subject_row **unjudged; /* for too few nights */
    struct history_change *changes;
    size_t row_count, unjudged_count, change_count;
    struct inquiries inquiries;
};

/* Cases that changed together are told of once, by the one that changed most. */
struct event_of_cases {
    const struct history_change *largest;
    size_t cases;
};

void history_make(struct pool *pool, struct side nights, const char *metric,
                  struct history *history);
/* The most urgent first. An empty one follows the last. */
struct event_of_cases *history_list_events(struct pool *pool, const struct history *history,
                                           size_t *count);
void history_find(const struct history *history, struct findings *out);
