/* Seeded simulations of --decide and --history, on a host with drift, heavy tails and bursts of
 * noise. */
#include "check.h"

#include "cgbench/analysis.h"
#include "cgbench/compare.h"

enum { RUNS = 400, MOST_ROUNDS = 90, NIGHTS = 30 };

struct host {
    struct random random;
    double level;
    int burst_left;
};

static double normal(struct random *random)
{
    return sqrt(-2 * log(random_uniform(random))) * cos(2 * M_PI * random_uniform(random));
}

/* Student's t with three degrees of freedom, scaled to a deviation of 1. */
static double heavy(struct random *random)
{
    return normal(random) /
           sqrt(pow(normal(random), 2) + pow(normal(random), 2) + pow(normal(random), 2));
}

static double next_trial(struct host *h, double truth)
{
    h->level += 0.003 * normal(&h->random);
    h->burst_left = random_uniform(&h->random) < 0.02 ? 6 : MAX(h->burst_left - 1, 0);
    return truth * exp(h->level + 0.03 * heavy(&h->random) +
                       (h->burst_left ? 0.2 * random_uniform(&h->random) : 0));
}

static void simulate(struct host *h, const double *truth, double values[MECHANISMS][MOST_ROUNDS],
                     struct series *series)
{
    size_t order[MECHANISMS] = {0, 1, 2};

    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        random_shuffle(&h->random, order, MECHANISMS);
        FOR_EACH (m, order, MECHANISMS)
            values[*m][round] = next_trial(h, truth[*m]);
    }
    for (size_t m = 0; m < MECHANISMS; m++)
        series[m] = SERIES(values[m], MOST_ROUNDS);
}

/* A winner must truly lead, those in a tie must be within the margin, and no one left out may be
 * best. */
static bool is_wrong(const struct sweep_row *row, const double *truth)
{
    double least = fmin(truth[0], fmin(truth[1], truth[2])), first = INFINITY, last = 0;
    bool drops_best = false;

    for (int m = 0; m < MECHANISMS; m++) {
        first = row->cells[m].leads ? fmin(first, truth[m]) : first;
        last = row->cells[m].leads ? fmax(last, truth[m]) : last;
        drops_best = drops_best || (!row->cells[m].leads && truth[m] == least);
    }
    return row->standing != STANDING_UNDECIDED && (drops_best || last / first > 1.05);
}

TEST(rankings_are_rarely_wrong_and_their_intervals_cover)
{
    /* Three budgets a run: all equal, at the margin, and apart. */
    static const double truths[][MECHANISMS] = {{1, 1, 1}, {1, 1.0501, 1.0501}, {1.1, 1, 1.02}};
    struct rank_rule rule = {BETTER_LOWER, 0.05, {0.01, 0.01, 0.01}, looks_plan(9, 1, true)};
    double values[MECHANISMS][MOST_ROUNDS], wrong = 0, covered = 0, intervals = 0, decided = 0;

    for (uint64_t run = 0; run < RUNS; run++) {
        struct host h = {random_seeded(7, run), 0, 0};
        bool any_wrong = false;
        for (size_t t = 0; t < COUNT(truths); t++) {
            struct series series[MECHANISMS];
            struct sweep_row row = {0};
            simulate(&h, truths[t], values, series);
            sweep_rank(series, &rule, &row);
            any_wrong = any_wrong || is_wrong(&row, truths[t]);
            decided += row.standing != STANDING_UNDECIDED;
            for (int m = 0; m < MECHANISMS; m++) {
                const struct interval *i = &row.cells[m].versus_best.worse;
                intervals += m != row.best;
                covered += i->low <= truths[t][m] / truths[t][row.best] &&
                           truths[t][m] / truths[t][row.best] <= i->high;
            }
        }
        wrong += any_wrong;
    }
    print_message("runs with a wrong ranking %.3f, coverage %.3f, decided %.3f\n", wrong / RUNS,
                  covered / intervals, decided / RUNS / 3);
    assert_true(wrong / RUNS <= 0.05 && covered / intervals >= 0.93 && decided / RUNS / 3 > 0.5);
}

struct claimed {
    struct series ratios;
    struct interval interval;
};

static bool judge_claim(void *context, size_t slots, double alpha)
{
    struct claimed *c = context;

    c->interval = interval_mean(series_head(c->ratios, slots), alpha);
    return verdict_of(&c->interval, 1, INFINITY) != VERDICT_INCONCLUSIVE;
}

