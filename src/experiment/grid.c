/* Parameters: every combination of some names' values. */
#include "internal.h"

static const char *const command_keys[] = {"command", "prepare", "ready", "conclude", "workload"};

/* Whether a command starts with `mark` anywhere. Without quotes, YAML reads {name} as a map. */
static bool starts_a_command(const struct node *node, const char *name, const char *mark)
{
    FOR_EACH (item, node->items, node->count) {
        const struct node *value = item->value;
        if (LOOKUP(item->key, command_keys) &&
            (text_starts(value->text ?: "", mark) ||
             (value->count == 1 && text_equal(value->items->key, name))))
            return true;
        if (starts_a_command(value, name, mark))
            return true;
    }
    return false;
}

static void override_dimension(const struct scope *scope, const char *text,
                               struct dimension *dimension)
{
    const char *name = dimension->name;
    bool keeps_commas = LOOKUP(name, command_keys) ||
                        starts_a_command(scope->root, name, text_format(scope->pool, "{%s}", name));
    struct strings values =
        keeps_commas ? text_split(scope->pool, text, '\0') : text_split_list(scope->pool, text);

    FOR_EACH (value, values.items, values.count)
        *PUSH(scope->pool, dimension->values, dimension->count) = node_text(scope->pool, *value);
}

bool grid_add(const struct scope *scope, const struct node *map, struct grid *grid)
{
    if (!scope_expect(scope, map, NODE_MAP, "parameters"))
        return false;
    for (size_t i = 0; map && i < map->count; i++) {
        const struct node *values = map->items[i].value;
        struct dimension dimension = {.name = map->items[i].key};
        const char *override = pairs_get(scope->overrides, dimension.name);

        if (!scope_check_name(scope, &map->items[i], grid->count))
            return false;
        if (override)
            override_dimension(scope, override, &dimension);
        else if (values->kind != NODE_NULL)
            for (size_t j = 0; j < node_list_count(values); j++)
                *PUSH(scope->pool, dimension.values, dimension.count) = node_list_item(values, j);
        if (dimension.count == 0) {
            error_input(scope->err, "the parameter \"%s\" has no value", dimension.name);
            error_hint(scope->err, "write %s: [A, B]", dimension.name);
            return scope_fail_at(scope, map->items[i].line);
        }
        *PUSH(scope->pool, grid->items, grid->count) = dimension;
    }
    return true;
}

double grid_combinations(const struct grid *grid)
{
    double product = 1;
    for (size_t i = 0; i < grid->count; i++)
        product *= (double)grid->items[i].count;
    return product;
}

/* The last dimension changes fastest. A value is taken as it stands, unless it is a formula. */
bool grid_bind(struct scope *scope, const struct grid *grid, size_t combination,
               struct pairs *bound)
{
    size_t stride = (size_t)grid_combinations(grid);

    scope->names = pairs_copy(scope->pool, &scope->names);
    FOR_EACH (dimension, grid->items, grid->count) {
        stride /= dimension->count;
        const struct node *node = dimension->values[combination / stride % dimension->count];
        const char *text = node->kind == NODE_NULL ? "none" : node->text;
        if (!text && !scope_text(scope, node, false, &text))
            return error_prefix(scope->err, "parameter \"%s\"", dimension->name);
        pairs_set(scope->pool, &scope->names, dimension->name, text);
        pairs_set(scope->pool, bound, dimension->name, text);
    }
    return true;
}

bool grid_expand_rows(const struct scope *outer, const struct node *rows, const struct node *values,
                      struct scope **scopes, size_t *count)
{
    for (size_t i = 0; i < node_list_count(rows); i++) {
        struct scope plain = *outer;
        struct grid grid = {0};
        plain.overrides = &(struct pairs){0};
        if (!grid_add(&plain, node_list_item(rows, i), &grid))
            return false;
        if (grid_combinations(&grid) + (double)*count > MOST_ROWS)
            return error_input(outer->err, "there are more than %d rows", MOST_ROWS);
        for (size_t j = 0; (double)j < grid_combinations(&grid); j++) {
            struct scope *scope = PUSH(outer->pool, *scopes, *count);
            *scope = *outer;
            if (!grid_bind(scope, &grid, j, &(struct pairs){0}) || !scope_add_values(scope, values))
                return false;
        }
    }
    return true;
}
