/* One trial of a run: progress, run, save. */
#include "internal.h"

#include <inttypes.h>
#include <malloc.h>

void run_begin(struct run *run)
{
    const struct record *resumed = &run->folder.record;

    malloc_trim(0); /* every fork copies the page tables of what planning has left behind */
    run->begun_ns = clock_now_ns();
    run->earlier_s = fmin(fmax(record_spent_s(resumed), 0), 1e9);
    run->states = NEW(run->pool, struct case_state, run->plan.count);
    run->last_round = STEERING_ROUNDS + MAX(run->experiment.runs, MOST_PRECISION_ROUNDS);
    for (size_t i = 0; i < run->plan.count; i++)
        run->states[i].seconds = NAN;
    for (size_t i = 0; i < resumed->trial_count; i++) {
        const struct trial_record *trial = &resumed->trials[i];
        struct case_state *state = &run->states[trial->case_index];
        state->saved = state->saved ?: NEW(run->pool, bool, (size_t)run->last_round + 1);
        if (trial->round <= run->last_round)
            state->saved[trial->round] = true;
    }
}

bool run_has(const struct run *run, size_t index, int64_t round)
{
    return run->states[index].saved && round >= 1 && round <= run->last_round &&
           run->states[index].saved[round];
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

static void tick(void *context)
{
    struct run *run = context;
    struct progress now = run->progress;

    now.is_tick = true;
    now.left_s -=
        fmin((double)(clock_now_ns() - run->trial_start_ns) / SECOND,
             fmax(run->states[run->current].seconds, run->plan.cases[run->current].estimate_s));
    run->request.on_progress(&now);
}

/* A server that does not work would fail in every trial, and each may take its time to say so. */
static bool check_server(struct run *run, const struct trial_result *result, struct error *err)
{
    enum { MOST_IN_A_ROW = 3 };
    const struct record_case *c = &run->header.cases[result->record.case_index];
    const struct row *fault = NULL;

    if (c->roles[ROLE_LOAD] == NOT_FOUND)
        return true;
    FOR_EACH (row, result->record.rows, c->tenant_count)
        if (row->status == STATUS_FAILED ||
            (row->status == STATUS_TIMEOUT && !(row->events[EVENT_TIMED_OUT_S] > 0)))
            fault = row;
    run->failed_in_a_row = fault ? run->failed_in_a_row + 1 : 0;
    if (!fault ||
        (run->failed_in_a_row < MOST_IN_A_ROW && run->failed_in_a_row < run->progress.done))
        return true;
    error_host(err, "%s: %s", c->tenants[fault - result->record.rows].name,
               secrets_hide(run->pool, &run->header.concealment.secrets, fault->note));
    err->kind = ERROR_TRIAL;
    return error_hint(
        err,
        "the run was stopped; its trials are saved in %s, and logs/ there has what was printed",
        run->folder.path);
}

static bool save(struct run *run, const struct trial_result *result, struct error *err)
{
    SCRATCH_POOL(pool);
    const struct record_case *c = &run->header.cases[result->record.case_index];

    if (!folder_add_trial(&run->folder, c, &result->record, err))
        return false;
    for (size_t t = 0; t < c->tenant_count; t++)
        if (result->logs[t].size)
            folder_add_log(&run->folder, result->record.case_index, c->tenants[t].name,
                           text_format(&pool, "%s, round %" PRId64, c->name, result->record.round),
                           result->logs[t].data, result->logs[t].size);
    return true;
}

/* On outside evidence alone: its own values have no say. */
static void mark_if_disturbed(struct pool *pool, const struct record *record,
                              struct trial_record *trial, size_t tenants)
{
    bool is_ok = true;

    FOR_EACH (row, trial->rows, tenants)
        is_ok = is_ok && row->status == STATUS_OK;
    if (!is_ok || !record_is_disturbed(record, trial))
        return;
    FOR_EACH (row, trial->rows, tenants) {
        row->status = STATUS_INVALID;
        row->events[EVENT_DISTURBED] = 1;
        row->note =
            text_join(pool, row->note, "; ",
                      text_format(pool, "disturbed by %.2f CPUs of other load and %.2f of steal",
                                  trial->foreign_cpus, trial->steal_cpus));
    }
}

bool run_trial(struct run *run, size_t index, int64_t round, struct error *err)
{
    SCRATCH_POOL(pool);
    struct case_state *state = &run->states[index];
    struct random stream = random_seeded((uint64_t)run->header.seed, ~(uint64_t)round);
    struct trial_request request = {.search = run->search,
                                    .planned = &run->plan.cases[index],
                                    .parameters = &run->experiment.parameters,
                                    .seed = random_next(&stream) >> 16,
                                    .timeout_ns = run->experiment.timeout_ns,
                                    .sample_ns = run->experiment.sample_ns,
                                    .on_tick = tick,
                                    .context = run};
    struct trial_result result;

    if (run->bench.stop_signal || run_has(run, index, round))
        return true;
    run->current = index;
    run->progress.c = &run->header.cases[index];
    run->progress.round = round;
    if (!run->experiment.decide_ns || run->header.question.goal == GOAL_SIZE)
        run->progress.left_s = run->progress.total ? run_seconds_left(run) : NAN;
    run->request.on_progress(&run->progress);
    /* A sync can block, so it goes before the trial that would make it overdue. */
    if (!folder_sync(&run->folder, isnan(state->seconds) ? INFINITY : 2 * state->seconds, err))
        return false;

    run->trial_start_ns = clock_now_ns();
    if (!trial_run(&pool, &run->bench, &request, &result, err))
        return false;
    if (!result.finished)
        return true;
    result.record.elapsed_s =
        number_round((double)(clock_now_ns() - run->trial_start_ns) / SECOND, 4);
    result.record.spent_s =
        number_round(run->earlier_s + (double)(clock_now_ns() - run->begun_ns) / SECOND, 4);
    state->seconds =
        state->timed++ > 0
            ? state->seconds + (result.record.elapsed_s - state->seconds) / state->timed
            : result.record.elapsed_s;
    if (run->experiment.decide_ns)
        mark_if_disturbed(&pool, &run->folder.record, &result.record, run->plan.cases[index].count);
    state->planned -= state->planned > 0;
    run->progress.done++;
    result.record.case_index = index;
    result.record.round = round;

    return (round < 1 || save(run, &result, err)) && check_server(run, &result, err);
}
