/* CPU settings in the words of Docker, Kubernetes and systemd, with what they hold under. */
#include "internal.h"

#include "cgbench/cpulist.h"

#include <inttypes.h>

struct writer {
    struct pool *pool;
    enum tool tool; /* TOOL_NONE: all */
    struct recipe recipe;
};

#define ADD(text, ...) ((text) = text_join(pool, text, " ", text_format(pool, __VA_ARGS__)))
#define PROVIDED(w, about, ...)                                                                    \
    ((about) && (w)->tool && (w)->tool != (about)                                                  \
         ? (void)0                                                                                 \
         : strings_add((w)->pool, &(w)->recipe.conditions, text_format((w)->pool, __VA_ARGS__)))

static double millicores(double cpus)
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
                  l->quota_us
                      ? text_format(pool, "limits: {cpu: %.0fm}", millicores(cpu_limits_quota(l)))
                      : ""));
}

static const char *for_systemd(struct pool *pool, const struct cpu_limits *l)
{
    const char *text = "";

    if (l->cpuset)
        ADD(text, "AllowedCPUs=%s", l->cpuset);
    if (l->mems)
        ADD(text, "AllowedMemoryNodes=%s", l->mems);
    if (l->shares)
        ADD(text, "CPUWeight=%" PRId64, l->weight);
    if (l->quota_us)
        ADD(text, "CPUQuota=%s%%", number_text(pool, percent_for_systemd(cpu_limits_quota(l))));
    if (l->quota_us && l->period_us != PERIOD_DEFAULT_US)
        ADD(text, "CPUQuotaPeriodSec=%s", duration_text(pool, l->period_us * US));
    return text;
}

static void spell(struct writer *w, const struct cpu_limits *l, int version)
{
    const char *settings[TOOL_COUNT] = {NULL, for_docker(w->pool, l), for_kubernetes(w->pool, l),
                                        for_systemd(w->pool, l)};
    double cpus = cpu_limits_quota(l);

    for (enum tool tool = TOOL_DOCKER; tool < TOOL_COUNT; tool++)
        if (!w->tool || w->tool == tool)
            pairs_set(w->pool, &w->recipe.settings, tool_names[tool], settings[tool]);
    if (l->cpuset)
        PROVIDED(w, TOOL_KUBERNETES,
                 "Kubernetes pins only under the static CPU manager policy, in a Guaranteed pod "
                 "(memory requests equal to limits too).");
    if (l->cpuset && version == 1)
        PROVIDED(w, TOOL_SYSTEMD,
                 "On cgroup v1, as here, systemd's AllowedCPUs= does nothing; use CPUAffinity=%s.",
                 l->cpuset);
    if (l->quota_us && l->period_us != PERIOD_DEFAULT_US)
        PROVIDED(w, TOOL_KUBERNETES,
                 "In Kubernetes the period is the node's: the kubelet's cpuCFSQuotaPeriod, behind "
                 "the feature gate CustomCPUCFSQuotaPeriod.");
    if (l->quota_us && millicores(cpus) - cpus * 1000 > 1e-6)
        PROVIDED(w, TOOL_NONE,
                 "Kubernetes takes whole millicores and CPUQuota= two decimals, so those are "
                 "rounded up from the %g CPUs that ran.",
                 cpus);
    if (l->burst_us)
        PROVIDED(w, TOOL_NONE,
                 "systemd, Docker and Kubernetes cannot set burst: write %" PRId64
                 " to cpu.max.burst (v1: cpu.cfs_burst_us) yourself.",
                 l->burst_us);
}

struct recipe recipe_spell(struct pool *pool, const struct cpu_limits *limits, int cgroup_version)
{
    struct writer w = {.pool = pool, .tool = TOOL_NONE};

    spell(&w, limits, cgroup_version);
    return w.recipe;
}

static int64_t whole(double value)
{
    return llround(fmin(fmax(value, 0), 1e12));
}

static struct cpu_limits limits_of(const struct record *record, const struct record_case *c,
                                   size_t tenant)
{
    const struct row *row = &record->trials[c->trials[0]].rows[tenant];
    const double *v = row->values;
    struct cpu_limits l = {.shares = whole(v[METRIC_SHARES])
                                         ?: shares_from_weight(whole(v[METRIC_WEIGHT])),
                           .quota_us = whole(v[METRIC_QUOTA_US]),
                           .period_us = MAX(whole(v[METRIC_PERIOD_US]), 1),
                           .burst_us = whole(v[METRIC_BURST_US])};

    /* Where one tenant is pinned, the others have a cpuset that is none of theirs. */
    if (record->question.vary ? c->tenants[tenant].is_pinned : c->mechanism == MECHANISM_CPUSET) {
        l.cpuset = row->cpuset;
        l.mems = c->tenants[tenant].mems;
    }
    l.weight = whole(v[METRIC_WEIGHT]) ?: weight_from_shares(l.shares);
    if (l.shares &&
        !record->question.vary) { /* a portion is relative, so it takes each tool's scale */
        l.shares = MAX(whole(c->rung * SHARES_DEFAULT), SHARES_MIN);
        l.weight = MIN(MAX(whole(c->rung * WEIGHT_DEFAULT), WEIGHT_MIN), WEIGHT_MAX);
    }
    return l;
}

