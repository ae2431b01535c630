/* A try's table, its settings to paste, and its keys for programs. */
#include "internal.h"

#include <math.h>

enum { COL_VALUE, COL_THROTTLED, COL_CPUS, COL_OVERLOADED, COL_VERDICT, NODE_COLUMNS };
enum { COL_SETTING, COL_NODES, COL_LOST = COL_NODES + NODES * NODE_COLUMNS, COLUMNS };

static void write_node_cell(struct table *table, size_t column, const struct showing_on_node *on)
{
    struct pool *pool = table->pool;

    if (column == COL_OVERLOADED)
        table_flag(table, on->is_overloaded);
    else if (column == COL_VERDICT)
        table_text(table, on->versus ? effect_names[on->versus->effect] : NULL);
    else if (column == COL_CPUS)
        table_figure(table, on->cpus_used);
    else if (!table->is_for_people)
        table_number(table, column == COL_VALUE ? on->value : on->throttled_percent);
    else if (isnan(on->value))
        table_text(table, NULL);
    else if (column == COL_VALUE)
        table_text(table, text_format(pool, "%s%s", on->is_overloaded ? ">" : "",
                                      number_rounded(pool, on->value)))
            ->number = on->value;
    else
        table_text(table, text_format(pool, "%.0f%%", on->throttled_percent))->number =
            on->throttled_percent;
}

struct line {
    const struct try_answer *answer;
    const struct setting *setting;
};

static void write_cell(struct table *table, size_t column, const void *data)
{
    const struct line *line = data;
    const struct setting *s = line->setting;

    if (column == COL_SETTING)
        table_text(table, s->label)->strong = s == line->answer->chosen;
    else if (column != COL_LOST)
        write_node_cell(table, (column - COL_NODES) % NODE_COLUMNS,
                        &s->on[(column - COL_NODES) / NODE_COLUMNS]);
    else if (table->is_for_people && s != line->answer->settings && !isnan(s->neighbor_lost_cpus))
        table_text(table,
                   text_format(table->pool, "%.2f", number_round(s->neighbor_lost_cpus, 2) + 0))
            ->number = s->neighbor_lost_cpus;
    else
        table_number(table, table->is_for_people ? NAN : s->neighbor_lost_cpus);
}

static struct table *table_of(struct pool *pool, const struct try_answer *answer,
                              enum audience audience)
{
    const struct column columns[COLUMNS] = {{"setting", "setting"},
                                            {"idle_median", "idle"},
                                            {"idle_throttled_percent", "throttled"},
                                            {"idle_cpus_used", "CPUs"},
                                            {"idle_overloaded", NULL},
                                            {"idle_verdict", NULL},
                                            {"full_median", "full"},
                                            {"full_throttled_percent", "throttled"},
                                            {"full_cpus_used", "CPUs"},
                                            {"full_overloaded", NULL},
                                            {"full_verdict", NULL},
                                            {"neighbor_lost_cpus", "jerry lost"}};
    struct table *table = table_of_columns(pool, columns, COLUMNS, audience);

    FOR_EACH (s, answer->settings, answer->count)
        table_add_row(table, write_cell, &(struct line){answer, s});
    return table;
}

void try_add_table(struct report *report, const struct try_answer *answer)
{
    const struct record *record = answer->analysis->record;
    bool is_overloaded = false;

    FOR_EACH (s, answer->settings, answer->count)
        is_overloaded =
            is_overloaded || s->on[NODE_IDLE].is_overloaded || s->on[NODE_FULL].is_overloaded;
    report_add(report, BLOCK_HEADING, "On an idle node and on a full one: %s",
               metric_title(report->pool, record, try_metric(answer)));
    report_add_table(report, table_of(report->pool, answer, FOR_PEOPLE));
    report_add(report, BLOCK_LEGEND,
               "Medians. After each node: the periods in which it was throttled, and the CPUs that "
               "it used. The last column has the CPUs that the busy neighbor lost.%s",
               is_overloaded ? " > marks overload: requests piled up." : "");
}

/* To leave a limit out does not take it away from what runs already. */
static void add_dropped_limit(struct recipe *recipe)
{
    static const char *const words[TOOL_COUNT] = {
        [TOOL_DOCKER] = "Take --cpus and --cpu-quota out, and start the container anew.",
        [TOOL_KUBERNETES] =
            "Take cpu out of limits. A LimitRange in the namespace would put a limit back.",
        [TOOL_SYSTEMD] = "Take CPUQuota= out, or leave it empty in a drop-in."};

    if (recipe->tool)
        recipe_provide(recipe, TOOL_NONE, "%s", words[recipe->tool]);
}

static struct recipe recipe_of(struct pool *pool, const struct try_answer *answer)
{
    struct recipe recipe = {.pool = pool, .tool = answer->analysis->record->question.tool};

    if (!answer->chosen)
        return recipe;
    struct cpu_limits limits = answer->chosen->limits;

    if (recipe.tool == TOOL_KUBERNETES && limits.shares <= SHARES_MIN) /* what no request gives */
        limits.shares = 0;
    if (cpu_limits_features(&limits) || recipe.tool == TOOL_KUBERNETES)
        recipe_spell(&recipe, &limits, 2);
    if (answer->settings->limits.quota_us && !limits.quota_us)
        add_dropped_limit(&recipe);
    recipe_provide(&recipe, TOOL_KUBERNETES, "Keep its memory settings.");
    return recipe;
}

void try_add_settings(struct report *report, const struct try_answer *answer)
{
    struct recipe recipe = recipe_of(report->pool, answer);

    recipe_add(report, &recipe);
}

void try_set_keys(struct report *report, const struct try_answer *answer)
{
    struct recipe recipe = recipe_of(report->pool, answer);

    report_set_text(report, "metric", answer->analysis->record->metrics.items[try_metric(answer)]);
    report_set_table(report, "tried", table_of(report->pool, answer, FOR_PROGRAMS));
    report_set_text(report, "setting", answer->chosen ? answer->chosen->label : NULL);
    report_set_pairs(report, "settings", &recipe.settings);
    report_set_strings(report, "conditions", &recipe.conditions);
}
