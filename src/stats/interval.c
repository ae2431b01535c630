#include "internal.h"

static bool all_positive(struct series series)
{
    for (size_t i = 0; i < series.count; i++)
        if (series.values[i] <= 0)
            return false;
    return true;
}

/* Counts that never varied are exact once the next count is out of reach. */
static void settle_constant(struct series a, struct series b, struct interval *at)
{
    struct moments x = moments_of(a, false), y = moments_of(b, false);
    double reach =
        at->logs ? (at->high / at->value - 1) * fmax(x.mean, y.mean) : at->high - at->value;

    if (x.squares + y.squares > 0)
        return;
    if (reach <= fmax(a.step, b.step) / 2)
        at->low = at->high = at->value;
    else if (b.count == 0 && at->value >= 0 && at->low < 0)
        at->low = 0;
}

/* For `a` against `b`; `b` is empty for a mean. */
static struct interval around(struct series a, struct series b, struct interval at,
                              struct confidence confidence)
{
    double half = at.error * confidence_reach(confidence, at.degrees);

    at.low = at.logs ? exp(at.value - half) : at.value - half;
    at.high = at.logs ? exp(at.value + half) : at.value + half;
    at.value = at.logs ? exp(at.value) : at.value;
    settle_constant(a, b, &at);
    if (!isnan(half) && (a.open_below || b.open_above))
        at.low = -INFINITY;
    if (!isnan(half) && (a.open_above || b.open_below))
        at.high = INFINITY;
    return at;
}

static struct interval estimate(double centre, double squared_error, double degrees, bool logs)
{
    return (struct interval){
        .value = centre, .error = sqrt(squared_error), .degrees = degrees, .logs = logs};
}

struct interval interval_mean(struct series series, struct confidence confidence)
{
    bool logs = all_positive(series);
    struct moments all = moments_of(series, logs),
                   first = moments_of(series_first(series, confidence.pilot ?: SIZE_MAX), logs);

    return around(series, SERIES(NULL, 0),
                  estimate(all.count > 0 ? all.mean : NAN, moments_variance(&first) / all.count,
                           first.count - 1, logs),
                  confidence);
}

struct interval interval_paired(struct series a, struct series b, struct confidence confidence)
{
    bool logs = all_positive(a) && all_positive(b);
    struct moments m = {.least_variance = moments_of(a, logs).least_variance +
                                          moments_of(b, logs).least_variance};

    for (size_t i = 0; i < a.count && i < b.count; i++)
        moments_add(&m, logs ? log(a.values[i] / b.values[i]) : a.values[i] - b.values[i]);
    return around(
        a, b,
        estimate(m.count > 0 ? m.mean : NAN, moments_variance(&m) / m.count, m.count - 1, logs),
        confidence);
}

/* The difference of two means whose variance has these parts, with Satterthwaite's degrees. */
static struct interval difference(struct series a, struct series b, bool logs,
                                  const struct variance *parts, size_t count)
{
    struct moments x = moments_of(a, logs), y = moments_of(b, logs);
    double sum = 0, weighted = 0, degrees = 0;

    FOR_EACH (part, parts, count) {
        sum += part->value;
        weighted += part->value == 0 ? 0 : part->value * part->value / part->degrees;
        degrees += part - parts < 2 ? part->degrees : 0;
    }
    return estimate(x.count > 0 && y.count > 0 ? x.mean - y.mean : NAN, sum,
                    sum == 0 ? degrees : sum * sum / weighted, logs);
}

struct interval interval_welch(struct series a, struct series b, struct confidence confidence)
{
    bool logs = all_positive(a) && all_positive(b);
    const struct variance parts[] = {mean_variance(a, logs), mean_variance(b, logs),
                                     drift_unseen(a, b, logs)};

    return around(a, b, difference(a, b, logs, parts, COUNT(parts)), confidence);
}

struct interval interval_runs(struct series new, struct series old, struct confidence confidence)
{
    bool logs = all_positive(new) && all_positive(old);
    struct run_errors errors = drift_errors(new, old, logs);
    const struct variance parts[] = {errors.new, errors.old, errors.slow, errors.unseen};
    struct interval at = difference(new, old, logs, parts, COUNT(parts));

    at.streak = errors.old.value / mean_variance(old, logs).value;
    return around(new, old, at, confidence);
}

struct interval interval_lone(struct series a, struct series b, struct confidence confidence)
{
    bool logs = all_positive(a) && all_positive(b);
    struct moments x = moments_of(a, logs), y = moments_of(b, logs),
                   *many = x.count > y.count ? &x : &y;
    const struct variance parts[] = {
        {moments_variance(many) * (1 + 1 / many->count), many->count - 1},
        {0, 0},
        drift_unseen(a, b, logs)};

    return around(a, b, difference(a, b, logs, parts, COUNT(parts)), confidence);
}

double stein_rounds(struct series pilot, double precision, double alpha)
{
    bool logs = all_positive(pilot);
    struct moments m = moments_of(pilot, logs);
    double half = logs ? log1p(precision) : precision * fabs(m.mean);
    double t = student_quantile(1 - alpha / 2, m.count - 1);

    return moments_variance(&m) > 0
               ? fmax(m.count, ceil(moments_variance(&m) * t * t / (half * half)))
               : m.count;
}
