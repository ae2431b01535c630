#include "internal.h"

#include <math.h>

static const char *note_of(struct pool *pool, const struct claim *claim,
                           const struct claim_result *result)
{
    return text_join(pool, result->verdict == VERDICT_SKIPPED ? NULL : claim->note, "; ",
                     result->note);
}

const struct table *study_claims_table(struct pool *pool, const struct study_answer *study)
{
    const struct record *record = study->record;
    struct table *table =
        table_new(pool, "claim,expected,measured,low,high,verdict,note,published");

    for (size_t i = 0; i < record->writeup.claim_count; i++) {
        const struct claim *claim = &record->writeup.claims[i];
        struct claim_result result = study->claims[i];
        table_text(table, claim->name);
        table_text(table, claim->expected)->number = number_or_nan(claim->expected);
        table_interval(table, &result.measured);
        table_text(table, verdict_names[result.verdict]);
        table_text(table, note_of(pool, claim, &result));
        table_number(table, claim->published);
    }
    return table;
}

static const char *bounds_text(struct pool *pool, const struct claim *claim)
{
    if (isinf(claim->least) || isinf(claim->most))
        return claim->expected;
    return text_format(pool, "%s to %s", number_rounded(pool, claim->least),
                       number_rounded(pool, claim->most));
}

/* A claim's bounds can be narrow, so its figures keep three digits. */
static const char *measured_text(struct pool *pool, const struct interval *m)
{
    if (isnan(m->low) && !isnan(m->value))
        return number_rounded(pool, m->value);
    if (!isfinite(m->low + m->high) || interval_is_vague(m))
        return interval_text(pool, m);
    return text_format(pool, "%s (%s to %s)", number_rounded(pool, m->value),
                       number_rounded(pool, m->low), number_rounded(pool, m->high));
}

void study_add_claims(struct report *report, const struct study_answer *study, bool full)
{
    const struct record *record = study->record;
    static const enum outcome outcomes[VERDICT_COUNT] = {OUTCOME_PASSED, OUTCOME_FAILED,
                                                         OUTCOME_SKIPPED, OUTCOME_SKIPPED};
    const struct writeup *writeup = &record->writeup;
    struct pool *pool = report->pool;
    struct strings remarks = {0};
    bool published = false;

    for (size_t i = 0; i < writeup->claim_count; i++)
        published = published || !isnan(writeup->claims[i].published);
    bool has_bounds = full || !published; /* both would not fit a terminal */
    struct table *table =
        table_new(pool, has_bounds ? "claim,verdict,measured,holds if" : "claim,verdict,measured");
    if (published)
        table_column(table, "published");
    FOR_EACH (claim, writeup->claims, writeup->claim_count) {
        struct claim_result result = study->claims[claim - writeup->claims];
        const char *measured = measured_text(pool, &result.measured);
        table_text(table, claim->name);
        table_text(table, verdict_names[result.verdict])->strong = result.verdict == VERDICT_FAILS;
        table_text(table, measured);
        if (has_bounds)
            table_text(table, bounds_text(pool, claim));
        if (published)
            table_rounded(table, claim->published);
        if (result.verdict == VERDICT_SKIPPED)
            strings_add_once(pool, &remarks,
                             text_format(pool, "Skipped: %s.", note_of(pool, claim, &result)));
        *PUSH(pool, report->checks, report->check_count) = (struct check){
            record->name,
            claim->name,
            text_format(pool, "%s: measured %s, holds if %s; %s", verdict_names[result.verdict],
                        measured ?: "nothing", bounds_text(pool, claim),
                        note_of(pool, claim, &result) ?: ""),
            outcomes[result.verdict],
            NAN,
            NULL};
    }
    if (full)
        report_add(report, BLOCK_HEADING, "Claims");
    report_add_table(report, table);
    report_add(
        report, BLOCK_CAPTION,
        "Means over rounds, with %s. A claim holds or fails only when its whole interval does.",
        confidence_text(pool, study->confidence));
    if (!report->is_article)
        report_add_few(report, NULL, &remarks);
}

void study_add_conclusions(struct report *report, const struct study_answer *study)
{
    static const char *const openings[VERDICT_COUNT] = {
        "These hold on this host:", "These do not hold here, though they may on other hosts:",
        "This run could not decide these:", "This host could not test these:"};
    const struct writeup *writeup = &study->record->writeup;
    struct pool *pool = report->pool;

    report_add(report, BLOCK_HEADING, "Conclusions");
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (study->verdicts[verdict])
            report_add(report, BLOCK_TEXT, "%s", openings[verdict]);
        FOR_EACH (claim, writeup->claims, writeup->claim_count) {
            const struct claim_result *result = &study->claims[claim - writeup->claims];
            const char *said = text_join(pool, text_format(pool, "\"%s\"", claim->name), ": ",
                                         claim->text),
                       *stop = text_ends(said, ".") ? "" : ".";

            if (result->verdict == verdict && verdict == VERDICT_SKIPPED)
                report_add(report, BLOCK_ITEM, "%s%s (Skipped: %s.)", said, stop,
                           note_of(pool, claim, result));
            else if (result->verdict == verdict)
                report_add(report, BLOCK_ITEM, "%s%s Measured: %s%s%s.", said, stop,
                           measured_text(pool, &result->measured) ?: "nothing",
                           isnan(claim->published)
                               ? ""
                               : text_format(pool, "; published: %s",
                                             number_rounded(pool, claim->published)),
                           claim->note ? text_format(pool, "; %s", claim->note) : "");
        }
    }
}
