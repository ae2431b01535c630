#include "../internal.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static void write_text(FILE *out, const char *raw)
{
    SCRATCH_POOL(pool);
    const char *text = utf8_printable(&pool, raw);

    for (const char *c = text; *c; c++) {
        /* Inside a word an underscore is plain, and names like real_s are everywhere. */
        bool inside =
            *c == '_' && c > text && isalnum((unsigned char)c[-1]) && isalnum((unsigned char)c[1]);
        if (strchr("<>&", *c))
            xml_write_text(out, (const char[]){*c, 0});
        else if (!inside && (strchr("\\`*_[]|~$", *c) ||
                             (c == text && strchr("#+-=", *c) && !isdigit((unsigned char)c[1]))))
            fprintf(out, "\\%c", *c);
        else
            fputc(*c, out);
    }
}

static void write_plain(FILE *out, const char *text)
{
    fputs(text, out);
}

void markdown_write_table(FILE *out, const struct table *table)
{
    size_t width = table->columns.count;

    for (size_t i = 0; i < width; i++) {
        fputs("| ", out);
        write_text(out, table->columns.items[i]);
        fputs(i + 1 < width ? " " : " |\n", out);
    }
    for (size_t i = 0; i < width; i++)
        fprintf(out, "|%s%s", table_column_is_numeric(table, i) ? "--:" : "---",
                i + 1 < width ? "" : "|\n");
    for (size_t i = 0; width > 0 && i < table->count; i++) {
        const struct cell *cell = &table->cells[i];
        const char *mark = cell->strong && cell->text ? "**" : "";
        fprintf(out, "| %s", mark);
        if (cell->text)
            write_text(out, cell->text);
        else
            fputc('-', out);
        fprintf(out, "%s%s", mark, (i + 1) % width ? " " : " |\n");
    }
}

static void markdown_write(FILE *out, const struct report *report)
{
    static const char *const marks[] = {
        [BLOCK_TITLE] = "# ", [BLOCK_HEADING] = "## ", [BLOCK_CHARTS_HEADING] = "## ",
        [BLOCK_TEXT] = "",    [BLOCK_ANSWER] = "",     [BLOCK_LEGEND] = "",
        [BLOCK_ITEM] = "- ",  [BLOCK_CAPTION] = ""};
    SCRATCH_POOL(pool);
    size_t charts = 0;

    FOR_EACH (block, report->blocks, report->count) {
        if (((block->kind == BLOCK_CHART || block->kind == BLOCK_CHARTS_HEADING) &&
             !report->links_charts) ||
            (block->is_advice && report->is_article))
            continue;
        if (block > report->blocks && !(block->kind == block[-1].kind &&
                                        (block->kind == BLOCK_ITEM || block->kind == BLOCK_CODE)))
            fputc('\n', out);
        if (block->kind == BLOCK_TABLE) {
            markdown_write_table(out, block->table);
        } else if (block->kind == BLOCK_LISTING) {
            listing_write(out, block->text, "    ", write_plain);
        } else if (block->kind == BLOCK_CODE) {
            /* Indented, for a fence could be closed from inside. */
            fprintf(out, "    %s\n", utf8_printable(&pool, block->text));
        } else if (block->kind == BLOCK_CHART) {
            fputs("![", out);
            write_text(out, text_join(&pool, block->chart->title, ". ", block->chart->subject));
            fprintf(out, "](chart-%zu.svg)\n", ++charts);
        } else {
            fputs(marks[block->kind], out);
            write_text(out, block->text);
            fputc('\n', out);
        }
    }
}

const struct format markdown_format = {
    .name = "markdown",
    .ending = ".md",
    .write = markdown_write,
    .reach = FOR_ALL,
    .for_people = true,
    .full = true,
};
