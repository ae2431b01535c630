#include "internal.h"

#include <math.h>

enum { SHORT_CHARACTERS = 36 };

struct table *table_new(struct pool *pool, const char *columns)
{
    struct table *table = NEW(pool, struct table, 1);
    *table = (struct table){.pool = pool, .columns = text_split(pool, columns, ',')};
    return table;
}

void table_column(struct table *table, const char *title)
{
    strings_add(table->pool, &table->columns, title);
}

struct cell *table_text(struct table *table, const char *text)
{
    struct cell *cell = PUSH(table->pool, table->cells, table->count);
    *cell = (struct cell){.text = text, .number = NAN};
    return cell;
}

void table_short(struct table *table, const char *text)
{
    table_text(table, text ? text_clip(table->pool, text, SHORT_CHARACTERS) : NULL);
}

void table_number(struct table *table, double number)
{
    table_text(table, isfinite(number) ? number_text(table->pool, number) : NULL)->number = number;
}

void table_rounded(struct table *table, double number)
{
    table_text(table, isfinite(number) ? number_rounded(table->pool, number) : NULL)->number =
        number;
}

size_t table_rows(const struct table *table)
{
    return table->columns.count ? table->count / table->columns.count : 0;
}

bool table_column_is_numeric(const struct table *table, size_t column)
{
    bool any = false;

    for (size_t i = column; i < table->count; i += table->columns.count) {
        if (table->cells[i].text && isnan(table->cells[i].number))
            return false;
        any = any || table->cells[i].text;
    }
    return any;
}

void table_flag(struct table *table, bool flag)
{
    table_text(table, flag ? "true" : "false")->is_flag = true;
}

struct table *table_of_columns(struct pool *pool, const struct column *columns, size_t count,
                               enum audience audience)
{
    struct table *table = table_new(pool, NULL);

    table->described = NEW(pool, size_t, count);
    table->is_for_people = audience == FOR_PEOPLE;
    for (size_t i = 0; i < count; i++) {
        const char *name = table->is_for_people ? columns[i].title : columns[i].key;

        if (!name)
            continue;
        table->described[table->columns.count] = i;
        table_column(table, name);
    }
    return table;
}

void table_add_row(struct table *table, cell_writer *write, const void *row)
{
    FOR_EACH (column, table->described, table->columns.count)
        write(table, *column, row);
}

void table_figure(struct table *table, double number)
{
    if (table->is_for_people)
        table_rounded(table, number);
    else
        table_number(table, number);
}
