/* Under --decide, the cases without the neighbor decide no ranking, but stand beside it. They are
 * spread over the run, so that they meet the same host, and take no more than a fifth of it. */
#include "internal.h"

#define IDLE_SHARE 0.2

void idle_find(struct idle_cases *idle, const struct run *run, const struct inquiries *asked)
{
    const struct record *record = &run->folder.record;

    FOR_EACH (at, asked->items, asked->count) {
        FOR_EACH (index, (*at)->cases, (*at)->case_count) {
            size_t base = record->cases[*index].base;

            if (base != NOT_FOUND &&
                ((*at)->kind == INQUIRY_RANKING || (*at)->kind == INQUIRY_DEPLOYED))
                idle->has[base] = record->cases[base].is_alone && !run->plan.cases[base].skipped;
        }
    }
    FOR_EACH (at, asked->items, asked->count)
        FOR_EACH (index, (*at)->cases, (*at)->case_count)
            idle->has[*index] = false;
}

bool idle_is_due(const struct idle_cases *idle, const struct run *run)
{
    const struct record *record = &run->folder.record;
    double all_s = 0, idle_s = 0;

    FOR_EACH (trial, record->trials, record->trial_count) {
        double seconds = amount_or_zero(trial->elapsed_s);

        if (idle->has[trial->case_index]) /* and once more, at its mean, for the round to come */
            seconds += seconds / (double)record->cases[trial->case_index].trial_count;
        all_s += seconds;
        idle_s += idle->has[trial->case_index] ? seconds : 0;
    }
    return idle_s <= IDLE_SHARE * all_s;
}

size_t idle_twin_of(const struct idle_cases *idle, const struct run *run, size_t index)
{
    size_t base = run->folder.record.cases[index].base;

    return base != NOT_FOUND && idle->has[base] ? base : NOT_FOUND;
}
