/* A report as a list of blocks, with its JSON beside them. */
#include "internal.h"

#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void report_begin(struct pool *pool, const char *title, struct report *report)
{
    *report = (struct report){.pool = pool, .title = title, .json = json_object()};
}

void report_free(struct report *report)
{
    json_decref(report->json);
    report->json = NULL;
}

static struct block *add_block(struct report *report, struct block block)
{
    struct block *added = PUSH(report->pool, report->blocks, report->count);

    *added = block;
    if (block.kind == BLOCK_CAPTION || block.kind == BLOCK_TITLE)
        added->showing = SHOW_AS_DETAIL;
    return added;
}

struct block *report_add(struct report *report, enum block_kind kind, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    const char *text = text_vformat(report->pool, format, args);

    va_end(args);
    return add_block(report, (struct block){.kind = kind, .text = text});
}

void report_make_details(struct report *report, size_t first)
{
    for (size_t i = first; i < report->count; i++)
        if (report->blocks[i].showing == SHOW_BY_PLACE)
            report->blocks[i].showing = SHOW_AS_DETAIL;
}

const bool *report_find_details(struct pool *pool, const struct report *report)
{
    bool *is_detail = NEW(pool, bool, report->count), has_table = false, is_late = false;

    FOR_EACH (block, report->blocks, report->count) {
        is_late =
            is_late || (has_table && (block->kind == BLOCK_HEADING || block->kind == BLOCK_TABLE));
        has_table = has_table || block->kind == BLOCK_TABLE;
        is_detail[block - report->blocks] =
            block->showing == SHOW_BY_PLACE ? is_late : block->showing == SHOW_AS_DETAIL;
    }
    return is_detail;
}

void report_add_title(struct report *report)
{
    report_add(report, BLOCK_TITLE, "%s", report->title);
}

void report_add_few(struct report *report, const char *heading, const struct strings *items)
{
    size_t first = report->count;

    report_add_items(report, heading, items);
    for (size_t i = first; i < report->count; i++)
        report->blocks[i].showing =
            i - first >= MOST_UP_FRONT + (size_t)(heading != NULL) ? SHOW_AS_DETAIL : SHOW_ALWAYS;
}

void report_lead_with(struct report *report, size_t first)
{
    struct block *blocks = NULL;
    size_t count = 0, title = report->blocks->kind == BLOCK_TITLE;

    FOR_EACH (block, report->blocks, first)
        if (!block->is_warning)
            block->showing = SHOW_AS_DETAIL;
    const size_t stretches[][2] = {{0, title}, {first, report->count}, {title, first}};
    for (size_t i = 0; i < COUNT(stretches); i++)
        FOR_EACH (block, report->blocks + stretches[i][0], stretches[i][1] - stretches[i][0])
            *PUSH(report->pool, blocks, count) = *block;
    report->blocks = blocks;
}

void report_add_items(struct report *report, const char *heading, const struct strings *items)
{
    if (heading && items->count)
        report_add(report, BLOCK_HEADING, "%s", heading);
    for (size_t i = 0; i < items->count; i++)
        report_add(report, BLOCK_ITEM, "%s", items->items[i]);
}

void report_add_table(struct report *report, const struct table *table)
{
    if (table_rows(table) > 0)
        add_block(report, (struct block){.kind = BLOCK_TABLE, .table = table});
}

void listing_write(FILE *out, const char *text, const char *indent,
                   void (*write)(FILE *out, const char *line))
{
    SCRATCH_POOL(pool);

    for (char *rest = text_copy(&pool, text), *line;
         (line = strsep(&rest, "\n")) && (rest || *line);) {
        fputs(*line ? indent : "", out);
        write(out, utf8_printable(&pool, line));
        fputc('\n', out);
    }
}

void report_add_chart(struct report *report, const struct chart *chart)
{
    if (!chart_is_empty(chart))
        add_block(report, (struct block){.kind = BLOCK_CHART, .chart = chart});
}

void report_set_table(struct report *report, const char *key, const struct table *table)
{
    json_t *rows = json_array(), *row = NULL;

    for (size_t i = 0; i < table->count; i++) {
        const struct cell *cell = &table->cells[i];
        if (i % table->columns.count == 0)
            json_array_append_new(rows, row = json_object());
        json_object_set_new(row, table->columns.items[i % table->columns.count],
                            cell->is_flag            ? json_boolean(text_equal(cell->text, "true"))
                            : isfinite(cell->number) ? json_from_number(cell->number)
                                                     : json_from_text(cell->text));
    }
    json_object_set_new(report->json, key, rows);
}

void report_set_strings(struct report *report, const char *key, const struct strings *strings)
{
    json_object_set_new(report->json, key, json_from_strings(strings));
}

void report_set_pairs(struct report *report, const char *key, const struct pairs *pairs)
{
    json_object_set_new(report->json, key, json_from_pairs(pairs));
}

void report_set_text(struct report *report, const char *key, const char *text)
{
    json_object_set_new(report->json, key, json_from_text(text));
}

void report_set_number(struct report *report, const char *key, double number)
{
    json_object_set_new(report->json, key, json_from_number(number));
}

void report_set_flag(struct report *report, const char *key, bool flag)
{
    json_object_set_new(report->json, key, json_boolean(flag));
}
