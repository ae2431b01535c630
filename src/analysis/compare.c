/* The regression gate. */
#include "internal.h"

const char *const change_names[CHANGE_COUNT] = {"same", "regressed", "improved", "inconclusive",
                                                "missing"};

struct gate {
    struct pool *pool;
    const struct compare_request *request;
    struct comparison *comparison;
    const char *old_path;
    bool *is_suspect; /* by new record */
};

static struct estimate judged(const struct gate *g, const struct subject *subject,
                              enum design design, struct readings new, struct readings old,
                              double looks)
{
    const struct compare_request *request = g->request;
    struct confidence confidence = g->comparison->confidence;
    struct bounds bounds = {request->margin, request->margin, .is_one_sided = true};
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
static void regress_by(struct compared *cell, struct estimate e, struct finding note)
{
    struct inquiry *inquiry = &cell->inquiry;

    inquiry->estimates[inquiry->count] = e;
    inquiry->answer = &inquiry->estimates[inquiry->count++];
    cell->change = CHANGE_REGRESSED;
    cell->note = note;
    cell->note.answer.estimate = inquiry->answer;
}

static struct finding why_missing(const struct record *record, const struct subject *subject)
{
    SCRATCH_POOL(pool);
    const struct record_case *c = subject_case(subject, record);
    struct finding why = {.record = record, .metric = subject->metric};

    if (!c || c->skipped)
        return (struct finding){.kind = c ? NOTE_NOT_POSSIBLE : NOTE_NOT_RUN,
                                .record = record,
                                .quote.text = c ? c->skipped : NULL};
    why.trials.of = c->trial_count;
    FOR_EACH (at, c->trials, c->trial_count) {
        const struct row *failed = record->trials[*at].fault;
        if (failed && failed->status != STATUS_INVALID && why.trials.count++ == 0)
            why.trials.note = failed->note ?: status_names[failed->status];
    }
    if (why.trials.count)
        why.kind = NOTE_FAILED;
    else if (series_spread(subject_read(&pool, subject, record).series).count == 0)
        why.kind = NOTE_NO_METRIC;
    return why;
}

/* Errors that rise are a regression whatever the metric did. Errors where the old side had none
 * are as bad as failed trials. */
static void judge_errors(const struct gate *g, struct compared *cell)
{
    const struct estimate *e = cell->inquiry.estimates;
    struct subject subject = {cell->subject.c, cell->subject.tenant, known_names[KNOWN_ERRORS]};
    struct estimate errors = judged_sides(g, &subject);

    if (errors.effect == EFFECT_WORSE) {
        regress_by(cell, errors, (struct finding){.kind = NOTE_MORE_ERRORS});
    } else if (fmax(series_spread(errors.other.series).max, 0) == 0 &&
               !e->other.evidence.with[OBSTACLE_ERRORS]) {
        cell->change = CHANGE_MISSING;
        cell->note = (struct finding){.kind = NOTE_NEW_ERRORS,
                                      .trials.count = e->own.evidence.with[OBSTACLE_ERRORS],
                                      .trials.of = e->own.evidence.trials};
    }
}

/* A figure that was chosen in place of the time must not hide that the time grew. */
static void judge_time(const struct gate *g, struct compared *cell)
{
    struct subject subject = {cell->subject.c, cell->subject.tenant, metric_names[METRIC_REAL_S]};
    struct estimate time = judged_sides(g, &subject);

    if (time.effect == EFFECT_WORSE && time.better == BETTER_LOWER)
        regress_by(cell, time, (struct finding){.kind = NOTE_LONGER});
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
    for (size_t i = 0; i < COUNT(rest) && cell->change != CHANGE_REGRESSED; i++) {
        struct estimate e =
            judged(g, &cell->subject, DESIGN_HOSTS, lone, rest[i], 2 * (double)new.count);
        if (e.effect == EFFECT_WORSE)
            regress_by(
                cell, e,
                (struct finding){.kind = NOTE_OUTLIER, .record = &g->request->new.records[host]});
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
    if (g->request->new.count > 1 && cell->change != CHANGE_REGRESSED)
        judge_worst_host(g, cell);
    for (size_t h = 0; h < g->request->new.count && cell->change != CHANGE_REGRESSED; h++) {
        if (regresses_against_each(g, &cell->subject, &g->request->new.records[h])) {
            cell->change = CHANGE_INCONCLUSIVE;
            cell->is_ruled_out = false;
            g->is_suspect[h] = true;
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

static void judge_cell(const struct gate *g, struct compared *cell)
{
    static const enum change changes[] = {CHANGE_INCONCLUSIVE, CHANGE_IMPROVED, CHANGE_REGRESSED,
                                          CHANGE_SAME};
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
        cell->note = why_missing(new, &cell->subject);
        if (cell->note.kind) {
            cell->change = CHANGE_MISSING;
            cell->ratio = e->interval = INTERVAL_UNKNOWN;
            e->effect = EFFECT_UNDECIDED;
            return;
        }
    }
    cell->ratio = as_ratio(e);
    cell->change = changes[e->effect];
    cell->is_ruled_out = e->is_no_worse;
    cell->note = (struct finding){.answer = {e, .more_s = NAN}};
    if (e->obstacle)
        cell->note.kind = series_spread(e->other.series).count ? NOTE_OPEN : NOTE_NO_OLD_VALUE;
    else if (!e->interval.logs)
        cell->note.kind = NOTE_BY_DIFFERENCE;
    else if (e->effect == EFFECT_UNDECIDED)
        cell->note.kind = NOTE_RULED_OUT;
    if (e->own.evidence.with[OBSTACLE_ERRORS] && cell->change != CHANGE_REGRESSED)
        judge_errors(g, cell);
    if (cell->change != CHANGE_REGRESSED && cell->change != CHANGE_MISSING &&
        stands_in_for_time(request, &cell->subject))
        judge_time(g, cell);
    if (is_of_hosts && cell->change != CHANGE_MISSING)
        judge_hosts(g, cell);
    cell->is_ruled_out = cell->is_ruled_out && cell->change != CHANGE_REGRESSED;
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

bool side_check_metric(struct side side, const char *metric, struct error *err)
{
    size_t index = 0;

    FOR_EACH (record, side.records, side.count)
        if (!metric || metric_find(record, metric, &index, err))
            return true;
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
    if (comparison->count < listed)
        FINDINGS_ADD(&comparison->warnings, WARNING_NOT_GATED, .metric = request->metric,
                     .count = listed - comparison->count);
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
    static const enum gate_status if_open[FAIL_ON_COUNT] = {GATE_UNDECIDED, GATE_PASSED,
                                                            GATE_FAILED};
    struct comparison *c = g->comparison;
    size_t index = name_index_find(&g->request->new.records->case_index, cell->subject.c->name);

    cell->is_open = cell->change == CHANGE_INCONCLUSIVE && !cell->is_ruled_out;
    if (cell->change == CHANGE_REGRESSED || cell->change == CHANGE_MISSING)
        cell->status = GATE_FAILED;
    if (cell->is_open) {
        cell->status = if_open[g->request->fail_on];
        cell->cpus = judge_cpus(g, &cell->subject);
        c->span_needed_s = fmax(c->span_needed_s, cell->inquiry.estimates->span_needed_s);
        c->open++;
    }
    c->status = MAX(c->status, cell->status);
    c->tally[cell->change]++;
    if (cell->change == CHANGE_REGRESSED &&
        estimate_is_larger(cell->inquiry.answer, c->worst ? c->worst->inquiry.answer : NULL))
        c->worst = cell;
    if (cell->change != CHANGE_REGRESSED)
        inquiry_note_open(&cell->inquiry, cell->inquiry.estimates);
    if (index != NOT_FOUND)
        inquiry_add_case(g->pool, &cell->inquiry, index);
    *PUSH(g->pool, c->inquiries.items, c->inquiries.count) = &cell->inquiry;
}

static const struct estimate *find_riskiest(const struct comparison *c)
{
    const struct estimate *riskiest = NULL;

    FOR_EACH (cell, c->cells, c->count) {
        const struct estimate *e = cell->inquiry.estimates;

        if (cell->is_ruled_out)
            continue;
        if (cell->change != CHANGE_INCONCLUSIVE || !e->obstacle || isnan(e->loss) ||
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
    struct gate g = {pool, request, c, request->old.records->path,
                     NEW(pool, bool, request->new.count)};
    bool is_of_hosts = request->old.count > 1 || request->new.count > 1;

    *c = (struct comparison){*request, .span_needed_s = NAN,
                             .design = is_of_hosts ? DESIGN_HOSTS : DESIGN_RUNS,
                             .warnings.pool = pool};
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
    caveats_list(pool, request, c);
    for (size_t h = 0; h < request->new.count; h++)
        if (g.is_suspect[h])
            FINDINGS_ADD(&c->warnings, WARNING_BAD_HOST, .record = &request->new.records[h]);
    if (c->open == c->count && c->status == GATE_PASSED)
        FINDINGS_ADD(&c->warnings, WARNING_NOTHING_DECIDED);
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
