#include "internal.h"

#include <fcntl.h>

const char *group_dir(struct pool *pool, const struct cpu_group *group,
                      const struct hierarchy *hierarchy)
{
    return hierarchy ? text_format(pool, "%s/%s", hierarchy->place.dir, group->path) : NULL;
}

bool group_uses(const struct cpu_group *group, const struct hierarchy *hierarchy)
{
    return group->pinned || hierarchy->controllers != 1U << CONTROLLER_CPUSET;
}

struct strings group_read_ids(struct pool *pool, const char *dir, const char *file)
{
    struct strings ids = {0};
    char *rest = file_text(pool, "%s/%s", dir, file);

    /* A process outside our pid namespace is listed as 0, which would name ourselves. */
    for (const char *id; (id = strsep(&rest, "\n"));)
        if (number_or_nan(id) > 0)
            strings_add(pool, &ids, id);
    return ids;
}

static bool create_in(const struct cpu_group *group, const struct hierarchy *hierarchy,
                      bool is_parent, struct error *err)
{
    SCRATCH_POOL(pool);
    const char *dir = group_dir(&pool, group, hierarchy);
    struct settings own = {0};

    for (size_t i = 0; i < group->settings.count; i++)
        if (hierarchy->controllers >> group->settings.items[i].controller & 1 &&
            !group->settings.items[i].is_default)
            own.items[own.count++] = group->settings.items[i];
    if (is_parent && hierarchy->place.version == 2)
        own.items[own.count++] = (struct setting){
            .file = "cgroup.subtree_control",
            .value = hierarchy->controllers >> CONTROLLER_CPUSET & 1 ? "+cpu +cpuset" : "+cpu"};
    return library_create(hierarchy, dir, &own, err);
}

static bool create(struct pool *pool, struct cpu_group *group, struct cpu_limits limits,
                   bool is_parent, struct error *err)
{
    const struct nest *nest = group->nest;
    const struct hierarchy *cpuset = nest_hierarchy(nest, CONTROLLER_CPUSET);

    group->pinned = limits.cpuset || limits.mems;
    /* No task can join a v1 cpuset until it has CPUs and memory. */
    if (cpuset && cpuset->place.version == 1 && group_uses(group, cpuset)) {
        limits.cpuset = limits.cpuset ? limits.cpuset : nest->cpus;
        limits.mems = limits.mems ? limits.mems : nest->mems;
    }
    group->settings = cgroup_settings(pool, &limits, nest_version(nest, CONTROLLER_CPU),
                                      nest_version(nest, CONTROLLER_CPUSET));
    for (size_t i = 0; i < nest->count; i++)
        if (group_uses(group, &nest->hierarchies[i]) &&
            !create_in(group, &nest->hierarchies[i], is_parent, err))
            return false;
    return group_check(group, err);
}

bool group_create(struct pool *pool, const struct nest *nest, const struct cpu_group *parent,
                  const char *name, enum group_kind kind, const struct cpu_limits *limits,
                  struct cpu_group *group, struct error *err)
{
    /* The prefix also keeps a tenant called "tasks" from meeting the kernel's file. */
    const char *prefix = kind == GROUP_BORROWING ? BORROWING_PREFIX
                         : kind == GROUP_HELPER  ? "cgbench-own."
                                                 : "cgbench.";

    *group = (struct cpu_group){
        .nest = nest,
        .path = text_format(pool, "%s/%s%s", parent ? parent->path : nest->name, prefix, name)};
    return create(pool, group, *limits, kind == GROUP_PARENT, err);
}

bool group_create_exclusive(struct pool *pool, const struct nest *nest, const char *cpus,
                            struct cpu_group *group, struct error *err)
{
    *group = (struct cpu_group){.nest = nest,
                                .path = text_format(pool, "%s" EXCLUSIVE_SUFFIX, nest->name)};
    return create(pool, group, (struct cpu_limits){.cpuset = cpus, .partition = true}, true, err);
}

