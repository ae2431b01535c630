/* From what a user calls a live service to its groups. */
#include "internal.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHORTEST_ID = 4, MOST_LISTED = 6 };

const char *cgroup_place_path(const struct cgroup_place *place, const char *dir)
{
    return dir[strlen(place->mount)] ? dir + strlen(place->mount) : "/";
}

bool cgroup_is_root(struct pool *pool, const struct cgroup_place *place)
{
    return text_equal(place->dir, place->mount) &&
           (access(text_format(pool, "%s/%s", place->dir,
                               place->version == 1 ? "release_agent" : "cgroup.type"),
                   F_OK) == 0) == (place->version == 1);
}

static void list_groups(struct pool *pool, const char *mount, const char *path, struct strings *all)
{
    struct strings children = file_list(pool, text_format(pool, "%s%s", mount, path), true);

    FOR_EACH (child, children.items, children.count) {
        strings_add(pool, all, text_format(pool, "%s/%s", path, *child));
        list_groups(pool, mount, all->items[all->count - 1], all);
    }
}

/* Only a runtime knows its containers' names. Gives the ids that it prints. */
static struct strings ask_runtime(struct pool *pool, const char *const *argv)
{
    posix_spawn_file_actions_t actions;
    const char *text = NULL;
    int ends[2];
    pid_t child = 0;

    if (!path_find_program(pool, argv[2]) || pipe2(ends, O_CLOEXEC) != 0)
        return (struct strings){0};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    bool runs = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (runs) {
        text = file_text(pool, "/proc/self/fd/%d", ends[0]);
        waitpid(child, NULL, 0);
    }
    close(ends[0]);
    return text_split(pool, text, '\n');
}

static struct strings list_ids(struct pool *pool, const char *name)
{
    const char *const questions[][10] = {
        {"timeout", "20", "docker", "container", "inspect", "--format={{.Id}}", "--", name},
        {"timeout", "20", "podman", "container", "inspect", "--format={{.Id}}", "--", name},
        {"timeout", "20", "crictl", "ps", "--quiet", text_format(pool, "--name=^%s$", name)}};
    struct strings ids = {0};

    for (size_t i = 0; i < COUNT(questions); i++) {
        struct strings answers = ask_runtime(pool, questions[i]);

        FOR_EACH (id, answers.items, answers.count)
            strings_add(pool, &ids, *id);
    }
    return ids;
}

static bool find_by_name(struct pool *pool, const char *mount, const char *name, const char **path,
                         struct error *err)
{
    static const char *const endings[] = {"", ".service", ".scope", ".slice"};
    struct strings all = {0}, found = {0}, ids = {0};
    struct group_names names = group_names_read(pool);

    list_groups(pool, mount, "", &all);
    FOR_EACH (group, all.items, all.count) {
        if (!text_ends(*group, "/container") &&
            text_ends(text_format(pool, "/%s", group_name(pool, &names, *group)),
                      text_format(pool, "/%s", name)))
            strings_add_once(pool, &found, *group);
        if (container_id_in(*group) && ids.count == 0) {
            ids = list_ids(pool, name);
            strings_add(pool, &ids,
                        strstr(name, "://") ? strstr(name, "://") + strlen("://") : name);
        }
        if (strlen(name) >= SHORTEST_ID && group_is_of_allocation(pool, *group, name))
            strings_add_once(pool, &found, *group);
        FOR_EACH (ending, endings, COUNT(endings))
            if (text_ends(*group, text_format(pool, "/%s%s", name, *ending)))
                strings_add_once(pool, &found, *group);
        FOR_EACH (id, ids.items, ids.count)
            if (container_id_in(*group) && strlen(*id) >= SHORTEST_ID &&
                text_starts(container_id_in(*group), *id))
                strings_add_once(pool, &found, *group);
    }
    /* A quadlet's container lies inside its unit, and may have the same name. */
    if (found.count == 1 || (found.count == 2 && container_id_in(found.items[1]) &&
                             path_below(found.items[1], found.items[0]))) {
        *path = found.items[found.count - 1];
        return true;
    }
    if (found.count == 0) {
        error_input(err, "no running container, unit or cgroup is called \"%.100s\"", name);
        return error_hint(err, "`cgbench top` lists the groups. A container's name needs access to "
                               "its runtime, and on cgroup v1 a unit needs CPUAccounting=yes");
    }
    error_input(
        err, "\"%.100s\" matches %zu groups: %s", name, found.count,
        strings_join(
            pool,
            &(struct strings){found.items, found.count < MOST_LISTED ? found.count : MOST_LISTED},
            ", "));
    return error_hint(err, "give the path of one");
}

