/* What the open-loop workloads share: the schedule of arrivals, and the metrics of latency. */
#pragma once

#include "cgbench/stats.h"
#include "cgbench/workload.h"

enum arrivals { ARRIVALS_POISSON, ARRIVALS_FIXED, ARRIVALS_BURSTS, ARRIVALS_COUNT };
extern const char *const arrival_names[ARRIVALS_COUNT];

/* A copy goes through the same arrivals. */
struct schedule {
    double rate;
    enum arrivals kind;
    struct random random;
    uint64_t planned;
    double offset_ns;
};

/* clang-format off */
#define OPTION_ARRIVALS {"--arrivals", "KIND", "poisson, fixed, or bursts of ten (poisson)", NULL, ~0U}
/* clang-format on */
/* Reads --rate and --arrivals. */
bool schedule_configure(const struct options *options, double default_rate, uint64_t seed,
                        struct schedule *schedule, struct error *err);
/* The next arrival, from the start. */
int64_t schedule_next_ns(struct schedule *schedule);

#define LATENCY_REPORTS "requests unfinished mean_ms p50_ms p90_ms p99_ms p999_ms max_ms"
void latency_write(FILE *metrics, const struct histogram *latency, uint64_t unfinished);
