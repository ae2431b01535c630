/* Puts inquiries together. */
#include "internal.h"

#include <sys/param.h>

struct confidence record_confidence(const struct record *record, size_t contrasts)
{
    const struct record_start *last = record_last_start(record);
    struct confidence confidence = {.alpha = ALPHA / (double)MAX(contrasts, 1),
                                    .has_few_rounds = record->question.goal == GOAL_TRY};
    size_t starts = 0;

    for (size_t i = 0; i < record->start_count; i++) {
        size_t end =
            i + 1 < record->start_count ? record->starts[i + 1].first_trial : record->trial_count;

        if (record->starts[i].first_trial == end)
            continue;
        starts++;
        confidence.is_sequential = confidence.is_sequential || record->starts[i].decide_s > 0;
    }
    if (confidence.is_sequential && !record->is_growing && !record_has_time_left(record))
        confidence.time_up = starts;
    if (!confidence.is_sequential && last->precision > 0 && last->runs > 1)
        confidence.pilot = (size_t)last->runs;
    return confidence;
}

struct inquiry *inquiries_add(struct pool *pool, struct inquiries *list, struct inquiry inquiry)
{
    struct inquiry *added = NEW(pool, struct inquiry, 1);

    *added = inquiry;
    *PUSH(pool, list->items, list->count) = added;
    return added;
}

struct inquiry *inquiry_add(struct analysis *a, struct inquiry inquiry)
{
    return inquiries_add(a->pool, &a->inquiries, inquiry);
}

void inquiry_add_case(struct pool *pool, struct inquiry *inquiry, size_t case_index)
{
    FOR_EACH (known, inquiry->cases, inquiry->case_count)
        if (*known == case_index)
            return;
    *PUSH(pool, inquiry->cases, inquiry->case_count) = case_index;
}

void inquiry_add_pair(struct analysis *a, struct inquiry *inquiry, struct pairing p, size_t metric,
                      enum basis basis)
{
    struct pool *pool = a->pool;
    const struct record *record = a->record;
    struct source own = {p.index, p.tenant, metric, .basis = basis},
                  other = {p.base, p.twin, metric, .basis = basis};

    inquiry_add_case(pool, inquiry, p.index);
    inquiry_add_case(pool, inquiry, p.base);
    *PUSH(pool, inquiry->estimates, inquiry->count) =
        (struct estimate){.c = &record->cases[p.index],
                          .base = &record->cases[p.base],
                          .tenant = record->cases[p.index].tenants[p.tenant].name,
                          .metric = record->metrics.items[metric],
                          .better = metric_of(record, metric).better,
                          .basis = basis,
                          .own = readings_of(pool, record, own),
                          .other = readings_of(pool, record, other)};
}

void inquiry_note_open(struct inquiry *inquiry, const struct estimate *e)
{
    const struct estimate *open = inquiry->open;

    if (e->obstacle && (!open || e->obstacle < open->obstacle ||
                        (e->obstacle == open->obstacle && e->rounds_needed > open->rounds_needed)))
        inquiry->open = e;
}
