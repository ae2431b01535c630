/* What an observation means: why the group was slow, and what other limits would do. */
#pragma once

#include "quota_model.h"

#include "cgbench/findings.h"
#include "cgbench/recording.h"
#include "cgbench/units.h"

#include <math.h>

enum live_cause {
    LIVE_NONE,
    LIVE_THROTTLED,
    LIVE_PARENT,
    LIVE_NEIGHBOR,
    LIVE_STEAL,
    LIVE_UNKNOWN,
    LIVE_CAUSES
};
extern const char *const live_cause_names[LIVE_CAUSES];

/* The rows of sentences.c. */
enum saying {
    SAYS_NOTHING,
    SAYS_THROTTLED,
    SAYS_WAS_THROTTLED,
    SAYS_PARENT,
    SAYS_CHILD,
    SAYS_ADVICE_CHILD,
    SAYS_NEIGHBOR,
    SAYS_UNSEEN_NEIGHBOR,
    SAYS_STEAL,
    SAYS_NONE,
    SAYS_IDLE,
    SAYS_SHORT,
    SAYS_UNREADABLE,
    SAYS_NO_WAITS,
    SAYS_BRIEF_THREADS,
    SAYS_YIELDS,
    SAYS_LOSSES,
    SAYS_NOISY,
    SAYS_FULL,
    SAYS_FAIR,
    SAYS_BEFORE,
    SAYS_SATURATED_BEFORE,
    SAYS_THREADS,
    SAYS_ADVICE,
    SAYS_ADVICE_KEEP,
    SAYS_ADVICE_SATURATED,
    SAYS_ADVICE_BURST,
    SAYS_ADVICE_NO_BURST,
    SAYS_ADVICE_CAPPED,
    SAYS_ADVICE_WEIGHT,
    SAYS_ADVICE_REQUEST,
    SAYS_ADVICE_BY_CULPRIT,
    SAYS_ADVICE_LOWER,
    SAYS_ADVICE_IDLE,
    SAYS_ADVICE_LIMIT,
    SAYS_ADVICE_PARENT,
    SAYS_ADVICE_NEIGHBOR,
    SAYS_ADVICE_HELD_BACK,
    SAYS_ADVICE_FLOOR
};

struct what_if {
    struct cpu_limits limits;
    struct quota_effect effect;
    bool is_at_least; /* the recording hides some of the demand */
    bool is_on_cliff; /* so near the mean use that a little more demand changes everything */
};

/* The seconds under one limit, less those in which an earlier limit's backlog drained. */
struct limit_stretch {
    const struct second *seconds;
    size_t count, drained;
    struct throttling own; /* summed */
    bool is_saturated;
};

/* A part of a group's waiting, by the scheduler's events. */
struct wait_share {
    const char *victim, *name; /* for people; the second may be "self", "quota" or "other" */
    const char *group;         /* the culprit's path; NULL for those three */
    double wait_s;
    bool is_quota;
};

/* One cause of its slowness. */
struct loss {
    enum live_cause cause;
    const char *culprit, *name; /* a path, and for a neighbor what people call it; or NULL */
    double lost_s;              /* NAN: unknown */
};

/* What to change against a neighbor, on the victim's side or on the culprit's. */
enum remedy_kind {
    REMEDY_NONE,
    REMEDY_RAISE,
    REMEDY_REQUEST,
    REMEDY_BY_CULPRIT,
    REMEDY_LOWER,
    REMEDY_IDLE,
    REMEDY_LIMIT
};

struct remedy {
    enum remedy_kind kind;
    const char *group; /* its own, or the ancestor whose weight counts */
    double from, to;   /* weights, as on cgroup v2; for a limit, CPUs */
    double loses_cpus; /* a culprit, at most */
};

static inline bool remedy_is_of_a_culprit(const struct remedy *r)
{
    return r->kind == REMEDY_LOWER || r->kind == REMEDY_IDLE || r->kind == REMEDY_LIMIT;
}

enum quota_place { QUOTA_OWN, QUOTA_ABOVE, QUOTA_BELOW };

