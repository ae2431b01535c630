/* Weights against a neighbor: for one victim, and as one plan for a whole node. docs/nodes.md
 * states these rules. */
#include "internal.h"

#include "cgbench/file.h"

#include <math.h>

#define OUTWEIGHS 10    /* so many times a neighbor's weight makes it give way */
#define IDLE_WEIGHT 0.3 /* that the kernel gives a group with cpu.idle */
#define MOSTLY 0.8
#define NEVER_SLEEPS 0.95 /* of the time, a thread runs or waits for a CPU */
#define BUSY 0.9          /* of a node's CPUs */

static double round_up(double weight)
{
    double step = fmax(pow(10, floor(log10(weight))) / 2, 1);

    return ceil(weight / step - 1e-9) * step;
}

/* In a pod a weight is a request: at most its limit, and half of the node. */
static double most_weight(const struct diagnosis *d)
{
    double cpus = fmin(diagnosis_host_cpus(d) / 2, cpu_limits_quota(&d->present));

    return group_is_in_kubernetes(d->observation->group) ? floor(cpus * owner_weight_of_a_cpu(d))
                                                         : WEIGHT_MAX;
}

/* Of the groups that its rival is weighed against; 0 if one of them is unknown. */
static double opposing_weight(const struct diagnosis *d)
{
    double sum = 0;

    FOR_EACH (n, d->neighbors, d->neighbor_count) {
        if (!n->side || isnan(n->side_weight))
            return 0;
        sum += text_equal(n->rival, d->neighbors->rival) ? n->side_weight : 0;
    }
    return sum;
}

static void raise_to(struct diagnosis *d, double weight)
{
    const struct other_group *n = d->neighbors;

    weight = fmin(round_up(weight), most_weight(d));
    d->remedy = (struct remedy){.kind = REMEDY_NONE};
    if (weight <= n->rival_weight)
        return;
    /* The kubelet keeps a tier's weight at the sum of its requests, and that of all pods fixed. */
    if (!group_is_a_tier(n->rival))
        d->remedy = (struct remedy){REMEDY_RAISE, n->rival, n->rival_weight, .to = weight};
    else if (n->side && group_is_in_kubernetes(n->side))
        d->remedy = (struct remedy){REMEDY_REQUEST, d->observation->group,
                                    .to = fmax(weight, owner_weight_of_a_cpu(d) / 10)};
}

void remedy_raise(struct diagnosis *d)
{
    const struct other_group *n = d->neighbors;

    if (d->neighbor_count == 0 || !n->rival || isnan(n->rival_weight) || n->rival_weight <= 0)
        return;
    double opposing = opposing_weight(d);

    /* Against a weight that is unknown: its waiting falls about as its own rises. */
    raise_to(d, opposing > 0 ? OUTWEIGHS * opposing : n->rival_weight * fmax(8 * d->waited, 4));
}

/* It takes whatever it gets: its threads hardly sleep. So it is no service, which would suffer for
 * yielding. */
static bool is_greedy(const struct diagnosis *d)
{
    if (d->is_starved)
        return false; /* a service with a backlog does not sleep either */
    if (d->has_brief_threads)
        return d->cpus_used >= MOSTLY;
    return d->is_saturated || d->cpus_used * (1 + amount_or_zero(d->waited)) >=
                                  NEVER_SLEEPS * fmin(d->active_threads, d->cpus);
}

struct crowd_view {
    struct surveyed_group *groups;
    size_t count;
};

/* The culprit behind a neighbor, if it can give way without taking others with it; else NULL. */
static struct diagnosis *able_to_yield(struct crowd_view node, const struct other_group *n)
{
    struct diagnosis *culprit = NULL;

    FOR_EACH (g, node.groups, node.count) {
        const char *path = g->live->observation->group;

        if (!n->side || !n->rival || !(path_below(path, n->side) || path_below(n->group, path)) ||
            g->live->verdict == SAYS_IDLE)
            continue;
        if (!is_greedy(g->live))
            return NULL;
        culprit = path_below(n->group, path) ? g->live : culprit;
    }
    return culprit;
}

/* Whether the weight that counts is of the culprit alone: its own, its container's or its pod's. A
 * slice may hold sshd too. */
static bool is_own_side(const struct diagnosis *culprit, const struct other_group *n)
{
    if (group_is_in_kubernetes(n->side))
        return !group_is_a_tier(n->side) && !group_is_a_tier(n->rival);
    return path_below(n->side, culprit->observation->group) || container_id_in(n->side);
}

/* Returns the weight that it is left with; NAN where no weight of its own counts against the
 * victim. */
