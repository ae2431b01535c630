/* Bisection on a few rounds finds a candidate; only fresh rounds, with their interval, decide. */
#include "internal.h"

enum { MOST_CONFIRMATIONS = 4 };

static const char too_close[] = "one step less is too close to call";
static const char not_least[] =
    "this meets the target, but the response is too noisy to tell the smallest that does";

struct search {
    const struct target *target;
    search_measure *measure;
    void *context;
    int confirmations;
    bool stopped;
};

static bool seems_to_meet(struct search *s, size_t step)
{
    struct interval measured = {.value = NAN};

    s->stopped = s->stopped || !s->measure(s->context, step, false, &measured);
    return measured.value >= s->target->least && measured.value <= s->target->most;
}

/* A budget at which every trial failed or timed out has missed. */
static enum verdict confirm(struct search *s, size_t step, struct interval *measured)
{
    s->confirmations++;
    *measured = (struct interval){.value = NAN, .low = NAN, .high = NAN};
    s->stopped = s->stopped || !s->measure(s->context, step, true, measured);
    return isnan(measured->value) ? VERDICT_FAILS
                                  : verdict_of(measured, s->target->least, s->target->most);
}

static size_t bisect(struct search *s, size_t steps)
{
    size_t low = 0, high = steps - 1;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (seems_to_meet(s, middle))
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}

/* From a confirmed budget, goes down until one clearly misses. One unclear step is no fault: the
 * true boundary has to lie somewhere. */
static void descend(struct search *s, struct sizing *found)
{
    size_t unclear = 0;

    found->verdict = SIZING_MEETS;
    for (size_t step = found->case_index; step-- > 0;) {
        struct interval measured;
        enum verdict verdict =
            s->confirmations < MOST_CONFIRMATIONS ? confirm(s, step, &measured) : VERDICT_SKIPPED;
        if (verdict == VERDICT_FAILS)
            return;
        if (verdict == VERDICT_HOLDS && !unclear) {
            found->case_index = step;
            found->measured = measured;
        } else if (verdict == VERDICT_INCONCLUSIVE && !unclear++) {
            found->note = too_close;
        } else {
            found->verdict = SIZING_INCONCLUSIVE;
            found->note = not_least;
            return;
        }
    }
}

static void ascend(struct search *s, size_t steps, enum verdict verdict, struct sizing *found)
{
    size_t missed = verdict == VERDICT_FAILS ? found->case_index : NOT_FOUND,
           unclear = verdict != VERDICT_FAILS;

    for (size_t stride = 1; verdict != VERDICT_HOLDS && found->case_index < steps - 1 &&
                            s->confirmations < MOST_CONFIRMATIONS;
         stride *= 2) {
        found->case_index = MIN(found->case_index + stride, steps - 1);
        verdict = confirm(s, found->case_index, &found->measured);
        missed = verdict == VERDICT_FAILS ? found->case_index : missed;
        unclear += verdict == VERDICT_INCONCLUSIVE;
    }
    found->confirmed = verdict == VERDICT_HOLDS;
    if (found->confirmed && s->confirmations == 2) {
        found->verdict = SIZING_MEETS;
        found->note = unclear ? too_close : NULL;
    } else if (isnan(found->measured.value)) {
        found->verdict = SIZING_INCONCLUSIVE;
        found->note = "not measured: every trial at the largest budget tried failed or timed out";
    } else if (missed == steps - 1 && s->confirmations == 1) {
        found->verdict = SIZING_OUT_OF_REACH;
    } else if (found->confirmed) {
        found->verdict = SIZING_INCONCLUSIVE;
        found->note = not_least;
    } else {
        found->note = isnan(found->measured.low)
                          ? "no interval: there was one round, or some trials failed or timed out"
                          : "the response is too noisy or not monotonic; more --runs may tell";
        found->verdict = SIZING_INCONCLUSIVE;
    }
}

bool search_smallest(size_t steps, const struct target *target, search_measure *measure,
                     void *context, struct sizing *found)
{
    struct search s = {.target = target, .measure = measure, .context = context};
    size_t candidate = bisect(&s, steps);
    struct interval top;

    *found = (struct sizing){.case_index = candidate};
    enum verdict verdict = confirm(&s, candidate, &found->measured);
    found->confirmed = verdict == VERDICT_HOLDS;
    if (found->confirmed)
        descend(&s, found);
    else
        ascend(&s, steps, verdict, found);
    /* Bisection takes it on trust that more is never worse. */
    if (found->verdict == SIZING_MEETS && candidate + 2 < steps && !seems_to_meet(&s, steps - 1) &&
        confirm(&s, steps - 1, &top) == VERDICT_FAILS) {
        found->verdict = SIZING_INCONCLUSIVE;
        found->note = "the response is not monotonic: the largest budget misses the target";
    }
    return !s.stopped;
}
