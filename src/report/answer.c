/* Which findings open a report, and which warnings a terminal shows. */
#include "internal.h"

/* How much of a finding the answer has. */
enum told { TOLD_NOTHING, TOLD_POINT, TOLD_ALL };

static const enum told *choose(struct pool *pool, const struct findings *findings)
{
    enum told *told = NEW(pool, enum told, findings->count);
    enum weight *weights = NEW(pool, enum weight, findings->count);
    bool is_seen[FINDING_KINDS] = {false};
    size_t room = MOST_UP_FRONT;

    for (size_t i = 0; i < findings->count; i++) {
        enum finding_kind kind = findings->items[i].kind;

        weights[i] = MAX(sentences[kind].weight, is_seen[kind] ? WEIGHT_COSTS : WEIGHT_LEADS);
        is_seen[kind] = true;
    }
    for (enum weight weight = 0; weight < WEIGHTS; weight++) {
        for (size_t i = 0; i < findings->count && room > 0; i++) {
            if (weights[i] == weight) {
                told[i] = finding_why(pool, &findings->items[i]) ? TOLD_POINT : TOLD_ALL;
                room--;
            }
            if (told[i] == TOLD_POINT && weight >= WEIGHT_EXPLAINS && room > 0) {
                told[i] = TOLD_ALL;
                room--;
            }
        }
    }
    return told;
}

/* An answer has one interval at most. The tables have the others. */
static struct findings with_one_interval(struct pool *pool, const struct findings *findings,
                                         const enum told *told)
{
    struct findings copy = {.pool = pool};
    bool has_interval = false;

    for (size_t i = 0; i < findings->count; i++) {
        struct finding f = findings->items[i];
        const char *sentence = sentences[f.kind].text;

        f.is_brief = told[i] && has_interval;
        if (told[i] && (strstr(sentence, "{effect}") || strstr(sentence, "{went}")))
            has_interval = true;
        findings_add(&copy, f);
    }
    return copy;
}

void report_add_answer(struct report *report, const struct findings *findings)
{
    struct pool *pool = report->pool;
    const enum told *told = choose(pool, findings);
    struct findings worded = with_one_interval(pool, findings, told);
    struct strings texts = findings_text(pool, &worded);

    FOR_EACH (f, worded.items, worded.count) {
        enum told how = told[f - worded.items];

        if (how)
            report_add(report, BLOCK_ANSWER, "%s",
                       how == TOLD_ALL ? finding_text(pool, f) : finding_point(pool, f))
                ->is_advice = f->kind == FINDING_OPEN || f->kind == FINDING_MORE_OPEN;
    }
    report_set_strings(report, "findings", &texts);
}

void report_add_more(struct report *report, const struct findings *findings)
{
    const enum told *told = choose(report->pool, findings);
    struct strings texts = {0};
    size_t open = 0;

    FOR_EACH (f, findings->items, findings->count) {
        open += f->kind == FINDING_OPEN;
        if (told[f - findings->items] == TOLD_ALL)
            continue;
        /* Whoever must choose now, or measure on, needs these, so a terminal shows them. */
        if (f->kind == FINDING_RISK || (f->kind == FINDING_OPEN && open == 1)) {
            struct block *block =
                report_add(report, BLOCK_LEGEND, "%s", finding_text(report->pool, f));

            block->is_detail = false;
            block->is_advice = f->kind == FINDING_OPEN;
        } else {
            strings_add_once(report->pool, &texts, finding_text(report->pool, f));
        }
    }
    size_t first = report->count;
    report_add_items(report, "More findings", &texts);
    FOR_EACH (block, report->blocks + first, report->count - first)
        block->is_detail = block->is_advice = true;
}

void report_add_warning_texts(struct report *report, const struct strings *texts)
{
    size_t first = report->count;

    report_add_few(report, "Warnings", texts);
    FOR_EACH (block, report->blocks + first, report->count - first)
        block->is_warning = block->is_advice = true;
}

void report_add_warnings(struct report *report, const struct findings *warnings)
{
    struct findings sorted = {.pool = report->pool};
    struct strings texts = findings_text(report->pool, warnings);
    bool is_told[FINDING_KINDS] = {false};

    /* One of each kind first, so that many of one do not hide another. */
    FOR_EACH (warning, warnings->items, warnings->count) {
        if (!is_told[warning->kind] && sentences[warning->kind].weight != WEIGHT_REMARKS)
            findings_add(&sorted, *warning);
        is_told[warning->kind] = true;
    }
    FOR_EACH (warning, warnings->items, warnings->count)
        findings_add(&sorted, *warning);
    struct strings in_order = findings_text(report->pool, &sorted);
    report_add_warning_texts(report, &in_order);
    report_set_strings(report, "warnings", &texts);
}
