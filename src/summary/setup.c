/* Where and how a record was made, and settings to paste. */
#include "internal.h"

#include <stdio.h>

void host_add(struct report *report, const struct record *record)
{
    const struct record_start *start =
        record->start_count ? record->starts : &(struct record_start){0};
    struct table *table = table_new(report->pool, "fact,value");

    report_add(report, BLOCK_HEADING, "Host");
    FOR_EACH (fact, start->host.items, start->host.count) {
        table_text(table, fact->name);
        table_text(table, fact->value);
    }
    report_add_table(report, table);
    FOR_EACH (noise, start->noise.items, start->noise.count)
        report_add(report, BLOCK_ITEM, "Noise: %s.", noise->value);
    FOR_EACH (note, start->notes.items, start->notes.count)
        report_add(report, BLOCK_ITEM, "Note: %s.", *note)->is_advice = true;
}

static void add_differences(struct report *report, const struct record *record)
{
    static const struct pair names[] = {
        {"cpus", "CPUs"}, {"cpu_model", "CPU model"}, {"cpu_mhz", "MHz"}};
    const struct writeup *writeup = &record->writeup;
    struct table *table = table_new(report->pool, ",published,here");

    FOR_EACH (fact, writeup->published_host.items, writeup->published_host.count) {
        const struct pair *name = LOOKUP(fact->name, names);

        table_text(table, name ? name->value : fact->name);
        table_text(table, fact->value);
        table_text(table, record_fact(record, fact->name));
    }
    report_add_table(report, table);
    report_add_items(report, NULL, &writeup->differences);
}

void setup_add(struct report *report, const struct analysis *a)
{
    const struct record *record = a->record;

    report_add(report, BLOCK_HEADING, report->is_article ? "The set-up" : "Method");
    report_add(report, BLOCK_TEXT,
               "cgbench %s ran %zu trial%s on %s, on %s CPUs (%s%s), with Linux %s and cgroup "
               "%s. Each trial had fresh groups, in rounds shuffled with the seed %lld. "
               "CPU time is the group's own counter. No outlier is dropped. Ratios within the run "
               "are geometric means of each round's ratio.",
               record->version, record->trial_count, plural((double)record->trial_count),
               day_text(report->pool, record), record_fact(record, "cpus") ?: "?",
               record_fact(record, "cpu_model") ?: "unknown model",
               record_fact(record, "virtual") ? ", virtual" : "",
               record_fact(record, "kernel") ?: "?", record_fact(record, "cgroup") ?: "?",
               (long long)record->seed);
    add_differences(report, record);
}

void repeat_add(struct report *report, const struct record *record)
{
    report_add(report, BLOCK_HEADING, "How to repeat it");
    report_add(report, BLOCK_CODE, "%s%s", record->question.goal == GOAL_OBSERVE ? "" : "sudo ",
               record->command);
    if (!report->is_article || !record->experiment)
        return;
    report_add(report, BLOCK_TEXT,
               "That runs this experiment. Saved as a file, it runs with cgbench run FILE, and "
               "with any --set or --preset of the line above.");
    report_add(report, BLOCK_LISTING, "%s", record->experiment);
}

void recipe_add(struct report *report, const struct recipe *recipe)
{
    static const struct pair labels[] = {
        {"docker", "Docker:"}, {"kubernetes", "Kubernetes:"}, {"systemd", "systemd:"}};

    FOR_EACH (setting, recipe->settings.items, recipe->settings.count)
        report_add(report, BLOCK_CODE, "%-11s %s",
                   ((const struct pair *)LOOKUP(setting->name, labels))->value, setting->value);
    report_add_items(report, NULL, &recipe->conditions);
}
