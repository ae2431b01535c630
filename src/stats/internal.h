#pragma once

#include "cgbench/stats.h"

/* series.c */
struct moments {
    double count, mean, squares;
    double least_variance; /* what rounding to a step hides */
};

void moments_add(struct moments *m, double value);
double moments_variance(const struct moments *m);
struct moments moments_of(struct series series, bool logs);

/* Of a mean, and how well it is known itself. */
struct variance {
    double value, degrees;
};

struct variance mean_variance(struct series series, bool logs); /* of independent values */

/* drift.c. The parts of the variance of the difference between two runs. */
struct run_errors {
    struct variance new, old;
    struct variance slow, unseen; /* drift that the runs hint at, and that they cannot have seen */
};

struct run_errors drift_errors(struct series new, struct series old, bool logs);
struct variance drift_unseen(struct series new, struct series old, bool logs);
