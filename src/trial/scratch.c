/* A run's private folder, for $CGBENCH_METRICS. Like a nest, it is owned through an flock. */
#include "internal.h"

#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "cgbench-scratch-"

const char *scratch_choose(struct pool *pool)
{
    uint64_t id = 0;
    return getrandom(&id, sizeof(id), 0) < 0
               ? NULL
               : text_format(pool, "%s/" PREFIX "%016llx", path_temporary(),
                             (unsigned long long)id);
}

bool scratch_create(struct bench *bench, struct error *err)
{
    struct stat info = {0};

    /* Others may pass through to the one file that is theirs, and can neither list nor add any. */
    while (info.st_nlink == 0) {
        fd_close(&bench->scratch_fd);
        if (!bench->scratch || mkdir(bench->scratch, 0700) != 0) {
            error_system(err, "cannot create a scratch folder in %s", path_temporary());
            return error_hint(err, "set TMPDIR to a folder that you can write to");
        }
        bench->scratch_fd = open(bench->scratch, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (bench->scratch_fd < 0 &&
            errno == ENOENT) /* a cleaner took it before we could lock it */
            continue;
        if (bench->scratch_fd < 0)
            return error_system(err, "cannot open %s", bench->scratch);
        flock(bench->scratch_fd, LOCK_EX);
        fstat(bench->scratch_fd, &info);
    }
    return fchmod(bench->scratch_fd, 0711) == 0 ||
           error_system(err, "cannot prepare %s", bench->scratch);
}

bool scratch_make_file(const struct bench *bench, const char *name, int flags, struct error *err)
{
    const struct account *account = &bench->request.account;
    SCOPED_FD fd =
        openat(bench->scratch_fd, name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC | flags, 0600);

    return (fd >= 0 && (!account->differs || fchown(fd, account->uid, account->gid) == 0)) ||
           error_system(err, "cannot create a file in %s", bench->scratch);
}

static bool remove_opened(int fd, const char *path)
{
    SCRATCH_POOL(pool);
    struct strings names = file_list(&pool, text_format(&pool, "/proc/self/fd/%d", fd), false);

    for (size_t i = 0; i < names.count; i++)
        if (unlinkat(fd, names.items[i], 0) != 0)
            unlinkat(fd, names.items[i], AT_REMOVEDIR);
    return rmdir(path) == 0;
}

void scratch_remove(const char *path)
{
    SCOPED_FD fd = path ? open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (fd >= 0)
        remove_opened(fd, path);
}

void scratch_remove_stale(struct pool *pool, struct strings *removed)
{
    SCRATCH_POOL(listing);
    struct strings names = file_list(&listing, path_temporary(), true);

    for (size_t i = 0; i < names.count; i++) {
        if (!text_starts(names.items[i], PREFIX))
            continue;
        const char *path = text_format(pool, "%s/%s", path_temporary(), names.items[i]);
        SCOPED_FD fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        struct stat info;
        if (fd >= 0 && fstat(fd, &info) == 0 && info.st_uid == geteuid() &&
            flock(fd, LOCK_EX | LOCK_NB) == 0 && remove_opened(fd, path))
            strings_add(pool, removed, path);
    }
}
