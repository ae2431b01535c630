/* Where the CPU time went, and which functions took more of it in one case than in another. */
#include "internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_CANDIDATES = 20 };
#define LEAST_GROWTH 0.01 /* of the slower case's CPU time */

static int compare_times(const void *a, const void *b)
{
    const struct function_time *x = a, *y = b;

    return x->cpu_s != y->cpu_s ? (x->cpu_s < y->cpu_s) - (x->cpu_s > y->cpu_s)
                                : strcmp(x->function, y->function);
}

struct profile profile_of(struct pool *pool, const struct record *record, size_t case_index,
                          size_t tenant)
{
    SCRATCH_POOL(scratch);
    const struct record_case *c = &record->cases[case_index];
    struct profile profile = {0};
    struct name_index seen = {0};
    double trials = 0;

    if (record->is_growing)
        return profile;
    FOR_EACH (at, c->trials, c->trial_count) {
        const struct row *row = &record->trials[*at].rows[tenant];

        if (record->trials[*at].fault)
            continue;
        trials++;
        FOR_EACH (spent, row->profile, row->profile_count) {
            size_t place = MIN(name_index_find(&seen, spent->function), profile.count);

            if (place == profile.count) {
                name_index_add(&scratch, &seen, spent->function, place);
                PUSH(pool, profile.items, profile.count)->function = spent->function;
            }
            profile.items[place].cpu_s += spent->cpu_s;
        }
    }
    FOR_EACH (spent, profile.items, profile.count)
        spent->cpu_s = number_round(spent->cpu_s / trials, 6);
    if (profile.count)
        qsort(profile.items, profile.count, sizeof(*profile.items), compare_times);
    return profile;
}

/* By round; 0 where the function had no sample. */
static double *times_of(struct pool *pool, const struct record *record, size_t index, size_t tenant,
                        const char *function)
{
    double *times = NEW(pool, double, record->slot_count);

    FOR_EACH (time, times, record->slot_count)
        *time = NAN;
    FOR_EACH (at, record->cases[index].trials, record->cases[index].trial_count) {
        const struct trial_record *trial = &record->trials[*at];
        const struct row *row = &trial->rows[tenant];
        const struct function_time *spent =
            name_lookup(function, row->profile, row->profile_count, sizeof(*spent));

        if (!trial->fault && row->profile_count)
            times[trial->slot] = spent ? spent->cpu_s : 0;
    }
    return times;
}

static int compare_growths(const void *a, const void *b)
{
    const struct growth *x = a, *y = b;
    double more = (y->to_s - y->from_s) - (x->to_s - x->from_s);

    return (more > 0) - (more < 0);
}

/* By differences, not ratios: a lock's time is often nothing in the faster case. */
void profile_find_growth(const struct analysis *a, struct pairing p, struct blame *blame)
{
    const struct record *record = a->record;
    const struct tenant_summary *slower = &a->cases[p.index].tenants[p.tenant];

    FOR_EACH (spent, slower->profile.items, MIN(slower->profile.count, MOST_CANDIDATES)) {
        SCRATCH_POOL(pool);
        double *more = times_of(&pool, record, p.index, p.tenant, spent->function),
               *before = times_of(&pool, record, p.base, p.twin, spent->function);
        double from_s = series_spread(SERIES(before, record->slot_count)).mean;

        for (size_t i = 0; i < record->slot_count; i++)
            more[i] -= before[i];

        struct spread s = series_spread(SERIES(more, record->slot_count));
        double reach = s.deviation / sqrt((double)s.count) *
                       student_quantile(1 - ALPHA / MOST_CANDIDATES, (double)s.count - 1);

        if (s.mean > reach && s.mean > LEAST_GROWTH * slower->metrics[METRIC_CPU_S].mean)
            *PUSH(a->pool, blame->grown, blame->grown_count) =
                (struct growth){spent->function, from_s, spent->cpu_s};
    }
    if (blame->grown_count)
        qsort(blame->grown, blame->grown_count, sizeof(*blame->grown), compare_growths);
}
