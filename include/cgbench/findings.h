/* Facts that analysis has judged. src/report/sentences.c has the words for each kind. */
#pragma once

#include "cgbench/estimate.h"

/* A kind belongs to the family that it follows here, and fills that member of struct finding. */
/* clang-format off */
enum finding_kind {
    FINDING_NONE,

    FAMILY_PLAIN,
    FINDING_FIRST_LOOK, FINDING_NO_CLAIM_DECIDED, FINDING_ONE_ROUND, FINDING_NO_GOOD_TRIAL, FINDING_STOPPED, FINDING_FEW_NIGHTS, FINDING_FEW_NIGHTS_OF_CASE, FINDING_NO_DIRECTION,
    WARNING_NO_BASELINE, WARNING_NOTHING_DECIDED,
    FINDING_SEARCH_UNFINISHED, WARNING_TORN, WARNING_FEW_PERIODS, WARNING_IDLE_SERVER, WARNING_BACKLOG,
    WARNING_OTHER_DEFAULTS, WARNING_OTHER_TENANTS, WARNING_OTHER_INPUT, WARNING_NEW_CASES, WARNING_BAD_HOST, WARNING_ONE_SIDE_PROFILED, WARNING_SHARED_TRIALS,
    WARNING_LIVE_COARSE, WARNING_LIVE_BURST_CUT, NOTE_NO_OLD_VALUE, NOTE_NOT_RUN, NOTE_NO_METRIC, NOTE_NO_VALUE,
    NOTE_DIVIDES_BY_ZERO, NOTE_UNFAIR, NOTE_RULED_OUT, NOTE_LOAD_UNPROTECTED,

    FAMILY_ANSWER,
    FINDING_EFFECT, FINDING_NO_EFFECT, FINDING_EFFECT_OPEN,
    FINDING_RANKED, FINDING_RISK, FINDING_WIDEST_GAP, FINDING_GAIN, FINDING_NO_GAIN, FINDING_GAIN_UNCLEAR,
    FINDING_COST, FINDING_HURT, FINDING_COST_PARTIAL, FINDING_COST_OPEN, FINDING_COST_BOUNDED, FINDING_HELPED,
    FINDING_NO_COST, FINDING_SLOWED, FINDING_OPEN, WARNING_CHANGED, NOTE_OPEN, NOTE_BY_DIFFERENCE, NOTE_MORE_ERRORS, NOTE_LONGER,
    NOTE_OUTLIER,

    FAMILY_COUNT,
    FINDING_MORE_GROUPS, FINDING_MORE_OPEN, FINDING_MORE_CHANGES, FINDING_GAPS, WARNING_MORE_BAD_TRIALS,
    WARNING_MORE_GAPS, WARNING_MORE_IMPRECISE, WARNING_MORE_OTHER_WORK, WARNING_MORE_CHANGED,
    WARNING_OTHER_SIZE, WARNING_METRICS_LEFT_OUT, WARNING_FEW_REQUESTS, WARNING_NOT_GATED, NOTE_LOAD_APART,

    FAMILY_TRIALS,
    FINDING_SEARCH_DISTURBED, WARNING_UNFINISHED, WARNING_SIDE_UNFINISHED, WARNING_BAD_TRIALS, WARNING_REJECTED,
    WARNING_UNREAD, WARNING_LEFT_RUNNING, WARNING_PAUSED, WARNING_RESTARTED, WARNING_ERRORS, WARNING_TIMEOUTS, WARNING_REDIRECTS,
    WARNING_DAEMONIZED, WARNING_NEVER_WARM,
    WARNING_LOST_SAMPLES, WARNING_FOREIGN_LOAD, WARNING_STEAL, WARNING_REDONE, NOTE_FAILED, NOTE_NEW_ERRORS,

    FAMILY_CPUS,
    FINDING_NO_GAPS, FINDING_SEARCH_UNUSED, WARNING_GAP, WARNING_WEIGHT_MODE, WARNING_WEIGHT_MODE_UNKNOWN, NOTE_LOAD_PROTECTED,

    FAMILY_FRACTION,
    FINDING_FLAT, WARNING_OVERLOADED, WARNING_HEAD_START, WARNING_SHORT_TRIALS, WARNING_IMPRECISE,

    FAMILY_QUOTE,
    WARNING_OTHER_SCHEDULING, WARNING_NO_PROFILE, WARNING_CLOSED_LOOP, WARNING_OTHER_WORK, WARNING_OTHER_REVISION, WARNING_OTHER_COUNT,
    NOTE_NOT_POSSIBLE, NOTE_SKIPPED, NOTE_BAD_MEASURE,
    NOTE_NO_CASE,

