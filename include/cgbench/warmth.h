/* A server is warm when its CPU time for a request has stopped falling. */
#pragma once

#include "cgbench/pool.h"

#define SOONEST_WARM_S 2.0

/* Running totals, from the start of the load. Where requests cannot be counted, seconds stand in.
 */
struct warmth_sample {
    double time_s, cpu_s, answered;
    double open; /* requests that wait at this moment */
};

/* `start_cpu_s` is what the server used to come up. If it is warm, gives since when; else NAN. */
double warmth_since(const struct warmth_sample *samples, size_t count, double start_cpu_s);
