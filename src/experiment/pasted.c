/* Another tool's settings as a tenant's key: pasted there, or in a file that it names. */
#include "internal.h"

#include "cgbench/file.h"

#include <string.h>
#include <unistd.h>

/* A copy with each {name} and formula worked out. Other braces may be the other tool's. */
static const struct node *resolve(const struct scope *scope, const struct node *node)
{
    struct node *copy = node_new(scope->pool, NODE_TEXT);
    bool is_computed = node->kind == NODE_MAP &&
                       ((node->count == 1 && (node_get(node, "calc") ||
                                              (node->items->value->kind == NODE_NULL &&
                                               pairs_get(&scope->names, node->items->key)))) ||
                        (node->count == 3 && node_get(node, "if")));

    copy->line = node->line;
    copy->replaces = node->replaces;
    if (is_computed || node->kind == NODE_TEXT)
        return scope_text(scope, node,
                          !is_computed && !(*node->text == '{' && text_ends(node->text, "}")),
                          &copy->text)
                   ? copy
                   : NULL;
    copy->kind = node->kind;
    FOR_EACH (item, node->items, node->count) {
        const struct node *value = resolve(scope, item->value);

        if (!value)
            return NULL;
        *PUSH(scope->pool, copy->items, copy->count) =
            (struct node_item){item->key, item->line, value};
    }
    return copy;
}

/* A file is read once, however many cases and tenants name it. */
static struct inventory *open_file(const struct scope *scope, const struct spelling *spelling,
                                   const struct node *map)
{
    static const char *const keys[] = {"file", "name"};
    struct manifests *m = scope->manifests;
    const char *path = node_get(map, "file")->text ?: "",
               *beside = path_beside(&m->pool, scope->experiment->source.origin ?: "", path);

    if (!scope_check_keys(scope, map, "it", keys, COUNT(keys)))
        return NULL;
    path = access(beside, F_OK) == 0 || access(path, F_OK) != 0 ? beside : path;
    const char *key = text_format(&m->pool, "%s %s", spelling->name, path);
    if (name_index_find(&m->index, key) != NOT_FOUND)
        return &m->items[name_index_find(&m->index, key)];
    struct inventory *in = PUSH(&m->pool, m->items, m->count);
    *in = (struct inventory){.pool = &m->pool, .err = scope->err};
    name_index_add(&m->pool, &m->index, key, m->count - 1);
    if (!inventory_load(in, spelling, path))
        return NULL;
    inventory_finish(in);
    return in;
}

static bool read_pasted(struct inventory *in, const struct spelling *spelling,
                        const struct node *node, const char *text)
{
    struct strings words = {0};

    FOR_EACH (item, node->items, node->count)
        if (!text && node->kind == NODE_LIST && item->value->text)
            strings_add(in->pool, &words, item->value->text);
    if (words.count && words.count == node->count)
        text = spelling == &systemd_spelling && strchr(*words.items, '=') && **words.items != '-'
                   ? strings_join(in->pool, &words, "\n")
                   : words_quote(in->pool, &words);
    if (!text)
        return spelling->read_node(in, node);
    in->origin = strcspn(text, "\n") + 1 < strlen(text) ? PASTED : NULL;
    return spelling->read_text(in, text);
}

bool spelling_read(const struct scope *scope, const struct spelling *spelling,
                   const struct node *node, struct wanted_limits *wanted)
{
    struct inventory pasted = {.pool = &scope->manifests->pool, .err = scope->err}, *in = &pasted;
    const char *text = NULL;

    if (node->kind == NODE_TEXT ? !scope_text(scope, node, false, &text)
                                : !(node = resolve(scope, node)))
        return false;
    text = text ?: node->text;
    *wanted = (struct wanted_limits){0};
    if (text_equal(text, "") || text_equal(text, "none"))
        return true;
    if (node_get(node, "file") ? !(in = open_file(scope, spelling, node))
                               : !read_pasted(in, spelling, node, text))
        return false;
    if (!in->is_file)
        inventory_finish(in);
    const struct node *name = in->is_file ? node_get(node, "name") : NULL;
    const struct service *service = inventory_choose(
        in, name ? name->text : NULL,
        in->is_file ? "with `name`" : "by pasting only that, or with {file: PATH, name: NAME}");
    if (!service || !service_settle(in, service, wanted))
        return false;
    service_note_context(in, service, wanted);
    return true;
}
