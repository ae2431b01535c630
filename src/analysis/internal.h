#pragma once

#include "cgbench/analysis.h"

/* The steps of analysis_make, a file each. */
void slowdown_find(struct analysis *analysis, size_t case_index);
void gaps_find(struct analysis *analysis, size_t case_index);
void sweep_arrange(struct pool *pool, struct analysis *analysis);
void writeup_evaluate(struct pool *pool, struct analysis *analysis);
void sizing_pick_winner(struct analysis *analysis);
void warnings_collect(struct pool *pool, struct analysis *analysis);

/* cases.c. The case with these parameters, but with `name` set to `value`; or NOT_FOUND. */
size_t case_find_variant(const struct record *record, const struct record_case *c, const char *name,
                         const char *value);
/* A budget of the whole arena leaves no room for a neighbor, and stands in for every one. */
bool case_fills_arena(const struct record *record, const struct record_case *c);

/* warnings.c: those that hold for a comparison too. */
struct strings warnings_of_trials(struct pool *pool, const struct record *record);

/* measure.c */
struct no_value {
    const char *why;
    bool is_skipped; /* this host could not run a case that it needs */
};

/* By round. Where it has no value at all, `*lack` says why. */
struct series measure_series(struct pool *pool, const struct record *record, const char *measure,
                             struct no_value *lack);

/* sides.c */
struct compared *side_list_cells(struct pool *pool, struct side side, const char *metric,
                                 size_t *count);
const struct record_tenant *side_find_tenant(const struct record *record,
                                             const struct compared *cell);
struct series side_find_series(struct pool *pool, const struct record *record,
                               const struct compared *cell, const char *metric);
double side_median(const struct record *record, const struct compared *cell);
struct series side_sample_of(struct pool *pool, struct side side, const struct compared *cell,
                             const char *metric, bool between_hosts);

/* compare.c */
bool compare_is_between_hosts(const struct compare_request *request);
/* outliers.c */
void outliers_judge(struct pool *pool, const struct compare_request *request,
                    struct comparison *comparison, struct compared *cell);

/* caveats.c, differences.c */
void caveats_list(struct pool *pool, const struct compare_request *request,
                  struct comparison *comparison);
void differences_list(struct pool *pool, const struct compare_request *request,
                      struct comparison *comparison);
