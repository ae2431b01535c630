/* Finds a process's groups. libcgroup cannot: it ignores a mount's root, and 2.0 the "0::" line. */
#include "internal.h"

#include <unistd.h>

const char *const controller_names[CONTROLLER_COUNT] = {"cpu", "cpuacct", "cpuset"};

struct mount {
    const char *root, *point, *options;
    int version; /* 0: some other file system */
};

struct finder {
    struct pool *pool;
    const char *sysroot, *listing, *pid;
    struct mount *mounts;
    size_t count;
};

const char *path_below(const char *path, const char *ancestor)
{
    size_t length = text_equal(ancestor, "/") ? 0 : strlen(ancestor);

    if (strncmp(path, ancestor, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return text_equal(path + length, "/") ? "" : path + length;
}

const char *path_parent(struct pool *pool, const char *path)
{
    const char *slash = strrchr(path, '/');
    return text_slice(pool, path, slash ? (size_t)(slash - path) : 0);
}

static char *unescape(char *text)
{
    char *out = text;

    for (const char *c = text; *c; out++) {
        if (c[0] == '\\' && strspn(c + 1, "01234567") >= 3) {
            *out = (char)((c[1] - '0') << 6 | (c[2] - '0') << 3 | (c[3] - '0'));
            c += 4;
        } else {
            *out = *c++;
        }
    }
    *out = '\0';
    return text;
}

/* id parent device root point options [optional...] - type source options; any may be empty. */
static void add_mount(struct finder *f, char *line)
{
    char *fields[6], *field = NULL;

    for (size_t i = 0; i < COUNT(fields); i++)
        fields[i] = strsep(&line, " ");
    do
        field = strsep(&line, " ");
    while (field && !text_equal(field, "-"));
    const char *type = strsep(&line, " ");
    if (!type || !fields[3] || !fields[4])
        return;
    const char *options = line ? strrchr(line, ' ') : NULL;
    *PUSH(f->pool, f->mounts, f->count) =
        (struct mount){.root = unescape(fields[3]),
                       .point = unescape(fields[4]),
                       .options = options ? options + 1 : "",
                       .version = text_equal(type, "cgroup")    ? 1
                                  : text_equal(type, "cgroup2") ? 2
                                                                : 0};
}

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
        const char *dir = below                         ? text_format(f->pool, "%s%s", point, below)
                          : text_starts(m->root, "/..") ? search_down(f, point, m->root, path)
                                                        : NULL;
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
    for (char *line; (line = strsep(&mountinfo, "\n"));)
        add_mount(&f, text_trim(line));

    struct cgroup_place *places = layout->places;
    places[CONTROLLER_CPU] = find_controller(&f, CONTROLLER_CPU);
    places[CONTROLLER_CPUSET] = find_controller(&f, CONTROLLER_CPUSET);
    places[CONTROLLER_CPUACCT] = places[CONTROLLER_CPU].version == 2
                                     ? places[CONTROLLER_CPU]
                                     : find_place(&f, CONTROLLER_CPUACCT, 1);
    return true;
}

bool cgroup_enter_parent(struct pool *pool, const char *parent, struct cgroup_layout *layout,
                         struct error *err)
{
    struct strings steps = {0}, pieces;
    const char *path = parent;
    bool found = false;

    for (size_t i = 0; i < CONTROLLER_COUNT; i++)
        if (layout->places[i].version && path_below(parent, layout->places[i].mount))
            path = path_below(parent, layout->places[i].mount);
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
            found = true;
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

double cgroup_ceiling(struct pool *pool, const struct cgroup_place *place, const char **limited_by)
{
    double least = INFINITY;

    for (const char *dir = place->dir; dir && strlen(dir) >= strlen(place->mount);
         dir = *dir ? path_parent(pool, dir) : NULL) {
        double quota = cgroup_dialect(place->version)->read_quota(pool, dir);
        if (quota < least) {
            least = quota;
            *limited_by = dir;
        }
    }
    return least;
}

const char *cgroup_granted_cpus(struct pool *pool, const struct cgroup_place *place)
{
    for (const char *dir = place->dir; dir && strlen(dir) >= strlen(place->mount);
         dir = *dir ? path_parent(pool, dir) : NULL) {
        const char *cpus =
            file_text(pool, "%s/%s", dir, cgroup_dialect(place->version)->granted_cpus_file);
        cpus = cpus ? cpus : file_text(pool, "%s/cpuset.cpus", dir);
        if (cpus && *cpus)
            return cpus;
    }
    return NULL;
}
