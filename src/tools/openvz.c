/* OpenVZ: a container's configuration, which is shell, or the options of vzctl. */
#include "cgbench/tools.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define EXAMPLE "`--cpulimit 50` or `CPULIMIT=50`"

static void add_term(struct inventory *in, struct service *s, const char *key, const char *value,
                     int line)
{
    char *name = text_copy(in->pool, key + strspn(key, "-"));

    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    terms_add(in, &s->terms, name, value, line);
    s->name = text_equal(name, "name") && value ? value : s->name;
}

static bool read_text(struct inventory *in, const char *text)
{
    struct service *s = inventory_add(
        in, &openvz_spelling,
        in->is_file ? text_slice(in->pool, basename(in->origin), strcspn(basename(in->origin), "."))
                    : NULL,
        1);
    struct shell_command *commands = NULL;
    size_t count = 0;

    if (!shell_split(in, text, &commands, &count))
        return false;
    FOR_EACH (command, commands, count) {
        for (const char *const *word = command->words.items; *word; word++) {
            char *value = text_copy(in->pool, *word);
            const char *key = strsep(&value, "=");

            if (value || *key == '-' || strcasestr(key, "cpu"))
                add_term(in, s, key,
                         value
                             ?: *key == '-' && word[1] && !text_starts(word[1], "--") ? *++word
                                                                                      : NULL,
                         command->line);
        }
    }
    return s->terms.count > 0 || inventory_refuse_empty(in, text, EXAMPLE);
}

static bool read_node(struct inventory *in, const struct node *node)
{
    struct service *s = inventory_add(in, &openvz_spelling, NULL, node->line);

    if (node->kind != NODE_MAP)
        return inventory_refuse_empty(in, NULL, EXAMPLE);
    FOR_EACH (item, node->items, node->count)
        add_term(in, s, item->key, item->value->kind == NODE_NULL ? "" : item->value->text,
                 item->line);
    return s->terms.count > 0 || inventory_refuse_empty(in, NULL, EXAMPLE);
}

/* 0 and "unlimited" are none. `cpus` caps the CPUs in use at once without pinning, so the nearest
 * thing to it is a quota. */
static bool read_cap(struct inventory *in, const struct term *term, bool is_percent, double *least)
{
    double cpus = 0;

    if (!term->value || text_has_word("0 0% unlimited", term->value, " "))
        return true;
    if (is_percent && tolower((unsigned char)term->value[strlen(term->value) - 1]) == 'm') {
        error_input(in->err,
                    "a limit in MHz depends on the host; give it as a percentage of one CPU");
        return term_blame(term, in->err);
    }
    if (!cpus_parse(is_percent && !text_ends(term->value, "%")
                        ? text_format(in->pool, "%s%%", term->value)
                        : term->value,
                    &cpus, in->err))
        return term_blame(term, in->err);
    *least = *least > 0 ? fmin(*least, cpus) : cpus;
    return true;
}

static bool settle(struct inventory *in, const struct service *s, struct wanted_limits *w)
{
    enum { CPUS, LIMIT, UNITS, MASK, NODES, KEYS };
    static const char *const keys[KEYS] = {"cpus", "cpulimit", "cpuunits", "cpumask", "nodemask"};
    struct term given[KEYS] = {0};

    FOR_EACH (term, s->terms.items, s->terms.count) {
        const char *const *key = LOOKUP(term->name, keys), *value = NULL;

        if (!key && !strstr(term->name, "cpu"))
            continue;
        if (!key || !term->value) {
            (void)(key ? error_input(in->err, "it needs a value")
                       : ERROR_UNKNOWN(in->err, "CPU setting", term->name, keys));
            return term_blame(term, in->err);
        }
        if (!term_value(in, term, &w->notes, &value))
            return false;
        given[key - keys] = *term;
        given[key - keys].value = *value && !text_has_word("all auto", value, " ") ? value : NULL;
    }
    if (given[UNITS].value && !integer_parse(given[UNITS].value, 8, 500000, &w->shares, in->err))
        return term_blame(&given[UNITS], in->err);
    if (!read_cap(in, &given[CPUS], false, &w->quota_cpus) ||
        !read_cap(in, &given[LIMIT], true, &w->quota_cpus) ||
        !term_list(in, &given[MASK], &w->cpuset) || !term_list(in, &given[NODES], &w->mems))
        return false;
    FOR_EACH (term, given, KEYS)
        if (term->value)
            w->spelled = text_join(
                in->pool, w->spelled, " ",
                words_quote(in->pool,
                            &(struct strings){(const char *[]){text_format(
                                                  in->pool, "--%s=%s", term->name, term->value)},
                                              1}));
    return true;
}

const struct spelling openvz_spelling = {"openvz", TOOL_NONE, read_text, read_node, settle};
