/* The regression gate. */
#include "internal.h"

/* The new side's word counts last. */
static enum better direction_of(const struct compare_request *request, const char *metric)
{
    SCRATCH_POOL(pool);
    struct metric_descriptors stated = request->old.records->question.descriptors;
    const struct metric_descriptors *later = &request->new.records->question.descriptors;

    FOR_EACH (d, later->items, later->count)
        metric_state(&pool, &stated, *d);
    return metric_describe(&stated, metric).better;
}

static struct finding why_missing(const struct record *record, const struct compared *cell)
{
    SCRATCH_POOL(pool);
    const struct record_case *c = side_find_case(record, cell);
    struct finding why = {.record = record, .metric = cell->metric};

    if (!c || c->skipped)
        return (struct finding){.kind = c ? NOTE_NOT_POSSIBLE : NOTE_NOT_RUN,
                                .record = record,
                                .quote = c ? c->skipped : NULL};
    why.total = c->trial_count;
    FOR_EACH (at, c->trials, c->trial_count) {
        const struct row *failed = record->trials[*at].fault;
        if (failed && failed->status != STATUS_INVALID && why.count++ == 0)
            why.quote = failed->note ?: status_names[failed->status];
    }
    if (why.count)
        why.kind = NOTE_FAILED;
    else if (series_spread(side_find_series(&pool, record, cell, cell->metric)).count == 0)
        why.kind = NOTE_NO_METRIC;
    return why;
}

static void judge_cell(const struct compare_request *request, size_t cells, struct compared *cell,
                       bool *is_suspect)
{
    SCRATCH_POOL(pool);
    bool between_hosts = request->old.count > 1 || request->new.count > 1;

    cell->better = direction_of(request, cell->metric);
    struct series before = side_sample_of(&pool, request->old, cell, between_hosts),
                  after = side_sample_of(&pool, request->new, cell, between_hosts);
    struct looks looks = record_looks(request->new.records, cells);
    if (!between_hosts && record_last_start(request->new.records)->against)
        compare_in_looks(before, after, request->margin, &looks, cell);
    else
        compare_series(before, after, request->margin, cells, between_hosts, cell);
    if (!between_hosts) {
        cell->old = side_median(request->old.records, cell);
        cell->new = side_median(request->new.records, cell);
    }
    FOR_EACH (new, request->new.records, request->new.count) {
        struct finding why = why_missing(new, cell);
        if (why.kind) {
            cell->change = CHANGE_MISSING;
            cell->is_ruled_out = false;
            cell->note = why;
            cell->ratio = INTERVAL_UNKNOWN;
            return;
        }
    }
    if (between_hosts)
        change_look_for_outliers(request, cells, cell, is_suspect);
}

static bool has_old_value(const struct compare_request *request, const struct compared *cell)
{
    SCRATCH_POOL(pool);

    FOR_EACH (record, request->old.records, request->old.count) {
        const struct record_case *c = side_find_case(record, cell);
        if (!c || series_spread(side_find_series(&pool, record, cell, cell->metric)).count == 0)
            continue;
        FOR_EACH (at, c->trials, c->trial_count)
            if (!record->trials[*at].fault)
                return true;
    }
    return false;
}

static bool list_cells(struct pool *pool, const struct compare_request *request,
                       struct comparison *comparison, struct error *err)
{
    const char *path = request->old.records->path;
    size_t metric = 0, listed = 0, good = 0;

    comparison->cells = side_list_cells(pool, request->old, request->metric, &listed);
    if (request->metric && !text_equal(request->metric, METRIC_SLOWDOWN) &&
        !metric_find(request->old.records, request->metric, &metric, err))
        return false;
    /* A metric that was asked for need not apply to every case. */
    FOR_EACH (cell, comparison->cells, listed) {
        bool has_value = has_old_value(request, cell);
        good += has_value;
        if (!request->metric || has_value)
            comparison->cells[comparison->count++] = *cell;
    }
    if (comparison->count == 0)
        return error_input(err, "%s has no trial%s%s to compare with", path,
                           request->metric ? " with " : "", request->metric ?: "");
    if (comparison->count < listed)
        FINDINGS_ADD(&comparison->warnings, WARNING_NOT_GATED, .count = listed - comparison->count,
                     .total = listed, .metric = request->metric);
    if (good)
        return true;
    error_input(err, "no trial of %s finished without a fault, so there is nothing to compare with",
                path);
    return error_hint(err, "see why with `cgbench report %s`, and measure the old side again",
                      path);
}

bool compare_sides(struct pool *pool, const struct compare_request *request,
                   struct comparison *comparison, struct error *err)
{
    bool between_hosts = request->old.count > 1 || request->new.count > 1,
         *is_suspect = NEW(pool, bool, request->new.count);

    *comparison = (struct comparison){
        .passes = true, .unit = between_hosts ? "results" : "rounds", .warnings.pool = pool};
    if (!list_cells(pool, request, comparison, err))
        return false;
    comparison->confidence = 1 - ALPHA / (double)comparison->count;
    FOR_EACH (cell, comparison->cells, comparison->count) {
        judge_cell(request, comparison->count, cell, is_suspect);
        bool is_open = cell->change == CHANGE_INCONCLUSIVE && !cell->is_ruled_out;
        comparison->open += is_open;
        cell->fails = cell->change == CHANGE_REGRESSED || cell->change == CHANGE_MISSING ||
                      (is_open && request->is_strict);
        comparison->passes = comparison->passes && !cell->fails;
        comparison->tally[cell->change]++;
    }
    caveats_list(pool, request, comparison);
    for (size_t h = 0; h < request->new.count; h++)
        if (is_suspect[h])
            FINDINGS_ADD(&comparison->warnings, WARNING_BAD_HOST,
                         .record = &request->new.records[h]);
    if (comparison->open == comparison->count)
        FINDINGS_ADD(&comparison->warnings,
                     request->is_strict ? WARNING_NOTHING_DECIDED : WARNING_NOTHING_DECIDED_LAX,
                     .quote = between_hosts ? "results" : "--runs");
    return true;
}
