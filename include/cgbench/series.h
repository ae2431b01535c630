/* A record's values by round, with the evidence that limits what they can show. */
#pragma once

#include "cgbench/record.h"

struct metric_descriptor metric_of(const struct record *record, size_t metric);
/* Fails with "did you mean" if the record has no such metric. */
bool metric_find(const struct record *record, const char *name, size_t *metric, struct error *err);
/* The record's own; else what it reports where it runs for a fixed time, or real_s. */
size_t metric_default(const struct record *record, size_t case_index, size_t tenant);
/* A tenant's values by round. A trial counts only if every one of its rows is ok; but a timeout is
 * a bad value of unknown size, and for real_s it stands at the limit. */
struct series metric_series(struct pool *pool, const struct record *record, size_t case_index,
                            size_t tenant, size_t metric);
/* Whether a trial's length bends this metric, so that it has a steady pace. */
bool metric_has_pace(const struct record *record, const struct record_tenant *tenant,
                     size_t metric);

bool row_has_backlog(const struct record *record, const struct row *row);
double row_head_start(const struct row *row);    /* as a fraction of real_s */
double row_steady_factor(const struct row *row); /* the steady time over real_s */

enum basis { BASIS_MEASURED, BASIS_STEADY /* at the pace of a long trial */, BASIS_TURNS };
extern const char *const basis_names[];

/* What keeps a question open, the gravest first. */
enum obstacle {
    OBSTACLE_NONE,
    /* Flaws: the truth may be worse than the values show, and more rounds do not mend that. */
    OBSTACLE_FAILED,
    OBSTACLE_TIMED_OUT,
    OBSTACLE_ERRORS,
    OBSTACLE_BACKLOG,
    OBSTACLE_UNANSWERED,
    OBSTACLE_INVALID,
    /* No trial has these by itself. */
    OBSTACLE_NO_DIRECTION,
    OBSTACLE_CHANGE,
    OBSTACLE_FEW_ROUNDS,
    OBSTACLE_NOISE,
};

static inline bool obstacle_is_flaw(enum obstacle obstacle)
{
    return obstacle > OBSTACLE_NONE && obstacle < OBSTACLE_INVALID;
}

/* Whether more rounds could get past it. */
static inline bool obstacle_may_pass(enum obstacle obstacle)
{
    return !obstacle_is_flaw(obstacle) && obstacle != OBSTACLE_NO_DIRECTION;
}

static inline bool obstacle_is_noise(enum obstacle obstacle)
{
    return obstacle == OBSTACLE_FEW_ROUNDS || obstacle == OBSTACLE_NOISE;
}

struct evidence {
    size_t trials, with[OBSTACLE_INVALID + 1]; /* each trial counts for its gravest */
    size_t overloaded; /* requests piled up, or were lost while the server was kept from the CPUs */
};

void evidence_add(struct evidence *sum, const struct evidence *more);
enum obstacle evidence_flaw(const struct evidence *evidence); /* the gravest, or none */

struct readings {
    struct series series;
    struct evidence evidence;
    bool may_be_higher, may_be_lower; /* the truth, for its flaws */
};

/* Takes on the doubts of readings that went into these. */
void readings_absorb(struct readings *whole, const struct readings *part);

struct source {
    size_t case_index, tenant, metric;
    enum basis basis;
    int64_t first_round, last_round; /* 0: from the first, to the last */
    bool allows_errors;              /* they have a bound of their own */
    bool skips_flaws;                /* trials that have one are left out */
};

enum obstacle trial_obstacle(const struct record *record, const struct trial_record *trial,
                             const struct source *source);
struct readings readings_of(struct pool *pool, const struct record *record, struct source source);
