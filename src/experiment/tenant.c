/* Builds the tree of tenants: checks each as a whole, and makes its copies and children. */
#include "internal.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

struct range {
    double smallest, largest;
};

/* The usual factor, unless the largest would pass `most` or the smallest would not be whole. */
static int64_t scale(double portion, const struct range *range, double usual, int64_t least,
                     int64_t most)
{
    double factor = usual, smallest = range->smallest, largest = range->largest;

    if (smallest * factor < 10 && fabs(smallest * factor - rint(smallest * factor)) > 1e-9)
        factor = 10 / smallest;
    factor = fmax(factor, (double)least / smallest);
    if (largest * factor > (double)most)
        factor =
            largest <= (double)most / 10 ? floor((double)most / largest) : (double)most / largest;
    return MIN(MAX(llround(portion * factor), least), most);
}

/* Turns siblings' portions into shares and weights that keep their ratios. */
static void portions_settle(struct experiment_case *c)
{
    SCRATCH_POOL(pool);
    /* By parent; those without one come last. */
    struct range *ranges = NEW(&pool, struct range, c->tenant_count + 1);

    FOR_EACH (t, c->tenants, c->tenant_count) {
        struct range *range = &ranges[MIN(t->parent, c->tenant_count)];
        if (t->portion > 0 && (range->smallest == 0 || t->portion < range->smallest))
            range->smallest = t->portion;
        range->largest = fmax(range->largest, t->portion);
    }
    FOR_EACH (t, c->tenants, c->tenant_count) {
        const struct range *range = &ranges[MIN(t->parent, c->tenant_count)];
        if (t->portion > 0) {
            t->limits.shares = scale(t->portion, range, 1000, SHARES_MIN, SHARES_MAX);
            t->limits.weight = scale(t->portion, range, 100, WEIGHT_MIN, WEIGHT_MAX);
        }
    }
}

enum { LONGEST_TENANT_NAME = 100 };

static int line_of_key(const struct node *map, const char *keys, int fallback)
{
    FOR_EACH (item, map->items, map->count)
        if (text_has_word(keys, item->key, " "))
            return item->line;
    return fallback;
}

static bool finish(struct draft *d, const struct node *map, const struct experiment_case *c)
{
    struct tenant *t = &d->tenant;
    struct error *err = d->scope->err;
    const char *culprits = NULL;

    d->wanted.weight_rule = d->wanted.weight_rule ?: d->scope->weight_rule;
    if (d->wanted.is_of_a_runtime)
        t->v2_note =
            text_format(d->scope->pool,
                        "shares became a weight by the %s rule; runtimes differ, so choose yours "
                        "with --weight-rule: runc-1.3.1, runc-1.3.2, crun-1.23",
                        d->wanted.weight_rule ?: "kernel");
    if (d->wanted.may_be_exclusive && (double)t->cpuset_count == d->wanted.quota_cpus) {
        d->wanted.quota_cpus = 0;
        strings_add_once(
            d->scope->pool, &d->scope->experiment->notes,
            text_format(d->scope->pool,
                        "where \"%s\" is pinned it has no quota: since Kubernetes 1.33 the "
                        "kubelet sets none on exclusive CPUs",
                        t->name));
    }
    if (!limits_settle(d->scope->pool, &d->wanted, &t->limits, &culprits, err))
        return scope_fail_at(d->scope, line_of_key(map, culprits, t->line));
    if (t->limits.idle && t->portion > 0)
        return error_input(err, "an idle group cannot have a portion");
    if (t->kind == TENANT_PARENT && (!d->children || d->children->count == 0)) {
        error_input(err, "it has nothing to run");
        return error_hint(err, "give it a workload, a command, pids or tenants");
    }
    if (t->limits.partition && !t->limits.cpuset && !t->cpuset_count)
        return error_input(err, "a partition needs CPUs: add cpuset or cpuset_count");
    if (t->distance && !t->cpuset_count)
        return error_input(err, "a distance needs a number of CPUs: add cpuset_count");
    if (t->kind == TENANT_PIDS && d->copies > 1)
        return error_input(err, "a process cannot be in several copies of a group");
    t->background = t->background || t->kind == TENANT_PIDS;
    if (t->ready && (!t->background || t->kind == TENANT_PARENT))
        return error_input(
            err,
            "ready is for a tenant that runs first: add `background: true` to one with a command");
    if ((t->accept_exit || extractors_any(&t->extractors)) && t->kind != TENANT_COMMAND)
        return error_input(err, "%s is for a tenant with a command",
                           t->accept_exit ? "accept_exit" : "extract");
    if (t->kind != TENANT_WORKLOAD)
        return true;

    struct workload_config *config = NEW(d->scope->pool, struct workload_config, 1);
    *config = (struct workload_config){.arena = d->scope->arena->cpus,
                                       .loop = t->background || c->duration_ns > 0};
    if (!workload_configure(d->scope->pool, t->words.items, config, err))
        return scope_fail_at(d->scope, line_of_key(map, "workload", t->line));
    FOR_EACH (word, t->words.items, t->words.count)
        *word = config->fixed_operand && *word == config->operand
                    ? text_copy(d->scope->pool, config->fixed_operand)
                    : *word;
    t->config = config;
    t->demand = isnan(t->demand) ? config->demand : t->demand;
    return true;
}

