/* Text without the credentials that were found. The same one may stand quoted for a shell, quoted
 * again for YAML, or with the percent signs of a case's name. */
#include "cgbench/secrets.h"

#include <ctype.h>

#define QUOTING "'\"\\"
#define BETWEEN "=:, \t\n-" QUOTING /* a lead and its value */

/* Past `wanted` at `text`, as itself or percent-encoded; or NULL. */
static const char *match_character(const char *text, char wanted)
{
    char encoded[4];

    if (*text == '%') {
        snprintf(encoded, sizeof(encoded), "%%%02X", (unsigned char)wanted);
        if (text_starts(text, encoded))
            return text + strlen(encoded);
    }
    return *text == wanted ? text + 1 : NULL;
}

/* Past `wanted` at `text`, however either is quoted within; or NULL. */
static const char *match(const char *text, const char *wanted)
{
    const char *at = text;

    for (; at && *wanted; wanted++)
        if (!strchr(QUOTING, *wanted))
            at = match_character(at == text ? at : at + strspn(at, QUOTING), *wanted);
    return at == text ? NULL : at;
}

/* Where the value starts, if the secret stands at `text`; else NULL. */
static const char *find_value(const char *text, const struct secret *secret)
{
    if (!secret->lead)
        return match(text, secret->value) ? text : NULL;
    for (const char *at = match(text, secret->lead); at && *at;) {
        const char *end = match(at, secret->value);

        if (end && !isalnum((unsigned char)*end))
            return at;
        at = strchr(BETWEEN, *at) ? at + 1 : match_character(at, '=');
    }
    return NULL;
}

/* All are marked before any is replaced, since one may be a part of another. */
static const char *hide(struct pool *pool, const struct secrets *secrets, const char *text,
                        bool only_led)
{
    SCRATCH_POOL(scratch);
    bool *is_secret = NULL;

    if (!text)
        return NULL;
    FOR_EACH (secret, secrets->items, secrets->count) {
        const char *start = secret->lead ?: secret->value,
                   firsts[] = {'%', start[strspn(start, QUOTING)], '\0'};

        if (only_led && !secret->lead)
            continue;
        for (const char *at = text; (at = strpbrk(at, firsts)); at++) {
            const char *value = find_value(at, secret);

            if (!value)
                continue;
            is_secret = is_secret ?: NEW(&scratch, bool, strlen(text));
            memset(is_secret + (value - text), true, (size_t)(match(value, secret->value) - value));
        }
    }
    if (!is_secret)
        return text;
    char *hidden = NEW(pool, char, strlen(SECRET_HIDDEN) * strlen(text) + 1), *out = hidden;
    for (size_t i = 0; text[i]; i++) {
        if (!is_secret[i])
            *out++ = text[i];
        else if (i == 0 || !is_secret[i - 1])
            out = stpcpy(out, SECRET_HIDDEN);
    }
    return hidden;
}

const char *secrets_hide(struct pool *pool, const struct secrets *secrets, const char *text)
{
    return hide(pool, secrets, text, false);
}

const char *secrets_hide_led(struct pool *pool, const struct secrets *secrets, const char *text)
{
    return hide(pool, secrets, text, true);
}
