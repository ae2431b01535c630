/* Reads an entry of `figures`. */
#include "internal.h"

enum { MOST_CELLS = 20000 };

static bool read_choice(const struct scope *scope, const struct node *map, const char *key,
                        const char *const choices[2], const char **value)
{
    return scope_key(scope, map, key, value) &&
           (!*value || name_lookup(*value, choices, 2, sizeof(*choices)) ||
            error_unknown(scope->err, key, *value, choices, 2, sizeof(*choices)));
}

static bool read_column(const struct scope *rows, size_t count, const struct node *map,
                        struct figure_column *column)
{
    static const char *const keys[] = {"title", "measure", "published", "format"},
                             *const formats[] = {"number", "minutes"};
    const struct node *published = node_get(map, "published");

    if (!scope_check_keys(rows, map, "a column", keys, COUNT(keys)) ||
        !scope_expect(rows, published, NODE_LIST, "published") ||
        !scope_key(rows, map, "title", &column->title) ||
        !read_choice(rows, map, "format", formats, &column->format))
        return false;
    if (!column->title || !node_get(map, "measure") || (published && published->count != count)) {
        error_input(rows->err,
                    "a column needs a title and a measure, and `published` one value per row");
        return scope_fail_at(rows, map->line);
    }
    column->measures = NEW(rows->pool, const char *, count);
    column->published = NEW(rows->pool, double, count);
    for (size_t i = 0; i < count; i++) {
        const struct node *value = published ? published->items[i].value : NULL;
        column->published[i] = NAN;
        if (!scope_key(&rows[i], map, "measure", &column->measures[i]) ||
            (value && value->kind != NODE_NULL &&
             !scope_calculate(&rows[i], value, &column->published[i])))
            return false;
    }
    return true;
}

static bool read_grid(const struct scope *scope, const struct node *map, struct figure *figure)
{
    const struct node *columns = node_get(map, "columns");
    struct scope *rows = NULL;
    size_t count = 0;

    if (!scope_expect(scope, columns, NODE_LIST, "columns") ||
        !grid_expand_rows(scope, node_get(map, "rows"), node_get(map, "values"), &rows, &count))
        return false;
    if (count == 0 || count * columns->count > MOST_CELLS)
        return error_input(scope->err, "a figure needs from 1 to %d cells", MOST_CELLS);
    for (size_t i = 0; i < count; i++) {
        const char *label = "";
        if (!scope_key(&rows[i], map, "label", &label))
            return false;
        strings_add(scope->pool, &figure->rows, label);
        if (!scope_key(&rows[i], map, "tick", &label))
            return false;
        strings_add(scope->pool, &figure->ticks, label);
    }
    for (size_t i = 0; i < columns->count; i++)
        if (!read_column(rows, count, columns->items[i].value,
                         PUSH(scope->pool, figure->columns, figure->column_count)))
            return false;
    return true;
}

bool figure_read(const struct scope *scope, const struct node *map)
{
    static const char *const keys[] = {"title",  "note",    "rows", "row_title", "label",   "tick",
                                       "values", "columns", "unit", "chart",     "per_cpu", "when"};
    static const char *const charts[] = {"lines", "bars"};
    struct writeup *writeup = &scope->experiment->writeup;
    struct figure figure = {.title = "", .row_title = "", .unit = ""};
    const char *skipped = NULL;
    bool wanted = true;

    if (!scope_check_keys(scope, map, "a figure", keys, COUNT(keys)) ||
        !scope_conditions(scope, map, &wanted, &skipped) ||
        !scope_key(scope, map, "title", &figure.title) ||
        !scope_key(scope, map, "note", &figure.note) ||
        !scope_key(scope, map, "row_title", &figure.row_title) ||
        !scope_key(scope, map, "unit", &figure.unit) ||
        !scope_key(scope, map, "per_cpu", &figure.per_cpu) ||
        !read_choice(scope, map, "chart", charts, &figure.chart) ||
        (node_get(map, "columns") && !read_grid(scope, map, &figure)))
        return false;
    if (wanted)
        *PUSH(scope->pool, writeup->figures, writeup->figure_count) = figure;
    return true;
}
