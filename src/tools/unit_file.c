/* systemd's settings as text: unit files with their drop-ins, what `systemctl cat` and `show`
 * print, and the command lines of systemd-run and `systemctl set-property`. */
#include "cgbench/tools.h"

#include "cgbench/file.h"

#include <stdlib.h>
#include <string.h>

#define EXAMPLE "CPUQuota=50%"
#define CONTROLLED "Service Slice Scope Socket Mount Swap"

bool is_unit_name(const char *name)
{
    return strrchr(name, '.') &&
           text_has_word(".service .slice .scope .socket .mount .swap .container",
                         strrchr(name, '.'), " ");
}

struct reading {
    struct inventory *in;
    size_t unit;
    const char *section; /* NULL before the first */
    bool has_id, has_any;
    struct terms podman_args; /* of a quadlet */
};

static void begin_unit(struct reading *r, const char *name, int line)
{
    r->unit = r->in->count;
    r->has_id = false;
    inventory_add(r->in, &systemd_spelling, name, line);
}

/* Outside a file, several settings may stand on one line. Gives the start of the next, or NULL. */
static char *next_setting(const struct reading *r, const char *key, char *value)
{
    if (r->in->is_file || r->section || text_starts(key, "Exec") ||
        text_has_word("Description Environment", key, " "))
        return NULL;
    for (char *c = value; *(c += strcspn(c, " \t#;")) == ' ' || *c == '\t'; c++) {
        size_t letters = strspn(c + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");

        if (letters && c[1 + letters] == '=') {
            *c = '\0';
            return c + 1;
        }
    }
    return NULL;
}

/* A unit reads only the section of its own type. A slice and a scope start no process, so they have
 * no use for what is set on one. */
static bool is_ignored(const struct reading *r, const char *key)
{
    const char *name = r->in->services[r->unit].name,
               *type = is_unit_name(name) && !text_ends(name, ".container") ? strrchr(name, '.') + 1
                                                                            : NULL;

    if (!r->section)
        return false;
    return !text_has_word(CONTROLLED, r->section, " ") ||
           (type && strcasecmp(type, r->section) != 0) ||
           (text_has_word("Slice Scope", r->section, " ") &&
            (text_starts(key, "CPUAffinity") || text_starts(key, "CPUScheduling")));
}

static bool read_assignment(struct reading *r, char *rest, int line)
{
    struct inventory *in = r->in;

    while (rest) {
        char *value = rest;
        const char *key = text_trim(strsep(&value, "="));
        bool is_about_cpu =
            strcasestr(key, "cpu") && !text_starts(key, "Condition") && !text_starts(key, "Assert");

        if (is_about_cpu && (!value || is_ignored(r, key))) {
            error_input(in->err, "systemd would ignore \"%.80s\", which %s", key,
                        value ? text_format(in->pool, "stands under [%.40s]", r->section)
                              : "has no =");
            error_hint(in->err,
                       text_starts(key, "CPUAff")
                           ? "put it under [Service] of a service; a slice takes AllowedCPUs="
                           : "write it like CPUQuota=50%%, under [Service] of a service or [Slice] "
                             "of a slice");
            return inventory_blame(in, line);
        }
        if (!value)
            return true;
        rest = next_setting(r, key, value);
        value = text_trim(value);
        if (text_equal(key, "Id") && !r->section) {
            in->services[r->unit].name = value;
            r->has_id = true;
        }
        r->has_any = true;
        if (text_equal(r->section, "Container") && text_equal(key, "PodmanArgs")) {
            r->podman_args.count = *value ? r->podman_args.count : 0; /* an empty one starts anew */
            terms_add(in, &r->podman_args, key, value, line);
        }
        if (!r->section || text_has_word(CONTROLLED, r->section, " "))
            terms_add(in, &in->services[r->unit].terms, key, value, line);
    }
    return true;
}

static bool read_line(struct reading *r, char *text, int line)
{
    if (*text == '[' && text_ends(text, "]")) {
        r->section = text_slice(r->in->pool, text + 1, strlen(text) - 2);
        r->has_any = true;
        return true;
    }
    if (!*text || text_starts(text, "$ ") || text_starts(text, "systemctl ") ||
        text_starts(r->section ?: "", "X-"))
        return true;
    return read_assignment(r, text, line);
}

/* `systemctl show` parts units by an empty line, and `systemctl cat` names each file in a comment.
 */
static bool read_lines(struct reading *r, const char *text)
{
    char *rest = text_copy(r->in->pool, text), *joined = NEW(r->in->pool, char, strlen(text) + 2),
         *end = joined;
    bool is_cat = text_starts(text, "# /") && !r->has_any, is_parted = false;

    for (int number = 1, first = 1; rest; number++) {
        char *line = text_trim(strsep(&rest, "\n"));
        struct service *unit = &r->in->services[r->unit];

        if (is_cat && text_starts(line, "# /") && is_unit_name(line) && !strchr(line + 2, ' ') &&
            number > 1)
            begin_unit(r, basename(line), number);
        else if (is_cat && number == 1 && is_unit_name(line) && !is_unit_name(unit->name))
            unit->name = basename(line);
        if (*line == '#' || *line == ';')
            continue;
        if (*line && is_parted && r->has_id)
            begin_unit(r, NULL, number);
        is_parted = !*line;
        first = end == joined ? number : first;
        end = stpcpy(end, line);
        if (text_ends(line, "\\") && !text_ends(line, "\\\\") && rest) {
            end[-1] = ' ';
            continue;
        }
        if (!read_line(r, text_trim(joined), first))
            return false;
        joined = ++end;
    }
    return true;
}

static bool read_drop_ins(struct reading *r)
{
    const char *path = r->in->origin;
    struct pairs files = unit_list_drop_ins(r->in->pool, path);

    FOR_EACH (file, files.items, files.count) {
        const char *text = inventory_read_file(r->in, file->value);

        r->in->origin = file->value;
        r->section = NULL;
        if (!text || !read_lines(r, text))
            return false;
    }
    r->in->origin = path;
    return true;
}

/* Its options end at its command, but the properties of set-property are operands. */
static void read_command(struct inventory *in, struct service *s, const char *const *word)
{
    static const char take_values[] =
        "-u -M -H -E -C --unit --description --slice --uid --gid --nice --working-directory "
        "--setenv --service-type --machine --host --on-active --on-boot --on-calendar "
        "--timer-property --property -p";
    bool sets_properties = text_equal(*word, "set-property");

    for (word += **word != '-';
         *word && (sets_properties || (**word == '-' && !text_equal(*word, "--"))); word++) {
        const char *option = *word, *value = option,
                   *letter =
                       option + (*option == '-') + strspn(option + (*option == '-'), "qtPdrGS");

        if (*option == '-') {
            value = option[1] == '-' ? strchrnul(option, '=') : letter + (*letter != '\0');
            option = option[1] == '-' ? text_slice(in->pool, option, (size_t)(value - option))
                                      : text_format(in->pool, "-%c", *letter);
            value = *value                                               ? value + (*value == '=')
                    : text_has_word(take_values, option, " ") && word[1] ? *++word
                                                                         : "";
        }
        if (text_has_word("-u --unit", option, " ") ||
            (*option != '-' && !strchr(value, '=') && !strcasestr(value, "cpu")))
            s->name = value;
        else if (text_has_word("--slice --nice", option, " "))
            terms_add(in, &s->terms, option[2] == 's' ? "Slice" : "Nice", value, s->line);
        else if (*option != '-' || text_has_word("-p --property", option, " ") ||
                 strcasestr(option, "cpu"))
            terms_add(in, &s->terms,
                      text_starts(option, "--cpu")
                          ? option
                          : text_slice(in->pool, value, strcspn(value, "=")),
                      strchr(value, '=') ? strchr(value, '=') + 1 : NULL, s->line);
    }
    for (; *word; word++)
        if (strstr(*word, "CPU") && strchr(*word, '='))
            ADD_NOTE(in->pool, &s->notes,
                     "%.80s follows the command, so it goes to that, and sets no limit", *word);
}

static bool read_commands(struct inventory *in, const char *text)
{
    struct shell_command *commands = NULL;
    size_t count = 0;

    if (!shell_split(in, text, &commands, &count))
        return false;
    FOR_EACH (command, commands, count) {
        const char *const *word = command->words.items;

        while (*word && **command->words.items != '-' &&
               !text_has_word("systemd-run set-property", basename(*word), " "))
            word++;
        if (*word)
            read_command(in, inventory_add(in, &systemd_spelling, NULL, command->line), word);
    }
    return true;
}

/* A quadlet's container has a group of its own, inside the unit's. */
static bool add_container(struct reading *r)
{
    struct inventory *in = r->in;
    struct terms terms = {0};

    FOR_EACH (args, r->podman_args.items, r->podman_args.count) {
        struct inventory options = {.pool = in->pool, .err = in->err};

        if (!*args->value)
            continue;
        if (!docker_read_text(&options, text_format(in->pool, "podman run %s IMAGE", args->value)))
            return term_blame(args, in->err);
        FOR_EACH (term, options.services->terms.items, options.services->terms.count)
            *PUSH(in->pool, terms.items, terms.count) =
                (struct term){term->name, term->value, args->origin, args->line};
    }
    if (terms.count == 0)
        return true;
    const char *unit = in->services[r->unit].name;
    struct service *s = inventory_add(
        in, &docker_spelling, text_format(in->pool, "systemd-%.*s", (int)strcspn(unit, "."), unit),
        terms.items->line);
    s->terms = terms;
    s->inside = r->unit;
    return true;
}

bool systemd_read_text(struct inventory *in, const char *text)
{
    struct reading r = {.in = in};
    const char *first = text, *name = in->is_file ? basename(in->origin) : "";

    while (*(first += strspn(first, " \t\n")) == '#' || *first == ';')
        first += strcspn(first, "\n");
    const char *start = text_slice(in->pool, first, strcspn(first, "=\n"));
    if (*first == '-' || strstr(start, "systemd-run") || strstr(start, "set-property") ||
        strstr(text, "$(systemd-run ") || strstr(text, "\nsystemd-run ") ||
        strstr(text, "\nsudo systemd-run "))
        return read_commands(in, text);
    if (in->is_file && text_ends(path_parent(in->pool, in->origin), ".d"))
        name = basename(text_slice(in->pool, in->origin,
                                   strlen(path_parent(in->pool, in->origin)) - strlen(".d")));
    begin_unit(&r, name, 1);
    if (!read_lines(&r, text) || (in->is_file && is_unit_name(in->origin) && !read_drop_ins(&r)))
        return false;
    return r.has_any ? add_container(&r) : inventory_refuse_empty(in, text, EXAMPLE);
}

bool systemd_read_node(struct inventory *in, const struct node *node)
{
    struct service *s = inventory_add(in, &systemd_spelling, NULL, node->line);

    node = node_get(node, "Service") ?: node;
    if (node->kind != NODE_MAP)
        return inventory_refuse_empty(in, NULL, EXAMPLE);
    FOR_EACH (item, node->items, node->count)
        for (size_t i = 0; i < node_list_count(item->value); i++)
            terms_add_node(
                in, &s->terms, item->key,
                &(struct node_item){.line = item->line, .value = node_list_item(item->value, i)});
    return s->terms.count > 0 || inventory_refuse_empty(in, NULL, EXAMPLE);
}
