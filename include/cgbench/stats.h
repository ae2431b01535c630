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
    /* Of a run: the time that the values cover, and the part of each that moves with the speed of a
     * host that may drift. That is 0 on a host that is known to be steady. */
    double span_s, exposure;
};

#define SERIES(items, n) ((struct series){.values = (items), .count = (n)})

struct spread {
    size_t count;
    double median, min, max, mean, deviation; /* NAN where there are too few values */
};

/* With too few values `low` and `high` are NAN; with none, `value` too. */
struct interval {
    double value, low, high;
    bool logs;    /* computed on logarithms; the three above are back on the data's scale */
    double error; /* the standard error, on the scale of the computation */
    double degrees;
    double streak; /* above 1: so many values in a row counted as one */
};

#define INTERVAL_UNKNOWN ((struct interval){NAN, NAN, NAN, true, NAN, NAN, NAN})
#define ALPHA 0.05

struct confidence {
    double alpha; /* the chance that the interval misses the truth */
    size_t pilot; /* of a mean: so many values chose the count, and give the variance (Stein) */
    /* The values may have decided when the run stopped. Otherwise the count was fixed in advance,
     * and the interval is Student's. */
    bool is_sequential;
    bool has_few_rounds; /* they are long, so each look has a share of alpha, the early ones most */
    size_t time_up;      /* the start of the run whose time is up, from 1; 0: it could go on */
    bool is_last_look;   /* for what is still open then */
};

#define CONFIDENCE_95 ((struct confidence){.alpha = ALPHA})

/* Its standard error, on the scale of its value. */
static inline double interval_error(const struct interval *interval)
{
    return interval->logs ? interval->error * interval->value : interval->error;
}

struct spread series_spread(struct series series);
struct series series_first(struct series series, size_t values); /* up to so many that are there */
/* The largest of 1, 0.1, 0.01 ... of which every value is a multiple; 0 below a millionth. */
double series_step(struct series series);

double student_quantile(double p, double degrees);
/* The standard errors from an interval's centre to its end; NAN with too few degrees. */
double confidence_reach(struct confidence confidence, double degrees);
/* The count at which an interval from `count` values would reach no farther than `room`, on the
 * scale of its computation. */
double confidence_count_needed(struct confidence confidence, const struct interval *interval,
                               size_t count, double room);

/* The mean; the geometric mean when every value is positive. */
struct interval interval_mean(struct series series, struct confidence confidence);
/* a against b, round by round: a ratio, or a difference when some value is not positive. */
struct interval interval_paired(struct series a, struct series b, struct confidence confidence);
/* The same for independent samples, by Welch's method. */
struct interval interval_welch(struct series a, struct series b, struct confidence confidence);
/* The same for the rounds of two runs, in their order. It allows for the drift of the host. */
struct interval interval_runs(struct series new, struct series old, struct confidence confidence);
/* For independent samples, where one is a lone value that is taken to vary as the other does. */
struct interval interval_lone(struct series a, struct series b, struct confidence confidence);
/* Stein's two stages: the rounds for which a mean is known to within `precision`, from a pilot. */
double stein_rounds(struct series pilot, double precision, double alpha);

/* How long two such runs must be for a standard error of `room`; NAN: unknown. */
double drift_span_needed_s(struct series new, struct series old, bool logs, double room);

/* Where values that follow each other in time split best into two levels. */
struct shift {
    size_t at; /* how many come before it; 0: no split stands out from the noise */
    double earlier, later;
};

struct shift shift_find(struct series series, double alpha);

enum { TREND_FEWEST_POINTS = 6 }; /* in all, and of a line */
enum trend_kind { TREND_STEP, TREND_DRIFT, TREND_SPIKE };

struct trend {
    enum trend_kind kind;
    size_t from, to; /* the points between which it happened; a spike is `to` */
    size_t points;   /* that it rests on */
    double change, low, high;
};

/* Those of over `least`, in their order. The series has no gap. */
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
