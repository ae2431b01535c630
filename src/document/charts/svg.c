/* Draws a chart. The colours are Okabe and Ito's, and shapes and dashes repeat what they say. */
#include "svg.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    LEFT = 52,
    RIGHT = SVG_WIDTH - 14,

    LINE = 17,
    PLOT_HEIGHT = 190,
    BAR = 8,
    FEW_POINTS = 24,
    TITLE_CHARACTERS = 50,
    TEXT_CHARACTERS = 66,
    NAME_CHARACTERS = 40
};

static const char style[] =
    ".cg text{font:12px system-ui,sans-serif;fill:#1c2128}"
    ".cg .title{font-size:14px;font-weight:600}"
    ".cg .soft{fill:#57606a}.cg .note{font-size:11px;fill:#57606a}"
    ".cg .paper{fill:#fff}.cg .grid{stroke:#d8dee4}"
    ".cg .whisker{fill:none;stroke:#1c2128}"
    ".cg .c0{color:#0072b2}.cg .c1{color:#d55e00}"
    ".cg .c2{color:#009e73}.cg .c3{color:#b5649a}"
    ".cg .c4{color:#a87400}.cg .c5{color:#3d95c7}"
    ".cg .grey{color:#7d8590}@media(prefers-color-scheme:dark){.cg text{fill:#e6edf3}"
    ".cg .soft,.cg .note{fill:#9ea9b3}"
    ".cg .paper{fill:#14181d}.cg .grid{stroke:#38404a}"
    ".cg .whisker{stroke:#e6edf3}"
    ".cg .c0{color:#56b4e9}.cg .c1{color:#f0803c}"
    ".cg .c2{color:#2fc79b}.cg .c3{color:#e09cc6}"
    ".cg .c4{color:#f0e442}.cg .c5{color:#a9d9f5}}";

static void open_series(FILE *out, const struct chart_series *series)
{
    if (series->colour < 0)
        fputs("<g class=\"grey\"", out);
    else
        fprintf(out, "<g class=\"c%d\"", series->colour % SVG_COLOURS);
    fputs(" fill=\"currentColor\" stroke=\"currentColor\">", out);
}

static void write_marker(FILE *out, const struct chart_series *series, double x, double y)
{
    static const char *const shapes[] = {"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z",
                                         "m0-4.5l4.5 8h-9z", "m0-5l5 5-5 5-5-5z"};

    if (series->colour >= 0 && !series->dashed)
        fprintf(out, "<path d=\"M%.1f %.1f%s\" stroke=\"none\"/>", x, y,
                shapes[(size_t)series->colour % COUNT(shapes)]);
}

static void write_box(FILE *out, const struct chart_series *series, double x, double y,
                      double width, double height)
{
    fprintf(out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" %s/>", x, y,
            fmax(width, 0), fmax(height, 0),
            series->dashed ? "fill-opacity=\".2\"" : "stroke=\"none\"");
}

#define STROKE(series)                                                                             \
    ((series)->dashed ? "fill=\"none\" stroke-width=\"1.5\" stroke-dasharray=\"5 4\""              \
                      : "fill=\"none\" stroke-width=\"1.5\"")

/* A generous guess: the font is the reader's. */
static double text_width(const char *text, size_t most)
{
    double width = 0;
    for (size_t i = 0; text[i] && i < most; i++)
        width += text[i] >= 'A' && text[i] <= 'Z' ? 9 : 6.6;
    return width;
}

/* Up to three lines below `y`. Returns the last one's; with `out` NULL, only that. */
static double write_lines(FILE *out, double y, const char *attributes, const char *raw,
                          size_t characters)
{
    SCRATCH_POOL(pool);
    const char *text = utf8_printable(&pool, raw ?: "");

    for (int line = 1; *text; line++) {
        const char *space =
            line < 3 && strlen(text) > characters ? memrchr(text, ' ', characters) : NULL;
        size_t length = space ? (size_t)(space - text) : strlen(text);

        y += LINE;
        if (out)
            svg_write_label(out, SVG_MARGIN, y, attributes, text_slice(&pool, text, length),
                            characters);
        text += length + (space != NULL);
    }
    return y;
}

