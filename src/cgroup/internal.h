#pragma once

#include "cgbench/cgroup.h"
#include "cgbench/file.h"
#include "cgbench/owner.h"
#include "cgbench/units.h"

#define NEST_PREFIX "cgbench-"
#define EXCLUSIVE_SUFFIX ".exclusive"
#define BORROWING_PREFIX "cgbench-borrowed." /* what runs in such a group is never killed */
#define LODGE_NAME "cgbench-lodge"
enum { NEST_DIGITS = 12 };
enum { GROUP_UMASK = 022 }; /* everyone can read a group's limits, and only its owner can mark it */

extern const char *const controller_names[CONTROLLER_COUNT];

static inline bool hierarchy_has(const struct hierarchy *hierarchy, enum controller controller)
{
    return hierarchy->controllers >> controller & 1;
}

/* What a v2 parent enables for its children. On a hybrid host cpu may be on v1. */
static inline const char *hierarchy_enables(const struct hierarchy *hierarchy, bool as_written)
{
    if (!hierarchy_has(hierarchy, CONTROLLER_CPUSET))
        return as_written ? "+cpu" : "cpu";
    if (!hierarchy_has(hierarchy, CONTROLLER_CPU))
        return as_written ? "+cpuset" : "cpuset";
    return as_written ? "+cpu +cpuset" : "cpu cpuset";
}

/* mounts.c */
struct mount {
    const char *root, *point, *options;
    int version; /* 0: some other file system */
};

struct mount *mounts_parse(struct pool *pool, char *mountinfo, size_t *count);

/* library.c: every call into libcgroup. Groups are named by their directories. */
bool library_start(struct error *err);
bool library_create(const struct hierarchy *hierarchy, const char *dir,
                    const struct settings *settings, struct error *err);
/* For tear-down, where the next step tells whether it helped. */
void library_set(const struct hierarchy *hierarchy, const char *dir, const char *file,
                 const char *value);
bool library_join(const struct hierarchy *hierarchy, const char *dir);
bool library_delete(const struct hierarchy *hierarchy, const char *dir);

/* lodge.c: v2's rule that a group with controllers for its children holds no process. */
bool lodge_enable(const struct nest *nest, const struct hierarchy *hierarchy, struct error *err);
/* What was switched on in a nest's parent for its sake, as "cpu cpuset". */
const char *lodge_owed(struct pool *pool, const char *nest_dir);
/* Unless another nest is still there, puts the parent back as it was. */
void lodge_release(const struct hierarchy *hierarchy, const char *owed);

/* marks.c: the extended attributes that tell a clean-up what to undo. */
/* Whose rights to use for what a directory asks. */
struct owner mark_owner(const char *dir);
/* "" if there is none, or if anyone but the directory's owner could have set it. */
const char *mark_read(struct pool *pool, const char *dir, const char *name);

/* freezer.c. On v1, SIGKILL waits until the group is thawed. */
void freezer_thaw_dir(const struct hierarchy *hierarchy, const char *dir);

/* features.c */
void features_probe(struct nest *nest);

/* remove.c */
bool nest_name_is_valid(const char *name);

/* borrow.c: false if a process stays, because no group would take it. */
bool borrow_return(const struct hierarchy *hierarchy, const char *dir);

/* locate.c */
size_t hierarchies_list(const struct cgroup_layout *layout, struct hierarchy *hierarchies);
/* group.c */
const char *group_dir(struct pool *pool, const struct cpu_group *group,
                      const struct hierarchy *hierarchy);
bool group_uses(const struct cpu_group *group, const struct hierarchy *hierarchy);

/* members.c */
struct strings group_read_ids(struct pool *pool, const char *dir, const char *file);
enum { PROCESS_EXITING = 0x4, PROCESS_KERNEL_THREAD = 0x200000 };
unsigned long process_flags(pid_t pid); /* one that is gone counts as exiting */
