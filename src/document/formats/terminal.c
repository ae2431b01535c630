#include "../internal.h"

#include <libsmartcols.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

enum { WIDEST_TEXT = 100, NARROWEST_WRAPPED = 20, MOST_ROWS = 20 };

static size_t width_of(FILE *out)
{
    struct winsize size = {0};
    return ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col >= 40 ? size.ws_col : 0;
}

/* Only a terminal gets its lines broken: a script looks for whole sentences. */
static void write_wrapped(FILE *out, const char *first, const char *text, size_t width)
{
    size_t indent = strlen(first), room = width ? MIN(width, WIDEST_TEXT) - indent - 1 : SIZE_MAX;

    for (fputs(first, out); strlen(text) > room; fprintf(out, "\n%*s", (int)indent, "")) {
        const char *space = memrchr(text, ' ', room + 1);
        space = space ? space : strchr(text, ' ');
        if (!space)
            break;
        fwrite(text, 1, (size_t)(space - text), out);
        text = space + 1;
    }
    fputs(text, out);
}

/* What is too long for `width` goes on below the last column, which starts at `indent`. */
static void write_lines(FILE *out, char *text, size_t indent, size_t width)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        SCRATCH_POOL(pool);
        size_t length = strlen(line);

        while (length > 0 && line[length - 1] == ' ')
            line[--length] = '\0';
        if (length == 0)
            continue;
        size_t first = MIN(length, indent);
        write_wrapped(out, text_slice(&pool, line, first), line + first, width);
        fputc('\n', out);
    }
}

static size_t keys_of(const struct table *table)
{
    return MAX(table->key_count, 1);
}

/* The keys are followed by the columns from `from` on. */
static size_t next_column(const struct table *table, size_t column, size_t from)
{
    return column + 1 == keys_of(table) ? from : column + 1;
}

/* libsmartcols needs a UTF-8 locale to line text up, and without one loops forever on some of
 * it. */
static const char *cell_text(struct pool *pool, const char *raw)
{
    char *text = utf8_printable(pool, raw);

    for (char *c = text; MB_CUR_MAX == 1 && *c; c++)
        if ((unsigned char)*c > 127)
            *c = '?';
    return text;
}

