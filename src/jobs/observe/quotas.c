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

/* Its own quota and those above it, as last seen; and the smallest of the latter. */
static void find_caps(struct pool *pool, struct diagnosis *d)
{
    const struct second *last = NULL;

    FOR_EACH (s, d->judged->seconds, d->judged->count)
        last = second_is_whole(s) ? s : last;
    if (!last)
        return;
    if (last->own.quota_us && last->own.group)
        *PUSH(pool, d->caps, d->cap_count) = last->own;
    FOR_EACH (parent, last->parents, last->parent_count) {
        if (!parent->quota_us)
            continue;
        *PUSH(pool, d->caps, d->cap_count) = *parent;
        if (!d->cap.quota_us || throttling_cpus(parent) < throttling_cpus(&d->cap))
            d->cap = *parent;
    }
}

bool second_is_throttled(const struct second *s)
{
    bool is_throttled = s->own.throttled > 0;

    FOR_EACH (parent, s->parents, s->parent_count)
        is_throttled = is_throttled || parent->throttled > 0;
    FOR_EACH (child, s->children, s->child_count)
        is_throttled = is_throttled || child->throttled > 0;
    return is_throttled;
}

double second_throttled_s(const struct second *s)
{
    double most = amount_or_zero(s->own.throttled_s), below = 0;

    FOR_EACH (parent, s->parents, s->parent_count)
        most = fmax(most, parent->throttled_s);
    FOR_EACH (child, s->children, s->child_count)
        below += amount_or_zero(child->throttled_s);
    return fmax(most, below);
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
    find_caps(pool, d);
}
