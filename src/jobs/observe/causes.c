/* Why a live group was slow: every cause, by the time that it cost. docs/observing.md states these
 * rules. */
#include "internal.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

const char *const live_cause_names[LIVE_CAUSES] = {"none",     "throttled", "parent",
                                                   "neighbor", "steal",     "unknown"};

#define OFTEN 0.1      /* throttling beyond this share of periods would explain any waiting */
#define MUCH_WAIT 0.25 /* of the time that it ran */
#define LEAST_WAIT_CPUS 0.02
/* On average. Waits have a long tail, so a p99 then grows by 10 ms or more. */
#define LONG_WAIT_MS 1.5
#define CROWDED 0.2 /* of its CPUs, taken by others */
#define FAIR 0.8    /* of what a neighbor that counts gets */
#define MUCH_STEAL 0.1
enum { MOST_CULPRITS = 5 };

/* Any service that does little at each wake-up waits much for the time that it runs. That harms it
 * only if each wait is long too; and work that piles up makes them so. Releases before 1.3.0 did
 * not count wake-ups. */
bool diagnosis_waits_long(const struct diagnosis *d)
{
    return d->waited > MUCH_WAIT && d->waited * d->cpus_used > LEAST_WAIT_CPUS &&
           (isnan(d->delay_ms) || d->delay_ms >= LONG_WAIT_MS);
}

static void add_loss(struct pool *pool, struct diagnosis *d, struct loss loss)
{
    *PUSH(pool, d->losses, d->loss_count) = loss;
}

static void blame_quota(struct pool *pool, struct diagnosis *d)
{
    double lost_s = 0;

    FOR_EACH (s, d->judged->seconds, d->judged->count)
        lost_s += second_throttled_s(s);
    FOR_EACH (blame, d->blames, d->blame_count)
        lost_s = blame->is_quota ? fmax(blame->wait_s, lost_s) : lost_s;
    d->quota_cause = d->quota_place == QUOTA_ABOVE ? LIVE_PARENT : LIVE_THROTTLED;
    add_loss(pool, d,
             (struct loss){d->quota_cause, d->quota_group, NULL, lost_s > 0 ? lost_s : NAN});
}

/* Leaves in `neighbors` those that are to blame. Without events, they share the waiting as they do
 * the CPUs. */
static void blame_neighbors(struct pool *pool, struct diagnosis *d)
{
    double lost_s = d->waited * d->cpus_used * d->judged_s, sum_s = 0;
    size_t count = 0;

    FOR_EACH (n, d->neighbors, MIN(d->neighbor_count, MOST_CULPRITS)) {
        if (n->cpu_s >= d->neighbors->cpu_s / 5 &&
            (d->blames || n->cpu_s / d->seconds >= d->others_cpus / 20)) {
            sum_s += n->cpu_s;
            count++;
        }
    }
    d->is_starved = true;
    d->neighbor_count = count;
    FOR_EACH (n, d->neighbors, count)
        add_loss(pool, d,
                 (struct loss){LIVE_NEIGHBOR, n->group, n->name ?: n->group,
                               d->blames ? n->cpu_s : lost_s * n->cpu_s / sum_s});
    if (count == 0)
        add_loss(pool, d, (struct loss){LIVE_NEIGHBOR, .lost_s = lost_s});
}

/* A loss of unknown size comes first: it is a quota's, whose time 1.1.0 did not record. */
static int compare_losses(const void *a, const void *b)
{
    const struct loss *x = a, *y = b;
    double first = isnan(x->lost_s) ? INFINITY : x->lost_s,
           second = isnan(y->lost_s) ? INFINITY : y->lost_s;

    return (first < second) - (first > second);
}

static enum saying rank_losses(struct pool *pool, struct diagnosis *d)
{
    qsort(d->losses, d->loss_count, sizeof(*d->losses), compare_losses);
    d->cause = d->losses->cause;
    FOR_EACH (loss, d->losses, d->loss_count)
        if (loss->cause == d->cause && loss->culprit)
            strings_add(pool, &d->culprits, loss->culprit);
    if (d->cause == LIVE_STEAL)
        return SAYS_STEAL;
    if (d->cause == LIVE_NEIGHBOR)
        return d->neighbor_count ? SAYS_NEIGHBOR : SAYS_UNSEEN_NEIGHBOR;
    if (d->quota_place != QUOTA_OWN)
        return d->quota_place == QUOTA_ABOVE ? SAYS_PARENT : SAYS_CHILD;
    return d->judged + 1 == d->stretches + d->stretch_count ? SAYS_THROTTLED : SAYS_WAS_THROTTLED;
}

static enum saying find_verdict(struct pool *pool, struct diagnosis *d)
{
    bool waits = diagnosis_waits_long(d),
         is_crowded = d->others_cpus > CROWDED * d->cpus || (d->blames && waits),
         has_its_share = d->cpus_used >= FAIR * fmin(d->neighbor_cpus, d->others_cpus),
         yields = d->neighbor_count && d->neighbors->rival_is_idle;

    d->cause = LIVE_UNKNOWN;
    if (d->sampled_s < SHORTEST_S)
        return SAYS_SHORT;
    if (d->cpus_used < IDLE_CPUS && !waits) {
        d->cause = LIVE_NONE;
        return SAYS_IDLE;
    }
    if (d->unreadable && (waits || isnan(d->waited)) && d->quota_hit <= fmax(OFTEN, d->aim))
        return SAYS_UNREADABLE;
    if (d->quota_hit > d->aim)
        blame_quota(pool, d);
    if (waits && is_crowded && !has_its_share && !yields && !d->unreadable &&
        d->stolen < d->others_cpus / d->cpus)
        blame_neighbors(pool, d);
    if (d->stolen > MUCH_STEAL)
        add_loss(pool, d,
                 (struct loss){LIVE_STEAL, .lost_s = d->stolen * d->cpus_used * d->judged_s});
    if (d->loss_count)
        return rank_losses(pool, d);
    if (isnan(d->waited) && is_crowded && !yields)
        return d->has_brief_threads ? SAYS_BRIEF_THREADS : SAYS_NO_WAITS;
    if (waits && d->cpus_used > (1 - CROWDED) * d->cpus)
        return SAYS_FULL;
    d->cause = LIVE_NONE;
    if (waits && is_crowded)
        return yields ? SAYS_YIELDS : SAYS_FAIR;
    return SAYS_NONE;
}

void causes_find(struct pool *pool, struct diagnosis *d)
{
    d->verdict = find_verdict(pool, d);
}
