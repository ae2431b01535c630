/* Finds credentials among a command's words, and in an experiment file. */
#include "cgbench/secrets.h"

#include <ctype.h>
#include <string.h>

/* In a URL or a header, a name that holds any of these may be a credential's. */
#define SUSPECT "auth token key secret pass pwd sig session credential cookie jwt"
#define HARMLESS_HEADERS "accept content- host agent connection cache- origin referer range"
#define TAKE_A_LINE                                                                                \
    "-c -ec -lc -euc --prepare prepare --conclude conclude --ready ready --load --load-command "   \
    "--neighbor --jerry --neighbor-command --workload command"

enum {
    SHORTEST_ALONE = 6, /* a shorter one is hidden only after its lead, or any 1 would be */
    DEEPEST = 4,        /* of lines in lines */
};

/* Clients that take a password after a short option. */
static const struct client {
    const char *programs, *option;
    bool is_attached;
} clients[] = {
    {"mysql mysqlslap mysqladmin mysqldump mariadb mariadb-slap", "-p", true},
    {"redis-cli redis-benchmark valkey-cli valkey-benchmark memtier_benchmark", "-a", false},
    {"sshpass mongosh mongo", "-p", false},
    {"ab", "-A", false}};

struct search {
    struct pool *pool, *scratch;
    struct secrets *secrets;
    bool is_yaml; /* where any quoted text may be a line */
};

static bool contains_any(struct pool *pool, const char *name, const char *parts)
{
    struct strings list = text_split(pool, parts, ' ');

    FOR_EACH (part, list.items, list.count)
        if (strcasestr(name, *part))
            return true;
    return false;
}

bool secret_is_named(const char *name)
{
    static const char *const endings[] = {
        "password", "passwd",    "passphrase", "pass",       "pwd",        "secret",     "token",
        "apikey",   "accesskey", "secretkey",  "privatekey", "credential", "credentials"};
    char letters[128] = {0};
    size_t count = 0;

    for (const char *c = name; *c && count + 1 < sizeof(letters); c++)
        if (isalnum((unsigned char)*c))
            letters[count++] = (char)tolower((unsigned char)*c);
    if (text_ends(name, "_KEY") || text_ends(name, "_AUTH") || text_ends(name, "_PW"))
        return true;
    if (text_has_word("PWD OLDPWD env.PWD -pass --no-password", name, " ") ||
        text_ends(letters, "bypass"))
        return false;
    FOR_EACH (ending, endings, COUNT(endings))
        if (text_ends(letters, *ending))
            return true;
    return false;
}

static void add_once(struct pool *pool, const char *lead, const char *value, struct secrets *all)
{
    const char *key = text_format(pool, "%s\n%s", lead ?: "", value);

    if (name_index_find(&all->seen, key) != NOT_FOUND)
        return;
    name_index_add(pool, &all->seen, key, 0);
    *PUSH(pool, all->items, all->count) =
        (struct secret){text_copy(pool, lead), text_copy(pool, value)};
}

