/* Expressions as for grep -E, matched by PCRE2. */
#include "cgbench/pattern.h"
#include "cgbench/text.h"
#include "cgbench/units.h"

#include <stdio.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { LONGEST_PATTERN = 500, MOST_HEAP_KB = 64 << 10, STEPS_BETWEEN_LOOKS = 64 };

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

/* Perl has these, and grep has not. They would mean nothing in a search for the longest match. */
static bool has_perl_syntax(const char *pattern)
{
    for (const char *c = pattern; *c; c++) {
        if ((*c == '\\' && c[1] >= '1' && c[1] <= '9') ||
            (strchr("*+?}", *c) && c[1] && strchr("*+?{", c[1])) || text_starts(c, "(?") ||
            text_starts(c, "(*"))
            return true;
        if (*c == '[')
            c += bracket_length(c) - 1;
        else if (*c == '\\' && c[1])
            c++;
    }
    return false;
}

/* For grep a backslash in a bracket is itself, and [^...] stays on its line. */
static const char *bracket_as_perl(struct pool *pool, const char *bracket, size_t length)
{
    struct strings pieces = {0};

    if (bracket[1] == '^')
        strings_add(pool, &pieces, "(?:(?!\\n)");
    FOR_EACH (c, bracket, length)
        strings_add(pool, &pieces, *c == '\\' ? "\\\\" : text_slice(pool, c, 1));
    if (bracket[1] == '^')
        strings_add(pool, &pieces, ")");
    return strings_join(pool, &pieces, "");
}

/* In ([0-9.]+) req, a start in the middle of a run of dots cannot match if its first did not. To
 * try each would take hours on one long line of a tool's progress. */
static bool leads_with_run(const char *pattern, const char *bracket)
{
    const char *after = bracket + bracket_length(bracket);

    if (bracket == pattern)
        return *after == '+';
    return bracket == pattern + 1 && *pattern == '(' && text_starts(after, "+)") &&
           !(after[2] && strchr("*+?{", after[2]));
}

static const char *as_perl(struct pool *pool, const char *pattern)
{
    static const struct pair spellings[] = {
        {"\\<", "\\b(?=\\w)"}, {"\\>", "\\b(?<=\\w)"}, {"{,", "{0,"}, {"\\S", "\\S"},
        {"\\W", "[^\\w\\n]"},  {"\\b", "\\b"},         {"\\B", "\\B"}};
    struct strings pieces = {0};

    for (const char *c = pattern; *c;) {
        const struct pair *spelling = LOOKUP(text_slice(pool, c, strnlen(c, 2)), spellings);
        size_t length = *c == '[' ? bracket_length(c) : 1;
        const char *piece = *c == '[' ? bracket_as_perl(pool, c, length) : text_slice(pool, c, 1);

        if (*c == '[' && leads_with_run(pattern, c))
            strings_add(pool, &pieces, text_format(pool, "(?:\\G|(?<!%s))", piece));
        if (spelling || (*c == '\\' && c[1])) { /* any other escape is the character itself */
            piece = spelling ? spelling->value : text_format(pool, "\\x%02x", (unsigned char)c[1]);
            length = 2;
        }
        strings_add(pool, &pieces, piece);
        c += length;
    }
    return strings_join(pool, &pieces, "");
}

bool pattern_compile(const char *text, struct pattern *pattern, struct error *err)
{
    SCRATCH_POOL(pool);
    PCRE2_UCHAR why[120];
    PCRE2_SIZE place = 0;
    uint32_t groups = 0;
    int code = 0;

    *pattern = (struct pattern){0};
    if (strlen(text) > LONGEST_PATTERN || has_perl_syntax(text))
        return error_input(err,
                           "it is too long, or has a lazy repeat, a (?...) or a back-reference");
    pattern->code = pcre2_compile((PCRE2_SPTR)as_perl(&pool, text), PCRE2_ZERO_TERMINATED,
                                  PCRE2_MULTILINE | PCRE2_ALT_CIRCUMFLEX | PCRE2_AUTO_CALLOUT,
                                  &code, &place, NULL);
    if (!pattern->code) {
        pcre2_get_error_message(code, why, sizeof(why));
        return error_input(err, "%s", why);
    }
    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &groups);
    pattern->group_count = groups;
    pattern->match = pcre2_match_data_create(PATTERN_GROUPS, NULL);
    pattern->limits = pcre2_match_context_create(NULL);
    pcre2_set_heap_limit(pattern->limits, MOST_HEAP_KB);
    return true;
}

void pattern_free(struct pattern *pattern)
{
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
}

/* PCRE2's own limit starts afresh at every position, so it does not bound a whole search. */
static int check_limit(pcre2_callout_block *step, void *context)
{
    struct search_limit *limit = context;

    (void)step;
    if (++limit->steps % STEPS_BETWEEN_LOOKS == 0 && clock_now_ns() > limit->deadline_ns)
        return PCRE2_ERROR_MATCHLIMIT;
    return 0;
}

static void read_groups(const struct pattern *pattern, struct span *groups)
{
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(pattern->match);

    for (size_t i = 0; i < PATTERN_GROUPS; i++)
        groups[i] = i > pattern->group_count || ends[2 * i] == PCRE2_UNSET
                        ? (struct span){-1, -1}
                        : (struct span){(int)ends[2 * i], (int)ends[2 * i + 1]};
}

/* Perl takes the first choice that matches, and grep the longest: (m|ms) is all of "ms". */
static void lengthen(const struct pattern *pattern, const char *text, int size, struct span *groups)
{
    int workspace[4096];

    if (pcre2_dfa_match(pattern->code, (PCRE2_SPTR)text, (size_t)size, (size_t)groups->from,
                        PCRE2_ANCHORED, pattern->match, pattern->limits, workspace,
                        COUNT(workspace)) < 0)
        return;
    size_t end = pcre2_get_ovector_pointer(pattern->match)[1];
    uint32_t options =
        PCRE2_ANCHORED | PCRE2_ENDANCHORED | (text[end] && text[end] != '\n' ? PCRE2_NOTEOL : 0);

    if ((int)end > groups->to &&
        pcre2_match(pattern->code, (PCRE2_SPTR)text, end, (size_t)groups->from, options,
                    pattern->match, pattern->limits) >= 0)
        read_groups(pattern, groups);
}

bool pattern_find(const struct pattern *pattern, const char *text, int size, int from,
                  struct span *groups, struct search_limit *limit)
{
    if (from > size)
        return false;
    pcre2_set_callout(pattern->limits, check_limit, limit);
    int found = pcre2_match(pattern->code, (PCRE2_SPTR)text, (size_t)size, (size_t)from, 0,
                            pattern->match, pattern->limits);

    if (found < 0) {
        limit->has_run_out = found != PCRE2_ERROR_NOMATCH;
        return false;
    }
    read_groups(pattern, groups);
    lengthen(pattern, text, size, groups);
    return true;
}
