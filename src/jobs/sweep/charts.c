/* A sweep's metric against its budgets. */
#include "internal.h"

#include <math.h>

enum { MOST_CHARTS = 12 };

static void add_spread(struct pool *pool, struct chart_series *series, double x,
                       const struct tenant_summary *s, size_t metric)
{
    struct point *point = chart_add_point(pool, series, x, s->metrics[metric].median);

    point->low = s->metric == metric ? s->mean.low : NAN;
    point->high = s->mean.high;
}

/* The least CPU time that the work was seen to need, spread over each budget. */
static void add_ideal(struct pool *pool, const struct analysis *a, const struct sweep_group *group,
                      struct chart *chart)
{
    struct chart_series *ideal = chart_add_series(pool, chart, "ideal", GREY, true);
    double work = NAN;

    for (size_t r = 0; r < group->row_count; r++)
        for (int m = 0; m < MECHANISMS; m++)
            work = fmin(work, analysis_median(a, group->rows[r].cells[m].case_index,
                                              group->rows[r].cells[m].subject, METRIC_CPU_S));
    for (int i = 0; i <= 24; i++) {
        double first = number_or_nan(group->rows[0].cpus),
               cpus = first *
                      pow(number_or_nan(group->rows[group->row_count - 1].cpus) / first, i / 24.0);
        chart_add_point(pool, ideal, cpus, work / cpus);
    }
    chart->note = "Medians; 95% intervals of the mean. Ideal: the least CPU time, over the budget.";
}

/* For a sweep of one budget. */
static struct chart *modes_chart(struct pool *pool, const struct analysis *a,
                                 const struct sweep_group *group)
{
    struct chart *chart = chart_new(pool, CHART_BARS, group_title(pool, a->record, group),
                                    metric_title(pool, a->record, group->metric), NULL);
    struct chart_series *series = chart_add_series(pool, chart, "median", 0, false);

    chart->note = "Medians, with 95% intervals of the mean.";
    for (int m = 0; m < MECHANISMS; m++) {
        const struct sweep_cell *cell = &group->rows->cells[m];

        if (cell->case_index == NOT_FOUND)
            continue;
        add_spread(pool, series, (double)chart->labels.count,
                   &a->cases[cell->case_index].tenants[cell->subject], group->metric);
        strings_add(pool, &chart->labels, mechanism_names[m]);
    }
    return chart->labels.count > 1 ? chart : NULL;
}

static struct chart *budget_chart(struct pool *pool, const struct analysis *a,
                                  const struct sweep_group *group)
{
    struct chart *chart = chart_new(pool, CHART_LINES, group_title(pool, a->record, group),
                                    "budget (CPUs)", metric_title(pool, a->record, group->metric));

    chart->log_x = chart->log_y = true;
    chart->note = "Medians, with 95% intervals of the mean.";
    if (group->metric == METRIC_REAL_S && !a->record->question.roles[ROLE_LOAD])
        add_ideal(pool, a, group, chart);
    for (int m = 0; m < MECHANISMS; m++) {
        struct chart_series *series = chart_add_series(pool, chart, mechanism_names[m], m, false);
        FOR_EACH (row, group->rows, group->row_count)
            if (row->cells[m].case_index != NOT_FOUND)
                add_spread(pool, series, number_or_nan(row->cpus),
                           &a->cases[row->cells[m].case_index].tenants[row->cells[m].subject],
                           group->metric);
    }
    return chart;
}

/* The row that the page opens with; or NULL. */
static const struct sweep_row *opening_row(const struct sweep_answer *s)
{
    const struct sweep_group *group = only_group(s);
    const struct sweep_row *row = group ? main_row(group) : NULL;

    return row && group_has_factors(group, row->ranking->estimates->c) ? row : NULL;
}

void sweep_add_opening_chart(struct report *report, const struct sweep_answer *s)
{
    struct pool *pool = report->pool;
    const struct analysis *a = s->analysis;
    const struct sweep_row *row = opening_row(s);
    const struct record_case *cases[2 * MECHANISMS];
    size_t count = 0;
    double most_cpus = 1;

    if (!row)
        return;
    FOR_EACH (cell, row->cells, MECHANISMS) {
        if (cell->case_index == NOT_FOUND)
            continue;
        const struct record_case *busy = &s->record->cases[cell->case_index];

        if (idle_twin(s->record, busy))
            cases[count++] = idle_twin(s->record, busy);
        cases[count++] = busy;
    }
    FOR_EACH (c, cases, count)
        most_cpus = fmax(most_cpus, row_median(a, row, *c, METRIC_CPUS_USED));
    struct chart *chart = chart_new(
        pool, CHART_STACKED_BARS,
        text_capitalized(
            pool,
            first_deployed(s) /* then the answer is whether to change */ ? standings_text(
                                                                               pool, s->record,
                                                                               only_group(s))
                                                                         : advice_text(
                                                                               pool, s->record,
                                                                               only_group(s))),
        "time (s)", NULL);

    chart->subject = group_title(pool, s->record, only_group(s));
    chart_add_series(pool, chart, "on a CPU", 0, false);
    chart_add_series(pool, chart, "waiting, throttled or asleep", 1, false);
    FOR_EACH (c, cases, count) {
        double real_s = row_median(a, row, *c, METRIC_REAL_S),
               running_s = real_s * row_median(a, row, *c, METRIC_CPUS_USED) / most_cpus;

        chart_add_point(pool, &chart->series[0], (double)(c - cases), running_s);
        chart_add_point(pool, &chart->series[1], (double)(c - cases), real_s - running_s);
        strings_add(
            pool, &chart->labels,
            text_format(pool, "%s, %s", mode_words[(*c)->mechanism].label,
                        (*c)->is_alone ? "on an idle host" : beside_text(pool, s->record, *c)));
    }
    chart->note = text_format(
        pool,
        "Medians at %s%s. On a CPU: its CPU time, spread over the %.1f CPUs that it was seen to "
        "use.",
        budget_text(pool, row->ranking->estimates->c),
        row_last_round(s->record, row) ? ", of the rounds in which it also ran alone" : "",
        most_cpus);
    report_add_chart(report, chart);
}

void sweep_add_charts(struct report *report, const struct sweep_answer *s)
{
    const struct analysis *analysis = s->analysis;
    struct pool *pool = report->pool;
    size_t drawn = 0;

    if (analysis->record->sizings.target) /* a search has drawn its own */
        return;
    FOR_EACH (group, s->groups, s->group_count) {
        /* Alone, a weight borrows every CPU and always wins. Those groups are not shown. */
        if (!group->is_shown || group->metric == NOT_FOUND || group->row_count == 0 ||
            drawn == MOST_CHARTS || (group->row_count == 1 && opening_row(s)))
            continue;
        struct chart *chart = group->row_count > 1 ? budget_chart(pool, analysis, group)
                                                   : modes_chart(pool, analysis, group);
        const char *standings = standings_text(pool, analysis->record, group);

        if (!chart)
            continue;
        if (*standings) {
            chart->subject = chart->title;
            chart->title = standings;
        }
        report_add_chart(report, chart);
        drawn++;
    }
}
