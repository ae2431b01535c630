/* A map of the CPUs: a label and a strip for each row. */
#include "svg.h"

#include <math.h>
#include <stdio.h>

enum { STRIP = 14, LABEL_CHARACTERS = 62 };

void svg_write_map(FILE *out, const struct chart *chart, double top)
{
    double width = SVG_WIDTH - 2 * SVG_MARGIN;

    for (size_t i = 0; i < chart->labels.count; i++) {
        double y = top + (double)i * MAP_ROW;

        svg_write_label(out, SVG_MARGIN, y + 12, "", chart->labels.items[i], LABEL_CHARACTERS);
        fprintf(out, "<path class=\"grid\" d=\"M%d %.1fh%.0f\"/>", SVG_MARGIN, y + 17 + STRIP,
                width);
    }
    FOR_EACH (r, chart->regions, chart->region_count) {
        double height = STRIP / (double)r->lanes;

        if (r->colour == GREY)
            fputs("<rect class=\"grey\" fill-opacity=\".5\"", out);
        else
            fprintf(out, "<rect class=\"c%d\"", r->colour % SVG_COLOURS);
        fprintf(out,
                " fill=\"currentColor\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>",
                SVG_MARGIN + r->from * width,
                top + (double)r->row * MAP_ROW + 16 + (double)r->lane * height,
                fmax((r->to - r->from) * width - 1, 2), height);
    }
}
