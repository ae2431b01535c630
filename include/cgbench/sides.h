/* One tenant of one case, in several records. */
#pragma once

#include "cgbench/estimate.h"

struct side {
    const struct record *records;
    size_t count;
};

/* One judged tenant of one case, in whichever records have it. */
struct subject {
    const struct record_case *c; /* of the first */
    const char *tenant, *metric;
};

const struct record_case *subject_case(const struct subject *subject,
                                       const struct record *record); /* or NULL */
/* The judged tenants of every case that has a trial. `later` is what `side` is held against, and
 * may be empty. */
struct subject *side_list_subjects(struct pool *pool, struct side side, struct side later,
                                   const char *metric, size_t *count);

struct readings subject_read(struct pool *pool, const struct subject *subject,
                             const struct record *record);
double subject_median(const struct subject *subject, const struct record *record);
/* The rounds of one record; or under DESIGN_HOSTS a median from each. */
struct readings side_read(struct pool *pool, struct side side, const struct subject *subject,
                          enum design design);

/* The same for a baseline, whose few bad trials say nothing of what a good one takes. */
struct readings baseline_read(struct pool *pool, struct side side, const struct subject *subject,
                              enum design design);

/* What the later record says counts last. */
enum better subject_better(const struct subject *subject, const struct record *earlier,
                           const struct record *later);

/* Fails with "did you mean" if none of the records has such a metric. */
bool side_check_metric(struct side side, const char *metric, struct error *err);

/* The cost of the neighbor, as a metric of its own. */
#define METRIC_SLOWDOWN "slowdown"

struct subject_row {
    struct subject subject;
    const double *medians; /* by record */
};

struct subject_row *side_list_medians(struct pool *pool, struct side side, const char *metric,
                                      size_t *count);

/* What else differs between records than their figures. */

struct fact_change {
    const char *name, *old, *new;
};

/* Releases up to 1.1 did not note these. */
#define SCHEDULER_FACTS "weight_mode scheduler bandwidth_slice_us"

const char *side_fact(struct pool *pool, struct side side,
                      const char *name); /* each of its values */
struct fact_change *facts_changed(struct pool *pool, struct side old, struct side new,
                                  size_t *count);

struct work_change {
    enum { WORK_SAME, WORK_NEW_CASE, WORK_TENANTS, WORK_TEXT, WORK_REVISION, WORK_INPUT } kind;
    const struct record_case *c;
    const char *tenant, *was, *is;
};

/* Of any tenant: a neighbor's settings are part of the work. Either case may be NULL. */
struct work_change case_work_change(const struct record_case *old, const struct record_case *new);
/* The first. Neither record need have trials. */
struct work_change record_work_change(const struct record *old, const struct record *new);
/* Whether one is the other, or went on from a copy of it. */
bool records_share_trials(const struct record *a, const struct record *b);
