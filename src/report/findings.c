/* The findings in plain sentences. Each needs an interval that supports it. */
#include "internal.h"

enum { MOST_GROUPS = 4, MOST_SLOWDOWNS = 5, FEWEST_TO_PUBLISH = 3 };

#define VAGUE 1.25 /* an interval that reaches this far does not show that there is no cost */

static const char *const cause_words[] = {
    [CAUSE_NONE] = "",
    [CAUSE_CONTENTION] = "; the cause is contention: the same work took more CPU time",
    [CAUSE_THROTTLED] = "; the cause is its own quota, which throttled it",
    [CAUSE_WAITING] = "; the cause is waiting for a CPU"};
static const char *const mode_words[SWEEP_MODES] = {"pinning", "a weight", "a limit"};

#define SAY(...) strings_add(pool, out, text_format(pool, __VA_ARGS__))

static const char *budgets_text(struct pool *pool, const struct strings *budgets)
{
    struct strings first = {budgets->items, budgets->count - 1};
    const char *last = budgets->items[budgets->count - 1];

    return text_format(pool, "%s%s%s CPU%s", strings_join(pool, &first, ", "),
                       first.count ? " and " : "", last,
                       first.count ? "s" : plural(number_or_nan(last)));
}

/* A group's budgets, by how the modes fared at each. */
struct standings {
    struct strings won[SWEEP_MODES], trailed[SWEEP_MODES], open;
    const struct sweep_row *widest; /* with the largest clear gap; or NULL */
    int widest_mode;
};

/* A rise from zero is worse than any ratio. */
static bool is_worse(const struct effect *a, const struct effect *b)
{
    return a->worse.logs == b->worse.logs ? a->worse.value > b->worse.value : b->worse.logs;
}

static void add_standing(struct pool *pool, const struct sweep_row *row, struct standings *s)
{
    bool any_beaten = false;

    for (int m = 0; m < SWEEP_MODES; m++) {
        if (!row->cells[m].versus_best.is_clear)
            continue;
        any_beaten = true;
        if (!row->decided)
            strings_add(pool, &s->trailed[m], row->cpus);
        if (!s->widest ||
            is_worse(&row->cells[m].versus_best, &s->widest->cells[s->widest_mode].versus_best)) {
            s->widest = row;
            s->widest_mode = m;
        }
    }
    if (row->decided)
        strings_add(pool, &s->won[row->best], row->cpus);
    else if (!any_beaten)
        strings_add(pool, &s->open, row->cpus);
}

static struct strings clauses_of(struct pool *pool, const struct standings *s)
{
    struct strings clauses = {0}, *out = &clauses;

    for (int m = 0; m < SWEEP_MODES; m++)
        if (s->won[m].count)
            SAY("%s (%s) did best at %s", sweep_modes[m], mode_words[m],
                budgets_text(pool, &s->won[m]));
    for (int m = 0; m < SWEEP_MODES; m++)
        if (s->trailed[m].count)
            SAY("%s fell behind the best at %s", sweep_modes[m],
                budgets_text(pool, &s->trailed[m]));
    if (s->open.count)
        SAY("no mode was clearly ahead at %s", budgets_text(pool, &s->open));
    return clauses;
}

static void say_ranking(struct pool *pool, const struct analysis *a,
                        const struct sweep_group *group, struct strings *out)
{
    struct standings s = {0};

    FOR_EACH (row, group->rows, group->row_count)
        if (row->best >= 0 && (!row->whole_arena || group->alone))
            add_standing(pool, row, &s);
    struct strings clauses = clauses_of(pool, &s);
    if (clauses.count)
        SAY("For %s, by %s: %s.", group_title(pool, group),
            metric_title(pool, a->record, group->metric), strings_join(pool, &clauses, "; "));
    if (s.widest)
        SAY("The widest gap is at %s CPU%s, where %s was %s %s.", s.widest->cpus,
            plural(number_or_nan(s.widest->cpus)), sweep_modes[s.widest_mode],
            effect_words(pool, &s.widest->cells[s.widest_mode].versus_best, false),
            sweep_modes[s.widest->best]);
}

static void say_cost(struct pool *pool, const struct analysis *a, const struct sweep_group *group,
                     int mode, struct strings *out)
{
    const struct tenant_summary *worst = NULL, *helped = NULL;
    const struct sweep_row *at = NULL;
    const struct tenant_summary *doubtful = NULL;
    bool is_speed = metric_of(a->record, group->metric).is_speed;
    double bound = NAN;
    size_t failures = 0;

    FOR_EACH (row, group->rows, group->row_count) {
        const struct sweep_cell *cell = &row->cells[mode];
        if (cell->case_index == NOT_FOUND)
            continue;
        const struct tenant_summary *s = &a->cases[cell->case_index].tenants[cell->subject];
        const struct interval *worse = &s->slowdown.worse;
        if (s->slowdown.is_clear && (!worst || is_worse(&s->slowdown, &worst->slowdown))) {
            worst = s;
            at = row;
        }
        failures += a->cases[cell->case_index].failures;
        if (!worse->logs)
            continue;
        bound = fmax(bound, worse->high);
        doubtful = worse->low > 1 ? s : doubtful;
        helped = worse->high < 1 && s->slowdown.of_medians < 1 ? s : helped;
    }
    if (worst)
        SAY("Under %s, jerry made the subject%s%s %s%s alone, at %s CPU%s%s%s.%s",
            sweep_modes[mode], is_speed ? "" : "'s ",
            is_speed ? "" : a->record->metrics.items[group->metric],
            isinf(worst->slowdown.worse.high) ? "" : "up to ",
            effect_words(pool, &worst->slowdown, is_speed), at->cpus,
            plural(number_or_nan(at->cpus)), cause_words[worst->cause],
            text_equal(sweep_modes[mode], "share") && worst->cause == CAUSE_WAITING
                ? ", since alone a weight borrows the idle CPUs"
                : "",
            isnan(sweep_neighbor_cpus(a, at->cells[mode].case_index))
                ? ""
                : text_format(pool, " jerry still got %.2f CPUs.",
                              sweep_neighbor_cpus(a, at->cells[mode].case_index)));
    else if (failures)
        SAY("Under %s, %zu trial%s failed, so the others do not show what jerry cost.",
            sweep_modes[mode], failures, plural((double)failures));
    else if (doubtful)
        SAY("Under %s, the subject was %s alone, which %s.", sweep_modes[mode],
            effect_words(pool, &doubtful->slowdown, is_speed),
            doubtful->slowdown.of_medians > 1
                ? "partial periods of the quota can explain; use longer trials"
                : "the medians do not show; use more --runs");
    else if (helped)
        SAY("Under %s, the subject did better beside jerry than alone: a ratio of %s.",
            sweep_modes[mode], interval_text(pool, &helped->slowdown.worse));
    else if (isinf(bound))
        SAY("Under %s, timeouts hide what jerry cost; raise --timeout.", sweep_modes[mode]);
    else if (bound > VAGUE)
        SAY("Under %s, noise or short trials hide what jerry cost; use more --runs, or longer "
            "trials.",
            sweep_modes[mode]);
    else if (!isnan(bound))
        SAY("Under %s, jerry had no measurable cost; the intervals allow for at most %.0f%%.",
            sweep_modes[mode], ceil(100 * (bound - 1)));
}

