/* Whoever can write a directory can set its attributes, and root's clean-up visits every user's
 * groups. So a mark speaks only for the directory's owner. */
#include "internal.h"

#include <sys/stat.h>
#include <sys/xattr.h>

enum { NOBODY = 65534 };

struct owner mark_owner(const char *dir)
{
    struct stat info;
    return stat(dir, &info) == 0 ? (struct owner){info.st_uid, info.st_gid}
                                 : (struct owner){NOBODY, NOBODY};
}

const char *mark_read(struct pool *pool, const char *dir, const char *name)
{
    struct stat info;

    if (stat(dir, &info) != 0 || info.st_mode & (S_IWGRP | S_IWOTH))
        return "";
    ssize_t size = getxattr(dir, name, NULL, 0);
    if (size <= 0)
        return "";
    char *text = NEW(pool, char, (size_t)size + 1);
    return getxattr(dir, name, text, (size_t)size) > 0 ? text : "";
}
