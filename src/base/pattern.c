/* Thompson's construction, run as Pike's machine. glibc's regexec starts again at every position,
 * which takes minutes on one long line of a tool's progress dots. It still checks the syntax, and
 * says what a bracket holds. */
#include "cgbench/pattern.h"
#include "cgbench/text.h"

#include <ctype.h>
#include <regex.h>

enum { LONGEST_PATTERN = 500, MOST_REPEATS = 1000, MOST_STEPS = 20000, UNBOUNDED = -1 };

struct step {
    enum { STEP_BYTE, STEP_FORK, STEP_JUMP, STEP_MARK, STEP_ANCHOR, STEP_MATCH } kind;
    int offset;         /* where a fork or a jump leads; which end of which group; which anchor */
    const bool *allows; /* by byte */
};

struct thread {
    size_t step;
    int marks[2 * PATTERN_GROUPS];
};

struct threads {
    struct thread *items;
    size_t count;
    int64_t *seen, turn; /* by step: the turn in which a thread last came there */
};

struct compiler {
    struct pool *pool;
    const char *at;
    struct pattern *out;
};

static size_t bracket_length(const char *open)
{
    const char *c = open + 1 + (open[1] == '^');

    for (c += *c == ']'; *c && *c != ']'; c++) {
        const char *end =
            *c == '[' && c[1] && strchr(":.=", c[1]) ? strstr(c + 2, (char[]){c[1], ']', 0}) : NULL;
        c = end ? end + 1 : c;
    }
    return (size_t)(c - open) + (*c != '\0');
}

/* People write \d, which POSIX lacks, and would get a "d". */
const char *pattern_as_posix(struct pool *pool, const char *pattern)
{
    static const struct pair classes[] = {{"d", "0-9"}, {"s", "[:space:]"}, {"w", "[:alnum:]_"},
                                          {"t", "\t"},  {"n", "\n"},        {".", "."}};
    char *result = NEW(pool, char, 8 * strlen(pattern) + 1), *out = result;
    const char *bracket_end = pattern;

    for (const char *c = pattern; *c; c++) {
        const struct pair *class = *c == '\\' ? LOOKUP(((const char[]){c[1], 0}), classes) : NULL;
        bool in_brackets = c < bracket_end;
        size_t length = *c == '\\' && c[1] && !in_brackets ? 2 : 1;

        if (class) {
            out += sprintf(out, in_brackets ? "%s" : "[%s]", class->value);
            c++;
            continue;
        }
        if (*c == '[' && !in_brackets)
            bracket_end = c + bracket_length(c);
        out = mempcpy(out, c, length);
        c += length - 1;
    }
    return result;
}

/* regcomp writes repeats out in full. */
static bool is_tame(const char *pattern)
{
    double repeats = 1;

    for (const char *c = pattern; *c; c++) {
        if ((*c == '\\' && c[1] >= '1' && c[1] <= '9') ||
            (strchr("*+?}", *c) && c[1] && strchr("*+?{", c[1])) || text_starts(c, "(?"))
            return false;
        if (*c == '{') {
            const char *comma = c + 1 + strspn(c + 1, "0123456789");
            repeats *= 1 + fmax(strtod(c + 1, NULL), *comma == ',' ? strtod(comma + 1, NULL) : 0);
        }
        repeats *= *c == ')' && c[1] && strchr("*+", c[1]) ? 4 : 1;
        c += *c == '\\' && c[1];
    }
    return repeats <= MOST_REPEATS && strlen(pattern) <= LONGEST_PATTERN;
}

static void emit(struct compiler *c, struct step step)
{
    if (c->out->count < MOST_STEPS)
        *PUSH(c->pool, c->out->steps, c->out->count) = step;
}

/* Takes the steps from `start` on off the end, to be emitted again with others around them. */
static struct pattern take_back(struct compiler *c, size_t start)
{
    struct pattern part = {.count = c->out->count - start};

