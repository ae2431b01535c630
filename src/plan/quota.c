/* The kernel's quota, as a pool that work draws from through one queue. docs/observing.md has the
 * rules and their accuracy. */
#include "cgbench/stats.h"
#include "cgbench/trace.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_PHASES = 16, ENOUGH_STEPS = 400000 };

struct state {
    const struct trace *trace;
    double width, pool, queue, served;
    double now_us, period_end_us;
    bool is_active, was_active;
    size_t periods, throttled;
    /* The oldest sample whose work is not all served, when it ended, and the work before it. */
    size_t oldest;
    double oldest_start_us, before_oldest;
    struct histogram *delays;
};

/* The samples before `upto` whose work has been served get their delay. */
static void retire(struct state *s, size_t upto)
{
    for (; s->oldest < upto; s->oldest++) {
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
    s->periods += s->is_active || s->was_active;
    s->throttled += s->is_active && s->pool < 1;
    s->was_active = s->is_active;
    s->is_active = s->queue > 1;
    s->pool = fmin(s->pool + (double)l->quota_us, (double)(l->quota_us + l->burst_us));
    s->period_end_us += (double)l->period_us;
}

static void play(struct state *s, const struct cpu_limits *l)
{
    for (size_t i = 0; i < s->trace->count; i++) {
        const struct sample *sample = &s->trace->samples[i];
        double end = s->now_us + (trace_is_gap(s->trace, sample) ? 0 : sample->span_us);

        while (s->now_us < end) {
            double part = MIN(end, s->period_end_us) - s->now_us,
                   arrived = sample->used_us * part / sample->span_us;
            double served = MIN(MIN(s->queue + arrived, s->pool), MAX(arrived, s->width * part));

            s->queue += arrived - served;
            s->pool -= served;
            s->served += served;
            s->is_active = s->is_active || arrived > 0;
            s->now_us += part;
            if (s->now_us >= s->period_end_us)
                end_period(s, l);
        }
        retire(s, i + 1);
    }
    /* What is still queued would drain at the quota's rate. */
    s->now_us += s->queue / cpu_limits_quota(l);
    s->served = INFINITY;
    retire(s, s->trace->count);
}

/* A period starts at a moment that no recording can know, so several are tried. */
struct quota_effect quota_predict(const struct trace *trace, int width,
                                  const struct cpu_limits *limits)
{
    SCRATCH_POOL(pool);
    struct histogram *delays = NEW(&pool, struct histogram, 1);
    size_t phases = MAX(MIN(ENOUGH_STEPS / (trace->count + 1), MOST_PHASES), 1), periods = 0,
           throttled = 0;

    for (size_t phase = 1; phase <= phases; phase++) {
        struct state s = {.trace = trace,
                          .width = width,
                          .pool = (double)(limits->quota_us + limits->burst_us),
                          .period_end_us =
                              ceil((double)limits->period_us * (double)phase / (double)phases),
                          .delays = delays};

        play(&s, limits);
        periods += s.periods;
        throttled += s.throttled;
    }
    return (struct quota_effect){periods ? (double)throttled / (double)periods : 0,
                                 fmax(histogram_quantile(delays, 0.99), 0) / 1000};
}
