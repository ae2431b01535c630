/* Facts that analysis has judged. src/report/sentences.c has the words for each kind, and so shows
 * which fields it uses. */
#pragma once

#include "cgbench/series.h"

enum cause { CAUSE_NONE, CAUSE_CONTENTION, CAUSE_THROTTLED, CAUSE_WAITING };
extern const char *const cause_names[];

/* Mean CPU seconds a trial in one function, in the faster case and in the slower. */
struct growth {
    const char *function;
    double from_s, to_s;
};

/* Why one case was slower than another. */
struct blame {
    double cpu; /* the ratio of CPU time for the same work, or NAN; the rest is waiting */
    enum cause cause;
    struct growth *grown; /* beyond noise, in a profile; the largest first */
    size_t grown_count;
};
#define BLAME_UNKNOWN ((struct blame){.cpu = NAN})

/* clang-format off */
enum finding_kind {
    FINDING_NONE,
    /* What the results show. */
    FINDING_FIRST_LOOK, FINDING_ONE_ROUND, FINDING_NO_GOOD_TRIAL, FINDING_GAIN, FINDING_NO_GAIN, FINDING_GAIN_UNCLEAR,
    FINDING_RANKED, FINDING_WIDEST_GAP,
    FINDING_COST, FINDING_COST_FAILED, FINDING_COST_PARTIAL, FINDING_COST_UNEVEN, FINDING_HELPED,
    FINDING_COST_TIMED_OUT, FINDING_COST_HIDDEN, FINDING_NO_COST, FINDING_MORE_GROUPS, FINDING_HURT, FINDING_SLOWED, FINDING_GAPS, FINDING_NO_GAPS, FINDING_CLAIMS, FINDING_FAILED_CLAIMS,
    FINDING_OPEN_FAULTS, FINDING_OPEN_DISTURBED, FINDING_OPEN_NOISE, FINDING_OPEN_TOO_CLOSE, FINDING_OPEN_FEW,
    FINDING_MORE_OPEN, FINDING_STEP, FINDING_DRIFT, FINDING_FLAT, FINDING_FEW_NIGHTS, FINDING_MORE_CHANGES, FINDING_SEARCH_UNFINISHED, FINDING_SEARCH_DISTURBED, FINDING_SEARCH_UNUSED,
    /* What an observation shows, and what a reader of it should know. */
    FINDING_LIVE_THROTTLED, FINDING_LIVE_WAS_THROTTLED, FINDING_LIVE_PARENT, FINDING_LIVE_NEIGHBOR,
    FINDING_LIVE_UNSEEN_NEIGHBOR, FINDING_LIVE_STEAL, FINDING_LIVE_NONE, FINDING_LIVE_IDLE, FINDING_LIVE_SHORT,
    FINDING_LIVE_UNREADABLE, FINDING_LIVE_NO_WAITS, FINDING_LIVE_FULL,
    FINDING_ADVICE, FINDING_ADVICE_AT_LEAST, FINDING_ADVICE_PARENT, FINDING_ADVICE_NEIGHBOR, FINDING_ADVICE_HELD_BACK,
    WARNING_LIVE_ENDED, WARNING_LIVE_RESTARTED, WARNING_LIVE_EMPTY, WARNING_LIVE_CHANGED,
    WARNING_LIVE_UNREADABLE, WARNING_LIVE_GAPS, WARNING_LIVE_COARSE, WARNING_LIVE_BRIEF, WARNING_LIVE_BURST_CUT,

    /* What a reader should know before trusting them. */
    WARNING_UNFINISHED, WARNING_BAD_TRIALS, WARNING_MORE_BAD_TRIALS, WARNING_REJECTED, WARNING_UNREAD,
    WARNING_LEFT_RUNNING, WARNING_PAUSED, WARNING_RESTARTED, WARNING_ERRORS, WARNING_METRICS_LEFT_OUT,
    WARNING_GAP, WARNING_MORE_GAPS, WARNING_FEW_REQUESTS, WARNING_OVERLOADED, WARNING_FEW_PERIODS,
    WARNING_PARTIAL_PERIODS, WARNING_SHORT_TRIALS, WARNING_IMPRECISE, WARNING_MORE_IMPRECISE, WARNING_FOREIGN_LOAD,
    WARNING_STEAL, WARNING_TORN, WARNING_REDONE,
    WARNING_NO_PROFILE, WARNING_DAEMONIZED, WARNING_CLOSED_LOOP,
    WARNING_IDLE_SERVER, WARNING_BACKLOG, WARNING_LOST_SAMPLES,
    /* What a gate does not cover. */
    WARNING_SIDE_UNFINISHED, WARNING_OTHER_WORK, WARNING_OTHER_REVISION, WARNING_OTHER_COUNT,
    WARNING_OTHER_TENANTS, WARNING_MORE_OTHER_WORK, WARNING_NEW_CASES, WARNING_NOT_GATED,
    WARNING_BAD_HOST, WARNING_NOTHING_DECIDED, WARNING_NOTHING_DECIDED_LAX, WARNING_ONE_SIDE_PROFILED,
    /* Notes on one cell of a gate, or one claim. */
    NOTE_BY_DIFFERENCE, NOTE_NO_OLD_VALUE, NOTE_TOO_FEW, NOTE_WOULD_SETTLE, NOTE_TOO_NOISY,
    NOTE_TIMED_OUT, NOTE_NOT_RUN, NOTE_NOT_POSSIBLE, NOTE_FAILED, NOTE_NO_METRIC, NOTE_OUTLIER,
    NOTE_SKIPPED, NOTE_BAD_MEASURE, NOTE_NO_CASE, NOTE_NO_VALUE, NOTE_DIVIDES_BY_ZERO,
    NOTE_ONE_ROUND, NOTE_MORE_ROUNDS, NOTE_UNFAIR, NOTE_RULED_OUT,
    /* Where the load ran. */
    NOTE_LOAD_APART, NOTE_LOAD_PROTECTED, NOTE_LOAD_UNPROTECTED,
    FINDING_KINDS
};
/* clang-format on */

struct fact_change {
    const char *name, *old, *new;
};

struct finding {
    enum finding_kind kind;
    const struct record *record;
    const struct record_case *c;
    const struct sweep_group *group;
    const char *tenant, *metric;
    int mechanism, best;
    const struct effect *effect;
    const struct blame *blame;
    struct strings names;
    size_t count, total;
    const struct fact_change *changes; /* `total` of them */
    const size_t *tally;               /* by verdict */
    double amount, low, high;
    const char *quote, *other; /* the user's or the record's own text */
    bool is_other_work;
    bool names_record, names_group; /* nothing before it has said which it is about */
};

struct findings {
    struct pool *pool;
    struct finding *items;
    size_t count;
};

#define FINDINGS_ADD(list, ...)                                                                    \
    (*PUSH((list)->pool, (list)->items, (list)->count) = (struct finding){.kind = __VA_ARGS__})
