/* Sees the system calls that name a file, a lock or a port, by seccomp's notifications. They need
 * no root, follow every descendant, and leave the program's signals and its parent as they are. */
#include "cgbench/file.h"
#include "cgbench/footprint.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#if defined(__x86_64__)
#define OWN_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCH AUDIT_ARCH_AARCH64
#else
#define OWN_ARCH 0 /* every call is then a foreign one */
#endif

enum use {
    READS,
    WRITES,
    OPENS,
    OPENS_HOW,
    MAKES_DIR,
    FLOCKS,
    FCNTLS,
    BINDS,
    CONNECTS,
    GETS_IPC,
    HIDES
};
enum { CWD = -1 };

/* `at` is the argument with the path, address, key or descriptor, and `dir` that with the directory
 * of a relative path. A call with two paths has two rows. */
static const struct call {
    long number;
    enum use use;
    int at, dir;
} calls[] = {
#ifdef SYS_open /* arm64 has only the later forms */
    {SYS_open, OPENS, 0, CWD},
    {SYS_creat, WRITES, 0, CWD},
    {SYS_stat, READS, 0, CWD},
    {SYS_lstat, READS, 0, CWD},
    {SYS_access, READS, 0, CWD},
    {SYS_mkdir, MAKES_DIR, 0, CWD},
    {SYS_rmdir, WRITES, 0, CWD},
    {SYS_unlink, WRITES, 0, CWD},
    {SYS_mknod, WRITES, 0, CWD},
    {SYS_rename, WRITES, 0, CWD},
    {SYS_rename, WRITES, 1, CWD},
    {SYS_link, WRITES, 1, CWD},
    {SYS_symlink, WRITES, 1, CWD},
#endif
#ifdef SYS_renameat
    {SYS_renameat, WRITES, 1, 0},
    {SYS_renameat, WRITES, 3, 2},
#endif
#ifdef SYS_newfstatat
    {SYS_newfstatat, READS, 1, 0},
#endif
    {SYS_openat, OPENS, 1, 0},
    {SYS_openat2, OPENS_HOW, 1, 0},
    {SYS_statx, READS, 1, 0},
    {SYS_faccessat, READS, 1, 0},
    {SYS_faccessat2, READS, 1, 0},
    {SYS_execve, READS, 0, CWD},
    {SYS_truncate, WRITES, 0, CWD},
    {SYS_mkdirat, MAKES_DIR, 1, 0},
    {SYS_unlinkat, WRITES, 1, 0},
    {SYS_mknodat, WRITES, 1, 0},
    {SYS_renameat2, WRITES, 1, 0},
    {SYS_renameat2, WRITES, 3, 2},
    {SYS_linkat, WRITES, 3, 2},
    {SYS_symlinkat, WRITES, 2, 1},
    {SYS_utimensat, WRITES, 1, 0},
    {SYS_flock, FLOCKS, 0, CWD},
    {SYS_fcntl, FCNTLS, 0, CWD},
    {SYS_bind, BINDS, 1, CWD},
    {SYS_connect, CONNECTS, 1, CWD},
    {SYS_sendto, CONNECTS, 4, CWD},
    {SYS_shmget, GETS_IPC, 0, CWD},
    {SYS_semget, GETS_IPC, 0, CWD},
    {SYS_msgget, GETS_IPC, 0, CWD},
    {SYS_mq_open, WRITES, 0, CWD},
    {SYS_io_uring_enter, HIDES, 0, CWD},
    {SYS_chroot, HIDES, 0, CWD},
    {SYS_pivot_root, HIDES, 0, CWD},
    {SYS_setns, HIDES, 0, CWD},
};

int syscalls_watch(void)
{
    enum { HEAD = 3, CALLS = COUNT(calls) };
    struct sock_filter steps[HEAD + CALLS + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCH, 0, CALLS + 2),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [HEAD + CALLS] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)};

    for (size_t i = 0; i < CALLS; i++)
        steps[HEAD + i] = (struct sock_filter)BPF_JUMP(
            BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)calls[i].number, (uint8_t)(CALLS - i), 0);
    if (geteuid() != 0) /* the kernel asks for that; sudo then refuses to run */
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                        &(struct sock_fprog){COUNT(steps), steps});
}

/* A call that waits for us. */
struct waiting {
    struct pool *pool;
    pid_t thread;
    const __u64 *arguments;
    const char *own_dir;
    struct footprint *footprint;
};

/* Fills as much of `size` as the caller has mapped there. */
static void *fetch(const struct waiting *w, __u64 address, size_t size)
{
    char *copy = NEW(w->pool, char, size + 1);
    size_t first = MIN(size, 4096 - address % 4096); /* a part is read whole or not at all */
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the other process
    char *theirs = (char *)(uintptr_t)address;

    if (address &&
        process_vm_readv(w->thread, &(struct iovec){copy, size}, 1,
                         (struct iovec[]){{theirs, first}, {theirs + first, size - first}}, 2,
                         0) < 0 &&
        errno == EPERM)
        w->footprint->blind = "its memory cannot be read";
    return copy;
}

