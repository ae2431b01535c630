#include "cgbench/text.h"

static const char blanks[] = " \t\r\n";

static const char *skip_blanks(const char *line)
{
    for (;;) {
        line += strspn(line, blanks);
        if (!text_starts(line, "\\\n"))
            return line;
        line += 2;
    }
}

bool words_split(struct pool *pool, const char *line, struct strings *words, struct error *err)
{
    char *out = NEW(pool, char, strlen(line) + 1);

    *words = (struct strings){0};
    for (const char *c = skip_blanks(line); *c; c = skip_blanks(c)) {
        char quote = 0;
        strings_add(pool, words, out);
        for (; *c && (quote || !strchr(blanks, *c)); c++) {
            if (*c == quote) {
                quote = 0;
            } else if (!quote && (*c == '\'' || *c == '"')) {
                quote = *c;
            } else if (*c == '\\' && c[1] &&
                       (!quote || (quote == '"' && strchr("\"\\$`\n", c[1])))) {
                if (*++c != '\n')
                    *out++ = *c;
            } else {
                *out++ = *c;
            }
        }
        if (quote) {
            error_input(err, "a quote (%c) is never closed in: %.200s", quote, line);
            return error_hint(err, "close it, or put a backslash before it");
        }
        *out++ = '\0';
    }
    return true;
}

static const char *quote_word(struct pool *pool, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";

    if (*word && word[strspn(word, plain)] == '\0')
        return word;
    char *quoted = NEW(pool, char, 4 * strlen(word) + 3), *out = quoted;
    *out++ = '\'';
    for (; *word; word++)
        out = *word == '\'' ? stpcpy(out, "'\\''") : mempcpy(out, word, 1);
    *out = '\'';
    return quoted;
}

char *words_quote(struct pool *pool, const struct strings *words)
{
    struct strings quoted = {0};
    for (size_t i = 0; i < words->count; i++)
        strings_add(pool, &quoted, quote_word(pool, words->items[i]));
    return strings_join(pool, &quoted, " ");
}
