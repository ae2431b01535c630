/* What a gate's verdicts do not cover. */
#include "internal.h"

#define WARN(...) strings_add(pool, &comparison->warnings, text_format(pool, __VA_ARGS__))

static void warn_of_side(struct pool *pool, struct side side, struct comparison *comparison)
{
    FOR_EACH (record, side.records, side.count) {
        struct strings own = warnings_of_trials(pool, record);
        if (analysis_trials_wanted(record) > record->trial_count)
            WARN("%s is unfinished, with %zu of %zu trials; finish it with --resume", record->path,
                 record->trial_count, analysis_trials_wanted(record));
        FOR_EACH (warning, own.items, own.count)
            WARN("%s: %s", record->path, *warning);
    }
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

void caveats_list(struct pool *pool, const struct compare_request *request,
                  struct comparison *comparison)
{
    warn_of_side(pool, request->old, comparison);
    warn_of_side(pool, request->new, comparison);
    warn_of_new_cases(pool, request, comparison);
    if (comparison->tally[CHANGE_INCONCLUSIVE] == comparison->count)
        WARN("nothing was decided, so a regression may have gone unseen: use more %s%s",
             compare_is_between_hosts(request) ? "results" : "--runs",
             request->is_strict ? "" : ", or --fail-on inconclusive");
}
