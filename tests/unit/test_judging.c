/* The judge and what rests on it, on series and records made by hand. */
#include "check.h"

#include "cgbench/report.h"

enum { ROUNDS = 6 };
static struct pool pool;
static const struct bounds gate = {0.05, 0.05, true};
static const double pattern[ROUNDS] = {-1, 0.6, -0.2, 1, -0.6, 0.2};

/* `centre`, off by up to `noise` in a pattern that `phase` shifts. */
static struct readings around(double centre, double noise, size_t phase)
{
    double *values = NEW(&pool, double, ROUNDS);

    for (size_t i = 0; i < ROUNDS; i++)
        values[i] = centre * (1 + noise * pattern[(i + phase) % ROUNDS]);
    return (struct readings){.series = SERIES(values, ROUNDS), .evidence.trials = ROUNDS};
}

static struct readings flawed(struct readings r, enum obstacle flaw)
{
    r.evidence.with[flaw] = 1;
    r.may_be_higher = true;
    r.series.open_above = flaw == OBSTACLE_TIMED_OUT;
    return r;
}

static struct estimate gated(struct readings old, struct readings new, double cells,
                             enum better better)
{
    struct estimate e = {.design = DESIGN_RUNS, .better = better, .own = new, .other = old};

    estimate_make(&e, (struct confidence){.alpha = ALPHA / cells});
    estimate_judge(&e, gate);
    return e;
}

TEST(a_verdict_needs_its_whole_interval_on_one_side_of_the_margin)
{
    struct readings old = around(1, 0.005, 0);

    assert_int_equal(gated(old, around(1.02, 0.005, 1), 1, BETTER_LOWER).effect, EFFECT_SAME);
    assert_int_equal(gated(old, around(1.05, 0.005, 1), 1, BETTER_LOWER).effect, EFFECT_UNDECIDED);
    assert_int_equal(gated(old, around(1.1, 0.005, 1), 1, BETTER_LOWER).effect, EFFECT_WORSE);
    assert_int_equal(gated(old, around(1.1, 0.005, 1), 1, BETTER_HIGHER).effect, EFFECT_BETTER);
    assert_true(gated(old, around(0.95, 0.005, 1), 1, BETTER_LOWER).is_no_worse);
}

TEST(what_is_undecided_bounds_the_loss_and_says_what_would_settle_it)
{
    struct estimate e = gated(around(1, 0.03, 0), around(1.1, 0.03, 1), 100, BETTER_LOWER);

    assert_int_equal(gated(around(1, 0.03, 0), around(1.1, 0.03, 1), 1, BETTER_LOWER).effect,
                     EFFECT_WORSE);
    assert_true(e.effect == EFFECT_UNDECIDED && e.obstacle == OBSTACLE_NOISE);
    assert_in_range(e.rounds_needed, ROUNDS + 1, 2 * ROUNDS);
    assert_near(e.loss, e.interval.high - 1, 0);
}

TEST(a_case_with_any_flaw_can_lose_and_nothing_else)
{
    struct readings sound = around(1, 0.005, 0);

    for (enum obstacle flaw = OBSTACLE_FAILED; obstacle_is_flaw(flaw); flaw++) {
        struct estimate faster = gated(sound, flawed(around(0.5, 0.005, 1), flaw), 1, BETTER_LOWER);

        assert_true(faster.obstacle == flaw && !faster.is_no_worse && isnan(faster.loss));
        assert_int_equal(gated(sound, flawed(sound, flaw), 1, BETTER_LOWER).obstacle, flaw);
        assert_int_equal(gated(sound, flawed(around(2, 0.005, 1), flaw), 1, BETTER_LOWER).effect,
                         EFFECT_WORSE);
        assert_int_equal(gated(flawed(sound, flaw), around(0.5, 0.005, 1), 1, BETTER_LOWER).effect,
                         EFFECT_BETTER);
        assert_int_equal(gated(flawed(sound, flaw), around(2, 0.005, 1), 1, BETTER_LOWER).obstacle,
                         flaw);
    }
}

