/* The judge and what rests on it, on series and records made by hand. */
#include "check.h"

#include "../../src/jobs/sweep/internal.h"

#include "cgbench/result.h"

#include <math.h>

enum { ROUNDS = 6 };
static struct pool pool;
static const struct bounds gate = {0.05, 0.05, true};
static const double pattern[ROUNDS] = {-1, 0.6, -0.2, 1, -0.6, 0.2};

/* `centre`, off by up to `noise` in a pattern that `phase` shifts. */
static struct readings around(double centre, double noise, size_t phase)
{
    double *values = NEW(&pool, double, ROUNDS);

    for (size_t i = 0; i < ROUNDS; i++)
        values[i] = centre * (1 + noise * pattern[(i + phase) % ROUNDS]);
    return (struct readings){.series = SERIES(values, ROUNDS), .evidence.trials = ROUNDS};
}

static struct readings flawed(struct readings r, enum obstacle flaw)
{
    r.evidence.with[flaw] = 1;
    r.may_be_higher = true;
    r.series.open_above = flaw == OBSTACLE_TIMED_OUT;
    return r;
}

static struct estimate gated(struct readings old, struct readings new, double cells,
                             enum better better)
{
    struct estimate e = {.design = DESIGN_RUNS, .better = better, .own = new, .other = old};

    estimate_make(&e, (struct confidence){.alpha = ALPHA / cells});
    estimate_judge(&e, gate);
    return e;
}

TEST(a_verdict_needs_its_whole_interval_on_one_side_of_the_margin)
{
    struct readings old = around(1, 0.005, 0);

    assert_int_equal(gated(old, around(1.02, 0.005, 1), 1, BETTER_LOWER).effect, EFFECT_SAME);
    assert_int_equal(gated(old, around(1.05, 0.005, 1), 1, BETTER_LOWER).effect, EFFECT_UNDECIDED);
    assert_int_equal(gated(old, around(1.1, 0.005, 1), 1, BETTER_LOWER).effect, EFFECT_WORSE);
    assert_int_equal(gated(old, around(1.1, 0.005, 1), 1, BETTER_HIGHER).effect, EFFECT_BETTER);
    assert_true(gated(old, around(0.95, 0.005, 1), 1, BETTER_LOWER).is_no_worse);
}

TEST(what_is_undecided_bounds_the_loss_and_says_what_would_settle_it)
{
    struct estimate e = gated(around(1, 0.03, 0), around(1.1, 0.03, 1), 100, BETTER_LOWER);

    assert_int_equal(gated(around(1, 0.03, 0), around(1.1, 0.03, 1), 1, BETTER_LOWER).effect,
                     EFFECT_WORSE);
    assert_true(e.effect == EFFECT_UNDECIDED && e.obstacle == OBSTACLE_NOISE);
    assert_in_range(e.rounds_needed, ROUNDS + 1, 2 * ROUNDS);
    assert_near(e.loss, e.interval.high - 1, 0);
}

TEST(a_case_with_any_flaw_can_lose_and_nothing_else)
{
    struct readings sound = around(1, 0.005, 0);

    for (enum obstacle flaw = OBSTACLE_FAILED; obstacle_is_flaw(flaw); flaw++) {
        struct estimate faster = gated(sound, flawed(around(0.5, 0.005, 1), flaw), 1, BETTER_LOWER);

        assert_true(faster.obstacle == flaw && !faster.is_no_worse && isnan(faster.loss));
        assert_int_equal(gated(sound, flawed(sound, flaw), 1, BETTER_LOWER).obstacle, flaw);
        assert_int_equal(gated(sound, flawed(around(2, 0.005, 1), flaw), 1, BETTER_LOWER).effect,
                         EFFECT_WORSE);
        assert_int_equal(gated(flawed(sound, flaw), around(0.5, 0.005, 1), 1, BETTER_LOWER).effect,
                         EFFECT_BETTER);
        assert_int_equal(gated(flawed(sound, flaw), around(2, 0.005, 1), 1, BETTER_LOWER).obstacle,
                         flaw);
    }
}

TEST(a_few_late_rounds_can_take_a_verdict_back)
{
    double values[200];
    struct readings new = {.series = SERIES(values, COUNT(values))};

    for (size_t i = 0; i < COUNT(values); i++)
        values[i] = (i < 196 ? 1 : 1.2) + 0.005 * pattern[i % ROUNDS];
    struct estimate e = gated(around(1, 0.005, 0), new, 1, BETTER_LOWER);
    assert_true(e.interval.high < 1.05 && !e.is_no_worse && isnan(e.loss));
    assert_true(e.obstacle == OBSTACLE_CHANGE && e.shift.at == 196);
}

