/* The top level of an experiment file. */
#include "internal.h"

#include <math.h>
#include <string.h>

bool experiment_read_file(struct pool *pool, const char *path, const char **text, struct error *err)
{
    return (*text = input_read_text(pool, path, MOST_FILE_BYTES, err)) != NULL;
}

static const char *const setting_keys[] = {
    "name",   "goal",      "target", "metric", "better",  "runs", "warmup", "seed", "timeout",
    "sample", "precision", "decide", "margin", "profile", "vary", "as",     "cold", "whole"};

static bool set_targets(struct pool *pool, struct question *q, const char *text, struct error *err)
{
    struct targets targets;

    if (!targets_parse(pool, text, &targets, err))
        return false;
    q->target = text;
    q->metric = targets.items->metric;
    FOR_EACH (target, targets.items, targets.count)
        metric_state(pool, &q->descriptors,
                     (struct metric_descriptor){.name = target->metric,
                                                .better = isinf(target->most) ? BETTER_HIGHER
                                                                              : BETTER_LOWER});
    return true;
}

bool experiment_set(struct pool *pool, struct experiment *x, const char *key, const char *text,
                    struct error *err)
{
    struct question *q = &x->question;
    struct metric_descriptor stated = {.name = q->metric};

    x->has_runs = x->has_runs || text_equal(key, "runs");
    if (text_equal(key, "runs"))
        return integer_parse(text, 1, MOST_RUNS, &x->runs, err);
    if (text_equal(key, "warmup"))
        return integer_parse(text, 0, MOST_RUNS, &x->warmup, err);
    if (text_equal(key, "seed"))
        return integer_parse(text, 0, INT64_MAX, &x->seed, err);
    if (text_equal(key, "timeout"))
        return duration_parse(text, &x->timeout_ns, err);
    if (text_equal(key, "sample"))
        return duration_parse(text, &x->sample_ns, err) &&
               (!x->sample_ns || x->sample_ns >= MS || error_input(err, "the shortest is 1ms"));
    if (text_equal(key, "precision"))
        return percent_parse(text, &x->precision, err);
    if (text_equal(key, "decide"))
        return duration_parse(text, &x->decide_ns, err);
    if (text_equal(key, "profile"))
        return boolean_parse(text, &x->profiles, err);
    if (text_equal(key, "whole"))
        return boolean_parse(text, &x->runs_whole, err);
    if (text_equal(key, "cold"))
        return boolean_parse(text, &x->is_cold, err);
    if (text_equal(key, "margin"))
        return percent_parse(text, &q->margin, err);
    if (text_equal(key, "goal")) {
        const char *const *goal = LOOKUP(text, goal_names);
        q->goal = goal ? (enum goal)(goal - goal_names) : GOAL_UNSAID;
        return (goal && q->goal != GOAL_OBSERVE) ||
               error_unknown(err, "goal", text, goal_names + 1, GOAL_OBSERVE - 1,
                             sizeof(*goal_names));
    }
    if (text_equal(key, "target"))
        return set_targets(pool, q, text, err);
    if (text_equal(key, "weight-rule"))
        return weight_rule_check(text, err);
    if (text_equal(key, "as"))
        return tool_parse(text, &q->tool, err);
    if (text_equal(key, "vary")) {
        q->vary = text;
        return true;
    }
    if (!text_equal(key, "better")) {
        *(text_equal(key, "name") ? &x->name : &q->metric) = text;
        return true;
    }
    if (!better_parse(text, &stated.better, err))
        return false;
    metric_state(pool, &q->descriptors, stated);
    return true;
}

