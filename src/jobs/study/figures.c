/* An experiment's own tables and charts, published values beside measured ones. */
#include "internal.h"

#include <math.h>

struct figure_values {
    struct interval *means; /* by row */
    const char **skipped;   /* by row: why this host could not measure it, or NULL */
};

/* With the confidence of the claims, so that a measure has one value in both. */
static struct figure_values evaluate(struct pool *pool, const struct record *record,
                                     const struct figure_column *column, size_t rows,
                                     struct confidence confidence)
{
    struct figure_values values = {NEW(pool, struct interval, rows), NEW(pool, const char *, rows)};

    for (size_t r = 0; r < rows; r++) {
        SCRATCH_POOL(scratch);
        struct lack lack;
        struct series series =
            measure_read(&scratch, record, column->measures[r], &lack, NULL).series;

        values.means[r] = series.open_above || series.open_below
                              ? INTERVAL_UNKNOWN
                              : interval_mean(series, confidence);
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

static void add_value(struct table *table, const struct figure_column *column, double value)
{
    double ms = round(value * 1000);

    if (text_equal(column->format, "minutes") && value >= 0)
        table_text(table, text_format(table->pool, "%.0fm%.3fs", floor(ms / 60000),
                                      fmod(ms, 60000) / 1000))
            ->number = value;
    else
        table_rounded(table, value);
}

static struct table *table_of(struct pool *pool, const struct figure *figure,
                              const struct figure_values *values, bool full)
{
    struct table *table = table_new(pool, NULL);

    table_column(table, figure->row_title);
    for (size_t c = 0; c < figure->column_count; c++) {
        table_column(table, figure->columns[c].title);
        if (has_published(figure, c))
            table_column(table, full ? published_title(pool, figure, c) : "published");
    }
    for (size_t r = 0; r < figure->rows.count; r++) {
        table_text(table, figure->rows.items[r]);
        for (size_t c = 0; c < figure->column_count; c++) {
            if (values[c].skipped[r])
                table_text(table, "skipped")->number = INFINITY;
            else
                add_value(table, &figure->columns[c], values[c].means[r].value);
            if (has_published(figure, c))
                add_value(table, &figure->columns[c], figure->columns[c].published[r]);
        }
    }
    return table;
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
static const char *origin_text(struct pool *pool, const struct study_answer *study)
{
    size_t rounds = analysis_most_runs(study->analysis);

    return text_format(pool, "Measured on %s CPUs, Linux %s; %s.",
                       record_fact(study->record, "cpus") ?: "?",
                       text_clip(pool, record_fact(study->record, "kernel") ?: "?", 20),
                       rounds == 1 ? "one round"
                                   : text_format(pool, "means of up to %zu rounds, with %s", rounds,
                                                 confidence_text(pool, study->confidence)));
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
                       const struct figure *figure, bool full)
{
    struct pool *pool = report->pool;
    struct figure_values *values = NEW(pool, struct figure_values, figure->column_count);
    struct strings reasons = {0};
    size_t count = 0;

    for (size_t c = 0; c < figure->column_count; c++)
        values[c] = evaluate(pool, study->record, &figure->columns[c], figure->rows.count,
                             study->confidence);
    for (size_t c = 0; c < figure->column_count; c++)
        for (size_t r = 0; r < figure->rows.count; r++)
            if (values[c].skipped[r])
                strings_add_once(pool, &reasons, values[c].skipped[r]);
    report_add(report, BLOCK_HEADING, "%s", figure->title);
    report_add_table(report, table_of(pool, figure, values, full));
    if (figure->note)
        report_add(report, BLOCK_CAPTION, "%s", figure->note);
    if (reasons.count)
        report_add(report, BLOCK_CAPTION, "Skipped: %s.", strings_join(pool, &reasons, "; "));
    if (full && figure->chart && figure->column_count && figure->rows.count) {
        struct chart *chart = chart_of(pool, figure, values);
        chart->note = origin_text(pool, study);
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

    for (size_t i = 0; i < writeup->figure_count; i++)
        if (full || writeup->figures[i].column_count)
            add_figure(report, study, &writeup->figures[i], full);
}
