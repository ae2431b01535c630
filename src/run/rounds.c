/* The one loop: rounds, until a strategy has no more, the time is up or a signal comes. */
#include "internal.h"

#include <malloc.h>
#include <math.h>

void rounds_begin(struct run *run)
{
    malloc_trim(0); /* every fork copies the page tables of what planning has left behind */
    run->begun_ns = clock_now_ns();
    run->earlier_s = fmin(amount_or_zero(record_spent_s(&run->folder.record)), 1e9);
    run->states = NEW(run->pool, struct case_state, run->plan.count);
    FOR_EACH (state, run->states, run->plan.count)
        state->seconds = NAN;
}

/* A case not yet run takes its guess, scaled by how the guesses have fared so far. */
double run_seconds_left(const struct run *run)
{
    double left = 0, guessed = 0, took = 0, known = 0, unknown_guess = 0, unknown = 0;

    for (size_t i = 0; i < run->plan.count; i++) {
        const struct case_state *s = &run->states[i];
        double guess = run->plan.cases[i].estimate_s;
        if (!isnan(s->seconds)) {
            left += s->seconds * (double)s->planned;
            guessed += guess;
            took += s->seconds;
            known++;
        } else if (s->planned) {
            unknown_guess += guess * (double)s->planned;
            unknown += (double)s->planned;
        }
    }
    if (unknown == 0)
        return left;
    if (isnan(unknown_guess))
        return known > 0 ? left + unknown * took / known : NAN;
    return left + unknown_guess * (guessed > 0 ? took / guessed : 1);
}

double run_time_left_s(const struct run *run)
{
    return fmax((double)run->experiment.decide_ns / SECOND - run_spent_s(run), 0);
}

/* A case's first trial runs in any event: without it the tables would have a hole. */
static bool has_time_for(const struct run *run, const size_t *cases, size_t count)
{
    double seconds = 0;

    FOR_EACH (index, cases, count)
        seconds += amount_or_zero(run->states[*index].seconds);
    return run->folder.record.cases[*cases].trial_count == 0 || run_time_left_s(run) > seconds;
}

static bool run_cases(struct run *run, const struct round *round, bool *is_whole, struct error *err)
{
    size_t together = round->turns_ns ? round->count : 1;

    for (size_t i = 0; i < round->count; i += together) {
        if (run->bench.stop_signal ||
            (round->is_timed && !has_time_for(run, round->cases + i, together))) {
            *is_whole = false;
            continue;
        }
        if (round->is_timed)
            run->progress.left_s = run_time_left_s(run);
        else
            run->progress.left_s = run->progress.total ? run_seconds_left(run) : NAN;
        if (!run_heat(run, round, round->cases + i, together, err))
            return false;
    }
    return true;
}

bool round_run(struct run *run, const struct round *round, struct error *err)
{
    return run_cases(run, round, &(bool){true}, err);
}

bool rounds_run(struct run *run, round_chooser *next, void *state, struct error *err)
{
    for (bool goes_on = true; goes_on && !run->bench.stop_signal;) {
        SCRATCH_POOL(pool);
        struct round round = next(&pool, run, state);

        goes_on = round.count > 0;
        if (!run_cases(run, &round, &goes_on, err))
            return false;
    }
    return true;
}
