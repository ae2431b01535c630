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

/* Its text, without the full stop; and its name, where the text does not tell which it is. */
static const char *statement_text(struct pool *pool, const struct writeup *writeup,
                                  const struct claim_result *result)
{
    const struct claim *claim = result->claim;
    const char *text = claim->text ? text_slice(pool, claim->text,
                                                strlen(claim->text) - text_ends(claim->text, "."))
                                   : NULL,
               *name = text ? NULL : claim->name, *figures = NULL;

    FOR_EACH (other, writeup->claims, writeup->claim_count)
        if (other != claim && text_equal(other->text, claim->text))
            name = claim->name;
    if (!isnan(claim->published))
        figures = text_format(pool, "measured %s, published %s",
                              number_rounded(pool, result->measured.value),
                              number_rounded(pool, claim->published));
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

/* An article opens with what was found: the first claims that hold and that fail, in turns. */
static void find_for_article(const struct study_answer *s, struct findings *out)
{
    const struct writeup *writeup = &s->record->writeup;
    size_t rounds = analysis_most_runs(s->analysis);
    struct opening {
        enum verdict verdict;
        const char *code, *words;
        size_t next;
    } openings[] = {{VERDICT_HOLDS, "claim-holds", "Confirmed", 0},
                    {VERDICT_FAILS, "claim-fails", "Not so", 0}};

    if (rounds < FEWEST_TO_PUBLISH)
        findings_add(out, "first-look", RANK_LEADS,
                     "This is a first look, with too few rounds to publish.");
    if (writeup->claim_count == 0)
        return;
    if (rounds >= 2 && s->verdicts[VERDICT_HOLDS] + s->verdicts[VERDICT_FAILS] == 0)
        findings_add(out, "no-claim-decided", RANK_LEADS,
                     "This run could neither confirm nor refute any claim.");
    for (size_t turn = 0; turn < MOST_TOLD; turn++) {
        struct opening *o = &openings[turn % COUNT(openings)];

        while (o->next < writeup->claim_count && s->claims[o->next].verdict != o->verdict)
            o->next++;
        if (o->next < writeup->claim_count)
            findings_add(out, o->code, RANK_LEADS, "%s on this host: %s.", o->words,
                         statement_text(out->pool, writeup, &s->claims[o->next++]));
    }
    findings_add(out, "claims", RANK_REMARKS, "%s", claims_tally_text(out->pool, s->verdicts));
}

void study_find(const struct study_answer *s, struct findings *out)
{
    if (s->record->writeup.figure_count)
        find_for_article(s, out);
    else if (s->record->writeup.claim_count)
        find_in_claims(s, out);
}
