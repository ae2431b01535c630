/* The containers in Kubernetes' manifests, in fragments of them, and in kubectl's options. */
#include "cgbench/tools.h"

#include <string.h>

enum { DEEPEST_POD = 6, MOST_LIMIT_RANGES = 200 };

static const char *text_at(const struct node *map, const char *key)
{
    return node_get(map, key) ? node_get(map, key)->text : NULL;
}

static void add_group(const struct inventory *in, struct terms *terms, const char *name,
                      const struct node *group)
{
    if (!group || group->kind == NODE_NULL)
        return;
    if (group->kind != NODE_MAP) {
        terms_add(in, terms, name, group->text, group->line);
        return;
    }
    FOR_EACH (item, group->items, group->count)
        terms_add_node(in, terms, text_format(in->pool, "%s.%s", name, item->key), item);
}

static void add_resources(const struct inventory *in, struct terms *terms,
                          const struct node *resources)
{
    if (!resources)
        return;
    if (resources->kind != NODE_MAP) {
        terms_add(in, terms, "resources", resources->text, resources->line);
        return;
    }
    FOR_EACH (item, resources->items, resources->count)
        add_group(in, terms, item->key, item->value);
}

/* What the kubelet says is in force, which during a resize is not what the spec asks for. */
static const struct node *resources_in_force(const struct node *status, const char *name)
{
    static const char *const lists[] = {"containerStatuses", "initContainerStatuses"};

    FOR_EACH (key, lists, COUNT(lists)) {
        const struct node *list = node_get(status, *key);

        for (size_t i = 0; i < node_list_count(list); i++) {
            const struct node *resources = node_get(node_list_item(list, i), "resources");
            if (text_equal(text_at(node_list_item(list, i), "name"), name) && resources &&
                resources->count)
                return resources;
        }
    }
    return NULL;
}

static bool has_same_cpu(const struct node *a, const struct node *b)
{
    return text_equal(text_at(node_get(a, "requests"), "cpu"),
                      text_at(node_get(b, "requests"), "cpu")) &&
           text_equal(text_at(node_get(a, "limits"), "cpu"), text_at(node_get(b, "limits"), "cpu"));
}

static struct service *add_container(struct inventory *in, const struct node *container,
                                     const struct node *status)
{
    struct service *s =
        inventory_add(in, &kubernetes_spelling, text_at(container, "name"), container->line);
    const struct node *asked = node_get(container, "resources"),
                      *in_force = resources_in_force(status, s->name);

    if (in_force && !has_same_cpu(asked, in_force))
        ADD_NOTE(
            in->pool, &s->notes,
            "a resize is pending, so it takes the resources in its status, which are in force");
    add_resources(in, &s->terms, in_force && !has_same_cpu(asked, in_force) ? in_force : asked);
    service_note_command(in->pool, &s->notes, node_get(container, "command"));
    service_note_command(in->pool, &s->notes, node_get(container, "args"));
    /* Indented wrongly, these would be dropped. */
    FOR_EACH (item, container->items, container->count)
        if (item->key &&
            (text_has_word("limits requests resource Resources ressources", item->key, " ") ||
             strcasestr(item->key, "cpu")))
            terms_add_node(in, &s->terms, text_format(in->pool, "container.%s", item->key), item);
    return s;
}

static void add_pod(struct inventory *in, const struct node *spec, const struct node *status,
                    struct pod pod)
{
    static const char *const lists[] = {"initContainers", "containers"};

    pod.first = in->count;
    add_resources(in, &pod.terms, node_get(spec, "resources"));
    add_group(in, &pod.terms, "overhead", node_get(spec, "overhead"));
    FOR_EACH (key, lists, COUNT(lists)) {
        const struct node *list = node_get(spec, *key);

        if (!list || list->kind != NODE_LIST)
            continue;
        FOR_EACH (item, list->items, list->count) {
            struct service *s = add_container(in, item->value, status);

            s->pod = in->pod_count;
            if (key == lists)
                s->part = text_equal(text_at(item->value, "restartPolicy"), "Always") ? PART_SIDECAR
                                                                                      : PART_INIT;
        }
    }
    pod.count = in->count - pod.first;
    *PUSH(in->pool, in->pods, in->pod_count) = pod;
}

/* Every kind of workload has its pod's spec some steps down, in `spec` and templates. */
static bool find_pods(struct inventory *in, const struct node *node, const struct node *status,
                      struct pod pod, int depth)
{
    static const char *const steps[] = {"spec", "template", "jobTemplate", "podTemplate",
                                        "jobTargetRef"};
    const struct node *containers = node_get(node, "containers");

