/* Gates on real traces of unchanged programs: a stretch is the baseline, and a later one,
 * multiplied by a factor, is the new run. tests/cases/README.md says where the traces are from. */
#include "check.h"

#include "cgbench/estimate.h"
#include "cgbench/file.h"

enum { GATES = 400 };

struct drift {
    double *at_s, *real_s;
    size_t count;
};

static struct drift trace_read(struct pool *pool, const char *name)
{
    struct strings lines =
        text_split(pool, file_text(pool, "tests/cases/drift-%s.csv", name), '\n');
    struct drift t = {NEW(pool, double, lines.count), NEW(pool, double, lines.count), 0};

    assert_true(lines.count > 500);
    FOR_EACH (line, lines.items + 1, lines.count - 1) {
        char *rest = NULL;
        t.at_s[t.count] = strtod(*line, &rest);
        t.real_s[t.count++] = strtod(rest + 1, NULL);
    }
    return t;
}

static struct series stretch(struct pool *pool, const struct drift *t, size_t from, size_t count,
                             double factor)
{
    double *values = NEW(pool, double, count);

    for (size_t i = 0; i < count; i++)
        values[i] = factor * t->real_s[from + i];
    return (struct series){values, count,
                           .span_s = t->at_s[from + count - 1] - t->at_s[from] + t->real_s[from],
                           .exposure = 1};
}

static struct estimate gate(struct series old, struct series new)
{
    struct estimate e = {DESIGN_RUNS, .better = BETTER_LOWER, .own.series = new,
                         .other.series = old};

    estimate_make(&e, CONFIDENCE_95);
    estimate_judge(&e, (struct bounds){0.05, 0.05, true});
    return e;
}

struct shares {
    double regressed, passed;
};

static struct shares gates(const struct drift *t, size_t old, size_t new, double factor)
{
    struct random random = random_seeded(3, 0);
    struct shares shares = {0};

    for (int i = 0; i < GATES; i++) {
        SCRATCH_POOL(pool);
        size_t first = random_next(&random) % (t->count - old - new + 1),
               second = first + old + random_next(&random) % (t->count - first - old - new + 1);
        struct estimate e =
            gate(stretch(&pool, t, first, old, 1), stretch(&pool, t, second, new, factor));

        shares.regressed += (e.effect == EFFECT_WORSE) / (double)GATES;
        shares.passed += e.is_no_worse / (double)GATES;
    }
    return shares;
}

TEST(at_every_length_at_most_one_verdict_in_twenty_is_wrong)
{
    static const char *const names[] = {"gzip", "xz", "python"};
    static const size_t lengths[][2] = {{6, 6},     {6, 300},   {20, 20},  {60, 6},
                                        {60, 20},   {60, 60},   {120, 20}, {300, 6},
                                        {300, 100}, {300, 300}, {600, 100}};

    double worst = 0;

    FOR_EACH (name, names, COUNT(names)) {
        SCRATCH_POOL(pool);
        struct drift t = trace_read(&pool, *name);

        FOR_EACH (length, lengths, COUNT(lengths)) {
            size_t old = (*length)[0], new = (*length)[1];
            double failed = gates(&t, old, new, 1).regressed,
                   passed = gates(&t, old, new, 1.1).passed;

            print_message("%s, %zu and %zu: unchanged and failed %.3f, 10%% slower and passed "
                          "%.3f; caught: 50%% %.2f, twice %.2f\n",
                          *name, old, new, failed, passed, gates(&t, old, new, 1.5).regressed,
                          gates(&t, old, new, 2).regressed);
            worst = fmax(worst, fmax(failed, passed));
        }
    }
    assert_true(worst <= ALPHA);
}

TEST(a_large_regression_is_still_caught)
{
    SCRATCH_POOL(pool);
    struct drift t = trace_read(&pool, "gzip");

    assert_true(gates(&t, 60, 20, 2).regressed >= 0.75);
    assert_true(gates(&t, 300, 100, 1.5).regressed >= 0.75);
}

static struct series steady(struct pool *pool, size_t rounds, double factor, double exposure)
{
    double *values = NEW(pool, double, rounds);

    for (size_t i = 0; i < rounds; i++)
        values[i] = factor * (1 + 0.005 * (double)(i * 7 % 3));
    return (struct series){values, rounds, .span_s = 0.5 * (double)rounds, .exposure = exposure};
}

TEST(a_host_that_is_known_to_be_steady_decides_ten_percent_in_six_rounds)
{
    static const struct {
        size_t old, new;
        double exposure;
        bool decides;
    } hosts[] = {{6, 6, 0, true}, {240, 6, 1, true}, {6, 480, 1, true}, {6, 6, 1, false}};

    FOR_EACH (host, hosts, COUNT(hosts)) {
        SCRATCH_POOL(pool);
        struct series old = steady(&pool, host->old, 1, host->exposure);
        struct estimate same = gate(old, steady(&pool, host->new, 1, host->exposure));

        assert_int_equal(gate(old, steady(&pool, host->new, 1.1, host->exposure)).effect ==
                             EFFECT_WORSE,
                         host->decides);
        assert_int_equal(same.is_no_worse, host->decides);
        assert_true(host->decides || (same.span_needed_s > 60 && same.span_needed_s < 180));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_every_length_at_most_one_verdict_in_twenty_is_wrong),
        cmocka_unit_test(a_large_regression_is_still_caught),
        cmocka_unit_test(a_host_that_is_known_to_be_steady_decides_ten_percent_in_six_rounds)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
