/* A row of bars per tenant per case. */
#include "../internal.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ROWS = 20 };
#define NOTABLE_SYS 0.05 /* of the CPU time */

struct bar_row {
    size_t case_index, tenant;
    double interest;
};

static double median_of(const struct analysis *a, const struct bar_row *row, const char *metric)
{
    return analysis_median(a, row->case_index, row->tenant,
                           name_index_find(&a->record->metric_index, metric));
}

static const char *label_of(struct pool *pool, const struct analysis *a, const struct bar_row *row,
                            const struct strings *varying)
{
    const struct record_case *c = &a->record->cases[row->case_index];

    return tenant_label(pool, a->record, c, c->tenants[row->tenant].name, varying);
}

static const char *tell_tail(struct pool *pool, const struct analysis *a, const struct bar_row *top,
                             const char *label)
{
    return text_format(pool, "The longest tail, %s ms at p99, is that of %s",
                       number_rounded(pool, median_of(a, top, "p99_ms")), label);
}

static const char *tell_sys_time(struct pool *pool, const struct analysis *a,
                                 const struct bar_row *top, const char *label)
{
    double share = median_of(a, top, "sys_s") / median_of(a, top, "cpu_s");

    return share >= NOTABLE_SYS ? text_format(pool, "%s spent %.0f%% of its CPU time in the kernel",
                                              label, 100 * share)
                                : NULL;
}

/* A sweep has a chart of its own, so there this one is drawn only when something is amiss. */
static const char *tell_share(struct pool *pool, const struct analysis *a,
                              const struct bar_row *top, const char *label)
{
    if (a->cases[top->case_index].tenants[top->tenant].has_gap)
        return text_format(pool, "%s got %s CPUs where its settings promise %s", label,
                           number_rounded(pool, median_of(a, top, "cpus_used")),
                           number_rounded(pool, median_of(a, top, "cpus_expected")));
    return record_is_grid(a->record)
               ? NULL
               : "The CPUs that each group got, beside what its settings promise";
}

static const struct bar_chart {
    enum chart_kind kind;
    const char *subject, *unit;
    /* The title, from the row that stands out. NULL: the chart would tell nothing. */
    const char *(*tell)(struct pool *pool, const struct analysis *a, const struct bar_row *top,
                        const char *label);
    /* Tenants that have `key` get a row. Of too many, those stay where it is largest, or farthest
     * from `apart_from`. */
    const char *key, *apart_from, *those_kept;
    bool foreground_only;
    struct bar_series {
        const char *metric, *name;
        int colour;
    } series[4];
} bar_charts[] = {
    {.kind = CHART_BARS,
     .subject = "Latency percentiles",
     .unit = "latency (ms)",
     .tell = tell_tail,
     .key = "p99_ms",
     .those_kept = "longest tails",
     .series = {{"p50_ms", "p50", 0},
                {"p90_ms", "p90", 1},
                {"p99_ms", "p99", 2},
                {"p999_ms", "p99.9", 3}}},
    {.kind = CHART_STACKED_BARS,
     .subject = "User against sys time",
     .unit = "CPU time (s)",
     .tell = tell_sys_time,
     .key = "sys_s",
     .those_kept = "with the most sys time",
     .foreground_only = true,
     .series = {{"user_s", "user", 0}, {"sys_s", "sys", 1}}},
    {.kind = CHART_BARS,
     .subject = "Expected against measured share",
     .unit = "CPUs",
     .tell = tell_share,
     .key = "cpus_expected",
     .apart_from = "cpus_used",
     .those_kept = "farthest apart",
     .series = {{"cpus_expected", "expected", GREY}, {"cpus_used", "measured", 0}}},
};

static int compare_interest(const void *a, const void *b)
{
    const struct bar_row *x = a, *y = b;

    if (x->interest != y->interest)
        return x->interest < y->interest ? 1 : -1;
    if (x->case_index != y->case_index)
        return x->case_index > y->case_index ? 1 : -1;
    return (x->tenant > y->tenant) - (x->tenant < y->tenant);
}

static struct bar_row *list_rows(struct pool *pool, const struct analysis *a,
                                 const struct bar_chart *spec, size_t *count)
{
    struct bar_row *rows = NULL;

    for (size_t i = 0; i < a->record->case_count; i++) {
        for (size_t t = 0; t < a->record->cases[i].tenant_count; t++) {
            struct bar_row row = {i, t, 0};
            double value = median_of(a, &row, spec->key);
            if (isnan(value) ||
                (spec->foreground_only && a->record->cases[i].tenants[t].background))
                continue;
            row.interest =
                spec->apart_from ? fabs(value - median_of(a, &row, spec->apart_from)) : value;
            *PUSH(pool, rows, *count) = row;
        }
    }
    return rows;
}

static void draw(struct report *report, const struct analysis *a, const struct bar_chart *spec)
{
    struct pool *pool = report->pool;
    struct strings varying = record_varying(pool, a->record);
    size_t count = 0;
    struct bar_row *rows = list_rows(pool, a, spec, &count);
    const struct bar_row *top = rows;

    FOR_EACH (row, rows, count)
        top = row->interest > top->interest ? row : top;
    const char *title = top ? spec->tell(pool, a, top, label_of(pool, a, top, &varying)) : NULL;
    if (!title)
        return;
    struct chart *chart = chart_new(pool, spec->kind, title, spec->unit, NULL);
    chart->subject = spec->subject;
    chart->note = spec->kind == CHART_BARS ? "Medians. Whiskers: min to max." : NULL;
    if (count > MOST_ROWS) {
        qsort(rows, count, sizeof(*rows), compare_interest);
        chart->note = text_format(pool, "The %d %s, of %zu; summary.csv has all.", MOST_ROWS,
                                  spec->those_kept, count);
        count = MOST_ROWS;
    }
    FOR_EACH (row, rows, count)
        strings_add(pool, &chart->labels, label_of(pool, a, row, &varying));
    for (size_t s = 0; s < COUNT(spec->series) && spec->series[s].metric; s++) {
        struct chart_series *series =
            chart_add_series(pool, chart, spec->series[s].name, spec->series[s].colour, false);
        size_t metric = name_index_find(&a->record->metric_index, spec->series[s].metric);
        if (metric == NOT_FOUND)
            continue;
        FOR_EACH (row, rows, count) {
            const struct spread *spread =
                &a->cases[row->case_index].tenants[row->tenant].metrics[metric];
            struct point *point =
                chart_add_point(pool, series, (double)(row - rows), spread->median);

            point->low = spec->kind == CHART_BARS ? spread->min : NAN;
            point->high = spec->kind == CHART_BARS ? spread->max : NAN;
        }
    }
    report_add_chart(report, chart);
}

void charts_add_bars(struct report *report, const struct analysis *analysis)
{
    FOR_EACH (spec, bar_charts, COUNT(bar_charts))
        draw(report, analysis, spec);
}
