#include "cli.h"

enum format_reach command_reach(const struct command *command)
{
    if (command->bit == REPORT)
        return FOR_REPORT;
    return command->bit == COMPARE ? FOR_COMPARE : FOR_ALL;
}

static void print_options(const struct command *command)
{
    SCRATCH_POOL(pool);
    struct strings names = format_names(&pool, command_reach(command));

    size_t count = 0;
    const struct option_row *rows = flags_list(&pool, &count);

    FOR_EACH (listed, rows, count) {
        struct option_row row = *listed;
        row.help = row.help ?: text_format(&pool, "%s (table)", strings_join(&pool, &names, ", "));
        options_print(stdout, &row, 1, command->bit);
    }
}

void help_print(const struct command *command)
{
    SCRATCH_POOL(pool);

    struct strings examples = text_split(&pool, command->examples, '\n');
    printf("cgbench %s: %s\n\nExamples:\n  %s\n\n", command->name, command->summary,
           strings_join(&pool, &examples, "\n  "));
    printf("Usage: cgbench %s %s%s\n\n%s:\n", command->name,
           command->bit == WORKLOAD ? "" : "[OPTIONS] ", command->operands,
           command->bit == WORKLOAD ? "Workloads" : "Options, with defaults in brackets");
    if (command->bit != WORKLOAD)
        print_options(command);
    for (size_t i = 0; command->bit == WORKLOAD && i < workload_count; i++)
        printf("  %-14s %s\n", workloads[i]->name, workloads[i]->summary);
    if (command->bit & (SWEEP | SIZE))
        puts("`cgbench workload --help` lists the built-ins. Durations carry a unit: 100ms, 2s, "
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
