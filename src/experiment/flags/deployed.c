/* --deployed FILE[:NAME] */
#include "internal.h"

#include "cgbench/cpulist.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Its budget is what holds it back beside a neighbor: the tighter of a pin and a limit, if that is
 * below the arena, or else its weight. */
static void place(struct pool *pool, const struct wanted_limits *wanted, const struct arena *arena,
                  struct deployed *d, struct strings *notes)
{
    struct cpu_limits limits = {0};
    struct cpulist pinned = cpulist_of(wanted->cpuset);
    const char *culprits = NULL;
    struct error ignored;

    limits_settle(pool, wanted, &limits, &culprits, &ignored);
    double quota = cpu_limits_quota(&limits),
           cpus = fmin(quota, wanted->cpuset ? (double)cpulist_count(&pinned) : INFINITY);
    d->mechanism = cpus == quota ? MECHANISM_QUOTA : MECHANISM_CPUSET;
    if (cpus >= arena->cpus) {
        d->mechanism = MECHANISM_SHARE;
        cpus = limits.idle
                   ? 0
                   : number_round((double)(limits.shares ?: SHARES_DEFAULT) / SHARES_DEFAULT, 2);
    }
    if (cpus < LEAST_BUDGET)
        ADD_NOTE(pool, notes,
                 "--deployed: it is promised next to nothing, so its budget counts as %g CPUs",
                 LEAST_BUDGET);
    d->budget = number_text(pool, fmin(fmax(cpus, LEAST_BUDGET), arena->cpus));
}

static bool load_files(struct inventory *in, const struct strings *operands, const char **name)
{
    FOR_EACH (operand, operands->items, operands->count) {
        const char *colon = access(*operand, F_OK) == 0 ? NULL : strrchr(*operand, ':');

        if (colon && *name && !text_equal(*name, colon + 1))
            return error_input(in->err, "it takes one container or unit, not both %.80s and %.80s",
                               *name, colon + 1);
        *name = colon ? colon + 1 : *name;
        if (!inventory_load(in, NULL,
                            colon ? text_slice(in->pool, *operand, (size_t)(colon - *operand))
                                  : *operand))
            return false;
    }
    inventory_finish(in);
    return true;
}

const struct service *deployed_load(struct inventory *in, const struct strings *operands,
                                    struct wanted_limits *wanted)
{
    const char *name = NULL;
    const struct service *service =
        load_files(in, operands, &name) ? inventory_choose(in, name, "as FILE:NAME") : NULL;

    if (!service || !service_settle(in, service, wanted)) {
        error_prefix(in->err, "--deployed");
        return NULL;
    }
    service_note_context(in, service, wanted);
    return service;
}

bool deployed_read(struct pool *pool, const struct strings *operands, const struct arena *arena,
                   struct deployed *d, struct strings *notes, struct error *err)
{
    SCRATCH_POOL(scratch);
    struct inventory in = {.pool = &scratch, .err = err};
    struct wanted_limits wanted;
    const struct service *service = deployed_load(&in, operands, &wanted);

    if (!service)
        return false;
    FOR_EACH (note, wanted.notes.items, wanted.notes.count)
        ADD_NOTE(pool, notes, "--deployed: %s", *note);
    *d = (struct deployed){.key = service->spelling->name,
                           .settings = text_copy(pool, wanted.spelled),
                           .tool = service->spelling->tool};
    place(pool, &wanted, arena, d, notes);
    return true;
}
