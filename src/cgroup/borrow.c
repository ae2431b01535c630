/* Running processes on loan. Their origins are an extended attribute of the group that holds
 * them, so whoever finds the group can send them home. A line is "thread affinity directory";
 * a thread without one goes where its process, or that process's nearest ancestor, goes.
 *
 * Moves are direct writes, because libcgroup moves only one thread on v1. */
#include "internal.h"

#include <sys/xattr.h>
#include <unistd.h>

static const char *const attributes[] = {"user.cgbench.origins",
                                         "trusted.cgbench.origins"}; /* the first needs Linux 5.7 */
enum { DEEPEST_FAMILY = 64 };

/* The other run would kill a process that came home after its group there had gone. */
static bool check_unclaimed(const char *paths, pid_t pid, struct error *err)
{
    SCRATCH_POOL(pool);
    struct strings steps = text_split(&pool, paths, '/');

    FOR_EACH (step, steps.items, steps.count)
        if (nest_name_is_valid(*step))
            return error_host(err, "process %d belongs to another cgbench", pid);
    return true;
}

bool borrow_check(const struct cgroup_layout *layout, pid_t pid, struct error *err)
{
    SCRATCH_POOL(pool);
    const char *status = file_text(&pool, "/proc/%d/status", pid),
               *state = file_field(status, "State");

    if (!state || *state == 'Z' || file_field_number(status, "Tgid") != pid) {
        error_input(err, "there is no running process %d to borrow", pid);
        return error_hint(err,
                          "give the id of a process, not of a thread, as `pgrep NAME` prints it");
    }
    if (pid == 1 || pid == getpid() || process_flags(pid) & PROCESS_KERNEL_THREAD)
        return error_input(
            err, "process %d is init, a kernel thread or cgbench itself, and cannot be borrowed",
            pid);

    const char *listing = file_text(&pool, "/proc/%d/cgroup", pid),
               *path = cgroup_listed_path(&pool, listing, CONTROLLER_CPU, 2);
    if (!check_unclaimed(listing ?: "", pid, err))
        return false;
    if (layout->places[CONTROLLER_CPU].version != 2 || !path)
        return true;
    /* The innermost unit counts: a scope under user@.service is no service. */
    struct strings steps = text_split(&pool, path, '/');
    for (size_t i = steps.count; i-- > 0 && !text_ends(steps.items[i], ".scope");) {
        if (text_ends(steps.items[i], ".service")) {
            error_host(err,
                       "process %d belongs to %s; on cgroup v2 a move would take it out of that "
                       "unit and its memory limit",
                       pid, steps.items[i]);
            return error_hint(err, "start a copy with `command:`, or limit the unit with "
                                   "`systemctl set-property --runtime`");
        }
    }
    return true;
}

static const char *origin_of(struct pool *pool, const struct hierarchy *hierarchy,
                             const char *thread)
{
    const char *path = cgroup_listed_path(pool, file_text(pool, "/proc/%s/cgroup", thread),
                                          hierarchy->controller, hierarchy->place.version);
    const char *below = path ? path_below(path, hierarchy->place.root) : NULL;
    struct cpulist affinity;

    if (!below || path_below(below, "/..") ||
        !cpulist_get_affinity((int)number_or_nan(thread), &affinity))
        return NULL;
    return text_format(pool, "%s %s%s", cpulist_text(pool, &affinity), hierarchy->place.mount,
                       below);
}

static bool list_origins(struct pool *pool, const struct hierarchy *hierarchy, pid_t pid,
                         struct strings *lines, struct error *err)
{
    const char *own = origin_of(pool, hierarchy, text_format(pool, "%d", pid));
    struct strings threads = file_list(pool, text_format(pool, "/proc/%d/task", pid), true);

    if (!own)
        return error_host(err, "process %d has ended, or its group is not visible from here", pid);
    if (!check_unclaimed(own, pid, err))
        return false;
    strings_add(pool, lines, text_format(pool, "%d %s", pid, own));
    for (size_t i = 0; i < threads.count; i++) {
        const char *origin = origin_of(pool, hierarchy, threads.items[i]);
        if (origin && !text_equal(origin, own))
            strings_add(pool, lines, text_format(pool, "%s %s", threads.items[i], origin));
    }
    return true;
}

