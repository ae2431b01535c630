#include "cgbench/cpulist.h"
#include "cgbench/expr.h"
#include "cgbench/stats.h"

#include "check.h"

#include "cgbench/text.h"
#include "cgbench/units.h"

static struct error err;

TEST(durations_need_a_unit_unless_zero)
{
    const char *bad[] = {"", "5", "-1s", "1m", "infs", "0x10s", "1e99s", "s"};
    int64_t ns = 1;

    assert_true(duration_parse("0", &ns, &err) && ns == 0);
    assert_true(duration_parse("1.5min", &ns, &err) && ns == 90 * SECOND);
    assert_true(duration_parse("500us", &ns, &err) && ns == 500 * US);
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_false(duration_parse(bad[i], &ns, &err));
}

TEST(half_a_cpu_has_three_spellings)
{
    const char *good[] = {"0.5", "500m", "50%"}, *bad[] = {"0", "-1", "nan", "1,5", "2x"};
    double cpus = 0;

    for (size_t i = 0; i < COUNT(good); i++)
        assert_true(cpus_parse(good[i], &cpus, &err) && cpus == 0.5);
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_false(cpus_parse(bad[i], &cpus, &err));
}

TEST(cpu_lists_refuse_what_hwloc_accepts_and_round_trip)
{
    SCRATCH_POOL(pool);
    const char *bad[] = {"3-1", "1x", "2-", "", "1,,2", "-1", "8192"};
    struct random random = random_seeded(1, 0);
    struct cpulist list;

    for (size_t i = 0; i < COUNT(bad); i++)
        assert_false(cpulist_parse(bad[i], &list, &err));
    for (int round = 0; round < 50; round++) {
        struct cpulist made = {0};
        for (int i = 0; i <= round * 20; i++)
            cpulist_add(&made, (int)(random_next(&random) % 2000));
        assert_true(cpulist_parse(cpulist_text(&pool, &made), &list, &err));
        assert_memory_equal(&made, &list, sizeof(list));
    }
}

TEST(quoted_words_split_back_into_themselves)
{
    SCRATCH_POOL(pool);
    const char *items[] = {"a b", "it's", "", "$HOME", "\"\\", "\xff\n"};
    struct strings words = {items, COUNT(items)}, back;

    assert_true(words_split(&pool, words_quote(&pool, &words), &back, &err));
    assert_int_equal(back.count, words.count);
    for (size_t i = 0; i < words.count; i++)
        assert_string_equal(back.items[i], items[i]);
    assert_false(words_split(&pool, "a 'b", &back, &err));
}

static bool two(void *context, const char *name, const char *selector, double *value,
                struct error *e)
{
    (void)context;
    *value = selector ? NAN : 2;
    return text_equal(name, "two") || error_input(e, "unknown");
}

TEST(expressions_follow_precedence_and_spread_missing_values)
{
    double value = 0;

    assert_true(expr_evaluate("1 + two * 3 - 8 / 2 / 2 - -1", two, NULL, &value, &err) &&
                value == 6);
    assert_true(expr_evaluate("if(two >= 2, max(1, 7, 3), 0)", two, NULL, &value, &err) &&
                value == 7);
    assert_true(expr_evaluate("min(two[x], 1)", two, NULL, &value, &err) && isnan(value));
    assert_false(expr_evaluate("(1 + 2", two, NULL, &value, &err));
    assert_false(expr_evaluate("1 2", two, NULL, &value, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_need_a_unit_unless_zero),
        cmocka_unit_test(half_a_cpu_has_three_spellings),
        cmocka_unit_test(cpu_lists_refuse_what_hwloc_accepts_and_round_trip),
        cmocka_unit_test(quoted_words_split_back_into_themselves),
        cmocka_unit_test(expressions_follow_precedence_and_spread_missing_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
