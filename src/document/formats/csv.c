/* RFC 4180, but with bare line feeds, which every reader takes and shell tools expect. */
#include "../internal.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void write_text(FILE *out, const char *raw)
{
    SCRATCH_POOL(pool);
    const char *text = utf8_repair(&pool, raw);
    /* A spreadsheet would run this as a formula; an apostrophe keeps it text. */
    bool formula = *text && strchr("=+-@\t\r", *text) && isnan(number_or_nan(text));
    bool quoted = text[strcspn(text, ",\"\r\n")] != '\0';

    fputs(quoted ? "\"" : "", out);
    fputs(formula ? "'" : "", out);
    for (const char *c = text; *c; c++) {
        if (*c == '"')
            fputc('"', out);
        fputc(*c, out);
    }
    fputs(quoted ? "\"" : "", out);
}

void csv_write_table(FILE *out, const struct table *table, bool with_header)
{
    size_t width = table->columns.count;

    for (size_t i = 0; with_header && i < width; i++) {
        write_text(out, table->columns.items[i]);
        fputc(i + 1 < width ? ',' : '\n', out);
    }
    for (size_t i = 0; width > 0 && i < table->count; i++) {
        const struct cell *cell = &table->cells[i];
        if (cell->text && isnan(cell->number))
            write_text(out, cell->text);
        else if (cell->text)
            fputs(cell->text, out);
        fputc((i + 1) % width ? ',' : '\n', out);
    }
}

static void csv_write(FILE *out, const struct report *report)
{
    csv_write_table(out, report->data, true);
}

const struct format csv_format = {
    .name = "csv",
    .ending = ".csv",
    .write = csv_write,
    .reach = FOR_ALL,
};
