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
        table_new(pool, "claim,expected,measured,low,high,verdict,note,published,ours");

    for (size_t i = 0; i < record->writeup.claim_count; i++) {
        const struct claim *claim = &record->writeup.claims[i];
        struct claim_result result = study->claims[i];
        table_text(table, claim->name);
        table_text(table, claim->expected)->number = number_or_nan(claim->expected);
        table_interval(table, &result.measured);
        table_text(table, verdict_names[result.verdict]);
        table_text(table, note_of(pool, claim, &result));
        table_number(table, claim->published);
        table_flag(table, claim->is_ours);
    }
    return table;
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

static void add_claim_row(struct table *table, const struct study_answer *study,
                          const struct claim_result *result, bool has_bounds, bool has_published)
{
    struct pool *pool = table->pool;
    const struct claim *claim = result->claim;
    bool needs_mark =
        claim->is_ours && study_has_author(study) && !text_starts(claim->name, "ours");

    table_text(table, text_join(pool, needs_mark ? "ours" : NULL, ": ", claim->name));
    table_text(table, verdict_names[result->verdict])->strong = result->verdict == VERDICT_FAILS;
    table_text(table, measured_text(pool, &result->measured));
    if (has_bounds)
        table_text(table, claim_bounds_text(pool, claim));
    if (has_published)
        table_number(table, claim->published);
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
        if (!report->is_article ||
            result.verdict != VERDICT_SKIPPED) /* an article has told of those */
            add_claim_row(table, study, &result, has_bounds, published);
        if (result.verdict == VERDICT_SKIPPED)
            strings_add_once(pool, &remarks,
                             text_format(pool, "Skipped: %s.", note_of(pool, claim, &result)));
        *PUSH(pool, report->checks, report->check_count) = (struct check){
            record->name,
            claim->name,
            text_format(pool, "%s: measured %s, holds if %s; %s", verdict_names[result.verdict],
                        measured ?: "nothing", claim_bounds_text(pool, claim),
                        note_of(pool, claim, &result) ?: ""),
            outcomes[result.verdict],
            NAN,
            NULL};
    }
    if (table->count == 0)
        return;
    if (full)
        report_add(report, BLOCK_HEADING, "Claims and their bounds");
    report_add_table(report, table);
    report_add(
        report, BLOCK_CAPTION,
        "Means over rounds, with %s. A claim holds or fails only when its whole interval does.",
        confidence_text(pool, study->confidence));
    if (!report->is_article)
        report_add_few(report, NULL, &remarks);
}

static void add_conclusion(struct report *report, const struct writeup *writeup,
                           const struct claim_result *result)
{
    struct pool *pool = report->pool;
    const struct claim *claim = result->claim;
    const char *said = claim->text ?: claim->name, *stop = text_ends(said, ".") ? "" : ".",
               *published = isnan(claim->published)
                                ? NULL
                                : text_format(pool, "published %g", claim->published);

    if (result->verdict == VERDICT_SKIPPED) {
        report_add(report, BLOCK_ITEM, "%s%s %s.", said, stop,
                   reason_text(pool, "It", note_of(pool, claim, result) ?: "skipped"));
        return;
    }
    const char *figures = text_join(
        pool, text_join(pool, measured_text(pool, &result->measured) ?: "nothing", "; ", published),
        "; ", claim->note);
    report_add(report, BLOCK_ITEM, "%s%s %s measured %s.", said, stop,
               claim_shares_its_text(writeup, claim)
                   ? text_format(pool, "For \"%s\" we", claim->name)
                   : "We",
               figures);
}

static void add_conclusions(struct report *report, const struct study_answer *study, bool ours,
                            const char *heading)
{
    static const char *const openings[VERDICT_COUNT] = {
        "Confirmed on this host:", "Refuted on this host, though it may hold on others:",
        "Undecided in this run:", "Untested here:"};

    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        const char *opening = openings[verdict];

        FOR_EACH (result, study->claims, study->record->writeup.claim_count) {
            if (result->verdict != verdict || result->claim->is_ours != ours)
                continue;
            if (heading)
                report_add(report, BLOCK_HEADING, "%s", heading);
            if (opening)
                report_add(report, BLOCK_TEXT, "%s", opening);
            heading = opening = NULL;
            add_conclusion(report, &study->record->writeup, result);
        }
    }
}

void study_add_conclusions(struct report *report, const struct study_answer *study)
{
    add_conclusions(report, study, false,
                    study_has_author(study) ? "The author's claims" : "Conclusions");
    add_conclusions(report, study, true, "Our own questions");
}
