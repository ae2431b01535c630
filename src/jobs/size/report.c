/* What `size` found: its tables, and its keys for programs. */
#include "internal.h"

#include <math.h>

// NOLINTBEGIN(bugprone-suspicious-missing-comma): the pieces are joined on purpose
static const char *const remark_sentences[REMARK_COUNT] = {
    [REMARK_TOO_CLOSE] = "one step less is too close to call",
    [REMARK_NOT_LEAST] =
        "this meets the target, but the response is too noisy to tell the smallest that does",
    [REMARK_NOT_MEASURED] =
        "not measured: every trial at the largest budget tried failed or timed out",
    [REMARK_NO_INTERVAL] = "no interval: there was one round, or some trials failed or timed out",
    [REMARK_NOISY] = "the response is too noisy or not monotonic; more --runs may tell",
    [REMARK_NOT_MONOTONIC] = "the response is not monotonic: the largest budget misses the target",
    [REMARK_STOPPED] = "the search was stopped before its end; --resume goes on with it",
    [REMARK_OUTSIDE] = "no size: the work ran outside the group, or it only waited; give the "
                       "command that does the work, and not one that asks a daemon to",
    [REMARK_ALL_ZERO] = "no size: the percentile was 0 in every round, which would meet any "
                        "target; check what the load prints",
    [REMARK_SPOILED] = "requests failed, went unanswered or piled up, which fails a budget",
    [REMARK_SOME_SPOILED] = "in some rounds requests failed, went unanswered or piled up: see "
                            "errors, unfinished and backlog_ms in trials.csv",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

static void add_budget(struct table *table, const struct record *record, const struct sizing *s)
{
    const char *budget = s->confirmed || record->cases[s->case_index].is_deployed
                             ? record->cases[s->case_index].budget
                             : NULL;

    table_text(table, budget)->number = number_or_nan(budget);
}

static double cpus_left(const struct size_answer *a, const struct sizing *s)
{
    return s->confirmed ? analysis_neighbor_cpus(a->analysis, s->case_index) : NAN;
}

static const char *target_name(struct pool *pool, const struct target *target)
{
    return target->tenant ? text_format(pool, "%s[%s]", target->metric, target->tenant)
                          : target->metric;
}

static struct table *table_for_people(struct pool *pool, const struct size_answer *a)
{
    const struct record *record = a->record;
    const struct sizings *found = &record->sizings;
    bool has_labels =
             found->count && sizing_label(pool, record, &record->cases[found->items->case_index]),
         is_sweep = !record->question.vary,
         has_room = found->targets.count == 1; /* in a terminal */
    struct table *table = table_new(pool, has_labels ? (is_sweep ? "mode" : "case") : NULL);
    const char *neighbor = NULL;

    FOR_EACH (c, record->cases, record->case_count)
        if (is_sweep && c->roles[ROLE_NEIGHBOR] != NOT_FOUND)
            neighbor = neighbor_name(record, c);
    table_column(table, record->question.vary ?: "cpus");
    FOR_EACH (target, found->targets.items, found->targets.count)
        table_column(table, text_format(pool, "%s (95%%)", target_name(pool, target)));
    table_column(table, "verdict");
    if (is_sweep && has_room)
        table_column(table, "reserved");
    if (neighbor)
        table_column(table, text_format(pool, "%s's CPUs", neighbor));
    if (is_sweep && has_room)
        table_column(table, "binds");
    FOR_EACH (s, a->sizings, found->count) {
        if (has_labels)
            table_short(table, sizing_label(pool, record, &record->cases[s->case_index]));
        add_budget(table, record, s);
        FOR_EACH (measured, s->measured, found->targets.count)
            table_text(table, interval_text(pool, measured));
        table_text(table,
                   record->cases[s->case_index].is_deployed && s->verdict == SIZING_OUT_OF_REACH
                       ? "misses"
                       : sizing_verdict_names[s->verdict])
            ->strong = s == a->winner;
        if (is_sweep && has_room)
            table_number(table, sizing_reserved(record, s));
        if (neighbor)
            table_rounded(table, cpus_left(a, s));
        if (is_sweep && has_room)
            table_text(table, binds_names[sizing_binds(record, s)]);
    }
    return table;
}

static struct table *table_for_programs(struct pool *pool, const struct size_answer *a)
{
    static const char *const endings[] = {"", "_low", "_high"};
    const struct record *record = a->record;
    const struct sizings *found = &record->sizings;
    struct strings others = sizing_parameters(pool, record);
    struct table *table = table_new(
        pool, text_format(pool,
                          "mode,%2$s,%1$s,%1$s_low,%1$s_high,verdict,cpus_reserved,neighbor_cpus,"
                          "trials,grid_trials,note",
                          found->targets.items->metric,
                          text_is_name(record->question.vary ?: "", "-") ? record->question.vary
                                                                         : "cpus"));

    FOR_EACH (name, others.items, others.count)
        table_column(table, *name);
    FOR_EACH (target, found->targets.items + 1, found->targets.count - 1)
        FOR_EACH (ending, endings, COUNT(endings))
            table_column(table, text_format(pool, "%s%s", target_name(pool, target), *ending));
    table_column(table, "at_floor");
    table_column(table, "warm_after_s");
    table_column(table, "warming_p99_ms");
    table_column(table, "binds");
    table_column(table, "neighbor_limit_cpus");
    table_column(table, "warming_errors");
    FOR_EACH (s, a->sizings, found->count) {
        table_text(table, sizing_mode(record, &record->cases[s->case_index]));
        add_budget(table, record, s);
        table_interval(table, s->measured);
        table_text(table, sizing_verdict_names[s->verdict]);
        table_number(table, sizing_reserved(record, s));
        table_number(table, cpus_left(a, s));
        table_number(table, (double)s->trials);
        table_number(table, (double)s->grid_trials);
        table_text(table, remark_sentences[s->remark]);
        FOR_EACH (name, others.items, others.count)
            table_text(table, pairs_get(&record->cases[s->case_index].parameters, *name));
        FOR_EACH (measured, s->measured + 1, found->targets.count - 1)
            table_interval(table, measured);
        table_flag(table, sizing_is_at_floor(record, s));
        table_number(
            table, analysis_event(record, s->case_index, ROLE_LIMITED, EVENT_WARM_AFTER_S).median);
        table_number(table,
                     analysis_event(record, s->case_index, ROLE_LOAD, EVENT_WARMING_P99_MS).median);
        table_text(table, binds_names[sizing_binds(record, s)]);
        table_number(table, sizing_neighbor_limit(record, s));
        table_number(table,
                     analysis_event(record, s->case_index, ROLE_LOAD, EVENT_WARMING_ERRORS).max);
    }
    return table;
}

void size_add(struct report *report, const struct size_answer *a)
{
    struct pool *pool = report->pool;
    const struct record *record = a->record;
    struct recipe recipe = a->winner
                               ? recipe_for(pool, record, &record->cases[a->winner->case_index])
                               : (struct recipe){0};

    size_add_answer(report, a);
    recipe_add(report, &recipe);
    report_add_table(report, table_for_people(pool, a));
    report_add(report, BLOCK_CAPTION,
               "Means of rounds that the search did not use; a budget meets a target when its "
               "whole interval does.");
    FOR_EACH (s, a->sizings, record->sizings.count) {
        const struct record_case *c = &record->cases[s->case_index];
        const char *remark =
            text_join(pool,
                      s->confirmed || isnan(s->measured->value)
                          ? NULL
                          : text_format(pool, "the figure is for a budget of %s", c->budget),
                      "; ", remark_sentences[s->remark]);

        if (remark)
            report_add(report, BLOCK_LEGEND, "%s.",
                       text_join(pool, sizing_label(pool, record, c), ": ", remark));
    }
    if (record->question.tool == TOOL_KUBERNETES && a->winners[MECHANISM_QUOTA] &&
        record->sizings.count == 1)
        report_add(
            report, BLOCK_LEGEND,
            "With --mode share,quota you also get the request that would do without a limit.");
    report->data = table_for_programs(pool, a);
    report_set_text(report, "target", record->sizings.target);
    report_set_table(report, "modes", report->data);
    report_set_text(report, "winner", a->winner ? record->cases[a->winner->case_index].name : NULL);
    report_set_pairs(report, "settings", &recipe.settings);
    report_set_strings(report, "conditions", &recipe.conditions);
    charts_add_search(report, a);
}

void size_find(const struct size_answer *a, struct findings *out)
{
    if (!a->record->sizings.target)
        findings_add(out, "search-unfinished", RANK_LEADS,
                     "The search was stopped before it had an answer; finish it with --resume.");
}
