#include "internal.h"

#include "cgbench/expr.h"

#include <math.h>
#include <string.h>

enum { MOST_NAMES = 256, LONGEST_TEXT = 1 << 17 }; /* the kernel's bound on one argument */

bool scope_fail_at(const struct scope *scope, int line)
{
    if (*scope->line == 0)
        *scope->line = line;
    return false;
}

bool scope_expect(const struct scope *scope, const struct node *node, enum node_kind kind,
                  const char *what)
{
    static const char *const kinds[] = {"nothing", "one value", "a list",
                                        "a map of keys and values"};

    if (!node || node->kind == kind)
        return true;
    error_input(scope->err, "%s must be %s, not %s", what, kinds[kind], kinds[node->kind]);
    return scope_fail_at(scope, node->line);
}

bool scope_check_keys(const struct scope *scope, const struct node *map, const char *what,
                      const char *const *keys, size_t count)
{
    if (!scope_expect(scope, map, NODE_MAP, what))
        return false;
    for (size_t i = 0; i < map->count; i++) {
        /* As in Compose files, "x-" keys are a place for anchors. */
        if (!name_lookup(map->items[i].key, keys, count, sizeof(*keys)) &&
            !text_starts(map->items[i].key, "x-")) {
            error_unknown(scope->err, "key", map->items[i].key, keys, count, sizeof(*keys));
            return scope_fail_at(scope, map->items[i].line);
        }
    }
    return true;
}

static bool undeclared(const struct scope *scope, const char *name)
{
    error_unknown(scope->err, "parameter", name, scope->names.items, scope->names.count,
                  sizeof(struct pair));
    if (scope->err->no_guess)
        error_hint(scope->err,
                   "declare it under `parameters:`, or in a sweep with -L %.80s A,B; for plain "
                   "braces, write {{%.80s}}",
                   name, name);
    else
        error_hint(scope->err, "%s For plain braces, write {{%.80s}}",
                   text_copy(scope->pool, scope->err->hint), name);
    return false;
}

static bool substitute(const struct scope *scope, const char *text, bool is_command,
                       const char **result)
{
    SCRATCH_POOL(scratch);
    struct strings pieces = {0};
    const char *done = text;
    size_t size = strlen(text);

    for (const char *open = strchr(text, '{'); open && size <= LONGEST_TEXT;
         open = strchr(open + 1, '{')) {
        size_t length = strcspn(open + 1, "{}");
        const char *name = text_slice(&scratch, open + 1, length),
                   *value = pairs_get(&scope->names, name);
        if (open[1 + length] != '}' || !text_is_name(name, value ? "-." : "-") ||
            (open > text && open[-1] == '$') || (!value && is_command))
            continue;
        if (!value && open > done && open[-1] == '{' && open[2 + length] == '}') { /* {{name}} */
            strings_add(&scratch, &pieces, text_slice(&scratch, done, (size_t)(open - done)));
            strings_add(&scratch, &pieces, name);
            done = open + length + 2;
            continue;
        }
        if (!value)
            return undeclared(scope, name);
        strings_add(&scratch, &pieces, text_slice(&scratch, done, (size_t)(open - done)));
        strings_add(&scratch, &pieces, value);
        size += strlen(value);
        done = open + length + 2;
    }
    if (size > LONGEST_TEXT)
        return error_input(scope->err, "a value is longer than %d bytes", LONGEST_TEXT);
    strings_add(&scratch, &pieces, done);
    *result = done == text ? text : strings_join(scope->pool, &pieces, "");
    return true;
}

static bool look_up(void *context, const char *name, const char *selector, double *value,
                    struct error *err)
{
    const struct scope *scope = context;
    const struct {
        const char *name;
        int value;
    } facts[] = {{"arena", scope->arena->cpus},
                 {"cores", scope->arena->cores},
                 {"cache_mb", (int)(scope->arena->cache_bytes >> 20)},
                 {"has_go", scope->arena->has_go_service}};
    const char *text = pairs_get(&scope->names, name);

