/* The files beside the record. */
#include "cgbench/result.h"

#include <ctype.h>
#include <stdio.h>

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

static bool write_tables(const struct result *result, const struct report *report,
                         struct folder *folder, struct error *err)
{
    static const struct {
        const char *name;
        enum metric metric;
    } pivots[] = {
        {"real.csv", METRIC_REAL_S}, {"user.csv", METRIC_USER_S}, {"sys.csv", METRIC_SYS_S}};
    const struct analysis *analysis = &result->analysis;
    struct pool *pool = analysis->pool;
    const struct record *record = analysis->record;
    bool sampled = false;
    FILE *out = NULL;

    if (!WRITE_FILE("trials.csv", write_trials(out, record)) ||
        !folder_write_report(folder, "summary.csv", &csv_format, report, err) ||
        !WRITE_FILE("contrasts.csv", csv_write_table(out, report->contrasts, true)))
        return false;
    for (size_t i = 0; result->sweep.group_count && i < COUNT(pivots); i++)
        if (!WRITE_FILE(
                pivots[i].name,
                csv_write_table(out, sweep_pivot(pool, &result->sweep, pivots[i].metric), true)))
            return false;
    if (record_last_start(record)->profiled &&
        !WRITE_FILE("profile.csv", csv_write_table(out, profile_table(pool, analysis), true)))
        return false;
    for (size_t i = 0; i < record->trial_count; i++)
        sampled = sampled || record->trials[i].timeline.count > 0;
    return !sampled || WRITE_FILE("timeline.csv", timeline_write(out, record));
}

/* The words of a heading, as a name that no earlier table has. */
static const char *name_table(struct pool *pool, const char *heading, struct strings *taken)
{
    enum { LONGEST = 70 };
    char *plain = NEW(pool, char, LONGEST + 2);
    size_t length = 0;

    for (const char *c = heading; *c && length < LONGEST; c++) {
        if (isascii(*c) && isalnum((unsigned char)*c))
            plain[length++] = (char)tolower((unsigned char)*c);
        else if (length && plain[length - 1] != '-' && *c != '\'')
            plain[length++] = '-';
    }
    plain[length - (length && plain[length - 1] == '-')] = '\0';
    const char *stem = *plain ? plain : "table", *name = stem;

    for (int n = 2; strings_find(taken, name) != NOT_FOUND; n++)
        name = text_format(pool, "%s-%d", stem, n);
    strings_add(pool, taken, name);
    return name;
}

static bool write_article_tables(const struct report *report, struct folder *folder,
                                 struct error *err)
{
    struct pool *pool = report->pool;
    struct strings taken = {0};
    const char *heading = "";
    FILE *out = NULL;

    FOR_EACH (block, report->blocks, report->count) {
        heading = block->kind == BLOCK_HEADING ? block->text : heading;
        if (block->kind != BLOCK_TABLE || block->is_advice)
            continue;
        const char *name = name_table(pool, heading, &taken);

        if (!WRITE_FILE(text_format(pool, TABLES_FOLDER "/%s.csv", name),
                        csv_write_table(out, block->table, true)) ||
            !WRITE_FILE(text_format(pool, TABLES_FOLDER "/%s.md", name),
                        markdown_write_table(out, block->table)))
            return false;
    }
    return true;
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
    return folder_write_report(folder, "article.md", &markdown_format, report, err) &&
           write_article_tables(report, folder, err);
}

bool result_write_folder(const struct result *result, struct folder *folder, struct error *err)
{
    const struct record *record = result->analysis.record;
    struct report report;

    result_report(result, true, &report);
    bool ok = write_tables(result, &report, folder, err) &&
              folder_write_report(folder, "report.html", &html_format, &report, err);

    report_free(&report);
    if (!ok || !(record->writeup.figure_count || record->question.goal == GOAL_RANK))
        return ok;
    result_article(result, &report);
    ok = write_article(&report, folder, err);
    report_free(&report);
    return ok;
}
