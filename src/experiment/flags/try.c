/* The experiment of `sweep --try`: each setting on an idle node and on a full one. */
#include "internal.h"

#include <math.h>
#include <stdio.h>

#define USUAL_TIME "3min"
#define FIRST_ROUNDS "2" /* after which a node whose settings are all overloaded gets no more */

static const struct axis axes[] = {{.name = TRY_AXIS, .varies = VARIES_OTHER},
                                   {.name = "workload", .varies = VARIES_WORKLOAD},
                                   {.name = "neighbor", .varies = VARIES_NEIGHBOR}};

static bool check_flags(const struct sweep *s, struct error *err)
{
    const struct {
        const char *name;
        bool is_given;
    } others[] = {
        {"--mode", s->modes},        {"--cpus", s->cpus},          {"--period", s->periods},
        {"--burst", s->bursts},      {"--distance", s->distances}, {"--placement", s->placement},
        {"--as", s->tool},           {"-L", s->lists.count},       {"--tune", s->knobs.count},
        {"--cgroup", s->files.count}};

    if (!s->deployed.count) {
        error_input(err, "--try needs the settings to start from");
        return error_hint(err, "add --deployed FILE:NAME, with a manifest, Compose file or unit");
    }
    FOR_EACH (other, others, COUNT(others))
        if (other->is_given)
            return error_input(
                err, "--try varies today's limit and request, and nothing else; leave out %s",
                other->name);
    return true;
}

static struct node *add_parent(struct pool *pool, struct node *family, const char *name,
                               const char *settings)
{
    struct node *parent = node_add(pool, family, name, NODE_MAP);

    node_put_text(pool, parent, "kubernetes", settings);
    return node_add(pool, parent, "tenants", NODE_MAP);
}

/* As the kubelet nests them. The neighbor is a Burstable pod, and that tier weighs what its pods
 * request. */
static void write_node(const struct writer *w, const struct tried *tried,
                       const struct node *subject, const struct node *jerry, double rest,
                       struct node *tenants)
{
    struct pool *pool = w->pool;
    struct node *kubepods = node_add(pool, tenants, qos_tiers[GUARANTEED], NODE_MAP),
                *tiers[CLASSES] = {0};
    double burstable = (jerry ? rest : 0) + (tried->qos == BURSTABLE ? tried->request_cpus : 0);

    node_put_text(pool, node_add(pool, kubepods, "shares", NODE_MAP), "calc", KUBEPODS_SHARES);
    tiers[GUARANTEED] = node_add(pool, kubepods, "tenants", NODE_MAP);
    if (jerry || tried->qos == BURSTABLE)
        tiers[BURSTABLE] = add_parent(pool, tiers[GUARANTEED], qos_tiers[BURSTABLE],
                                      kubernetes_spell(pool, 1000 * burstable, 0));
    if (tried->qos == BEST_EFFORT)
        tiers[BEST_EFFORT] = add_parent(pool, tiers[GUARANTEED], qos_tiers[BEST_EFFORT],
                                        kubernetes_spell(pool, 0, 0));
    node_put(pool, add_parent(pool, tiers[tried->qos], "pod", tried->pod_settings), SUBJECT,
             subject);
    if (jerry)
        node_put(pool, tiers[BURSTABLE], JERRY, jerry);
}

/* The neighbor holds what today's request leaves, whichever setting runs beside it. */
static double rest_of_requests(const struct writer *w, const struct tries *tries)
{
    return number_round(fmax(w->arena->cpus - tries->items->request_cpus, LEAST_BUDGET), 3);
}

