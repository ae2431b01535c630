/* What every measuring command does with its experiment: run it, write the folder, and tell. */
#include "cli.h"

#include <sys/ioctl.h>
#include <unistd.h>

/* Whatever stopped the run, the tables show the trials that it saved. */
static bool derive(struct run *run, struct result *result, struct error *err)
{
    const struct record *record = &run->folder.record;
    struct compare_request request = compare_request_of(run->request.baseline, record);
    struct error later;

    result_make(run->pool, record, record->question.metric, result);
    if (record->question.metric && !result->analysis.metric && record->question.goal != GOAL_SIZE)
        output_note(text_format(
            run->pool, "warning: no trial reported the metric %s, so the usual one is shown",
            record->question.metric));
    bool ok = !run->request.baseline || result_add_gate(result, &request, err);

    if (!result_write_folder(result, &run->folder, &later))
        return error_after(ok, err, &later);
    return ok;
}

/* A search expects some trials to time out. Disturbed ones are run again, so they are a fault only
 * where that left nothing to go by. */
static size_t count_bad_trials(const struct analysis *a)
{
    bool needs_every_case = !a->record->writeup.claim_count || analysis_most_runs(a) == 0;
    size_t bad = 0;

    FOR_EACH (c, a->cases, a->record->case_count)
        bad += c->bad + (needs_every_case && c->runs == 0 ? c->redone : 0);
    return bad;
}

static int finish(struct call *call, const struct order *order, const struct result *result,
                  const struct run *run)
{
    const struct analysis *a = &result->analysis;
    const struct comparison *gate = result->gate;
    int stop_signal = run->bench.stop_signal;
    const struct record *record = a->record;
    bool is_search = record->question.goal == GOAL_SIZE;
    int verdict = order->judge ? order->judge(call, result->study.verdicts) : EXIT_DONE;
    struct report report;
    size_t bad = result->size.winner ? 0 : count_bad_trials(a);

    if (is_search)
        result_report_size(result, &report);
    else
        result_report(result, call->format->full || call->flags.verbose, &report);
    if (order->claims_as_data)
        report.data = study_claims_table(call->pool, &result->study);
    if (is_search && !result->size.winner)
        verdict = size_exit_status(&result->size);
    if (gate) {
        if (!call->format->for_people)
            output_note(gate_headline(call->pool, gate));
        verdict = call_gate_status(call, &gate->tally) ?: call->flags.bisects ? EXIT_DONE : verdict;
    }
    if (record->question.goal == GOAL_RACE) {
        verdict = result->race.tally.of[REGRESSION_MISSING]
                      ? EXIT_TRIAL_FAILED
                      : call_gate_status(call, &result->race.tally);
        bad =
            verdict == EXIT_TRIAL_FAILED ? bad : 0; /* it has judged those that were only invalid */
        if (!call->format->for_people)
            output_note(finding_text(call->pool, result->findings.items));
    }
    report.folder = record->path;
    report.has_article = record->writeup.figure_count > 0;
    bool printed = call_print(call, &report);
    call_warn(call, &result->warnings);
    say_last_words(call, result, stop_signal);
    if (!printed) {
        error_hint(&call->err, "the results are saved; see `cgbench report %s`", record->path);
        verdict = call_fail(call);
    } else if (bad && !stop_signal && !gate) { /* a gate has judged those */
        error_host(&call->err, "%zu of %zu trials failed, timed out or were invalid", bad,
                   record->trial_count);
        error_hint(&call->err, "see the note column of %s/trials.csv, and logs/ there",
                   record->path);
        call_fail(call);
        verdict = verdict == EXIT_GATE_FAILED && !is_search ? verdict : EXIT_TRIAL_FAILED;
    }
    return stop_signal ? EXIT_SIGNAL + stop_signal : verdict;
}

static run_strategy *strategy_for(enum goal goal)
{
    if (goal == GOAL_SIZE)
        return size_measure;
    return goal == GOAL_RACE ? race_measure : run_schedule;
}

