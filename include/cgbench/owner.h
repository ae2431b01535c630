/* Opening and making files with the rights of someone other than root. */
#pragma once

#include <sys/types.h>

struct owner {
    uid_t uid;
    gid_t gid;
};

#define OWNER_SELF ((struct owner){~(uid_t)0, ~(gid_t)0})

/* Returns who we were. Only file access changes: we can still signal every process. */
struct owner owner_assume(struct owner owner);
void owner_restore(const struct owner *before);
/* Until the end of the block. */
#define ACT_AS(who)                                                                                \
    __attribute__((cleanup(owner_restore), unused)) struct owner before_acting = owner_assume(who)