/* The worst case: every claim lies on its bound, so that to fail it is wrong and so is any miss. */
TEST(claims_on_their_bounds_rarely_fail)
{
    double values[MECHANISMS][MOST_ROUNDS];

    for (size_t claims = 1; claims <= 8; claims *= 8) {
        struct looks looks = looks_plan(claims, 1, true);
        double wrong = 0, covered = 0;
        for (uint64_t run = 0; run < RUNS; run++) {
            struct host h = {random_seeded(8, run), 0, 0};
            bool any_wrong = false;
            for (size_t i = 0; i < claims; i++) {
                struct series series[MECHANISMS];
                simulate(&h, (double[]){1, 1, 1}, values, series);
                for (size_t round = 0; round < MOST_ROUNDS; round++)
                    values[0][round] /= values[1][round];
                struct claimed c = {.ratios = series[0]};
                covered += !looks_walk(&looks, series, 1, judge_claim, &c);
                any_wrong = any_wrong || c.interval.high < 1;
            }
            wrong += any_wrong;
        }
        print_message("%zu claims: runs with a wrong verdict %.3f, coverage %.3f\n", claims,
                      wrong / RUNS, covered / RUNS / (double)claims);
        assert_true(wrong / RUNS <= 0.05 && covered / RUNS / (double)claims >= 0.93);
    }
}

TEST(a_run_that_goes_on_settles_only_at_a_planned_look)
{
    double values[] = {0.9, 2, 1.1, 3, 1.5, 2, 2, 2};
    struct looks growing = looks_plan(1, 1, false), over = looks_plan(1, 1, true);
    struct claimed c = {.ratios = SERIES(values, 7)};

    assert_false(looks_walk(&growing, &c.ratios, 1, judge_claim, &c));
    assert_true(looks_walk(&over, &c.ratios, 1, judge_claim, &c));
}

/* How often a month has just one change, a step within a night of `at`; or for no step, any change.
 */
static double found_in_months(double step, size_t at)
{
    double logs[NIGHTS], hits = 0;

    for (uint64_t month = 0; month < RUNS; month++) {
        SCRATCH_POOL(pool);
        struct random random = random_seeded(9, month);
        size_t count = 0;
        for (size_t n = 0; n < NIGHTS; n++)
            logs[n] = 0.02 * heavy(&random) + (random_uniform(&random) < 0.03 ? 0.1 : 0) +
                      (n >= at ? log1p(step) : 0);
        const struct trend *t =
            trends_find(&pool, SERIES(logs, NIGHTS), log1p(0.05), ALPHA, &count);
        hits +=
            step == 0 ? count > 0 : count == 1 && t->is_step && t->to + 1 >= at && t->to <= at + 1;
    }
    print_message("a step of %g at night %zu: %.3f\n", step, at, hits / RUNS);
    return hits / RUNS;
}

TEST(history_finds_a_step_of_ten_percent_and_is_quiet_in_flat_months)
{
    assert_true(found_in_months(0, 0) <= 0.05);
    assert_true(
        (found_in_months(0.1, 15) + found_in_months(0.1, 6) + found_in_months(0.1, 25)) / 3 >= 0.9);
}

TEST(history_tells_two_steps_from_a_drift)
{
    SCRATCH_POOL(pool);
    double steps[NIGHTS], line[NIGHTS];
    size_t count = 0;

    for (size_t n = 0; n < NIGHTS; n++) {
        steps[n] = (n >= 10 ? 0.3 : 0) - (n >= 22 ? 0.1 : 0) + 0.002 * (double)(n % 3);
        line[n] = 0.01 * (double)n + 0.002 * (double)(n % 3);
    }
    const struct trend *t = trends_find(&pool, SERIES(steps, NIGHTS), 0.05, ALPHA, &count);
    assert_true(count == 2 && t[0].to == 10 && t[1].to == 22);
    assert_near(t[0].change, 0.3, 0.005);
    t = trends_find(&pool, SERIES(line, NIGHTS), 0.05, ALPHA, &count);
    assert_true(count == 1 && !t->is_step);
    assert_near(t->change, 0.29, 0.005);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rankings_are_rarely_wrong_and_their_intervals_cover),
        cmocka_unit_test(claims_on_their_bounds_rarely_fail),
        cmocka_unit_test(a_run_that_goes_on_settles_only_at_a_planned_look),
        cmocka_unit_test(history_finds_a_step_of_ten_percent_and_is_quiet_in_flat_months),
        cmocka_unit_test(history_tells_two_steps_from_a_drift)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
