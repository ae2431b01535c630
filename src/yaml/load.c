/* YAML text to nodes. */
#include "internal.h"

#include "cgbench/units.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { MOST_ANCHORS = 4096, MOST_VALUES = 3000000 /* as they are written, with the keys */ };

struct loader {
    struct pool *pool;
    const char *text;
    yaml_parser_t parser;
    yaml_event_t event;
    struct node_item *anchors;
    size_t anchor_count;
    int line;
    size_t most_nodes, nodes, written;
    struct node *documents; /* of another tool's file; NULL for ours */
    struct error *err;
};

static bool load_node(struct loader *l, size_t depth, const struct node **out);

static bool advance(struct loader *l)
{
    yaml_event_delete(&l->event);
    if (yaml_parser_parse(&l->parser, &l->event)) {
        l->line = (int)l->event.start_mark.line + 1;
        return true;
    }
    if (l->parser.error == YAML_READER_ERROR) {
        l->line = 1;
        for (size_t i = 0; i < l->parser.problem_offset && l->text[i]; i++)
            l->line += l->text[i] == '\n';
        error_input(l->err, "not valid YAML: %s", l->parser.problem);
        return error_hint(l->err, "delete the unprintable character, or save the file as UTF-8");
    }
    l->line = (int)l->parser.problem_mark.line + 1;
    error_input(l->err, "not valid YAML: %s", l->parser.problem ? l->parser.problem : "unreadable");
    return error_hint(l->err, "indent with spaces, and put quotes around a value that holds \": \" "
                              "or starts with { [ * or &");
}

static const char *decode_bytes(char *text)
{
    char *out = text;

    for (const char *c = text; *c; c++) {
        bool escape = c[0] == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2]);
        *out++ = (char)(escape ? strtol((char[]){c[1], c[2], '\0'}, NULL, 16) : *c);
        c += escape ? 2 : 0;
    }
    *out = '\0';
    return text;
}

static void load_scalar(struct loader *l, struct node *node)
{
    char *text = text_copy(l->pool, (const char *)l->event.data.scalar.value);

    node->text =
        text_equal((const char *)l->event.data.scalar.tag, BYTES_TAG) ? decode_bytes(text) : text;
    node->kind = l->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && spells_null(text)
                     ? NODE_NULL
                     : NODE_TEXT;
}

static bool load_key(struct loader *l, struct pool *scratch, size_t depth, const struct node *map,
                     struct name_index *seen, struct node_item *item)
{
    const struct node *key = NULL;

    if (!load_node(l, depth, &key))
        return false;
    if (!key || !key->text) {
        error_input(l->err, "a key must be a plain word");
        return error_hint(l->err, "put quotes around a value that starts with {");
    }
    size_t earlier = name_index_find(seen, key->text);
    if (earlier < map->count &&
        (!l->documents || strcasestr(key->text, "cpu") ||
         text_has_word("<< resources limits requests deploy services containers spec template",
                       key->text, " "))) {
        error_input(l->err, "the key \"%.80s\" is repeated; it first stands on line %d", key->text,
                    map->items[earlier].line);
        return error_hint(l->err, "keep one of the two");
    }
    name_index_add(scratch, seen, key->text, map->count);
    item->key = key->text;
    return advance(l);
}

/* "<<: *other" brings in the keys that a map does not set itself. */
static void resolve_merge_key(struct pool *pool, struct node *map, struct name_index *seen)
{
    size_t at = name_index_find(seen, "<<");
    if (at >= map->count)
        return;
    const struct node *sources = map->items[at].value;
    struct node merged = {0};

    for (size_t i = 0; i < node_list_count(sources); i++) {
        const struct node *source = node_list_item(sources, i);
        if (source->kind != NODE_MAP)
            return;
        for (size_t j = 0; j < source->count; j++) {
            if (name_index_find(seen, source->items[j].key) == NOT_FOUND) {
                name_index_add(pool, seen, source->items[j].key, 0);
                *PUSH(pool, merged.items, merged.count) = source->items[j];
            }
        }
    }
    for (size_t i = 0; i < map->count; i++)
        if (i != at)
            *PUSH(pool, merged.items, merged.count) = map->items[i];
    map->items = merged.items;
    map->count = merged.count;
}

static bool load_collection(struct loader *l, size_t depth, struct node *node)
{
    SCRATCH_POOL(scratch);
    struct name_index seen = {0};

    while (advance(l)) {
        if (l->event.type == YAML_SEQUENCE_END_EVENT || l->event.type == YAML_MAPPING_END_EVENT) {
            resolve_merge_key(l->pool, node, &seen);
            return true;
        }
        struct node_item item = {.line = l->line};
        if ((node->kind == NODE_MAP && !load_key(l, &scratch, depth + 1, node, &seen, &item)) ||
            !load_node(l, depth + 1, &item.value))
            return false;
        *PUSH(l->pool, node->items, node->count) = item;
        if (node->count > MOST_NODES || l->written > MOST_VALUES) {
            error_input(l->err,
                        "the file holds more than %d values in one list or map, or %d in all",
                        MOST_NODES, MOST_VALUES);
            return error_hint(l->err, "keep only the part that you need");
        }
        node->size += item.value->size;
        node->depth = item.value->depth < node->depth ? node->depth : item.value->depth + 1;
        if (l->nodes + node->size > l->most_nodes)
            return error_input(l->err,
                               "the file holds more than %zu values once its aliases are expanded",
                               l->most_nodes);
    }
    return false;
}

