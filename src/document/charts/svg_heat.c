/* A heat map of ratios: labels down, series across. Every cell also says its value. */
#include "svg.h"

#include <math.h>
#include <stdio.h>

enum { LABELS_WIDTH = 92, LABEL_CHARACTERS = 13 };
#define DARKEST_AT 4.0

void svg_write_heat(FILE *out, const struct chart *chart, double top)
{
    SCRATCH_POOL(pool);
    double width = (SVG_WIDTH - LABELS_WIDTH - SVG_MARGIN) / (double)chart->series_count;

    for (size_t i = 0; i < chart->labels.count; i++)
        svg_write_label(out, SVG_MARGIN, top + ((double)i + 0.6) * HEAT_ROW, "",
                        chart->labels.items[i], LABEL_CHARACTERS);
    FOR_EACH (series, chart->series, chart->series_count) {
        double left = LABELS_WIDTH + (double)(series - chart->series) * width,
               middle = left + width / 2;

        svg_write_label(out, middle, top - 6, "text-anchor=\"middle\"", series->name,
                        LABEL_CHARACTERS);
        FOR_EACH (p, series->points, series->count) {
            double y = top + p->x * HEAT_ROW, heat = fmin(fabs(log(p->y)) / log(DARKEST_AT), 1);

            fprintf(out,
                    "<rect class=\"%s\" fill=\"currentColor\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" "
                    "height=\"%d\" fill-opacity=\"%.2f\"/>",
                    p->marked ? "c1" : "grey", left + 1, y + 1, width - 2, HEAT_ROW - 2,
                    p->marked ? 0.15 + 0.45 * heat : 0.1);
            svg_write_label(out, middle, y + 17, "class=\"title\" text-anchor=\"middle\"",
                            text_format(&pool, "%.2f", p->y), LABEL_CHARACTERS);
            if (isfinite(p->low + p->high))
                svg_write_label(out, middle, y + 32, "text-anchor=\"middle\"",
                                text_format(&pool, "%.2f to %.2f", p->low, p->high), 16);
        }
    }
}
