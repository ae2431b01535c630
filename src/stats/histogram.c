#include "cgbench/stats.h"

void histogram_add(struct histogram *histogram, int64_t value)
{
    histogram_add_times(histogram, value, 1);
}

void histogram_add_times(struct histogram *histogram, int64_t value, uint64_t times)
{
    uint64_t size = value > 0 ? (uint64_t)value : 0;
    unsigned shift = size < 2ULL * HISTOGRAM_STEPS ? 0 : 57U - (unsigned)__builtin_clzll(size);

    histogram->buckets[(size_t)shift * HISTOGRAM_STEPS + (size >> shift)] += times;
    histogram->count += times;
    histogram->sum += (double)size * (double)times;
    if (value > histogram->max)
        histogram->max = value;
}

static double bucket_middle(int bucket)
{
    int shift = bucket / HISTOGRAM_STEPS - 1;
    return shift <= 0 ? bucket : ldexp(bucket - shift * HISTOGRAM_STEPS + 0.5, shift);
}

double histogram_quantile(const struct histogram *histogram, double q)
{
    double rank = fmax(1, ceil(q * (double)histogram->count - 1e-9)), seen = 0;

    for (int i = 0; i < HISTOGRAM_BUCKETS; i++) {
        seen += (double)histogram->buckets[i];
        if (seen >= rank)
            return fmin(bucket_middle(i), (double)histogram->max);
    }
    return NAN;
}
