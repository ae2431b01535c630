/* What a reader should know before trusting the figures. */
#include "internal.h"

#include "cgbench/cpu_limits.h"

enum { MOST_OF_A_KIND = 5, FEWEST_FOR_P99 = 1000 };

/* After those of one kind from `first` on: keeps a few, and counts the rest. */
static void keep_few(struct findings *out, size_t first, enum finding_kind more)
{
    size_t count = out->count - first;

    if (count <= MOST_OF_A_KIND)
        return;
    out->items[first + MOST_OF_A_KIND] = (struct finding){
        .kind = more, .record = out->items[first].record, .count = count - MOST_OF_A_KIND};
    out->count = first + MOST_OF_A_KIND + 1;
}

static void warn_of_bad_trials(const struct record *record, struct findings *out)
{
    size_t first = out->count;

    FOR_EACH (c, record->cases, record->case_count) {
        const struct trial_record *trial = NULL;
        size_t bad = 0;
        FOR_EACH (at, c->trials, c->trial_count)
            if (record->trials[*at].fault && !record->trials[*at].is_redone && bad++ == 0)
                trial = &record->trials[*at];
        if (trial)
            FINDINGS_ADD(out, WARNING_BAD_TRIALS, .record = record, .c = c,
                         .tenant = c->tenants[trial->fault - trial->rows].name,
                         .trials = {bad, c->trial_count,
                                    .status = status_names[trial->fault->status],
                                    .note = trial->fault->note ?: "no reason given"});
    }
    keep_few(out, first, WARNING_MORE_BAD_TRIALS);
}

/* Something that a row counts: an event, or where that is EVENT_COUNT, a metric. */
struct counted {
    enum event event;
    enum known metric;
};

/* Once for the run, with the row that has most of it. */
static bool warn_of(const struct record *record, struct counted what, enum finding_kind kind,
                    struct findings *out)
{
    struct finding f = {.kind = kind, .record = record, .trials.of = record->trial_count};
    size_t metric = record_known(record, what.metric);

    FOR_EACH (trial, record->trials, record->trial_count) {
        const struct record_case *c = &record->cases[trial->case_index];
        bool seen = false;
        FOR_EACH (row, trial->rows, c->tenant_count) {
            double amount =
                what.event < EVENT_COUNT ? row->events[what.event] : row_value(row, metric);
            seen = seen || amount > 0;
            if (amount > 0 && f.tenant && !text_equal(f.tenant, c->tenants[row - trial->rows].name))
                f.trials.has_other_tenants = true;
            if (amount > f.trials.most) {
                f.trials.most = amount;
                f.tenant = c->tenants[row - trial->rows].name;
                f.trials.note = row->rejected ?: "";
            }
        }
        f.trials.count += seen;
    }
    if (f.trials.count)
        findings_add(out, f);
    return f.trials.count > 0;
}

static void warn_of_events(const struct record *record, struct findings *out)
{
    warn_of(record, (struct counted){.event = EVENT_REJECTED_LINES}, WARNING_REJECTED, out);
    warn_of(record, (struct counted){.event = EVENT_UNREAD_METRICS}, WARNING_UNREAD, out);
    warn_of(record, (struct counted){.event = EVENT_LEFT_RUNNING}, WARNING_LEFT_RUNNING, out);
    if (!warn_of(record, (struct counted){.event = EVENT_PAUSES}, WARNING_PAUSED, out))
        warn_of(record, (struct counted){.event = EVENT_RESTARTS}, WARNING_RESTARTED, out);
    if (!record->sizings.target) /* a search fails those budgets */
        warn_of(record, (struct counted){EVENT_COUNT, KNOWN_ERRORS}, WARNING_ERRORS, out);
    warn_of(record, (struct counted){EVENT_COUNT, KNOWN_TIMEOUTS}, WARNING_TIMEOUTS, out);
    warn_of(record, (struct counted){EVENT_COUNT, KNOWN_REDIRECTS}, WARNING_REDIRECTS, out);
    warn_of(record, (struct counted){.event = EVENT_NEVER_WARM}, WARNING_NEVER_WARM, out);
    warn_of(record, (struct counted){.event = EVENT_DAEMONIZED}, WARNING_DAEMONIZED, out);
    warn_of(record, (struct counted){.event = EVENT_LOST_SAMPLES}, WARNING_LOST_SAMPLES, out);
    if (record_last_start(record)->profile_fault)
        FINDINGS_ADD(out, WARNING_NO_PROFILE, .record = record,
                     .quote.text = record_last_start(record)->profile_fault);
    if (record->metrics_left_out)
        FINDINGS_ADD(out, WARNING_METRICS_LEFT_OUT, .record = record,
                     .count = record->metrics_left_out);
}

