/* Files for the workloads that make system calls on them. */
#include "crew.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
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
