/* Tear-down: kill, thaw, lift the quota, and keep killing until the group can be removed. */
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PATIENCE_NS (30 * SECOND) /* only uninterruptible sleep outlasts it */

/* Returns one of the processes signalled, or 0. */
static pid_t kill_members(const struct hierarchy *hierarchy, const char *dir)
{
    SCRATCH_POOL(pool);
    struct strings pids = group_read_ids(&pool, dir, "cgroup.procs");
    pid_t last = 0;

    /* cgroup.kill, which libcgroup lacks, wins every race with fork. */
    if (pids.count > 0 && hierarchy->place.version == 2)
        file_put(AT_FDCWD, text_format(&pool, "%s/cgroup.kill", dir), "1");
    for (size_t i = 0; i < pids.count; i++) {
        pid_t pid = (pid_t)number_or_nan(pids.items[i]);
        if (pid != getpid() && kill(pid, SIGKILL) == 0)
            last = pid;
    }
    return last;
}

/* Sets `*stranded` if a borrowed process has nowhere to go. */
static pid_t clear_out(const struct hierarchy *hierarchy, const char *dir, bool *stranded)
{
    SCRATCH_POOL(pool);
    const struct dialect *dialect = cgroup_dialect(hierarchy->place.version);
    struct strings children = file_list(&pool, dir, true);
    pid_t last = 0;

    if (strstr(dir, "/" BORROWING_PREFIX))
        *stranded = !borrow_return(hierarchy, dir) || *stranded;
    else
        last = kill_members(hierarchy, dir);
    if (last)
        freezer_thaw_dir(hierarchy, dir);
    for (size_t i = 0; i < children.count; i++) {
        pid_t pid =
            clear_out(hierarchy, text_format(&pool, "%s/%s", dir, children.items[i]), stranded);
        last = pid ? pid : last;
    }
    /* A throttled process can take seconds to die. */
    if (last && hierarchy_has(hierarchy, CONTROLLER_CPU))
        library_set(hierarchy, dir, dialect->quota_file, dialect->no_quota);
    return last;
}

static bool remove_dirs(const struct hierarchy *hierarchy, const char *dir, bool keep_top)
{
    SCRATCH_POOL(pool);
    struct strings children = file_list(&pool, dir, true);
    bool gone = true;

    for (size_t i = 0; i < children.count; i++)
        gone = remove_dirs(hierarchy, text_format(&pool, "%s/%s", dir, children.items[i]), false) &&
               gone;
    if (!gone || keep_top)
        return gone;
    /* Removal alone would give a partition's CPUs back only some time later. */
    if (hierarchy->place.version == 2 &&
        !text_equal(file_text(&pool, "%s/cpuset.cpus.partition", dir) ?: "member", "member"))
        library_set(hierarchy, dir, "cpuset.cpus.partition", "member");
    return library_delete(hierarchy, dir);
}

/* The timeout covers kernels without pidfds, and a child forked after we read the list. */
static void await_death(pid_t pid)
{
    SCOPED_FD fd = pid ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
    poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, fd < 0 ? 1 : 10);
}

static bool tree_remove(const struct hierarchy *hierarchy, const char *dir, bool keep_top,
                        struct error *err)
{
    int64_t deadline = clock_now_ns() + PATIENCE_NS;
    bool stranded = false;

    while (!remove_dirs(hierarchy, dir, keep_top)) {
        if (errno == EACCES || errno == EPERM || errno == EROFS) {
            error_system(err, "cannot remove %s", dir);
            return error_hint(err, "run `sudo cgbench clean`");
        }
        if (stranded || clock_now_ns() > deadline) {
            error_host(err, "cannot remove %s: a process in it does not go", dir);
            return error_hint(err,
                              "see cgroup.procs there, and run `cgbench clean` when it has ended");
        }
        await_death(clear_out(hierarchy, dir, &stranded));
    }
    return true;
}

/* The partition goes first: only the nest's lock speaks for it. */
static bool remove_nest_at(const struct hierarchy *hierarchy, const char *dir, bool keep_top,
                           struct error *err)
{
    SCRATCH_POOL(pool);
    const char *exclusive = text_format(&pool, "%s" EXCLUSIVE_SUFFIX, dir);
    const char *owed = keep_top ? "" : lodge_owed(&pool, dir);

    clear_out(hierarchy, dir, &(bool){false});
    bool ok = (hierarchy->place.version == 1 || tree_remove(hierarchy, exclusive, false, err)) &&
              tree_remove(hierarchy, dir, keep_top, err);
    if (ok && !keep_top && hierarchy->place.version == 2)
        lodge_release(hierarchy, owed);
    return ok;
}

/* The freezer's comes first, or the others would wait for processes that cannot die. It is the last
 * in the list. */
static size_t in_order_of_removal(const struct hierarchy *hierarchies, size_t count, size_t turn)
{
    return hierarchies[count - 1].controller == CONTROLLER_FREEZER ? (turn + count - 1) % count
                                                                   : turn;
}

static bool remove_everywhere(const struct nest *nest, bool keep_top, struct error *err)
{
    SCRATCH_POOL(pool);
    bool ok = true;

    for (size_t i = 0; i < nest->count; i++) {
        const struct hierarchy *h =
            &nest->hierarchies[in_order_of_removal(nest->hierarchies, nest->count, i)];

        ok = remove_nest_at(h, text_format(&pool, "%s/%s", h->place.dir, nest->name), keep_top,
                            err) &&
             ok;
    }
    return ok;
}

bool nest_empty(const struct nest *nest, struct error *err)
{
    return remove_everywhere(nest, true, err);
}

bool nest_remove(struct nest *nest, struct error *err)
{
    bool ok = remove_everywhere(nest, false, err);

    FOR_EACH (h, nest->hierarchies, nest->count)
        fd_close(&h->lock_fd);
    return ok;
}

static bool remove_stale_below(struct pool *pool, struct hierarchy at, struct strings *removed,
                               struct error *err)
{
    SCRATCH_POOL(scratch);
    struct strings children = file_list(&scratch, at.place.dir, true);
    bool ok = true;

    for (size_t i = 0; i < children.count; i++) {
        struct hierarchy child = at;
        child.place.dir = text_format(&scratch, "%s/%s", at.place.dir, children.items[i]);
        if (!nest_name_is_valid(children.items[i])) {
            ok = remove_stale_below(pool, child, removed, err) && ok;
            continue;
        }
        SCOPED_FD fd = open(child.place.dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) != 0)
            continue;
        if (remove_nest_at(&at, child.place.dir, false, err))
            strings_add(pool, removed, text_copy(pool, child.place.dir));
        else
            ok = false;
    }
    if (at.place.version == 2 && strings_find(&children, LODGE_NAME) != NOT_FOUND)
        lodge_release(&at, "");
    return ok;
}

bool nest_remove_stale(struct pool *pool, const struct cgroup_layout *layout,
                       struct strings *removed, struct error *err)
{
    struct hierarchy hierarchies[CONTROLLER_COUNT];
    size_t count = hierarchies_list(layout, hierarchies);
    bool ok = true;

    if (count > 0 && !library_start(err))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct hierarchy top = hierarchies[in_order_of_removal(hierarchies, count, i)];

        top.place.dir = top.place.mount;
        ok = remove_stale_below(pool, top, removed, err) && ok;
    }
    return ok;
}
