/* One budget of a search, against its targets. */
#include "internal.h"

#include <sys/param.h>

static struct source source_of(const struct record *record, size_t index,
                               const struct targets *targets, size_t target, bool confirming)
{
    struct source source = {
        .case_index = index,
        .tenant = record_target_tenant(&record->cases[index], &targets->items[target]),
        .metric = name_index_find(&record->metric_index, targets->items[target].metric),
        .first_round = confirming ? STEERING_ROUNDS + 1 : 0,
        .last_round = confirming ? 0 : STEERING_ROUNDS};

    FOR_EACH (other, targets->items, targets->count)
        if (text_equal(other->metric, known_names[KNOWN_ERRORS]))
            source.allows_errors = true;
    return source;
}

static void count_trial(const struct record *record, const struct trial_record *trial,
                        const struct targets *targets, struct budget *b)
{
    bool is_spoiled = false, is_beyond = false;

    b->last_round = MAX(b->last_round, trial->round);
    if (trial->fault && trial->fault->status == STATUS_INVALID) {
        b->invalid++;
        return;
    }
    for (size_t i = 0; i < targets->count && !trial->fault; i++) {
        struct source source = source_of(record, trial->case_index, targets, i, true);
        if (source.tenant == NOT_FOUND)
            continue;
        const struct row *row = &trial->rows[source.tenant];
        double value = row_value(row, source.metric);

        is_spoiled =
            is_spoiled || trial_obstacle(record, trial, &source) || row_has_backlog(record, row);
        is_beyond = is_beyond || value < targets->items[i].least || value > targets->items[i].most;
    }
    b->faults += trial->fault != NULL;
    b->good += !trial->fault;
    b->spoiled += is_spoiled;
    size_t limited = record->cases[trial->case_index].roles[ROLE_LIMITED];
    bool ran_free = !trial->fault && limited != NOT_FOUND &&
                    trial->rows[limited].values[METRIC_THROTTLED_PERIODS] == 0;

    b->throttled += !ran_free;
    if (trial->fault || is_spoiled || is_beyond) {
        b->misses++;
        b->throttled_misses += !ran_free;
        b->last_miss = trial->round;
    }
}

struct budget budget_count(const struct record *record, size_t index, const struct targets *targets,
                           bool confirming)
{
    struct budget b = {.last_round = confirming ? STEERING_ROUNDS : 0};

    FOR_EACH (at, record->cases[index].trials, record->cases[index].trial_count)
        if ((record->trials[*at].round > STEERING_ROUNDS) == confirming)
            count_trial(record, &record->trials[*at], targets, &b);
    return b;
}

/* All targets must hold, so they need no correction for their number. */
struct budget budget_judge(struct pool *pool, const struct record *record, size_t index,
                           const struct targets *targets, bool confirming,
                           struct confidence confidence)
{
    struct budget b = budget_count(record, index, targets, confirming);

    b.verdict = b.spoiled || b.faults ? VERDICT_INCONCLUSIVE : VERDICT_HOLDS;
    for (size_t i = 0; i < targets->count; i++) {
        struct estimate *e = &b.estimates[i];

        e->design = DESIGN_MEAN;
        e->own = readings_of(pool, record, source_of(record, index, targets, i, confirming));
        estimate_make(e, confidence);
        enum verdict own = estimate_test(e, targets->items[i].least, targets->items[i].most);
        if (own != VERDICT_HOLDS && b.verdict != VERDICT_FAILS)
            b.verdict = own;
    }
    if (b.spoiled > 1 || (b.faults && !b.good))
        b.verdict = VERDICT_FAILS;
    return b;
}
