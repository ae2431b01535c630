/* What `observe` found, and its what-ifs. */
#include "internal.h"

#include <jansson.h>
#include <math.h>

enum { MOST_POINTS = 400, CURVE_POINTS = 16 };

double percent_of(double share)
{
    return number_round(100 * share, 2);
}

double advised_weight(const struct diagnosis *d)
{
    return d->remedy.kind == REMEDY_RAISE || d->remedy.kind == REMEDY_LOWER ? d->remedy.to : NAN;
}

double advised_cpus(const struct diagnosis *d)
{
    return d->remedy.kind == REMEDY_LIMIT ? d->remedy.to : cpu_limits_quota(&d->advice.limits);
}

static double advised_request(const struct diagnosis *d)
{
    double weight = d->remedy.kind == REMEDY_REQUEST ? d->remedy.to : advised_weight(d);

    return isnan(weight) ? NAN : owner_request(d, weight);
}

static struct table *causes_table(struct pool *pool, const struct diagnosis *d)
{
    struct table *table = table_new(pool, "cause,culprit,lost_s");

    FOR_EACH (loss, d->losses, d->loss_count) {
        table_text(table, live_cause_names[loss->cause]);
        table_text(table, loss->culprit);
        table_number(table, number_round(loss->lost_s, 3));
    }
    return table;
}

static struct table *table_for_programs(struct pool *pool, const struct diagnosis *d)
{
    struct table *table = table_new(pool, "cpus,period_us,burst_us,throttled_percent,delay_p99_ms,"
                                          "throttled_percent_low,throttled_percent_high");

    FOR_EACH (w, d->what_ifs, d->what_if_count) {
        table_number(table, cpu_limits_quota(&w->limits));
        table_number(table, (double)w->limits.period_us);
        table_number(table, (double)w->limits.burst_us);
        table_number(table, percent_of(w->effect.throttled));
        table_number(table, number_round(w->effect.delay_p99_ms, 1));
        table_number(table, percent_of(w->effect.low));
        table_number(table, percent_of(w->effect.high));
    }
    return table;
}

static struct table *table_for_people(struct pool *pool, const struct diagnosis *d)
{
    struct table *table = table_new(pool, "limit,period,burst,throttled periods,p99 added delay,");

    FOR_EACH (w, d->what_ifs, d->what_if_count) {
        const struct cpu_limits *l = &w->limits, *marked[] = {&d->advice.limits, &d->present};
        const char *sign = w->is_at_least ? ">= " : "", *mark = w->is_on_cliff ? "cliff" : "";

        for (size_t i = 0; i < COUNT(marked); i++)
            if (l->quota_us == marked[i]->quota_us && l->period_us == marked[i]->period_us &&
                l->burst_us == marked[i]->burst_us)
                mark = text_join(pool, mark, ", ", i ? "present" : "advised");
        table_number(table, cpu_limits_quota(l));
        table_text(table, duration_text(pool, l->period_us * US));
        table_text(table, duration_text(pool, l->burst_us * US));
        table_text(table, percent_of(w->effect.high) < 0.05
                              ? text_format(pool, "%s0%%", sign)
                              : text_format(pool, "%s%.0f to %.*f%%", sign,
                                            floor(percent_of(w->effect.low)), w->effect.high < 0.1,
                                            percent_of(w->effect.high)))
            ->number = w->effect.throttled;
        table_text(table, text_format(pool, "%s%.0f ms", sign, w->effect.delay_p99_ms))->number =
            w->effect.delay_p99_ms;
        table_text(table, mark)->strong = true;
    }
    return table;
}

static void add_line(struct pool *pool, struct chart *chart, const char *name, int colour,
                     struct point from, struct point to)
{
    struct chart_series *series = chart_add_series(pool, chart, name, colour, true);

    chart_add_point(pool, series, from.x, from.y);
    chart_add_point(pool, series, to.x, to.y);
}

static const char *average_name(const struct diagnosis *d)
{
    return d->seconds >= 60 ? "one-minute average" : "average (under a minute)";
}

