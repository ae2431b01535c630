/* Tenants that got other CPU time than their settings promise. */
#include "internal.h"

#define GAP_TOLERANCE 0.05 /* what the model is good to */

/* The model speaks of tenants that want CPU all the time, over one and the same stretch. */
static bool model_applies(const struct analysis *a, size_t index)
{
    const struct record_case *c = &a->record->cases[index];
    double first = analysis_median(a, index, 0, METRIC_REAL_S);

    for (size_t t = 0; t < c->tenant_count; t++)
        if (!c->tenants[t].steady ||
            fabs(analysis_median(a, index, t, METRIC_REAL_S) / first - 1) > GAP_TOLERANCE)
            return false;
    return true;
}

void gaps_find(struct analysis *a, size_t index)
{
    const struct record_case *c = &a->record->cases[index];
    bool applies = model_applies(a, index);
    double borrowed = 0; /* CPUs that partial periods can move between tenants */

    for (size_t t = 0; t < c->tenant_count; t++)
        borrowed += a->cases[index].tenants[t].quota_error *
                    fmax(analysis_median(a, index, t, METRIC_CPUS_EXPECTED), 0);
    for (size_t t = 0; t < c->tenant_count; t++) {
        SCRATCH_POOL(pool);
        struct tenant_summary *s = &a->cases[index].tenants[t];
        double expected = s->metrics[METRIC_CPUS_EXPECTED].median,
               quota = s->metrics[METRIC_QUOTA_US].median / s->metrics[METRIC_PERIOD_US].median;
        struct interval used =
            interval_mean(metric_series(&pool, a->record, index, t, METRIC_CPUS_USED), ALPHA);
        double slack = GAP_TOLERANCE * expected + borrowed +
                       0.02 / s->metrics[METRIC_REAL_S].median; /* the last for starting up */
        s->has_gap = (applies && (used.low > expected + slack || used.high < expected - slack)) ||
                     used.low > quota * (1 + GAP_TOLERANCE + s->quota_error);
    }
}
