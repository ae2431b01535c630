/* An option of the command line is one row. */
#pragma once

#include "cgbench/call.h"

enum flag_kind {
    SWITCH,
    TEXT,
    LIST,
    TARGETS,
    REPEATED,
    BUILT_IN,
    SHELL_LINE,
    PAIR,
    ASSIGNMENT,
    INTERVAL,
    STEP,
    SHARE,
    WHOLE,
    STRICTNESS,
    BASELINE,
    SETTING
};
struct flag {
    struct option_row row;
    enum flag_kind
        kind; /* a LIST may be given in several flags; a SETTING is a key of experiment files */
    unsigned rare_in;    /* the commands whose short help only names it */
    size_t offset;       /* in struct flags */
    const char *choices; /* that a shell offers, between spaces; or NULL */
};

extern const struct flag flag_table[];
extern const size_t flag_count;
