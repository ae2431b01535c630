/* Tables, charts and blocks of text, and the formats that they are written in. Nothing here knows
 * what was measured. */
#pragma once

#include "cgbench/findings.h"
#include "cgbench/json.h"

#include <stdio.h>

/* Tables. */

struct cell {
    const char *text; /* NULL: missing */
    double number;    /* NAN for text */
    bool strong;
    bool is_flag; /* its text is true or false */
};

struct table {
    struct pool *pool;
    struct strings columns;
    struct cell *cells; /* row after row */
    size_t count;
    size_t key_count;  /* the first columns, which tell the rows apart; 0 stands for 1 */
    size_t *described; /* by column: its place among the descriptors; or NULL */
    bool is_for_people;
};

/* `columns` has titles between commas, or is NULL. */
struct table *table_new(struct pool *pool, const char *columns);
void table_column(struct table *table, const char *title);
struct cell *table_text(struct table *table, const char *text);
void table_number(struct table *table, double number); /* in full, for programs */
void table_flag(struct table *table, bool flag);
void table_rounded(struct table *table, double number); /* for people */
size_t table_rows(const struct table *table);
bool table_column_is_numeric(const struct table *table, size_t column);
void table_short(struct table *table, const char *text); /* of at most a few words' width */

/* Describes a column once, for people and for programs. Without one of its names, it is left out of
 * that table. */
struct column {
    const char *key, *title;
};

enum audience { FOR_PROGRAMS, FOR_PEOPLE };

/* Adds the one cell of a row in `columns[column]`. */
typedef void cell_writer(struct table *table, size_t column, const void *row);

struct table *table_of_columns(struct pool *pool, const struct column *columns, size_t count,
                               enum audience audience);
void table_add_row(struct table *table, cell_writer *write, const void *row);
void table_figure(struct table *table, double number); /* rounded, if the table is for people */

/* Charts. */

enum chart_kind {
    CHART_LINES,
    CHART_HEAT,
    CHART_MAP,
    CHART_BARS,
    CHART_STACKED_BARS,
    CHART_COLUMNS
};

struct point {
    double x, y;      /* x is a label's position where the chart has labels */
    double low, high; /* the spread, or NAN */
    bool marked;      /* its cell, or the stretch that ends here, is shaded */
};

struct chart_series {
    const char *name;
    int colour; /* below 0: grey */
    bool dashed;
    struct point *points;
    size_t count;
};

/* A stretch of the CPUs in one row of a map. */
struct region {
    size_t row;
    double from, to;    /* across the map, from 0 to 1 */
    size_t lane, lanes; /* its part of the row's height */
    int colour;
};

struct chart {
    enum chart_kind kind;
    const char *title;   /* what it shows to be so */
    const char *subject; /* what it is of; or NULL */
    const char *x_title, *y_title, *note;
    bool log_x, log_y;
    struct strings labels;
    struct chart_series *series;
    size_t series_count;
    struct region *regions; /* of a map, whose series are only its legend */
    size_t region_count;
};

enum { GREY = -1 }; /* a series' colour */

struct chart *chart_new(struct pool *pool, enum chart_kind kind, const char *title,
                        const char *x_title, const char *y_title);
struct chart_series *chart_add_series(struct pool *pool, struct chart *chart, const char *name,
                                      int colour, bool dashed);
struct point *chart_add_point(struct pool *pool, struct chart_series *series, double x, double y);
/* The highest point, and its series; NULL in an empty chart. */
const struct point *chart_peak(const struct chart *chart, const struct chart_series **series);
bool chart_is_empty(const struct chart *chart);

/* Documents. */

enum block_kind {
    BLOCK_TITLE,
    BLOCK_ANSWER,
    BLOCK_HEADING,
    BLOCK_CHARTS_HEADING,
    BLOCK_TEXT,
    BLOCK_ITEM,
    BLOCK_LEGEND,  /* what a table cannot be read without */
    BLOCK_CAPTION, /* always a detail */
    BLOCK_CODE,
    BLOCK_LISTING, /* a whole file, which a terminal leaves out */
    BLOCK_TABLE,
    BLOCK_CHART
};

/* A terminal shows details only with --verbose. */
enum showing {
    SHOW_BY_PLACE, /* the details begin at the first heading or table that follows a table */
    SHOW_ALWAYS,
    SHOW_AS_DETAIL
};

