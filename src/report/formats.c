#include "internal.h"

const struct format formats[] = {
    {"table", terminal_write, FOR_ALL, false},
    {"csv", csv_write, FOR_ALL, false},
    {"json", json_write, FOR_ALL, false},
    {"markdown", markdown_write, FOR_ALL, true},
    {"svg", svg_write, FOR_REPORT, true},
    {"html", html_write, FOR_REPORT, true},
    {"junit", junit_write, FOR_REPORT | FOR_COMPARE, false},
    {"hyperfine", hyperfine_write, FOR_REPORT, false},
    {"benchstat", benchstat_write, FOR_REPORT, false},
    {"bencher", bencher_write, FOR_REPORT, false},
    {"github-benchmark", github_write, FOR_REPORT, false},
};
const size_t format_count = COUNT(formats);

const struct format *format_find(const char *name, unsigned users, struct error *err)
{
    const char *names[COUNT(formats)];
    size_t count = 0;

    for (size_t i = 0; i < COUNT(formats); i++) {
        if (!(formats[i].users & (users | FOR_ALL)))
            continue;
        if (text_equal(formats[i].name, name))
            return &formats[i];
        names[count++] = formats[i].name;
    }
    error_unknown(err, "format", name, names, count, sizeof(*names));
    if (LOOKUP(name, formats))
        error_hint(err, "`cgbench report --format %s` makes that from saved results", name);
    return NULL;
}
