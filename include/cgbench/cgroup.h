/* Control groups: find, create, set, read back, count, kill, remove. */
#pragma once

#include "cgbench/cpu_limits.h"
#include "cgbench/cpulist.h"
#include "cgbench/text.h"

#include <sys/types.h>

/* Finding. */

enum controller {
    CONTROLLER_CPU,
    CONTROLLER_CPUACCT,
    CONTROLLER_CPUSET,
    CONTROLLER_FREEZER /* of v1 */,
    CONTROLLER_COUNT
};

/* Where a process stands in the hierarchy of one controller. On v2, cpuacct is cpu. */
struct cgroup_place {
    int version;             /* 0: not mounted */
    const char *mount;       /* the directory of the highest visible group */
    const char *dir;         /* the directory of the process's own group */
    const char *root;        /* the kernel's name for the group at `mount` */
    const char *first_mount; /* the one that libcgroup's names are relative to */
};

struct cgroup_layout {
    struct cgroup_place places[CONTROLLER_COUNT];
};

/* `sysroot` is put before every path ("" for the real one); `pid` may be "self". */
bool cgroup_locate(struct pool *pool, const char *sysroot, const char *pid,
                   struct cgroup_layout *layout, struct error *err);
/* A process's group, from the text of /proc/PID/cgroup; NULL if it is not listed. */
const char *cgroup_listed_path(struct pool *pool, const char *listing, enum controller controller,
                               int version);
/* Replaces each own group by `parent`, where that exists. */
bool cgroup_enter_parent(struct pool *pool, const char *parent, struct cgroup_layout *layout,
                         struct error *err);
/* The groups of a process id, a cgroup's path, a unit or a container. In a hierarchy that lacks the
 * group, the nearest above it stands in. */
bool cgroup_find_target(struct pool *pool, const char *target, struct cgroup_layout *layout,
                        struct error *err);
bool cgroup_check_counting(const struct cgroup_layout *layout, struct error *err); /* CPU time */
/* Points a layout that has its mounts at the group of this path. */
bool cgroup_enter(struct pool *pool, const char *path, struct cgroup_layout *layout,
                  struct error *err);
/* The groups at or below `path` ("" for the top, which is left out) that hold processes. A
 * container is one group, whatever it has inside. */
void cgroup_list_occupied(struct pool *pool, const char *mount, const char *path,
                          struct strings *paths);

struct group_names {
    struct name_index by_id; /* of a container or a pod */
    struct strings names;
};

struct group_names group_names_read(struct pool *pool);
/* NAMESPACE/POD/CONTAINER, a container's name or short id, a unit's name, or else the path. */
const char *group_name(struct pool *pool, const struct group_names *names, const char *path);
bool group_is_of_allocation(struct pool *pool, const char *path, const char *id); /* of Nomad */
const char *cgroup_place_path(const struct cgroup_place *place,
                              const char *dir); /* from the top: "/a" */
bool cgroup_is_root(struct pool *pool,
                    const struct cgroup_place *place); /* of the host, not of a container */
/* Sets the quota, the period and the burst, which are 0 without one. False if they cannot be read.
 */
bool cgroup_read_limits(struct pool *pool, int version, const char *dir, struct cpu_limits *limits);
/* The least quota that can be read from `place->dir` up, in CPUs (INFINITY: none). `limited_by` may
 * be NULL; it gets the directory that sets it. */
double cgroup_ceiling(struct pool *pool, const struct cgroup_place *place, const char **limited_by);
/* The highest of those groups whose quota cannot be read, or NULL. With one, the ceiling is only an
 * upper bound. */
const char *cgroup_unknown_quota(struct pool *pool, const struct cgroup_place *place);
/* What new processes in the group at `place->dir` could take: of the host, and on v2 under its
 * limits. */
double cgroup_memory_room_kb(struct pool *pool, const struct cgroup_place *place);
/* The CPUs that the group at `place->dir` is granted, or NULL. */
const char *cgroup_granted_cpus(struct pool *pool, const struct cgroup_place *place);

/* v1 and v2. */

struct setting {
    enum controller controller;
    const char *file, *value;
    const char *granted_file; /* must show the same value too; or NULL */
    bool is_default;          /* a new group has it: read back, but not written */
};

enum {
    MOST_SETTINGS = 9 + MOST_OTHER_FILES
}; /* three of cpuset, five of cpu, and cgroup.subtree_control */

struct settings {
    struct setting items[MOST_SETTINGS];
    size_t count;
};

struct dialect {
    double (*read_quota)(struct pool *pool,
                         const char *dir); /* CPUs; INFINITY: none; NAN: unknown */
    const char *weight_file, *quota_file, *no_quota, *burst_file, *granted_cpus_file,
        *granted_mems_file, *threads_file;
};

const struct dialect *cgroup_dialect(int version);
/* The writes that set `limits`, in order. */
struct settings cgroup_settings(struct pool *pool, const struct cpu_limits *limits, int cpu_version,
                                int cpuset_version);

/* Where any group's counters are. A directory may be NULL. */
struct cgroup_dirs {
    int version;
    const char *cpu, *cpuacct;
};

/* The nest: the one group, in each hierarchy, under which a run makes all its others. */

struct hierarchy {
    enum controller controller; /* the first of those mounted here */
    unsigned controllers;       /* all of them, a bit each */
    struct cgroup_place place;  /* `dir` is the nest's parent */
    int lock_fd;
};

struct nest {
    struct pool *pool;
    const char *name;
    struct hierarchy hierarchies[CONTROLLER_COUNT];
    size_t count;
    const char *cpus, *mems; /* all that the parent grants */
    bool own_parent;         /* the parent is the group that we were started in */
    unsigned features;
    struct error why_not[FEATURE_COUNT];
};

