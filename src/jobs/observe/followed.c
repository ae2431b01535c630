/* The groups that an observer samples: its one target, and those that come and go below it. */
#include "followed.h"

#include <math.h>
#include <sys/param.h>

#define PROMPT_NS                                                                                  \
    (500 * US) /* a reading that took longer may be of another moment than its clock */

bool followed_sample(struct followed_group *g)
{
    struct counters counters;
    int64_t before = 0, after = PROMPT_NS + 1;

    for (int tries = 0; tries < 3 && after - before > PROMPT_NS; tries++) {
        before = clock_now_ns();
        meter_read(&g->watched.usage, 1U << COUNTER_USAGE_S, &counters);
        after = clock_now_ns();
    }
    g->is_gone = isnan(counters.values[COUNTER_USAGE_S]);
    if (g->is_gone)
        return false;
    int64_t usage_us = llround(counters.values[COUNTER_USAGE_S] * 1e6),
            span_us = after / US - g->time_us;
    if (g->time_us && span_us > 0)
        g->trace.samples[g->trace.count++] =
            (struct sample){(uint32_t)MIN(span_us, UINT32_MAX),
                            (uint32_t)MIN(MAX(usage_us - g->usage_us, 0), UINT32_MAX)};
    g->time_us = after / US;
    g->usage_us = usage_us;
    return true;
}

struct followed_group *followed_open(const char *target, const struct cgroup_layout *host,
                                     const struct surroundings *around, int64_t step_us,
                                     struct error *err)
{
    struct pool pool = {0};
    struct followed_group *g = NEW(&pool, struct followed_group, 1);
    struct second first;

    g->trace =
        (struct trace){NEW(&pool, struct sample, (size_t)(SECOND / US / step_us) + 4), 0, step_us};
    bool ok = watched_open(&pool, target, host, &g->watched, err);
    g->pool = pool;
    if (ok)
        watched_look(&g->watched, around, &first);
    if (ok && (followed_sample(g) || error_host(err, "%s has just ended", target)))
        return g;
    followed_close(g);
    return NULL;
}

void followed_close(struct followed_group *g)
{
    if (!g)
        return;
    struct pool pool = g->pool;

    watched_close(&g->watched);
    pool_free(&pool);
}

struct observation followed_describe(struct pool *pool, const struct followed_group *g,
                                     const struct group_names *names)
{
    const struct watched *w = &g->watched;
    const char *name = text_copy(pool, group_name(pool, names, w->group));

    return (struct observation){.target = name,
                                .name = name,
                                .group = text_copy(pool, w->group),
                                .cpu_mount =
                                    text_copy(pool, w->layout.places[CONTROLLER_CPU].mount),
                                .cgroup_version = w->layout.places[CONTROLLER_CPUACCT].version,
                                .weight = watched_weight(w, w->group),
                                .request.aim = NAN,
                                .trace.step_us = g->trace.step_us};
}

struct strings crowd_list(struct pool *pool, const struct crowd *c)
{
    struct strings paths = {0};

    FOR_EACH (top, c->tops.items, c->tops.count)
        cgroup_list_occupied(pool, c->host.places[CONTROLLER_CPUACCT].mount, *top, &paths);
    return paths;
}

static bool is_occupied(const struct crowd *c, const char *path)
{
    SCRATCH_POOL(pool);
    struct strings paths = {0};

    cgroup_list_occupied(&pool, c->host.places[CONTROLLER_CPUACCT].mount, path, &paths);
    return paths.count > 0;
}

bool crowd_admit(struct crowd *c, struct folder *folder, const struct surroundings *around,
                 struct error *err)
{
    SCRATCH_POOL(pool);
    struct strings paths = crowd_list(&pool, c);
    struct name_index known = {0};
    struct group_names names = {0};
    bool has_names = false;

    FOR_EACH (g, c->groups, c->count)
        name_index_add(&pool, &known, (*g)->found_as, 0);
    FOR_EACH (path, paths.items, paths.count) {
        struct error why = {0};

        if (name_index_find(&known, *path) != NOT_FOUND)
            continue;
        name_index_add(&pool, &known, *path, 0);
        struct followed_group *g = c->count < MOST_FOLLOWED
                                       ? followed_open(*path, &c->host, around, c->step_us, &why)
                                       : NULL;
        if (!g && is_occupied(c, *path) && strings_find(&c->unwatched, *path) == NOT_FOUND) {
            strings_add(&folder->pool, &c->unwatched, text_copy(&folder->pool, *path));
            if (!folder_add_unwatched(
                    folder, *path,
                    *why.message ? why.message : "too many groups are watched already", err))
                return false;
        }
        if (!g)
            continue;
        g->found_as = text_copy(&g->pool, *path);
        c->groups[c->count++] = g;
        names = has_names ? names : group_names_read(&pool);
        has_names = true;
        struct observation member = followed_describe(&pool, g, &names);
        if (!folder_add_member(folder, &member, err))
            return false;
    }
    return true;
}

void crowd_drop_gone(struct crowd *c)
{
    size_t kept = 0;

    FOR_EACH (g, c->groups, c->count) {
        if ((*g)->is_gone)
            followed_close(*g);
        else
            c->groups[kept++] = *g;
    }
    c->count = kept;
}

bool crowd_holds(const struct crowd *c, const char *path)
{
    FOR_EACH (top, c->tops.items, c->tops.count)
        if (!**top || path_below(path, *top))
            return true;
    return false;
}
