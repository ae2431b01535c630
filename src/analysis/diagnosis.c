/* Why a live group was slow. docs/observing.md states these rules. */
#include "internal.h"

#include <math.h>

const char *const live_cause_names[LIVE_CAUSES] = {"none",     "throttled", "parent",
                                                   "neighbor", "steal",     "unknown"};

#define USUAL_AIM 0.01
#define SHORTEST_S 0.95
#define IDLE_CPUS 0.001
#define OFTEN 0.1      /* throttling beyond this share of periods would explain any waiting */
#define LONG_WAIT 0.25 /* of the time that it ran */
#define LEAST_WAIT_CPUS 0.02
#define CROWDED 0.2 /* of its CPUs, taken by others */
#define MUCH_STEAL 0.1
#define LEAST_STEAL_CPUS 0.1 /* waking an idle virtual CPU counts as steal too */
enum { MOST_CULPRITS = 5 };

struct totals {
    struct throttling own, parent; /* the second is the most throttled */
    double waited;                 /* for each second that it ran, while no quota throttled it */
    double others_cpus, stolen, gap_s, events_s[WATCH_EVENTS];
    size_t restarts, changes;
    const char *unreadable;
    struct other_group *others;
    size_t other_count;
};

static double share_of(const struct throttling *t)
{
    return t->periods > 0 ? t->throttled / t->periods : 0;
}

static void add_throttling(struct throttling *sum, const struct throttling *more, struct totals *t)
{
    t->unreadable = more->group && isnan(more->periods) ? more->group : t->unreadable;
    *sum = (struct throttling){more->group,
                               more->quota_us,
                               more->period_us,
                               more->burst_us,
                               sum->periods + fmax(more->periods, 0),
                               sum->throttled + fmax(more->throttled, 0)};
}

static void sum_groups(struct pool *pool, const struct observation *o, struct totals *t)
{
    struct throttling *parents = NULL;
    struct name_index by_parent = {0}, by_other = {0};
    size_t count = 0;

    FOR_EACH (s, o->seconds, o->count) {
        FOR_EACH (parent, s->parents, s->parent_count) {
            if (!parents || name_index_find(&by_parent, parent->group) == NOT_FOUND) {
                name_index_add(pool, &by_parent, parent->group, count);
                PUSH(pool, parents, count)->group = parent->group;
            }
            add_throttling(&parents[name_index_find(&by_parent, parent->group)], parent, t);
        }
        FOR_EACH (other, s->others, s->other_count) {
            if (!t->others || name_index_find(&by_other, other->group) == NOT_FOUND) {
                name_index_add(pool, &by_other, other->group, t->other_count);
                PUSH(pool, t->others, t->other_count)->group = other->group;
            }
            t->others[name_index_find(&by_other, other->group)].cpu_s += fmax(other->cpu_s, 0);
        }
    }
    FOR_EACH (parent, parents, count)
        t->parent = share_of(parent) > share_of(&t->parent) ? *parent : t->parent;
    other_groups_sort(t->others, t->other_count);
}

static void sum_seconds(const struct observation *o, struct diagnosis *d, struct totals *t)
{
    double used = 0, run = 0, wait = 0, busy = 0, others = 0, steal = 0, seen = 0;

    FOR_EACH (s, o->seconds, o->count) {
        bool is_throttled = s->own.throttled > 0;

        d->seconds += s->span_s;
        used += s->used_s;
        d->cpus = d->cpus > s->cpus ? d->cpus : (int)s->cpus;
        t->events_s[s->event] += s->span_s;
        t->restarts += s->event == WATCH_RESTARTED;
        if (s->event >= WATCH_RESTARTED)
            continue;
        t->changes += seen > 0 &&
                      (s->own.quota_us != t->own.quota_us || s->own.period_us != t->own.period_us ||
                       s->own.burst_us != t->own.burst_us);
        add_throttling(&t->own, &s->own, t);
        FOR_EACH (parent, s->parents, s->parent_count)
            is_throttled = is_throttled || parent->throttled > 0;
        run += is_throttled || isnan(s->wait_s) ? 0 : fmax(s->run_s, 0);
        wait += is_throttled ? 0 : fmax(s->wait_s, 0);
        seen += s->span_s;
        busy += fmax(s->busy_s, 0);
        others += isnan(s->busy_s) ? 0 : s->busy_s - s->used_s;
        steal += fmax(s->steal_s, 0);
    }
    d->cpus_used = used / d->seconds;
    t->waited = wait / run;
    t->others_cpus = fmax(others / seen, 0);
    t->stolen = steal > LEAST_STEAL_CPUS * seen ? steal / (busy + steal) : 0;
    FOR_EACH (sample, o->trace.samples, o->trace.count)
        t->gap_s += trace_is_gap(&o->trace, sample) ? sample->span_us / 1e6 : 0;
}

