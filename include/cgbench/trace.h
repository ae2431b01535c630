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

/* What a quota would have done to a trace. src/plan/quota.c has the model. */
struct quota_effect {
    double throttled;    /* as a share of the periods with activity */
    double low, high;    /* the band in which another run like this one should lie */
    double delay_p99_ms; /* of the work, by its amount */
    double active;       /* the share of all periods that count */
};
struct quota_effect quota_predict(const struct trace *trace, int width,
                                  const struct cpu_limits *limits);
/* Only `throttled` and `high`, in half the time. */
struct quota_effect quota_predict_high(const struct trace *trace, int width,
                                       const struct cpu_limits *limits);

/* src/plan/demand.c. When the work of a trace arrived, which a quota of `limits` has delayed. */
struct trace demand_estimate(struct pool *pool, const struct trace *trace, int width,
                             const struct cpu_limits *limits);