static bool check_file(const char *dir, const char *file, const char *wanted, struct error *err)
{
    SCRATCH_POOL(pool);
    const char *found = file_text(&pool, "%s/%s", dir, file);

    if (!found)
        return error_system(err, "cannot read back %s", file);
    return text_equal(found, wanted) ||
           error_host(err, "%s reads \"%s\", not \"%s\"", file, found, wanted);
}

bool group_check(const struct cpu_group *group, struct error *err)
{
    SCRATCH_POOL(pool);

    FOR_EACH (s, group->settings.items, group->settings.count) {
        const char *dir = group_dir(&pool, group, nest_hierarchy(group->nest, s->controller));
        if (!dir)
            return error_host(err, "cannot set %s: this host lacks the %s controller", s->file,
                              controller_names[s->controller]);
        if (!check_file(dir, s->file, s->value, err) ||
            (s->granted_file && !check_file(dir, s->granted_file, s->value, err)))
            return false;
    }
    return true;
}

bool group_join(const struct cpu_group *group, struct error *err)
{
    SCRATCH_POOL(pool);

    FOR_EACH (h, group->nest->hierarchies, group->nest->count) {
        const char *dir = group_dir(&pool, group, h);
        if (group_uses(group, h) && !library_join(h, dir)) {
            error_system(err, "cannot join %s", dir);
            return error_hint(
                err, "%s",
                errno == EINVAL
                    ? "a real-time task cannot: start cgbench with `chrt --other 0`"
                    : "run with sudo, or start cgbench inside the group that --parent names");
        }
    }
    return true;
}

unsigned long process_flags(pid_t pid)
{
    enum { FLAGS_FIELD = 7 }; /* counted from the end of the name */
    SCRATCH_POOL(pool);
    struct strings fields =
        text_split(&pool, strrchr(file_text(&pool, "/proc/%d/stat", pid) ?: "", ')'), ' ');

    return fields.count > FLAGS_FIELD ? strtoul(fields.items[FLAGS_FIELD], NULL, 10)
                                      : PROCESS_EXITING;
}

bool group_holds(const struct cpu_group *group, pid_t pid)
{
    SCRATCH_POOL(pool);
    const char *listing = file_text(&pool, "/proc/%d/cgroup", pid),
               *ending = text_format(&pool, "/%s", group->path);

    FOR_EACH (h, group->nest->hierarchies, group->nest->count) {
        const char *path = cgroup_listed_path(&pool, listing, h->controller, h->place.version);
        const char *at = path ? strstr(path, ending) : NULL;
        if (group_uses(group, h) && !(at && path_below(at, ending)))
            return process_flags(pid) & PROCESS_EXITING; /* v1 lists those under the top group */
    }
    return true;
}

size_t group_population(const struct cpu_group *group)
{
    SCRATCH_POOL(pool);
    return group_read_ids(&pool, group_dir(&pool, group, &group->nest->hierarchies[0]),
                          "cgroup.procs")
        .count;
}

void group_open_meter(const struct cpu_group *group, struct meter *meter)
{
    SCRATCH_POOL(pool);
    const struct nest *nest = group->nest;

    meter_open(meter, nest_version(nest, CONTROLLER_CPUACCT),
               group_dir(&pool, group, nest_hierarchy(nest, CONTROLLER_CPU)),
               group_dir(&pool, group, nest_hierarchy(nest, CONTROLLER_CPUACCT)));
}

void group_lift_quota(const struct cpu_group *group)
{
    SCRATCH_POOL(pool);
    const struct hierarchy *cpu = nest_hierarchy(group->nest, CONTROLLER_CPU);

    if (cpu) {
        const struct dialect *dialect = cgroup_dialect(cpu->place.version);
        library_set(cpu, group_dir(&pool, group, cpu), dialect->quota_file, dialect->no_quota);
    }
}

bool group_remove(const struct cpu_group *group)
{
    SCRATCH_POOL(pool);

    FOR_EACH (h, group->nest->hierarchies, group->nest->count)
        if (group_uses(group, h) && !library_delete(h, group_dir(&pool, group, h)))
            return false;
    return true;
}
