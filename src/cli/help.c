#include "cli.h"

#include <stdio.h>
#include <string.h>

enum format_reach command_reach(const struct command *command)
{
    if (command->bit == REPORT)
        return FOR_REPORT;
    if (command->bit == OBSERVE)
        return FOR_OBSERVE;
    return command->bit & (COMPARE | RACE) ? FOR_COMPARE : FOR_ALL;
}

static void print_names(const struct strings *names)
{
    size_t column = 0;

    FOR_EACH (name, names->items, names->count) {
        bool breaks = column == 0 || column + strlen(*name) > 78;

        column = (breaks ? 0 : column) + (size_t)printf("%s %s", breaks ? "\n   " : "", *name);
    }
    putchar('\n');
}

static void print_options(const struct command *command, bool in_full)
{
    struct strings named = {0};
    SCRATCH_POOL(pool);
    struct strings names = format_names(&pool, command_reach(command));

    FOR_EACH (flag, flag_table, flag_count) {
        struct option_row row = flag->row;
        row.help = row.help ?: text_format(&pool, "%s (table)", strings_join(&pool, &names, ", "));
        if (in_full || !(row.users & command->bit & flag->rare_in))
            options_print(stdout, &row, 1, command->bit);
        else
            strings_add(&pool, &named, row.name);
    }
    if (named.count) {
        fputs("More, which --help --verbose explains:", stdout);
        print_names(&named);
    }
}

void help_print(const struct command *command, bool in_full)
{
    SCRATCH_POOL(pool);

    struct strings examples = text_split(&pool, command->examples, '\n');
    printf("cgbench %s: %s\n\nExamples:\n  %s\n\n", command->name, command->summary,
           strings_join(&pool, &examples, "\n  "));
    printf("Usage: cgbench %s %s%s\n\n%s:\n", command->name,
           command->bit == WORKLOAD ? "" : "[OPTIONS] ", command->operands,
           command->bit == WORKLOAD ? "Workloads" : "Options, with defaults in brackets");
    if (command->bit != WORKLOAD)
        print_options(command, in_full);
    for (size_t i = 0; command->bit == WORKLOAD && i < workload_count; i++)
        printf("  %-14s %s\n", workloads[i]->name, workloads[i]->summary);
    if (command->bit & (SWEEP | SIZE))
        puts("`cgbench workload --help` lists the built-ins. Durations carry a unit: 100ms, 2s, "
             "1min.");
}
