/* From a tenant's key, or from a file, to the reader for it and on to the tenant's limits. */
#include "tools.h"

#include "cgbench/file.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *file_key(struct pool *pool, const char *path)
{
    return text_format(pool, "\n%s/%s", path_real(pool, path_beside(pool, path, "")),
                       basename(path));
}

bool inventory_load(struct inventory *in, const struct spelling *spelling, const char *path)
{
    const char *parent = path_parent(in->pool, path),
               *unit = text_ends(parent, ".d")
                           ? text_slice(in->pool, parent, strlen(parent) - strlen(".d"))
                           : "";
    struct stat info;

    if (text_equal(basename(path), "Chart.yaml") ||
        (stat(path, &info) == 0 && S_ISDIR(info.st_mode))) {
        error_input(in->err, "%s is a chart or a folder, not a file of settings", path);
        return error_hint(
            in->err,
            "name its files; or render it first, with `helm template` or `kubectl kustomize`");
    }
    /* A drop-in is read with its unit, and a unit once. */
    path = is_unit_name(unit) && access(unit, F_OK) == 0 ? unit : path;
    const char *in_force = is_unit_name(path) ? unit_path_in_force(in->pool, path) : path,
               *key = file_key(in->pool, in_force);
    in->origin = in_force;
    in->is_file = true;
    if (name_index_find(&in->known, key) != NOT_FOUND)
        return true;
    name_index_add(in->pool, &in->known, key, 0);
    if (in_force != path && text_equal(path_real(in->pool, in_force), "/dev/null"))
        return error_input(in->err, "%s is masked by %s, so it does not run", path, in_force);
    if (in_force != path)
        ADD_NOTE(in->pool, &in->notes, "systemd reads %s in place of %s, and so does cgbench",
                 in_force, path);
    const char *text = inventory_read_file(in, in_force);
    return text && (spelling ? spelling->read_text(in, text) : inventory_read_any(in, text));
}

void inventory_finish(struct inventory *in)
{
    kubernetes_settle_owners(in);
    FOR_EACH (path, in->overrides.items, in->overrides.count) {
        const char *key = file_key(in->pool, *path);
        if (name_index_find(&in->known, key) == NOT_FOUND)
            ADD_NOTE(in->pool, &in->notes,
                     "`docker compose up` also reads %s; import and --deployed do if it is given "
                     "after this one",
                     *path);
    }
}

bool service_settle(struct inventory *in, const struct service *service,
                    struct wanted_limits *wanted)
{
    struct cpu_limits limits;
    const char *culprits = NULL;

    *wanted = (struct wanted_limits){0};
    FOR_EACH (note, service->notes.items, service->notes.count)
        strings_add(in->pool, &wanted->notes, *note);
    if (!service->spelling->settle(in, service, wanted))
        return false;
    if (wanted->shares && (wanted->shares < SHARES_MIN || wanted->shares > SHARES_MAX))
        ADD_NOTE(in->pool, &wanted->notes,
                 "%lld shares are beyond the kernel's range, and become %d",
                 (long long)wanted->shares, wanted->shares < SHARES_MIN ? SHARES_MIN : SHARES_MAX);
    /* An experiment's own keys may still change the period. */
    return !in->is_file || limits_settle(in->pool, wanted, &limits, &culprits, in->err) ||
           term_blame(&(struct term){service->name, NULL, service->origin, service->line}, in->err);
}

void service_note_context(const struct inventory *in, const struct service *service,
                          struct wanted_limits *wanted)
{
    const char *slice =
        service->spelling == &systemd_spelling ? systemd_slice(in->pool, service) : NULL;

    FOR_EACH (note, in->notes.items, in->notes.count)
        strings_add(in->pool, &wanted->notes, *note);
    if (service->absent)
        ADD_NOTE(in->pool, &wanted->notes, "%s %s", service->name, service->absent);
    if (service->inside != NOT_FOUND)
        FOR_EACH (term, in->services[service->inside].terms.items,
                  in->services[service->inside].terms.count)
            if (strstr(term->name, "CPU"))
                ADD_NOTE(in->pool, &wanted->notes,
                         "%s= of its unit is not applied; `cgbench import` nests the two",
                         term->name);
    if (!wanted->spelled)
        strings_add(in->pool, &wanted->notes, "it sets no CPU limit, weight or pin");
    if (slice && !text_equal(slice, "system.slice"))
        ADD_NOTE(in->pool, &wanted->notes,
                 "the settings of %s are not applied; `cgbench import` nests units in their slices",
                 slice);
}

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