static bool write_origins(const struct hierarchy *hierarchy, const char *dir, const pid_t *pids,
                          size_t count, struct error *err)
{
    SCRATCH_POOL(pool);
    struct strings lines = {0};

    for (size_t i = 0; i < count; i++)
        if (!list_origins(&pool, hierarchy, pids[i], &lines, err))
            return false;
    const char *text = strings_join(&pool, &lines, "\n");
    for (size_t i = 0; i < COUNT(attributes); i++)
        if (setxattr(dir, attributes[i], text, strlen(text), 0) == 0)
            return true;
    return error_system(err, "cannot write down where the borrowed processes came from");
}

bool group_borrow(const struct cpu_group *group, const pid_t *pids, size_t count, struct error *err)
{
    SCRATCH_POOL(pool);

    FOR_EACH (h, group->nest->hierarchies, group->nest->count)
        if (group_uses(group, h) && !write_origins(h, group_dir(&pool, group, h), pids, count, err))
            return false;
    FOR_EACH (h, group->nest->hierarchies, group->nest->count)
        for (size_t i = 0; group_uses(group, h) && i < count; i++)
            if (!file_put(AT_FDCWD,
                          text_format(&pool, "%s/cgroup.procs", group_dir(&pool, group, h)),
                          text_format(&pool, "%d", pids[i])))
                return error_system(err, "cannot borrow process %d", pids[i]);
    return true;
}

static const char *find_origin(struct pool *pool, const char *origins, const char *thread)
{
    for (int depth = 0; depth < DEEPEST_FAMILY; depth++) {
        const char *origin = file_field(origins, thread),
                   *status = file_text(pool, "/proc/%s/status", thread);
        if (origin || !status)
            return origin;
        double process = file_field_number(status, "Tgid");
        thread = number_text(
            pool, process != number_or_nan(thread) ? process : file_field_number(status, "PPid"));
    }
    return NULL;
}

/* If the group is gone, the nearest one above that takes the thread will do. */
static bool move_near(struct pool *pool, const struct hierarchy *hierarchy, const char *to,
                      const char *thread)
{
    const char *file = hierarchy->place.version == 1 ? "tasks" : "cgroup.procs";

    for (; *to && path_below(to, hierarchy->place.mount); to = path_parent(pool, to))
        if (file_put(AT_FDCWD, text_format(pool, "%s/%s", to, file), thread) || errno == ESRCH)
            return true;
    return false;
}

static bool send_home(struct pool *pool, const struct hierarchy *hierarchy, struct owner owner,
                      const char *origins, const char *thread)
{
    const char *space = strchr(origins, ' '), *first_origin = space ? space + 1 : "";
    char *rest = text_copy(pool, find_origin(pool, origins, thread) ?: first_origin);
    struct cpulist affinity = cpulist_of(strsep(&rest, " "));
    const char *home = strsep(&rest, "\n") ?: "";
    /* The owner's rights cover files only, and we could set anyone's affinity. */
    bool may_pin =
        owner.uid == 0 || owner.uid == mark_owner(text_format(pool, "/proc/%s", thread)).uid;
    ACT_AS(owner);

    /* Without a usable origin it goes beside the nest, and stays under the limits above that. */
    if ((text_has_word(home, "..", "/") || !move_near(pool, hierarchy, home, thread)) &&
        !move_near(pool, hierarchy, text_format(pool, "%s/" LODGE_NAME, hierarchy->place.dir),
                   thread))
        return false;
    if (may_pin && hierarchy_has(hierarchy, CONTROLLER_CPUSET))
        cpulist_set_affinity((int)number_or_nan(thread), &affinity);
    return true;
}

bool borrow_return(const struct hierarchy *hierarchy, const char *dir)
{
    SCRATCH_POOL(pool);
    const char *origins = "";
    struct owner owner = mark_owner(dir);
    struct strings threads =
        group_read_ids(&pool, dir, cgroup_dialect(hierarchy->place.version)->threads_file);
    bool ok = true;

    for (size_t i = 0; i < COUNT(attributes) && !*origins; i++)
        origins = mark_read(&pool, dir, attributes[i]);
    /* On v2 each write moves a whole process, so a second pass restores every thread's affinity. */
    for (int pass = 0; pass < hierarchy->place.version; pass++)
        for (size_t i = 0; i < threads.count; i++)
            ok = send_home(&pool, hierarchy, owner, origins, threads.items[i]) && ok;
    return ok;
}
