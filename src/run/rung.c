/* One budget of a search: its rounds, and whether they meet the targets. */
#include "internal.h"

enum { MOST_REDONE = 3 }; /* invalid trials that are made up for, at each budget */

/* Without --runs, a budget gets rounds until it is decided. The looks share the error rate, and
 * those beyond the usual rounds come only with --decide. */
static const struct look {
    size_t rounds;
    double share;
} looks[] = {{3, 0.3}, {4, 0.2}, {DEFAULT_RUNS, 0.35}, {9, 0.05}, {14, 0.05}, {21, 0.05}};

struct rounds {
    struct series series[MOST_TARGETS];
    size_t good, invalid, faults;
    size_t spoiled; /* good ones in which requests failed or piled up */
    size_t misses;  /* faults, spoiled ones, and those beyond a bound */
};

static bool is_spoiled(const struct ladder *l, const struct row *row)
{
    const struct record *record = &l->run->folder.record;
    bool allows_errors = false;

    FOR_EACH (target, l->targets->items, l->targets->count)
        allows_errors = allows_errors || text_equal(target->metric, known_names[KNOWN_ERRORS]);
    return (!allows_errors && row_value(row, record_known(record, KNOWN_ERRORS)) > 0) ||
           row_has_backlog(record, row);
}

static bool read_value(const struct ladder *l, const struct trial_record *trial,
                       const struct target *target, double *value)
{
    const struct record *record = &l->run->folder.record;
    const struct record_case *c = &record->cases[trial->case_index];
    size_t metric = NOT_FOUND;

    if (!metric_find(record, target->metric, &metric, l->err)) {
        if (l->err->no_guess)
            error_hint(l->err,
                       "use real_s or --extract, or have the command write %s=NUMBER to the file "
                       "$" ENV_METRICS,
                       target->metric);
        return error_prefix(l->err, "--target");
    }
    *value = row_value(&trial->rows[record_target_tenant(c, target)], metric);
    return !isnan(*value) ||
           error_input(l->err, "--target: %s has no %s in %s",
                       c->tenants[record_target_tenant(c, target)].name, target->metric, c->name);
}

static bool read_rounds(struct pool *pool, struct ladder *l, size_t index, int64_t first,
                        int64_t last, struct rounds *r)
{
    const struct record *record = &l->run->folder.record;
    const struct record_case *c = &record->cases[index];
    double *values = NEW(pool, double, MOST_TARGETS * c->trial_count + 1);

    *r = (struct rounds){0};
    FOR_EACH (at, c->trials, c->trial_count) {
        const struct trial_record *trial = &record->trials[*at];
        bool spoiled = false, misses = false;

        if (trial->round < first || trial->round > last)
            continue;
        for (size_t i = 0; !trial->fault && i < l->targets->count; i++) {
            const struct target *target = &l->targets->items[i];
            double *value = &values[i * c->trial_count + r->good];

            if ((l->failed = !read_value(l, trial, target, value)))
                return false;
            spoiled = spoiled || is_spoiled(l, &trial->rows[record_target_tenant(c, target)]);
            misses = misses || *value < target->least || *value > target->most;
        }
        (*(!trial->fault                            ? &r->good
           : trial->fault->status == STATUS_INVALID ? &r->invalid
                                                    : &r->faults))++;
        r->spoiled += spoiled;
        r->misses += spoiled || misses;
    }
    r->misses += r->faults;
    for (size_t i = 0; i < l->targets->count; i++) {
        r->series[i] = SERIES(values + i * c->trial_count, r->good);
        if (!LOOKUP(l->targets->items[i].metric, metric_names))
            r->series[i].step = series_step(r->series[i]);
    }
    return true;
}

/* Runs rounds after `*last` until `wanted` of those from `first` on are valid. One at a time, so
 * that an unknown metric costs one trial. */
static bool extend(struct pool *pool, struct ladder *l, size_t index, int64_t first, int64_t *last,
                   size_t wanted, struct rounds *r)
{
    while (r->good + r->faults < wanted && r->invalid <= MOST_REDONE &&
           (first > STEERING_ROUNDS || *last < STEERING_ROUNDS)) {
        l->trials++;
        l->failed = !run_trial(l->run, index, ++*last, l->err);
        if (l->failed || l->run->bench.stop_signal || !read_rounds(pool, l, index, first, *last, r))
            return false;
    }
    return true;
}

