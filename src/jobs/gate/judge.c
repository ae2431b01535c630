/* Judges each case of a gate. */
#include "internal.h"

#include <math.h>
#include <string.h>

struct gate {
    struct pool *pool;
    const struct compare_request *request;
    struct comparison *comparison;
    const char *old_path;
};

static struct estimate judged(const struct gate *g, const struct subject *subject,
                              enum design design, struct readings new, struct readings old,
                              double looks)
{
    const struct compare_request *request = g->request;
    struct confidence confidence = g->comparison->confidence;
    struct bounds bounds = regression_bounds(request->margin);
    struct estimate e = {design,
                         subject->c,
                         NULL,
                         g->old_path,
                         subject->tenant,
                         subject->metric,
                         subject_better(subject, request->old.records, request->new.records),
                         .own = new,
                         .other = old};

    confidence.alpha /= looks;
    estimate_make(&e, confidence);
    estimate_judge(&e, bounds);
    if (e.obstacle && confidence.is_sequential && confidence.time_up) {
        confidence.is_last_look = true;
        estimate_make(&e, confidence);
        estimate_judge(&e, bounds);
    }
    return e;
}

static struct estimate judged_sides(const struct gate *g, const struct subject *subject)
{
    enum design design = g->comparison->design;

    return judged(g, subject, design, side_read(g->pool, g->request->new, subject, design),
                  baseline_read(g->pool, g->request->old, subject, design), 1);
}

/* A second estimate, which shows a regression where the first does not. */
static void regress_by(struct compared *cell, struct estimate e, const char *note)
{
    struct inquiry *inquiry = &cell->inquiry;

    inquiry->estimates[inquiry->count] = e;
    inquiry->answer = &inquiry->estimates[inquiry->count++];
    cell->regression = REGRESSION_SHOWN;
    cell->note = note;
}

static const char *size_text(const struct gate *g, const struct estimate *e)
{
    return interval_text(g->pool, &e->interval) ?: "-";
}

/* NULL if it is not. */
static const char *why_missing(struct pool *pool, const struct record *record,
                               const struct subject *subject)
{
    SCRATCH_POOL(scratch);
    const struct record_case *c = subject_case(subject, record);
    const char *note = NULL;
    size_t failures = 0;

    if (!c || c->skipped)
        return text_join(pool, text_format(pool, "%s did not run it", record->path), ": ",
                         c ? c->skipped : NULL);
    FOR_EACH (at, c->trials, c->trial_count) {
        const struct row *failed = record->trials[*at].fault;

        if (failed && failed->status != STATUS_INVALID && failures++ == 0)
            note = failed->note ?: status_names[failed->status];
    }
    if (failures)
        return text_format(pool, "%zu of %zu trials failed in %s: %s", failures, c->trial_count,
                           record->path, note);
    if (series_spread(subject_read(&scratch, subject, record).series).count == 0)
        return text_format(pool, "%s has no %s for it", record->path, subject->metric);
    return NULL;
}

/* Errors that rise are a regression whatever the metric did. Errors where the old side had none
 * are as bad as failed trials. */
static void judge_errors(const struct gate *g, struct compared *cell)
{
    const struct estimate *e = cell->inquiry.estimates;
    struct subject subject = {cell->subject.c, cell->subject.tenant, known_names[KNOWN_ERRORS]};
    struct estimate errors = judged_sides(g, &subject);

    if (errors.effect == EFFECT_WORSE) {
        regress_by(cell, errors,
                   text_format(g->pool, "errors rose by %s a trial", size_text(g, &errors)));
    } else if (amount_or_zero(series_spread(errors.other.series).max) == 0 &&
               !e->other.evidence.with[OBSTACLE_ERRORS]) {
        cell->regression = REGRESSION_MISSING;
        cell->note = text_format(g->pool, "%zu of %zu trials reported errors, and none did before",
                                 e->own.evidence.with[OBSTACLE_ERRORS], e->own.evidence.trials);
    }
}

/* A figure that was chosen in place of the time must not hide that the time grew. */
static void judge_time(const struct gate *g, struct compared *cell)
{
    struct subject subject = {cell->subject.c, cell->subject.tenant, metric_names[METRIC_REAL_S]};
    struct estimate time = judged_sides(g, &subject);

    if (time.effect == EFFECT_WORSE && time.better == BETTER_LOWER)
        regress_by(cell, time,
                   text_format(g->pool, "it took %s times as long", size_text(g, &time)));
}

static bool stands_in_for_time(const struct compare_request *request, const struct subject *subject)
{
    return !request->metric && !request->old.records->question.metric &&
           !text_has_word("real_s p99_ms rps", subject->metric, " ");
}

/* One bad host widens the interval across hosts, and so hides itself. So the worst is held against
 * what the old results predict, by themselves and with the other new ones. */
