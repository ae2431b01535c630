#include "cgbench/options.h"
#include "cgbench/units.h"

#include <ctype.h>

static const struct option_row *find_row(const struct option_row *table, size_t rows, unsigned user,
                                         const char *name, struct error *err)
{
    SCRATCH_POOL(pool);
    struct strings known = {0};

    for (size_t i = 0; i < rows; i++) {
        if (!(table[i].users & user))
            continue;
        if (text_equal(name, table[i].name) || text_equal(name, table[i].alias))
            return &table[i];
        strings_add(&pool, &known, table[i].name);
    }
    error_unknown(err, "option", name, known.items, known.count, sizeof(*known.items));
    return NULL;
}

/* Moves `*words` past the option's arguments. */
static bool take_arguments(struct option_use *use, const char *const **words, struct error *err)
{
    const struct option_row *row = use->row;

    if (!row->argument) {
        if (use->value)
            return error_input(err, "%s takes no value", row->name);
        use->value = "";
        return true;
    }
    if (!use->value && (*words)[1])
        use->value = *++*words;
    bool wants_two = strchr(row->argument, ' ') != NULL;
    if (wants_two && use->value && (*words)[1])
        use->second = *++*words;
    if (use->value && !text_equal(use->value, "--") && (!wants_two || use->second))
        return true;
    error_input(err, "%s needs a value", row->name);
    return error_hint(err, "write %s %s", row->name, row->argument);
}

bool options_parse(struct pool *pool, const struct option_row *table, size_t rows, unsigned user,
                   const char *const *words, struct options *options, struct error *err)
{
    *options = (struct options){0};
    for (; words && *words; words++) {
        const char *word = *words;
        if (options->has_command) {
            strings_add(pool, &options->command, word);
        } else if (text_equal(word, "--")) {
            options->has_command = true;
        } else if (word[0] != '-' || word[1] == '\0' || isdigit((unsigned char)word[1])) {
            strings_add(pool, &options->operands, word);
        } else {
            size_t length = strcspn(word, "=");
            struct option_use *use = PUSH(pool, options->uses, options->count);
            use->value = word[length] ? word + length + 1 : NULL;
            use->row = find_row(table, rows, user, text_slice(pool, word, length), err);
            if (!use->row || !take_arguments(use, &words, err))
                return false;
        }
    }
    return true;
}

const char *options_get(const struct options *options, const char *name)
{
    for (size_t i = options->count; i-- > 0;)
        if (text_equal(options->uses[i].row->name, name))
            return options->uses[i].value;
    return NULL;
}

bool options_integer(const struct options *options, const char *name, int64_t min, int64_t max,
                     int64_t *value, struct error *err)
{
    const char *text = options_get(options, name);
    return !text || integer_parse(text, min, max, value, err) || error_prefix(err, "%s", name);
}

bool options_duration(const struct options *options, const char *name, int64_t min_ns, int64_t *ns,
                      struct error *err)
{
    SCRATCH_POOL(pool);
    const char *text = options_get(options, name);

    if (text && !duration_parse(text, ns, err))
        return error_prefix(err, "%s", name);
    if (text && *ns < min_ns)
        return error_input(err, "%s must be at least %s", name, duration_text(&pool, min_ns));
    return true;
}

bool options_percent(const struct options *options, const char *name, double *fraction,
                     struct error *err)
{
    const char *text = options_get(options, name);
    return !text || percent_parse(text, fraction, err) || error_prefix(err, "%s", name);
}

void options_print(FILE *out, const struct option_row *table, size_t rows, unsigned user)
{
    enum { USAGE_WIDTH = 26, HELP_WIDTH = 70 };
    SCRATCH_POOL(pool);

    FOR_EACH (row, table, rows) {
        if (!(row->users & user))
            continue;
        const char *usage =
            text_format(&pool, "%s%s%s %s", row->alias ? row->alias : "", row->alias ? ", " : "",
                        row->name, row->argument ? row->argument : "");
        const char *help = row->help;
        for (const char *space;
             strlen(help) > HELP_WIDTH && (space = memrchr(help, ' ', HELP_WIDTH));
             help = space + 1, usage = "")
            fprintf(out, "  %-*s %.*s\n", USAGE_WIDTH, usage, (int)(space - help), help);
        fprintf(out, "  %-*s %s\n", USAGE_WIDTH, usage, help);
    }
}
