/* What a gate's verdicts do not cover: all else that differs between its sides. */
#include "internal.h"

#define TOLERANCE 0.001

/* Of any tenant: a neighbor's settings are part of the work. */
static struct finding case_difference(const struct record_case *a, const struct record_case *b)
{
    FOR_EACH (old, a ? a->tenants : NULL, b && !b->skipped ? a->tenant_count : 0) {
        size_t at = record_find_tenant(b, old->name);
        if (at == NOT_FOUND || a->tenant_count != b->tenant_count)
            return (struct finding){.kind = WARNING_OTHER_TENANTS};
        const struct record_tenant *new = &b->tenants[at];
        if (!text_equal(old->runs, new->runs))
            return (struct finding){.kind = WARNING_OTHER_WORK,
                                    .tenant = old->name,
                                    .quote = old->runs,
                                    .other = new->runs};
        if (old->revision != new->revision)
            return (struct finding){
                .kind = WARNING_OTHER_REVISION, .tenant = old->name, .quote = old->runs};
        if (!text_equal(old->setup, new->setup))
            return (struct finding){.kind = WARNING_OTHER_WORK,
                                    .tenant = old->name,
                                    .quote = old->setup,
                                    .other = new->setup};
    }
    return (struct finding){0};
}

struct finding compare_work(const struct record *old, const struct record *new)
{
    FOR_EACH (c, new->cases, new->case_count) {
        size_t at = name_index_find(&old->case_index, c->name);
        struct finding f = case_difference(at == NOT_FOUND ? NULL : &old->cases[at], c);
        if (at == NOT_FOUND && !c->skipped)
            f.kind = WARNING_NEW_CASES;
        f.c = c;
        if (f.kind)
            return f;
    }
    return (struct finding){0};
}

static struct finding count_difference(const struct compare_request *request,
                                       const struct compared *cell)
{
    SCRATCH_POOL(pool);

    if (cell->c->tenants[record_find_tenant(cell->c, cell->tenant)].by_clock)
        return (struct finding){0};
    for (enum known count = KNOWN_PRIMES; count <= KNOWN_OPS; count++) {
        struct spread a = series_spread(
                          side_find_series(&pool, request->old.records, cell, known_names[count])),
                      b = series_spread(
                          side_find_series(&pool, request->new.records, cell, known_names[count]));
        /* A count that varies from round to round is a result, not the work that was set. */
        bool is_fixed =
            a.max - a.min <= TOLERANCE * a.median && b.max - b.min <= TOLERANCE * b.median;
        if (is_fixed && fabs(a.median - b.median) > TOLERANCE * a.median &&
            !text_equal(cell->metric, known_names[count]))
            return (struct finding){.kind = WARNING_OTHER_COUNT,
                                    .metric = known_names[count],
                                    .count = (size_t)fmin(fmax(a.median, 0), 1e18),
                                    .total = (size_t)fmin(fmax(b.median, 0), 1e18)};
    }
    return (struct finding){0};
}

static void warn_of_work(const struct compare_request *request, struct comparison *comparison)
{
    size_t differing = 0;

    FOR_EACH (cell, comparison->cells, comparison->count) {
        struct finding f = {0};
        if (cell == comparison->cells || cell[-1].c != cell->c)
            FOR_EACH (old, request->old.records, request->old.count)
                FOR_EACH (new, request->new.records, f.kind ? 0 : request->new.count)
                    f = case_difference(side_find_case(old, cell), side_find_case(new, cell));
        f = f.kind ? f : count_difference(request, cell);
        f.c = cell->c;
        if (f.kind && differing++ == 0)
            *PUSH(comparison->warnings.pool, comparison->warnings.items,
                  comparison->warnings.count) = f;
    }
    if (differing > 1)
        FINDINGS_ADD(&comparison->warnings, WARNING_MORE_OTHER_WORK, .count = differing - 1);
}

static void warn_of_side(struct side side, struct findings *out)
{
    FOR_EACH (record, side.records, side.count) {
        if (record_trials_wanted(record) > record->trial_count)
            FINDINGS_ADD(out, WARNING_SIDE_UNFINISHED, .record = record,
                         .count = record->trial_count, .total = record_trials_wanted(record));
        size_t first = out->count;
        warnings_of_trials(record, out);
        for (size_t i = first; i < out->count; i++)
            out->items[i].names_record = true;
    }
}

static void warn_of_profiling(const struct compare_request *request, struct findings *out)
{
    FOR_EACH (old, request->old.records, request->old.count) {
        FOR_EACH (new, request->new.records, request->new.count) {
            if (record_last_start(old)->profiled != record_last_start(new)->profiled) {
                FINDINGS_ADD(out, WARNING_ONE_SIDE_PROFILED,
                             .record = record_last_start(old)->profiled ? old : new);
                return;
            }
        }
    }
}

static void warn_of_new_cases(struct pool *pool, const struct compare_request *request,
                              struct findings *out)
{
    size_t count = 0;
    const struct compared *fresh = side_list_cells(pool, request->new, request->metric, &count);

    FOR_EACH (cell, fresh, count) {
        bool is_gated = false;
        FOR_EACH (record, request->old.records, request->old.count) {
            const struct record_case *old = side_find_case(record, cell);
            is_gated = is_gated || (old && record_find_tenant(old, cell->tenant) != NOT_FOUND);
        }
        if (!is_gated) {
            FINDINGS_ADD(out, WARNING_NEW_CASES, .c = cell->c);
            return;
        }
    }
}

static const char *facts_of(struct pool *pool, struct side side, const char *name)
{
    struct strings values = {0};

    FOR_EACH (record, side.records, side.count)
        strings_add_once(pool, &values, record_fact(record, name) ?: "unknown");
    return strings_join(pool, &values, ", ");
}

struct fact_change *facts_changed(struct pool *pool, struct side old, struct side new,
                                  size_t *count)
{
    const struct record *both[] = {old.records, new.records};
    struct fact_change *changes = NULL;

    FOR_EACH (record, both, COUNT(both)) {
        struct pairs facts =
            *record && (*record)->start_count ? (*record)->starts->host : (struct pairs){0};
        FOR_EACH (fact, facts.items, facts.count) {
            struct fact_change change = {fact->name, facts_of(pool, old, fact->name),
                                         facts_of(pool, new, fact->name)};
            if (!text_equal(change.old, change.new) &&
                !text_equal(fact->name, "cpu_mhz") && /* that is of the moment */
                !name_lookup(fact->name, changes, *count, sizeof(change)))
                *PUSH(pool, changes, *count) = change;
        }
    }
    return changes;
}

static void list_hosts(struct pool *pool, const struct compare_request *request,
                       struct comparison *out)
{
    const struct record *a = request->old.records, *b = request->new.records;

    out->host_changes = facts_changed(pool, request->old, request->new, &out->host_change_count);
    out->kernel = (struct fact_change){"kernel", facts_of(pool, request->old, "kernel"),
                                       facts_of(pool, request->new, "kernel")};
    out->same_boot = a && b && request->old.count + request->new.count == 2 && a->start_count &&
                     b->start_count &&
                     a->starts->boot_id &&text_equal(a->starts->boot_id, b->starts->boot_id);
}

void caveats_list(struct pool *pool, const struct compare_request *request,
                  struct comparison *comparison)
{
    warn_of_work(request, comparison);
    warn_of_side(request->old, &comparison->warnings);
    warn_of_side(request->new, &comparison->warnings);
    warn_of_new_cases(pool, request, &comparison->warnings);
    warn_of_profiling(request, &comparison->warnings);
    list_hosts(pool, request, comparison);
}
