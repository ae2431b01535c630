/* What went wrong in the trials themselves. */
#include "internal.h"

#include <math.h>

void warn_of_bad_trials(const struct record *record, struct findings *out)
{
    struct pool *pool = out->pool;
    size_t cases = 0;

    FOR_EACH (c, record->cases, record->case_count) {
        const struct trial_record *trial = NULL;
        size_t bad = 0;

        FOR_EACH (at, c->trials, c->trial_count)
            if (record->trials[*at].fault && !record->trials[*at].is_redone && bad++ == 0)
                trial = &record->trials[*at];
        if (!trial || cases++ >= MOST_OF_A_KIND)
            continue;
        const char *label = case_own_label(pool, record, c),
                   *status = status_names[trial->fault->status];

        WARN(out, "bad-trials", "%s: " OF_TRIALS " do not count (%s, %s: %s)", label, bad,
             c->trial_count, c->tenants[trial->fault - trial->rows].name, status,
             trial->fault->note ?: "no reason given")
            ->for_readers = text_format(pool, "In %s, " OF_TRIALS " do not count (%s).", label, bad,
                                        c->trial_count, status);
    }
    if (cases > MOST_OF_A_KIND)
        findings_add(
            out, "more-bad-trials", RANK_REMARKS,
            "%zu more cases have trials that do not count: see status and note in trials.csv",
            cases - MOST_OF_A_KIND)
            ->for_readers = text_format(pool, "%zu more cases have trials that do not count.",
                                        cases - MOST_OF_A_KIND);
}

/* A warning for each thing that a row counts. {trials} is "3 of 12 trials". {most} is the largest
 * count, and {tenant} and {note} are of that row. */
static const struct counted_warning {
    const char *code;
    const char *count; /* the name of an event, or of a workload's metric */
    const char *text, *for_readers;
    const char *unless; /* the code of an earlier one that says more */
    bool is_metric, is_usual_in_search;
} counted_warnings[] = {
    {"rejected-metrics", "rejected_lines",
     .text = "{tenants} wrote \"{note}\" to $CGBENCH_METRICS, which was ignored, in {trials}; "
             "write name=number, with a decimal point and no unit"},
    {"unread-metrics", "unread_metrics",
     .text = "the $CGBENCH_METRICS of {tenants} was not read in {trials}: it must stay a file of "
             "at most 1 MiB"},
    {"left-running", "left_running",
     .text = "{tenants} left up to {most} processes running in {trials}; they were killed, and "
             "their work is not timed"},
    {"paused", "pauses",
     .text = "{tenants} ended at once, and restarted after pauses, in {trials}; that makes little "
             "load, so give it lasting work"},
    {"restarted", "restarts",
     .text = "{tenants} ended and restarted, up to {most} times, in {trials}", .unless = "paused"},
    {"errors", "errors", .is_metric = true,
     .text = "{tenants} reported errors, up to {most}, in {trials}; work that fails can look fast",
     .for_readers = "{tenants} reported errors in {trials}.", .is_usual_in_search = true},
    {"timeouts", "timeouts", .is_metric = true,
     .text = "{tenants} reported timeouts, up to {most}, in {trials}; its latencies leave those "
             "out, and so are lower bounds",
     .for_readers = "{tenants} reported timeouts in {trials}, so its latencies are lower bounds."},
    {"redirects", "redirects", .is_metric = true,
     .text = "{tenants} got redirects, up to {most}, in {trials}; they are not followed, so give "
             "the URL that they lead to"},
    {"never-warm", "never_warm",
     .text = "{tenant} never got warm in {trials}: after {most} s its CPU time for a request was "
             "still falling; give http a longer --warmup",
     .for_readers = "The server was not yet warm in {trials}."},
    {"daemonized", "daemonized",
     .text = "{tenant} daemonized; its daemon stayed in the group, and was measured and stopped"},
    {"lost-samples", "lost_samples",
     .text = "the profile lost up to {most} samples, in {trials}; its shares are less sure"},
};

