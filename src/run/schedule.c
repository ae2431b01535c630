/* Which cases get the next round: each until it has its fixed number, and under --decide those of
 * every open inquiry. */
#include "internal.h"

#include <math.h>
#include <sys/param.h>

struct schedule {
    int64_t round;   /* the next */
    int64_t warmups; /* still to come, before the first round that has a case */
    int64_t *last;   /* by case: its last fixed round */
    bool is_sized, has_estimated;
    /* Under --decide. */
    struct pool pool;
    struct inquiries asked;
    int64_t judged; /* the round before which they were */
    struct idle_cases idle;
    size_t *tries;  /* by case: trials that were not disturbed */
    size_t counted; /* trials of the record that are in those */
};

int64_t run_rounds_needed(const struct run *run, struct series pilot)
{
    double needed =
        fmin(stein_rounds(pilot, run->experiment.precision, ALPHA), MOST_PRECISION_ROUNDS);
    return needed > (double)run->experiment.runs ? (int64_t)needed : run->experiment.runs;
}

/* Sized once, from the pilot rounds alone: running until the result looks right would bias it. */
static void size_from_pilot(struct run *run, int64_t *last)
{
    struct record *record = &run->folder.record;

    record_settle(record);
    for (size_t i = 0; i < record->case_count; i++) {
        for (size_t t = 0; t < record->cases[i].tenant_count; t++) {
            SCRATCH_POOL(pool);
            if (!record_tenant_is_timed(&record->cases[i].tenants[t]))
                continue;
            struct series pilot = metric_series(&pool, record, i, t, metric_default(record, i, t));
            int64_t needed =
                run_rounds_needed(run, series_first(pilot, (size_t)run->experiment.runs));
            last[i] = MAX(needed, last[i]);
        }
    }
}

static bool is_saved(const struct record *record, size_t index, int64_t round)
{
    const struct record_case *c = &record->cases[index];

    for (size_t i = c->trial_count; i-- > 0 && record->trials[c->trials[i]].round >= round;)
        if (record->trials[c->trials[i]].round == round)
            return true;
    return false;
}

static bool wants_round(const struct run *run, const struct schedule *s, size_t index,
                        int64_t round)
{
    if (run->plan.cases[index].skipped)
        return false;
    if (!run->experiment.decide_ns)
        return round <= s->last[index] && !is_saved(&run->folder.record, index, round);
    if (s->idle.has[index]) /* it comes along with its twin */
        return false;
    size_t twin = idle_twin_of(&s->idle, run, index), runs = (size_t)run->experiment.runs;

    return run->request.is_baseline || s->tries[index] < runs ||
           (twin != NOT_FOUND && s->tries[twin] < runs);
}

/* For the progress bar: the fixed trials from the next round on. */
static void count_planned(struct run *run, const struct schedule *s)
{
    size_t trials = 0;

    for (size_t i = 0; i < run->plan.count; i++) {
        for (int64_t round = s->round; round <= s->last[i]; round++)
            run->states[i].planned += wants_round(run, s, i, round);
        trials += (size_t)run->states[i].planned;
    }
    if (trials == 0)
        return;
    for (size_t i = 0; i < run->plan.count; i++)
        run->states[i].planned += run->plan.cases[i].skipped ? 0 : s->warmups;
    run->progress.total += trials + (size_t)s->warmups * run->plan.runnable;
}

/* One that is moot goes on only while the time that is left may still settle it. */
static bool is_open(const struct run *run, const struct inquiry *inquiry)
{
    const struct estimate *e = inquiry->open;
    double round_s = 0;

    if (!e || !obstacle_may_pass(e->obstacle))
        return false;
    FOR_EACH (index, inquiry->cases, inquiry->case_count)
        round_s += amount_or_zero(run->states[*index].seconds);
    return !inquiry->is_moot ||
           round_s * (e->rounds_needed - (double)e->rounds) < run_time_left_s(run);
}

/* Judges everything again, settled or not. */
static void take_stock(struct run *run, struct schedule *s)
{
    struct record *record = &run->folder.record;

    pool_free(&s->pool);
    record_settle(record);
    struct inquiries all = run->request.ask(&s->pool, run);

    s->judged = s->round;
    s->asked = (struct inquiries){all.items, 0};
    run->progress.open = 0;
    FOR_EACH (at, all.items, all.count) {
        if ((*at)->is_asked && (*at)->case_count && !record->cases[*(*at)->cases].skipped) {
            run->progress.open += is_open(run, *at);
            s->asked.items[s->asked.count++] = *at;
        }
    }
    run->progress.asked = s->asked.count;
    idle_find(&s->idle, run, &s->asked);
}

/* The cases of one inquiry run next to each other, since neighbors in time are alike. */
static struct round list_cases(struct pool *pool, const struct run *run, const struct schedule *s)
{
    struct random random = random_seeded((uint64_t)run->header.seed, (uint64_t)s->round);
    size_t *order = NEW(pool, size_t, run->plan.count), *turns = NEW(pool, size_t, s->asked.count),
           count = 0;
    const size_t *rest = plan_order(pool, &run->plan, (uint64_t)run->header.seed, s->round);
    bool *taken = NEW(pool, bool, run->plan.count),
         has_idle = s->asked.count && idle_is_due(&s->idle, run);

