/* What an experiment expects and how it wants to be presented, as plain data. It passes from the
 * experiment file into the record. A `measure` is an expression over results: see series.h. */
#pragma once

#include "cgbench/text.h"

struct claim {
    const char *name, *text, *measure, *note;
    const char *expected;  /* as it is shown: "2", ">= 1.5" */
    double least, most;    /* infinite where there is no bound */
    double published;      /* or NAN */
    const char *skipped;   /* why this host cannot test it, or NULL */
    bool is_ours, is_main; /* the author did not claim it; it is the chief finding */
};

const char *claim_bounds_text(struct pool *pool, const struct claim *claim); /* ">= 1.025" */

struct figure_column {
    const char *title, *format;
    const char **measures; /* by row */
    double *published;     /* by row; NAN where there is none */
};

/* A table of measures beside published values, and perhaps a chart of it. */
struct figure {
    const char *title, *note, *row_title, *unit;
    const char *chart;          /* "lines", "bars" or NULL */
    const char *per_cpu;        /* selects cases whose load on each CPU is drawn; or NULL */
    struct strings rows, ticks; /* labels in the table, and short ones for the chart */
    struct figure_column *columns;
    size_t column_count;
};

struct writeup {
    const char *title, *about, *credit;
    struct pairs published_host;
    struct pairs labels; /* words for NAME=VALUE; or for NAME "", which leaves that parameter out */
    struct strings differences; /* from the publication: what was inferred, scaled or replaced */
    struct claim *claims;
    size_t claim_count;
    struct figure *figures;
    size_t figure_count;
};
