#include "cgbench/expr.h"
#include "cgbench/text.h"

#include <ctype.h>

enum { DEEPEST = 32, MOST_ARGUMENTS = 16, TIGHTEST = 3 };

struct parser {
    const char *at;
    int depth;
    expr_lookup *lookup;
    void *context;
    struct pool *pool;
    struct error *err;
};

/* Longer spellings come first; `code` tells them apart in apply(). */
static const struct operation {
    const char *text;
    int binding;
    char code;
} operations[] = {{"<=", 1, 'l'}, {">=", 1, 'g'}, {"==", 1, '='}, {"!=", 1, '!'}, {"<", 1, '<'},
                  {">", 1, '>'},  {"+", 2, '+'},  {"-", 2, '-'},  {"*", 3, '*'},  {"/", 3, '/'}};

static const struct function {
    const char *name;
    double (*one)(double);
    double (*fold)(double, double);
} functions[] = {{"min", NULL, fmin},    {"max", NULL, fmax},  {"round", round, NULL},
                 {"floor", floor, NULL}, {"ceil", ceil, NULL}, {"abs", fabs, NULL},
                 {"if", NULL, NULL}};

static bool parse_level(struct parser *p, int binding, double *value);

static bool accept(struct parser *p, const char *token)
{
    p->at += strspn(p->at, " \t\r\n");
    if (!text_starts(p->at, token))
        return false;
    p->at += strlen(token);
    return true;
}

static bool expected(struct parser *p, const char *what)
{
    if (*p->at)
        return error_input(p->err, "expected %s at \"%.40s\"", what, p->at);
    return error_input(p->err, "expected %s at the end", what);
}

static double apply(char code, double a, double b)
{
    if (isnan(a) || isnan(b))
        return NAN;
    switch (code) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        return b != 0 ? a / b : NAN;
    case '<':
        return a < b;
    case '>':
        return a > b;
    case 'l':
        return a <= b;
    case 'g':
        return a >= b;
    case '=':
        return a == b;
    default:
        return a != b;
    }
}

static bool parse_call(struct parser *p, const char *name, double *value)
{
    const struct function *function = LOOKUP(name, functions);
    double args[MOST_ARGUMENTS] = {0};
    size_t count = 0;

    if (!function)
        return ERROR_UNKNOWN(p->err, "function", name, functions);
    do {
        if (!parse_level(p, 1, &args[count++]))
            return false;
    } while (count < MOST_ARGUMENTS && accept(p, ","));
    if (!accept(p, ")"))
        return expected(p, "\")\"");

    size_t wanted = function->one ? 1 : 3;
    if (!function->fold && count != wanted)
        return error_input(p->err, "%s() takes %zu argument%s", name, wanted,
                           wanted > 1 ? "s" : "");
    *value = args[0];
    if (function->one)
        *value = function->one(args[0]);
    else if (!function->fold && !isnan(args[0]))
        *value = args[0] != 0 ? args[1] : args[2];
    for (size_t i = 1; function->fold && i < count; i++)
        *value = isnan(*value) || isnan(args[i]) ? NAN : function->fold(*value, args[i]);
    return true;
}

static bool parse_name(struct parser *p, double *value)
{
    const char *start = p->at, *selector = NULL;

    while (isalnum((unsigned char)*p->at) || *p->at == '_' || *p->at == '.')
        p->at++;
    const char *name = text_slice(p->pool, start, (size_t)(p->at - start));
    if (accept(p, "("))
        return parse_call(p, name, value);
    if (accept(p, "[")) {
        size_t length = strcspn(p->at, "]");
        selector = text_slice(p->pool, p->at, length);
        p->at += length;
        if (!accept(p, "]"))
            return expected(p, "\"]\"");
    }
    return p->lookup(p->context, name, selector, value, p->err);
}

static bool parse_operand(struct parser *p, double *value)
{
    double sign = 1;
    bool ok = true;

    while (accept(p, "-"))
        sign = -sign;
    if (accept(p, "(")) {
        ok = parse_level(p, 1, value) && (accept(p, ")") || expected(p, "\")\""));
    } else if (isalpha((unsigned char)*p->at) || *p->at == '_') {
        ok = parse_name(p, value);
    } else {
        char *end = NULL;
        *value = strtod(p->at, &end);
        if (end == p->at)
            return expected(p, "a number or a name");
        p->at = end;
    }
    *value *= sign;
    return ok;
}

static bool parse_level(struct parser *p, int binding, double *value)
{
    if (binding > TIGHTEST)
        return parse_operand(p, value);
    if (++p->depth > DEEPEST * TIGHTEST)
        return error_input(p->err, "brackets are nested more than %d deep", DEEPEST);
    if (!parse_level(p, binding + 1, value))
        return false;
    for (size_t i = 0; i < COUNT(operations);) {
        double right = NAN;
        if (operations[i].binding != binding || !accept(p, operations[i].text)) {
            i++;
            continue;
        }
        if (!parse_level(p, binding + 1, &right))
            return false;
        *value = apply(operations[i].code, *value, right);
        i = 0;
    }
    p->depth--;
    return true;
}

bool expr_evaluate(const char *text, expr_lookup *lookup, void *context, double *value,
                   struct error *err)
{
    SCRATCH_POOL(pool);
    struct parser p = {.at = text, .lookup = lookup, .context = context, .pool = &pool, .err = err};

    *value = NAN;
    if (!parse_level(&p, 1, value))
        return false;
    if (!isfinite(*value))
        *value = NAN;
    return *p.at == '\0' || expected(&p, "an operator");
}
