/* Steps, drifts and spikes in values that follow each other in time. The values are cut into the
 * levels and straight lines that fit best, where each cut and each slope has to gain more than
 * noise would. The changes are then read off from one piece to the next. */
#include "cgbench/stats.h"

enum {
    BRIEF_POINTS = 3,
    MOST_STARTS = 64, /* of the last piece that are kept in view, which keeps the time linear */
};
#define MEDIAN_TO_DEVIATION 1.048 /* for the distance between two normal values */
#define BRIEF_CAUTION 1.5         /* a brief level has heavier tails than a long one */

struct piece {
    size_t from, to;     /* it ends before `to` */
    double sum, moment;  /* of y, and of (x - from) y */
    double mean, slope;  /* the fit; no slope where a level does as well */
    double gain, before; /* explained squares less penalties: up to its end, and before it */
};

struct search {
    struct pool *pool;
    double least, noise, reach;
    struct trend *found;
    size_t count;
};

static double length_of(const struct piece *p)
{
    return (double)(p->to - p->from);
}

static double spread_of(const struct piece *p)
{
    return length_of(p) * (pow(length_of(p), 2) - 1) / 12;
}

static void extend(struct piece *p, double y, double penalty)
{
    p->moment += length_of(p) * y;
    p->sum += y;
    p->to++;
    p->mean = p->sum / length_of(p);

    double tilt = p->moment - p->sum * (length_of(p) - 1) / 2,
           line = length_of(p) < TREND_FEWEST_POINTS ? 0 : tilt * tilt / spread_of(p) - penalty;

    p->slope = line > 0 ? tilt / spread_of(p) : 0;
    p->gain = p->before + p->sum * p->mean + fmax(line, 0) - penalty;
}

/* By position: the last piece of the best cut up to there. */
static struct piece *cut(struct pool *pool, struct series y, double penalty)
{
    struct piece *best = NEW(pool, struct piece, y.count + 1), starts[MOST_STARTS];
    size_t count = 0;

    for (size_t i = 0; i < y.count; i++) {
        if (count == MOST_STARTS) { /* the newer half has yet to show its worth */
            struct piece *weakest = starts;
            FOR_EACH (p, starts, MOST_STARTS / 2)
                weakest = p->gain < weakest->gain ? p : weakest;
            count--;
            memmove(weakest, weakest + 1, (size_t)(starts + count - weakest) * sizeof(*starts));
        }
        starts[count++] = (struct piece){.from = i, .to = i, .before = best[i].gain};
        FOR_EACH (p, starts, count) {
            extend(p, y.values[i], penalty);
            if (p == starts || p->gain > best[i + 1].gain)
                best[i + 1] = *p;
        }
    }
    return best;
}

/* From neighbors in time, which a step or a drift hardly moves. */
static double noise_of(struct pool *pool, struct series y)
{
    double *distances = NEW(pool, double, y.count);

    for (size_t i = 1; i < y.count; i++)
        distances[i - 1] = fabs(y.values[i] - y.values[i - 1]);
    return MEDIAN_TO_DEVIATION * series_spread(SERIES(distances, y.count - 1)).median;
}

/* A fitted value, and its variance in units of the noise's. */
struct level {
    size_t at, points;
    double value, variance;
};

static struct level level_at(const struct piece *p, size_t at)
{
    double x = (double)(at - p->from) - (length_of(p) - 1) / 2;

    return (struct level){at, p->to - p->from, p->mean + p->slope * x,
                          1 / length_of(p) + (p->slope != 0 ? x * x / spread_of(p) : 0)};
}

static bool note(struct search *s, enum trend_kind kind, struct level from, struct level to)
{
    double change = to.value - from.value,
           half = s->reach * s->noise * sqrt(from.variance + to.variance);

    if (fabs(change) <=
        fmax(s->least, MIN(from.points, to.points) <= BRIEF_POINTS ? BRIEF_CAUTION * half : half))
        return false;
    *PUSH(s->pool, s->found, s->count) = (struct trend){
        kind, from.at, to.at, from.points + to.points, change, change - half, change + half};
    return true;
}

/* Moves that are too small to tell of add up, from `anchor` on, until they are a drift. */
static void read_off(struct search *s, const struct piece *pieces, size_t count)
{
    const struct piece *first = pieces;

    while (first + 1 < pieces + count && length_of(first) == 1)
        first++;
    struct level anchor = level_at(first, first->from), last = anchor;
    FOR_EACH (p, pieces, count) {
        struct level start = level_at(p, p->from), end = level_at(p, p->to - 1),
                     next = p + 1 < pieces + count ? level_at(p + 1, p->to) : last;

        if (length_of(p) == 1) { /* on the way from one level to the next, it is no spike */
            if ((start.value - last.value) * (start.value - next.value) > 0)
                note(s, TREND_SPIKE, last, start);
            continue;
        }
        if (note(s, TREND_STEP, last, start))
            anchor = start;
        if (note(s, TREND_DRIFT, anchor, end))
            anchor = end;
        last = end;
    }
}

struct trend *trends_find(struct pool *pool, struct series series, double least, double alpha,
                          size_t *count)
{
    SCRATCH_POOL(scratch);
    struct search s = {.pool = pool, .least = least};
    double points = (double)series.count;

    *count = 0;
    if (series.count < TREND_FEWEST_POINTS)
        return NULL;
    /* Every place is tried, so each has its part of the error rate. A median of distances is
     * worth about half of them. */
    s.reach = student_quantile(1 - alpha / points / 2, points / 2 + 1);
    s.noise = fmax(noise_of(&scratch, series), fmax(least / 20, 1e-6));

    const struct piece *best = cut(&scratch, series, pow(s.reach * s.noise, 2));
    struct piece *pieces = NEW(&scratch, struct piece, series.count);
    size_t first = series.count;

    for (size_t end = series.count; end > 0; end = best[end].from)
        pieces[--first] = best[end];
    read_off(&s, pieces + first, series.count - first);
    *count = s.count;
    return s.found;
}
