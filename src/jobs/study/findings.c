/* What opens a report on claims, and an article. */
#include "internal.h"

#include <math.h>
#include <string.h>

enum { MOST_TOLD = 4, FEWEST_TO_PUBLISH = 3 };

const char *claims_tally_text(struct pool *pool, const size_t *tally)
{
    size_t holds = tally[VERDICT_HOLDS], fails = tally[VERDICT_FAILS],
           open = tally[VERDICT_INCONCLUSIVE],
           count = holds + fails + open + tally[VERDICT_SKIPPED];

    return text_format(pool, "Of %s, %zu hold%s, %zu fail%s, %zu %s inconclusive and %zu skipped.",
                       counted(pool, count, "claim"), holds, holds == 1 ? "s" : "", fails,
                       fails == 1 ? "s" : "", open, open == 1 ? "is" : "are",
                       tally[VERDICT_SKIPPED]);
}

bool claim_shares_its_text(const struct writeup *writeup, const struct claim *claim)
{
    FOR_EACH (other, writeup->claims, writeup->claim_count)
        if (other != claim && claim->text && text_equal(other->text, claim->text))
            return true;
    return false;
}

/* Its text, without the full stop; and its name, where the text does not tell which it is. */
static const char *statement_text(struct pool *pool, const struct writeup *writeup,
                                  const struct claim_result *result)
{
    const struct claim *claim = result->claim;
    const char *text = claim->text ? text_slice(pool, claim->text,
                                                strlen(claim->text) - text_ends(claim->text, "."))
                                   : NULL,
               *name = text && !claim_shares_its_text(writeup, claim) ? NULL : claim->name,
               *figures = NULL;

    if (!isnan(claim->published) && result->verdict != VERDICT_SKIPPED)
        figures = text_format(pool, "measured %s, published %g",
                              number_rounded(pool, result->measured.value), claim->published);
    const char *details = text_join(pool, text ? name : NULL, ": ", figures);
    return details ? text_format(pool, "%s (%s)", text ?: name, details) : text ?: name;
}

static void find_in_claims(const struct study_answer *s, struct findings *out)
{
    struct strings failed = {0};

    findings_add(out, "claims", RANK_LEADS, "%s", claims_tally_text(out->pool, s->verdicts));
    FOR_EACH (result, s->claims, s->record->writeup.claim_count)
        if (result->verdict == VERDICT_FAILS && failed.count < MOST_TOLD)
            strings_add(out->pool, &failed, result->claim->name);
    if (failed.count)
        findings_add(out, "failed-claims", RANK_LEADS, "What fails here is \"%s\"%s.",
                     strings_join(out->pool, &failed, "\", \""),
                     s->verdicts[VERDICT_FAILS] > failed.count ? " and more" : "");
}

/* "Of the author's 10 claims, 4 are confirmed and 6 could not be tested here." */
static void tell_tally(const struct study_answer *s, bool ours, struct findings *out)
{
    static const char *const words[VERDICT_COUNT] = {"confirmed", "refuted", "undecided",
                                                     "untested"};
    struct pool *pool = out->pool;
    size_t tally[VERDICT_COUNT] = {0}, count = 0;
    struct strings parts = {0};

    FOR_EACH (result, s->claims, s->record->writeup.claim_count) {
        tally[result->verdict] += result->claim->is_ours == ours;
        count += result->claim->is_ours == ours;
    }
    for (enum verdict v = 0; v < VERDICT_COUNT; v++)
        if (tally[v])
            strings_add(pool, &parts,
                        text_format(pool, "%s %s%s",
                                    tally[v] == count && count > 1
                                        ? "all"
                                        : text_format(pool, "%zu", tally[v]),
                                    parts.count     ? ""
                                    : tally[v] == 1 ? "is "
                                                    : "are ",
                                    words[v]));
    if (count)
        findings_add(out, ours ? "our-claims" : "claims",
                     ours && study_has_author(s) ? RANK_REMARKS : RANK_LEADS,
                     "Of %s%s, %s on this host.",
                     ours                  ? "our own "
                     : study_has_author(s) ? "the author's "
                                           : "",
                     counted(pool, count, "claim"), list_text(pool, &parts));
}

const char *reason_text(struct pool *pool, const char *subject, const char *note)
{
    return text_starts(note, "needs ") ? text_join(pool, subject, " ", note)
                                       : text_capitalized(pool, note);
}

bool study_has_author(const struct study_answer *s)
{
    FOR_EACH (claim, s->record->writeup.claims, s->record->writeup.claim_count)
        if (!claim->is_ours)
            return s->record->writeup.credit != NULL;
    return false;
}

/* The first with that verdict, but none of ours where there is an author; or NULL. */
static const struct claim_result *first_with(const struct study_answer *s, enum verdict verdict)
{
    FOR_EACH (result, s->claims, s->record->writeup.claim_count)
        if (result->verdict == verdict && !result->claim->is_main &&
            !(result->claim->is_ours && study_has_author(s)))
            return result;
    return NULL;
}

/* In brief; the table has all of it. */
static const char *aside_text(struct pool *pool, const char *note)
{
    return text_starts(note, "needs ")
               ? text_format(pool, " (it %s)", text_slice(pool, note, strcspn(note, ",")))
               : text_format(pool, " (%s)", note);
}

static void tell_main(const struct study_answer *s, const struct claim_result *result,
                      struct findings *out)
{
    static const char *const words[VERDICT_COUNT] = {
        "is confirmed on this host", "is refuted on this host", "is undecided on this host",
        "could not be tested on this host"};
    bool is_open = result->verdict == VERDICT_SKIPPED || result->verdict == VERDICT_INCONCLUSIVE;

    findings_add(out, "main-claim", RANK_LEADS, "The %smain finding %s%s: %s.",
                 study_has_author(s) ? "author's " : "", words[result->verdict],
                 is_open && result->note ? aside_text(out->pool, result->note) : "",
                 statement_text(out->pool, &s->record->writeup, result));
}

/* An article opens with the author's main finding, whatever became of it, and then with the rest of
 * his. */
static void find_for_article(const struct study_answer *s, struct findings *out)
{
    const struct writeup *writeup = &s->record->writeup;
    const struct claim_result *fails = first_with(s, VERDICT_FAILS),
                              *holds = first_with(s, VERDICT_HOLDS);
    size_t rounds = analysis_most_runs(s->analysis);

    if (rounds < FEWEST_TO_PUBLISH)
        findings_add(out, "first-look", RANK_LEADS,
                     "This is a first look, with too few rounds to publish.");
    FOR_EACH (result, s->claims, writeup->claim_count)
        if (result->claim->is_main && !findings_have(out, "main-claim"))
            tell_main(s, result, out);
    tell_tally(s, false, out);
    if (!study_has_author(s))
        tell_tally(s, true, out);
    if (fails)
        findings_add(out, "claim-fails", RANK_LEADS, "Not so on this host: %s.",
                     statement_text(out->pool, writeup, fails));
    if (holds)
        findings_add(out, "claim-holds", RANK_LEADS, "Confirmed on this host: %s.",
                     statement_text(out->pool, writeup, holds));
    if (study_has_author(s))
        tell_tally(s, true, out);
}

void study_find(const struct study_answer *s, struct findings *out)
{
    if (s->record->writeup.figure_count)
        find_for_article(s, out);
    else if (s->record->writeup.claim_count)
        find_in_claims(s, out);
}
