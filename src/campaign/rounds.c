#include "internal.h"

#include <inttypes.h>

void campaign_begin(struct campaign *k)
{
    k->states = NEW(k->pool, struct case_state, k->plan->count);
    for (size_t i = 0; i < k->plan->count; i++)
        k->states[i].seconds = NAN;
    for (size_t i = 0; k->resumed && i < k->resumed->trial_count; i++) {
        const struct trial_record *trial = &k->resumed->trials[i];
        name_index_add(k->pool, &k->states[trial->case_index].saved,
                       text_format(k->pool, "%" PRId64, trial->round), i);
    }
}

bool campaign_has(const struct campaign *k, size_t index, int64_t round)
{
    char key[24];
    snprintf(key, sizeof(key), "%" PRId64, round);
    return name_index_find(&k->states[index].saved, key) != NOT_FOUND;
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

/* Runs rounds `first` to `last[case]` of every case. */
static bool run_stage(struct campaign *k, int64_t first, const int64_t *last, struct error *err)
{
    int64_t end = 0;
    size_t wanted = 0;

    for (size_t i = 0; i < k->plan->count; i++) {
        for (int64_t round = MAX(first, 1); !k->plan->cases[i].skipped && round <= last[i]; round++)
            k->states[i].planned += !campaign_has(k, i, round);
        wanted += (size_t)k->states[i].planned;
        end = MAX(last[i], end);
    }
    for (size_t i = 0; wanted && first < 1 && i < k->plan->count; i++) { /* warm-up rounds */
        k->states[i].planned += k->plan->cases[i].skipped ? 0 : 1 - first;
        k->progress.total += k->plan->cases[i].skipped ? 0 : (size_t)(1 - first);
    }
    k->progress.total += wanted;
    for (int64_t round = first; wanted && round <= end && !k->bench->stop_signal; round++) {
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
static bool size_from_pilot(struct campaign *k, int64_t *last, struct error *err)
{
    SCRATCH_POOL(pool);
    struct record record;

    if (!record_load(&pool, k->folder->path, &record, err))
        return false;
    for (size_t i = 0; i < record.case_count; i++) {
        for (size_t t = 0; t < record.cases[i].tenant_count; t++) {
            if (record.cases[i].tenants[t].background || !record.cases[i].tenants[t].runs)
                continue;
            struct series pilot =
                metric_series(&pool, &record, i, t, metric_default(&record, i, t));
            pilot.count = pilot.count < (size_t)k->experiment->runs ? pilot.count
                                                                    : (size_t)k->experiment->runs;
            int64_t needed = campaign_rounds_needed(k, pilot);
            last[i] = MAX(needed, last[i]);
        }
    }
    return true;
}

bool campaign_run_rounds(struct campaign *k, struct error *err)
{
    int64_t *last = NEW(k->pool, int64_t, k->plan->count);

    campaign_begin(k);
    for (size_t i = 0; i < k->plan->count; i++)
        last[i] = k->experiment->runs;
    if (!run_stage(k, 1 - k->experiment->warmup, last, err))
        return false;
    return k->experiment->precision == 0 || k->bench->stop_signal ||
           (size_from_pilot(k, last, err) && run_stage(k, k->experiment->runs + 1, last, err));
}
