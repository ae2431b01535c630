/* The kernel's quota, as a pool that work draws from through one queue. docs/observing.md has the
 * rules and their accuracy. */
#include "quota_model.h"
#include "cgbench/stats.h"
#include "cgbench/units.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_PHASES = 16, ENOUGH_STEPS = 100000, PARTS = 6 };

#define KEPT_US 1000      /* of the pool, by a CPU that goes idle */
#define DEMAND_DOUBT 0.05 /* the same load costs this much more or less in another run */
#define DEVIATIONS 2.33   /* 90% of the differences between two runs lie within so many of one */

struct count {
    double periods, throttled;
};

struct state {
    const struct trace *trace;
    double width, pool, queue, served;
    double now_us, period_end_us;
    bool is_active, was_active;
    double undrawn_us;  /* used since a CPU last drew from the pool */
    struct count *part; /* of the trace, that it is in */
    /* The oldest sample whose work is not all served, when it ended, and the work before it. */
    size_t oldest;
    double oldest_start_us, before_oldest;
    struct histogram *delays; /* or NULL */
};

/* The samples before `upto` whose work has been served get their delay. */
static void retire(struct state *s, size_t upto)
{
    for (; s->delays && s->oldest < upto; s->oldest++) {
        const struct sample *sample = &s->trace->samples[s->oldest];

        if (trace_is_gap(s->trace, sample))
            continue;
        if (s->before_oldest + sample->used_us > s->served + 1)
            return;
        s->before_oldest += sample->used_us;
        s->oldest_start_us += sample->span_us;
        if (sample->used_us)
            histogram_add_times(s->delays, (int64_t)(s->now_us - s->oldest_start_us),
                                sample->used_us);
    }
}

/* The period's timer stops after one period without use, and those after it are not counted. */
static void end_period(struct state *s, const struct cpu_limits *l)
{
    s->part->periods += s->is_active || s->was_active;
    s->part->throttled += s->is_active && s->pool < 1;
    s->was_active = s->is_active;
    s->is_active = s->queue > 1;
    s->pool = fmin(s->pool + (double)l->quota_us, (double)(l->quota_us + l->burst_us));
    s->period_end_us += (double)l->period_us;
}

static void play_sample(struct state *s, const struct cpu_limits *l, const struct sample *sample)
{
    double end = s->now_us + sample->span_us;

    while (s->now_us < end) {
        double part = MIN(end, s->period_end_us) - s->now_us,
               arrived = part == sample->span_us ? sample->used_us
                                                 : sample->used_us * part / sample->span_us;
        double served = MIN(MIN(s->queue + arrived, s->pool), MAX(arrived, s->width * part));

        s->queue += arrived - served;
        s->pool -= served;
        s->served += served;
        s->undrawn_us += arrived;
        if (s->undrawn_us >= KEPT_US) {
            s->is_active = true;
            s->undrawn_us = 0;
        }
        s->now_us += part;
        if (s->now_us >= s->period_end_us)
            end_period(s, l);
    }
}

static void play(struct state *s, const struct cpu_limits *l, struct count *parts)
{
    for (size_t i = 0; i < s->trace->count; i++) {
        s->part = &parts[i * PARTS / s->trace->count];
        if (!trace_is_gap(s->trace, &s->trace->samples[i]))
            play_sample(s, l, &s->trace->samples[i]);
        retire(s, i + 1);
    }
    /* What is still queued would drain at the quota's rate. */
    s->now_us += s->queue / cpu_limits_quota(l);
    s->served = INFINITY;
    retire(s, s->trace->count);
}

struct outcome {
    double share, error; /* of throttled periods; and its standard error */
    double periods;
};

/* A period starts at a moment that no recording can know, so several are tried. A lower quota
 * stands for more demand. */
static struct outcome try_phases(const struct trace *trace, int width, struct cpu_limits limits,
                                 double demand, struct histogram *delays)
{
    size_t phases = MAX(MIN(ENOUGH_STEPS / (trace->count + 1), MOST_PHASES), 1);
    struct count parts[PARTS] = {0}, all = {0};
    double squares = 0;

    limits.quota_us = llround((double)limits.quota_us / demand);
    limits.burst_us = llround((double)limits.burst_us / demand);
    for (size_t phase = 1; phase <= phases; phase++) {
        struct state s = {.trace = trace,
                          .width = width,
                          .pool = (double)(limits.quota_us + limits.burst_us),
                          .period_end_us =
                              ceil((double)limits.period_us * (double)phase / (double)phases),
                          .delays = delays};

        play(&s, &limits, parts);
    }
    FOR_EACH (part, parts, PARTS) {
        all.periods += part->periods;
        all.throttled += part->throttled;
    }
    if (all.periods == 0)
        return (struct outcome){0};
    double share = all.throttled / all.periods, periods = all.periods / (double)phases;
    FOR_EACH (part, parts, PARTS)
        squares += pow((part->throttled - share * part->periods) / all.periods, 2);
    /* By how the parts differ; but so few can be alike by chance. */
    return (struct outcome){
        share, sqrt(fmax(squares * PARTS / (PARTS - 1), share * (1 - share) / periods)), periods};
}

static double high_edge(struct outcome usual, struct outcome more)
{
    return fmin(usual.share +
                    hypot(DEVIATIONS * MAX(more.error, usual.error), more.share - usual.share),
                1);
}

struct quota_effect quota_predict_high(const struct trace *trace, int width,
                                       const struct cpu_limits *limits)
{
    struct outcome usual = try_phases(trace, width, *limits, 1, NULL),
                   more = try_phases(trace, width, *limits, 1 + DEMAND_DOUBT, NULL);

    return (struct quota_effect){.throttled = usual.share, .high = high_edge(usual, more)};
}

struct quota_effect quota_predict(const struct trace *trace, int width,
                                  const struct cpu_limits *limits)
{
    SCRATCH_POOL(pool);
    struct histogram *delays = NEW(&pool, struct histogram, 1);
    struct outcome usual = try_phases(trace, width, *limits, 1, delays),
                   less = try_phases(trace, width, *limits, 1 - DEMAND_DOUBT, NULL),
                   more = try_phases(trace, width, *limits, 1 + DEMAND_DOUBT, NULL);
    double span_us = 0;

    FOR_EACH (sample, trace->samples, trace->count)
        span_us += trace_is_gap(trace, sample) ? 0 : sample->span_us;
    return (struct quota_effect){
        .throttled = usual.share,
        .low = fmax(usual.share -
                        hypot(DEVIATIONS * MIN(less.error, usual.error), usual.share - less.share),
                    0),
        .high = high_edge(usual, more),
        .delay_p99_ms = amount_or_zero(histogram_quantile(delays, 0.99)) / 1000,
        .active = usual.periods * (double)limits->period_us / span_us};
}
