/* A recording under other limits, and the smallest that is enough. */
#include "internal.h"

#include "cgbench/cpulist.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_WHAT_IFS = 500 };

#define CLIFF 1.15 /* times the mean use */
/* What it takes to advise less than there is: so long, so many periods within the aim, and thirds
 * so alike. */
#define LONG_ENOUGH_S 29.0
#define ENOUGH_PERIODS 2.9
#define STEADY 1.3

/* A period and a burst, of which a limit in CPUs makes a quota. */
struct shape {
    int64_t period_us, burst_us;
    double burst_share;
};

static struct cpu_limits limits_of(struct shape shape, double cpus)
{
    int64_t quota = llround(cpus * (double)shape.period_us);

    return (struct cpu_limits){.quota_us = quota,
                               .period_us = shape.period_us,
                               .burst_us =
                                   shape.burst_us ?: llround(shape.burst_share * (double)quota)};
}

static struct what_if predict_with(typeof(quota_predict) *predict, const struct diagnosis *d,
                                   struct cpu_limits limits)
{
    struct what_if w = {limits,
                        {.active = 1},
                        d->hides_demand,
                        cpu_limits_quota(&limits) < CLIFF * d->cpus_used &&
                            cpu_limits_quota(&limits) < d->cpus};
    const struct throttling *seen = &d->judged->own;

    w.limits.burst_us = MIN(limits.burst_us, limits.quota_us);
    if (cpu_limits_quota(&limits) < d->cpus)
        w.effect = predict(&d->demand, d->width, &w.limits);
    if (limits.period_us != seen->period_us || limits.quota_us > seen->quota_us ||
        w.limits.burst_us > seen->burst_us || isnan(d->throttled))
        return w;
    /* What was measured holds for its own limit, and is the least for a tighter one. */
    double off = d->throttled - w.effect.throttled;
    if (off > 0 || (limits.quota_us == seen->quota_us && w.limits.burst_us == seen->burst_us)) {
        w.effect.throttled = d->throttled;
        w.effect.low = fmax(w.effect.low + off, 0);
        w.effect.high = fmin(w.effect.high + off, 1);
    }
    return w;
}

static struct what_if try_limits(const struct diagnosis *d, struct cpu_limits limits)
{
    return predict_with(quota_predict, d, limits);
}

static bool is_enough(const struct diagnosis *d, struct cpu_limits limits)
{
    return predict_with(quota_predict_high, d, limits).effect.high <= d->aim;
}

struct what_if what_if_like_advice(const struct diagnosis *d, double cpus)
{
    const struct cpu_limits *l = &d->advice.limits;

    return try_limits(
        d, limits_of((struct shape){l->period_us, 0, (double)l->burst_us / (double)l->quota_us},
                     fmax(cpus, (double)QUOTA_MIN_US / (double)l->period_us)));
}

/* In hundredths of a CPU. A limit of all its CPUs never binds. */
static struct what_if smallest_enough(const struct diagnosis *d, struct shape shape)
{
    double low = ceil(100.0 * QUOTA_MIN_US / (double)shape.period_us);

    /* However the model sees it, the limit that throttled it is not enough as it is. */
    if (d->quota_cause == LIVE_THROTTLED && d->judged->own.quota_us && shape.burst_share == 0 &&
        shape.burst_us <= d->judged->own.burst_us)
        low = fmax(
            low, floor(100.0 * (double)d->judged->own.quota_us / (double)d->judged->own.period_us +
                       1e-9) +
                     1);
    double high = fmax(100.0 * d->cpus, low);

    while (low < high) {
        double middle = floor((low + high) / 2);

        if (is_enough(d, limits_of(shape, middle / 100)))
            high = middle;
        else
            low = middle + 1;
    }
    return try_limits(d, limits_of(shape, high / 100));
}

/* In tenths of the present quota; no quota if even all of it is too little. */
static struct what_if smallest_burst(const struct diagnosis *d)
{
    for (int tenths = 1; tenths <= 10; tenths++) {
        struct cpu_limits limits = d->present;

        limits.burst_us = limits.quota_us * tenths / 10;
        if (limits.burst_us > d->present.burst_us && is_enough(d, limits))
            return try_limits(d, limits);
    }
    return (struct what_if){0};
}

static bool supports_less(const struct diagnosis *d)
{
    SCRATCH_POOL(pool);
    double seconds = 0;
    size_t count = 0;

    FOR_EACH (sample, d->demand.samples, d->demand.count)
        seconds += trace_is_gap(&d->demand, sample) ? 0 : sample->span_us / 1e6;
    if (seconds < LONG_ENOUGH_S ||
        seconds * 1e6 / (double)d->advice.limits.period_us * d->aim < ENOUGH_PERIODS)
        return false;
    const double *thirds =
        trace_windows(&pool, &d->demand, (int64_t)(seconds * 1e6 / 3) - 1, &count);
    struct spread spread = series_spread(SERIES(thirds, count));
    return spread.max <= STEADY * spread.min;
}

