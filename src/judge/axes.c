/* Holds each value of an axis against its first, where no other inquiry is about that axis. */
#include "internal.h"

#include <math.h>
#include <stdlib.h>

/* A sweep ranks its mechanisms at each budget, and has its neighbors' slowdowns. Its workloads
 * are other work, not other settings. */
static bool is_compared(const struct analysis *a, const struct axis *axis, bool is_grid)
{
    const struct contrast *base = question_base(&a->record->question);

    if (axis->values.count < 2 || (base && text_equal(base->axis, axis->name)))
        return false;
    return !is_grid || axis->varies == VARIES_OTHER || axis->varies == VARIES_TUNING ||
           axis->varies == VARIES_VARIANT;
}

static void list_pair(struct analysis *a, const struct axis *axis, size_t index, size_t base)
{
    const struct record_case *c = &a->record->cases[index];

    for (size_t t = 0; t < c->tenant_count; t++) {
        size_t twin = record_find_tenant(&a->record->cases[base], c->tenants[t].name),
               metric = a->cases[index].tenants[t].metric;

        if (twin == NOT_FOUND || !record_tenant_is_judged(c, t))
            continue;
        if (!a->cases[index].runs)
            metric = a->cases[base].tenants[twin].metric;
        else if (a->cases[base].runs && a->cases[base].tenants[twin].metric != metric)
            continue;
        struct inquiry *inquiry =
            inquiry_add(a, (struct inquiry){INQUIRY_AXIS, .is_asked = true, .axis = axis});
        inquiry_add_pair(a, inquiry, (struct pairing){index, t, base, twin}, metric,
                         BASIS_MEASURED);
    }
}

void axes_list(struct analysis *a)
{
    SCRATCH_POOL(pool);
    const struct record *record = a->record;
    const struct question *q = &record->question;
    struct name_index cases = {0};

    if (q->goal == GOAL_SIZE || q->goal == GOAL_RACE || q->goal == GOAL_TRY ||
        record->writeup.claim_count || record->writeup.figure_count)
        return;
    for (size_t i = 0; i < record->case_count; i++)
        if (record->cases[i].trial_count)
            name_index_add(&pool, &cases, question_key(&pool, q, &record->cases[i].parameters, 0),
                           i);
    FOR_EACH (axis, q->axes, q->axis_count) {
        if (!is_compared(a, axis, record_is_grid(record)))
            continue;
        FOR_EACH (c, record->cases, record->case_count) {
            SCRATCH_POOL(scratch);
            struct pairs twin = pairs_copy(&scratch, &c->parameters);
            const char *first = *axis->values.items;

            if (!c->trial_count || text_equal(pairs_get(&twin, axis->name) ?: first, first))
                continue;
            pairs_set(&scratch, &twin, axis->name, first);
            size_t base = name_index_find(&cases, question_key(&scratch, q, &twin, 0));
            if (base != NOT_FOUND)
                list_pair(a, axis, (size_t)(c - record->cases), base);
        }
    }
}

/* Clear effects by their size, then what is open, then what is the same. */
static int compare_effects(const void *a, const void *b)
{
    const struct estimate *x = (*(const struct inquiry *const *)a)->estimates,
                          *y = (*(const struct inquiry *const *)b)->estimates;

    if (estimate_is_clear(x) != estimate_is_clear(y))
        return estimate_is_clear(y) - estimate_is_clear(x);
    if ((x->effect == EFFECT_SAME) != (y->effect == EFFECT_SAME))
        return x->effect == EFFECT_SAME ? 1 : -1;
    if (isnan(x->interval.value) != isnan(y->interval.value))
        return isnan(x->interval.value) ? 1 : -1;
    return estimate_is_larger(y, x) - estimate_is_larger(x, y);
}

void axes_sort(struct pool *pool, struct analysis *a)
{
    FOR_EACH (at, a->inquiries.items, a->inquiries.count)
        if ((*at)->kind == INQUIRY_AXIS)
            *PUSH(pool, a->effects.items, a->effects.count) = *at;
    if (a->effects.count)
        qsort((void *)a->effects.items, a->effects.count, sizeof(*a->effects.items),
              compare_effects);
}

/* Whether the largest effect along an axis is clear, and no mechanism lost by more. */
bool analysis_effect_leads(const struct analysis *a)
{
    const struct estimate *largest = a->effects.count ? (*a->effects.items)->estimates : NULL;

    if (!largest || !estimate_is_clear(largest))
        return false;
    FOR_EACH (at, a->inquiries.items, a->inquiries.count)
        FOR_EACH (e, (*at)->estimates, (*at)->count)
            if (((*at)->kind == INQUIRY_RANKING || (*at)->kind == INQUIRY_DEPLOYED) &&
                estimate_is_clear(e) && estimate_is_larger(e, largest))
                return false;
    return true;
}
