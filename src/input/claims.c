/* Reads an entry of `claims`. */
#include "internal.h"

static bool read_number(const struct scope *scope, const struct node *map, const char *key,
                        double *value)
{
    const struct node *node = node_get(map, key);
    return !node || scope_calculate(scope, node_get(node, "calc") ?: node, value) ||
           error_prefix(scope->err, "%s", key);
}

static const char *bounds_text(struct pool *pool, const struct claim *claim)
{
    const char *least = number_rounded(pool, claim->least),
               *most = number_rounded(pool, claim->most);

    if (isinf(claim->most))
        return text_format(pool, ">= %s", least);
    if (isinf(claim->least))
        return text_format(pool, "<= %s", most);
    return text_format(pool, "%s to %s", least, most);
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
    claim->expected = bounds_text(scope->pool, claim);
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

bool claims_read(const struct scope *scope, const struct node *map)
{
    static const char *const keys[] = {"name",     "text",    "measure",   "expected", "within",
                                       "at_least", "at_most", "published", "note",     "for",
                                       "values",   "when",    "needs"};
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
