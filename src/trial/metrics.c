/* The numbers that a workload reports through $CGBENCH_METRICS. */
#include "internal.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { METRICS_BYTES = 1 << 20, MOST_OWN = 256, LONGEST_METRIC_NAME = 100 };

static void set_own(struct pool *pool, struct row *row, const char *name, double value)
{
    struct own_metric *own =
        (struct own_metric *)name_lookup(name, row->own, row->own_count, sizeof(*own));
    *(own ? own : PUSH(pool, row->own, row->own_count)) =
        (struct own_metric){.name = name, .value = value};
}

static bool is_own(const struct row *row, const char *name)
{
    return name_lookup(name, row->own, row->own_count, sizeof(*row->own)) != NULL;
}

static bool clashes(struct pool *pool, const struct row *row, const char *name,
                    const struct strings *parameters)
{
    return column_is_taken(name) || strings_find(parameters, name) != NOT_FOUND ||
           is_own(row, column_bounded(pool, name));
}

static void reject(struct pool *pool, struct row *row, const char *line)
{
    if (row->events[EVENT_REJECTED_LINES]++ > 0)
        return;
    row->rejected = utf8_printable(pool, text_format(pool, "%.60s", line));
    row_note(pool, row,
             "ignored \"%s\" in $" ENV_METRICS ", which takes up to %d lines of name=number",
             row->rejected, MOST_OWN);
}

void row_add_metrics(struct pool *pool, struct row *row, const char *bytes, size_t size,
                     const struct strings *parameters, bool builtin)
{
    char *rest = utf8_decode(pool, bytes, size, &size);

    for (char *line; (line = strsep(&rest, "\r\n"));) {
        line = text_trim(line);
        if (!*line || *line == '#')
            continue;
        char *number = text_copy(pool, line);
        const char *name = text_trim(strsep(&number, "="));
        double value = number ? number_or_nan(text_trim(number)) : NAN;
        const char *const *event = LOOKUP(name, event_names);
        if (isnan(value) || !text_is_name(name, ".-") || strlen(name) > LONGEST_METRIC_NAME ||
            row->own_count >= MOST_OWN)
            reject(pool, row, line);
        else if (builtin && text_equal(name, metric_names[METRIC_WAIT_S]))
            row->values[METRIC_WAIT_S] = value;
        else if (builtin && event)
            row->events[event - event_names] = value;
        else
            set_own(pool, row, name, value);
    }
    for (size_t i = 0; i < row->own_count; i++) {
        const char *name = row->own[i].name;
        /* The new name can be taken too: s_max beside s would become user_s_max. */
        while (clashes(pool, row, name, parameters) ||
               (name != row->own[i].name && is_own(row, name)))
            name = text_format(pool, "user_%s", name);
        row->own[i].name = name;
    }
}

static const char *last_lines(struct pool *pool, const char *output)
{
    enum { LINES = 4 };
    struct strings lines =
        text_split(pool, output + strlen(output) - MIN(strlen(output), 1000), '\n');
    const char *text = NULL;

    for (size_t i = lines.count, shown = 0; i-- > 0 && shown < LINES;
         shown += *lines.items[i] != '\0')
        text = text_join(pool, text_format(pool, "%.120s", lines.items[i]), " | ", text);
    return text ? text_format(pool, "its last lines: %s", utf8_printable(pool, text))
                : "it printed nothing";
}

void metrics_extract(struct heat *h, struct member *m)
{
    const char *output = log_output(h, m);
    struct extracted *found = NULL;
    size_t count = 0;
    struct error why;

    if (!extractors_apply(h->pool, &m->tenant->extractors, output, &found, &count, &why)) {
        member_fail(h, m, STATUS_FAILED,
                    text_format(h->pool, "%s; %s", why.message, last_lines(h->pool, output)));
        return;
    }
    FOR_EACH (number, found, count)
        set_own(h->pool, m->row, number->name, number->value);
    row_add_metrics(h->pool, m->row, "", 0, h->request->parameters,
                    false); /* renames those that clash */
}

/* An untouched file serves the next trial too; creating one costs more than the rest of this. */
void metrics_collect(struct heat *h, struct member *m, bool wanted)
{
    int dir = h->bench->scratch_fd;
    struct stat info;
    size_t size = 0;

    if (!m->metrics_name || fstatat(dir, m->metrics_name, &info, AT_SYMLINK_NOFOLLOW) != 0 ||
        (S_ISREG(info.st_mode) && info.st_size == 0))
        return;
    const char *bytes = wanted && S_ISREG(info.st_mode)
                            ? file_read(h->pool, dir, m->metrics_name, METRICS_BYTES, &size)
                            : NULL;
    m->row->events[EVENT_UNREAD_METRICS] = wanted && !bytes;
    if (bytes)
        row_add_metrics(h->pool, m->row, bytes, size, h->request->parameters,
                        m->tenant->kind == TENANT_WORKLOAD);
    else if (wanted)
        row_note(h->pool, m->row,
                 "$" ENV_METRICS " was not read: it must stay a file of at most 1 MiB");
    if (unlinkat(dir, m->metrics_name, 0) != 0)
        unlinkat(dir, m->metrics_name, AT_REMOVEDIR);
}
