/* What `size` found. */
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
    if (has_room)
        table_column(table, "all trials");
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
        if (has_room)
            table_number(table, (double)s->trials);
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
    }
    return table;
}

static void add_answer(struct report *report, const struct size_answer *a)
{
    const struct sizings *found = &a->record->sizings;

    if (a->winner && sizing_is_at_floor(a->record, a->winner))
        report_add(report, BLOCK_ANSWER,
                   "Use %s: that is enough for %s, and nothing smaller was tried.",
                   sizing_choice(report->pool, a->record, a->winner), found->target);
    else if (a->winner)
        report_add(report, BLOCK_ANSWER, "Use %s: %s %s%s.%s",
                   sizing_choice(report->pool, a->record, a->winner),
                   a->winner->verdict == SIZING_MEETS
                       ? "that is the smallest budget confirmed to have"
                       : "that is enough for",
                   found->target,
                   a->winner->verdict == SIZING_MEETS ? "" : ", though perhaps not the least",
                   a->winner_is_hardest
                       ? " It is the most that any of its rows needs, so it serves them all."
                       : "");
    else if (a->out_of_reach && sizing_out_of_reach(a))
        report_add(report, BLOCK_ANSWER,
                   "No budget is enough: %s is out of reach even with the largest tried, %s.",
                   found->target, a->record->cases[sizing_out_of_reach(a)->case_index].budget);
    else
        report_add(report, BLOCK_ANSWER, "Inconclusive: no budget could be confirmed for %s.",
                   found->target);
}

static void add_deployed(struct report *report, const struct size_answer *a)
{
    FOR_EACH (s, a->sizings, a->record->sizings.count) {
        const struct record_case *c = &a->record->cases[s->case_index];
        double saved =
            a->winner && s->confirmed ? c->rung - sizing_budget(a->record, a->winner) : 0;
        bool is_least = s->confirmed && a->winner && a->winner->verdict == SIZING_MEETS;

        if (c->is_deployed)
            report_add(report, BLOCK_ANSWER, "The deployed settings, of %s CPU%s, %s the target%s.",
                       c->budget, plural(c->rung),
                       s->confirmed                        ? "meet"
                       : s->verdict == SIZING_OUT_OF_REACH ? "miss"
                                                           : "may miss",
                       saved > 0  ? text_format(report->pool, " with %g CPUs to spare", saved)
                       : is_least ? " with nothing to spare"
                                  : "");
    }
}

static void add_start_up(struct report *report, const struct size_answer *a)
{
    double seconds =
               analysis_event(a->record, a->winner->case_index, ROLE_LIMITED, EVENT_WARM_AFTER_S)
                   .median,
           p99_ms =
               analysis_event(a->record, a->winner->case_index, ROLE_LOAD, EVENT_WARMING_P99_MS)
                   .median;

    if (seconds < 0.5)
        report_add(report, BLOCK_ANSWER, "The server needed no warming.");
    else if (!isnan(seconds))
        report_add(report, BLOCK_ANSWER,
                   "That holds once the server is warm, which took a fresh one %.1f s%s.", seconds,
                   isnan(p99_ms) ? ""
                                 : text_format(report->pool, ", with a p99 of %s ms meanwhile",
                                               number_rounded(report->pool, p99_ms)));
}

/* Kubernetes can give either, and it is the request that a node sets aside. */
static void add_request_and_limit(struct report *report, const struct size_answer *a)
{
    const struct sizing *limit = a->winners[MECHANISM_QUOTA],
                        *request = a->winners[MECHANISM_SHARE];

    if (a->record->question.tool != TOOL_KUBERNETES)
        return;
    report_set_number(report, "limit_cpus", limit ? sizing_budget(a->record, limit) : NAN);
    report_set_number(report, "request_cpus", request ? sizing_budget(a->record, request) : NAN);
    if (limit && request)
        report_add(report, BLOCK_ANSWER,
                   "As a limit it takes %s, and as a request without a limit %s.",
                   budget_text(report->pool, &a->record->cases[limit->case_index]),
                   budget_text(report->pool, &a->record->cases[request->case_index]));
    else if (limit && a->record->sizings.count == 1)
        report_add(
            report, BLOCK_ANSWER,
            "With --mode share,quota you also get the request that would do without a limit.");
}

/* What stood in the way, other than the budget. */
static void add_obstacle(struct report *report, const struct size_answer *a)
{
    const struct record *record = a->record;
    const struct sizing *s = sizing_out_of_reach(a);
    size_t disturbed = 0;

    FOR_EACH (trial, record->trials, record->trial_count)
        disturbed += record_is_disturbed(record, trial);
    if (4 * disturbed > record->trial_count) {
        report_add(report, BLOCK_ANSWER,
                   "Other load disturbed %zu of %zu trials, so this may be the host's doing; try "
                   "again on a quiet one.",
                   disturbed, record->trial_count);
    } else if (s && !record->question.vary) {
        const struct record_case *c = &record->cases[s->case_index];
        double used =
            analysis_median(a->analysis, s->case_index, c->roles[ROLE_LIMITED], METRIC_CPUS_USED);

        if (used < c->rung / 2)
            report_add(report, BLOCK_ANSWER,
                       "It used only %s CPUs of that, so more would not help.",
                       number_rounded(report->pool, used));
    }
}

void size_add(struct report *report, const struct size_answer *a)
{
    struct pool *pool = report->pool;
    const struct record *record = a->record;
    struct recipe recipe = a->winner
                               ? recipe_for(pool, record, &record->cases[a->winner->case_index])
                               : (struct recipe){0};

    add_answer(report, a);
    add_request_and_limit(report, a);
    if (a->winner)
        add_start_up(report, a);
    add_deployed(report, a);
    if (!a->winner && record->sizings.count)
        add_obstacle(report, a);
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
