/* One budget of a search: how many rounds it gets. */
#include "internal.h"

#include <math.h>

enum { MOST_REDONE = 3 }; /* invalid trials that are made up for, at each budget */

/* Without --runs, a budget gets rounds until it is decided. So few of them are best judged at
 * planned looks, whose shares of the error rate sum to one. Those beyond the usual rounds come
 * only with --decide. */
static const struct look {
    size_t rounds;
    double share;
} looks[] = {{3, 0.3}, {4, 0.2}, {DEFAULT_RUNS, 0.35}, {9, 0.05}, {14, 0.05}, {21, 0.05}};

static bool check_metrics(const struct ladder *l, const struct trial_record *trial)
{
    const struct record *record = &l->run->folder.record;
    const struct record_case *c = &record->cases[trial->case_index];

    FOR_EACH (target, l->targets->items, l->targets->count) {
        size_t metric = NOT_FOUND, tenant = record_target_tenant(c, target);

        if (!metric_find(record, target->metric, &metric, l->err)) {
            if (l->err->no_guess)
                error_hint(l->err,
                           "use real_s or --extract, or have the command write %s=NUMBER to the "
                           "file $" ENV_METRICS,
                           target->metric);
            return error_prefix(l->err, "--target");
        }
        if (isnan(row_value(&trial->rows[tenant], metric)))
            return error_input(l->err, "--target: %s has no %s in %s", c->tenants[tenant].name,
                               target->metric, c->name);
    }
    return true;
}

static struct budget count_rounds(const struct ladder *l, size_t index, bool confirming)
{
    return budget_count(&l->run->folder.record, index, l->targets, confirming);
}

/* A load that ends early has a higher percentile than a whole one would, so that is only for where
 * a miss counts as such, and not by its size. */
static struct trial_search search_of(const struct ladder *l, size_t index, bool confirming)
{
    static const struct percentile {
        const char *name;
        double quantile;
    } percentiles[] = {{"p50_ms", 0.5}, {"p90_ms", 0.9}, {"p99_ms", 0.99}, {"p999_ms", 0.999}};
    const struct experiment *x = &l->run->experiment;
    const struct record_case *c = &l->run->header.cases[index];
    struct trial_search search = {.steers = !confirming,
                                  .keeps_server = !confirming && l->keeps_server ? l : NULL};

    FOR_EACH (target, l->targets->items, l->targets->count) {
        const struct percentile *percentile = LOOKUP(target->metric, percentiles);

        if (percentile && isfinite(target->most) &&
            record_target_tenant(c, target) == c->roles[ROLE_LOAD] && !x->is_cold &&
            (!confirming || ladder_decides(x))) {
            search.quantile = percentile->quantile;
            search.bound_ms = target->most;
        }
    }
    return search;
}

/* The rounds that one budget is still to get. */
struct extension {
    struct ladder *ladder;
    size_t index, wanted;
    bool confirming;
};

/* One at a time, so that an unknown metric costs one trial. */
static struct round next_round(struct pool *pool, struct run *run, void *state)
{
    struct extension *x = state;
    struct ladder *l = x->ladder;
    const struct record *record = &run->folder.record;
    const struct record_case *c = &record->cases[x->index];
    struct budget b = count_rounds(l, x->index, x->confirming);

    (void)pool;
    FOR_EACH (at, c->trials, c->trial_count)
        l->failed =
            l->failed || (!record->trials[*at].fault && !check_metrics(l, &record->trials[*at]));
    if (l->failed || b.good + b.faults >= x->wanted || b.invalid > MOST_REDONE ||
        (!x->confirming && b.last_round >= STEERING_ROUNDS))
        return (struct round){0};
    return (struct round){b.last_round + 1, &x->index, .count = 1,
                          .search = search_of(l, x->index, x->confirming)};
}

/* Runs rounds until `wanted` are valid; a resumed record may have them. False if the search is to
 * stop. */
static bool extend(struct ladder *l, size_t index, bool confirming, size_t wanted)
{
    if (!l->failed &&
        !rounds_run(l->run, next_round, &(struct extension){l, index, wanted, confirming}, l->err))
        l->failed = true;
    return !l->failed && !l->run->bench.stop_signal;
}

static struct budget judge(struct pool *pool, struct ladder *l, size_t index, bool confirming,
                           struct confidence confidence, struct interval *measured)
{
    record_settle(&l->run->folder.record);
    struct budget b =
        budget_judge(pool, &l->run->folder.record, index, l->targets, confirming, confidence);

    for (size_t i = 0; i < l->targets->count; i++) {
        measured[i] = b.estimates[i].interval;
        if (b.faults) /* those were the slowest, so the others cannot vouch for the budget */
            measured[i].low = measured[i].high = NAN;
    }
    return b;
}

bool ladder_decides(const struct experiment *x)
{
    return x->decide_ns || (!x->has_runs && x->precision == 0);
}

static enum verdict steer(struct ladder *l, size_t index, struct interval *measured)
{
    SCRATCH_POOL(pool);

    if (!extend(l, index, false, ladder_decides(&l->run->experiment) ? 1 : STEERING_ROUNDS))
        return VERDICT_SKIPPED;
    struct budget b = judge(&pool, l, index, false, CONFIDENCE_95, measured);
    for (size_t i = 0; i < l->targets->count; i++) {
        const struct target *target = &l->targets->items[i];
        /* A tail that only just fits once will miss in some round of its confirmation. */
        double room = l->keeps_server && text_starts(target->metric, "p9") ? 0.85 : 1;

        if (b.faults || b.spoiled ||
            !number_within(measured[i].value, target->least, room * target->most))
            return VERDICT_FAILS;
    }
    return VERDICT_HOLDS;
}

