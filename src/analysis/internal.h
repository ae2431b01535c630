#pragma once

#include "cgbench/analysis.h"
#include "cgbench/compare.h"
#include "cgbench/diagnosis.h"
#include "cgbench/units.h"

#define IDLE_SERVER 0.01 /* of the load's CPU time */

/* The steps of analysis_make, in their order. */
void summaries_make(struct pool *pool, struct analysis *analysis, size_t asked);
void sweep_arrange(struct pool *pool, struct analysis *analysis);
void rankings_list(struct analysis *analysis);
void claims_list(struct analysis *analysis);
void slowdowns_list(struct analysis *analysis);
void inquiries_settle(struct analysis *analysis);
void panels_arrange(struct pool *pool, struct analysis *analysis);
void figures_evaluate(struct pool *pool, struct analysis *analysis);
void gaps_find(struct analysis *analysis, size_t case_index);
void sizing_pick_winner(struct pool *pool, struct analysis *analysis);
void findings_collect(struct analysis *analysis);
void warnings_collect(struct analysis *analysis);
void server_examine(struct analysis *analysis);

/* A tenant of one case, against a tenant of another. */
struct pairing {
    size_t index, tenant, base, twin;
};

/* contrast.c */
struct confidence record_confidence(const struct record *record, size_t contrasts);
struct inquiry *inquiries_add(struct pool *pool, struct inquiries *list, struct inquiry inquiry);
struct inquiry *inquiry_add(struct analysis *analysis, enum inquiry_kind kind, bool is_asked);
void inquiry_add_case(struct pool *pool, struct inquiry *inquiry, size_t case_index);
void inquiry_add_pair(struct analysis *analysis, struct inquiry *inquiry, struct pairing pair,
                      size_t metric, enum basis basis);
/* Takes it as what keeps the inquiry open, if it is in a worse way than what does so far. */
void inquiry_note_open(struct inquiry *inquiry, const struct estimate *estimate);

/* ranking.c and claims.c: what follows from an inquiry's estimates. */
void ranking_conclude(struct inquiry *inquiry);
void deployed_conclude(struct inquiry *inquiry);
void claim_conclude(struct analysis *analysis, struct inquiry *inquiry);

/* profile.c */
struct profile profile_of(struct pool *pool, const struct record *record, size_t case_index,
                          size_t tenant);
void profile_find_growth(const struct analysis *analysis, struct pairing pair, struct blame *blame);

/* blame.c */
void blame_find(const struct analysis *analysis, struct estimate *estimate);

/* axes.c */
void axes_list(struct analysis *analysis);
void axes_sort(struct pool *pool, struct analysis *analysis);

/* stretches.c */
#define SHORTEST_S 0.95 /* that can be judged */
void stretches_find(struct pool *pool, struct diagnosis *diagnosis);
void stretches_estimate_demand(struct pool *pool, struct diagnosis *diagnosis);
bool throttling_saturates(const struct throttling *throttling);

/* quotas.c */
void quotas_judge(struct pool *pool, struct diagnosis *diagnosis);

/* panel.c */
bool record_has_panel(const struct record *record);

/* warnings.c: those that hold for a comparison too. */
void warnings_of_trials(const struct record *record, struct findings *out);
void warnings_of_changes(const struct record *record, const struct inquiries *inquiries,
                         double margin, struct findings *out);

/* measure.c. Where it has no value at all, `*lack` says why. Adds its cases to `uses`. */
struct readings measure_read(struct pool *pool, const struct record *record, const char *measure,
                             struct finding *lack, struct inquiry *uses);

static inline const struct record_case *subject_case(const struct subject *subject,
                                                     const struct record *record)
{
    size_t index = name_index_find(&record->case_index, subject->c->name);

    return index == NOT_FOUND ? NULL : &record->cases[index];
}

/* sides.c */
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

/* usual_metric.c. `later` is what `side` is held against, and may be empty. */
const char *metric_choose(struct side side, struct side later, const struct subject *subject);

/* exposure.c: sets the span and the exposure of what was read from `source`. */
void exposure_find(const struct record *record, struct source source, struct series *series);

/* fleet.c: the medians alone. */
struct fleet_row *fleet_list(struct pool *pool, struct side hosts, const char *metric,
                             size_t *count);

/* caveats.c */
struct fact_change *facts_changed(struct pool *pool, struct side old, struct side new,
                                  size_t *count);
void caveats_list(struct pool *pool, const struct compare_request *request,
                  struct comparison *comparison);

/* what_if.c */
bool what_ifs_make(struct pool *pool, const struct what_if_request *request, bool advises,
                   struct diagnosis *diagnosis, struct error *err);

/* waiting.c */
void waiting_divide(struct pool *pool, struct diagnosis *diagnosis);
void blames_sort(struct wait_share *blames, size_t count); /* the largest first */
