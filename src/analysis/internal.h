#pragma once

#include "cgbench/analysis.h"

/* The case with these parameters, but with `name` set to `value`; or NOT_FOUND. */
size_t case_find_variant(const struct record *record, const struct record_case *c, const char *name,
                         const char *value);
/* A ratio turned so that above 1 is worse. NAN throughout if it is a difference. */
struct interval worse_ratio(struct series a, struct series b, bool higher_better, double alpha);
void sweep_arrange(struct pool *pool, struct analysis *analysis);
void warnings_collect(struct pool *pool, struct analysis *analysis);

/* compare.c */
struct compared *side_list_cells(struct pool *pool, struct side side, const char *metric,
                                 size_t *count);
struct series side_find_series(struct pool *pool, const struct record *record,
                               const struct compared *cell, const char *metric);
struct series side_sample_of(struct pool *pool, struct side side, const struct compared *cell,
                             const char *metric, bool between_hosts);
