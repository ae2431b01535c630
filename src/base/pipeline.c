/* A shell gives a pipeline the status of its last command, so a job that fails in `job | tee log`
 * would pass for a fast one. `set -o pipefail` is no cure: Debian's sh lacks it, and it would make
 * `yes | head && job` skip the job. So each earlier command is wrapped, to write a failure to a
 * file. The line does all else as it did before. */
#include "cgbench/pipeline.h"

enum { DEEPEST = 32 };

/* A command that writes into a pipe, by its offsets in the line. */
struct stage {
    size_t from, to;
};

/* The line itself, or a compound command in it. */
struct level {
    const char *closer;
    const char *start;    /* of the command that is being read; NULL between commands */
    struct stage *stages; /* of the pipeline that is being read */
    size_t count;
    bool is_condition; /* of if, while or until, where a failure is only an answer */
    bool is_negated;
    bool in_pattern; /* of a case, where | and ) mean something else */
};

struct scanner {
    struct pool *pool;
    const char *line, *at;
    struct level levels[DEEPEST], *level;
    struct strings heredocs; /* the ends of those whose text starts on the next line */
    struct stage *stages;    /* to be wrapped */
    size_t count;
};

/* Past a quote, an escape or a substitution that starts at `c`; else past its one character. */
static const char *skip_piece(const char *c, int depth)
{
    bool is_quote = *c == '"' || *c == '`';
    bool is_bracket = *c == '(' || text_starts(c, "$(") || text_starts(c, "${");

    if (*c == '\\')
        return c + 1 + (c[1] != '\0');
    if (*c == '\'') {
        c = strchrnul(c + 1, '\'');
        return c + (*c != '\0');
    }
    if ((!is_quote && !is_bracket) || depth > DEEPEST)
        return c + 1;
    c += *c == '$';
    int closer = is_quote ? *c : *c == '(' ? ')' : '}';
    for (c++; *c && *c != closer;)
        c = is_quote && (*c == '\'' || *c == '(') ? c + 1 : skip_piece(c, depth + 1);
    return c + (*c != '\0');
}

static const char *read_word(struct scanner *s)
{
    const char *from = s->at;

    while (*s->at && !strchr(" \t\n;&|()<>", *s->at))
        s->at = skip_piece(s->at, 0);
    return text_slice(s->pool, from, (size_t)(s->at - from));
}

static void skip_heredocs(struct scanner *s)
{
    FOR_EACH (end, s->heredocs.items, s->heredocs.count) {
        for (bool has_ended = false; *s->at && !has_ended;) {
            const char *text = s->at + strspn(s->at, "\t"), *next = strchrnul(text, '\n');

            has_ended = (size_t)(next - text) == strlen(*end) && text_starts(text, *end);
            s->at = next + (*next != '\0');
        }
    }
    s->heredocs = (struct strings){0};
}

static void read_redirection(struct scanner *s)
{
    const char *sign = s->at;
    struct strings end = {0};

    s->at += strspn(s->at, "<>");
    bool is_heredoc = s->at == sign + 2 && text_starts(sign, "<<");
    if (*s->at == '(') /* bash's <(...) */
        s->at = skip_piece(s->at, 0);
    else if (*s->at && strchr("&|-", *s->at))
        s->at++;
    if (!is_heredoc)
        return;
    s->at += strspn(s->at, " \t");
    if (words_split(s->pool, read_word(s), &end, &(struct error){0}) && end.count)
        strings_add(s->pool, &s->heredocs, *end.items);
}

static void end_pipeline(struct scanner *s, bool may_fail)
{
    struct level *l = s->level;

    if (!may_fail && !l->is_condition && !l->is_negated)
        FOR_EACH (stage, l->stages, l->count)
            *PUSH(s->pool, s->stages, s->count) = *stage;
    *l = (struct level){l->closer, .is_condition = l->is_condition, .in_pattern = l->in_pattern};
}

static bool open_level(struct scanner *s, const char *closer, bool is_condition)
{
    if (s->level + 1 == s->levels + DEEPEST)
        return false;
    *++s->level = (struct level){closer, .is_condition = is_condition};
    return true;
}

/* Whether `|| true` or `|| :` stands at `c`. */
static bool forgives(const char *c)
{
    const char *word = c + 2 + strspn(c + 2, " \t\n");
    size_t length = strcspn(word, " \t\n;&|)");

    return (length == 4 && text_starts(word, "true")) || (length == 1 && *word == ':');
}

