/* What service and go-service share. */
#pragma once

#include "arrivals.h"
#include "crew.h"

struct service_settings {
    struct schedule schedule;
    int64_t work_ns, spin_ns;
    bool threads_given;
};

enum { SERVICE_OWN = 1, SERVICE_GO = 2, SERVICE_OPTIONS = 7 };
extern const struct option_row service_options[SERVICE_OPTIONS];
bool service_configure(const struct options *options, struct workload_config *config,
                       struct error *err);
#define SERVICE_REPORTS LATENCY_REPORTS " os_threads"
