/* A try's answer: what to do, what that does on each node, and what it costs the neighbor. */
#include "internal.h"

#include <math.h>
#include <string.h>

#define NOTICEABLE_CPUS 0.01
#define TWICE 2

/* "drop the limit and raise the request to 0.5 CPUs" */
static const char *change_text(struct pool *pool, const struct try_answer *answer,
                               const struct setting *s)
{
    const struct cpu_limits *from = &answer->settings->limits, *to = &s->limits;
    bool is_pod = answer->analysis->record->question.tool == TOOL_KUBERNETES;
    double limit = cpu_limits_quota(to),
           request = number_round((double)to->shares / SHARES_DEFAULT, 2);
    const char *weight = is_pod ? "request" : "weight";
    struct strings parts = {0};

    if (limit != cpu_limits_quota(from))
        strings_add(pool, &parts,
                    isinf(limit)
                        ? "drop the limit"
                        : text_format(pool, "set the limit to %g CPU%s", limit, plural(limit)));
    if (to->shares != from->shares)
        strings_add(pool, &parts,
                    to->shares <= SHARES_MIN ? text_format(pool, "drop the %s", weight)
                                             : text_format(pool, "set the %s to %g CPU%s", weight,
                                                           request, plural(request)));
    return parts.count ? list_text(pool, &parts) : text_format(pool, "use %s", s->label);
}

static const char *figure_text(struct pool *pool, const struct showing_on_node *on)
{
    return text_format(pool, "%s%s", on->is_overloaded ? "over " : "",
                       number_rounded(pool, on->value) ?: "unknown");
}

static const char *node_text(struct pool *pool, const struct try_answer *answer,
                             const struct setting *s, enum node_load node)
{
    const struct showing_on_node *today = &answer->settings->on[node], *own = &s->on[node];
    const struct estimate *e = own->versus;
    struct metric_descriptor metric = metric_of(answer->analysis->record, try_metric(answer));
    const char *unit = metric.unit ? text_format(pool, " %s", metric.unit) : "",
               *name = text_equal(metric.name, metric_names[METRIC_REAL_S]) ? "the time"
                       : metric_is_percentile(metric.name)
                           ? text_slice(pool, metric.name, strcspn(metric.name, "_"))
                           : metric.name;

    if (!e || isnan(today->value) || isnan(own->value))
        return "there is nothing to compare, for lack of good trials";
    if (today->is_overloaded && own->is_overloaded)
        return "both settings are overloaded";
    if (estimate_is_clear(e))
        return text_format(pool, "%s goes from %s to %s%s", name, figure_text(pool, today),
                           figure_text(pool, own), unit);
    if (e->effect == EFFECT_SAME || e->is_no_worse)
        return "it does no harm";
    return text_format(pool, "the difference is undecided (%s%s today, %s then)",
                       figure_text(pool, today), unit, figure_text(pool, own));
}

/* The node on which it is better comes first. */
static const char *nodes_text(struct pool *pool, const struct try_answer *answer,
                              const struct setting *s)
{
    static const char *const names[NODES] = {"an idle", "a full"};
    const struct estimate *idle = s->on[NODE_IDLE].versus, *full = s->on[NODE_FULL].versus;
    enum node_load first = idle && full && !estimate_is_clear(idle) && estimate_is_clear(full)
                               ? NODE_FULL
                               : NODE_IDLE,
                   second = first == NODE_IDLE ? NODE_FULL : NODE_IDLE;

    return text_format(pool, "on %s node %s, and on %s one %s", names[first],
                       node_text(pool, answer, s, first), names[second],
                       node_text(pool, answer, s, second));
}

static void tell_cost(const struct setting *s, struct findings *out)
{
    if (s->on[NODE_FULL].is_overloaded)
        findings_add(
            out, "needs-a-request", RANK_EXPLAINS,
            "On a full node it gets too little CPU either way: --try a larger request too.");
    else if (s->neighbor_lost_cpus >= NOTICEABLE_CPUS)
        findings_add(out, "neighbor-loses", RANK_COSTS,
                     "On a full node the neighbor loses %.2f CPUs.", s->neighbor_lost_cpus);
    else if (!isnan(s->neighbor_lost_cpus))
        findings_add(out, "neighbor-keeps", RANK_COSTS, "The neighbor loses nothing.");
}

/* Where no change helps, the counters may still tell what would. */
static bool tell_neighbor(const struct setting *today, struct findings *out)
{
    const struct showing_on_node *idle = &today->on[NODE_IDLE], *full = &today->on[NODE_FULL];
    bool is_plain = full->throttled_percent < 1 && full->value > TWICE * idle->value;

    if (is_plain)
        findings_add(out, "needs-a-request", RANK_EXPLAINS,
                     "On a full node today's limit does not throttle, so the neighbor is what "
                     "slows it: --try a larger request.");
    return is_plain;
}

void try_find(const struct try_answer *answer, struct findings *out)
{
    struct pool *pool = out->pool;
    const struct setting *s = try_foremost(answer);
    const char *change = change_text(pool, answer, s), *nodes = nodes_text(pool, answer, s);

    if (answer->chosen == s) {
        findings_add(out, "change", RANK_LEADS, "%s: %s.", text_capitalized(pool, change), nodes);
        tell_cost(s, out);
    } else if (answer->chosen) {
        findings_add(out, "keep", RANK_LEADS, "Keep today's settings. If you %s, %s.", change,
                     nodes);
    } else if (s->worth == WORTH_MIXED) {
        findings_add(out, "trade-off", RANK_LEADS,
                     "It depends on how full your nodes are. If you %s, %s.", change, nodes);
    } else {
        findings_add(out, "no-choice", RANK_LEADS, "No change is shown to help. If you %s, %s.",
                     change, nodes);
    }
    if (answer->chosen != s &&
        metric_of(answer->analysis->record, try_metric(answer)).better == BETTER_LOWER &&
        tell_neighbor(answer->settings, out))
        return;
    FOR_EACH (on, s->on, NODES) {
        const struct estimate *e = on->versus;

        if (e && e->obstacle && !estimate_is_overloaded(e) &&
            (!answer->chosen || !obstacle_is_noise(e->obstacle))) {
            findings_add(out, "open", RANK_EXPLAINS, "On the %s node, %s.",
                         on == s->on ? "idle" : "full", obstacle_text(pool, e, NAN));
            return;
        }
    }
}
