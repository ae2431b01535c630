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
    bool fails;
    struct finding note;
};

struct fact_change {
    const char *name, *old, *new;
};

struct comparison {
    struct compared *cells;
    size_t count, tally[CHANGE_COUNT];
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

struct fleet_row {
    struct compared cell;
    const double *medians; /* by host */
    size_t odd;            /* the host that stands apart, or NOT_FOUND */
};

struct fleet_row *fleet_compare(struct pool *pool, struct side hosts, const char *metric,
                                size_t *count);
