/* Files and their descriptors. */
#include "cgbench/file.h"

#include <dirent.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

char *file_read(struct pool *pool, int dir, const char *path, size_t limit, size_t *size)
{
    SCOPED_FD fd = openat(dir, path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    char first[4096], *data = first;
    size_t used = 0, capacity = sizeof(first);
    SCRATCH_POOL(growth);

    if (fd < 0)
        return NULL;
    for (;;) {
        ssize_t got = read(fd, data + used, capacity - used);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return NULL;
        used += got < 0 ? 0 : (size_t)got;
        if (used > limit) {
            errno = EFBIG;
            return NULL;
        }
        if (used == capacity) {
            capacity *= 2;
            data = memcpy(NEW(&growth, char, capacity), data, used);
        }
    }
    if (size)
        *size = used;
    return text_slice(pool, data, used);
}

char *file_text(struct pool *pool, const char *format, ...)
{
    char path[PATH_MAX];
    va_list args;

    va_start(args, format);
    int length = vsnprintf(path, sizeof(path), format, args);
    va_end(args);
    /* mountinfo on a host with thousands of containers runs to megabytes. */
    char *text = length < PATH_MAX ? file_read(pool, AT_FDCWD, path, 64 << 20, NULL) : NULL;
    return text ? text_trim(text) : NULL;
}

bool file_write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t wrote = write(fd, (const char *)data + done, size - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote < 0 ? 0 : (size_t)wrote;
    }
    return true;
}

/* For a file that cannot be renamed over: the room is taken before anything is overwritten. */
static bool overwrite(const char *path, const char *data, size_t size)
{
    SCOPED_FD fd = open(path, O_WRONLY | O_CLOEXEC);

    return fd >= 0 &&
           (fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)size + 1) == 0 || errno == EOPNOTSUPP) &&
           file_write_all(fd, data, size) && ftruncate(fd, (off_t)size) == 0;
}

bool file_replace(const char *path, const char *data, size_t size)
{
    SCRATCH_POOL(pool);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    const char *target = exists ? realpath(path, NEW(&pool, char, PATH_MAX)) : path;

    if (!target || (exists && faccessat(AT_FDCWD, target, W_OK, AT_EACCESS) != 0))
        return false;
    const char *partial = text_format(&pool, "%s.%d.partial", target, getpid());
    SCOPED_FD fd = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0 && exists)
        fchmod(fd, old.st_mode & 0777);
    if (fd >= 0 && file_write_all(fd, data, size) && fsync(fd) == 0 && rename(partial, target) == 0)
        return true;
    int cause = errno;
    if (fd >= 0)
        unlink(partial);
    errno = cause;
    return exists && (cause == EACCES || cause == EPERM || cause == EBUSY) &&
           overwrite(target, data, size);
}

bool file_put(int dir, const char *path, const char *text)
{
    SCOPED_FD fd = openat(dir, path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && write(fd, text, strlen(text)) >= 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct strings file_list(struct pool *pool, const char *path, bool only_dirs)
{
    struct strings names = {0};
    DIR *dir = opendir(path);

    if (!dir)
        return names;
    for (const struct dirent *entry; (entry = readdir(dir));) {
        struct stat info;
        bool is_dir = entry->d_type == DT_DIR ||
                      (entry->d_type == DT_UNKNOWN &&
                       lstat(text_format(pool, "%s/%s", path, entry->d_name), &info) == 0 &&
                       S_ISDIR(info.st_mode));
        if ((is_dir || !only_dirs) && !text_equal(entry->d_name, ".") &&
            !text_equal(entry->d_name, ".."))
            strings_add(pool, &names, text_copy(pool, entry->d_name));
    }
    closedir(dir);
    if (names.count)
        qsort((void *)names.items, names.count, sizeof(*names.items), compare_names);
    return names;
}

const char *file_field(const char *text, const char *key)
{
    size_t length = strlen(key);

    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (strncmp(line, key, length) == 0 && line[length] && strchr(" \t:", line[length]))
            return line + length + strspn(line + length, " \t:");
    }
    return NULL;
}

double file_field_number(const char *text, const char *key)
{
    const char *value = file_field(text, key);
    return value ? strtod(value, NULL) : NAN;
}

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

static bool pass_fds(int socket, int *fds, size_t count, bool sends)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(MOST_PARKED * sizeof(int))] = {0};
    size_t size = count * sizeof(int);
    struct msghdr message = {.msg_control = control, .msg_controllen = CMSG_SPACE(size)};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);

    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), fds, size);
    if ((sends ? sendmsg(socket, &message, MSG_DONTWAIT)
               : recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC)) < 0 ||
        message.msg_flags & MSG_CTRUNC)
        return false;
    memcpy(fds, CMSG_DATA(header), size);
    return true;
}

bool fd_park(int socket, int *fds, size_t count)
{
    if (!pass_fds(socket, fds, count, true))
        return false;
    FOR_EACH (fd, fds, count)
        fd_close(fd);
    return true;
}

bool fd_fetch(int socket, int *fds, size_t count)
{
    return pass_fds(socket, fds, count, false);
}
