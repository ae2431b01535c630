/* A group and its settings. */
#include "internal.h"

const char *group_dir(struct pool *pool, const struct cpu_group *group,
                      const struct hierarchy *hierarchy)
{
    return hierarchy ? text_format(pool, "%s/%s", hierarchy->place.dir, group->path) : NULL;
}

bool group_uses(const struct cpu_group *group, const struct hierarchy *hierarchy)
{
    if (hierarchy->controllers == 1U << CONTROLLER_FREEZER)
        return group->freezes;
    return group->pinned || hierarchy->controllers != 1U << CONTROLLER_CPUSET;
}

static bool create_in(const struct cpu_group *group, const struct hierarchy *hierarchy,
                      struct error *err)
{
    SCRATCH_POOL(pool);
    struct settings writes = {0};

    FOR_EACH (s, group->settings.items, group->settings.count)
        if (hierarchy_has(hierarchy, s->controller) && !s->is_default)
            writes.items[writes.count++] = *s;
    if (group->is_parent && hierarchy->place.version == 2)
        writes.items[writes.count++] = (struct setting){
            .file = "cgroup.subtree_control", .value = hierarchy_enables(hierarchy, true)};
    return library_create(hierarchy, group_dir(&pool, group, hierarchy), &writes, err);
}

static void settle(struct pool *pool, struct cpu_group *group, struct cpu_limits limits)
{
    const struct nest *nest = group->nest;
    const struct hierarchy *cpuset = nest_hierarchy(nest, CONTROLLER_CPUSET);

    group->pinned = limits.cpuset || limits.mems || cpu_limits_has_cpuset_file(&limits);
    /* No task can join a v1 cpuset until it has CPUs and memory. */
    if (cpuset && cpuset->place.version == 1 && group_uses(group, cpuset)) {
        limits.cpuset = limits.cpuset ?: nest->cpus;
        limits.mems = limits.mems ?: nest->mems;
    }
    group->settings = cgroup_settings(pool, &limits, nest_version(nest, CONTROLLER_CPU),
                                      nest_version(nest, CONTROLLER_CPUSET));
}

/* A v1 group directly under the nest starts with the nest's cpuset. */
static void mark_inherited(struct cpu_group *group)
{
    FOR_EACH (s, group->settings.items, group->settings.count)
        if (text_has_word("cpuset.cpus cpuset.mems", s->file, " "))
            s->is_default =
                text_equal(s->value, text_equal(s->file, "cpuset.cpus") ? group->nest->cpus
                                                                        : group->nest->mems);
}

struct cpu_group group_describe(struct pool *pool, const struct nest *nest,
                                const struct cpu_group *parent, const char *name,
                                enum group_kind kind, const struct cpu_limits *limits)
{
    /* The prefix also keeps a tenant called "tasks" from meeting the kernel's file. */
    static const char *const prefixes[] = {[GROUP_LEAF] = "cgbench.",
                                           [GROUP_PARENT] = "cgbench.",
                                           [GROUP_BORROWING] = BORROWING_PREFIX,
                                           [GROUP_HELPER] = "cgbench-own."};
    struct cpu_group group = {
        .nest = nest,
        .path =
            text_format(pool, "%s/%s%s", parent ? parent->path : nest->name, prefixes[kind], name),
        .is_parent = kind == GROUP_PARENT};

    settle(pool, &group, *limits);
    if (!parent && nest_version(nest, CONTROLLER_CPUSET) == 1)
        mark_inherited(&group);
    return group;
}

struct cpu_group group_describe_exclusive(struct pool *pool, const struct nest *nest,
                                          const char *cpus)
{
    struct cpu_group group = {.nest = nest,
                              .path = text_format(pool, "%s" EXCLUSIVE_SUFFIX, nest->name),
                              .is_parent = true};

    settle(pool, &group, (struct cpu_limits){.cpuset = cpus, .partition = true});
    return group;
}

bool group_create(const struct cpu_group *group, struct error *err)
{
    FOR_EACH (h, group->nest->hierarchies, group->nest->count)
        if (group_uses(group, h) && !create_in(group, h, err))
            return false;
    return true;
}

bool group_update(const struct cpu_group *group, struct error *err)
{
    SCRATCH_POOL(pool);
    const struct hierarchy *cpu = nest_hierarchy(group->nest, CONTROLLER_CPU);
    struct cpu_group whole = *group;

    FOR_EACH (s, whole.settings.items, whole.settings.count) {
        s->is_default = false;
        if (cpu && text_equal(s->file, cgroup_dialect(cpu->place.version)
                                           ->burst_file)) /* it may be above the new quota */
            library_set(cpu, group_dir(&pool, group, cpu), s->file, "0");
    }
    return group_create(&whole, err);
}

struct cgroup_dirs group_dirs(struct pool *pool, const struct cpu_group *group)
{
    const struct nest *nest = group->nest;

    return (struct cgroup_dirs){nest_version(nest, CONTROLLER_CPUACCT),
                                group_dir(pool, group, nest_hierarchy(nest, CONTROLLER_CPU)),
                                group_dir(pool, group, nest_hierarchy(nest, CONTROLLER_CPUACCT))};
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
