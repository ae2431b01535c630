#include "cgbench/json.h"

#include <jansson.h>
#include <math.h>

json_t *json_from_text(const char *text)
{
    SCRATCH_POOL(pool);
    return text ? json_string(utf8_repair(&pool, text)) : json_null();
}

json_t *json_from_number(double value)
{
    if (!isfinite(value))
        return json_null();
    return fabs(value) < 1e15 && value == rint(value) ? json_integer((json_int_t)value)
                                                      : json_real(value);
}

json_t *json_from_numbers(const double *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_from_number(values[i]));
    return array;
}

double json_to_number(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

double *json_to_numbers(struct pool *pool, const json_t *array, size_t count)
{
    if (!json_is_array(array) || json_array_size(array) != count)
        return NULL;
    double *values = NEW(pool, double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = json_to_number(json_array_get(array, i));
    return values;
}

json_t *json_from_strings(const struct strings *strings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < strings->count; i++)
        json_array_append_new(array, json_from_text(strings->items[i]));
    return array;
}

json_t *json_from_pairs(const struct pairs *pairs)
{
    json_t *object = json_object();
    FOR_EACH (pair, pairs->items, pairs->count)
        json_object_set_new(object, pair->name, json_from_text(pair->value));
    return object;
}
