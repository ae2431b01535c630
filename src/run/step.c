/* One heat of a run: progress, run, save. */
#include "internal.h"

#include <inttypes.h>
#include <malloc.h>
#include <math.h>

double run_spent_s(const struct run *run)
{
    return run->earlier_s + (double)(clock_now_ns() - run->begun_ns) / SECOND;
}

static void tick(void *context)
{
    struct run *run = context;
    struct progress now = run->progress;
    size_t current = (size_t)(now.c - run->header.cases);

    now.is_tick = true;
    now.left_s -= fmin((double)(clock_now_ns() - run->trial_start_ns) / SECOND,
                       fmax(run->states[current].seconds, run->plan.cases[current].estimate_s));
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
            (row->status == STATUS_TIMEOUT && row->events[EVENT_TIMED_OUT_S] == 0))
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

/* What fails only in turns is not the command's fault. */
static void mark_turns(struct row *row, double turn_ms)
{
    row->events[EVENT_TURN_MS] = turn_ms;
    if (row->status == STATUS_OK || row->status == STATUS_INVALID)
        return;
    row->status = STATUS_INVALID;
    row->events[EVENT_TIMED_OUT_S] = 0;
    row->events[EVENT_FAILED_IN_TURNS] = 1;
}

/* `result` has its times. `seconds` is its part of the heat's. */
static bool keep(struct run *run, const struct round *round, struct trial_result *result,
                 double seconds, struct error *err)
{
    SCRATCH_POOL(pool);
    struct case_state *state = &run->states[result->record.case_index];

    state->seconds =
        state->timed++ > 0 ? state->seconds + (seconds - state->seconds) / state->timed : seconds;
    state->planned -= state->planned > 0;
    run->progress.done++;
    result->record.round = round->number;
    result->record.why_whole = round->why_whole;
    if (round->turns_ns)
        mark_turns(result->record.rows, round->turn_ms);
    /* A race has no settings to keep a promise of, and other load is one more noise in its ratios.
     */
    if (run->experiment.decide_ns && run->header.question.goal != GOAL_RACE)
        mark_if_disturbed(&pool, &run->folder.record, &result->record,
                          run->plan.cases[result->record.case_index].count);
    return (round->number < 1 || save(run, result, err)) && check_server(run, result, err);
}

bool run_heat(struct run *run, const struct round *round, const size_t *cases, size_t count,
              struct error *err)
{
    SCRATCH_POOL(pool);
    const struct planned_case **planned = NEW(&pool, const struct planned_case *, count);
    struct trial_result *results = NEW(&pool, struct trial_result, count);
    struct random stream = random_seeded((uint64_t)run->header.seed, ~(uint64_t)round->number);
    struct heat_request request = {round->search,
                                   planned,
                                   count,
                                   round->turns_ns,
                                   round->footprint,
                                   .parameters = &run->experiment.parameters,
                                   .seed = random_next(&stream) >> 16,
                                   .timeout_ns = round->turns_ns ? round->patience_ns
                                                                 : run->experiment.timeout_ns,
                                   .sample_ns = run->experiment.sample_ns,
                                   .on_tick = tick,
                                   .context = run};
    double usual_s = run->states[*cases].seconds * (double)count;
    bool finished = false;

    for (size_t i = 0; i < count; i++)
        planned[i] = &run->plan.cases[cases[i]];
    run->progress.c = &run->header.cases[*cases];
    run->progress.round = round->number;
    run->request.on_progress(&run->progress);
    /* A sync can block, so it goes before the trial that would make it overdue. */
    if (!folder_sync(&run->folder, isnan(usual_s) ? INFINITY : 2 * usual_s, err))
        return false;

    run->trial_start_ns = clock_now_ns();
    if (!heat_run(&pool, &run->bench, &request, results, &finished, err))
        return false;
    double elapsed_s = number_round((double)(clock_now_ns() - run->trial_start_ns) / SECOND, 4);

    for (size_t i = 0; finished && i < count; i++) {
        results[i].record.case_index = cases[i];
        results[i].record.elapsed_s = elapsed_s;
        results[i].record.spent_s = number_round(run_spent_s(run), 4);
        if (!keep(run, round, &results[i], elapsed_s / (double)count, err))
            return false;
    }
    return true;
}
