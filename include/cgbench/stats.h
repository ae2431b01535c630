/* Summaries, intervals, a histogram and seeded random numbers. */
#pragma once

#include "cgbench/pool.h"

/* Measurements of one thing. In a paired series NAN marks a round without a value. */
struct series {
    const double *values;
    size_t count;
    double step; /* between the values that can be told apart, such as 1 for counts; or 0 */
    /* Some true values are higher, or lower, than these show, by an unknown amount. An interval is
     * then infinite on that side. */
    bool open_above, open_below;
};

#define SERIES(items, n) ((struct series){.values = (items), .count = (n)})

struct spread {
    size_t count;
    double median, min, max, mean, deviation; /* NAN where there are too few values */
};

/* A Student t interval. With one value `low` and `high` are NAN; with none, `value` too. */
struct interval {
    double value, low, high;
    bool logs;    /* computed on logarithms; the three above are back on the data's scale */
    double error; /* the standard error, on the scale of the computation */
    double degrees;
    double slack; /* half a step where all values were equal, on the data's scale; else 0 */
};

#define INTERVAL_UNKNOWN ((struct interval){NAN, NAN, NAN, true, NAN, NAN, 0})
#define ALPHA 0.05

struct spread series_spread(struct series series);
/* The largest of 1, 0.1, 0.01 ... of which every value is a multiple; 0 below a millionth. */
double series_step(struct series series);

double student_cdf(double t, double degrees);
double student_quantile(double p, double degrees);
/* The mean; the geometric mean when every value is positive. */
struct interval interval_mean(struct series series, double alpha);
/* a against b, round by round: a ratio, or a difference when some value is not positive. */
struct interval interval_paired(struct series a, struct series b, double alpha);
/* The same for independent samples, by Welch's method. */
struct interval interval_welch(struct series a, struct series b, double alpha);
/* The same where one sample is a lone value, which is taken to vary as the other does. */
struct interval interval_lone(struct series a, struct series b, double alpha);
/* The mean of all values, with the variance of the first `pilot`: exact when they chose the
 * count. */
struct interval interval_stein(struct series series, size_t pilot, double alpha);
/* Stein's two stages: the rounds for which a mean is known to within `precision`, from a pilot. */
double stein_rounds(struct series pilot, double precision, double alpha);

/* Judging data that grows, at looks that are planned in advance. The error rate is spent over all
 * of them. */
struct looks {
    double alpha;       /* two-sided, of one contrast over all its looks */
    bool is_sequential; /* false: there is one look, at all of the data */
    double last_share;  /* of `alpha`, for the look when the time is up; 0: it is not up yet */
};

/* Judges the first `slots` of its series at `alpha`, and tells whether that settles it. */
typedef bool look_judge(void *context, size_t slots, double alpha);
/* Looks until one settles it. A slot counts once each series that has any value has one there. The
 * last call of `judge` is the one to report. */
bool looks_walk(const struct looks *looks, const struct series *series, size_t count,
                look_judge *judge, void *context);
/* For so many contrasts, of which each can go wrong on one side, in a run that was started so
 * often. */
struct looks looks_plan(size_t contrasts, size_t starts, bool is_over);
/* The rounds at which an interval from `count` would come to reach no farther than `room` from its
 * centre, on the scale of its computation. */
double looks_rounds_needed(const struct interval *interval, size_t count, double room);
struct series series_head(struct series series, size_t slots);

struct trend {
    bool is_step;    /* else a drift */
    size_t from, to; /* the points between which it happened */
    double change;
};

/* Those of at least `least`, in their order. The series has no gap. */
struct trend *trends_find(struct pool *pool, struct series series, double least, double alpha,
                          size_t *count);

struct random {
    uint64_t state;
};

/* Each `stream` of one seed is a sequence of its own. */
struct random random_seeded(uint64_t seed, uint64_t stream);
uint64_t random_next(struct random *random);
double random_uniform(struct random *random); /* in (0, 1) */
void random_shuffle(struct random *random, size_t *items, size_t count);

/* 64 buckets per power of two: a bucket's middle is within 0.8% of any value in it. */
enum { HISTOGRAM_STEPS = 64, HISTOGRAM_BUCKETS = 58 * HISTOGRAM_STEPS };

struct histogram {
    uint64_t buckets[HISTOGRAM_BUCKETS];
    uint64_t count;
    int64_t max;
    double sum;
};

void histogram_add(struct histogram *histogram, int64_t value);
void histogram_add_times(struct histogram *histogram, int64_t value, uint64_t times);
double histogram_quantile(const struct histogram *histogram, double q);
