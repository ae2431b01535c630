/* Which tool a file is for. One of another kind is refused, never read as the nearest. */
#include "cgbench/tools.h"

#include <string.h>

static bool has_line(const char *text, const char *start)
{
    for (const char *at = text; (at = strstr(at, start)); at++)
        if (at == text || at[-1] == '\n')
            return true;
    return false;
}

static bool has_any_line(struct pool *pool, const char *text, const char *starts)
{
    struct strings list = text_split(pool, starts, '|');

    FOR_EACH (start, list.items, list.count)
        if (has_line(text, *start))
            return true;
    return false;
}

static bool refuse(const struct inventory *in, const char *tool)
{
    error_input(in->err, "%s is not read", tool);
    error_hint(in->err, "cgbench reads Compose, Kubernetes, systemd and OpenVZ; for a running "
                        "container, give what `docker inspect` prints");
    return inventory_blame(in, 0);
}

static const char *foreign_tool(const struct node *node)
{
    static const struct pair marks[] = {{"containerDefinitions", "ECS"},
                                        {"taskDefinition", "ECS"},
                                        {"Job", "Nomad"},
                                        {"TaskGroups", "Nomad"},
                                        {"AWSTemplateFormatVersion", "CloudFormation"},
                                        {"ociVersion", "An OCI runtime's configuration"}};

    FOR_EACH (mark, marks, COUNT(marks))
        if (node_get(node, mark->name))
            return mark->value;
    return NULL;
}

static bool is_manifest(const struct node *node)
{
    node = node->kind == NODE_LIST && node->count ? node->items->value : node;
    return node_get(node, "apiVersion") || node_get(node, "kind") || node_get(node, "spec") ||
           node_get(node, "containers") || node_get(node, "items") ||
           (node_get(node, "resources") && !node_get(node, "services"));
}

/* What Helm and Compose print before their YAML, when both streams go to one file. Its lines are
 * emptied, so that the others keep their numbers. */
static const char *without_chatter(struct inventory *in, const char *text)
{
    const char *mark = strstr(text, "\n---"), *end = text;

    while (text_starts(end, "WARN[") || text_starts(end, "time=\""))
        end += strcspn(end, "\n") + (strchr(end, '\n') != NULL);
    if (mark && mark > end && has_any_line(in->pool, mark, "apiVersion:|services:")) {
        const char *before = text_slice(in->pool, text, (size_t)(mark - text));
        if (!strcasestr(before, "cpu") &&
            !has_any_line(in->pool, before, "apiVersion|kind|services|{|[|- |%"))
            end = mark;
    }
    char *rest = text_copy(in->pool, text), *out = rest;
    bool has_words = false;
    for (const char *c = text; c < end; c++) {
        has_words = has_words || ((c == text || c[-1] == '\n') && !strchr("#-\n ", *c));
        if (*c == '\n')
            *out++ = '\n';
    }
    memmove(out, end, strlen(end) + 1);
    if (has_words)
        ADD_NOTE(in->pool, &in->notes, "%s starts with a tool's messages, which were skipped",
                 in->origin);
    return rest;
}

static bool read_yaml(struct inventory *in, const char *text)
{
    const struct node *documents = inventory_parse_yaml(in, text);

    if (!documents)
        return false;
    FOR_EACH (document, documents->items, documents->count) {
        const struct spelling *spelling =
            is_manifest(document->value) ? &kubernetes_spelling : &docker_spelling;

        if (foreign_tool(document->value))
            return refuse(in, foreign_tool(document->value));
        if (!spelling->read_node(in, document->value))
            return false;
    }
    return true;
}

bool inventory_read_any(struct inventory *in, const char *whole)
{
    const char *text = without_chatter(in, whole);
    bool is_yaml = text_is_yaml(text);

    if (is_unit_name(in->origin) || (!is_yaml && strstr(text, "systemd-run ")) ||
        has_any_line(in->pool, text,
                     "[Service]|[Slice]|[Scope]|[Container]|Id=|CPUQuota|CPUWeight"))
        return systemd_spelling.read_text(in, text);
    if (has_line(text, "[Unit]"))
        return refuse(in, "A unit that has no group of its own");
    if (is_yaml || has_line(text, "apiVersion:"))
        return read_yaml(in, text);
    if (has_any_line(in->pool, text, "job \"|resource \""))
        return refuse(in, has_line(text, "job \"") ? "Nomad" : "Terraform");
    if (!strstr(text, "docker ") &&
        has_any_line(in->pool, text, "CPUUNITS=|CPULIMIT=|CPUS=|VE_ROOT=|vzctl "))
        return openvz_spelling.read_text(in, text);
    return docker_spelling.read_text(in, text);
}