    pod.replicas = text_at(node, "replicas") ?: text_at(node, "parallelism") ?: pod.replicas;
    if (containers && containers->kind == NODE_LIST) {
        add_pod(in, node, status, pod);
        return true;
    }
    FOR_EACH (step, steps, COUNT(steps))
        if (depth < DEEPEST_POD && node_get(node, *step) &&
            find_pods(in, node_get(node, *step), status, pod, depth + 1))
            return true;
    return false;
}

static void add_limit_range(struct inventory *in, const struct node *limits, struct pod range)
{
    /* Each overrides those before it: `max` is the default limit, and `min` the last resort. */
    static const struct pair parts[] = {{"min", "requests"},     {"max", "limits"},
                                        {"max", "requests"},     {"default", "limits"},
                                        {"default", "requests"}, {"defaultRequest", "requests"}};

    for (size_t i = 0; limits && i < node_list_count(limits); i++) {
        const struct node *item = node_list_item(limits, i);

        if (!text_equal(text_at(item, "type") ?: "Container", "Container"))
            continue;
        FOR_EACH (part, parts, COUNT(parts))
            add_group(in, &range.terms, part->value, node_get(item, part->name));
    }
    *PUSH(in->pool, in->limit_ranges, in->limit_range_count) = range;
}

static bool mentions_cpu(const struct node *node)
{
    FOR_EACH (item, node->items, node->count)
        if ((item->key && text_has_word("limits requests", item->key, " ") &&
             node_get(item->value, "cpu") && node_get(item->value, "cpu")->text) ||
            mentions_cpu(item->value))
            return true;
    return false;
}

/* A Deployment names its ReplicaSets, and a CronJob its Jobs, with a suffix. The one between may
 * not be listed. */
static void list_owners(struct pool *pool, const struct node *references, struct pod *pod)
{
    static const struct pair makers[] = {{"ReplicaSet", "Deployment"}, {"Job", "CronJob"}};

    for (size_t i = 0; i < node_list_count(references); i++) {
        const char *kind = text_at(node_list_item(references, i), "kind"),
                   *name = text_at(node_list_item(references, i), "name");
        const struct pair *maker = LOOKUP(kind, makers);

        if (!kind || !name)
            continue;
        strings_add(pool, &pod->owners,
                    text_format(pool, "%s/%s/%s", pod->space ?: "", kind, name));
        if (maker && strrchr(name, '-'))
            strings_add(pool, &pod->owners,
                        text_format(pool, "%s/%s/%.*s", pod->space ?: "", maker->value,
                                    (int)(strrchr(name, '-') - name), name));
    }
}

static const char *why_absent(const struct node *object, const struct pod *pod)
{
    const struct node *status = node_get(object, "status"),
                      *conditions = node_get(status, "conditions");

    if (text_has_word("Succeeded Failed", text_at(status, "phase") ?: "?", " "))
        return "has ended";
    for (size_t i = 0;
         text_equal(text_at(object, "kind"), "Job") && i < node_list_count(conditions); i++)
        if (text_has_word("Complete Failed", text_at(node_list_item(conditions, i), "type") ?: "?",
                          " ") &&
            text_equal(text_at(node_list_item(conditions, i), "status"), "True"))
            return "has ended";
    return pod->owners.count && text_equal(pod->replicas, "0")
               ? "is an old revision, without replicas"
               : NULL;
}

static void mark_absent(struct inventory *in, const struct pod *pod, const char *why)
{
    FOR_EACH (s, in->services + pod->first, pod->count)
        s->absent = s->absent ?: why;
}

void kubernetes_settle_owners(struct inventory *in)
{
    SCRATCH_POOL(pool);
    struct name_index owners = {0};

    FOR_EACH (pod, in->pods, in->pod_count)
        FOR_EACH (owner, pod->owners.items, pod->owners.count)
            if (!text_equal(pod->replicas, "0"))
                name_index_add(&pool, &owners, *owner, 0);
    FOR_EACH (pod, in->pods, in->pod_count)
        if (name_index_find(&owners, pod->identity) != NOT_FOUND)
            mark_absent(in, pod, "is listed beside what it owns");
}

