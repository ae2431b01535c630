/* Several results side by side: a column per host. */
#include "internal.h"

#include <sys/param.h>

enum { MOST_BARS = 24 };

static const char *folder_name(struct pool *pool, const char *path)
{
    struct strings steps = text_split(pool, path, '/');

    while (steps.count > 1 && (!*steps.items[steps.count - 1] ||
                               text_equal(steps.items[steps.count - 1], RECORD_FILE)))
        steps.count--;
    return steps.items[steps.count - 1];
}

/* Marks the names that stand twice. */
static const bool *find_twins(struct pool *pool, const struct strings *names)
{
    bool *has_twin = NEW(pool, bool, names->count);
    struct name_index seen = {0};

    for (size_t i = 0; i < names->count; i++) {
        size_t twin = name_index_find(&seen, names->items[i]);
        if (twin == NOT_FOUND)
            name_index_add(pool, &seen, names->items[i], i);
        else
            has_twin[i] = has_twin[twin] = true;
    }
    return has_twin;
}

/* The folder's own name, if that tells it from the others. */
static struct strings host_labels(struct pool *pool, const struct analysis *analyses, size_t count)
{
    struct strings names = {0}, paths = {0};

    FOR_EACH (a, analyses, count) {
        strings_add(pool, &paths, utf8_repair(pool, a->record->path));
        strings_add(pool, &names, folder_name(pool, paths.items[a - analyses]));
    }
    const bool *shares_name = find_twins(pool, &names), *shares_path = find_twins(pool, &paths);
    for (size_t i = 0; i < MIN(names.count, paths.count); i++)
        if (shares_name[i])
            names.items[i] = shares_path[i] ? text_format(pool, "%s (%zu)", paths.items[i], i + 1)
                                            : paths.items[i];
    return names;
}

static void add_hosts(struct report *report, const struct analysis *analyses,
                      const struct findings *warnings, const struct strings *labels)
{
    static const char *const facts[] = {"kernel", "cgroup", "cpus", "cpu_model"};
    struct table *table = table_new(report->pool, "host,kernel,cgroup,cpus,cpu_model,trials");

    for (size_t h = 0; h < labels->count; h++) {
        table_text(table, labels->items[h]);
        for (size_t f = 0; f < COUNT(facts); f++)
            table_text(table, record_fact(analyses[h].record, facts[f]));
        table_number(table, (double)analyses[h].record->trial_count);
    }
    report_add(report, BLOCK_HEADING, "Hosts");
    report_add_table(report, table);
    report_set_table(report, "hosts", table);
    struct findings all = {.pool = report->pool};
    for (size_t h = 0; h < labels->count; h++)
        FOR_EACH (warning, warnings[h].items, warnings[h].count)
            findings_add(&all, warning->code, warning->rank, "%s: %s", labels->items[h],
                         warning->text);
    report_add_warnings(report, &all);
}

static struct table *table_of(struct pool *pool, const struct fleet_row *rows, size_t count,
                              const struct strings *labels, const struct strings *names)
{
    bool for_people = names != NULL;
    struct table *table = table_new(pool, for_people ? "case,metric" : "case,tenant,metric");

    for (size_t h = 0; h < labels->count; h++)
        table_column(table, labels->items[h]);
    table_column(table, for_people ? "odd one out" : "odd_one_out");
    FOR_EACH (row, rows, count) {
        table_text(table, names ? names->items[row - rows] : row->subject.c->name);
        if (!for_people)
            table_text(table, row->subject.tenant);
        table_text(table, row->subject.metric);
        for (size_t h = 0; h < labels->count; h++) {
            (for_people ? table_rounded : table_number)(table, row->medians[h]);
            table->cells[table->count - 1].strong = row->odd == h;
        }
        table_text(table, row->odd < labels->count ? labels->items[row->odd] : NULL);
    }
    return table;
}

