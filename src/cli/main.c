#include "cli.h"

#include <unistd.h>

/* A closed stdout must stay one that fails, not become the first file that we open. */
static void fill_standard_descriptors(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return;
}

static bool gather_words(struct call *call, char **argv)
{
    const char *scoped = getenv(ENV_SCOPE_WORDS);

    for (char **word = argv + 1; *argv && *word; word++)
        strings_add(call->pool, &call->words, *word);
    if (!scoped || call->words.count > 0)
        return true;
    call->scope_cpus = text_copy(call->pool, getenv(ENV_SCOPE_CPUS));
    return words_split(call->pool, scoped, &call->words, &call->err) &&
           unsetenv(ENV_SCOPE_WORDS) == 0;
}

static bool parse(struct call *call)
{
    const struct command *command = call->command;
    const struct options *options = &call->options;

    if (!options_parse(call->pool, option_rows, option_row_count, command->bit,
                       call->words.items + 1, &call->options, &call->err))
        return call->err.no_guess &&
               error_hint(&call->err, "see `cgbench %s --help`%s", command->name,
                          command->bit & (SWEEP | SIZE)
                              ? "; a built-in's options go inside --workload 'NAME ...'"
                              : "");
    bool takes_command = command->bit & (SWEEP | SIZE);
    for (size_t i = 0; !takes_command && i < options->command.count; i++)
        strings_add(call->pool, &call->options.operands, options->command.items[i]);
    if (options->operands.count > command->most_operands) {
        error_input(&call->err, "%s: unexpected word \"%.200s\"", command->name,
                    options->operands.items[command->most_operands]);
        return error_hint(&call->err,
                          takes_command ? "a command to time goes after --; see `cgbench %s --help`"
                                        : "see `cgbench %s --help`",
                          command->name);
    }
    output_set_quiet(options_get(options, "--quiet") != NULL);
    call->format = format_find(options_get(options, "--format")
                                   ?: format_for_file(options_get(options, "--output")),
                               command_reach(command), &call->err);
    return call->format != NULL;
}

static int run_command(struct call *call, const char *name)
{
    call->command = command_find(name);
    if (!call->command) {
        error_unknown(&call->err, "command", name, commands, command_count, sizeof(*commands));
        return call_fail(call);
    }
    if (call->command->bit != WORKLOAD && !parse(call)) /* a workload has options of its own */
        return call_fail(call);
    if (!options_get(&call->options, "--help"))
        return call->command->run(call);
    help_print(call->command);
    return EXIT_DONE;
}

static int dispatch(struct call *call)
{
    if (call->words.count == 0) {
        help_print(NULL);
        return EXIT_BAD_INPUT;
    }
    const char *first = call->words.items[0];
    struct strings rest = {call->words.items + 1, call->words.count - 1};

    if (text_has_word("--version -V version", first, " "))
        puts("cgbench " CGBENCH_VERSION);
    else if (text_has_word("--help -h help", first, " "))
        help_print(command_find(rest.items[0]));
    else if (text_equal(first, "--complete"))
        complete_print(&rest);
    else
        return run_command(call, first);
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    SCRATCH_POOL(pool);
    struct call call = {.pool = &pool};

    (void)argc;
    fill_standard_descriptors();
    int status = gather_words(&call, argv) ? dispatch(&call) : call_fail(&call);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    error_system(&call.err, "cannot write to stdout");
    return call_fail(&call);
}
