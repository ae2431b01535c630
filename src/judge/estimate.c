/* From two series to one estimate. */
#include "internal.h"

#include <math.h>
#include <sys/param.h>

#define SHIFT_ALPHA 0.01
#define VAGUE 100 /* the ratio of an interval's ends */

/* What each round says of the contrast. A round that only one side ran is held against the other's
 * mean, so that it too can contradict the rest. */
static struct shift find_shift(const struct estimate *e)
{
    SCRATCH_POOL(pool);
    const struct series *own = &e->own.series, *other = &e->other.series;
    bool logs = e->interval.logs;
    double *says = NEW(&pool, double, own->count),
           own_mean = logs ? interval_mean(*own, CONFIDENCE_95).value : series_spread(*own).mean,
           other_mean = logs ? own_mean / e->interval.value : own_mean - e->interval.value;

    if (e->design == DESIGN_PAIRED)
        other_mean = logs ? interval_mean(*other, CONFIDENCE_95).value : series_spread(*other).mean;
    for (size_t i = 0; i < own->count; i++) {
        double a = own->values[i], b = e->design == DESIGN_PAIRED ? other->values[i] : NAN;

        a = isnan(a) && !isnan(b) ? own_mean : a;
        b = isnan(b) ? other_mean : b;
        says[i] = logs ? log(a / b) : a - b;
    }
    struct shift shift = shift_find(SERIES(says, own->count), SHIFT_ALPHA);
    return logs ? (struct shift){shift.at, exp(shift.earlier), exp(shift.later)} : shift;
}

void estimate_make(struct estimate *e, struct confidence confidence)
{
    struct series own = e->own.series, other = e->other.series;
    size_t own_count = series_spread(own).count, other_count = series_spread(other).count;

    e->confidence = confidence;
    e->rounds = own_count;
    if (e->design == DESIGN_MEAN) {
        e->interval = interval_mean(own, confidence);
    } else if (e->design == DESIGN_PAIRED) {
        e->interval = interval_paired(own, other, confidence);
        e->rounds = (size_t)(e->interval.degrees + 1);
    } else if (e->design == DESIGN_RUNS) {
        e->interval = interval_runs(own, other, confidence);
    } else if (MIN(own_count, other_count) == 1) {
        e->interval = interval_lone(own, other, confidence);
    } else {
        e->interval = interval_welch(own, other, confidence);
    }
    e->evidence = e->own.evidence;
    evidence_add(&e->evidence, &e->other.evidence);
    e->shift = e->design == DESIGN_HOSTS ? (struct shift){0} : find_shift(e);
    e->blame = (struct blame){.cpu = NAN, .rest = NAN};
}

void estimate_swap(struct estimate *e)
{
    struct estimate was = *e;

    e->c = was.base;
    e->base = was.c;
    e->own = was.other;
    e->other = was.own;
}

struct interval estimate_slowdown(const struct estimate *e)
{
    struct interval i = e->interval;

    if (!i.logs || e->better == BETTER_UNSAID)
        return INTERVAL_UNKNOWN;
    if (e->better == BETTER_HIGHER) {
        i.value = 1 / e->interval.value;
        i.low = isinf(e->interval.high) ? -INFINITY : 1 / e->interval.high;
        i.high = isinf(e->interval.low) ? INFINITY : 1 / e->interval.low;
    }
    return i;
}

bool estimate_is_larger(const struct estimate *a, const struct estimate *b)
{
    if (!b || a->interval.logs != b->interval.logs)
        return !b || b->interval.logs;
    return a->interval.logs ? fabs(log(a->interval.value)) > fabs(log(b->interval.value))
                            : fabs(a->interval.value) > fabs(b->interval.value);
}

bool interval_is_vague(const struct interval *i)
{
    return i->logs && i->low >= 0 && isfinite(i->high) && i->high > VAGUE * i->low;
}

bool estimate_is_overloaded(const struct estimate *e)
{
    return e->obstacle && e->own.evidence.overloaded && e->other.evidence.overloaded;
}

bool estimate_is_clear(const struct estimate *e)
{
    return e->effect == EFFECT_WORSE || e->effect == EFFECT_BETTER;
}