static void judge_worst_host(const struct gate *g, struct compared *cell)
{
    const struct estimate *all = cell->inquiry.estimates;
    struct series old = all->other.series, new = all->own.series;
    struct readings lone = all->own, rest[] = {all->other, all->other};
    double *values = NEW(g->pool, double, old.count + new.count),
           worst = all->better == BETTER_HIGHER ? series_spread(new).min : series_spread(new).max;
    size_t host = 0;

    while (host + 1 < new.count &&new.values[host] != worst)
        host++;
    memcpy(mempcpy(values, old.values, old.count * sizeof(double)), new.values,
           new.count * sizeof(double));
    values[old.count + host] = NAN;
    rest[1].series.values = values;
    rest[1].series.count += new.count;
    lone.series.values += host;
    lone.series.count = 1;
    for (size_t i = 0; i < COUNT(rest) && cell->regression != REGRESSION_SHOWN; i++) {
        struct estimate e =
            judged(g, &cell->subject, DESIGN_HOSTS, lone, rest[i], 2 * (double)new.count);
        if (e.effect == EFFECT_WORSE)
            regress_by(
                cell, e,
                text_format(g->pool,
                            "%s by itself regresses, by %s: beyond the spread of the other results",
                            g->request->new.records[host].path, size_text(g, &e)));
    }
}

static bool regresses_against_each(const struct gate *g, const struct subject *subject,
                                   const struct record *new)
{
    SCRATCH_POOL(pool);
    struct readings own = subject_read(&pool, subject, new);

    FOR_EACH (old, g->request->old.records, g->request->old.count)
        if (judged(g, subject, DESIGN_RUNS, own, subject_read(&pool, subject, old), 1).effect !=
            EFFECT_WORSE)
            return false;
    return true;
}

static void judge_hosts(const struct gate *g, struct compared *cell)
{
    if (g->request->new.count > 1 && cell->regression != REGRESSION_SHOWN)
        judge_worst_host(g, cell);
    for (size_t h = 0; h < g->request->new.count && cell->regression != REGRESSION_SHOWN; h++) {
        if (regresses_against_each(g, &cell->subject, &g->request->new.records[h])) {
            cell->regression = REGRESSION_OPEN;
            g->comparison->is_suspect[h] = true;
        }
    }
}

/* A metric that can be zero is judged by its difference, and shown against the old mean. */
static struct interval as_ratio(const struct estimate *e)
{
    struct interval i = e->interval;
    double mean = fabs(series_spread(e->other.series).mean), base = mean > 0 ? mean : NAN;

    if (i.logs)
        return i;
    return (struct interval){1 + i.value / base, 1 + i.low / base, 1 + i.high / base,
                             .logs = false};
}

static const char *note_of(const struct gate *g, const struct estimate *e)
{
    if (e->obstacle)
        return series_spread(e->other.series).count ? obstacle_text(g->pool, e, NAN)
                                                    : "the old side has no value";
    if (!e->interval.logs)
        return text_format(g->pool, "by difference: %s", size_text(g, e));
    return e->effect == EFFECT_UNDECIDED ? "a regression is ruled out" : NULL;
}

static void judge_cell(const struct gate *g, struct compared *cell)
{
    const struct compare_request *request = g->request;
    struct estimate *e = NEW(g->pool, struct estimate, 2);
    bool is_of_hosts = g->comparison->design == DESIGN_HOSTS;

    *e = judged_sides(g, &cell->subject);
    cell->inquiry = (struct inquiry){INQUIRY_GATE, true, .estimates = e, .count = 1, .answer = e};
    cell->old = is_of_hosts ? series_spread(e->other.series).median
                            : subject_median(&cell->subject, request->old.records);
    cell->new = is_of_hosts ? series_spread(e->own.series).median
                            : subject_median(&cell->subject, request->new.records);
    FOR_EACH (new, request->new.records, request->new.count) {
        cell->note = why_missing(g->pool, new, &cell->subject);
        if (cell->note) {
            cell->regression = REGRESSION_MISSING;
            cell->ratio = e->interval = INTERVAL_UNKNOWN;
            e->effect = EFFECT_UNDECIDED;
            return;
        }
    }
    cell->ratio = as_ratio(e);
    cell->regression = regression_of(e);
    cell->note = note_of(g, e);
    if (e->own.evidence.with[OBSTACLE_ERRORS] && cell->regression != REGRESSION_SHOWN)
        judge_errors(g, cell);
    if (cell->regression == REGRESSION_MISSING)
        return;
    if (cell->regression != REGRESSION_SHOWN && stands_in_for_time(request, &cell->subject))
        judge_time(g, cell);
    if (is_of_hosts)
        judge_hosts(g, cell);
}

static bool has_old_value(const struct compare_request *request, const struct subject *subject)
{
    FOR_EACH (record, request->old.records, request->old.count) {
        SCRATCH_POOL(pool);
        struct readings r = subject_read(&pool, subject, record);

        if (series_spread(r.series).count > 0 && r.evidence.with[OBSTACLE_TIMED_OUT] +
                                                         r.evidence.with[OBSTACLE_FAILED] +
                                                         r.evidence.with[OBSTACLE_INVALID] <
                                                     r.evidence.trials)
            return true;
    }
    return false;
}