/* The title and the legend. Returns where they end; with `out` NULL, only that. */
static double write_head(FILE *out, const struct chart *chart)
{
    double x = SVG_MARGIN,
           y = write_lines(out, 3, "class=\"title\"", chart->title, TITLE_CHARACTERS);

    y = write_lines(out, y, "class=\"soft\"", chart->subject, TEXT_CHARACTERS) + 20;
    if (chart->kind == CHART_HEAT)
        return y + 14;
    FOR_EACH (series, chart->series, chart->series_count) {
        bool is_drawn = series->count || chart->kind == CHART_MAP;
        double width = is_drawn ? 36 + text_width(series->name, NAME_CHARACTERS) : 0;
        y += x + width > SVG_WIDTH ? LINE : 0;
        x = x + width > SVG_WIDTH ? SVG_MARGIN : x;
        if (out && is_drawn) {
            open_series(out, series);
            if (chart->kind == CHART_LINES) {
                fprintf(out, "<path d=\"M%.1f %.1fh20\" %s/>", x, y - 4, STROKE(series));
                if (series->count <= FEW_POINTS)
                    write_marker(out, series, x + 10, y - 4);
            } else {
                write_box(out, series, x + 6, y - 9, 14, 10);
            }
            fputs("</g>", out);
            svg_write_label(out, x + 25, y, "", series->name, NAME_CHARACTERS);
        }
        x += width;
    }
    return y + 14;
}

static double bar_row_height(const struct chart *chart)
{
    return LINE + 4 + (chart->kind == CHART_BARS ? (double)chart->series_count : 1.25) * (BAR + 1);
}

static double plot_height(const struct chart *chart)
{
    if (chart->kind == CHART_HEAT || chart->kind == CHART_MAP)
        return (double)chart->labels.count * (chart->kind == CHART_MAP ? MAP_ROW : HEAT_ROW);
    return chart->kind == CHART_BARS || chart->kind == CHART_STACKED_BARS
               ? (double)chart->labels.count * bar_row_height(chart)
               : PLOT_HEIGHT;
}

static double svg_chart_height(const struct chart *chart)
{
    return ceil(write_head(NULL, chart) + plot_height(chart) + 42 +
                write_lines(NULL, 0, "", chart->note, TEXT_CHARACTERS));
}

/* What the series before `upto` add up to at `x`. */
static double stacked_below(const struct chart *chart, const struct chart_series *upto, double x)
{
    double sum = 0;

    for (const struct chart_series *series = chart->series;
         chart->kind >= CHART_STACKED_BARS && series < upto; series++)
        for (size_t i = 0; series && series->points && i < series->count; i++)
            sum += series->points[i].x == x ? series->points[i].y : 0;
    return sum;
}

static struct scale fit(const struct chart *chart, bool along_x, double from, double to)
{
    double least = INFINITY, most = chart->kind == CHART_COLUMNS ? 100 : -INFINITY;

    FOR_EACH (series, chart->series, chart->series_count) {
        FOR_EACH (p, series->points, series->count) {
            /* An interval from few rounds can be so wide that it would flatten the rest. */
            double reach =
                chart->kind == CHART_BARS ? fabs(p->y) + (p->low < 0 ? 20 : 0) : fabs(p->y) / 2;

            least = fmin(least, along_x         ? p->x
                                : isnan(p->low) ? p->y
                                                : fmax(fmin(p->y, p->low), p->y - reach));
            most = fmax(most, along_x ? p->x
                                      : fmax(p->y + stacked_below(chart, series, p->x),
                                             isnan(p->high) ? p->y : fmin(p->high, p->y + reach)));
        }
    }
    return scale_fit(least, most, along_x ? chart->log_x : chart->log_y, from, to);
}

