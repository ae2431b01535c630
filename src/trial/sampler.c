/* The timeline. Samples are running totals, so a full buffer can drop every other one. */
#include "internal.h"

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

static void sample_tenant(const struct member *m, double *track)
{
    unsigned wanted = 1 << COUNTER_USAGE_S | 1 << COUNTER_WAIT_S | 1 << COUNTER_PRESSURE_S;

    if (m->planned->limits.quota_us)
        wanted |= 1 << COUNTER_THROTTLED_PERIODS | 1 << COUNTER_THROTTLED_S;
    struct counters now = meter_read(&m->meter, wanted);
    track[TRACK_CPUS_USED] = now.values[COUNTER_USAGE_S];
    track[TRACK_THROTTLED_PERIODS] = now.values[COUNTER_THROTTLED_PERIODS];
    track[TRACK_THROTTLED_S] = now.values[COUNTER_THROTTLED_S];
    track[TRACK_WAIT_S] = now.values[COUNTER_WAIT_S];
    track[TRACK_PRESSURE_S] = now.values[COUNTER_PRESSURE_S];
}

static void sample_cpu(const struct cpu_times *times, double *track)
{
    track[TRACK_WAIT_S] = times->wait;
    track[TRACK_USER] = times->user;
    track[TRACK_SYS] = times->sys;
    track[TRACK_IDLE] = times->idle;
    track[TRACK_STEAL] = times->steal;
}

void sampler_take(struct trial *t)
{
    struct sampler *s = &t->sampler;

    if (s->count == s->capacity)
        thin_out(s);
    double *sample = &s->samples[s->count++ * s->width], *tracks = sample + 1;
    sample[0] = (double)t->now_ns / SECOND;
    for (size_t i = 1; i < s->width; i++)
        sample[i] = NAN;
    for (size_t i = 0; i < t->count; i++)
        sample_tenant(&t->members[i], tracks + i * TRACK_VALUES);
    load_meter_read(&t->bench->load, s->times);
    load_meter_read_wait(&t->bench->load, s->times);
    for (size_t i = 0; i < t->bench->load.count; i++)
        sample_cpu(&s->times[i], tracks + (t->count + i) * TRACK_VALUES);
    s->due_ns = next_step(s->count == 1 ? t->now_ns : s->due_ns, s->step_ns, t->now_ns);
}

/* A tenant's use becomes CPUs, and a CPU's times become fractions of their sum, as in mpstat. */
static double divisor(const double *before, const double *after, size_t column,
                      enum track_value which)
{
    double sum = 0;

    if (which == TRACK_CPUS_USED)
        return after[0] - before[0];
    if (which < TRACK_USER)
        return 1;
    for (size_t v = TRACK_USER; v < TRACK_VALUES; v++)
        sum += after[column + v] - before[column + v];
    return sum;
}

static double *differences(struct trial *t, size_t track, enum track_value which)
{
    const struct sampler *s = &t->sampler;
    size_t column = 1 + track * TRACK_VALUES;

    if (isnan(s->samples[column + which]))
        return NULL;
    double *values = NEW(t->pool, double, s->count - 1);
    for (size_t i = 0; i + 1 < s->count; i++) {
        const double *before = &s->samples[i * s->width], *after = before + s->width;
        values[i] = number_round((after[column + which] - before[column + which]) /
                                     divisor(before, after, column, which),
                                 6);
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
            number_round(s->samples[i * s->width] - (double)t->start_ns / SECOND, 6);
    for (size_t i = 0; i < t->count + t->bench->load.count; i++) {
        struct track *track = PUSH(t->pool, timeline->tracks, timeline->track_count);
        track->tenant = i < t->count ? t->members[i].tenant->name : NULL;
        track->cpu = cpu = i < t->count ? -1 : cpulist_next(&t->bench->load.cpus, cpu);
        for (enum track_value v = 0; v < TRACK_VALUES; v++)
            track->values[v] = differences(t, i, v);
    }
}
