/* A YAML document as a tree. Aliases share nodes. */
#pragma once

#include "cgbench/text.h"

enum {
    MOST_FILE_BYTES = 1 << 20, /* of an experiment */
    MOST_DEPTH = 64,           /* of nesting */
    MOST_NODES = 200000,       /* with aliases expanded */
};

enum node_kind { NODE_NULL, NODE_TEXT, NODE_LIST, NODE_MAP };

struct node_item {
    const char *key; /* NULL in a list */
    int line;
    const struct node *value;
};

struct node {
    enum node_kind kind;
    int line;
    const char *text;
    struct node_item *items;
    size_t count;
    bool replaces;      /* by Compose's !reset or !override: what earlier files had here goes */
    size_t size, depth; /* with aliases expanded */
};

const struct node *node_get(const struct node *map, const char *key); /* NULL for a null, too */
/* Maps that stand for one value: {calc: ...} or {if: ..., then: ..., else: ...}; and {burst}, which
 * without quotes is a map with one empty key. */
bool node_is_formula(const struct node *node);
bool node_is_placeholder(const struct node *node);
/* `over` laid on `base`, map by map; a null removes a key. */
const struct node *node_merge(struct pool *pool, const struct node *base, const struct node *over);
/* Where a list may stand, anything else counts as a list of that one. */
size_t node_list_count(const struct node *node);
const struct node *node_list_item(const struct node *node, size_t index);

/* For writing. A NULL text or value is left out, and `key` is NULL in a list. */
struct node *node_new(struct pool *pool, enum node_kind kind);
const struct node *node_text(struct pool *pool, const char *text);
const struct node *node_texts(struct pool *pool, const struct strings *texts);
void node_put(struct pool *pool, struct node *parent, const char *key, const struct node *value);
void node_put_text(struct pool *pool, struct node *parent, const char *key, const char *text);
struct node *node_add(struct pool *pool, struct node *parent, const char *key, enum node_kind kind);

/* On failure `*line` is where. */
bool yaml_load(struct pool *pool, const char *text, const struct node **root, int *line,
               struct error *err);
/* Another tool's file, as a list of its documents. A repeated key that is not about CPU is let be.
 */
bool yaml_load_foreign(struct pool *pool, const char *text, const struct node **documents,
                       int *line, struct error *err);
const char *yaml_dump(struct pool *pool, const struct node *root, struct error *err); /* or NULL */

/* A file of at most `limit` bytes, or "-", as UTF-8; or NULL. */
char *input_read_text(struct pool *pool, const char *path, size_t limit, struct error *err);
