/* Places each case in the question: who plays which role, and which case it is held against. */
#include "internal.h"

#include <math.h>

static void place(const struct question *q, struct record_case *c)
{
    const char *const *mechanism =
        LOOKUP(question_value(q, &c->parameters, VARIES_MECHANISM), mechanism_names);
    const char *neighbor = question_value(q, &c->parameters, VARIES_NEIGHBOR),
               *allowance = question_value(q, &c->parameters, VARIES_ALLOWANCE);

    for (size_t r = 0; r < ROLE_COUNT; r++)
        c->roles[r] = record_find_tenant(c, q->roles[r]);
    c->mechanism = mechanism ? (int)(mechanism - mechanism_names) : -1;
    c->budget = question_value(q, &c->parameters, VARIES_BUDGET);
    c->is_alone = neighbor
                      ? text_equal(neighbor, question_alone(q))
                      : question_axis(q, VARIES_BUDGET) && c->roles[ROLE_NEIGHBOR] == NOT_FOUND;
    c->base = NOT_FOUND;
    c->is_deployed = text_equal(question_value(q, &c->parameters, VARIES_MECHANISM), DEPLOYED);
    c->rung = number_or_nan(c->budget);
    c->allowance = allowance ? number_or_nan(allowance) : INFINITY;
    if (q->vary && c->budget) {
        const struct axis *axis = name_lookup(q->vary, q->axes, q->axis_count, sizeof(*axis));
        c->rung = axis ? (double)strings_find(&axis->values, c->budget) : NAN;
    }
}

static void find_bases(struct record *record, const struct contrast *contrast)
{
    SCRATCH_POOL(pool);
    struct name_index cases = {0};

    for (size_t i = 0; i < record->case_count; i++)
        name_index_add(&pool, &cases,
                       question_key(&pool, &record->question, &record->cases[i].parameters, 0), i);
    FOR_EACH (c, record->cases, record->case_count) {
        struct pairs twin = pairs_copy(&pool, &c->parameters);
        if (text_equal(pairs_get(&twin, contrast->axis) ?: contrast->against, contrast->against))
            continue;
        pairs_set(&pool, &twin, contrast->axis, contrast->against);
        c->base = name_index_find(&cases, question_key(&pool, &record->question, &twin, 0));
        if (c->base == NOT_FOUND) /* a case alone is at no distance */
            c->base = name_index_find(
                &cases, question_key(&pool, &record->question, &twin, 1 << VARIES_DISTANCE));
    }
}

static void list_axes(struct pool *pool, struct record *record)
{
    struct question *q = &record->question;
    struct axis *axes = NEW(pool, struct axis, record->parameters.count);

    for (size_t i = 0; i < record->parameters.count; i++) {
        SCRATCH_POOL(scratch);
        struct name_index seen = {0};
        axes[i] = (struct axis){.name = record->parameters.items[i],
                                .varies = question_varies(q, record->parameters.items[i])};
        if (q->vary && (text_equal(q->vary, axes[i].name) || axes[i].varies == VARIES_BUDGET))
            axes[i].varies = text_equal(q->vary, axes[i].name) ? VARIES_BUDGET : VARIES_OTHER;
        FOR_EACH (c, record->cases, record->case_count) {
            const char *value = pairs_get(&c->parameters, axes[i].name);
            if (value && name_index_find(&seen, value) == NOT_FOUND) {
                name_index_add(&scratch, &seen, value, 0);
                strings_add(pool, &axes[i].values, value);
            }
        }
    }
    q->axes = axes;
    q->axis_count = record->parameters.count;
}

const struct record_case *record_off_grid(const struct record *record)
{
    FOR_EACH (c, record->cases, record->case_count)
        if ((c->mechanism < 0 && !c->is_deployed) || isnan(number_or_nan(c->budget)) ||
            (!c->skipped && c->roles[ROLE_MEASURED] == NOT_FOUND))
            return c;
    return NULL;
}

void record_bind(struct pool *pool, struct record *record)
{
    struct question *q = &record->question;

    FOR_EACH (c, record->cases, record->case_count) {
        for (size_t t = c->tenant_index.count ? c->tenant_count : 0; t < c->tenant_count; t++) {
            name_index_add(pool, &c->tenant_index, c->tenants[t].name, t);
            c->timed_count += record_tenant_is_timed(&c->tenants[t]);
        }
    }
    question_infer(pool, record);
    list_axes(pool, record);
    q->margin = q->margin >= 0 ? q->margin : DEFAULT_MARGIN;
    q->roles[ROLE_LIMITED] = q->roles[ROLE_LIMITED] ?: q->roles[ROLE_MEASURED];
    FOR_EACH (c, record->cases, record->case_count)
        place(q, c);
    if (question_base(q))
        find_bases(record, question_base(q));
    if (q->goal == GOAL_UNSAID)
        q->goal = record->writeup.claim_count ? GOAL_CLAIMS : GOAL_DESCRIBE;
}

bool record_is_grid(const struct record *record)
{
    const struct question *q = &record->question;

    return (q->goal == GOAL_RANK || q->goal == GOAL_SIZE) && !q->vary && record->case_count &&
           !record_off_grid(record);
}

bool record_has_panel(const struct record *record)
{
    const struct question *q = &record->question;
    const struct contrast *base = question_base(q);
    const struct axis *axis =
        base ? name_lookup(base->axis, q->axes, q->axis_count, sizeof(*axis)) : NULL;

    return q->goal == GOAL_RANK && !record->writeup.figure_count && axis &&
           axis->varies == VARIES_NEIGHBOR && axis->values.count > 2;
}

struct strings record_varying(struct pool *pool, const struct record *record)
{
    struct strings varying = {0};

    FOR_EACH (name, record->parameters.items, record->parameters.count) {
        const struct record_case *first = NULL;
        bool varies = false;
        for (size_t i = 0; i < record->case_count && !varies; i++) {
            const struct record_case *c = &record->cases[i];
            if (!c->trial_count && record->trial_count) /* in a plan, every case counts */
                continue;
            first = first ?: c;
            varies =
                !text_equal(pairs_get(&c->parameters, *name), pairs_get(&first->parameters, *name));
        }
        if (varies)
            strings_add(pool, &varying, *name);
    }
    return varying;
}
