#pragma once

#include "internal.h"

#include "watched.h"

enum { MOST_FOLLOWED = 500 };

struct followed_group {
    struct pool pool; /* holds this too */
    struct watched watched;
    const char *found_as; /* the watched group may lie below it */
    struct trace trace;   /* of this second */
    int64_t time_us, usage_us;
    bool is_gone;
};

/* With `host`, the target is a path in that layout. */
struct followed_group *followed_open(const char *target, const struct cgroup_layout *host,
                                     const struct surroundings *around, int64_t step_us,
                                     struct error *err);
/* False if the group is gone. Each sample has its true length, so a delay of ours makes no burst.
 */
bool followed_sample(struct followed_group *group);
struct observation followed_describe(struct pool *pool, const struct followed_group *group,
                                     const struct group_names *names);
void followed_close(struct followed_group *group);

/* The groups that hold processes, at or below some others. */
struct crowd {
    struct cgroup_layout host;
    struct strings tops;      /* "" is the whole host */
    struct strings unwatched; /* paths that have been recorded as such */
    int64_t step_us;
    struct followed_group *groups[MOST_FOLLOWED];
    size_t count;
};

struct strings crowd_list(struct pool *pool, const struct crowd *crowd);
/* Begins to follow those that are new, and records each. */
bool crowd_admit(struct crowd *crowd, struct folder *folder, const struct surroundings *around,
                 struct error *err);
void crowd_drop_gone(struct crowd *crowd);
bool crowd_holds(const struct crowd *crowd, const char *path);
