/* Load over CPUs and over time. */
#include "internal.h"

size_t analysis_cpu_load(struct pool *pool, const struct record *record, size_t case_index,
                         double **user, double **sys)
{
    const struct record_case *c = &record->cases[case_index];
    size_t cpus = 0;
    double trials = 0;

    for (size_t i = 0; i < c->trial_count; i++) {
        const struct trial_record *trial = &record->trials[c->trials[i]];
        if (!trial->cpu_count || trial->fault || (cpus && cpus != trial->cpu_count))
            continue;
        if (!cpus) {
            cpus = trial->cpu_count;
            *user = NEW(pool, double, cpus);
            *sys = NEW(pool, double, cpus);
        }
        trials++;
        for (size_t j = 0; j < cpus; j++) {
            (*user)[j] += (trial->cpu_user[j] - (*user)[j]) / trials;
            (*sys)[j] += (trial->cpu_sys[j] - (*sys)[j]) / trials;
        }
    }
    return cpus;
}

struct stretch *analysis_stretches(struct pool *pool, const struct timeline *timeline,
                                   const struct track *track, size_t most, size_t *count)
{
    const double *used = track->values[TRACK_CPUS_USED],
                 *throttled = track->values[TRACK_THROTTLED_PERIODS];
    size_t stride = timeline->count / most + 1;
    struct stretch *stretches = NULL;

    *count = 0;
    for (size_t i = 0; used && i + stride <= timeline->count; i += stride)
        *PUSH(pool, stretches, *count) = (struct stretch){
            .end_s = timeline->times[i + stride - 1],
            .cpus_used = series_spread(SERIES(used + i, stride)).mean,
            .throttled = throttled && series_spread(SERIES(throttled + i, stride)).max > 0};
    return stretches;
}
