/* Every --format. */
#include "cli.h"

const struct format *const formats[] = {
    &terminal_format,   &csv_format,    &json_format,      &markdown_format,   &svg_format,
    &html_format,       &junit_format,  &hyperfine_format, &benchstat_format,  &bencher_format,
    &bencher_v1_format, &github_format, &commands_format,  &prometheus_format,
};
const size_t format_count = COUNT(formats);

bool format_is_offered(const struct format *format, enum format_reach reach)
{
    return reach == FOR_OBSERVE ? format->reach == FOR_ALL || format->subjects != SHOWS_TRIALS
                                : format->reach <= reach;
}

struct strings format_names(struct pool *pool, enum format_reach reach)
{
    struct strings names = {0};

    for (size_t i = 0; i < COUNT(formats); i++)
        if (format_is_offered(formats[i], reach))
            strings_add(pool, &names, formats[i]->name);
    return names;
}

const struct format *format_find(const char *name, enum format_reach reach, struct error *err)
{
    SCRATCH_POOL(pool);
    const struct format *found = NULL;

    for (size_t i = 0; i < COUNT(formats); i++)
        if (text_equal(formats[i]->name, name))
            found = formats[i];
    if (found && format_is_offered(found, reach))
        return found;
    struct strings names = format_names(&pool, reach);
    error_unknown(err, "format", name, names.items, names.count, sizeof(*names.items));
    if (found)
        error_hint(err, "`cgbench report --format %s` makes that from saved results", name);
    return NULL;
}

const char *format_for_file(const char *path)
{
    for (size_t i = 0; path && i < COUNT(formats); i++)
        if (formats[i]->ending && text_ends(path, formats[i]->ending))
            return formats[i]->name;
    return terminal_format.name;
}
