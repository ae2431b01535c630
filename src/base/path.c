#include "cgbench/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_below(const char *path, const char *ancestor)
{
    size_t length = text_equal(ancestor, "/") ? 0 : strlen(ancestor);

    if (strncmp(path, ancestor, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return text_equal(path + length, "/") ? "" : path + length;
}

const char *path_parent(struct pool *pool, const char *path)
{
    const char *slash = strrchr(path, '/');
    return text_slice(pool, path, slash ? (size_t)(slash - path) : 0);
}

/* The portable archive has its own, in scripts/bundle/wrappers.c. */
const char *path_of_program(void)
{
    return "/proc/self/exe";
}

const char *path_find_program(struct pool *pool, const char *name)
{
    const char *search = getenv("PATH");
    struct strings dirs = text_split(pool, search ? search : "/usr/bin:/bin", ':');

    for (size_t i = 0; i < dirs.count; i++) {
        const char *path = text_format(pool, "%s/%s", *dirs.items[i] ? dirs.items[i] : ".", name);
        struct stat info;
        if (stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

const char *path_temporary(void)
{
    const char *dir = getenv("TMPDIR");
    return dir && *dir == '/' ? dir : "/tmp";
}

const char *path_beside(struct pool *pool, const char *file, const char *path)
{
    return *path == '/' ? path
                        : text_format(pool, "%.*s%s", (int)(basename(file) - file), file, path);
}

const char *path_real(struct pool *pool, const char *path)
{
    char real[PATH_MAX];

    return realpath(*path ? path : ".", real) ? text_copy(pool, real) : path;
}

/* Runtimes name a group ID, RUNTIME-ID.scope or POD.slice:RUNTIME:ID. conmon's is not the
 * container's. */
const char *container_id_in(const char *path)
{
    const char *name = basename(path), *id = name + strlen(name);

    while (id > name && !strchr("-:", id[-1]))
        id--;
    return strspn(id, "0123456789abcdef") == ID_DIGITS && !strstr(name, "conmon") ? id : NULL;
}
