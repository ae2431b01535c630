#pragma once

#include "cgbench/trace.h"

/* What a quota would have done to a trace. quota_model.c has the model. */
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

/* demand.c. When the work of a trace arrived, which a quota of `limits` has delayed. */
struct trace demand_estimate(struct pool *pool, const struct trace *trace, int width,
                             const struct cpu_limits *limits);
