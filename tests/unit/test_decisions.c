/* Ranking, causes and the gate, on series made by hand. */
#include "check.h"

#include "cgbench/report.h"

enum { ROUNDS = 6 };
static struct pool pool;
static const double no_lead[MECHANISMS] = {0.01, 0.01, 0.01};

/* `centre`, off by up to `noise` in a pattern that `phase` shifts. */
static struct series around(double centre, double noise, size_t phase)
{
    static const double pattern[ROUNDS] = {-1, 0.6, -0.2, 1, -0.6, 0.2};
    double *values = NEW(&pool, double, ROUNDS);

    for (size_t i = 0; i < ROUNDS; i++)
        values[i] = centre * (1 + noise * pattern[(i + phase) % ROUNDS]);
    return SERIES(values, ROUNDS);
}

static struct sweep_row ranked(struct series cpuset, struct series share, struct series quota,
                               enum better better, const double *lead)
{
    struct rank_rule rule = {better, 0.05, {lead[0], lead[1], lead[2]}, {.alpha = ALPHA}};
    struct sweep_row row = {0};

    sweep_rank((struct series[]){cpuset, share, quota}, &rule, &row);
    return row;
}

TEST(a_winner_beats_every_other)
{
    struct sweep_row row =
        ranked(around(2, 0.01, 0), around(1, 0.01, 1), around(1.5, 0.01, 2), BETTER_LOWER, no_lead);

    assert_true(row.standing == STANDING_WINNER && row.best == MECHANISM_SHARE);
    assert_near(row.cells[MECHANISM_CPUSET].versus_best.worse.value, 2, 1e-9);
    row = ranked(around(2, 0.01, 0), around(1, 0.01, 1), around(1.5, 0.01, 2), BETTER_HIGHER,
                 no_lead);
    assert_true(row.standing == STANDING_WINNER && row.best == MECHANISM_CPUSET);
}

TEST(a_close_second_leaves_it_open_though_the_third_is_beaten)
{
    struct sweep_row row = ranked(around(1, 0.05, 0), around(1.02, 0.05, 1), around(2, 0.05, 2),
                                  BETTER_LOWER, no_lead);

    assert_false(row.standing == STANDING_WINNER ||
                 row.cells[MECHANISM_SHARE].versus_best.is_clear);
    assert_true(row.cells[MECHANISM_QUOTA].versus_best.is_clear);
}

TEST(a_lead_that_partial_periods_explain_is_none)
{
    struct series none = {0};

    assert_true(
        ranked(around(1.1, 0.001, 0), none, around(1, 0.001, 1), BETTER_LOWER, no_lead).standing ==
        STANDING_WINNER);
    assert_false(ranked(around(1.1, 0.001, 0), none, around(1, 0.001, 1), BETTER_LOWER,
                        (double[]){0.01, 0.01, 0.2})
                     .standing);
    assert_int_equal(ranked(none, none, around(1, 0.01, 0), BETTER_LOWER, no_lead).best, -1);
}

TEST(timeouts_can_lose_and_never_win)
{
    struct series cut = around(1, 0.01, 0), none = {0};

    cut.open_above = true;
    assert_false(ranked(cut, around(2, 0.01, 1), none, BETTER_LOWER, no_lead).standing ==
                 STANDING_WINNER);
    assert_true(ranked(cut, around(0.5, 0.01, 1), none, BETTER_LOWER, no_lead).standing ==
                STANDING_WINNER);
}

TEST(zeros_are_ranked_by_difference)
{
    struct sweep_row row =
        ranked(around(0, 0, 0), around(200, 0.05, 1), (struct series){0}, BETTER_LOWER, no_lead);

    assert_true(row.standing == STANDING_WINNER && row.best == MECHANISM_CPUSET);
    assert_near(row.cells[MECHANISM_SHARE].versus_best.worse.value, 200, 1e-9);
}

static enum cause cause_for(double slowdown, double cpu_cost, double throttled,
                            double throttled_alone)
{
    struct effect effect =
        effect_between(around(slowdown, 0.001, 0), around(1, 0.001, 1), BETTER_LOWER, 0, ALPHA);
    struct interval cost = interval_paired(around(cpu_cost, 0.001, 0), around(1, 0.001, 1), ALPHA);

    return cause_of(&effect, &cost, throttled, throttled_alone);
}

TEST(the_larger_factor_is_the_cause)
{
    assert_int_equal(cause_for(2, 1.5, 1, 1), CAUSE_CONTENTION);
    assert_int_equal(cause_for(2, 1.3, NAN, NAN), CAUSE_WAITING);
    assert_int_equal(cause_for(1.015, 1, NAN, NAN), CAUSE_NONE);
}