static void warn_of_count(const struct record *record, const struct counted_warning *warning,
                          struct findings *out)
{
    const char *const *event = warning->is_metric ? NULL : LOOKUP(warning->count, event_names);
    size_t metric = name_index_find(&record->metric_index, warning->count), trials = 0;
    const char *tenant = NULL, *note = NULL;
    struct words w = {.pool = out->pool};
    bool has_others = false;
    double most = 0;

    FOR_EACH (trial, record->trials, record->trial_count) {
        const struct record_case *c = &record->cases[trial->case_index];
        bool seen = false;

        FOR_EACH (row, trial->rows, c->tenant_count) {
            double amount =
                amount_or_zero(event ? row->events[event - event_names] : row_value(row, metric));

            if (amount == 0)
                continue;
            seen = true;
            has_others =
                has_others || (tenant && !text_equal(tenant, c->tenants[row - trial->rows].name));
            if (amount > most) {
                most = amount;
                tenant = c->tenants[row - trial->rows].name;
                note = row->rejected ?: "";
            }
        }
        trials += seen;
    }
    if (trials == 0)
        return;
    words_format(&w, "trials", OF_TRIALS, trials, record->trial_count);
    words_set(&w, "most", number_text(out->pool, most));
    words_set(&w, "note", note);
    words_set(&w, "tenant", tenant);
    words_format(&w, "tenants", "%s%s", tenant, has_others ? " and others" : "");
    WARN(out, warning->code, "%s", words_fill(&w, warning->text))->for_readers =
        words_fill(&w, warning->for_readers);
}

void warn_of_events(const struct record *record, struct findings *out)
{
    FOR_EACH (warning, counted_warnings, COUNT(counted_warnings))
        if (!(warning->unless && findings_have(out, warning->unless)) &&
            !(warning->is_usual_in_search && record->sizings.target))
            warn_of_count(record, warning, out);
    if (record_last_start(record)->profile_fault)
        WARN(out, "no-profile", "%s", record_last_start(record)->profile_fault);
    if (record->metrics_left_out)
        WARN(out, "metrics-left-out",
             "%zu values are left out of the tables, which take %d metric names",
             record->metrics_left_out, MOST_METRICS);
}

#define FEW_DISTURBED 0.1 /* of the trials; fewer are a detail */

static void warn_of_disturbance(const struct record *record, struct findings *out)
{
    double cpus = number_or_nan(record_fact(record, "cpus")), stolen = 0, foreign = 0;
    size_t disturbed = 0, all = record->trial_count;

    FOR_EACH (trial, record->trials, record->trial_count) {
        bool counts = trial->rows->events[EVENT_DISTURBED] > 0 ||
                      trial->foreign_cpus > fmax(0.1, 0.03 * cpus) ||
                      trial->steal_cpus > 0.03 * cpus;

        if (!counts || trial->rows->events[EVENT_TURN_MS] > 0) /* its rivals met the same host */
            continue;
        disturbed++;
        stolen += amount_or_zero(trial->steal_cpus);
        foreign += amount_or_zero(trial->foreign_cpus);
    }
    if (!disturbed)
        return;
    findings_add(out, "disturbed",
                 (double)disturbed < FEW_DISTURBED * (double)all ? RANK_DETAIL : RANK_LEADS,
                 "other load disturbed " OF_TRIALS "; %s", disturbed, all,
                 stolen > foreign
                     ? "most was the hypervisor's, so use bare metal or dedicated vCPUs"
                     : "find it with cgbench top, or avoid its CPUs with --within")
        ->for_readers =
        text_format(out->pool, "Other load disturbed " OF_TRIALS ".", disturbed, all);
}

void warn_of_host(const struct record *record, struct findings *out)
{
    warn_of_disturbance(record, out);
    if (record->torn)
        WARN(out, "torn", "the record's last line is cut short, and was left out");
}

void warnings_of_trials(const struct record *record, struct findings *out)
{
    warn_of_bad_trials(record, out);
    warn_of_events(record, out);
    warn_of_host(record, out);
}
