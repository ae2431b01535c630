/* What service and go-service share. */
#pragma once

#include "crew.h"

enum arrivals { ARRIVALS_POISSON, ARRIVALS_FIXED, ARRIVALS_BURSTS, ARRIVALS_COUNT };
extern const char *const arrival_names[ARRIVALS_COUNT];

struct service_settings {
    double rate;
    int64_t work_ns, spin_ns;
    enum arrivals arrivals;
    bool threads_given;
};

enum { SERVICE_OWN = 1, SERVICE_GO = 2, SERVICE_OPTIONS = 7 };
extern const struct option_row service_options[SERVICE_OPTIONS];
bool service_configure(const struct options *options, struct workload_config *config,
                       struct error *err);
#define SERVICE_REPORTS "requests unfinished mean_ms p50_ms p90_ms p99_ms p999_ms max_ms os_threads"
