/* What a question leaves unsaid. Nothing else reads meaning from the name of a tenant or a
 * parameter. */
#include "internal.h"

#include <math.h>

static void infer_axes(struct pool *pool, struct question *q, bool has_stated)
{
    static const struct axis usual[] = {{.name = "variant", .varies = VARIES_VARIANT},
                                        {.name = "mode", .varies = VARIES_MECHANISM},
                                        {.name = "cpus", .varies = VARIES_BUDGET},
                                        {.name = "workload", .varies = VARIES_WORKLOAD},
                                        {.name = "neighbor", .varies = VARIES_NEIGHBOR},
                                        {.name = "period", .varies = VARIES_TUNING},
                                        {.name = "burst", .varies = VARIES_TUNING}};
    struct axis *axes = NULL;
    size_t count = 0;

    FOR_EACH (axis, q->axes, q->axis_count)
        *PUSH(pool, axes, count) = *axis;
    /* The first is made by the names of cases, so no file need state it. */
    *PUSH(pool, axes, count) = usual[0];
    if (!has_stated)
        FOR_EACH (axis, usual + 1, COUNT(usual) - 1)
            *PUSH(pool, axes, count) = *axis;
    q->axes = axes;
    q->axis_count = count;
}

/* The tenant of that name, or else the only one that is timed, or in the background. */
static const char *infer_role(const struct record *record, const char *usual, bool background)
{
    const char *only = NULL;
    bool is_only = true;

    FOR_EACH (c, record->cases, record->case_count) {
        if (record_find_tenant(c, usual) != NOT_FOUND)
            return usual;
        FOR_EACH (tenant, c->tenants, c->tenant_count) {
            if (!tenant->runs || tenant->is_support || tenant->background != background)
                continue;
            is_only = is_only && (!only || text_equal(only, tenant->name));
            only = tenant->name;
        }
    }
    return is_only ? only : NULL;
}

static bool looks_like_a_sweep(const struct record *record)
{
    const struct question *q = &record->question;

    FOR_EACH (c, record->cases, record->case_count)
        if (!LOOKUP(question_value(q, &c->parameters, VARIES_MECHANISM), mechanism_names) ||
            isnan(number_or_nan(question_value(q, &c->parameters, VARIES_BUDGET))) ||
            !question_value(q, &c->parameters, VARIES_NEIGHBOR) ||
            (!c->skipped && record_find_tenant(c, q->roles[ROLE_MEASURED]) == NOT_FOUND))
            return false;
    return true;
}

void question_infer(struct pool *pool, struct record *record)
{
    struct question *q = &record->question;

    infer_axes(pool, q, q->axis_count > 0);
    const char *neighbor = question_axis(q, VARIES_NEIGHBOR),
               *mechanism = question_axis(q, VARIES_MECHANISM);
    bool has_neighbors = strings_find(&record->parameters, neighbor) != NOT_FOUND;
    q->roles[ROLE_MEASURED] = q->roles[ROLE_MEASURED] ?: q->roles[ROLE_LOAD] ?: q->roles[ROLE_LIMITED] ?: infer_role(record, "subject", false);
    if (has_neighbors && !q->roles[ROLE_NEIGHBOR])
        q->roles[ROLE_NEIGHBOR] = infer_role(record, "jerry", true);
    /* A server is in the background too, and 1.1.0 stored it as the neighbor. */
    if (text_equal(q->roles[ROLE_NEIGHBOR], q->roles[ROLE_LIMITED] ?: q->roles[ROLE_MEASURED]))
        q->roles[ROLE_NEIGHBOR] = NULL;
    if (q->goal == GOAL_UNSAID && looks_like_a_sweep(record))
        q->goal = text_starts(record->command, "cgbench size ") ? GOAL_SIZE : GOAL_RANK;
    if (q->contrast_count)
        return;
    q->contrasts = NULL;
    if (q->goal == GOAL_RANK && mechanism)
        *PUSH(pool, q->contrasts, q->contrast_count) = (struct contrast){mechanism, NULL};
    if (has_neighbors)
        *PUSH(pool, q->contrasts, q->contrast_count) = (struct contrast){neighbor, NO_NEIGHBOR};
}
