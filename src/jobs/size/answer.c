/* The sentences that `size` opens with. */
#include "internal.h"

#include <math.h>

static bool are_all_confirmed(const struct size_answer *a)
{
    size_t confirmed = 0;

    FOR_EACH (s, a->sizings, a->record->sizings.count)
        confirmed += s->confirmed && s->remark != REMARK_STOPPED &&
                     !a->record->cases[s->case_index].is_deployed;
    return confirmed > 1 && confirmed == a->record->sizings.count;
}

static void add_choice(struct report *report, const struct size_answer *a)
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
    else if (are_all_confirmed(a))
        report_add(report, BLOCK_ANSWER,
                   "No one setting was confirmed for all rows: one needs the largest limit, and "
                   "another the smallest neighbor. Each row has its own.");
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

static const char *while_warming(struct pool *pool, const struct record *record, size_t case_index)
{
    double errors = analysis_event(record, case_index, ROLE_LOAD, EVENT_WARMING_ERRORS).max,
           p99_ms = analysis_event(record, case_index, ROLE_LOAD, EVENT_WARMING_P99_MS).median;

    if (errors > 0)
        return text_format(pool, "; up to %.0f request%s failed or timed out meanwhile", errors,
                           plural(errors));
    return isnan(p99_ms)
               ? ""
               : text_format(pool, ", with a p99 of %s ms meanwhile", number_rounded(pool, p99_ms));
}

static void add_start_up(struct report *report, const struct size_answer *a)
{
    size_t index = a->winner->case_index;
    double seconds = analysis_event(a->record, index, ROLE_LIMITED, EVENT_WARM_AFTER_S).median,
           errors = analysis_event(a->record, index, ROLE_LOAD, EVENT_WARMING_ERRORS).max;

    if (seconds < 0.5 && isnan(errors))
        report_add(report, BLOCK_ANSWER, "The server needed no warming.");
    else if (!isnan(seconds))
        report_add(report, BLOCK_ANSWER,
                   "That holds once the server is warm, which took a fresh one %.1f s%s.", seconds,
                   while_warming(report->pool, a->record, index));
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

static void add_binding(struct report *report, const struct size_answer *a)
{
    const struct sizing *s = a->winner;
    const struct record_case *c = &a->record->cases[s->case_index];
    enum binds binds = sizing_binds(a->record, s);
    double neighbor = sizing_neighbor_limit(a->record, s);
    const char *blame =
        sizing_missed_unthrottled(a->record, s)
            ? text_format(report->pool, "Its %s is not the problem; the neighbor is",
                          c->mechanism == MECHANISM_QUOTA ? "limit" : "weight")
            : "The neighbor binds too";

    if (binds == BINDS_LIMIT)
        report_add(report, BLOCK_ANSWER,
                   "The limit is what binds: with less, it was throttled and missed.");
    else if (binds == BINDS_NEIGHBOR && neighbor > 0)
        report_add(report, BLOCK_ANSWER, "%s, and may have no more than %g CPU%s.", blame, neighbor,
                   plural(neighbor));
    else if (binds == BINDS_NEIGHBOR)
        report_add(report, BLOCK_ANSWER,
                   "%s: the target was met only with no busy neighbor at all.", blame);
}

void size_add_answer(struct report *report, const struct size_answer *a)
{
    add_choice(report, a);
    if (a->winner)
        add_binding(report, a);
    add_request_and_limit(report, a);
    if (a->winner)
        add_start_up(report, a);
    add_deployed(report, a);
    if (!a->winner && a->record->sizings.count)
        add_obstacle(report, a);
}
