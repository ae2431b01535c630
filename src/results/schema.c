#include "internal.h"

#define FIELD(type, member, kind)                                                                  \
    {                                                                                              \
#member, kind, offsetof(type, member), NULL, 0, 0                                          \
    }
#define LIST(type, member, count, item, fields)                                                    \
    {                                                                                              \
#member, FIELD_LIST, offsetof(type, member), fields, offsetof(type, count), sizeof(item)   \
    }
#define END                                                                                        \
    {                                                                                              \
        NULL, FIELD_TEXT, 0, NULL, 0, 0                                                            \
    }

static const struct field tenant_fields[] = {FIELD(struct record_tenant, name, FIELD_NAME),
                                             FIELD(struct record_tenant, runs, FIELD_TEXT),
                                             FIELD(struct record_tenant, setup, FIELD_TEXT),
                                             FIELD(struct record_tenant, background, FIELD_FLAG),
                                             FIELD(struct record_tenant, steady, FIELD_FLAG),
                                             FIELD(struct record_tenant, by_clock, FIELD_FLAG),
                                             FIELD(struct record_tenant, cpu_count, FIELD_INTEGER),
                                             END};

static const struct field case_fields[] = {
    FIELD(struct record_case, name, FIELD_NAME), FIELD(struct record_case, parameters, FIELD_PAIRS),
    FIELD(struct record_case, skipped, FIELD_TEXT),
    LIST(struct record_case, tenants, tenant_count, struct record_tenant, tenant_fields), END};

static const struct field claim_fields[] = {
    FIELD(struct claim, name, FIELD_NAME),        FIELD(struct claim, text, FIELD_TEXT),
    FIELD(struct claim, measure, FIELD_NAME),     FIELD(struct claim, expected, FIELD_NAME),
    FIELD(struct claim, least, FIELD_NUMBER),     FIELD(struct claim, most, FIELD_NUMBER),
    FIELD(struct claim, published, FIELD_NUMBER), FIELD(struct claim, note, FIELD_TEXT),
    FIELD(struct claim, skipped, FIELD_TEXT),     END};

static const struct field column_fields[] = {FIELD(struct figure_column, title, FIELD_NAME),
                                             FIELD(struct figure_column, format, FIELD_TEXT), END};

static const struct field figure_fields[] = {
    FIELD(struct figure, title, FIELD_NAME),
    FIELD(struct figure, note, FIELD_TEXT),
    FIELD(struct figure, row_title, FIELD_NAME),
    FIELD(struct figure, unit, FIELD_NAME),
    FIELD(struct figure, chart, FIELD_TEXT),
    FIELD(struct figure, per_cpu, FIELD_TEXT),
    FIELD(struct figure, rows, FIELD_STRINGS),
    FIELD(struct figure, ticks, FIELD_STRINGS),
    LIST(struct figure, columns, column_count, struct figure_column, column_fields),
    END};

static const struct field writeup_fields[] = {
    FIELD(struct writeup, title, FIELD_TEXT),
    FIELD(struct writeup, about, FIELD_TEXT),
    FIELD(struct writeup, credit, FIELD_TEXT),
    FIELD(struct writeup, published_host, FIELD_PAIRS),
    FIELD(struct writeup, differences, FIELD_STRINGS),
    LIST(struct writeup, claims, claim_count, struct claim, claim_fields),
    LIST(struct writeup, figures, figure_count, struct figure, figure_fields),
    END};

const struct field header_fields[] = {
    FIELD(struct record, version, FIELD_NAME),
    FIELD(struct record, name, FIELD_NAME),
    FIELD(struct record, seed, FIELD_INTEGER),
    FIELD(struct record, command, FIELD_NAME),
    FIELD(struct record, metric, FIELD_TEXT),
    FIELD(struct record, experiment, FIELD_TEXT),
    FIELD(struct record, parameters, FIELD_STRINGS),
    LIST(struct record, cases, case_count, struct record_case, case_fields),
    {"writeup", FIELD_OBJECT, offsetof(struct record, writeup), writeup_fields, 0, 0},
    END};

const struct field start_fields[] = {FIELD(struct record_start, date, FIELD_NAME),
                                     FIELD(struct record_start, boot_id, FIELD_TEXT),
                                     FIELD(struct record_start, runs, FIELD_INTEGER),
                                     FIELD(struct record_start, precision, FIELD_NUMBER),
                                     FIELD(struct record_start, host, FIELD_PAIRS),
                                     FIELD(struct record_start, noise, FIELD_PAIRS),
                                     FIELD(struct record_start, notes, FIELD_STRINGS),
                                     END};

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