    part.steps = NEW(c->pool, struct step, part.count);
    for (size_t i = 0; i < part.count; i++)
        part.steps[i] = c->out->steps[start + i];
    c->out->count = start;
    return part;
}

static void emit_part(struct compiler *c, const struct pattern *part)
{
    FOR_EACH (step, part->steps, part->count)
        emit(c, *step);
}

/* A character, an escape, a dot or a bracket. */
static void parse_byte(struct compiler *c)
{
    bool is_escape = *c->at == '\\' && c->at[1];
    size_t length = *c->at == '[' ? bracket_length(c->at) : is_escape ? 2 : 1;
    bool *allows = NEW(c->pool, bool, 256);
    regex_t regex;

    if (length == 1 && *c->at != '.') {
        allows[(unsigned char)*c->at] = true;
    } else if (regcomp(&regex, text_slice(c->pool, c->at, length),
                       REG_EXTENDED | REG_NEWLINE | REG_NOSUB) == 0) {
        for (int byte = 1; byte < 256; byte++)
            allows[byte] = regexec(&regex, (char[]){(char)byte, 0}, 0, NULL, 0) == 0;
        regfree(&regex);
    }
    emit(c, (struct step){STEP_BYTE, .allows = allows});
    c->at += length;
}

static void parse_choices(struct compiler *c, int depth);

static void parse_atom(struct compiler *c, int depth)
{
    if (*c->at == '(') {
        int group = (int)++c->out->group_count;

        c->at++;
        emit(c, (struct step){STEP_MARK, .offset = 2 * group});
        parse_choices(c, depth + 1);
        emit(c, (struct step){STEP_MARK, .offset = 2 * group + 1});
        c->at += *c->at == ')';
    } else if (strchr("^$", *c->at) || (*c->at == '\\' && c->at[1] && strchr("bB<>`'", c->at[1]))) {
        c->at += *c->at == '\\';
        emit(c, (struct step){STEP_ANCHOR, .offset = *c->at++});
    } else {
        parse_byte(c);
    }
}

static void parse_repeat(struct compiler *c, size_t start)
{
    char sign = *c->at++, *end = NULL;
    long least = sign == '+', most = sign == '?' ? 1 : UNBOUNDED;

    if (sign == '{') {
        most = least = strtol(c->at, &end, 10);
        if (*end == ',')
            most = end[1] == '}' ? UNBOUNDED : strtol(end + 1, NULL, 10);
        c->at = strchrnul(c->at, '}');
        c->at += *c->at == '}';
    }
    struct pattern part = take_back(c, start);
    int length = (int)part.count;

    for (long i = 0; i < MAX(least, most); i++) {
        if (i >= least)
            emit(c, (struct step){STEP_FORK, .offset = length + 1});
        emit_part(c, &part);
    }
    if (most != UNBOUNDED)
        return;
    emit(c, (struct step){STEP_FORK, .offset = length + 2});
    emit_part(c, &part);
    emit(c, (struct step){STEP_JUMP, .offset = -length - 1});
}

static void parse_choices(struct compiler *c, int depth)
{
    size_t first = c->out->count;

    while (*c->at && *c->at != '|' && !(*c->at == ')' && depth)) {
        size_t start = c->out->count;

        parse_atom(c, depth);
        if (*c->at && strchr("*+?{", *c->at))
            parse_repeat(c, start);
    }
    if (*c->at != '|')
        return;
    struct pattern left = take_back(c, first);
    c->at++;
    parse_choices(c, depth);
    struct pattern right = take_back(c, first);
    emit(c, (struct step){STEP_FORK, .offset = (int)left.count + 2});
    emit_part(c, &left);
    emit(c, (struct step){STEP_JUMP, .offset = (int)right.count + 1});
    emit_part(c, &right);
}

bool pattern_compile(struct pool *pool, const char *text, struct pattern *pattern,
                     struct error *err)
{
    struct compiler c = {pool, text, pattern};
    char why[100];
    regex_t regex;

