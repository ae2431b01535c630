/* Other tools' files to an experiment, nested as those tools nest their groups. */
#include "cgbench/jobs/import.h"
#include "cgbench/tools.h"

#include "cgbench/file.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_NAME = 80, DEEPEST_SLICE = 12 };

struct importer {
    struct inventory in;
    struct pool *pool;
    struct node *top, *tiers[CLASSES], *burstable;
    double burstable_request;
    struct name_index taken, repeated, slices;
    struct node **slice_groups;
    size_t slice_count;
    struct strings *notes;
};

static bool is_free(const struct importer *m, const char *name, int64_t copies)
{
    SCRATCH_POOL(pool);

    for (int64_t copy = 1; copies > 1 && copy <= copies; copy++)
        if (name_index_find(&m->taken, text_format(&pool, "%s-%d", name, (int)copy)) != NOT_FOUND)
            return false;
    return name_index_find(&m->taken, name) == NOT_FOUND;
}

/* Its name is the nearest that is valid, and is no other tenant's or copy's. */
static struct node *add_tenant(struct importer *m, struct node *family, const char *wanted,
                               int64_t copies)
{
    char *plain = text_format(m->pool, "%.*s", LONGEST_NAME, wanted);
    const char *name = plain;

    for (char *c = plain; *c; c++)
        if ((unsigned char)*c > 127 ||
            !(isalnum((unsigned char)*c) || (c > plain && strchr("_-.", *c))))
            *c = c > plain ? '_' : 'x';
    for (size_t n = 2; !is_free(m, name, copies); n = n < 9 ? n + 1 : n + m->taken.count)
        name = text_format(m->pool, "%s.%zu", plain, n);
    name_index_add(m->pool, &m->taken, name, 0);
    for (int64_t copy = 1; copies > 1 && copy <= copies; copy++)
        name_index_add(m->pool, &m->taken, text_format(m->pool, "%s-%d", name, (int)copy), 0);
    return node_add(m->pool, family, name, NODE_MAP);
}

static bool put_settings(struct importer *m, struct node *tenant, const struct service *s)
{
    struct wanted_limits wanted;

    if (!service_settle(&m->in, s, &wanted))
        return false;
    node_put_text(m->pool, tenant, s->spelling->name, wanted.spelled);
    FOR_EACH (note, wanted.notes.items, wanted.notes.count)
        ADD_NOTE(m->pool, m->notes, "%s: %s", s->name, *note);
    return m->taken.count <= 2 * (size_t)MOST_TENANTS ||
           error_input(m->in.err, "that makes more than %d tenants; import fewer", MOST_TENANTS);
}

static bool read_replicas(struct importer *m, const struct service *s, const char *text,
                          int64_t *copies)
{
    struct term term = {"replicas", text ?: "1", s->origin, s->line};

    if (!term_value(&m->in, &term, m->notes, &text))
        return false;
    if (!integer_parse(text, 0, MOST_TENANTS, copies, m->in.err))
        return term_blame(&term, m->in.err);
    if (*copies == 0)
        ADD_NOTE(m->pool, m->notes, "%s has no replicas, and is imported as one", s->name);
    return true;
}

/* Guaranteed pods stand in kubepods itself, which has the weight of all the node's CPUs. */
static struct node *tier_of(struct importer *m, enum qos qos)
{
    if (m->tiers[qos])
        return m->tiers[qos];
    struct node *tier =
        add_tenant(m, qos == GUARANTEED ? m->top : tier_of(m, GUARANTEED), qos_tiers[qos], 1);
    struct node *weight = node_add(m->pool, tier, qos == GUARANTEED ? "shares" : "kubernetes",
                                   qos == GUARANTEED ? NODE_MAP : NODE_TEXT);
    if (qos == GUARANTEED)
        node_put_text(m->pool, weight, "calc", KUBEPODS_SHARES);
    else
        weight->text = kubernetes_spell(m->pool, 0, 0);
    m->burstable = qos == BURSTABLE ? weight : m->burstable;
    return m->tiers[qos] = node_add(m->pool, tier, "tenants", NODE_MAP);
}