static enum verdict zeros_against(size_t rounds, double most, struct interval *shown)
{
    struct estimate e = {.design = DESIGN_MEAN, .own = around(0, 0, 0)};

    e.own.series.step = 1;
    e.own.series.count = rounds;
    estimate_make(&e, CONFIDENCE_95);
    *shown = e.interval;
    return estimate_test(&e, -INFINITY, most);
}

TEST(equal_counts_meet_a_bound_only_when_the_interval_that_is_shown_does)
{
    struct interval shown;

    assert_int_equal(zeros_against(2, nextafter(1, 0), &shown), VERDICT_INCONCLUSIVE);
    assert_true(shown.low == 0 && shown.high > 1);
    assert_int_equal(zeros_against(6, 0, &shown), VERDICT_HOLDS);
    assert_true(shown.low == 0 && shown.high == 0);
    assert_near(series_step(SERIES(((double[]){7.5, NAN, 12}), 3)), 0.1, 1e-12);
}

/* A sweep of three modes at one budget, alone and beside jerry. A level of 0 fails in one round. */
static struct analysis swept(const double *levels, double noise)
{
    struct record *record = NEW(&pool, struct record, 1);
    struct result *result = NEW(&pool, struct result, 1);
    struct error err;

    assert_true(record_load(&pool, "tests/released/1.1.0/brief", record, &err));
    FOR_EACH (trial, record->trials, record->trial_count) {
        int mode = record->cases[trial->case_index].mechanism;
        struct row *row = trial->rows;

        row->values[METRIC_REAL_S] = (levels[mode] > 0 ? levels[mode] : 0.5) *
                                     (1 + noise * pattern[((int)trial->round + mode) % ROUNDS]);
        row->values[METRIC_CPU_S] = 0.1;
        row->events[EVENT_MIDDLE_CPUS] = 0;
        if (levels[mode] == 0 && trial->round == 1) {
            row->status = STATUS_FAILED;
            trial->fault = row;
        }
    }
    result_make(&pool, record, NULL, result);
    return result->analysis;
}

static const struct sweep_row *ranked(double cpuset, double share, double quota, double noise)
{
    return swept((double[]){cpuset, share, quota}, noise).inquiries.items[0]->topic;
}

TEST(a_winner_beats_every_other)
{
    const struct sweep_row *row = ranked(2, 1, 1.5, 0.001);

    assert_true(row->standing == STANDING_WINNER && row->best == MECHANISM_SHARE);
    assert_near(row->cells[MECHANISM_CPUSET].versus_best->interval.value, 2, 0.01);
    assert_int_equal(ranked(1, 1.03, 1.01, 0.001)->standing, STANDING_TIE);
}

TEST(a_close_second_leaves_it_open_though_the_third_is_beaten)
{
    const struct sweep_row *row = ranked(1, 1.02, 3, 0.02);

    assert_true(row->standing == STANDING_UNDECIDED && row->cells[MECHANISM_SHARE].leads);
    assert_false(row->cells[MECHANISM_QUOTA].leads);
    assert_ptr_equal(row->riskiest, row->cells[MECHANISM_SHARE].versus_best);
}

TEST(a_mode_that_failed_once_does_not_win_and_bounds_no_loss)
{
    const struct sweep_row *row = ranked(0, 1, 2, 0.0001);

    assert_true(row->standing == STANDING_UNDECIDED && !row->riskiest);
    assert_false(row->cells[MECHANISM_QUOTA].leads);
}

TEST(a_name_without_a_word_stays_and_a_word_is_never_filled_in_again)
{
    struct words words = {.pool = &pool};

    words_set(&words, "text", "{case}");
    words_set(&words, "case", "a");
    assert_string_equal(words_fill(&words, "[{text}] {other}"), "[{case}] {other}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_verdict_needs_its_whole_interval_on_one_side_of_the_margin),
        cmocka_unit_test(what_is_undecided_bounds_the_loss_and_says_what_would_settle_it),
        cmocka_unit_test(a_case_with_any_flaw_can_lose_and_nothing_else),
        cmocka_unit_test(a_few_late_rounds_can_take_a_verdict_back),
        cmocka_unit_test(equal_counts_meet_a_bound_only_when_the_interval_that_is_shown_does),
        cmocka_unit_test(a_winner_beats_every_other),
        cmocka_unit_test(a_close_second_leaves_it_open_though_the_third_is_beaten),
        cmocka_unit_test(a_mode_that_failed_once_does_not_win_and_bounds_no_loss),
        cmocka_unit_test(a_name_without_a_word_stays_and_a_word_is_never_filled_in_again)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
