/* Reports: one table model, one chart model, and a small file per format. */
#pragma once

#include "cgbench/analysis.h"
#include "cgbench/compare.h"
#include "cgbench/diagnosis.h"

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
    size_t key_count; /* the first columns, which tell the rows apart; 0 stands for 1 */
};

/* `columns` has titles between commas, or is NULL. */
struct table *table_new(struct pool *pool, const char *columns);
void table_column(struct table *table, const char *title);
struct cell *table_text(struct table *table, const char *text);
void table_number(struct table *table, double number); /* in full, for programs */
void table_flag(struct table *table, bool flag);
void table_rounded(struct table *table, double number); /* for people */
size_t table_rows(const struct table *table);

/* Words. */

const char *plural(double count); /* "s", or "" for 1 */
const char *text_clip(struct pool *pool, const char *text, size_t characters);
/* By the parameters that vary. A case that sets none of them is "default". */
const char *case_label(struct pool *pool, const struct record *record, const struct record_case *c,
                       const struct strings *varying);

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
    BLOCK_TABLE,
    BLOCK_CHART
};

struct block {
    enum block_kind kind;
    const char *text;
    const struct table *table;
    const struct chart *chart;
    bool is_detail; /* a terminal shows it only with --verbose */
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
    struct json_t *json;
    struct check *checks; /* JUnit */
    size_t check_count;
    const struct analysis *analyses; /* the other exports */
    size_t analysis_count;
    const struct node *node; /* of an observation */
    struct strings hosts;    /* a label for each of them */
    /* Blocks that are added from now on are details; a heading after the first table sets this. */
    bool in_detail, has_table;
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
void report_set_pairs(struct report *report, const char *key, const struct pairs *pairs);
void report_set_text(struct report *report, const char *key, const char *text);
void report_set_number(struct report *report, const char *key, double number);
void report_set_flag(struct report *report, const char *key, bool flag);

/* Formats. */

/* Which commands offer a format: each of these has those before it too. */
enum format_reach { FOR_ALL, FOR_COMPARE, FOR_REPORT, FOR_OBSERVE /* but for this one */ };

/* What a format that `report` alone has can show. `observe` has those that show observations. */
enum format_subjects { OF_TRIALS, OF_OBSERVATIONS, OF_BOTH };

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

extern const struct format terminal_format, csv_format, json_format, *const formats[];
extern const size_t format_count;
bool format_is_offered(const struct format *format, enum format_reach reach);
struct strings format_names(struct pool *pool, enum format_reach reach);
const struct format *format_find(const char *name, enum format_reach reach, struct error *err);
const char *format_for_file(const char *path); /* "table" for NULL or an unknown ending */

void csv_write_table(FILE *out, const struct table *table, bool with_header);
void svg_write_chart(FILE *out, const struct chart *chart, double top, bool standalone);

/* What the commands say. */

/* One result, or a fleet of them. */
void report_results(struct pool *pool, const struct analysis *analyses, size_t count, bool full,
                    struct report *report);
const char *claims_tally_text(struct pool *pool, const size_t *tally);
const char *finding_text(struct pool *pool, const struct finding *finding); /* NULL for none */
const char *finding_for_readers(struct pool *pool, const struct finding *finding); /* or NULL */
struct strings findings_text(struct pool *pool, const struct findings *findings);
/* The rows of `verify` and `reproduce`. */
const struct table *claims_table(struct pool *pool, const struct analysis *analysis);
void report_comparison(struct pool *pool, const struct comparison *comparison,
                       struct report *report);
const char *comparison_headline(struct pool *pool, const struct comparison *comparison);
void report_history(struct pool *pool, const struct history *history, struct report *report);
/* Adds a gate to a report on its new side. */
void report_add_gate(struct report *report, const struct comparison *comparison);
void report_sizing(struct pool *pool, const struct analysis *analysis, struct report *report);

/* The columns and rows of trials.csv; a dry run fills in what is known beforehand. */
struct table *trials_table(struct pool *pool, const struct record *record);
void trials_add_rows(struct table *table, const struct record *record,
                     const struct trial_record *trial, bool planned);

void report_node(struct pool *pool, const struct node *node, bool full, struct report *report);
/* These write every file that derives from the record. */
bool report_write_observed(struct pool *pool, const struct node *node, struct folder *folder,
                           struct error *err);
/* `gate` is that of --against, or NULL. */
bool report_write_folder(struct pool *pool, const struct analysis *analysis,
                         const struct comparison *gate, struct folder *folder, struct error *err);
