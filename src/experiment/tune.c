/* The key `tune`: knobs of the host, each of which becomes a parameter. */
#include "internal.h"

#include "cgbench/file.h"

#include <string.h>

/* As with sysctl, a name that has slashes keeps its dots. */
static const char *path_of(struct pool *pool, const char *name)
{
    char *path = *name == '/' ? text_copy(pool, name) : text_format(pool, "/proc/sys/%s", name);

    for (char *c = path; !strchr(name, '/') && *c; c++)
        *c = (char)(*c == '.' ? '/' : *c);
    return path;
}

static bool add_knob(const struct scope *scope, const struct node *root,
                     const struct node_item *item, struct node *parameters)
{
    const char *path = path_of(scope->pool, item->key), *column = basename(path);

    if (!(text_starts(path, "/proc/sys/") || text_starts(path, "/sys/")) || strstr(path, "/..") ||
        strstr(path, "//") || strpbrk(path, "\t\n") || !text_is_name(column, "-.")) {
        error_input(scope->err,
                    "\"%.200s\" is no sysctl's name, and no file under /proc/sys or /sys",
                    item->key);
        return error_hint(scope->err, "write it like kernel.sched_cfs_bandwidth_slice_us");
    }
    if (node_get(parameters, column) || node_get(node_get(root, "parameters"), column))
        return error_input(scope->err, "two axes would be called %s; keep one", column);
    pairs_set(scope->pool, &scope->experiment->knobs, column, path);
    node_put(scope->pool, parameters, column, item->value);
    return true;
}

bool tune_read(const struct scope *scope, const struct node **root)
{
    const struct node *knobs = node_get(*root, "tune");
    struct node *more = node_new(scope->pool, NODE_MAP),
                *parameters = node_add(scope->pool, more, "parameters", NODE_MAP);

    if (!knobs)
        return true;
    if (!scope_expect(scope, knobs, NODE_MAP, "tune"))
        return error_hint(scope->err, "write `tune: {NAME: [A, B]}`");
    FOR_EACH (item, knobs->items, knobs->count) {
        if (!add_knob(scope, *root, item, parameters)) {
            error_prefix(scope->err, "tune");
            return scope_fail_at(scope, item->line);
        }
    }
    more->line = (*root)->line;
    *root = node_merge(scope->pool, *root, more);
    return true;
}

void tune_case(const struct scope *scope, struct experiment_case *c)
{
    const struct pairs *knobs = &scope->experiment->knobs;

    FOR_EACH (knob, knobs->items, knobs->count)
        if (pairs_get(&c->parameters, knob->name))
            pairs_set(scope->pool, &c->knobs, knob->value, pairs_get(&c->parameters, knob->name));
}
