/* Seeded noise, for simulations. */
#pragma once

#include "cgbench/stats.h"

#include <math.h>

static inline double normal(struct random *random)
{
    return sqrt(-2 * log(random_uniform(random))) * cos(2 * M_PI * random_uniform(random));
}

/* Student's t with three degrees of freedom, scaled to a deviation of 1. */
static inline double heavy(struct random *random)
{
    return normal(random) /
           sqrt(pow(normal(random), 2) + pow(normal(random), 2) + pow(normal(random), 2));
}
