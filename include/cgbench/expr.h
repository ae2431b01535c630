/* Arithmetic over names: + - * / ( ), < <= > >= == !=, and min, max, round, floor, ceil, abs,
 * if. */
#pragma once

#include "cgbench/error.h"

/* Gives the value of `name` or `name[selector]`; `selector` is NULL for the first. */
typedef bool expr_lookup(void *context, const char *name, const char *selector, double *value,
                         struct error *err);

/* NAN from a lookup spreads to the result. */
bool expr_evaluate(const char *text, expr_lookup *lookup, void *context, double *value,
                   struct error *err);
