/* Which round a race gets next: a whole one, a look at what its commands touch, and then turns,
 * with a whole one now and then to check them by. */
#include "internal.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    TURNS_FOR_A_WHOLE = 12, /* rounds; the second whole one comes after a third of that */
    WHOLE_TO_GIVE_UP = 4,   /* rounds that still disagree with the turns */
    MOST_TURN_FACTOR = 4,
    PATIENCE = 5 /* times the whole runs, after which turns count as hung */
};

/* What the record does not keep. */
struct runner {
    struct footprint *footprints; /* by command */
    size_t scouted;
    bool is_safe;
    const char *why_whole;
    int64_t round, warmups;
    double spent_s;
};

struct racing {
    struct runner *runners; /* by race */
    struct runner *last;    /* that has had a round, */
    double last_begun_s;    /* since then */
    struct pool pool;       /* of the answer */
    struct race_answer answer;
    size_t judged;  /* trials */
    size_t checked; /* for failures */
};

static void take_stock(struct run *run, struct racing *r)
{
    struct record *record = &run->folder.record;
    const char *metric = record->question.metric;

    pool_free(&r->pool);
    record_settle(record);
    struct analysis *analysis = NEW(&r->pool, struct analysis, 1);

    analysis_begin(&r->pool, race_view(&r->pool, record),
                   metric && name_index_find(&record->metric_index, metric) != NOT_FOUND ? metric
                                                                                         : NULL,
                   analysis);
    race_ask(analysis, &r->answer);
    analysis_settle(analysis);
    r->judged = record->trial_count;
}

/* A failure in a whole run ends the race. One in turns only ends the turns. */
static bool check_failures(struct run *run, struct racing *r, size_t from)
{
    const struct record *record = &run->folder.record;

    for (size_t i = from; i < record->trial_count; i++) {
        const struct trial_record *trial = &record->trials[i];

        if (trial->fault && trial->fault->status != STATUS_INVALID)
            return false;
        if (trial->fault && trial->is_redone && !r->last->why_whole &&
            trial->rows->events[EVENT_FAILED_IN_TURNS] > 0)
            r->last->why_whole =
                text_format(run->pool, "%s failed only in turns (%s)",
                            command_name(run->pool, &record->cases[trial->case_index]),
                            trial->fault->note ?: "it gave no reason");
    }
    return true;
}

static bool is_settled(const struct run *run, const struct race *race)
{
    FOR_EACH (rival, race->rivals, race->count - 1) {
        const struct inquiry *inquiry = rival->inquiry;

        if (inquiry->open && !obstacle_may_pass(inquiry->open->obstacle) &&
            inquiry->estimates->rounds)
            continue;
        if (inquiry->open || inquiry->estimates->rounds < (size_t)run->experiment.runs ||
            (race->takes_turns && (rival->doubt || rival->whole_rounds < 2)))
            return false;
    }
    return true;
}

/* The open one that has had the least time; or NOT_FOUND. */
static size_t choose_race(struct run *run, const struct racing *r)
{
    size_t chosen = NOT_FOUND;

    run->progress.open = 0;
    run->progress.asked = r->answer.count > 1 ? r->answer.count : 0;
    for (size_t i = 0; i < r->answer.count; i++) {
        if (is_settled(run, &r->answer.races[i]) || r->runners[i].round > MOST_DECIDE_ROUNDS)
            continue;
        run->progress.open++;
        if (chosen == NOT_FOUND || r->runners[i].spent_s < r->runners[chosen].spent_s)
            chosen = i;
    }
    return chosen;
}

static size_t count_rounds(const struct record *record, const struct race *race, double turn_ms)
{
    SCRATCH_POOL(pool);
    size_t fewest = SIZE_MAX;

    FOR_EACH (index, race->cases, race->count)
        fewest =
            MIN(fewest,
                series_spread(race_series(&pool, record, *index, METRIC_REAL_S, turn_ms)).count);
    return fewest;
}

static bool helpers_differ(const struct run *run, const struct race *race)
{
    const struct tenant *base = run->experiment.cases[*race->cases].tenants;

    FOR_EACH (index, race->cases, race->count) {
        const struct tenant *other = run->experiment.cases[*index].tenants;

        if (!text_equal(other->prepare, base->prepare) ||
            !text_equal(other->conclude, base->conclude))
            return true;
    }
    return false;
}

static struct round scout(struct run *run, const struct race *race, struct runner *runner)
{
    size_t next = runner->scouted++;

    runner->footprints[next] =
        (struct footprint){&run->folder.pool, .counts_helpers = helpers_differ(run, race)};
    return (struct round){0, &race->cases[next], .count = 1, .is_timed = true,
                          .footprint = &runner->footprints[next]};
}

/* Gives turns up where whole runs keep contradicting them. Returns whether they are in doubt. */
static bool review_doubts(const struct run *run, const struct race *race, struct runner *runner)
{
    bool has_doubt = false;

    FOR_EACH (rival, race->rivals, race->count - 1) {
        has_doubt = has_doubt || rival->doubt;
        if (rival->doubt && rival->whole_rounds >= WHOLE_TO_GIVE_UP)
            runner->why_whole =
                rival->doubt == DOUBT_TIMES_ITSELF
                    ? "a command goes by the clock, which runs on while it is frozen"
                    : text_format(run->pool, "they gave another ratio for %s than turns did",
                                  command_name(run->pool, &run->header.cases[rival->case_index]));
    }
    return has_doubt;
}

