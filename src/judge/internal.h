#pragma once

#include "cgbench/analysis.h"
#include "cgbench/sides.h"
#include "cgbench/units.h"

/* The steps of an analysis, in their order. */
void summaries_make(struct pool *pool, struct analysis *analysis, size_t asked);
void slowdowns_list(struct analysis *analysis);
void axes_list(struct analysis *analysis);
void inquiries_settle(struct analysis *analysis);
void axes_sort(struct pool *pool, struct analysis *analysis);
void gaps_find(struct analysis *analysis, size_t case_index);

/* profile.c */
struct profile profile_of(struct pool *pool, const struct record *record, size_t case_index,
                          size_t tenant);
void profile_find_growth(const struct analysis *analysis, struct pairing pair, struct blame *blame);

/* blame.c */
void blame_find(const struct analysis *analysis, struct estimate *estimate);

/* usual_metric.c. `later` is what `side` is held against, and may be empty. */
const char *metric_choose(struct side side, struct side later, const struct subject *subject);

/* exposure.c: sets the span and the exposure of what was read from `source`. */
void exposure_find(const struct record *record, struct source source, struct series *series);