static void warn_of_gaps(const struct analysis *a, struct findings *out)
{
    size_t first = out->count;

    for (size_t i = 0; i < a->record->case_count; i++) {
        const struct record_case *c = &a->record->cases[i];
        FOR_EACH (s, a->cases[i].tenants, c->tenant_count)
            if (s->has_gap)
                FINDINGS_ADD(out, WARNING_GAP, .record = a->record, .c = c,
                             .tenant = c->tenants[s - a->cases[i].tenants].name,
                             .cpus.used = s->metrics[METRIC_CPUS_USED].median,
                             .cpus.expected = s->metrics[METRIC_CPUS_EXPECTED].median);
    }
    keep_few(out, first, WARNING_MORE_GAPS);
}

/* What a tenant's weight stands for, if it looks like a group with few threads that has lost some
 * of that to a neighbor; else NAN. */
static double weight_denied(const struct analysis *a, size_t index, size_t tenant,
                            enum weight_mode mode)
{
    const struct record_case *c = &a->record->cases[index];
    const struct tenant_summary *s = &a->cases[index].tenants[tenant];
    double due =
        mode == WEIGHT_MODE_UNKNOWN && s->has_gap ? s->metrics[METRIC_CPUS_EXPECTED].median : NAN;

    if (c->tenant_count < 2 || s->metrics[METRIC_THROTTLED_PERIODS].median > 0 ||
        c->tenants[tenant].is_pinned)
        return NAN;
    if (c->mechanism == MECHANISM_SHARE && tenant == c->roles[ROLE_LIMITED] && !c->is_alone) {
        double alone = analysis_median(a, c->base, tenant, METRIC_CPUS_USED);

        due = alone < 0.9 * record_room(a->record, c) ? fmin(alone, c->rung) : NAN;
    }
    return s->metrics[METRIC_CPUS_USED].max < 0.85 * due ? due : NAN;
}

static void warn_of_weight_mode(const struct analysis *a, struct findings *out)
{
    enum weight_mode mode = weight_mode_named(record_fact(a->record, "weight_mode"));

    if (mode == WEIGHT_MODE_SMP || mode == WEIGHT_MODE_MAX ||
        strings_find(&a->record->parameters, basename(WEIGHT_MODE_FILE)) != NOT_FOUND)
        return;
    for (size_t i = 0; i < a->record->case_count; i++) {
        for (size_t t = 0; t < a->record->cases[i].tenant_count; t++) {
            double due = weight_denied(a, i, t, mode);

            if (isnan(due))
                continue;
            FINDINGS_ADD(out, mode ? WARNING_WEIGHT_MODE : WARNING_WEIGHT_MODE_UNKNOWN, a->record,
                         &a->record->cases[i], a->record->cases[i].tenants[t].name,
                         .cpus.used = analysis_median(a, i, t, METRIC_CPUS_USED),
                         .cpus.expected = due);
            return;
        }
    }
}

static void warn_of_method(const struct analysis *a, struct findings *out)
{
    const struct record *record = a->record;
    size_t requests = record_known(record, KNOWN_REQUESTS),
           unfinished = record_known(record, KNOWN_UNFINISHED);
    double fewest = INFINITY, error = 0, lag = 0, overload = 0;
    const struct record_case *overloaded = NULL;
    const char *with_fewest = NULL, *with_overload = NULL;

    for (size_t i = 0; i < record->case_count; i++) {
        /* A search cuts the trials of all but its answer short. */
        if (record->sizings.target && !(a->winner && a->winner->case_index == i))
            continue;
        for (size_t t = 0; t < record->cases[i].tenant_count; t++) {
            const struct tenant_summary *s = &a->cases[i].tenants[t];
            double left = analysis_median(a, i, t, unfinished),
                   all = analysis_median(a, i, t, requests);
            if (record->cases[i].tenants[t].background)
                continue;
            if (all < fewest && metric_of(record, s->metric).is_tail) {
                fewest = all;
                with_fewest = record->cases[i].tenants[t].name;
            }
            if (service_is_overloaded(left, all) && left / all > overload) {
                overload = left / all;
                overloaded = &record->cases[i];
                with_overload = overloaded->tenants[t].name;
            }
            error = fmax(error, s->head_start);
            if (!isnan(s->steady))
                lag = fmax(lag, 1 / s->steady_factor - 1);
        }
    }
    if (fewest < FEWEST_FOR_P99)
        FINDINGS_ADD(out, WARNING_FEW_REQUESTS, .tenant = with_fewest,
                     .count = (size_t)round(fmax(fewest, 0)));
    if (overloaded && !record->sizings.target)
        FINDINGS_ADD(out, WARNING_OVERLOADED, record, overloaded, with_overload,
                     .fraction.found = overload);
    if (error > 0.05)
        FINDINGS_ADD(out, error > 1 ? WARNING_FEW_PERIODS : WARNING_HEAD_START,
                     .fraction.found = error);
    if (lag > 0.05)
        FINDINGS_ADD(out, WARNING_SHORT_TRIALS, .fraction.found = lag);
}

