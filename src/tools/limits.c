#include "cgbench/tools.h"

#include "cgbench/cpulist.h"

#include <math.h>
#include <sys/param.h>

static int64_t rule_systemd(int64_t shares)
{
    return shares * WEIGHT_DEFAULT / SHARES_DEFAULT;
}

static int64_t rule_linear(int64_t shares)
{
    return 1 + (shares - SHARES_MIN) * (WEIGHT_MAX - 1) / (SHARES_MAX - SHARES_MIN);
}

static int64_t rule_quadratic(int64_t shares)
{
    double l = log2((double)shares);
    return (int64_t)ceil(pow(10, (l * l + 125 * l) / 612 - 7.0 / 34) - 1e-9);
}

static const struct weight_rule {
    const char *name;
    int64_t (*convert)(int64_t shares);
} weight_rules[] = {{"kernel", weight_from_shares},
                    {"systemd", rule_systemd},
                    {"runc-1.3.1", rule_linear},
                    {"runc-1.3.2", rule_quadratic},
                    {"crun-1.23", rule_quadratic}};

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return MIN(MAX(value, least), most);
}

bool weight_rule_check(const char *name, struct error *err)
{
    return LOOKUP(name, weight_rules) || ERROR_UNKNOWN(err, "weight_rule", name, weight_rules);
}

static bool settle_weight(const struct wanted_limits *wanted, struct cpu_limits *limits,
                          struct error *err)
{
    const struct weight_rule *rule =
        LOOKUP(wanted->weight_rule ? wanted->weight_rule : "kernel", weight_rules);

    if (!rule)
        return weight_rule_check(wanted->weight_rule, err);
    if (wanted->idle && (wanted->shares || wanted->weight)) {
        error_input(err, "an idle group cannot have a weight");
        return error_hint(err, "keep one of the two");
    }
    limits->idle = wanted->idle;
    if (wanted->shares) {
        limits->shares = clamp(wanted->shares, SHARES_MIN, SHARES_MAX);
        limits->weight =
            wanted->weight ?: clamp(rule->convert(limits->shares), WEIGHT_MIN, WEIGHT_MAX);
    } else if (wanted->weight) {
        limits->shares = shares_from_weight(wanted->weight);
        limits->weight = wanted->weight;
    }
    return true;
}

static bool settle_quota(struct pool *pool, const struct wanted_limits *wanted,
                         struct cpu_limits *limits, const char **culprits, struct error *err)
{
    int64_t period = wanted->period_ns ? wanted->period_ns / US : PERIOD_DEFAULT_US;
    /* Other tools divide integers, and so round down. */
    int64_t quota =
        wanted->quota_ns
            ? wanted->quota_ns / US
            : (int64_t)(wanted->quota_cpus * (double)period + (wanted->rounding ? 1e-6 : 0.5));
    quota = wanted->rounding == ROUNDS_DOWN_TO_1MS ? MAX(quota, QUOTA_MIN_US) : quota;
    int64_t burst =
        wanted->burst_ns ? wanted->burst_ns / US : llround(wanted->burst_fraction * (double)quota);

    *culprits = "period";
    if (period < PERIOD_MIN_US || period > PERIOD_MAX_US)
        return error_input(err, "period %s is %s", duration_text(pool, wanted->period_ns),
                           period < PERIOD_MIN_US ? "below the kernel's minimum of 1ms"
                                                  : "above the kernel's maximum of 1s");
    *culprits = "burst";
    if (!wanted->quota_ns && wanted->quota_cpus == 0) {
        if (burst == 0)
            return true;
        error_input(err, "burst needs a quota");
        return error_hint(err, "add `quota:`, or leave burst out");
    }
    *culprits = "quota quota_time";
    if (quota < QUOTA_MIN_US) {
        error_input(err, "a quota of %s per %s is below the kernel's minimum of 1ms",
                    duration_text(pool, quota * US), duration_text(pool, period * US));
        return error_hint(err, "give it at least %g CPUs, or a longer period",
                          (double)QUOTA_MIN_US / (double)period);
    }
    if (quota > period * CPULIST_MAX)
        return error_input(err, "the quota is above %d CPUs", CPULIST_MAX);
    *culprits = "burst";
    if (burst > quota) {
        error_input(err, "burst %s is above the quota of %s per period",
                    duration_text(pool, burst * US), duration_text(pool, quota * US));
        return error_hint(err, "the most that the kernel takes is a burst of 100%%");
    }
    limits->period_us = period;
    limits->quota_us = quota;
    limits->burst_us = burst;
    return true;
}

static bool settle_list(struct pool *pool, const char *text, const char **canonical,
                        struct error *err)
{
    struct cpulist list;

    if (text && !cpulist_parse(text, &list, err))
        return false;
    *canonical = text ? cpulist_text(pool, &list) : NULL;
    return true;
}

bool limits_settle(struct pool *pool, const struct wanted_limits *wanted, struct cpu_limits *limits,
                   const char **culprits, struct error *err)
{
    *culprits = "weight_rule idle";
    if (!settle_weight(wanted, limits, err) || !settle_quota(pool, wanted, limits, culprits, err))
        return false;
    *culprits = "docker systemd openvz";
    return settle_list(pool, wanted->cpuset, &limits->cpuset, err) &&
           settle_list(pool, wanted->mems, &limits->mems, err);
}
