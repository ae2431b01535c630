/* Reads what a report says about the experiment: claims, figures and text. */
#include "internal.h"

#include <math.h>

static bool read_number(const struct scope *scope, const struct node *map, const char *key,
                        double *value)
{
    const struct node *node = node_get(map, key);
    return !node || scope_calculate(scope, node_get(node, "calc") ?: node, value) ||
           error_prefix(scope->err, "%s", key);
}

static bool read_flag(const struct scope *scope, const struct node *map, const char *key,
                      bool *flag)
{
    const char *text = "false";

    return scope_key(scope, map, key, &text) &&
           (boolean_parse(text, flag, scope->err) || error_prefix(scope->err, "%s", key));
}

static bool bound_around(const struct scope *scope, double expected, const char *tolerance,
                         struct claim *claim)
{
    bool is_relative = text_ends(tolerance, "%");
    double slack = NAN;

    if (!(is_relative ? percent_parse : number_parse)(tolerance, &slack, scope->err))
        return error_prefix(scope->err, "within");
    slack = fabs(is_relative ? slack * expected : slack);
    claim->least = expected - slack;
    claim->most = expected + slack;
    claim->expected = number_text(scope->pool, number_round(expected, 6));
    claim->note =
        text_join(scope->pool, text_format(scope->pool, "within %s", tolerance), "; ", claim->note);
    return true;
}

static bool read_bounds(const struct scope *scope, const struct node *map, struct claim *claim)
{
    const char *tolerance = NULL;
    double expected = NAN;

    if (!read_number(scope, map, "at_least", &claim->least) ||
        !read_number(scope, map, "at_most", &claim->most) ||
        !read_number(scope, map, "expected", &expected) ||
        !scope_key(scope, map, "within", &tolerance))
        return false;
    bool bounded = isfinite(claim->least) || isfinite(claim->most);
    if (!bounded && tolerance && !isnan(expected))
        return bound_around(scope, expected, tolerance, claim);
    if (!bounded || tolerance || !isnan(expected) || claim->least > claim->most) {
        error_input(scope->err,
                    "it needs `expected` and `within`, or else `at_least` or `at_most`");
        return error_hint(scope->err, "for example `expected: 2` and `within: 10%%`");
    }
    claim->expected = claim_bounds_text(scope->pool, claim);
    return true;
}

/* Rows that would share one name get what `for` gave them. */
static const char *name_row(const struct scope *scope, const struct node *map, const char *name)
{
    const struct node *rows = node_list_item(node_get(map, "for"), 0);

    if (!text_equal(name, node_get(map, "name")->text))
        return name;
    for (size_t i = 0; i < rows->count; i++)
        name = text_format(scope->pool, "%s, %s=%s", name, rows->items[i].key,
                           pairs_get(&scope->names, rows->items[i].key) ?: "none");
    return name;
}

static bool read_claim(const struct scope *scope, const struct node *map, bool is_repeated)
{
    struct writeup *writeup = &scope->experiment->writeup;
    struct claim claim = {.least = -INFINITY, .most = INFINITY, .published = NAN};
    bool wanted = true;

    if (!scope_conditions(scope, map, &wanted, &claim.skipped) ||
        !scope_key(scope, map, "name", &claim.name) ||
        !scope_key(scope, map, "text", &claim.text) ||
        !scope_key(scope, map, "note", &claim.note) ||
        !scope_key(scope, map, "measure", &claim.measure) ||
        !read_flag(scope, map, "ours", &claim.is_ours) ||
        !read_flag(scope, map, "main", &claim.is_main) ||
        !read_number(scope, map, "published", &claim.published))
        return false;
    if (!claim.name || !claim.measure)
        return error_input(scope->err, "a claim needs a name and a measure");
    if (is_repeated)
        claim.name = name_row(scope, map, claim.name);
    if (!read_bounds(scope, map, &claim))
        return error_prefix(scope->err, "claim \"%.100s\"", claim.name);
    if (writeup->claim_count >= MOST_ROWS)
        return error_input(scope->err, "there are more than %d claims", MOST_ROWS);
    if (wanted)
        *PUSH(scope->pool, writeup->claims, writeup->claim_count) = claim;
    return true;
}

