/* Fills a finding's fields into its sentence. Each family has its own words. */
#include "internal.h"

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

static void count_words(struct words *w, const struct finding *f)
{
    words_format(w, "count", "%zu", f->count);
    words_set(w, "s", plural((double)f->count));
}

static void trials_words(struct words *w, const struct finding *f)
{
    words_format(w, "trials", "%zu", f->trials.count);
    words_format(w, "of", "%zu", f->trials.of);
    words_set(w, "most", number_text(w->pool, f->trials.most));
    words_set(w, "status", f->trials.status);
    words_set(w, "note", f->trials.note);
    if (f->tenant)
        words_format(w, "tenants", "%s%s", f->tenant,
                     f->trials.has_other_tenants ? " and others" : "");
}

static void cpus_words(struct words *w, const struct finding *f)
{
    words_set(w, "used", number_rounded(w->pool, f->cpus.used));
    words_set(w, "expected", number_rounded(w->pool, f->cpus.expected));
    words_format(w, "apart", "%.2f", f->cpus.apart);
}

static void fraction_words(struct words *w, const struct finding *f)
{
    words_format(w, "found", "%g%%",
                 number_round(100 * f->fraction.found, f->fraction.found < 0.1));
    words_format(w, "asked", "%g%%", 100 * f->fraction.asked);
}

static void quote_words(struct words *w, const struct finding *f)
{
    words_set(w, "text", f->quote.text);
    words_set(w, "now", f->quote.now);
}

/* Its text, without the full stop; and its name, where the text does not tell which it is. */
static const char *statement_text(struct pool *pool, const struct finding *f)
{
    const struct writeup *writeup = &f->record->writeup;
    const struct claim *claim = f->claims.claim;
    const char *text = claim->text ? text_slice(pool, claim->text,
                                                strlen(claim->text) - text_ends(claim->text, "."))
                                   : NULL,
               *name = text ? NULL : claim->name, *figures = NULL;

    FOR_EACH (other, writeup->claims, writeup->claim_count)
        if (other != claim && text_equal(other->text, claim->text))
            name = claim->name;
    if (!isnan(claim->published))
        figures =
            text_format(pool, "measured %s, published %s", number_rounded(pool, f->claims.measured),
                        number_rounded(pool, claim->published));
    const char *details = text_join(pool, text ? name : NULL, ": ", figures);
    return details ? text_format(pool, "%s (%s)", text ?: name, details) : text ?: name;
}

static void claims_words(struct words *w, const struct finding *f)
{
    if (f->claims.claim)
        words_set(w, "statement", statement_text(w->pool, f));
    words_set(w, "tally", claims_tally_text(w->pool, f->claims.tally));
    words_format(w, "failed", "\"%s\"%s", strings_join(w->pool, &f->claims.failed, "\", \""),
                 f->claims.tally[VERDICT_FAILS] > f->claims.failed.count ? " and more" : "");
}

static void start_words(struct words *w, const struct finding *f)
{
    words_format(w, "first", "%.0f", f->start.first);
    words_format(w, "second", "%.0f", f->start.second);
    if (f->c && f->start.other) {
        words_set(w, "budget", budget_text(w->pool, f->c) ?: f->c->name);
        words_set(w, "other budget", budget_text(w->pool, f->start.other) ?: f->start.other->name);
    } else if (f->start.second - f->start.first < 0.5) {
        words_format(w, "seconds", "%.1f s", f->start.second);
    } else {
        words_format(w, "seconds", "%.1f to %.1f s", f->start.first, f->start.second);
    }
}

