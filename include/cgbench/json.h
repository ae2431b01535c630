/* Text and numbers, to and from JSON. */
#pragma once

#include "cgbench/text.h"

#include <jansson.h>

/* jansson refuses invalid UTF-8 and NAN: the first is repaired, and the second becomes null. */
json_t *json_from_text(const char *text);
json_t *json_from_number(double value);
json_t *json_from_strings(const struct strings *strings);
json_t *json_from_pairs(const struct pairs *pairs);

json_t *json_from_numbers(const double *values, size_t count);
/* NULL unless it is an array of `count` numbers or nulls. */
double *json_to_numbers(struct pool *pool, const json_t *array, size_t count);
double json_to_number(const json_t *value);