TEST(a_few_late_rounds_can_take_a_verdict_back)
{
    double values[200];
    struct readings new = {.series = SERIES(values, COUNT(values))};

    for (size_t i = 0; i < COUNT(values); i++)
        values[i] = (i < 196 ? 1 : 1.2) + 0.005 * pattern[i % ROUNDS];
    struct estimate e = gated(around(1, 0.005, 0), new, 1, BETTER_LOWER);
    assert_true(e.interval.high < 1.05 && !e.is_no_worse && isnan(e.loss));
    assert_true(e.obstacle == OBSTACLE_CHANGE && e.shift.at == 196);
}

static enum verdict zeros_against(size_t rounds, double most, struct interval *shown)
{
    struct estimate e = {.design = DESIGN_MEAN, .own = around(0, 0, 0)};

    e.own.series.step = 1;
    e.own.series.count = rounds;
    estimate_make(&e, CONFIDENCE_95);
    *shown = e.interval;
    return estimate_test(&e, -INFINITY, most);
}

TEST(equal_counts_meet_a_bound_only_when_the_interval_that_is_shown_does)
{
    struct interval shown;

    assert_int_equal(zeros_against(2, nextafter(1, 0), &shown), VERDICT_INCONCLUSIVE);
    assert_true(shown.low == 0 && shown.high > 1);
    assert_int_equal(zeros_against(6, 0, &shown), VERDICT_HOLDS);
    assert_true(shown.low == 0 && shown.high == 0);
    assert_near(series_step(SERIES(((double[]){7.5, NAN, 12}), 3)), 0.1, 1e-12);
}

/* A sweep of three modes at one budget, alone and beside jerry. A level of 0 fails in one round. */
static struct analysis swept(const double *levels, double noise)
{
    struct record *record = NEW(&pool, struct record, 1);
    struct analysis a;
    struct error err;

    assert_true(record_load(&pool, "tests/released/1.1.0/brief", record, &err));
    FOR_EACH (trial, record->trials, record->trial_count) {
        int mode = record->cases[trial->case_index].mechanism;
        struct row *row = trial->rows;

        row->values[METRIC_REAL_S] = (levels[mode] > 0 ? levels[mode] : 0.5) *
                                     (1 + noise * pattern[((int)trial->round + mode) % ROUNDS]);
        row->values[METRIC_CPU_S] = 0.1;
        row->events[EVENT_MIDDLE_CPUS] = 0;
        if (levels[mode] == 0 && trial->round == 1) {
            row->status = STATUS_FAILED;
            trial->fault = row;
        }
    }
    assert_true(analysis_make(&pool, record, NULL, &a, &err));
    return a;
}

static const struct sweep_row *ranked(double cpuset, double share, double quota, double noise)
{
    return swept((double[]){cpuset, share, quota}, noise).inquiries.items[0]->row;
}

TEST(a_winner_beats_every_other)
{
    const struct sweep_row *row = ranked(2, 1, 1.5, 0.001);

    assert_true(row->standing == STANDING_WINNER && row->best == MECHANISM_SHARE);
    assert_near(row->cells[MECHANISM_CPUSET].versus_best->interval.value, 2, 0.01);
    assert_int_equal(ranked(1, 1.03, 1.01, 0.001)->standing, STANDING_TIE);
}

TEST(a_close_second_leaves_it_open_though_the_third_is_beaten)
{
    const struct sweep_row *row = ranked(1, 1.02, 3, 0.02);

    assert_true(row->standing == STANDING_UNDECIDED && row->cells[MECHANISM_SHARE].leads);
    assert_false(row->cells[MECHANISM_QUOTA].leads);
    assert_ptr_equal(row->riskiest, row->cells[MECHANISM_SHARE].versus_best);
}

TEST(a_mode_that_failed_once_does_not_win_and_bounds_no_loss)
{
    const struct sweep_row *row = ranked(0, 1, 2, 0.0001);

    assert_true(row->standing == STANDING_UNDECIDED && !row->riskiest);
    assert_false(row->cells[MECHANISM_QUOTA].leads);
}

