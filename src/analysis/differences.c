/* What else differs between two sides, besides the figures. */
#include "internal.h"

#define TOLERANCE 0.001

static const char *tenant_difference(struct pool *pool, const struct record_tenant *old,
                                     const struct record_tenant *new)
{
    if (!old || !new)
        return text_format(pool, "only the %s side has %s", old ? "old" : "new",
                           (old ?: new)->name);
    if (!text_equal(old->runs, new->runs))
        return text_format(pool, "%s's \"%s\" became \"%s\"", old->name, old->runs ?: "",
                           new->runs ?: "");
    if (old->revision != new->revision)
        return text_format(pool, "%s ran another revision of the built-in %s", old->name,
                           old->runs ?: "");
    return text_equal(old->setup, new->setup)
               ? NULL
               : text_format(pool, "%s's \"%s\" became \"%s\"", old->name, old->setup ?: "",
                             new->setup ?: "");
}

/* Of any tenant: a neighbor's settings are part of the work. */
static const char *case_difference(struct pool *pool, const struct record *old,
                                   const struct record *new, const char *name)
{
    size_t was = name_index_find(&old->case_index, name),
           is = name_index_find(&new->case_index, name);
    const char *difference = NULL;

    if (was == NOT_FOUND || is == NOT_FOUND || new->cases[is].skipped)
        return NULL;
    const struct record_case *a = &old->cases[was], *b = &new->cases[is];
    FOR_EACH (tenant, a->tenants, difference ? 0 : a->tenant_count)
        difference = tenant_difference(
            pool, tenant, name_lookup(tenant->name, b->tenants, b->tenant_count, sizeof(*tenant)));
    FOR_EACH (tenant, b->tenants, difference ? 0 : b->tenant_count)
        if (record_find_tenant(a, tenant->name) == NOT_FOUND)
            difference = tenant_difference(pool, NULL, tenant);
    return difference;
}

static const char *work_difference(struct pool *pool, const struct compare_request *request,
                                   const struct compared *cell, bool is_new_case)
{
    static const char *const counts[] = {"primes", "reads", "ops"};
    const struct record_tenant *old = side_find_tenant(request->old.records, cell);
    const char *difference = NULL;

    FOR_EACH (record, request->new.records, is_new_case && !difference ? request->new.count : 0)
        difference = case_difference(pool, request->old.records, record, cell->case_name);
    FOR_EACH (record, request->old.records, is_new_case && !difference ? request->old.count : 0)
        difference = case_difference(pool, record, request->new.records, cell->case_name);
    if (difference || !old)
        return difference;
    for (size_t i = 0; !old->by_clock && i < COUNT(counts); i++) {
        struct spread a =
            series_spread(side_find_series(pool, request->old.records, cell, counts[i]));
        struct spread b =
            series_spread(side_find_series(pool, request->new.records, cell, counts[i]));
        /* A count that varies from round to round is a result, not the work that was set. */
        bool is_fixed =
            a.max - a.min <= TOLERANCE * a.median && b.max - b.min <= TOLERANCE * b.median;
        if (is_fixed && fabs(a.median - b.median) > TOLERANCE * a.median &&
            !text_equal(cell->metric, counts[i]))
            return text_format(pool, "%s went from %s to %s", counts[i],
                               number_text(pool, a.median), number_text(pool, b.median));
    }
    return NULL;
}

static const char *facts_of(struct pool *pool, struct side side, const char *name)
{
    struct strings values = {0};
    for (size_t i = 0; i < side.count; i++)
        strings_add_once(pool, &values, record_fact(&side.records[i], name) ?: "unknown");
    return strings_join(pool, &values, ", ");
}

static void list_hosts(struct pool *pool, const struct compare_request *request,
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

static const char *kernels_text(struct pool *pool, const struct compare_request *request)
{
    const char *old = facts_of(pool, request->old, "kernel"),
               *new = facts_of(pool, request->new, "kernel");
    const struct record *a = request->old.records, *b = request->new.records;
    bool same_boot = !compare_is_between_hosts(request) && a->start_count && b->start_count &&
                     a->starts->boot_id && text_equal(a->starts->boot_id, b->starts->boot_id);

    if (!text_equal(old, new))
        return text_format(pool, "The kernel was %s, and is now %s.", old, new);
    return text_format(pool, "Both sides ran on the kernel %s%s.", old,
                       same_boot ? ", in the same boot" : "");
}

void differences_list(struct pool *pool, const struct compare_request *request,
                      struct comparison *comparison)
{
    size_t differing = 0;

    FOR_EACH (cell, comparison->cells, comparison->count) {
        SCRATCH_POOL(scratch);
        const char *difference =
            work_difference(&scratch, request, cell,
                            cell == comparison->cells || cell[-1].case_name != cell->case_name);
        if (difference && differing++ == 0)
            strings_add(
                pool, &comparison->warnings,
                text_format(pool,
                            "the work differed, so the ratios may not be about the host: in %s, %s",
                            cell->case_name, difference));
    }
    if (differing > 1)
        strings_add(pool, &comparison->warnings,
                    text_format(pool, "the work differed in %zu more", differing - 1));
    list_hosts(pool, request, comparison);
    comparison->kernels = kernels_text(pool, request);
}
