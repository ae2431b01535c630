/* What one record shows: the medians of its cases, and the verdict on each thing that it is asked.
 */
#pragma once

#include "cgbench/estimate.h"

/* Mean CPU seconds a trial, the largest first. */
struct profile {
    struct function_time *items;
    size_t count;
};

struct tenant_summary {
    struct spread *metrics;          /* by record.metrics */
    size_t metric;                   /* the one it is judged by */
    struct interval mean;            /* of that */
    double steady;                   /* its median at the steady pace; NAN if judged as measured */
    const struct estimate *slowdown; /* against its base case; or NULL */
    struct profile profile;
    double quota_error;   /* how much too fast partial periods could make it look, at worst */
    double head_start;    /* how much they did: the median */
    double steady_factor; /* the steady time over real_s: the median */
    bool has_gap;         /* cpus_used is off cpus_expected by more than noise explains */
};

struct case_summary {
    size_t runs, bad; /* trials that count, and that do not */
    size_t timeouts;  /* among those */
    size_t redone;    /* disturbed trials, which are neither */
    double seconds;   /* that a trial takes, with set-up */
    struct tenant_summary *tenants;
};

struct analysis {
    struct pool *pool;
    const struct record *record;
    const char *metric; /* asked for, or NULL */
    struct case_summary *cases;
    bool has_pace; /* some subject's steady pace is not the measured one */
    struct inquiries inquiries;
    struct inquiries effects; /* those along axes, the largest clear one first */
};

/* Sums up the cases. The jobs then add their inquiries, and all are counted before any is judged.
 */
void analysis_begin(struct pool *pool, const struct record *record, const char *metric,
                    struct analysis *analysis);
/* Adds those that every record is asked, against a base case and along each axis, and judges all.
 */
void analysis_settle(struct analysis *analysis);

/* A tenant of one case, against a tenant of another. */
struct pairing {
    size_t index, tenant, base, twin;
};

struct inquiry *inquiry_add(struct analysis *analysis, struct inquiry inquiry);
void inquiry_add_pair(struct analysis *analysis, struct inquiry *inquiry, struct pairing pair,
                      size_t metric, enum basis basis);
/* Gives a pair its verdict against the record's margin, and its cause. */
void pair_judge(const struct analysis *analysis, struct estimate *estimate, struct bounds bounds);

bool analysis_effect_leads(const struct analysis *analysis); /* the answer, and so the tables */
size_t analysis_most_runs(const struct analysis *analysis);  /* of any case */
double analysis_median(const struct analysis *analysis, size_t case_index, size_t tenant,
                       size_t metric);
/* Over the good trials in which that tenant has it. */
struct spread analysis_event(const struct record *record, size_t case_index, enum role role,
                             enum event event);
/* About how long it would take to settle that; NAN: unknown. */
double analysis_seconds_needed(const struct analysis *analysis, const struct inquiry *inquiry);
double analysis_neighbor_cpus(const struct analysis *analysis, size_t case_index);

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