static void warn_of_precision(const struct analysis *a, struct findings *out)
{
    const struct record *record = a->record;
    double wanted = record->start_count ? record->starts[record->start_count - 1].precision : 0;
    size_t first = out->count;

    for (size_t i = 0; wanted > 0 && i < record->case_count; i++) {
        for (size_t t = 0; t < record->cases[i].tenant_count; t++) {
            const struct interval *mean = &a->cases[i].tenants[t].mean;
            double reached = mean->high / mean->value - 1;

            if (record_tenant_is_timed(&record->cases[i].tenants[t]) && isfinite(reached) &&
                reached > wanted * 1.001)
                FINDINGS_ADD(out, WARNING_IMPRECISE, record, &record->cases[i],
                             record->cases[i].tenants[t].name, .fraction = {reached, wanted});
        }
    }
    keep_few(out, first, WARNING_MORE_IMPRECISE);
}

void warnings_of_changes(const struct record *record, const struct inquiries *inquiries,
                         double margin, struct findings *out)
{
    size_t first = out->count;

    FOR_EACH (at, inquiries->items, inquiries->count) {
        FOR_EACH (e, (*at)->estimates, (*at)->count) {
            double size = fabs(e->shift.later - e->shift.earlier),
                   level = e->interval.logs ? fmin(e->shift.earlier, e->shift.later)
                                            : fabs(series_spread(e->own.series).mean);

            if (e->shift.at && size > margin * level)
                FINDINGS_ADD(out, WARNING_CHANGED, record, e->c, .answer = {e, .inquiry = *at});
        }
    }
    keep_few(out, first, WARNING_MORE_CHANGED);
}

static void warn_of_host(const struct record *record, struct findings *out)
{
    double cpus = number_or_nan(record_fact(record, "cpus"));
    size_t loaded = 0, robbed = 0, redone = 0;

    FOR_EACH (trial, record->trials, record->trial_count) {
        redone += trial->is_redone;
        loaded += !trial->is_redone && trial->foreign_cpus > fmax(0.1, 0.03 * cpus);
        robbed += !trial->is_redone && trial->steal_cpus > 0.03 * cpus;
    }
    if (redone)
        FINDINGS_ADD(out, WARNING_REDONE, .record = record,
                     .trials = {redone, .of = record->trial_count});
    if (loaded)
        FINDINGS_ADD(out, WARNING_FOREIGN_LOAD, .record = record,
                     .trials = {loaded, .of = record->trial_count});
    if (robbed)
        FINDINGS_ADD(out, WARNING_STEAL, .record = record,
                     .trials = {robbed, .of = record->trial_count});
    if (record->torn)
        FINDINGS_ADD(out, WARNING_TORN, .record = record);
}

void warnings_of_trials(const struct record *record, struct findings *out)
{
    warn_of_bad_trials(record, out);
    warn_of_events(record, out);
    warn_of_host(record, out);
}

void warnings_collect(struct analysis *a)
{
    const struct record *record = a->record;

    if (record_trials_wanted(record) > record->trial_count)
        FINDINGS_ADD(&a->warnings, WARNING_UNFINISHED,
                     .trials = {record->trial_count, .of = record_trials_wanted(record)});
    warn_of_bad_trials(record, &a->warnings);
    warnings_of_changes(record, &a->inquiries, record->question.margin, &a->warnings);
    warn_of_events(record, &a->warnings);
    warn_of_weight_mode(a, &a->warnings);
    warn_of_method(a, &a->warnings);
    warn_of_gaps(a, &a->warnings);
    warn_of_precision(a, &a->warnings);
    warn_of_host(record, &a->warnings);
}
