/* The search for a limit beside a neighbor. A step along the plain ladder gives the program more
 * and the neighbor less, and either may be what helps. The counters tell which: a limit that never
 * throttled cannot be what missed. Then each of the two is searched while the other stays. */
#include "internal.h"

#include <math.h>

#define CLEARLY_LESS 0.8 /* of a limit: more than chance puts between two searches */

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
    struct budget b = budget_count(s->record, s->plain[step], s->ladder->targets, false);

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

    s->choices = NULL;
    for (size_t index = eased_below(s, step, case_at(s, s->ladder->cases[step])->allowance);
         index != NOT_FOUND; index = eased_below(s, step, case_at(s, index)->allowance))
        *PUSH(s->ladder->run->pool, s->choices, count) = index;
    hold_neighbor(
        s,
        case_at(s, s->choices[search_candidate(count, NOT_FOUND, measure_neighbor, s)])->allowance);
}

static bool can_lower_neighbor(const struct limit_search *s, size_t step)
{
    return eased_below(s, step, case_at(s, s->ladder->cases[step])->allowance) != NOT_FOUND;
}

/* A step that meets the target may owe that to its smaller neighbor. If so, a clearly smaller limit
 * does as well beside the same. Returns the smallest that does, or `step`. */
static size_t lower_limit(struct limit_search *s, size_t step)
{
    struct ladder *l = s->ladder;
    const struct record_case *own = case_at(s, s->plain[step]);
    double rest = number_round(record_room(s->record, own) - own->rung, 9);
    size_t less = step;

    while (less > 0 && case_at(s, s->plain[less])->rung > CLEARLY_LESS * own->rung)
        less--;
    size_t beside_same = eased_below(s, less, nextafter(rest, INFINITY));

    if (less == step || beside_same == NOT_FOUND || !seems_to_meet(s, beside_same, false))
        return step;
    hold_neighbor(s, case_at(s, beside_same)->allowance);
    less = search_candidate(less + 1, less, ladder_measure, l);
    if (seems_to_meet(s, s->plain[less], true)) /* then chance made the larger limits miss */
        hold_neighbor(s, INFINITY);
    return less;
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
    size_t guess = ladder_guess(l), top = l->count - 1,
           top_alone = eased_below(&s, top, nextafter(0, 1));

    /* What misses with the largest limit and no neighbor is the fault of neither. */
    if (!seems_to_meet(&s, s.plain[top], true) &&
        (top_alone == NOT_FOUND || !seems_to_meet(&s, top_alone, true)))
        return search_confirm(l->count, search_candidate(l->count, guess, ladder_measure, l),
                              ladder_measure, l, found);
    size_t step = search_candidate(l->count, guess, measure_limit, &s);

    if (seems_to_meet(&s, s.plain[step], true) || !can_lower_neighbor(&s, step)) {
        step = lower_limit(&s, step);
    } else {
        lower_neighbor(&s, step);
        step = search_candidate(step + 1, step, ladder_measure, l);
    }
    for (;;) {
        s.blamed = NOT_FOUND;
        bool finished = search_confirm(l->count, step, confirm_or_blame, &s, found);

        if (s.blamed == NOT_FOUND)
            return finished;
        step = s.blamed;
        lower_neighbor(&s, step);
    }
}
