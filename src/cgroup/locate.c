/* Finds a process's groups. libcgroup cannot: it ignores a mount's root, and 2.0 the "0::" line. */
#include "internal.h"

#include <string.h>
#include <unistd.h>

const char *const controller_names[CONTROLLER_COUNT] = {"cpu", "cpuacct", "cpuset", "freezer"};

struct finder {
    struct pool *pool;
    const char *sysroot, *listing, *pid;
    struct mount *mounts;
    size_t count;
};

const char *cgroup_listed_path(struct pool *pool, const char *listing, enum controller controller,
                               int version)
{
    for (char *rest = text_copy(pool, listing), *line; (line = strsep(&rest, "\n"));) {
        const char *id = strsep(&line, ":"), *names = strsep(&line, ":");
        if (line && (version == 2 ? text_equal(id, "0")
                                  : text_has_word(names, controller_names[controller], ",")))
            return text_trim(line);
    }
    return NULL;
}

/* A mount made outside our cgroup namespace has a root like "/../..", which hides the names on
 * the way down. The group is then the one at that depth that lists the process. */
static const char *search_down(struct finder *f, const char *dir, const char *ups, const char *path)
{
    if (text_starts(ups, "/..")) {
        struct strings children = file_list(f->pool, dir, true);
        const char *found = NULL;
        for (size_t i = 0; i < children.count && !found; i++)
            found = search_down(f, text_format(f->pool, "%s/%s", dir, children.items[i]), ups + 3,
                                path);
        return found;
    }
    const char *group = text_format(f->pool, "%s%s", dir, text_equal(path, "/") ? "" : path);
    return !*ups && text_has_word(file_text(f->pool, "%s/cgroup.procs", group), f->pid, "\n")
               ? group
               : NULL;
}

static bool is_covered(const struct finder *f, size_t at)
{
    for (size_t i = at + 1; i < f->count; i++)
        if (text_equal(f->mounts[i].point, f->mounts[at].point))
            return true;
    return false;
}

static struct cgroup_place find_place(struct finder *f, enum controller controller, int version)
{
    const char *path = cgroup_listed_path(f->pool, f->listing, controller, version), *first = NULL;
    struct cgroup_place best = {0};

    for (size_t i = 0; path && i < f->count; i++) {
        const struct mount *m = &f->mounts[i];
        if (m->version != version ||
            (version == 1 && !text_has_word(m->options, controller_names[controller], ",")))
            continue;
        const char *point = text_format(f->pool, "%s%s", f->sysroot, m->point),
                   *below = path_below(path, m->root);
        first = first ? first : point;
        if (is_covered(f, i) || access(point, F_OK) != 0 || (below && path_below(below, "/..")))
            continue;
        const char *dir = NULL;
        if (below)
            dir = text_format(f->pool, "%s%s", point, below);
        else if (text_starts(m->root, "/.."))
            dir = search_down(f, point, m->root, path);
        /* The mount that shows the most ancestors wins. */
        if (dir &&
            (!best.dir || strlen(dir) - strlen(point) > strlen(best.dir) - strlen(best.mount)))
            best = (struct cgroup_place){version, point, dir, m->root, first};
    }
    return best;
}

static struct cgroup_place find_controller(struct finder *f, enum controller controller)
{
    if (cgroup_listed_path(f->pool, f->listing, controller, 1))
        return find_place(f, controller, 1);

    struct cgroup_place place = find_place(f, controller, 2);
    const char *offered =
        place.version ? file_text(f->pool, "%s/cgroup.controllers", place.mount) : NULL;
    return offered && !text_has_word(offered, controller_names[controller], " ")
               ? (struct cgroup_place){0}
               : place;
}

bool cgroup_locate(struct pool *pool, const char *sysroot, const char *pid,
                   struct cgroup_layout *layout, struct error *err)
{
    struct finder f = {.pool = pool,
                       .sysroot = sysroot,
                       .pid = text_equal(pid, "self") ? text_format(pool, "%d", getpid()) : pid};
    /* The mounts are ours even for another process: paths in its listing are relative to our
     * namespace. */
    char *mountinfo = file_text(pool, "%s/proc/self/mountinfo", sysroot);

    *layout = (struct cgroup_layout){0};
    if (!mountinfo)
        return error_system(err, "cannot read %s/proc/self/mountinfo", sysroot);
    f.listing = file_text(pool, "%s/proc/%s/cgroup", sysroot, pid);
    f.mounts = mounts_parse(pool, mountinfo, &f.count);

    struct cgroup_place *places = layout->places;
    places[CONTROLLER_CPU] = find_controller(&f, CONTROLLER_CPU);
    places[CONTROLLER_CPUSET] = find_controller(&f, CONTROLLER_CPUSET);
    places[CONTROLLER_FREEZER] = find_place(&f, CONTROLLER_FREEZER, 1);
    places[CONTROLLER_CPUACCT] = places[CONTROLLER_CPU].version == 2
                                     ? places[CONTROLLER_CPU]
                                     : find_place(&f, CONTROLLER_CPUACCT, 1);
    return true;
}

bool cgroup_enter_parent(struct pool *pool, const char *parent, struct cgroup_layout *layout,
                         struct error *err)
{
    struct strings steps = {0}, pieces;
    /* On v1, the folder cpu is mostly a link to cpu,cpuacct. */
    const char *real = *parent == '/' ? path_real(pool, parent) : parent, *path = parent;
    bool found = false;

    for (size_t i = 0; i < CONTROLLER_COUNT; i++)
        if (layout->places[i].version && path_below(real, layout->places[i].mount))
            path = path_below(real, layout->places[i].mount);
    pieces = text_split(pool, path, '/');
    for (size_t i = 0; i < pieces.count; i++) {
        if (text_equal(pieces.items[i], ".."))
            return error_input(
                err, "--parent %s leads upwards: name the group from the top of its hierarchy",
                parent);
        if (*pieces.items[i] && !text_equal(pieces.items[i], "."))
            strings_add(pool, &steps, text_format(pool, "/%s", pieces.items[i]));
    }
    FOR_EACH (place, layout->places, CONTROLLER_COUNT) {
        const char *dir =
            place->version ? text_format(pool, "%s%s", place->mount, strings_join(pool, &steps, ""))
                           : NULL;
        if (dir && access(text_format(pool, "%s/cgroup.procs", dir), F_OK) == 0) {
            place->dir = dir;
            found = found || place != &layout->places[CONTROLLER_FREEZER];
        }
    }
    if (found)
        return true;
    error_input(err, "--parent %s is no cgroup", parent);
    return error_hint(err, "create it first, or choose one that `cgbench top` lists");
}

size_t hierarchies_list(const struct cgroup_layout *layout, struct hierarchy *hierarchies)
{
    size_t count = 0;

    for (enum controller c = 0; c < CONTROLLER_COUNT; c++) {
        size_t at = 0;
        if (!layout->places[c].version)
            continue;
        while (at < count && !text_equal(hierarchies[at].place.mount, layout->places[c].mount))
            at++;
        if (at == count)
            hierarchies[count++] =
                (struct hierarchy){.controller = c, .place = layout->places[c], .lock_fd = -1};
        hierarchies[at].controllers |= 1U << c;
    }
    return count;
}
