#pragma once

#include "cgbench/analysis.h"
#include "cgbench/compare.h"
#include "cgbench/diagnosis.h"
#include "cgbench/units.h"

/* The steps of analysis_make, in their order. */
void summaries_make(struct pool *pool, struct analysis *analysis, size_t asked);
void sweep_arrange(struct pool *pool, struct analysis *analysis);
void panels_arrange(struct pool *pool, struct analysis *analysis);
void writeup_evaluate(struct pool *pool, struct analysis *analysis);
void deployments_judge(struct analysis *analysis);
void slowdowns_find(struct analysis *analysis);
void gaps_find(struct analysis *analysis, size_t case_index);
void sizing_pick_winner(struct analysis *analysis);
void server_examine(struct analysis *analysis);
void findings_collect(struct analysis *analysis);
void warnings_collect(struct analysis *analysis);

/* summary.c: the head start that metric_steady_series cannot take out of a tenant's metric. */
double head_start_allowance(const struct analysis *analysis, size_t case_index, size_t tenant);

/* profile.c */
struct profile profile_of(struct pool *pool, const struct record *record, size_t case_index,
                          size_t tenant);
/* A tenant of one case, against a tenant of another. */
struct pairing {
    size_t index, tenant, base, twin;
};
void profile_find_growth(const struct analysis *analysis, struct pairing pair, struct blame *blame);

/* blame.c */
struct blame blame_find(const struct analysis *analysis, struct pairing pair,
                        const struct effect *slowdown);

/* panel.c */
bool record_has_panel(const struct record *record);

/* slowdown.c */
size_t slowdowns_count(const struct record *record);

/* warnings.c: those that hold for a comparison too. */
void warnings_of_trials(const struct record *record, struct findings *out);

/* measure.c. By round. Where it has no value at all, `*lack` says why. Adds its cases to `uses`. */
struct series measure_series(struct pool *pool, const struct record *record, const char *measure,
                             struct finding *lack, struct inquiry *uses);

/* sides.c */
struct compared *side_list_cells(struct pool *pool, struct side side, const char *metric,
                                 size_t *count);
const struct record_case *side_find_case(const struct record *record, const struct compared *cell);
struct series side_find_series(struct pool *pool, const struct record *record,
                               const struct compared *cell, const char *metric);
double side_median(const struct record *record, const struct compared *cell);
struct series side_sample_of(struct pool *pool, struct side side, const struct compared *cell,
                             bool between_hosts);

/* change.c: one bad host widens the interval across hosts, and so hides itself. `is_suspect` is by
 * new record. */
void change_look_for_outliers(const struct compare_request *request, size_t cells,
                              struct compared *cell, bool *is_suspect);

/* caveats.c */
struct fact_change *facts_changed(struct pool *pool, struct side old, struct side new,
                                  size_t *count);
void caveats_list(struct pool *pool, const struct compare_request *request,
                  struct comparison *comparison);

/* what_if.c */
bool what_ifs_make(struct pool *pool, const struct what_if_request *request, bool advises,
                   struct diagnosis *diagnosis, struct error *err);
