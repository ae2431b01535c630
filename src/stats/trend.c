/* Steps and drifts in values that follow each other in time. */
#include "cgbench/stats.h"

enum { SHORTEST_LEVEL = 2, FEWEST_POINTS = 6 };

struct fit {
    double change, squares, error; /* `error` is that of `change`, for noise of 1 */
};

/* Least squares of y against x. */
static struct fit fit_to(const double *x, const double *y, size_t count)
{
    double mean_x = series_spread(SERIES(x, count)).mean,
           mean_y = series_spread(SERIES(y, count)).mean, xx = 0, xy = 0, yy = 0;

    for (size_t i = 0; i < count; i++) {
        xx += (x[i] - mean_x) * (x[i] - mean_x);
        xy += (x[i] - mean_x) * (y[i] - mean_y);
        yy += (y[i] - mean_y) * (y[i] - mean_y);
    }
    return (struct fit){xy / xx, fmax(yy - xy * xy / xx, 0), 1 / sqrt(xx)};
}

/* The best step in a stretch, or a line if that fits better. */
static struct trend best_trend(const double *y, size_t from, size_t to, struct fit *best)
{
    SCRATCH_POOL(pool);
    size_t count = to - from;
    double *x = NEW(&pool, double, count);
    struct trend trend = {.from = from, .to = to - 1};

    for (size_t i = 0; i < count; i++)
        x[i] = (double)i / (double)(count - 1);
    *best = fit_to(x, y + from, count);
    for (size_t at = SHORTEST_LEVEL; at + SHORTEST_LEVEL <= count; at++) {
        for (size_t i = 0; i < count; i++)
            x[i] = i >= at;
        struct fit step = fit_to(x, y + from, count);
        if (step.squares < best->squares) {
            *best = step;
            trend = (struct trend){.is_step = true, .from = from + at - 1, .to = from + at};
        }
    }
    trend.change = best->change;
    return trend;
}

struct search {
    struct pool *pool;
    const double *y;
    double least, alpha;
    struct trend *found;
    size_t count;
};

static void search_stretch(struct search *s, size_t from, size_t to)
{
    double count = (double)(to - from);
    struct fit fit;

    if (count < FEWEST_POINTS)
        return;
    struct trend trend = best_trend(s->y, from, to, &fit);
    /* Every place was tried, so each has its part of the error rate. */
    double noise = sqrt(fit.squares / (count - 2)) * fit.error *
                   student_quantile(1 - s->alpha / count / 2, count - 2);
    if (fabs(trend.change) <= fmax(noise, s->least))
        return;
    if (trend.is_step)
        search_stretch(s, from, trend.to);
    *PUSH(s->pool, s->found, s->count) = trend;
    if (trend.is_step)
        search_stretch(s, trend.to, to);
}

struct trend *trends_find(struct pool *pool, struct series series, double least, double alpha,
                          size_t *count)
{
    struct search s = {.pool = pool, .y = series.values, .least = least, .alpha = alpha};

    search_stretch(&s, 0, series.count);
    /* A step was measured with any others still in the levels beside it. */
    for (size_t i = 0; i < s.count; i++) {
        struct trend *t = &s.found[i];
        size_t from = i ? t[-1].to : 0, to = i + 1 < s.count ? t[1].from + 1 : series.count;
        if (t->is_step)
            t->change = series_spread(SERIES(s.y + t->to, to - t->to)).mean -
                        series_spread(SERIES(s.y + from, t->to - from)).mean;
    }
    *count = s.count;
    return s.found;
}
