#include "cli.h"

#include <unistd.h>

static int print_history(struct call *call, struct side nights)
{
    struct history history;
    struct report report;

    if (!call_check_format(call, "--history"))
        return call_fail(call);
    history_make(call->pool, nights, call->flags.metric, &history);
    report_history(call->pool, &history, &report);
    return call_print(call, &report) ? EXIT_DONE : call_fail(call);
}

/* Judges a run with --against again, by the copy of its baseline. `*gate` stays NULL for any other.
 */
static bool judge_gate(struct call *call, struct analysis *analysis, struct comparison **gate)
{
    const struct record *record = analysis->record;
    const struct record_start *last =
        record->start_count ? &record->starts[record->start_count - 1] : NULL;
    struct record *baseline = NEW(call->pool, struct record, 1);
    const char *file = text_ends(record->path, RECORD_FILE)
                           ? path_beside(call->pool, record->path, BASELINE_FILE)
                           : text_format(call->pool, "%s/" BASELINE_FILE, record->path);

    if (!last || !last->against)
        return true;
    if (!last->baseline || access(file, F_OK) != 0) {
        FINDINGS_ADD(&analysis->warnings, WARNING_NO_BASELINE);
        return true;
    }
    if (!record_load(call->pool, file, baseline, &call->err))
        return false;
    baseline->path = last->baseline;
    struct compare_request request = compare_request_of(baseline, record);
    request.metric = call->flags.metric ?: request.metric;
    *gate = NEW(call->pool, struct comparison, 1);
    if (!compare_sides(call->pool, &request, *gate, &call->err))
        return false;
    comparison_pass_warnings(*gate, &analysis->warnings);
    if (!call->format->for_people)
        output_note(comparison_headline(call->pool, *gate));
    return true;
}

int report_main(struct call *call)
{
    const struct strings *dirs = &call->flags.operands;
    struct record *records = NEW(call->pool, struct record, dirs->count);
    struct analysis *analyses = NEW(call->pool, struct analysis, dirs->count);
    struct comparison *gate = NULL;
    struct report report;

    if (dirs->count == 0) {
        error_input(&call->err, "report needs a result folder");
        error_hint(&call->err, "try `cgbench report cgbench-results/latest`");
        return call_fail(call);
    }
    size_t observed = 0;
    for (size_t i = 0; i < dirs->count; i++) {
        if (!record_load(call->pool, dirs->items[i], &records[i], &call->err))
            return call_fail(call);
        observed += records[i].observation.target != NULL;
    }
    if (observed == dirs->count && !call->flags.history && !call->flags.metric)
        return observation_report(call, records, dirs->count);
    if (call->format->subjects == OF_OBSERVATIONS) {
        error_input(&call->err, "--format %s is for the folder of `cgbench observe`",
                    call->format->name);
        error_hint(&call->err, "a sweep's report prints its settings by itself");
        return call_fail(call);
    }
    if (call->format->subjects == OF_BOTH && dirs->count > 1) {
        error_input(&call->err, "--format %s shows the trials of one folder", call->format->name);
        error_hint(&call->err, "write a file for each");
        return call_fail(call);
    }
    if (!observed &&
        !side_check_metric((struct side){records, dirs->count}, call->flags.metric, &call->err))
        return call_fail(call);
    for (size_t i = 0; i < dirs->count; i++) {
        if ((dirs->count > 1 || observed) && !call_check_trials(call, dirs->items[i], &records[i]))
            return call_fail(call);
        if (call->flags.sweep.cpus || call->flags.sweep.periods || call->flags.sweep.bursts ||
            !isnan(call->flags.aim)) {
            error_input(&call->err,
                        "--cpus, --period, --burst and --throttled are for the folder of `cgbench "
                        "observe`, and %s has trials",
                        dirs->items[i]);
            return call_fail(call);
        }
        flags_state_direction(call->pool, &call->flags, &records[i].question);
        /* A night or a host whose trials all failed has none of the metrics. */
        const char *metric =
            name_index_find(&records[i].metric_index, call->flags.metric ?: "") == NOT_FOUND
                ? NULL
                : call->flags.metric;
        if (!analysis_make(call->pool, &records[i], metric, &analyses[i], &call->err) ||
            (dirs->count == 1 && !call->flags.history && !judge_gate(call, analyses, &gate)))
            return call_fail(call);
        analyses[i].metric = call->flags.metric;
        call_warn(call, &analyses[i].warnings);
    }
    if (call->flags.history)
        return print_history(call, (struct side){records, dirs->count});
    report_results(call->pool, analyses, dirs->count, call->format->full || call->flags.verbose,
                   &report);
    if (gate)
        report_add_gate(&report, gate);
    return call_print(call, &report) ? EXIT_DONE : call_fail(call);
}
