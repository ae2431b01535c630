#include "internal.h"

json_t *json_text(const char *text)
{
    SCRATCH_POOL(pool);
    return text ? json_string(utf8_repair(&pool, text)) : json_null();
}

json_t *json_number(double value)
{
    return !isfinite(value)                             ? json_null()
           : fabs(value) < 1e15 && value == rint(value) ? json_integer((json_int_t)value)
                                                        : json_real(value);
}

void json_write_value(FILE *out, json_t *value)
{
    json_dumpf(value, out, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    fputc('\n', out);
    json_decref(value);
}

void json_write(FILE *out, const struct report *report)
{
    json_write_value(out, json_incref(report->json));
}
