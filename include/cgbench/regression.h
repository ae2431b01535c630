/* A gate is a comparison with bounds. Its base may be in the same record, or in another. */
#pragma once

#include "cgbench/estimate.h"

enum regression {
    REGRESSION_RULED_OUT,
    REGRESSION_OPEN,
    REGRESSION_SHOWN,
    REGRESSION_MISSING,
    REGRESSION_KINDS
};

extern const char *const regression_names[REGRESSION_KINDS];

enum gate_status { GATE_PASSED, GATE_UNDECIDED, GATE_FAILED };

/* A gate's cases, by how they came out. */
struct gate_tally {
    size_t of[REGRESSION_KINDS];
};

struct bounds regression_bounds(double margin);
enum regression
regression_of(const struct estimate *estimate); /* that was judged by those bounds */
enum regression regression_overall(const struct gate_tally *tally);
enum gate_status regression_status(enum regression regression, enum fail_on fail_on);
