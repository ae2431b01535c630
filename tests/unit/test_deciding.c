/* Seeded simulations of the statistics behind gates and --history. */
#include "check.h"

#include "noise.h"

#include "cgbench/estimate.h"

#include <math.h>

enum { RUNS = 400, NIGHTS = 30 };

/* A shared host as measured: a third slower for about 40 rounds at a time, and as long at full
 * speed. */
static struct series streaky(struct random *random, double *values, size_t count, double truth)
{
    bool is_slow = random_uniform(random) < 0.5;

    FOR_EACH (value, values, count) {
        is_slow = is_slow != (random_uniform(random) < 1.0 / 40);
        *value = truth * (is_slow ? 1.35 : 1) * exp(0.01 * heavy(random));
    }
    return SERIES(values, count);
}

/* As --against does: a new run at another moment, until it is settled. */
static struct estimate gate_streaky(uint64_t seed, double truth)
{
    enum { ROUNDS = 800, FIRST_ROUNDS = 6 };
    static double old[ROUNDS], new[ROUNDS];
    struct random random = random_seeded(12, seed);
    struct estimate e = {.design = DESIGN_RUNS,
                         .better = BETTER_LOWER,
                         .other.series = streaky(&random, old, ROUNDS, 1),
                         .own.series = streaky(&random, new, ROUNDS, truth),
                         .obstacle = OBSTACLE_FEW_ROUNDS};

    for (size_t n = FIRST_ROUNDS; n <= ROUNDS && e.obstacle; n *= 2) {
        e.own.series.count = n;
        estimate_make(&e, (struct confidence){.alpha = ALPHA, .is_sequential = true});
        estimate_judge(&e, (struct bounds){0.05, 0.05, true});
    }
    return e;
}

TEST(a_gate_does_not_take_a_slow_streak_of_the_host_for_a_change)
{
    double failed = 0, passed = 0, caught = 0;

    for (uint64_t run = 0; run < RUNS; run++) {
        failed += gate_streaky(run, 1).effect == EFFECT_WORSE;
        passed += gate_streaky(run, 1.1).is_no_worse;
        caught += gate_streaky(run, 1.5).effect == EFFECT_WORSE;
    }
    print_message("unchanged and failed %.3f, 10%% slower and passed %.3f, 50%% and caught %.3f\n",
                  failed / RUNS, passed / RUNS, caught / RUNS);
    assert_true(failed / RUNS <= ALPHA && passed / RUNS <= ALPHA && caught / RUNS >= 0.95);
}

TEST(a_slight_drift_of_the_baseline_hides_no_verdict)
{
    double old[200], same[12], slower[12];
    struct confidence of_fifty = {.alpha = ALPHA / 50, .is_sequential = true};

    for (size_t i = 0; i < COUNT(old); i++)
        old[i] = 1 + 0.00001 * (double)i;
    for (size_t i = 0; i < COUNT(same); i++) {
        same[i] = 1 + 0.001 * (double)(i % 2);
        slower[i] = 1.1 * same[i];
    }
    struct series baseline = SERIES(old, COUNT(old));
    assert_true(interval_runs(SERIES(same, COUNT(same)), baseline, of_fifty).high < 1.05);
    assert_true(interval_runs(SERIES(slower, COUNT(slower)), baseline, of_fifty).low > 1.05);
    assert_true(isnan(interval_runs(SERIES(slower, 1), baseline, CONFIDENCE_95).low));
}

/* The rounds until an effect of so many deviations is shown, of three contrasts. 1.1.0 looked after
 * 5, 8, 12, 18 ... rounds, each time with 6% of a third of 10%. */
static double rounds_to_show(double effect, bool as_released)
{
    enum { LONGEST = 400 };
    double values[LONGEST], sum = 0;

    for (uint64_t run = 0; run < RUNS; run++) {
        struct random random = random_seeded(10, run);
        size_t n = 0, look = 5;
        for (double low = NAN; !(low > 1) && n < LONGEST;) {
            values[n++] = exp(0.01 * (effect + normal(&random)));
            if (!as_released) {
                low = interval_mean(SERIES(values, n),
                                    (struct confidence){.alpha = ALPHA / 3, .is_sequential = true})
                          .low;
            } else if (n == look) {
                low = interval_mean(SERIES(values, n), (struct confidence){.alpha = 0.06 * 0.1 / 3})
                          .low;
                look = (3 * look + 1) / 2;
            }
        }
        sum += (double)n;
    }
    return sum / RUNS;
}

