/* Bisection on a few rounds finds a candidate; only fresh rounds, with their interval, decide. */
#include "internal.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_CONFIRMATIONS = 4 };

struct search {
    search_measure *measure;
    void *context;
    int confirmations;
    bool stopped;
};

static enum verdict look(struct search *s, size_t step, bool confirming, struct interval *measured)
{
    FOR_EACH (interval, measured, MOST_TARGETS)
        *interval = INTERVAL_UNKNOWN;
    enum verdict verdict =
        s->stopped ? VERDICT_SKIPPED : s->measure(s->context, step, confirming, measured);
    s->stopped = verdict == VERDICT_SKIPPED;
    return s->stopped ? VERDICT_FAILS : verdict;
}

static bool seems_to_meet(struct search *s, size_t step)
{
    struct interval measured[MOST_TARGETS];

    return look(s, step, false, measured) == VERDICT_HOLDS;
}

static enum verdict confirm(struct search *s, size_t step, struct interval *measured)
{
    s->confirmations++;
    return look(s, step, true, measured);
}

/* Strides away from the guess, ever further, until the verdict turns. */
static void bracket(struct search *s, size_t guess, size_t *low, size_t *high)
{
    bool met = false;

    for (size_t stride = 2, step = guess; step >= *low && step < *high; stride *= 2) {
        bool meets = seems_to_meet(s, step), has_turned = step != guess && meets != met;

        if (meets)
            *high = step;
        else
            *low = step + 1;
        if (has_turned || (meets && step < stride))
            return;
        met = meets;
        step = meets ? step - stride : step + stride;
    }
}

size_t search_candidate(size_t steps, size_t guess, search_measure *measure, void *context)
{
    struct search s = {.measure = measure, .context = context};
    size_t low = 0, high = steps - 1;

    bracket(&s, guess, &low, &high);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (seems_to_meet(&s, middle))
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
        struct interval measured[MOST_TARGETS];
        enum verdict verdict =
            s->confirmations < MOST_CONFIRMATIONS ? confirm(s, step, measured) : VERDICT_SKIPPED;
        if (verdict == VERDICT_FAILS)
            return;
        if (verdict == VERDICT_HOLDS && !unclear) {
            found->case_index = step;
            memcpy(found->measured, measured, sizeof(measured));
        } else if (verdict == VERDICT_INCONCLUSIVE && !unclear++) {
            found->remark = REMARK_TOO_CLOSE;
        } else {
            found->verdict = SIZING_INCONCLUSIVE;
            found->remark = REMARK_NOT_LEAST;
            return;
        }
    }
}

static void ascend(struct search *s, size_t steps, enum verdict verdict, struct sizing *found)
{
    size_t missed = verdict == VERDICT_FAILS ? found->case_index : NOT_FOUND,
           unclear = verdict != VERDICT_FAILS;

    /* Step by step, and with the last try a leap, so as to have a budget that is enough. */
    while (verdict != VERDICT_HOLDS && found->case_index < steps - 1 &&
           s->confirmations < MOST_CONFIRMATIONS) {
        found->case_index =
            MIN(found->case_index + (s->confirmations + 1 < MOST_CONFIRMATIONS ? 1 : 4), steps - 1);
        verdict = confirm(s, found->case_index, found->measured);
        missed = verdict == VERDICT_FAILS ? found->case_index : missed;
        unclear += verdict == VERDICT_INCONCLUSIVE;
    }
    found->confirmed = verdict == VERDICT_HOLDS;
    if (found->confirmed && s->confirmations < MOST_CONFIRMATIONS &&
        (unclear < 2 || missed + 1 == found->case_index)) {
        found->verdict = SIZING_MEETS;
        found->remark =
            missed + 1 == found->case_index && missed != NOT_FOUND ? REMARK_NONE : REMARK_TOO_CLOSE;
    } else if (isnan(found->measured->value)) {
        found->verdict = SIZING_INCONCLUSIVE;
        found->remark = REMARK_NOT_MEASURED;
    } else if (missed == steps - 1 && s->confirmations == 1) {
        found->verdict = SIZING_OUT_OF_REACH;
    } else if (found->confirmed) {
        found->verdict = SIZING_INCONCLUSIVE;
        found->remark = REMARK_NOT_LEAST;
    } else {
        found->remark = isnan(found->measured->low) ? REMARK_NO_INTERVAL : REMARK_NOISY;
        found->verdict = SIZING_INCONCLUSIVE;
    }
}

bool search_confirm(size_t steps, size_t candidate, search_measure *measure, void *context,
                    struct sizing *found)
{
    struct search s = {.measure = measure, .context = context};

    struct interval top[MOST_TARGETS];

    *found = (struct sizing){.case_index = candidate};
    enum verdict verdict = confirm(&s, candidate, found->measured);
    found->confirmed = verdict == VERDICT_HOLDS;
    if (found->confirmed)
        descend(&s, found);
    else
        ascend(&s, steps, verdict, found);
    /* Bisection takes it on trust that more is never worse. */
    if (found->verdict == SIZING_MEETS && candidate + 2 < steps && !seems_to_meet(&s, steps - 1) &&
        confirm(&s, steps - 1, top) == VERDICT_FAILS) {
        found->verdict = SIZING_INCONCLUSIVE;
        found->remark = REMARK_NOT_MONOTONIC;
    }
    if (s.stopped) { /* what was confirmed until then stands */
        found->verdict = SIZING_INCONCLUSIVE;
        found->remark = REMARK_STOPPED;
    }
    return !s.stopped;
}
