/* One trial of a campaign: progress, run, save. */
#include "internal.h"

#include <inttypes.h>

void campaign_begin(struct campaign *k)
{
    const struct record *resumed = &k->folder->record;

    k->states = NEW(k->pool, struct case_state, k->plan->count);
    k->last_round = STEERING_ROUNDS + MAX(k->experiment->runs, MOST_PRECISION_ROUNDS);
    for (size_t i = 0; i < k->plan->count; i++)
        k->states[i].seconds = NAN;
    for (size_t i = 0; i < resumed->trial_count; i++) {
        const struct trial_record *trial = &resumed->trials[i];
        struct case_state *state = &k->states[trial->case_index];
        state->saved = state->saved ?: NEW(k->pool, bool, (size_t)k->last_round + 1);
        if (trial->round <= k->last_round)
            state->saved[trial->round] = true;
    }
}

bool campaign_has(const struct campaign *k, size_t index, int64_t round)
{
    return k->states[index].saved && round >= 1 && round <= k->last_round &&
           k->states[index].saved[round];
}

/* A case not yet run takes its guess, scaled by how the guesses have fared so far. */
static double seconds_left(const struct campaign *k)
{
    double left = 0, guessed = 0, took = 0, known = 0, unknown_guess = 0, unknown = 0;

    for (size_t i = 0; i < k->plan->count; i++) {
        const struct case_state *s = &k->states[i];
        double guess = k->plan->cases[i].estimate_s;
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
    struct campaign *k = context;
    struct progress now = k->progress;

    now.is_tick = true;
    now.left_s -= fmin((double)(clock_now_ns() - k->trial_start_ns) / SECOND,
                       fmax(k->states[k->current].seconds, k->plan->cases[k->current].estimate_s));
    k->on_progress(&now);
}

static bool save(struct campaign *k, const struct trial_result *result, struct error *err)
{
    SCRATCH_POOL(pool);
    const struct record_case *c = &k->header->cases[result->record.case_index];

    if (!folder_add_trial(k->folder, c, &result->record, err))
        return false;
    for (size_t t = 0; t < c->tenant_count; t++)
        if (result->logs[t].size)
            folder_add_log(k->folder, result->record.case_index, c->tenants[t].name,
                           text_format(&pool, "%s, round %" PRId64, c->name, result->record.round),
                           result->logs[t].data, result->logs[t].size);
    return true;
}

bool campaign_trial(struct campaign *k, size_t index, int64_t round, struct error *err)
{
    SCRATCH_POOL(pool);
    struct case_state *state = &k->states[index];
    struct random stream = random_seeded((uint64_t)k->header->seed, ~(uint64_t)round);
    struct trial_request request = {.planned = &k->plan->cases[index],
                                    .parameters = &k->experiment->parameters,
                                    .seed = random_next(&stream) >> 16,
                                    .timeout_ns = k->experiment->timeout_ns,
                                    .sample_ns = k->experiment->sample_ns,
                                    .on_tick = tick,
                                    .context = k};
    struct trial_result result;

    if (k->bench->stop_signal || campaign_has(k, index, round))
        return true;
    k->current = index;
    k->progress.case_name = k->header->cases[index].name;
    k->progress.round = round;
    k->progress.left_s = k->progress.total ? seconds_left(k) : NAN;
    k->on_progress(&k->progress);
    /* A sync can block, so it goes before the trial that would make it overdue. */
    if (!folder_sync(k->folder, isnan(state->seconds) ? INFINITY : 2 * state->seconds, err))
        return false;

    k->trial_start_ns = clock_now_ns();
    if (!trial_run(&pool, k->bench, &request, &result, err))
        return false;
    if (!result.finished)
        return true;
    state->seconds = (double)(clock_now_ns() - k->trial_start_ns) / SECOND;
    state->planned -= state->planned > 0;
    k->progress.done++;
    result.record.case_index = index;
    result.record.round = round;
    return round < 1 || save(k, &result, err);
}
