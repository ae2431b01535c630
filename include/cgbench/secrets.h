/* Credentials in commands and files, and text without them. docs/results.md says which are found.
 */
#pragma once

#include "cgbench/text.h"

#define SECRET_HIDDEN "***"

struct secret {
    const char *lead; /* what stands before it, such as its name; NULL: it is hidden anywhere */
    const char *value;
};

struct secrets {
    struct secret *items;
    size_t count;
    struct name_index seen;
};

bool secret_is_named(const char *name); /* as a variable, an option or a key that holds one is */
void secrets_add(struct pool *pool, const char *lead, const char *value, struct secrets *secrets);
/* `words` are quoted as for a shell. */
void secrets_find_in_words(struct pool *pool, const char *words, struct secrets *secrets);
void secrets_find_in_yaml(struct pool *pool, const char *text, struct secrets *secrets);
/* Both give `text` itself where it has none. The second hides only those that follow their lead,
 * and so leaves a name alone that happens to be a password too. */
const char *secrets_hide(struct pool *pool, const struct secrets *secrets, const char *text);
const char *secrets_hide_led(struct pool *pool, const struct secrets *secrets, const char *text);
