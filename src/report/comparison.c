#include "internal.h"

static bool fails_gate(enum change change, bool fail_on_inconclusive)
{
    return change == CHANGE_REGRESSED || change == CHANGE_MISSING ||
           (change == CHANGE_INCONCLUSIVE && fail_on_inconclusive);
}

bool comparison_passes(const struct comparison *comparison, bool fail_on_inconclusive)
{
    for (size_t i = 0; i < comparison->count; i++)
        if (fails_gate(comparison->cells[i].change, fail_on_inconclusive))
            return false;
    return true;
}

const char *comparison_headline(struct pool *pool, const struct compare_request *request,
                                const struct comparison *comparison)
{
    const size_t *tally = comparison->tally;
    const char *otherwise =
        tally[CHANGE_INCONCLUSIVE] == comparison->count ? "decides nothing" : "passes";
    struct strings counts = {0};

    for (size_t c = 0; c < CHANGE_COUNT; c++)
        if (tally[c])
            strings_add(pool, &counts, text_format(pool, "%zu %s", tally[c], change_names[c]));
    return text_format(pool, "The gate %s at a margin of %g%%: %s",
                       comparison_passes(comparison, request->is_strict) ? otherwise : "fails",
                       100 * request->margin, strings_join(pool, &counts, ", "));
}

static struct table *data_of(struct pool *pool, const struct comparison *comparison)
{
    struct table *table = table_new(
        pool, "case,tenant,metric,ratio,ratio_low,ratio_high,verdict,old,new,note,better");

    FOR_EACH (cell, comparison->cells, comparison->count) {
        table_text(table, cell->case_name);
        table_text(table, cell->tenant);
        table_text(table, cell->metric);
        table_number(table, cell->ratio.value);
        table_number(table, cell->ratio.low);
        table_number(table, cell->ratio.high);
        table_text(table, change_names[cell->change]);
        table_number(table, cell->old);
        table_number(table, cell->new);
        table_text(table, cell->note);
        table_text(table, better_names[cell->better]);
    }
    return table;
}

/* A case's name without the parts that every case has. */
static const char *short_name(struct pool *pool, const struct comparison *comparison,
                              const struct strings *common, const struct compared *cell)
{
    struct strings parts = text_split(pool, cell->case_name, '/'), kept = {0};

    for (size_t i = 0; i < parts.count; i++)
        if (strings_find(common, parts.items[i]) == NOT_FOUND)
            strings_add(pool, &kept, parts.items[i]);
    if (kept.count == 0 && comparison->count == 1)
        kept = parts;
    if (!text_equal(cell->tenant, "subject"))
        strings_add(pool, &kept, cell->tenant);
    return strings_join(pool, &kept, " ");
}

static void add_cells(struct report *report, const struct comparison *comparison,
                      bool fail_on_inconclusive)
{
    struct pool *pool = report->pool;
    struct table *table = table_new(pool, "case,metric,old,new,new / old,verdict");
    struct strings common = text_split(pool, comparison->cells[0].case_name, '/'), notes = {0},
                   directions = {0};

    for (size_t i = 0; i < comparison->count; i++)
        for (size_t p = 0; p < common.count; p++)
            common.items[p] = text_has_word(comparison->cells[i].case_name, common.items[p], "/")
                                  ? common.items[p]
                                  : "";
    FOR_EACH (cell, comparison->cells, comparison->count) {
        bool fails = fails_gate(cell->change, fail_on_inconclusive);
        const char *name = short_name(pool, comparison, &common, cell),
                   *ratio = interval_text(pool, &cell->ratio);
        enum outcome otherwise =
            cell->change == CHANGE_INCONCLUSIVE ? OUTCOME_SKIPPED : OUTCOME_PASSED;
        strings_add_once(pool, &directions, direction_text(pool, cell->metric, cell->better));
        table_text(table, name);
        table_text(table, cell->metric);
        table_rounded(table, cell->old);
        table_rounded(table, cell->new);
        table_text(table, ratio);
        table_text(table, change_names[cell->change])->strong = fails;
        if (cell->note)
            strings_add(pool, &notes,
                        text_format(pool, "%s: %s",
                                    cell->change == CHANGE_MISSING ? cell->case_name : name,
                                    cell->note));
        *PUSH(pool, report->checks, report->check_count) = (struct check){
            cell->tenant, cell->case_name,
            text_format(pool, "%s: %s, new / old = %s%s%s", change_names[cell->change],
                        cell->metric, ratio ?: "unknown", cell->note ? "; " : "", cell->note ?: ""),
            fails ? OUTCOME_FAILED : otherwise, NAN};
    }
    report_add_table(report, table);
    report_add(report, BLOCK_CAPTION,
               "%s Old and new are medians. The ratio is of geometric means, with %.4g%% Welch "
               "intervals across %s, for 95%% confidence in the gate as a whole.",
               strings_join(pool, &directions, " "), 100 * comparison->confidence,
               comparison->unit);
    report_add_items(report, NULL, &notes);
}

void report_comparison(struct pool *pool, const struct compare_request *request,
                       const struct comparison *comparison, struct report *report)
{
    bool fail_on_inconclusive = request->is_strict;
    bool passed = comparison_passes(comparison, fail_on_inconclusive);
    report_begin(pool, "cgbench compare", report);
    report_add(report, BLOCK_HEADING, "%s", comparison_headline(pool, request, comparison));
    add_cells(report, comparison, fail_on_inconclusive);
    report_add(report, BLOCK_TEXT, "%s", comparison->kernels);
    report_add_items(report, "How the hosts differ", &comparison->host_differences);
    report_add_items(report, "Warnings", &comparison->warnings);
    report->data = data_of(pool, comparison);
    report_set_flag(report, "passed", passed);
    report_set_number(report, "margin", request->margin);
    report_set_number(report, "confidence", comparison->confidence);
    report_set_table(report, "comparison", report->data);
    report_set_strings(report, "host_differences", &comparison->host_differences);
    report_set_strings(report, "warnings", &comparison->warnings);
}
