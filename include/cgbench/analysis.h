/* What a record means: summaries, causes, rankings, claims and comparisons. No I/O. */
#pragma once

#include "cgbench/results.h"

/* Metrics. */

struct metric_descriptor metric_of(const struct record *record, size_t metric);
/* Fails with "did you mean" if the record has no such metric. */
bool metric_find(const struct record *record, const char *name, size_t *metric, struct error *err);
/* A tenant's values by round. A trial counts only if every one of its rows is ok; but a timeout is
 * a bad value of unknown size, and for real_s it stands at the limit. */
struct series metric_series(struct pool *pool, const struct record *record, size_t case_index,
                            size_t tenant, size_t metric);
/* p99_ms where reported, ops or cpus_used in a fixed window, else real_s. */
size_t metric_default(const struct record *record, size_t case_index, size_t tenant);
/* The interval of a series' mean; Stein's when --precision chose its length. */
struct interval metric_interval(const struct record *record, struct series series);
bool trial_is_ok(const struct record *record, const struct trial_record *trial);

/* How much worse one series is than another, round by round. */
struct effect {
    struct interval
        worse; /* a ratio, where above 1 is worse; if some value is not positive, a difference */
    double of_medians; /* the same, from the two medians */
    bool is_clear;     /* worse beyond noise and an allowance, and by the medians too */
};

#define EFFECT_UNKNOWN ((struct effect){INTERVAL_UNKNOWN, NAN, false})

/* `allowance` is a fraction of `base`. The interval shown is at ALPHA, and `alpha` decides. */
struct effect effect_between(struct series series, struct series base, enum better better,
                             double allowance, double alpha);

/* Summaries. */

enum cause { CAUSE_NONE, CAUSE_CONTENTION, CAUSE_THROTTLED, CAUSE_WAITING };
extern const char *const cause_names[];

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
    size_t alone;              /* the same case with neighbor=none, or NOT_FOUND */
    struct tenant_summary *tenants;
};

enum verdict { VERDICT_HOLDS, VERDICT_FAILS, VERDICT_INCONCLUSIVE, VERDICT_SKIPPED, VERDICT_COUNT };
extern const char *const verdict_names[VERDICT_COUNT];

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
    size_t verdicts[VERDICT_COUNT]; /* how many claims have each */
    struct figure_values **figures; /* by figure and column */
    const struct sizing *winner;    /* of `size`; or NULL */
    bool winner_is_hardest;         /* it had to serve several values of a parameter */
    bool out_of_reach;
    struct strings warnings;
};

bool analysis_make(struct pool *pool, const struct record *record, const char *metric,
                   struct analysis *analysis, struct error *err);
size_t analysis_most_runs(const struct analysis *analysis); /* of any case */
double analysis_median(const struct analysis *analysis, size_t case_index, size_t tenant,
                       size_t metric);

/* The trials that it would have if every case had all its rounds. */
size_t analysis_trials_wanted(const struct record *record);
/* The parameters that differ between cases with trials. */
struct strings analysis_varying(struct pool *pool, const struct record *record);

/* Sweeps: the subject at each budget, under each mode. */

enum { SWEEP_MODES = 3 };
extern const char *const sweep_modes[SWEEP_MODES];

struct sweep_cell {
    size_t case_index, subject; /* NOT_FOUND: this mode has no such budget */
    struct effect versus_best;  /* clear: beaten, beyond noise and partial periods */
};

struct sweep_row {
    const char *cpus;
    struct sweep_cell cells[SWEEP_MODES];
    int best;         /* by mean; -1 with under two modes to compare */
    bool decided;     /* every other mode is beaten */
    bool whole_arena; /* so there was no neighbor */
};

struct sweep_group {
    struct pairs parameters; /* all but mode and cpus */
    bool alone;
    bool has_neighbored_twin; /* an `alone` group that another group's cases refer to */
    size_t metric;
    struct sweep_row *rows;
    size_t row_count;
};

/* Whether it has figures that no other group shows beside its own. */
bool sweep_group_is_shown(const struct sweep_group *group);
double sweep_neighbor_cpus(const struct analysis *analysis, size_t case_index);
double sizing_budget(const struct record *record,
                     const struct sizing *sizing); /* NAN unless confirmed */

/* Measures and claims. A measure is arithmetic over `metric[tenant name=value ...]`. */

struct claim_result {
    struct interval measured;
    enum verdict verdict;
    const char *note;
};

/* Checks a measure against the cases of a record that need have no trial yet. `known`
 * lists the metrics that it may use, or is NULL. */
bool measure_check(const struct record *record, const struct strings *known, const char *measure,
                   struct error *err);
/* The cases that `name=value ...` selects. */
size_t *measure_select(struct pool *pool, const struct record *record, const char *selector,
                       size_t *count);
enum verdict verdict_of(const struct interval *interval, double least, double most);

struct target {
    const char *text, *metric;
    double least, most;
};

bool target_parse(struct pool *pool, const char *text, struct target *target, struct error *err);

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

/* Comparisons. */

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

struct compare_request {
    struct side old, new;
    const char *metric; /* or NULL */
    double margin;
    bool is_strict; /* inconclusive fails the gate */
};

struct compared {
    const char *case_name, *tenant, *metric, *note;
    enum better better;
    double old, new;
    struct interval ratio; /* new to old */
    enum change change;
};

struct comparison {
    struct compared *cells;
    size_t count;
    size_t tally[CHANGE_COUNT];
    const char *kernels; /* a sentence that names those of both sides */
    double confidence;   /* of each interval, after the correction */
    const char *unit;    /* of repetition */
    struct strings host_differences, warnings;
};

bool compare_sides(struct pool *pool, const struct compare_request *request,
                   struct comparison *comparison, struct error *err);
/* Judges one cell of `cells` from its two samples. `between_hosts`: a lone value borrows the other
 * side's spread. */
void compare_series(struct pool *pool, struct series old, struct series new, double margin,
                    size_t cells, bool between_hosts, struct compared *cell);

/* One foreground tenant of one case, on each of several hosts. */
struct fleet_row {
    const char *case_name, *tenant, *metric;
    const double *medians; /* by host */
    size_t odd;            /* the host that stands apart, or NOT_FOUND */
};

struct fleet_row *fleet_compare(struct pool *pool, struct side hosts, const char *metric,
                                size_t *count);
