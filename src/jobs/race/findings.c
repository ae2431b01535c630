/* A race's answer: each ratio and what it means, the gravest first, and how they ran. */
#include "internal.h"

#include <math.h>

const char *race_ratio_text(struct pool *pool, const struct interval *i)
{
    if (!i->logs || !isfinite(i->value + i->low + i->high) || i->low < 0.1 || i->high > 10)
        return isfinite(i->value) && i->logs && (isnan(i->low) || interval_is_vague(i))
                   ? text_format(pool, "%.3f", i->value)
                   : interval_text(pool, i);
    return text_format(pool, "%.3f (%.3f to %.3f)", i->value, i->low, i->high);
}

const char *race_label(struct pool *pool, const struct record *record, const struct race *race)
{
    struct strings varying = record_varying(pool, record), others = {0};

    FOR_EACH (name, varying.items, varying.count)
        if (question_varies(&record->question, *name) != VARIES_WORKLOAD)
            strings_add(pool, &others, *name);
    return others.count ? case_label(pool, record, &record->cases[*race->cases], &others) : NULL;
}

static const char *opening_text(struct pool *pool, const struct record *record,
                                const struct race *race)
{
    const char *label = race_label(pool, record, race);

    return label ? text_format(pool, "With %s, ", label) : "";
}

static const char *measured_text(struct pool *pool, const struct estimate *e)
{
    const char *name = command_name(pool, e->c), *base = command_name(pool, e->base),
               *ratio = race_ratio_text(pool, &e->interval);

    if (!ratio)
        return text_format(pool, "%s has no %s to hold against that of %s", name, e->metric, base);
    if (!e->interval.logs)
        return text_format(pool, "%s has %s more %s than %s", name, ratio, e->metric, base);
    if (text_equal(e->metric, metric_names[METRIC_REAL_S]))
        return text_format(pool, "%s takes %s times as long as %s", name, ratio, base);
    return text_format(pool, "%s has %s times the %s of %s", name, ratio, e->metric, base);
}

static void tell_rival(const struct analysis *a, const struct rival *rival, struct findings *out)
{
    struct pool *pool = out->pool;
    const struct estimate *e = rival->inquiry->estimates;
    const char *measured = text_format(pool, "%s%s", opening_text(pool, a->record, rival->race),
                                       measured_text(pool, e));
    double margin = 100 * a->record->question.margin, seen = smallest_change(e);

    if (rival->regression == REGRESSION_SHOWN) {
        findings_add(out, "regressed", RANK_LEADS, "%s: a regression beyond the margin of %g%%.",
                     measured, margin);
    } else if (e->effect == EFFECT_BETTER) {
        findings_add(out, "improved", RANK_LEADS, "%s: better by more than the margin of %g%%.",
                     measured, margin);
    } else if (rival->regression == REGRESSION_RULED_OUT) {
        findings_add(out, "no-regression", RANK_LEADS,
                     "%s: no regression beyond the margin of %g%%.", measured, margin);
    } else {
        const char *reason = text_capitalized(
            pool, obstacle_text(pool, e, analysis_seconds_needed(a, rival->inquiry)));

        findings_add(out, "undecided", RANK_LEADS, "%s: undecided at a margin of %g%%.", measured,
                     margin)
            ->why =
            isnan(seen) || interval_is_vague(&e->interval)
                ? text_format(pool, "%s, so no change of any size could have been seen.", reason)
                : text_format(pool,
                              "The smallest change that this run could have seen is %.1f%%. %s.",
                              100 * seen, reason);
    }
}

/* Returns whether there is one. */
static bool tell_failure(const struct record *record, struct findings *out)
{
    FOR_EACH (trial, record->trials, record->trial_count) {
        if (trial->fault && trial->fault->status != STATUS_INVALID) {
            findings_add(out, "command-failed", RANK_LEADS,
                         "There is no verdict, since %s failed: %s.",
                         command_name(out->pool, &record->cases[trial->case_index]),
                         trial->fault->note ?: status_names[trial->fault->status]);
            return true;
        }
    }
    return false;
}

static void tell_tally(const struct race_answer *answer, struct findings *out)
{
    const size_t *of = answer->tally.of;
    size_t count = of[REGRESSION_SHOWN] + of[REGRESSION_OPEN] + of[REGRESSION_RULED_OUT];

    if (count > 1)
        findings_add(
            out, "tally", RANK_LEADS,
            "Of %zu comparisons, %zu regressed, %zu %s undecided, and %zu did not regress.", count,
            of[REGRESSION_SHOWN], of[REGRESSION_OPEN], of[REGRESSION_OPEN] == 1 ? "is" : "are",
            of[REGRESSION_RULED_OUT]);
}

static void tell_way(const struct record *record, const struct race *race, struct findings *out)
{
    const char *opening = opening_text(out->pool, record, race);

    if (race->why_whole)
        findings_add(out, "whole-runs", RANK_REMARKS, "%s%s runs, one after another, since %s.",
                     opening, *opening ? "whole" : "Whole", race->why_whole)
            ->stays_in_view = true;
    FOR_EACH (rival, race->rivals, race->count - 1) {
        const char *name = command_name(out->pool, &record->cases[rival->case_index]);

        if (rival->doubt)
            findings_add(
                out, "turns-in-doubt", RANK_REMARKS,
                "%s%s had other times in whole runs than in turns, so its interval covers both.",
                opening, name)
                ->stays_in_view = true;
    }
}

void race_find(const struct race_answer *answer, struct findings *out)
{
    static const enum regression gravest_first[] = {REGRESSION_SHOWN, REGRESSION_OPEN,
                                                    REGRESSION_RULED_OUT};
    const struct record *record = answer->analysis->record;

    if (answer->tally.of[REGRESSION_MISSING] && tell_failure(record, out))
        return;
    tell_tally(answer, out);
    FOR_EACH (regression, gravest_first, COUNT(gravest_first))
        FOR_EACH (race, answer->races, answer->count)
            FOR_EACH (rival, race->rivals, race->count - 1)
                if (rival->regression == *regression)
                    tell_rival(answer->analysis, rival, out);
    FOR_EACH (race, answer->races, answer->count)
        tell_way(record, race, out);
}
