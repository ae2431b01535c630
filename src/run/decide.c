/* --decide: every case for its first rounds, and then only the cases of what is still open, until
 * that is settled or the time is up. */
#include "internal.h"

enum { MOST_ROUNDS = 5000 };

struct decider {
    struct run *run;
    struct pool pool; /* of the inquiries */
    struct inquiry *inquiries;
    size_t count;
    size_t *tries; /* by case: trials that were not disturbed */
    bool *has_fault;
};

struct compare_request run_gate(const struct run *run)
{
    return (struct compare_request){.old = {run->request.baseline, 1},
                                    .new = {&run->folder.record, 1},
                                    .metric = run->header.question.metric,
                                    .margin = run->header.question.margin,
                                    .is_strict = true};
}

static void ask_gate(struct decider *d)
{
    const struct record *record = &d->run->folder.record;
    struct compare_request request = run_gate(d->run);
    struct comparison comparison;
    struct error ignored; /* the baseline was checked before the first trial */

    if (!compare_sides(&d->pool, &request, &comparison, &ignored))
        return;
    FOR_EACH (cell, comparison.cells, comparison.count) {
        size_t index = name_index_find(&record->case_index, cell->c->name);
        if (index == NOT_FOUND || record->cases[index].skipped)
            continue;
        struct inquiry *inquiry = PUSH(&d->pool, d->inquiries, d->count);
        inquiry->is_settled = cell->is_ruled_out || cell->change == CHANGE_REGRESSED;
        *PUSH(&d->pool, inquiry->cases, inquiry->count) = index;
    }
}

static void take_stock(struct decider *d)
{
    struct record *record = &d->run->folder.record;
    const char *metric = record->question.metric;
    struct analysis analysis;
    struct error ignored;

    pool_free(&d->pool);
    d->inquiries = NULL;
    d->count = 0;
    record_settle(record);
    if (d->run->request.baseline) {
        ask_gate(d);
    } else if (analysis_make(&d->pool, record,
                             metric && name_index_find(&record->metric_index, metric) != NOT_FOUND
                                 ? metric
                                 : NULL,
                             &analysis, &ignored)) {
        d->inquiries = analysis.inquiries;
        d->count = analysis.inquiry_count;
    }
}

static void count_trials(struct decider *d, size_t from)
{
    const struct record *record = &d->run->folder.record;

    for (size_t i = from; i < record->trial_count; i++) {
        const struct trial_record *trial = &record->trials[i];
        d->tries[trial->case_index] += !trial->is_redone;
        d->has_fault[trial->case_index] |= trial->fault && trial->fault->status != STATUS_INVALID;
    }
}

/* More rounds do not mend a case that fails or times out. */
static bool is_worth_a_round(const struct decider *d, const struct inquiry *inquiry)
{
    FOR_EACH (index, inquiry->cases, inquiry->count)
        if (d->has_fault[*index])
            return false;
    return !inquiry->is_settled;
}

/* The cases of one inquiry run next to each other, since neighbors in time are alike. */
static size_t *plan_round(struct pool *pool, struct decider *d, int64_t round, size_t *count)
{
    struct run *run = d->run;
    struct random random = random_seeded((uint64_t)run->header.seed, (uint64_t)round);
    size_t *order = NEW(pool, size_t, run->plan.count), *turns = NEW(pool, size_t, d->count);
    const size_t *rest = plan_order(pool, &run->plan, (uint64_t)run->header.seed, round);
    bool *taken = NEW(pool, bool, run->plan.count);

    run->progress.open = 0;
    run->progress.asked = d->count;
    for (size_t i = 0; i < d->count; i++)
        turns[i] = i;
    random_shuffle(&random, turns, d->count);
    FOR_EACH (turn, turns, d->count) {
        const struct inquiry *inquiry = &d->inquiries[*turn];
        bool is_open = is_worth_a_round(d, inquiry);
        size_t first = *count;
        run->progress.open += is_open;
        FOR_EACH (index, inquiry->cases, inquiry->count) {
            if (!taken[*index] && !run->plan.cases[*index].skipped &&
                (is_open || d->tries[*index] < (size_t)run->experiment.runs)) {
                taken[*index] = true;
                order[(*count)++] = *index;
            }
        }
        random_shuffle(&random, order + first, *count - first);
    }
    FOR_EACH (index, rest, run->plan.runnable)
        if (!taken[*index] && d->tries[*index] < (size_t)run->experiment.runs)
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

bool run_decide(struct run *run, struct error *err)
{
    struct record *record = &run->folder.record;
    struct decider d = {.run = run,
                        .pool.unforked = true,
                        .tries = NEW(run->pool, size_t, run->plan.count),
                        .has_fault = NEW(run->pool, bool, run->plan.count)};
    int64_t deadline = run->begun_ns + run->experiment.decide_ns, round = 0, judged = 0;
    bool ok = true, goes_on = true, is_warm = false;

    FOR_EACH (trial, record->trials, record->trial_count) {
        deadline -= (int64_t)(fmin(fmax(trial->elapsed_s, 0), 1e6) * SECOND);
        round = MAX(round, trial->round);
    }
    count_trials(&d, 0);
    record->is_growing = true;
    while (ok && goes_on && round++ < MOST_ROUNDS && !run->bench.stop_signal) {
        SCRATCH_POOL(pool);
        size_t count = 0, before = record->trial_count;
        if (round - judged > round / 16) { /* looks are far apart by then */
            take_stock(&d);
            judged = round;
        }
        const size_t *order = plan_round(&pool, &d, round, &count);
        FOR_EACH (index, order, ok ? count : 0) {
            /* A case's first trial runs in any event: without it the tables would have a hole. */
            run->progress.left_s = fmax((double)(deadline - clock_now_ns()) / SECOND, 0);
            if (record->cases[*index].trial_count &&
                run->progress.left_s <= fmax(run->states[*index].seconds, 0))
                continue;
            ok = (is_warm || warm_up(run, err)) && run_trial(run, *index, round, err);
            is_warm = true;
        }
        count_trials(&d, before);
        goes_on = record->trial_count - before == count && count > 0;
    }
    record->is_growing = false;
    pool_free(&d.pool);
    return ok;
}
