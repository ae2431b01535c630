/* The load of a sweep over a server, and where it runs. */
#include "internal.h"

#include "cgbench/cpulist.h"

#include <string.h>

enum { FEWEST_CORES_TO_SPARE = 3 };

static bool check_flags(const struct sweep *s, struct error *err)
{
    bool has_load = s->load || s->load_command;

    if (s->load && s->load_command)
        return error_input(err, "give --load or --load-command, not both");
    if (!has_load && (s->ready || s->load_cpus))
        return error_input(err, "%s is for a server: add --load or --load-command",
                           s->ready ? "--ready" : "--load-cpus");
    if (!has_load || s->command.count || s->workloads.count)
        return true;
    error_input(err, "a load needs a server");
    return error_hint(err, "put the command that starts it after --");
}

/* The first core, if every budget that was asked for still leaves a neighbor room. */
static int spare_cpus(struct pool *pool, const struct sweep *s, const struct arena *arena)
{
    struct strings budgets = {0};
    struct error ignored; /* the budgets are read again */

    if (arena->cores < FEWEST_CORES_TO_SPARE ||
        (s->cpus && !budgets_choose(pool, arena, s, &budgets, &ignored)))
        return 0;
    return budgets.count && number_or_nan(budgets.items[budgets.count - 1]) >=
                                arena->cpus - *arena->core_sizes
               ? 0
               : *arena->core_sizes;
}

static void shrink(struct pool *pool, struct arena *arena, int cpus)
{
    int *sizes = COPY(pool, arena->core_sizes, (size_t)arena->cores);

    for (arena->cpus -= cpus; cpus > 0; cpus--) {
        if (--*sizes == 0) {
            sizes++;
            arena->cores--;
        }
    }
    arena->core_sizes = sizes;
}

bool server_write_load(struct pool *pool, const struct sweep *s, struct arena *arena,
                       const struct node **load, struct strings *notes, struct error *err)
{
    struct node *tenant = node_new(pool, NODE_MAP);
    struct cpulist own = {0};

    if (!check_flags(s, err))
        return false;
    if (!s->load && !s->load_command)
        return true;
    if (s->load_cpus && !cpulist_parse(s->load_cpus, &own, err))
        return error_prefix(err, "--load-cpus");
    int cpus = cpulist_count(&own) ?: spare_cpus(pool, s, arena);
    if (cpus >= arena->cpus)
        return error_input(err, "--load-cpus %s leaves no CPU for the server; name fewer",
                           s->load_cpus);
    if (s->load_command && !s->ready)
        strings_add(pool, notes,
                    "without --ready, the load starts up to 2 s after the server, whether that is "
                    "up or not");
    shrink(pool, arena, cpus);
    node_put_text(pool, tenant, s->load_cpus ? "cpuset" : "cpuset_count",
                  s->load_cpus ?: (cpus ? number_text(pool, cpus) : NULL));
    /* A try looks for large differences, and four cases have to fit into a round. */
    node_put_text(pool, tenant, "workload",
                  s->tries.count && text_starts(s->load ?: "", "http ")
                      ? text_format(pool, "%s --brief", s->load)
                      : s->load);
    node_put_text(pool, tenant, "command", s->load_command);
    node_put(pool, tenant, "extract", node_texts(pool, &s->extracts));
    *load = tenant;
    return true;
}
