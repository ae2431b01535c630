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
    if (!change.logs) { /* a metric that can be zero: judged by its difference, shown against the
                           old mean */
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

struct series side_find_series(struct pool *pool, const struct record *record,
                               const struct compared *cell, const char *metric)
{
    size_t index = name_index_find(&record->case_index, cell->case_name);

    if (index == NOT_FOUND)
        return (struct series){0};
    return metric_series(pool, record, index,
                         record_find_tenant(&record->cases[index], cell->tenant),
                         name_index_find(&record->metric_index, metric));
}

/* Trials of one record; or one value per record, since trials on one host say nothing of the next.
 */
struct series side_sample_of(struct pool *pool, struct side side, const struct compared *cell,
                             const char *metric, bool between_hosts)
{
    double *medians = NEW(pool, double, side.count);

    if (!between_hosts)
        return side_find_series(pool, side.records, cell, metric);
    for (size_t i = 0; i < side.count; i++)
        medians[i] = series_spread(side_find_series(pool, &side.records[i], cell, metric)).median;
    return (struct series){medians, side.count};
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

/* The foreground tenants of every case that has a trial; all tenants, where none is in the
 * foreground. */
struct compared *side_list_cells(struct pool *pool, struct side side, const char *metric,
                                 size_t *count)
{
    struct compared *cells = NULL;
    struct name_index seen = {0};

    *count = 0;
    FOR_EACH (record, side.records, side.count) {
        for (size_t i = 0; i < record->case_count; i++) {
            const struct record_case *c = &record->cases[i];
            bool any_foreground = false;
            if (c->trial_count == 0 || name_index_find(&seen, c->name) != NOT_FOUND)
                continue;
            name_index_add(pool, &seen, c->name, i);
            for (size_t t = 0; t < c->tenant_count; t++)
                any_foreground =
                    any_foreground || (c->tenants[t].runs && !c->tenants[t].background);
            for (size_t t = 0; t < c->tenant_count; t++)
                if (c->tenants[t].runs && c->tenants[t].background != any_foreground)
                    *PUSH(pool, cells, *count) = (struct compared){
                        .case_name = c->name,
                        .tenant = c->tenants[t].name,
                        .metric =
                            metric ? metric : record->metrics.items[metric_default(record, i, t)]};
        }
    }
    return cells;
}

static const struct record_tenant *find_tenant(const struct record *record,
                                               const struct compared *cell)
{
    size_t index = name_index_find(&record->case_index, cell->case_name);
    return index == NOT_FOUND
               ? NULL
               : name_lookup(cell->tenant, record->cases[index].tenants,
                             record->cases[index].tenant_count, sizeof(struct record_tenant));
}

static const char *work_difference(struct pool *pool, const struct compare_request *request,
                                   const struct compared *cell)
{
    static const char *const counts[] = {"primes", "reads", "ops"};
    const struct record_tenant *old = find_tenant(request->old.records, cell),
                               *new = find_tenant(request->new.records, cell);

    if (!old || !new)
        return NULL;
    if (!text_equal(old->runs, new->runs))
        return text_format(pool, "\"%s\" became \"%s\"", old->runs ?: "", new->runs ?: "");
    for (size_t i = 0; !old->by_clock && i < COUNT(counts); i++) {
        double a =
            series_spread(side_find_series(pool, request->old.records, cell, counts[i])).median;
        double b =
            series_spread(side_find_series(pool, request->new.records, cell, counts[i])).median;
        if (fabs(a - b) > 0.001 * a && !text_equal(cell->metric, counts[i]))
            return text_format(pool, "%s went from %s to %s", counts[i], number_text(pool, a),
                               number_text(pool, b));
    }
    return text_equal(old->setup, new->setup)
               ? NULL
               : text_format(pool, "\"%s\" became \"%s\"", old->setup ?: "", new->setup ?: "");
}

static const char *facts_of(struct pool *pool, struct side side, const char *name)
{
    struct strings values = {0};
    for (size_t i = 0; i < side.count; i++)
        strings_add_once(pool, &values, record_fact(&side.records[i], name) ?: "unknown");
    return strings_join(pool, &values, ", ");
}

static void list_host_differences(struct pool *pool, const struct compare_request *request,
                                  struct comparison *comparison)
{
    const struct record *both[] = {request->old.records, request->new.records};

    for (size_t s = 0; s < COUNT(both); s++) {
        for (size_t i = 0; both[s]->start_count && i < both[s]->starts[0].host.count; i++) {
            const char *name = both[s]->starts[0].host.items[i].name;
            const char *old = facts_of(pool, request->old, name),
                       *new = facts_of(pool, request->new, name);
            if (!text_equal(old, new) && !text_equal(name, "cpu_mhz")) /* that is of the moment */
                strings_add_once(pool, &comparison->host_differences,
                                 text_format(pool, "%s: %s, now %s", name, old, new));
        }
    }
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
        if (!find_tenant(request->old.records, &fresh[i])) {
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

bool compare_sides(struct pool *pool, const struct compare_request *request,
                   struct comparison *comparison, struct error *err)
{
    size_t metric = 0, listed = 0, differing = 0;
    struct compared *cells = side_list_cells(pool, request->old, request->metric, &listed);

    *comparison = (struct comparison){
        .cells = cells,
        .unit = request->old.count > 1 || request->new.count > 1 ? "results" : "rounds"};
    if (request->metric && !metric_find(request->old.records, request->metric, &metric, err))
        return false;
    for (size_t i = 0; i < listed;
         i++) { /* a metric that was asked for need not apply to every case */
        SCRATCH_POOL(scratch);
        if (!request->metric ||
            series_spread(side_sample_of(&scratch, request->old, &cells[i], cells[i].metric, true))
                .count)
            cells[comparison->count++] = cells[i];
    }
    if (comparison->count == 0)
        return error_input(err, "%s has no trial%s%s to compare with", request->old.records->path,
                           request->metric ? " with " : "", request->metric ?: "");
    comparison->confidence = 1 - ALPHA / (double)comparison->count;
    for (size_t i = 0; i < comparison->count; i++) {
        SCRATCH_POOL(scratch);
        const char *difference = work_difference(&scratch, request, &cells[i]);
        judge_cell(pool, request, comparison->count, &cells[i]);
        if (difference && differing++ == 0)
            strings_add(
                pool, &comparison->warnings,
                text_format(pool,
                            "the work differed, so the ratios may not be about the host: in %s, %s",
                            cells[i].case_name, difference));
    }
    if (differing > 1)
        strings_add(pool, &comparison->warnings,
                    text_format(pool, "the work differed in %zu more", differing - 1));
    warn_of_coverage(pool, request, comparison);
    list_host_differences(pool, request, comparison);
    return true;
}
