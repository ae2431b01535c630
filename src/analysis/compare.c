/* The regression gate. */
#include "internal.h"

const char *const change_names[CHANGE_COUNT] = {"same", "regressed", "improved", "inconclusive",
                                                "missing"};

static const char *rounds_to_settle(struct pool *pool, const struct interval *ratio, double margin,
                                    double have, bool between_hosts)
{
    double room = fabs(fabs(log(ratio->value)) - log1p(margin)),
           half = log(ratio->high / ratio->low) / 2;
    double needed = fmax(have + 1, ceil(have * half * half / (room * room)));
    const char *unit = between_hosts ? "hosts" : "rounds";

    if (isnan(ratio->low))
        return text_format(pool, "an interval needs two or more %s a side", unit);
    if (!(needed <= 1000))
        return "it lies too near the margin for more rounds to settle it";
    return text_format(pool, "about %.0f %s a side would settle it", needed, unit);
}

void compare_series(struct pool *pool, struct series old, struct series new, double margin,
                    bool higher_better, size_t cells, bool between_hosts, struct compared *cell)
{
    struct spread before = series_spread(old), after = series_spread(new);
    double alpha = ALPHA / (double)cells; /* Bonferroni */
    struct interval change = between_hosts && (before.count == 1 || after.count == 1)
                                 ? interval_lone(new, old, alpha)
                                 : interval_welch(new, old, alpha);
    double base = fabs(before.mean);
    double above = change.logs ? 1 + margin : margin * base,
           below = change.logs ? 1 / (1 + margin) : -margin * base;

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
        cell->change = (change.low > above) == higher_better ? CHANGE_IMPROVED : CHANGE_REGRESSED;
    else
        cell->change =
            change.low >= below && change.high <= above ? CHANGE_SAME : CHANGE_INCONCLUSIVE;
    if (cell->change == CHANGE_INCONCLUSIVE && change.logs)
        cell->note =
            before.count == 0
                ? "the old side has no value"
                : rounds_to_settle(pool, &change, margin,
                                   fmin((double)before.count, (double)after.count), between_hosts);
}

static const char *why_missing(struct pool *pool, const struct record *record,
                               const struct compared *cell)
{
    size_t index = name_index_find(&record->case_index, cell->case_name);
    const struct record_case *c = index == NOT_FOUND ? NULL : &record->cases[index];

    if (!c || c->skipped)
        return text_format(pool, "%s did not run it%s%s", record->path, c ? ": " : "",
                           c ? c->skipped : "");
    for (size_t i = 0; i < c->trial_count; i++) {
        for (size_t t = 0; t < c->tenant_count; t++) {
            const struct row *row = &record->trials[c->trials[i]].rows[t];
            if (row->status == STATUS_FAILED || row->status == STATUS_TIMEOUT)
                return text_format(pool, "a trial failed in %s: %s", record->path,
                                   row->note ?: status_names[row->status]);
        }
    }
    return series_spread(side_find_series(pool, record, cell, cell->metric)).count
               ? NULL
               : text_format(pool, "%s has no %s for it", record->path, cell->metric);
}

static void judge_cell(struct pool *pool, const struct compare_request *request, size_t cells,
                       struct compared *cell)
{
    SCRATCH_POOL(scratch);
    bool between_hosts = request->old.count > 1 || request->new.count > 1;

    compare_series(
        pool, side_sample_of(&scratch, request->old, cell, cell->metric, between_hosts),
        side_sample_of(&scratch, request->new, cell, cell->metric, between_hosts), request->margin,
        request->direction ? request->direction > 0 : metric_is_higher_better(cell->metric), cells,
        between_hosts, cell);
    for (size_t i = 0; i < request->new.count && cell->change != CHANGE_MISSING; i++) {
        const char *why = why_missing(&scratch, &request->new.records[i], cell);
        if (why) {
            cell->change = CHANGE_MISSING;
            cell->note = text_copy(pool, why);
            cell->ratio.value = cell->ratio.low = cell->ratio.high = NAN;
        }
    }
}

static void warn_of_coverage(struct pool *pool, const struct compare_request *request,
                             struct comparison *comparison)
{
    size_t count = 0, undecided = 0;
    const struct compared *fresh = side_list_cells(pool, request->new, request->metric, &count);

    for (size_t i = 0; i < count; i++) {
        if (!side_find_tenant(request->old.records, &fresh[i])) {
            strings_add(pool, &comparison->warnings,
                        text_format(pool,
                                    "cases that only the new side has, such as %s, are not gated",
                                    fresh[i].case_name));
            break;
        }
    }
    for (size_t i = 0; i < comparison->count; i++)
        undecided += comparison->cells[i].change == CHANGE_INCONCLUSIVE;
    if (undecided == comparison->count)
        strings_add(pool, &comparison->warnings,
                    "nothing was decided, so a regression may have gone unseen: use more --runs, "
                    "or --fail-on inconclusive");
}

/* A metric that was asked for need not apply to every case. */
static bool applies(const struct compare_request *request, const struct compared *cell)
{
    SCRATCH_POOL(pool);
    return !request->metric ||
           series_spread(side_sample_of(&pool, request->old, cell, cell->metric, true)).count > 0;
}

bool compare_sides(struct pool *pool, const struct compare_request *request,
                   struct comparison *comparison, struct error *err)
{
    size_t metric = 0, listed = 0;
    struct compared *cells = side_list_cells(pool, request->old, request->metric, &listed);

    *comparison = (struct comparison){
        .cells = cells,
        .unit = request->old.count > 1 || request->new.count > 1 ? "results" : "rounds"};
    if (request->metric && !metric_find(request->old.records, request->metric, &metric, err))
        return false;
    FOR_EACH (cell, cells, listed)
        if (applies(request, cell))
            cells[comparison->count++] = *cell;
    if (comparison->count == 0)
        return error_input(err, "%s has no trial%s%s to compare with", request->old.records->path,
                           request->metric ? " with " : "", request->metric ?: "");
    comparison->confidence = 1 - ALPHA / (double)comparison->count;
    FOR_EACH (cell, cells, comparison->count)
        judge_cell(pool, request, comparison->count, cell);
    differences_list(pool, request, comparison);
    warn_of_coverage(pool, request, comparison);
    return true;
}
