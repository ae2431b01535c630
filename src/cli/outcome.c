/* How a measuring command ends: its report, its last words and its exit status. */
#include "cli.h"

int measure_finish(struct measurement *m, struct report *report, int verdict)
{
    struct call *call = m->call;
    bool found_budget = m->target && verdict == EXIT_DONE; /* a search expects some to time out */
    size_t bad = 0;

    bool printed = call_print(call, report);
    for (size_t i = 0; i < m->record.case_count; i++)
        bad += m->analysis.cases[i].bad;
    call_warn(call, &m->analysis.warnings);
    if (m->stop_signal)
        output_note(text_format(
            call->pool,
            "stopped with %zu trial%s saved; to go on, repeat the command with --resume --out %s",
            m->record.trial_count, plural((double)m->record.trial_count), m->record.path));
    else
        output_note(text_format(call->pool, "results are in %s; open %s there", m->record.path,
                                m->record.writeup.figure_count ? "article.md or report.html"
                                                               : "report.html"));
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
