/* The chart model. */
#include "../internal.h"

#include <math.h>

struct chart *chart_new(struct pool *pool, enum chart_kind kind, const char *title,
                        const char *x_title, const char *y_title)
{
    struct chart *chart = NEW(pool, struct chart, 1);
    *chart = (struct chart){.kind = kind, .title = title, .x_title = x_title, .y_title = y_title};
    return chart;
}

struct chart_series *chart_add_series(struct pool *pool, struct chart *chart, const char *name,
                                      int colour, bool dashed)
{
    struct chart_series *series = PUSH(pool, chart->series, chart->series_count);
    *series = (struct chart_series){.name = name, .colour = colour, .dashed = dashed};
    return series;
}

struct point *chart_add_point(struct pool *pool, struct chart_series *series, double x, double y)
{
    /* A missing value gets a point that belongs to no series. */
    struct point *point = isfinite(x) && isfinite(y) ? PUSH(pool, series->points, series->count)
                                                     : NEW(pool, struct point, 1);
    *point = (struct point){x, y, NAN, NAN, false};
    return point;
}

bool chart_is_empty(const struct chart *chart)
{
    for (size_t i = 0; i < chart->series_count; i++)
        if (chart->series[i].count > 0)
            return false;
    return chart->region_count == 0;
}

const struct point *chart_peak(const struct chart *chart, const struct chart_series **series)
{
    const struct point *found = NULL;

    FOR_EACH (s, chart->series, chart->series_count) {
        FOR_EACH (p, s->points, s->count) {
            if (!s->dashed && (!found || p->y > found->y)) {
                found = p;
                *series = s;
            }
        }
    }
    return found;
}
