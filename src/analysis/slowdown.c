/* What a neighbor cost. */
#include "internal.h"

struct pair_of_cases {
    struct series beside, alone;
    enum better better;
    double allowance, margin;
    struct effect effect;
};

static bool judge(void *context, size_t slots, double alpha)
{
    struct pair_of_cases *p = context;

    p->effect = effect_between(series_head(p->beside, slots), series_head(p->alone, slots),
                               p->better, p->allowance, alpha);
    return p->effect.is_clear || effect_is_within(&p->effect, p->alone, p->margin) ||
           p->effect.worse.high < (p->effect.worse.logs ? 1 : 0); /* it helped */
}

static struct inquiry find_slowdown(struct analysis *a, size_t index, size_t t, size_t twin,
                                    const struct looks *looks)
{
    SCRATCH_POOL(pool);
    const struct record *record = a->record;
    size_t base = record->cases[index].base;
    struct tenant_summary *s = &a->cases[index].tenants[t];
    struct metric_descriptor metric = metric_of(record, s->metric);
    struct pair_of_cases p = {metric_steady_series(&pool, record, index, t, s->metric),
                              metric_steady_series(&pool, record, base, twin, s->metric),
                              metric.better,
                              head_start_allowance(a, base, twin),
                              record->question.margin,
                              EFFECT_UNKNOWN};
    struct inquiry inquiry = {
        .is_settled = looks_walk(looks, (struct series[]){p.beside, p.alone}, 2, judge, &p)};
    double distance = fabs(log(p.effect.worse.value));
    if (record->allows_worst_head_start)
        p.effect =
            effect_between(metric_series(&pool, record, index, t, s->metric),
                           metric_series(&pool, record, base, twin, s->metric), metric.better,
                           s->metric == METRIC_REAL_S || record->cases[index].tenants[t].steady
                               ? a->cases[base].tenants[twin].quota_error
                               : 0,
                           ALPHA);

    inquiry.rounds = (size_t)fmax(p.effect.worse.degrees + 1, 0);
    inquiry.rounds_needed = p.effect.worse.logs
                                ? looks_rounds_needed(&p.effect.worse, inquiry.rounds,
                                                      fmax(distance, log1p(p.margin) - distance))
                                : NAN;
    s->steady_slowdown = p.effect;
    s->slowdown = effect_between(metric_series(&pool, record, index, t, s->metric),
                                 metric_series(&pool, record, base, twin, s->metric), metric.better,
                                 0, ALPHA);
    s->blame = blame_find(a, (struct pairing){index, t, base, twin}, &p.effect);
    return inquiry;
}

size_t slowdowns_count(const struct record *record)
{
    size_t count = 0;

    FOR_EACH (c, record->cases, record->case_count)
        count += c->base == NOT_FOUND ? 0 : MAX(c->timed_count, 1);
    return count;
}

/* Slowdowns are what a run settles in a panel, and where it has no ranking and no claim. */
void slowdowns_find(struct analysis *a)
{
    const struct record *record = a->record;
    bool are_asked = a->contrasts == 0 || a->panel_count;

    a->contrasts = a->contrasts ?: slowdowns_count(record);

    struct looks looks =
        are_asked ? record_looks(record, a->contrasts) : (struct looks){.alpha = ALPHA};

    if (a->panel_count && !looks.is_sequential) /* one neighbor in twenty would seem to hurt */
        looks.alpha /= (double)MAX(slowdowns_count(record), 1);
    for (size_t i = 0; i < record->case_count; i++) {
        const struct record_case *c = &record->cases[i];
        for (size_t t = 0; c->base != NOT_FOUND && t < c->tenant_count; t++) {
            size_t twin = record_find_tenant(&record->cases[c->base], c->tenants[t].name);
            if (twin == NOT_FOUND)
                continue;
            struct inquiry inquiry = find_slowdown(a, i, t, twin, &looks);
            if (!are_asked || !record_tenant_is_judged(c, t) || !c->trial_count)
                continue;
            *PUSH(a->findings.pool, inquiry.cases, inquiry.count) = i;
            *PUSH(a->findings.pool, inquiry.cases, inquiry.count) = c->base;
            inquiry.about.c = c;
            *PUSH(a->findings.pool, a->inquiries, a->inquiry_count) = inquiry;
        }
    }
}
