/* The timeline. Samples are running totals, so a full buffer can drop every other one. */
#include "internal.h"

#include <unistd.h>

enum { MOST_VALUES = 1 << 20, FEWEST_SAMPLES = 16 };

void sampler_open(struct trial *t)
{
    struct sampler *s = &t->sampler;

    s->step_ns = t->request->sample_ns;
    if (!s->step_ns)
        return;
    s->width = 1 + (t->count + t->bench->load.count) * TRACK_VALUES;
    s->capacity = MOST_VALUES / s->width + FEWEST_SAMPLES;
    s->samples = NEW(t->pool, double, s->capacity * s->width);
    s->times = NEW(t->pool, struct cpu_times, t->bench->load.count);
}

static void thin_out(struct sampler *s)
{
    size_t kept = 0;
    for (size_t i = 0; i < s->count; i += 2)
        memmove(&s->samples[kept++ * s->width], &s->samples[i * s->width],
                s->width * sizeof(double));
    s->count = kept;
    s->step_ns *= 2;
}

void sampler_take(struct trial *t)
{
    enum {
        WANTED = 1 << COUNTER_USAGE_S | 1 << COUNTER_THROTTLED_PERIODS | 1 << COUNTER_THROTTLED_S |
                 1 << COUNTER_WAIT_S | 1 << COUNTER_PRESSURE_S
    };
    struct sampler *s = &t->sampler;

    if (s->count == s->capacity)
        thin_out(s);
    double *out = &s->samples[s->count++ * s->width];
    *out++ = (double)t->now_ns / SECOND;
    for (size_t i = 0; i < t->count; i++, out += TRACK_VALUES) {
        const double *c = (struct counters[])
        {
            meter_read(&t->members[i].meter, WANTED)
            } -> values;
        bool limited = t->members[i].planned->limits.quota_us > 0;
        memcpy(out,
               (double[TRACK_VALUES]){c[COUNTER_USAGE_S],
                                      limited ? c[COUNTER_THROTTLED_PERIODS] : NAN,
                                      limited ? c[COUNTER_THROTTLED_S] : NAN, c[COUNTER_WAIT_S],
                                      c[COUNTER_PRESSURE_S], NAN, NAN, NAN, NAN},
               TRACK_VALUES * sizeof(double));
    }
    load_meter_read(&t->bench->load, s->times);
    load_meter_read_wait(&t->bench->load, s->times);
    for (const struct cpu_times *c = s->times; c < s->times + t->bench->load.count;
         c++, out += TRACK_VALUES)
        memcpy(
            out,
            (double[TRACK_VALUES]){NAN, NAN, NAN, c->wait, NAN, c->user, c->sys, c->idle, c->steal},
            TRACK_VALUES * sizeof(double));
    s->due_ns = s->count == 1 ? t->now_ns + s->step_ns
                              : s->due_ns + ((t->now_ns - s->due_ns) / s->step_ns + 1) * s->step_ns;
}

/* A tenant's use becomes CPUs, and a CPU's times become fractions of their sum, as in mpstat. */
static double *differences(struct trial *t, size_t track, enum track_value which)
{
    const struct sampler *s = &t->sampler;
    size_t column = 1 + track * TRACK_VALUES;

    if (isnan(s->samples[column + which]))
        return NULL;
    double *values = NEW(t->pool, double, s->count - 1);
    for (size_t i = 0; i + 1 < s->count; i++) {
        const double *before = &s->samples[i * s->width], *after = before + s->width;
        double whole = which == TRACK_CPUS_USED ? after[0] - before[0] : which < TRACK_USER;
        for (size_t v = TRACK_USER; which >= TRACK_USER && v < TRACK_VALUES; v++)
            whole += after[column + v] - before[column + v];
        values[i] = round((after[column + which] - before[column + which]) / whole * 1e6) / 1e6;
    }
    return values;
}

void sampler_finish(struct trial *t, struct timeline *timeline)
{
    const struct sampler *s = &t->sampler;
    int cpu = -1;

    if (s->count < 2)
        return;
    *timeline =
        (struct timeline){.count = s->count - 1, .times = NEW(t->pool, double, s->count - 1)};
    for (size_t i = 1; i < s->count; i++)
        timeline->times[i - 1] =
            round((s->samples[i * s->width] - (double)t->start_ns / SECOND) * 1e6) / 1e6;
    for (size_t i = 0; i < t->count + t->bench->load.count; i++) {
        struct track *track = PUSH(t->pool, timeline->tracks, timeline->track_count);
        track->tenant = i < t->count ? t->members[i].tenant->name : NULL;
        track->cpu = cpu = i < t->count ? -1 : cpulist_next(&t->bench->load.cpus, cpu);
        for (enum track_value v = 0; v < TRACK_VALUES; v++)
            track->values[v] = differences(t, i, v);
    }
}