struct block {
    enum block_kind kind;
    const char *text;
    const struct table *table;
    const struct chart *chart;
    enum showing showing;
    bool is_warning;
    bool is_advice; /* to whoever ran it, so no part of an article */
};

enum outcome { OUTCOME_PASSED, OUTCOME_FAILED, OUTCOME_UNDECIDED, OUTCOME_SKIPPED };

struct check {
    const char *group, *name, *message;
    enum outcome outcome;
    double seconds;
    const char *status; /* of a gate's cell; or NULL */
};

/* Everything that a command has to say, ready for any format. */
struct report {
    struct pool *pool;
    const char *title;
    struct block *blocks; /* for people */
    size_t count;
    const struct table *data; /* CSV */
    struct table *contrasts;
    json_t *json;
    struct check *checks; /* JUnit */
    size_t check_count;
    const struct table *gauges; /* Prometheus, in place of `data`; or NULL */
    bool labels_by_folder;
    const char *script;           /* shell lines that apply its advice */
    struct benchmark *benchmarks; /* other tools' formats, which summary/exports writes */
    size_t benchmark_count;
    bool is_article, has_article, verbose; /* the second: its folder has */
    const char *folder;                    /* that a command has just written; or NULL */
    bool links_charts;                     /* Markdown refers to chart-N.svg */
    bool colour;
};

void report_begin(struct pool *pool, const char *title, struct report *report);
void report_free(struct report *report);
PRINTF(3)
struct block *report_add(struct report *report, enum block_kind kind, const char *format, ...);
void report_add_title(struct report *report);
/* Makes details of the blocks from `first` on, but for those that are always shown. */
void report_make_details(struct report *report, size_t first);
/* These two set their keys of the JSON too. */
void report_add_answer(struct report *report, const struct findings *findings);
void report_add_warnings(struct report *report, const struct findings *warnings);
void report_add_more(struct report *report,
                     const struct findings *findings); /* than the answer had */
/* A list whose items after the third are details. */
void report_add_few(struct report *report, const char *heading, const struct strings *items);
/* Puts the blocks from `first` on in front, and makes details of the rest but for their warnings.
 */
void report_lead_with(struct report *report, size_t first);
/* A list; under `heading`, unless that is NULL or the list is empty. */
void report_add_items(struct report *report, const char *heading, const struct strings *items);
void report_add_table(struct report *report, const struct table *table);
void report_add_chart(struct report *report, const struct chart *chart);
void report_set_table(struct report *report, const char *key, const struct table *table);
void report_set_strings(struct report *report, const char *key, const struct strings *strings);
/* For the noun "warning": the keys `warnings` and `warning_codes`. */
void report_set_findings(struct report *report, const char *noun, const struct findings *findings);
void report_set_pairs(struct report *report, const char *key, const struct pairs *pairs);
void report_set_text(struct report *report, const char *key, const char *text);
void report_set_number(struct report *report, const char *key, double number);
void report_set_flag(struct report *report, const char *key, bool flag);

/* Formats. */

/* Which commands offer a format: each of these has those before it too. */
enum format_reach { FOR_ALL, FOR_COMPARE, FOR_REPORT, FOR_OBSERVE /* but for this one */ };

/* What a format that `report` alone has can show. `observe` has those that show observations. */
enum format_subjects { SHOWS_TRIALS, SHOWS_OBSERVATIONS, SHOWS_BOTH };

struct format {
    const char *name;
    const char *ending; /* of an --output file that stands for it; or NULL */
    void (*write)(FILE *out, const struct report *report);
    enum format_reach reach;
    enum format_subjects subjects;
    bool for_people; /* shows the warnings itself */
    bool is_brief;   /* leaves out the details */
    bool full;       /* shows charts, the host and the method too */
};

extern const struct format terminal_format, csv_format, json_format, markdown_format, svg_format,
    html_format, junit_format, commands_format, prometheus_format;

void json_write_value(FILE *out, json_t *value); /* and frees it */
void markdown_write_table(FILE *out, const struct table *table);
void csv_write_table(FILE *out, const struct table *table, bool with_header);
void svg_write_chart(FILE *out, const struct chart *chart, double top, bool standalone);
