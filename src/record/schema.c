/* Writes and reads a struct by the description of its fields. */
#include "internal.h"

#include <jansson.h>
#include <string.h>

static json_t *write_object(const struct field *fields, const void *data)
{
    json_t *object = json_object();
    schema_write(object, fields, data);
    return object;
}

static json_t *write_list(const struct field *field, const char *data)
{
    json_t *list = json_array();
    const char *items = NULL;
    size_t count = 0;

    memcpy((void *)&items, data + field->offset, sizeof(items));
    memcpy(&count, data + field->count_offset, sizeof(count));
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, write_object(field->inner, items + i * field->item_size));
    return list;
}

static json_t *write_field(const struct field *field, const char *data)
{
    const void *at = data + field->offset;

    switch (field->kind) {
    case FIELD_TEXT:
    case FIELD_NAME:
        return json_from_text(*(const char *const *)at);
    case FIELD_FLAG:
        return json_boolean(*(const bool *)at);
    case FIELD_INTEGER:
        return json_integer(*(const int64_t *)at);
    case FIELD_CHOICE:
        return json_from_text(field->names[*(const unsigned *)at]);
    case FIELD_NUMBER:
        return json_from_number(*(const double *)at);
    case FIELD_STRINGS:
        return json_from_strings(at);
    case FIELD_PAIRS:
        return json_from_pairs(at);
    case FIELD_OBJECT:
        return write_object(field->inner, at);
    default:
        return write_list(field, data);
    }
}

void schema_write(json_t *object, const struct field *fields, const void *data)
{
    for (const struct field *field = fields; field->key; field++)
        json_object_set_new(object, field->key, write_field(field, data));
}

static bool read_strings(struct pool *pool, const json_t *value, struct strings *strings)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *text = json_string_value(json_array_get(value, i));
        if (!text)
            return false;
        strings_add(pool, strings, text_copy(pool, text));
    }
    return json_is_array(value);
}

static bool read_pairs(struct pool *pool, json_t *value, struct pairs *pairs)
{
    const char *key = NULL;
    json_t *item = NULL;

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
    case FIELD_CHOICE: /* a later version's new name reads as the first, which says nothing */
        for (unsigned i = 0; i < field->item_size; i++)
            *(unsigned *)at =
                text_equal(field->names[i], json_string_value(value)) ? i : *(unsigned *)at;
        return json_is_string(value);
    case FIELD_NUMBER:
        return json_is_number(value);
    case FIELD_OBJECT:
        return schema_read(pool, value, field->inner, at, err);
    case FIELD_LIST:
        return read_list(pool, value, field, data, err);
    case FIELD_STRINGS:
        return read_strings(pool, value, at);
    default:
        return read_pairs(pool, value, at);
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
