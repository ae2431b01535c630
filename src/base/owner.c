#include "cgbench/owner.h"

#include <errno.h>
#include <sys/fsuid.h>

struct owner owner_assume(struct owner owner)
{
    return (struct owner){.gid = (gid_t)setfsgid(owner.gid), .uid = (uid_t)setfsuid(owner.uid)};
}

void owner_restore(const struct owner *before)
{
    int saved = errno;

    owner_assume(*before);
    errno = saved;
}