    FAMILY_CLAIMS,
    FINDING_CLAIMS, FINDING_CLAIMS_IN_ALL, FINDING_FAILED_CLAIMS, FINDING_CLAIM_HOLDS, FINDING_CLAIM_FAILS,

    FAMILY_REACH,
    FINDING_REACH,

    FAMILY_START,
    NOTE_WARM, WARNING_OTHER_THREADS,

    FAMILY_CHANGE,
    FINDING_STEP, FINDING_DRIFT, FINDING_SPIKE, FINDING_FAILING,

    FAMILY_LIVE,
    FINDING_LIVE_THROTTLED, FINDING_LIVE_WAS_THROTTLED, FINDING_LIVE_PARENT, FINDING_LIVE_CHILD, FINDING_ADVICE_CHILD,
    FINDING_LIVE_NEIGHBOR,
    FINDING_LIVE_UNSEEN_NEIGHBOR, FINDING_LIVE_STEAL, FINDING_LIVE_NONE, FINDING_LIVE_IDLE, FINDING_LIVE_SHORT,
    FINDING_LIVE_UNREADABLE, FINDING_LIVE_NO_WAITS, FINDING_LIVE_FULL, FINDING_LIVE_FAIR, FINDING_ADVICE,
    FINDING_LIVE_BEFORE, FINDING_LIVE_SATURATED_BEFORE, FINDING_LIVE_THREADS, FINDING_ADVICE_SATURATED, FINDING_ADVICE_KEEP,
    FINDING_ADVICE_WEIGHT, FINDING_ADVICE_BURST, FINDING_ADVICE_NO_BURST, WARNING_LIVE_TICKLESS, WARNING_LIVE_CLIFF,
    WARNING_LIVE_CAPPED, WARNING_LIVE_WHOLE_CPU, WARNING_LIVE_MOSTLY_IDLE,
    FINDING_ADVICE_PARENT, FINDING_ADVICE_NEIGHBOR, FINDING_ADVICE_HELD_BACK, FINDING_ADVICE_FLOOR, WARNING_LIVE_ENDED,
    WARNING_LIVE_RESTARTED, WARNING_LIVE_EMPTY, WARNING_LIVE_CHANGED, WARNING_LIVE_UNREADABLE, WARNING_LIVE_GAPS,
    WARNING_LIVE_BRIEF, WARNING_NO_TRACE, WARNING_LOST_EVENTS,

    FAMILY_NODE,
    FINDING_NODE, WARNING_OVERSIZED, WARNING_UNWATCHED,

    FINDING_KINDS
};
/* clang-format on */

struct finding {
    enum finding_kind kind;
    /* What it is about, as far as its kind tells. */
    const struct record *record;
    const struct record_case *c;
    const char *tenant, *metric;
    bool names_record; /* nothing before it has said which it is about */
    bool is_brief;     /* its interval is left to the tables */

    union {
        struct {
            const struct estimate *estimate;
            const struct inquiry *inquiry; /* that is open */
            const struct sweep_group *group;
            bool names_group;
            struct strings neighbors; /* that hurt */
            double more_s;            /* that would settle it; NAN: unknown */
        } answer;
        size_t count;
        struct {
            size_t count, of;
            double most; /* of what happened, in one of them */
            bool has_other_tenants;
            const char *status, *note;
        } trials;
        struct {
            double used, expected, apart;
        } cpus;
        struct {
            double found, asked;
        } fraction;
        struct {
            const char *text, *now;
        } quote;
        struct {
            const size_t *tally; /* by verdict */
            struct strings failed;
            const struct claim *claim; /* the one that it tells of */
            double measured;
        } claims;
        struct {
            unsigned hurts, spares, open; /* a bit for each distance */
        } reach;
        struct {
            double first, second;            /* a range of seconds; or the threads in two cases, */
            const struct record_case *other; /* of which this is the second */
        } start;
        const struct history_change *change;
        const struct diagnosis *live;
        const struct node *node;
    };
};

struct findings {
    struct pool *pool;
    struct finding *items;
    size_t count;
};

#define FINDINGS_ADD(list, ...) findings_add(list, (struct finding){.kind = __VA_ARGS__})

static inline void findings_add(struct findings *list, struct finding finding)
{
    *PUSH(list->pool, list->items, list->count) = finding;
}
