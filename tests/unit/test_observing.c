#include "cgbench/diagnosis.h"
#include "check.h"

enum { STEP_US = 5000, PER_SECOND = 200 };

/* So many ms of one thread's work at the start of every so many. */
static struct trace bursts(struct pool *pool, size_t seconds, size_t work_ms, size_t every_ms)
{
    struct trace trace = {NEW(pool, struct sample, seconds * PER_SECOND), seconds * PER_SECOND,
                          STEP_US};

    for (size_t i = 0; i < trace.count; i++)
        trace.samples[i] = (struct sample){STEP_US, 5 * i % every_ms < work_ms ? STEP_US : 0};
    return trace;
}

static struct quota_effect under(const struct trace *trace, int64_t quota_us, int64_t burst_us)
{
    return quota_predict(
        trace, 1,
        &(struct cpu_limits){.quota_us = quota_us, .period_us = 100000, .burst_us = burst_us});
}

TEST(a_burst_is_throttled_far_above_its_average_and_credit_removes_that)
{
    SCRATCH_POOL(pool);
    struct trace trace = bursts(&pool, 20, 80, 1000);

    assert_true(under(&trace, 30000, 0).throttled > 0.3);
    assert_true(under(&trace, 30000, 0).delay_p99_ms > 100);
    assert_true(under(&trace, 45000, 0).throttled > 0.1);
    assert_near(under(&trace, 45000, 45000).throttled, 0, 0);
    assert_near(under(&trace, 90000, 0).delay_p99_ms, 0, 0);
}

TEST(a_hog_is_throttled_in_every_period_and_falls_ever_further_behind)
{
    SCRATCH_POOL(pool);
    struct trace trace = bursts(&pool, 10, 1, 1);

    assert_near(under(&trace, 50000, 0).throttled, 1, 0.02);
    assert_true(under(&trace, 50000, 0).delay_p99_ms > 9000);
}

TEST(a_gap_is_not_a_burst)
{
    SCRATCH_POOL(pool);
    struct trace trace = bursts(&pool, 10, 5, 25);

    trace.samples[500] = (struct sample){2000000, 400000};
    assert_near(under(&trace, 30000, 0).throttled, 0, 0);
    assert_int_equal(trace_width(&trace, 8), 1);
}

static struct diagnosis diagnose(struct pool *pool, struct second each, size_t seconds)
{
    struct record *record = NEW(pool, struct record, 1);
    struct diagnosis diagnosis;
    struct error err;

    record->observation = (struct observation){.target = "a",
                                               .group = "/p/a",
                                               .request.aim = NAN,
                                               .trace = bursts(pool, seconds, 40, 100),
                                               .seconds = NEW(pool, struct second, seconds),
                                               .count = seconds};
    each.span_s = 1;
    each.used_s = each.run_s = 0.4;
    each.busy_s += each.used_s;
    each.cpus = 2;
    FOR_EACH (second, record->observation.seconds, seconds)
        *second = each;
    assert_true(
        diagnosis_make(pool, record, (struct what_if_request){.aim = NAN}, &diagnosis, &err));
    return diagnosis;
}

TEST(each_cause_needs_its_own_evidence)
{
    struct throttling tight = {"/p", 40000, 100000, 0, 10, 6},
                      loose = {"/p/a", 90000, 100000, 0, 10, 0}, hidden = {"/p", 0, 0, 0, NAN, NAN};
    struct other_group hog = {"/hog", 1.5};
    const struct {
        struct second second;
        enum live_cause cause;
        const char *culprit;
    } plants[] = {
        {{.own = loose}, LIVE_NONE, NULL},
        {{.own = tight, .wait_s = 0.5, .busy_s = 1.5, .others = &hog, .other_count = 1},
         LIVE_THROTTLED,
         "/p/a"},
        {{.own = loose, .parents = &tight, .parent_count = 1, .wait_s = 0.5}, LIVE_PARENT, "/p"},
        {{.own = loose, .wait_s = 0.5, .busy_s = 1.5, .others = &hog, .other_count = 1},
         LIVE_NEIGHBOR,
         "/hog"},
        {{.wait_s = 0.01, .busy_s = 1.5, .others = &hog, .other_count = 1}, LIVE_NONE, NULL},
        {{.wait_s = 0.2, .steal_s = 0.3}, LIVE_STEAL, NULL},
        {{.wait_s = NAN, .busy_s = 1.5}, LIVE_UNKNOWN, NULL},
        {{.wait_s = 0.5, .parents = &hidden, .parent_count = 1}, LIVE_UNKNOWN, NULL}};
    SCRATCH_POOL(pool);

    FOR_EACH (plant, plants, COUNT(plants)) {
        struct diagnosis d = diagnose(&pool, plant->second, 5);

        assert_string_equal(live_cause_names[d.cause], live_cause_names[plant->cause]);
        assert_true(text_equal(d.culprits.count ? *d.culprits.items : NULL, plant->culprit));
    }
    assert_int_equal(diagnose(&pool, plants->second, 0).cause, LIVE_UNKNOWN);
}

TEST(advice_is_above_a_limit_that_throttled_and_says_at_least)
{
    SCRATCH_POOL(pool);
    struct diagnosis held = diagnose(&pool,
                                     (struct second){.own = {"/p/a", 60000, 100000, 0, 10, 6}}, 5),
                     unlimited = diagnose(&pool, (struct second){0}, 5);

    assert_true(held.hides_demand && held.advice.limits.quota_us > 60000);
    assert_true(!unlimited.hides_demand && isnan(unlimited.throttled));
    assert_in_range(unlimited.advice.limits.quota_us, 40000, 45000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_is_throttled_far_above_its_average_and_credit_removes_that),
        cmocka_unit_test(a_hog_is_throttled_in_every_period_and_falls_ever_further_behind),
        cmocka_unit_test(a_gap_is_not_a_burst), cmocka_unit_test(each_cause_needs_its_own_evidence),
        cmocka_unit_test(advice_is_above_a_limit_that_throttled_and_says_at_least)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