bool cgroup_enter(struct pool *pool, const char *path, struct cgroup_layout *layout,
                  struct error *err)
{
    FOR_EACH (place, layout->places, CONTROLLER_COUNT)
        place->dir = NULL;
    if (!cgroup_enter_parent(pool, path, layout, err)) {
        error_input(err, "%.200s is no cgroup, or cannot be read", path);
        return error_hint(err, "`cgbench top` lists the groups");
    }
    FOR_EACH (place, layout->places, CONTROLLER_COUNT)
        path = place->dir ? cgroup_place_path(place, place->dir) : path;
    FOR_EACH (place, layout->places, CONTROLLER_COUNT)
        for (const char *up = path; place->version && !place->dir; up = path_parent(pool, up))
            if (!*up || access(text_format(pool, "%s%s", place->mount, up), F_OK) == 0)
                place->dir = text_format(pool, "%s%s", place->mount, text_equal(up, "/") ? "" : up);
    return true;
}

bool cgroup_find_target(struct pool *pool, const char *target, struct cgroup_layout *layout,
                        struct error *err)
{
    const struct cgroup_place *usage = &layout->places[CONTROLLER_CPUACCT];
    bool is_number = *target && !target[strspn(target, "0123456789")];

    if (is_number && file_text(pool, "/proc/%s/cgroup", target))
        return cgroup_locate(pool, "", target, layout, err);
    if (!cgroup_locate(pool, "", "self", layout, err))
        return false;
    if (!cgroup_check_counting(layout, err))
        return false;
    if (*target == '/' || find_by_name(pool, usage->mount, target, &target, err))
        return cgroup_enter(pool, target, layout, err);
    return is_number ? error_input(err, "there is no process %s", target) : false;
}

bool cgroup_descend(struct pool *pool, struct cgroup_layout *layout, struct error *err)
{
    const struct cgroup_place *cpu = &layout->places[CONTROLLER_CPU],
                              *usage = &layout->places[CONTROLLER_CPUACCT];
    struct cgroup_layout lower = *layout;
    const char *binding = NULL;

    if (!cpu->version || !usage->version || cgroup_is_root(pool, cpu))
        return true;
    const char *dir = cgroup_sole_holder(pool, cpu), *path = cgroup_place_path(cpu, dir);
    if (text_equal(dir, cpu->dir) ||
        access(text_format(pool, "%s%s", usage->mount, path), F_OK) != 0)
        return true;
    if (!cgroup_enter(pool, path, &lower, err))
        return false;
    cgroup_ceiling(pool, &lower.places[CONTROLLER_CPU], &binding);
    if (strlen(binding ?: "") > strlen(cpu->dir) ||
        !text_equal(cgroup_granted_cpus(pool, &lower.places[CONTROLLER_CPUSET]),
                    cgroup_granted_cpus(pool, &layout->places[CONTROLLER_CPUSET])))
        *layout = lower;
    return true;
}

bool cgroup_check_counting(const struct cgroup_layout *layout, struct error *err)
{
    if (layout->places[CONTROLLER_CPUACCT].version)
        return true;
    error_host(err, "no cgroup hierarchy here counts CPU time");
    return error_hint(err, "mount cgroup2, or the v1 cpuacct controller");
}
