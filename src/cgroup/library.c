/* Every call into libcgroup. It reports success for some writes and deletions that failed, and
 * hides the cause of others, so callers read back and this file asks the kernel for the cause. */
#include "internal.h"

#include <libcgroup.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCOPED_CGROUP __attribute__((cleanup(cgroup_free))) struct cgroup *

static void discard_log(void *context, int level, const char *format, va_list args)
{
    (void)context;
    (void)level;
    (void)format;
    (void)args;
}

bool library_start(struct error *err)
{
    static bool started;

    if (started)
        return true;
    cgroup_set_logger(discard_log, CGROUP_LOG_ERROR, NULL); /* its own prints to stdout */
    int code = cgroup_init();
    started = code == 0;
    if (started)
        return true;
    error_host(err, "libcgroup cannot start: %s", cgroup_strerror(code));
    return error_hint(
        err, "check that /proc/cgroups and every cgroup mount in /proc/mounts can be read");
}

/* libcgroup puts the controller's first mount before every name, whichever mount we work in. */
static const char *library_name(struct pool *pool, const struct hierarchy *hierarchy,
                                const char *dir)
{
    const char *below = path_below(dir, hierarchy->place.first_mount);

    if (below)
        return *below ? below + 1 : "/";
    const char *name = dir + 1;
    for (const char *c = hierarchy->place.first_mount; *c; c++)
        if (*c == '/')
            name = text_format(pool, "../%s", name);
    return name;
}

/* Always a fresh struct with one controller: a used one cuts long values, and deleting several
 * controllers at once can leave some behind. */
static struct cgroup *describe(const struct hierarchy *hierarchy, const char *dir,
                               const struct settings *settings)
{
    SCRATCH_POOL(pool);
    struct cgroup *group = cgroup_new_cgroup(library_name(&pool, hierarchy, dir));
    struct cgroup_controller *controller =
        group ? cgroup_add_controller(group, controller_names[hierarchy->controller]) : NULL;
    bool ok = controller != NULL;

    for (size_t i = 0; ok && settings && i < settings->count; i++)
        ok = cgroup_add_value_string(controller, settings->items[i].file,
                                     settings->items[i].value) == 0;
    if (!ok)
        cgroup_free(&group);
    return group;
}

/* Repeats the writes by hand: that gives errno, and takes lists too long for libcgroup. */
static bool write_directly(const char *dir, const struct settings *settings, struct error *err)
{
    SCOPED_FD fd = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

    FOR_EACH (s, settings->items, settings->count)
        if (!file_put(fd, s->file, s->value))
            return error_system(err, "the kernel refuses %s = %s", s->file, s->value);
    return true;
}

static bool write_settings(const struct hierarchy *hierarchy, const char *dir,
                           const struct settings *settings, struct error *err)
{
    if (settings->count == 0)
        return true;
    SCOPED_CGROUP group = describe(hierarchy, dir, settings);
    return (group && cgroup_modify_cgroup(group) == 0) || write_directly(dir, settings, err);
}

void library_set(const struct hierarchy *hierarchy, const char *dir, const char *file,
                 const char *value)
{
    struct settings one = {.items = {{.file = file, .value = value}}, .count = 1};
    struct error ignored;

    write_settings(hierarchy, dir, &one, &ignored);
}

bool library_create(const struct hierarchy *hierarchy, const char *dir,
                    const struct settings *settings, struct error *err)
{
    /* On v2, create would write cgroup.subtree_control in every ancestor, systemd's included. */
    SCOPED_CGROUP group = hierarchy->place.version == 1 ? describe(hierarchy, dir, settings) : NULL;
    mode_t mask = umask(GROUP_UMASK);
    bool is_set_up = group && cgroup_create_cgroup(group, 1) == 0;
    bool exists = is_set_up || mkdir(dir, 0755) == 0 || errno == EEXIST;

    umask(mask);
    if (!exists)
        return error_system(err, "cannot create %s", dir);
    return is_set_up || write_settings(hierarchy, dir, settings, err);
}

bool library_join(const struct hierarchy *hierarchy, const char *dir)
{
    SCRATCH_POOL(pool);
    SCOPED_CGROUP group = describe(hierarchy, dir, NULL);

    /* Pid 0 spares the kernel a lock that costs milliseconds. */
    return (group && cgroup_attach_task_pid(group, 0) == 0) ||
           file_put(AT_FDCWD, text_format(&pool, "%s/cgroup.procs", dir), "0");
}

bool library_delete(const struct hierarchy *hierarchy, const char *dir)
{
    SCOPED_CGROUP group = describe(hierarchy, dir, NULL);

    if (group)
        cgroup_delete_cgroup_ext(group, CGFLAG_DELETE_EMPTY_ONLY | CGFLAG_DELETE_IGNORE_MIGRATION);
    return rmdir(dir) == 0 || errno == ENOENT; /* the library calls a busy group deleted */
}
