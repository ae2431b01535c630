#pragma once

#include "cgbench/campaign.h"
#include "cgbench/inspect.h"
#include "cgbench/report.h"

enum exit_status {
    EXIT_DONE,
    EXIT_GATE_FAILED,
    EXIT_BAD_INPUT,
    EXIT_HOST_CANNOT,
    EXIT_TRIAL_FAILED,
    EXIT_SIGNAL = 128
};

/* One run of one command. */
struct call {
    struct pool *pool;
    const struct command *command;
    struct strings words; /* the command's name and all that follows */
    struct options options;
    const struct format *format;
    const char *scope_cpus; /* set when we have started ourselves again under systemd */
    struct error err;
};

struct command {
    const char *name, *operands, *summary, *examples;
    int (*run)(struct call *call);
    unsigned bit;
    size_t most_operands;
};

enum {
    SWEEP = 1 << 0,
    RUN = 1 << 1,
    REPRODUCE = 1 << 2,
    SIZE = 1 << 3,
    VERIFY = 1 << 4,
    REPORT = 1 << 5,
    COMPARE = 1 << 6,
    DOCTOR = 1 << 7,
    LIMITS = 1 << 8,
    TOP = 1 << 9,
    CLEAN = 1 << 10,
    WORKLOAD = 1 << 11,
    MEASURING = SWEEP | RUN | REPRODUCE | SIZE | VERIFY,
};

extern const struct command commands[];
extern const struct option_row option_rows[];
extern const size_t command_count, option_row_count;

typedef int command_main(struct call *call);
command_main sweep_main, run_main, reproduce_main, size_main, verify_main, report_main,
    compare_main, doctor_main, limits_main, top_main, clean_main, workload_main;

const struct command *command_find(const char *name); /* or NULL */
enum format_reach command_reach(const struct command *command);

/* help.c */
void help_print(const struct command *command);
void help_print_workload(const struct workload *workload);

/* complete.c. For the shells: the words that may follow `words`, one a line. */
void complete_print(const struct strings *words);

/* output.c */
int call_fail(struct call *call); /* prints call->err, and returns its exit status */
/* Writes and frees the report. */
bool call_print(struct call *call, struct report *report);
void output_note(const char *note);
void output_warning(const char *warning); /* even with --quiet */
/* On stderr, unless the format shows them itself. */
void call_warn(const struct call *call, const struct strings *warnings);
void output_set_quiet(bool quiet);
bool output_is_quiet(void);
bool output_has_colour(FILE *stream);

/* progress.c */
void progress_show(const struct progress *progress);
void progress_end(void);

/* measure.c: what the measuring commands share. */

struct measurement {
    struct call *call;
    struct topology topology;
    struct arena arena;
    struct experiment_source source;
    bool source_is_stdin;
    struct strings notes;
    unsigned optional; /* features whose absence skips cases, instead of being an error */
    const struct target *target;

    /* The outcome. */
    struct experiment experiment;
    struct folder folder;
    struct record record;
    struct analysis analysis;
    bool measured; /* false after an error, a dry run or --emit-experiment */
    int stop_signal;
};

/* Takes `m->source` all the way to a saved and analysed result. False: see call->err. */
bool measure_run(struct measurement *m);

/* outcome.c */
/* Prints the report, and returns the exit status; `verdict` is that of a run without a fault. */
int measure_finish(struct measurement *m, struct report *report, int verdict);
/* measure_run and measure_finish, for a command that prints the usual report. `judge` may be
 * NULL. */
int measure_and_report(struct measurement *m, bool claims_as_data,
                       int (*judge)(const size_t tally[VERDICT_COUNT]));

/* arena.c */
bool layout_for_call(struct call *call, struct cgroup_layout *layout);
bool measure_begin(struct call *call, struct measurement *m);

/* dry_run.c */
bool emit_experiment(const struct measurement *m);
bool dry_run_print(struct measurement *m, const struct plan *plan, const struct record *header,
                   const struct abilities *abilities);
const char *plan_size_text(const struct measurement *m, const struct plan *plan);

/* report.c. Adds what --metric and --better say. */
bool call_state_direction(struct call *call, const char *metric, struct metric_descriptors *stated);

/* compare.c: whether --fail-on says inconclusive. */
bool call_read_strictness(struct call *call, bool *is_strict);

/* sweep.c */
bool sweep_from_options(struct measurement *m, double resolution);