/* What was seen to hold beside a neighbor. */
static void add_neighbors(struct writer *w, const struct record_case *c, double rest)
{
    if (c->mechanism == MECHANISM_CPUSET)
        PROVIDED(w, TOOL_NONE,
                 "The neighbors must be pinned to the other CPUs: a cpuset keeps no one out.");
    else if (c->mechanism == MECHANISM_QUOTA)
        PROVIDED(w, TOOL_NONE,
                 "A limit keeps no one out: the neighbors together must be limited to the other %g "
                 "CPUs.",
                 rest);
    else if (w->tool == TOOL_KUBERNETES)
        PROVIDED(w, TOOL_NONE,
                 "A request is relative: the neighbors together must request at most %.0fm, and "
                 "the subject have no CPU limit.",
                 millicores(rest));
    else
        PROVIDED(w, TOOL_NONE,
                 "A weight is relative: the neighbors together must have at most %.0f shares (a "
                 "weight of %.0f), and the subject no CPU limit.",
                 rest * SHARES_DEFAULT, rest * WEIGHT_DEFAULT);
    if (c->mechanism == MECHANISM_QUOTA && !w->tool)
        PROVIDED(w, TOOL_NONE,
                 "The Kubernetes setting is not what ran: there a limit also sets the weight, here "
                 "%g to the neighbors' %g, and they ran with equal weights. Measure it with --as "
                 "kubernetes.",
                 c->rung, rest);
}

/* The one tenant whose settings change along the ladder, or NOT_FOUND. */
static size_t varied_tenant(const struct record *record, const struct record_case *c)
{
    SCRATCH_POOL(pool);
    const char *key = question_key(&pool, &record->question, &c->parameters, 1 << VARIES_BUDGET);
    size_t varied = NOT_FOUND;

    FOR_EACH (other, record->cases, record->case_count) {
        if (other->tenant_count != c->tenant_count ||
            !text_equal(key, question_key(&pool, &record->question, &other->parameters,
                                          1 << VARIES_BUDGET)))
            continue;
        for (size_t t = 0; t < c->tenant_count; t++) {
            if (text_equal(c->tenants[t].setup, other->tenants[t].setup) ||
                t == c->roles[ROLE_NEIGHBOR])
                continue;
            if (varied != NOT_FOUND && varied != t)
                return NOT_FOUND;
            varied = t;
        }
    }
    return varied;
}

struct recipe recipe_for(struct pool *pool, const struct record *record,
                         const struct record_case *c)
{
    struct writer w = {.pool = pool, .tool = record->question.tool};
    size_t tenant = record->question.vary ? varied_tenant(record, c) : c->roles[ROLE_LIMITED];
    struct cpu_limits limits =
        tenant == NOT_FOUND ? (struct cpu_limits){0} : limits_of(record, c, tenant);

    if (!cpu_limits_features(&limits))
        return w.recipe;
    if (record->question.vary)
        PROVIDED(&w, TOOL_NONE,
                 "These are the settings of %s, beside the other tenants of the file.",
                 c->tenants[tenant].name);
    else if (c->roles[ROLE_NEIGHBOR] == NOT_FOUND)
        PROVIDED(&w, TOOL_NONE,
                 "It was measured without a neighbor, so it says nothing about a busy host.");
    else
        add_neighbors(&w, c, record_room(record, c) - c->rung);
    if (record->question.vary && limits.quota_us && !limits.shares)
        PROVIDED(&w, TOOL_KUBERNETES,
                 "The Kubernetes setting is not what ran: there a limit also sets the weight.");
    if (limits.shares && !limits.quota_us && w.tool != TOOL_SYSTEMD)
        PROVIDED(&w, TOOL_NONE,
                 "On cgroup v2, container runtimes convert shares by rules that bend ratios; check "
                 "cpu.weight.");
    spell(&w, &limits, text_ends(record_fact(record, "cgroup") ?: "", "v1") ? 1 : 2);
    return w.recipe;
}

void recipe_add(struct report *report, const struct recipe *recipe)
{
    static const struct pair labels[] = {
        {"docker", "Docker:"}, {"kubernetes", "Kubernetes:"}, {"systemd", "systemd:"}};

    FOR_EACH (setting, recipe->settings.items, recipe->settings.count)
        report_add(report, BLOCK_CODE, "%-11s %s",
                   ((const struct pair *)LOOKUP(setting->name, labels))->value, setting->value);
    report_add_items(report, NULL, &recipe->conditions);
}
