/* The result folder: the lock on its record, and the files beside it. Whatever is opened or made
 * here is so with the owner's rights, and no link inside the folder is followed. */
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_PARENT "cgbench-results"
#define LATEST DEFAULT_PARENT "/latest"
#define WARN(folder, ...)                                                                          \
    strings_add_once(&(folder)->pool, &(folder)->warnings,                                         \
                     text_format(&(folder)->pool, __VA_ARGS__))

struct folder folder_describe(const char *path, struct owner owner)
{
    return (struct folder){.path = path,
                           .owner = owner,
                           .pool.unforked = true,
                           .dir_fd = -1,
                           .record_fd = -1,
                           .logs_fd = -1};
}

bool folder_check_free(const struct folder *folder, struct error *err)
{
    static const char *const ours[] = {RECORD_FILE,   "trials.csv", "summary.csv",   "real.csv",
                                       "user.csv",    "sys.csv",    "timeline.csv",  "profile.csv",
                                       "report.html", "article.md", "contrasts.csv", "chart-1.svg",
                                       BASELINE_FILE, TABLES_FOLDER};
    SCRATCH_POOL(pool);
    const char *path = folder->path;
    struct stat info;

    if (!path)
        return true;
    if (!*path || (stat(path, &info) == 0 ? !S_ISDIR(info.st_mode) : errno == ENOTDIR))
        return error_input(err, "--out \"%s\" is not a folder", path);
    for (size_t i = 0; i < COUNT(ours); i++) {
        if (lstat(text_format(&pool, "%s/%s", path, ours[i]), &info) == 0) {
            error_input(err, "%s holds other results (%s)", path, ours[i]);
            return error_hint(err, "choose another --out%s",
                              i ? "" : ", or go on with them by adding --resume");
        }
    }
    return true;
}

static bool refuse_place(const struct folder *folder, struct error *err)
{
    bool lacks_rights = errno == EACCES && folder->owner.uid != OWNER_SELF.uid;

    error_input(err, "cannot write to the result folder %s: %s", folder->path, strerror(errno));
    if (lacks_rights)
        error_hint(err,
                   "results are written as user %u: choose a place of that user's with "
                   "--out, or add --user root",
                   folder->owner.uid);
    else
        error_hint(err, "choose another place with --out");
    return false;
}

