/* What one record means: summaries, rankings, claims, and the findings that follow. */
#pragma once

#include "cgbench/findings.h"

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

struct claim_result {
    struct interval measured;
    enum verdict verdict;
    struct finding note;
};

struct figure_values {
    struct interval *means; /* by row */
    const char **skipped;   /* by row: why this host could not measure it, or NULL */
};

struct analysis {
    const struct record *record;
    const char *metric; /* asked for, or NULL */
    struct case_summary *cases;
    bool has_pace;              /* some subject's steady pace is not the measured one */
    struct sweep_group *groups; /* none unless the record is a sweep */
    size_t group_count;
    struct sweep_group *panels; /* with several neighbors: the same rows, by budget */
    size_t panel_count;
    struct inquiries inquiries;
    struct inquiries effects;            /* those along axes, the largest clear one first */
    struct claim_result *claims;         /* by claim of the record */
    size_t *verdicts;                    /* how many claims have each */
    struct confidence claims_confidence; /* and that of the figures */
    struct figure_values **figures;      /* by figure and column */
    struct sizing *sizings;      /* those of the record, as far as its trials bear them out */
    const struct sizing *winner; /* or NULL */
    const struct sizing *winners[MECHANISMS]; /* the same within each mechanism */
    bool winner_is_hardest;                   /* it had to serve several values of a parameter */
    bool out_of_reach;
    struct finding obstacle; /* other than the budget, in a search; or FINDING_NONE */
    struct findings findings, warnings;
    struct finding warming; /* how long a server took; or FINDING_NONE */
    struct finding load;    /* where it ran; FINDING_NONE without one */
};

bool analysis_make(struct pool *pool, const struct record *record, const char *metric,
                   struct analysis *analysis, struct error *err);
bool analysis_effect_leads(const struct analysis *analysis); /* the answer, and so the tables */
size_t analysis_most_runs(const struct analysis *analysis);  /* of any case */
double analysis_median(const struct analysis *analysis, size_t case_index, size_t tenant,
                       size_t metric);
/* Over the good trials in which that tenant has it. */
struct spread analysis_event(const struct record *record, size_t case_index, enum role role,
                             enum event event);
/* About how long it would take to settle that; NAN: unknown. */
double analysis_seconds_needed(const struct analysis *analysis, const struct inquiry *inquiry);
/* The parameters that differ between cases with trials. */
struct strings analysis_varying(struct pool *pool, const struct record *record);
double analysis_neighbor_cpus(const struct analysis *analysis, size_t case_index);

/* Sweeps: the measured tenant at each budget, under each mechanism. */

struct sweep_cell {
    size_t case_index, subject;         /* NOT_FOUND: this mechanism has no such budget */
    const struct estimate *versus_best; /* or NULL */
    bool is_contender;                  /* it did not fail where another worked */
    bool leads;                         /* no other was shown to beat it */
};

enum standing { STANDING_UNDECIDED, STANDING_WINNER, STANDING_TIE, STANDING_COUNT };
extern const char *const standing_names[STANDING_COUNT];

struct sweep_row {
    const char *cpus, *neighbor; /* the second only in a panel */
    struct sweep_cell cells[MECHANISMS];
    int best;               /* by mean; -1 with under two to compare */
    enum standing standing; /* a tie: every pair of those that lead lies within the margin */
    const struct estimate *riskiest; /* the pair of those that bounds the loss; NULL: none does */
    bool whole_arena;                /* so there was no neighbor */
};

struct sweep_group {
    struct pairs parameters; /* all but the mechanism and the budget */
    const char *budget; /* of a panel, whose rows are neighbors; else NULL, and they are budgets */
    bool alone;
    bool is_shown; /* it has figures that no other group shows beside its own */
    size_t metric;
    struct sweep_row *rows;
    size_t row_count;
};

/* Whether the row's ranking is about the group's neighbor. */
bool sweep_row_counts(const struct sweep_group *group, const struct sweep_row *row);

/* One budget of a search against its targets, by the rounds that steered or those that confirm. */
struct budget {
    enum verdict verdict;
    struct estimate estimates[MOST_TARGETS];
    size_t good, invalid, faults;
    size_t spoiled; /* good ones in which requests failed, piled up or went unanswered */
    size_t misses;  /* faults, spoiled ones, and those beyond a bound */
    int64_t last_round, last_miss;
};

enum { STEERING_ROUNDS = 2 }; /* rounds 1 and 2; those that confirm come after */

struct budget budget_count(const struct record *record, size_t case_index,
                           const struct targets *targets, bool confirming);
struct budget budget_judge(struct pool *pool, const struct record *record, size_t case_index,
                           const struct targets *targets, bool confirming,
                           struct confidence confidence);
double sizing_budget(const struct record *record,
                     const struct sizing *sizing); /* NAN unless confirmed */
const struct sizing *sizing_out_of_reach(const struct analysis *analysis); /* the first; or NULL */
bool sizing_is_at_floor(const struct record *record,
                        const struct sizing *sizing); /* nothing smaller was tried */
/* The CPUs that no one else can be promised; NAN where the search was not of a budget. */
double sizing_reserved(const struct record *record, const struct sizing *sizing);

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
