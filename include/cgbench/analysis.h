/* What one record means: summaries, rankings, claims, and the findings that follow. */
#pragma once

#include "cgbench/findings.h"

struct tenant_summary {
    struct spread *metrics; /* by record.metrics */
    size_t metric;          /* the one it is judged by */
    struct effect slowdown; /* against the same case alone, allowing for partial periods */
    enum cause cause;
    double quota_error; /* how much too fast partial periods can make it look, as a fraction */
    bool has_gap;       /* cpus_used is off cpus_expected by more than noise explains */
};

struct case_summary {
    size_t runs, bad;          /* trials that count, and that do not */
    size_t timeouts, failures; /* among those */
    struct tenant_summary *tenants;
};

struct claim_result {
    struct interval measured;
    enum verdict verdict;
    struct finding note;
};

struct figure_values {
    double *medians;      /* by row */
    const char **skipped; /* by row: why this host could not measure it, or NULL */
};

struct analysis {
    const struct record *record;
    const char *metric; /* asked for, or NULL */
    struct case_summary *cases;
    struct sweep_group *groups; /* none unless the record is a sweep */
    size_t group_count;
    struct claim_result *claims;    /* by claim of the record */
    size_t *verdicts;               /* how many claims have each */
    struct figure_values **figures; /* by figure and column */
    const struct sizing *winner;    /* of `size`; or NULL */
    bool winner_is_hardest;         /* it had to serve several values of a parameter */
    bool out_of_reach;
    struct findings findings, warnings;
};

bool analysis_make(struct pool *pool, const struct record *record, const char *metric,
                   struct analysis *analysis, struct error *err);
size_t analysis_most_runs(const struct analysis *analysis); /* of any case */
double analysis_median(const struct analysis *analysis, size_t case_index, size_t tenant,
                       size_t metric);

/* The parameters that differ between cases with trials. */
struct strings analysis_varying(struct pool *pool, const struct record *record);
double analysis_neighbor_cpus(const struct analysis *analysis, size_t case_index);

/* Sweeps: the measured tenant at each budget, under each mechanism. */

struct sweep_cell {
    size_t case_index, subject; /* NOT_FOUND: this mechanism has no such budget */
    struct effect versus_best;  /* clear: beaten, beyond noise and partial periods */
};

struct sweep_row {
    const char *cpus;
    struct sweep_cell cells[MECHANISMS];
    int best;         /* by mean; -1 with under two to compare */
    bool decided;     /* every other is beaten */
    bool whole_arena; /* so there was no neighbor */
};

struct sweep_group {
    struct pairs parameters; /* all but the mechanism and the budget */
    bool alone;
    bool is_shown; /* it has figures that no other group shows beside its own */
    size_t metric;
    struct sweep_row *rows;
    size_t row_count;
};

/* Of those series that have values. `lead` is by mechanism: how far it must be ahead to win. */
void sweep_rank(const struct series *series, enum better better, const double *lead,
                struct sweep_row *row);
/* Whether the row's ranking is about the group's neighbor. */
bool sweep_row_counts(const struct sweep_group *group, const struct sweep_row *row);
double sizing_budget(const struct record *record,
                     const struct sizing *sizing); /* NAN unless confirmed */

/* A slowdown is (CPU time for the same work) x (shortfall in CPUs); the larger factor is the cause.
 * The last two are shares of throttled periods. */
enum cause cause_of(const struct effect *slowdown, const struct interval *cpu_cost,
                    double throttled, double throttled_alone);

/* Load over CPUs and over time. */

/* Each CPU's mean user and sys fraction over a case's trials. Returns the number of CPUs. */
size_t analysis_cpu_load(struct pool *pool, const struct record *record, size_t case_index,
                         double **user, double **sys);

/* A tenant's track in at most `most` stretches: the mean use of each, and whether it was
 * throttled. */
struct stretch {
    double end_s, cpus_used;
    bool throttled;
};

struct stretch *analysis_stretches(struct pool *pool, const struct timeline *timeline,
                                   const struct track *track, size_t most, size_t *count);
