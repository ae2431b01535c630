#include "internal.h"

#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

#define SUDO_HINT                                                                                  \
    "run with sudo; in a container, /sys/fs/cgroup must be writable (docker run --privileged)"

/* Whether we may make groups with this controller at `place`; if not, the reason and the fix. */
static bool is_usable(struct pool *pool, const struct cgroup_place *place,
                      enum controller controller, struct error *err)
{
    const char *name = controller_names[controller];

    if (!place->version) {
        error_host(err, "this host has no %s controller mounted", name);
        return error_hint(err,
                          "mount cgroups, as with `sudo mount -t cgroup2 none /sys/fs/cgroup`; a "
                          "container has only the controllers that it was given");
    }
    if (faccessat(AT_FDCWD, place->dir, W_OK, AT_EACCESS) != 0) {
        error_system(err, "cannot create groups in %s", place->dir);
        return error_hint(err, SUDO_HINT);
    }
    if (place->version == 1 || text_has_word(file_text(pool, "%s/cgroup.controllers", place->dir),
                                             controller == CONTROLLER_CPUSET ? name : "cpu", " "))
        return true;
    if (geteuid() == 0) {
        error_host(err, "the %s controller is not enabled for %s", name, place->dir);
        return error_hint(
            err, "write +%s to cgroup.subtree_control in the groups above it, or pass --parent /",
            name);
    }
    error_host(err, "the %s controller is not delegated to your user", name);
    return error_hint(
        err,
        "run with sudo%s, or add `Delegate=cpu cpuset` with `sudo systemctl edit user@.service`",
        controller == CONTROLLER_CPUSET ? ", or use --mode share,quota" : "");
}

bool nest_prepare(struct pool *pool, const struct cgroup_layout *layout, bool own_parent,
                  struct nest *nest, struct error *err)
{
    struct cgroup_layout usable = *layout;
    struct error reasons[CONTROLLER_COUNT] = {0};
    uint64_t id = 0;

    *nest = (struct nest){.pool = pool, .own_parent = own_parent};
    for (enum controller c = 0; c < CONTROLLER_COUNT; c++) {
        struct cgroup_place *place = &usable.places[c];
        /* Started from a shell that another cgbench has lodged, we belong to the group above. */
        if (place->version == 2 && text_ends(place->dir, "/" LODGE_NAME))
            place->dir = path_parent(pool, place->dir);
        if (!is_usable(pool, place, c, &reasons[c]))
            place->version = 0;
    }
    if (!usable.places[CONTROLLER_CPUACCT].version) {
        *err = reasons[usable.places[CONTROLLER_CPU].version ? CONTROLLER_CPUACCT : CONTROLLER_CPU];
        return false;
    }
    for (unsigned bit = 0; bit < FEATURE_COUNT; bit++) {
        bool pins = 1U << bit & (FEATURE_CPUSET | FEATURE_PARTITION);
        nest->why_not[bit] = reasons[pins ? CONTROLLER_CPUSET : CONTROLLER_CPU];
    }

    nest->count = hierarchies_list(&usable, nest->hierarchies);
    if (getrandom(&id, sizeof(id), 0) < 0)
        return error_system(err, "cannot choose a name for the groups");
    nest->name = text_format(pool, NEST_PREFIX "%0*llx", NEST_DIGITS,
                             (unsigned long long)(id >> (64 - 4 * NEST_DIGITS)));
    return library_start(err);
}

/* The lock on the directory is what marks its owner as alive. A cleaner may take the directory
 * before we lock it; then we make it again. */
static bool create_locked(struct hierarchy *hierarchy, const char *dir, struct error *err)
{
    for (int attempt = 0; attempt < 10; attempt++) {
        if (!library_create(hierarchy, dir, &(struct settings){0}, err))
            return error_hint(err, SUDO_HINT);
        hierarchy->lock_fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (hierarchy->lock_fd >= 0 && flock(hierarchy->lock_fd, LOCK_EX) == 0 &&
            faccessat(hierarchy->lock_fd, "cgroup.procs", F_OK, 0) == 0)
            return true;
        fd_close(&hierarchy->lock_fd);
    }
    return error_system(err, "cannot lock %s", dir);
}

static bool open_up(struct nest *nest, const struct hierarchy *hierarchy, const char *dir,
                    struct error *err)
{
    const struct dialect *dialect = cgroup_dialect(hierarchy->place.version);
    bool has_cpuset = hierarchy_has(hierarchy, CONTROLLER_CPUSET);

    if (hierarchy->place.version == 2 && !lodge_enable(nest, hierarchy, err))
        return false;
    if (has_cpuset) {
        nest->cpus =
            file_text(nest->pool, "%s/%s", hierarchy->place.dir, dialect->granted_cpus_file);
        nest->mems =
            file_text(nest->pool, "%s/%s", hierarchy->place.dir, dialect->granted_mems_file);
        if (!nest->cpus || !nest->mems)
            return error_system(err, "cannot read the cpuset of %s", hierarchy->place.dir);
    }
    if (!has_cpuset || hierarchy->place.version == 2)
        return true;
    struct settings all = cgroup_settings(
        nest->pool, &(struct cpu_limits){.cpuset = nest->cpus, .mems = nest->mems}, 1, 1);
    /* New groups then start with their parent's CPUs and nodes, which spares a trial those
     * writes. */
    all.items[all.count++] = (struct setting){.file = "cgroup.clone_children", .value = "1"};
    return library_create(hierarchy, dir, &all, err);
}

bool nest_create(struct nest *nest, struct error *err)
{
    FOR_EACH (h, nest->hierarchies, nest->count) {
        const char *dir = text_format(nest->pool, "%s/%s", h->place.dir, nest->name);
        if (!create_locked(h, dir, err) || !open_up(nest, h, dir, err))
            return false;
    }
    features_probe(nest);
    return true;
}
