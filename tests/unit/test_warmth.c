#include "../../src/jobs/size/internal.h"
#include "cgbench/warmth.h"
#include "check.h"

#include <math.h>

struct warming {
    double found_s, since_s;
};

/* At 100 requests a second, whose cost falls from `factor` times its last in `falls_s`. */
static struct warming warm(double factor, double falls_s, double start_cpu_s, double open)
{
    static struct warmth_sample samples[900];

    for (size_t i = 1; i < COUNT(samples); i++) {
        double time_s = (double)i / 10,
               cost_s = 0.002 * (1 + (factor - 1) * fmax(1 - time_s / falls_s, 0));

        samples[i] =
            (struct warmth_sample){time_s, samples[i - 1].cpu_s + 10 * cost_s, 100 * time_s, open};
        if (!isnan(warmth_since(samples, i + 1, start_cpu_s)))
            return (struct warming){time_s, warmth_since(samples, i + 1, start_cpu_s)};
    }
    return (struct warming){NAN, NAN};
}

TEST(a_plain_server_is_warm_at_once_and_a_runtime_when_its_cost_is_level)
{
    assert_near(warm(1, 1, 0.01, 0).found_s, SOONEST_WARM_S, 0.11);
    assert_near(warm(1, 1, 0.01, 0).since_s, 0, 0);
    assert_true(warm(4, 15, 0.5, 0).found_s > 15);
    assert_near(warm(4, 15, 0.5, 0).since_s, 12, 4);
}

TEST(a_runtime_that_is_behind_gets_longer_and_a_plain_server_does_not)
{
    assert_true(warm(1, 1, 0.5, 200).found_s > 40);
    assert_true(warm(1, 1, 0.01, 200).found_s < 3);
}

struct ladder_model {
    size_t least, looks;
};

static enum verdict measure(void *context, size_t step, bool confirming, struct interval *measured)
{
    struct ladder_model *model = context;

    measured->value = 1;
    model->looks += !confirming;
    return step >= model->least ? VERDICT_HOLDS : VERDICT_FAILS;
}

TEST(a_search_finds_the_least_from_any_guess_and_soon_from_a_good_one)
{
    for (size_t least = 0; least < 100; least++) {
        for (size_t guess = 0; guess < 100; guess++) {
            struct ladder_model model = {least, 0};
            struct sizing found;

            assert_true(search_confirm(100, search_candidate(100, guess, measure, &model), measure,
                                       &model, &found));
            assert_int_equal(found.case_index, least);
            assert_true(guess != least || least == 99 || model.looks <= 5);
        }
    }
}

static enum verdict stop_below(void *context, size_t step, bool confirming,
                               struct interval *measured)
{
    const struct ladder_model *model = context;

    return confirming && step < model->least ? VERDICT_SKIPPED
                                             : measure(context, step, confirming, measured);
}

TEST(a_search_that_is_stopped_keeps_what_it_has_confirmed)
{
    struct ladder_model model = {40, 0};
    struct sizing found;

    assert_false(search_confirm(100, search_candidate(100, 40, stop_below, &model), stop_below,
                                &model, &found));
    assert_true(found.confirmed && found.case_index == 40);
    assert_true(found.verdict == SIZING_INCONCLUSIVE && found.remark == REMARK_STOPPED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_server_is_warm_at_once_and_a_runtime_when_its_cost_is_level),
        cmocka_unit_test(a_runtime_that_is_behind_gets_longer_and_a_plain_server_does_not),
        cmocka_unit_test(a_search_finds_the_least_from_any_guess_and_soon_from_a_good_one),
        cmocka_unit_test(a_search_that_is_stopped_keeps_what_it_has_confirmed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
