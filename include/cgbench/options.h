/* Command-line options, driven by a table. */
#pragma once

#include "cgbench/text.h"

struct option_row {
    const char *name;     /* with its dashes */
    const char *argument; /* NULL for a switch; two words for two arguments */
    const char *help;
    const char *alias;
    unsigned users; /* bit mask of the commands or workloads that take it */
};

struct option_use {
    const struct option_row *row;
    const char *value, *second;
};

struct options {
    struct option_use *uses; /* in the order given */
    size_t count;
    struct strings operands;
    struct strings command; /* what follows "--" */
    bool has_command;
};

bool options_parse(struct pool *pool, const struct option_row *table, size_t rows, unsigned user,
                   const char *const *words, struct options *options, struct error *err);
/* The last value given, "" for a switch, or NULL. */
const char *options_get(const struct options *options, const char *name);
/* These leave `*value` alone when the option is absent. */
bool options_integer(const struct options *options, const char *name, int64_t min, int64_t max,
                     int64_t *value, struct error *err);
bool options_duration(const struct options *options, const char *name, int64_t min_ns, int64_t *ns,
                      struct error *err);
bool options_percent(const struct options *options, const char *name, double *fraction,
                     struct error *err);
void options_print(FILE *out, const struct option_row *table, size_t rows, unsigned user);