TEST(a_quota_is_blamed_only_if_it_throttles_as_much_as_alone)
{
    assert_int_equal(cause_for(2, 1, 0.8, 0.2), CAUSE_THROTTLED);
    assert_int_equal(cause_for(2, 1, 0.3, 1), CAUSE_WAITING);
}

static struct compared gated(struct series old, struct series new, size_t cells, enum better better)
{
    struct compared cell = {.better = better};

    compare_series(old, new, 0.05, cells, false, &cell);
    return cell;
}

TEST(the_gate_needs_its_whole_interval_on_one_side_of_the_margin)
{
    struct series old = around(1, 0.005, 0);

    assert_int_equal(gated(old, around(1.02, 0.005, 1), 1, BETTER_LOWER).change, CHANGE_SAME);
    assert_int_equal(gated(old, around(1.05, 0.005, 1), 1, BETTER_LOWER).change,
                     CHANGE_INCONCLUSIVE);
    assert_int_equal(gated(old, around(1.1, 0.005, 1), 1, BETTER_LOWER).change, CHANGE_REGRESSED);
    assert_int_equal(gated(old, around(1.1, 0.005, 1), 1, BETTER_HIGHER).change, CHANGE_IMPROVED);
}

TEST(many_cells_widen_the_interval_and_the_note_says_what_would_settle_it)
{
    struct compared cell = gated(around(1, 0.03, 0), around(1.1, 0.03, 1), 100, BETTER_LOWER);

    assert_int_equal(gated(around(1, 0.03, 0), around(1.1, 0.03, 1), 1, BETTER_LOWER).change,
                     CHANGE_REGRESSED);
    assert_true(cell.change == CHANGE_INCONCLUSIVE && cell.note.kind == NOTE_WOULD_SETTLE);
    assert_in_range(cell.note.count, ROUNDS + 1, 2 * ROUNDS);
}

TEST(a_baseline_with_timeouts_shows_only_an_improvement)
{
    struct series old = around(1, 0.005, 0);

    old.open_above = true;
    assert_int_equal(gated(old, around(0.5, 0.005, 1), 1, BETTER_LOWER).change, CHANGE_IMPROVED);
    assert_int_equal(gated(old, around(1, 0.005, 1), 1, BETTER_LOWER).note.kind, NOTE_TIMED_OUT);
}

TEST(equal_counts_reach_a_bound_only_after_several_rounds)
{
    struct series zeros = around(0, 0, 0);

    zeros.step = series_step(zeros);
    struct interval six = interval_mean(zeros, ALPHA);
    zeros.count = 2;
    struct interval two = interval_mean(zeros, ALPHA);
    assert_int_equal(verdict_of(&six, -INFINITY, 0), VERDICT_HOLDS);
    assert_int_equal(verdict_of(&two, -INFINITY, 0), VERDICT_INCONCLUSIVE);
    assert_near(series_step(SERIES(((double[]){7.5, NAN, 12}), 3)), 0.1, 1e-12);
}

TEST(every_finding_has_words)
{
    for (enum finding_kind kind = FINDING_NONE + 1; kind < FINDING_KINDS; kind++)
        assert_non_null(finding_text(&pool, &(struct finding){.kind = kind}));
    assert_null(finding_text(&pool, &(struct finding){0}));
    assert_contains(
        finding_text(&pool, &(struct finding){.kind = NOTE_NO_CASE, .quote = "{count}"}),
        "[{count}]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_winner_beats_every_other),
        cmocka_unit_test(a_close_second_leaves_it_open_though_the_third_is_beaten),
        cmocka_unit_test(a_lead_that_partial_periods_explain_is_none),
        cmocka_unit_test(timeouts_can_lose_and_never_win),
        cmocka_unit_test(zeros_are_ranked_by_difference),
        cmocka_unit_test(the_larger_factor_is_the_cause),
        cmocka_unit_test(a_quota_is_blamed_only_if_it_throttles_as_much_as_alone),
        cmocka_unit_test(the_gate_needs_its_whole_interval_on_one_side_of_the_margin),
        cmocka_unit_test(many_cells_widen_the_interval_and_the_note_says_what_would_settle_it),
        cmocka_unit_test(a_baseline_with_timeouts_shows_only_an_improvement),
        cmocka_unit_test(equal_counts_reach_a_bound_only_after_several_rounds),
        cmocka_unit_test(every_finding_has_words)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
