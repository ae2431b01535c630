/* How a measuring command ends: its report, its last words and its exit status. */
#include "cli.h"

static const char *resume_command(const struct measurement *m)
{
    struct call *call = m->call;
    struct strings words = {0};

    strings_add(call->pool, &words, "cgbench");
    strings_add(call->pool, &words, call->command->name);
    if (!options_get(&call->options, "--resume"))
        strings_add(call->pool, &words, "--resume");
    if (!options_get(&call->options, "--out")) {
        strings_add(call->pool, &words, "--out");
        strings_add(call->pool, &words, m->record.path);
    }
    for (size_t i = 1; i < call->words.count; i++)
        strings_add(call->pool, &words, call->words.items[i]);
    return words_quote(call->pool, &words);
}

static void say_last_words(const struct measurement *m)
{
    struct pool *pool = m->call->pool;
    bool has_article = m->record.writeup.figure_count > 0;

    if (m->stop_signal) {
        output_note(text_format(pool, "stopped with %zu trial%s saved; to go on: %s",
                                m->record.trial_count, plural((double)m->record.trial_count),
                                resume_command(m)));
        return;
    }
    if (has_article && m->record.writeup.claim_count) /* the first line has scrolled away */
        output_note(claims_tally_text(pool, &m->analysis));
    output_note(text_format(pool, "results are in %s; open %s there", m->record.path,
                            has_article ? "article.md or report.html" : "report.html"));
}

int measure_finish(struct measurement *m, struct report *report, int verdict)
{
    struct call *call = m->call;
    bool found_budget = m->target && verdict == EXIT_DONE; /* a search expects some to time out */
    size_t bad = 0;

    bool printed = call_print(call, report);
    for (size_t i = 0; i < m->record.case_count; i++)
        bad += m->analysis.cases[i].bad;
    call_warn(call, &m->analysis.warnings);
    say_last_words(m);
    if (!printed) {
        error_hint(&call->err, "the results are saved; see `cgbench report %s`", m->record.path);
        verdict = call_fail(call);
    } else if (bad && !m->stop_signal && !found_budget) {
        error_host(&call->err, "%zu of %zu trials failed, timed out or were invalid", bad,
                   m->record.trial_count);
        error_hint(&call->err, "see the note column of %s/trials.csv, and logs/ there",
                   m->record.path);
        call_fail(call);
        verdict = verdict == EXIT_GATE_FAILED && !m->target ? verdict : EXIT_TRIAL_FAILED;
    }
    return m->stop_signal ? EXIT_SIGNAL + m->stop_signal : verdict;
}

int measure_and_report(struct measurement *m, bool claims_as_data,
                       int (*judge)(const size_t tally[VERDICT_COUNT]))
{
    struct call *call = m->call;
    struct report report;

    if (!measure_run(m))
        return call_fail(call);
    if (!m->measured)
        return EXIT_DONE;
    report_results(call->pool, &m->analysis, 1, call->format->full, &report);
    if (claims_as_data)
        report.data = claims_table(call->pool, &m->analysis);
    return measure_finish(m, &report, judge ? judge(m->analysis.verdicts) : EXIT_DONE);
}