static bool read_operator(struct scanner *s)
{
    struct level *l = s->level;
    const char *c = s->at++;

    if (l->in_pattern && *c != '\n') {
        l->in_pattern = *c != ')';
    } else if (text_starts(c, "||") || text_starts(c, "&&") || text_starts(c, ";;")) {
        s->at++;
        end_pipeline(s, *c == '|' && forgives(c));
        l->in_pattern = *c == ';';
    } else if (*c == '|') {
        if (l->start)
            *PUSH(s->pool, l->stages, l->count) =
                (struct stage){(size_t)(l->start - s->line), (size_t)(c - s->line)};
        l->start = NULL;
        s->at += *s->at == '&';
    } else if (*c == '(' && (l->start || c[1] == '(')) { /* a function, an array or arithmetic */
        s->at = skip_piece(c, 0);
        l->start = text_starts(c, "()") ? NULL : l->start ?: c;
    } else if (*c == '(') {
        l->start = c;
        return open_level(s, ")", false);
    } else if (*c == ')') {
        end_pipeline(s, false);
        s->level -= text_equal(l->closer, ")");
        return s->level != l;
    } else if (l->start) { /* a line may break after a | */
        end_pipeline(s, *c == '&');
    }
    if (*c == '\n')
        skip_heredocs(s);
    return true;
}

static bool read_command_word(struct scanner *s)
{
    static const struct pair compounds[] = {{"{", "}"},        {"if", "fi"},    {"while", "done"},
                                            {"until", "done"}, {"for", "done"}, {"case", "esac"}};
    struct level *l = s->level;
    const char *from = s->at, *word = read_word(s);
    const struct pair *compound = LOOKUP(word, compounds);

    if (l->start || (l->in_pattern && !text_equal(word, "esac")))
        return true;
    if (text_equal(word, l->closer)) {
        s->level--;
    } else if (text_has_word("then do else elif", word, " ")) {
        l->is_condition = text_equal(word, "elif");
    } else if (text_equal(word, "!")) {
        l->is_negated = true;
    } else if (text_equal(word, "[[")) {
        l->start = from;
        s->at = strstr(s->at, "]]") ?: s->at;
    } else {
        l->start = from;
    }
    if (!compound)
        return true;
    if (!open_level(s, compound->value, text_has_word("if while until", word, " ")))
        return false;
    s->level->in_pattern = text_equal(word, "case");
    return true;
}

/* False for a line that it cannot follow; that is the shell's to report. */
static bool scan(struct scanner *s)
{
    bool ok = true;

    while (ok && *s->at) {
        if (text_starts(s->at, "\\\n")) {
            s->at += 2;
        } else if (strchr(" \t", *s->at)) {
            s->at++;
        } else if (*s->at == '#') {
            s->at = strchrnul(s->at, '\n');
        } else if (strchr("<>", *s->at) || text_starts(s->at, "&>")) {
            s->level->start = s->level->start ?: s->at;
            s->at += *s->at == '&';
            read_redirection(s);
        } else {
            ok = strchr("\n;&|()", *s->at) ? read_operator(s) : read_command_word(s);
        }
    }
    end_pipeline(s, false);
    return ok && s->level == s->levels;
}

const char *pipeline_watch(struct pool *pool, const char *line, const char *file)
{
    /* 141 is SIGPIPE, which only says that the reader had enough. */
    static const char function[] =
        "cgbench_piped() { case $1 in 0|141) ;; *) echo $1 >>%s;; esac; }; %s";
    static const char opening[] = "( trap 'cgbench_piped $?' EXIT; ( ", closing[] = " ) ) ";
    struct scanner s = {.pool = pool, .line = line, .at = line};
    size_t length = strlen(line);

    s.level = s.levels;
    if (!strchr(line, '|') || !scan(&s) || s.count == 0)
        return NULL;
    bool *opens = NEW(pool, bool, length + 1), *closes = NEW(pool, bool, length + 1);
    char *wrapped = NEW(pool, char, length + 1 + s.count * (sizeof(opening) + sizeof(closing))),
         *out = wrapped;
    FOR_EACH (stage, s.stages, s.count)
        opens[stage->from] = closes[stage->to] = true;
    for (size_t i = 0; i < length; i++) {
        out = stpcpy(out, opens[i] ? opening : closes[i] ? closing : "");
        *out++ = line[i];
    }
    return text_format(pool, function, words_quote(pool, &(struct strings){&file, 1}), wrapped);
}
