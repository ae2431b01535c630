/* An experiment's own tables and charts, published values beside measured ones. */
#include "internal.h"

#include <math.h>

struct figure_values {
    struct interval *means; /* by row */
    size_t *rounds;
    const char **skipped; /* by row: why this host could not measure it, or NULL */
};

/* With the confidence of the claims, so that a measure has one value in both. */
static struct figure_values evaluate(struct pool *pool, const struct record *record,
                                     const struct figure_column *column, size_t rows,
                                     struct confidence confidence)
{
    struct figure_values values = {NEW(pool, struct interval, rows), NEW(pool, size_t, rows),
                                   NEW(pool, const char *, rows)};

    for (size_t r = 0; r < rows; r++) {
        SCRATCH_POOL(scratch);
        struct lack lack;
        struct series series =
            measure_read(&scratch, record, column->measures[r], &lack, NULL).series;

        values.means[r] = series.open_above || series.open_below
                              ? INTERVAL_UNKNOWN
                              : interval_mean(series, confidence);
        values.rounds[r] = series_spread(series).count;
        if (isnan(values.means[r].value) && lack.is_skipped)
            values.skipped[r] = lack.text;
    }
    return values;
}

static bool has_published(const struct figure *figure, size_t column)
{
    for (size_t r = 0; r < figure->rows.count; r++)
        if (!isnan(figure->columns[column].published[r]))
            return true;
    return false;
}

static const char *published_title(struct pool *pool, const struct figure *figure, size_t column)
{
    return text_join(pool, figure->column_count > 1 ? figure->columns[column].title : NULL, ", ",
                     "published");
}

/* `error` is the standard error of a value that was measured, or NAN for a published one. */
static void add_value(struct table *table, const struct figure_column *column, double value,
                      double error)
{
    double ms = round(value * 1000);

    if (!isfinite(value))
        table_text(table, NULL);
    else if (text_equal(column->format, "minutes") && value >= 0)
        table_text(table, text_format(table->pool, "%.0fm%.3fs", floor(ms / 60000),
                                      fmod(ms, 60000) / 1000))
            ->number = value;
    else
        table_text(table, isnan(error) ? number_text(table->pool, number_round(value, 9))
                                       : number_measured(table->pool, value, error))
            ->number = value;
}

/* What this host could not run is left out, by whole rows and columns. */
static bool column_ran(const struct figure *figure, const struct figure_values *column)
{
    for (size_t r = 0; r < figure->rows.count; r++)
        if (!column->skipped[r])
            return true;
    return false;
}

static bool row_ran(const struct figure *figure, const struct figure_values *values, size_t row)
{
    FOR_EACH (column, values, figure->column_count)
        if (!column->skipped[row])
            return true;
    return false;
}

static struct table *table_of(struct pool *pool, const struct figure *figure,
                              const struct figure_values *values, bool full)
{
    struct table *table = table_new(pool, NULL);

    table_column(table, figure->row_title);
    for (size_t c = 0; c < figure->column_count; c++) {
        if (!column_ran(figure, &values[c]))
            continue;
        table_column(table, figure->columns[c].title);
        if (has_published(figure, c))
            table_column(table, full ? published_title(pool, figure, c) : "published");
    }
    for (size_t r = 0; r < figure->rows.count; r++) {
        if (!row_ran(figure, values, r))
            continue;
        table_text(table, figure->rows.items[r]);
        for (size_t c = 0; c < figure->column_count; c++) {
            if (!column_ran(figure, &values[c]))
                continue;
            add_value(table, &figure->columns[c], values[c].means[r].value,
                      amount_or_zero(interval_error(&values[c].means[r])));
            if (has_published(figure, c))
                add_value(table, &figure->columns[c], figure->columns[c].published[r], NAN);
        }
    }
    return table;
}

/* "means of 3 to 17 rounds, mostly 3" */
static const char *rounds_text(struct pool *pool, const struct figure *figure,
                               const struct figure_values *values)
{
    double *counts = NULL;
    size_t count = 0;

    FOR_EACH (column, values, figure->column_count)
        FOR_EACH (rounds, column->rounds, figure->rows.count)
            if (*rounds)
                *PUSH(pool, counts, count) = (double)*rounds;
    struct spread spread = series_spread(SERIES(counts, count));

    if (count == 0 || spread.max == 1)
        return count ? "one round" : "no round";
    if (spread.min == spread.max)
        return text_format(pool, "means of %.0f rounds", spread.min);
    return text_format(pool, "means of %.0f to %.0f rounds, typically %.0f", spread.min, spread.max,
                       floor(spread.median));
}

/* A mode has one colour in every chart. */
static int colour_of(const struct figure *figure, size_t column)
{
    const char *const *mode = LOOKUP(figure->columns[column].title, mechanism_names);
    return (int)(mode ? (size_t)(mode - mechanism_names) : column);
}

