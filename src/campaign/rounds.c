/* Rounds: a fixed number, and then those that --precision needs. */
#include "internal.h"

/* Counts the trials of a stage. Warm-up rounds are run only if something is left to measure. */
static size_t plan_stage(struct campaign *k, int64_t first, const int64_t *last)
{
    int64_t warmups = MAX(1 - first, 0);
    size_t wanted = 0;

    for (size_t i = 0; i < k->plan->count; i++) {
        for (int64_t round = MAX(first, 1); !k->plan->cases[i].skipped && round <= last[i]; round++)
            k->states[i].planned += !campaign_has(k, i, round);
        wanted += (size_t)k->states[i].planned;
    }
    if (wanted == 0)
        return 0;
    for (size_t i = 0; i < k->plan->count; i++)
        k->states[i].planned += k->plan->cases[i].skipped ? 0 : warmups;
    return wanted + (size_t)warmups * k->plan->runnable;
}

/* Runs rounds `first` to `last[case]` of every case. */
static bool run_stage(struct campaign *k, int64_t first, const int64_t *last, struct error *err)
{
    size_t trials = plan_stage(k, first, last);
    int64_t end = 0;

    k->progress.total += trials;
    for (size_t i = 0; i < k->plan->count; i++)
        end = MAX(end, last[i]);
    for (int64_t round = first; trials > 0 && round <= end && !k->bench->stop_signal; round++) {
        SCRATCH_POOL(pool);
        const size_t *order = plan_order(&pool, k->plan, (uint64_t)k->header->seed, round);
        for (size_t i = 0; i < k->plan->runnable; i++)
            if (round <= last[order[i]] && !campaign_trial(k, order[i], round, err))
                return false;
    }
    return true;
}

int64_t campaign_rounds_needed(const struct campaign *k, struct series pilot)
{
    double needed =
        fmin(stein_rounds(pilot, k->experiment->precision, ALPHA), MOST_PRECISION_ROUNDS);
    return needed > (double)k->experiment->runs ? (int64_t)needed : k->experiment->runs;
}

/* Sized once, from the pilot rounds alone: running until the result looks right would bias it. */
static void size_from_pilot(struct campaign *k, int64_t *last)
{
    struct record *record = &k->folder->record;

    record_settle(record);
    for (size_t i = 0; i < record->case_count; i++) {
        for (size_t t = 0; t < record->cases[i].tenant_count; t++) {
            SCRATCH_POOL(pool);
            if (!record_tenant_is_timed(&record->cases[i].tenants[t]))
                continue;
            struct series pilot = metric_series(&pool, record, i, t, metric_default(record, i, t));
            pilot.count = MIN(pilot.count, (size_t)k->experiment->runs);
            int64_t needed = campaign_rounds_needed(k, pilot);
            last[i] = MAX(needed, last[i]);
        }
    }
}

bool campaign_run_rounds(struct campaign *k, struct error *err)
{
    int64_t *last = NEW(k->pool, int64_t, k->plan->count);

    for (size_t i = 0; i < k->plan->count; i++)
        last[i] = k->experiment->runs;
    if (!run_stage(k, 1 - k->experiment->warmup, last, err))
        return false;
    if (k->experiment->precision == 0 || k->bench->stop_signal)
        return true;
    size_from_pilot(k, last);
    return run_stage(k, k->experiment->runs + 1, last, err);
}