static bool add_pod(struct importer *m, const struct pod *pod)
{
    struct resources sum;
    enum qos qos = BEST_EFFORT;
    int64_t copies = 1;

    if (!kubernetes_sum_pod(&m->in, pod, NULL, &sum, &qos) ||
        !read_replicas(m, &m->in.services[pod->first], pod->replicas, &copies))
        return false;
    struct node *group =
        add_tenant(m, tier_of(m, qos), text_join(m->pool, "pod", "-", pod->name), copies);
    node_put_text(m->pool, group, "copies",
                  copies > 1 ? number_text(m->pool, (double)copies) : NULL);
    node_put_text(m->pool, group, "kubernetes",
                  kubernetes_spell(m->pool, sum.cpu_request, sum.cpu_limit));
    if (qos == BURSTABLE)
        m->burstable->text = kubernetes_spell(
            m->pool, m->burstable_request += sum.cpu_request * fmax((double)copies, 1), 0);
    group = node_add(m->pool, group, "tenants", NODE_MAP);
    FOR_EACH (s, m->in.services + pod->first, pod->count) {
        if (s->part == PART_INIT) {
            ADD_NOTE(
                m->pool, m->notes,
                "%s is an init container: it counts toward its pod's settings, and does not run",
                s->name);
            continue;
        }
        struct node *tenant = add_tenant(
            m, group,
            text_join(m->pool, name_index_find(&m->repeated, s->name) > 1 ? pod->name : NULL, "-",
                      s->name),
            copies);
        if (!put_settings(m, tenant, s))
            return false;
        node_put_text(m->pool, tenant, "workload", "spin");
    }
    return true;
}

static const struct service *find_slice(const struct importer *m, const char *name)
{
    FOR_EACH (s, m->in.services, m->in.count)
        if (s->spelling == &systemd_spelling && text_equal(s->name, name))
            return s;
    return NULL;
}

/* The tenants of a slice, which is made with those above it when it is first needed; or NULL. */
static struct node *slice_group(struct importer *m, const char *name, int depth)
{
    if (!name || name_index_find(&m->slices, name) != NOT_FOUND)
        return name ? m->slice_groups[name_index_find(&m->slices, name)] : m->top;
    const struct service *own = find_slice(m, name);
    struct node *family =
        depth < DEEPEST_SLICE
            ? slice_group(m, systemd_slice(m->pool, &(struct service){.name = name}), depth + 1)
            : NULL;
    if (depth == DEEPEST_SLICE)
        error_input(m->in.err, "slices are nested more than %d levels deep", DEEPEST_SLICE);
    struct node *slice = family ? add_tenant(m, family, name, 1) : NULL;
    if (!slice || (own && !put_settings(m, slice, own)))
        return NULL;
    if (!own && !text_starts(name, "system"))
        ADD_NOTE(m->pool, m->notes, "%s has no settings here; if it has any, import its file too",
                 name);
    name_index_add(m->pool, &m->slices, name, m->slice_count);
    return *PUSH(m->pool, m->slice_groups, m->slice_count) =
               node_add(m->pool, slice, "tenants", NODE_MAP);
}

static bool add_service(struct importer *m, const struct service *s)
{
    bool is_unit = s->spelling == &systemd_spelling;
    int64_t copies = 1;

    if (is_unit && text_ends(s->name, ".slice"))
        return slice_group(m, s->name, 0) != NULL;
    struct node *family = is_unit ? slice_group(m, systemd_slice(m->pool, s), 0) : m->top;
    if (!family || !read_replicas(m, s, s->replicas, &copies))
        return false;
    struct node *tenant =
        add_tenant(m, family,
                   is_unit && is_unit_name(s->name) && *s->name != '.'
                       ? text_slice(m->pool, s->name, (size_t)(strrchr(s->name, '.') - s->name))
                       : s->name,
                   copies);
    node_put_text(m->pool, tenant, "copies",
                  copies > 1 ? number_text(m->pool, (double)copies) : NULL);
    if (!put_settings(m, tenant, s))
        return false;
    if (s + 1 < m->in.services + m->in.count && s[1].inside == (size_t)(s - m->in.services)) {
        tenant = add_tenant(m, node_add(m->pool, tenant, "tenants", NODE_MAP), s[1].name, 1);
        if (!put_settings(m, tenant, s + 1))
            return false;
    }
    node_put_text(m->pool, tenant, "workload", "spin");
    return true;
}