static bool read_object(struct inventory *in, const struct node *object)
{
    const struct node *metadata = node_get(object, "metadata");
    const char *kind = text_at(object, "kind") ?: "object";
    struct pod pod = {.name = text_at(metadata, "name") ?: text_at(metadata, "generateName"),
                      .space = text_at(metadata, "namespace")};

    if (text_equal(kind, "Kustomization")) {
        error_input(in->err, "a Kustomization holds no containers");
        error_hint(in->err, "render it first, with `kubectl kustomize`");
        return inventory_blame(in, object->line);
    }
    if (text_equal(kind, "LimitRange") && in->limit_range_count == MOST_LIMIT_RANGES) {
        error_input(in->err, "there are more than %d LimitRanges; keep those of one namespace",
                    MOST_LIMIT_RANGES);
        return inventory_blame(in, object->line);
    }
    pod.identity = text_format(in->pool, "%s/%s/%s", pod.space ?: "", kind, pod.name ?: "");
    list_owners(in->pool, node_get(metadata, "ownerReferences"), &pod);
    if (text_equal(kind, "LimitRange"))
        add_limit_range(in, node_get(node_get(object, "spec"), "limits"), pod);
    else if (find_pods(in, object, node_get(object, "status"), pod, 0))
        mark_absent(in, &in->pods[in->pod_count - 1],
                    why_absent(object, &in->pods[in->pod_count - 1]));
    else if (mentions_cpu(object))
        ADD_NOTE(in->pool, &in->notes,
                 "the %.60s %.80s has CPU settings outside any pod, which are not read; use "
                 "`kubectl get pods -o json`",
                 kind, pod.name ?: "");
    return true;
}

/* A chart's values have a block for each of its containers, and only the chart knows which run. */
static void note_other_blocks(struct inventory *in, const struct node *values)
{
    FOR_EACH (item, values->items, values->count)
        if (!text_equal(item->key, "resources") && mentions_cpu(item->value))
            ADD_NOTE(in->pool, &in->notes,
                     "the CPU settings under %.80s, on line %d, are not read; for all containers, "
                     "give what `helm template` prints",
                     item->key, item->line);
}

bool kubernetes_read_node(struct inventory *in, const struct node *node)
{
    const struct node *items = node->kind == NODE_LIST ? node : node_get(node, "items");

    if (items && items->kind == NODE_LIST) {
        FOR_EACH (item, items->items, items->count)
            if (!kubernetes_read_node(in, item->value))
                return false;
        return true;
    }
    if (node->kind != NODE_MAP)
        return inventory_refuse_empty(in, node->text, "{requests: 500m, limits: 1}");
    if (node_get(node, "kind") || node_get(node, "apiVersion") || node_get(node, "spec") ||
        node_get(node, "template") || node_get(node, "containers"))
        return read_object(in, node);
    bool is_container = node_get(node, "name") || node_get(node, "image") ||
                        name_lookup("resources", node->items, node->count, sizeof(*node->items));
    struct service *s = is_container ? add_container(in, node, NULL)
                                     : inventory_add(in, &kubernetes_spelling, NULL, node->line);
    if (is_container)
        note_other_blocks(in, node);
    else
        add_resources(in, &s->terms, node);
    s->is_loose = !in->is_file;
    return true;
}

/* requests=500m, or kubectl's --limits=cpu=1,memory=1Gi. */
static void add_option(struct inventory *in, struct service *s, const char *name, const char *value)
{
    struct strings parts = text_split(in->pool, value, ',');

    if (!strchr(value, '=')) {
        terms_add(in, &s->terms, name, *value ? value : NULL, s->line);
        return;
    }
    FOR_EACH (part, parts.items, parts.count)
        terms_add(in, &s->terms,
                  text_format(in->pool, "%s.%.*s", name, (int)strcspn(*part, "="), *part),
                  strchr(*part, '=') ? strchr(*part, '=') + 1 : NULL, s->line);
}

bool kubernetes_read_text(struct inventory *in, const char *text)
{
    struct shell_command *commands = NULL;
    size_t count = 0;

    if (in->is_file || text_is_yaml(text))
        return inventory_read_yaml(in, &kubernetes_spelling, text);
    if (!shell_split(in, text, &commands, &count))
        return false;
    struct service *s = inventory_add(in, &kubernetes_spelling, NULL, 1);
    bool is_kubectl = strstr(text, "kubectl ") || text_starts(text, "oc ");
    s->is_loose = true;
    FOR_EACH (command, commands, count) {
        for (const char *const *word = command->words.items; *word; word++) {
            char *value = text_copy(in->pool, *word + strspn(*word, "-"));
            const char *name = strsep(&value, "=");

            if (text_starts(name, "limit") || text_starts(name, "request") ||
                strcasestr(name, "cpu") || (!is_kubectl && **word != '-'))
                add_option(in, s, name, value ?: word[1] ? *++word : "");
        }
    }
    return s->terms.count > 0 || inventory_refuse_empty(in, text, "{requests: 500m, limits: 1}");
}
