/* Planned looks. They come at counts of rounds, not at times, so that a record shows by itself
 * where each contrast stopped. Looks at the same data go wrong together, so the shares may add up
 * to a little over one: tests/unit/test_deciding.c measures what they come to. */
#include "cgbench/stats.h"

enum { FIRST_LOOK = 5, FULL_LOOKS = 10 };
#define GROWTH 1.5
#define EARLY_SHARE 0.06
#define LAST_SHARE 0.6
#define TYPICAL_QUANTILE 2.9

struct series series_head(struct series series, size_t slots)
{
    series.count = MIN(series.count, slots);
    return series;
}

struct looks looks_plan(size_t contrasts, size_t starts, bool is_over)
{
    double again = (double)MAX(starts, 1); /* each resume has a last look of its own */

    return (struct looks){2 * ALPHA / (double)MAX(contrasts, 2), true,
                          is_over ? LAST_SHARE / (again * again) : 0};
}

bool looks_walk(const struct looks *looks, const struct series *series, size_t count,
                look_judge *judge, void *context)
{
    SCRATCH_POOL(pool);
    bool *has_values = NEW(&pool, bool, count);
    size_t slots = 0, whole = 0, next = FIRST_LOOK, taken = 0;

    for (size_t s = 0; s < count; s++) {
        slots = MAX(slots, series[s].count);
        has_values[s] = series_spread(series[s]).count > 0;
    }
    if (!looks->is_sequential)
        return judge(context, slots, looks->alpha);
    for (size_t slot = 0; slot < slots; slot++) {
        bool is_whole = true;
        for (size_t s = 0; s < count; s++)
            is_whole = is_whole && (!has_values[s] ||
                                    (slot < series[s].count && !isnan(series[s].values[slot])));
        if (!is_whole || ++whole < next)
            continue;
        if (judge(context, slot + 1,
                  looks->alpha * EARLY_SHARE / pow(2, fmax(0, (double)++taken - FULL_LOOKS))))
            return true;
        next = (size_t)ceil((double)next * GROWTH);
    }
    return judge(context, slots,
                 looks->alpha * (looks->last_share > 0 ? looks->last_share : EARLY_SHARE)) &&
           looks->last_share > 0;
}

double looks_rounds_needed(const struct interval *interval, size_t count, double room)
{
    return fmax(ceil((double)count * pow(TYPICAL_QUANTILE * interval->error / room, 2)),
                (double)count + 1);
}
