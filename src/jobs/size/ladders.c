/* Runs the search of `size` on the cases of a sweep, one ladder of budgets after another. */
#include "internal.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

static int compare_budgets(const void *a, const void *b, void *context)
{
    const struct record_case *cases = context;
    double x = cases[*(const size_t *)a].rung, y = cases[*(const size_t *)b].rung;

    return (x > y) - (x < y);
}

/* A case alone is a rung only where no neighbor has room; beside a case with one, it is none. */
static struct ladder *list_ladders(struct pool *pool, const struct record *header, size_t *count)
{
    struct ladder *ladders = NEW(pool, struct ladder, header->case_count);
    struct name_index by_key = {0};
    bool *is_base = NEW(pool, bool, header->case_count);

    FOR_EACH (c, header->cases, header->case_count)
        if (c->base != NOT_FOUND && header->cases[c->base].is_alone)
            is_base[c->base] = true;
    for (size_t i = 0; i < header->case_count; i++) {
        const char *key =
            question_key(pool, &header->question, &header->cases[i].parameters, ALONG_LADDER);
        if (header->cases[i].skipped || is_base[i])
            continue;
        if (name_index_find(&by_key, key) == NOT_FOUND)
            name_index_add(pool, &by_key, key, (*count)++);
        struct ladder *l = &ladders[name_index_find(&by_key, key)];
        if (isinf(header->cases[i].allowance))
            *PUSH(pool, l->cases, l->count) = i;
        else
            *PUSH(pool, l->eased, l->eased_count) = i;
    }
    FOR_EACH (l, ladders, *count) {
        if (l->count == 0) /* a file may give a neighbor's limit in every case */
            *l = (struct ladder){.cases = l->eased, .count = l->eased_count};
        qsort_r(l->cases, l->count, sizeof(*l->cases), compare_budgets, header->cases);
    }

    return ladders;
}

bool ladders_have_one_neighbor(const struct record *header)
{
    SCRATCH_POOL(pool);
    size_t count = 0;
    const struct ladder *ladders = list_ladders(&pool, header, &count);

    FOR_EACH (l, ladders, count)
        for (size_t i = 1; i < l->count; i++)
            if (compare_budgets(&l->cases[i - 1], &l->cases[i], header->cases) == 0)
                return false;
    return true;
}

size_t size_count_trials(const struct run *run)
{
    const struct experiment *experiment = &run->experiment;
    SCRATCH_POOL(pool);
    size_t count = 0, trials = 0;
    const struct ladder *ladders = list_ladders(&pool, &run->header, &count);

    /* The bisection and a look at the top; then the candidate and the step below it. */
    FOR_EACH (l, ladders, count) {
        size_t steps = (size_t)ceil(log2((double)l->count)) + (l->count > 2) + (l->eased_count > 0),
               confirmed = MIN(l->count, 2);
        trials += (size_t)experiment->warmup +
                  (ladder_decides(experiment)
                       ? steps + 3 * confirmed
                       : STEERING_ROUNDS * steps + confirmed * (size_t)experiment->runs);
    }
    return trials;
}

static bool search(struct ladder *l, struct sizing *found)
{
    if (l->eased_count)
        return limit_search(l, found);
    return search_confirm(l->count, search_candidate(l->count, ladder_guess(l), ladder_measure, l),
                          ladder_measure, l, found);
}

void size_list_ranges(const struct run *run, struct table *table)
{
    const struct record *header = &run->header;
    size_t count = 0;
    const struct ladder *ladders = list_ladders(table->pool, header, &count);

    FOR_EACH (l, ladders, count) {
        const struct record_case *first = &header->cases[*l->cases];

        table_short(table, sizing_label(table->pool, header, first) ?: header->question.vary);
        table_text(table, first->budget);
        table_text(table, header->cases[l->cases[l->count - 1]].budget);
        table_number(table, (double)l->count);
        table_text(table, l->eased_count ? "the rest, or less if it is in the way"
                          : first->roles[ROLE_NEIGHBOR] != NOT_FOUND && !header->question.vary
                              ? "the rest"
                              : NULL);
    }
}

bool size_measure(struct run *run, struct error *err)
{
    const struct record *record = &run->folder.record;
    struct sizings found = {.target = run->header.question.target};
    size_t count = 0;

    if (!targets_parse(run->pool, found.target, &found.targets, err))
        return false;
    struct ladder *ladders = list_ladders(run->pool, &run->header, &count);
    int64_t end_ns = run->begun_ns + run->experiment.decide_ns - llround(run->earlier_s * SECOND);

    FOR_EACH (l, ladders, count) {
        struct sizing sizing;
        l->run = run;
        l->targets = &found.targets;
        l->err = err;
        l->deadline_ns = clock_now_ns() + (end_ns - clock_now_ns()) / (ladders + count - l);
        for (int64_t round = 1 - run->experiment.warmup; round < 1; round++)
            if (!round_run(run, &(struct round){round, &l->cases[l->count - 1], .count = 1}, err))
                return false;
        struct ladder listed = *l;
        bool finished = search(l, &sizing);
        if (l->failed)
            return false;
        sizing.case_index = l->cases[sizing.case_index];
        if (finished && !sizing.confirmed &&
            budget_count(record, sizing.case_index, &found.targets, true).spoiled)
            sizing.remark =
                sizing.verdict == SIZING_OUT_OF_REACH ? REMARK_SPOILED : REMARK_SOME_SPOILED;
        sizing.trials = (size_t)run->experiment.warmup;
        FOR_EACH (index, listed.cases, listed.count)
            sizing.trials += record->cases[*index].trial_count;
        FOR_EACH (index, listed.eased, listed.eased_count)
            sizing.trials += record->cases[*index].trial_count;
        sizing.grid_trials = l->count * (size_t)run->experiment.runs;
        *PUSH(run->pool, found.items, found.count) = sizing;
        if (!finished)
            break;
    }
    return folder_add_sizings(&run->folder, &run->header, &found, err);
}