static json_t *write_collection(const struct field *field, const char *data)
{
    const void *at = data + field->offset;
    json_t *value =
        field->kind == FIELD_STRINGS || field->kind == FIELD_LIST ? json_array() : json_object();
    const struct strings *strings = at;
    const struct pairs *pairs = at;

    for (size_t i = 0; field->kind == FIELD_STRINGS && i < strings->count; i++)
        json_array_append_new(value, json_from_text(strings->items[i]));
    for (size_t i = 0; field->kind == FIELD_PAIRS && i < pairs->count; i++)
        json_object_set_new(value, pairs->items[i].name, json_from_text(pairs->items[i].value));
    for (size_t i = 0; field->kind == FIELD_LIST &&
                       i < *(const size_t *)(const void *)(data + field->count_offset);
         i++) {
        const char *items = NULL;
        json_t *item = json_object();
        memcpy((void *)&items, at, sizeof(items));
        schema_write(item, field->inner, items + i * field->item_size);
        json_array_append_new(value, item);
    }
    if (field->kind == FIELD_OBJECT)
        schema_write(value, field->inner, at);
    return value;
}

void schema_write(json_t *object, const struct field *fields, const void *data)
{
    for (const struct field *field = fields; field->key; field++) {
        const void *at = (const char *)data + field->offset;
        json_t *value = field->kind <= FIELD_NAME      ? json_from_text(*(const char *const *)at)
                        : field->kind == FIELD_FLAG    ? json_boolean(*(const bool *)at)
                        : field->kind == FIELD_INTEGER ? json_integer(*(const int64_t *)at)
                        : field->kind == FIELD_NUMBER  ? json_from_number(*(const double *)at)
                                                       : write_collection(field, data);
        json_object_set_new(object, field->key, value);
    }
}

static bool read_texts(struct pool *pool, json_t *value, const struct field *field, void *at)
{
    struct pairs *pairs = at;
    const char *key = NULL;
    json_t *item = NULL;

    for (size_t i = 0; field->kind == FIELD_STRINGS && i < json_array_size(value); i++) {
        if (!json_is_string(json_array_get(value, i)))
            return false;
        strings_add(pool, at, text_copy(pool, json_string_value(json_array_get(value, i))));
    }
    if (field->kind == FIELD_STRINGS)
        return json_is_array(value);
    json_object_foreach (value, key, item) {
        if (!json_is_string(item))
            return false;
        *PUSH(pool, pairs->items, pairs->count) =
            (struct pair){text_copy(pool, key), text_copy(pool, json_string_value(item))};
    }
    return json_is_object(value);
}

static bool read_list(struct pool *pool, const json_t *value, const struct field *field, char *data,
                      struct error *err)
{
    size_t count = json_array_size(value);
    char *items = pool_alloc(pool, count, field->item_size);

    memcpy(data + field->offset, (const void *)&items, sizeof(items));
    memcpy(data + field->count_offset, &count, sizeof(count));
    for (size_t i = 0; i < count; i++)
        if (!schema_read(pool, json_array_get(value, i), field->inner, items + i * field->item_size,
                         err))
            return false;
    return json_is_array(value);
}

static bool read_field(struct pool *pool, json_t *value, const struct field *field, char *data,
                       struct error *err)
{
    void *at = data + field->offset;

    if (field->kind == FIELD_NUMBER)
        *(double *)at = json_to_number(value);
    if (!value || json_is_null(value))
        return field->kind != FIELD_NAME;
    switch (field->kind) {
    case FIELD_TEXT:
    case FIELD_NAME:
        *(const char **)at = text_copy(pool, json_string_value(value));
        return json_is_string(value);
    case FIELD_FLAG:
        *(bool *)at = json_is_true(value);
        return json_is_boolean(value);
    case FIELD_INTEGER:
        *(int64_t *)at = json_integer_value(value);
        return json_is_integer(value);
    case FIELD_NUMBER:
        return json_is_number(value);
    case FIELD_OBJECT:
        return schema_read(pool, value, field->inner, at, err);
    case FIELD_LIST:
        return read_list(pool, value, field, data, err);
    default:
        return read_texts(pool, value, field, at);
    }
}

bool schema_read(struct pool *pool, const json_t *object, const struct field *fields, void *data,
                 struct error *err)
{
    *err->message = '\0';
    for (const struct field *field = fields; field->key; field++)
        if (!read_field(pool, json_object_get(object, field->key), field, data, err))
            return *err->message
                       ? error_prefix(err, "%s", field->key)
                       : error_input(err, "\"%s\" is missing or of the wrong kind", field->key);
    return true;
}
