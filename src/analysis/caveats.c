/* What a gate's verdicts do not cover. */
#include "internal.h"

#define WARN(...) strings_add(pool, &comparison->warnings, text_format(pool, __VA_ARGS__))

static void warn_of_unfinished(struct pool *pool, struct side side, struct comparison *comparison)
{
    FOR_EACH (record, side.records, side.count)
        if (analysis_trials_wanted(record) > record->trial_count)
            WARN("%s is unfinished, with %zu of %zu trials; finish it with --resume", record->path,
                 record->trial_count, analysis_trials_wanted(record));
}

static void warn_of_new_cases(struct pool *pool, const struct compare_request *request,
                              struct comparison *comparison)
{
    size_t count = 0;
    const struct compared *fresh = side_list_cells(pool, request->new, request->metric, &count);

    FOR_EACH (cell, fresh, count) {
        if (!side_find_tenant(request->old.records, cell)) {
            WARN("cases that only the new side has, such as %s, are not gated", cell->case_name);
            return;
        }
    }
}

static bool regresses_alone(const struct compare_request *request, const struct record *new,
                            const struct compared *cell, size_t cells)
{
    SCRATCH_POOL(pool);

    FOR_EACH (old, request->old.records, request->old.count) {
        struct compared pair = {0};
        compare_series(&pool, side_find_series(&pool, old, cell, cell->metric),
                       side_find_series(&pool, new, cell, cell->metric), request->margin,
                       compare_is_higher_better(request, cell), cells, false, &pair);
        if (pair.change != CHANGE_REGRESSED)
            return false;
    }
    return true;
}

/* One bad host widens the interval across hosts, and so hides itself. */
static void warn_of_bad_hosts(struct pool *pool, const struct compare_request *request,
                              struct comparison *comparison)
{
    FOR_EACH (new, request->new.records, request->new.count) {
        FOR_EACH (cell, comparison->cells, comparison->count) {
            if (cell->change == CHANGE_INCONCLUSIVE &&
                regresses_alone(request, new, cell, comparison->count)) {
                WARN("%s by itself regresses against every old result, in %s; gate it against its "
                     "own host's baseline",
                     new->path, cell->case_name);
                break;
            }
        }
    }
}

void caveats_list(struct pool *pool, const struct compare_request *request,
                  struct comparison *comparison)
{
    warn_of_unfinished(pool, request->old, comparison);
    warn_of_unfinished(pool, request->new, comparison);
    warn_of_new_cases(pool, request, comparison);
    if (compare_is_between_hosts(request))
        warn_of_bad_hosts(pool, request, comparison);
    if (comparison->tally[CHANGE_INCONCLUSIVE] == comparison->count)
        WARN("nothing was decided, so a regression may have gone unseen: use more %s, or --fail-on "
             "inconclusive",
             compare_is_between_hosts(request) ? "results" : "--runs");
}
