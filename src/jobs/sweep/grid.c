/* Arranges a sweep's cases into budgets by mechanisms. */
#include "internal.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { ON_THE_GRID = 1 << VARIES_MECHANISM | 1 << VARIES_BUDGET };

/* Cases that differ only in mechanism and budget. One without some parameter, such as a period
 * outside quota mode, belongs to the group of every value of it. */
struct family {
    struct pairs parameters;
    size_t *cases, count;
    bool is_in_a_group, has_neighbored_twin;
    size_t group; /* that it heads, counted from 1 */
};

struct families {
    const struct record *record;
    struct family *items;
    size_t count;
    struct name_index by_key;
    size_t *shapes, shape_count; /* a family for each set of names */
};

static struct families list_families(struct pool *pool, const struct record *record)
{
    const struct question *q = &record->question;
    struct families all = {.record = record, .items = NEW(pool, struct family, record->case_count)};
    struct name_index shapes = {0};

    for (size_t i = 0; i < record->case_count; i++) {
        if (isfinite(record->cases[i].allowance)) /* a side step of a search */
            continue;
        const char *key = question_key(pool, q, &record->cases[i].parameters, ON_THE_GRID),
                   *shape = "";
        size_t at = MIN(name_index_find(&all.by_key, key), all.count);
        if (at == all.count) {
            name_index_add(pool, &all.by_key, key, at);
            struct family *fresh = &all.items[all.count++];
            FOR_EACH (p, record->cases[i].parameters.items, record->cases[i].parameters.count) {
                if (!(ON_THE_GRID >> question_varies(q, p->name) & 1)) {
                    pairs_set(pool, &fresh->parameters, p->name, p->value);
                    shape = text_join(pool, shape, " ", p->name);
                }
            }
            if (name_index_find(&shapes, shape) == NOT_FOUND) {
                name_index_add(pool, &shapes, shape, 0);
                *PUSH(pool, all.shapes, all.shape_count) = all.count - 1;
            }
        }
        struct family *family = &all.items[at];
        *PUSH(pool, family->cases, family->count) = i;
    }
    return all;
}

/* The family of that shape with these values, or with them but alone; or NULL. */
static struct family *find_family(const struct families *all, size_t shape,
                                  const struct pairs *values, bool alone)
{
    SCRATCH_POOL(pool);
    const struct question *q = &all->record->question;
    struct pairs wanted = pairs_copy(&pool, &all->items[shape].parameters);

    FOR_EACH (p, wanted.items, wanted.count) {
        p->value = alone && question_varies(q, p->name) == VARIES_NEIGHBOR
                       ? question_alone(q)
                       : pairs_get(values, p->name);
        if (!p->value)
            return NULL;
    }
    size_t at = name_index_find(&all->by_key, question_key(&pool, q, &wanted, 0));
    return at == NOT_FOUND ? NULL : &all->items[at];
}

static void add_case(struct pool *pool, const struct sweep_answer *s, size_t index,
                     struct sweep_group *group, struct name_index *budgets)
{
    const struct record_case *c = &s->record->cases[index];
    size_t subject = c->roles[ROLE_MEASURED];

    if (c->trial_count == 0 || subject == NOT_FOUND || c->is_deployed)
        return;
    size_t at = name_index_find(budgets, c->budget);
    if (at == NOT_FOUND || !group->rows) {
        at = group->row_count;
        name_index_add(pool, budgets, c->budget, group->row_count);
        struct sweep_row *fresh = PUSH(pool, group->rows, group->row_count);
        *fresh = (struct sweep_row){.cpus = c->budget, .best = -1, .advice.mode = -1};
        FOR_EACH (cell, fresh->cells, MECHANISMS)
            *cell = (struct sweep_cell){.case_index = NOT_FOUND, .subject = NOT_FOUND};
    }
    struct sweep_row *row = &group->rows[at];
    row->whole_arena = record_fills_arena(s->record, c);
    row->cells[c->mechanism].case_index = index;
    row->cells[c->mechanism].subject = subject;
    if (group->metric == NOT_FOUND ||
        (group->metric < METRIC_FIXED && s->analysis->cases[index].runs > 0))
        group->metric = s->analysis->cases[index].tenants[subject].metric;
}

