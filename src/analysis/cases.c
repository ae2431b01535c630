/* Cases by their parameters. */
#include "internal.h"

size_t case_find_variant(const struct record *record, const struct record_case *c, const char *name,
                         const char *value)
{
    SCRATCH_POOL(pool);
    struct strings parts = {0};
    const char *prefix = text_format(&pool, "%s=", name);

    /* A case's name is its parameters in a fixed order, with any "/" in them encoded. */
    for (char *rest = text_copy(&pool, c->name), *part; (part = strsep(&rest, "/"));)
        strings_add(&pool, &parts,
                    text_starts(part, prefix) ? text_format(&pool, "%s%s", prefix, value) : part);
    return name_index_find(&record->case_index, strings_join(&pool, &parts, "/"));
}

bool case_fills_arena(const struct record *record, const struct record_case *c)
{
    return text_equal(pairs_get(&c->parameters, "neighbor"), "none") &&
           number_or_nan(pairs_get(&c->parameters, "cpus")) ==
               number_or_nan(record_fact(record, "cpus"));
}

static bool varies(const struct record *record, const char *name)
{
    const struct record_case *first = NULL;

    FOR_EACH (c, record->cases, record->case_count) {
        if (c->trial_count == 0)
            continue;
        first = first ?: c;
        if (!text_equal(pairs_get(&c->parameters, name), pairs_get(&first->parameters, name)))
            return true;
    }
    return false;
}

struct strings analysis_varying(struct pool *pool, const struct record *record)
{
    struct strings varying = {0};

    FOR_EACH (name, record->parameters.items, record->parameters.count)
        if (varies(record, *name))
            strings_add(pool, &varying, *name);
    return varying;
}

size_t analysis_trials_wanted(const struct record *record)
{
    int64_t runs = record->start_count ? record->starts[record->start_count - 1].runs : 0;
    size_t wanted = 0;

    if (record->sizings.target) /* a search runs only some of its cases */
        return record->trial_count;
    FOR_EACH (c, record->cases, record->case_count)
        wanted += c->skipped ? 0 : MAX(c->trial_count, (size_t)MAX(runs, 0));
    return wanted;
}