/* It only stands for one: a parameter, a variable, or what is hidden already. */
static bool is_placeholder(const char *value)
{
    static const char capitals[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

    return !*value || text_starts(value, SECRET_HIDDEN) || text_starts(value, "$(") ||
           (text_starts(value + (*value == '$'), "{") && text_ends(value, "}")) ||
           (*value == '$' && isupper((unsigned char)value[1]) &&
            !value[1 + strspn(value + 1, capitals)]);
}

/* A credential is hidden wherever it stands: a server may be given it too, or log it. */
void secrets_add(struct pool *pool, const char *lead, const char *value, struct secrets *secrets)
{
    if (is_placeholder(value))
        return;
    add_once(pool, lead, value, secrets);
    if (strlen(value) >= SHORTEST_ALONE)
        add_once(pool, NULL, value, secrets);
}

/* Such as USER:PASSWORD, or Bearer TOKEN. A password cannot be told from a user without it. */
static void add_with_last_part(const struct search *s, const char *lead, const char *value,
                               const char *separators)
{
    const char *last = value + strcspn(value, separators);

    secrets_add(s->pool, lead, value, s->secrets);
    if (*last && strlen(last + 1) >= SHORTEST_ALONE && !is_placeholder(last + 1))
        add_once(s->pool, NULL, last + 1, s->secrets);
}

static void find_in_url(const struct search *s, const char *host)
{
    const char *at = memrchr(host, '@', strcspn(host, "/?# "));

    if (!at && strchr(host, '@') && host[strcspn(host, ":/")] == ':' &&
        !isdigit((unsigned char)strchr(host, ':')[1]))
        at = strrchr(host, '@'); /* a password with a / or # that was not escaped */
    if (at)
        add_with_last_part(s, "://", text_slice(s->scratch, host, (size_t)(at - host)), ":");
    for (const char *c = strchr(host, '?'); c; c = strchr(c + 1, '&')) {
        char *value = text_slice(s->scratch, c, 1 + strcspn(c + 1, "&#"));
        const char *name = strsep(&value, "=");

        if (value && contains_any(s->scratch, name, SUSPECT))
            secrets_add(s->pool, name + 1, value, s->secrets);
    }
}

static void find_in_header(const struct search *s, const char *header)
{
    char *value = text_copy(s->scratch, header);
    const char *name = strsep(&value, ":");

    if (!value || is_placeholder(value = text_trim(value)))
        return;
    if (contains_any(s->scratch, name, SUSPECT))
        add_with_last_part(s, name, value, " =");
    else if (!contains_any(s->scratch, name, HARMLESS_HEADERS))
        add_once(s->pool, name, value, s->secrets); /* it may be one all the same */
}

/* "password": "x" in JSON, and password=x among other fields of a connection string or a form. */
static void find_in_fields(const struct search *s, const char *word)
{
    char *rest = text_copy(s->scratch, word);

    for (char *value; (value = strsep(&rest, ";&,{}"));) {
        char *name = strsep(&value, strstr(value, "\":") ? ":" : "=");

        if (!value || strchr(name, '/') || !secret_is_named(name))
            continue;
        value += strspn(value, " \"");
        name = text_trim(name);
        secrets_add(s->pool, strsep(&(char *){name + (*name == '"')}, "\""), strsep(&value, "\" "),
                    s->secrets);
    }
}

static void find_in_line(const struct search *s, const char *line, int depth);

/* `before` is the word, or the name in NAME=WORD, that it follows. */
static void find_in_word(const struct search *s, const char *before, const char *word, int depth)
{
    bool has_blank = strpbrk(word, " \t\n") != NULL;
    const char *sign = strchr(word, '='),
               *name = sign ? text_slice(s->scratch, word, (size_t)(sign - word)) : "";

    if (depth > DEEPEST)
        return;
    if (text_has_word("--header -H", before, " ")) {
        find_in_header(s, word);
    } else if (text_has_word("-u --user", before, " ") && strchr(word, ':') &&
               !isdigit((unsigned char)*word)) {
        add_with_last_part(s, before, word, ":");
    } else if (has_blank && (s->is_yaml || text_has_word(TAKE_A_LINE, before, " "))) {
        find_in_line(s, word, depth + 1);
    } else if (sign && !name[strcspn(name, " /:;&\"{")] && secret_is_named(name)) {
        secrets_add(s->pool, text_starts(name, "env.") ? name + strlen("env.") : name, sign + 1,
                    s->secrets);
    } else if (sign && !name[strcspn(name, " /:;&\"{")]) {
        find_in_word(s, name, sign + 1, depth + 1);
        find_in_fields(s, word);
    } else if (has_blank) {
        find_in_line(s, word, depth + 1);
        find_in_fields(s, word);
    } else {
        for (const char *url = word; (url = strstr(url, "://"));)
            find_in_url(s, url += strlen("://"));
        find_in_fields(s, word);
    }
}

/* --password X, `password: X` in YAML, PASSWORD 'X' in SQL, and the short options of clients. */
static void find_after_option(const struct search *s, const struct strings *words)
{
    const struct client *client = NULL;

    FOR_EACH (word, words->items, words->count) {
        const char *next = word[1] && *word[1] != '-' ? word[1] : "";
        bool is_key = s->is_yaml && text_ends(*word, ":");

        FOR_EACH (known, clients, COUNT(clients))
            client = text_has_word(known->programs, basename(*word), " ") ? known : client;
        if (client && client->is_attached && text_starts(*word, client->option))
            secrets_add(s->pool, client->option, *word + strlen(client->option), s->secrets);
        else if (client && text_equal(*word, client->option))
            add_with_last_part(s, *word, next, ":");
        else if ((**word == '-' || is_key || text_equal(*word, "PASSWORD")) &&
                 !strchr(*word, '=')) {
            const char *name = text_slice(s->scratch, *word, strlen(*word) - is_key);

            if (secret_is_named(name))
                secrets_add(s->pool, name, next, s->secrets);
        }
    }
}

static void find_in_line(const struct search *s, const char *line, int depth)
{
    struct strings words = {0};

    if (!words_split(s->scratch, line, &words, &(struct error){0})) /* an apostrophe in a comment */
        words = text_split(s->scratch, line, ' ');
    FOR_EACH (word, words.items,
              words.count) { /* what ends a command or an item is no part of it */
        const char *from = *word + (s->is_yaml ? strspn(*word, "[") : 0);

        from += s->is_yaml && *from == '{' && text_ends(from, ":");
        size_t length = strlen(from);

        while (length && strchr(s->is_yaml ? ";,]" : depth ? ";" : "", from[length - 1]))
            length--;
        while (s->is_yaml && length && from[length - 1] == '}' && !strchr(from, '{'))
            length--;
        *word = text_slice(s->scratch, from, length);
    }
    FOR_EACH (word, words.items, words.count)
        find_in_word(s, word > words.items ? word[-1] : "?", *word, depth);
    find_after_option(s, &words);
}

void secrets_find_in_words(struct pool *pool, const char *words, struct secrets *secrets)
{
    SCRATCH_POOL(scratch);

    find_in_line(&(struct search){pool, &scratch, secrets, false}, words, 0);
}

void secrets_find_in_yaml(struct pool *pool, const char *text, struct secrets *secrets)
{
    SCRATCH_POOL(scratch);
    struct strings lines = text_split(&scratch, text, '\n');

    FOR_EACH (line, lines.items, lines.count)
        find_in_line(&(struct search){pool, &scratch, secrets, true}, *line, 0);
}
