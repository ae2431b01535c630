/* What `size` found. */
#include "internal.h"

static const char *parameter(const struct analysis *a, const struct sizing *s, const char *name)
{
    return pairs_get(&a->record->cases[s->case_index].parameters, name);
}

static const char *mode_of(const struct analysis *a, const struct sizing *s)
{
    return mechanism_names[a->record->cases[s->case_index].mechanism];
}

/* The parameters that tell ladders of one mode apart. */
static struct strings add_other_columns(struct table *table, const struct record *record)
{
    struct strings varying = analysis_varying(table->pool, record), others = {0};

    FOR_EACH (name, varying.items, varying.count) {
        enum varies varies = question_varies(&record->question, *name);
        if (varies != VARIES_MECHANISM && varies != VARIES_BUDGET && varies != VARIES_NEIGHBOR) {
            strings_add(table->pool, &others, *name);
            table_column(table, *name);
        }
    }
    return others;
}

static double cpus_reserved(const struct analysis *a, const struct sizing *s)
{
    return sizing_budget(a->record, s) *
           (a->record->cases[s->case_index].mechanism == MECHANISM_CPUSET);
}

static double cpus_left(const struct analysis *a, const struct sizing *s)
{
    return s->confirmed ? analysis_neighbor_cpus(a, s->case_index) : NAN;
}

static struct table *table_for_people(struct pool *pool, const struct analysis *a)
{
    const struct sizings *found = &a->record->sizings;
    struct table *table = table_new(
        pool, text_format(pool, "mode,cpus,%s (95%%),verdict,CPUs reserved,jerry's CPUs,trials",
                          found->metric));
    struct strings others = add_other_columns(table, a->record);

    FOR_EACH (s, found->items, found->count) {
        table_text(table, mode_of(a, s));
        table_number(table, sizing_budget(a->record, s));
        table_text(table, interval_text(pool, &s->measured));
        table_text(table, sizing_verdict_names[s->verdict]);
        table_number(table, cpus_reserved(a, s));
        table_rounded(table, cpus_left(a, s));
        table_number(table, (double)s->trials);
        FOR_EACH (name, others.items, others.count)
            table_text(table, parameter(a, s, *name));
    }
    return table;
}

static struct table *table_for_programs(struct pool *pool, const struct analysis *a)
{
    const struct sizings *found = &a->record->sizings;
    struct table *table =
        table_new(pool, text_format(pool,
                                    "mode,cpus,%1$s,%1$s_low,%1$s_high,verdict,cpus_reserved,"
                                    "neighbor_cpus,trials,grid_trials,note",
                                    found->metric));
    struct strings others = add_other_columns(table, a->record);

    FOR_EACH (s, found->items, found->count) {
        table_text(table, mode_of(a, s));
        table_number(table, sizing_budget(a->record, s));
        table_number(table, s->measured.value);
        table_number(table, s->measured.low);
        table_number(table, s->measured.high);
        table_text(table, sizing_verdict_names[s->verdict]);
        table_number(table, cpus_reserved(a, s));
        table_number(table, cpus_left(a, s));
        table_number(table, (double)s->trials);
        table_number(table, (double)s->grid_trials);
        table_text(table, s->note);
        FOR_EACH (name, others.items, others.count)
            table_text(table, parameter(a, s, *name));
    }
    return table;
}

static struct recipe add_winner(struct report *report, const struct analysis *a)
{
    static const char *const tools[] = {"Docker:", "Kubernetes:", "systemd:"};
    const struct sizing *s = a->winner;
    struct recipe recipe = recipe_for(report->pool, a->record, &a->record->cases[s->case_index]);

    report_add(report, BLOCK_HEADING, "Use %s with %s CPU%s%s", mode_of(a, s),
               a->record->cases[s->case_index].budget, plural(sizing_budget(a->record, s)),
               s->verdict == SIZING_MEETS ? "" : " (enough, though perhaps not the least)");
    if (a->winner_is_hardest)
        report_add(report, BLOCK_TEXT,
                   "That is the most that any of its rows above needs, so it serves them all.");
    for (size_t i = 0; i < COUNT(tools); i++)
        report_add(report, BLOCK_CODE, "%-11s %s", tools[i], recipe.settings.items[i].value);
    report_add_items(report, NULL, &recipe.conditions);
    return recipe;
}

void sizing_add(struct report *report, const struct analysis *a)
{
    const struct sizings *found = &a->record->sizings;
    struct recipe recipe = {0};

    report_add(report, BLOCK_HEADING, "The smallest budget with %s", found->target);
    report_add_table(report, table_for_people(report->pool, a));
    report_add(
        report, BLOCK_CAPTION,
        "Means, on rounds that the search did not use; a budget meets the target when its whole t "
        "interval does. The smallest wins, and among equals the one that leaves jerry most.");
    FOR_EACH (s, found->items, found->count) {
        if (s->note)
            report_add(report, BLOCK_ITEM, "%s: %s", mode_of(a, s), s->note);
        if (!s->confirmed && !isnan(s->measured.value))
            report_add(report, BLOCK_ITEM, "%s: the figure is for a budget of %s", mode_of(a, s),
                       a->record->cases[s->case_index].budget);
    }
    if (a->winner)
        recipe = add_winner(report, a);
    else if (found->count > 0)
        report_add(report, BLOCK_TEXT, "%s",
                   a->out_of_reach
                       ? "No budget is enough: the target is out of reach even with the largest."
                       : "Inconclusive: no budget could be confirmed for all that was asked.");

    report->data = table_for_programs(report->pool, a);
    report_set_text(report, "target", found->target);
    report_set_table(report, "modes", report->data);
    report_set_text(report, "winner",
                    a->winner ? a->record->cases[a->winner->case_index].name : NULL);
    report_set_pairs(report, "settings", &recipe.settings);
    report_set_strings(report, "conditions", &recipe.conditions);
}

void report_sizing(struct pool *pool, const struct analysis *analysis, struct report *report)
{
    struct strings warnings = findings_text(pool, &analysis->warnings);

    report_begin(pool, "cgbench size", report);
    sizing_add(report, analysis);
    report_add_items(report, "Warnings", &warnings);
    report_set_strings(report, "warnings", &warnings);
}
