/* One estimate for each contrast, and the one judge of all of them. */
#pragma once

#include "cgbench/series.h"

enum cause {
    CAUSE_NONE,
    CAUSE_CONTENTION,
    CAUSE_THROTTLED,
    CAUSE_WAITING,
    CAUSE_BLOCKED,
    CAUSE_CLOCK
};
extern const char *const cause_names[];

/* Mean CPU seconds a trial in one function, in the faster case and in the slower. */
struct growth {
    const char *function;
    double from_s, to_s;
};

/* Why one case was slower than another. */
struct blame {
    double cpu, rest; /* the two factors: CPU time for the same work, and all else; or NAN */
    double clock;     /* the part of the first that is a slower clock; NAN without cycles */
    enum cause cause;
    bool is_head_start;   /* the other's quota let it start faster, which can explain it all */
    struct growth *grown; /* beyond noise, in a profile; the largest first */
    size_t grown_count;
};

enum design {
    DESIGN_PAIRED, /* two cases of one run, round by round */
    DESIGN_MEAN,   /* one series, to be held against bounds */
    DESIGN_RUNS,   /* the rounds of two runs */
    DESIGN_HOSTS,  /* a value from each of several runs */
};

enum effect { EFFECT_UNDECIDED, EFFECT_BETTER, EFFECT_WORSE, EFFECT_SAME };
extern const char *const effect_names[];

struct estimate {
    /* What is held against what. */
    enum design design;
    const struct record_case *c, *base; /* the second is NULL where it is in another record, */
    const char *base_path;              /* and this is its folder */
    const char *tenant, *metric;
    enum better better;
    enum basis basis;
    struct readings own, other;

    /* From estimate_make. */
    struct interval interval; /* own / other, or their difference */
    struct confidence confidence;
    size_t rounds;
    struct evidence evidence; /* of both */
    struct shift shift;       /* on the scale of the interval */

    /* From the judge. */
    enum effect effect;
    bool is_no_worse;       /* than the margin allows */
    double loss;            /* the most that it may be worse: a fraction, a difference, or NAN */
    enum obstacle obstacle; /* to a verdict; none if it has one */
    double rounds_needed;   /* in all, to get past noise; NAN: unknown */
    double span_needed_s;   /* of two runs on a host that may drift; else NAN */
    struct blame blame;
    bool is_aside; /* of a ranking: neither of the two did best */
};

/* Uses every round. */
void estimate_make(struct estimate *estimate, struct confidence confidence);
void estimate_swap(struct estimate *estimate); /* its two sides; it must then be made again */
/* The same interval, turned so that above 1 is worse. Unknown for a difference. */
struct interval estimate_slowdown(const struct estimate *estimate);
/* Whether `a` shows the larger change. A rise from zero is larger than any ratio. */
bool estimate_is_larger(const struct estimate *a, const struct estimate *b);
bool estimate_is_clear(const struct estimate *estimate); /* better or worse */
bool estimate_is_overloaded(
    const struct estimate *estimate); /* on both sides, so there is no verdict */
/* Whether an interval of ratios is so wide that it says nothing. */
bool interval_is_vague(const struct interval *interval);

struct bounds {
    double margin;     /* within this it is the same */
    double lead;       /* otherwise, beyond this it is better or worse */
    bool is_one_sided; /* to be no worse settles it too */
};

void estimate_judge(struct estimate *estimate, struct bounds bounds);

enum verdict { VERDICT_HOLDS, VERDICT_FAILS, VERDICT_INCONCLUSIVE, VERDICT_SKIPPED, VERDICT_COUNT };
extern const char *const verdict_names[VERDICT_COUNT];

/* Whether it lies from `least` to `most`. */
enum verdict estimate_test(struct estimate *estimate, double least, double most);

enum inquiry_kind {
    INQUIRY_RANKING,
    INQUIRY_SLOWDOWN,
    INQUIRY_DEPLOYED,
    INQUIRY_AXIS,
    INQUIRY_CLAIM,
    INQUIRY_GATE,
    INQUIRY_CHANGE,
    INQUIRY_KINDS
};

struct analysis;

/* One thing to be settled. */
struct inquiry {
    enum inquiry_kind kind; /* under --decide, all of a kind share one error rate */
    bool is_asked;          /* --decide goes on with it */
    const char *title;      /* for a sentence about it; NULL: its tenant and case will do */
    /* Draws a job's own conclusion from the estimates. NULL: there is one pair, to be held against
     * the margin. */
    void (*judge)(const struct analysis *analysis, struct inquiry *inquiry);
    void *topic; /* for that */
    size_t *cases, case_count;
    struct estimate *estimates;
    size_t count;
    const struct axis *axis;       /* along which a case is held against the first value */
    const struct estimate *answer; /* where one of several gives it */
    const struct estimate *open;   /* the one that keeps it open; NULL: it is settled */
    bool is_answered;              /* though it may be open, the user knows what to do, */
    bool is_moot;                  /* and more rounds would not change that */
};

struct inquiries {
    struct inquiry **items;
    size_t count;
};

/* For one of so many contrasts, given how the record's run stopped. */
struct confidence record_confidence(const struct record *record, size_t contrasts);
struct inquiry *inquiries_add(struct pool *pool, struct inquiries *list, struct inquiry inquiry);
void inquiry_add_case(struct pool *pool, struct inquiry *inquiry, size_t case_index);
/* Takes it as what keeps the inquiry open, if it is in a worse way than what does so far. */
void inquiry_note_open(struct inquiry *inquiry, const struct estimate *estimate);
