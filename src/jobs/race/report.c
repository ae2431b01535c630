/* A race's table, its chart, and its keys for programs. */
#include "internal.h"

#include <math.h>
#include <string.h>

enum { MOST_CHARTS = 12 };

enum {
    COL_CASE,
    COL_WHERE,
    COL_COMMAND,
    COL_BASE,
    COL_METRIC,
    COL_OLD,
    COL_NEW,
    COL_RATIO,
    COL_LOW,
    COL_HIGH,
    COL_ROUNDS,
    COL_BASIS,
    COL_SMALLEST,
    COL_VERDICT,
    COL_REGRESSION,
    COL_PASSED,
    COLUMNS
};

static const struct column columns[COLUMNS] = {[COL_CASE] = {"case", NULL},
                                               [COL_WHERE] = {NULL, "with"},
                                               [COL_COMMAND] = {"command", "command"},
                                               [COL_BASE] = {"base", NULL},
                                               [COL_METRIC] = {"metric", NULL},
                                               [COL_OLD] = {"old", NULL},
                                               [COL_NEW] = {"new", "time, s"},
                                               [COL_RATIO] = {"ratio", "against the first"},
                                               [COL_LOW] = {"ratio_low", NULL},
                                               [COL_HIGH] = {"ratio_high", NULL},
                                               [COL_ROUNDS] = {"rounds", NULL},
                                               [COL_BASIS] = {"basis", NULL},
                                               [COL_SMALLEST] = {"smallest_change", NULL},
                                               [COL_VERDICT] = {"verdict", "verdict"},
                                               [COL_REGRESSION] = {"regression", NULL},
                                               [COL_PASSED] = {"passed", NULL}};

/* A rival; or for people its base too, which has no more than a name and a figure. */
struct line {
    const struct analysis *analysis;
    const struct rival *rival;
    bool is_base;
};

static enum fail_on fail_on_of(const struct record *record)
{
    return record->start_count ? record->starts[record->start_count - 1].fail_on : FAIL_ON_UNSAID;
}

/* The geometric mean over the rounds that both have, so that two of them give the ratio. */
static double mean_of(const struct estimate *e, bool of_base)
{
    SCRATCH_POOL(pool);
    const struct series *own = of_base ? &e->other.series : &e->own.series,
                        *other = of_base ? &e->own.series : &e->other.series;
    double *values = NEW(&pool, double, own->count);

    for (size_t i = 0; i < own->count; i++)
        values[i] = isnan(other->values[i]) ? NAN : own->values[i];
    return interval_mean(SERIES(values, own->count), CONFIDENCE_95).value;
}

static void write_for_people(struct table *table, size_t column, const void *data)
{
    const struct line *line = data;
    const struct estimate *e = line->rival->inquiry->estimates;

    if (column == COL_WHERE)
        table_short(table, line->is_base
                               ? race_label(table->pool, line->analysis->record, line->rival->race)
                               : "");
    else if (column == COL_COMMAND)
        table_short(table, command_name(table->pool, line->is_base ? e->base : e->c));
    else if (column == COL_NEW)
        table_rounded(table, mean_of(e, line->is_base));
    else if (line->is_base)
        table_text(table, "");
    else if (column == COL_RATIO)
        table_text(table, race_ratio_text(table->pool, &e->interval));
    else
        table_text(table, regression_verdict(line->rival->regression, e->effect).title)->strong =
            line->rival->regression != REGRESSION_RULED_OUT;
}

static void write_for_programs(struct table *table, size_t column, const void *data)
{
    const struct line *line = data;
    const struct estimate *e = line->rival->inquiry->estimates;
    enum regression regression = line->rival->regression;
    struct interval ratio = e->interval.logs ? e->interval : INTERVAL_UNKNOWN;
    const char *texts[COLUMNS] = {
        [COL_CASE] = e->c->name,
        [COL_COMMAND] = pairs_get(&e->c->parameters, RACE_AXIS) ?: e->c->name,
        [COL_BASE] = pairs_get(&e->base->parameters, RACE_AXIS) ?: e->base->name,
        [COL_METRIC] = e->metric,
        [COL_BASIS] = basis_names[e->basis],
        [COL_VERDICT] = regression_verdict(regression, e->effect).key,
        [COL_REGRESSION] = regression_names[regression]};
    const double numbers[COLUMNS] = {[COL_OLD] = mean_of(e, true),
                                     [COL_NEW] = mean_of(e, false),
                                     [COL_RATIO] = ratio.value,
                                     [COL_LOW] = ratio.low,
                                     [COL_HIGH] = ratio.high,
                                     [COL_ROUNDS] = (double)e->rounds,
                                     [COL_SMALLEST] = smallest_change(e)};

    if (column == COL_PASSED)
        table_flag(table, regression_status(regression, fail_on_of(line->analysis->record)) ==
                              GATE_PASSED);
    else if (texts[column])
        table_text(table, texts[column]);
    else
        table_number(table, numbers[column]);
}

static void add_legend(struct report *report, const struct analysis *a, const struct race *race)
{
    const struct estimate *e = race->rivals->inquiry->estimates;
    const struct record_case *base = e->base;
    const char *cpus = base->trial_count
                           ? a->record->trials[base->trials[base->trial_count - 1]].rows->cpuset
                           : NULL;

    report_add(
        report, BLOCK_LEGEND, "%s%s%s.", counted(report->pool, e->rounds, "round"),
        race->takes_turns
            ? text_format(report->pool, " in turns of %d and %d ms", SHORT_TURN_MS, LONG_TURN_MS)
            : "",
        cpus ? text_format(report->pool, ", on CPU%s %s", strpbrk(cpus, ",-") ? "s" : "", cpus)
             : "");
}

