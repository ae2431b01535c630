/* What limits a conclusion, found in the same way for a ranking, a claim, a gate, a size and a
 * history. */
#include "internal.h"

#include <math.h>

const char *const basis_names[] = {"measured", "steady", "turns"};

bool row_has_backlog(const struct record *record, const struct row *row)
{
    return row_value(row, record_known(record, KNOWN_BACKLOG)) > 0 ||
           service_is_overloaded(row_value(row, record_known(record, KNOWN_UNFINISHED)),
                                 row_value(row, record_known(record, KNOWN_REQUESTS)));
}

/* A backlog bends latencies, and hides errors to come. Counters and rates stay true. */
static bool backlog_bends(const struct record *record, size_t metric)
{
    if (metric < METRIC_FIXED || metric == NOT_FOUND)
        return false;
    struct metric_descriptor d = metric_of(record, metric);
    return metric == record_known(record, KNOWN_ERRORS) || (d.is_speed && d.better == BETTER_LOWER);
}

enum obstacle trial_obstacle(const struct record *record, const struct trial_record *trial,
                             const struct source *source)
{
    static const enum obstacle of_status[STATUS_COUNT] = {OBSTACLE_NONE, OBSTACLE_FAILED,
                                                          OBSTACLE_TIMED_OUT, OBSTACLE_INVALID};
    const struct record_case *c = &record->cases[trial->case_index];
    size_t load = c->roles[ROLE_LOAD], errors = record_known(record, KNOWN_ERRORS),
           unfinished = record_known(record, KNOWN_UNFINISHED);
    bool is_server = load != NOT_FOUND && source->tenant == c->roles[ROLE_LIMITED];

    if (trial->fault)
        return of_status[trial->fault->status];
    if (source->tenant >= c->tenant_count)
        return OBSTACLE_NONE;
    const struct row *row = &trial->rows[is_server ? load : source->tenant];
    if (row_value(row, errors) > 0 && source->metric != errors && !source->allows_errors)
        return OBSTACLE_ERRORS;
    if (row_has_backlog(record, row))
        return backlog_bends(record, source->metric) ? OBSTACLE_BACKLOG : OBSTACLE_NONE;
    /* wrk leaves those out of its latencies. */
    if (row_value(row, record_known(record, KNOWN_TIMEOUTS)) > 0 && source->metric != errors &&
        backlog_bends(record, source->metric))
        return OBSTACLE_UNANSWERED;
    /* A load that counts errors waits for its last answers, so what it left may never come. */
    if (row - trial->rows == (ptrdiff_t)load && row_value(row, unfinished) > 0 &&
        !isnan(row_value(row, errors)) && source->metric != unfinished)
        return OBSTACLE_UNANSWERED;
    return OBSTACLE_NONE;
}

/* Once requests time out, the queue stops growing, and only the server's counters tell why. */
static bool is_overloaded(const struct record *record, const struct trial_record *trial,
                          size_t tenant, enum obstacle obstacle)
{
    if (obstacle != OBSTACLE_ERRORS && obstacle != OBSTACLE_UNANSWERED)
        return obstacle == OBSTACLE_BACKLOG;
    const double *server =
        trial->rows[record_worker(&record->cases[trial->case_index], tenant)].values;

    return row_has_backlog(record, &trial->rows[tenant]) ||
           fmax(server[METRIC_WAIT_S], server[METRIC_THROTTLED_S]) > server[METRIC_REAL_S] / 2;
}

void evidence_add(struct evidence *sum, const struct evidence *more)
{
    sum->overloaded += more->overloaded;
    sum->trials += more->trials;
    for (size_t i = 0; i < COUNT(sum->with); i++)
        sum->with[i] += more->with[i];
}

enum obstacle evidence_flaw(const struct evidence *evidence)
{
    for (enum obstacle flaw = OBSTACLE_FAILED; obstacle_is_flaw(flaw); flaw++)
        if (evidence->with[flaw])
            return flaw;
    return OBSTACLE_NONE;
}

void readings_absorb(struct readings *whole, const struct readings *part)
{
    whole->series.step = fmax(whole->series.step, part->series.step);
    whole->series.exposure = fmax(whole->series.exposure, part->series.exposure);
    whole->series.open_above |= part->series.open_above;
    whole->series.open_below |= part->series.open_below;
    whole->may_be_higher |= part->may_be_higher;
    whole->may_be_lower |= part->may_be_lower;
    evidence_add(&whole->evidence, &part->evidence);
}

struct readings readings_of(struct pool *pool, const struct record *record, struct source source)
{
    const struct record_case *c = &record->cases[source.case_index];
    struct readings r = {
        .series = metric_series(pool, record, source.case_index, source.tenant, source.metric)};
    double *values = (double *)r.series.values;

    FOR_EACH (at, c->trials, c->trial_count) {
        const struct trial_record *trial = &record->trials[*at];

        enum obstacle obstacle = trial_obstacle(record, trial, &source);

        if (trial->round < source.first_round || trial->round > (source.last_round ?: INT64_MAX) ||
            (source.skips_flaws && obstacle_is_flaw(obstacle))) {
            values[trial->slot] = NAN;
            continue;
        }
        r.evidence.trials++;
        r.evidence.with[obstacle]++;
        r.evidence.overloaded += is_overloaded(record, trial, source.tenant, obstacle);
        /* Fixed work takes less time for a head start, and a fixed time holds more work. */
        if (source.basis == BASIS_STEADY && !isnan(values[trial->slot]))
            values[trial->slot] *= pow(row_steady_factor(&trial->rows[source.tenant]),
                                       source.metric == METRIC_REAL_S ? 1 : -1);
    }
    if (evidence_flaw(&r.evidence)) {
        enum better better =
            source.metric == NOT_FOUND ? BETTER_LOWER : metric_of(record, source.metric).better;

        r.may_be_lower = better != BETTER_LOWER;
        r.may_be_higher = better != BETTER_HIGHER;
    }
    if (!r.evidence.with[OBSTACLE_TIMED_OUT])
        r.series.open_above = r.series.open_below = false;
    return r;
}
