/* The files beside the record: logs, and those that derive from it. */
#include "internal.h"

#include <sys/stat.h>
#include <unistd.h>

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
    bool written = !ferror(file);

    if (fclose(file) == 0 && written &&
        renameat(folder->dir_fd, PARTIAL, folder->dir_fd, name) == 0)
        return true;
    error_system(err, "cannot write %s/%s", folder->path, name);
    unlinkat(folder->dir_fd, PARTIAL, 0);
    return error_hint(err, "the trials are saved: make room, then see `cgbench report %s`",
                      folder->path);
}