static bool read_draft(struct draft *d, const struct node_item *item,
                       const struct experiment_case *c)
{
    const char *deciders[8] = {0};
    const struct node *map = item->value;
    const char *name = item->key;

    if (!isalnum((unsigned char)*name) ||
        !text_is_name(text_format(d->scope->pool, "_%s", name), "-.") ||
        strlen(name) > LONGEST_TENANT_NAME)
        return error_input(d->scope->err,
                           "a tenant's name is up to %d letters, digits, _ - and ., and starts "
                           "with a letter or digit",
                           LONGEST_TENANT_NAME);
    if (map->kind != NODE_NULL && !scope_expect(d->scope, map, NODE_MAP, "it"))
        return false;
    for (size_t i = 0; i < map->count; i++)
        if (!(text_equal(map->items[i].key, "cgroup")
                  ? cgroup_files_read(d, map->items[i].value, deciders)
                  : key_read(d, &map->items[i], deciders)))
            return scope_fail_at(d->scope, map->items[i].line);
    return finish(d, map, c);
}

/* A family being read. Children take over `background` and `env`, and the numbers of copies. */
struct family {
    size_t parent;
    const char *suffix;
    struct name_index *names;
};

static bool read_family(const struct scope *scope, const struct node *tenants, struct family family,
                        struct experiment_case *c);

static bool add_copies(struct draft *d, struct family family, struct experiment_case *c)
{
    const struct scope *scope = d->scope;

    for (int64_t copy = 1; copy <= (d->copies < 0 ? 1 : d->copies); copy++) {
        struct family inner = {c->tenant_count,
                               d->copies < 0
                                   ? family.suffix
                                   : text_format(scope->pool, "%s-%d", family.suffix, (int)copy),
                               family.names};
        struct tenant tenant = d->tenant;

        tenant.name = text_format(scope->pool, "%s%s", tenant.name, inner.suffix);
        if (c->tenant_count >= MOST_TENANTS)
            return error_input(scope->err, "a case has more than %d tenants", MOST_TENANTS);
        if (name_index_find(family.names, tenant.name) != NOT_FOUND)
            return error_input(scope->err,
                               "the name \"%s\" is used twice; each tenant needs its own",
                               tenant.name);
        name_index_add(scope->pool, family.names, tenant.name, c->tenant_count);
        *PUSH(scope->pool, c->tenants, c->tenant_count) = tenant;
        if (d->children && !read_family(scope, d->children, inner, c)) {
            d->child_failed = true;
            return false;
        }
    }
    return true;
}

static bool read_family(const struct scope *scope, const struct node *tenants, struct family family,
                        struct experiment_case *c)
{
    FOR_EACH (item, tenants->items, tenants->count) {
        struct draft d = {
            .scope = scope,
            .copies = -1,
            .tenant = {
                .name = item->key, .parent = family.parent, .line = item->line, .demand = NAN}};
        if (family.parent != NOT_FOUND) {
            d.tenant.background = c->tenants[family.parent].background;
            d.tenant.env = pairs_copy(scope->pool, &c->tenants[family.parent].env);
        }
        if (!read_draft(&d, item, c) || !add_copies(&d, family, c)) {
            if (!d.child_failed) /* which has named itself */
                error_prefix(scope->err, "tenant \"%.100s\"", item->key);
            return scope_fail_at(scope, item->line);
        }
    }
    return true;
}

bool tenants_read(const struct scope *scope, const struct node *tenants,
                  struct experiment_case *into)
{
    struct name_index names = {0};

    if (!scope_expect(scope, tenants, NODE_MAP, "tenants") ||
        !read_family(scope, tenants, (struct family){NOT_FOUND, "", &names}, into))
        return false;
    portions_settle(into);
    return true;
}
