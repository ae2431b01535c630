/* Expands parameters and `cases` into the list of cases. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

/* These come first in a case's name, in this order; the others follow by alphabet. */
static const char *const leading[] = {"variant", "mode", "cpus", "workload", "neighbor"};

struct expansion {
    const struct node *root;
    struct name_index names;
    double combinations, tenants;
};

static size_t rank_of(const char *name)
{
    const char *const *found = LOOKUP(name, leading);
    return found ? (size_t)(found - leading) : COUNT(leading);
}

/* Orders anything that starts with a name. */
static int compare_parameters(const void *a, const void *b)
{
    const char *x = *(const char *const *)a, *y = *(const char *const *)b;
    return rank_of(x) != rank_of(y) ? (rank_of(x) > rank_of(y) ? 1 : -1) : strcmp(x, y);
}

static const char *encode(struct pool *pool, const char *value)
{
    char *encoded = NEW(pool, char, 3 * strlen(value) + 1), *out = encoded;

    while (*value) {
        size_t length = utf8_length(value);
        if (length == 0 || (unsigned char)*value < ' ' || strchr("/=%\x7F", *value)) {
            out += sprintf(out, "%%%02X", (unsigned char)*value++);
        } else {
            out = mempcpy(out, value, length);
            value += length;
        }
    }
    return encoded;
}

static void name_case(const struct scope *scope, struct experiment_case *c)
{
    SCRATCH_POOL(scratch);
    struct strings parts = {0};

    if (c->parameters.count)
        qsort(c->parameters.items, c->parameters.count, sizeof(struct pair), compare_parameters);
    for (size_t i = 0; i < c->parameters.count; i++) {
        const struct pair *p = &c->parameters.items[i];
        strings_add(&scratch, &parts,
                    text_format(&scratch, "%s=%s", p->name, encode(&scratch, p->value)));
        strings_add_once(scope->pool, &scope->experiment->parameters, p->name);
    }
    c->name = parts.count ? strings_join(scope->pool, &parts, "/") : "default";
}

static bool check_has_end(const struct scope *scope, const struct experiment_case *c)
{
    bool runs = false, ends = c->duration_ns > 0;

    for (size_t i = 0; i < c->tenant_count; i++) {
        runs = runs || c->tenants[i].kind != TENANT_PARENT;
        ends = ends || (c->tenants[i].kind != TENANT_PARENT && !c->tenants[i].background);
    }
    if (runs && ends)
        return true;
    error_input(scope->err, runs ? "every tenant runs in the background, so a trial would never end"
                                 : "there are no tenants to run");
    return error_hint(
        scope->err,
        runs ? "add `duration:`, or a tenant in the foreground"
             : "add `tenants:`; `cgbench sweep --emit-experiment` prints a file to start from");
}

static bool fill_case(struct scope *scope, const struct node *root, const struct node *entry,
                      const struct node *tenants, struct experiment_case *c)
{
    bool has_own =
        entry && name_lookup("duration", entry->items, entry->count, sizeof(*entry->items));
    const struct node *holder = has_own ? entry : root;
    const char *duration = "0";

    if (!scope_key(scope, holder, "duration", &duration) ||
        (!scope->weight_rule && !scope_key(scope, root, "weight_rule", &scope->weight_rule)))
        return false;
    if (!duration_parse(duration, &c->duration_ns, scope->err)) {
        error_prefix(scope->err, "duration");
        return scope_fail_at(scope, node_get(holder, "duration")->line);
    }
    return (!tenants || tenants_read(scope, tenants, c)) && check_has_end(scope, c);
}

static bool add_case(const struct scope *outer, struct expansion *x, const struct node *entry,
                     const struct node *tenants, const struct grid *grid, size_t combination)
{
    struct scope scope = *outer;
    struct experiment *experiment = scope.experiment;
    struct experiment_case c = {0};
    const struct node *label = node_get(entry, "name");
    bool wanted = true;

    if (!grid_bind(&scope, grid, combination, &c.parameters) ||
        !scope_expect(&scope, label, NODE_TEXT, "a case's name"))
        return false;
    if (label) {
        pairs_set(scope.pool, &c.parameters, "variant", label->text);
        pairs_set(scope.pool, &scope.names, "variant", label->text);
    }
    if (!scope_add_values(&scope, node_merge(scope.pool, node_get(x->root, "values"),
                                             node_get(entry, "values"))) ||
        !scope_conditions(&scope, entry, &wanted, &c.skipped))
        return false;
    if (!wanted)
        return true;
    if (!c.skipped && !fill_case(&scope, x->root, entry, tenants, &c))
        return false;

    name_case(&scope, &c);
    tune_case(&scope, &c);
    if (name_index_find(&x->names, c.name) != NOT_FOUND) {
        error_input(scope.err, "the case %.300s comes up twice", c.name);
        return error_hint(scope.err,
                          "remove the repeated value, or give each case a name of its own");
    }
    name_index_add(scope.pool, &x->names, c.name, experiment->case_count);
    *PUSH(scope.pool, experiment->cases, experiment->case_count) = c;
    x->tenants += (double)c.tenant_count;
    if (x->tenants <= MOST_TENANTS_IN_ALL)
        return true;
    error_input(scope.err, "the cases have more than %d tenants in all", MOST_TENANTS_IN_ALL);
    return error_hint(scope.err, "split the experiment");
}

static bool add_entry(const struct scope *scope, struct expansion *x, const struct node *entry)
{
    static const char *const keys[] = {"name",    "parameters", "values", "duration",
                                       "tenants", "when",       "needs"};
    struct grid grid = {0};

    if ((entry && !scope_check_keys(scope, entry, "a case", keys, COUNT(keys))) ||
        !grid_add(
            scope,
            node_merge(scope->pool, node_get(x->root, "parameters"), node_get(entry, "parameters")),
            &grid))
        return false;
    x->combinations += grid_combinations(&grid);
    if (x->combinations > MOST_CASES) {
        error_input(scope->err, "the parameters make more than %d cases", MOST_CASES);
        return error_hint(scope->err, "use fewer values, or split the experiment");
    }
    const struct node *tenants =
        node_merge(scope->pool, node_get(x->root, "tenants"), node_get(entry, "tenants"));
    for (size_t i = 0; (double)i < grid_combinations(&grid); i++)
        if (!add_case(scope, x, entry, tenants, &grid, i))
            return false;
    return true;
}

bool cases_read(const struct scope *scope, const struct node *root)
{
    struct expansion x = {.root = root};
    const struct node *cases = node_get(root, "cases");
    struct experiment *experiment = scope->experiment;

    if (!scope_expect(scope, cases, NODE_LIST, "cases"))
        return error_hint(scope->err, "start each with `- name: ...`");
    for (size_t i = 0; i < (cases ? cases->count : 1); i++) {
        const struct node *entry = cases ? cases->items[i].value : NULL;
        if (!add_entry(scope, &x, entry))
            return scope_fail_at(scope, (entry ?: node_get(root, "parameters") ?: root)->line);
    }
    if (experiment->case_count == 0) {
        error_input(scope->err, "there is no case to run");
        return scope_fail_at(scope, root->line);
    }
    if (experiment->parameters.count)
        qsort((void *)experiment->parameters.items, experiment->parameters.count,
              sizeof(const char *), compare_parameters);
    return true;
}
