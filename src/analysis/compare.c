/* The regression gate. */
#include "internal.h"

const char *const change_names[CHANGE_COUNT] = {"same", "regressed", "improved", "inconclusive",
                                                "missing"};

/* The least count a side at which an interval with today's centre and spread would clear the
 * margin. */
static const char *count_to_settle(struct pool *pool, const struct interval *ratio, double margin,
                                   double alpha, size_t have, const char *unit)
{
    enum { MOST_WORTH_RUNNING = 1000 };
    double room = fabs(fabs(log(ratio->value)) - log1p(margin));

    if (isinf(ratio->low) || isinf(ratio->high))
        return "trials timed out, so their times are unknown";
    if (isnan(ratio->low))
        return text_format(pool, "an interval needs two or more %s a side", unit);
    for (size_t count = have + 1; count <= MOST_WORTH_RUNNING; count += 1 + count / 20) {
        double growth = (double)count / (double)have;
        double degrees = ratio->degrees * (double)(count - 1) / fmax((double)have - 1, 1);
        if (student_quantile(1 - alpha / 2, degrees) * ratio->error / sqrt(growth) < room)
            return text_format(pool, "about %zu %s a side would settle it", count, unit);
    }
    return text_format(pool, "with this much noise, 1,000 %s would not tell it from the margin",
                       unit);
}

bool compare_is_between_hosts(const struct compare_request *request)
{
    return request->old.count > 1 || request->new.count > 1;
}

/* The new side's word counts first. */
static enum better direction_of(const struct compare_request *request, const char *metric)
{
    SCRATCH_POOL(pool);
    struct metric_descriptors stated = request->old.records->descriptors;

    FOR_EACH (d, request->new.records->descriptors.items, request->new.records->descriptors.count)
        metric_state(&pool, &stated, *d);
    return metric_describe(&stated, metric).better;
}

void compare_series(struct pool *pool, struct series old, struct series new, double margin,
                    size_t cells, bool between_hosts, struct compared *cell)
{
    struct spread before = series_spread(old), after = series_spread(new);
    double alpha = ALPHA / (double)cells; /* Bonferroni */
    struct interval change = between_hosts && (before.count == 1 || after.count == 1)
                                 ? interval_lone(new, old, alpha)
                                 : interval_welch(new, old, alpha);
    double base = fabs(before.mean);
    double room = fmax(margin * base, change.slack), above = change.logs ? 1 + room / base : room,
           below = change.logs ? 1 / above : -room;

    cell->old = before.median;
    cell->new = after.median;
    cell->ratio = change;
    /* A metric that can be zero is judged by its difference, and shown against the old mean. */
    if (!change.logs) {
        cell->ratio.value = base > 0 ? 1 + change.value / base : NAN;
        cell->ratio.low = base > 0 ? 1 + change.low / base : NAN;
        cell->ratio.high = base > 0 ? 1 + change.high / base : NAN;
        cell->note =
            text_format(pool, "by difference: %s (%s to %s)", number_rounded(pool, change.value),
                        number_rounded(pool, change.low), number_rounded(pool, change.high));
    }
    if (change.low > above || change.high < below)
        cell->change = (change.low > above) == (cell->better == BETTER_HIGHER) ? CHANGE_IMPROVED
                                                                               : CHANGE_REGRESSED;
    else
        cell->change =
            change.low >= below && change.high <= above ? CHANGE_SAME : CHANGE_INCONCLUSIVE;
    if (cell->change == CHANGE_INCONCLUSIVE && change.logs)
        cell->note = before.count == 0 ? "the old side has no value"
                                       : count_to_settle(pool, &change, margin, alpha,
                                                         MIN(before.count, after.count),
                                                         between_hosts ? "results" : "rounds");
}

static const struct row *failed_row(const struct record_case *c, const struct trial_record *trial)
{
    FOR_EACH (row, trial->rows, c->tenant_count)
        if (row->status == STATUS_FAILED || row->status == STATUS_TIMEOUT)
            return row;
    return NULL;
}

