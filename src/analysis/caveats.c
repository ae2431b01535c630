/* What a gate's verdicts do not cover: all else that differs between its sides. */
#include "internal.h"

#define SCHEDULER_FACTS "weight_mode scheduler bandwidth_slice_us"

#define TOLERANCE 0.001

/* Of any tenant: a neighbor's settings are part of the work. */
static struct finding case_difference(const struct record_case *a, const struct record_case *b)
{
    if (!a || !b || b->skipped)
        return (struct finding){0};
    FOR_EACH (old, a->tenants, a->tenant_count) {
        size_t at = record_find_tenant(b, old->name);
        if (at == NOT_FOUND || a->tenant_count != b->tenant_count)
            return (struct finding){.kind = WARNING_OTHER_TENANTS};
        const struct record_tenant *new = &b->tenants[at];
        struct finding f = {WARNING_OTHER_WORK, .tenant = old->name};
        if (!text_equal(old->runs, new->runs)) {
            f.quote.text = old->runs ?: "";
            f.quote.now = new->runs ?: "";
        } else if (old->revision != new->revision) {
            f.kind = WARNING_OTHER_REVISION;
            f.quote.text = old->runs ?: "";
        } else if (!text_equal(old->setup, new->setup)) {
            f.quote.text = old->setup ?: "";
            f.quote.now = new->setup ?: "";
        } else if (old->digest && new->digest && !text_equal(old->digest, new->digest)) {
            return (struct finding){WARNING_OTHER_INPUT, .tenant = old->name};
        }
        if (f.quote.text)
            return f;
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

bool compare_shares_trials(const struct record *a, const struct record *b)
{
    const struct trial_record *x = a->trials, *y = b->trials;

    return a->trial_count && b->trial_count && a->start_count && b->start_count &&
           a->seed == b->seed && text_equal(a->starts->date, b->starts->date) &&
           x->rows->values[METRIC_REAL_S] == y->rows->values[METRIC_REAL_S];
}

static struct finding count_difference(struct pool *pool, const struct compare_request *request,
                                       const struct subject *subject)
{
    SCRATCH_POOL(scratch);

    if (subject->c->tenants[record_find_tenant(subject->c, subject->tenant)].by_clock)
        return (struct finding){0};
    for (enum known count = KNOWN_PRIMES; count <= KNOWN_OPS; count++) {
        struct subject counted = {subject->c, subject->tenant, known_names[count]};
        struct spread a = series_spread(
                          subject_read(&scratch, &counted, request->old.records).series),
                      b = series_spread(
                          subject_read(&scratch, &counted, request->new.records).series);
        /* A count that varies from round to round is a result, not the work that was set. */
        bool is_fixed =
            a.max - a.min <= TOLERANCE * a.median && b.max - b.min <= TOLERANCE * b.median;
        if (is_fixed && fabs(a.median - b.median) > TOLERANCE * a.median &&
            !text_equal(subject->metric, counted.metric))
            return (struct finding){
                WARNING_OTHER_COUNT, .metric = counted.metric,
                .quote = {number_text(pool, a.median), number_text(pool, b.median)}};
    }
    return (struct finding){0};
}

/* Each record is held against the first of the other side. */
static struct finding work_difference(const struct compare_request *request,
                                      const struct subject *subject)
{
    const struct record_case *old = subject->c, *new = subject_case(subject, request->new.records);
    struct finding f = {0};

    for (size_t i = 0; i < request->old.count && !f.kind; i++)
        f = case_difference(subject_case(subject, &request->old.records[i]), new);
    for (size_t i = 0; i < request->new.count && !f.kind; i++)
        f = case_difference(old, subject_case(subject, &request->new.records[i]));
    return f;
}

/* Only where that can be why the cases, or the work of a built-in, differ. */
static void warn_of_defaults(const struct record *old, const struct record *new,
                             struct findings *out)
{
    struct finding f = compare_work(old, new);
    size_t tenant = f.kind == WARNING_OTHER_WORK ? record_find_tenant(f.c, f.tenant) : NOT_FOUND;
    bool is_of_a_built_in = tenant != NOT_FOUND && f.c->tenants[tenant].is_built_in;

    if (!old->work_cpus != !new->work_cpus && (is_of_a_built_in || f.kind == WARNING_NEW_CASES))
        FINDINGS_ADD(out, WARNING_OTHER_DEFAULTS, .record = old->work_cpus ? new : old);
    else if (old->work_cpus != new->work_cpus && is_of_a_built_in &&
             old->question.goal == GOAL_RANK)
        FINDINGS_ADD(out, WARNING_OTHER_SIZE, .record = old, .count = (size_t)old->work_cpus);
}

static void warn_of_work(const struct compare_request *request, struct comparison *comparison)
{
    size_t differing = 0;

    warn_of_defaults(request->old.records, request->new.records, &comparison->warnings);
    FOR_EACH (cell, comparison->cells, comparison->count) {
        struct finding f = {0};
        if (cell == comparison->cells || cell[-1].subject.c != cell->subject.c)
            f = work_difference(request, &cell->subject);
        if (!f.kind)
            f = count_difference(comparison->warnings.pool, request, &cell->subject);
        f.c = cell->subject.c;
        if (f.kind && differing++ == 0)
            findings_add(&comparison->warnings, f);
    }
    if (differing > 1)
        FINDINGS_ADD(&comparison->warnings, WARNING_MORE_OTHER_WORK, .count = differing - 1);
}

static void warn_of_side(struct side side, struct findings *out)
{
    FOR_EACH (record, side.records, side.count) {
        if (record_trials_wanted(record) > record->trial_count)
            FINDINGS_ADD(out, WARNING_SIDE_UNFINISHED, .record = record,
                         .trials.count = record->trial_count,
                         .trials.of = record_trials_wanted(record));
        size_t first = out->count;
        warnings_of_trials(record, out);
        for (size_t i = first; i < out->count; i++)
            out->items[i].names_record = true;
    }
}

static const struct record *find_profiled(struct side side, bool profiled)
{
    FOR_EACH (record, side.records, side.count)
        if (record_last_start(record)->profiled == profiled)
            return record;
    return NULL;
}

static void warn_of_profiling(const struct compare_request *request, struct findings *out)
{
    const struct record *of_old = find_profiled(request->old, true),
                        *of_new = find_profiled(request->new, true);

    if (of_old && find_profiled(request->new, false))
        FINDINGS_ADD(out, WARNING_ONE_SIDE_PROFILED, .record = of_old);
    else if (of_new && find_profiled(request->old, false))
        FINDINGS_ADD(out, WARNING_ONE_SIDE_PROFILED, .record = of_new);
}

static void warn_of_new_cases(struct pool *pool, const struct compare_request *request,
                              struct findings *out)
{
    size_t count = 0;
    const struct subject *fresh =
        side_list_subjects(pool, request->new, (struct side){0},
                           request->metric ?: metric_names[METRIC_REAL_S], &count);

    FOR_EACH (subject, fresh, count) {
        bool is_gated = false;
        FOR_EACH (record, request->old.records, request->old.count) {
            const struct record_case *old = subject_case(subject, record);
            is_gated = is_gated || (old && record_find_tenant(old, subject->tenant) != NOT_FOUND);
        }
        if (!is_gated) {
            FINDINGS_ADD(out, WARNING_NEW_CASES, .c = subject->c);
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
            /* Releases up to 1.1 did not note these. */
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

static void list_hosts(struct pool *pool, const struct compare_request *request,
                       struct comparison *out)
{
    const struct record *a = request->old.records, *b = request->new.records;

    out->host_changes = facts_changed(pool, request->old, request->new, &out->host_change_count);
    FOR_EACH (change, out->host_changes, out->host_change_count)
        if (text_has_word(SCHEDULER_FACTS, change->name, " "))
            FINDINGS_ADD(&out->warnings, WARNING_OTHER_SCHEDULING, .metric = change->name,
                         .quote = {change->old, change->new});
    out->kernel = (struct fact_change){"kernel", facts_of(pool, request->old, "kernel"),
                                       facts_of(pool, request->new, "kernel")};
    out->same_boot = a && b && request->old.count + request->new.count == 2 && a->start_count &&
                     b->start_count &&
                     a->starts->boot_id &&text_equal(a->starts->boot_id, b->starts->boot_id);
}

void comparison_pass_warnings(const struct comparison *gate, struct findings *warnings)
{
    FOR_EACH (warning, gate->warnings.items, gate->warnings.count)
        if (warning->record != gate->request.new.records ||
            !(warning->names_record || warning->kind == WARNING_SIDE_UNFINISHED))
            findings_add(warnings, *warning);
}

void caveats_list(struct pool *pool, const struct compare_request *request,
                  struct comparison *comparison)
{
    warn_of_work(request, comparison);
    warnings_of_changes(request->new.records, &comparison->inquiries, request->margin,
                        &comparison->warnings);
    warn_of_side(request->old, &comparison->warnings);
    warn_of_side(request->new, &comparison->warnings);
    warn_of_new_cases(pool, request, &comparison->warnings);
    warn_of_profiling(request, &comparison->warnings);
    if (compare_shares_trials(request->old.records, request->new.records))
        FINDINGS_ADD(&comparison->warnings, WARNING_SHARED_TRIALS, .record = request->new.records);
    list_hosts(pool, request, comparison);
}
