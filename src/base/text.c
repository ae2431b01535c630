#include "cgbench/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

bool text_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool text_is_name(const char *text, const char *extra)
{
    if (!isalpha((unsigned char)*text) && *text != '_')
        return false;
    for (; *text; text++)
        if ((unsigned char)*text > 127 ||
            (!isalnum((unsigned char)*text) && *text != '_' && !strchr(extra, *text)))
            return false;
    return true;
}

bool text_has_word(const char *text, const char *word, const char *separators)
{
    while (text && *text) {
        size_t length = strcspn(text, separators);
        if (length == strlen(word) && strncmp(text, word, length) == 0)
            return true;
        text += length + strspn(text + length, separators);
    }
    return false;
}

char *text_slice(struct pool *pool, const char *text, size_t length)
{
    return memcpy(NEW(pool, char, length + 1), text, length);
}

char *text_copy(struct pool *pool, const char *text)
{
    return text ? text_slice(pool, text, strlen(text)) : NULL;
}

const char *text_join(struct pool *pool, const char *first, const char *separator,
                      const char *second)
{
    if (!first || !*first)
        return second;
    return second && *second ? text_format(pool, "%s%s%s", first, separator, second) : first;
}

char *text_trim(char *text)
{
    text += strspn(text, " \t\r\n");
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t\r\n", text[length - 1]))
        text[--length] = '\0';
    return text;
}

uint64_t bytes_hash(uint64_t hash, const void *bytes, size_t size)
{
    hash = hash ?: 0xcbf29ce484222325;
    FOR_EACH (byte, (const unsigned char *)bytes, size)
        hash = (hash ^ *byte) * 0x100000001b3;
    return hash;
}

char *text_vformat(struct pool *pool, const char *format, va_list args)
{
    char small[256];
    va_list again;

    va_copy(again, args);
    int printed = vsnprintf(small, sizeof(small), format, args);
    size_t length = printed < 0 ? 0 : (size_t)printed;
    char *text = NEW(pool, char, length + 1);

    if (length < sizeof(small))
        memcpy(text, small, length);
    else
        vsnprintf(text, length + 1, format, again);
    va_end(again);
    return text;
}

char *text_format(struct pool *pool, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = text_vformat(pool, format, args);

    va_end(args);
    return text;
}
