#include "cli.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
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

static void print_overview(void)
{
    puts("Limit, weight or pin? cgbench measures a workload under Linux cgroup CPU isolation.\n\n"
         "Examples:\n  sudo cgbench sweep\n  sudo cgbench sweep --mode quota --cpus 0.5,1 -- "
         "./my-benchmark\n  cgbench observe nginx\n  cgbench report cgbench-results/latest\n\n"
         "Usage: cgbench COMMAND [OPTIONS]\n\nCommands:");
    for (size_t i = 0; i < command_count; i++)
        printf("  %-10s %s\n", commands[i].name, commands[i].summary);
    puts("\n`cgbench COMMAND --help` tells more, and `cgbench --version` the version.\n"
         "Exit status: 0 done, 1 a gate failed, 2 bad input, 3 undecided or this host cannot,\n4 a "
         "trial failed.");
}

static bool parse(struct call *call)
{
    if (!flags_parse(call->pool, call->command, call->words.items + 1, &call->flags, &call->err))
        return false;
    output_set_quiet(call->flags.quiet);
    call->format = format_find(call->flags.format ?: format_for_file(call->flags.output),
                               command_reach(call->command), &call->err);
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
    bool lacks_workload = call->command->bit == WORKLOAD && call->words.count == 1;

    if (call->command->bit == WORKLOAD) {
        call->flags.help = strings_find(&call->words, "--help") != NOT_FOUND ||
                           strings_find(&call->words, "-h") != NOT_FOUND;
        if (!lacks_workload &&
            (!call->flags.help || workload_find(call->words.items[1], &call->err)))
            return call->command->run(call);
    } else if (!call->flags.help) {
        bool measures = call->command->order && (!call->command->run || call->flags.operands.count);

        return measures ? call_measure(call) : call->command->run(call);
    }
    help_print(call->command, call->flags.verbose);
    return lacks_workload ? EXIT_BAD_INPUT : EXIT_DONE;
}

static int dispatch(struct call *call)
{
    if (call->words.count == 0) {
        print_overview();
        return EXIT_BAD_INPUT;
    }
    const char *first = call->words.items[0];
    struct strings rest = {call->words.items + 1, call->words.count - 1};

    if (text_has_word("--version -V version", first, " "))
        puts("cgbench " CGBENCH_VERSION);
    else if (text_has_word("--help -h help", first, " "))
        command_find(rest.items[0]) ? help_print(command_find(rest.items[0]), true)
                                    : print_overview();
    else if (text_equal(first, "--complete"))
        complete_print(&rest);
    else
        return run_command(call, first);
    return EXIT_DONE;
}

/* To git, any other failure would mean a bad commit. The flags may not have been read. */
static int status_for_bisection(const struct call *call, int status)
{
    if (strings_find(&call->words, "--bisect") >= strings_find(&call->words, "--"))
        return status;
    if (status == EXIT_TRIAL_FAILED)
        return EXIT_BISECT_SKIP;
    /* An undecided gate has said 125 itself. */
    return status == EXIT_BAD_INPUT || status == EXIT_HOST_CANNOT ? EXIT_BISECT_STOP : status;
}

int main(int argc, char **argv)
{
    SCRATCH_POOL(pool);
    struct call call = {.pool = &pool};

    (void)argc;
    fill_standard_descriptors();
    int status = gather_words(&call, argv) ? dispatch(&call) : call_fail(&call);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        error_system(&call.err, "cannot write to stdout");
        status = call_fail(&call);
    }
    pool_free(&call.records);
    return status_for_bisection(&call, status);
}
