/* A race is an experiment file that we write, too: a case for each command. */
#include "internal.h"

#include <math.h>
#include <stdio.h>

static const struct axis axes[] = {{.name = RACE_AXIS, .varies = VARIES_WORKLOAD},
                                   {.name = "mode", .varies = VARIES_MECHANISM},
                                   {.name = "cpus", .varies = VARIES_BUDGET},
                                   {.name = "neighbor", .varies = VARIES_NEIGHBOR}};

/* What the commands of one race have in common. */
struct setting {
    enum mechanism mode; /* MECHANISMS: the race pins them itself */
    const char *budget;  /* or NULL */
    const struct runner *neighbor;
};

static void write_cases(struct writer *w, const struct pairs *commands, struct setting s)
{
    struct pool *pool = w->pool;

    FOR_EACH (command, commands->items, commands->count) {
        struct node *entry = node_add(pool, w->cases, NULL, NODE_MAP),
                    *parameters = node_add(pool, entry, "parameters", NODE_MAP),
                    *tenants = node_add(pool, entry, "tenants", NODE_MAP),
                    *tenant = node_add(pool, tenants, SUBJECT, NODE_MAP);
        const char *values[COUNT(axes)] = {command->name,
                                           s.mode < MECHANISMS ? mechanism_names[s.mode] : NULL,
                                           s.budget, s.neighbor ? s.neighbor->label : NULL};

        for (size_t i = 0; i < COUNT(axes); i++)
            node_put_text(pool, parameters, axes[i].name, values[i]);
        if (s.mode < MECHANISMS)
            budget_write(pool, TOOL_NONE, s.mode, s.budget, tenant);
        node_put_text(pool, tenant, "command", command->value);
        if (!s.neighbor)
            continue;
        tenant = node_add(pool, tenants, JERRY, NODE_MAP);
        budget_write(pool, TOOL_NONE, s.mode,
                     number_text(pool, w->arena->cpus - number_or_nan(s.budget)), tenant);
        node_put_text(pool, tenant, "background", "true");
        node_put(pool, tenant, s.neighbor->key, s.neighbor->value);
    }
}

static bool write_budget(struct writer *w, const struct pairs *commands, struct setting s,
                         const struct runners *neighbors)
{
    double cpus = number_or_nan(s.budget);

    if (s.budget && cpus != floor(cpus) && (s.mode == MECHANISM_CPUSET || s.mode == MECHANISMS)) {
        error_input(w->err, "a command is pinned to whole CPUs, and --cpus is %s", s.budget);
        return error_hint(w->err, "for a part of a CPU, add --mode quota or --mode share");
    }
    if (neighbors->count && cpus >= w->arena->cpus)
        return error_input(w->err, "--cpus %s leaves no CPU for the neighbor; give it less",
                           s.budget);
    if (neighbors->count == 0)
        write_cases(w, commands, s);
    FOR_EACH (neighbor, neighbors->items, neighbors->count)
        write_cases(w, commands, (struct setting){s.mode, s.budget, neighbor});
    return true;
}

static bool write_settings(struct writer *w, const struct pairs *commands)
{
    bool modes[MECHANISMS + 1] = {false};
    struct runners neighbors = {0};
    struct strings budgets = {0};

    if ((w->sweep->neighbor_count &&
         !runners_choose_neighbors(w, &(struct runner){0}, &neighbors)) ||
        (w->sweep->modes && !sweep_choose_modes(w, modes)) ||
        (w->sweep->cpus && !budgets_choose(w->pool, w->arena, w->sweep, &budgets, w->err)))
        return false;
    if (!w->sweep->modes)
        modes[neighbors.count ? MECHANISM_CPUSET : MECHANISMS] = true;
    if (budgets.count == 0)
        strings_add(w->pool, &budgets, modes[MECHANISMS] ? NULL : "1");
    w->has_neighbor = neighbors.count > 0;
    for (enum mechanism mode = 0; mode <= MECHANISMS; mode++)
        FOR_EACH (budget, budgets.items, budgets.count)
            if (modes[mode] &&
                !write_budget(w, commands, (struct setting){mode, *budget, NULL}, &neighbors))
                return false;
    return true;
}

bool race_write(struct pool *pool, const struct sweep *flags, const struct pairs *commands,
                const struct arena *arena, struct experiment_source *source, struct strings *notes,
                struct error *err)
{
    struct writer w = {
        pool,           flags,
        arena,          {arena->cpus, arena->cpus, arena->cache_bytes, arena->memory_bytes},
        .notes = notes, .cases = node_new(pool, NODE_LIST),
        .err = err};
    struct node *root = node_new(pool, NODE_MAP);
    struct question q = {.goal = GOAL_RACE, .roles[ROLE_MEASURED] = SUBJECT};

    if (pairs_get(&flags->lists, RACE_AXIS))
        return error_input(err,
                           "-L " RACE_AXIS ": a race has a column of that name; choose another");
    if (!write_settings(&w, commands))
        return false;
    FOR_EACH (axis, axes, COUNT(axes))
        if (node_get(node_get(w.cases->items->value, "parameters"), axis->name))
            *PUSH(pool, q.axes, q.axis_count) = *axis;
    q.roles[ROLE_NEIGHBOR] = w.has_neighbor ? JERRY : NULL;
    node_put_text(pool, root, "name", "race");
    question_write(pool, &q, root);
    const char *yaml = sweep_write_rest(&w, root) ? yaml_dump(pool, root, err) : NULL;

    source->text = text_format(pool, "# A race. Run it with: cgbench run FILE\n%s", yaml ?: "");
    return yaml != NULL;
}