TEST(a_decision_takes_at_most_a_quarter_more_rounds_than_planned_looks_did)
{
    static const double effects[] = {0.35, 0.7, 1.4, 3, 6};

    FOR_EACH (effect, effects, COUNT(effects)) {
        double now = rounds_to_show(*effect, false), before = rounds_to_show(*effect, true);
        print_message("%g deviations: %.1f rounds, against %.1f\n", *effect, now, before);
        assert_true(now <= 1.25 * before);
    }
}

static struct trend *trends_of(struct pool *pool, const double *logs, size_t *count)
{
    return trends_find(pool, SERIES(logs, NIGHTS), log1p(0.05), ALPHA, count);
}

/* How often a month has just one step, within a night of `at`; or for no step, any step or drift.
 * Its bad nights are rightly spikes. */
static double found_in_months(double step, size_t at)
{
    double logs[NIGHTS], hits = 0;

    for (uint64_t month = 0; month < RUNS; month++) {
        SCRATCH_POOL(pool);
        struct random random = random_seeded(9, month);
        size_t count = 0, lasting = 0, near = 0;
        for (size_t n = 0; n < NIGHTS; n++)
            logs[n] = 0.02 * heavy(&random) + (random_uniform(&random) < 0.03 ? 0.1 : 0) +
                      (n >= at ? log1p(step) : 0);
        const struct trend *trends = trends_of(&pool, logs, &count);
        FOR_EACH (t, trends, count) {
            lasting += t->kind != TREND_SPIKE;
            near += t->kind == TREND_STEP && t->to + 1 >= at && t->to <= at + 1;
        }
        hits += step == 0 ? lasting > 0 : lasting == 1 && near == 1;
    }
    print_message("a step of %g at night %zu: %.3f\n", step, at, hits / RUNS);
    return hits / RUNS;
}

TEST(history_raises_no_alarm_of_any_kind_over_normal_noise)
{
    double logs[NIGHTS], alarms = 0;

    for (uint64_t month = 0; month < RUNS; month++) {
        SCRATCH_POOL(pool);
        struct random random = random_seeded(11, month);
        size_t count = 0;
        FOR_EACH (night, logs, NIGHTS)
            *night = 0.1 * normal(&random);
        alarms += trends_of(&pool, logs, &count) != NULL;
    }
    print_message("months with an alarm: %.3f\n", alarms / RUNS);
    assert_true(alarms / RUNS <= ALPHA);
}

TEST(history_finds_a_step_of_ten_percent_and_is_quiet_in_flat_months)
{
    assert_true(found_in_months(0, 0) <= 0.05);
    assert_true(
        (found_in_months(0.1, 15) + found_in_months(0.1, 6) + found_in_months(0.1, 25)) / 3 >= 0.9);
}

TEST(history_tells_two_steps_from_a_drift)
{
    SCRATCH_POOL(pool);
    double steps[NIGHTS], line[NIGHTS];
    size_t count = 0;

    for (size_t n = 0; n < NIGHTS; n++) {
        steps[n] = (n >= 10 ? 0.3 : 0) - (n >= 22 ? 0.1 : 0) + 0.002 * (double)(n % 3);
        line[n] = 0.01 * (double)n + 0.002 * (double)(n % 3);
    }
    const struct trend *t = trends_find(&pool, SERIES(steps, NIGHTS), 0.05, ALPHA, &count);
    assert_true(count == 2 && t[0].to == 10 && t[1].to == 22);
    assert_near(t[0].change, 0.3, 0.005);
    t = trends_find(&pool, SERIES(line, NIGHTS), 0.05, ALPHA, &count);
    assert_true(count == 1 && t->kind == TREND_DRIFT);
    assert_near(t->change, 0.29, 0.005);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gate_does_not_take_a_slow_streak_of_the_host_for_a_change),
        cmocka_unit_test(a_slight_drift_of_the_baseline_hides_no_verdict),

        cmocka_unit_test(a_decision_takes_at_most_a_quarter_more_rounds_than_planned_looks_did),
        cmocka_unit_test(history_raises_no_alarm_of_any_kind_over_normal_noise),
        cmocka_unit_test(history_finds_a_step_of_ten_percent_and_is_quiet_in_flat_months),
        cmocka_unit_test(history_tells_two_steps_from_a_drift)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
