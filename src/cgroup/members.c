/* The processes in a group. */
#include "internal.h"

#include <signal.h>
#include <unistd.h>

struct strings group_read_ids(struct pool *pool, const char *dir, const char *file)
{
    struct strings ids = {0};
    char *rest = file_text(pool, "%s/%s", dir, file);

    /* A process outside our pid namespace is listed as 0, which would name ourselves. */
    for (const char *id; (id = strsep(&rest, "\n"));)
        if (number_or_nan(id) > 0)
            strings_add(pool, &ids, id);
    return ids;
}

bool group_join(const struct cpu_group *group, struct error *err)
{
    SCRATCH_POOL(pool);

    FOR_EACH (h, group->nest->hierarchies, group->nest->count) {
        const char *dir = group_dir(&pool, group, h);
        if (group_uses(group, h) && !library_join(h, dir)) {
            error_system(err, "cannot join %s", dir);
            return error_hint(
                err, "%s",
                errno == EINVAL
                    ? "a real-time task cannot: start cgbench with `chrt --other 0`"
                    : "run with sudo, or start cgbench inside the group that --parent names");
        }
    }
    return true;
}

enum stat_field { STAT_FLAGS = 7, STAT_START_TICKS = 20 }; /* counted from the end of the name */

static unsigned long read_stat(pid_t pid, enum stat_field field, unsigned long if_gone)
{
    SCRATCH_POOL(pool);
    struct strings fields =
        text_split(&pool, strrchr(file_text(&pool, "/proc/%d/stat", pid) ?: "", ')'), ' ');

    return fields.count > field ? strtoul(fields.items[field], NULL, 10) : if_gone;
}

unsigned long process_flags(pid_t pid)
{
    return read_stat(pid, STAT_FLAGS, PROCESS_EXITING);
}

bool process_started_before(pid_t pid, int64_t boot_ns)
{
    unsigned long ticks = (unsigned long)(boot_ns / (SECOND / sysconf(_SC_CLK_TCK)));

    return read_stat(pid, STAT_START_TICKS, ticks) < ticks;
}

bool group_holds(const struct cpu_group *group, pid_t pid)
{
    SCRATCH_POOL(pool);
    const char *listing = file_text(&pool, "/proc/%d/cgroup", pid),
               *ending = text_format(&pool, "/%s", group->path);

    FOR_EACH (h, group->nest->hierarchies, group->nest->count) {
        const char *path = cgroup_listed_path(&pool, listing, h->controller, h->place.version);
        const char *at = path ? strstr(path, ending) : NULL;
        if (group_uses(group, h) && !(at && path_below(at, ending)))
            return process_flags(pid) & PROCESS_EXITING; /* v1 lists those under the top group */
    }
    return true;
}

size_t group_population(const struct cpu_group *group)
{
    SCRATCH_POOL(pool);
    return group_read_ids(&pool, group_dir(&pool, group, &group->nest->hierarchies[0]),
                          "cgroup.procs")
        .count;
}

struct strings group_threads(struct pool *pool, const struct cpu_group *group)
{
    const struct hierarchy *h = &group->nest->hierarchies[0];

    return group_read_ids(pool, group_dir(pool, group, h),
                          cgroup_dialect(h->place.version)->threads_file);
}

void group_terminate(const struct cpu_group *group, pid_t process_group)
{
    SCRATCH_POOL(pool);
    struct strings ids = group_read_ids(
        &pool, group_dir(&pool, group, &group->nest->hierarchies[0]), "cgroup.procs");

    FOR_EACH (id, ids.items, ids.count) {
        pid_t pid = (pid_t)number_or_nan(*id);
        if (getpgid(pid) != process_group)
            kill(pid, SIGTERM);
    }
    if (process_group)
        kill(-process_group, SIGTERM);
}
