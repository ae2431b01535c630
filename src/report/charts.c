/* The charts of any result. */
#include "internal.h"

enum {
    MOST_BARS = 20,
    MOST_SWEEP_CHARTS = 12,
    MOST_CASE_CHARTS = 4,
    MOST_TRACKS = 6,
    MOST_POINTS = 600
};

static void add_spread(struct pool *pool, struct chart_series *series, double x,
                       const struct spread *spread)
{
    struct point *point = chart_add_point(pool, series, x, spread->median);
    point->low = spread->min;
    point->high = spread->max;
}

/* The least CPU time that the work was seen to need, spread over each budget. */
static void add_ideal(struct pool *pool, const struct analysis *a, const struct sweep_group *group,
                      struct chart *chart)
{
    struct chart_series *ideal = chart_add_series(pool, chart, "ideal", -1, true);
    double work = NAN;

    for (size_t r = 0; r < group->row_count; r++)
        for (int m = 0; m < SWEEP_MODES; m++)
            work = fmin(work, analysis_median(a, group->rows[r].cells[m].case_index,
                                              group->rows[r].cells[m].subject, METRIC_CPU_S));
    for (int i = 0; i <= 24; i++) {
        double first = number_or_nan(group->rows[0].cpus),
               cpus = first *
                      pow(number_or_nan(group->rows[group->row_count - 1].cpus) / first, i / 24.0);
        chart_add_point(pool, ideal, cpus, work / cpus);
    }
    chart->note = "Whiskers: min to max. Ideal: the least CPU time seen, over the budget.";
}

static struct chart *budget_chart(struct pool *pool, const struct analysis *a,
                                  const struct sweep_group *group)
{
    struct chart *chart = chart_new(pool, CHART_LINES, group_title(pool, group), "budget (CPUs)",
                                    metric_title(a->record->metrics.items[group->metric]));

    chart->log_x = chart->log_y = true;
    chart->note = "Whiskers: min to max.";
    if (group->metric == METRIC_REAL_S)
        add_ideal(pool, a, group, chart);
    for (int m = 0; m < SWEEP_MODES; m++) {
        struct chart_series *series = chart_add_series(pool, chart, sweep_modes[m], m, false);
        FOR_EACH (row, group->rows, group->row_count)
            if (row->cells[m].case_index != NOT_FOUND)
                add_spread(pool, series, number_or_nan(row->cpus),
                           &a->cases[row->cells[m].case_index]
                                .tenants[row->cells[m].subject]
                                .metrics[group->metric]);
    }
    return chart;
}

struct bar {
    size_t case_index, tenant;
    double interest;
};

static int compare_interest(const void *a, const void *b)
{
    const struct bar *x = a, *y = b;
    return x->interest != y->interest       ? (x->interest < y->interest ? 1 : -1)
           : x->case_index != y->case_index ? (x->case_index > y->case_index ? 1 : -1)
                                            : (x->tenant > y->tenant) - (x->tenant < y->tenant);
}

struct bar_recipe {
    enum chart_kind kind;
    const char *title, *unit, *picked;
    const char *metrics[4], *names[4];
    bool foreground_only;
};

static const struct bar_recipe recipes[] = {
    {CHART_BARS,
     "Latency percentiles",
     "latency (ms)",
     "longest tails",
     {"p99_ms", "p50_ms", "p90_ms", "p999_ms"},
     {"p99", "p50", "p90", "p99.9"},
     false},
    {CHART_STACKED_BARS,
     "User against sys time",
     "CPU time (s)",
     "with the most sys time",
     {"sys_s", "user_s"},
     {"sys", "user"},
     true},
    {CHART_BARS,
     "Expected against measured share",
     "CPUs",
     "farthest apart",
     {"cpus_expected", "cpus_used"},
     {"expected", "measured"},
     false},
};

/* The first metric of a recipe decides which tenants have a bar and, if there are too many, which
 * stay. */
static struct bar *choose_bars(struct pool *pool, const struct analysis *a,
                               const struct bar_recipe *recipe, size_t *count)
{
    size_t first = name_index_find(&a->record->metric_index, recipe->metrics[0]);
    struct bar *bars = NULL;

    for (size_t i = 0; i < a->record->case_count; i++) {
        for (size_t t = 0; t < a->record->cases[i].tenant_count; t++) {
            double value = analysis_median(a, i, t, first);
            if (!isnan(value) &&
                !(recipe->foreground_only && a->record->cases[i].tenants[t].background))
                *PUSH(pool, bars, *count) =
                    (struct bar){i, t,
                                 first == METRIC_CPUS_EXPECTED
                                     ? fabs(value - analysis_median(a, i, t, METRIC_CPUS_USED))
                                     : value};
        }
    }
    if (*count > MOST_BARS)
        qsort(bars, *count, sizeof(*bars), compare_interest);
    return bars;
}