static const char *tick_text(struct pool *pool, double value)
{
    if (fabs(value) >= 1e6)
        return text_format(pool, "%gM", value / 1e6);
    return fabs(value) >= 1e4 ? text_format(pool, "%gk", value / 1e3)
                              : text_format(pool, "%g", value);
}

static void write_ticks(FILE *out, const struct scale *scale, bool along_x, double from, double to)
{
    SCRATCH_POOL(pool);

    for (size_t i = 0; i < scale->tick_count; i++) {
        double at = scale_at(scale, scale->ticks[i]);
        const char *text = tick_text(&pool, scale->ticks[i]);
        fprintf(out, "<path class=\"grid\" d=\"M%.1f %.1f%c%.1f\"/>", along_x ? at : from,
                along_x ? from : at, along_x ? 'V' : 'H', to);
        svg_write_label(out, along_x ? at : from - 5, along_x ? to + 15 : at + 4,
                        along_x ? "class=\"soft\" text-anchor=\"middle\""
                                : "class=\"soft\" text-anchor=\"end\"",
                        text, 12);
    }
}

static void write_line(FILE *out, const struct chart_series *series, const struct scale *xs,
                       const struct scale *ys)
{
    fprintf(out, "<path %s d=\"", STROKE(series));
    for (size_t i = 0; i < series->count; i++)
        fprintf(out, "%c%.1f %.1f", i ? 'L' : 'M', scale_at(xs, series->points[i].x),
                scale_at(ys, series->points[i].y));
    fputs("\"/>", out);
    FOR_EACH (p, series->points, series->count) {
        double x = scale_at(xs, p->x), before = scale_at(xs, p > series->points ? p[-1].x : 0);
        if (p->marked)
            fprintf(out,
                    "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" stroke=\"none\" "
                    "opacity=\".16\"/>",
                    before, ys->to, fmax(x - before, 1), PLOT_HEIGHT);
        if (p->low < p->high)
            fprintf(out, "<path d=\"M%.1f %.1fh6m-3 0V%.1fm-3 0h6\" fill=\"none\"/>", x - 3,
                    scale_at(ys, p->low), scale_at(ys, p->high));
        if (series->count <= FEW_POINTS)
            write_marker(out, series, x, scale_at(ys, p->y));
    }
}

static void write_upright(FILE *out, const struct chart *chart, double top)
{
    double bottom = top + PLOT_HEIGHT, count = (double)chart->labels.count,
           step = (RIGHT - LEFT) / fmax(count, 1);
    struct scale labelled = {.least = -0.5, .most = count - 0.5, .from = LEFT, .to = RIGHT};
    struct scale xs = count > 0 ? labelled : fit(chart, true, LEFT, RIGHT);
    struct scale ys = fit(chart, false, bottom, top);
    SCRATCH_POOL(pool);

    write_ticks(out, &ys, false, LEFT, RIGHT);
    write_ticks(out, &xs, true, top, bottom);
    for (size_t i = 0; i < chart->labels.count;
         i += 1 + (size_t)(text_width(*chart->labels.items, 6) * 1.3 / step))
        svg_write_label(out, scale_at(&xs, (double)i), bottom + 15,
                        "class=\"soft\" text-anchor=\"middle\"", chart->labels.items[i],
                        (size_t)fmax(6, step / 6.5));
    svg_write_label(out, -(top + bottom) / 2, 14,
                    "class=\"soft\" text-anchor=\"middle\" transform=\"rotate(-90)\"",
                    text_format(&pool, "%s%s", chart->y_title ?: "", ys.log ? ", log scale" : ""),
                    38);
    FOR_EACH (series, chart->series, chart->series_count) {
        open_series(out, series);
        if (chart->kind == CHART_LINES && series->count)
            write_line(out, series, &xs, &ys);
        for (size_t i = 0; chart->kind == CHART_COLUMNS && i < series->count; i++) {
            double below = stacked_below(chart, series, series->points[i].x),
                   y = scale_at(&ys, below + series->points[i].y), width = fmin(step * 0.8, 48);
            write_box(out, series, scale_at(&xs, series->points[i].x) - width / 2, y, width,
                      scale_at(&ys, below) - y);
        }
        fputs("</g>\n", out);
    }
}

