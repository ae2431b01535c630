/* What a run says on stderr, before its trials and after them. */
#include "cli.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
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
struct strings words_to_repeat(const struct call *call)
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
const char *unread_input(const struct order *order, const struct experiment *x)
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
const char *unpassed_descriptor(struct pool *pool, const struct experiment *x)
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

void tell_notes(const struct run *run)
{
    struct strings notes = run_notes(run);

    FOR_EACH (note, notes.items, notes.count)
        output_note(text_format(run->pool, "note: %s", *note));
    if (plan_shortfall_text(run, plan_seconds(run)) && !run->folder.record.trial_count)
        output_warning(plan_shortfall_text(run, plan_seconds(run)));
}

void tell_beginning(const struct run *run)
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

void tell_estimate(const struct run *run, double seconds)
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
        if (!(*at)->is_asked || !(*at)->open || (*at)->is_answered ||
            !obstacle_may_pass((*at)->open->obstacle))
            continue;
        is_open = true;
        seconds += fmin(amount_or_zero(analysis_seconds_needed(a, *at)), 300);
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

void say_last_words(const struct call *call, const struct result *result, int stop_signal)
{
    const struct analysis *a = &result->analysis;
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
        output_note(claims_tally_text(call->pool, result->study.verdicts));
    if (!call->format->is_brief)
        output_note(text_format(call->pool, "results are in %s; open %s there", record->path,
                                has_article ? "article.md or report.html" : "report.html"));
    offer_to_decide(call, a);
}
