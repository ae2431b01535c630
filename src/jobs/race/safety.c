/* Whether commands can take turns. Every sentence here follows "Whole runs, since". */
#include "internal.h"

#include <math.h>
#include <string.h>

#define SHORTEST_S (3 * LONG_TURN_MS / 1e3)
#define MOST_IDLE 0.015 /* of its time; half of that would be missing from its turns */
#define MEMORY_ROOM 1.25
#define OWN_FOLDER "to let them take turns, give each a folder of its own, as in 'cd old && ...'"

const char *why_not_by_settings(const struct run *run, const struct race *race)
{
    const struct experiment *x = &run->experiment;

    if (x->runs_whole)
        return "--whole asks for them";
    if (x->sample_ns || x->profiles)
        return "--sample and --profile follow one command at a time";
    FOR_EACH (index, race->cases, race->count) {
        const struct planned_case *c = &run->plan.cases[*index];

        if (c->count > 1)
            return "each turn would undo how the scheduler has placed them beside the neighbor";
        if (c->tenants->limits.quota_us)
            return "a limit's period runs on while a command is frozen";
        if (c->tenants->tenant->kind != TENANT_COMMAND || c->tenants->tenant->background ||
            c->source->duration_ns || c->source->knobs.count || c->exclusive)
            return "only plain commands can take turns";
    }
    if (!nest_can_freeze(&run->bench.nest))
        return "no freezer can be used here; on cgroup v1 that takes root, and a mounted freezer";
    return NULL;
}

const char *why_not_by_first_round(const struct run *run, const struct race *race,
                                   const struct estimate *e)
{
    const struct record *record = &run->folder.record;

    if (!text_has_word("real_s cpu_s user_s sys_s", e->metric, " "))
        return text_format(run->pool, "%s could count the time for which a command is frozen",
                           e->metric);
    FOR_EACH (index, race->cases, race->count) {
        SCRATCH_POOL(pool);

        if (series_spread(race_series(&pool, record, *index, METRIC_REAL_S, 0)).min < SHORTEST_S)
            return text_format(run->pool, "%s ends within a few turns",
                               command_name(&pool, &record->cases[*index]));
    }
    return NULL;
}

static const char *why_not_alone(struct pool *pool, const char *name, const struct footprint *f)
{
    if (f->has_failed)
        return text_format(pool, "%s failed in the one run that was to show which files it uses",
                           name);
    if (f->blind)
        return text_format(pool, "it cannot be known which files %s uses: %s", name, f->blind);
    if (f->idle_looks > 1 && (double)f->idle_looks > MOST_IDLE * (double)f->looks)
        return text_format(
            pool, "%s sleeps or waits for %.0f%% of its time, which would go on while it is frozen",
            name, 100.0 * (double)f->idle_looks / (double)f->looks);
    return NULL;
}

const char *why_not_by_footprints(const struct run *run, const struct race *race,
                                  const struct footprint *footprints)
{
    struct pool *pool = run->pool;
    const struct record_case *cases = run->header.cases;
    double needed_kb = 0,
           room_kb = cgroup_memory_room_kb(pool, &run->request.layout.places[CONTROLLER_CPU]);

    for (size_t i = 0; i < race->count; i++) {
        const char *name = command_name(pool, &cases[race->cases[i]]),
                   *why = why_not_alone(pool, name, &footprints[i]);

        for (size_t j = 0; j < i && !why; j++) {
            const char *shared = footprint_shared(&footprints[j], &footprints[i]);

            if (shared)
                why = text_format(
                    pool, "%s and %s both use %s; %s", command_name(pool, &cases[race->cases[j]]),
                    name, *shared == '/' ? basename(shared) : shared,
                    *shared == '/' ? OWN_FOLDER : "to let them take turns, give each its own");
        }
        if (why)
            return why;
        needed_kb += fmax(footprints[i].memory_kb,
                          series_spread(race_series(pool, &run->folder.record, race->cases[i],
                                                    METRIC_MAX_RSS_KB, 0))
                              .max);
    }
    if (MEMORY_ROOM * needed_kb > room_kb)
        return text_format(pool, "together they need %.0f MiB of memory, and %.0f MiB are free",
                           needed_kb / 1024, room_kb / 1024);
    return NULL;
}
