#include "cgbench/extract.h"
#include "cgbench/file.h"
#include "cgbench/pattern.h"
#include "cgbench/stats.h"
#include "check.h"

#include <math.h>
#include <regex.h>
#include <string.h>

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

/* An answer that came too late may have had a bad status too. */
TEST(errors_of_every_kind_add_up)
{
    assert_near(number_in("wrk",
                          "Socket errors: connect 1, read 2, write 0, timeout 4\n"
                          "Non-2xx or 3xx responses: 8\nRequests/sec: 1\n",
                          "errors"),
                1 + 2 + 8, 0);
}

TEST(a_colon_may_end_a_bracket)
{
    assert_near(number_in("x=latency[ :]+(\\d+)", "latency: 42", "x"), 42, 0);
    assert_near(number_in("x=[[:alpha:]\\d][=:]\\s*(\\d+)", "p9: 7", "x"), 7, 0);
}

TEST(what_is_no_number_or_no_safe_pattern_is_refused)
{
    assert_true(isnan(number_in("x=is (.*)", "is 1,5", "x")));
    assert_true(isnan(number_in("x=(1)\\1", "11", "x")));
    assert_true(isnan(number_in("x=((1{99}){99}){99}", "1", "x")));
    assert_true(isnan(number_in(
        "redis-benchmark", "SET: 1 requests per second\nGET: 2 requests per second\n", "rps")));
}

static double number_of_case(const char *spec, const char *file, const char *name)
{
    SCRATCH_POOL(pool);

    return number_in(spec, file_text(&pool, "tests/cases/%s", file), name);
}

TEST(real_outputs_give_their_own_numbers)
{
    assert_true(isnan(number_of_case("wrk", "wrk-nothing-answered.txt", "p99_ms")));
    assert_near(number_of_case("wrk", "wrk2-uncorrected.txt", "p50_ms"), 350, 1e-9);
    assert_near(number_of_case("wrk", "wrk2-uncorrected.txt", "p99_ms"), 1300, 1e-9);
    assert_near(number_of_case("p99_ms=([0-9.]+)(µs|ms|s), [^,]+$", "vegeta-report.txt", "p99_ms"),
                0.9125, 1e-9);
    assert_near(number_of_case("iter_ns=bench: +([0-9,.]+) ns", "cargo-bench.txt", "iter_ns"),
                21450.75, 0);
    assert_near(number_of_case("redis-benchmark", "redis-lrange.csv", "rps"), 25000, 0);
    assert_near(number_of_case("redis-benchmark", "redis-lrange.csv", "p99_ms"), 2.3, 1e-9);
    assert_near(number_of_case("ab", "ab-healthy.txt", "errors"), 0, 0);
    assert_false(number_of_case("ab", "ab-all-502.txt", "errors") == 0);
}

TEST(a_duration_has_many_spellings_and_the_rest_is_refused)
{
    static const struct {
        const char *text;
        double ms;
    } known[] = {{"250 µs", 0.25},    {"250 μs", 0.25}, {"0.62 secs", 620}, {"7 usec", 0.007},
                 {"2 Seconds", 2000}, {"5ns", 5e-6},    {"1.5 min", 90000}};
    static const char spec[] = "t_ms=([0-9.,]+) ?([^ ]+)$";

    FOR_EACH (one, known, COUNT(known))
        assert_near(number_in(spec, one->text, "t_ms"), one->ms, 1e-9);
    assert_true(isnan(number_in(spec, "3 fortnights", "t_ms")));
    assert_true(isnan(number_in(spec, "7,500 ms", "t_ms")));
}

TEST(a_number_is_whole_and_in_its_unit_or_the_trial_fails)
{
    static const struct {
        const char *spec, *output;
        double value;
    } cases[] = {{"x=([0-9.]+) req/s", "21,450.75 req/s", NAN},
                 {"x=([0-9.,]+) req/s", "21,450.75 req/s", 21450.75},
                 {"x=rate ([0-9.]+)", "rate 21,450.75", NAN},
                 {"x=rate ([0-9]+)", "rate 12.5", NAN},
                 {"x=rate ([0-9.]+)", "rate 1.5e+03", NAN},
                 {"x=([0-9.]+) req", "1.5e+03 req", NAN},
                 {"x=([0-9.]+) points", "gain: -5 points", NAN},
                 {"x=.*([0-9]+) req", "got 125 req", NAN},
                 {"x=([0-9.]+)elapsed", "1:02.50elapsed", NAN},
                 {"x=^a,[0-9]+,([0-9.]+),", "a,5,450.75,7", 450.75},
                 {"x=count ([0-9]+)", "count 12, and 7 more", 12},
                 {"x=IOPS=([0-9.]+)(k?)", "IOPS=12.5k", 12500},
                 {"x=IOPS=([0-9.]+)(k?)", "IOPS=125,", 125},
                 {"x=IOPS=([0-9.]+)", "IOPS=1.5M", 1.5e6},
                 {"x=BW=([0-9.]+)", "BW=2KiB/s", 2048},
                 {"x=BW=([0-9.]+)MiB/s", "BW=2MiB/s", 2},
                 {"bw_mib=BW=([0-9.]+)([KMG]iB)", "BW=512KiB/s", 0.5},
                 {"x=took ([0-9.]+)(ms|s)", "took 900ms", NAN},
                 {"x=took ([0-9.]+) ms", "took 900 ms", 900},
                 {"lat_s=real\\s+([0-9.]+)", "real 1m30.5s", 90.5},
                 {"lat_s=([0-9.]+)s", "real 1m30.5s", NAN},
                 {"lat_s=real ([0-9.]+)", "real 2min", NAN},
                 {"x=Steps:\\s+([0-9]+)", "Steps: \033[1m 52000\033[0m", 52000},
                 {"x=Steps:[^0-9]+([0-9]+)", "Steps: \033[1;32m52000\033(B\033[m", 52000}};

    FOR_EACH (c, cases, COUNT(cases)) {
        SCRATCH_POOL(pool);
        double found =
            number_in(c->spec, c->output, text_slice(&pool, c->spec, strcspn(c->spec, "=")));

        if (isnan(c->value) ? !isnan(found) : found != c->value)
            fail_msg("%s on \"%s\" gave %g", c->spec, c->output, found);
    }
}

