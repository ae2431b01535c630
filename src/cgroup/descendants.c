/* What the groups below one impose on the processes in them. */
#include "internal.h"

#include <sys/stat.h>

/* Most groups have none, and their link count says so for less than a listing of all their files.
 */
struct strings cgroup_children(struct pool *pool, const char *dir)
{
    struct stat info;

    if (stat(dir, &info) == 0 && info.st_nlink == 2)
        return (struct strings){0};
    return file_list(pool, dir, true);
}

static bool has_own_processes(struct pool *pool, const struct cgroup_place *place, const char *dir)
{
    const char *ids = file_text(pool, "%s/%s", dir, cgroup_dialect(place->version)->threads_file);

    return ids && *ids;
}

static bool is_populated(struct pool *pool, const struct cgroup_place *place, const char *dir)
{
    struct strings children = cgroup_children(pool, dir);

    FOR_EACH (child, children.items, children.count)
        if (is_populated(pool, place, text_format(pool, "%s/%s", dir, *child)))
            return true;
    return has_own_processes(pool, place, dir);
}

static struct strings list_populated(struct pool *pool, const struct cgroup_place *place,
                                     const char *dir)
{
    struct strings children = cgroup_children(pool, dir), dirs = {0};

    FOR_EACH (child, children.items, children.count) {
        const char *below = text_format(pool, "%s/%s", dir, *child);
        if (is_populated(pool, place, below))
            strings_add(pool, &dirs, below);
    }
    return dirs;
}

const char *cgroup_sole_holder(struct pool *pool, const struct cgroup_place *place)
{
    const char *dir = place->dir;

    while (!has_own_processes(pool, place, dir)) {
        struct strings dirs = list_populated(pool, place, dir);

        /* Podman keeps its monitor beside a quadlet's container. */
        for (size_t i = 0; i < dirs.count && dirs.count == 2; i++)
            if (text_starts(basename(dirs.items[i]), "libpod-payload-") &&
                text_equal(basename(dirs.items[1 - i]), "runtime"))
                dirs = (struct strings){dirs.items + i, 1};
        if (dirs.count != 1)
            break;
        dir = *dirs.items;
    }
    return dir;
}

static double sum_below(struct pool *pool, const struct cgroup_place *place, const char *dir,
                        struct strings *limited)
{
    struct strings dirs = list_populated(pool, place, dir);
    double sum = dirs.count == 0 || has_own_processes(pool, place, dir) ? INFINITY : 0;

    FOR_EACH (below, dirs.items, dirs.count) {
        double quota = cgroup_dialect(place->version)->read_quota(pool, *below);

        if (!isinf(quota))
            strings_add(pool, limited, *below);
        sum += fmin(quota, sum_below(pool, place, *below, limited));
    }
    return sum;
}

double cgroup_quotas_below(struct pool *pool, const struct cgroup_place *place,
                           struct strings *limited)
{
    *limited = (struct strings){0};
    return place->version && place->dir ? sum_below(pool, place, place->dir, limited) : INFINITY;
}