/* A command that takes longer gets longer turns, so that none runs on alone at the end. */
static void add_turns(struct pool *pool, const struct run *run, const struct race *race,
                      size_t turn_rounds, struct round *round)
{
    const struct record *record = &run->folder.record;
    double *seconds = NEW(pool, double, round->count), least_s = INFINITY, whole_s = 0;
    int64_t *turns_ns = NEW(pool, int64_t, round->count);

    /* Short, long, long, short: neither length is the later one throughout. */
    round->turn_ms = (turn_rounds + 1) / 2 % 2 ? LONG_TURN_MS : SHORT_TURN_MS;
    for (size_t i = 0; i < race->count; i++) {
        seconds[i] =
            turn_rounds
                ? interval_mean(race_series(pool, record, round->cases[i], METRIC_REAL_S, ANY_TURN),
                                CONFIDENCE_95)
                      .value
                : 1;
        least_s = fmin(least_s, seconds[i]);
        whole_s += series_spread(race_series(pool, record, round->cases[i], METRIC_REAL_S, 0)).max;
    }
    for (size_t i = 0; i < race->count; i++)
        turns_ns[i] = llround(round->turn_ms * MS * fmin(seconds[i] / least_s, MOST_TURN_FACTOR));
    round->turns_ns = turns_ns;
    round->patience_ns = llround((PATIENCE * whole_s + 1) * SECOND);
}

static struct round next_of_race(struct pool *pool, struct run *run, const struct race *race,
                                 struct runner *runner)
{
    const struct record *record = &run->folder.record;
    size_t whole = count_rounds(record, race, 0), turns = count_rounds(record, race, ANY_TURN);
    bool is_in_doubt = review_doubts(run, race, runner);

    race_pin(run, race);
    if (runner->warmups)
        return (struct round){1 - runner->warmups--, race->cases, .count = race->count,
                              .is_timed = true};
    if (whole && !runner->why_whole && !runner->is_safe) {
        runner->why_whole = why_not_by_first_round(run, race, race->rivals->inquiry->estimates);
        if (!runner->why_whole && runner->scouted < race->count)
            return scout(run, race, runner);
        runner->why_whole =
            runner->why_whole ?: why_not_by_footprints(run, race, runner->footprints);
        runner->is_safe = !runner->why_whole;
    }
    size_t *order = COPY(pool, race->cases, race->count);
    struct random random = random_seeded((uint64_t)run->header.seed, (uint64_t)runner->round);
    struct round round = {runner->round++, order, race->count, .is_timed = true,
                          .why_whole = runner->why_whole};
    bool is_whole_due = whole <= (turns + 2 * TURNS_FOR_A_WHOLE / 3) / TURNS_FOR_A_WHOLE;

    random_shuffle(&random, order, race->count);
    if (runner->is_safe && !runner->why_whole && !is_in_doubt && !is_whole_due)
        add_turns(pool, run, race, turns, &round);
    return round;
}

static const char *progress_text(struct pool *pool, const struct race *race)
{
    const struct estimate *e = race->rivals->inquiry->estimates;

    FOR_EACH (rival, race->rivals, race->count - 1)
        e = rival->inquiry->open ?: e;
    return e->rounds ? text_format(pool, "%s for %s", race_ratio_text(pool, &e->interval),
                                   command_name(pool, e->c))
                     : NULL;
}

static struct round next_round(struct pool *pool, struct run *run, void *state)
{
    struct racing *r = state;
    size_t trials = run->folder.record.trial_count;

    if (r->last) {
        r->last->spent_s += run_spent_s(run) - r->last_begun_s;
        if (!check_failures(run, r, r->checked))
            return (struct round){0};
    }
    r->checked = trials;
    /* Judging takes longer as rounds add up. Only a judgement of every round may end the race. */
    if (trials - r->judged > trials / 32 || choose_race(run, r) == NOT_FOUND)
        take_stock(run, r);
    size_t chosen = choose_race(run, r);

    if (chosen == NOT_FOUND)
        return (struct round){0};
    r->last = &r->runners[chosen];
    r->last_begun_s = run_spent_s(run);
    run->progress.note = progress_text(pool, &r->answer.races[chosen]);
    return next_of_race(pool, run, &r->answer.races[chosen], r->last);
}

bool race_measure(struct run *run, struct error *err)
{
    struct record *record = &run->folder.record;
    struct racing r = {.pool.unforked = true};

    record->is_growing = true;
    take_stock(run, &r);
    r.runners = NEW(run->pool, struct runner, r.answer.count);
    FOR_EACH (race, r.answer.races, r.answer.count) {
        struct runner *runner = &r.runners[race - r.answer.races];

        *runner = (struct runner){NEW(run->pool, struct footprint, race->count),
                                  .why_whole = race->why_whole ?: why_not_by_settings(run, race),
                                  .round = 1, .warmups = run->experiment.warmup};
        FOR_EACH (index, race->cases, race->count)
            FOR_EACH (at, record->cases[*index].trials, record->cases[*index].trial_count)
                runner->round = MAX(runner->round, record->trials[*at].round + 1);
    }
    bool ok = rounds_run(run, next_round, &r, err);

    record->is_growing = false;
    run->progress.note = NULL;
    pool_free(&r.pool);
    return ok;
}
