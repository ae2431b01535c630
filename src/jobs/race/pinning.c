/* Each CPU of a shared host changes speed by itself, so a race's commands get the same few. */
#include "internal.h"

#include <math.h>

#define ROUNDING 0.02 /* of a CPU */
#define BUSY 0.75     /* of the CPUs that it reaches into */

/* A command that leaves its CPUs idle much of the time may use more of them at its peak than on
 * average, and is not to be held back. */
static double cpus_wanted(const struct trial_record *trial, size_t tenant)
{
    double used = trial->rows[tenant].values[METRIC_CPUS_USED],
           whole = fmax(ceil(used - ROUNDING), 1);

    return used + amount_or_zero(trial->steal_cpus) >= BUSY * whole ? whole : INFINITY;
}

/* By the first good run of each command; NAN until all have had one. */
static double cpus_used(const struct record *record, const struct race *race)
{
    double most = 0;

    FOR_EACH (index, race->cases, race->count) {
        const struct record_case *c = &record->cases[*index];
        size_t first = 0;

        while (first < c->trial_count && record->trials[c->trials[first]].fault)
            first++;
        if (first == c->trial_count)
            return NAN;
        most = fmax(most, cpus_wanted(&record->trials[c->trials[first]], c->roles[ROLE_MEASURED]));
    }
    return most;
}

void race_pin(struct run *run, const struct race *race)
{
    const struct topology *topology = run->request.topology;
    const struct record_case *base = &run->header.cases[*race->cases];
    double cpus = base->budget ? base->rung : cpus_used(&run->folder.record, race);
    bool splits_core = false;

    /* A mode, or a file's own tenants, place the commands as they say. */
    if (base->mechanism >= 0 || base->tenant_count > 1 || base->tenants->is_pinned ||
        !number_within(cpus, 1, (double)topology->count))
        return;
    struct cpulist chosen =
        placement_choose(topology, &topology->arena, (int)cpus, PLACEMENT_SPREAD, &splits_core);

    FOR_EACH (index, race->cases, race->count) {
        struct planned_tenant *planned = run->plan.cases[*index].tenants;

        if (planned->pinned)
            continue;
        planned->cpus = cpulist_text(run->pool, &chosen);
        planned->cpu_count = (int)cpus;
        planned->pinned = true;
        planned->by_mask = !(run->abilities.features & FEATURE_CPUSET);
        planned->limits.cpuset = planned->by_mask ? NULL : planned->cpus;
    }
}
