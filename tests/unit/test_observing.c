#include "../../src/jobs/observe/diagnosis.h"
#include "check.h"

#include <math.h>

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
    struct recording *record = NEW(pool, struct recording, 1);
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
    each.active_threads = each.active_threads > 0 ? each.active_threads : NAN;
    each.sample_count = PER_SECOND;
    FOR_EACH (second, record->observation.seconds, seconds) {
        *second = each;
        each.first_sample += PER_SECOND;
    }
    assert_true(diagnosis_make(pool, record, &record->observation,
                               (struct what_if_request){.aim = NAN}, &diagnosis, &err));
    return diagnosis;
}

TEST(each_cause_needs_its_own_evidence)
{
    struct throttling tight = {"/p", 40000, 100000, 0, 10, 6, 0, NAN},
                      loose = {"/p/a", 90000, 100000, 0, 10, 0, 0, NAN},
                      hidden = {"/p", 0, 0, 0, NAN, NAN, NAN, NAN};
    struct other_group hog = {"/hog", 1.5, "/p", .rival_weight = 100},
                       peer = {"/peer", 0.4, "/p", .rival_weight = 100};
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
        {{.wait_s = 0.5, .busy_s = 1.5, .others = &peer, .other_count = 1}, LIVE_NONE, NULL},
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

TEST(a_quota_that_the_outer_group_repeats_is_one_limit_unless_others_draw_on_it)
{
    SCRATCH_POOL(pool);
    struct throttling own = {"/p/a", 40000, 100000, 0, 10, 5, 0, 0.4},
                      pod = {"/p", 40000, 100000, 0, 10, 6, 0, 0.401},
                      shared_pod = {"/p", 40000, 100000, 0, 10, 6, 0, 0.5},
                      child = {"/p/a/b", 40000, 100000, 0, 10, 4, 0, 0.399},
                      one_of_two = {"/p/a/b", 40000, 100000, 0, 10, 4, 0, 0.3};
    const struct {
        struct second second;
        enum saying finding;
        const char *culprit;
        double hit;
    } plants[] = {
        {{.own = own, .parents = &pod, .parent_count = 1}, SAYS_THROTTLED, "/p/a", 0.6},
        {{.own = own, .parents = &shared_pod, .parent_count = 1}, SAYS_PARENT, "/p", 0.6},
        {{.own = own, .children = &child, .child_count = 1}, SAYS_CHILD, "/p/a/b", 0.5},
        {{.own = own, .children = &one_of_two, .child_count = 1}, SAYS_THROTTLED, "/p/a", 0.5}};

    FOR_EACH (plant, plants, COUNT(plants)) {
        struct diagnosis d = diagnose(&pool, plant->second, 5);

        assert_int_equal(d.verdict, plant->finding);
        assert_string_equal(*d.culprits.items, plant->culprit);
        assert_near(d.quota_hit, plant->hit, 1e-9);
    }
}

TEST(a_limit_that_cannot_be_read_is_not_said_to_be_no_help)
{
    SCRATCH_POOL(pool);
    struct throttling hidden = {"/p", 0, 0, 0, NAN, NAN, NAN, NAN};
    struct diagnosis blind = diagnose(
                         &pool,
                         (struct second){.wait_s = 0.5, .parents = &hidden, .parent_count = 1}, 5),
                     robbed = diagnose(&pool, (struct second){.wait_s = 0.2, .steal_s = 0.3}, 5);

    assert_string_equal(blind.findings.items[1].code, "advice-floor");
    assert_string_equal(robbed.findings.items[1].code, "advice-held-back");
}

TEST(among_many_equals_a_slightly_busier_one_is_no_culprit)
{
    SCRATCH_POOL(pool);
    struct other_group others[MOST_OTHERS];
    struct second crowded = {
        .wait_s = 2, .busy_s = 30, .others = others, .other_count = COUNT(others)};

    FOR_EACH (other, others, COUNT(others))
        *other = (struct other_group){text_format(&pool, "/%td", other - others), 0.4, "/p",
                                      .rival_weight = 100};
    others->cpu_s = 2;
    assert_int_equal(diagnose(&pool, crowded, 5).cause, LIVE_NONE);
    others->cpu_s = 10;
    assert_int_equal(diagnose(&pool, crowded, 5).cause, LIVE_NEIGHBOR);
}

TEST(a_service_that_keeps_up_gets_a_limit_and_a_saturated_one_none)
{
    SCRATCH_POOL(pool);
    struct diagnosis held = diagnose(
                         &pool, (struct second){.own = {"/p/a", 60000, 100000, 0, 10, 6, 0, NAN}},
                         5),
                     saturated = diagnose(
                         &pool, (struct second){.own = {"/p/a", 40000, 100000, 0, 10, 10, 0, NAN}},
                         5),
                     unlimited = diagnose(&pool, (struct second){0}, 5);

    assert_true(!held.hides_demand && !held.is_saturated && held.advice.limits.quota_us > 60000);
    assert_true(saturated.is_saturated && !saturated.advice.limits.quota_us &&
                saturated.what_if_count == 0);
    assert_true(!unlimited.hides_demand && isnan(unlimited.throttled));
    assert_in_range(unlimited.advice.limits.quota_us, 40000, 46000);
}

TEST(less_than_the_present_limit_takes_a_long_recording)
{
    SCRATCH_POOL(pool);
    struct second roomy = {.own = {"/p/a", 150000, 100000, 0, 10, 0, 0, NAN}};

    assert_int_equal(diagnose(&pool, roomy, 10).advice.limits.quota_us, 150000);
    assert_in_range(diagnose(&pool, roomy, 60).advice.limits.quota_us, 40000, 46000);
}

TEST(a_neighbor_gets_a_weight_and_no_limit)
{
    SCRATCH_POOL(pool);
    struct other_group hog = {"/hog", 1.5, "/p", .rival_weight = 100};
    struct diagnosis d = diagnose(
        &pool, (struct second){.wait_s = 0.4, .busy_s = 1.5, .others = &hog, .other_count = 1}, 5);

    assert_string_equal(d.remedy.group, "/p");
    assert_true(d.remedy.to == 800 && !d.advice.limits.quota_us);
}

TEST(a_weight_that_already_outweighs_the_neighbor_is_not_raised_again)
{
    SCRATCH_POOL(pool);
    struct other_group hog = {"/hog", 1.5, "/p", 2, .side = "/hog", .side_weight = 100};
    struct second second = {.wait_s = 0.4, .busy_s = 1.5, .others = &hog, .other_count = 1};

    assert_true(diagnose(&pool, second, 5).remedy.to == 1000);
    hog.rival_weight = 1000;
    assert_int_equal(diagnose(&pool, second, 5).remedy.kind, REMEDY_NONE);
}

TEST(much_waiting_harms_only_if_each_wait_is_long)
{
    SCRATCH_POOL(pool);
    struct other_group hog = {"/hog", 1.5, "/p", .rival_weight = 100};
    struct second second = {
        .wait_s = 0.8, .turns = 2000, .busy_s = 1.5, .others = &hog, .other_count = 1};

    assert_int_equal(diagnose(&pool, second, 5).cause, LIVE_NONE);
    assert_near(diagnose(&pool, second, 5).wait_per_wakeup_ms, 0.4, 1e-9);
    second.turns = 100;
    assert_int_equal(diagnose(&pool, second, 5).cause, LIVE_NEIGHBOR);
    hog.rival_is_idle = true;
    assert_int_equal(diagnose(&pool, second, 5).verdict, SAYS_YIELDS);
}

TEST(every_cause_is_given_by_the_time_that_it_cost)
{
    SCRATCH_POOL(pool);
    struct other_group hog = {"/hog", 1.5, "/p", .rival_weight = 10};
    struct diagnosis d =
        diagnose(&pool,
                 (struct second){.own = {"/p/a", 60000, 100000, 0, 10, 5, 0.1, 0.4},
                                 .wait_s = 0.54,
                                 .turns = 50,
                                 .active_threads = 1,
                                 .busy_s = 1.5,
                                 .others = &hog,
                                 .other_count = 1},
                 50);

    assert_true(d.loss_count == 2 && d.cause == LIVE_NEIGHBOR &&
                d.losses[1].cause == LIVE_THROTTLED);
    assert_near(d.losses[0].lost_s, 22, 1e-6);
    assert_near(d.losses[1].lost_s, 5, 1e-6);
    assert_true(d.remedy.kind == REMEDY_RAISE && d.advice.limits.quota_us > 60000);
}

/* A minute of requests that come at random, in groups, and are served on two CPUs under a quota. */
static struct trace served(struct pool *pool, double work_us, double cpus, double quota_us)
{
    enum { TICK_US = 100, SAMPLES = 60 * PER_SECOND };
    struct trace trace = {NEW(pool, struct sample, SAMPLES), SAMPLES, STEP_US};
    struct random random = random_seeded(7, 0);
    double queue_us = 0, left_us = quota_us;

    for (int64_t now_us = 0; now_us < (int64_t)SAMPLES * STEP_US; now_us += TICK_US) {
        left_us = now_us % 100000 == 37000 ? quota_us : left_us;
        queue_us += random_uniform(&random) < cpus * TICK_US / work_us ? work_us : 0;
        double done_us = fmin(fmin(queue_us, left_us), queue_us > work_us ? 2 * TICK_US : TICK_US);
        queue_us -= done_us;
        left_us -= done_us;
        trace.samples[now_us / STEP_US].span_us = STEP_US;
        trace.samples[now_us / STEP_US].used_us += (uint32_t)done_us;
    }
    return trace;
}

static double limit_for_5_percent(const struct trace *trace)
{
    struct cpu_limits limits = {.quota_us = 30000, .period_us = 100000};

    while (quota_predict(trace, 2, &limits).throttled > 0.05)
        limits.quota_us += 1000;
    return (double)limits.quota_us;
}

TEST(the_demand_under_a_quota_needs_the_limit_that_the_free_load_does)
{
    static const double works_us[] = {1000, 4000, 12000}, quotas_us[] = {36000, 40000, 46000};

    FOR_EACH (work_us, works_us, COUNT(works_us)) {
        FOR_EACH (quota_us, quotas_us, COUNT(quotas_us)) {
            SCRATCH_POOL(pool);
            struct trace unheld = served(&pool, *work_us, 0.33, INFINITY),
                         held = served(&pool, *work_us, 0.33, *quota_us),
                         demand =
                             demand_estimate(&pool, &held, 2,
                                             &(struct cpu_limits){.quota_us = (int64_t)*quota_us,
                                                                  .period_us = 100000});

            assert_near(limit_for_5_percent(&demand) / limit_for_5_percent(&unheld), 1, 0.1);
        }
    }
}

TEST(one_free_period_in_a_short_recording_is_no_sign_of_keeping_up)
{
    SCRATCH_POOL(pool);

    assert_true(
        diagnose(&pool, (struct second){.own = {"/p/a", 40000, 100000, 0, 10, 9, 0, NAN}}, 1)
            .is_saturated);
    assert_false(
        diagnose(&pool, (struct second){.own = {"/p/a", 40000, 100000, 0, 10, 8, 0, NAN}}, 9)
            .is_saturated);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_free_period_in_a_short_recording_is_no_sign_of_keeping_up),
        cmocka_unit_test(a_burst_is_throttled_far_above_its_average_and_credit_removes_that),
        cmocka_unit_test(a_hog_is_throttled_in_every_period_and_falls_ever_further_behind),
        cmocka_unit_test(a_gap_is_not_a_burst),
        cmocka_unit_test(a_weight_that_already_outweighs_the_neighbor_is_not_raised_again),
        cmocka_unit_test(much_waiting_harms_only_if_each_wait_is_long),
        cmocka_unit_test(every_cause_is_given_by_the_time_that_it_cost),
        cmocka_unit_test(each_cause_needs_its_own_evidence),
        cmocka_unit_test(
            a_quota_that_the_outer_group_repeats_is_one_limit_unless_others_draw_on_it),
        cmocka_unit_test(a_limit_that_cannot_be_read_is_not_said_to_be_no_help),
        cmocka_unit_test(among_many_equals_a_slightly_busier_one_is_no_culprit),
        cmocka_unit_test(a_service_that_keeps_up_gets_a_limit_and_a_saturated_one_none),
        cmocka_unit_test(less_than_the_present_limit_takes_a_long_recording),
        cmocka_unit_test(a_neighbor_gets_a_weight_and_no_limit),
        cmocka_unit_test(the_demand_under_a_quota_needs_the_limit_that_the_free_load_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
