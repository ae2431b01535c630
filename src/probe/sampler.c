/* Meters over time. Samples are running totals, so a full buffer can drop every other one. */
#include "cgbench/probe.h"
#include "cgbench/units.h"

enum { MOST_VALUES = 1 << 20, FEWEST_SAMPLES = 16 };

static const enum counter counter_of[TRACK_VALUES] = {[TRACK_CPUS_USED] = COUNTER_USAGE_S,
                                                      [TRACK_THROTTLED_PERIODS] =
                                                          COUNTER_THROTTLED_PERIODS,
                                                      [TRACK_THROTTLED_S] = COUNTER_THROTTLED_S,
                                                      [TRACK_WAIT_S] = COUNTER_WAIT_S,
                                                      [TRACK_PRESSURE_S] = COUNTER_PRESSURE_S,
                                                      [TRACK_USER] = COUNTER_USER_S,
                                                      [TRACK_SYS] = COUNTER_SYS_S,
                                                      [TRACK_IDLE] = COUNTER_IDLE_S,
                                                      [TRACK_STEAL] = COUNTER_STEAL_S};

void sampler_add(struct pool *pool, struct sampler *s, const struct meter *meter, unsigned wanted)
{
    *PUSH(pool, s->sources, s->source_count) = (struct sampled){meter, wanted};
    s->width += meter->count;
}

void sampler_open(struct pool *pool, struct sampler *s, int64_t step_ns)
{
    s->step_ns = step_ns;
    s->capacity = MOST_VALUES / (1 + s->width * TRACK_VALUES) + FEWEST_SAMPLES;
    s->samples = NEW(pool, struct counters, s->capacity * s->width);
    s->times_ns = NEW(pool, int64_t, s->capacity);
}

static void thin_out(struct sampler *s)
{
    size_t kept = 0;

    for (size_t i = 0; i < s->count; i += 2, kept++) {
        memmove(&s->samples[kept * s->width], &s->samples[i * s->width],
                s->width * sizeof(*s->samples));
        s->times_ns[kept] = s->times_ns[i];
    }
    s->count = kept;
    s->step_ns *= 2;
}

void sampler_take(struct sampler *s, int64_t now_ns)
{
    if (s->count == s->capacity)
        thin_out(s);
    struct counters *reading = &s->samples[s->count * s->width];
    FOR_EACH (source, s->sources, s->source_count) {
        meter_read(source->meter, source->wanted, reading);
        reading += source->meter->count;
    }
    s->due_ns = clock_next_step(s->count ? s->due_ns : now_ns, s->step_ns, now_ns);
    s->times_ns[s->count++] = now_ns;
}

/* A group's use becomes CPUs, and a CPU's times become fractions of their sum, as in mpstat. */
static double *differences(struct pool *pool, const struct sampler *s, size_t column,
                           enum track_value which)
{
    if (isnan(s->samples[column].values[counter_of[which]]))
        return NULL;
    double *values = NEW(pool, double, s->count - 1);
    for (size_t i = 0; i + 1 < s->count; i++) {
        struct counters spent = counters_between(&s->samples[i * s->width + column],
                                                 &s->samples[(i + 1) * s->width + column]);
        double whole = which < TRACK_USER ? 1 : counters_cpu_time(&spent);
        if (which == TRACK_CPUS_USED)
            whole = (double)(s->times_ns[i + 1] - s->times_ns[i]) / SECOND;
        values[i] = number_round(spent.values[counter_of[which]] / whole, 6);
    }
    return values;
}

struct timeline sampler_timeline(struct pool *pool, const struct sampler *s, int64_t start_ns)
{
    if (s->count < 2)
        return (struct timeline){0};
    struct timeline timeline = {.count = s->count - 1, .times = NEW(pool, double, s->count - 1)};

    for (size_t i = 1; i < s->count; i++)
        timeline.times[i - 1] = number_round((double)(s->times_ns[i] - start_ns) / SECOND, 6);
    FOR_EACH (source, s->sources, s->source_count) {
        const struct probe_target *target = &source->meter->target;
        int cpu = -1;
        for (size_t i = 0; i < source->meter->count; i++) {
            struct track *track = PUSH(pool, timeline.tracks, timeline.track_count);
            track->tenant = target->name;
            track->cpu = cpu = target->cpus ? cpulist_next(target->cpus, cpu) : -1;
            for (enum track_value v = 0; v < TRACK_VALUES; v++)
                track->values[v] = differences(pool, s, timeline.track_count - 1, v);
        }
    }
    return timeline;
}