/* All must hold, so they need no correction for their number. */
static enum verdict judge(struct ladder *l, size_t index, const struct rounds *r, size_t pilot,
                          double alpha, struct interval *measured)
{
    enum verdict all = r->spoiled ? VERDICT_INCONCLUSIVE : VERDICT_HOLDS;

    for (size_t i = 0; i < l->targets->count; i++) {
        measured[i] = pilot && pilot < r->good ? interval_stein(r->series[i], pilot, alpha)
                                               : interval_mean(r->series[i], alpha);
        if (r->faults) /* those were the slowest, so the others cannot vouch for the budget */
            measured[i].low = measured[i].high = NAN;
        enum verdict own =
            verdict_of(&measured[i], l->targets->items[i].least, l->targets->items[i].most);
        all = all == VERDICT_FAILS || own == VERDICT_HOLDS ? all : own;
    }
    l->spoiled = r->spoiled ? index : l->spoiled;
    return r->spoiled > 1 || (r->faults && !r->good) ? VERDICT_FAILS : all;
}

bool ladder_decides(const struct experiment *x)
{
    return x->decide_ns || (!x->has_runs && x->precision == 0);
}

static enum verdict steer(struct ladder *l, size_t index, struct interval *measured)
{
    SCRATCH_POOL(pool);
    struct rounds r = {0};
    int64_t last = 0;

    if (!extend(&pool, l, index, 1, &last,
                ladder_decides(&l->run->experiment) ? 1 : STEERING_ROUNDS, &r))
        return VERDICT_SKIPPED;
    judge(l, index, &r, 0, ALPHA, measured);
    for (size_t i = 0; i < l->targets->count; i++)
        if (r.faults || r.spoiled ||
            !(measured[i].value >= l->targets->items[i].least &&
              measured[i].value <= l->targets->items[i].most))
            return VERDICT_FAILS;
    return VERDICT_HOLDS;
}

static enum verdict confirm_in_fixed_rounds(struct ladder *l, size_t index,
                                            struct interval *measured)
{
    SCRATCH_POOL(pool);
    size_t runs = (size_t)l->run->experiment.runs;
    struct rounds r = {0};
    int64_t last = STEERING_ROUNDS;

    if (!extend(&pool, l, index, STEERING_ROUNDS + 1, &last, runs, &r) ||
        (l->run->experiment.precision > 0 &&
         !extend(&pool, l, index, STEERING_ROUNDS + 1, &last,
                 (size_t)run_rounds_needed(l->run, r.series[0]), &r)))
        return VERDICT_SKIPPED;
    return judge(l, index, &r, runs, ALPHA, measured);
}

/* A mean within bounds is not enough for a setting that is to be relied on: no round may miss. One
 * miss leaves the budget open, and a second, here or in the steering, fails it. */
static enum verdict confirm_until_decided(struct ladder *l, size_t index, struct interval *measured)
{
    SCRATCH_POOL(pool);
    const struct experiment *x = &l->run->experiment;
    struct rounds r = {0}, steering;
    int64_t last = STEERING_ROUNDS;
    enum verdict verdict = VERDICT_INCONCLUSIVE;

    if (!read_rounds(&pool, l, index, 1, STEERING_ROUNDS, &steering))
        return VERDICT_SKIPPED;
    FOR_EACH (look, looks, COUNT(looks)) {
        if (look > looks &&
            (x->decide_ns ? clock_now_ns() > l->deadline_ns : look->rounds > DEFAULT_RUNS))
            break;
        for (size_t wanted = r.good + 1; wanted <= look->rounds && !r.misses; wanted++)
            if (!extend(&pool, l, index, STEERING_ROUNDS + 1, &last, wanted, &r))
                return VERDICT_SKIPPED;
        if (r.misses + steering.misses == 1 && r.misses &&
            !extend(&pool, l, index, STEERING_ROUNDS + 1, &last, r.good + r.faults + 1, &r))
            return VERDICT_SKIPPED;
        verdict = judge(l, index, &r, 0, ALPHA * look->share, measured);
        if (r.misses)
            return r.misses + steering.misses > 1 ? VERDICT_FAILS : VERDICT_INCONCLUSIVE;
        if (verdict == VERDICT_HOLDS && (!x->has_runs || r.good >= (size_t)x->runs))
            break;
    }
    return verdict;
}

enum verdict ladder_measure(void *context, size_t step, bool confirming, struct interval *measured)
{
    struct ladder *l = context;

    if (!confirming)
        return steer(l, l->cases[step], measured);
    return (ladder_decides(&l->run->experiment) ? confirm_until_decided : confirm_in_fixed_rounds)(
        l, l->cases[step], measured);
}
