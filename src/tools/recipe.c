/* The one speller of settings in other tools' words. */
#include "cgbench/recipe.h"

#include "cgbench/cpulist.h"
#include "cgbench/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#define ADD(text, ...) ((text) = text_join(pool, text, " ", text_format(pool, __VA_ARGS__)))

void recipe_provide(struct recipe *recipe, enum tool about, const char *format, ...)
{
    va_list args;

    if (about && recipe->tool && recipe->tool != about)
        return;
    va_start(args, format);
    strings_add(recipe->pool, &recipe->conditions, text_vformat(recipe->pool, format, args));
    va_end(args);
}

double millicores_above(double cpus)
{
    return ceil(cpus * 1000 - 1e-6);
}

static const char *for_docker(struct pool *pool, const struct cpu_limits *l)
{
    const char *text = "";

    if (l->cpuset)
        ADD(text, "--cpuset-cpus %s", l->cpuset);
    if (l->mems)
        ADD(text, "--cpuset-mems %s", l->mems);
    if (l->shares)
        ADD(text, "--cpu-shares %" PRId64, l->shares);
    if (l->quota_us && l->period_us == PERIOD_DEFAULT_US)
        ADD(text, "--cpus %g", cpu_limits_quota(l));
    else if (l->quota_us)
        ADD(text, "--cpu-period %" PRId64 " --cpu-quota %" PRId64, l->period_us, l->quota_us);
    return text;
}

static const char *for_kubernetes(struct pool *pool, const struct cpu_limits *l)
{
    struct cpulist cpus = cpulist_of(l->cpuset);
    /* The least request that gives these shares; a round one where it gives them to within one. */
    double exact = (double)l->shares * 1000 / SHARES_DEFAULT,
           request =
               fabs(exact - 10 * round(exact / 10)) < 1 ? 10 * round(exact / 10) : ceil(exact);

    if (l->cpuset)
        return text_format(pool, "resources: {requests: {cpu: %1$d}, limits: {cpu: %1$d}}",
                           cpulist_count(&cpus));
    return text_format(
        pool, "resources: {%s}",
        text_join(pool, l->shares ? text_format(pool, "requests: {cpu: %.0fm}", request) : "", ", ",
                  l->quota_us ? text_format(pool, "limits: {cpu: %.0fm}",
                                            millicores_above(cpu_limits_quota(l)))
                              : ""));
}

static const char *for_systemd(struct pool *pool, const struct cpu_limits *l)
{
    const char *text = "";

    if (l->cpuset)
        ADD(text, "AllowedCPUs=%s", l->cpuset);
    if (l->mems)
        ADD(text, "AllowedMemoryNodes=%s", l->mems);
    if (l->idle)
        ADD(text, "CPUWeight=idle");
    if (l->shares)
        ADD(text, "CPUWeight=%" PRId64, l->weight);
    if (l->quota_us)
        ADD(text, "CPUQuota=%s%%", number_text(pool, percent_for_systemd(cpu_limits_quota(l))));
    if (l->quota_us && l->period_us != PERIOD_DEFAULT_US)
        ADD(text, "CPUQuotaPeriodSec=%s", duration_text(pool, l->period_us * US));
    return text;
}

void recipe_spell(struct recipe *recipe, const struct cpu_limits *l, int version)
{
    const char *settings[TOOL_COUNT] = {NULL, for_docker(recipe->pool, l),
                                        for_kubernetes(recipe->pool, l),
                                        for_systemd(recipe->pool, l)};
    double cpus = cpu_limits_quota(l);

    for (enum tool tool = TOOL_DOCKER; tool < TOOL_COUNT; tool++)
        if (!recipe->tool || recipe->tool == tool)
            pairs_set(recipe->pool, &recipe->settings, tool_names[tool], settings[tool]);
    if (l->cpuset)
        recipe_provide(
            recipe, TOOL_KUBERNETES,
            "Kubernetes pins only under the static CPU manager policy, in a Guaranteed pod "
            "(memory requests equal to limits too).");
    if (l->cpuset && version == 1)
        recipe_provide(
            recipe, TOOL_SYSTEMD,
            "On cgroup v1, as here, systemd's AllowedCPUs= does nothing; use CPUAffinity=%s.",
            l->cpuset);
    if (l->quota_us && l->period_us != PERIOD_DEFAULT_US)
        recipe_provide(
            recipe, TOOL_KUBERNETES,
            "In Kubernetes the period is the node's: the kubelet's cpuCFSQuotaPeriod, behind "
            "the feature gate CustomCPUCFSQuotaPeriod.");
    if (l->quota_us && millicores_above(cpus) - cpus * 1000 > 1e-6)
        recipe_provide(recipe, TOOL_NONE,
                       "Kubernetes takes whole millicores and CPUQuota= two decimals, so those are "
                       "rounded up from the %g CPUs that ran.",
                       cpus);
    if (l->burst_us)
        recipe_provide(recipe, TOOL_NONE,
                       "systemd, Docker and Kubernetes cannot set burst: write %" PRId64
                       " to cpu.max.burst (v1: cpu.cfs_burst_us) yourself.",
                       l->burst_us);
}
