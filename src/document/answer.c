/* Which findings open a report, and which warnings a terminal shows. */
#include "internal.h"

#include <sys/param.h>

/* How much of a finding the answer has. */
enum told { TOLD_NOTHING, TOLD_POINT, TOLD_ALL };

static bool is_first_of_its_code(const struct findings *findings, const struct finding *f)
{
    return name_lookup(f->code, findings->items, findings->count, sizeof(*f)) == f;
}

static const enum told *choose(struct pool *pool, const struct findings *findings)
{
    enum told *told = NEW(pool, enum told, findings->count);
    size_t room = MOST_UP_FRONT;

    for (enum rank rank = 0; rank < RANK_DETAIL; rank++) {
        for (size_t i = 0; i < findings->count && room > 0; i++) {
            const struct finding *f = &findings->items[i];

            if (rank == (is_first_of_its_code(findings, f) ? f->rank : MAX(f->rank, RANK_COSTS))) {
                told[i] = f->why ? TOLD_POINT : TOLD_ALL;
                room--;
            }
            if (told[i] == TOLD_POINT && rank != RANK_LEADS && room > 0) {
                told[i] = TOLD_ALL;
                room--;
            }
        }
    }
    return told;
}

/* Each text once; and its code, if `codes` is not NULL. */
static struct strings list_texts(struct pool *pool, const struct findings *findings,
                                 struct strings *codes)
{
    struct strings texts = {0};
    struct name_index seen = {0};

    FOR_EACH (f, findings->items, findings->count) {
        const char *text = finding_text(pool, f);

        if (name_index_find(&seen, text) != NOT_FOUND)
            continue;
        name_index_add(pool, &seen, text, 0);
        strings_add(pool, &texts, text);
        if (codes)
            strings_add(pool, codes, f->code);
    }
    return texts;
}

void report_set_findings(struct report *report, const char *noun, const struct findings *findings)
{
    struct strings codes = {0}, texts = list_texts(report->pool, findings, &codes);

    report_set_strings(report, text_format(report->pool, "%ss", noun), &texts);
    report_set_strings(report, text_format(report->pool, "%s_codes", noun), &codes);
}

/* An answer has one interval at most. The tables have the others. */
void report_add_answer(struct report *report, const struct findings *findings)
{
    const enum told *told = choose(report->pool, findings);
    struct findings worded = {.pool = report->pool};
    bool has_interval = false;

    for (size_t i = 0; i < findings->count; i++) {
        struct finding f = findings->items[i];

        if (told[i] && f.brief) {
            f.text = has_interval ? f.brief : f.text;
            has_interval = true;
        }
        if (told[i])
            report_add(report, BLOCK_ANSWER, "%s",
                       told[i] == TOLD_ALL ? finding_text(report->pool, &f) : f.text)
                ->is_advice = f.is_advice;
        findings_copy(&worded, &f);
    }
    report_set_findings(report, "finding", &worded);
}

void report_add_more(struct report *report, const struct findings *findings)
{
    const enum told *told = choose(report->pool, findings);
    struct strings texts = {0};

    FOR_EACH (f, findings->items, findings->count) {
        if (told[f - findings->items] == TOLD_ALL)
            continue;
        if (f->stays_in_view) {
            struct block *block =
                report_add(report, BLOCK_LEGEND, "%s", finding_text(report->pool, f));

            block->showing = SHOW_ALWAYS;
            block->is_advice = f->is_advice;
        } else {
            strings_add_once(report->pool, &texts, finding_text(report->pool, f));
        }
    }
    size_t first = report->count;

    report_add_items(report, "More findings", &texts);
    report_make_details(report, first);
    FOR_EACH (block, report->blocks + first, report->count - first)
        block->is_advice = true;
}

void report_add_warnings(struct report *report, const struct findings *warnings)
{
    struct findings sorted = {.pool = report->pool};
    size_t first = report->count;

    /* One of each kind first, so that many of one do not hide another. */
    FOR_EACH (warning, warnings->items, warnings->count)
        if (warning->rank < RANK_REMARKS && is_first_of_its_code(warnings, warning))
            findings_copy(&sorted, warning);
    FOR_EACH (warning, warnings->items, warnings->count)
        if (warning->rank != RANK_DETAIL)
            findings_copy(&sorted, warning);
    size_t in_view = list_texts(report->pool, &sorted, NULL).count;

    FOR_EACH (warning, warnings->items, warnings->count)
        findings_copy(&sorted, warning);
    struct strings texts = list_texts(report->pool, &sorted, NULL);

    report_add_few(report, "Warnings", &texts);
    for (size_t i = in_view ? first + 1 + in_view : first; i < report->count; i++)
        report->blocks[i].showing = SHOW_AS_DETAIL;
    FOR_EACH (block, report->blocks + first, report->count - first)
        block->is_warning = block->is_advice = true;
    report_set_findings(report, "warning", warnings);
}
