/* How far an interval reaches.
 *
 * A sequential one spends half of its error rate on the t confidence sequence of Lai (1976), which
 * holds after every round at once. The Bayes factor of a t statistic, under a normal prior on the
 * effect size, is a martingale, so by Ville's inequality it ever passes 1 / alpha with a chance of
 * at most alpha. The interval holds the means for which it has not.
 *
 * The other half is for last looks. When the time is up the clock has fixed the count, and
 * Student's interval holds. */
#include "cgbench/stats.h"

#include <math.h>

#define SEQUENCE_SHARE 0.5
#define FIRST_LAST_SHARE 0.4 /* resumed runs have 0.05, 0.025 and so on: 0.1 in all */
#define EFFECT_VARIANCE 4.0  /* of the prior. Any is valid; this one suits 5 to 100 rounds */
#define SHORTEST_REACH 1.9   /* of any interval at 95% or more */
#define MOST_COUNT 1e9

static double sequence_reach(double alpha, double degrees)
{
    double count = degrees + 1, spread = 1 + count * EFFECT_VARIANCE,
           k = pow(sqrt(spread) / alpha, 2 / count);

    return degrees > 0 && k < spread ? sqrt(degrees * (k - 1) / (1 - k / spread)) : NAN;
}

/* The shares sum to 1. The sequence needs six rounds to say anything, and this needs three. */
static double share_of_look(double count)
{
    static const double early[] = {0, 0, 0, 0.3, 0.25, 0.15, 0.1};
    const size_t known = COUNT(early);

    return count < (double)known ? early[(size_t)count] : 1.2 / (count * (count - 1));
}

static double look_reach(double alpha, double degrees)
{
    return degrees >= 2
               ? student_quantile(1 - share_of_look(floor(degrees + 1)) * alpha / 2, degrees)
               : NAN;
}

double confidence_reach(struct confidence c, double degrees)
{
    if (!c.is_sequential)
        return student_quantile(1 - c.alpha / 2, degrees);
    double alpha = SEQUENCE_SHARE * c.alpha,
           reach = c.has_few_rounds ? look_reach(alpha, degrees) : sequence_reach(alpha, degrees),
           last_share = c.time_up == 1 ? FIRST_LAST_SHARE : 0.2 / pow(2, (double)c.time_up);
    if (!c.is_last_look)
        return reach;
    return fmin(reach, student_quantile(1 - last_share * c.alpha / 2, degrees));
}

double confidence_count_needed(struct confidence confidence, const struct interval *interval,
                               size_t count, double room)
{
    double have = (double)count, at_one = interval->error * sqrt(fmax(have, interval->streak));

    confidence.is_last_look = false;
    if (count < 2 || isnan(at_one / room))
        return NAN;
    double needed = have + 1;
    while (needed < MOST_COUNT) {
        double degrees = interval->degrees * (needed - 1) / (have - 1),
               reach = room * sqrt(needed) / at_one;

        if (reach > SHORTEST_REACH && reach > confidence_reach(confidence, degrees))
            return needed;
        needed += 1 + floor(needed / 20);
    }
    return MOST_COUNT;
}
