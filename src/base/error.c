#include "cgbench/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define FORMAT_INTO(buffer, format)                                                                \
    do {                                                                                           \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        vsnprintf(buffer, sizeof(buffer), format, args);                                           \
        va_end(args);                                                                              \
    } while (0)

bool error_input(struct error *err, const char *format, ...)
{
    *err = (struct error){.kind = ERROR_INPUT};
    FORMAT_INTO(err->message, format);
    return false;
}

bool error_host(struct error *err, const char *format, ...)
{
    *err = (struct error){.kind = ERROR_HOST};
    FORMAT_INTO(err->message, format);
    return false;
}

bool error_system(struct error *err, const char *format, ...)
{
    int code = errno;
    char what[900];

    FORMAT_INTO(what, format);
    error_host(err, "%s: %s", what, strerror(code));
    if (code == ENOSPC || code == EDQUOT)
        error_hint(err, "free some space and try again");
    errno = code;
    return false;
}

bool error_hint(struct error *err, const char *format, ...)
{
    FORMAT_INTO(err->hint, format);
    return false;
}

bool error_prefix(struct error *err, const char *format, ...)
{
    char joined[sizeof(err->message)];

    FORMAT_INTO(joined, format);
    size_t used = strlen(joined);
    snprintf(joined + used, sizeof(joined) - used, ": %.*s", (int)(sizeof(joined) - 3),
             err->message);
    memcpy(err->message, joined, sizeof(joined));
    return false;
}

enum { LONGEST_NAME = 63 };

/* Edits that turn one name into the other; a swap of neighbours counts as one. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_NAME), columns = strnlen(b, LONGEST_NAME);
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            size_t best = cost[i - 1][j - 1] + (same ? 0 : 1);
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] &&
                cost[i - 2][j - 2] + 1 < best)
                best = cost[i - 2][j - 2] + 1;
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

bool error_unknown(struct error *err, const char *what, const char *name, const void *known,
                   size_t count, size_t stride)
{
    SCRATCH_POOL(pool);
    struct strings names = {0};
    const char *nearest = NULL;
    size_t least = strlen(name) / 3 + 2;

    for (size_t i = 0; i < count; i++) {
        const char *candidate =
            *(const char *const *)(const void *)((const char *)known + i * stride);
        size_t distance =
            strlen(name) > 2 && text_starts(candidate, name) ? 1 : edit_distance(name, candidate);
        strings_add(&pool, &names, candidate);
        if (distance < least && distance < strlen(name)) {
            least = distance;
            nearest = candidate;
        }
    }
    error_input(err, "unknown %s \"%.200s\"", what, name);
    if (nearest)
        return error_hint(err, "did you mean \"%s\"?", nearest);
    err->no_guess = true;
    if (count > 0)
        error_hint(err, "choose from %s", strings_join(&pool, &names, ", "));
    return false;
}

bool error_after(bool ok, struct error *err, const struct error *later)
{
    if (ok)
        *err = *later;
    return false;
}