    if (selector)
        return error_input(err, "%s[...] is a result, which only a claim or a figure can use",
                           name);
    if (text_starts(name, "given.") && pairs_get(&scope->names, name + strlen("given."))) {
        *value = *pairs_get(&scope->names, name + strlen("given.")) != '\0';
        return true;
    }
    if (text_starts(name, "weight_mode.") &&
        LOOKUP(name + strlen("weight_mode."), weight_mode_names)) {
        *value = weight_mode_named(name + strlen("weight_mode.")) == scope->arena->weight_mode;
        return true;
    }
    if (text)
        return number_parse(text, value, err) || error_prefix(err, "%s", name);
    for (size_t i = 0; i < COUNT(facts); i++) {
        if (text_equal(name, facts[i].name)) {
            *value = facts[i].value;
            return true;
        }
    }
    return undeclared(scope, name);
}

bool scope_calculate(const struct scope *scope, const struct node *node, double *value)
{
    const char *text = "";

    if (!scope_expect(scope, node, NODE_TEXT, "a formula"))
        return false;
    if (substitute(scope, node->text, false, &text) &&
        expr_evaluate(text, look_up, (void *)scope, value, scope->err) &&
        (!isnan(*value) || error_input(scope->err, "\"%.80s\" divides by zero", text)))
        return true;
    return scope_fail_at(scope, node->line);
}

bool scope_text(const struct scope *scope, const struct node *node, bool is_command,
                const char **text)
{
    const char *raw = node->text;
    double value = NAN;

    if (node_is_formula(node) && node_get(node, "calc")) {
        if (!scope_calculate(scope, node_get(node, "calc"), &value))
            return false;
        *text = value == rint(value) ? number_text(scope->pool, value)
                                     : text_format(scope->pool, "%.6g", value);
        return true;
    }
    if (node_is_formula(node))
        return scope_calculate(scope, node_get(node, "if"), &value) &&
               scope_text(scope, node_get(node, value != 0 ? "then" : "else"), is_command, text);
    if (node_is_placeholder(node))
        raw = text_format(scope->pool, "{%s}", node->items[0].key);
    else if (!scope_expect(scope, node, NODE_TEXT, "this"))
        return false;
    return substitute(scope, raw ? raw : "", is_command, text) || scope_fail_at(scope, node->line);
}

bool scope_key(const struct scope *scope, const struct node *map, const char *key,
               const char **text)
{
    const struct node *node = node_get(map, key);
    return !node || scope_text(scope, node, false, text) || error_prefix(scope->err, "%s", key);
}

bool scope_conditions(const struct scope *scope, const struct node *map, bool *wanted,
                      const char **skipped)
{
    const struct node *when = node_get(map, "when"), *needs = node_get(map, "needs");
    double value = 1;

    if ((when && !scope_calculate(scope, when, &value)) ||
        !scope_expect(scope, needs, NODE_MAP, "needs (reason: formula)"))
        return false;
    *wanted = value != 0;
    for (size_t i = 0; *wanted && needs && i < needs->count && !*skipped; i++) {
        if (!scope_calculate(scope, needs->items[i].value, &value))
            return false;
        if (value == 0)
            *skipped = text_format(scope->pool, "needs %s", needs->items[i].key);
    }
    return true;
}

bool scope_check_name(const struct scope *scope, const struct node_item *item, size_t others)
{
    if (others >= MOST_NAMES)
        error_input(scope->err, "there are more than %d parameters and values", MOST_NAMES);
    else if (!text_is_name(item->key, "-."))
        error_input(scope->err,
                    "the name \"%.80s\" must start with a letter, and hold only letters, digits, "
                    "_, - and .",
                    item->key);
    else
        return true;
    return scope_fail_at(scope, item->line);
}

bool scope_add_values(struct scope *scope, const struct node *values)
{
    if (!scope_expect(scope, values, NODE_MAP, "values"))
        return false;
    for (size_t i = 0; values && i < values->count; i++) {
        const struct node_item *item = &values->items[i];
        const char *text = pairs_get(scope->overrides, item->key);
        if (!scope_check_name(scope, item, scope->names.count))
            return false;
        if (!text && item->value->kind != NODE_NULL && !scope_text(scope, item->value, true, &text))
            return error_prefix(scope->err, "%s", item->key);
        pairs_set(scope->pool, &scope->names, item->key, text ? text : "");
    }
    return true;
}
