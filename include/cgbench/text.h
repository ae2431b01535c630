/* Text, and lists of it. */
#pragma once

#include "cgbench/error.h"

#include <stdarg.h>

struct strings {
    const char **items; /* ends with NULL once anything has been added */
    size_t count;
};

struct pair {
    const char *name, *value;
};

struct pairs {
    struct pair *items;
    size_t count;
};

/* Finds the position of a name among many in constant time. */
struct name_index {
    struct name_slot *slots;
    size_t capacity, count;
};

#define NOT_FOUND SIZE_MAX

void strings_add(struct pool *pool, struct strings *list, const char *text);
void strings_add_once(struct pool *pool, struct strings *list, const char *text);
size_t strings_find(const struct strings *list, const char *text);
char *strings_join(struct pool *pool, const struct strings *list, const char *separator);
void pairs_set(struct pool *pool, struct pairs *pairs, const char *name, const char *value);
const char *pairs_get(const struct pairs *pairs, const char *name);
struct pairs pairs_copy(struct pool *pool, const struct pairs *pairs);
void name_index_add(struct pool *pool, struct name_index *index, const char *name, size_t position);
size_t name_index_find(const struct name_index *index, const char *name);
/* The row of a table whose rows each start with a name, or NULL. */
const void *name_lookup(const char *name, const void *table, size_t count, size_t stride);
#define LOOKUP(name, table) name_lookup(name, table, COUNT(table), sizeof((table)[0]))

bool text_equal(const char *a, const char *b); /* NULL equals only NULL */
/* FNV-1a. `hash` is 0, or that of the bytes before these. */
uint64_t bytes_hash(uint64_t hash, const void *bytes, size_t size);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
/* A letter or underscore, then letters, digits and any of `extra`. */
bool text_is_name(const char *text, const char *extra);
bool text_has_word(const char *text, const char *word, const char *separators);
char *text_copy(struct pool *pool, const char *text);
char *text_slice(struct pool *pool, const char *text, size_t length);
PRINTF(2) char *text_format(struct pool *pool, const char *format, ...);
char *text_vformat(struct pool *pool, const char *format, va_list args);
/* Both with the separator between, or the one that is neither NULL nor empty. */
const char *text_join(struct pool *pool, const char *first, const char *separator,
                      const char *second);
char *text_trim(char *text);
/* Pieces are trimmed; empty ones are kept. */
struct strings text_split(struct pool *pool, const char *text, char separator);
/* A list as a user types it: split at commas, of which "\," is none. */
struct strings text_split_list(struct pool *pool, const char *text);

/* Length of the valid UTF-8 character at `text`, or 0. */
size_t utf8_length(const char *text);
/* Replaces each byte that is not valid UTF-8 by U+FFFD. */
char *utf8_repair(struct pool *pool, const char *text);
/* As utf8_repair, and control characters become spaces: safe on a terminal and in XML. */
char *utf8_printable(struct pool *pool, const char *text);
/* Turns a text file's bytes into UTF-8: drops a BOM, and reads UTF-16 and Windows-1252. */
char *utf8_decode(struct pool *pool, const char *bytes, size_t size, size_t *decoded_size);

/* Splits a line as a shell would, with quotes and backslashes, and expands nothing. */
bool words_split(struct pool *pool, const char *line, struct strings *words, struct error *err);
char *words_quote(struct pool *pool, const struct strings *words);