/* A direction in the file is about the file's metric, so flags come in a pass of their own. */
static bool read_settings(const struct scope *scope, const struct node *root)
{
    struct experiment *x = scope->experiment;

    FOR_EACH (key, setting_keys, COUNT(setting_keys)) {
        const struct node *node = node_get(root, *key);
        const char *text = NULL;
        if (node && !(scope_text(scope, node, key == setting_keys, &text) &&
                      experiment_set(scope->pool, x, *key, text, scope->err))) {
            error_prefix(scope->err, "%s", *key);
            return scope_fail_at(scope, node->line);
        }
    }
    FOR_EACH (key, setting_keys, COUNT(setting_keys))
        if (pairs_get(&x->source.settings, *key) &&
            !experiment_set(scope->pool, x, *key, pairs_get(&x->source.settings, *key), scope->err))
            return error_prefix(scope->err, "--%s", *key);
    /* Whoever asks for a number of rounds gets that number, unless the same flags say otherwise. */
    const struct pairs *flags = &x->source.settings;
    if ((pairs_get(flags, "runs") || pairs_get(flags, "precision")) &&
        !pairs_get(flags, "decide") && x->source.is_built_in)
        x->decide_ns = 0;
    if (x->decide_ns && x->precision > 0)
        return error_input(scope->err,
                           "`decide` chooses the rounds by itself; it cannot go with --precision");
    if (x->question.vary && strings_find(&x->parameters, x->question.vary) == NOT_FOUND)
        return error_unknown(scope->err, "parameter to vary", x->question.vary, x->parameters.items,
                             x->parameters.count, sizeof(const char *));
    if (x->precision > 0 && x->runs < 3)
        return error_input(scope->err,
                           "--precision needs a pilot of at least 3 rounds: raise --runs");
    if ((x->question.goal == GOAL_SIZE) == (x->question.target != NULL))
        return true;
    error_input(scope->err, "`goal: size` and `target` go together");
    return error_hint(scope->err, "write both, as in `target: p99_ms<20`, or neither");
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
        if (strings_find(&names, name) == NOT_FOUND) {
            error_unknown(scope->err, "parameter", name, names.items, names.count,
                          sizeof(*names.items));
            return error_prefix(scope->err, "--set");
        }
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

static bool read_shape(const struct scope *scope, const struct node *map)
{
    static const char *const keys[] = {"cpus", "threads_per_core", "nodes"};
    struct arena_shape *shape = &scope->experiment->shape;
    int64_t *const values[] = {&shape->cpus, &shape->threads_per_core, &shape->nodes};

    if (!map)
        return true;
    if (!scope_check_keys(scope, map, "shape", keys, COUNT(keys)))
        return false;
    for (size_t i = 0; i < COUNT(keys); i++) {
        const char *text = i == 0 ? "" : NULL;

        if (!scope_key(scope, map, keys[i], &text) ||
            (text && !integer_parse(text, 1, CPULIST_MAX, values[i], scope->err))) {
            error_prefix(scope->err, "shape: %s", keys[i]);
            return scope_fail_at(scope, map->line);
        }
    }
    return true;
}

static void check_requests(const struct scope *scope)
{
    struct experiment *x = scope->experiment;
    double most = 0;

    FOR_EACH (c, x->cases, x->case_count) {
        double sum = 0;

        FOR_EACH (t, c->tenants, c->tenant_count)
            sum += t->kind == TENANT_PARENT ? 0 : t->request_cpus;
        most = fmax(most, sum);
    }
    if (most <= scope->arena->cpus + 1e-9)
        return;
    x->overbooked = text_format(
        scope->pool,
        "the CPU requests add up to %g, and there are %d CPUs here: Kubernetes "
        "would not put these pods on one such node, and each gets less than it asks for",
        most, scope->arena->cpus);
    strings_add(scope->pool, &x->notes, x->overbooked);
}

static bool read_root(struct scope *scope, const struct node *root, struct pairs *overrides)
{
    static const char *const keys[] = {
        "name",      "runs",           "warmup",   "seed",        "timeout",     "sample",
        "precision", "metric",         "duration", "parameters",  "values",      "tenants",
        "cases",     "presets",        "claims",   "figures",     "title",       "about",
        "credit",    "published_host", "labels",   "differences", "better",      "metrics",
        "goal",      "target",         "roles",    "axes",        "contrasts",   "decide",
        "margin",    "profile",        "vary",     "as",          "weight_rule", "shape",
        "tune",      "cold",           "whole"};

    if (!root) {
        error_input(scope->err, "the file is empty");
        return error_hint(scope->err,
                          "`cgbench sweep --emit-experiment` prints a file to start from");
    }
    scope->root = root;
    if (!apply_preset(scope, &root) ||
        !scope_check_keys(scope, root, "an experiment", keys, COUNT(keys)) ||
        !tune_read(scope, &root) || !read_overrides(scope, root, overrides))
        return false;
    scope->weight_rule = pairs_get(&scope->experiment->source.settings, "weight-rule");
    if (!read_shape(scope, node_get(root, "shape")) || !cases_read(scope, root))
        return false;
    add_plain_values(scope, node_get(root, "values"));
    check_requests(scope);
    return question_read(scope, root) && read_settings(scope, root) && loads_settle(scope) &&
           writeup_read(scope, root);
}

bool experiment_parse(struct pool *pool, const struct experiment_source *source,
                      const struct arena *arena, struct experiment *experiment, struct error *err)
{
    const struct node *root = NULL;
    struct pairs overrides = {0};
    int line = 0;
    struct manifests manifests = {0};
    struct scope scope = {.pool = pool,
                          .manifests = &manifests,
                          .arena = arena,
                          .experiment = experiment,
                          .overrides = &overrides,
                          .err = err,
                          .line = &line};

    *experiment = (struct experiment){.source = *source,
                                      .name = "experiment",
                                      .question.margin = NAN,
                                      .runs = DEFAULT_RUNS,
                                      .seed = -1};
    bool ok =
        yaml_load(pool, source->text, &root, &line, err) && read_root(&scope, root, &overrides);
    pool_free(&manifests.pool);
    return ok || experiment_blame_line(experiment, line, err);
}
