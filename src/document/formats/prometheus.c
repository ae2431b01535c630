/* Prometheus' text format, for a text-file collector: a gauge for each column of figures. */
#include "../internal.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char labels[] = "host case tenant name path state cause";

static char *plain_name(struct pool *pool, const char *column)
{
    char *plain = text_copy(pool, column);

    for (char *c = plain; *c; c++)
        *c = isascii(*c) && isalnum((unsigned char)*c) ? *c : '_';
    return plain;
}

/* Prometheus wants base units, spelled out. */
static const char *gauge_name(struct pool *pool, const char *column, double *scale)
{
    static const struct unit {
        const char *name, *base;
        double scale;
    } units[] = {{"s", "seconds", 1},
                 {"ms", "seconds", 1e-3},
                 {"us", "seconds", 1e-6},
                 {"kb", "bytes", 1024},
                 {"percent", "ratio", 0.01}};
    const char *plain = plain_name(pool, column);

    /* burst_us is the setting, and burst_s the time that was used of it. */
    if (text_starts(plain, "burst_us"))
        plain = text_format(pool, "allowed_%s", plain);
    struct strings words = text_split(pool, plain, '_');
    *scale = 1;
    for (size_t i = 1; i < words.count; i++) {
        const struct unit *unit =
            text_equal(words.items[i - 1], "per") ? NULL : LOOKUP(words.items[i], units);

        if (unit) {
            words.items[i] = unit->base;
            *scale = unit->scale;
        }
    }
    return text_format(pool, "cgbench_%s", strings_join(pool, &words, "_"));
}

static void write_labels(FILE *out, const struct table *table, const struct cell *row,
                         bool by_folder)
{
    SCRATCH_POOL(pool);
    char lead = '{';

    for (size_t i = 0; i < table->columns.count; i++) {
        const char *name = table->columns.items[i];

        if (!row[i].text ||
            !(text_has_word(labels, name, " ") || (by_folder && text_equal(name, "folder"))))
            continue;
        fprintf(out, "%c%s=\"", lead, name);
        for (const char *c = utf8_repair(&pool, row[i].text); *c; c++)
            fprintf(out, strchr("\\\"\n", *c) ? "\\%c" : "%c", *c == '\n' ? 'n' : *c);
        fputc('"', out);
        lead = ',';
    }
    fputs(lead == ',' ? "}" : "", out);
}

static void prometheus_write(FILE *out, const struct report *report)
{
    struct pool *pool = report->pool;
    const struct table *table = report->gauges ?: report->data;
    struct strings taken = {0};

    for (size_t i = 0; table && i < table->columns.count; i++) {
        double scale = 1;
        const char *column = table->columns.items[i], *name = gauge_name(pool, column, &scale);
        bool has_heading = false;

        if (strings_find(&taken, name) != NOT_FOUND) { /* x_ms beside x_s keeps its own unit */
            name = text_format(pool, "cgbench_%s", plain_name(pool, column));
            scale = 1;
        }
        if (strings_find(&taken, name) != NOT_FOUND) /* a.b beside a-b */
            name = text_format(pool, "%s_column%zu", name, i + 1);
        strings_add(pool, &taken, name);
        for (size_t at = 0; at < table->count && !text_has_word(labels, column, " ");
             at += table->columns.count) {
            const struct cell *cell = &table->cells[at + i];
            double value = cell->is_flag ? text_equal(cell->text, "true") : cell->number;

            if (!isfinite(value))
                continue;
            if (!has_heading)
                fprintf(out, "# HELP %s A column of cgbench's summary.csv.\n# TYPE %s gauge\n",
                        name, name);
            has_heading = true;
            fputs(name, out);
            write_labels(out, table, &table->cells[at], report->labels_by_folder);
            fprintf(out, " %.10g\n", value * scale);
        }
    }
}

const struct format prometheus_format = {.name = "prometheus",
                                         .ending = ".prom",
                                         .write = prometheus_write,
                                         .reach = FOR_REPORT,
                                         .subjects = SHOWS_BOTH};