static struct finding blame_quota(struct pool *pool, const struct totals *t, struct diagnosis *d)
{
    bool is_own = share_of(&t->own) >= share_of(&t->parent);
    const struct throttling *q = is_own ? &t->own : &t->parent;

    d->cause = is_own ? LIVE_THROTTLED : LIVE_PARENT;
    strings_add(pool, &d->culprits, is_own ? d->record->observation.group : q->group);
    return (struct finding){
        .kind = is_own ? (q->quota_us ? FINDING_LIVE_THROTTLED : FINDING_LIVE_WAS_THROTTLED)
                       : FINDING_LIVE_PARENT,
        .amount = share_of(q),
        .high = (double)q->quota_us / (double)q->period_us,
        .other = q->group};
}

static struct finding find_cause(struct pool *pool, const struct totals *t, struct diagnosis *d)
{
    double throttled = fmax(share_of(&t->own), share_of(&t->parent));
    bool waits = t->waited > LONG_WAIT && t->waited * d->cpus_used > LEAST_WAIT_CPUS,
         is_crowded = t->others_cpus > CROWDED * d->cpus;

    d->cause = LIVE_UNKNOWN;
    if (!(d->seconds - t->gap_s >= SHORTEST_S))
        return (struct finding){.kind = FINDING_LIVE_SHORT, .high = d->seconds - t->gap_s};
    if (d->cpus_used < IDLE_CPUS && !waits) {
        d->cause = LIVE_NONE;
        return (struct finding){.kind = FINDING_LIVE_IDLE};
    }
    if (throttled > OFTEN && throttled > d->aim)
        return blame_quota(pool, t, d);
    if (t->unreadable && (waits || isnan(t->waited)))
        return (struct finding){.kind = FINDING_LIVE_UNREADABLE, .other = t->unreadable};
    if (waits && is_crowded && t->stolen < t->others_cpus / d->cpus) {
        d->cause = LIVE_NEIGHBOR;
        FOR_EACH (other, t->others, t->other_count < MOST_CULPRITS ? t->other_count : MOST_CULPRITS)
            if (other->cpu_s >= t->others->cpu_s / 5 &&
                other->cpu_s / d->seconds >= t->others_cpus / 20)
                strings_add(pool, &d->culprits, other->group);
        return (struct finding){.kind = d->culprits.count ? FINDING_LIVE_NEIGHBOR
                                                          : FINDING_LIVE_UNSEEN_NEIGHBOR,
                                .amount = t->waited,
                                .high = t->others_cpus,
                                .names = d->culprits};
    }
    if (t->stolen > MUCH_STEAL) {
        d->cause = LIVE_STEAL;
        return (struct finding){.kind = FINDING_LIVE_STEAL, .amount = t->stolen};
    }
    if (throttled > d->aim)
        return blame_quota(pool, t, d);
    if (isnan(t->waited) && is_crowded)
        return (struct finding){.kind = FINDING_LIVE_NO_WAITS, .high = t->others_cpus};
    if (waits && d->cpus_used > (1 - CROWDED) * d->cpus)
        return (struct finding){
            .kind = FINDING_LIVE_FULL, .count = (size_t)d->cpus, .amount = t->waited};
    d->cause = LIVE_NONE;
    return (struct finding){.kind = FINDING_LIVE_NONE, .amount = throttled, .high = t->others_cpus};
}

