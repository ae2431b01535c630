/* How long values that follow each other in time stay alike: their integrated autocorrelation time,
 * summed up to the first lag at which they no longer do. */
#include "internal.h"

#define CHANCE_REACH 2.33 /* standard errors; independent values pass it 1% of the time */

/* Beyond these one lag stands for several, so that long runs stay quick. */
enum { SINGLE_LAGS = 16 };

static double products_at(const double *deviations, size_t count, size_t lag)
{
    double sum = 0;

    for (size_t i = lag; i < count; i++)
        sum += deviations[i] * deviations[i - lag];
    return sum;
}

double streak_length(struct series series, bool logs)
{
    SCRATCH_POOL(pool);
    double *deviations = NEW(&pool, double, series.count), mean = moments_of(series, logs).mean,
           length = 1;
    size_t count = 0;

    FOR_EACH (value, series.values, series.count)
        if (!isnan(*value))
            deviations[count++] = (logs ? log(*value) : *value) - mean;

    double squares = products_at(deviations, count, 0);
    if (!(products_at(deviations, count, 1) / squares > CHANCE_REACH / sqrt((double)count)))
        return 1;
    for (size_t lag = 1; lag < count;) {
        double correlation = products_at(deviations, count, lag) / squares;
        size_t lags = 1 + lag / SINGLE_LAGS;

        if (correlation <= 0)
            break;
        length += 2 * correlation * (double)lags;
        lag += lags;
    }
    return fmin(length, (double)count / 2);
}
