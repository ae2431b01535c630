#include "cgbench/stats.h"

struct moments {
    double count, mean, squares;
};

static void moments_add(struct moments *m, double value)
{
    if (isnan(value))
        return;
    double before = value - m->mean;
    m->mean += before / ++m->count;
    m->squares += before * (value - m->mean);
}

static double variance(const struct moments *m)
{
    return m->count > 1 ? m->squares / (m->count - 1) : NAN;
}

static bool all_positive(struct series series)
{
    for (size_t i = 0; i < series.count; i++)
        if (series.values[i] <= 0)
            return false;
    return true;
}

static struct moments moments_of(struct series series, bool logs)
{
    struct moments m = {0};
    for (size_t i = 0; i < series.count; i++)
        moments_add(&m, logs ? log(series.values[i]) : series.values[i]);
    return m;
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

struct spread series_spread(struct series series)
{
    SCRATCH_POOL(pool);
    double few[64], *sorted = series.count <= COUNT(few) ? few : NEW(&pool, double, series.count);
    struct moments m = moments_of(series, false);
    size_t n = 0;

    for (size_t i = 0; i < series.count; i++)
        if (!isnan(series.values[i]))
            sorted[n++] = series.values[i];
    if (n == 0)
        return (struct spread){0, NAN, NAN, NAN, NAN, NAN};
    if (m.squares > 0)
        qsort(sorted, n, sizeof(*sorted), compare_doubles);
    return (struct spread){n,         (sorted[(n - 1) / 2] + sorted[n / 2]) / 2,
                           sorted[0], sorted[n - 1],
                           m.mean,    sqrt(variance(&m))};
}

static struct interval around(double centre, double error, double degrees, double alpha, bool logs)
{
    double half = error * student_quantile(1 - alpha / 2, degrees);
    struct interval result = {centre, centre - half, centre + half, logs, error, degrees};

    if (logs) {
        result.value = exp(result.value);
        result.low = exp(result.low);
        result.high = exp(result.high);
    }
    return result;
}

static struct interval around_mean(const struct moments *m, double alpha, bool logs)
{
    return around(m->count > 0 ? m->mean : NAN, sqrt(variance(m) / m->count), m->count - 1, alpha,
                  logs);
}

struct interval interval_mean(struct series series, double alpha)
{
    bool logs = all_positive(series);
    struct moments m = moments_of(series, logs);
    return around_mean(&m, alpha, logs);
}

struct interval interval_paired(struct series a, struct series b, double alpha)
{
    bool logs = all_positive(a) && all_positive(b);
    struct moments m = {0};

    for (size_t i = 0; i < a.count && i < b.count; i++)
        moments_add(&m, logs ? log(a.values[i] / b.values[i]) : a.values[i] - b.values[i]);
    return around_mean(&m, alpha, logs);
}

struct interval interval_welch(struct series a, struct series b, double alpha)
{
    bool logs = all_positive(a) && all_positive(b);
    struct moments x = moments_of(a, logs), y = moments_of(b, logs);
    double vx = variance(&x) / x.count, vy = variance(&y) / y.count;
    double degrees =
        vx + vy == 0 ? x.count + y.count - 2
                     : (vx + vy) * (vx + vy) / (vx * vx / (x.count - 1) + vy * vy / (y.count - 1));

    return around(x.count > 0 && y.count > 0 ? x.mean - y.mean : NAN, sqrt(vx + vy), degrees, alpha,
                  logs);
}

struct interval interval_lone(struct series a, struct series b, double alpha)
{
    bool logs = all_positive(a) && all_positive(b);
    struct moments x = moments_of(a, logs), y = moments_of(b, logs),
                   *many = x.count > y.count ? &x : &y;

    return around(x.count > 0 && y.count > 0 ? x.mean - y.mean : NAN,
                  sqrt(variance(many) * (1 + 1 / many->count)), many->count - 1, alpha, logs);
}

struct interval interval_stein(struct series series, size_t pilot, double alpha)
{
    bool logs = all_positive(series);
    struct moments all = moments_of(series, logs);
    struct moments first =
        moments_of((struct series){series.values, MIN(pilot, series.count)}, logs);

    return around(all.count > 0 ? all.mean : NAN, sqrt(variance(&first) / all.count),
                  first.count - 1, alpha, logs);
}

double stein_rounds(struct series pilot, double precision, double alpha)
{
    bool logs = all_positive(pilot);
    struct moments m = moments_of(pilot, logs);
    double half = logs ? log1p(precision) : precision * fabs(m.mean);
    double t = student_quantile(1 - alpha / 2, m.count - 1);

    return variance(&m) > 0 ? fmax(m.count, ceil(variance(&m) * t * t / (half * half))) : m.count;
}
