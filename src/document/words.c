/* Small parts of sentences. */
#include "internal.h"

#include <ctype.h>
#include <string.h>

const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

const char *counted(struct pool *pool, size_t count, const char *noun)
{
    return text_format(pool, "%zu %s%s", count, noun, plural((double)count));
}

const char *list_text(struct pool *pool, const struct strings *items)
{
    if (items->count == 0)
        return "";
    return text_join(pool,
                     strings_join(pool, &(struct strings){items->items, items->count - 1}, ", "),
                     " and ", items->items[items->count - 1]);
}

const char *text_clip(struct pool *pool, const char *raw, size_t characters)
{
    const char *text = utf8_printable(pool, raw);
    size_t count = 0, head = 0, tail = 0;

    for (const char *c = text; *c; c += utf8_length(c))
        count++;
    if (count <= characters)
        return text;
    /* The middle goes: commands and case names differ at their ends. */
    for (size_t i = 0; i < count - characters / 3; i++) {
        head = i < characters - characters / 3 - 3 ? tail + utf8_length(text + tail) : head;
        tail += utf8_length(text + tail);
    }
    return text_format(pool, "%.*s...%s", (int)head, text, text + tail);
}

const char *text_capitalized(struct pool *pool, const char *text)
{
    return text_format(pool, "%c%s", toupper((unsigned char)*text), text + 1);
}

/* A name without a word stays in its braces, for a test to find. */
const char *words_fill(const struct words *words, const char *sentence)
{
    SCRATCH_POOL(scratch);
    struct strings pieces = {0};

    if (!sentence)
        return NULL;
    for (char *rest = text_copy(&scratch, sentence); rest;) {
        strings_add(&scratch, &pieces, strsep(&rest, "{"));
        const char *name = strsep(&rest, "}");

        if (name)
            strings_add(&scratch, &pieces,
                        pairs_get(&words->pairs, name) ?: text_format(&scratch, "{%s}", name));
    }
    return strings_join(words->pool, &pieces, "");
}