static void change_words(struct words *w, const struct finding *f)
{
    struct pool *pool = w->pool;
    const struct history_change *c = f->change;
    const struct estimate *e = &c->estimate;
    struct strings facts = {0};

    FOR_EACH (fact, c->facts, c->fact_count)
        strings_add(pool, &facts,
                    text_format(pool, "%s went from %s to %s", fact->name, fact->old, fact->new));
    if (c->is_other_work)
        strings_add(pool, &facts, "the experiment changed");
    words_set(w, "Meanwhile",
              facts.count ? text_format(pool, "Meanwhile %s.", list_text(pool, &facts))
                          : "The host's facts stayed the same.");
    words_set(w, "date", day_text(pool, c->to));
    words_set(w, "first date", day_text(pool, c->from));
    words_set(w, "cases",
              text_join(pool, pairs_get(&w->pairs, "case"), " and ",
                        c->cases > 1 ? counted(pool, c->cases - 1, "other case") : NULL));
    words_set(w, "nights", counted(pool, e->rounds, "night"));
    words_set(w, "reason",
              c->empty_nights ? text_format(pool, "%s gave no %s",
                                            counted(pool, c->empty_nights, "night"), e->metric)
                              : obstacle_text(pool, e, NAN));
    words_format(w, "went", e->interval.logs ? "went to %s times its level" : "changed by %s",
                 (f->is_brief ? interval_brief : interval_text)(pool, &e->interval) ?: "-");
}

static struct words words_of(struct pool *pool, const struct finding *f)
{
    static const struct {
        enum finding_kind family;
        void (*fill)(struct words *words, const struct finding *f);
    } families[] = {{FAMILY_NODE, node_words},     {FAMILY_LIVE, live_words},
                    {FAMILY_CHANGE, change_words}, {FAMILY_START, start_words},
                    {FAMILY_REACH, reach_words},   {FAMILY_CLAIMS, claims_words},
                    {FAMILY_QUOTE, quote_words},   {FAMILY_FRACTION, fraction_words},
                    {FAMILY_CPUS, cpus_words},     {FAMILY_TRIALS, trials_words},
                    {FAMILY_COUNT, count_words},   {FAMILY_ANSWER, verdict_words}};
    struct words w = {.pool = pool};

    words_set(&w, "tenant", f->tenant);
    words_set(&w, "metric", f->metric);
    words_set(&w, "path", f->record ? f->record->path : NULL);
    if (f->c)
        words_set(&w, "case", f->record ? case_own_label(pool, f->record, f->c) : f->c->name);
    FOR_EACH (row, families, COUNT(families)) {
        if (f->kind > row->family) {
            row->fill(&w, f);
            break;
        }
    }
    return w;
}

/* A name without a word stays in its braces, for a test to find. */
static const char *fill_in(struct pool *pool, const char *sentence, const struct finding *f)
{
    SCRATCH_POOL(scratch);
    char *rest = text_copy(&scratch, sentence);
    struct strings pieces = {0};

    if (!sentence)
        return NULL;
    struct words words = words_of(&scratch, f);
    if (f->names_record && sentence != sentences[f->kind].why)
        strings_add(&scratch, &pieces, text_format(&scratch, "%s: ", f->record->path));
    while (rest) {
        strings_add(&scratch, &pieces, strsep(&rest, "{"));
        const char *name = strsep(&rest, "}");
        if (name)
            strings_add(&scratch, &pieces,
                        pairs_get(&words.pairs, name) ?: text_format(&scratch, "{%s}", name));
    }
    return strings_join(pool, &pieces, "");
}

const char *finding_point(struct pool *pool, const struct finding *f)
{
    return fill_in(pool, sentences[f->kind].text, f);
}

const char *finding_why(struct pool *pool, const struct finding *f)
{
    const char *why = fill_in(pool, sentences[f->kind].why, f);

    return why && *why ? why : NULL;
}

const char *finding_text(struct pool *pool, const struct finding *f)
{
    return text_join(pool, finding_point(pool, f), " ", finding_why(pool, f));
}

const char *finding_for_readers(struct pool *pool, const struct finding *f)
{
    return fill_in(pool, sentences[f->kind].for_readers, f);
}

struct strings findings_text(struct pool *pool, const struct findings *findings)
{
    struct strings texts = {0};
    struct name_index seen = {0};

    FOR_EACH (finding, findings->items, findings->count) {
        const char *text = finding_text(pool, finding);
        if (name_index_find(&seen, text) != NOT_FOUND)
            continue;
        name_index_add(pool, &seen, text, 0);
        strings_add(pool, &texts, text);
    }
    return texts;
}
