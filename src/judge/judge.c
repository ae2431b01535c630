/* The one judge. Every verdict says that the truth lies in some zone, and stands only if the
 * evidence, the whole interval and the latest rounds all agree. */
#include "internal.h"

#include <math.h>
#include <sys/param.h>

const char *const effect_names[] = {"undecided", "better", "worse", "same"};
const char *const verdict_names[VERDICT_COUNT] = {"holds", "fails", "inconclusive", "skipped"};

#define DRIFTING                                                                                   \
    0.2 /* the exposure of two runs from which their length matters more than their rounds */
#define MANY_DEGREES 30

struct zone {
    double least, most;
};

static struct zone above(double bound)
{
    return (struct zone){nextafter(bound, INFINITY), INFINITY};
}

static struct zone below(double bound)
{
    return (struct zone){-INFINITY, nextafter(bound, -INFINITY)};
}

static bool contains(struct zone zone, double value)
{
    return value >= zone.least && value <= zone.most;
}

/* A case with a flaw can be shown to lose, and nothing else. */
static bool flaws_allow(const struct estimate *e, struct zone zone)
{
    return (isinf(zone.most) || !(e->own.may_be_higher || e->other.may_be_lower)) &&
           (isinf(zone.least) || !(e->own.may_be_lower || e->other.may_be_higher));
}

static bool lies_in(const struct estimate *e, struct zone zone)
{
    return flaws_allow(e, zone) && contains(zone, e->interval.low) &&
           contains(zone, e->interval.high) && (!e->shift.at || contains(zone, e->shift.later));
}

/* How far the interval could reach and still lie in a zone; NAN if flaws bar every one. */
static double room_of(const struct estimate *e, const struct zone *zones, size_t count)
{
    double value = e->interval.value, room = NAN;

    FOR_EACH (z, zones, count) {
        if (flaws_allow(e, *z) && contains(*z, value))
            room = fmax(room, e->interval.logs ? fmin(log(z->most / value),
                                                      log(value / amount_or_zero(z->least)))
                                               : fmin(z->most - value, value - z->least));
    }
    return room;
}

/* Whether the interval would have given a verdict, but for the latest rounds. */
static bool is_contradicted(const struct estimate *e, const struct zone *zones, size_t count)
{
    FOR_EACH (z, zones, count)
        if (flaws_allow(e, *z) && contains(*z, e->interval.low) && contains(*z, e->interval.high))
            return true;
    return false;
}

static void find_obstacle(struct estimate *e, const struct zone *zones, size_t count)
{
    enum obstacle flaw = evidence_flaw(&e->evidence);
    double room = room_of(e, zones, count),
           unchanged_room = e->interval.logs ? log(zones->most) : zones->most;
    size_t fewer = e->design == DESIGN_PAIRED || e->design == DESIGN_MEAN
                       ? e->rounds
                       : MIN(e->rounds, series_spread(e->other.series).count);

    e->rounds_needed = confidence_count_needed(e->confidence, &e->interval, fewer, room);
    if (e->design == DESIGN_RUNS && e->own.series.exposure + e->other.series.exposure > DRIFTING)
        e->span_needed_s =
            drift_span_needed_s(e->own.series, e->other.series, e->interval.logs,
                                fmax(room, unchanged_room) /
                                    student_quantile(1 - e->confidence.alpha / 2, MANY_DEGREES));
    if (flaw && (flaw == OBSTACLE_FAILED || flaw == OBSTACLE_TIMED_OUT || isnan(room)))
        e->obstacle = flaw;
    else if (4 * e->evidence.with[OBSTACLE_INVALID] > e->evidence.trials)
        e->obstacle = OBSTACLE_INVALID;
    else if (is_contradicted(e, zones, count))
        e->obstacle = OBSTACLE_CHANGE;
    else if (isnan(e->interval.low) || interval_is_vague(&e->interval))
        e->obstacle = OBSTACLE_FEW_ROUNDS;
    else
        e->obstacle = OBSTACLE_NOISE;
}

/* The first zone that it lies in, or `count`. */
static size_t find_zone(struct estimate *e, const struct zone *zones, size_t count)
{
    e->obstacle = OBSTACLE_NONE;
    e->rounds_needed = e->span_needed_s = NAN;
    for (size_t i = 0; i < count; i++)
        if (lies_in(e, zones[i]))
            return i;
    find_obstacle(e, zones, count);
    return count;
}

static double loss_of(const struct estimate *e)
{
    const struct interval *i = &e->interval;
    bool is_high_bad = e->better != BETTER_HIGHER;
    double worst = is_high_bad ? i->high : i->low;

    if (e->effect == EFFECT_SAME && e->shift.at) /* the later rounds lie within the margin too */
        worst = is_high_bad ? fmax(worst, e->shift.later) : fmin(worst, e->shift.later);
    struct zone bounded =
        is_high_bad ? (struct zone){-INFINITY, worst} : (struct zone){worst, INFINITY};

    if (!lies_in(e, bounded) || evidence_flaw(&e->evidence) || interval_is_vague(i))
        return NAN;
    return fmax(is_high_bad ? worst - i->logs : i->logs - worst, 0);
}

/* So much more than the other side, and so much less, on the scale of the interval. */
static struct zone around_equal(const struct estimate *e, double fraction)
{
    if (e->interval.logs)
        return (struct zone){1 / (1 + fraction), 1 + fraction};
    double room = fraction * fabs(series_spread(e->other.series).mean);
    return (struct zone){-room, room};
}

void estimate_judge(struct estimate *e, struct bounds bounds)
{
    static const enum effect effects[] = {EFFECT_SAME, EFFECT_WORSE, EFFECT_BETTER,
                                          EFFECT_UNDECIDED, EFFECT_UNDECIDED};
    struct zone same = around_equal(e, bounds.margin), lead = around_equal(e, bounds.lead);
    bool is_high_bad = e->better != BETTER_HIGHER;
    struct zone no_worse = {is_high_bad ? -INFINITY : same.least,
                            is_high_bad ? same.most : INFINITY};
    const struct zone zones[] = {same, is_high_bad ? above(lead.most) : below(lead.least),
                                 is_high_bad ? below(lead.least) : above(lead.most), no_worse};

    e->effect = effects[find_zone(e, zones, COUNT(zones) - !bounds.is_one_sided)];
    e->is_no_worse = lies_in(e, no_worse);
    e->loss = loss_of(e);
    if (e->better == BETTER_UNSAID) {
        e->effect = EFFECT_UNDECIDED;
        e->obstacle = OBSTACLE_NO_DIRECTION;
        e->is_no_worse = false;
        e->loss = e->rounds_needed = NAN;
    }
}

enum verdict estimate_test(struct estimate *e, double least, double most)
{
    static const enum verdict verdicts[] = {VERDICT_HOLDS, VERDICT_FAILS, VERDICT_FAILS,
                                            VERDICT_INCONCLUSIVE};
    /* Nothing lies beyond an infinite bound, not even an interval that is open there. */
    const struct zone none = {NAN, NAN}, zones[] = {{least, most},
                                                    isinf(least) ? none : below(least),
                                                    isinf(most) ? none : above(most)};

    return verdicts[find_zone(e, zones, COUNT(zones))];
}
