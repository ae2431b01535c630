/* Docker's settings as data: Compose files, and what `docker inspect` prints. */
#include "cgbench/tools.h"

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

/* Drops the terms at `path` and below it; all of them for NULL. */
static void drop_terms(struct terms *terms, const char *path)
{
    size_t kept = 0;

    FOR_EACH (term, terms->items, terms->count)
        if (path && !(text_starts(term->name, path) && strchr(".", term->name[strlen(path)])))
            terms->items[kept++] = *term;
    terms->count = kept;
}

static void add_terms(struct inventory *in, struct terms *terms, const struct node *map,
                      const char *path, int depth)
{
    if (map->kind != NODE_MAP)
        return;
    FOR_EACH (item, map->items, map->count) {
        bool is_ours = strcasestr(item->key, "cpu") ||
                       text_has_word("cgroup_parent CgroupParent -c", item->key, " ");

        if (item->value->replaces)
            drop_terms(terms, text_join(in->pool, path, ".", item->key));
        if (text_starts(item->key, "x-") ||
            (item->value->replaces && item->value->kind == NODE_NULL) ||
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

static bool is_replaced(const struct node *map, const char *key)
{
    const struct node_item *item = map && map->kind == NODE_MAP
                                       ? name_lookup(key, map->items, map->count, sizeof(*item))
                                       : NULL;

    return item && item->value->replaces;
}

static void read_presence(struct inventory *in, struct service *s, const struct node *own)
{
    const struct node *deploy = node_get(own, "deploy"), *profiles = node_get(own, "profiles"),
                      *replicas = node_get(deploy, "replicas") ?: node_get(own, "scale");

    if (is_replaced(own, "deploy") || is_replaced(deploy, "replicas") || is_replaced(own, "scale"))
        s->replicas = NULL;
    if (replicas)
        s->replicas = replicas->text;
    if (is_replaced(own, "profiles"))
        s->absent = NULL;
    if (profiles && node_list_count(profiles) > 0)
        s->absent = text_format(in->pool, "runs only with the profile %.60s",
                                node_list_item(profiles, 0)->text ?: "");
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
    read_presence(in, s, own);
    return true;
}

static bool can_start(const struct node *service)
{
    return node_get(service, "image") || node_get(service, "build") || node_get(service, "extends");
}

/* A file is laid over the one before it, as with `docker compose -f A -f B`, if it shares its
 * folder, is named an override, or has a service that could not start by itself. */
static void choose_project(struct inventory *in, const struct node *services)
{
    bool is_override = in->is_file && strstr(basename(in->origin), "override");

    FOR_EACH (item, services->items, services->count)
        if (!text_starts(item->key, "x-") && (!can_start(item->value) || item->value->replaces))
            is_override = true;
    if (!in->project || !is_override)
        in->project = path_real(in->pool, path_beside(in->pool, in->origin ?: "", ""));
}

static bool read_services(struct inventory *in, const struct node *services)
{
    if (services->kind != NODE_MAP)
        return true;
    choose_project(in, services);
    FOR_EACH (item, services->items, services->count) {
        const char *key = text_format(in->pool, "%s/%s", in->project, item->key);
        size_t at = name_index_find(&in->known, key);

        if (text_starts(item->key, "x-"))
            continue;
        if (at == NOT_FOUND) {
            name_index_add(in->pool, &in->known, key, at = in->count);
            inventory_add(in, &docker_spelling, item->key, item->line);
        }
        struct service *s = &in->services[at];
        if (item->value->replaces || services->replaces) {
            drop_terms(&s->terms, NULL);
            s->replicas = NULL;
            s->absent = item->value->kind == NODE_NULL ? "is removed by !reset" : NULL;
        }
        if (!add_service_terms(in, s, services, item->value, 0))
            return false;
    }
    return true;
}

static void note_other_files(struct inventory *in, const struct node *root)
{
    static const char *const overrides[] = {"compose.override.yml", "compose.override.yaml",
                                            "docker-compose.override.yml",
                                            "docker-compose.override.yaml"};

    if (node_get(root, "include"))
        ADD_NOTE(in->pool, &in->notes,
                 "the files under `include` are not read; `docker compose config` prints them all "
                 "as one");
    if (!in->is_file ||
        !text_has_word("compose.yaml compose.yml docker-compose.yaml docker-compose.yml",
                       basename(in->origin), " "))
        return;
    FOR_EACH (name, overrides, COUNT(overrides)) {
        const char *path = path_beside(in->pool, in->origin, *name);
        if (access(path, F_OK) == 0) { /* Compose takes the first */
            strings_add(in->pool, &in->overrides, path);
            return;
        }
    }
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
    if (node->kind != NODE_MAP)
        return false;
    FOR_EACH (item, node->items, node->count)
        if (text_has_word(usual, item->key, " ") || text_has_word(opaque, item->key, " ") ||
            (by_any_cpu_key && (*item->key == '-' || strcasestr(item->key, "cpu"))))
            return true;
    return false;
}

/* Compose's first format, or a fragment. Many other files have maps with a name or an image. */
static bool holds_services(struct inventory *in, const struct node *node)
{
    bool has_service = false;

    if (node->kind != NODE_MAP || is_service(node, false))
        return false;
    FOR_EACH (item, node->items, node->count) {
        struct terms terms = {0};

        add_terms(in, &terms, item->value, NULL, 1);
        if (in->is_file && node_get(item->value, "script"))
            return false;
        if (is_service(item->value, false) &&
            (!in->is_file || terms.count || can_start(item->value)))
            has_service = true;
    }
    return has_service;
}

bool docker_read_node(struct inventory *in, const struct node *node)
{
    size_t before = in->count;

    for (size_t i = 0; i < node_list_count(node); i++)
        read_inspected(in, node_list_item(node, i));
    if (in->count > before)
        return true;
    if (node_get(node, "services") || node_get(node, "include")) {
        note_other_files(in, node);
        return !node_get(node, "services") || read_services(in, node_get(node, "services"));
    }
    if (holds_services(in, node))
        return read_services(in, node);
    struct terms terms = {0};
    add_terms(in, &terms, node, NULL, 1);
    if (!is_service(node, true) || (in->is_file && !terms.count))
        return inventory_refuse_empty(in, NULL,
                                      "a Compose file or service, or what `docker inspect` prints");
    struct service *s = inventory_add(in, &docker_spelling, NULL, node->line);
    s->is_loose = !in->is_file && !node_get(node, "image") && !node_get(node, "deploy");
    return add_service_terms(in, s, NULL, node, 0);
}
