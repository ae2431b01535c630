/* The top level of an experiment file. */
#include "internal.h"

bool experiment_read_file(struct pool *pool, const char *path, const char **text, struct error *err)
{
    size_t size = 0;
    const char *bytes = file_read(pool, AT_FDCWD, text_equal(path, "-") ? "/dev/stdin" : path,
                                  MOST_FILE_BYTES, &size);

    if (!bytes && errno == EFBIG) {
        error_input(err, "%s is larger than an experiment file may be (1 MiB)", path);
        return error_hint(err, "use `parameters` and `copies` instead of long lists");
    }
    if (!bytes)
        return error_input(err, "cannot read %s: %s", path, strerror(errno));
    *text = utf8_decode(pool, bytes, size, &size);
    /* An old editor's end-of-file mark, or padding, may follow the text. */
    while (size > 0 && ((*text)[size - 1] == '\0' || (*text)[size - 1] == '\x1A'))
        size--;
    *text = text_slice(pool, *text, size);
    return strlen(*text) == size || error_input(err, "%s is not a text file", path);
}

static bool at_line(const struct experiment *experiment, int line, struct error *err)
{
    const char *origin = experiment->source.origin;
    return origin &&
           (line ? error_prefix(err, "%s:%d", origin, line) : error_prefix(err, "%s", origin));
}

bool experiment_blame(const struct experiment *experiment, const struct tenant *tenant,
                      struct error *err)
{
    error_prefix(err, "tenant \"%s\"", tenant->name);
    return at_line(experiment, tenant->line, err);
}

static bool read_setting(const struct scope *scope, const char *key, const char *text)
{
    struct experiment *x = scope->experiment;

    if (text_equal(key, "runs"))
        return integer_parse(text, 1, MOST_RUNS, &x->runs, scope->err);
    if (text_equal(key, "warmup"))
        return integer_parse(text, 0, MOST_RUNS, &x->warmup, scope->err);
    if (text_equal(key, "seed"))
        return integer_parse(text, 0, INT64_MAX, &x->seed, scope->err);
    if (text_equal(key, "timeout"))
        return duration_parse(text, &x->timeout_ns, scope->err);
    if (text_equal(key, "sample"))
        return duration_parse(text, &x->sample_ns, scope->err) &&
               (!x->sample_ns || x->sample_ns >= MS ||
                error_input(scope->err, "the shortest is 1ms"));
    if (text_equal(key, "better")) {
        struct metric_descriptor stated = {.name = x->metric};
        if (!better_parse(text, &stated.better, scope->err))
            return false;
        metric_state(scope->pool, &x->descriptors, stated);
        return true;
    }
    if (text_equal(key, "precision"))
        return percent_parse(text, &x->precision, scope->err);
    *(text_equal(key, "name") ? &x->name : &x->metric) = text;
    return true;
}

static bool read_settings(const struct scope *scope, const struct node *root)
{
    static const char *const keys[] = {"name",    "metric", "runs",      "warmup", "seed",
                                       "timeout", "sample", "precision", "better"};

    for (size_t i = 0; i < COUNT(keys); i++) {
        const struct node *node = node_get(root, keys[i]);
        const char *text = NULL;
        if (node && !(scope_text(scope, node, i == 0, &text) && read_setting(scope, keys[i], text)))
            return error_prefix(scope->err, "%s", keys[i]) || scope_fail_at(scope, node->line);
    }
    return true;
}

static bool read_metrics(const struct scope *scope, const struct node *metrics)
{
    static const char *const keys[] = {"better", "unit"};
    enum { MOST_DESCRIBED = 256 };

    if (!metrics || !scope_expect(scope, metrics, NODE_MAP, "metrics"))
        return !metrics;
    FOR_EACH (item, metrics->items, metrics->count) {
        struct metric_descriptor stated = {.name = item->key};
        const char *better = NULL;
        if (metrics->count > MOST_DESCRIBED) {
            error_input(scope->err, "more than %d metrics are described", MOST_DESCRIBED);
            return scope_fail_at(scope, item->line);
        }
        if (!scope_check_keys(scope, item->value, "a metric", keys, COUNT(keys)) ||
            !scope_key(scope, item->value, "unit", &stated.unit) ||
            !scope_key(scope, item->value, "better", &better) ||
            (better && !better_parse(better, &stated.better, scope->err))) {
            error_prefix(scope->err, "metric \"%.100s\"", item->key);
            return scope_fail_at(scope, item->line);
        }
        metric_state(scope->pool, &scope->experiment->descriptors, stated);
    }
    return true;
}

