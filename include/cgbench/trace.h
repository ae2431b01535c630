/* A group's use of CPU over time, as plain data. */
#pragma once

#include "cgbench/cpu_limits.h"

struct sample {
    uint32_t span_us, used_us;
};

struct trace {
    struct sample *samples;
    size_t count;
    int64_t step_us; /* that was aimed for */
};

/* The observer was held up for so long that the use within it has no shape. */
bool trace_is_gap(const struct trace *trace, const struct sample *sample);
/* The most CPUs that it kept busy at once, from 1 to `cpus`. */
int trace_width(const struct trace *trace, int cpus);
/* CPUs used in each whole window. */
double *trace_windows(struct pool *pool, const struct trace *trace, int64_t window_us,
                      size_t *count);