static bool lock_record(struct folder *folder, int flags, bool wait, struct error *err)
{
    folder->dir_fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->dir_fd < 0)
        return refuse_place(folder, err);
    folder->record_fd = openat(folder->dir_fd, RECORD_FILE,
                               flags | O_RDWR | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (folder->record_fd < 0)
        return refuse_place(folder, err);
    if (flock(folder->record_fd, wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    error_host(err, "another cgbench is writing to %s", folder->path);
    return error_hint(err, "add --wait to go on after it");
}

/* From its first byte. Gives NULL and sets errno on failure. */
FILE *folder_stream_record(const struct folder *folder)
{
    int fd = lseek(folder->record_fd, 0, SEEK_SET) == 0 ? dup(folder->record_fd) : -1;
    FILE *in = fd < 0 ? NULL : fdopen(fd, "r");

    if (!in)
        fd_close(&fd);
    return in;
}

bool folder_reopen(struct folder *folder, bool wait, struct error *err)
{
    ACT_AS(folder->owner);
    const char *file = text_format(&folder->pool, "%s/" RECORD_FILE, folder->path);
    struct record *record = &folder->record;
    struct stat info;

    if (stat(file, &info) != 0)
        return folder_check_free(folder, err);
    if (!lock_record(folder, 0, wait, err))
        return false;
    FILE *in = folder_stream_record(folder);
    if (!in)
        return error_system(err, "cannot read %s", file);
    bool ok = record_read(&folder->pool, in, file, record, err);
    bool is_empty = ftell(in) == 0;
    fclose(in);
    record->path = folder->path;
    /* A run that was killed while it wrote line 1 starts afresh. */
    return ok || is_empty || (record->torn && record->whole_bytes == 0);
}

static bool make_path(const char *path)
{
    SCRATCH_POOL(pool);
    const char *end = path;

    do {
        end = strchrnul(end + 1, '/');
        if (mkdir(text_slice(&pool, path, (size_t)(end - path)), 0777) != 0 && errno != EEXIST)
            return false;
    } while (*end);
    return true;
}

static void link_latest(struct folder *folder)
{
    const char *link = text_format(&folder->pool, "%s.link", folder->path);
    struct stat info;

    if (lstat(LATEST, &info) == 0 && !S_ISLNK(info.st_mode)) {
        WARN(folder, LATEST " is no link, so it was left alone and is not this run; rename it");
    } else if (symlink(folder->path + sizeof(DEFAULT_PARENT), link) != 0 ||
               rename(link, LATEST) != 0) {
        WARN(folder, LATEST " could not be linked to this run: %s", strerror(errno));
        unlink(link);
    }
}

static bool make_dated(struct folder *folder)
{
    char stamp[32];
    struct tm now;

    strftime(stamp, sizeof(stamp), "%Y-%m-%d_%H-%M-%S", localtime_r(&(time_t){time(NULL)}, &now));
    folder->path = text_format(&folder->pool, DEFAULT_PARENT "/%s", stamp);
    if (!make_path(DEFAULT_PARENT))
        return false;
    for (int n = 2; mkdir(folder->path, 0777) != 0; n++) {
        if (errno != EEXIST)
            return false;
        folder->path = text_format(&folder->pool, DEFAULT_PARENT "/%s_%d", stamp, n);
    }
    link_latest(folder);
    return true;
}

bool folder_create(struct folder *folder, struct error *err)
{
    ACT_AS(folder->owner);

    if (folder->record_fd < 0) {
        if (!(folder->path ? make_path(folder->path) : make_dated(folder)))
            return refuse_place(folder, err);
        if (!lock_record(folder, O_CREAT | O_EXCL, false, err))
            return false;
    }
    folder->record.path = folder->path;
    mkdirat(folder->dir_fd, "logs", 0777);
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

static bool is_at(int fd, int dir, const char *path)
{
    struct stat held, named;
    return fstat(fd, &held) == 0 && fstatat(dir, path, &named, 0) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

/* A deleted file lives on while we hold it. It goes back where it was, unless that is taken. */
static bool rescue(struct folder *folder, struct error *err)
{
    SCOPED_FD lost = dup(folder->record_fd);
    off_t size = (off_t)folder->record.whole_bytes;

    folder_close(folder);
    if (!folder_check_free(folder, err))
        folder->path = NULL;
    if (!folder_create(folder, err))
        return error_prefix(err, "the record was deleted");
    fcntl(folder->record_fd, F_SETFL, 0); /* sendfile does not append */
    for (off_t at = 0; at < size;)
        if (sendfile(folder->record_fd, lost, &at, (size_t)(size - at)) <= 0)
            return error_system(err, "the record was deleted, and cannot be saved in %s",
                                folder->path);
    fcntl(folder->record_fd, F_SETFL, O_APPEND);
    WARN(folder, "the record was deleted or replaced in mid-run; every trial is saved again in %s",
         folder->path);
    return true;
}

bool folder_follow(struct folder *folder, struct error *err)
{
    SCRATCH_POOL(pool);
    char now[PATH_MAX];

    if (!is_at(folder->record_fd, folder->dir_fd, RECORD_FILE))
        return rescue(folder, err);
    if (!is_at(folder->dir_fd, AT_FDCWD, folder->path) &&
        realpath(text_format(&pool, "/proc/self/fd/%d", folder->dir_fd), now)) {
        WARN(folder, "the result folder %s is now %s", folder->path, now);
        folder->record.path = folder->path = text_copy(&folder->pool, now);
    }
    return true;
}

#define PARTIAL ".cgbench-partial"
enum { LOG_FILE_BYTES = 256 << 10, LOG_TOTAL_BYTES = 64 << 20 };

/* Logs are a courtesy: a failure here must not cost the trial. */
void folder_add_log(struct folder *folder, size_t case_index, const char *tenant,
                    const char *heading, const char *data, size_t size)
{
    SCRATCH_POOL(pool);
    ACT_AS(folder->owner);
    struct stat info;

    if (size == 0 || folder->log_bytes > LOG_TOTAL_BYTES)
        return;
    SCOPED_FD fd =
        openat(folder->logs_fd, text_format(&pool, "case%zu-%s.log", case_index + 1, tenant),
               O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    if (fd < 0 || fstat(fd, &info) != 0 || info.st_nlink != 1 || info.st_size > LOG_FILE_BYTES)
        return;
    if (folder->record.concealment.secrets.count) { /* a server may log those that it is sent */
        char *text = text_slice(&pool, data, size);

        for (size_t i = 0; i < size; i++)
            text[i] = (char)(text[i] ?: ' ');
        data = secrets_hide(&pool, &folder->record.concealment.secrets, text);
        size = strlen(data);
    }
    dprintf(fd, "== %s\n", heading);
    file_write_all(fd, data, size);
    dprintf(fd, "%s%s", data[size - 1] == '\n' ? "" : "\n",
            (size_t)info.st_size + size > LOG_FILE_BYTES ? "== this log is full\n" : "");
    folder->log_bytes += size;
}

FILE *folder_begin(struct folder *folder, const char *name, struct error *err)
{
    ACT_AS(folder->owner);

    unlinkat(folder->dir_fd, PARTIAL, 0);
    int fd = openat(folder->dir_fd, PARTIAL, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file)
        error_system(err, "cannot write %s/%s", folder->path, name);
    return file;
}

bool folder_commit(struct folder *folder, const char *name, FILE *file, struct error *err)
{
    ACT_AS(folder->owner);
    bool written = !ferror(file), is_table = text_starts(name, TABLES_FOLDER "/");

    if (is_table)
        mkdirat(folder->dir_fd, TABLES_FOLDER, 0777);
    SCOPED_FD into = openat(folder->dir_fd, is_table ? TABLES_FOLDER : ".",
                            O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

    if (fclose(file) == 0 && written && into >= 0 &&
        renameat(folder->dir_fd, PARTIAL, into, basename(name)) == 0)
        return true;
    error_system(err, "cannot write %s/%s", folder->path, name);
    unlinkat(folder->dir_fd, PARTIAL, 0);
    return error_hint(err, "the record is saved: make room, then see `cgbench report %s`",
                      folder->path);
}
