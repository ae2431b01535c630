#include "cgbench/extract.h"
#include "check.h"

static double number_in(const char *spec, const char *output, const char *name)
{
    SCRATCH_POOL(pool);
    struct extractors extractors = {0};
    struct extracted *found = NULL;
    size_t count = 0;
    struct error err;

    if (!extractors_add(&pool, spec, &extractors, &err) ||
        !extractors_apply(&pool, &extractors, output, &found, &count, &err))
        return NAN;
    const struct extracted *one = name_lookup(name, found, count, sizeof(*found));
    return one ? one->value : NAN;
}

TEST(times_come_out_in_milliseconds)
{
    static const char wrk[] =
        "  50%  250.00us\r\n  90%   12.50ms\r\n  99%    1.20s \r\nRequests/sec:  9.5\r\n";

    assert_near(number_in("wrk", wrk, "p50_ms"), 0.25, 1e-9);
    assert_near(number_in("wrk", wrk, "p90_ms"), 12.5, 1e-9);
    assert_near(number_in("wrk", wrk, "p99_ms"), 1200, 1e-9);
}

TEST(errors_of_every_kind_add_up)
{
    assert_near(number_in("wrk",
                          "Socket errors: connect 1, read 2, write 0, timeout 4\n"
                          "Non-2xx or 3xx responses: 8\nRequests/sec: 1\n",
                          "errors"),
                15, 0);
}

TEST(what_is_no_number_or_no_safe_pattern_is_refused)
{
    assert_true(isnan(number_in("x=is (.*)", "is 1,5", "x")));
    assert_true(isnan(number_in("x=(1)\\1", "11", "x")));
    assert_true(isnan(number_in("x=((1{99}){99}){99}", "1", "x")));
    assert_true(isnan(number_in(
        "redis-benchmark", "SET: 1 requests per second\nGET: 2 requests per second\n", "rps")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_come_out_in_milliseconds),
        cmocka_unit_test(errors_of_every_kind_add_up),
        cmocka_unit_test(what_is_no_number_or_no_safe_pattern_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
