/* Looking into a tree of nodes, and laying one over another. */
#include "cgbench/units.h"
#include "cgbench/yaml_tree.h"

const struct node *node_get(const struct node *map, const char *key)
{
    const struct node_item *item = map && map->kind == NODE_MAP
                                       ? name_lookup(key, map->items, map->count, sizeof(*item))
                                       : NULL;
    return item && item->value->kind != NODE_NULL ? item->value : NULL;
}

bool node_is_formula(const struct node *node)
{
    return (node_get(node, "calc") && node->count == 1) ||
           (node_get(node, "if") && node_get(node, "then") && node_get(node, "else") &&
            node->count == 3);
}

bool node_is_placeholder(const struct node *node)
{
    return node->kind == NODE_MAP && node->count == 1 && node->items[0].value->kind == NODE_NULL;
}

/* One placeholder over another would otherwise read as the removal of a key that is not there. */
static bool are_values(const struct node *base, const struct node *over)
{
    return node_is_formula(base) || node_is_formula(over) ||
           (node_is_placeholder(base) && node_is_placeholder(over));
}

const struct node *node_merge(struct pool *pool, const struct node *base, const struct node *over)
{
    if (!base || !over || base->kind != NODE_MAP || over->kind != NODE_MAP ||
        are_values(base, over))
        return over ? over : base;

    struct node *merged = NEW(pool, struct node, 1);
    *merged = (struct node){.kind = NODE_MAP, .line = over->line};
    for (size_t i = 0; i < base->count; i++) {
        struct node_item item = base->items[i];
        const struct node_item *other =
            name_lookup(item.key, over->items, over->count, sizeof(item));
        if (other)
            item = (struct node_item){item.key, other->line,
                                      node_merge(pool, item.value, other->value)};
        if (!other || other->value->kind != NODE_NULL)
            *PUSH(pool, merged->items, merged->count) = item;
    }
    for (size_t i = 0; i < over->count; i++)
        if (over->items[i].value->kind != NODE_NULL &&
            !name_lookup(over->items[i].key, base->items, base->count, sizeof(*base->items)))
            *PUSH(pool, merged->items, merged->count) = over->items[i];
    return merged;
}

size_t node_list_count(const struct node *node)
{
    return node && node->kind == NODE_LIST ? node->count : 1;
}

const struct node *node_list_item(const struct node *node, size_t index)
{
    return node && node->kind == NODE_LIST ? node->items[index].value : node;
}

struct node *node_new(struct pool *pool, enum node_kind kind)
{
    struct node *node = NEW(pool, struct node, 1);

    node->kind = kind;
    return node;
}

const struct node *node_text(struct pool *pool, const char *text)
{
    struct node *node = node_new(pool, NODE_TEXT);

    node->text = text;
    return text ? node : NULL;
}

const struct node *node_texts(struct pool *pool, const struct strings *texts)
{
    struct node *list = node_new(pool, NODE_LIST);

    FOR_EACH (text, texts->items, texts->count)
        node_put_text(pool, list, NULL, *text);
    return texts->count ? list : NULL;
}

void node_put(struct pool *pool, struct node *parent, const char *key, const struct node *value)
{
    if (value)
        *PUSH(pool, parent->items, parent->count) = (struct node_item){.key = key, .value = value};
}

void node_put_text(struct pool *pool, struct node *parent, const char *key, const char *text)
{
    node_put(pool, parent, key, node_text(pool, text));
}

struct node *node_add(struct pool *pool, struct node *parent, const char *key, enum node_kind kind)
{
    struct node *child = node_new(pool, kind);

    node_put(pool, parent, key, child);
    return child;
}
