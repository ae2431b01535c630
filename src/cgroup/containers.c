/* What people call a group. It reads the files that the runtimes keep, and asks no daemon. */
#include "internal.h"

#include <jansson.h>
#include <string.h>

enum { UID_LENGTH = 32 };

static void add_name(struct pool *pool, struct group_names *names, const char *id, const char *name)
{
    if (!id || !name)
        return;
    name_index_add(pool, &names->by_id, text_copy(pool, id), names->names.count);
    strings_add(pool, &names->names, text_copy(pool, name));
}

/* The kubelet links POD_NAMESPACE_CONTAINER-ID.log, and has a folder NAMESPACE_POD_UID. */
static void read_kubelet(struct pool *pool, struct group_names *names)
{
    struct strings logs = file_list(pool, "/var/log/containers", false),
                   pods = file_list(pool, "/var/log/pods", true);

    FOR_EACH (log, logs.items, logs.count) {
        struct strings parts = text_split(pool, *log, '_');
        const char *dash = parts.count == 3 ? strrchr(parts.items[2], '-') : NULL;

        if (dash && strlen(dash + 1) == ID_DIGITS + strlen(".log"))
            add_name(pool, names, text_slice(pool, dash + 1, ID_DIGITS),
                     text_format(pool, "%s/%s/%.*s", parts.items[1], parts.items[0],
                                 (int)(dash - parts.items[2]), parts.items[2]));
    }
    FOR_EACH (pod, pods.items, pods.count) {
        struct strings parts = text_split(pool, *pod, '_');

        if (parts.count == 3)
            add_name(pool, names, parts.items[2],
                     text_format(pool, "%s/%s", parts.items[0], parts.items[1]));
    }
}

static void read_podman(struct pool *pool, const char *file, struct group_names *names)
{
    json_t *list =
        json_load_file(text_format(pool, "/var/lib/containers/storage/%s.json", file), 0, NULL);

    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *one = json_array_get(list, i);

        add_name(pool, names, json_string_value(json_object_get(one, "id")),
                 json_string_value(json_array_get(json_object_get(one, "names"), 0)));
    }
    json_decref(list);
}

struct group_names group_names_read(struct pool *pool)
{
    static const char *const stores[] = {"overlay-containers/containers",
                                         "overlay-containers/volatile-containers",
                                         "vfs-containers/containers"};
    struct group_names names = {0};

    read_kubelet(pool, &names);
    FOR_EACH (store, stores, COUNT(stores))
        read_podman(pool, *store, &names);
    return names;
}

static const char *known_as(const struct group_names *names, const char *id)
{
    size_t at = name_index_find(&names->by_id, id);

    return at == NOT_FOUND ? NULL : names->names.items[at];
}

static const char *docker_name(struct pool *pool, const char *id)
{
    json_t *config = json_load_file(
        text_format(pool, "/var/lib/docker/containers/%s/config.v2.json", id), 0, NULL);
    const char *name = text_copy(pool, json_string_value(json_object_get(config, "Name")));

    json_decref(config);
    return name ? name + (*name == '/') : NULL;
}

/* "podUID", or "kubepods-burstable-podUID.slice" with underscores for dashes. */
static const char *pod_name(struct pool *pool, const struct group_names *names, const char *path)
{
    const char *last = basename(path),
               *mark = text_starts(last, "pod") ? last : strstr(last, "-pod");

    if (!mark || strlen(mark) < UID_LENGTH)
        return NULL;
    mark += strlen(mark == last ? "pod" : "-pod");
    char *uid = text_slice(pool, mark, strcspn(mark, "."));
    for (char *c = uid; (c = strchr(c, '_'));)
        *c = '-';
    return known_as(names, uid);
}

/* Nomad calls a task's group ALLOCATION.TASK.scope, and shows an allocation's first 8 digits. */
static const char *task_name(struct pool *pool, const char *path)
{
    enum { ALLOCATION_LENGTH = 36, SHORT_ALLOCATION = 8 };
    const char *last = basename(path);

    if (strspn(last, "0123456789abcdef-") != ALLOCATION_LENGTH || last[ALLOCATION_LENGTH] != '.' ||
        text_equal(last + ALLOCATION_LENGTH, ".scope"))
        return NULL;
    const char *task = last + ALLOCATION_LENGTH + 1;
    return text_format(
        pool, "%.*s/%s", SHORT_ALLOCATION, last,
        text_slice(pool, task, strlen(task) - (text_ends(task, ".scope") ? strlen(".scope") : 0)));
}

bool group_is_of_allocation(struct pool *pool, const char *path, const char *id)
{
    return task_name(pool, path) && text_starts(basename(path), id);
}

const char *group_name(struct pool *pool, const struct group_names *names, const char *path)
{
    const char *scope = text_ends(path, "/container") ? path_parent(pool, path) : path,
               *id = container_id_in(scope);

    if (id) {
        id = text_slice(pool, id, ID_DIGITS);
        const char *name = known_as(names, id) ?: docker_name(pool, id);

        return name
                   ?: text_join(pool, pod_name(pool, names, path_parent(pool, scope)), "/",
                                text_slice(pool, id, SHORT_ID));
    }
    bool is_unit =
        text_ends(path, ".service") || text_ends(path, ".scope") || text_ends(path, ".slice");
    return pod_name(pool, names, path) ?: task_name(pool, path) ?: is_unit ? basename(path) : path;
}

void cgroup_list_occupied(struct pool *pool, const char *mount, const char *path,
                          struct strings *paths)
{
    SCRATCH_POOL(scratch);
    struct strings children = cgroup_children(&scratch, text_format(&scratch, "%s%s", mount, path)),
                   inner = {0};
    bool holds = *(file_text(&scratch, "%s%s/cgroup.procs", mount, path) ?: "") != '\0',
         is_container = container_id_in(path);

    FOR_EACH (child, children.items, children.count)
        cgroup_list_occupied(is_container ? &scratch : pool, mount,
                             text_format(&scratch, "%s/%s", path, *child),
                             is_container ? &inner : paths);
    if (*path && (holds || inner.count))
        strings_add(pool, paths, text_copy(pool, path));
}
