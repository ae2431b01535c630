/* Reads /proc/self/mountinfo. */
#include "internal.h"

static char *unescape(char *text)
{
    char *out = text;

    for (const char *c = text; *c; out++) {
        if (c[0] == '\\' && strspn(c + 1, "01234567") >= 3) {
            *out = (char)((c[1] - '0') << 6 | (c[2] - '0') << 3 | (c[3] - '0'));
            c += 4;
        } else {
            *out = *c++;
        }
    }
    *out = '\0';
    return text;
}

static int version_of(const char *type)
{
    if (text_equal(type, "cgroup"))
        return 1;
    return text_equal(type, "cgroup2") ? 2 : 0;
}

/* id parent device root point options [optional...] - type source options; any may be empty. */
static bool parse_line(char *line, struct mount *mount)
{
    enum { ROOT = 3, POINT = 4, FIXED_FIELDS = 6 };
    char *fields[FIXED_FIELDS], *field = NULL;

    for (size_t i = 0; i < COUNT(fields); i++)
        fields[i] = strsep(&line, " ");
    do
        field = strsep(&line, " ");
    while (field && !text_equal(field, "-"));
    const char *type = strsep(&line, " ");
    if (!type || !fields[ROOT] || !fields[POINT])
        return false;
    const char *options = line ? strrchr(line, ' ') : NULL;
    *mount = (struct mount){.root = unescape(fields[ROOT]),
                            .point = unescape(fields[POINT]),
                            .options = options ? options + 1 : "",
                            .version = version_of(type)};
    return true;
}

struct mount *mounts_parse(struct pool *pool, char *mountinfo, size_t *count)
{
    struct mount *mounts = NULL, mount;

    *count = 0;
    for (char *line; (line = strsep(&mountinfo, "\n"));)
        if (parse_line(text_trim(line), &mount))
            *PUSH(pool, mounts, *count) = mount;
    return mounts;
}