TEST(percentiles_of_zero_beside_a_mean_are_refused)
{
    assert_true(isnan(number_in(
        "wrk", "  Latency 300.00ms 1ms 1ms\n  50% 0.00us\n  99% 0.00us\nRequests/sec: 9\n",
        "p99_ms")));
    assert_near(number_in("ab",
                          "Requests per second: 9\nTime per request: 0.1 [ms] (mean)\n  99% 0\n",
                          "p99_ms"),
                0, 0);
}

TEST(a_megabyte_of_near_matches_is_searched_within_the_budget_of_steps)
{
    SCRATCH_POOL(pool);
    const char *dots = memset(NEW(&pool, char, (1 << 20) + 1), '.', 1 << 20);

    assert_near(number_in("rps=([0-9.]+) req", text_format(&pool, "%s 5 req", dots), "rps"), 5, 0);
    assert_true(isnan(number_in("x=(.|\\.)*(.*)*[0-9]y", text_format(&pool, "%s y", dots), "x")));
    assert_near(number_in("x_ms=([0-9]+)(m|ms)", "7ms", "x_ms"), 7, 0);
    assert_near(number_in("x=a[^0-9]*([0-9])", "a 1\na\n2", "x"), 1, 0);
    assert_near(number_in("x=[\\]\\<([0-9]{,2})", "\\12", "x"), 12, 0);
}

static const char *random_text(struct pool *pool, struct random *random, const char *const *parts,
                               size_t count, size_t most)
{
    const char *text = "";

    for (size_t n = random_next(random) % most + 1; n > 0; n--)
        text = text_format(pool, "%s%s", text, parts[random_next(random) % count]);
    return text;
}

TEST(patterns_match_where_the_c_librarys_do)
{
    static const char *const atoms[] = {"a",      "b+", "[0-9]",  "[^a]*", ".",  "(a|ab)",
                                        "(b|1)*", "a?", "1{1,2}", "|b",    "\\."};
    static const char *const bytes[] = {"a", "b", "1", ".", "\n", "ab"};
    struct random random = random_seeded(1, 0);

    for (int i = 0; i < 5000; i++) {
        SCRATCH_POOL(pool);
        const char *source = text_format(&pool, "%sa%s%s", i % 5 ? "" : "^",
                                         random_text(&pool, &random, atoms, COUNT(atoms), 5),
                                         i % 7 ? "" : "$"),
                   *text = random_text(&pool, &random, bytes, COUNT(bytes), 12);
        SCOPED_PATTERN(ours);
        struct span found[PATTERN_GROUPS];
        struct error err;
        regex_t theirs;
        regmatch_t right;
        struct search_limit limit = {.deadline_ns = INT64_MAX};

        assert_int_equal(regcomp(&theirs, source, REG_EXTENDED | REG_NEWLINE), 0);
        bool matches = regexec(&theirs, text, 1, &right, 0) == 0;
        regfree(&theirs);
        assert_true(pattern_compile(source, &ours, &err));
        if (pattern_find(&ours, text, (int)strlen(text), 0, found, &limit) != matches ||
            (matches && (found->from != right.rm_so || found->to != right.rm_eo)))
            fail_msg("/%s/ on \"%s\"", source, text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_come_out_in_milliseconds),
        cmocka_unit_test(a_number_is_whole_and_in_its_unit_or_the_trial_fails),
        cmocka_unit_test(percentiles_of_zero_beside_a_mean_are_refused),
        cmocka_unit_test(errors_of_every_kind_add_up),
        cmocka_unit_test(real_outputs_give_their_own_numbers),
        cmocka_unit_test(a_duration_has_many_spellings_and_the_rest_is_refused),
        cmocka_unit_test(a_megabyte_of_near_matches_is_searched_within_the_budget_of_steps),
        cmocka_unit_test(patterns_match_where_the_c_librarys_do),
        cmocka_unit_test(a_colon_may_end_a_bracket),
        cmocka_unit_test(what_is_no_number_or_no_safe_pattern_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
