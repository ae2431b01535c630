/* `report`: finds the job that its folders and flags are for. */
#include "cli.h"

#include "cgbench/jobs/fleet.h"
#include "cgbench/jobs/history.h"
#include "cgbench/jobs/observe.h"

#include <math.h>

static bool check_trials(struct call *call, struct side all)
{
    const struct flags *f = &call->flags;

    if (call->format->subjects == SHOWS_OBSERVATIONS) {
        error_input(&call->err, "--format %s is for the folder of `cgbench observe`",
                    call->format->name);
        return error_hint(&call->err, "a sweep's report prints its settings by itself");
    }
    if (call->format->subjects == SHOWS_BOTH && all.count > 1) {
        error_input(&call->err, "--format %s shows the trials of one folder", call->format->name);
        return error_hint(&call->err, "write a file for each");
    }
    FOR_EACH (record, all.records, all.count)
        if (!call_check_trials(call, record->path, record))
            return false;
    if (f->sweep.cpus || f->sweep.periods || f->sweep.bursts || !isnan(f->aim))
        return error_input(&call->err,
                           "--cpus, --period, --burst and --throttled are for the folder of "
                           "`cgbench observe`, and %s has trials",
                           all.records->path);
    return side_check_metric(all, f->metric, &call->err) &&
           (!f->history || call_check_format(call, "--history"));
}

/* A run with --against is judged again, by the copy of its baseline. */
static bool report_one(struct call *call, const struct record *record, struct report *report)
{
    struct result *result = NEW(call->pool, struct result, 1);
    const struct record *baseline = NULL;

    result_make(call->pool, record, call->flags.metric, result);
    if (!gate_load_baseline(call->pool, record, &baseline, &result->warnings, &call->err))
        return false;
    struct compare_request request = compare_request_of(baseline, record);

    request.metric = call->flags.metric ?: request.metric;
    if (baseline && !result_add_gate(result, &request, &call->err))
        return false;
    if (baseline && !call->format->for_people)
        output_note(gate_headline(call->pool, result->gate));
    call_warn(call, &result->warnings);
    result_report(result, call->format->full || call->flags.verbose, report);
    return true;
}

static void report_several(struct call *call, struct side all, struct report *report)
{
    struct analysis *analyses = NEW(call->pool, struct analysis, all.count);
    struct findings *warnings = NEW(call->pool, struct findings, all.count);

    for (size_t i = 0; i < all.count; i++) {
        struct result *result = NEW(call->pool, struct result, 1);

        result_make(call->pool, &all.records[i], call->flags.metric, result);
        analyses[i] = result->analysis;
        analyses[i].metric = call->flags.metric; /* a host whose trials all failed has none */
        warnings[i] = result->warnings;
        call_warn(call, &warnings[i]);
    }
    if (call->flags.history) {
        history_report(call->pool, all, call->flags.metric, report);
    } else {
        report_begin(call->pool, result_title(call->pool, all.records), report);
        fleet_add(report, analyses, warnings, all.count);
    }
}

int report_main(struct call *call)
{
    const struct flags *f = &call->flags;
    struct record *records = NEW(call->pool, struct record, f->operands.count);
    struct side all = {records, f->operands.count};
    struct report report;
    size_t observed = 0;

    if (all.count == 0) {
        error_input(&call->err, "report needs a result folder");
        error_hint(&call->err, "try `cgbench report cgbench-results/latest`");
        return call_fail(call);
    }
    for (size_t i = 0; i < all.count; i++) {
        if (!record_load(call->pool, f->operands.items[i], &records[i], &call->err))
            return call_fail(call);
        observed += records[i].question.goal == GOAL_OBSERVE;
        flags_state_direction(call->pool, f, &records[i].question);
    }
    if (observed == all.count && !f->history && !f->metric)
        return observe_report(call);
    if (!check_trials(call, all))
        return call_fail(call);
    if (all.count > 1 || f->history)
        report_several(call, all, &report);
    else if (!report_one(call, records, &report))
        return call_fail(call);
    return call_print(call, &report) ? EXIT_DONE : call_fail(call);
}
