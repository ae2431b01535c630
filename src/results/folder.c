/* The result folder. It may belong to the user while we are root, so every file is opened relative
 * to it and no link is followed. */
#include "internal.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_PARENT "cgbench-results"
enum { LOG_FILE_BYTES = 256 << 10, LOG_TOTAL_BYTES = 64 << 20 };

static void hand_over(const struct folder *folder, int dir, const char *name)
{
    /* A file system without owners refuses, and then there is nothing to hand over. */
    if (folder->owner.uid != (uid_t)-1 && fchownat(dir, name, folder->owner.uid, folder->owner.gid,
                                                   AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) != 0)
        errno = 0;
}

bool folder_check_free(const char *path, struct error *err)
{
    static const char *const ours[] = {RECORD_FILE,    "trials.csv",  "summary.csv",
                                       "real.csv",     "user.csv",    "sys.csv",
                                       "timeline.csv", "report.html", "article.md"};
    SCRATCH_POOL(pool);
    struct stat info;

    if (!*path || (stat(path, &info) == 0 ? !S_ISDIR(info.st_mode) : errno == ENOTDIR))
        return error_input(err, "--out \"%s\" is not a folder", path);
    for (size_t i = 0; i < COUNT(ours); i++) {
        if (lstat(text_format(&pool, "%s/%s", path, ours[i]), &info) == 0) {
            error_input(err, "%s holds other results (%s)", path, ours[i]);
            return error_hint(err, "choose another --out, or go on with them by adding --resume");
        }
    }
    return true;
}

static bool make_dir(const struct folder *folder, int dir, const char *path)
{
    if (mkdirat(dir, path, 0777) != 0)
        return false;
    hand_over(folder, dir, path);
    return true;
}

static void make_path(struct pool *pool, const struct folder *folder, const char *path)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        make_dir(folder, AT_FDCWD, text_slice(pool, path, (size_t)(slash - path)));
    make_dir(folder, AT_FDCWD, path);
}

static void make_dated(struct pool *pool, struct folder *folder)
{
    char stamp[32];
    struct tm now;

    strftime(stamp, sizeof(stamp), "%Y-%m-%d_%H-%M-%S", localtime_r(&(time_t){time(NULL)}, &now));
    make_dir(folder, AT_FDCWD, DEFAULT_PARENT);
    folder->path = text_format(pool, DEFAULT_PARENT "/%s", stamp);
    for (int n = 2; !make_dir(folder, AT_FDCWD, folder->path); n++) {
        if (errno != EEXIST)
            return;
        folder->path = text_format(pool, DEFAULT_PARENT "/%s_%d", stamp, n);
    }
    const char *link = text_format(pool, "%s.link", folder->path);
    if (symlink(folder->path + sizeof(DEFAULT_PARENT), link) != 0)
        return;
    hand_over(folder, AT_FDCWD, link);
    if (rename(link, DEFAULT_PARENT "/latest") != 0)
        unlink(link);
}

static bool open_record(struct folder *folder, const struct record *resumed, struct error *err)
{
    int flags = O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC;
    struct stat info;

    folder->record_fd = openat(folder->dir_fd, RECORD_FILE, flags | (resumed ? 0 : O_EXCL), 0666);
    if (folder->record_fd < 0 || fstat(folder->record_fd, &info) != 0)
        return error_system(err, "cannot write %s/" RECORD_FILE, folder->path);
    if (flock(folder->record_fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_host(err, "another cgbench is writing to %s", folder->path);
    if (info.st_size == 0)
        hand_over(folder, folder->record_fd, "");
    if (!resumed)
        return true;
    folder->size = (off_t)resumed->whole_bytes + resumed->unended;
    return (ftruncate(folder->record_fd, (off_t)resumed->whole_bytes) == 0 &&
            (!resumed->unended || file_write_all(folder->record_fd, "\n", 1))) ||
           error_system(err, "cannot mend the end of %s/" RECORD_FILE, folder->path);
}

bool folder_open(struct pool *pool, const char *path, struct owner owner,
                 const struct record *resumed, struct folder *folder, struct error *err)
{
    *folder = (struct folder){.path = path, .owner = owner, .record_fd = -1, .logs_fd = -1};
    if (path)
        make_path(pool, folder, path);
    else
        make_dated(pool, folder);
    int cause = errno;
    folder->dir_fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->dir_fd < 0) {
        error_input(err, "cannot create the result folder %s: %s", folder->path,
                    strerror(errno == ENOENT ? cause : errno));
        return error_hint(err, "choose another place with --out");
    }
    if (!open_record(folder, resumed, err))
        return false;
    make_dir(folder, folder->dir_fd, "logs");
    folder->logs_fd =
        openat(folder->dir_fd, "logs", O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return true;
}

void folder_close(struct folder *folder)
{
    fd_close(&folder->record_fd);
    fd_close(&folder->logs_fd);
    fd_close(&folder->dir_fd);
}

/* Logs are a courtesy: a failure here must not cost the trial. */
void folder_add_log(struct folder *folder, size_t case_index, const char *tenant,
                    const char *heading, const char *data, size_t size)
{
    SCRATCH_POOL(pool);
    struct stat info;

    if (size == 0 || folder->log_bytes > LOG_TOTAL_BYTES)
        return;
    SCOPED_FD fd =
        openat(folder->logs_fd, text_format(&pool, "case%zu-%s.log", case_index + 1, tenant),
               O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    if (fd < 0 || fstat(fd, &info) != 0 || info.st_nlink != 1 || info.st_size > LOG_FILE_BYTES)
        return;
    if (info.st_size == 0)
        hand_over(folder, fd, "");
    dprintf(fd, "== %s\n", heading);
    file_write_all(fd, data, size);
    dprintf(fd, "%s%s", data[size - 1] == '\n' ? "" : "\n",
            (size_t)info.st_size + size > LOG_FILE_BYTES ? "== this log is full\n" : "");
    folder->log_bytes += size;
}

#define PARTIAL ".cgbench-partial"

FILE *folder_begin(struct folder *folder, const char *name, struct error *err)
{
    unlinkat(folder->dir_fd, PARTIAL, 0);
    int fd = openat(folder->dir_fd, PARTIAL, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

    if (file)
        hand_over(folder, fd, "");
    else
        error_system(err, "cannot write %s/%s", folder->path, name);
    return file;
}

bool folder_commit(struct folder *folder, const char *name, FILE *file, struct error *err)
{
    bool written = !ferror(file);

    if (fclose(file) == 0 && written &&
        renameat(folder->dir_fd, PARTIAL, folder->dir_fd, name) == 0)
        return true;
    error_system(err, "cannot write %s/%s", folder->path, name);
    unlinkat(folder->dir_fd, PARTIAL, 0);
    return error_hint(err, "the trials are saved: make room, then see `cgbench report %s`",
                      folder->path);
}
