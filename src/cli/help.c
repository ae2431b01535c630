#include "cli.h"

static void print_overview(void)
{
    puts("Limit, weight or pin? cgbench measures a workload under Linux cgroup CPU isolation.\n\n"
         "Examples:\n  sudo cgbench sweep\n  sudo cgbench sweep --mode quota --cpus 0.5,1 -- "
         "./my-benchmark\n  cgbench report cgbench-results/latest\n\n"
         "Usage: cgbench COMMAND [OPTIONS]\n\nCommands:");
    for (size_t i = 0; i < command_count; i++)
        printf("  %-10s %s\n", commands[i].name, commands[i].summary);
    puts(
        "\n`cgbench COMMAND --help` tells more, and `cgbench --version` the version.\n"
        "Exit status: 0 done, 1 a gate failed, 2 bad input, 3 this host cannot, 4 a trial failed.");
}

void help_print(const struct command *command)
{
    SCRATCH_POOL(pool);

    if (!command) {
        print_overview();
        return;
    }
    struct strings examples = text_split(&pool, command->examples, '\n');
    printf("cgbench %s: %s\n\nExamples:\n  %s\n\n", command->name, command->summary,
           strings_join(&pool, &examples, "\n  "));
    printf("Usage: cgbench %s %s%s\n\n%s:\n", command->name,
           command->bit == WORKLOAD ? "" : "[OPTIONS] ", command->operands,
           command->bit == WORKLOAD ? "Workloads" : "Options, with defaults in brackets");
    if (command->bit != WORKLOAD)
        options_print(stdout, option_rows, option_row_count, command->bit);
    for (size_t i = 0; command->bit == WORKLOAD && i < workload_count; i++)
        printf("  %-14s %s\n", workloads[i]->name, workloads[i]->summary);
    if (command->bit & (SWEEP | SIZE))
        puts("\n`cgbench workload --help` lists the built-ins. Durations carry a unit: 100ms, 2s, "
             "1min.");
}

void help_print_workload(const struct workload *workload)
{
    printf("cgbench workload %s: %s\n\nExample:\n  cgbench sweep --workload '%s --threads "
           "2'\n\nOptions, with defaults in brackets:\n",
           workload->name, workload->summary, workload->name);
    options_print(stdout, workload->options, workload->option_count, workload->variant);
    printf("\nReports: %s\n", workload->reports);
}

static void list_options(const struct option_row *rows, size_t count, unsigned user)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i].users & user)
            printf("%s\n%s%s", rows[i].name, rows[i].alias ? rows[i].alias : "",
                   rows[i].alias ? "\n" : "");
}

static void list_workloads(void)
{
    for (size_t i = 0; i < workload_count; i++)
        puts(workloads[i]->name);
}

/* An option that takes a path or free text lists nothing, and the shell offers files. */
static void list_values(const struct command *command, const char *option)
{
    static const struct pair choices[] = {{"--mode", "cpuset\nshare\nquota\nall"},
                                          {"--placement", "cores\nspread"},
                                          {"--better", "higher\nlower"},
                                          {"--fail-on", "regressed\ninconclusive"}};
    const struct pair *choice = LOOKUP(option, choices);
    struct error ignored;

    if (choice)
        puts(choice->value);
    if (text_has_word("--workload --neighbor --jerry", option, " "))
        list_workloads();
    for (size_t i = 0; text_equal(option, "--require") && i < FEATURE_COUNT; i++)
        puts(feature_names[i]);
    for (size_t i = 0; text_equal(option, "--metric") && i < METRIC_FIXED; i++)
        puts(metric_names[i]);
    for (size_t i = 0; text_equal(option, "--format") && i < format_count; i++)
        if (format_find(formats[i].name, command_formats(command), &ignored))
            puts(formats[i].name);
}

void help_complete(const struct strings *words)
{
    const struct command *command =
        words->count ? name_lookup(words->items[0], commands, command_count, sizeof(*commands))
                     : NULL;
    const char *last = words->count ? words->items[words->count - 1] : "";
    struct error ignored;

    for (size_t i = 0; words->count == 0 && i < command_count; i++)
        printf("%s%s\n", i ? "" : "--help\n--version\n", commands[i].name);
    if (!command || strings_find(words, "--") != NOT_FOUND)
        return;
    if (command->bit == WORKLOAD) {
        const struct workload *workload =
            words->count > 1 ? workload_find(words->items[1], &ignored) : NULL;
        if (workload)
            list_options(workload->options, workload->option_count, workload->variant);
        else
            list_workloads();
        return;
    }
    FOR_EACH (row, option_rows, option_row_count) {
        if (row->users & command->bit && row->argument &&
            (text_equal(row->name, last) || text_equal(row->alias, last))) {
            list_values(command, last);
            return;
        }
    }
    for (size_t i = 0; command->bit == REPRODUCE && i < studies_count; i++)
        puts(studies[i].name);
    list_options(option_rows, option_row_count, command->bit);
}