static struct chart *chart_of(struct pool *pool, const struct fleet_row *rows, size_t count,
                              const struct strings *labels, const struct strings *names)
{
    struct chart *chart = chart_new(pool, CHART_BARS,
                                    labels->count > 2 ? "No host stands clearly apart"
                                                      : "The medians of the two hosts",
                                    "median, against the first host", NULL);

    FOR_EACH (row, rows, count)
        if (row->odd < labels->count)
            chart->title =
                text_format(pool, "%s stands apart from the other hosts", labels->items[row->odd]);

    for (size_t i = 0; i < count && i < MOST_BARS; i++)
        strings_add(pool, &chart->labels,
                    text_format(pool, "%s: %s", names->items[i], rows[i].subject.metric));
    for (size_t h = 0; h < labels->count; h++) {
        struct chart_series *series =
            chart_add_series(pool, chart, labels->items[h], (int)h, false);
        for (size_t i = 0; i < chart->labels.count; i++)
            chart_add_point(pool, series, (double)i, rows[i].medians[h] / rows[i].medians[0]);
    }
    return chart;
}

static void add_faults(const struct analysis *analyses, const struct strings *labels,
                       struct findings *findings)
{
    for (size_t h = 0; h < labels->count; h++) {
        size_t good = 0, wanted = record_trials_wanted(analyses[h].record);
        FOR_EACH (c, analyses[h].cases, analyses[h].record->case_count)
            good += c->runs;
        if (good < wanted)
            findings_add(findings, "few-good-trials", RANK_LEADS,
                         "%s has only %zu good trials of %zu: the others failed or were not run.",
                         labels->items[h], good, wanted);
    }
}

static void add_odd_ones(const struct analysis *analyses, const struct strings *labels,
                         const struct fleet_row *rows, size_t count, struct findings *findings)
{
    size_t before = findings->count;

    for (size_t h = 0; h < labels->count; h++) {
        size_t odd = 0;
        FOR_EACH (row, rows, count)
            odd += row->odd == h;
        if (odd)
            findings_add(findings, "odd-one-out", RANK_LEADS,
                         "%s (kernel %s) is the odd one out in %zu of %zu rows.", labels->items[h],
                         record_fact(analyses[h].record, "kernel") ?: "unknown", odd, count);
    }
    if (findings->count == before)
        findings_add(
            findings, "no-odd-one", RANK_LEADS,
            labels->count < 3
                ? "It takes three results to have an odd one out; cgbench compare judges two."
                : "No host's figures stand clearly apart from all the others.");
}

void fleet_add(struct report *report, const struct analysis *analyses,
               const struct findings *warnings, size_t count)
{
    struct pool *pool = report->pool;
    struct record *records = NEW(pool, struct record, count);
    struct findings findings = {.pool = pool};
    struct strings labels = host_labels(pool, analyses, count),
                   varying = record_varying(pool, analyses->record);
    struct inquiries inquiries = {0};
    size_t row_count = 0;

    for (size_t h = 0; h < labels.count; h++) {
        records[h] = *analyses[h].record;
        cases_add_checks(report, &analyses[h], labels.items[h]);
        report_add_benchmarks(report, &analyses[h], labels.items[h]);
    }
    const struct fleet_row *rows = fleet_compare(pool, (struct side){records, count},
                                                 analyses->metric, &row_count, &inquiries);
    add_faults(analyses, &labels, &findings);
    add_odd_ones(analyses, &labels, rows, row_count, &findings);
    report_add(report, BLOCK_TITLE, "%s, on %zu hosts", report->title, count);
    for (size_t i = 0; i < findings.count; i++)
        report_add(report, i < MOST_UP_FRONT ? BLOCK_ANSWER : BLOCK_ITEM, "%s",
                   findings.items[i].text)
            ->showing = i < MOST_UP_FRONT ? SHOW_ALWAYS : SHOW_AS_DETAIL;
    struct strings names = {NEW(pool, const char *, row_count), row_count};
    FOR_EACH (row, rows, row_count)
        names.items[row - rows] =
            tenant_label(pool, analyses->record, row->subject.c, row->subject.tenant, &varying);
    report_add(report, BLOCK_HEADING, "Medians");
    report_add_table(report, table_of(pool, rows, row_count, &labels, &names));
    report_add(report, BLOCK_CAPTION,
               "The odd one out is over 5%% from every other host, by Welch intervals corrected "
               "for the number of rows, and farther than they are from each other.");
    directions_add(report, analyses);
    warming_add(report, analyses);
    load_add(report, analyses);
    report_add_chart(report, chart_of(pool, rows, row_count, &labels, &names));
    add_hosts(report, analyses, warnings, &labels);
    report->data = table_of(pool, rows, row_count, &labels, NULL);
    report_set_findings(report, "finding", &findings);
    report_set_table(report, "fleet", report->data);
    report_add_contrasts(report, &inquiries);
}