    *pattern = (struct pattern){0};
    if (!is_tame(c.at))
        return error_input(err,
                           "it is too long, or has a lazy repeat, a (?...) or a back-reference");
    int code = regcomp(&regex, c.at, REG_EXTENDED);
    if (code) {
        regerror(code, &regex, why, sizeof(why));
        return error_input(err, "%s", why);
    }
    regfree(&regex);
    parse_choices(&c, 0);
    emit(&c, (struct step){.kind = STEP_MATCH});
    if (pattern->count == MOST_STEPS)
        return error_input(err, "its repeats make it too long");
    pattern->lists = NEW(pool, struct threads, 2);
    FOR_EACH (list, pattern->lists, 2)
        *list = (struct threads){NEW(pool, struct thread, pattern->count), 0,
                                 NEW(pool, int64_t, pattern->count), 0};
    return true;
}

struct search {
    const struct pattern *pattern;
    const char *text;
    int size;
    int64_t *budget;
};

static bool is_word(const struct search *s, int at)
{
    return at >= 0 && at < s->size && (isalnum((unsigned char)s->text[at]) || s->text[at] == '_');
}

static bool anchor_holds(const struct search *s, int anchor, int at)
{
    switch (anchor) {
    case '^':
        return at == 0 || s->text[at - 1] == '\n';
    case '$':
        return at == s->size || s->text[at] == '\n';
    case '`':
        return at == 0;
    case '\'':
        return at == s->size;
    case '<':
    case '>':
        return is_word(s, at - 1) != is_word(s, at) && is_word(s, at) == (anchor == '<');
    default:
        return (is_word(s, at - 1) != is_word(s, at)) == (anchor == 'b');
    }
}

/* Follows a thread up to where it needs a byte. Of two that meet, the first goes on: it began
 * earlier, or was greedier. */
static void follow(const struct search *s, struct threads *list, struct thread t, int at)
{
    while (list->seen[t.step] != list->turn) {
        const struct step *step = &s->pattern->steps[t.step];
        size_t far = (size_t)((ptrdiff_t)t.step + step->offset);

        list->seen[t.step] = list->turn;
        --*s->budget;
        if (step->kind == STEP_BYTE || step->kind == STEP_MATCH) {
            list->items[list->count++] = t;
            return;
        }
        if (step->kind == STEP_ANCHOR && !anchor_holds(s, step->offset, at))
            return;
        if (step->kind == STEP_MARK && step->offset < 2 * PATTERN_GROUPS)
            t.marks[step->offset] = at;
        t.step++;
        if (step->kind == STEP_FORK)
            follow(s, list, t, at);
        if (step->kind == STEP_FORK || step->kind == STEP_JUMP)
            t.step = far;
    }
}

bool pattern_find(const struct pattern *pattern, const char *text, int size, int from,
                  struct span *groups, int64_t *budget)
{
    const struct search s = {pattern, text, size, budget};
    struct threads *now = pattern->lists, *next = now + 1;
    struct thread fresh = {0};
    bool is_found = false;

    memset(fresh.marks, -1, sizeof(fresh.marks));
    now->count = 0;
    now->turn++;
    for (int at = from; at <= size && *budget > 0 && (!is_found || now->count); at++) {
        fresh.marks[0] = at;
        if (!is_found)
            follow(&s, now, fresh, at);
        next->count = 0;
        next->turn++;
        FOR_EACH (t, now->items, now->count) {
            const struct step *step = &pattern->steps[t->step];

            if (is_found && t->marks[0] > groups->from)
                break;
            if (step->kind == STEP_MATCH) {
                t->marks[1] = at;
                memcpy(groups, t->marks, sizeof(t->marks));
                is_found = true;
            } else if (at < size && step->allows[(unsigned char)text[at]]) {
                t->step++;
                follow(&s, next, *t, at + 1);
            }
        }
        struct threads *done = now;
        now = next;
        next = done;
    }
    return is_found && *budget > 0;
}