static void say_of_sweep(struct pool *pool, const struct analysis *a, struct strings *out)
{
    size_t shown = 0, total = 0;

    for (size_t g = 0; g < a->group_count; g++)
        total += sweep_group_is_shown(&a->groups[g]);
    FOR_EACH (group, a->groups, a->group_count) {
        if (!sweep_group_is_shown(group) || shown++ >= MOST_GROUPS)
            continue;
        size_t before = out->count;
        say_ranking(pool, a, group, out);
        bool named = out->count > before;
        for (int m = 0; !group->alone && m < SWEEP_MODES; m++)
            say_cost(pool, a, group, m, out);
        if (!named && total > 1 && out->count > before)
            out->items[before] =
                text_format(pool, "For %s: u%s", group_title(pool, group), out->items[before] + 1);
    }
    if (total > MOST_GROUPS)
        SAY("The tables have the other %zu combinations.", total - MOST_GROUPS);
}

static void say_of_cases(struct pool *pool, const struct analysis *a, struct strings *out)
{
    const struct record *record = a->record;
    struct strings varying = analysis_varying(pool, record);
    size_t slowdowns = 0, gaps = 0, expected = 0;
    double farthest = 0;

    for (size_t i = 0; i < record->case_count; i++) {
        for (size_t t = 0; t < record->cases[i].tenant_count; t++) {
            const struct tenant_summary *s = &a->cases[i].tenants[t];
            if (s->slowdown.is_clear &&
                (s->cause || a->cases[i].timeouts || !s->slowdown.worse.logs ||
                 !metric_of(record, s->metric).is_speed) &&
                slowdowns++ < MOST_SLOWDOWNS)
                SAY("%s (%s) was %s alone%s.", record->cases[i].tenants[t].name,
                    case_label(pool, &record->cases[i], &varying),
                    effect_words(pool, &s->slowdown, metric_of(record, s->metric).is_speed),
                    cause_words[s->cause]);
            gaps += s->has_gap;
            expected += s->metrics[METRIC_CPUS_EXPECTED].count > 0;
            farthest = fmax(farthest, fabs(s->metrics[METRIC_CPUS_USED].median -
                                           s->metrics[METRIC_CPUS_EXPECTED].median));
        }
    }
    if (gaps)
        SAY("%zu tenant%s got more or less CPU time than the settings promise, beyond the noise.",
            gaps, plural((double)gaps));
    else if (expected)
        SAY("No tenant is flagged as off its expected share; the largest difference in medians is "
            "%.2f CPUs.",
            farthest);
}

const char *claims_tally_text(struct pool *pool, const struct analysis *analysis)
{
    const size_t *tally = analysis->verdicts;
    size_t count = analysis->record->writeup.claim_count;

    return text_format(
        pool, "Of %zu claim%s, %zu hold%s, %zu fail%s, %zu %s inconclusive and %zu skipped.", count,
        plural((double)count), tally[VERDICT_HOLDS], tally[VERDICT_HOLDS] == 1 ? "s" : "",
        tally[VERDICT_FAILS], tally[VERDICT_FAILS] == 1 ? "s" : "", tally[VERDICT_INCONCLUSIVE],
        tally[VERDICT_INCONCLUSIVE] == 1 ? "is" : "are", tally[VERDICT_SKIPPED]);
}

struct strings findings_of(struct pool *pool, const struct analysis *analysis)
{
    const struct record *record = analysis->record;
    struct strings findings = {0}, *out = &findings;
    size_t rounds = analysis_most_runs(analysis);

    if (record->sizings.target) /* the search has said what it found */
        return findings;
    if (record->writeup.figure_count && rounds < FEWEST_TO_PUBLISH)
        SAY("This is a first look, with too few rounds to publish.");
    if (record->writeup.claim_count)
        SAY("%s", claims_tally_text(pool, analysis));
    if (rounds < 2)
        SAY("%s", rounds ? "One round gives no interval, so nothing is concluded from it."
                         : "No trial finished without a fault.");
    else if (analysis->group_count && !record->writeup.figure_count)
        say_of_sweep(pool, analysis, out);
    else if (!record->writeup.claim_count)
        say_of_cases(pool, analysis, out);
    return findings;
}
