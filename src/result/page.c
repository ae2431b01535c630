/* The order of the parts of a report. Each part is a job's, or one of src/summary. */
#include "cgbench/result.h"

static void add_legends(struct report *report, const struct result *r)
{
    size_t first = report->count;

    directions_add(report, &r->analysis);
    if (r->race.count) /* its table says which way is better */
        report->count = first;
    if (!r->size.winner) /* which tells of its own start */
        warming_add(report, &r->analysis);
    load_add(report, &r->analysis);
}

static void add_charts(struct report *report, const struct result *r)
{
    const struct analysis *a = &r->analysis;
    size_t before = report->count;

    report_add(report, BLOCK_CHARTS_HEADING, "Charts");
    race_add_charts(report, &r->race);
    sweep_add_charts(report, &r->sweep);
    charts_add_cases(report, a);
    charts_add_bars(report, a);
    if (report->count == before + 1) /* no heading over nothing */
        report->count = before;
}

static void add_tables(struct report *report, const struct result *r, bool full)
{
    const struct analysis *a = &r->analysis;
    if (analysis_effect_leads(a))
        effects_add(report, a);
    if (!a->record->writeup.figure_count)
        sweep_add_panels(report, &r->sweep);
    if (a->record->writeup.figure_count)
        study_add_figures(report, &r->study, full);
    else if (r->race.count)
        race_add_table(report, &r->race);
    else if (r->tried.count)
        try_add_table(report, &r->tried);
    else if (!r->sweep.group_count)
        cases_add_table(report, a);
    else if (full || !r->sweep.panel_count)
        sweep_add_tables(report, &r->sweep, full);
    if (!analysis_effect_leads(a))
        effects_add(report, a);
}

/* The question, the set-up, published beside measured, the conclusions, and how to repeat it. */
static void add_article(struct report *report, const struct result *r)
{
    const struct analysis *a = &r->analysis;
    const struct writeup *writeup = &a->record->writeup;
    struct strings caveats = {0};
    struct findings untold = {.pool = report->pool};

    report->is_article = true;
    report_add_answer(report, &r->findings);
    sweep_add_opening_chart(report, &r->sweep);
    study_add_conclusions(report, &r->study);
    if (writeup->about) {
        report_add(report, BLOCK_HEADING, "The question");
        report_add(report, BLOCK_TEXT, "%s", writeup->about);
    }
    if (writeup->credit)
        report_add(report, BLOCK_TEXT, "Credit: %s", writeup->credit);
    setup_add(report, a);
    add_tables(report, r, true);
    add_legends(report, r);
    if (!writeup->figure_count) {
        sweep_add_times(report, &r->sweep);
        add_charts(report, r);
    }
    if (writeup->claim_count)
        study_add_claims(report, &r->study, true);
    profiles_add(report, a, true);
    FOR_EACH (warning, r->warnings.items, r->warnings.count) {
        if (warning->for_readers)
            strings_add_once(report->pool, &caveats, warning->for_readers);
        else
            findings_copy(&untold, warning);
    }
    report_add_items(report, "Limits of this run", &caveats);
    if (!writeup->claim_count) /* whose list has said it all */
        report_add_more(report, &r->findings);
    report_add_warnings(report, &untold);
    report_set_findings(report, "warning", &r->warnings);
    size_t first = report->count;
    host_add(report, a->record);
    FOR_EACH (block, report->blocks + first, report->count - first)
        block->is_advice = true;
}

static void add_results(struct report *report, const struct result *r, bool full)
{
    const struct analysis *a = &r->analysis;
    const struct writeup *writeup = &a->record->writeup;

    report_add_answer(report, &r->findings);
    sweep_add_opening_chart(report, &r->sweep);
    sweep_add_settings(report, &r->sweep);
    if (r->tried.count)
        try_add_settings(report, &r->tried);
    if (a->record->sizings.target)
        size_add(report, &r->size);
    if (writeup->claim_count)
        study_add_claims(report, &r->study, full);
    add_tables(report, r, full);
    add_legends(report, r);
    profiles_add(report, a, full);
    report_add_more(report, &r->findings);
    report_add_warnings(report, &r->warnings);
}

static void add_background(struct report *report, const struct result *r)
{
    const struct writeup *writeup = &r->analysis.record->writeup;

    add_charts(report, r);
    if (writeup->about)
        report_add(report, BLOCK_TEXT, "%s", writeup->about);
    host_add(report, r->analysis.record);
    setup_add(report, &r->analysis);
    if (writeup->credit)
        report_add(report, BLOCK_TEXT, "Credit: %s", writeup->credit);
}

static void set_keys(struct report *report, const struct result *r)
{
    const struct record *record = r->analysis.record;

    report->data = summary_table(report->pool, &r->analysis);
    report_set_text(report, "name", record->name);
    report_set_text(report, "command", record->command);
    report_set_number(report, "seed", (double)record->seed);
    report_set_pairs(report, "host",
                     record->start_count ? &record->starts[0].host : &(struct pairs){0});
    report_add_contrasts(report, &r->analysis.inquiries);
    sweep_set_keys(report, &r->sweep);
    if (r->tried.count)
        try_set_keys(report, &r->tried);
    report_set_table(report, "claims", study_claims_table(report->pool, &r->study));
}

const char *result_title(struct pool *pool, const struct record *record)
{
    return record->writeup.title ?: text_format(pool, "cgbench: %s", record->name);
}

void result_report(const struct result *r, bool full, struct report *report)
{
    const struct analysis *a = &r->analysis;
    bool is_article = full && a->record->writeup.figure_count;

    report_begin(a->pool, result_title(a->pool, a->record), report);
    if (r->race.count)
        race_set_keys(report, &r->race);
    else
        cases_add_checks(report, a, a->record->name);
    report_add_benchmarks(report, a, NULL);
    report_add_title(report);
    if (is_article)
        add_article(report, r);
    else
        add_results(report, r, full);
    size_t first = report->count;

    if (full && !is_article)
        add_background(report, r);
    repeat_add(report, a->record);
    report_make_details(report, first);
    set_keys(report, r);
    if (r->gate)
        gate_add(report, r->gate);
    report_set_table(report, "summary", report->data);
}

void result_article(const struct result *r, struct report *report)
{
    const struct record *record = r->analysis.record;

    report_begin(r->analysis.pool,
                 record->writeup.title ?: "Limit, weight or pin? A measurement with cgbench",
                 report);
    report_add_title(report);
    add_article(report, r);
    if (r->gate)
        gate_add(report, r->gate);
    repeat_add(report, record);
}

void result_report_size(const struct result *r, struct report *report)
{
    report_begin(r->analysis.pool, "cgbench size", report);
    report_add_contrasts(report, &r->analysis.inquiries);
    size_add(report, &r->size);
    add_legends(report, r);
    report_add_warnings(report, &r->warnings);
}
