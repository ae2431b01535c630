#include "cgbench/base.h"

#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

void fd_close(int *fd)
{
    int saved = errno;

    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

static void close_between(unsigned first, unsigned last)
{
    if (first > last || syscall(SYS_close_range, first, last, 0) == 0)
        return;
    /* Kernels before 5.9 lack close_range. */
    SCRATCH_POOL(pool);
    struct strings open_fds = file_list(&pool, "/proc/self/fd", false);
    for (size_t i = 0; i < open_fds.count; i++) {
        unsigned long fd = strtoul(open_fds.items[i], NULL, 10);
        if (fd >= first && fd <= last)
            close((int)fd);
    }
}

void fd_close_others(const int *keep, size_t count)
{
    for (int first = 3;;) {
        int next = INT_MAX;
        for (size_t i = 0; i < count; i++)
            if (keep[i] >= first && keep[i] < next)
                next = keep[i];
        close_between((unsigned)first, (unsigned)next - 1);
        if (next == INT_MAX)
            return;
        first = next + 1;
    }
}
