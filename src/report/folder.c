/* The files beside the record. */
#include "internal.h"

static void write_trials(FILE *out, const struct record *record)
{
    SCRATCH_POOL(pool);
    const struct table *header = trials_table(&pool, record);

    csv_write_table(out, header, true);
    for (size_t i = 0; i < record->trial_count; i++) {
        SCRATCH_POOL(scratch);
        struct table rows = {.pool = &scratch, .columns = header->columns};
        trials_add_rows(&rows, record, &record->trials[i], false);
        csv_write_table(out, &rows, false);
    }
}

/* Runs `statement` with `out` open on a file that appears only when it is whole. */
#define WRITE_FILE(name, statement)                                                                \
    ((out = folder_begin(folder, name, err)) &&                                                    \
     ((statement), folder_commit(folder, name, out, err)))

static bool write_tables(struct pool *pool, const struct analysis *analysis,
                         const struct report *report, struct folder *folder, struct error *err)
{
    static const struct {
        const char *name;
        enum metric metric;
    } pivots[] = {
        {"real.csv", METRIC_REAL_S}, {"user.csv", METRIC_USER_S}, {"sys.csv", METRIC_SYS_S}};
    const struct record *record = analysis->record;
    bool sampled = false;
    FILE *out = NULL;

    if (!WRITE_FILE("trials.csv", write_trials(out, record)) ||
        !WRITE_FILE("summary.csv", csv_format.write(out, report)) ||
        !WRITE_FILE("contrasts.csv", csv_write_table(out, report->contrasts, true)))
        return false;
    for (size_t i = 0; analysis->group_count && i < COUNT(pivots); i++)
        if (!WRITE_FILE(pivots[i].name,
                        csv_write_table(out, pivot_table(pool, analysis, pivots[i].metric), true)))
            return false;
    if (record_last_start(record)->profiled &&
        !WRITE_FILE("profile.csv", csv_write_table(out, profile_table(pool, analysis), true)))
        return false;
    for (size_t i = 0; i < record->trial_count; i++)
        sampled = sampled || record->trials[i].timeline.count > 0;
    return !sampled || WRITE_FILE("timeline.csv", timeline_write(out, record));
}

static bool write_article(struct report *report, struct folder *folder, struct error *err)
{
    size_t charts = 0;
    FILE *out = NULL;

    report->links_charts = true;
    for (size_t i = 0; i < report->count; i++) {
        const char *name = report->blocks[i].kind == BLOCK_CHART
                               ? text_format(report->pool, "chart-%zu.svg", ++charts)
                               : NULL;
        if (name && !WRITE_FILE(name, svg_write_chart(out, report->blocks[i].chart, 0, true)))
            return false;
    }
    return WRITE_FILE("article.md", markdown_format.write(out, report));
}

bool report_write_observed(struct pool *pool, const struct node *node, struct folder *folder,
                           struct error *err)
{
    struct report report;
    FILE *out = NULL;

    report_node(pool, node, true, &report);
    bool ok = WRITE_FILE("summary.csv", csv_format.write(out, &report)) &&
              WRITE_FILE("report.html", html_format.write(out, &report));
    report_free(&report);
    return ok;
}

bool report_write_folder(struct pool *pool, const struct analysis *analysis,
                         const struct comparison *gate, struct folder *folder, struct error *err)
{
    struct report report;
    FILE *out = NULL;

    report_results(pool, analysis, 1, true, &report);
    if (gate)
        report_add_gate(&report, gate);
    bool ok = write_tables(pool, analysis, &report, folder, err) &&
              WRITE_FILE("report.html", html_format.write(out, &report));
    report_free(&report);
    if (!ok ||
        !(analysis->record->writeup.figure_count || analysis->record->question.goal == GOAL_RANK))
        return ok;
    report_article(pool, analysis, &report);
    if (gate)
        report_add_gate(&report, gate);
    ok = write_article(&report, folder, err);
    report_free(&report);
    return ok;
}
