/* Docker's settings as data: Compose files, and what `docker inspect` prints. */
#include "tools.h"

#include "cgbench/file.h"

#include <string.h>
#include <unistd.h>

enum { DEEPEST_SETTING = 4, MOST_EXTENDED = 8 };

/* Keys whose content is the user's own, or about something else. */
static const char opaque[] =
    "annotations blkio_config build command configs depends_on develop devices entrypoint env_file "
    "environment extends extra_hosts healthcheck labels logging models networks provider secrets "
    "storage_opt sysctls volumes";
/* Others that tell a service from a map of services. */
static const char usual[] =
    "image deploy resources limits reservations container_name ports restart user mem_limit memory "
    "name scale ulimits cpus cpuset cpu_shares cpu_quota cpu_period";

static void add_terms(struct inventory *in, struct terms *terms, const struct node *map,
                      const char *path, int depth)
{
    FOR_EACH (item, map->items, map->kind == NODE_MAP ? map->count : 0) {
        bool is_ours = strcasestr(item->key, "cpu") ||
                       text_has_word("cgroup_parent CgroupParent -c", item->key, " ");

        if (text_starts(item->key, "x-") ||
            (!is_ours && (item->value->kind != NODE_MAP || depth == DEEPEST_SETTING ||
                          text_has_word(opaque, item->key, " "))))
            continue;
        const char *name = text_equal(item->key, "-c") ? "--cpu-shares"
                                                       : text_join(in->pool, path, ".", item->key);
        if (is_ours)
            terms_add_node(in, terms, name, item);
        else
            add_terms(in, terms, item->value, name, depth + 1);
    }
}

/* With those of the service that it extends first. */
static bool add_service_terms(struct inventory *in, struct service *s, const struct node *services,
                              const struct node *own, int depth)
{
    const struct node *extends = node_get(own, "extends"), *file = node_get(extends, "file"),
                      *name = node_get(extends, "service") ?: extends;
    struct inventory other = *in;

    if (extends && file && file->text && in->is_file) {
        other.origin = path_beside(in->pool, in->origin, file->text);
        const char *text = inventory_read_file(in, other.origin);
        const struct node *documents = text ? inventory_parse_yaml(&other, text) : NULL;
        if (!documents)
            return inventory_blame(in, extends->line);
        services = documents->count ? node_get(documents->items->value, "services") : NULL;
    } else if (file) {
        services = NULL;
    }
    if (extends && (depth == MOST_EXTENDED || !node_get(services, name->text))) {
        error_input(in->err, "the service that %.80s extends is not there, or extends it in turn",
                    s->name);
        error_hint(in->err, "use what `docker compose config` prints");
        return inventory_blame(in, extends->line);
    }
    if (extends &&
        !add_service_terms(&other, s, services, node_get(services, name->text), depth + 1))
        return false;
    add_terms(in, &s->terms, own, NULL, 1);
    service_note_command(in->pool, &s->notes, node_get(own, "entrypoint"));
    service_note_command(in->pool, &s->notes, node_get(own, "command"));
    const struct node *replicas =
        node_get(node_get(own, "deploy"), "replicas") ?: node_get(own, "scale");
    s->replicas = replicas ? replicas->text : s->replicas;
    return true;
}

/* As with `docker compose -f A -f B`, a later file of a folder overrides an earlier one. */
static bool read_services(struct inventory *in, const struct node *services)
{
    FOR_EACH (item, services->items, services->kind == NODE_MAP ? services->count : 0) {
        const char *key = path_beside(in->pool, in->origin ?: "", item->key);
        size_t at = name_index_find(&in->known, key);

        if (text_starts(item->key, "x-"))
            continue;
        if (at == NOT_FOUND) {
            name_index_add(in->pool, &in->known, key, at = in->count);
            inventory_add(in, &docker_spelling, item->key, item->line);
        }
        if (!add_service_terms(in, &in->services[at], services, item->value, 0))
            return false;
    }
    return true;
}

static void note_other_files(struct inventory *in, const struct node *root)
{
    const char *dot = in->is_file ? strrchr(in->origin, '.') : NULL,
               *override = dot ? text_format(in->pool, "%.*s.override%s", (int)(dot - in->origin),
                                             in->origin, dot)
                               : "";

    if (node_get(root, "include"))
        ADD_NOTE(in->pool, &in->notes,
                 "the files under `include` are not read; `docker compose config` prints them all "
                 "as one");
    if (access(override, F_OK) == 0)
        ADD_NOTE(in->pool, &in->notes,
                 "`docker compose up` also reads %s; import and --deployed do if it is given after "
                 "this one",
                 override);
}

/* A container, or a service of a swarm. */
static bool read_inspected(struct inventory *in, const struct node *object)
{
    const struct node *host = node_get(object, "HostConfig"), *spec = node_get(object, "Spec"),
                      *task = node_get(spec, "TaskTemplate"),
                      *name = node_get(task ? spec : object, "Name");
    const struct node *nano = node_get(node_get(node_get(task, "Resources"), "Limits"), "NanoCPUs"),
                      *replicas =
                          node_get(node_get(node_get(spec, "Mode"), "Replicated"), "Replicas");

    if (!host && !task)
        return false;
    struct service *s = inventory_add(
        in, &docker_spelling, name && name->text ? basename(name->text) : NULL, object->line);
    if (host)
        add_terms(in, &s->terms, host, NULL, DEEPEST_SETTING);
    if (nano)
        terms_add(in, &s->terms, "NanoCpus", nano->text, nano->line);
    s->replicas = replicas ? replicas->text : NULL;
    return true;
}

static bool is_service(const struct node *node, bool by_any_cpu_key)
{
    FOR_EACH (item, node->items, node->kind == NODE_MAP ? node->count : 0)
        if (text_has_word(usual, item->key, " ") || text_has_word(opaque, item->key, " ") ||
            (by_any_cpu_key && (*item->key == '-' || strcasestr(item->key, "cpu"))))
            return true;
    return false;
}

bool docker_read_node(struct inventory *in, const struct node *node)
{
    size_t before = in->count;
    bool holds_services = false;

    for (size_t i = 0; i < node_list_count(node); i++)
        read_inspected(in, node_list_item(node, i));
    if (in->count > before)
        return true;
    if (node_get(node, "services") || node_get(node, "include")) {
        note_other_files(in, node);
        return !node_get(node, "services") || read_services(in, node_get(node, "services"));
    }
    FOR_EACH (item, node->items,
              node->kind == NODE_MAP && !is_service(node, false) ? node->count : 0)
        holds_services = holds_services || is_service(item->value, false);
    if (holds_services)
        return read_services(in, node);
    if (!is_service(node, true))
        return inventory_refuse_empty(in, NULL,
                                      "a Compose file or service, or what `docker inspect` prints");
    struct service *s = inventory_add(in, &docker_spelling, NULL, node->line);
    s->is_loose = !in->is_file && !node_get(node, "image") && !node_get(node, "deploy");
    return add_service_terms(in, s, NULL, node, 0);
}
