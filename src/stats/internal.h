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
