/* The time so far is cut into thirds, so the longer a server has taken, the longer it must stay
 * level. */
#include "cgbench/warmth.h"

#include <math.h>

#define LEVEL 0.9     /* a cost of at least this much of the earlier one has not fallen */
#define NEAR 1.1      /* to the final cost */
#define BACKLOG_S 0.2 /* of requests that wait, beyond a few */
#define FEW_REQUESTS 10
#define PLAIN_START_CPU_S 0.1 /* more is the sign of a runtime that compiles or loads */
#define SOONEST_FOR_A_RUNTIME_S 9.0
#define SOONEST_WHILE_BEHIND_S 45.0 /* a compiler that is short of CPU makes slow progress */

static double cost_between(const struct warmth_sample *from, const struct warmth_sample *to)
{
    return (to->cpu_s - from->cpu_s) / (to->answered - from->answered);
}

/* Without answers it cannot be said to fall. */
static bool still_falls(const struct warmth_sample *samples, size_t last)
{
    return cost_between(&samples[2 * last / 3], &samples[last]) <
           LEVEL * cost_between(&samples[last / 3], &samples[2 * last / 3]);
}

double warmth_since(const struct warmth_sample *samples, size_t count, double start_cpu_s)
{
    if (count < 4)
        return NAN;
    size_t last = count - 1, third = last / 3;
    const struct warmth_sample *now = &samples[last], *lately = &samples[2 * last / 3];
    double final = cost_between(lately, now), soonest_s = SOONEST_WARM_S;
    bool is_behind = now->open > BACKLOG_S * now->answered / now->time_s + FEW_REQUESTS;

    if (start_cpu_s > PLAIN_START_CPU_S ||
        cost_between(samples, &samples[third]) > NEAR * NEAR * final)
        soonest_s = is_behind ? SOONEST_WHILE_BEHIND_S : SOONEST_FOR_A_RUNTIME_S;
    if (now->time_s < soonest_s)
        return NAN;
    /* One level look among many could be chance. */
    for (size_t look = last - last / 8; look <= last; look++)
        if (still_falls(samples, look))
            return NAN;
    size_t first = 0;
    while (first < last - third &&
           cost_between(&samples[first], &samples[first + third]) > NEAR * final)
        first++;
    return samples[first].time_s;
}
