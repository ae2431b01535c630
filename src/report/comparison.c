#include "internal.h"

const char *comparison_headline(struct pool *pool, const struct compare_request *request,
                                const struct comparison *comparison)
{
    const size_t *tally = comparison->tally;
    const char *otherwise = comparison->open == comparison->count ? "decides nothing" : "passes";
    struct strings counts = {0};

    for (size_t c = 0; c < CHANGE_COUNT; c++) {
        size_t cleared = c == CHANGE_INCONCLUSIVE ? tally[c] - comparison->open : 0;
        if (cleared)
            strings_add(pool, &counts, text_format(pool, "%zu no worse", cleared));
        if (tally[c] > cleared)
            strings_add(pool, &counts,
                        text_format(pool, "%zu %s", tally[c] - cleared, change_names[c]));
    }
    return text_format(pool, "The gate %s at a margin of %g%%: %s",
                       comparison->passes ? otherwise : "fails", 100 * request->margin,
                       strings_join(pool, &counts, ", "));
}

/* What a gate asks: was it a regression? */
static const char *regression_of(const struct compared *cell)
{
    if (cell->change == CHANGE_REGRESSED || cell->change == CHANGE_MISSING)
        return change_names[cell->change];
    return cell->is_ruled_out ? "ruled out" : "too noisy";
}

static const char *outcome_of(const struct comparison *c)
{
    if (c->tally[CHANGE_REGRESSED] || c->tally[CHANGE_MISSING])
        return change_names[c->tally[CHANGE_REGRESSED] ? CHANGE_REGRESSED : CHANGE_MISSING];
    return c->open ? "too noisy" : "ruled out";
}

static struct table *data_of(struct pool *pool, const struct comparison *comparison)
{
    struct table *table = table_new(
        pool,
        "case,tenant,metric,ratio,ratio_low,ratio_high,verdict,old,new,note,better,regression");

    FOR_EACH (cell, comparison->cells, comparison->count) {
        table_text(table, cell->c->name);
        table_text(table, cell->tenant);
        table_text(table, cell->metric);
        table_interval(table, &cell->ratio);
        table_text(table, change_names[cell->change]);
        table_number(table, cell->old);
        table_number(table, cell->new);
        table_text(table, finding_text(pool, &cell->note));
        table_text(table, better_names[cell->better]);
        table_text(table, regression_of(cell));
    }
    return table;
}

/* A case's parameters without those that every case has, which are in `common`. */
static const char *short_name(struct pool *pool, const struct pairs *common,
                              const struct compared *cell, bool is_only)
{
    struct strings kept = {0};

    FOR_EACH (p, cell->c->parameters.items, cell->c->parameters.count)
        if (is_only || !pairs_get(common, p->name))
            strings_add(pool, &kept, text_format(pool, "%s=%s", p->name, p->value));
    if (kept.count == 0 && is_only)
        strings_add(pool, &kept, cell->c->name);
    if (!cell->c->budget ||
        record_find_tenant(cell->c, cell->tenant) != cell->c->roles[ROLE_MEASURED])
        strings_add(pool, &kept, cell->tenant);
    return strings_join(pool, &kept, " ");
}

static void add_cells(struct report *report, const struct comparison *comparison,
                      bool is_sequential)
{
    struct pool *pool = report->pool;
    struct table *table = table_new(pool, "case,metric,old,new,new / old,verdict,regression");
    struct pairs common = pairs_copy(pool, &comparison->cells->c->parameters);
    struct strings notes = {0}, directions = {0};

    FOR_EACH (cell, comparison->cells, comparison->count)
        FOR_EACH (p, common.items, common.count)
            p->value =
                text_equal(p->value, pairs_get(&cell->c->parameters, p->name)) ? p->value : NULL;
    FOR_EACH (cell, comparison->cells, comparison->count) {
        const char *name = short_name(pool, &common, cell, comparison->count == 1),
                   *ratio = interval_text(pool, &cell->ratio),
                   *note = finding_text(pool, &cell->note);
        enum outcome otherwise = cell->change == CHANGE_INCONCLUSIVE && !cell->is_ruled_out
                                     ? OUTCOME_SKIPPED
                                     : OUTCOME_PASSED;
        strings_add_once(pool, &directions, direction_text(pool, cell->metric, cell->better));
        table_text(table, name);
        table_text(table, cell->metric);
        table_rounded(table, cell->old);
        table_rounded(table, cell->new);
        table_text(table, ratio);
        table_text(table, change_names[cell->change])->strong = cell->fails;
        table_text(table, regression_of(cell));
        if (note && cell->note.kind != NOTE_RULED_OUT)
            strings_add(pool, &notes,
                        text_format(pool, "%s: %s",
                                    cell->change == CHANGE_MISSING ? cell->c->name : name, note));
        *PUSH(pool, report->checks, report->check_count) = (struct check){
            cell->tenant,
            cell->c->name,
            text_join(pool,
                      text_format(pool, "%s: %s, new / old = %s", change_names[cell->change],
                                  cell->metric, ratio ?: "unknown"),
                      "; ", note),
            cell->fails ? OUTCOME_FAILED : otherwise,
            NAN,
            regression_of(cell)};
    }
    report_add_table(report, table);
    report_add(report, BLOCK_CAPTION,
               "%s Old and new are medians. The ratio is of geometric means, with %s Welch "
               "intervals across %s, for 95%% confidence in the gate as a whole.",
               strings_join(pool, &directions, " "),
               is_sequential ? "sequential"
                             : text_format(pool, "%.4g%%", 100 * comparison->confidence),
               comparison->unit);
    report_add_items(report, NULL, &notes);
}

void report_add_gate(struct report *report, const struct compare_request *request,
                     const struct comparison *comparison)
{
    report_add(report, BLOCK_HEADING, "%s", comparison_headline(report->pool, request, comparison));
    add_cells(report, comparison,
              request->new.count == 1 && record_last_start(request->new.records)->against);
    report_set_flag(report, "passed", comparison->passes);
    report_set_text(report, "regression", outcome_of(comparison));
    report_set_table(report, "comparison", data_of(report->pool, comparison));
}

void report_comparison(struct pool *pool, const struct compare_request *request,
                       const struct comparison *comparison, struct report *report)
{
    struct strings warnings = findings_text(pool, &comparison->warnings), hosts = {0};
    const struct fact_change *kernel = &comparison->kernel;

    FOR_EACH (change, comparison->host_changes, comparison->host_change_count)
        strings_add(pool, &hosts,
                    text_format(pool, "%s: %s, now %s", change->name, change->old, change->new));
    report_begin(pool, "cgbench compare", report);
    report_add_gate(report, request, comparison);
    if (text_equal(kernel->old, kernel->new))
        report_add(report, BLOCK_TEXT, "Both sides ran on the kernel %s%s.", kernel->old,
                   comparison->same_boot ? ", in the same boot" : "");
    else
        report_add(report, BLOCK_TEXT, "The kernel was %s, and is now %s.", kernel->old,
                   kernel->new);
    report_add_items(report, "How the hosts differ", &hosts);
    report_add_items(report, "Warnings", &warnings);

    report->data = data_of(pool, comparison);
    report_set_number(report, "margin", request->margin);
    report_set_number(report, "confidence", comparison->confidence);
    report_set_strings(report, "host_differences", &hosts);
    report_set_strings(report, "warnings", &warnings);
}