static void write_case(struct writer *w, const struct tries *tries, const struct tried *tried,
                       const struct runner *subject, const struct runner *neighbor)
{
    struct pool *pool = w->pool;
    struct node *entry = node_add(pool, w->cases, NULL, NODE_MAP),
                *parameters = node_add(pool, entry, "parameters", NODE_MAP),
                *tenants = node_add(pool, entry, "tenants", NODE_MAP),
                *own = node_new(pool, NODE_MAP),
                *jerry = neighbor ? node_new(pool, NODE_MAP) : NULL;
    const char *values[COUNT(axes)] = {tried->label, subject->label,
                                       neighbor ? neighbor->label : NO_NEIGHBOR};
    double rest = rest_of_requests(w, tries);

    for (size_t i = 0; i < COUNT(axes); i++)
        node_put_text(pool, parameters, axes[i].name, values[i]);
    node_put_text(pool, own, tool_names[w->tool], *tried->settings ? tried->settings : NULL);
    node_put(pool, own, subject->key, subject->value);
    sweep_write_subject(w, own);
    if (neighbor) {
        budget_write(pool, w->tool, MECHANISM_SHARE,
                     number_text(pool, fmin(rest, budget_most_by_weight(w->tool))), jerry);
        node_put_text(pool, jerry, "background", "true");
        node_put(pool, jerry, neighbor->key, neighbor->value);
    }
    if (w->tool == TOOL_KUBERNETES) {
        write_node(w, tried, own, jerry, rest, tenants);
        return;
    }
    node_put(pool, tenants, SUBJECT, own);
    node_put(pool, tenants, JERRY, jerry);
}

static void write_question(const struct writer *w, struct node *root)
{
    const struct pairs *given = &w->sweep->settings;
    struct question q = {.goal = GOAL_TRY,
                         .roles = {[ROLE_LIMITED] = SUBJECT,
                                   [ROLE_MEASURED] = w->load ? LOAD : SUBJECT,
                                   [ROLE_LOAD] = w->load ? LOAD : NULL,
                                   [ROLE_NEIGHBOR] = JERRY},
                         .contrasts = &(struct contrast){TRY_AXIS, DEPLOYED},
                         .contrast_count = 1};

    FOR_EACH (axis, axes, COUNT(axes))
        *PUSH(w->pool, q.axes, q.axis_count) = *axis;
    node_put_text(w->pool, root, "name", "try");
    question_write(w->pool, &q, root);
    if (pairs_get(given, "runs") || pairs_get(given, "precision"))
        return;
    node_put_text(w->pool, root, "runs", FIRST_ROUNDS);
    node_put_text(w->pool, root, "decide", pairs_get(given, "decide") ? NULL : USUAL_TIME);
}

bool try_write(struct pool *pool, const struct sweep *sweep, const struct arena *arena,
               struct experiment_source *source, struct strings *notes, struct error *err)
{
    struct arena room = *arena;
    struct writer w = {.pool = pool,
                       .sweep = sweep,
                       .arena = &room,
                       .notes = notes,
                       .cases = node_new(pool, NODE_LIST),
                       .err = err,
                       .fitting = {arena->cpus, (int)sweep->work_cpus ?: (arena->cpus > 1 ? 2 : 1),
                                   arena->cache_bytes, arena->memory_bytes}};
    struct node *root = node_new(pool, NODE_MAP);
    struct runners subjects = {0}, neighbors = {0};
    struct tries tries = {0};

    if (!check_flags(sweep, err) || !server_write_load(pool, sweep, &room, &w.load, notes, err) ||
        !tries_read(&w, &tries) || !runners_choose_subjects(&w, &subjects) ||
        !runners_choose_neighbors(&w, subjects.items, &neighbors))
        return false;
    if (subjects.count > 1 || neighbors.count != 1)
        return error_input(
            err, "--try takes one workload and one neighbor, and also runs without that neighbor");
    FOR_EACH (tried, tries.items, tries.count) {
        write_case(&w, &tries, tried, subjects.items, NULL);
        write_case(&w, &tries, tried, subjects.items, neighbors.items);
    }
    write_question(&w, root);
    sweep_write_settings(&w, root);
    if (w.load)
        node_put(pool, node_add(pool, root, "tenants", NODE_MAP), LOAD, w.load);
    node_put(pool, root, "cases", w.cases);
    const char *yaml = yaml_dump(pool, root, err);

    source->work_cpus = w.fitting.work_cpus;
    source->text = text_format(
        pool, "# Today's settings against others, on %d CPUs. Run it with: cgbench run FILE\n%s",
        arena->cpus, yaml ?: "");
    return yaml != NULL;
}
