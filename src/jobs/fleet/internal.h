#pragma once

#include "cgbench/jobs/fleet.h"

struct fleet_row {
    struct subject subject;
    const double *medians; /* by host */
    size_t odd;            /* the host that stands apart, or NOT_FOUND */
};

/* In `inquiries` each odd one is held against the nearest of the others. */
struct fleet_row *fleet_compare(struct pool *pool, struct side hosts, const char *metric,
                                size_t *count, struct inquiries *inquiries);
