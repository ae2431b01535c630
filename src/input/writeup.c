/* Reads what a report says about the experiment. */
#include "internal.h"

static bool read_difference(const struct scope *scope, const struct node *node)
{
    static const char *const keys[] = {"text", "when"};
    const char *text = NULL, *skipped = NULL;
    bool wanted = true;

    if (node->kind != NODE_MAP && !scope_text(scope, node, true, &text))
        return false;
    if (node->kind == NODE_MAP &&
        (!scope_check_keys(scope, node, "a difference", keys, COUNT(keys)) ||
         !scope_conditions(scope, node, &wanted, &skipped) ||
         !scope_key(scope, node, "text", &text)))
        return false;
    if (wanted && text)
        strings_add(scope->pool, &scope->experiment->writeup.differences, text);
    return true;
}

static bool read_each(const struct scope *scope, const struct node *root, const char *key,
                      size_t most, bool (*read)(const struct scope *, const struct node *))
{
    const struct node *list = node_get(root, key);

    if (!scope_expect(scope, list, NODE_LIST, key))
        return false;
    if (list && list->count > most) {
        error_input(scope->err, "there are more than %zu %s", most, key);
        return scope_fail_at(scope, list->line);
    }
    for (size_t i = 0; list && i < list->count; i++)
        if (!read(scope, list->items[i].value))
            return scope_fail_at(scope, list->items[i].line);
    return true;
}

bool writeup_read(const struct scope *outer, const struct node *root)
{
    struct scope scope = *outer;
    struct writeup *writeup = &scope.experiment->writeup;
    const struct node *host = node_get(root, "published_host");

    if (!scope_expect(&scope, host, NODE_MAP, "published_host") ||
        !scope_key(&scope, root, "title", &writeup->title) ||
        !scope_key(&scope, root, "about", &writeup->about) ||
        !scope_key(&scope, root, "credit", &writeup->credit))
        return false;
    for (size_t i = 0; host && i < host->count; i++)
        *PUSH(scope.pool, writeup->published_host.items, writeup->published_host.count) =
            (struct pair){host->items[i].key, host->items[i].value->text ?: ""};
    return read_each(&scope, root, "differences", 100, read_difference) &&
           read_each(&scope, root, "claims", MOST_ROWS, claims_read) &&
           read_each(&scope, root, "figures", 100, figure_read);
}