void race_add_table(struct report *report, const struct race_answer *answer)
{
    const struct analysis *a = answer->analysis;
    const struct estimate *first = a->inquiries.count ? (*a->inquiries.items)->estimates : NULL;
    struct column shown[COLUMNS];

    if (!first || !answer->count || answer->races->count < 2)
        return;
    memcpy(shown, columns, sizeof(shown));
    if (answer->count == 1)
        shown[COL_WHERE].title = NULL;
    if (!text_equal(first->metric, metric_names[METRIC_REAL_S]))
        shown[COL_NEW].title = text_format(report->pool, "%s (%s is better)", first->metric,
                                           better_names[first->better] ?: "unknown which");
    struct table *table = table_of_columns(report->pool, shown, COLUMNS, FOR_PEOPLE);

    table->key_count = answer->count > 1 ? 2 : 1;
    FOR_EACH (race, answer->races, answer->count) {
        FOR_EACH (rival, race->rivals, race->count - 1) {
            if (rival == race->rivals)
                table_add_row(table, write_for_people, &(struct line){a, rival, true});
            table_add_row(table, write_for_people, &(struct line){a, rival, false});
        }
    }
    report_add_table(report, table);
    if (answer->count == 1)
        add_legend(report, a, answer->races);
    report_add(report, BLOCK_CAPTION,
               "Ratios are %s. In turns, a command's time is the sum of its turns.",
               method_text(report->pool, first));
}

static void draw_rounds(struct pool *pool, struct chart *chart, const struct record *record,
                        const struct rival *rival, double turn_ms, int colour)
{
    size_t metric = name_index_find(&record->metric_index, rival->inquiry->estimates->metric),
           round = 0;
    struct series own = race_series(pool, record, rival->case_index, metric, turn_ms),
                  base = race_series(pool, record, *rival->race->cases, metric, turn_ms);

    if (series_spread(own).count == 0)
        return;
    struct chart_series *series = chart_add_series(
        pool, chart, turn_ms > 0 ? text_format(pool, "turns of %.0f ms", turn_ms) : "whole runs",
        colour, false);

    for (; round < own.count; round += 1 + own.count / 400)
        if (isfinite(own.values[round] / base.values[round]))
            chart_add_point(pool, series, (double)round + 1,
                            100 * (own.values[round] / base.values[round] - 1));
}

static void draw(struct report *report, const struct record *record, const struct rival *rival)
{
    struct pool *pool = report->pool;
    const struct estimate *e = rival->inquiry->estimates;
    double margin = e->better == BETTER_HIGHER ? 1 / (1 + record->question.margin)
                                               : 1 + record->question.margin;
    struct chart *chart = chart_new(pool, CHART_LINES,
                                    text_format(pool, "%s against %s: %s", command_name(pool, e->c),
                                                command_name(pool, e->base),
                                                race_ratio_text(pool, &e->interval) ?: "no ratio"),
                                    "round", "ratio, as a change in %");

    chart->subject = race_label(pool, record, rival->race);
    if (rival->race->takes_turns) {
        draw_rounds(pool, chart, record, rival, SHORT_TURN_MS, 0);
        draw_rounds(pool, chart, record, rival, LONG_TURN_MS, 2);
    }
    draw_rounds(pool, chart, record, rival, 0, rival->race->takes_turns ? GREY : 0);
    struct chart_series *bound = chart_add_series(pool, chart, "margin", 1, true);

    chart_add_point(pool, bound, 1, 100 * (margin - 1));
    chart_add_point(pool, bound, (double)record->slot_count, 100 * (margin - 1));
    if (rival->race->takes_turns)
        chart->note = rival->depends_on_turn
                          ? "Short and long turns differ, as by the use of cache. The interval "
                            "allows for that."
                          : "The ratio rests on the turns. Whole runs only check them.";
    report_add_chart(report, chart);
}

void race_add_charts(struct report *report, const struct race_answer *answer)
{
    size_t drawn = 0;

    FOR_EACH (race, answer->races, answer->count)
        FOR_EACH (rival, race->rivals, race->count - 1)
            if (rival->inquiry->estimates->rounds && drawn++ < MOST_CHARTS)
                draw(report, answer->analysis->record, rival);
}

void race_set_keys(struct report *report, const struct race_answer *answer)
{
    struct pool *pool = report->pool;
    const struct record *record = answer->analysis->record;
    struct table *table = table_of_columns(pool, columns, COLUMNS, FOR_PROGRAMS);
    enum regression overall = regression_overall(&answer->tally);

    FOR_EACH (race, answer->races, answer->count) {
        FOR_EACH (rival, race->rivals, race->count - 1) {
            const struct estimate *e = rival->inquiry->estimates;

            table_add_row(table, write_for_programs,
                          &(struct line){answer->analysis, rival, false});
            *PUSH(pool, report->checks, report->check_count) =
                (struct check){record->name,
                               e->c->name,
                               text_format(pool, "%s: %s, against %s = %s",
                                           regression_verdict(rival->regression, e->effect).key,
                                           e->metric, command_name(pool, e->base),
                                           race_ratio_text(pool, &e->interval) ?: "unknown"),
                               regression_outcome(rival->regression, fail_on_of(record)),
                               NAN,
                               regression_names[rival->regression]};
        }
    }
    report_set_table(report, "comparison", table);
    report_set_text(report, "regression", regression_names[overall]);
    report_set_flag(report, "passed",
                    regression_status(overall, fail_on_of(record)) == GATE_PASSED);
    report_set_number(report, "margin", record->question.margin);
}
