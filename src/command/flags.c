/* Reads a command line into `struct flags`. */
#include "cgbench/flags.h"

#include <math.h>
#include <string.h>

static struct option_row *flags_list(struct pool *pool, size_t *count)
{
    struct option_row *rows = NEW(pool, struct option_row, flag_count);

    for (*count = 0; *count < flag_count; (*count)++)
        rows[*count] = flag_table[*count].row;
    return rows;
}

static bool read_setting(struct pool *pool, const char *key, const char *text, struct flags *all,
                         struct error *err)
{
    struct experiment checked = {.question.margin = all->margin, .decide_ns = all->decide_ns};

    if (!experiment_set(pool, &checked, key, text, err))
        return false;
    pairs_set(pool, &all->settings, key, text);
    all->margin = checked.question.margin;
    all->decide_ns = checked.decide_ns;
    all->metric = checked.question.metric ?: all->metric;
    all->better = checked.question.descriptors.count ? checked.question.descriptors.items->better
                                                     : all->better;
    return checked.precision > 0 || !text_equal(key, "precision") ||
           error_input(err, "it must be above 0%%");
}

static bool add_list(struct pool *pool, struct pairs *lists, const char *name, const char *values,
                     struct error *err)
{
    if (pairs_get(lists, name))
        return error_input(err, "%s is given twice; put all its values in one list", name);
    pairs_set(pool, lists, name, values);
    return true;
}

static bool read_fail_on(const char *text, enum fail_on *fail_on, struct error *err)
{
    const char *const *found = LOOKUP(text, fail_on_names);

    *fail_on = found ? (enum fail_on)(found - fail_on_names) : FAIL_ON_UNSAID;
    return found ||
           error_unknown(err, "value", text, fail_on_names + 1, FAIL_ON_COUNT - 1, sizeof(*found));
}

static bool read_value(struct pool *pool, const struct flag *flag, const struct option_use *use,
                       struct flags *all, struct error *err)
{

    void *at = (char *)all + flag->offset;
    const char *text = use->value, **kept = at;

    switch (flag->kind) {
    case SWITCH:
        *(bool *)at = true;
        return true;
    case TEXT:
    case LIST:
        *kept = flag->kind == LIST && *kept ? text_format(pool, "%s,%s", *kept, text) : text;
        return true;
    case TARGETS:
        *kept = text_join(pool, *kept, TARGET_AND, text);
        return true;
    case REPEATED:
        strings_add(pool, at, text);
        return true;
    case BUILT_IN:
    case SHELL_LINE:
        *PUSH(pool, all->sweep.neighbors, all->sweep.neighbor_count) =
            (struct sweep_neighbor){text, flag->kind == SHELL_LINE};
        return true;
    case PAIR:
        return add_list(pool, at, text, use->second, err);
    case ASSIGNMENT:
        if (!strchr(text, '=') || text_ends(text, "="))
            return error_input(err, "\"%.100s\" is not %s", text, flag->row.argument);
        return add_list(pool, at, text_slice(pool, text, strcspn(text, "=")), strchr(text, '=') + 1,
                        err);
    case INTERVAL:
        return duration_parse(text, at, err) &&
               (*(int64_t *)at >= 10 * MS || error_input(err, "it must be at least 10ms"));
    case STEP:
        return duration_parse(text, at, err) &&
               ((*(int64_t *)at >= MS && *(int64_t *)at <= SECOND) ||
                error_input(err, "it must be from 1ms to 1s"));
    case SHARE:
        return percent_parse(text, at, err) &&
               (*(double *)at < 1 || error_input(err, "it must be below 100%%"));
    case WHOLE:
        return integer_parse(text, 1, INT32_MAX, at, err);

    case STRICTNESS:
        return read_fail_on(text, at, err);
    case BASELINE:
        *(bool *)at = true;
        return read_setting(pool, "decide", text, all, err) &&
               (all->decide_ns > 0 || error_input(err, "it must be above 0"));
    default:
        return read_setting(pool, flag->row.name + strlen("--"), flag->row.argument ? text : "true",
                            all, err);
    }
}

/* A file says for itself what the flags of a sweep would. */
static bool check_size_of_file(const struct options *options, struct error *err)
{
    FOR_EACH (use, options->uses, options->count)
        if (!(use->row->users & RUN) && !text_has_word("--target --vary", use->row->name, " "))
            return error_input(
                err, "%s cannot go with the file %s; state it there, or put a command after --",
                use->row->name, *options->operands.items);
    return !options->has_command || error_input(err, "give size a file or a command, not both");
}

bool flags_parse(struct pool *pool, const struct command *command, const char *const *words,
                 struct flags *all, struct error *err)
{
    size_t count = 0;
    const struct option_row *rows = flags_list(pool, &count);
    bool takes_command = command->bit & (SWEEP | SIZE);
    struct options options;

    *all = (struct flags){.margin = NAN, .aim = NAN, .interval_ns = SECOND, .sysroot = ""};
    if (!options_parse(pool, rows, count, command->bit, words, &options, err)) {
        if (err->no_guess)
            error_hint(
                err, "see `cgbench %s --help`%s", command->name,
                takes_command
                    ? "; a built-in's options go inside --workload 'NAME ...' or --load 'NAME ...'"
                    : "");
        return false;
    }
    FOR_EACH (use, options.uses, options.count)
        if (!read_value(pool, &flag_table[use->row - rows], use, all, err))
            return error_prefix(err, "%s", use->row->name);
    all->operands = options.operands;
    FOR_EACH (word, options.command.items, options.command.count)
        strings_add(pool, takes_command ? &all->sweep.command : &all->operands, *word);
    if (command->bit == SIZE && all->operands.count == 1 && !check_size_of_file(&options, err))
        return false;
    if (all->operands.count > command->most_operands) {
        error_input(err, "%s: unexpected word \"%.200s\"", command->name,
                    all->operands.items[command->most_operands]);
        return error_hint(err, "%ssee `cgbench %s --help`",
                          takes_command ? "a command to time goes after --; " : "", command->name);
    }
    if (takes_command && options.has_command && options.command.count == 0)
        return error_input(err, "no command follows --");
    if (all->bisects && !(command->bit & (COMPARE | RACE)) && !all->against)
        return error_input(err, "--bisect needs --against, with the results of a good build");
    if (all->fail_on && command->bit & (SWEEP | RUN) && !all->against)
        return error_input(err, "--fail-on is for a gate: add --against, with the baseline");
    if (all->is_baseline &&
        (all->against || options_get(&options, "--decide") || options_get(&options, "--runs")))
        return error_input(
            err, "--baseline runs for its whole time; leave out --against, --decide and --runs");
    if (all->resume && !all->out)
        return error_input(err, "--resume needs --out, to know which results to go on with");
    return true;
}

void flags_state_direction(struct pool *pool, const struct flags *given, struct question *question)
{
    /* What was said of the usual metric is not about another. */
    FOR_EACH (earlier, question->descriptors.items, question->descriptors.count)
        if (given->metric && !earlier->name)
            earlier->better = BETTER_UNSAID;
    question->margin = isnan(given->margin) ? question->margin : given->margin;
    if (given->better)
        metric_state(pool, &question->descriptors,
                     (struct metric_descriptor){.name = given->metric, .better = given->better});
}
