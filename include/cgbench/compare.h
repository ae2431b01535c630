/* Several records against each other: the regression gate, and a fleet. */
#pragma once

#include "cgbench/findings.h"

enum change {
    CHANGE_SAME,
    CHANGE_REGRESSED,
    CHANGE_IMPROVED,
    CHANGE_INCONCLUSIVE,
    CHANGE_MISSING,
    CHANGE_COUNT
};
extern const char *const change_names[CHANGE_COUNT];

struct side {
    const struct record *records;
    size_t count;
};

struct compare_request {
    struct side old, new;
    const char *metric; /* or NULL */
    double margin;
    bool is_strict; /* inconclusive fails the gate */
};

/* One judged tenant of one case. */
struct compared {
    const struct record_case *c; /* of the first record that has it */
    const char *tenant, *metric;
    enum better better;
    double old, new;
    struct interval ratio; /* new to old */
    enum change change;
    bool is_ruled_out; /* no regression beyond the margin lies in its interval */
    bool fails;
    struct finding note;
};

struct comparison {
    struct compared *cells;
    size_t count, tally[CHANGE_COUNT];
    size_t open; /* inconclusive cells in which a regression is not ruled out */
    bool passes, same_boot;
    double confidence; /* of each interval, after the correction */
    const char *unit;  /* of repetition */
    struct fact_change kernel, *host_changes;
    size_t host_change_count;
    struct findings warnings;
};

bool compare_sides(struct pool *pool, const struct compare_request *request,
                   struct comparison *comparison, struct error *err);
/* Judges one cell of `cells` from its two samples. `between_hosts`: a lone value borrows the other
 * side's spread. */
void compare_series(struct series old, struct series new, double margin, size_t cells,
                    bool between_hosts, struct compared *cell);

/* The same for a new side that ran until this was settled. */
void compare_in_looks(struct series old, struct series new, double margin,
                      const struct looks *looks, struct compared *cell);

/* The cost of the neighbor, as a metric of its own. */
#define METRIC_SLOWDOWN "slowdown"
/* How the work of two records differs, or FINDING_NONE. Neither need have trials. */
struct finding compare_work(const struct record *old, const struct record *new);

struct fleet_row {
    struct compared cell;
    const double *medians; /* by host */
    size_t odd;            /* the host that stands apart, or NOT_FOUND */
};

/* One host over time. */
struct history_change {
    const struct fleet_row *row;
    struct trend trend; /* between nights; its change is a ratio */
};

struct history {
    struct side nights; /* by date */
    struct fleet_row *rows;
    struct history_change *changes;
    size_t row_count, change_count;
    struct findings findings;
};

void history_make(struct pool *pool, struct side nights, const char *metric,
                  struct history *history);

struct fleet_row *fleet_compare(struct pool *pool, struct side hosts, const char *metric,
                                size_t *count);