static void draw_use(struct report *report, const struct diagnosis *d)
{
    struct pool *pool = report->pool;
    int64_t period_us = d->advice.limits.period_us;
    size_t count = 0;
    const double *use = trace_windows(pool, &d->observation->trace, period_us, &count);
    size_t stride = count / MOST_POINTS + 1;
    struct chart *chart = chart_new(pool, CHART_LINES, NULL, "time (s)", "CPUs used in a period");
    struct chart_series *series = chart_add_series(pool, chart, "use", 0, false);
    double peak = 0, end = (double)count * (double)period_us / 1e6;

    for (size_t i = 0; i < count; i += stride) {
        double most = 0;

        for (size_t j = i; j < i + stride && j < count; j++)
            most = fmax(most, use[j]);
        chart_add_point(pool, series, (double)i * (double)period_us / 1e6, most);
        peak = fmax(peak, most);
    }
    const struct {
        const char *name;
        int colour;
        double cpus;
    } levels[] = {{"present limit", 1, cpu_limits_quota(&d->present)},
                  {"advised limit", 2, cpu_limits_quota(&d->advice.limits)},
                  {average_name(d), GREY, d->minute_cpus}};
    FOR_EACH (level, levels, COUNT(levels))
        add_line(pool, chart, level->name, level->colour, (struct point){.y = level->cpus},
                 (struct point){.x = end, .y = level->cpus});
    chart->title = text_format(pool, "Use peaked at %.2f CPUs in a period, on an average of %.2f",
                               peak, d->cpus_used);
    chart->note =
        stride > 1 ? text_format(pool, "Each point is the highest of %zu periods.", stride) : NULL;
    report_add_chart(report, chart);
}

static void draw_curve(struct report *report, const struct diagnosis *d)
{
    struct pool *pool = report->pool;
    double advised = cpu_limits_quota(&d->advice.limits), from = 0.8 * fmin(d->cpus_used, advised),
           top = 0;
    struct chart *chart =
        chart_new(pool, CHART_LINES,
                  text_format(pool, "It takes %s%g CPUs to throttle at most %g%% of periods",
                              d->hides_demand ? "at least " : "", advised, 100 * d->aim),
                  "limit (CPUs)", "throttled periods (%)");
    struct chart_series *series = chart_add_series(pool, chart, "predicted", 0, false);

    for (int i = 0; i <= CURVE_POINTS; i++) {
        struct what_if w =
            what_if_like_advice(d, from + (1.25 * advised - from) * i / CURVE_POINTS);

        struct point *point =
            chart_add_point(pool, series, cpu_limits_quota(&w.limits), 100 * w.effect.throttled);

        point->low = 100 * w.effect.low;
        point->high = 100 * w.effect.high;
        top = fmax(top, point->y);
    }
    chart_add_point(pool, chart_add_series(pool, chart, "measured", 1, false),
                    cpu_limits_quota(&d->present), 100 * d->throttled);
    add_line(pool, chart, "advised limit", 2, (struct point){.x = advised},
             (struct point){.x = advised, .y = top});
    add_line(pool, chart, average_name(d), GREY, (struct point){.x = d->minute_cpus},
             (struct point){.x = d->minute_cpus, .y = top});
    report_add_chart(report, chart);
}

static json_t *advice_to_json(struct pool *pool, const struct diagnosis *d,
                              const struct recipe *recipe)
{
    struct change_lines lines = change_lines_for(pool, d);

    return json_pack(
        "{s:o,s:b,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:b}", "cpus", json_from_number(advised_cpus(d)),
        "at_least", d->hides_demand && d->advice.limits.quota_us, "settings",
        d->is_saturated ? json_null() : json_from_pairs(&recipe->settings), "conditions",
        json_from_strings(&recipe->conditions), "burst_us",
        json_from_number(d->burst.limits.quota_us ? (double)d->burst.limits.burst_us : NAN),
        "weight", json_from_number(advised_weight(d)), "request_cpus",
        json_from_number(advised_request(d)), "apply", json_from_text(lines.apply), "undo",
        json_from_text(lines.undo), "idle", d->remedy.kind == REMEDY_IDLE);
}

static struct table *threads_table(struct pool *pool, const struct diagnosis *d)
{
    struct table *table = table_new(pool, "name,cpus_used");

    FOR_EACH (use, d->threads, d->thread_count) {
        table_text(table, use->name);
        table_number(table, number_round(use->cpu_s, 4));
    }
    return table;
}