static bool load_alias(struct loader *l, const struct node **out)
{
    const char *name = (const char *)l->event.data.alias.anchor;

    for (size_t i = l->anchor_count; i-- > 0;) {
        if (text_equal(l->anchors[i].key, name)) {
            *out = l->anchors[i].value;
            return true;
        }
    }
    error_input(l->err, "the alias *%.80s has no finished anchor before it", name);
    return error_hint(l->err, "define &%.80s first, or put quotes around the value", name);
}

static const yaml_char_t *anchor_of(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return event->data.scalar.anchor;
    case YAML_MAPPING_START_EVENT:
        return event->data.mapping_start.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return event->data.sequence_start.anchor;
    default:
        return NULL;
    }
}

static const char *tag_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return (const char *)event->data.scalar.tag;
    return (const char *)(event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.tag
                                                                  : event->data.sequence_start.tag);
}

static bool load_content(struct loader *l, size_t depth, const struct node **out)
{
    if (l->event.type == YAML_ALIAS_EVENT)
        return load_alias(l, out);
    struct node *node = NEW(l->pool, struct node, 1);
    bool resets = text_equal(tag_of(&l->event), "!reset");

    *node = (struct node){.line = l->line,
                          .size = 1,
                          .replaces = resets || text_equal(tag_of(&l->event), "!override")};
    *out = node;
    l->written++;
    if (l->event.type == YAML_SCALAR_EVENT) {
        load_scalar(l, node);
    } else {
        node->kind = l->event.type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST;
        if (depth <= MOST_DEPTH &&
            !load_collection(l, depth, node)) /* the caller refuses the rest */
            return false;
    }
    if (resets) {
        node->kind = NODE_NULL;
        node->count = 0;
    }
    return true;
}

static bool load_node(struct loader *l, size_t depth, const struct node **out)
{
    const char *anchor = text_copy(l->pool, (const char *)anchor_of(&l->event));

    if (!load_content(l, depth, out))
        return false;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it does not see that an error is false
    if (depth + (*out)->depth > MOST_DEPTH)
        return error_input(l->err, "the file is nested more than %d levels deep", MOST_DEPTH);
    if (anchor && l->anchor_count >= MOST_ANCHORS)
        return error_input(l->err, "the file has more than %d anchors", MOST_ANCHORS);
    if (anchor)
        *PUSH(l->pool, l->anchors, l->anchor_count) =
            (struct node_item){.key = anchor, .value = *out};
    return true;
}

static bool load_stream(struct loader *l, const struct node **root)
{
    while (advance(l)) {
        const struct node *document = NULL;
        if (l->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (l->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (!advance(l) || !load_node(l, 0, &document))
            return false;
        l->nodes += document->size;
        if (l->documents) {
            node_put(l->pool, l->documents, NULL, document->kind == NODE_NULL ? NULL : document);
            l->anchor_count = 0;
            continue;
        }
        if (document->kind != NODE_NULL && *root) {
            l->line = document->line;
            error_input(l->err, "a second YAML document starts here");
            return error_hint(l->err, "keep one experiment per file");
        }
        *root = document->kind != NODE_NULL ? document : *root;
    }
    return false;
}

/* The code of a \uXXXX at `text`, or 0. */
static unsigned long escaped_code(const char *text)
{
    char digits[5] = {0};

    if (!text_starts(text, "\\u") || strspn(text + 2, "0123456789abcdefABCDEF") < 4)
        return 0;
    return strtoul(memcpy(digits, text + 2, 4), NULL, 16);
}

/* JSON escapes an emoji as two halves, which libyaml refuses. This puts the character there. */
static const char *join_surrogates(struct pool *pool, const char *text)
{
    enum { ESCAPE = 6, HIGH = 0xD800 >> 10, LOW = 0xDC00 >> 10 };
    char *joined = NEW(pool, char, strlen(text) + 1), *out = joined;

    while (*text) {
        unsigned long high = escaped_code(text), low = high ? escaped_code(text + ESCAPE) : 0;

        if (high >> 10 == HIGH && low >> 10 == LOW) {
            out += sprintf(out, "\\U%08lX", 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF)));
            text += (size_t)2 * ESCAPE;
            continue;
        }
        if (text_starts(text, "\\\\"))
            *out++ = *text++;
        *out++ = *text++;
    }
    return joined;
}

static bool load(struct loader loader, const char *text, const struct node **root, int *line)
{
    /* In YAML of our own, such an escape may be a command's plain text. */
    if (loader.documents || text[strspn(text, " \t\r\n")] == '{')
        text = join_surrogates(loader.pool, text);
    loader.text = text;
    *root = loader.documents;
    if (!yaml_parser_initialize(&loader.parser))
        return error_host(loader.err, "cannot start the YAML parser");
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)text, strlen(text));
    bool ok = load_stream(&loader, root);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    *line = ok ? 0 : loader.line;
    return ok;
}

bool yaml_load(struct pool *pool, const char *text, const struct node **root, int *line,
               struct error *err)
{
    return load((struct loader){.pool = pool, .most_nodes = MOST_NODES, .err = err}, text, root,
                line);
}

bool yaml_load_foreign(struct pool *pool, const char *text, const struct node **documents,
                       int *line, struct error *err)
{

    return load((struct loader){.pool = pool,
                                .most_nodes = MOST_NODES + strlen(text),
                                .documents = node_new(pool, NODE_LIST),
                                .err = err},
                text, documents, line);
}
