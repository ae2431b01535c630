#include "cgbench/text.h"

void strings_add(struct pool *pool, struct strings *list, const char *text)
{
    *PUSH(pool, list->items, list->count) = text;
}

void strings_add_once(struct pool *pool, struct strings *list, const char *text)
{
    if (strings_find(list, text) == NOT_FOUND)
        strings_add(pool, list, text);
}

size_t strings_find(const struct strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->items[i], text))
            return i;
    return NOT_FOUND;
}

char *strings_join(struct pool *pool, const struct strings *list, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < list->count; i++)
        size += strlen(list->items[i]) + strlen(separator);

    char *joined = NEW(pool, char, size), *end = joined;
    for (size_t i = 0; i < list->count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list->items[i]);
    return joined;
}

void pairs_set(struct pool *pool, struct pairs *pairs, const char *name, const char *value)
{
    for (size_t i = 0; i < pairs->count; i++) {
        if (text_equal(pairs->items[i].name, name)) {
            pairs->items[i].value = value;
            return;
        }
    }
    *PUSH(pool, pairs->items, pairs->count) = (struct pair){name, value};
}

const char *pairs_get(const struct pairs *pairs, const char *name)
{
    const struct pair *pair = name_lookup(name, pairs->items, pairs->count, sizeof(*pair));
    return pair ? pair->value : NULL;
}

struct pairs pairs_copy(struct pool *pool, const struct pairs *pairs)
{
    struct pairs copy = {0};
    for (size_t i = 0; i < pairs->count; i++)
        *PUSH(pool, copy.items, copy.count) = pairs->items[i];
    return copy;
}

const void *name_lookup(const char *name, const void *table, size_t count, size_t stride)
{
    for (size_t i = 0; i < count; i++) {
        const void *row = (const char *)table + i * stride;
        if (text_equal(*(const char *const *)row, name))
            return row;
    }
    return NULL;
}

struct name_slot {
    const char *name;
    size_t position;
};

static struct name_slot *find_slot(const struct name_index *index, const char *name)
{
    uint64_t hash = bytes_hash(0, name, strlen(name));
    size_t at = (size_t)(hash ^ (hash >> 32)) & (index->capacity - 1);
    while (index->slots[at].name && strcmp(index->slots[at].name, name) != 0)
        at = (at + 1) & (index->capacity - 1);
    return &index->slots[at];
}

void name_index_add(struct pool *pool, struct name_index *index, const char *name, size_t position)
{
    if (2 * index->count >= index->capacity) {
        struct name_index old = *index;
        index->capacity = old.capacity ? 2 * old.capacity : 8;
        index->slots = NEW(pool, struct name_slot, index->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].name)
                *find_slot(index, old.slots[i].name) = old.slots[i];
    }
    *find_slot(index, name) = (struct name_slot){name, position};
    index->count++;
}

size_t name_index_find(const struct name_index *index, const char *name)
{
    const struct name_slot *slot = index->capacity ? find_slot(index, name) : NULL;
    return slot && slot->name ? slot->position : NOT_FOUND;
}

struct strings text_split(struct pool *pool, const char *text, char separator)
{
    struct strings pieces = {0};

    while (text) {
        const char *end = strchrnul(text, separator);
        strings_add(pool, &pieces, text_trim(text_slice(pool, text, (size_t)(end - text))));
        text = *end ? end + 1 : NULL;
    }
    return pieces;
}

struct strings text_split_list(struct pool *pool, const char *text)
{
    struct strings values = {0};
    char *value = NEW(pool, char, strlen(text) + 1), *out = value;

    do {
        bool is_escape = text_starts(text, "\\,");
        text += is_escape;
        if (is_escape || (*text && *text != ',')) {
            *out++ = *text;
        } else {
            strings_add(pool, &values, text_trim(value));
            value = ++out;
        }
    } while (*text++);
    return values;
}
