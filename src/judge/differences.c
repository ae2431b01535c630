/* What differs between records, besides their figures. */
#include "internal.h"

static struct work_change tenant_change(const struct record_tenant *old,
                                        const struct record_tenant *new)
{
    if (!text_equal(old->runs, new->runs))
        return (struct work_change){WORK_TEXT, .was = old->runs ?: "", .is = new->runs ?: ""};
    if (old->revision != new->revision)
        return (struct work_change){WORK_REVISION, .was = old->runs ?: ""};
    if (!text_equal(old->setup, new->setup))
        return (struct work_change){WORK_TEXT, .was = old->setup ?: "", .is = new->setup ?: ""};
    if (old->digest && new->digest && !text_equal(old->digest, new->digest))
        return (struct work_change){.kind = WORK_INPUT};
    return (struct work_change){0};
}

struct work_change case_work_change(const struct record_case *old, const struct record_case *new)
{
    if (!old || !new || new->skipped)
        return (struct work_change){0};
    FOR_EACH (tenant, old->tenants, old->tenant_count) {
        size_t at = record_find_tenant(new, tenant->name);

        if (at == NOT_FOUND || old->tenant_count != new->tenant_count)
            return (struct work_change){WORK_TENANTS, .c = new};
        struct work_change change = tenant_change(tenant, &new->tenants[at]);

        change.c = new;
        change.tenant = tenant->name;
        if (change.kind)
            return change;
    }
    return (struct work_change){0};
}

struct work_change record_work_change(const struct record *old, const struct record *new)
{
    FOR_EACH (c, new->cases, new->case_count) {
        size_t at = name_index_find(&old->case_index, c->name);

        if (at == NOT_FOUND && !c->skipped)
            return (struct work_change){WORK_NEW_CASE, .c = c};
        struct work_change change = case_work_change(at == NOT_FOUND ? NULL : &old->cases[at], c);

        if (change.kind)
            return change;
    }
    return (struct work_change){0};
}

bool records_share_trials(const struct record *a, const struct record *b)
{
    const struct trial_record *x = a->trials, *y = b->trials;

    return a->trial_count && b->trial_count && a->start_count && b->start_count &&
           a->seed == b->seed && text_equal(a->starts->date, b->starts->date) &&
           x->rows->values[METRIC_REAL_S] == y->rows->values[METRIC_REAL_S];
}

const char *side_fact(struct pool *pool, struct side side, const char *name)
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
            struct fact_change change = {fact->name, side_fact(pool, old, fact->name),
                                         side_fact(pool, new, fact->name)};
            bool is_unnoted =
                text_has_word(SCHEDULER_FACTS, fact->name, " ") &&
                !(record_fact(old.records, fact->name) && record_fact(new.records, fact->name));
            if (!text_equal(change.old, change.new) && !is_unnoted &&
                !text_equal(fact->name, "cpu_mhz") && /* that is of the moment */
                !name_lookup(fact->name, changes, *count, sizeof(change)))
                *PUSH(pool, changes, *count) = change;
        }
    }
    return changes;
}
