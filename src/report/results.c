/* A report on saved results, part by part. */
#include "internal.h"

static void add_case_checks(struct report *report, const struct analysis *a, const char *group)
{
    for (size_t i = 0; i < a->record->case_count; i++) {
        const struct record_case *c = &a->record->cases[i];
        const struct case_summary *s = &a->cases[i];
        struct check check = {group,
                              c->name,
                              c->skipped ?: "it was not run",
                              OUTCOME_SKIPPED,
                              analysis_median(a, i, 0, METRIC_REAL_S),
                              NULL};
        if (c->trial_count) {
            check.outcome = s->bad ? OUTCOME_FAILED : OUTCOME_PASSED;
            check.message =
                text_format(report->pool, "%zu of %zu trials were ok", s->runs, c->trial_count);
        }
        *PUSH(report->pool, report->checks, report->check_count) = check;
    }
}

static void add_charts(struct report *report, const struct analysis *a)
{
    size_t before = report->count;

    report_add(report, BLOCK_CHARTS_HEADING, "Charts");
    charts_add_budgets(report, a);
    charts_add_cases(report, a);
    charts_add_bars(report, a);
    if (report->count == before + 1) /* no heading over nothing */
        report->count = before;
}

static void add_differences(struct report *report, const struct record *record)
{
    const struct writeup *writeup = &record->writeup;
    struct table *table = table_new(report->pool, ",published,here");

    for (size_t i = 0; i < writeup->published_host.count; i++) {
        table_text(table, writeup->published_host.items[i].name);
        table_text(table, writeup->published_host.items[i].value);
        table_text(table, record_fact(record, writeup->published_host.items[i].name));
    }
    if (table_rows(table) || writeup->differences.count)
        report_add(report, BLOCK_HEADING, "What differs from the publication");
    report_add_table(report, table);
    report_add_items(report, NULL, &writeup->differences);
}

static void add_host_and_method(struct report *report, const struct record *record)
{
    const struct record_start *start =
        record->start_count ? record->starts : &(struct record_start){.date = "an unknown date"};
    struct table *table = table_new(report->pool, "fact,value");

    report_add(report, BLOCK_HEADING, "Host");
    for (size_t i = 0; i < start->host.count; i++) {
        table_text(table, start->host.items[i].name);
        table_text(table, start->host.items[i].value);
    }
    report_add_table(report, table);
    for (size_t i = 0; i < start->noise.count; i++)
        report_add(report, BLOCK_ITEM, "Noise: %s.", start->noise.items[i].value);
    for (size_t i = 0; i < start->notes.count; i++)
        report_add(report, BLOCK_ITEM, "Note: %s.", start->notes.items[i]);
    report_add(report, BLOCK_HEADING, "Method");
    report_add(report, BLOCK_TEXT,
               "cgbench %s ran %zu trial%s from %s, each in fresh groups, in rounds shuffled with "
               "the seed %lld. CPU time is the group's own counter. "
               "No outlier is dropped. Ratios within the run have paired t intervals on their "
               "logarithms, at %s. To repeat it, as root:",
               record->version, record->trial_count, plural((double)record->trial_count),
               start->date, (long long)record->seed, confidence_text(record));
    report_add(report, BLOCK_CODE, "%s", record->command);
}

static void add_one(struct report *report, const struct analysis *a, bool full)
{
    const struct record *record = a->record;
    const struct writeup *writeup = &record->writeup;
    struct strings findings = findings_text(report->pool, &a->findings),
                   warnings = findings_text(report->pool, &a->warnings);

    if (full || writeup->title)
        report_add(report, BLOCK_TITLE, "%s", report->title);
    if (full && writeup->about)
        report_add(report, BLOCK_TEXT, "%s", writeup->about);
    if (record->sizings.target)
        sizing_add(report, a);
    report_add_items(report, NULL, &findings);
    panels_add(report, a);
    if (writeup->figure_count)
        figures_add(report, a, full);
    else if (!a->group_count)
        cases_add_table(report, a);
    else if (full || !a->panel_count)
        sweep_add_tables(report, a);
    directions_add(report, a);
    if (writeup->claim_count)
        claims_add(report, a, full);
    profiles_add(report, a, full);
    report_add_items(report, "Warnings", &warnings);
    if (full && !writeup->figure_count)
        add_charts(report, a);
    add_differences(report, record);
    if (full)
        add_host_and_method(report, record);
    if (writeup->credit)
        report_add(report, BLOCK_TEXT, "Credit: %s", writeup->credit);

    report->data = summary_table(report->pool, a);
    report_set_text(report, "name", record->name);
    report_set_text(report, "command", record->command);
    report_set_number(report, "seed", (double)record->seed);
    report_set_pairs(report, "host",
                     record->start_count ? &record->starts[0].host : &(struct pairs){0});
    report_set_strings(report, "findings", &findings);
    report_set_strings(report, "warnings", &warnings);
    sweep_set_rankings(report, a);
    report_set_table(report, "summary", report->data);
    report_set_table(report, "claims", claims_table(report->pool, a));
}

void report_results(struct pool *pool, const struct analysis *analyses, size_t count, bool full,
                    struct report *report)
{
    const struct record *record = analyses->record;

    report_begin(pool, record->writeup.title ?: text_format(pool, "cgbench: %s", record->name),
                 report);
    report->analyses = analyses;
    report->analysis_count = count;
    for (size_t i = 0; i < count; i++)
        add_case_checks(report, &analyses[i],
                        count > 1 ? host_label(pool, analyses, count, i) : record->name);
    if (count == 1)
        add_one(report, analyses, full);
    else
        fleet_add(report, analyses, count);
}
