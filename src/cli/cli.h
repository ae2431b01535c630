#pragma once

#include "cgbench/flags.h"
#include "cgbench/result.h"

/* commands.c */
extern const struct command commands[];
extern const size_t command_count;
const struct command *command_find(const char *name); /* or NULL */

/* formats.c */
extern const struct format *const formats[];
extern const size_t format_count;
bool format_is_offered(const struct format *format, enum format_reach reach);
struct strings format_names(struct pool *pool, enum format_reach reach);
const struct format *format_find(const char *name, enum format_reach reach, struct error *err);
const char *format_for_file(const char *path); /* "table" for NULL or an unknown ending */

/* help.c */
enum format_reach command_reach(const struct command *command);
void help_print(const struct command *command, bool in_full);

/* complete.c. For the shells: the words that may follow `words`, one a line. */
void complete_print(const struct strings *words);

/* measure.c, report.c */
command_main call_measure, report_main;

/* notes.c: what a run says on stderr. */
struct strings words_to_repeat(const struct call *call);
const char *unread_input(const struct order *order, const struct experiment *experiment);
const char *unpassed_descriptor(struct pool *pool, const struct experiment *experiment);
void tell_notes(const struct run *run);
void tell_beginning(const struct run *run);
void tell_estimate(const struct run *run, double seconds);
void say_last_words(const struct call *call, const struct result *result, int stop_signal);

/* dry_run.c */
void emit_experiment(struct pool *pool, const struct experiment_source *source);
bool dry_run_print(struct call *call, const struct run *run);
const char *plan_size_text(const struct run *run);
/* For a --decide that is shorter than the first rounds, which take `seconds`; else NULL. */
const char *plan_shortfall_text(const struct run *run, double seconds);
double plan_seconds(const struct run *run); /* a guess, for the planned rounds; or NAN */
