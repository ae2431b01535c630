#include "../../src/jobs/size/internal.h"

#include "check.h"
#include "scipy_values.h"

#include <math.h>

enum { SIMULATIONS = 3000 };

static struct series noisy(struct random *random, double *values, size_t count, double centre,
                           double noise)
{
    for (size_t i = 0; i < count; i++)
        values[i] = centre * exp(noise * sqrt(-2 * log(random_uniform(random))) *
                                 cos(2 * M_PI * random_uniform(random)));
    return SERIES(values, count);
}

static bool covers(struct interval interval, double truth)
{
    return interval.low <= truth && truth <= interval.high;
}

TEST(quantiles_and_intervals_match_scipy)
{
    struct series a = SERIES(sample_a, COUNT(sample_a)), b = SERIES(sample_b, COUNT(sample_b));
    struct interval ours[] = {interval_mean(a, CONFIDENCE_95), interval_paired(a, b, CONFIDENCE_95),
                              interval_welch(a, b, CONFIDENCE_95)};

    for (size_t i = 0; i < COUNT(quantiles); i++)
        assert_near(student_quantile(quantiles[i][0], quantiles[i][1]) / quantiles[i][2], 1, 1e-7);
    for (size_t i = 0; i < COUNT(ours); i++) {
        assert_near(ours[i].low, intervals[i][0], 1e-8);
        assert_near(ours[i].high, intervals[i][1], 1e-8);
    }
    assert_true(isnan(interval_mean(SERIES(sample_a, 1), CONFIDENCE_95).low));
}

TEST(intervals_cover_93_to_97_percent)
{
    struct random random = random_seeded(2, 0);
    double x[MOST_PRECISION_ROUNDS], y[6], hits[4] = {0};

    for (int i = 0; i < SIMULATIONS; i++) {
        struct series a = noisy(&random, x, COUNT(x), 2, 0.04), b = noisy(&random, y, 6, 1, 0.01),
                      pilot = SERIES(x, 6);
        a.count = (size_t)fmin(stein_rounds(pilot, 0.02, ALPHA), MOST_PRECISION_ROUNDS);
        hits[0] += covers(interval_mean(pilot, CONFIDENCE_95), 2);
        hits[1] += covers(interval_paired(pilot, b, CONFIDENCE_95), 2);
        hits[2] += covers(interval_welch(pilot, b, CONFIDENCE_95), 2);
        hits[3] += covers(interval_mean(a, (struct confidence){.alpha = ALPHA, .pilot = 6}), 2);
    }
    print_message("coverage: mean %.3f, paired %.3f, Welch %.3f, --precision %.3f\n",
                  hits[0] / SIMULATIONS, hits[1] / SIMULATIONS, hits[2] / SIMULATIONS,
                  hits[3] / SIMULATIONS);
    for (size_t i = 0; i < COUNT(hits); i++)
        assert_near(hits[i] / SIMULATIONS, 0.95, 0.02);
}

/* How often any of `tested` cells, out of `cells` gated, is called a regression. */
static double alarm_rate(size_t rounds, size_t cells, size_t tested, double slowdown, double margin)
{
    enum { GATES = 400 };
    struct random random = random_seeded(3, cells);
    double x[12], y[12], alarms = 0;

    for (int gate = 0; gate < GATES; gate++) {
        struct estimate e = {.design = DESIGN_RUNS, .better = BETTER_LOWER};
        for (size_t i = 0; i < tested && e.effect != EFFECT_WORSE; i++) {
            e.other.series = noisy(&random, x, rounds, 1, 0.02);
            e.own.series = noisy(&random, y, rounds, slowdown, 0.02);
            estimate_make(&e, (struct confidence){.alpha = ALPHA / (double)cells});
            estimate_judge(&e, (struct bounds){margin, margin, true});
        }
        alarms += e.effect == EFFECT_WORSE;
    }
    print_message("%zu rounds, %zu cells, slowdown %g, margin %g: %.3f\n", rounds, cells, slowdown,
                  margin, alarms / GATES);
    return alarms / GATES;
}

TEST(the_gate_is_quiet_on_its_like_and_catches_ten_percent)
{
    assert_true(alarm_rate(6, 50, 50, 1, 0.05) <= 0.05);
    assert_true(alarm_rate(6, 50, 50, 1, 0) <= 0.05);
    assert_true(alarm_rate(6, 1, 1, 1.1, 0.05) >= 0.9);
    assert_true(alarm_rate(12, 50, 1, 1.1, 0.05) >= 0.9);
}

TEST(the_histogram_is_good_to_one_percent)
{
    static struct histogram histogram;

    for (int64_t value = 1; value < INT64_MAX / 4; value += value / 3 + 1) {
        histogram = (struct histogram){0};
        histogram_add(&histogram, value);
        histogram_add(&histogram, INT64_MAX);
        assert_near(histogram_quantile(&histogram, 0.5) / (double)value, 1, 0.01);
    }
}

struct response {
    struct random random;
    double noise, bump; /* the largest budget is `bump` times worse */
    size_t trials;
    double most;
};

static enum verdict respond(void *context, size_t step, bool confirming, struct interval *measured)
{
    struct response *r = context;
    double values[6];
    size_t count = confirming ? 6 : 2;

    r->trials += count;
    *measured =
        interval_mean(noisy(&r->random, values, count,
                            (step == 19 ? r->bump : 1) * 100 / (double)(step + 1), r->noise),
                      CONFIDENCE_95);
    if (confirming)
        return estimate_test(&(struct estimate){.interval = *measured}, -INFINITY, r->most);
    return measured->value <= r->most ? VERDICT_HOLDS : VERDICT_FAILS;
}

static struct sizing search(struct response *response, double most)
{
    struct sizing found;
    response->most = most;
    assert_true(search_confirm(20, search_candidate(20, NOT_FOUND, respond, response), respond,
                               response, &found));
    return found;
}

TEST(the_search_finds_the_smallest_budget_in_a_third_of_the_grid)
{
    for (size_t step = 0; step < 20; step++) {
        struct response response = {random_seeded(4, step), 0.005, 1, 0, 0};
        struct sizing found = search(&response, 100 / ((double)step + 0.5));
        assert_int_equal(found.verdict, SIZING_MEETS);
        assert_int_equal(found.case_index, step);
        assert_true(response.trials <= 20 * 6 / 3);
    }
}

TEST(the_search_admits_what_it_cannot_tell)
{
    int unsure = 0;

    assert_int_equal(search(&(struct response){random_seeded(5, 0), 0.01, 1, 0, 0}, 1).verdict,
                     SIZING_OUT_OF_REACH);
    assert_int_equal(search(&(struct response){random_seeded(5, 1), 0.01, 50, 0, 0}, 22).verdict,
                     SIZING_INCONCLUSIVE);
    for (uint64_t i = 0; i < 100; i++)
        unsure += search(&(struct response){random_seeded(6, i), 0.6, 1, 0, 0}, 8).verdict ==
                  SIZING_INCONCLUSIVE;
    assert_true(unsure >= 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_and_intervals_match_scipy),
        cmocka_unit_test(intervals_cover_93_to_97_percent),
        cmocka_unit_test(the_gate_is_quiet_on_its_like_and_catches_ten_percent),
        cmocka_unit_test(the_histogram_is_good_to_one_percent),
        cmocka_unit_test(the_search_finds_the_smallest_budget_in_a_third_of_the_grid),
        cmocka_unit_test(the_search_admits_what_it_cannot_tell)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
