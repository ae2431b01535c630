/* Cuts an observation where its limit changed, and works out the demand from what kept up. */
#include "internal.h"

#include <math.h>
#include <sys/param.h>

/* A backlog that is cleared in fewer periods than the rest is not known to clear. */
#define ALWAYS 0.92
#define DRAINS 1.25 /* times its later use */
enum { LONG_BACKLOG_S = 5 };

double throttling_share(const struct throttling *t)
{
    return t->periods > 0 ? t->throttled / t->periods : 0;
}

double throttling_cpus(const struct throttling *t)
{
    return t->quota_us ? (double)t->quota_us / (double)t->period_us : NAN;
}

static bool is_behind(const struct second *second)
{
    return throttling_share(&second->own) > ALWAYS;
}

/* In a short recording, one period without throttling is no sign that it keeps up. */
bool throttling_saturates(const struct throttling *t)
{
    return throttling_share(t) > ALWAYS || (t->throttled > 1 && t->periods - t->throttled <= 1);
}

static bool has_same_limit(const struct throttling *a, const struct throttling *b)
{
    return a->quota_us == b->quota_us && a->period_us == b->period_us && a->burst_us == b->burst_us;
}

/* For as long as it is at its new limit, or well above what it uses later. */
static size_t count_draining(const struct limit_stretch *s)
{
    double used_s = 0, span_s = 0;
    size_t count = 0;

    FOR_EACH (second, s->seconds + 2 * s->count / 3, s->count - 2 * s->count / 3) {
        used_s += second->used_s;
        span_s += second->span_s;
    }
    while (count < s->count &&
           (is_behind(&s->seconds[count]) ||
            s->seconds[count].used_s > DRAINS * used_s / span_s * s->seconds[count].span_s))
        count++;
    return count < s->count ? count : 0; /* or it is saturated again */
}

static void settle(struct limit_stretch *s, const struct limit_stretch *before)
{
    size_t behind = 0;

    if (before && s->count > 1) { /* its first second had both limits */
        s->seconds++;
        s->count--;
    }
    s->drained = before && throttling_share(&before->own) > 0 ? count_draining(s) : 0;
    s->seconds += s->drained;
    s->count -= s->drained;
    s->own.periods = s->own.throttled = 0;
    FOR_EACH (second, s->seconds, s->count) {
        s->own.periods += amount_or_zero(second->own.periods);
        s->own.throttled += amount_or_zero(second->own.throttled);
        behind = is_behind(second) ? behind + 1 : 0;
    }
    s->is_saturated = throttling_saturates(&s->own) || behind >= MAX(LONG_BACKLOG_S, s->count / 3);
}

static struct trace stretch_trace(const struct observation *o, const struct limit_stretch *s)
{
    struct trace trace = {.step_us = o->trace.step_us};

    FOR_EACH (second, s->seconds, s->count)
        trace.count += second->sample_count;
    trace.samples = trace.count ? o->trace.samples + s->seconds->first_sample : NULL;
    return trace;
}

static double seconds_of(const struct limit_stretch *s)
{
    double seconds = 0;

    FOR_EACH (second, s->seconds, s->count)
        seconds += second->span_s;
    return seconds;
}

void stretches_find(struct pool *pool, struct diagnosis *d)
{
    static const struct limit_stretch none;
    const struct observation *o = d->observation;

    FOR_EACH (second, o->seconds, o->count) {
        bool is_known = second_is_whole(second);

        if (!d->stretches ||
            (is_known && !has_same_limit(&second->own, &d->stretches[d->stretch_count - 1].own)))
            *PUSH(pool, d->stretches, d->stretch_count) =
                (struct limit_stretch){.seconds = second, .own = second->own};
        d->stretches[d->stretch_count - 1].count++;
    }
    d->judged = d->stretches ?: &none;
    FOR_EACH (s, d->stretches, d->stretch_count) {
        settle(s, s > d->stretches ? s - 1 : NULL);
        d->judged = seconds_of(s) >= SHORTEST_S ? s : d->judged;
    }
}

void stretches_estimate_demand(struct pool *pool, struct diagnosis *d)
{
    d->demand = (struct trace){NEW(pool, struct sample, d->observation->trace.count + 1), 0,
                               d->observation->trace.step_us};
    FOR_EACH (s, d->stretches, d->stretch_count) {
        SCRATCH_POOL(scratch);
        struct cpu_limits limits = {.quota_us = s->own.quota_us, .period_us = s->own.period_us};
        struct trace part = stretch_trace(d->observation, s);

        if (s->is_saturated || (s != d->judged && s->count < 2))
            continue;
        if (s->own.throttled > 0 && limits.quota_us)
            part = demand_estimate(&scratch, &part, d->width, &limits);
        FOR_EACH (sample, part.samples, part.count)
            d->demand.samples[d->demand.count++] = *sample;
    }
}
