#pragma once

#include "cgbench/cpu_limits.h"
#include "cgbench/cpulist.h"
#include "cgbench/report.h"
#include "cgbench/units.h"

#include <jansson.h>

/* The formats that the result folder is written in. */
extern const struct format html_format, markdown_format;

enum { MOST_UP_FRONT = 3 }; /* sentences of an answer, and warnings */

/* answer.c. The answer and the warnings set their key of the JSON too. */
void report_add_more(struct report *report,
                     const struct findings *findings); /* than the answer had */
void report_add_answer(struct report *report, const struct findings *findings);
void report_add_warning_texts(struct report *report, const struct strings *texts);
void report_add_warnings(struct report *report, const struct findings *warnings);

/* sentences.c. An answer takes the findings of the least weight. */
enum weight { WEIGHT_LEADS, WEIGHT_EXPLAINS, WEIGHT_COSTS, WEIGHT_REMARKS, WEIGHTS };

struct sentence {
    const char *text;
    enum weight weight;
    const char *for_readers; /* of an article, with no advice; or NULL */
    const char *why;         /* a second sentence, which may come out empty; or NULL */
};

extern const struct sentence sentences[FINDING_KINDS];
extern const char *const remark_sentences[REMARK_COUNT];

/* findings.c. finding_text has both sentences. */
const char *finding_point(struct pool *pool, const struct finding *finding);
const char *finding_why(struct pool *pool, const struct finding *finding); /* or NULL */

/* What the names in a sentence stand for. */
struct words {
    struct pool *pool;
    struct pairs pairs;
};

#define words_set(words, name, text) pairs_set((words)->pool, &(words)->pairs, name, text)
#define words_format(words, name, ...)                                                             \
    words_set(words, name, text_format((words)->pool, __VA_ARGS__))

/* verdicts.c */
const char *budget_text(struct pool *pool, const struct record_case *c); /* "2 CPUs", or NULL */
void verdict_words(struct words *words, const struct finding *finding);
const char *loss_text(struct pool *pool, const struct estimate *estimate);
const char *obstacle_text(struct pool *pool, const struct estimate *estimate, double more_s);
/* A group's rows, by how the mechanisms fared at each; "" if none was ranked. */
const char *standings_text(struct pool *pool, const struct sweep_group *group, double margin);

/* live_words.c, distances.c, effects.c */
void live_words(struct words *words, const struct finding *finding);
void reach_words(struct words *words, const struct finding *finding);
void effect_words(struct words *words, const struct record *record, const struct inquiry *inquiry);
void effects_add(struct report *report, const struct analysis *analysis);

/* contrasts.c */
void report_add_contrasts(struct report *report, const struct inquiries *inquiries);

/* setup.c */
void host_add(struct report *report, const struct record *record);
void setup_add(struct report *report, const struct analysis *analysis);
void repeat_add(struct report *report, const struct record *record);

/* formats/xml.c, formats/json.c */
void xml_write_text(FILE *out, const char *text);
void svg_write_label(FILE *out, double x, double y, const char *attributes, const char *text,
                     size_t characters);
void json_write_value(FILE *out, json_t *value); /* and frees it */

/* table.c */
bool table_column_is_numeric(const struct table *table, size_t column);
/* Adds a text cell of at most a few words' width. */
void table_short(struct table *table, const char *text);

void table_interval(struct table *table, const struct interval *interval); /* three cells */

/* wording.c */
/* "1.52 (1.48 to 1.57)" */
const char *interval_text(struct pool *pool, const struct interval *interval);
/* For a sentence that leaves the interval to a table: "1.52", where that cannot mislead. */
const char *interval_brief(struct pool *pool, const struct interval *interval);
const char *estimate_text(struct pool *pool, const struct estimate *estimate); /* takes NULL too */
const char *confidence_text(struct pool *pool, struct confidence confidence);
const char *method_text(struct pool *pool, const struct estimate *estimate);
const char *list_text(struct pool *pool, const struct strings *items);  /* "a, b and c" */
const char *counted(struct pool *pool, size_t count, const char *noun); /* "2 cases" */
const char *day_text(struct pool *pool, const struct record *record);
const char *neighbor_name(const struct record *record, const struct record_case *c);
const char *metric_title(struct pool *pool, const struct record *record,
                         size_t metric); /* with its unit */
