/* What the groups above a process impose on it. */
#include "internal.h"

#include <math.h>
#include <string.h>

/* NULL after the highest visible group. */
static const char *step_up(struct pool *pool, const struct cgroup_place *place, const char *dir)
{
    return strlen(dir) > strlen(place->mount) ? path_parent(pool, dir) : NULL;
}

double cgroup_ceiling(struct pool *pool, const struct cgroup_place *place, const char **limited_by)
{
    double least = INFINITY;

    for (const char *dir = place->dir; dir; dir = step_up(pool, place, dir)) {
        double quota = cgroup_dialect(place->version)->read_quota(pool, dir);
        if (quota < least && limited_by)
            *limited_by = dir;
        least = fmin(least, quota);
    }
    return least;
}

const char *cgroup_unknown_quota(struct pool *pool, const struct cgroup_place *place)
{
    const char *highest = NULL;

    for (const char *dir = place->dir; dir; dir = step_up(pool, place, dir))
        if (isnan(cgroup_dialect(place->version)->read_quota(pool, dir)))
            highest = dir;
    return highest;
}

const char *cgroup_granted_cpus(struct pool *pool, const struct cgroup_place *place)
{
    for (const char *dir = place->dir; dir; dir = step_up(pool, place, dir)) {
        const char *cpus =
            file_text(pool, "%s/%s", dir, cgroup_dialect(place->version)->granted_cpus_file)
                ?: file_text(pool, "%s/cpuset.cpus", dir);
        if (cpus && *cpus)
            return cpus;
    }
    return NULL;
}

double cgroup_memory_room_kb(struct pool *pool, const struct cgroup_place *place)
{
    double room_kb = file_field_number(file_text(pool, "/proc/meminfo"), "MemAvailable");

    if (place->version != 2)
        return room_kb;
    /* Only what is anonymous cannot be reclaimed. A group with no limit gives NAN. */
    for (const char *dir = place->dir; path_below(dir, place->mount); dir = path_parent(pool, dir))
        room_kb =
            fmin(room_kb, (number_or_nan(file_text(pool, "%s/memory.max", dir)) -
                           file_field_number(file_text(pool, "%s/memory.stat", dir), "anon")) /
                              1024);
    return room_kb;
}