static int measure(struct call *call, const struct order *order, struct run *run)
{
    const char *unread = unread_input(order, &run->experiment),
               *descriptor = unpassed_descriptor(call->pool, &run->experiment);
    struct result result = {0};
    struct error later;

    if (unread)
        strings_add(call->pool, &run->request.notes, unread);
    if (descriptor)
        strings_add(call->pool, &run->request.notes, descriptor);
    bool ok = run_measure(run, strategy_for(run->header.question.goal), &call->err);
    progress_end();
    if (run->is_saved && !unread &&
        (unread = unread_input(order, &run->experiment))) /* a slow producer */
        output_note(text_format(call->pool, "note: %s", unread));
    if (run->is_saved && !derive(run, &result, &later))
        ok = error_after(ok, &call->err, &later);
    folder_close(&run->folder);
    FOR_EACH (warning, run->folder.warnings.items, run->folder.warnings.count)
        output_warning(*warning);
    return ok && result.analysis.record ? finish(call, order, &result, run) : call_fail(call);
}

static bool parse(struct call *call, struct order *order, struct experiment *x)
{
    int before = call->arena.cpus;

    order->source.sets = call->flags.sets;
    order->source.settings = call->flags.settings;
    if (!order->source.work_cpus)
        order->source.work_cpus = before;
    if (!experiment_parse(call->pool, &order->source, &call->arena, x, &call->err))
        return false;
    if (!call_narrow_arena(call, x->shape))
        return true;
    strings_add(call->pool, &order->notes,
                text_format(call->pool,
                            "this uses %d of the %d CPUs, in %d cores, to have the size that it "
                            "was made for; --within chooses others",
                            call->arena.cpus, before, call->arena.cores));
    return experiment_parse(call->pool, &order->source, &call->arena, x, &call->err);
}

/* What the jobs can refuse before the first trial. */
static bool check(struct call *call, const struct order *order, const struct run *run)
{
    if (!study_check(&run->header, run_known_metrics(run), &call->err) ||
        !try_check(&run->header, &call->err) ||
        (run->header.question.goal == GOAL_SIZE && !size_check(run, &call->err)) ||
        (run->header.question.goal == GOAL_RACE && !race_check(run, &call->err)))
        return experiment_blame_line(&run->experiment, 0, &call->err);
    return !order->baseline || gate_check_baseline(call, order, run);
}

int call_measure(struct call *call)
{
    struct order *order = NEW(call->pool, struct order, 1);
    const struct flags *f = &call->flags;
    struct run *run = NEW(call->pool, struct run, 1);

    if (!call->command->order(call, order) || !parse(call, order, &run->experiment))
        return call_fail(call);
    run->pool = call->pool;
    run->request = (struct run_request){.ask = order->baseline ? gate_ask : result_ask,
                                        .topology = &call->topology,
                                        .optional = order->optional,

                                        .words = call->words,
                                        .repeat = words_to_repeat(call),
                                        .notes = order->notes,
                                        .baseline = order->baseline,
                                        .on_estimate = tell_estimate,
                                        .out = f->out,
                                        .user = f->user,
                                        .resume = f->resume,
                                        .wait = f->wait,
                                        .fail_on = f->fail_on,
                                        .is_baseline = f->is_baseline,
                                        .own_parent = !f->parent,
                                        .on_note = output_note,
                                        .on_warning = output_warning,
                                        .on_begin = tell_beginning,
                                        .on_progress = progress_show};
    if (!call_find_layout(call, &run->request.layout) || !run_plan(run, &call->err) ||
        !check(call, order, run))
        return call_fail(call);
    if (f->emit) {
        emit_experiment(call->pool, &order->source);
        return EXIT_DONE;
    }
    if (!f->dry_run && run->experiment.knobs.count && !f->sweep.knobs.count && !f->allows_tune) {
        error_input(&call->err, "this experiment would change %s for the whole host",
                    run->experiment.knobs.items->value);
        error_hint(&call->err,
                   "read its `tune` key, and add --allow-tune if that is what you want");
        return call_fail(call);
    }
    if (!f->dry_run)
        return measure(call, order, run);
    tell_notes(run);
    return dry_run_print(call, run) ? EXIT_DONE : call_fail(call);
}