enum verdict ladder_steer(struct ladder *l, size_t index, bool insists)
{
    struct interval measured[MOST_TARGETS];
    enum verdict verdict = steer(l, index, measured);

    if (verdict != VERDICT_FAILS || !insists)
        return verdict;
    if (!extend(l, index, false, STEERING_ROUNDS))
        return VERDICT_SKIPPED;
    struct budget b = count_rounds(l, index, false);
    return b.misses < b.good + b.faults ? VERDICT_HOLDS : VERDICT_FAILS;
}

static enum verdict confirm_in_fixed_rounds(struct ladder *l, size_t index,
                                            struct interval *measured)
{
    SCRATCH_POOL(pool);
    const struct experiment *x = &l->run->experiment;
    struct confidence confidence = {ALPHA, .pilot = x->precision > 0 ? (size_t)x->runs : 0};

    if (!extend(l, index, true, (size_t)x->runs))
        return VERDICT_SKIPPED;
    if (x->precision > 0) {
        struct series pilot =
            judge(&pool, l, index, true, confidence, measured).estimates->own.series;
        if (!extend(l, index, true,
                    (size_t)run_rounds_needed(l->run, series_first(pilot, confidence.pilot))))
            return VERDICT_SKIPPED;
    }
    return judge(&pool, l, index, true, confidence, measured).verdict;
}

/* A mean within bounds is not enough for a setting that is to be relied on: no round may miss. One
 * miss leaves the budget open and earns one more round. A second, here or in the steering, fails
 * it. */
static enum verdict confirm_until_decided(struct ladder *l, size_t index, struct interval *measured)
{
    SCRATCH_POOL(pool);
    const struct experiment *x = &l->run->experiment;
    /* A server that has lived under other limits is no evidence of this one. */
    size_t steering_misses = l->keeps_server ? 0 : count_rounds(l, index, false).misses;
    struct budget b = count_rounds(l, index, true);

    FOR_EACH (look, looks, COUNT(looks)) {
        bool is_last = look + 1 == looks + COUNT(looks);

        if (look->rounds < b.good && !is_last) /* a resumed record is past it */
            continue;
        for (size_t wanted = b.good + 1; wanted <= look->rounds && !b.misses; wanted++) {
            if (!extend(l, index, true, wanted))
                return VERDICT_SKIPPED;
            b = count_rounds(l, index, true);
        }
        if (b.misses + steering_misses == 1 && b.last_miss == b.last_round &&
            !extend(l, index, true, b.good + b.faults + 1))
            return VERDICT_SKIPPED;
        b = judge(&pool, l, index, true, (struct confidence){.alpha = ALPHA * look->share},
                  measured);
        if (b.misses)
            return b.misses + steering_misses > 1 ? VERDICT_FAILS : VERDICT_INCONCLUSIVE;
        if ((b.verdict == VERDICT_HOLDS && (!x->has_runs || b.good >= (size_t)x->runs)) ||
            (x->decide_ns ? clock_now_ns() > l->deadline_ns : look->rounds >= DEFAULT_RUNS))
            break;
    }
    return b.verdict;
}

enum verdict ladder_measure(void *context, size_t step, bool confirming, struct interval *measured)
{
    struct ladder *l = context;

    if (!confirming)
        return steer(l, l->cases[step], measured);
    return (ladder_decides(&l->run->experiment) ? confirm_until_decided : confirm_in_fixed_rounds)(
        l, l->cases[step], measured);
}

static const struct tenant *server_of(const struct ladder *l, size_t step)
{
    const struct experiment_case *c = &l->run->experiment.cases[l->cases[step]];
    const struct tenant *server = NULL;

    FOR_EACH (t, c->tenants, c->tenant_count) {
        if (t->prepare || t->conclude) /* those expect a fresh start */
            return NULL;
        server = t->is_server && t->parent == NOT_FOUND && !t->limits.partition ? t : server;
    }
    return server;
}

static const char *start_of(struct pool *pool, const struct tenant *server)
{
    const char *text = words_quote(pool, &server->words);

    FOR_EACH (variable, server->env.items, server->env.count)
        text = text_format(pool, "%s %s", text, variable->value);
    return text;
}

/* Only the values of its limits may differ between the steps. */
static bool can_keep_server(const struct ladder *l)
{
    SCRATCH_POOL(pool);
    const struct tenant *first = server_of(l, 0);

    if (!first || l->count < 3 || l->run->experiment.is_cold || l->run->header.question.vary)
        return false;
    for (size_t step = 1; step < l->count; step++) {
        const struct tenant *other = server_of(l, step);

        if (!other || !text_equal(start_of(&pool, first), start_of(&pool, other)) ||
            cpu_limits_features(&first->limits) != cpu_limits_features(&other->limits))
            return false;
    }
    return true;
}

size_t ladder_guess(struct ladder *l)
{
    const double headroom = 1.5; /* over the mean use, as most servers need for their tail */
    const struct record *record = &l->run->folder.record;
    size_t top = l->cases[l->count - 1], step = 0;
    l->keeps_server = can_keep_server(l);
    if (!l->keeps_server || ladder_steer(l, top, true) != VERDICT_HOLDS)
        return NOT_FOUND;
    SCRATCH_POOL(pool);
    double used =
        series_spread(metric_series(&pool, record, top, record->cases[top].roles[ROLE_LIMITED],
                                    METRIC_CPUS_USED))
            .min;
    while (step + 2 < l->count && record->cases[l->cases[step]].rung < headroom * used)
        step++;
    return step;
}
