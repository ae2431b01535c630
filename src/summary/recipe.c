/* The settings of a case to paste, and what they hold under. */
#include "internal.h"

#include "cgbench/cpulist.h"

#include <math.h>
#include <sys/param.h>

#define ROUNDED_WEIGHTS 0.1

static int64_t whole(double value)
{
    return llround(fmin(amount_or_zero(value), 1e12));
}

static double weight_of(const struct row *row)
{
    return isnan(row->values[METRIC_SHARES]) ? row->values[METRIC_WEIGHT]
                                             : row->values[METRIC_SHARES];
}

/* Whether the settings stand for the budget, as a sweep's do. A file may give any others. */
static bool follows_budget(const struct record *record, const struct record_case *c)
{
    const struct row *rows = record->trials[c->trials[0]].rows;
    size_t own = c->roles[ROLE_LIMITED], neighbor = c->roles[ROLE_NEIGHBOR];

    if (record->question.vary || !c->budget)
        return false;
    if (record->question.tool || own == NOT_FOUND || neighbor == NOT_FOUND ||
        isnan(weight_of(&rows[own])))
        return true;
    return c->mechanism == MECHANISM_SHARE &&
           number_within(weight_of(&rows[own]) / weight_of(&rows[neighbor]) *
                             (record_room(record, c) - c->rung) / c->rung,
                         1 - ROUNDED_WEIGHTS, 1 + ROUNDED_WEIGHTS);
}

struct cpu_limits case_limits(const struct record *record, const struct record_case *c,
                              size_t tenant)
{
    const struct row *row = &record->trials[c->trials[0]].rows[tenant];
    const double *v = row->values;
    struct cpu_limits l = {.shares = c->tenants[tenant].shares ?: whole(v[METRIC_SHARES])
                                         ?: shares_from_weight(whole(v[METRIC_WEIGHT])),
                           .quota_us = whole(v[METRIC_QUOTA_US]),
                           .period_us = MAX(whole(v[METRIC_PERIOD_US]), 1),
                           .burst_us = whole(v[METRIC_BURST_US])};

    /* Where one tenant is pinned, the others have a cpuset that is none of theirs. */
    if (record->question.vary || !c->budget ? c->tenants[tenant].is_pinned
                                            : c->mechanism == MECHANISM_CPUSET) {
        l.cpuset = row->cpuset;
        l.mems = c->tenants[tenant].mems;
    }
    l.weight = whole(v[METRIC_WEIGHT]) ?: c->tenants[tenant].weight ?: weight_from_shares(l.shares);
    if (l.shares &&
        follows_budget(record, c)) { /* a portion is relative, so it takes each tool's scale */
        l.shares = MAX(whole(c->rung * SHARES_DEFAULT), SHARES_MIN);
        l.weight = MIN(MAX(whole(c->rung * WEIGHT_DEFAULT), WEIGHT_MIN), WEIGHT_MAX);
    }
    return l;
}

/* What was seen to hold beside a neighbor. */
static void add_neighbors(struct recipe *recipe, const struct record_case *c, double rest)
{
    if (c->mechanism == MECHANISM_CPUSET)
        recipe_provide(
            recipe, TOOL_NONE,
            "The neighbors must be pinned to the other CPUs: a cpuset keeps no one out.");
    else if (c->mechanism == MECHANISM_QUOTA)
        recipe_provide(
            recipe, TOOL_NONE,
            "A limit keeps no one out: the neighbors together must be limited to %s%g CPU%s.",
            isinf(c->allowance) ? "the other " : "", rest, plural(rest));
    else if (recipe->tool == TOOL_KUBERNETES)
        recipe_provide(
            recipe, TOOL_NONE,
            "A request is relative: the neighbors together must request at most %.0fm, and "
            "it must have no CPU limit.",
            millicores_above(rest));
    else
        recipe_provide(
            recipe, TOOL_NONE,
            "A weight is relative: the neighbors together must have at most %.0f shares (a "
            "weight of %.0f), and it must have no CPU limit.",
            rest * SHARES_DEFAULT, rest * WEIGHT_DEFAULT);
    if (c->mechanism == MECHANISM_QUOTA && !recipe->tool)
        recipe_provide(
            recipe, TOOL_NONE,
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
    struct recipe recipe = {.pool = pool, .tool = record->question.tool};
    size_t tenant = record->question.vary ? varied_tenant(record, c) : c->roles[ROLE_LIMITED];
    struct cpu_limits limits =
        tenant == NOT_FOUND ? (struct cpu_limits){0} : case_limits(record, c, tenant);

    if (!cpu_limits_features(&limits))
        return recipe;
    if (!follows_budget(record, c))
        recipe_provide(&recipe, TOOL_NONE,
                       "These are the settings of %s, beside the other tenants of the file.",
                       c->tenants[tenant].name);
    else if (c->roles[ROLE_NEIGHBOR] == NOT_FOUND)
        recipe_provide(&recipe, TOOL_NONE,
                       "It was measured without a neighbor, so it says nothing about a busy host.");
    else
        add_neighbors(&recipe, c, fmin(record_room(record, c) - c->rung, c->allowance));
    if (record->question.vary && limits.quota_us && !limits.shares)
        recipe_provide(
            &recipe, TOOL_KUBERNETES,
            "The Kubernetes setting is not what ran: there a limit also sets the weight.");
    if (limits.shares && !limits.quota_us && recipe.tool != TOOL_SYSTEMD)
        recipe_provide(
            &recipe, TOOL_NONE,
            "On cgroup v2, container runtimes convert shares by rules that bend ratios; check "
            "cpu.weight.");
    recipe_spell(&recipe, &limits, text_ends(record_fact(record, "cgroup") ?: "", "v1") ? 1 : 2);
    return recipe;
}
