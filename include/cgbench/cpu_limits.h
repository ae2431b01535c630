/* The CPU settings of one group, as plain data. Zero or NULL is "not set". */
#pragma once

#include "cgbench/pool.h"

enum {
    SHARES_MIN = 2,
    SHARES_DEFAULT = 1024,
    SHARES_MAX = 262144,
    WEIGHT_MIN = 1,
    WEIGHT_DEFAULT = 100,
    WEIGHT_MAX = 10000,
    PERIOD_MIN_US = 1000,
    PERIOD_DEFAULT_US = 100000,
    PERIOD_MAX_US = 1000000,
    QUOTA_MIN_US = 1000,
};

struct cpu_limits {
    const char *cpuset, *mems;
    bool partition, idle;
    int64_t shares, weight; /* the same priority, as v1 and as v2 spell it */
    int64_t quota_us, period_us, burst_us;
};

/* What a host's cgroups can do; a set of them is a bit mask. */
enum feature {
    FEATURE_CPUSET = 1 << 0,
    FEATURE_SHARE = 1 << 1,
    FEATURE_QUOTA = 1 << 2,
    FEATURE_BURST = 1 << 3,
    FEATURE_IDLE = 1 << 4,
    FEATURE_PARTITION = 1 << 5,
};
enum { FEATURE_COUNT = 6, FEATURE_ALL = (1 << FEATURE_COUNT) - 1 };

extern const char *const feature_names[FEATURE_COUNT]; /* by bit position */

unsigned cpu_limits_features(const struct cpu_limits *limits);
double cpu_limits_quota(const struct cpu_limits *limits); /* in CPUs; INFINITY for none */
int64_t weight_from_shares(int64_t shares);
int64_t shares_from_weight(int64_t weight);
/* Rounded up to the two decimals that CPUQuota= takes. */
double percent_for_systemd(double cpus);
