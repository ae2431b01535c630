/* What every measuring command does with its experiment: run it, write the folder, and tell. */
#include "cli.h"

#include <sys/ioctl.h>
#include <unistd.h>

/* Less some options with their values, and some switches. What follows -- stays. */
static struct strings words_without(struct pool *pool, const struct strings *words,
                                    const char *options, const char *switches)
{
    struct strings kept = {0};
    bool in_command = false;

    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *name = text_slice(pool, word, strcspn(word, "="));
        in_command = in_command || text_equal(word, "--");
        if (!in_command && text_has_word(options, name, " "))
            i += text_equal(name, word);
        else if (in_command || !text_has_word(switches, word, " "))
            strings_add(pool, &kept, word);
    }
    return kept;
}

/* The command as typed, less what ties it to this folder and this user. */
static struct strings words_to_repeat(const struct call *call)
{
    return words_without(call->pool, &call->words, "--out --user --seed --format --parent",
                         "--resume --quiet --wait");
}

static const char *resume_command(const struct call *call, const char *path)
{
    struct strings words = {0};

    strings_add(call->pool, &words, "cgbench");
    strings_add(call->pool, &words, call->command->name);
    if (!call->flags.resume)
        strings_add(call->pool, &words, "--resume");
    if (!call->flags.out) {
        strings_add(call->pool, &words, "--out");
        strings_add(call->pool, &words, path);
    }
    for (size_t i = 1; i < call->words.count; i++)
        strings_add(call->pool, &words, call->words.items[i]);
    return words_quote(call->pool, &words);
}

/* A note on input that no command will get, or NULL. */
static const char *unread_input(const struct order *order, const struct experiment *x)
{
    bool has_command = false;
    int waiting = 0;

    FOR_EACH (c, x->cases, x->case_count)
        FOR_EACH (t, c->tenants, c->tenant_count)
            has_command = has_command || t->kind == TENANT_COMMAND;
    if (!has_command || isatty(STDIN_FILENO) || order->from_stdin ||
        ioctl(STDIN_FILENO, FIONREAD, &waiting) != 0 || waiting == 0)
        return NULL;
    return "cgbench's input is not passed on: commands get an empty stdin; give them a file, as in "
           "sh -c 'COMMAND < FILE'";
}

/* A note on an argument that names one of cgbench's own descriptors, as <(...) does; or NULL. */
static const char *unpassed_descriptor(struct pool *pool, const struct experiment *x)
{
    FOR_EACH (c, x->cases, x->case_count) {
        FOR_EACH (t, c->tenants, c->tenant_count) {
            FOR_EACH (word, t->words.items, t->words.count) {
                const char *path = strstr(*word, "/dev/fd/") ?: strstr(*word, "/proc/self/fd/");

                if (path && number_or_nan(basename(path)) > STDERR_FILENO && !strchr(*word, ' '))
                    return text_format(
                        pool,
                        "%s is not passed on: a pipe, as from <(...), could be read in one trial "
                        "only; give the command a file, or write bash -c 'LINE'",
                        path);
            }
        }
    }
    return NULL;
}

static void tell_notes(const struct run *run)
{
    struct strings notes = run_notes(run);

    FOR_EACH (note, notes.items, notes.count)
        output_note(text_format(run->pool, "note: %s", *note));
    if (plan_shortfall_text(run, plan_seconds(run)) && !run->folder.record.trial_count)
        output_warning(plan_shortfall_text(run, plan_seconds(run)));
}

static void tell_beginning(const struct run *run)
{
    tell_notes(run);
    if (run->bench.profile_fault)
        output_note(text_format(run->pool, "warning: %s", run->bench.profile_fault));
    FOR_EACH (noise, run->host.noise, run->host.noise_count)
        if (noise->is_grave)
            output_note(text_format(run->pool, "warning: %s; %s", noise->finding, noise->fix));
    if (run->folder.record.trial_count)
        output_note(text_format(run->pool, "going on from %zu saved trials",
                                run->folder.record.trial_count));
    output_note(plan_size_text(run));
}

static void tell_estimate(const struct run *run, double seconds)
{
    if (!run->experiment.decide_ns && seconds >= 5)
        output_note(text_format(run->pool, "by its first round, the run takes about %s in all",
                                duration_rounded(run->pool, seconds)));
    else if (plan_shortfall_text(run, seconds) && !plan_shortfall_text(run, plan_seconds(run)))
        output_warning(plan_shortfall_text(run, seconds));
}

