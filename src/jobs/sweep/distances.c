/* How far a neighbor reaches. */
#include "internal.h"

/* A bit for each distance. */
struct reach {
    const struct record_case *c;
    unsigned hurts, spares, open;
};

/* "the same core and the same cache" */
static const char *distances_text(struct pool *pool, unsigned distances)
{
    static const char *const places[DISTANCES] = {NULL, "the same core", "the same cache",
                                                  "another cache", "another node"};
    struct strings chosen = {0};

    for (enum distance d = DISTANCE_SIBLING; d < DISTANCES; d++)
        if (distances >> d & 1)
            strings_add(pool, &chosen, places[d]);
    return list_text(pool, &chosen);
}

static const char *reach_text(struct pool *pool, const struct reach *r)
{
    bool is_farther = r->hurts && !r->open && (r->spares & -r->spares) > r->hurts;
    const char *text =
        r->hurts ? text_format(pool, "hurts from %s", distances_text(pool, r->hurts)) : NULL;

    if (r->spares)
        text =
            text_join(pool, text, ", and ",
                      text_format(pool, "%s from %s", r->hurts ? "not" : "does not hurt",
                                  is_farther ? "farther away" : distances_text(pool, r->spares)));
    if (!r->open)
        return text;
    return text ? text_format(pool, "%s; from %s it is undecided", text,
                              distances_text(pool, r->open))
                : text_format(pool, "may or may not hurt from %s: that is undecided",
                              distances_text(pool, r->open));
}

static void add_reach(const struct record *record, const struct reach *r, struct findings *out)
{
    struct pool *pool = out->pool;
    const struct question *q = &record->question;
    struct strings varying = record_varying(pool, record), others = {0};

    FOR_EACH (name, varying.items, varying.count)
        if (question_varies(q, *name) == VARIES_OTHER ||
            question_varies(q, *name) == VARIES_WORKLOAD ||
            question_varies(q, *name) == VARIES_TUNING)
            strings_add(pool, &others, *name);
    findings_add(out, "reach", RANK_LEADS, "At %s, the neighbor %s %s.",
                 text_join(pool, budget_text(pool, r->c), ", with ",
                           others.count ? case_label(pool, record, r->c, &others) : NULL),
                 text_clip(pool, question_value(q, &r->c->parameters, VARIES_NEIGHBOR) ?: "?", 40),
                 reach_text(pool, r));
}

/* For each neighbor and budget, the distances that it hurts from. Then the worst of all. */
void distances_find(const struct analysis *a, struct findings *out)
{
    SCRATCH_POOL(pool);
    const struct question *q = &a->record->question;
    const struct estimate *worst = NULL;
    struct name_index by_key = {0};
    struct reach *reaches = NEW(&pool, struct reach, a->inquiries.count);
    size_t count = 0;

    FOR_EACH (at, a->inquiries.items, a->inquiries.count) {
        const struct estimate *e = (*at)->estimates;
        enum distance distance = DISTANCE_ANY;

        if ((*at)->kind != INQUIRY_SLOWDOWN || !text_equal(e->tenant, q->roles[ROLE_MEASURED]) ||
            !distance_parse(question_value(q, &e->c->parameters, VARIES_DISTANCE) ?: "", &distance,
                            &(struct error){0}))
            continue;
        const char *key = question_key(&pool, q, &e->c->parameters, 1 << VARIES_DISTANCE);

        if (name_index_find(&by_key, key) == NOT_FOUND) {
            name_index_add(&pool, &by_key, key, count);
            reaches[count++].c = e->c;
        }
        struct reach *reach = &reaches[name_index_find(&by_key, key)];

        if (e->effect == EFFECT_WORSE)
            reach->hurts |= 1U << distance;
        else if (e->effect == EFFECT_UNDECIDED)
            reach->open |= 1U << distance;
        else
            reach->spares |= 1U << distance;
        worst = e->effect == EFFECT_WORSE && estimate_is_larger(e, worst) ? e : worst;
    }
    FOR_EACH (reach, reaches, count)
        add_reach(a->record, reach, out);
    if (worst)
        findings_add_slowed(out, a->record, worst);
}