    for (size_t i = 0; i < s->asked.count; i++)
        turns[i] = i;
    random_shuffle(&random, turns, s->asked.count);
    FOR_EACH (turn, turns, s->asked.count) {
        const struct inquiry *inquiry = s->asked.items[*turn];
        size_t first = count;

        FOR_EACH (index, inquiry->cases, inquiry->case_count) {
            if (!taken[*index] && !run->plan.cases[*index].skipped &&
                (is_open(run, inquiry) || wants_round(run, s, *index, s->round))) {
                taken[*index] = true;
                order[count++] = *index;
            }
        }
        for (size_t i = first, end = count; has_idle && i < end; i++) {
            size_t twin = idle_twin_of(&s->idle, run, order[i]);

            if (twin != NOT_FOUND && !taken[twin]) {
                taken[twin] = true;
                order[count++] = twin;
            }
        }
        random_shuffle(&random, order + first, count - first);
    }
    FOR_EACH (index, rest, run->plan.runnable)
        if (!taken[*index] && wants_round(run, s, *index, s->round))
            order[count++] = *index;
    return (struct round){s->round, order, .count = count,
                          .is_timed = run->experiment.decide_ns > 0};
}

static struct round next_until_decided(struct pool *pool, struct run *run, struct schedule *s)
{
    const struct record *record = &run->folder.record;

    for (; s->counted < record->trial_count; s->counted++)
        s->tries[record->trials[s->counted].case_index] += !record->trials[s->counted].is_redone;
    if (s->round > (run->request.is_baseline ? MOST_RUNS : MOST_DECIDE_ROUNDS))
        return (struct round){0};
    if (run->request.is_baseline)
        return list_cases(pool, run, s);
    if (s->round - s->judged <= s->round / 16) { /* judging takes longer as rounds add up */
        struct round round = list_cases(pool, run, s);

        if (round.count) /* only a judgement of every round may end the run */
            return round;
    }
    take_stock(run, s);
    return list_cases(pool, run, s);
}

/* Passes over the rounds that a resumed record has. */
static struct round next_fixed(struct pool *pool, struct run *run, struct schedule *s)
{
    const struct experiment *x = &run->experiment;

    for (;; s->round++) {
        bool is_past_last = true;

        if (x->precision > 0 && s->round == x->runs + 1 && !s->is_sized) {
            size_from_pilot(run, s->last);
            count_planned(run, s);
            s->is_sized = true;
        }
        for (size_t i = 0; i < run->plan.count; i++) {
            if (wants_round(run, s, i, s->round))
                return list_cases(pool, run, s);
            is_past_last = is_past_last && s->round > s->last[i];
        }
        if (is_past_last)
            return (struct round){0};
    }
}

/* How long the fixed rounds will take, once every case has had a trial. */
static void estimate_once(struct run *run, struct schedule *s)
{
    double spent_s = run_spent_s(run) - run->earlier_s;

    if (s->has_estimated || run->progress.done != run->plan.runnable)
        return;
    s->has_estimated = true;
    if (run->experiment.decide_ns && run->earlier_s == 0)
        run->request.on_estimate(run,
                                 (double)(run->experiment.runs + run->experiment.warmup) * spent_s);
    else if (run->progress.done < run->progress.total)
        run->request.on_estimate(run, spent_s + run_seconds_left(run));
}

static struct round next_round(struct pool *pool, struct run *run, void *state)
{
    struct schedule *s = state;
    struct round round =
        run->experiment.decide_ns ? next_until_decided(pool, run, s) : next_fixed(pool, run, s);

    estimate_once(run, s);
    if (round.count && s->warmups) {
        round.number = 1 - s->warmups--;
        round.cases = plan_order(pool, &run->plan, (uint64_t)run->header.seed, round.number);
        round.count = run->plan.runnable;
    } else {
        s->round++;
    }
    return round;
}

bool run_schedule(struct run *run, struct error *err)
{
    struct record *record = &run->folder.record;
    struct schedule s = {.round = 1,
                         .warmups = run->experiment.warmup,
                         .last = NEW(run->pool, int64_t, run->plan.count),
                         .pool.unforked = true,
                         .idle.has = NEW(run->pool, bool, run->plan.count),
                         .tries = NEW(run->pool, size_t, run->plan.count)};

    FOR_EACH (last, s.last, run->plan.count)
        *last = run->experiment.runs;
    if (run->experiment.decide_ns)
        FOR_EACH (trial, record->trials, record->trial_count)
            s.round = MAX(s.round, trial->round + 1);
    else
        count_planned(run, &s);
    record->is_growing = true;
    bool ok = rounds_run(run, next_round, &s, err);

    record->is_growing = false;
    pool_free(&s.pool);
    return ok;
}
