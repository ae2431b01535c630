/* Several records against each other: the regression gate, a fleet, and one host's nights. */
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

/* One judged tenant of one case, in whichever records have it. */
struct subject {
    const struct record_case *c; /* of the first */
    const char *tenant, *metric;
};

struct fact_change {
    const char *name, *old, *new;
};

struct compare_request {
    struct side old, new;
    const char *metric; /* or NULL */
    double margin;
    enum fail_on fail_on;
};

/* What a gate comes to, for one case or for all; from the best on. */
enum gate_status { GATE_PASSED, GATE_UNDECIDED, GATE_FAILED };

struct compared {
    struct subject subject;
    struct inquiry inquiry; /* its first estimate is of the metric, new against old */
    double old, new;
    struct interval ratio; /* the same; a difference is taken against the old mean */
    enum change change;
    bool is_ruled_out; /* no regression beyond the margin lies in its interval */
    bool is_open;      /* it is neither that, nor regressed, nor missing */
    enum gate_status status;
    const struct estimate *cpus; /* that it used, where it is open */
    struct finding note;
};

struct comparison {
    struct compare_request request;
    struct compared *cells;
    size_t count, tally[CHANGE_COUNT];
    struct inquiries inquiries;
    const struct compared *worst;    /* of those that regressed; or NULL */
    size_t open;                     /* inconclusive cells in which a regression is not ruled out */
    const struct estimate *riskiest; /* of those, the one that bounds the loss; NULL: none does */
    double
        span_needed_s; /* of a baseline that could decide those, on a host that may drift; or NAN */
    enum gate_status status;
    bool same_boot;
    struct confidence confidence; /* of each interval */
    enum design design;
    struct fact_change kernel, *host_changes;
    size_t host_change_count;
    struct findings warnings;
};

/* What the later record says counts last. */
enum better subject_better(const struct subject *subject, const struct record *earlier,
                           const struct record *later);
bool compare_sides(struct pool *pool, const struct compare_request *request,
                   struct comparison *comparison, struct error *err);
/* That of a run with --against. */
struct compare_request compare_request_of(const struct record *baseline, const struct record *run);
/* Fails with "did you mean" if none of the records has such a metric. */
bool side_check_metric(struct side side, const char *metric, struct error *err);
/* For a run that is its own gate: adds the warnings that are not about its own trials. */
void comparison_pass_warnings(const struct comparison *gate, struct findings *warnings);

/* The cost of the neighbor, as a metric of its own. */
#define METRIC_SLOWDOWN "slowdown"
/* How the work of two records differs, or FINDING_NONE. Neither need have trials. */
struct finding compare_work(const struct record *old, const struct record *new);
/* Whether one is the other, or went on from a copy of it. */
bool compare_shares_trials(const struct record *a, const struct record *b);

struct fleet_row {
    struct subject subject;
    const double *medians; /* by host */
    size_t odd;            /* the host that stands apart, or NOT_FOUND */
};

/* In `inquiries` each odd one is held against the nearest of the others. */
struct fleet_row *fleet_compare(struct pool *pool, struct side hosts, const char *metric,
                                size_t *count, struct inquiries *inquiries);

struct history_change {
    enum finding_kind kind; /* of FAMILY_CHANGE */
    const struct fleet_row *row;
    const struct record *from, *to; /* the nights between which it happened */
    struct estimate estimate;       /* of a failing stretch, only the evidence and the rounds */
    size_t cases;                   /* that changed so together */
    struct fact_change *facts;      /* that changed meanwhile */
    size_t fact_count;
    bool is_other_work;
    size_t empty_nights; /* of a failing stretch: those that have no value at all */
};

struct history {
    struct side nights; /* by date */
    struct fleet_row *rows;
    struct history_change *changes;
    size_t row_count, change_count;
    struct inquiries inquiries;
    struct findings findings;
};

void history_make(struct pool *pool, struct side nights, const char *metric,
                  struct history *history);
