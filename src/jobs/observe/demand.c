/* A service that keeps up loses no work to a quota: it only does the work later. This finds each
 * backlog, from the stall that began it until it was cleared, and spreads its work over that time.
 */
#include "cgbench/stats.h"
#include "quota_model.h"

#include <math.h>
#include <sys/param.h>

enum { PHASES = 50, PIECE_WINDOW_US = 20000, LEAST_PIECE_US = 200, MOST_PIECES = 100000 };
#define NEARLY_SPENT 0.8 /* of the quota; the rest can be stranded on other CPUs */
#define QUIET 0.05       /* of a CPU */

struct backlog {
    size_t from, to; /* samples */
    double work_us, span_us;
};

static bool is_quiet(const struct sample *sample)
{
    return sample->used_us < QUIET * sample->span_us;
}

/* Work starts again most often, and after the longest pauses, when a period begins. */
static int64_t find_phase_us(const struct trace *trace, int64_t period_us)
{
    double votes[PHASES] = {0}, best_votes = -1;
    int64_t now_us = 0, paused_us = 0, best = 0,
            width = MAX(trace->step_us * PHASES / period_us, 1);

    FOR_EACH (sample, trace->samples, trace->count) {
        if (!is_quiet(sample))
            votes[now_us % period_us * PHASES / period_us] += (double)MIN(paused_us, period_us);
        paused_us = is_quiet(sample) ? paused_us + sample->span_us : 0;
        now_us += sample->span_us;
    }
    for (int64_t first = 0; first < PHASES; first++) {
        double sum = 0;

        for (int64_t i = 0; i <= width; i++)
            sum += votes[(first + i) % PHASES];
        best = sum > best_votes ? first : best;
        best_votes = fmax(sum, best_votes);
    }
    return best * period_us / PHASES;
}

/* Marks the quiet samples at the end of each period that spent its quota, and that work follows. */
static bool *find_stalls(struct pool *pool, const struct trace *trace, const struct cpu_limits *l)
{
    bool *is_stalled = NEW(pool, bool, trace->count);
    int64_t now_us = 0, end_us = find_phase_us(trace, l->period_us);
    double used_us = 0;

    for (size_t i = 0; i < trace->count; i++) {
        if (now_us >= end_us) {
            size_t resumed = i + (is_quiet(&trace->samples[i]) && i + 1 < trace->count);

            for (size_t j = resumed; used_us > NEARLY_SPENT * (double)l->quota_us &&
                                     !is_quiet(&trace->samples[resumed]) && j-- > 0 &&
                                     is_quiet(&trace->samples[j]);)
                is_stalled[j] = true;
            used_us = 0;
            end_us += ((now_us - end_us) / l->period_us + 1) * l->period_us;
        }
        used_us += trace->samples[i].used_us;
        now_us += trace->samples[i].span_us;
    }
    return is_stalled;
}

/* A backlog lasts for as long as the service is stalled, or works at its full pace. */
static struct backlog *list_backlogs(struct pool *pool, const struct trace *trace,
                                     const bool *is_stalled, size_t *count)
{
    const double busy = 0.6; /* of a CPU; a sample at the edge of a stall has less */
    struct backlog *backlogs = NULL;

    for (size_t i = 0; i < trace->count; i++) {
        struct backlog b = {.from = i};

        if (!is_stalled[i])
            continue;
        for (; i < trace->count && !trace_is_gap(trace, &trace->samples[i]); i++) {
            const struct sample *s = &trace->samples[i];
            bool is_at_a_stall = is_stalled[i] || is_stalled[i - (i > 0)] ||
                                 (i + 1 < trace->count && is_stalled[i + 1]);

            if (!is_at_a_stall && s->used_us < busy * s->span_us)
                break;
            b.work_us += s->used_us;
            b.span_us += s->span_us;
        }
        b.to = i;
        if (b.to > b.from)
            *PUSH(pool, backlogs, *count) = b;
    }
    return backlogs;
}

/* Work that arrives at random in pieces of one size has a variance of its mean times that size. */
static double piece_size_us(const struct trace *trace, const struct backlog *backlogs, size_t count)
{
    double windows = 0, sum = 0, squares = 0, used_us = 0, span_us = 0;

    for (size_t i = 0, next = 0; i < trace->count; i++) {
        if (next < count && i == backlogs[next].from) {
            i = backlogs[next++].to - 1;
            continue;
        }
        used_us += trace->samples[i].used_us;
        span_us += trace->samples[i].span_us;
        if (span_us > PIECE_WINDOW_US - (double)trace->step_us / 2) {
            windows++;
            sum += used_us;
            squares += used_us * used_us;
            used_us = span_us = 0;
        }
    }
    return fmax(squares / sum - sum / windows, LEAST_PIECE_US);
}

/* From that sample on, as fast as the service can work. */
static void place(struct trace *demand, size_t at, double work_us, int width)
{
    for (; at < demand->count && work_us > 0; at++) {
        struct sample *s = &demand->samples[at];
        double room_us =
            fmin(fmax((double)width * s->span_us - s->used_us, 0), UINT32_MAX - s->used_us);
        uint32_t part_us = (uint32_t)ceil(fmin(work_us, room_us));

        s->used_us += part_us;
        work_us -= part_us;
    }
}

/* New work arrives during backlogs at its usual rate. What they hold beyond that was in hand when
 * they began. */
static double share_in_hand(const struct trace *trace, const struct backlog *backlogs, size_t count)
{
    double used_us = 0, span_us = 0, held_us = 0, held_span_us = 0;

    FOR_EACH (sample, trace->samples, trace->count) {
        used_us += sample->used_us;
        span_us += sample->span_us;
    }
    FOR_EACH (b, backlogs, count) {
        held_us += b->work_us;
        held_span_us += b->span_us;
    }
    return fmax(1 - used_us / span_us * held_span_us / held_us, 0);
}

struct trace demand_estimate(struct pool *pool, const struct trace *trace, int width,
                             const struct cpu_limits *limits)
{
    SCRATCH_POOL(scratch);
    struct trace demand = {NEW(pool, struct sample, trace->count + 1), trace->count,
                           trace->step_us};
    struct random random = random_seeded(1, 0);
    size_t count = 0;
    const struct backlog *backlogs =
        list_backlogs(&scratch, trace, find_stalls(&scratch, trace, limits), &count);
    double piece_us = piece_size_us(trace, backlogs, count),
           in_hand = share_in_hand(trace, backlogs, count);

    for (size_t i = 0; i < trace->count; i++)
        demand.samples[i] = trace->samples[i];
    FOR_EACH (b, backlogs, count)
        FOR_EACH (sample, demand.samples + b->from, b->to - b->from)
            sample->used_us = 0;
    FOR_EACH (b, backlogs, count) {
        double arrived_us = (1 - in_hand) * b->work_us;
        size_t pieces = (size_t)fmin(ceil(arrived_us / piece_us), MOST_PIECES);

        place(&demand, b->from, b->work_us - arrived_us, width);
        for (size_t i = 0; i < pieces; i++)
            place(&demand, b->from + random_next(&random) % MAX(b->to - b->from, 1),
                  arrived_us / (double)pieces, width);
    }
    return demand;
}