/* Those that every process has for itself, or that keep nothing. */
static bool is_private(const char *path)
{
    return text_has_word("/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty "
                         "/dev/ptmx /dev/stdin /dev/stdout /dev/stderr",
                         path, " ") ||
           path_below(path, "/dev/fd") || path_below(path, "/proc/self") ||
           path_below(path, "/proc/thread-self");
}

/* Without links, also where its last part is yet to be made. NULL if it names nothing to share. */
static const char *resolve(const struct waiting *w, int dir, const char *path)
{
    char real[PATH_MAX];

    if (!*path || is_private(path))
        return NULL;
    if (*path != '/')
        path = dir == AT_FDCWD ? text_format(w->pool, "/proc/%d/cwd/%s", w->thread, path)
                               : text_format(w->pool, "/proc/%d/fd/%d/%s", w->thread, dir, path);
    if (realpath(path, real))
        path = text_copy(w->pool, real);
    else if (realpath(text_format(w->pool, "%s/", path_parent(w->pool, path)), real))
        path = text_format(w->pool, "%s/%s", real[1] ? real : "", basename(path));
    else
        return NULL;
    return is_private(path) || path_below(path, w->own_dir) ? NULL : path;
}

static bool writes(const struct waiting *w, const struct call *call, const char *path)
{
    __u64 flags = w->arguments[call->at + 1];

    if (call->use == OPENS_HOW)
        flags = *(const __u64 *)fetch(w, flags, sizeof(flags));
    if (call->use == OPENS || call->use == OPENS_HOW)
        return flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC) && (flags & O_TMPFILE) != O_TMPFILE;
    return call->use == WRITES || (call->use == MAKES_DIR && access(path, F_OK) != 0);
}

static void note_path(const struct waiting *w, const struct call *call)
{
    const char *path = resolve(w, call->dir == CWD ? AT_FDCWD : (int)w->arguments[call->dir],
                               fetch(w, w->arguments[call->at], PATH_MAX));

    if (path && writes(w, call, path))
        footprint_claim(w->footprint, path);
    else if (path)
        footprint_read(w->footprint, path);
}

static void note_lock(const struct waiting *w, const struct call *call)
{
    int command = (int)w->arguments[1];
    bool is_exclusive = command & LOCK_EX;

    if (call->use == FCNTLS)
        is_exclusive =
            (command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
             command == F_OFD_SETLKW) &&
            ((const struct flock *)fetch(w, w->arguments[2], sizeof(struct flock)))->l_type ==
                F_WRLCK;
    const char *path =
        is_exclusive
            ? resolve(w, AT_FDCWD,
                      text_format(w->pool, "/proc/%d/fd/%d", w->thread, (int)w->arguments[0]))
            : NULL;

    if (path)
        footprint_claim(w->footprint, path);
}

/* A server that both use goes on working for the one that is frozen. */
static void note_address(const struct waiting *w, const struct call *call)
{
    size_t size = MIN(w->arguments[call->at + 1], sizeof(struct sockaddr_un));
    const struct sockaddr_un *local =
        memcpy(NEW(w->pool, struct sockaddr_un, 2), fetch(w, w->arguments[call->at], size), size);
    const struct sockaddr_in *inet = (const void *)local;
    const char *name = NULL;

    if ((local->sun_family == AF_INET || local->sun_family == AF_INET6) && inet->sin_port)
        name = text_format(w->pool, "port %d", ntohs(inet->sin_port));
    else if (local->sun_family == AF_UNIX && !*local->sun_path && local->sun_path[1])
        name = text_format(w->pool, "the socket @%s", local->sun_path + 1);
    else if (local->sun_family == AF_UNIX)
        name = resolve(w, AT_FDCWD, local->sun_path);
    if (name && (call->use == BINDS || *name != '/' || access(name, F_OK) == 0))
        footprint_claim(w->footprint, name);
}

static void note(const struct waiting *w, const struct call *call)
{
    if (call->use == FLOCKS || call->use == FCNTLS)
        note_lock(w, call);
    else if (call->use == BINDS || call->use == CONNECTS)
        note_address(w, call);
    else if (call->use == HIDES)
        w->footprint->blind = "it uses io_uring, or another root folder";
    else if (call->use != GETS_IPC)
        note_path(w, call);
    else if (w->arguments[0])
        footprint_claim(w->footprint,
                        text_format(w->pool, "the System V key %#x", (unsigned)w->arguments[0]));
}

void syscalls_answer(int listener, const char *own_dir, struct footprint *footprint)
{
    SCRATCH_POOL(pool);
    struct seccomp_notif request = {0};

    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0) /* its caller has just died */
        return;
    struct waiting w = {&pool, (pid_t)request.pid, request.data.args, own_dir, footprint};

    if (request.data.arch != OWN_ARCH)
        footprint->blind = "it is built for another architecture";
    else
        FOR_EACH (call, calls, COUNT(calls))
            if (call->number == request.data.nr)
                note(&w, call);
    ioctl(
        listener, SECCOMP_IOCTL_NOTIF_SEND,
        &(struct seccomp_notif_resp){.id = request.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}
