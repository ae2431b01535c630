/* Which setting stands in the way of a smaller answer, by the trials that missed. */
#include "internal.h"

#include <math.h>

const char *const binds_names[] = {NULL, "limit", "weight", "cpuset", "neighbor"};

static bool is_same_search(const struct record *record, const struct record_case *a,
                           const struct record_case *b)
{
    SCRATCH_POOL(pool);

    return text_equal(question_key(&pool, &record->question, &a->parameters, ALONG_LADDER),
                      question_key(&pool, &record->question, &b->parameters, ALONG_LADDER));
}

/* What a smaller budget's misses point to. One miss without throttling may be the host's doing. */
static enum binds binds_at(const struct record *record, const struct record_case *c,
                           const struct record_case *answer)
{
    size_t index = (size_t)(c - record->cases);
    struct budget steered = budget_count(record, index, &record->sizings.targets, false),
                  confirmed = budget_count(record, index, &record->sizings.targets, true);
    size_t misses = steered.misses + confirmed.misses;

    if (misses == 0)
        return BINDS_UNKNOWN;
    if (c->mechanism == MECHANISM_CPUSET)
        return BINDS_CPUSET;
    if (c->mechanism == MECHANISM_SHARE) /* which means nothing without a neighbor */
        return answer->is_alone && !c->is_alone ? BINDS_NEIGHBOR : BINDS_WEIGHT;
    if (steered.throttled_misses + confirmed.throttled_misses > 0)
        return BINDS_LIMIT;
    return misses > 1 && !c->is_alone ? BINDS_NEIGHBOR : BINDS_UNKNOWN;
}

enum binds sizing_binds(const struct record *record, const struct sizing *s)
{
    const struct record_case *own = &record->cases[s->case_index], *nearest = NULL;
    enum binds binds = BINDS_UNKNOWN;

    if (!s->confirmed || record->question.vary || own->is_deployed)
        return BINDS_UNKNOWN;
    if (isfinite(own->allowance))
        return BINDS_NEIGHBOR;
    FOR_EACH (c, record->cases, record->case_count) {
        if (!c->trial_count || c->rung >= own->rung || (nearest && c->rung <= nearest->rung) ||
            !is_same_search(record, c, own))
            continue;
        enum binds here = binds_at(record, c, own);

        if (here != BINDS_UNKNOWN) {
            binds = here;
            nearest = c;
        }
    }
    return binds;
}

bool sizing_missed_unthrottled(const struct record *record, const struct sizing *s)
{
    const struct record_case *own = &record->cases[s->case_index];

    FOR_EACH (c, record->cases, record->case_count) {
        if (!c->trial_count || c->is_alone || !is_same_search(record, c, own))
            continue;
        for (int confirming = 0; confirming < 2; confirming++) {
            struct budget b = budget_count(record, (size_t)(c - record->cases),
                                           &record->sizings.targets, confirming);

            if (b.misses > b.throttled_misses)
                return true;
        }
    }
    return false;
}

double sizing_neighbor_limit(const struct record *record, const struct sizing *s)
{
    const struct record_case *c = &record->cases[s->case_index];

    if (!s->confirmed)
        return NAN;
    if (c->roles[ROLE_NEIGHBOR] == NOT_FOUND)
        return record->question.roles[ROLE_NEIGHBOR] ? 0 : NAN;
    struct cpu_limits limits = case_limits(record, c, c->roles[ROLE_NEIGHBOR]);
    return limits.quota_us ? cpu_limits_quota(&limits) : NAN;
}
