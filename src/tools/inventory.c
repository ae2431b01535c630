/* What the readers of other tools' files share: the list of services, places in errors, and the
 * choice of one. */
#include "cgbench/tools.h"

#include "cgbench/cpulist.h"

#include <string.h>

enum { MOST_LISTED = 12 };

struct service *inventory_add(struct inventory *in, const struct spelling *spelling,
                              const char *name, int line)
{
    struct service *service = PUSH(in->pool, in->services, in->count);

    *service = (struct service){.spelling = spelling,
                                .name = name && *name ? name : "main",
                                .origin = in->origin,
                                .line = line,
                                .pod = NOT_FOUND,
                                .inside = NOT_FOUND};
    return service;
}

void terms_add(const struct inventory *in, struct terms *terms, const char *name, const char *value,
               int line)
{
    *PUSH(in->pool, terms->items, terms->count) = (struct term){name, value, in->origin, line};
}

void terms_add_node(const struct inventory *in, struct terms *terms, const char *name,
                    const struct node_item *item)
{
    terms_add(in, terms, name, item->value->kind == NODE_NULL ? "" : item->value->text, item->line);
}

void service_note_command(struct pool *pool, struct strings *notes, const struct node *command)
{
    static const char *const programs[] = {"taskset",  "numactl", "nice",  "chrt",
                                           "cpulimit", "docker",  "podman"};

    for (size_t i = 0; command && i < node_list_count(command); i++)
        FOR_EACH (program, programs, COUNT(programs))
            if (text_has_word(node_list_item(command, i)->text, *program, " \t\n/'\";"))
                ADD_NOTE(pool, notes, "its command runs %s, whose CPU settings are not read%s",
                         *program,
                         program < programs + 5
                             ? ""
                             : "; a container is outside the group, so give its line by itself");
}

static bool blame(struct error *err, const char *origin, int line)
{
    if (!origin)
        return false;
    if (text_equal(origin, PASTED))
        return line && error_prefix(err, "its line %d", line);
    return line ? error_prefix(err, "%s:%d", origin, line) : error_prefix(err, "%s", origin);
}

bool inventory_blame(const struct inventory *in, int line)
{
    return blame(in->err, in->origin, line);
}

bool term_blame(const struct term *term, struct error *err)
{
    if (term->value && strstr(term->value, "{{"))
        error_hint(err, HELM_HINT);
    if (!text_starts(err->message, "unknown "))
        error_prefix(err, "%.100s", term->name);
    return blame(err, term->origin, term->line);
}

bool term_list(const struct inventory *in, const struct term *term, const char **list)
{
    struct cpulist ids;

    if (term->value && !cpulist_parse(term->value, &ids, in->err))
        return term_blame(term, in->err);
    *list = term->value ? cpulist_text(in->pool, &ids) : NULL;
    return true;
}

bool inventory_refuse_empty(const struct inventory *in, const char *text, const char *example)
{
    if (in->is_file || !text)
        error_input(in->err, "it holds no setting");
    else
        error_input(in->err, "\"%.60s\" holds no setting", text);
    error_hint(in->err, "write it like %s%s", example,
               in->is_file ? "" : ", or {file: PATH}; for no limit, leave the key out");
    return inventory_blame(in, 0);
}

const char *inventory_read_file(const struct inventory *in, const char *path)
{
    char *text = input_read_text(in->pool, path, MOST_MANIFEST_BYTES, in->err), *out = text;

    for (const char *c = text; c && (c == text || c[-1]); c++) {
        if (text_starts(c, "\xC2\xA0")) { /* a web page's no-break space */
            *out++ = ' ';
            c++;
        } else if (c[0] != '\r' || c[1] != '\n') {
            *out++ = (char)(*c == '\r' ? '\n' : *c);
        }
    }
    /* The fence of a snippet that was copied from Markdown becomes a comment. */
    for (char *c = text; c && (c = strstr(c, "```")); c++)
        if (c == text || c[-1] == '\n')
            *c = '#';
    return text;
}