struct diagnosis {
    const struct recording *recording;
    const struct observation *observation;
    struct limit_stretch *stretches;
    size_t stretch_count;
    const struct limit_stretch *judged; /* the last that is long enough; the cause is of this one */
    struct trace demand; /* of all that kept up, as it would have been without a limit */
    bool is_saturated;   /* so its demand is unknown */
    bool hides_demand;
    bool keeps_limit; /* a lower one might do, but the recording is too short or unsteady to say */
    struct loss *losses; /* every cause, the costliest first */
    size_t loss_count;
    enum live_cause cause;             /* the first of those; else none, or unknown */
    enum live_cause quota_cause;       /* that of a quota, wherever it ranks; or none */
    bool is_starved;                   /* a neighbor is among them */
    enum saying verdict, limit_advice; /* the sentences that tell of the cause, and of its limit */
    struct strings culprits;           /* of the cause */
    struct other_group *neighbors; /* by their use, or with a trace by the waiting behind them; if
                                      it is starved, only those to blame */
    size_t neighbor_count;
    struct wait_share *blames; /* largest first; NULL without a trace */
    size_t blame_count;
    double seconds, judged_s, cpus_used, aim;
    double throttled;   /* as a share of periods; NAN without a quota */
    double minute_cpus; /* the highest average over a minute, or over all of a shorter recording */
    int cpus, width;
    double waited;             /* for each second that it ran, but for what a quota explains */
    double delay_ms;           /* the same, for each wake-up */
    double wait_per_wakeup_ms; /* for any reason */
    double active_threads;
    bool has_brief_threads;       /* most of its work was done by those that came and went unseen */
    double others_cpus, stolen;   /* beside it; and the share of time that the hypervisor took */
    enum quota_place quota_place; /* of the quota that throttled most; */
    const char *quota_group;      /* whose it is, */
    double quota_hit;             /* and its share of throttled periods */
    struct throttling cap;        /* the smallest quota of a parent; or none */
    struct throttling *caps;      /* its own quota and all above it, from the inside out */
    size_t cap_count;
    double *others_add; /* to each of those, in CPUs, by their own advice; NULL outside a survey */
    const char *unreadable; /* a group whose quota cannot be read; or NULL */
    double sampled_s, gap_s, empty_s;
    size_t restarts, limit_changes;
    struct cpu_limits present;
    struct what_if advice; /* no quota: there is none */
    struct what_if burst;  /* the present limit with the least burst that would do; or no quota */
    struct throttling binding; /* the quota that holds it back */
    struct remedy remedy;
    double neighbor_cpus;       /* of one, to compare its own use with */
    struct thread_use *threads; /* with their shares of `cpus_used`, in CPUs */
    size_t thread_count;
    struct what_if *what_ifs;
    size_t what_if_count;
    bool is_burst_cut; /* to the quota, in some of those */
    struct findings findings, warnings;
};

/* The group lived through it, so it has counters. */
static inline bool second_is_whole(const struct second *second)
{
    return second->event == WATCH_USUAL || second->event == WATCH_EMPTY;
}

static inline double diagnosis_host_cpus(const struct diagnosis *d)
{
    return fmax(d->cpus, number_or_nan(record_fact(&d->recording->head, "cpus")));
}

double throttling_share(const struct throttling *throttling); /* of its periods */
double throttling_cpus(const struct throttling *throttling);  /* NAN without a quota */

/* what_if.c */
bool what_if_check(const struct what_if_request *request, struct error *err);
/* With the period and the share of burst of the advice. */
struct what_if what_if_like_advice(const struct diagnosis *diagnosis, double cpus);

/* What `request` leaves unsaid is as it was recorded. */
bool diagnosis_make(struct pool *pool, const struct recording *recording,
                    const struct observation *observation, struct what_if_request request,
                    struct diagnosis *diagnosis, struct error *err);

/* Worst first. */
enum group_state {
    STATE_THROTTLED,
    STATE_STARVED,
    STATE_NOISY,
    STATE_UNKNOWN,
    STATE_OVERSIZED,
    STATE_FINE,
    STATE_IDLE,
    GROUP_STATES
};
extern const char *const group_state_names[GROUP_STATES];

struct surveyed_group {
    struct diagnosis *live;
    enum group_state state;
    size_t victims; /* that it starves */
};

/* Every group of one observation, or of several. */
struct survey {
    const struct recording *recordings;
    size_t recording_count;
    struct surveyed_group *groups; /* worst first */
    size_t count, tally[GROUP_STATES];
    struct diagnosis *whole;   /* of the one target that they lie in; or NULL */
    struct wait_share *blames; /* of all, largest first */
    size_t blame_count;
    double seconds;
    double short_cpus; /* that a node lacks which is simply full; else NAN */
    struct findings findings, warnings;
};

bool survey_make(struct pool *pool, const struct recording *recordings, size_t count,
                 struct what_if_request request, struct survey *survey, struct error *err);
bool survey_is_one_group(const struct survey *survey);

static inline bool group_is_held_back(const struct surveyed_group *group)
{
    return group->state == STATE_THROTTLED || group->state == STATE_STARVED;
}