const char *metric_unit(const struct record *record, size_t metric);
const char *direction_text(struct pool *pool, const char *metric, enum better better);
/* "failed" or "timed out" for a case whose medians would mislead; else NULL. */
const char *fault_text(const struct case_summary *summary);
const char *group_title(struct pool *pool, const struct record *record,
                        const struct sweep_group *group);

/* By what varies in its record, or if nothing does, by all its parameters. */
const char *case_own_label(struct pool *pool, const struct record *record,
                           const struct record_case *c);
const char *tenant_label(struct pool *pool, const struct record *record,
                         const struct record_case *c, const char *tenant,
                         const struct strings *varying);

/* For readers who did not run it. */
void report_article(struct pool *pool, const struct analysis *analysis, struct report *report);

/* Parts of a report on results. */
void directions_add(struct report *report,
                    const struct analysis *analysis); /* which way is better */
void sweep_add_tables(struct report *report, const struct analysis *analysis, bool full);
void rankings_set(struct report *report, const struct analysis *analysis);
void panels_add(struct report *report, const struct analysis *analysis);
void profiles_add(struct report *report, const struct analysis *analysis, bool full);
struct table *profile_table(struct pool *pool, const struct analysis *analysis);
void cases_add_table(struct report *report, const struct analysis *analysis);
void charts_add_budgets(struct report *report, const struct analysis *analysis);
void charts_add_cases(struct report *report, const struct analysis *analysis);
void charts_add_host(struct report *report, const struct record *record);
void charts_add_bars(struct report *report, const struct analysis *analysis);
void charts_add_cpu_load(struct report *report, const struct analysis *analysis, size_t case_index);
void claims_add(struct report *report, const struct analysis *analysis, bool full);
void conclusions_add(struct report *report, const struct analysis *analysis);
void figures_add(struct report *report, const struct analysis *analysis, bool full);
/* What tells a case's ladder from the others, or NULL; and "quota with 0.5 CPUs". */
const char *sizing_label(struct pool *pool, const struct record *record,
                         const struct record_case *c);
const char *sizing_choice(struct pool *pool, const struct record *record,
                          const struct sizing *sizing);
void charts_add_search(struct report *report, const struct analysis *analysis);
void sizing_add(struct report *report, const struct analysis *analysis);
void fleet_add(struct report *report, const struct analysis *analyses, size_t count);
struct strings host_labels(struct pool *pool, const struct analysis *analyses, size_t count);
struct table *summary_table(struct pool *pool, const struct analysis *analysis);
struct table *pivot_table(struct pool *pool, const struct analysis *analysis, size_t metric);
void timeline_write(FILE *out, const struct record *record);

/* recipe.c */
struct recipe {
    struct pairs settings; /* by tool */
    struct strings conditions;
};

/* In every tool's words. */
struct recipe recipe_spell(struct pool *pool, const struct cpu_limits *limits, int cgroup_version);
/* Of a case that `size` confirmed. */
struct recipe recipe_for(struct pool *pool, const struct record *record,
                         const struct record_case *c);
void recipe_add(struct report *report, const struct recipe *recipe);

/* changes.c: shell lines that would change a live group. cgbench runs none of them. */
struct change_lines {
    const char *apply, *undo; /* NULL: there is nothing to change */
};

/* What follows from a diagnosis: its limit or weight, or where it is saturated, no limit. */
struct change_lines change_lines_for(struct pool *pool, const struct diagnosis *diagnosis);

/* charts/chart.c */
enum { GREY = -1 }; /* a series' colour */
struct chart *chart_new(struct pool *pool, enum chart_kind kind, const char *title,
                        const char *x_title, const char *y_title);
struct chart_series *chart_add_series(struct pool *pool, struct chart *chart, const char *name,
                                      int colour, bool dashed);
struct point *chart_add_point(struct pool *pool, struct chart_series *series, double x, double y);
/* The highest point, and its series; NULL in an empty chart. */
const struct point *chart_peak(const struct chart *chart, const struct chart_series **series);
bool chart_is_empty(const struct chart *chart);

/* Observations. */
double percent_of(double share); /* as every export has it */
void report_diagnosis(struct pool *pool, const struct diagnosis *diagnosis, bool full,
                      struct report *report);
json_t *diagnosis_to_json(struct pool *pool, const struct diagnosis *diagnosis);
void node_words(struct words *words, const struct finding *finding);
struct table *groups_table(struct pool *pool, const struct node_group *groups, size_t count);
void blames_add(struct report *report, const struct wait_share *blames, size_t count, bool full);
