/* Files for the workloads that make system calls on them. */
#include "crew.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int nameless_file(const char *content)
{
    SCRATCH_POOL(pool);
    const char *dir = path_temporary();
    int fd = open(dir, O_TMPFILE | O_RDWR | O_NONBLOCK, 0600);

    if (fd < 0) { /* not every file system has O_TMPFILE */
        char *path = text_format(&pool, "%s/cgbench-workload-XXXXXX", dir);

        fd = mkostemp(path, O_NONBLOCK);
        if (fd >= 0)
            unlink(path);
    }
    if (fd >= 0 && !file_write_all(fd, content, strlen(content)))
        fd_close(&fd);
    return fd;
}

void descriptors_allow_all(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

const char *helper_find(struct pool *pool, const char *name)
{
    /* Beside the program in a build folder, or where it is installed. */
    static const char *const places[] = {".", CGBENCH_LIBEXEC_FROM_BIN};
    char self[PATH_MAX] = "";
    const char *slash = realpath(path_of_program(), self) ? strrchr(self, '/') : NULL;

    if (!slash)
        return NULL;
    FOR_EACH (place, places, COUNT(places)) {
        const char *path = text_format(pool, "%.*s/%s/%s", (int)(slash - self), self, *place, name);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

void harness_tell(void)
{
    double fd = number_or_nan(getenv(ENV_READY_FD));

    if (fd > 2 && fd < 1e6)
        file_write_all((int)fd, "r", 1);
}

const char workload_file_content[] = "cgbench contend made this file, and it can be deleted.\n";

void workload_remove_file(const char *path)
{
    SCRATCH_POOL(pool);
    struct stat info;
    size_t size = 0;

    if (lstat(path, &info) == 0 && S_ISREG(info.st_mode) &&
        text_starts(workload_file_content,
                    file_read(&pool, AT_FDCWD, path, strlen(workload_file_content), &size)
                        ?: "other"))
        unlink(path);
}
