/* --against: a run that is its own gate. */
#include "internal.h"

#include <unistd.h>

/* Minutes are not to be spent on a gate that could say nothing. */
bool gate_check_baseline(struct call *call, const struct order *order, const struct run *run)
{
    struct compare_request request = compare_request_of(run->request.baseline, &run->header);
    struct work_change difference = record_work_change(run->request.baseline, &run->header);
    struct comparison comparison;

    if (order->resumed && records_share_trials(order->baseline, order->resumed)) {
        error_input(&call->err,
                    "%s holds the trials of the baseline, so it would be gated against itself",
                    call->flags.out);
        return error_hint(&call->err, "measure into a new --out");
    }
    if (!run->experiment.decide_ns) {
        error_input(&call->err, "--against needs --decide");
        return error_hint(&call->err,
                          "add --decide 5min, or compare afterwards with `cgbench compare`");
    }
    if (record_has_old_defaults(order->baseline) && work_change_is_of_defaults(&difference)) {
        error_input(&call->err,
                    "cgbench %s made the baseline %s, with other defaults for the case %.300s",
                    order->baseline->version, order->baseline->path, difference.c->name);
        return error_hint(
            &call->err,
            "record a new baseline with --baseline; `cgbench compare` still takes the old one");
    }
    if (difference.kind == WORK_NEW_CASE) {
        error_input(&call->err, "the baseline %s has no case %.300s", request.old.records->path,
                    difference.c->name);
        return error_hint(
            &call->err,
            "run the cases that made it (with --name, a changed command keeps its cases): %s",
            request.old.records->command);
    }
    if (difference.kind)
        output_warning(other_work_text(call->pool, &difference));
    struct record again = *order->baseline;
    again.question = run->header.question;
    request.new = (struct side){&again, 1};
    return compare_sides(call->pool, &request, &comparison, &call->err);
}

struct inquiries gate_ask(struct pool *pool, const struct run *run)
{
    struct compare_request request = compare_request_of(run->request.baseline, &run->folder.record);
    struct comparison comparison = {0};
    struct error ignored; /* the baseline was checked before the first trial */

    compare_sides(pool, &request, &comparison, &ignored);
    return comparison.inquiries;
}

bool gate_load_baseline(struct pool *pool, const struct record *record, const struct record **found,
                        struct findings *warnings, struct error *err)
{
    const struct record_start *last =
        record->start_count ? &record->starts[record->start_count - 1] : NULL;
    struct record *baseline = NEW(pool, struct record, 1);
    const char *file = text_ends(record->path, RECORD_FILE)
                           ? path_beside(pool, record->path, BASELINE_FILE)
                           : text_format(pool, "%s/" BASELINE_FILE, record->path);

    if (!last || !last->against)
        return true;
    if (!last->baseline || access(file, F_OK) != 0) {
        WARN(warnings, "no-baseline",
             "this run was a gate, and its folder lacks the baseline; for the verdict, use cgbench "
             "compare");
        return true;
    }
    if (!record_load(pool, file, baseline, err))
        return false;
    baseline->path = last->baseline;
    *found = baseline;
    return true;
}

struct compare_request compare_request_of(const struct record *baseline, const struct record *run)
{
    return (struct compare_request){
        .old = {baseline, 1},
        .new = {run, 1},
        .metric = run->question.metric,
        .margin = run->question.margin,
        .fail_on = run->start_count ? run->starts[run->start_count - 1].fail_on : FAIL_ON_UNSAID};
}
