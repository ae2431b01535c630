/* What all commands share: their flags, their output, and the order that a measuring one hands
 * over. */
#pragma once

#include "cgbench/document.h"
#include "cgbench/file.h"
#include "cgbench/input.h"
#include "cgbench/regression.h"
#include "cgbench/run.h"
#include "cgbench/units.h"

enum exit_status {
    EXIT_DONE,
    EXIT_GATE_FAILED,
    EXIT_BAD_INPUT,
    EXIT_HOST_CANNOT,
    EXIT_TRIAL_FAILED,
    EXIT_UNDECIDED = EXIT_HOST_CANNOT,
    EXIT_BISECT_SKIP = 125,
    EXIT_BISECT_STOP = 128,
    EXIT_SIGNAL = 128
};

/* The command line. NULL, 0 or empty: not given. */
struct flags {
    struct strings operands, sets, old, new;
    struct sweep sweep;
    struct pairs
        settings; /* keys of an experiment file; metric, better, margin and decide are among them */
    const char *metric;
    enum better better;
    enum fail_on fail_on;
    const char *names, *against, *preset, *out, *within, *parent, *user, *require, *sort, *sysroot,
        *format, *output;
    double margin, aim; /* NAN: not given */
    int64_t decide_ns, count, interval_ns, duration_ns, step_ns;
    bool traces, hides_parents, allows_tune, bisects, history, quick, full, is_baseline, resume,
        dry_run, emit, wait, threads, quiet, verbose, help;
};

/* One run of one command. */
struct call {
    struct pool *pool;
    struct pool records; /* unforked: what a run has loaded must not count as its tenants' memory */
    const struct command *command;
    struct strings words; /* the command's name and all that follows */
    struct flags flags;
    const struct format *format;
    const char *scope_cpus;   /* set when we have started ourselves again under systemd */
    struct topology topology; /* this and the next, after call_find_arena */
    struct arena arena;
    struct error err;
};

struct order;

typedef int command_main(struct call *call); /* gives the exit status */
typedef bool command_order(struct call *call, struct order *order);

struct command {
    const char *name, *operands, *summary, *examples;
    command_main *run; /* one of these two; with both, the first is for a call without an operand */
    command_order *order; /* of an experiment to measure */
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
    IMPORT = 1 << 12,
    OBSERVE = 1 << 13,
    RACE = 1 << 14,
    DECIDING = SWEEP | RACE | RUN | REPRODUCE | VERIFY,
    MEASURING = DECIDING | SIZE,
};

/* flags.c */
bool flags_parse(struct pool *pool, const struct command *command, const char *const *words,
                 struct flags *all, struct error *err);
/* Lays --better and --margin over a saved question. */
void flags_state_direction(struct pool *pool, const struct flags *given, struct question *question);

/* output.c */
int call_fail(struct call *call); /* prints call->err, and returns its exit status */
/* Refuses a format that needs trials. */
bool call_check_format(struct call *call, const char *what);
/* Refuses an observation. */
bool call_check_trials(struct call *call, const char *path, const struct record *record);
bool call_load_trials(struct call *call, const char *path, struct record *record);
int call_gate_status(const struct call *call, const struct gate_tally *tally); /* the exit status */
bool folder_write_report(struct folder *folder, const char *name, const struct format *format,
                         const struct report *report, struct error *err);
/* Writes and frees the report. */
bool call_print(struct call *call, struct report *report);
/* On stderr, unless the format shows them itself. */
void call_warn(const struct call *call, const struct findings *warnings);

/* terminal.c: stderr. */
void output_note(const char *note);
void output_warning(const char *warning); /* even with --quiet */
void output_set_quiet(bool quiet);
bool output_has_colour(FILE *stream);
void progress_show(const struct progress *progress);
void progress_end(void);

/* arena.c */
bool call_find_layout(struct call *call, struct cgroup_layout *layout);
bool call_find_arena(struct call *call);
/* To the shape that an experiment prefers, unless the user has chosen. False: it stays. */
bool call_narrow_arena(struct call *call, struct arena_shape shape);

/* order.c: what a measuring command hands over once it has an experiment's text. */
struct order {
    struct experiment_source source;
    struct strings notes;
    const struct record *baseline, *resumed; /* or NULL */
    unsigned optional;                       /* features whose absence skips cases */
    bool from_stdin, claims_as_data;
    int (*judge)(const struct call *call,
                 const size_t *claims); /* the exit status of a run without a fault; or NULL */
};

/* Loads the records of --against and --resume, and takes over the size of their work. */
bool call_load_earlier(struct call *call, struct order *order);
command_order order_from_flags, order_from_file;