static bool claims_read(const struct scope *scope, const struct node *map)
{
    static const char *const keys[] = {"name",     "text",    "measure",   "expected", "within",
                                       "at_least", "at_most", "published", "note",     "for",
                                       "values",   "when",    "needs",     "ours",     "main"};
    struct scope *rows = NULL;
    size_t count = 0;

    if (!scope_check_keys(scope, map, "a claim", keys, COUNT(keys)) ||
        !grid_expand_rows(scope, node_get(map, "for"), node_get(map, "values"), &rows, &count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!read_claim(&rows[i], map, count > 1))
            return false;
    return true;
}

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

/* Without a label, a row goes by its values. */
static const char *usual_label(const struct scope *row, const struct node *names)
{
    struct strings values = {0};

    for (size_t i = 0; names && i < names->count; i++)
        strings_add(row->pool, &values, pairs_get(&row->names, names->items[i].key) ?: "none");
    return strings_join(row->pool, &values, ", ");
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
    const struct node *names =
        node_get(map, "rows") ? node_list_item(node_get(map, "rows"), 0) : NULL;

    for (size_t i = 0; names && !node_get(map, "row_title") && i < names->count; i++)
        figure->row_title = text_join(scope->pool, figure->row_title, ", ", names->items[i].key);
    for (size_t i = 0; i < count; i++) {
        const char *label = usual_label(&rows[i], names);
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

static bool figure_read(const struct scope *scope, const struct node *map)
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

static bool read_difference(const struct scope *scope, const struct node *node)
{
    static const char *const keys[] = {"text", "when"};
    const char *text = NULL, *skipped = NULL;
    bool wanted = true;

    if (node->kind != NODE_MAP && !scope_text(scope, node, true, &text))
        return false;
    if (node->kind == NODE_MAP &&
        (!scope_check_keys(scope, node, "a difference", keys, COUNT(keys)) ||
         !scope_conditions(scope, node, &wanted, &skipped) ||
         !scope_key(scope, node, "text", &text)))
        return false;
    if (wanted && text)
        strings_add(scope->pool, &scope->experiment->writeup.differences, text);
    return true;
}

static bool read_each(const struct scope *scope, const struct node *root, const char *key,
                      size_t most, bool (*read)(const struct scope *, const struct node *))
{
    const struct node *list = node_get(root, key);

    if (!scope_expect(scope, list, NODE_LIST, key))
        return false;
    if (list && list->count > most) {
        error_input(scope->err, "there are more than %zu %s", most, key);
        return scope_fail_at(scope, list->line);
    }
    for (size_t i = 0; list && i < list->count; i++)
        if (!read(scope, list->items[i].value))
            return scope_fail_at(scope, list->items[i].line);
    return true;
}

static bool read_pairs(const struct scope *scope, const struct node *root, const char *key,
                       struct pairs *pairs)
{
    const struct node *map = node_get(root, key);

    if (!scope_expect(scope, map, NODE_MAP, key))
        return false;
    for (size_t i = 0; map && i < map->count; i++)
        *PUSH(scope->pool, pairs->items, pairs->count) =
            (struct pair){map->items[i].key, map->items[i].value->text ?: ""};
    return true;
}

bool writeup_read(const struct scope *outer, const struct node *root)
{
    struct scope scope = *outer;
    struct writeup *writeup = &scope.experiment->writeup;

    if (!read_pairs(&scope, root, "published_host", &writeup->published_host) ||
        !read_pairs(&scope, root, "labels", &writeup->labels) ||
        !scope_key(&scope, root, "title", &writeup->title) ||
        !scope_key(&scope, root, "about", &writeup->about) ||
        !scope_key(&scope, root, "credit", &writeup->credit))
        return false;
    return read_each(&scope, root, "differences", 100, read_difference) &&
           read_each(&scope, root, "claims", MOST_ROWS, claims_read) &&
           read_each(&scope, root, "figures", 100, figure_read);
}
