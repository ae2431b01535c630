/* What describes a series of values by itself. NAN is a value that is missing. */
#include "internal.h"

#include "cgbench/units.h"

void moments_add(struct moments *m, double value)
{
    if (isnan(value))
        return;
    double before = value - m->mean;
    m->mean += before / ++m->count;
    m->squares += before * (value - m->mean);
}

double moments_variance(const struct moments *m)
{
    return m->count > 1 ? fmax(m->squares / (m->count - 1), m->least_variance) : NAN;
}

struct moments moments_of(struct series series, bool logs)
{
    struct moments m = {0};
    for (size_t i = 0; i < series.count; i++)
        moments_add(&m, logs ? log(series.values[i]) : series.values[i]);
    m.least_variance = pow(series.step / (logs ? exp(m.mean) : 1), 2) / 12;
    return m;
}

struct variance mean_variance(struct series series, bool logs)
{
    struct moments m = moments_of(series, logs);

    return (struct variance){moments_variance(&m) / m.count, m.count - 1};
}

struct series series_first(struct series series, size_t values)
{
    size_t end = 0;

    for (size_t taken = 0; end < series.count && taken < values; end++)
        taken += isnan(series.values[end]) ? 0 : 1;
    series.count = end;
    return series;
}

double series_step(struct series series)
{
    int decimals = 0;

    for (size_t i = 0; i < series.count; i++)
        while (decimals <= 6 &&
               fabs(number_round(series.values[i], decimals) - series.values[i]) > 0)
            decimals++;
    return decimals <= 6 ? pow(10, -decimals) : 0;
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
    struct moments m = moments_of(SERIES(series.values, series.count), false);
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
                           m.mean,    sqrt(moments_variance(&m))};
}
