#include "internal.h"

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
    return true;
}

static void add_log_ticks(struct scale *s)
{
    static const double steps[] = {1, 2, 5};
    double decades = log10(s->most / s->least);

    for (int power = (int)floor(log10(s->least)); pow(10, power) <= s->most;
         power += 1 + (int)(decades / 8))
        for (size_t i = 0; i < (decades > 3 ? 1 : COUNT(steps)) && s->tick_count < COUNT(s->ticks);
             i++)
            if (steps[i] * pow(10, power) >= s->least && steps[i] * pow(10, power) <= s->most)
                s->ticks[s->tick_count++] = steps[i] * pow(10, power);
}

struct scale scale_fit(double least, double most, bool log, double from, double to)
{
    struct scale s = {
        .from = from, .to = to, .log = log && least > 1e-12 && most < 1e18 && most / least >= 4};

    if (s.log) {
        s.least = least / 1.15;
        s.most = most * 1.15;
        add_log_ticks(&s);
        return s;
    }
    /* A linear axis starts at zero, so that no difference looks larger than it is. */
    least = fmax(fmin(least, 0), -1e18);
    most = most > least + 1e-12 ? fmin(most, 1e18) : least + 1;
    double rough = (most - least) / 5, power = pow(10, floor(log10(rough)));
    double step = power * (rough / power <= 1.01   ? 1
                           : rough / power <= 2.02 ? 2
                           : rough / power <= 5.05 ? 5
                                                   : 10);
    s.least = floor(least / step) * step;
    s.most = fmax(most, ceil(most / step - 0.1) * step);
    for (int i = 0; s.least + i * step <= s.most + step / 100 && s.tick_count < COUNT(s.ticks); i++)
        s.ticks[s.tick_count++] = s.least + i * step;
    return s;
}

double scale_at(const struct scale *s, double value)
{
    double part = s->log ? log(value / s->least) / log(s->most / s->least)
                         : (value - s->least) / (s->most - s->least);
    return s->from + fmin(fmax(part, 0), 1) * (s->to - s->from);
}
