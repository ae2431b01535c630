#include "internal.h"

#include <libsmartcols.h>
#include <sys/ioctl.h>

enum { WIDEST_TEXT = 100 };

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

static void write_lines(FILE *out, char *text)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        size_t length = strlen(line);
        while (length > 0 && line[length - 1] == ' ')
            length--;
        if (length > 0)
            fprintf(out, "%.*s\n", (int)length, line);
    }
}

static void write_table(FILE *out, const struct table *table, bool colour)
{
    SCRATCH_POOL(pool);
    struct libscols_table *grid = scols_new_table();
    struct libscols_line *line = NULL;
    size_t width = table->columns.count;
    char *text = NULL;

    scols_table_set_termforce(grid, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(grid, "  ");
    scols_table_enable_colors(grid, colour);
    scols_table_enable_noencoding(grid, true);
    for (size_t i = 0; i < width; i++)
        scols_table_new_column(grid, utf8_printable(&pool, table->columns.items[i]), 0,
                               table_column_is_numeric(table, i) ? SCOLS_FL_RIGHT : 0);
    for (size_t i = 0; width > 0 && i < table->count; i++) {
        line = i % width ? line : scols_table_new_line(grid, NULL);
        scols_line_set_data(line, i % width,
                            table->cells[i].text ? utf8_printable(&pool, table->cells[i].text)
                                                 : "-");
        if (table->cells[i].strong)
            scols_cell_set_color(scols_line_get_cell(line, i % width), "\033[1m");
    }
    if (scols_print_table_to_string(grid, &text) == 0)
        write_lines(out, text);
    free(text);
    scols_unref_table(grid);
}

/* What follows a heading, a caption, and the lines of one list stand close. */
static bool wants_space(enum block_kind before, enum block_kind kind)
{
    if (kind == BLOCK_TITLE || kind == BLOCK_HEADING)
        return true;
    return before != BLOCK_HEADING && kind != BLOCK_CAPTION &&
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

static void terminal_write(FILE *out, const struct report *report)
{
    size_t width = width_of(out);

    FOR_EACH (block, report->blocks, report->count) {
        if (block->kind == BLOCK_CHART)
            continue;
        if (block > report->blocks && wants_space(block[-1].kind, block->kind))
            fputc('\n', out);
        if (block->kind == BLOCK_TABLE)
            write_table(out, block->table, report->colour);
        else
            write_block(out, block, report->colour, width);
    }
}

const struct format terminal_format = {
    .name = "table",
    .write = terminal_write,
    .reach = FOR_ALL,
    .for_people = true,
};