static double lower(struct pool *pool, struct diagnosis *culprit, const struct diagnosis *victim,
                    const struct other_group *n)
{
    struct remedy *r = &culprit->remedy;

    if (!is_own_side(culprit, n) || isnan(n->side_weight))
        return NAN;
    if (n->side_is_idle)
        return IDLE_WEIGHT;
    if (r->kind == REMEDY_NONE)
        *r = (struct remedy){REMEDY_LOWER, n->side, n->side_weight, .to = n->side_weight};
    if (n->side_can_idle && owner_takes_idle(pool, culprit, r->group))
        r->kind = REMEDY_IDLE;
    r->to = r->kind == REMEDY_IDLE
                ? IDLE_WEIGHT
                : fmin(r->to, fmax(floor(n->rival_weight / OUTWEIGHS), WEIGHT_MIN));
    /* A victim that keeps up gets its work done already. One that never sleeps may want all that it
     * waits for. */
    if (victim->cpus_used * (1 + victim->waited) >= MOSTLY)
        r->loses_cpus =
            fmin(r->loses_cpus + victim->cpus_used * victim->waited, culprit->cpus_used);
    double left = r->to;

    if (r->to >= r->from)
        *r = (struct remedy){.kind = REMEDY_NONE};
    return left;
}

/* Where no weight can reach: a limit leaves the CPUs free for half of the time. */
static void limit(struct diagnosis *culprit)
{
    if (culprit->remedy.kind == REMEDY_NONE)
        culprit->remedy = (struct remedy){REMEDY_LIMIT, culprit->observation->group,
                                          .to = fmax(number_round(culprit->cpus_used / 2, 1), 0.1)};
    if (culprit->remedy.kind == REMEDY_LIMIT)
        culprit->remedy.loses_cpus = fmax(culprit->cpus_used - culprit->remedy.to, 0);
}

static void plan_victim(struct pool *pool, struct crowd_view node, struct diagnosis *victim)
{
    double left = 0;

    FOR_EACH (n, victim->neighbors, victim->neighbor_count) {
        struct diagnosis *culprit = able_to_yield(node, n);
        double weight = culprit ? lower(pool, culprit, victim, n) : NAN;

        if (culprit && isnan(weight) && victim->remedy.kind == REMEDY_NONE)
            limit(culprit);
        /* Once the worst gives way, a lesser neighbor that sleeps finds a CPU of its own. */
        left += isnan(weight) && n > victim->neighbors ? 0 : weight;
    }
    if (victim->neighbor_count == 0 || isnan(left))
        return;
    victim->remedy = (struct remedy){.kind = REMEDY_BY_CULPRIT};
    if (victim->neighbors->rival_weight < OUTWEIGHS * left)
        raise_to(victim,
                 fmax(OUTWEIGHS * left,
                      group_is_in_kubernetes(victim->observation->group) ? 0 : WEIGHT_DEFAULT));
}

/* Raising is the fewer changes where there are more culprits than victims, and each victim can
 * outweigh them. */
static bool raising_is_simpler(struct crowd_view node)
{
    SCRATCH_POOL(pool);
    struct strings culprits = {0};
    size_t victims = 0;

    FOR_EACH (g, node.groups, node.count) {
        const struct diagnosis *d = g->live;

        if (!d->is_starved)
            continue;
        if (d->remedy.kind != REMEDY_RAISE || d->remedy.to < OUTWEIGHS * opposing_weight(d))
            return false;
        victims++;
        FOR_EACH (n, d->neighbors, d->neighbor_count)
            if (able_to_yield(node, n))
                strings_add_once(&pool, &culprits, n->side);
    }
    return culprits.count > victims;
}

/* The CPUs that its groups wait for in vain, where they are all busy and no one is to give way. */
static double shortage(struct crowd_view node)
{
    double cpus = 0;
    size_t waiting = 0;

    FOR_EACH (g, node.groups, node.count) {
        const struct diagnosis *d = g->live;

        if (remedy_is_of_a_culprit(&d->remedy))
            return NAN;
        if ((d->is_starved || d->verdict == SAYS_FAIR) &&
            d->cpus_used + d->others_cpus >= BUSY * d->cpus) {
            cpus += d->waited * d->cpus_used;
            waiting++;
        }
    }
    return waiting > 1 ? cpus : NAN;
}

double remedies_plan(struct pool *pool, struct surveyed_group *groups, size_t count)
{
    struct crowd_view node = {groups, count};

    if (!raising_is_simpler(node))
        FOR_EACH (g, groups, count)
            if (g->live->is_starved)
                plan_victim(pool, node, g->live);
    FOR_EACH (g, groups, count)
        if (g->live->remedy.kind != REMEDY_NONE)
            diagnosis_tell(g->live);
    return shortage(node);
}