static int compare_budgets(const void *a, const void *b)
{
    double x = number_or_nan(((const struct sweep_row *)a)->cpus),
           y = number_or_nan(((const struct sweep_row *)b)->cpus);
    return (x > y) - (x < y);
}

static void add_group(struct pool *pool, struct sweep_answer *s, const struct families *all,
                      struct family *head)
{
    struct sweep_group *group = PUSH(pool, s->groups, s->group_count);
    struct name_index budgets = {0};

    *group = (struct sweep_group){.parameters = pairs_copy(pool, &head->parameters),
                                  .alone = s->record->cases[head->cases[0]].is_alone,
                                  .metric = NOT_FOUND};
    head->group = s->group_count;
    FOR_EACH (shape, all->shapes, all->shape_count) {
        struct family *own = find_family(all, *shape, &head->parameters, false),
                      *alone =
                          group->alone ? NULL : find_family(all, *shape, &head->parameters, true);
        if (own)
            own->is_in_a_group = true;
        for (size_t i = 0; own && i < own->count; i++)
            add_case(pool, s, own->cases[i], group, &budgets);
        if (alone && alone != own)
            alone->has_neighbored_twin = true;
        for (size_t i = 0; alone && i < alone->count; i++)
            if (record_fills_arena(s->record, &s->record->cases[alone->cases[i]]))
                add_case(pool, s, alone->cases[i], group, &budgets);
    }
    if (group->row_count)
        qsort(group->rows, group->row_count, sizeof(*group->rows), compare_budgets);
}

void grid_arrange(struct pool *pool, struct sweep_answer *s)
{
    SCRATCH_POOL(scratch);

    if (!record_is_grid(s->record))
        return;
    struct families all = list_families(&scratch, s->record);
    /* Those with the most parameters first, so that the others find a group to belong to. */
    for (size_t size = s->record->parameters.count + 1; size-- > 0;)
        FOR_EACH (family, all.items, all.count)
            if (family->parameters.count == size && !family->is_in_a_group)
                add_group(pool, s, &all, family);
    FOR_EACH (family, all.items, all.count)
        if (family->group)
            s->groups[family->group - 1].is_shown =
                s->groups[family->group - 1].row_count > 0 && !family->has_neighbored_twin;
}

bool sweep_row_counts(const struct sweep_group *group, const struct sweep_row *row)
{
    return row->best >= 0 && (!row->whole_arena || group->alone);
}

/* Beside several neighbors, turned round: a matrix of neighbors by mechanisms for each budget. */
void sweep_conclude(struct sweep_answer *s)
{
    struct pool *pool = s->analysis->pool;
    SCRATCH_POOL(scratch);
    const struct question *q = &s->record->question;
    struct name_index by_key = {0};

    if (!record_has_panel(s->record))
        return;
    FOR_EACH (group, s->groups, s->group_count) {
        FOR_EACH (row, group->rows, group->row_count) {
            const char *key =
                text_join(&scratch, row->cpus, " ",
                          question_key(&scratch, q, &group->parameters, 1 << VARIES_NEIGHBOR));

            if (group->alone || row->whole_arena)
                continue;
            if (name_index_find(&by_key, key) == NOT_FOUND) {
                name_index_add(&scratch, &by_key, key, s->panel_count);
                *PUSH(pool, s->panels, s->panel_count) =
                    (struct sweep_group){.parameters = group->parameters,
                                         .budget = row->cpus,
                                         .is_shown = true,
                                         .metric = group->metric};
            }

            struct sweep_group *panel = &s->panels[name_index_find(&by_key, key)];
            struct sweep_row *copy = PUSH(pool, panel->rows, panel->row_count);

            *copy = *row;
            copy->neighbor = question_value(q, &group->parameters, VARIES_NEIGHBOR);
        }
    }
}

const struct sweep_group *only_group(const struct sweep_answer *s)
{
    const struct sweep_group *found = NULL;

    FOR_EACH (group, s->panels ?: s->groups, s->panel_count ?: s->group_count) {
        if (group->is_shown && found)
            return NULL;
        found = group->is_shown ? group : found;
    }
    return found;
}

const struct estimate *cell_slowdown(const struct analysis *a, const struct sweep_cell *cell)
{
    return cell->case_index == NOT_FOUND
               ? NULL
               : a->cases[cell->case_index].tenants[cell->subject].slowdown;
}
