/* Parameters: every combination of some names' values. */
#include "internal.h"

/* Whether {name} stands for a whole command anywhere: --set must then keep its commas. */
static bool is_command_name(const struct scope *scope, const char *name)
{
    static const char *const keys[] = {"command", "prepare", "ready", "workload"};
    const char *file = scope->experiment->source.text,
               *mark = text_format(scope->pool, "{%s}", name);

    for (const char *at = strstr(file, mark); at; at = strstr(at + 1, mark)) {
        const char *end = at;
        while (end > file && strchr(" :\"'", end[-1]))
            end--;
        for (size_t i = 0; i < COUNT(keys); i++)
            if ((size_t)(end - file) >= strlen(keys[i]) &&
                text_starts(end - strlen(keys[i]), keys[i]))
                return true;
    }
    return LOOKUP(name, keys) != NULL;
}

static void override_axis(const struct scope *scope, const char *text, struct axis *axis)
{
    struct strings values = is_command_name(scope, axis->name) ? text_split(scope->pool, text, '\0')
                                                               : text_split_list(scope->pool, text);

    for (size_t i = 0; i < values.count; i++) {
        struct node *node = NEW(scope->pool, struct node, 1);
        *node = (struct node){.kind = NODE_TEXT, .text = values.items[i]};
        *PUSH(scope->pool, axis->values, axis->count) = node;
    }
}

bool axes_add(const struct scope *scope, const struct node *map, struct axes *axes)
{
    if (!scope_expect(scope, map, NODE_MAP, "parameters"))
        return false;
    for (size_t i = 0; map && i < map->count; i++) {
        const struct node *values = map->items[i].value;
        struct axis axis = {.name = map->items[i].key};
        const char *override = pairs_get(scope->overrides, axis.name);

        if (!scope_check_name(scope, &map->items[i], axes->count))
            return false;
        if (override)
            override_axis(scope, override, &axis);
        else if (values->kind != NODE_NULL)
            for (size_t j = 0; j < node_list_count(values); j++)
                *PUSH(scope->pool, axis.values, axis.count) = node_list_item(values, j);
        if (axis.count == 0) {
            error_input(scope->err, "the parameter \"%s\" has no value", axis.name);
            error_hint(scope->err, "write %s: [A, B]", axis.name);
            return scope_fail_at(scope, map->items[i].line);
        }
        *PUSH(scope->pool, axes->items, axes->count) = axis;
    }
    return true;
}

double axes_combinations(const struct axes *axes)
{
    double product = 1;
    for (size_t i = 0; i < axes->count; i++)
        product *= (double)axes->items[i].count;
    return product;
}

/* The last axis changes fastest. A value is taken as it stands, unless it is a formula. */
bool axes_bind(struct scope *scope, const struct axes *axes, size_t combination,
               struct pairs *bound)
{
    size_t stride = (size_t)axes_combinations(axes);

    scope->names = pairs_copy(scope->pool, &scope->names);
    FOR_EACH (axis, axes->items, axes->count) {
        stride /= axis->count;
        const struct node *node = axis->values[combination / stride % axis->count];
        const char *text = node->kind == NODE_NULL ? "none" : node->text;
        if (!text && !scope_text(scope, node, false, &text))
            return error_prefix(scope->err, "parameter \"%s\"", axis->name);
        pairs_set(scope->pool, &scope->names, axis->name, text);
        pairs_set(scope->pool, bound, axis->name, text);
    }
    return true;
}

bool axes_expand_rows(const struct scope *outer, const struct node *rows, const struct node *values,
                      struct scope **scopes, size_t *count)
{
    for (size_t i = 0; i < node_list_count(rows); i++) {
        struct scope plain = *outer;
        struct axes axes = {0};
        plain.overrides = &(struct pairs){0};
        if (!axes_add(&plain, node_list_item(rows, i), &axes))
            return false;
        if (axes_combinations(&axes) + (double)*count > MOST_ROWS)
            return error_input(outer->err, "there are more than %d rows", MOST_ROWS);
        for (size_t j = 0; (double)j < axes_combinations(&axes); j++) {
            struct scope *scope = PUSH(outer->pool, *scopes, *count);
            *scope = *outer;
            if (!axes_bind(scope, &axes, j, &(struct pairs){0}) || !scope_add_values(scope, values))
                return false;
        }
    }
    return true;
}