static void write_bars(FILE *out, const struct chart *chart, double top)
{
    struct scale xs = fit(chart, false, SVG_MARGIN + 2, RIGHT - 6);
    double row = bar_row_height(chart);
    bool stacked = chart->kind == CHART_STACKED_BARS;

    write_ticks(out, &xs, true, top, top + plot_height(chart));
    for (size_t i = 0; i < chart->labels.count; i++)
        svg_write_label(out, xs.from + 2, top + (double)i * row + 13, "", chart->labels.items[i],
                        62);
    FOR_EACH (series, chart->series, chart->series_count) {
        open_series(out, series);
        FOR_EACH (p, series->points, series->count) {
            double below = stacked_below(chart, series, p->x), from = scale_at(&xs, below);
            double to = scale_at(&xs, below + p->y),
                   y = top + p->x * row + LINE +
                       (stacked ? 0 : (double)(series - chart->series) * (BAR + 1));

            write_box(out, series, fmin(from, to), y, fabs(to - from), stacked ? BAR + 2 : BAR);
            if (p->low < p->high)
                fprintf(out, "<path class=\"whisker\" d=\"M%.1f %.1fv6m0-3H%.1fm0-3v6\"/>",
                        scale_at(&xs, p->low), y + 1, scale_at(&xs, p->high));
        }
        fputs("</g>\n", out);
    }
}

void svg_write_chart(FILE *out, const struct chart *chart, double top, bool standalone)
{
    double height = svg_chart_height(chart);

    fprintf(out,
            "<svg %sclass=\"cg\" role=\"img\" y=\"%.0f\" width=\"%d\" height=\"%.0f\" viewBox=\"0 "
            "0 %d %.0f\"><title>",
            standalone ? "xmlns=\"http://www.w3.org/2000/svg\" " : "", top, SVG_WIDTH, height,
            SVG_WIDTH, height);
    xml_write_text(out, chart->title);
    fprintf(out,
            "</title><style>%s</style>\n<rect class=\"paper\" width=\"%d\" height=\"%.0f\"/>\n",
            style, SVG_WIDTH, height);
    double plot = write_head(out, chart), bottom = plot + plot_height(chart);
    static void (*const plotters[])(FILE *, const struct chart *, double) = {
        [CHART_LINES] = write_upright,     [CHART_HEAT] = svg_write_heat,
        [CHART_MAP] = svg_write_map,       [CHART_BARS] = write_bars,
        [CHART_STACKED_BARS] = write_bars, [CHART_COLUMNS] = write_upright};

    plotters[chart->kind](out, chart, plot);
    svg_write_label(out, SVG_WIDTH / 2.0, bottom + 33, "class=\"soft\" text-anchor=\"middle\"",
                    chart->x_title ?: "", 60);
    write_lines(out, bottom + 34, "class=\"note\"", chart->note, TEXT_CHARACTERS);
    fputs("</svg>\n", out);
}

/* All of a report's charts, one below the other. */
static void svg_write(FILE *out, const struct report *report)
{
    double height = 0, top = 0;

    for (size_t i = 0; i < report->count; i++)
        height += report->blocks[i].chart ? svg_chart_height(report->blocks[i].chart) : 0;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" viewBox=\"0 0 "
            "%d %.0f\">\n",
            SVG_WIDTH, fmax(height, 1), SVG_WIDTH, fmax(height, 1));
    for (size_t i = 0; i < report->count; i++) {
        if (report->blocks[i].chart) {
            svg_write_chart(out, report->blocks[i].chart, top, false);
            top += svg_chart_height(report->blocks[i].chart);
        }
    }
    fputs("</svg>\n", out);
}

const struct format svg_format = {
    .name = "svg",
    .ending = ".svg",
    .write = svg_write,
    .reach = FOR_COMPARE,
    .full = true,
};
