/* Which findings open a report, and which warnings a terminal shows. */
#include "internal.h"

enum weight { LEADS, EXPLAINS, COSTS, REMARKS, WEIGHTS };

static bool is_obstacle(enum finding_kind kind)
{
    return kind >= FINDING_OPEN_FAULTS && kind <= FINDING_MORE_OPEN;
}

static enum weight weight_of(enum finding_kind kind)
{
    switch (kind) {
    case FINDING_WIDEST_GAP:
    case FINDING_COST_FAILED:
    case FINDING_COST_TIMED_OUT:
        return EXPLAINS;
    case FINDING_COST:
    case FINDING_HURT:
    case FINDING_SLOWED:
    case FINDING_GAPS:
        return COSTS;
    case FINDING_COST_PARTIAL:
    case FINDING_COST_UNEVEN:
    case FINDING_COST_HIDDEN:
    case FINDING_HELPED:
    case FINDING_NO_COST:
    case FINDING_NO_GAPS:
    case FINDING_MORE_GROUPS:
    case FINDING_MORE_OPEN:
        return REMARKS;
    default:
        return is_obstacle(kind) ? EXPLAINS : LEADS;
    }
}

static const bool *choose(struct pool *pool, const struct findings *findings)
{
    bool *is_chosen = NEW(pool, bool, findings->count), is_seen[FINDING_KINDS] = {false};
    enum weight *weights = NEW(pool, enum weight, findings->count);
    size_t chosen = 0;

    for (size_t i = 0; i < findings->count; i++) {
        enum finding_kind kind = findings->items[i].kind;

        weights[i] = is_seen[kind] && weight_of(kind) < COSTS ? COSTS : weight_of(kind);
        is_seen[kind] = true;
    }
    for (enum weight weight = 0; weight < WEIGHTS; weight++)
        for (size_t i = 0; i < findings->count && chosen < MOST_UP_FRONT; i++)
            if (weights[i] == weight)
                chosen += is_chosen[i] = true;
    return is_chosen;
}

void report_add_answer(struct report *report, const struct findings *findings)
{
    struct strings texts = findings_text(report->pool, findings);
    const bool *is_chosen = choose(report->pool, findings);

    FOR_EACH (f, findings->items, findings->count) {
        if (!is_chosen[f - findings->items])
            continue;
        struct block *block = report_add(report, BLOCK_ANSWER, "%s", finding_text(report->pool, f));
        block->brief = finding_brief(report->pool, f);
        block->is_advice = is_obstacle(f->kind);
    }
    report_set_strings(report, "findings", &texts);
}

void report_add_more(struct report *report, const struct findings *findings)
{
    const bool *is_chosen = choose(report->pool, findings);
    struct strings texts = {0};
    size_t first = report->count;

    FOR_EACH (f, findings->items, findings->count)
        if (!is_chosen[f - findings->items])
            strings_add_once(report->pool, &texts, finding_text(report->pool, f));
    report_add_items(report, "More findings", &texts);
    FOR_EACH (block, report->blocks + first, report->count - first)
        block->is_detail = block->is_advice = true;
}

void report_add_warnings(struct report *report, const struct findings *warnings)
{
    struct strings texts = findings_text(report->pool, warnings), in_order = {0};
    size_t first = report->count;
    bool is_told[FINDING_KINDS] = {[WARNING_MORE_BAD_TRIALS] = true,
                                   [WARNING_MORE_GAPS] = true,
                                   [WARNING_MORE_IMPRECISE] = true,
                                   [WARNING_MORE_OTHER_WORK] = true};

    /* One of each kind first, so that many of one do not hide another. */
    FOR_EACH (warning, warnings->items, warnings->count) {
        if (!is_told[warning->kind])
            strings_add_once(report->pool, &in_order, finding_text(report->pool, warning));
        is_told[warning->kind] = true;
    }
    FOR_EACH (text, texts.items, texts.count)
        strings_add_once(report->pool, &in_order, *text);
    report_add_few(report, "Warnings", &in_order);
    FOR_EACH (block, report->blocks + first, report->count - first)
        block->is_warning = block->is_advice = true;
    report_set_strings(report, "warnings", &texts);
}