/* A pod comes with its first container, and a quadlet's container with its unit. */
static bool add_listed(struct importer *m, const struct service *s)
{
    const struct pod *pod = s->pod == NOT_FOUND ? NULL : &m->in.pods[s->pod];

    if (s->inside != NOT_FOUND || (pod && s != m->in.services + pod->first))
        return true;
    if (s->absent) {
        ADD_NOTE(m->pool, m->notes, "%s %s, and is left out",
                 pod && pod->identity ? pod->identity + (*pod->identity == '/') : s->name,
                 s->absent);
        return true;
    }
    return pod ? add_pod(m, pod) : add_service(m, s);
}

/* And the files of the units' slices that lie beside them. */
static bool load_all(struct importer *m, const struct strings *paths)
{
    FOR_EACH (path, paths->items, paths->count) {
        size_t before = m->in.count + m->in.limit_range_count;

        if (!inventory_load(&m->in, NULL, *path))
            return false;
        if (m->in.count + m->in.limit_range_count == before && paths->count > 1)
            ADD_NOTE(m->pool, m->notes, "%s adds no tenant of its own", *path);
    }
    for (size_t i = 0; i < m->in.count && i < MOST_TENANTS; i++) {
        const struct service *s = &m->in.services[i];
        const char *slice = s->spelling == &systemd_spelling ? systemd_slice(m->pool, s) : NULL,
                   *path = slice ? path_beside(m->pool, s->origin, basename(slice)) : "";

        if (access(path, F_OK) == 0 && !find_slice(m, slice) &&
            !inventory_load(&m->in, &systemd_spelling, path))
            return false;
    }
    if (m->in.count > MOST_TENANTS)
        return error_input(m->in.err,
                           "there are more than %d containers, services and units; import fewer",
                           MOST_TENANTS);
    inventory_finish(&m->in);
    FOR_EACH (s, m->in.services, m->in.count)
        if (!s->absent)
            return true;
    return inventory_choose(&m->in, NULL, "") != NULL; /* which says why there is nothing */
}

/* libyaml writes no comments. A tenant that runs something is one line. */
static const char *with_comments(struct pool *pool, const char *yaml)
{
    struct strings lines = {0};
    char *rest = text_copy(pool, yaml);

    strings_add(pool, &lines,
                "# Every tenant wants all the CPU that it can get, so this shows the worst "
                "case.\n# Run it with: cgbench run FILE");
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (text_ends(line, "workload: spin}"))
            ADD_NOTE(pool, &lines,
                     "%*s# put its real load here: `command: ...` in place of `workload`",
                     (int)strspn(line, " "), "");
        strings_add(pool, &lines, line);
    }
    return strings_join(pool, &lines, "\n");
}

bool import_write(struct pool *pool, const struct strings *paths, const char *weight_rule,
                  const char **text, struct strings *notes, struct error *err)
{
    struct importer m = {.in = {.pool = pool, .err = err}, .pool = pool, .notes = notes};
    struct node *root = node_new(pool, NODE_MAP);

    node_put_text(pool, root, "name", "imported");
    node_put_text(pool, root, "duration", "2s");
    node_put_text(pool, root, "weight_rule", weight_rule);
    m.top = node_add(pool, root, "tenants", NODE_MAP);
    if (!load_all(&m, paths))
        return false;
    FOR_EACH (note, m.in.notes.items, m.in.notes.count)
        strings_add(pool, notes, *note);
    FOR_EACH (s, m.in.services, m.in.count)
        if (s->part != PART_INIT && !s->absent)
            name_index_add(pool, &m.repeated, s->name,
                           name_index_find(&m.repeated, s->name) == NOT_FOUND ? 1 : 2);
    FOR_EACH (s, m.in.services, m.in.count)
        if (!add_listed(&m, s))
            return false;
    for (size_t i = 0; i < m.slice_count; i++)
        if (m.slice_groups[i]->count == 0)
            node_put_text(pool, add_tenant(&m, m.slice_groups[i], "member", 1), "workload", "spin");
    *text = yaml_dump(pool, root, err);
    *text = *text ? with_comments(pool, *text) : NULL;
    return *text != NULL;
}