static void warn(const struct totals *t, struct diagnosis *d)
{
    const struct observation *o = &d->record->observation;

    if (o->count && o->seconds[o->count - 1].event == WATCH_ENDED)
        FINDINGS_ADD(&d->warnings, WARNING_LIVE_ENDED, .high = d->seconds);
    if (t->restarts)
        FINDINGS_ADD(&d->warnings, WARNING_LIVE_RESTARTED, .count = t->restarts);
    if (t->events_s[WATCH_EMPTY] > 0)
        FINDINGS_ADD(&d->warnings, WARNING_LIVE_EMPTY, .high = t->events_s[WATCH_EMPTY]);
    if (t->changes)
        FINDINGS_ADD(&d->warnings, WARNING_LIVE_CHANGED, .count = t->changes);
    if (t->unreadable)
        FINDINGS_ADD(&d->warnings, WARNING_LIVE_UNREADABLE, .other = t->unreadable);
    if (t->gap_s > 0.01 * d->seconds)
        FINDINGS_ADD(&d->warnings, WARNING_LIVE_GAPS, .high = t->gap_s);
    if (d->advice.limits.quota_us && o->trace.step_us * 4 > d->advice.limits.period_us)
        FINDINGS_ADD(&d->warnings, WARNING_LIVE_COARSE);
    if (d->advice.limits.quota_us &&
        d->seconds * 1e6 / (double)d->advice.limits.period_us * d->aim < 2)
        FINDINGS_ADD(&d->warnings, WARNING_LIVE_BRIEF, .high = d->seconds);
    if (d->record->torn)
        FINDINGS_ADD(&d->warnings, WARNING_TORN);
}

bool diagnosis_make(struct pool *pool, const struct record *record, struct what_if_request request,
                    struct diagnosis *d, struct error *err)
{
    const struct observation *o = &record->observation;
    struct totals t = {0};
    size_t minutes = 0;

    request = (struct what_if_request){
        request.cpus ?: o->request.cpus, request.periods ?: o->request.periods,
        request.bursts ?: o->request.bursts, isnan(request.aim) ? o->request.aim : request.aim};
    *d = (struct diagnosis){.record = record,
                            .aim = request.aim >= 0 ? request.aim : USUAL_AIM,
                            .cpus = 1,
                            .findings.pool = pool,
                            .warnings.pool = pool};
    sum_seconds(o, d, &t);
    sum_groups(pool, o, &t);
    d->present = (struct cpu_limits){
        .quota_us = t.own.quota_us, .period_us = t.own.period_us, .burst_us = t.own.burst_us};
    d->throttled = t.own.periods > 0 || (t.own.quota_us && !t.unreadable) ? share_of(&t.own) : NAN;
    d->width = trace_width(&o->trace, d->cpus);
    const double *averages = trace_windows(pool, &o->trace, 60 * SECOND / US, &minutes);
    d->minute_cpus = minutes ? series_spread(SERIES(averages, minutes)).max : d->cpus_used;

    struct finding cause = find_cause(pool, &t, d);
    bool advises = cause.kind != FINDING_LIVE_SHORT && cause.kind != FINDING_LIVE_IDLE;
    d->hides_demand = advises && d->cause != LIVE_NONE;
    if (!what_ifs_make(pool, &request, advises, d, err))
        return false;
    cause.quote = o->target;
    cause.low = d->cpus_used;
    *PUSH(pool, d->findings.items, d->findings.count) = cause;
    static const enum finding_kind advice[LIVE_CAUSES] = {
        FINDING_ADVICE,          FINDING_ADVICE_AT_LEAST,  FINDING_ADVICE_PARENT,
        FINDING_ADVICE_NEIGHBOR, FINDING_ADVICE_HELD_BACK, FINDING_ADVICE_HELD_BACK};
    if (advises)
        FINDINGS_ADD(&d->findings, advice[d->cause], .amount = cpu_limits_quota(&d->advice.limits),
                     .high = 100 * d->aim, .count = (size_t)d->advice.limits.burst_us);
    warn(&t, d);
    return true;
}
