/* Which of the quotas of a live group, above it and below it throttled most. */
#include "internal.h"

#include <math.h>

#define ALONE 0.95 /* of all the use under a quota */

static void add_throttling(struct throttling *sum, const struct throttling *more,
                           struct diagnosis *d)
{
    d->unreadable = more->group && isnan(more->periods) ? more->group : d->unreadable;
    *sum = (struct throttling){more->group,
                               more->quota_us,
                               more->period_us,
                               more->burst_us,
                               sum->periods + amount_or_zero(more->periods),
                               sum->throttled + amount_or_zero(more->throttled),
                               0,
                               sum->used_s + more->used_s};
}

/* Of the groups above it, or of those below. */
static struct throttling most_throttled(struct pool *pool, struct diagnosis *d, bool is_below)
{
    struct throttling *sums = NULL, most = {0};
    struct name_index by_group = {0};
    size_t count = 0;

    FOR_EACH (s, d->judged->seconds, d->judged->count) {
        const struct throttling *groups = is_below ? s->children : s->parents;

        for (size_t i = 0; i < (is_below ? s->child_count : s->parent_count); i++) {
            if (!sums || name_index_find(&by_group, groups[i].group) == NOT_FOUND) {
                name_index_add(pool, &by_group, groups[i].group, count);
                PUSH(pool, sums, count)->group = groups[i].group;
            }
            add_throttling(&sums[name_index_find(&by_group, groups[i].group)], &groups[i], d);
        }
    }
    FOR_EACH (sum, sums, count)
        most = throttling_share(sum) > throttling_share(&most) ? *sum : most;
    return most;
}

/* Podman and the kubelet give a container's quota to the group around it too. Chance decides which
 * of the two throttles more. Unless others draw on the outer one, they are one limit: the inner. */
static bool join_repeated_quota(const struct throttling *outer, struct throttling *inner)
{
    if (throttling_cpus(inner) != throttling_cpus(outer) || isnan(inner->used_s + outer->used_s) ||
        inner->used_s < ALONE * outer->used_s)
        return false;
    if (throttling_share(outer) > throttling_share(inner)) {
        inner->periods = outer->periods;
        inner->throttled = outer->throttled;
    }
    return true;
}

/* The smallest quota above it, as last seen. */
static struct throttling find_cap(const struct limit_stretch *judged)
{
    const struct second *last = NULL;
    struct throttling cap = {0};

    FOR_EACH (s, judged->seconds, judged->count)
        last = second_is_whole(s) ? s : last;
    if (!last)
        return cap;
    FOR_EACH (parent, last->parents, last->parent_count)
        if (parent->quota_us && (!cap.quota_us || throttling_cpus(parent) < throttling_cpus(&cap)))
            cap = *parent;
    return cap;
}

void quotas_judge(struct pool *pool, struct diagnosis *d)
{
    struct throttling own = {0};

    FOR_EACH (s, d->judged->seconds, d->judged->count)
        if (second_is_whole(s))
            add_throttling(&own, &s->own, d);
    struct throttling parent = most_throttled(pool, d, false),
                      child = most_throttled(pool, d, true);

    join_repeated_quota(&parent, &own);
    bool repeats_child = join_repeated_quota(&own, &child),
         is_above = throttling_share(&parent) > throttling_share(&own);
    d->binding = is_above ? parent : own;
    d->quota_place = is_above ? QUOTA_ABOVE : QUOTA_OWN;
    if (throttling_share(&child) > throttling_share(&d->binding) || (repeats_child && !is_above)) {
        d->binding = child;
        d->quota_place = QUOTA_BELOW;
    }
    d->quota_group = d->quota_place == QUOTA_OWN ? d->observation->group : d->binding.group;
    d->quota_hit = throttling_share(&d->binding);
    d->throttled =
        own.periods > 0 || (own.quota_us && !d->unreadable) ? throttling_share(&own) : NAN;

    const struct throttling *last = d->stretches ? &d->stretches[d->stretch_count - 1].own : &own;
    d->present = (struct cpu_limits){
        .quota_us = last->quota_us, .period_us = last->period_us, .burst_us = last->burst_us};
    d->cap = find_cap(d->judged);
}
