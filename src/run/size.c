/* Runs the search of `size` on the cases of a sweep, one ladder of budgets after another. */
#include "internal.h"

struct ladder {
    struct run *run;
    const struct target *target;
    size_t *cases, count, trials;
    struct error *err;
    bool failed;
};

static bool run_budget(struct ladder *l, size_t index, int64_t first, int64_t last)
{
    for (int64_t round = first; round <= last && !l->failed; round++, l->trials++)
        l->failed = !run_trial(l->run, index, round, l->err);
    return !l->failed && !l->run->bench.stop_signal;
}

static bool read_values(struct pool *pool, const struct ladder *l, size_t index, int64_t first,
                        int64_t last, struct series *series)
{
    double *values = NEW(pool, double, (size_t)(last - first + 1));
    const struct record *record = &l->run->folder.record;
    size_t metric = NOT_FOUND;

    *series = SERIES(values, 0);

    const struct record_case *c = &record->cases[index];
    for (size_t i = 0; i < c->trial_count; i++) {
        const struct trial_record *trial = &record->trials[c->trials[i]];
        if (trial->round < first || trial->round > last || trial->fault)
            continue;
        if (!metric_find(record, l->target->metric, &metric, l->err)) {
            if (l->err->no_guess)
                error_hint(
                    l->err,
                    "use real_s, or have the command write %s=NUMBER to the file $" ENV_METRICS,
                    l->target->metric);
            return error_prefix(l->err, "--target");
        }
        double value = row_value(&trial->rows[c->roles[ROLE_MEASURED]], metric);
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
    int64_t runs = l->run->experiment.runs, first = confirming ? STEERING_ROUNDS + 1 : 1,
            last = STEERING_ROUNDS + (confirming ? runs : 0);
    struct series series;

    /* The first trial by itself, so that an unknown metric costs no more than that. */
    if (!run_budget(l, index, first, first) ||
        !read_rounds(&pool, l, index, first, first, &series) ||
        !run_budget(l, index, first + 1, last) ||
        !read_rounds(&pool, l, index, first, last, &series))
        return false;
    int64_t end = confirming && l->run->experiment.precision > 0
                      ? STEERING_ROUNDS + run_rounds_needed(l->run, series)
                      : last;
    if (end > last && (!run_budget(l, index, last + 1, end) ||
                       !read_rounds(&pool, l, index, first, end, &series)))
        return false;
    *measured =
        end > last ? interval_stein(series, (size_t)runs, ALPHA) : interval_mean(series, ALPHA);
    /* The trials that timed out were the slowest, so the others cannot vouch for the budget. */
    if (series.count < (size_t)(end - first + 1))
        measured->low = measured->high = NAN;
    return true;
}

static int compare_budgets(const void *a, const void *b, void *context)
{
    const struct record_case *cases = context;
    double x = number_or_nan(cases[*(const size_t *)a].budget),
           y = number_or_nan(cases[*(const size_t *)b].budget);

    return (x > y) - (x < y);
}

/* A case alone is a rung only where no neighbor has room; beside a case with one, it is none. */
static struct ladder *list_ladders(struct pool *pool, const struct record *header, size_t *count)
{
    struct ladder *ladders = NEW(pool, struct ladder, header->case_count);
    struct name_index by_key = {0};
    bool *is_base = NEW(pool, bool, header->case_count);

    FOR_EACH (c, header->cases, header->case_count)
        if (c->base != NOT_FOUND && header->cases[c->base].is_alone)
            is_base[c->base] = true;
    for (size_t i = 0; i < header->case_count; i++) {
        const char *key = question_key(pool, &header->question, &header->cases[i].parameters,
                                       1 << VARIES_BUDGET | 1 << VARIES_NEIGHBOR);
        if (header->cases[i].skipped || is_base[i])
            continue;
        if (name_index_find(&by_key, key) == NOT_FOUND)
            name_index_add(pool, &by_key, key, (*count)++);
        struct ladder *l = &ladders[name_index_find(&by_key, key)];
        *PUSH(pool, l->cases, l->count) = i;
    }
    FOR_EACH (l, ladders, *count)
        qsort_r(l->cases, l->count, sizeof(*l->cases), compare_budgets, header->cases);
    return ladders;
}

bool run_search_has_one_neighbor(const struct record *header)
{
    SCRATCH_POOL(pool);
    size_t count = 0;
    const struct ladder *ladders = list_ladders(&pool, header, &count);

    FOR_EACH (l, ladders, count)
        for (size_t i = 1; i < l->count; i++)
            if (compare_budgets(&l->cases[i - 1], &l->cases[i], header->cases) == 0)
                return false;
    return true;
}

size_t run_search_trials(const struct run *run)
{
    const struct experiment *experiment = &run->experiment;
    SCRATCH_POOL(pool);
    size_t count = 0, trials = 0;
    const struct ladder *ladders = list_ladders(&pool, &run->header, &count);

    /* The bisection and a look at the top; then the candidate and the step below it. */
    FOR_EACH (l, ladders, count)
        trials += STEERING_ROUNDS * ((size_t)ceil(log2((double)l->count)) + (l->count > 2)) +
                  MIN(l->count, 2) * (size_t)experiment->runs + (size_t)experiment->warmup;
    return trials;
}

bool run_search(struct run *run, struct error *err)
{
    struct target *target = NEW(run->pool, struct target, 1);

    if (!target_parse(run->pool, run->header.question.target, target, err))
        return false;
    struct sizings found = {.target = target->text, .metric = target->metric};
    size_t count = 0;
    struct ladder *ladders = list_ladders(run->pool, &run->header, &count);

    FOR_EACH (l, ladders, count) {
        struct sizing sizing;
        l->run = run;
        l->target = target;
        l->err = err;
        bool finished = run_budget(l, l->cases[l->count - 1], 1 - run->experiment.warmup, 0) &&
                        search_smallest(l->count, target, measure, l, &sizing);
        if (l->failed)
            return false;
        if (!finished)
            break;
        sizing.case_index = l->cases[sizing.case_index];
        sizing.trials = l->trials;
        sizing.grid_trials = l->count * (size_t)run->experiment.runs;
        *PUSH(run->pool, found.items, found.count) = sizing;
    }
    return folder_add_sizings(&run->folder, &run->header, &found, err);
}
