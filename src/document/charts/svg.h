/* What the drawings of every kind of chart share. */
#pragma once

#include "../internal.h"

enum {
    SVG_WIDTH = 440, /* narrow, so that its text stays legible on a phone */
    SVG_MARGIN = 12,
    SVG_COLOURS = 6,
    HEAT_ROW = 38,
    MAP_ROW = 36
};
void svg_write_map(FILE *out, const struct chart *chart, double top);
void svg_write_heat(FILE *out, const struct chart *chart, double top);

/* scale.c */
struct scale {
    double least, most, from, to;
    bool log;
    double ticks[24];
    size_t tick_count;
};

struct scale scale_fit(double least, double most, bool log, double from, double to);
double scale_at(const struct scale *scale, double value);