static const char *why_missing(struct pool *pool, const struct record *record,
                               const struct compared *cell)
{
    size_t index = name_index_find(&record->case_index, cell->case_name), failed = 0;
    const struct record_case *c = index == NOT_FOUND ? NULL : &record->cases[index];
    const struct row *first = NULL;

    if (!c || c->skipped)
        return text_join(pool, text_format(pool, "%s did not run it", record->path), ": ",
                         c ? c->skipped : NULL);
    FOR_EACH (trial, c->trials, c->trial_count) {
        const struct row *row = failed_row(c, &record->trials[*trial]);
        failed += row != NULL;
        first = first ?: row;
    }
    if (first)
        return text_format(pool, "%zu of %zu trials failed in %s: %s", failed, c->trial_count,
                           record->path, first->note ?: status_names[first->status]);
    if (series_spread(side_find_series(pool, record, cell, cell->metric)).count == 0)
        return text_format(pool, "%s has no %s for it", record->path, cell->metric);
    return NULL;
}

static void judge_cell(struct pool *pool, const struct compare_request *request, size_t cells,
                       struct compared *cell)
{
    SCRATCH_POOL(scratch);
    bool between_hosts = compare_is_between_hosts(request);

    cell->better = direction_of(request, cell->metric);
    compare_series(pool, side_sample_of(&scratch, request->old, cell, cell->metric, between_hosts),
                   side_sample_of(&scratch, request->new, cell, cell->metric, between_hosts),
                   request->margin, cells, between_hosts, cell);
    if (!between_hosts) {
        cell->old = side_median(request->old.records, cell);
        cell->new = side_median(request->new.records, cell);
    }
    for (size_t i = 0; i < request->new.count && cell->change != CHANGE_MISSING; i++) {
        const char *why = why_missing(&scratch, &request->new.records[i], cell);
        if (why) {
            cell->change = CHANGE_MISSING;
            cell->note = text_copy(pool, why);
            cell->ratio.value = cell->ratio.low = cell->ratio.high = NAN;
        }
    }
}

static bool has_old_value(const struct compare_request *request, const struct compared *cell)
{
    SCRATCH_POOL(pool);
    FOR_EACH (record, request->old.records, request->old.count) {
        size_t index = name_index_find(&record->case_index, cell->case_name);
        if (series_spread(side_find_series(&pool, record, cell, cell->metric)).count == 0)
            continue;
        FOR_EACH (at, record->cases[index].trials, record->cases[index].trial_count)
            if (trial_is_ok(record, &record->trials[*at]))
                return true;
    }
    return false;
}

static bool has_baseline(const struct compare_request *request, const struct comparison *comparison)
{
    FOR_EACH (cell, comparison->cells, comparison->count)
        if (has_old_value(request, cell))
            return true;
    return false;
}

bool compare_sides(struct pool *pool, const struct compare_request *request,
                   struct comparison *comparison, struct error *err)
{
    size_t metric = 0, listed = 0;
    struct compared *cells = side_list_cells(pool, request->old, request->metric, &listed);

    *comparison = (struct comparison){
        .cells = cells, .unit = compare_is_between_hosts(request) ? "results" : "rounds"};
    if (request->metric && !metric_find(request->old.records, request->metric, &metric, err))
        return false;
    /* A metric that was asked for need not apply to every case. */
    FOR_EACH (cell, cells, listed)
        if (!request->metric || has_old_value(request, cell))
            cells[comparison->count++] = *cell;
    if (comparison->count == 0)
        return error_input(err, "%s has no trial%s%s to compare with", request->old.records->path,
                           request->metric ? " with " : "", request->metric ?: "");
    if (!has_baseline(request, comparison)) {
        error_input(err,
                    "no trial of %s finished without a fault, so there is nothing to compare with",
                    request->old.records->path);
        return error_hint(err, "see why with `cgbench report %s`, and measure the old side again",
                          request->old.records->path);
    }
    comparison->confidence = 1 - ALPHA / (double)comparison->count;
    FOR_EACH (cell, cells, comparison->count) {
        judge_cell(pool, request, comparison->count, cell);
        if (compare_is_between_hosts(request))
            outliers_judge(pool, request, comparison, cell);
        comparison->tally[cell->change]++;
    }
    if (comparison->count < listed)
        strings_add(pool, &comparison->warnings,
                    text_format(pool,
                                "%zu of %zu cases are not gated: the old side has no %s for them",
                                listed - comparison->count, listed, request->metric));
    differences_list(pool, request, comparison);
    caveats_list(pool, request, comparison);
    return true;
}
