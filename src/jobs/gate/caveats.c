/* What a gate's verdicts do not cover: all else that differs between its sides. */
#include "internal.h"

#include <math.h>
#include <string.h>

#define TOLERANCE 0.001
#define OTHER_WORK "the work differed, so the ratios may not be about the host: in %s, %s"

/* NULL for none. */
static const char *change_text(struct pool *pool, const struct work_change *change)
{
    switch (change->kind) {
    case WORK_TENANTS:
        return "the sides have other tenants";
    case WORK_TEXT:
        return text_format(pool, "%s's \"%s\" became \"%s\"", change->tenant, change->was,
                           change->is);
    case WORK_REVISION:
        return text_format(pool, "%s ran another revision of the built-in %s", change->tenant,
                           change->was);
    case WORK_INPUT:
        return text_format(pool, "%s had another masked value, or read a file with other content",
                           change->tenant);
    default:
        return NULL;
    }
}

const char *other_work_text(struct pool *pool, const struct work_change *change)
{
    return text_format(pool, OTHER_WORK, change->c->name, change_text(pool, change));
}

bool work_change_is_of_defaults(const struct work_change *change)
{
    if (change->kind != WORK_TEXT)
        return change->kind == WORK_NEW_CASE;
    return change->c->tenants[record_find_tenant(change->c, change->tenant)].is_built_in ||
           !strstr(change->was, "warmed=") != !strstr(change->is, "warmed=");
}

/* A count of the work that was set, which is another on the new side; or NULL. */
static const char *count_difference(struct pool *pool, const struct compare_request *request,
                                    const struct subject *subject)
{
    static const enum known counts[] = {KNOWN_PRIMES, KNOWN_READS, KNOWN_OPS};
    SCRATCH_POOL(scratch);

    if (subject->c->tenants[record_find_tenant(subject->c, subject->tenant)].by_clock)
        return NULL;
    FOR_EACH (count, counts, COUNT(counts)) {
        struct subject counted = {subject->c, subject->tenant, known_names[*count]};
        struct spread a = series_spread(
                          subject_read(&scratch, &counted, request->old.records).series),
                      b = series_spread(
                          subject_read(&scratch, &counted, request->new.records).series);
        /* A count that varies from round to round is a result, not the work that was set. */
        bool is_fixed =
            a.max - a.min <= TOLERANCE * a.median && b.max - b.min <= TOLERANCE * b.median;
        if (is_fixed && fabs(a.median - b.median) > TOLERANCE * a.median &&
            !text_equal(subject->metric, counted.metric))
            return text_format(pool, "%s went from %s to %s", counted.metric,
                               number_text(pool, a.median), number_text(pool, b.median));
    }
    return NULL;
}

/* Each record is held against the first of the other side. */
static struct work_change work_difference(const struct compare_request *request,
                                          const struct subject *subject)
{
    const struct record_case *old = subject->c, *new = subject_case(subject, request->new.records);
    struct work_change change = {0};

    for (size_t i = 0; i < request->old.count && !change.kind; i++)
        change = case_work_change(subject_case(subject, &request->old.records[i]), new);
    for (size_t i = 0; i < request->new.count && !change.kind; i++)
        change = case_work_change(old, subject_case(subject, &request->new.records[i]));
    return change;
}

static void warn_of_size(const struct record *old, const struct record *new, struct findings *out)
{
    struct work_change change = record_work_change(old, new);

    if (old->work_cpus && old->work_cpus != new->work_cpus &&
        old->question.goal == GOAL_RANK &&change.kind ==
            WORK_TEXT &&work_change_is_of_defaults(&change))
        WARN(out, "other-size",
             "the default work follows the budgets, and in %1$s was that of %2$d CPUs; --work-cpus "
             "%2$d brings it back",
             old->path, (int)old->work_cpus);
}

static void warn_of_work(const struct comparison *gate, struct findings *out)
{
    size_t differing = 0;

    FOR_EACH (cell, gate->cells, gate->count) {
        SCRATCH_POOL(pool);
        struct work_change change = {0};

        if (cell == gate->cells || cell[-1].subject.c != cell->subject.c)
            change = work_difference(&gate->request, &cell->subject);
        const char *text =
            change_text(&pool, &change) ?: count_difference(&pool, &gate->request, &cell->subject);

        if (text && differing++ == 0)
            WARN(out, "other-work", OTHER_WORK, cell->subject.c->name, text);
    }
    if (differing > 1)
        findings_add(out, "more-other-work", RANK_REMARKS, "the work differed in %zu more",
                     differing - 1);
}

static void warn_of_side(struct side side, struct findings *out)
{
    FOR_EACH (record, side.records, side.count) {
        struct findings own = {.pool = out->pool};

        if (record_trials_wanted(record) > record->trial_count)
            WARN(out, "side-unfinished",
                 "%s is unfinished, with %zu of %zu trials; finish it with --resume", record->path,
                 record->trial_count, record_trials_wanted(record));
        warnings_of_trials(record, &own);
        FOR_EACH (warning, own.items, own.count)
            findings_add(out, warning->code, warning->rank, "%s: %s", record->path, warning->text);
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
    const struct record *alone =
        find_profiled(request->new, false) ? find_profiled(request->old, true) : NULL;

    if (!alone && find_profiled(request->old, false))
        alone = find_profiled(request->new, true);
    if (alone)
        WARN(out, "one-side-profiled",
             "%s was profiled and the other side was not, which can cost up to 2%%", alone->path);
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
            WARN(out, "new-cases", "cases that only the new side has, such as %s, are not gated",
                 subject->c->name);
            return;
        }
    }
}

static void warn_of_hosts(const struct comparison *gate, struct findings *out)
{
    const struct compare_request *request = &gate->request;
    size_t count = 0;
    const struct fact_change *changes =
        facts_changed(out->pool, request->old, request->new, &count);

    FOR_EACH (change, changes, count)
        if (text_has_word(SCHEDULER_FACTS, change->name, " "))
            WARN(out, "other-scheduling",
                 "the scheduler's settings differ: %s was %s, and is now %s", change->name,
                 change->old, change->new);
    for (size_t h = 0; h < request->new.count; h++)
        if (gate->is_suspect[h])
            WARN(out, "bad-host",
                 "%s by itself regresses against every old result; gate it against its own host's "
                 "baseline",
                 request->new.records[h].path);
}

void gate_warn(const struct comparison *gate, bool of_new_trials, struct findings *out)
{
    const struct compare_request *request = &gate->request;

    if (gate->left_out)
        WARN(out, "not-gated", "the old side has no %s for %s, which the gate leaves out",
             request->metric, counted(out->pool, gate->left_out, "case"));
    warn_of_size(request->old.records, request->new.records, out);
    warn_of_work(gate, out);
    warnings_of_changes(&gate->inquiries, out);
    warn_of_side(request->old, out);
    if (of_new_trials)
        warn_of_side(request->new, out);
    warn_of_new_cases(out->pool, request, out);
    warn_of_profiling(request, out);
    if (records_share_trials(request->old.records, request->new.records))
        WARN(out, "shared-trials",
             "%s holds the old side's own trials, so this tests nothing; measure into a new --out",
             request->new.records->path);
    warn_of_hosts(gate, out);
    if (gate->tally.of[REGRESSION_OPEN] == gate->count && gate->status == GATE_PASSED)
        WARN(out, "nothing-decided",
             "nothing was decided, so a regression may have gone unseen: measure more");
}