static void advise(struct diagnosis *d, struct shape shape)
{
    double present = cpu_limits_quota(&d->present);

    d->advice = smallest_enough(d, shape);
    d->keeps_limit = d->present.quota_us && !d->quota_cause &&
                     cpu_limits_quota(&d->advice.limits) < present &&
                     (d->hides_demand || !supports_less(d));
    if (d->keeps_limit)
        d->advice = try_limits(
            d, limits_of(shape, fmax(present, (double)QUOTA_MIN_US / (double)shape.period_us)));
    if (d->quota_cause == LIVE_THROTTLED && d->present.quota_us)
        d->burst = smallest_burst(d);
}

static bool read_shapes(struct pool *pool, const struct what_if_request *r,
                        const struct cpu_limits *present, struct shape **shapes, size_t *count,
                        struct error *err)
{
    struct strings periods = text_split(
                       pool,
                       r->periods
                           ?: duration_text(pool, (present->period_us ?: PERIOD_DEFAULT_US) * US),
                       ','),
                   bursts = text_split(
                       pool, r->bursts ?: duration_text(pool, present->burst_us * US), ',');

    if (periods.count * bursts.count * text_split(pool, r->cpus ?: "", ',').count > MOST_WHAT_IFS)
        return error_input(
            err, "--cpus, --period and --burst make more than %d combinations; give fewer",
            MOST_WHAT_IFS);
    FOR_EACH (period, periods.items, periods.count) {
        FOR_EACH (burst, bursts.items, bursts.count) {
            int64_t period_ns = 0, burst_ns = 0;
            double share = 0;

            if (!duration_parse(*period, &period_ns, err) ||
                ((period_ns < PERIOD_MIN_US * US || period_ns > PERIOD_MAX_US * US) &&
                 !error_input(err, "the kernel takes 1ms to 1s")))
                return error_prefix(err, "--period");
            if (!(text_ends(*burst, "%") ? percent_parse(*burst, &share, err)
                                         : duration_parse(*burst, &burst_ns, err)) ||
                (share > 1 && !error_input(err, "the kernel takes at most 100%%")))
                return error_prefix(err, "--burst");
            *PUSH(pool, *shapes, *count) = (struct shape){period_ns / US, burst_ns / US, share};
        }
    }
    return true;
}

static bool list_asked(struct pool *pool, const char *list, const struct shape *shapes,
                       size_t count, struct diagnosis *d, struct error *err)
{
    struct strings given = text_split(pool, list, ',');

    FOR_EACH (text, given.items, given.count) {
        double cpus = 0;

        if (!cpus_parse(*text, &cpus, err))
            return error_prefix(err, "--cpus");
        FOR_EACH (shape, shapes, count) {
            struct cpu_limits l = limits_of(*shape, cpus);

            if (l.quota_us < QUOTA_MIN_US || cpus > CPULIST_MAX)
                return error_input(
                    err,
                    "--cpus %s is below the kernel's minimum of 1ms a period, or above %d CPUs",
                    *text, CPULIST_MAX);
            PUSH(pool, d->what_ifs, d->what_if_count)->limits = l;
        }
    }
    return true;
}

bool what_if_check(const struct what_if_request *request, struct error *err)
{
    SCRATCH_POOL(pool);
    struct shape *shapes = NULL;
    size_t count = 0;

    return read_shapes(&pool, request, &(struct cpu_limits){0}, &shapes, &count, err) &&
           list_asked(&pool, request->cpus, shapes, count, &(struct diagnosis){0}, err);
}

/* Around the advice, with the present limit in its place. */
static const char *usual_limits(struct pool *pool, const struct diagnosis *d, int64_t shortest_us)
{
    static const double factors[] = {0.6, 0.8, 1, 1.25, 1.5};
    double present = cpu_limits_quota(&d->present),
           least = (double)QUOTA_MIN_US / (double)shortest_us;
    struct strings list = {0};

    FOR_EACH (factor, factors, COUNT(factors)) {
        double cpus = fmin(number_round(*factor * cpu_limits_quota(&d->advice.limits), 2), d->cpus);

        if (present <= cpus && present >= least)
            strings_add_once(pool, &list, number_text(pool, present));
        if (cpus >= least)
            strings_add_once(pool, &list, number_text(pool, cpus));
    }
    return list.count ? strings_join(pool, &list, ",") : NULL;
}

bool what_ifs_make(struct pool *pool, const struct what_if_request *request, bool advises,
                   struct diagnosis *d, struct error *err)
{
    struct shape *shapes = NULL;
    size_t count = 0;
    int64_t shortest_us = PERIOD_MAX_US;

    if (!read_shapes(pool, request, &d->present, &shapes, &count, err) || !shapes)
        return false;
    FOR_EACH (shape, shapes, count)
        shortest_us = shape->period_us < shortest_us ? shape->period_us : shortest_us;
    if (d->is_saturated) /* no arithmetic on the limit can find its demand */
        return true;
    if (advises)
        advise(d, *shapes);
    if (!list_asked(pool,
                    request->cpus
                        ?: advises ? usual_limits(pool, d, shortest_us)
                                   : NULL,
                    shapes, count, d, err))
        return false;
    FOR_EACH (w, d->what_ifs, d->what_if_count) {
        d->is_burst_cut = d->is_burst_cut || w->limits.burst_us > w->limits.quota_us;
        *w = try_limits(d, w->limits);
    }
    return true;
}
