/* The keys that say what an experiment asks. */
#include "internal.h"

#include <math.h>

enum { MOST_ENTRIES = 256 };

static bool choose(const struct scope *scope, const char *what, const char *text,
                   const char *const *names, size_t count, unsigned *chosen)
{
    const char *const *found = name_lookup(text, names, count, sizeof(*names));

    *chosen = found ? (unsigned)(found - names) : 0;
    return found || error_unknown(scope->err, what, text, names, count, sizeof(*names));
}

static bool check_parameter(const struct scope *scope, const char *name)
{
    const struct strings *known = &scope->experiment->parameters;

    return strings_find(known, name) != NOT_FOUND ||
           error_unknown(scope->err, "parameter", name, known->items, known->count,
                         sizeof(*known->items));
}

static bool read_support(const struct scope *scope, const struct node *names)
{
    const struct experiment *x = scope->experiment;

    for (size_t i = 0; i < node_list_count(names); i++) {
        const char *name = NULL;
        bool is_found = false;

        if (!scope_text(scope, node_list_item(names, i), false, &name))
            return false;
        FOR_EACH (c, x->cases, x->case_count) {
            FOR_EACH (t, c->tenants, c->tenant_count) {
                if (!text_equal(t->name, name))
                    continue;
                is_found = t->is_support = true;
                t->demand = isnan(t->demand) ? 0 : t->demand;
            }
        }
        if (!is_found)
            return error_unknown(scope->err, "tenant", name, x->cases->tenants,
                                 x->cases->tenant_count, sizeof(struct tenant));
    }
    return true;
}

static bool read_role(const struct scope *scope, const struct node_item *item, struct question *q)
{
    const struct experiment *x = scope->experiment;
    struct experiment_case fullest = {0};
    unsigned role = 0;

    if (text_equal(item->key, "support"))
        return read_support(scope, item->value);
    if (!choose(scope, "role", item->key, role_names, ROLE_COUNT, &role) ||
        !scope_text(scope, item->value, false, &q->roles[role]))
        return false;
    FOR_EACH (c, x->cases, x->case_count) {
        if (name_lookup(q->roles[role], c->tenants, c->tenant_count, sizeof(*c->tenants)))
            return true;
        fullest = c->tenant_count > fullest.tenant_count ? *c : fullest;
    }
    return error_unknown(scope->err, "tenant", q->roles[role], fullest.tenants,
                         fullest.tenant_count, sizeof(*fullest.tenants));
}

static bool read_axis(const struct scope *scope, const struct node_item *item, struct question *q)
{
    const char *text = NULL;
    unsigned varies = 0;

    if (!check_parameter(scope, item->key) || !scope_text(scope, item->value, false, &text) ||
        !choose(scope, "kind of axis", text, varies_names, VARIES_COUNT, &varies))
        return false;
    if (varies != VARIES_OTHER && varies != VARIES_TUNING && question_axis(q, varies))
        return error_input(scope->err, "%s and %s both vary the %s; keep one",
                           question_axis(q, varies), item->key, text);
    *PUSH(scope->pool, q->axes, q->axis_count) = (struct axis){.name = item->key, .varies = varies};
    return true;
}

static bool read_contrast(const struct scope *scope, const struct node_item *item,
                          struct question *q)
{
    static const char *const keys[] = {"axis", "against"};
    struct contrast contrast = {0};

    if (!scope_check_keys(scope, item->value, "a contrast", keys, COUNT(keys)) ||
        !scope_key(scope, item->value, "axis", &contrast.axis) ||
        !scope_key(scope, item->value, "against", &contrast.against) ||
        !check_parameter(scope, contrast.axis ?: ""))
        return false;
    if (contrast.against && question_base(q))
        return error_input(scope->err,
                           "only one contrast can have `against`, which gives the slowdown");
    *PUSH(scope->pool, q->contrasts, q->contrast_count) = contrast;
    return true;
}

static bool read_metric(const struct scope *scope, const struct node_item *item, struct question *q)
{
    static const char *const keys[] = {"better", "unit"};
    struct metric_descriptor stated = {.name = item->key};
    const char *better = NULL;

    if (!scope_check_keys(scope, item->value, "a metric", keys, COUNT(keys)) ||
        !scope_key(scope, item->value, "unit", &stated.unit) ||
        !scope_key(scope, item->value, "better", &better) ||
        (better && !better_parse(better, &stated.better, scope->err)))
        return error_prefix(scope->err, "%.100s", item->key);
    metric_state(scope->pool, &q->descriptors, stated);
    return true;
}

bool question_read(const struct scope *scope, const struct node *root)
{
    static const struct part {
        const char *key;
        enum node_kind kind;
        bool (*read)(const struct scope *scope, const struct node_item *item, struct question *q);
    } parts[] = {{"roles", NODE_MAP, read_role},
                 {"axes", NODE_MAP, read_axis},
                 {"contrasts", NODE_LIST, read_contrast},
                 {"metrics", NODE_MAP, read_metric}};

    FOR_EACH (part, parts, COUNT(parts)) {
        const struct node *node = node_get(root, part->key);
        if (!scope_expect(scope, node, part->kind, part->key))
            return false;
        for (size_t i = 0; node && i < node->count; i++) {
            if (i == MOST_ENTRIES)
                error_input(scope->err, "there are more than %d", MOST_ENTRIES);
            else if (part->read(scope, &node->items[i], &scope->experiment->question))
                continue;
            error_prefix(scope->err, "%s", part->key);
            return scope_fail_at(scope, node->items[i].line);
        }
    }
    return true;
}

void question_write(struct pool *pool, const struct question *q, struct node *root)
{
    node_put_text(pool, root, "goal", goal_names[q->goal]);
    node_put_text(pool, root, "target", q->target);
    struct node *roles = node_add(pool, root, "roles", NODE_MAP),
                *axes = node_add(pool, root, "axes", NODE_MAP),
                *contrasts = node_new(pool, NODE_LIST);

    for (size_t i = 0; i < ROLE_COUNT; i++)
        node_put_text(pool, roles, role_names[i], q->roles[i]);
    FOR_EACH (axis, q->axes, q->axis_count)
        node_put_text(pool, axes, axis->name, varies_names[axis->varies]);
    FOR_EACH (contrast, q->contrasts, q->contrast_count) {
        struct node *entry = node_add(pool, contrasts, NULL, NODE_MAP);
        node_put_text(pool, entry, "axis", contrast->axis);
        node_put_text(pool, entry, "against", contrast->against);
    }
    node_put(pool, root, "contrasts", contrasts->count ? contrasts : NULL);
}
