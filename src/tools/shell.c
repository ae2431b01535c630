/* Shell lines as people paste them, and values that only a shell could know. */
#include "cgbench/tools.h"

#include <string.h>

#define ENDS_A_COMMAND ";&|()\n"

enum { DEEPEST_SUBSTITUTION = 4 };

struct lexer {
    const char *at;
    char *out;
};

/* YAML folds a continued line into "\ ", and other shells continue with ` or ^. */
static void skip_blanks(struct lexer *l)
{
    for (;;) {
        const char *c = l->at += strspn(l->at, " \t\r"),
                   *next = *c ? c + 1 + strspn(c + 1, " \t\r") : c;

        if (*c == '#')
            l->at += strcspn(c, "\n");
        else if (text_starts(c, "`#") && strchr(c + 1, '`'))
            l->at = strchr(c + 1, '`') + 1;
        else if (*c && strchr("\\`^", *c) &&
                 (*next == '\n' || (*c == '\\' && (next > c + 1 || !*next))))
            l->at = next + (*next == '\n');
        else if (*c == '\n' && *next == '-') /* no command starts so: the backslash was left out */
            l->at = next;
        else
            return;
    }
}

/* The length of a substitution or a <placeholder> here, or 0. */
static size_t span_unknown(const char *c)
{
    size_t length = 1 + strcspn(c + 1, *c == '`' ? "`" : "<> \n"), depth = 1;

    if (*c != '$')
        return c[length] == (*c == '`' ? '`' : '>') ? length + 1 : 0;
    if (c[1] != '(' && c[1] != '{')
        return 0;
    for (length = 2; c[length] && depth; length++)
        depth = depth + (c[length] == c[1]) - (c[length] == (c[1] == '(' ? ')' : '}'));
    return length;
}

/* Returns the quote that is still open, or 0. */
static char read_word(struct lexer *l)
{
    char quote = 0;

    while (*l->at && (quote || !strchr(" \t\r" ENDS_A_COMMAND, *l->at))) {
        const char *c = l->at++;
        size_t unknown = quote != '\'' && strchr(quote ? "$`" : "$`<", *c) ? span_unknown(c) : 0;

        if (unknown) {
            l->out = mempcpy(l->out, c, unknown);
            l->at = c + unknown;
        } else if (*c == quote || (!quote && strchr("'\"", *c))) {
            quote = (char)(quote ? 0 : *c);
        } else if (*c == '\\' && c[1] && (!quote || (quote == '"' && strchr("\"\\$`\n", c[1])))) {
            if (*l->at++ != '\n')
                *l->out++ = c[1];
        } else {
            *l->out++ = *c;
            l->at += !quote && strchr("<>", *c) && *l->at == '&';
        }
    }
    *l->out++ = '\0';
    return quote;
}

/* Of NAME=(...), the words in the brackets are no command, and cannot be followed to their use. */
static bool skip_array(const struct inventory *in, struct lexer *l, const char *name, int line)
{
    const char *items = text_slice(in->pool, l->at, strcspn(l->at, ")"));

    l->at += strlen(items);
    if (!strcasestr(items, "cpu"))
        return true;
    error_input(in->err, "the array %.80s(...) holds a CPU option, and cgbench expands nothing",
                name);
    error_hint(in->err, "write its options out in the command that uses them");
    return inventory_blame(in, line);
}

static bool split(const struct inventory *in, const char *text, int line,
                  struct shell_command **commands, size_t *count)
{
    struct lexer l = {text, NEW(in->pool, char, strlen(text) + 1)};
    struct shell_command *current = NULL;
    const char *counted = text;
    bool is_redirected = false;

    for (skip_blanks(&l); *l.at; skip_blanks(&l)) {
        const char *word = l.out, *start = l.at, *sign = start + strspn(start, "012");

        for (; counted < start; counted++)
            line += *counted == '\n';
        if (strchr(ENDS_A_COMMAND, *l.at)) {
            l.at++;
            current = NULL;
            continue;
        }
        if (read_word(&l)) {
            error_input(in->err, "a quote is never closed in: %.100s", start);
            error_hint(in->err, "close it, or put a backslash before it");
            return inventory_blame(in, line);
        }
        if (*l.at == '(' && text_ends(word, "=") && !skip_array(in, &l, word, line))
            return false;
        bool redirects = *sign == '>' || (*sign == '<' && !span_unknown(sign)),
             is_target = is_redirected;
        is_redirected = redirects && strchr("<>", l.at[-1]);
        if (redirects || is_target)
            continue;
        current = current ?: PUSH(in->pool, *commands, *count);
        current->line = current->line ?: line;
        strings_add(in->pool, &current->words, word);
    }
    return true;
}

/* What is between the brackets or backticks of a word's substitution, if that starts something. */
static const char *starter_in(struct pool *pool, const char *word)
{
    const char *open = strstr(word, "$(") ?: strchr(word, '`');
    size_t length = open ? span_unknown(open) : 0, lead = open && *open == '$' ? 2 : 1;

    if (length <= lead)
        return NULL;
    const char *inner = text_slice(pool, open + lead, length - lead - 1);
    return strstr(inner, "docker ") || strstr(inner, "podman ") || strstr(inner, "nerdctl ") ||
                   strstr(inner, "systemd-run ")
               ? inner
               : NULL;
}

static bool split_nested(const struct inventory *in, const char *text, int line, int depth,
                         struct shell_command **commands, size_t *count)
{
    struct shell_command *own = NULL;
    size_t own_count = 0;

    if (!split(in, text, line, &own, &own_count))
        return false;
    FOR_EACH (command, own, own_count) {
        FOR_EACH (word, command->words.items, command->words.count) {
            const char *inner = starter_in(in->pool, *word);

            if (inner && depth == DEEPEST_SUBSTITUTION) {
                error_input(in->err, "substitutions are nested more than %d deep", depth);
                return inventory_blame(in, command->line);
            }
            if (inner && !split_nested(in, inner, command->line, depth + 1, commands, count))
                return false;
        }
        *PUSH(in->pool, *commands, *count) = *command;
    }
    return true;
}

bool shell_split(const struct inventory *in, const char *text, struct shell_command **commands,
                 size_t *count)
{
    return split_nested(in, text, 1, 0, commands, count);
}

bool term_value(const struct inventory *in, const struct term *term, struct strings *notes,
                const char **value)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    size_t depth = 0;

    if (!term->value) {
        error_input(in->err, "it must be one value, not a list or a map");
        return term_blame(term, in->err);
    }
    char *out = NEW(in->pool, char, strlen(term->value) + 1);
    *value = out;
    for (const char *c = term->value; *c; c++) {
        const char *after = text_starts(c, "${") ? c + 2 + strspn(c + 2, letters) : "";

        after += *after == ':';
        if (*after == '-') {
            c = after;
            depth++;
        } else if (*c == '}' && depth) {
            depth--;
        } else if (strchr("$`<", *c)) {
            error_input(in->err,
                        "the value of %.80s cannot be known, since cgbench expands nothing",
                        term->value);
            error_hint(
                in->err,
                "put the value in its place; for Compose, use what `docker compose config` prints");
            return term_blame(term, in->err);
        } else {
            *out++ = *c;
        }
    }
    if (!text_equal(*value, term->value))
        ADD_NOTE(in->pool, notes, "%s: took the default of %.80s; no variable or .env file is read",
                 term->name, term->value);
    return true;
}
