/* The search for a limit beside a neighbor. A step along the plain ladder gives the program a
 * larger limit, in Kubernetes a larger weight, and the neighbor less; and any of those may be what
 * helps. So the limit is searched without the neighbor, and then the neighbor while the limit
 * stays. The counters save steps: a limit that never throttled cannot be what missed. */
#include "internal.h"

#include <math.h>
#include <sys/param.h>

/* What a limit may need beside a neighbor, which makes work dearer and burstier. */
#define HEADROOM 1.25

struct limit_search {
    struct ladder *ladder;
    const struct record *record;
    const size_t *plain; /* by step: the case in which the neighbor has the rest */
    size_t *choices;     /* of the neighbor at one step, from the largest to none */
    bool has_held;
    size_t blamed; /* the step that missed its confirmation for the neighbor; or NOT_FOUND */
};

static const struct record_case *case_at(const struct limit_search *s, size_t index)
{
    return &s->record->cases[index];
}

/* The case of that step whose neighbor has the most, but less than `cpus`; or NOT_FOUND. */
static size_t eased_below(const struct limit_search *s, size_t step, double cpus)
{
    size_t best = NOT_FOUND;

    FOR_EACH (index, s->ladder->eased, s->ladder->eased_count) {
        const struct record_case *c = case_at(s, *index);

        if (c->rung == case_at(s, s->plain[step])->rung && c->allowance < cpus &&
            (best == NOT_FOUND || c->allowance > case_at(s, best)->allowance))
            best = *index;
    }
    return best;
}

/* Gives the ladder those cases in which the neighbor has `cpus`, or the rest where that is less. */
static void hold_neighbor(struct limit_search *s, double cpus)
{
    struct ladder *l = s->ladder;

    l->cases = NEW(l->run->pool, size_t, l->count);
    for (size_t step = 0; step < l->count; step++) {
        size_t eased = eased_below(s, step, nextafter(cpus, INFINITY));

        l->cases[step] =
            eased != NOT_FOUND && case_at(s, eased)->allowance == cpus ? eased : s->plain[step];
    }
}

static bool seems_to_meet(const struct limit_search *s, size_t index, bool insists)
{
    return ladder_steer(s->ladder, index, insists) == VERDICT_HOLDS;
}

/* Holds where the limit is enough, whether or not the target is met. */
static enum verdict measure_limit(void *context, size_t step, bool confirming,
                                  struct interval *measured)
{
    const struct limit_search *s = context;
    enum verdict verdict = ladder_measure(s->ladder, step, confirming, measured);
    struct budget b = budget_count(s->record, s->ladder->cases[step], s->ladder->targets, false);

    return verdict == VERDICT_FAILS && b.good && !b.throttled ? VERDICT_HOLDS : verdict;
}

static enum verdict measure_neighbor(void *context, size_t choice, bool confirming,
                                     struct interval *measured)
{
    const struct limit_search *s = context;

    (void)confirming, (void)measured;
    return ladder_steer(s->ladder, s->choices[choice], false);
}

/* Holds the neighbor to the most that the limit of `step` seems to bear, which is less than it has
 * now. */
static void lower_neighbor(struct limit_search *s, size_t step)
{
    size_t count = 0;

    s->choices = NEW(s->ladder->run->pool, size_t, s->ladder->eased_count);
    for (size_t index = eased_below(s, step, case_at(s, s->ladder->cases[step])->allowance);
         index != NOT_FOUND; index = eased_below(s, step, case_at(s, index)->allowance))
        s->choices[count++] = index;
    hold_neighbor(
        s,
        case_at(s, s->choices[search_candidate(count, NOT_FOUND, measure_neighbor, s)])->allowance);
}

static bool can_lower_neighbor(const struct limit_search *s, size_t step)
{
    return eased_below(s, step, case_at(s, s->ladder->cases[step])->allowance) != NOT_FOUND;
}

/* The largest step within the headroom, and at least the next. */
static size_t roomier_step(const struct limit_search *s, size_t step)
{
    size_t roomy = MIN(step + 1, s->ladder->count - 1);

    while (roomy + 1 < s->ladder->count && case_at(s, s->plain[roomy + 1])->rung <=
                                               HEADROOM * case_at(s, s->plain[step])->rung + 1e-9)
        roomy++;
    return roomy;
}

/* From the limit that is enough alone, finds what the neighbor may have. Returns the step to
 * confirm. */
static size_t admit_neighbor(struct limit_search *s, size_t alone)
{
    size_t roomy = roomier_step(s, alone), step = alone;

    hold_neighbor(s, INFINITY);
    if (seems_to_meet(s, s->plain[alone], false))
        return alone;
    /* That is all the CPUs, which would only be rid of the neighbor. */
    if (case_at(s, s->plain[roomy])->is_alone)
        roomy = alone;
    if (!seems_to_meet(s, s->plain[roomy], true) && can_lower_neighbor(s, roomy))
        lower_neighbor(s, roomy);
    while (step < roomy && !seems_to_meet(s, s->ladder->cases[step], false))
        step++;
    return step;
}

/* Stops the confirmation where a larger limit would be pointless. While the neighbor has the rest,
 * that takes two misses, since one may be the host's doing. */
static enum verdict confirm_or_blame(void *context, size_t step, bool confirming,
                                     struct interval *measured)
{
    struct limit_search *s = context;
    size_t index = s->ladder->cases[step];
    enum verdict verdict = ladder_measure(s->ladder, step, confirming, measured);
    struct budget b = budget_count(s->record, index, s->ladder->targets, true);

    s->has_held = s->has_held || (confirming && verdict == VERDICT_HOLDS);
    if (!confirming || s->has_held || verdict == VERDICT_SKIPPED || !b.misses ||
        b.throttled_misses || (verdict != VERDICT_FAILS && isinf(case_at(s, index)->allowance)) ||
        !can_lower_neighbor(s, step))
        return verdict;
    s->blamed = step;
    return VERDICT_SKIPPED;
}

bool limit_search(struct ladder *l, struct sizing *found)
{
    struct limit_search s = {.ladder = l, .record = &l->run->folder.record, .plain = l->cases};
    hold_neighbor(&s, 0);
    size_t guess = ladder_guess(l);

    /* What misses with the largest limit and no neighbor is the fault of neither. */
    if (!seems_to_meet(&s, l->cases[l->count - 1], true)) {
        hold_neighbor(&s, INFINITY);
        return search_confirm(l->count, search_candidate(l->count, guess, ladder_measure, l),
                              ladder_measure, l, found);
    }
    size_t step = admit_neighbor(&s, search_candidate(l->count, guess, measure_limit, &s));

    for (;;) {
        s.blamed = NOT_FOUND;
        bool finished = search_confirm(l->count, step, confirm_or_blame, &s, found);

        if (s.blamed == NOT_FOUND)
            return finished;
        step = s.blamed;
        lower_neighbor(&s, step);
    }
}
