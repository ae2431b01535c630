#include "../internal.h"

#include <jansson.h>
#include <stdio.h>

void json_write_value(FILE *out, json_t *value)
{
    json_dumpf(value, out, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    fputc('\n', out);
    json_decref(value);
}

static void json_write(FILE *out, const struct report *report)
{
    json_write_value(out, json_incref(report->json));
}

const struct format json_format = {
    .name = "json",
    .ending = ".json",
    .write = json_write,
    .reach = FOR_ALL,
};
