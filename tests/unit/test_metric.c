#include "check.h"

#include "cgbench/metric.h"
#include "cgbench/text.h"

static void check_all(const char *names, enum better better, bool is_speed)
{
    SCRATCH_POOL(pool);
    struct strings list = text_split(&pool, names, ' ');

    FOR_EACH (name, list.items, list.count) {
        struct metric_descriptor d = metric_describe(&(struct metric_descriptors){0}, *name);
        if (d.better != better || d.is_speed != is_speed)
            fail_msg("%s: %s is better, and is_speed is %d", *name, better_names[d.better],
                     d.is_speed);
    }
}

TEST(faults_are_bad_even_as_a_rate)
{
    check_all("errors errors_per_s failed_ops droppedRequests cache_misses context_switches",
              BETTER_LOWER, false);
}

TEST(times_are_bad_even_of_operations)
{
    check_all("real_s cpu_s p99_ms ops_latency_ms ops_ms ns_per_op readLatency elapsed_sec read_s",
              BETTER_LOWER, true);
}

TEST(work_and_its_rates_are_good)
{
    check_all("ops readThroughput req_sec rps MB_s bytes_per_second requestsPerSec IOPS cpus_used "
              "tpm nopm gflops",
              BETTER_HIGHER, true);
    check_all("score", BETTER_HIGHER, false);
}

TEST(sizes_are_costs_and_the_rest_is_unknown)
{
    check_all("max_rss_kb heap_size allocs", BETTER_LOWER, false);
    check_all("bytes_per_request hits x _ s", BETTER_UNSAID, false);
}

TEST(the_last_word_of_the_user_counts)
{
    SCRATCH_POOL(pool);
    struct metric_descriptors stated = {0};

    metric_state(&pool, &stated,
                 (struct metric_descriptor){.name = "hits", .unit = "ms", .better = BETTER_HIGHER});
    assert_int_equal(metric_describe(&stated, "hits").better, BETTER_HIGHER);
    assert_int_equal(metric_describe(&stated, "other").better, BETTER_UNSAID);
    metric_state(&pool, &stated, (struct metric_descriptor){.better = BETTER_LOWER});
    assert_int_equal(metric_describe(&stated, "hits").better, BETTER_LOWER);
    assert_string_equal(metric_describe(&stated, "hits").unit, "ms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(faults_are_bad_even_as_a_rate),
                                       cmocka_unit_test(times_are_bad_even_of_operations),
                                       cmocka_unit_test(work_and_its_rates_are_good),
                                       cmocka_unit_test(sizes_are_costs_and_the_rest_is_unknown),
                                       cmocka_unit_test(the_last_word_of_the_user_counts)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
