/* A budget that `size` confirmed, in the words of Docker, Kubernetes and systemd. */
#include "internal.h"

#include "cgbench/cpu_limits.h"

struct budget {
    const char *text;
    double cpus, rest; /* the subject's, and the neighbors' */
    bool is_alone;
    const struct row *row; /* has the settings as they were written */
};

#define SET(tool, ...) pairs_set(pool, &r->settings, tool, text_format(pool, __VA_ARGS__))
#define PROVIDED(...) strings_add(pool, &r->conditions, text_format(pool, __VA_ARGS__))
/* What was seen to hold beside a neighbor. */
#define BESIDE(...) (b->is_alone ? (void)0 : PROVIDED(__VA_ARGS__))

static double millicores(double cpus)
{
    return ceil(cpus * 1000 - 1e-6);
}

static void pin(struct pool *pool, const struct budget *b, struct recipe *r)
{
    SET("docker", "--cpuset-cpus %s", b->row->cpuset ?: "");
    SET("kubernetes", "resources: {requests: {cpu: %s}, limits: {cpu: %s}}", b->text, b->text);
    SET("systemd", "AllowedCPUs=%s", b->row->cpuset ?: "");
    BESIDE("The neighbors must be pinned to the other CPUs: a cpuset keeps no one out.");
    PROVIDED("Kubernetes pins only under the static CPU manager policy, in a Guaranteed pod "
             "(memory requests equal to limits too).");
}

static void weigh(struct pool *pool, const struct budget *b, struct recipe *r)
{
    SET("docker", "--cpu-shares %.0f", fmax(b->cpus * SHARES_DEFAULT, SHARES_MIN));
    SET("kubernetes", "resources: {requests: {cpu: %.0fm}}", millicores(b->cpus));
    SET("systemd", "CPUWeight=%.0f", fmin(fmax(b->cpus * WEIGHT_DEFAULT, WEIGHT_MIN), WEIGHT_MAX));
    BESIDE("A weight is relative: the neighbors together must have at most %.0f shares (a weight "
           "of %.0f), and the subject no CPU limit.",
           b->rest * SHARES_DEFAULT, b->rest * WEIGHT_DEFAULT);
    PROVIDED("On cgroup v2, container runtimes convert shares by rules that bend ratios; check "
             "cpu.weight.");
}

static void limit(struct pool *pool, const struct budget *b, struct recipe *r)
{
    const double *values = b->row->values;
    double period_us = fmin(fmax(values[METRIC_PERIOD_US], PERIOD_MIN_US), PERIOD_MAX_US);

    SET("docker", "--cpus %s", b->text);
    SET("kubernetes", "resources: {limits: {cpu: %.0fm}}", millicores(b->cpus));
    SET("systemd", "CPUQuota=%g%%", b->cpus * 100);
    BESIDE("A limit keeps no one out: the neighbors together must be limited to the other %g CPUs.",
           b->rest);
    BESIDE("It had the same weight as its neighbors together. In Kubernetes the request sets the "
           "weight, and defaults to the limit; with a smaller request than theirs, expect a longer "
           "tail.");
    if (period_us != PERIOD_DEFAULT_US) {
        SET("docker", "--cpu-period %.0f --cpu-quota %.0f", period_us, values[METRIC_QUOTA_US]);
        SET("systemd", "CPUQuota=%g%% CPUQuotaPeriodSec=%s", b->cpus * 100,
            duration_text(pool, (int64_t)period_us * US));
        PROVIDED("In Kubernetes the period is the node's: set the kubelet's cpuCFSQuotaPeriod.");
    }
    if (values[METRIC_BURST_US] > 0)
        PROVIDED("systemd, Docker and Kubernetes cannot set burst: write %.0f to cpu.max.burst "
                 "(v1: cpu.cfs_burst_us) yourself.",
                 values[METRIC_BURST_US]);
}

struct recipe recipe_for(struct pool *pool, const struct record *record,
                         const struct record_case *c)
{
    static void (*const tell[MECHANISMS])(struct pool *, const struct budget *,
                                          struct recipe *) = {pin, weigh, limit};
    struct budget budget = {.text = c->budget,
                            .row = &record->trials[c->trials[0]].rows[c->roles[ROLE_LIMITED]]};
    struct recipe recipe = {0};

    budget.cpus = number_or_nan(budget.text);
    budget.rest = number_or_nan(record_fact(record, "cpus")) - budget.cpus;
    budget.is_alone = c->roles[ROLE_NEIGHBOR] == NOT_FOUND;
    if (budget.is_alone)
        strings_add(pool, &recipe.conditions,
                    "It was measured without a neighbor, so it says nothing about a busy host.");
    tell[c->mechanism](pool, &budget, &recipe);
    return recipe;
}