static struct chart *bar_chart(struct pool *pool, const struct analysis *a,
                               const struct bar_recipe *recipe)
{
    static const size_t drawing_order[][4] = {{1, 0}, {0, 1}, {1, 2, 0, 3}};
    const size_t *order = drawing_order[recipe->metrics[2] ? 2 : recipe->kind == CHART_BARS];
    struct chart *chart = chart_new(pool, recipe->kind, recipe->title, recipe->unit, NULL);
    struct strings varying = varying_parameters(pool, a->record);
    size_t count = 0;
    const struct bar *bars = choose_bars(pool, a, recipe, &count);

    if (count > MOST_BARS)
        chart->note = text_format(pool, "The %d %s, of %zu; summary.csv has all.", MOST_BARS,
                                  recipe->picked, count);
    for (size_t i = 0; i < count && i < MOST_BARS; i++) {
        const struct record_case *c = &a->record->cases[bars[i].case_index];
        strings_add(pool, &chart->labels,
                    text_format(pool, "%s%s%s", c->tenants[bars[i].tenant].name,
                                varying.count ? ": " : "", case_label(pool, c, &varying)));
    }
    for (size_t s = 0; s < COUNT(recipe->metrics) && recipe->metrics[s]; s++) {
        size_t metric = name_index_find(&a->record->metric_index, recipe->metrics[order[s]]);
        struct chart_series *series =
            chart_add_series(pool, chart, recipe->names[order[s]],
                             metric == METRIC_CPUS_EXPECTED                      ? -1
                             : recipe->kind == CHART_BARS && !recipe->metrics[2] ? 0
                                                                                 : (int)s,
                             false);
        for (size_t i = 0; i < chart->labels.count; i++)
            chart_add_point(pool, series, (double)i,
                            analysis_median(a, bars[i].case_index, bars[i].tenant, metric));
    }
    return chart;
}

static const char *case_title(struct pool *pool, const struct record *record, const char *what,
                              size_t index)
{
    struct strings varying = varying_parameters(pool, record);
    return text_format(pool, "%s%s%s", what, varying.count ? ": " : "",
                       case_label(pool, &record->cases[index], &varying));
}

static void add_timeline(struct report *report, const struct record *record, size_t index)
{
    struct pool *pool = report->pool;
    const struct timeline *timeline = &record->trials[record->cases[index].trials[0]].timeline;
    struct chart *chart = chart_new(pool, CHART_LINES, case_title(pool, record, "Timeline", index),
                                    "time (s)", "CPUs used");
    size_t stride = timeline->count / MOST_POINTS + 1;

    chart->note = "The first round. Shaded: stretches in which a throttled period ended.";
    for (size_t t = 0; t < timeline->track_count && t < MOST_TRACKS; t++) {
        const double *used = timeline->tracks[t].values[TRACK_CPUS_USED],
                     *throttled = timeline->tracks[t].values[TRACK_THROTTLED_PERIODS];
        struct chart_series *series =
            used && timeline->tracks[t].tenant
                ? chart_add_series(pool, chart, timeline->tracks[t].tenant, (int)t, false)
                : NULL;
        for (size_t i = 0; series && i + stride <= timeline->count; i += stride) {
            struct point *point =
                chart_add_point(pool, series, timeline->times[i + stride - 1],
                                series_spread((struct series){used + i, stride}).mean);
            point->marked =
                throttled && series_spread((struct series){throttled + i, stride}).max > 0;
        }
    }
    report_add_chart(report, chart);
}

void charts_add_cpu_load(struct report *report, const struct analysis *analysis, size_t case_index)
{
    struct pool *pool = report->pool;
    struct chart *chart = chart_new(pool, CHART_COLUMNS,
                                    case_title(pool, analysis->record, "Load per CPU", case_index),
                                    "CPU", "busy (%)");
    struct cpulist arena = cpulist_of(record_fact(analysis->record, "arena"));
    double *load[2] = {0};
    size_t count = analysis_cpu_load(pool, analysis->record, case_index, &load[0], &load[1]);

    for (int id = -1; chart->labels.count < count;)
        strings_add(pool, &chart->labels, text_format(pool, "%d", id = cpulist_next(&arena, id)));
    for (int s = 0; s < 2; s++) {
        struct chart_series *series = chart_add_series(pool, chart, s ? "sys" : "user", s, false);
        for (size_t i = 0; i < count; i++)
            chart_add_point(pool, series, (double)i, 100 * load[s][i]);
    }
    report_add_chart(report, chart);
}

/* A few cases, spread evenly over those that ran. */
static void add_case_charts(struct report *report, const struct analysis *a)
{
    size_t *ran = NULL, count = 0;

    for (size_t i = 0; i < a->record->case_count; i++)
        if (a->cases[i].runs > 0)
            *PUSH(report->pool, ran, count) = i;
    for (int kind = 0; kind < 2; kind++) {
        for (size_t i = 0; i < count && i < MOST_CASE_CHARTS; i++) {
            size_t index =
                ran[count <= MOST_CASE_CHARTS ? i : (2 * i + 1) * count / MOST_CASE_CHARTS / 2];
            if (kind == 0)
                add_timeline(report, a->record, index);
            else
                charts_add_cpu_load(report, a, index);
        }
    }
}

void charts_add_all(struct report *report, const struct analysis *analysis)
{
    size_t before = report->count, drawn = 0;

    report_add(report, BLOCK_CHARTS_HEADING, "Charts");
    for (int alone = 0; alone < 2; alone++)
        FOR_EACH (group, analysis->groups, analysis->group_count)
            if (group->alone == alone && group->row_count > 0 && group->metric != NOT_FOUND &&
                drawn++ < MOST_SWEEP_CHARTS)
                report_add_chart(report, budget_chart(report->pool, analysis, group));
    add_case_charts(report, analysis);
    for (size_t i = 0; i < COUNT(recipes); i++)
        report_add_chart(report, bar_chart(report->pool, analysis, &recipes[i]));
    report->count = report->count == before + 1 ? before : report->count;
}
