/* A record's values by round, and what they show when held against each other or a bound. */
#pragma once

#include "cgbench/results.h"

struct metric_descriptor metric_of(const struct record *record, size_t metric);
/* Fails with "did you mean" if the record has no such metric. */
bool metric_find(const struct record *record, const char *name, size_t *metric, struct error *err);
/* A tenant's values by round. A trial counts only if every one of its rows is ok; but a timeout is
 * a bad value of unknown size, and for real_s it stands at the limit. */
struct series metric_series(struct pool *pool, const struct record *record, size_t case_index,
                            size_t tenant, size_t metric);
/* The same without the CPU time that a trial got beyond quota x real. Any record shows that. */
struct series metric_series_without_head_start(struct pool *pool, const struct record *record,
                                               size_t case_index, size_t tenant, size_t metric);
/* The same as a long trial would give them: a built-in also goes at the pace of its middle. */
struct series metric_steady_series(struct pool *pool, const struct record *record,
                                   size_t case_index, size_t tenant, size_t metric);
/* Whether a service's requests came faster than it could answer them. */
bool service_is_overloaded(double unfinished, double requests);
bool row_has_backlog(const struct record *record, const struct row *row);
double row_head_start(const struct row *row);    /* as a fraction of real_s */
double row_steady_factor(const struct row *row); /* the steady time over real_s */
/* How the contrasts of this record, of which there are so many, are to be looked at. */
struct looks record_looks(const struct record *record, size_t contrasts);
/* The record's own; else p99_ms where reported, ops or cpus_used in a fixed window, or real_s. */
size_t metric_default(const struct record *record, size_t case_index, size_t tenant);
/* The interval of a series' mean; Stein's when --precision chose its length. */
struct interval metric_interval(const struct record *record, struct series series);

/* How much worse one series is than another, round by round. */
struct effect {
    struct interval
        worse; /* a ratio, where above 1 is worse; if some value is not positive, a difference */
    double of_medians; /* the same, from the two medians */
    bool is_clear;     /* worse beyond noise and an allowance, and by the medians too */
};

#define EFFECT_UNKNOWN ((struct effect){INTERVAL_UNKNOWN, NAN, false})

/* `allowance` is a fraction of `base`. */
struct effect effect_between(struct series series, struct series base, enum better better,
                             double allowance, double alpha);

/* Whether its whole interval is no more than `margin` from no difference. */
bool effect_is_within(const struct effect *effect, struct series base, double margin);

enum verdict { VERDICT_HOLDS, VERDICT_FAILS, VERDICT_INCONCLUSIVE, VERDICT_SKIPPED, VERDICT_COUNT };
extern const char *const verdict_names[VERDICT_COUNT];

enum verdict verdict_of(const struct interval *interval, double least, double most);

/* A measure is arithmetic over `metric[tenant name=value ...]`. This checks one against the cases
 * of a record that need have no trial yet. `known` lists the metrics that it may use, or is NULL.
 */
bool measure_check(const struct record *record, const struct strings *known, const char *measure,
                   struct error *err);
/* The cases that `name=value ...` selects. */
size_t *measure_select(struct pool *pool, const struct record *record, const char *selector,
                       size_t *count);