/* Chooses a name and a place. Changes nothing, so that a guard can be started first. */
bool nest_prepare(struct pool *pool, const struct cgroup_layout *layout, bool own_parent,
                  struct nest *nest, struct error *err);
/* Creates and locks the nest, and finds out its features. */
bool nest_create(struct nest *nest, struct error *err);
/* Returns borrowed processes, kills all others, and removes the nest. Safe to repeat. */
bool nest_remove(struct nest *nest, struct error *err);
/* The same for everything under the nest, which stays. */
bool nest_empty(const struct nest *nest, struct error *err);
/* Removes every visible nest whose owner is dead, and lists their directories. */
bool nest_remove_stale(struct pool *pool, const struct cgroup_layout *layout,
                       struct strings *removed, struct error *err);
const struct hierarchy *nest_hierarchy(const struct nest *nest, enum controller controller);
int nest_version(const struct nest *nest, enum controller controller); /* 0: we do not have it */

void cgroup_explain_v1_partitions(struct error *err);

/* For root under systemd on v2, moves the place of the nest to the top group, where alone
 * partitions can be made. Tells whether it did. */
bool cgroup_enter_top(struct pool *pool, struct cgroup_layout *layout);
/* Under systemd on v2, runs this program again inside a delegated scope. Returns if there is no
 * need or no way. The new process gets `words` and `usable_cpus` from the two variables below. */
void cgroup_enter_scope(const struct cgroup_layout *layout, const struct strings *words,
                        const char *usable_cpus);
#define ENV_SCOPE_WORDS "CGBENCH_SCOPE_WORDS"
#define ENV_SCOPE_CPUS "CGBENCH_SCOPE_CPUS"

/* Groups. */

struct cpu_group {
    const struct nest *nest;
    const char *path; /* from the nest's parent */
    bool pinned;      /* also made in a hierarchy that has only cpuset */
    bool freezes;     /* and in one that has only the freezer */
    bool is_parent;
    struct settings settings;
};

enum group_kind { GROUP_LEAF, GROUP_PARENT, GROUP_BORROWING, GROUP_HELPER };

/* `parent` is NULL for a group directly under the nest. */
struct cpu_group group_describe(struct pool *pool, const struct nest *nest,
                                const struct cpu_group *parent, const char *name,
                                enum group_kind kind, const struct cpu_limits *limits);
/* The partition root, beside the nest, that holds the tenants with CPUs of their own. */
struct cpu_group group_describe_exclusive(struct pool *pool, const struct nest *nest,
                                          const char *cpus);
/* A new group is not to be trusted before group_check. */
bool group_create(const struct cpu_group *group, struct error *err);
/* Gives a group that exists, and has had the same kinds of settings, these values. */
bool group_update(const struct cpu_group *group, struct error *err);

/* The files of a group's settings, open for the next check. Starts zeroed. */
struct kept_files {
    struct {
        int fd, granted_fd;
    } items[MOST_SETTINGS];
    size_t count;
};

/* Reads every setting back. `kept` may be NULL. */
bool group_check(const struct cpu_group *group, struct kept_files *kept, struct error *err);
void kept_files_close(struct kept_files *kept);

/* Moves the calling process in. It must have one thread. */
bool group_join(const struct cpu_group *group, struct error *err);
/* Whether a live process is still in the group, or below it. */
bool group_holds(const struct cpu_group *group, pid_t pid);
bool process_started_before(pid_t pid, int64_t boot_ns); /* false where that is not certain */
size_t group_population(const struct cpu_group *group);
struct strings group_threads(struct pool *pool, const struct cpu_group *group); /* their ids */
/* One SIGTERM to each process. Those of `process_group`, unless it is 0, get theirs at one stroke.
 */
void group_terminate(const struct cpu_group *group, pid_t process_group);
struct cgroup_dirs group_dirs(struct pool *pool, const struct cpu_group *group);
void group_lift_quota(const struct cpu_group *group);
/* Succeeds only for a group with no process and no child; nest_empty deals with the rest. */
bool group_remove(const struct cpu_group *group);

/* The freezer of a group that `freezes`. Starts zeroed. */
struct freezer {
    const struct freezer_dialect *dialect; /* NULL until it is open */
    int control_fd, state_fd;
};

bool nest_can_freeze(const struct nest *nest);
bool freezer_open(const struct cpu_group *group, struct freezer *freezer, struct error *err);
bool freezer_freeze(const struct freezer *freezer); /* returns once every thread has stopped */
bool freezer_thaw(const struct freezer *freezer);
void freezer_close(struct freezer *freezer); /* thaws first */

/* Refuses a process that cannot be borrowed, and says why. */
bool borrow_check(const struct cgroup_layout *layout, pid_t pid, struct error *err);
/* Writes down where the processes are, then moves them with all their threads. */
bool group_borrow(const struct cpu_group *group, const pid_t *pids, size_t count,
                  struct error *err);

/* The lowest group that holds all the processes below `place`. */
const char *cgroup_sole_holder(struct pool *pool, const struct cgroup_place *place);
/* Goes down to that group if it brings a limit of its own, as Podman's does. */
bool cgroup_descend(struct pool *pool, struct cgroup_layout *layout, struct error *err);
struct strings cgroup_children(struct pool *pool, const char *dir); /* their names */
/* Lists the directories below `place` that hold processes and have a quota, or one that cannot be
 * read. Gives the CPUs that those allow in all; INFINITY if some process has none. */
double cgroup_quotas_below(struct pool *pool, const struct cgroup_place *place,
                           struct strings *limited);