static void list_names(struct pool *pool, const struct node *holder, struct strings *names)
{
    const struct node *maps[] = {node_get(holder, "parameters"), node_get(holder, "values")};

    for (size_t i = 0; i < COUNT(maps); i++)
        for (size_t j = 0; maps[i] && maps[i]->kind == NODE_MAP && j < maps[i]->count; j++)
            strings_add(pool, names, maps[i]->items[j].key);
}

static bool read_overrides(const struct scope *scope, const struct node *root,
                           struct pairs *overrides)
{
    const struct strings *sets = &scope->experiment->source.sets;
    const struct node *cases = node_get(root, "cases");
    struct strings names = {0};

    list_names(scope->pool, root, &names);
    for (size_t i = 0; cases && i < cases->count; i++)
        list_names(scope->pool, cases->items[i].value, &names);
    for (size_t i = 0; i < sets->count; i++) {
        char *value = text_copy(scope->pool, sets->items[i]);
        const char *name = strsep(&value, "=");
        if (!value)
            return error_input(scope->err, "--set %s is not NAME=VALUE", name);
        if (strings_find(&names, name) == NOT_FOUND)
            return error_unknown(scope->err, "parameter", name, names.items, names.count,
                                 sizeof(*names.items)) ||
                   error_prefix(scope->err, "--set");
        pairs_set(scope->pool, overrides, name, value);
    }
    return true;
}

static bool apply_preset(const struct scope *scope, const struct node **root)
{
    const struct node *presets = node_get(*root, "presets");
    const char *name = scope->experiment->source.preset;

    if (!scope_expect(scope, presets, NODE_MAP, "presets"))
        return false;
    if (name && !node_get(presets, name))
        return error_unknown(scope->err, "preset", name, presets ? presets->items : NULL,
                             presets ? presets->count : 0, sizeof(struct node_item));
    *root = name ? node_merge(scope->pool, *root, node_get(presets, name)) : *root;
    return true;
}

/* Outside the cases, only the values that use no parameter are known. */
static void add_plain_values(struct scope *scope, const struct node *values)
{
    struct error ignored;
    struct scope quiet = *scope;

    quiet.err = &ignored;
    quiet.line = &(int){0};
    for (size_t i = 0; values && values->kind == NODE_MAP && i < values->count; i++)
        scope_add_values(&quiet,
                         &(struct node){.kind = NODE_MAP, .items = &values->items[i], .count = 1});
    scope->names = quiet.names;
}

static bool read_root(struct scope *scope, const struct node *root, struct pairs *overrides)
{
    static const char *const keys[] = {
        "name",      "runs",           "warmup",      "seed",       "timeout", "sample",
        "precision", "metric",         "duration",    "parameters", "values",  "tenants",
        "cases",     "presets",        "claims",      "figures",    "title",   "about",
        "credit",    "published_host", "differences", "better",     "metrics"};

    if (!root) {
        error_input(scope->err, "the file is empty");
        return error_hint(scope->err,
                          "`cgbench sweep --emit-experiment` prints a file to start from");
    }
    if (!apply_preset(scope, &root) ||
        !scope_check_keys(scope, root, "an experiment", keys, COUNT(keys)) ||
        !read_overrides(scope, root, overrides) || !cases_read(scope, root))
        return false;
    add_plain_values(scope, node_get(root, "values"));
    return read_metrics(scope, node_get(root, "metrics")) && read_settings(scope, root) &&
           writeup_read(scope, root);
}

bool experiment_parse(struct pool *pool, const struct experiment_source *source,
                      const struct arena *arena, struct experiment *experiment, struct error *err)
{
    const struct node *root = NULL;
    struct pairs overrides = {0};
    int line = 0;
    struct scope scope = {.pool = pool,
                          .arena = arena,
                          .experiment = experiment,
                          .overrides = &overrides,
                          .err = err,
                          .line = &line};

    *experiment = (struct experiment){
        .source = *source, .name = "experiment", .runs = DEFAULT_RUNS, .seed = -1};
    return (yaml_load(pool, source->text, &root, &line, err) &&
            read_root(&scope, root, &overrides)) ||
           at_line(experiment, line, err);
}