/* The keys, and the columns from `from` up to `to`. The caller frees the text. */
static char *render(const struct table *table, size_t from, size_t to, bool colour)
{
    SCRATCH_POOL(pool);
    struct libscols_table *grid = scols_new_table();
    char *text = NULL;

    scols_table_set_termforce(grid, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(grid, "  ");
    scols_table_enable_colors(grid, colour);
    scols_table_enable_noencoding(grid, true);
    for (size_t i = 0; i < to; i = next_column(table, i, from))
        scols_table_new_column(grid, cell_text(&pool, table->columns.items[i]), 0,
                               table_column_is_numeric(table, i) ? SCOLS_FL_RIGHT : 0);
    for (size_t row = 0; row < table_rows(table); row++) {
        struct libscols_line *line = scols_table_new_line(grid, NULL);
        for (size_t i = 0, at = 0; i < to; i = next_column(table, i, from), at++) {
            const struct cell *cell = &table->cells[row * table->columns.count + i];
            scols_line_set_data(line, at, cell_text(&pool, cell->text ?: "-"));
            if (cell->strong)
                scols_cell_set_color(scols_line_get_cell(line, at), "\033[1m");
        }
    }
    scols_print_table_to_string(grid, &text);
    scols_unref_table(grid);
    return text;
}

static size_t column_width(const struct table *table, size_t column)
{
    size_t width = strlen(table->columns.items[column]);

    for (size_t i = column; i < table->count; i += table->columns.count)
        width = MAX(width, strlen(table->cells[i].text ?: "-"));
    return width;
}

/* Columns that do not fit a terminal go on in a table below, if the keys leave room for them. */
static void write_table(FILE *out, const struct table *table, bool colour, size_t room)
{
    size_t count = table->columns.count, keys_width = 0, from = keys_of(table);

    for (size_t i = 0; i < from; i++)
        keys_width += column_width(table, i) + 2;
    do {
        size_t to = from, last_at = 0, next_at = keys_width;

        for (; to < count; to++) {
            if (next_at + column_width(table, to) > room && to > from && keys_width <= room / 2)
                break;
            last_at = next_at;
            next_at += column_width(table, to) + 2;
        }
        bool wraps = next_at - 2 > room && last_at + NARROWEST_WRAPPED < MIN(room, WIDEST_TEXT);
        char *text = render(table, from, to, colour);

        fputs(from > keys_of(table) ? "\n" : "", out);
        write_lines(out, text, last_at, wraps ? room : 0);
        free(text);
        from = to;
    } while (from < count);
}

/* What follows a heading, a caption, and the lines of one list stand close. */
static bool wants_space(enum block_kind before, enum block_kind kind)
{
    if (kind == BLOCK_TITLE || kind == BLOCK_HEADING)
        return true;
    return before != BLOCK_HEADING && kind != BLOCK_CAPTION && kind != BLOCK_LEGEND &&
           (kind != before || kind == BLOCK_TABLE);
}

static void write_block(FILE *out, const struct block *block, bool colour, size_t width)
{
    SCRATCH_POOL(pool);
    bool bold = colour && (block->kind == BLOCK_TITLE || block->kind == BLOCK_HEADING);

    fputs(bold ? "\033[1m" : "", out);
    if (block->kind == BLOCK_CODE)
        write_wrapped(out, "  ", utf8_printable(&pool, block->text), 0);
    else
        write_wrapped(out, block->kind == BLOCK_ITEM ? "- " : "",
                      utf8_printable(&pool, block->text), width);
    fputs(bold ? "\033[0m\n" : "\n", out);
}

/* Of too many rows, those with a strong cell stay first. */
static struct table shortened(struct pool *pool, const struct table *table)
{
    struct table kept = {.pool = pool,
                         .columns = table->columns,
                         .key_count = table->key_count,
                         .cells = NEW(pool, struct cell, table->count)};
    size_t width = table->columns.count, strong = 0;
    bool *is_strong = NEW(pool, bool, table_rows(table));

    for (size_t i = 0; i < table->count; i++) {
        strong += table->cells[i].strong && !is_strong[i / width];
        is_strong[i / width] |= table->cells[i].strong;
    }
    for (size_t row = 0; row < table_rows(table) && table_rows(&kept) < MOST_ROWS; row++) {
        bool stays = is_strong[row] || table_rows(&kept) + strong < MOST_ROWS;

        strong -= is_strong[row];
        if (!stays)
            continue;
        FOR_EACH (cell, table->cells + row * width, width)
            kept.cells[kept.count++] = *cell;
    }
    return kept;
}

static void write_footer(FILE *out, const struct report *report, size_t rows, size_t width)
{
    SCRATCH_POOL(pool);
    const bool *is_detail = report_find_details(&pool, report);
    size_t warnings = 0, details = rows;

    FOR_EACH (block, report->blocks, report->count) {
        bool is_hidden = is_detail[block - report->blocks] && !report->verbose;

        warnings += is_hidden && block->is_warning;
        details += is_hidden;
    }
    const char *left = text_join(
        &pool, rows ? text_format(&pool, "%zu more row%s", rows, plural((double)rows)) : NULL,
        " and ",
        warnings ? text_format(&pool, "%zu more warning%s", warnings, plural((double)warnings))
                 : NULL);
    const char *rest = left ? text_format(&pool, "The rest, with %s,", left) : "The rest";
    if (!report->folder && !details)
        return;
    fputc('\n', out);
    write_wrapped(out, "",
                  report->folder ? text_format(&pool, "%s is in %s/report.html%s.", rest,
                                               utf8_printable(&pool, report->folder),
                                               report->has_article ? " and article.md" : "")
                                 : text_format(&pool, "%s comes with --verbose.", rest),
                  width);
    fputc('\n', out);
}

static void terminal_write(FILE *out, const struct report *report)
{
    SCRATCH_POOL(pool);
    const bool *is_detail = report_find_details(&pool, report);
    const struct block *last = NULL;
    size_t width = width_of(out), rows_left_out = 0;

    setlocale(LC_CTYPE, "C.UTF-8");
    FOR_EACH (block, report->blocks, report->count) {
        if (block->kind == BLOCK_CHART || block->kind == BLOCK_LISTING ||
            block->kind == BLOCK_CHARTS_HEADING ||
            (is_detail[block - report->blocks] && !report->verbose))
            continue;
        if (last && wants_space(last->kind, block->kind))
            fputc('\n', out);
        last = block;
        if (block->kind != BLOCK_TABLE) {
            write_block(out, block, report->colour, width);
            continue;
        }
        struct table table = report->verbose ? *block->table : shortened(&pool, block->table);
        rows_left_out += table_rows(block->table) - table_rows(&table);
        write_table(out, &table, report->colour, width);
    }
    write_footer(out, report, rows_left_out, width);
}

const struct format terminal_format = {
    .name = "table",
    .write = terminal_write,
    .reach = FOR_ALL,
    .for_people = true,
    .is_brief = true,
};
