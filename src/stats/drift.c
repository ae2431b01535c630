/* How far the mean of a run may be off because of the moment at which it was measured.
 *
 * A shared host stays fast or slow for a while, so rounds in a row are alike, and a run that covers
 * little time says nothing of the drift, however tight its rounds are. docs/method.md has the rule.
 */
#include "internal.h"

#define SPELL_S 20.0          /* for which a shared host keeps its speed, on average */
#define UNSEEN_DEVIATION 0.25 /* of its speed, which a busy SMT sibling can halve */
#define UNSEEN_DEGREES 50.0
#define CHANCE_REACH 2.33 /* standard errors; independent values pass it 1% of the time */

/* With fewer, a sequential interval may have no ends, and a slight drift would hide any effect. */
#define FEWEST_DEGREES 9.0

enum { BLOCKS = 6 };

/* `sums` are those of the first 0 to `count` deviations from the mean. */
static bool neighbors_are_alike(const double *sums, size_t count, double squares)
{
    double products = 0;

    for (size_t i = 2; i <= count; i++)
        products += (sums[i] - sums[i - 1]) * (sums[i - 1] - sums[i - 2]);
    return products > squares * CHANCE_REACH / sqrt((double)count);
}

/* The variance of the mean of `length` values in a row, from every such stretch of the series. */
static struct variance stretch_variance(struct series series, bool logs, double length)
{
    SCRATCH_POOL(pool);
    struct moments all = moments_of(series, logs);
    double *sums = NEW(&pool, double, series.count + 1), squares = 0;
    double taken = fmax(fmin(round(length), floor(all.count / 4)), 1);
    size_t count = 0, width = (size_t)taken;

    FOR_EACH (value, series.values, series.count) {
        if (isnan(*value))
            continue;
        sums[count + 1] = sums[count] + (logs ? log(*value) : *value) - all.mean;
        count++;
    }
    if (count < 2)
        return (struct variance){NAN, NAN};
    /* On a steady host, stretches differ by more than chance only if neighbors are clearly alike.
     */
    if (series.exposure == 0 && !neighbors_are_alike(sums, count, all.squares))
        return (struct variance){moments_variance(&all) / length, all.count - 1};
    for (size_t end = width; end <= count; end++)
        squares += pow((sums[end] - sums[end - width]) / taken, 2);
    /* They lie around their own mean, and so a little too close. Longer ones vary less in
     * proportion. */
    return (struct variance){
        squares / (all.count - taken + 1) * all.count / (all.count - taken) *
            fmin(taken / length, 1),
        fmin(fmax(1.5 * (all.count / taken - 1), FEWEST_DEGREES), all.count - 1)};
}

static struct variance larger(struct variance a, struct variance b)
{
    return b.value > a.value ? b : a; /* `a` if it is unknown */
}

/* The variance of a stretch of `series` that lasts as long as `other`. */
static struct variance as_long_as(struct series series, struct series other, bool logs)
{
    double count = moments_of(series, logs).count;

    return stretch_variance(series, logs,
                            series.span_s > 0 && other.span_s > 0
                                ? count * other.span_s / series.span_s
                                : moments_of(other, logs).count);
}

/* How far a spell may put a run off. Some programs feel the host more than others, and their rounds
 * show it. */
static double spell_variance(struct series series, bool logs)
{
    struct moments m = moments_of(series, logs);

    return pow(series.exposure, 2) *
           (pow(UNSEEN_DEVIATION * (logs ? 1 : m.mean), 2) + fmax(moments_variance(&m), 0));
}

/* It fades with the chance that a host that drifts kept one speed for the whole of the old run. */
struct variance drift_unseen(struct series new, struct series old, bool logs)
{
    return (struct variance){(spell_variance(new, logs) + spell_variance(old, logs)) *
                                 exp(-old.span_s / SPELL_S),
                             UNSEEN_DEGREES};
}

/* The mean of a run is as sure as those of its blocks allow. */
static struct variance run_variance(struct series series, bool logs)
{
    double count = moments_of(series, logs).count, width = fmax(floor(count / BLOCKS), 1);
    struct variance blocks = stretch_variance(series, logs, width);

    blocks.value *= width / count;
    return larger(mean_variance(series, logs), blocks);
}

/* Where the blocks of a run differ by more than its rounds explain, as large a drift may be too
 * slow for it to have shown, and may put either side off. That fades once each block lasts a spell.
 */
static struct variance slow_variance(struct series series, bool logs)
{
    struct variance v = run_variance(series, logs);

    v.value = 2 * BLOCKS * (v.value - mean_variance(series, logs).value) * series.exposure *
              fmin(BLOCKS * SPELL_S / fmax(series.span_s, 1), 1);
    return v;
}

struct run_errors drift_errors(struct series new, struct series old, bool logs)
{
    /* Only the old run says how far the host can put the new one off. The new one may lie within a
     * single spell and look steady, and a spell of its own may be the regression. */
    struct run_errors errors = {.new = larger(mean_variance(new, logs), as_long_as(old, new, logs)),
                                .old = run_variance(old, logs),
                                .slow = slow_variance(old, logs),
                                .unseen = drift_unseen(new, old, logs)};

    /* But a much longer new run can show that the host is steadier than was feared. It has to vouch
     * for a moment that lies before it, so its time counts for half. */
    if (errors.unseen.value > 0 && new.span_s / 2 > old.span_s) {
        struct series watched = old;

        watched.span_s = new.span_s / 2;
        errors.unseen.value = fmin(errors.unseen.value, drift_unseen(new, watched, logs).value +
                                                            as_long_as(new, old, logs).value +
                                                            slow_variance(new, logs).value);
    }
    return errors;
}

double drift_span_needed_s(struct series new, struct series old, bool logs, double room)
{
    struct run_errors now = drift_errors(new, old, logs);
    /* The variance of a long run's mean falls with its length. */
    double at_one_s = (2 * now.old.value + now.slow.value) * fmax(old.span_s, 2 * SPELL_S);

    double unseen = spell_variance(new, logs) + spell_variance(old, logs);

    for (int step = 0; step < 300 && !isnan(at_one_s); step++) {
        double span_s = SPELL_S * pow(1.05, step);

        if (at_one_s / span_s + unseen * exp(-span_s / SPELL_S) <= room * room)
            return span_s;
    }
    return NAN;
}
