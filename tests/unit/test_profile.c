/* Symbols, the tally of samples, and what grew between two cases. */
#include "check.h"

#include "cgbench/profiler.h"
#include "cgbench/result.h"
#include "cgbench/units.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

static struct pool pool;

static struct symbols symbols_of(const char *text)
{
    FILE *in = fmemopen((void *)text, strlen(text), "r");
    struct symbols symbols = symbols_read(&pool, in);

    fclose(in);
    return symbols;
}

TEST(an_address_belongs_to_the_function_before_it)
{
    struct symbols symbols = symbols_of("200 t lock.isra.0\t[ext4]\n100 T start\n180 D data\n");

    assert_null(symbols_find(&symbols, 0xff));
    assert_string_equal(symbols_find(&symbols, 0x1ff), "start");
    assert_string_equal(symbols_find(&symbols, 0x200), "lock");
    assert_int_equal(symbols_of("0000 T hidden\n").count, 0);
}

static void add(struct tally *tally, uint32_t type, uint64_t first, uint64_t second)
{
    struct {
        struct perf_event_header head;
        uint64_t body[3];
    } record = {{type, PERF_RECORD_MISC_KERNEL, sizeof(record)}, {first, second, 1}};

    tally_add(tally, (const char *)&record, sizeof(record));
}

TEST(samples_go_to_the_owner_of_an_ancestor_and_losses_are_counted)
{
    struct symbols symbols = symbols_of("100 T start\n");
    struct hits hits = {0};
    struct tally tally = {.pool = &pool, .symbols = &symbols, .owners = &hits, .to_ns = 2};

    tally_follow(&tally, 7, 0);
    add(&tally, PERF_RECORD_FORK, 8 | 7ULL << 32, 0);
    add(&tally, PERF_RECORD_SAMPLE, 0x100, 8);
    add(&tally, PERF_RECORD_SAMPLE, 0x100, 9);
    add(&tally, PERF_RECORD_LOST, 0, 5);
    assert_int_equal(hits.samples, 1);
    assert_int_equal(tally.lost, 5);
}

/* The findings on two cases with 3% noise, of which the second spends `lock_s` more in a lock. */
static const char *findings_with(double lock_s, uint64_t seed)
{
    struct random random = random_seeded(seed, 0);
    const char *text = "{\"type\":\"header\",\"format\":1,\"version\":\"1.1.0\",\"name\":\"n\","
                       "\"command\":\"c\",\"parameters\":[\"k\"],"
                       "\"contrasts\":[{\"axis\":\"k\",\"against\":\"0\"}],\"cases\":["
                       "{\"name\":\"0\",\"parameters\":{\"k\":\"0\"},\"tenants\":[{\"name\":\"a\","
                       "\"runs\":\"x\"}]},"
                       "{\"name\":\"1\",\"parameters\":{\"k\":\"1\"},\"tenants\":[{\"name\":\"a\","
                       "\"runs\":\"x\"}]}]}\n";
    struct record record;
    struct result result;
    struct error err;

    for (int i = 0; i < 16; i++) {
        double work = 1 + 0.1 * (random_uniform(&random) - 0.5), lock = i % 2 * lock_s * work;

        text = text_format(&pool,
                           "%s{\"type\":\"trial\",\"case\":\"%d\",\"round\":%d,\"tenants\":[{"
                           "\"tenant\":\"a\",\"status\":\"ok\",\"real_s\":%f,\"cpu_s\":%f,"
                           "\"profile\":{\"work\":%f,\"lock\":%f}}]}\n",
                           text, i % 2, i / 2 + 1, work + lock, work + lock, work, lock);
    }

    FILE *in = fmemopen((void *)text, strlen(text), "r");

    assert_true(record_read(&pool, in, "r", &record, &err));
    result_make(&pool, &record, NULL, &result);
    fclose(in);

    struct strings found = {0};

    FOR_EACH (finding, result.findings.items, result.findings.count)
        strings_add(&pool, &found, finding_text(&pool, finding));

    return strings_join(&pool, &found, " ");
}

TEST(a_lock_that_grew_is_named_and_noise_almost_never_gets_a_culprit)
{
    assert_contains(findings_with(0.5, 1), "contention");
    assert_contains(findings_with(0.5, 1), "above all in lock");
    size_t blamed = 0;

    for (uint64_t seed = 0; seed < 1000; seed++)
        blamed += strstr(findings_with(0, seed), "cause") != NULL;
    print_message("noise got a culprit in %zu of 1000 runs\n", blamed);
    assert_in_range(blamed, 0, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_belongs_to_the_function_before_it),
        cmocka_unit_test(samples_go_to_the_owner_of_an_ancestor_and_losses_are_counted),
        cmocka_unit_test(a_lock_that_grew_is_named_and_noise_almost_never_gets_a_culprit)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);

    pool_free(&pool);
    return failed;
}