/* A new run, with the time that the open rankings seem to need. */
static void offer_to_decide(const struct call *call, const struct analysis *a)
{
    struct strings typed = words_to_repeat(call),
                   rest = words_without(call->pool, &typed, "--runs --precision --decide", "");
    bool is_open = false;
    double seconds = 0;

    FOR_EACH (at, a->inquiries.items, a->inquiries.count) {
        if (!(*at)->is_asked || !(*at)->open || !obstacle_may_pass((*at)->open->obstacle))
            continue;
        is_open = true;
        seconds += fmin(fmax(analysis_seconds_needed(a, *at), 0), 300);
    }
    if (!is_open || call->command->bit != SWEEP || call->flags.decide_ns)
        return;
    const char *options =
        words_quote(call->pool, &(struct strings){rest.items + 1, rest.count - 1});
    output_note(text_join(call->pool,
                          text_format(call->pool,
                                      "to settle what is undecided: cgbench sweep --decide %.0fmin",
                                      fmax(ceil(seconds / 60), 2)),
                          " ", options));
}

/* Whatever stopped the run, the tables show the trials that it saved. */
static bool derive(struct run *run, struct analysis *analysis, struct comparison *gate,
                   struct error *err)
{
    const struct record *record = &run->folder.record;
    struct compare_request request = compare_request_of(run->request.baseline, record);
    struct error later;
    const char *metric = record->question.metric;

    if (metric && name_index_find(&record->metric_index, metric) == NOT_FOUND) {
        if (record->question.goal != GOAL_SIZE)
            output_note(text_format(
                run->pool, "warning: no trial reported the metric %s, so the usual one is shown",
                metric));
        metric = NULL;
    }
    if (!analysis_make(run->pool, record, metric, analysis, err))
        return false;
    if (gate && !compare_sides(run->pool, &request, gate, err)) {
        report_write_folder(run->pool, analysis, NULL, &run->folder, &later);
        return false;
    }
    if (gate)
        comparison_pass_warnings(gate, &analysis->warnings);
    return report_write_folder(run->pool, analysis, gate, &run->folder, err);
}

static void say_last_words(const struct call *call, const struct analysis *a, int stop_signal)
{
    const struct record *record = a->record;
    bool has_article = record->writeup.figure_count > 0;

    if (stop_signal) {
        output_note(text_format(call->pool, "stopped with %zu trial%s saved; to go on: %s",
                                record->trial_count, plural((double)record->trial_count),
                                resume_command(call, record->path)));
        return;
    }
    if (has_article && record->writeup.claim_count &&
        (!call->format->is_brief || call->flags.verbose)) /* the first line has scrolled away */
        output_note(claims_tally_text(call->pool, a->verdicts));
    if (!call->format->is_brief)
        output_note(text_format(call->pool, "results are in %s; open %s there", record->path,
                                has_article ? "article.md or report.html" : "report.html"));
    offer_to_decide(call, a);
}

/* A search expects some trials to time out. Disturbed ones are run again, so they are a fault only
 * where that left nothing to go by. */
static size_t count_bad_trials(const struct analysis *a)
{
    bool needs_every_case = !a->record->writeup.claim_count || analysis_most_runs(a) == 0;
    size_t bad = 0;

    if (a->winner)
        return 0;
    FOR_EACH (c, a->cases, a->record->case_count)
        bad += c->bad + (needs_every_case && c->runs == 0 ? c->redone : 0);
    return bad;
}

