/* What every result shows: its words, findings, warnings, tables, charts and exports. */
#pragma once

#include "cgbench/analysis.h"
#include "cgbench/document.h"
#include "cgbench/recipe.h"
#include "cgbench/regression.h"
#include "cgbench/units.h"

/* labels.c: cases and metrics in words. */

/* The experiment's own words for a parameter's value; or NULL. */
const char *value_label(const struct record *record, const char *name, const char *value);
/* By the parameters that vary. A case that sets none of them is "default". */
const char *case_label(struct pool *pool, const struct record *record, const struct record_case *c,
                       const struct strings *varying);
/* By what varies in its record, or if nothing does, by all its parameters. */
const char *case_own_label(struct pool *pool, const struct record *record,
                           const struct record_case *c);
const char *tenant_label(struct pool *pool, const struct record *record,
                         const struct record_case *c, const char *tenant,
                         const struct strings *varying);
const char *budget_text(struct pool *pool, const struct record_case *c); /* "2 CPUs", or NULL */
const char *neighbor_name(const struct record *record, const struct record_case *c);
const char *neighbor_words(const struct record *record,
                           const struct record_case *c); /* for a sentence */
const char *beside_text(struct pool *pool, const struct record *record,
                        const struct record_case *c); /* "beside a busy neighbor", or "alone" */
const char *
program_name(struct pool *pool, const struct record *record,
             const struct record_case *c); /* of the measured tenant, in a word or few */
const char *day_text(struct pool *pool, const struct record *record);
const char *metric_title(struct pool *pool, const struct record *record,
                         size_t metric); /* with its unit */
const char *metric_unit(const struct record *record, size_t metric);
/* Adds a sentence, unless every reader knows the direction. */
void direction_note(struct pool *pool, struct strings *notes, const char *metric,
                    enum better better);
void directions_tell(struct report *report, const struct strings *notes);
/* "failed" or "timed out" for a case whose medians would mislead; else NULL. */
const char *fault_text(const struct case_summary *summary);

const char *budgets_text(struct pool *pool, const struct strings *budgets); /* "1 and 2 CPUs" */

/* estimates.c: estimates in words. Each number is an estimate's own. */

/* "1.52 (1.48 to 1.57)" */
const char *interval_text(struct pool *pool, const struct interval *interval);
/* For a sentence that leaves the interval to a table: "1.52", where that cannot mislead. */
const char *interval_brief(struct pool *pool, const struct interval *interval);
const char *estimate_text(struct pool *pool, const struct estimate *estimate); /* takes NULL too */
const char *confidence_text(struct pool *pool, struct confidence confidence);
const char *method_text(struct pool *pool, const struct estimate *estimate);
const char *loss_text(struct pool *pool, const struct estimate *estimate);
const char *loss_percent_text(struct pool *pool, double fraction);
bool loss_is_usable(double fraction);                     /* a wider bound helps no one to choose */
bool estimate_has_bound(const struct estimate *estimate); /* a usable one, on its loss */
const char *obstacle_text(struct pool *pool, const struct estimate *estimate, double more_s);

const char *cause_text(struct pool *pool,
                       const struct estimate *estimate);    /* a sentence, or NULL */
bool estimate_ends_a_loan(const struct estimate *estimate); /* of the idle CPUs, to a weight */
const char *estimate_than(const struct estimate *estimate); /* "as" for a ratio, or "than" */
/* A finding that reads: `before`, "took 1.52 (1.48 to 1.57) times as long", `after`; and its cause.
 */
struct finding *findings_add_effect(struct findings *list, const char *code, enum rank rank,
                                    const struct record *record, const struct estimate *estimate,
                                    const char *before, const char *after);
/* "the slowdown of subject in share, 1 CPU" */
const char *inquiry_title(struct pool *pool, const struct record *record,
                          const struct inquiry *inquiry, const struct estimate *estimate);

struct column
regression_verdict(enum regression regression,
                   enum effect effect); /* a gate's word, for programs and for people */

/* findings.c */

/* Tells of a metric whose direction nobody knows. True if nothing else is asked. */
bool findings_of_direction(const struct analysis *analysis, struct findings *out);
bool findings_of_rounds(const struct analysis *analysis, struct findings *out); /* true: too few */
void findings_of_effects(const struct analysis *analysis, struct findings *out);
void findings_of_cases(const struct analysis *analysis, struct findings *out);
void findings_of_obstacles(const struct analysis *analysis, struct findings *out);
void findings_add_slowed(struct findings *out, const struct record *record,
                         const struct estimate *estimate);

/* warnings.c, trial_warnings.c, server.c */

/* A search cuts the trials of all cases but its `answer` short. */
void warnings_of_results(const struct analysis *analysis, size_t answer, struct findings *out);
void warnings_of_trials(const struct record *record, struct findings *out);
void warnings_of_changes(const struct inquiries *inquiries, struct findings *out);
#define IDLE_SERVER 0.01 /* of the load's CPU time */
void warming_add(struct report *report, const struct analysis *analysis);
void load_add(struct report *report, const struct analysis *analysis);

/* Parts of a report. */

void cases_add_table(struct report *report, const struct analysis *analysis);
void cases_add_checks(struct report *report, const struct analysis *analysis, const char *group);
enum outcome regression_outcome(enum regression regression, enum fail_on fail_on); /* of a check */
void effects_add(struct report *report, const struct analysis *analysis);
void directions_add(struct report *report,
                    const struct analysis *analysis); /* which way is better */
void profiles_add(struct report *report, const struct analysis *analysis, bool full);
void charts_add_cases(struct report *report, const struct analysis *analysis);
void charts_add_bars(struct report *report, const struct analysis *analysis);
void charts_add_host(struct report *report, const struct record *record);
void charts_add_cpu_load(struct report *report, const struct analysis *analysis, size_t case_index);
void host_add(struct report *report, const struct record *record);
void setup_add(struct report *report, const struct analysis *analysis);
void repeat_add(struct report *report,
                const struct record *record); /* an article gets the experiment too */
/* The settings that a tenant ran under. The case must have a trial. */
struct cpu_limits case_limits(const struct record *record, const struct record_case *c,
                              size_t tenant);
struct recipe recipe_for(struct pool *pool, const struct record *record,
                         const struct record_case *c);
void recipe_add(struct report *report, const struct recipe *recipe);

/* Tables for programs. */

void report_add_contrasts(struct report *report, const struct inquiries *inquiries);
/* The columns and rows of trials.csv; a dry run fills in what is known beforehand. */
struct table *trials_table(struct pool *pool, const struct record *record);
void trials_add_rows(struct table *table, const struct record *record,
                     const struct trial_record *trial, bool planned);
struct table *summary_table(struct pool *pool, const struct analysis *analysis);
struct table *profile_table(struct pool *pool, const struct analysis *analysis);
void timeline_write(FILE *out, const struct record *record);
void table_interval(struct table *table, const struct interval *interval); /* three cells */
void table_parameter(struct table *table, const char *value);

/* exports/: other tools' formats. `host` is NULL for a single result. */

void report_add_benchmarks(struct report *report, const struct analysis *analysis,
                           const char *host);
extern const struct format hyperfine_format, benchstat_format, bencher_format, bencher_v1_format,
    github_format;