/* With every field of its family. */
static struct finding example_of(enum finding_kind kind, const struct analysis *a)
{
    static struct history_change change;
    static struct diagnosis live;
    static struct limit_stretch stretches[2];
    static struct pair unwatched = {"/a", "why"};
    static struct record observed = {.observation = {.target = "api", .trace_fault = "why"},
                                     .unwatched = {&unwatched, 1}};
    static struct node node;
    static struct estimate e;
    static const size_t tally[VERDICT_COUNT];
    static const char *names[] = {"name"};
    const struct inquiry *ranking = a->inquiries.items[0];
    struct finding f = {.kind = kind,
                        .record = a->record,
                        .c = ranking->estimates->c,
                        .tenant = "web",
                        .metric = "real_s"};
    static const struct axis axis = {.name = "mode", .values = {names, 1}};
    static const struct claim claim = {.name = "a claim", .text = "It holds."};
    static struct inquiry along;

    along = *ranking;
    along.axis = &axis;
    ranking = kind >= FINDING_EFFECT && kind <= FINDING_EFFECT_OPEN ? &along : ranking;
    e = *ranking->estimates;
    e.obstacle = OBSTACLE_NOISE;
    change = (struct history_change){.from = a->record, .to = a->record, .estimate = e};
    live = (struct diagnosis){.record = &observed,
                              .observation = &observed.observation,
                              .culprits = {names, 1},
                              .quota_group = "/a",
                              .cap = {.group = "/a", .quota_us = 30000, .period_us = 100000},
                              .unreadable = "/b"};
    live.stretches = stretches;
    live.judged = stretches + 1;
    live.culprit_names = live.culprits;
    if (kind > FAMILY_NODE) {
        f.node = &node;
        f.record = &observed;
    } else if (kind > FAMILY_LIVE)
        f.live = &live;
    else if (kind > FAMILY_CHANGE)
        f.change = &change;
    else if (kind == WARNING_OTHER_THREADS)
        f.start.other = f.c;
    else if (kind > FAMILY_CLAIMS)
        f.claims = (__typeof__(f.claims)){tally, .claim = &claim};
    else if (kind > FAMILY_QUOTE)
        f.quote.text = f.quote.now = "text";
    else if (kind > FAMILY_TRIALS && kind < FAMILY_CPUS)
        f.trials.status = f.trials.note = "text";
    else if (kind > FAMILY_ANSWER && kind < FAMILY_COUNT)
        f.answer = (__typeof__(f.answer)){&e, ranking, ranking->group, true, {names, 1}, 1};
    return f;
}

TEST(every_finding_has_words_and_every_name_in_them_resolves)
{
    struct analysis a = swept((double[]){2, 1, 1.5}, 0.001);
    size_t without = 0;

    for (enum finding_kind kind = FINDING_NONE; kind < FINDING_KINDS; kind++) {
        struct finding f = example_of(kind, &a);
        const char *texts[] = {finding_text(&pool, &f), finding_for_readers(&pool, &f)};

        without += !texts[0];
        FOR_EACH (text, texts, COUNT(texts))
            if (*text && (strchr(*text, '{') || strstr(*text, "(null)")))
                fail_msg("%s", *text);
    }
    assert_int_equal(without, 14); /* FINDING_NONE, and the thirteen families */
    assert_contains(finding_text(&pool, &(struct finding){.kind = NOTE_NO_CASE}), "[{text}]");
    assert_contains(
        finding_text(&pool, &(struct finding){.kind = NOTE_NO_CASE, .quote.text = "{case}"}),
        "[{case}]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_verdict_needs_its_whole_interval_on_one_side_of_the_margin),
        cmocka_unit_test(what_is_undecided_bounds_the_loss_and_says_what_would_settle_it),
        cmocka_unit_test(a_case_with_any_flaw_can_lose_and_nothing_else),
        cmocka_unit_test(a_few_late_rounds_can_take_a_verdict_back),
        cmocka_unit_test(equal_counts_meet_a_bound_only_when_the_interval_that_is_shown_does),
        cmocka_unit_test(a_winner_beats_every_other),
        cmocka_unit_test(a_close_second_leaves_it_open_though_the_third_is_beaten),
        cmocka_unit_test(a_mode_that_failed_once_does_not_win_and_bounds_no_loss),
        cmocka_unit_test(every_finding_has_words_and_every_name_in_them_resolves)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