static void add_remedy(struct report *report, const struct diagnosis *d,
                       const struct recipe *recipe)
{
    struct change_lines lines = change_lines_for(report->pool, d);

    if (lines.apply && (d->hides_demand || d->is_starved)) {
        report_add(report, BLOCK_CODE, "%s", lines.apply);
        report_add(report, BLOCK_CODE, "# To undo: %s", lines.undo);
    }
    size_t first = report->count;

    recipe_add(report, recipe);
    if (d->hides_demand || d->keeps_limit) /* a limit is no remedy */
        report_make_details(report, first);
}

static void set_keys(struct report *report, const struct diagnosis *d, const struct recipe *recipe)
{
    const struct observation *o = d->observation;

    report_set_text(report, "target", o->target);
    report_set_text(report, "cgroup", o->group);
    report_set_text(report, "cause", live_cause_names[d->cause]);
    report_set_strings(report, "culprits", &d->culprits);
    report_set_table(report, "causes", causes_table(report->pool, d));
    report_set_number(report, "wait_per_wakeup_ms", number_round(d->wait_per_wakeup_ms, 3));
    report_set_number(report, "duration_s", number_round(d->seconds, 3));
    report_set_number(report, "cpus_used", number_round(d->cpus_used, 4));
    report_set_number(report, "throttled_percent", percent_of(d->throttled));
    report_set_number(report, "limit_cpus", cpu_limits_quota(&d->present));
    report_set_flag(report, "saturated", d->is_saturated);
    json_object_set_new(report->json, "advice", advice_to_json(report->pool, d, recipe));
    report_set_table(report, "threads", threads_table(report->pool, d));
    report_set_table(report, "what_if", table_for_programs(report->pool, d));
}

static struct recipe recipe_of(struct pool *pool, const struct diagnosis *d)
{
    struct recipe recipe = {.pool = pool};

    if (d->advice.limits.quota_us)
        recipe_spell(&recipe, &d->advice.limits, (int)d->observation->cgroup_version);
    return recipe;
}

json_t *diagnosis_to_json(struct pool *pool, const struct diagnosis *d)
{
    struct report part = {.pool = pool, .json = json_object()};
    struct recipe recipe = recipe_of(pool, d);

    report_set_findings(&part, "finding", &d->findings);
    report_set_findings(&part, "warning", &d->warnings);
    set_keys(&part, d, &recipe);
    return part.json;
}

void report_diagnosis(struct pool *pool, const struct diagnosis *d, bool full,
                      struct report *report)
{
    const struct observation *o = d->observation;
    struct recipe recipe = recipe_of(pool, d);

    report_begin(pool, text_format(pool, "cgbench: %s, observed", o->target), report);
    report_add_title(report);
    report_add_answer(report, &d->findings);
    add_remedy(report, d, &recipe);
    report_add_table(report, table_for_people(pool, d));
    if (d->cpus_used > 0)
        report_add(report, BLOCK_LEGEND, "It used %s CPUs on average, over %s%s.",
                   number_rounded(pool, d->cpus_used), duration_rounded(pool, d->seconds),
                   isnan(d->wait_per_wakeup_ms)
                       ? ""
                       : text_format(pool, ", and waited %.2f ms for each wake-up",
                                     d->wait_per_wakeup_ms));
    if (d->what_if_count)
        report_add(report, BLOCK_LEGEND,
                   "Each range is meant to hold nine of ten such runs under that limit. "
                   "The delay is added to the work; a request can lose more.");
    if (full && d->advice.limits.quota_us) {
        draw_use(report, d);
        draw_curve(report, d);
    }
    for (size_t i = MOST_UP_FRONT; i < d->findings.count; i++)
        report_add(report, BLOCK_LEGEND, "%s", finding_text(pool, &d->findings.items[i]));
    if (d->blames)
        blames_add(report, d->blames, d->blame_count, full);
    report_add_warnings(report, &d->warnings);
    size_t first = report->count;
    host_add(report, &d->recording->head);
    repeat_add(report, &d->recording->head);
    report_make_details(report, first);
    report->data = table_for_programs(pool, d);
    set_keys(report, d, &recipe);
    report_add_contrasts(report, &(struct inquiries){0});
}
