/* Settles the inquiries of one record. All are listed and counted before any is judged. */
#include "internal.h"

/* Slowdowns are what a run settles in a panel, and where it has no ranking and no claim. */
void slowdowns_list(struct analysis *a)
{
    const struct record *record = a->record;
    bool are_asked = a->inquiries.count == 0 || record_has_panel(record);

    for (size_t i = 0; i < record->case_count; i++) {
        const struct record_case *c = &record->cases[i];

        if (c->base == NOT_FOUND || c->trial_count == 0)
            continue;
        for (size_t t = 0; t < c->tenant_count; t++) {
            struct tenant_summary *s = &a->cases[i].tenants[t];
            size_t twin = record_find_tenant(&record->cases[c->base], c->tenants[t].name);

            if (twin == NOT_FOUND || c->tenants[t].is_support ||
                record->cases[c->base].trial_count == 0)
                continue;
            struct inquiry *inquiry = inquiry_add(
                a, (struct inquiry){INQUIRY_SLOWDOWN,
                                    .is_asked = are_asked && record_tenant_is_judged(c, t)});
            inquiry_add_pair(a, inquiry, (struct pairing){i, t, c->base, twin}, s->metric,
                             BASIS_MEASURED);
            s->slowdown = inquiry->estimates;
        }
    }
}

struct census {
    size_t contrasts[INQUIRY_KINDS]; /* that are asked */
    bool *goes_on;                   /* by case: --decide may give it more rounds */
};

/* An inquiry has the error rate to itself. But under --decide all of a kind share it, as do those
 * along axes, and so do the slowdowns of a panel or of distances, or one neighbor in twenty would
 * seem to hurt. */
static struct confidence confidence_of(const struct record *record, const struct census *census,
                                       const struct inquiry *inquiry)
{
    struct confidence own = record_confidence(record, inquiry->count);

    if (inquiry->is_asked &&
        (own.is_sequential || inquiry->kind == INQUIRY_AXIS ||
         (inquiry->kind == INQUIRY_SLOWDOWN &&
          (record_has_panel(record) || question_axis(&record->question, VARIES_DISTANCE)))))
        return record_confidence(record, census->contrasts[inquiry->kind]);
    /* A pair has no more rounds than either of its cases. */
    FOR_EACH (index, inquiry->cases, inquiry->case_count)
        own.is_sequential = own.is_sequential && census->goes_on[*index];
    return own;
}

void pair_judge(const struct analysis *a, struct estimate *e, struct bounds bounds)
{
    bounds.margin = a->record->question.margin;
    estimate_judge(e, bounds);
    blame_find(a, e);
}

static void settle(struct analysis *a, struct inquiry *inquiry, struct confidence confidence)
{
    inquiry->open = NULL;
    FOR_EACH (e, inquiry->estimates, inquiry->count)
        estimate_make(e, confidence);
    if (inquiry->judge) {
        inquiry->judge(a, inquiry);
        return;
    }
    pair_judge(a, inquiry->estimates, (struct bounds){0});
    inquiry_note_open(inquiry, inquiry->estimates);
}

void inquiries_settle(struct analysis *a)
{
    SCRATCH_POOL(pool);
    struct census census = {.goes_on = NEW(&pool, bool, a->record->case_count)};

    FOR_EACH (at, a->inquiries.items, a->inquiries.count) {
        if (!(*at)->is_asked)
            continue;
        census.contrasts[(*at)->kind] += (*at)->count;
        FOR_EACH (index, (*at)->cases, (*at)->case_count)
            census.goes_on[*index] = true;
    }
    FOR_EACH (at, a->inquiries.items, a->inquiries.count) {
        struct confidence confidence = confidence_of(a->record, &census, *at);

        settle(a, *at, confidence);
        confidence.is_last_look = true;
        if ((*at)->open && confidence.is_sequential && confidence.time_up)
            settle(a, *at, confidence);
    }
}
