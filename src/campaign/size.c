/* Runs the search of `size` on the cases of a sweep, one ladder of budgets after another. */
#include "internal.h"

struct ladder {
    struct campaign *campaign;
    const struct target *target;
    const char *key;
    size_t *cases, count, trials;
    struct error *err;
    bool failed;
};

static bool run_rounds(struct ladder *l, size_t index, int64_t first, int64_t last)
{
    for (int64_t round = first; round <= last && !l->failed; round++, l->trials++)
        l->failed = !campaign_trial(l->campaign, index, round, l->err);
    return !l->failed && !l->campaign->bench->stop_signal;
}

static bool read_values(struct pool *pool, const struct ladder *l, size_t index, int64_t first,
                        int64_t last, struct series *series)
{
    double *values = NEW(pool, double, (size_t)(last - first + 1));
    const struct record *record = &l->campaign->folder->record;
    size_t metric = NOT_FOUND;

    *series = SERIES(values, 0);

    const struct record_case *c = &record->cases[index];
    for (size_t i = 0; i < c->trial_count; i++) {
        const struct trial_record *trial = &record->trials[c->trials[i]];
        if (trial->round < first || trial->round > last || !trial_is_ok(record, trial))
            continue;
        if (!metric_find(record, l->target->metric, &metric, l->err)) {
            if (l->err->no_guess)
                error_hint(
                    l->err,
                    "use real_s, or have the command write %s=NUMBER to the file $" ENV_METRICS,
                    l->target->metric);
            return error_prefix(l->err, "--target");
        }
        double value = row_value(&trial->rows[record_find_tenant(c, "subject")], metric);
        if (isnan(value))
            return error_input(l->err, "--target: the subject has no %s in %s", l->target->metric,
                               c->name);
        values[series->count++] = value;
    }
    series->step = metric >= METRIC_FIXED ? series_step(*series) : 0;
    return true;
}

static bool read_rounds(struct pool *pool, struct ladder *l, size_t index, int64_t first,
                        int64_t last, struct series *series)
{
    l->failed = !read_values(pool, l, index, first, last, series);
    return !l->failed;
}

static bool measure(void *context, size_t step, bool confirming, struct interval *measured)
{
    SCRATCH_POOL(pool);
    struct ladder *l = context;
    size_t index = l->cases[step];
    int64_t runs = l->campaign->experiment->runs, first = confirming ? STEERING_ROUNDS + 1 : 1,
            last = STEERING_ROUNDS + (confirming ? runs : 0);
    struct series series;

    /* The first trial by itself, so that an unknown metric costs no more than that. */
    if (!run_rounds(l, index, first, first) ||
        !read_rounds(&pool, l, index, first, first, &series) ||
        !run_rounds(l, index, first + 1, last) ||
        !read_rounds(&pool, l, index, first, last, &series))
        return false;
    int64_t end = confirming && l->campaign->experiment->precision > 0
                      ? STEERING_ROUNDS + campaign_rounds_needed(l->campaign, series)
                      : last;
    if (end > last && (!run_rounds(l, index, last + 1, end) ||
                       !read_rounds(&pool, l, index, first, end, &series)))
        return false;
    *measured =
        end > last ? interval_stein(series, (size_t)runs, ALPHA) : interval_mean(series, ALPHA);
    /* The trials that timed out were the slowest, so the others cannot vouch for the budget. */
    if (series.count < (size_t)(end - first + 1))
        measured->low = measured->high = NAN;
    return true;
}

static const char *ladder_key(struct pool *pool, const struct pairs *parameters)
{
    struct strings parts = {0};

    for (size_t i = 0; i < parameters->count; i++)
        if (!text_equal(parameters->items[i].name, "cpus") &&
            !text_equal(parameters->items[i].name, "neighbor"))
            strings_add(pool, &parts, parameters->items[i].value);
    return words_quote(pool, &parts);
}

static struct ladder *list_ladders(struct pool *pool, const struct plan *plan, size_t *count)
{
    struct ladder *ladders = NULL;

    for (size_t i = 0; i < plan->count; i++) {
        const char *key = ladder_key(pool, &plan->cases[i].source->parameters);
        size_t at = 0;
        if (plan->cases[i].skipped)
            continue;
        while (at < *count && !text_equal(ladders[at].key, key))
            at++;
        if (at == *count)
            *PUSH(pool, ladders, *count) = (struct ladder){.key = key};
        *PUSH(pool, ladders[at].cases, ladders[at].count) = i;
    }
    return ladders;
}

size_t campaign_search_trials(const struct experiment *experiment, const struct plan *plan)
{
    SCRATCH_POOL(pool);
    size_t count = 0, trials = 0;
    const struct ladder *ladders = list_ladders(&pool, plan, &count);

    /* The bisection and a look at the top; then the candidate and the step below it. */
    FOR_EACH (l, ladders, count)
        trials += STEERING_ROUNDS * ((size_t)ceil(log2((double)l->count)) + (l->count > 2)) +
                  MIN(l->count, 2) * (size_t)experiment->runs + (size_t)experiment->warmup;
    return trials;
}

bool campaign_search(struct campaign *k, const struct target *target, struct error *err)
{
    struct sizings found = {.target = target->text, .metric = target->metric};
    size_t count = 0;
    struct ladder *ladders = list_ladders(k->pool, k->plan, &count);

    FOR_EACH (l, ladders, count) {
        struct sizing sizing;
        l->campaign = k;
        l->target = target;
        l->err = err;
        bool finished = run_rounds(l, l->cases[l->count - 1], 1 - k->experiment->warmup, 0) &&
                        search_smallest(l->count, target, measure, l, &sizing);
        if (l->failed)
            return false;
        if (!finished)
            break;
        sizing.case_index = l->cases[sizing.case_index];
        sizing.trials = l->trials;
        sizing.grid_trials = l->count * (size_t)k->experiment->runs;
        *PUSH(k->pool, found.items, found.count) = sizing;
    }
    return folder_add_sizings(k->folder, k->header, &found, err);
}
