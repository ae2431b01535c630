/* --decide: every case for its first rounds, and then only the cases of what is still open, until
 * that is settled or the time is up. */
#include "internal.h"

struct decider {
    struct run *run;
    struct pool pool; /* of the inquiries */
    struct inquiries asked;
    size_t *tries; /* by case: trials that were not disturbed */
    bool is_warm;
};

/* Judges everything again, settled or not. */
static void take_stock(struct decider *d)
{
    struct record *record = &d->run->folder.record;
    struct compare_request request = compare_request_of(d->run->request.baseline, record);
    struct comparison comparison = {0};
    struct analysis analysis = {0};
    struct error ignored; /* the baseline was checked before the first trial */
    bool has_metric =
        request.metric && name_index_find(&record->metric_index, request.metric) != NOT_FOUND;

    pool_free(&d->pool);
    record_settle(record);
    if (d->run->request.baseline)
        compare_sides(&d->pool, &request, &comparison, &ignored);
    else
        analysis_make(&d->pool, record, has_metric ? request.metric : NULL, &analysis, &ignored);

    struct inquiries all = d->run->request.baseline ? comparison.inquiries : analysis.inquiries;
    d->asked = (struct inquiries){all.items, 0};
    FOR_EACH (at, all.items, all.count)
        if ((*at)->is_asked && (*at)->case_count && !record->cases[*(*at)->cases].skipped)
            d->asked.items[d->asked.count++] = *at;
}

static void count_tries(struct decider *d, size_t from)
{
    const struct record *record = &d->run->folder.record;

    for (size_t i = from; i < record->trial_count; i++)
        d->tries[record->trials[i].case_index] += !record->trials[i].is_redone;
}

static double spent_s(const struct run *run)
{
    return run->earlier_s + (double)(clock_now_ns() - run->begun_ns) / SECOND;
}

static bool wants_round(const struct decider *d, size_t index)
{
    return d->run->request.is_baseline || d->tries[index] < (size_t)d->run->experiment.runs;
}

/* The cases of one inquiry run next to each other, since neighbors in time are alike. */
static size_t *plan_round(struct pool *pool, struct decider *d, int64_t round, size_t *count)
{
    struct run *run = d->run;
    struct random random = random_seeded((uint64_t)run->header.seed, (uint64_t)round);
    size_t *order = NEW(pool, size_t, run->plan.count), *turns = NEW(pool, size_t, d->asked.count);
    const size_t *rest = plan_order(pool, &run->plan, (uint64_t)run->header.seed, round);
    bool *taken = NEW(pool, bool, run->plan.count);

    run->progress.open = 0;
    run->progress.asked = d->asked.count;
    for (size_t i = 0; i < d->asked.count; i++)
        turns[i] = i;
    random_shuffle(&random, turns, d->asked.count);
    FOR_EACH (turn, turns, d->asked.count) {
        const struct inquiry *inquiry = d->asked.items[*turn];
        bool is_open = inquiry->open && obstacle_may_pass(inquiry->open->obstacle);
        size_t first = *count;
        run->progress.open += is_open;
        FOR_EACH (index, inquiry->cases, inquiry->case_count) {
            if (!taken[*index] && !run->plan.cases[*index].skipped &&
                (is_open || wants_round(d, *index))) {
                taken[*index] = true;
                order[(*count)++] = *index;
            }
        }
        random_shuffle(&random, order + first, *count - first);
    }
    FOR_EACH (index, rest, run->plan.runnable)
        if (!taken[*index] && wants_round(d, *index))
            order[(*count)++] = *index;
    return order;
}

static bool warm_up(struct run *run, struct error *err)
{
    for (int64_t round = 1 - run->experiment.warmup; round < 1; round++)
        for (size_t i = 0; i < run->plan.count; i++)
            if (!run->plan.cases[i].skipped && !run_trial(run, i, round, err))
                return false;
    return true;
}

/* Leaves out the trials that the time does not hold. */
static bool run_round(struct decider *d, const size_t *order, size_t count, int64_t round,
                      struct error *err)
{
    struct run *run = d->run;

    FOR_EACH (index, order, count) {
        run->progress.left_s = fmax((double)run->experiment.decide_ns / SECOND - spent_s(run), 0);
        /* A case's first trial runs in any event: without it the tables would have a hole. */
        if (run->folder.record.cases[*index].trial_count &&
            run->progress.left_s <= fmax(run->states[*index].seconds, 0))
            continue;
        if (!(d->is_warm || warm_up(run, err)) || !run_trial(run, *index, round, err))
            return false;
        d->is_warm = true;
    }
    return true;
}

bool run_decide(struct run *run, struct error *err)
{
    struct record *record = &run->folder.record;
    struct decider d = {
        .run = run, .pool.unforked = true, .tries = NEW(run->pool, size_t, run->plan.count)};
    int64_t round = 1, judged = 0;
    bool ok = true, goes_on = true;

    FOR_EACH (trial, record->trials, record->trial_count)
        round = MAX(round, trial->round + 1);
    count_tries(&d, 0);
    record->is_growing = true;
    while (ok && goes_on && round <= (run->request.is_baseline ? MOST_RUNS : MOST_DECIDE_ROUNDS) &&
           !run->bench.stop_signal) {
        SCRATCH_POOL(pool);
        size_t count = 0, before = record->trial_count;
        bool is_fresh = round - judged > round / 16; /* judging takes longer as rounds add up */

        if (is_fresh && !run->request.is_baseline) {
            take_stock(&d);
            judged = round;
        }
        const size_t *order = plan_round(&pool, &d, round, &count);
        if (count == 0 && !is_fresh) { /* only a judgement of every round may end the run */
            judged = 0;
            continue;
        }
        ok = run_round(&d, order, count, round, err);
        if (round == 1 && !run->bench.stop_signal)
            run->request.on_estimate(run, (double)run->experiment.runs *
                                              (double)(clock_now_ns() - run->begun_ns) / SECOND);
        count_tries(&d, before);
        goes_on = count > 0 && record->trial_count - before == count;
        round++;
    }
    record->is_growing = false;
    pool_free(&d.pool);
    return ok;
}