static void add_series(struct pool *pool, struct chart *chart, struct chart_series look,
                       const double *published, const struct interval *means, double base)
{
    struct chart_series *series =
        chart_add_series(pool, chart, look.name, look.colour, look.dashed);

    for (size_t r = 0; (means || published) && r < chart->labels.count; r++) {
        struct point *point = chart_add_point(pool, series, (double)r,
                                              (means ? means[r].value : published[r]) / base);

        point->low = means ? means[r].low / base : NAN;
        point->high = means ? means[r].high / base : NAN;
    }
}

/* A chart gets pasted without its article, so it says where it is from. */
static const char *origin_text(struct pool *pool, const struct study_answer *study,
                               const char *rounds)
{
    return text_format(pool, "Measured on %s CPUs, Linux %s; %s. Whiskers: %s.",
                       record_fact(study->record, "cpus") ?: "?",
                       text_clip(pool, record_fact(study->record, "kernel") ?: "?", 20), rounds,
                       confidence_text(pool, study->confidence));
}

/* Lines of published times are drawn as ratios to the last cell: seconds from another machine do
 * not share an axis with ours. */
static struct chart *chart_of(struct pool *pool, const struct figure *figure,
                              const struct figure_values *values)
{
    bool lines = text_equal(figure->chart, "lines"), relative = lines && has_published(figure, 0);
    const struct strings *labels =
        figure->ticks.count == figure->rows.count ? &figure->ticks : &figure->rows;
    size_t last = figure->rows.count - 1, base = figure->column_count - 1;
    const char *unit = relative ? text_format(pool, "%s (1 = %s at %s)", figure->unit,
                                              figure->columns[base].title, labels->items[last])
                                : figure->unit;
    struct chart *chart = chart_new(pool, lines ? CHART_LINES : CHART_BARS, figure->title,
                                    lines ? figure->row_title : unit, lines ? unit : NULL);

    chart->labels = *labels;
    for (size_t c = 0; c < figure->column_count; c++) {
        struct chart_series look = {.name = figure->columns[c].title,
                                    .colour = colour_of(figure, c)};
        add_series(pool, chart, look, NULL, values[c].means,
                   relative ? values[base].means[last].value : 1);
        look.name = published_title(pool, figure, c);
        look.dashed = true;
        if (has_published(figure, c))
            add_series(pool, chart, look, figure->columns[c].published, NULL,
                       relative ? figure->columns[base].published[last] : 1);
    }
    return chart;
}

static void add_figure(struct report *report, const struct study_answer *study,
                       const struct figure *figure, bool full, struct strings *left_out)
{
    struct pool *pool = report->pool;
    struct figure_values *values = NEW(pool, struct figure_values, figure->column_count);

    size_t count = 0;

    for (size_t c = 0; c < figure->column_count; c++)
        values[c] = evaluate(pool, study->record, &figure->columns[c], figure->rows.count,
                             study->confidence);
    for (size_t c = 0; c < figure->column_count; c++)
        for (size_t r = 0; r < figure->rows.count; r++)
            if (values[c].skipped[r])
                strings_add_once(pool, left_out, values[c].skipped[r]);
    struct table *table = table_of(pool, figure, values, full);
    const char *rounds = rounds_text(pool, figure, values);

    if (figure->column_count && table->count == 0)
        return;
    report_add(report, BLOCK_HEADING, "%s", figure->title);
    report_add_table(report, table);
    if (figure->note || table->count)
        report_add(report, BLOCK_CAPTION, "%s",
                   text_join(pool, figure->note, " ",
                             table->count
                                 ? text_format(pool, "Our figures are %s%s.",
                                               text_starts(rounds, "means") ? "" : "of ", rounds)
                                 : NULL));
    if (full && figure->chart && figure->column_count && figure->rows.count) {
        struct chart *chart = chart_of(pool, figure, values);
        chart->note = origin_text(pool, study, rounds);
        report_add_chart(report, chart);
    }
    const size_t *cases = full && figure->per_cpu
                              ? measure_select(pool, study->record, figure->per_cpu, &count)
                              : NULL;
    for (size_t i = 0; i < count; i++)
        charts_add_cpu_load(report, study->analysis, cases[i]);
}

void study_add_figures(struct report *report, const struct study_answer *study, bool full)
{
    const struct writeup *writeup = &study->record->writeup;

    struct strings left_out = {0};

    for (size_t i = 0; i < writeup->figure_count; i++)
        if (full || writeup->figures[i].column_count)
            add_figure(report, study, &writeup->figures[i], full, &left_out);
    if (left_out.count == 0)
        return;
    report_add(report, BLOCK_HEADING, "What was left out");
    report_add(report, BLOCK_TEXT,
               "The tables leave out, or show as a dash, what this host cannot run:");
    FOR_EACH (reason, left_out.items, left_out.count)
        report_add(report, BLOCK_ITEM, "%s.", reason_text(report->pool, "Whatever", *reason));
}