static bool check_direction(const struct compare_request *request, const struct subject *subject,
                            struct error *err)
{
    if (subject_better(subject, request->old.records, request->new.records))
        return true;
    error_input(err, "the name %s does not tell which way is better, so there is no verdict",
                subject->metric);
    return error_hint(err, "add --metric %s --better higher, or lower; or judge by --metric real_s",
                      subject->metric);
}

static bool list_cells(struct pool *pool, const struct compare_request *request,
                       struct comparison *comparison, struct error *err)
{
    const char *path = request->old.records->path;
    size_t listed = 0, good = 0;
    const struct subject *subjects =
        side_list_subjects(pool, request->old, request->new, request->metric, &listed);

    if (!text_equal(request->metric, METRIC_SLOWDOWN) &&
        !side_check_metric(request->old, request->metric, err))
        return false;
    comparison->cells = NEW(pool, struct compared, listed);
    /* A metric that was asked for need not apply to every case. */
    FOR_EACH (subject, subjects, listed) {
        bool has_value = has_old_value(request, subject);
        if (has_value && !check_direction(request, subject, err))
            return false;
        good += has_value;
        if (!request->metric || has_value)
            comparison->cells[comparison->count++].subject = *subject;
    }
    if (comparison->count == 0)
        return error_input(err, "%s has no trial%s%s to compare with", path,
                           request->metric ? " with " : "", request->metric ?: "");
    comparison->left_out = listed - comparison->count;
    if (good)
        return true;
    error_input(err, "no trial of %s finished without a fault, so there is nothing to compare with",
                path);
    return error_hint(err, "see why with `cgbench report %s`, and measure the old side again",
                      path);
}

/* The number of CPUs that a case gets does not drift with the host. */
static const struct estimate *judge_cpus(const struct gate *g, const struct subject *subject)
{
    const struct record_case *c = subject->c;
    struct subject worker = {
        c, c->tenants[record_worker(c, record_find_tenant(c, subject->tenant))].name,
        metric_names[METRIC_CPUS_USED]};
    struct estimate *cpus = NEW(g->pool, struct estimate, 1);

    *cpus = judged_sides(g, &worker);
    return cpus;
}

static void count_cell(const struct gate *g, struct compared *cell)
{
    struct comparison *c = g->comparison;
    size_t index = name_index_find(&g->request->new.records->case_index, cell->subject.c->name);

    cell->status = regression_status(cell->regression, g->request->fail_on);
    c->tally.of[cell->regression]++;
    if (cell->regression == REGRESSION_OPEN) {
        cell->cpus = judge_cpus(g, &cell->subject);
        c->span_needed_s = fmax(c->span_needed_s, cell->inquiry.estimates->span_needed_s);
    }
    if (cell->regression != REGRESSION_SHOWN)
        inquiry_note_open(&cell->inquiry, cell->inquiry.estimates);
    else if (estimate_is_larger(cell->inquiry.answer, c->worst ? c->worst->inquiry.answer : NULL))
        c->worst = cell;
    if (index != NOT_FOUND)
        inquiry_add_case(g->pool, &cell->inquiry, index);
    *PUSH(g->pool, c->inquiries.items, c->inquiries.count) = &cell->inquiry;
}

static const struct estimate *find_riskiest(const struct comparison *c)
{
    const struct estimate *riskiest = NULL;

    FOR_EACH (cell, c->cells, c->count) {
        const struct estimate *e = cell->inquiry.estimates;

        if (cell->regression == REGRESSION_RULED_OUT)
            continue;
        if (cell->regression != REGRESSION_OPEN || !e->obstacle || isnan(e->loss) ||
            !e->interval.logs)
            return NULL;
        if (!riskiest || e->loss > riskiest->loss)
            riskiest = e;
    }
    return riskiest;
}

bool compare_sides(struct pool *pool, const struct compare_request *request, struct comparison *c,
                   struct error *err)
{
    struct gate g = {pool, request, c, request->old.records->path};
    bool is_of_hosts = request->old.count > 1 || request->new.count > 1;

    *c = (struct comparison){*request, .span_needed_s = NAN,
                             .design = is_of_hosts ? DESIGN_HOSTS : DESIGN_RUNS,
                             .is_suspect = NEW(pool, bool, request->new.count)};
    if (!list_cells(pool, request, c, err))
        return false;
    if (request->old.count > 1)
        g.old_path = text_format(pool, "%s and %zu more", g.old_path, request->old.count - 1);
    c->confidence = record_confidence(request->new.records, c->count);
    c->confidence.is_sequential = c->confidence.is_sequential && !is_of_hosts;
    FOR_EACH (cell, c->cells, c->count) {
        judge_cell(&g, cell);
        count_cell(&g, cell);
    }
    c->riskiest = find_riskiest(c);
    c->status = regression_status(regression_overall(&c->tally), request->fail_on);
    return true;
}
