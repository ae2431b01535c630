/* What the shells' completions ask us. */
#include "cli.h"

#include <stdio.h>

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
static void list_values(const struct command *command, const struct flag *flag)
{
    SCRATCH_POOL(pool);
    struct strings choices = text_split(&pool, flag->choices, ' ');
    const char *option = flag->row.name;

    FOR_EACH (choice, choices.items, choices.count)
        puts(*choice);
    if (text_has_word("--workload --neighbor", option, " "))
        list_workloads();
    if (text_equal(option, "--neighbor"))
        puts("all\nnone");
    for (size_t i = 0; text_equal(option, "--require") && i < FEATURE_COUNT; i++)
        puts(feature_names[i]);
    for (size_t i = 0; text_equal(option, "--metric") && i < METRIC_FIXED; i++)
        puts(metric_names[i]);
    if (text_equal(option, "--metric") && command->bit == COMPARE)
        puts(METRIC_SLOWDOWN);
    for (size_t i = 0; text_equal(option, "--format") && i < format_count; i++)
        if (format_is_offered(formats[i], command_reach(command)))
            puts(formats[i]->name);
}

void complete_print(const struct strings *words)
{
    const struct command *command = command_find(words->items[0]);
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
    FOR_EACH (flag, flag_table, flag_count) {
        const struct option_row *row = &flag->row;

        if (row->users & command->bit && row->argument &&
            (text_equal(row->name, last) || text_equal(row->alias, last))) {
            list_values(command, flag);
            return;
        }
    }
    for (size_t i = 0; command->bit == REPRODUCE && i < studies_count; i++)
        puts(studies[i].name);
    FOR_EACH (flag, flag_table, flag_count)
        list_options(&flag->row, 1, command->bit);
}