bool text_is_yaml(const char *text)
{
    while (*(text += strspn(text, " \t\r\n")) == '#')
        text += strcspn(text, "\n");
    size_t key = strcspn(text, ": =\t\n");
    key += strspn(text + key, " \t");
    return text_starts(text, "---") || text_starts(text, "- ") || (*text && strchr("{[%", *text)) ||
           (text[key] == ':' && strchr(" \t\r\n", text[key + 1]));
}

const struct node *inventory_parse_yaml(const struct inventory *in, const char *text)
{
    const struct node *documents = NULL;
    int line = 0;

    if (yaml_load_foreign(in->pool, text, &documents, &line, in->err))
        return documents;
    if (strstr(text, "{{ ") || strstr(text, "{{-") || strstr(text, "{{."))
        error_hint(in->err, HELM_HINT);
    inventory_blame(in, line);
    return NULL;
}

bool inventory_read_yaml(struct inventory *in, const struct spelling *spelling, const char *text)
{
    const struct node *documents = inventory_parse_yaml(in, text);

    if (!documents)
        return false;
    FOR_EACH (document, documents->items, documents->count)
        if (!spelling->read_node(in, document->value))
            return false;
    return true;
}

static const char *full_name(struct pool *pool, const struct inventory *in, const struct service *s,
                             bool with_space)
{
    const struct pod *pod = s->pod == NOT_FOUND ? &(struct pod){0} : &in->pods[s->pod];

    return text_join(pool, text_join(pool, with_space ? pod->space : NULL, "/", pod->name), "/",
                     s->name);
}

/* The lower, the better it fits; 0: not at all. */
static int fit_by_name(const struct inventory *in, const struct service *s, const char *name)
{
    SCRATCH_POOL(pool);
    const char *pod = s->pod == NOT_FOUND ? NULL : in->pods[s->pod].name;

    if (!name)
        return s->part == PART_INIT ? 2 : 1;
    if (text_equal(name, s->name) || text_equal(name, full_name(&pool, in, s, false)) ||
        text_equal(name, full_name(&pool, in, s, true)))
        return 1;
    if (text_equal(text_format(&pool, "%s.service", name), s->name) ||
        text_equal(name, text_join(&pool, pod, "-", s->name)))
        return 2;
    return text_equal(name, pod) && s->part != PART_INIT ? 3 : 0;
}

/* What runs comes first, and a quadlet's container before its unit. */
static int fit(const struct inventory *in, const struct service *s, const char *name)
{
    bool holds_next = s + 1 < in->services + in->count && s[1].inside == (size_t)(s - in->services);
    int own = fit_by_name(in, s, name);

    if (holds_next || (!name && s->absent))
        return 0;
    if (s->inside != NOT_FOUND && !own)
        own = fit_by_name(in, &in->services[s->inside], name);
    return own && s->absent ? own + 3 : own;
}

const struct service *inventory_choose(const struct inventory *in, const char *name,
                                       const char *how)
{
    const struct service *chosen = NULL;
    struct strings names = {0};
    size_t count = 0;
    int best = 0;

    FOR_EACH (s, in->services, in->count) {
        int own = fit(in, s, name);

        best = own && (!best || own < best) ? own : best;
    }
    FOR_EACH (s, in->services, in->count) {
        if (fit(in, s, name) != best)
            continue;
        chosen = s;
        if (count++ < MOST_LISTED)
            strings_add(in->pool, &names, full_name(in->pool, in, s, true));
    }
    if (best && count == 1)
        return chosen;
    if (!best && !name && in->count) {
        error_input(in->err, "nothing in it runs: %.100s %s", in->services->name,
                    in->services->absent);
        inventory_blame(in, 0);
        return NULL;
    }
    if (in->count == 0) {
        error_input(in->err, "it holds no container, service or unit%s%s",
                    in->notes.count ? ": " : "", in->notes.count ? *in->notes.items : "");
        inventory_blame(in, 0);
        return NULL;
    }
    if (best)
        error_input(in->err, "there are %zu candidates%s%.100s", count, name ? " for " : "",
                    name ?: "");
    else
        error_input(in->err, "nothing in it is called \"%.100s\"", name);
    error_hint(in->err, "choose one %s: %s%s", how, strings_join(in->pool, &names, ", "),
               count > MOST_LISTED ? ", ..." : "");
    inventory_blame(in, 0);
    return NULL;
}
