#pragma once

#include "cgbench/pattern.h"
#include "cgbench/text.h"

/* Where an extractor has found its number in a command's output. */
struct quantity {
    const char *name, *pattern, *output;
    struct span number, match;
    const char *unit; /* that a group has captured; or NULL */
};

/* In the unit that its name ends in; else in ones or bytes. */
bool quantity_read(const struct quantity *quantity, double *value, struct error *err);