static int finish(struct call *call, const struct order *order, const struct analysis *a,
                  const struct comparison *gate, const struct run *run)
{
    int stop_signal = run->bench.stop_signal;
    const struct record *record = a->record;
    bool is_search = record->question.goal == GOAL_SIZE;
    int verdict = order->judge ? order->judge(call, a->verdicts) : EXIT_DONE;
    struct report report;
    size_t bad = count_bad_trials(a);

    if (is_search)
        report_sizing(call->pool, a, &report);
    else
        report_results(call->pool, a, 1, call->format->full || call->flags.verbose, &report);
    if (order->claims_as_data)
        report.data = claims_table(call->pool, a);
    if (is_search && !a->winner)
        verdict = a->out_of_reach ? EXIT_GATE_FAILED : EXIT_HOST_CANNOT;
    if (gate) {
        report_add_gate(&report, gate);
        if (!call->format->for_people)
            output_note(comparison_headline(call->pool, gate));
        verdict = gate_exit_status(call, gate) ?: call->flags.bisects ? EXIT_DONE : verdict;
    }
    report.folder = record->path;
    report.has_article = record->writeup.figure_count > 0;
    bool printed = call_print(call, &report);
    call_warn(call, &a->warnings);
    say_last_words(call, a, stop_signal);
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

static int measure(struct call *call, const struct order *order, struct run *run)
{
    const char *unread = unread_input(order, &run->experiment),
               *descriptor = unpassed_descriptor(call->pool, &run->experiment);
    struct analysis analysis = {0};
    struct comparison *gate = order->baseline ? NEW(call->pool, struct comparison, 1) : NULL;
    struct error later;

    if (unread)
        strings_add(call->pool, &run->request.notes, unread);
    if (descriptor)
        strings_add(call->pool, &run->request.notes, descriptor);
    bool ok = run_measure(run, &call->err);
    progress_end();
    if (run->is_saved && !unread &&
        (unread = unread_input(order, &run->experiment))) /* a slow producer */
        output_note(text_format(call->pool, "note: %s", unread));
    if (run->is_saved && !derive(run, &analysis, gate, ok ? &call->err : &later))
        ok = false;
    folder_close(&run->folder);
    FOR_EACH (warning, run->folder.warnings.items, run->folder.warnings.count)
        output_warning(*warning);
    return ok && analysis.record ? finish(call, order, &analysis, gate, run) : call_fail(call);
}

/* So that the command in the record repeats the run without the earlier record. */
static void imply_option(struct call *call, const char *option)
{
    struct strings words = {0};

    FOR_EACH (word, call->words.items, call->words.count) {
        strings_add(call->pool, &words, *word);
        if (word == call->words.items)
            strings_add(call->pool, &words, option);
    }
    call->words = words;
}

bool call_load_earlier(struct call *call, struct order *order)
{
    struct flags *f = &call->flags;
    struct record *baseline = NEW(call->pool, struct record, 1),
                  *resumed = NEW(call->pool, struct record, 1);

    if (order->has_loaded)
        return true;
    order->has_loaded = true;
    call->records.unforked = true;
    if (f->against && !(record_load(&call->records, f->against, baseline, &call->err) &&
                        call_check_trials(call, f->against, baseline)))
        return false;
    order->baseline = f->against ? baseline : NULL;
    /* What is wrong with it is told when the folder is opened. */
    order->resumed = f->resume &&
                             record_load(&call->records, f->out, resumed, &(struct error){0}) &&
                             resumed->version
                         ? resumed
                         : NULL;

    const struct record *earlier = order->resumed ?: order->baseline;
    if (earlier && !earlier->work_cpus && !f->sweep.has_old_defaults) {
        f->sweep.has_old_defaults = true;
        imply_option(call, "--defaults=1.1");
    }
    f->sweep.work_cpus = f->sweep.work_cpus ?: earlier ? MIN(earlier->work_cpus, CPULIST_MAX) : 0;
    /* A study's own text has changed since. */
    if (order->resumed && !resumed->work_cpus && order->source.is_built_in && resumed->experiment &&
        text_starts(order->source.origin, resumed->name))
        order->source.text = resumed->experiment;
    return true;
}

/* Minutes are not to be spent on a gate that could say nothing. */
static bool check_baseline(struct call *call, const struct order *order, const struct run *run)
{
    struct compare_request request = compare_request_of(run->request.baseline, &run->header);
    struct finding difference = compare_work(run->request.baseline, &run->header);
    struct comparison comparison;

    if (order->resumed && compare_shares_trials(order->baseline, order->resumed)) {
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
    if (difference.kind == WARNING_NEW_CASES) {
        error_input(&call->err, "the baseline %s has no case %.300s", request.old.records->path,
                    difference.c->name);
        return error_hint(
            &call->err,
            "run the cases that made it (with --name, a changed command keeps its cases): %s",
            request.old.records->command);
    }
    if (difference.kind)
        output_warning(finding_text(call->pool, &difference));
    struct record again = *order->baseline;
    again.question = run->header.question;
    request.new = (struct side){&again, 1};
    return compare_sides(call->pool, &request, &comparison, &call->err);
}

static bool parse(struct call *call, struct order *order, struct experiment *x)
{
    int before = call->arena.cpus;

    order->source.sets = call->flags.sets;
    order->source.settings = call->flags.settings;
    if (!order->source.work_cpus && !call->flags.sweep.has_old_defaults)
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

int call_measure(struct call *call, struct order *order)
{
    const struct flags *f = &call->flags;
    struct run *run = NEW(call->pool, struct run, 1);

    if (!call_load_earlier(call, order) || !parse(call, order, &run->experiment))
        return call_fail(call);
    run->pool = call->pool;
    run->request = (struct run_request){.topology = &call->topology,
                                        .optional = order->optional,
                                        .arena = &call->arena,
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
        (order->baseline && !check_baseline(call, order, run)))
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
