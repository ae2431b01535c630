/* What happened within one case: over time, and on each CPU. */
#include "../internal.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_CASES_DRAWN = 4, MOST_TRACKS = 6, MOST_POINTS = 600 };

static const char *case_title(struct pool *pool, const struct record *record, const char *what,
                              size_t index)
{
    struct strings varying = record_varying(pool, record);
    return text_join(pool, what, ": ", case_label(pool, record, &record->cases[index], &varying));
}

static void add_timeline(struct report *report, const struct record *record, size_t index)
{
    struct pool *pool = report->pool;
    const struct timeline *timeline = &record->trials[record->cases[index].trials[0]].timeline;
    struct chart *chart = chart_new(pool, CHART_LINES, case_title(pool, record, "Timeline", index),
                                    "time (s)", "CPUs used");

    chart->note = "The first round. Shaded: stretches in which a throttled period ended.";
    for (size_t t = 0; t < timeline->track_count && t < MOST_TRACKS; t++) {
        const struct track *track = &timeline->tracks[t];
        if (!track->tenant)
            continue;
        size_t count = 0;
        const struct stretch *stretches =
            analysis_stretches(pool, timeline, track, MOST_POINTS, &count);
        struct chart_series *series = chart_add_series(pool, chart, track->tenant, (int)t, false);
        FOR_EACH (s, stretches, count)
            chart_add_point(pool, series, s->end_s, s->cpus_used)->marked = s->throttled;
    }
    const struct chart_series *busiest = NULL;
    const struct point *peak = chart_peak(chart, &busiest);
    chart->subject = chart->title;
    if (peak)
        chart->title = text_format(pool, "%s peaked at %.2f CPUs", busiest->name, peak->y);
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
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, load[0][i] + load[1][i]);
        most = fmax(most, load[0][i] + load[1][i]);
    }
    chart->subject = chart->title;
    chart->title = most - least < 0.02
                       ? text_format(pool, "Every CPU was about %.0f%% busy", 100 * most)
                       : text_format(pool, "The CPUs were from %.0f%% to %.0f%% busy", 100 * least,
                                     100 * most);
    report_add_chart(report, chart);
}

/* A few cases, spread evenly over those that ran. */
void charts_add_cases(struct report *report, const struct analysis *a)
{
    size_t *ran = NULL, count = 0;

    for (size_t i = 0; i < a->record->case_count; i++)
        if (a->cases[i].runs > 0)
            *PUSH(report->pool, ran, count) = i;
    for (size_t i = 0; count > MOST_CASES_DRAWN && i < MOST_CASES_DRAWN; i++)
        ran[i] = ran[(2 * i + 1) * count / MOST_CASES_DRAWN / 2];
    FOR_EACH (index, ran, MIN(count, MOST_CASES_DRAWN))
        add_timeline(report, a->record, *index);
    charts_add_host(report, a->record);
}
