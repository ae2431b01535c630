/* Why a live group was slow. docs/observing.md states these rules. */
#include "internal.h"

#include <math.h>
#include <sys/param.h>

const char *const live_cause_names[LIVE_CAUSES] = {"none",     "throttled", "parent",
                                                   "neighbor", "steal",     "unknown"};

#define USUAL_AIM 0.01
#define IDLE_CPUS 0.001
#define OFTEN 0.1      /* throttling beyond this share of periods would explain any waiting */
#define LONG_WAIT 0.25 /* of the time that it ran */
#define LEAST_WAIT_CPUS 0.02
#define CROWDED 0.2 /* of its CPUs, taken by others */
#define FAIR 0.8    /* of what a neighbor that counts gets */
#define COUNTS 0.2  /* of the others' use, or of the waiting behind them */
#define MUCH_STEAL 0.1
#define LEAST_STEAL_CPUS 0.1 /* waking an idle virtual CPU counts as steal too */
enum { MOST_CULPRITS = 5 };

struct totals {
    struct other_group *others;
    size_t other_count;
};

/* The use of the busiest neighbor. But one that is a small part of the load is not what fills the
 * CPUs: then the use of the next ones, or of the many that are too small to be named. */
static double usual_neighbor_cpus(const struct totals *t, const struct diagnosis *d)
{
    double sum = 0;

    FOR_EACH (other, t->others, t->other_count) {
        sum += other->cpu_s / d->seconds;
        if (sum >= COUNTS * d->others_cpus || other - t->others == MOST_OTHERS - 1)
            return other->cpu_s / d->seconds;
    }
    return d->others_cpus; /* most of them cannot be seen */
}

static void sum_groups(struct pool *pool, const struct observation *o, struct diagnosis *d,
                       struct totals *t)
{
    struct name_index by_other = {0};

    FOR_EACH (s, o->seconds, o->count) {
        FOR_EACH (other, s->others, s->other_count) {
            if (!t->others || name_index_find(&by_other, other->group) == NOT_FOUND) {
                name_index_add(pool, &by_other, other->group, t->other_count);
                PUSH(pool, t->others, t->other_count)->group = other->group;
            }
            struct other_group *sum = &t->others[name_index_find(&by_other, other->group)];
            *sum = (struct other_group){other->group, sum->cpu_s + amount_or_zero(other->cpu_s),
                                        other->rival, other->rival_weight, other->name};
        }
    }
    other_groups_sort(t->others, t->other_count);
    d->neighbor_cpus = usual_neighbor_cpus(t, d);
}

/* The events say who had its CPUs while it waited. That replaces the guess from who was busiest. */
static void rest_on_events(struct pool *pool, struct diagnosis *d, struct totals *t)
{
    struct other_group *culprits = NULL;
    size_t count = 0;
    double wait_s = 0, used_s = 0, worst_cpus = d->neighbor_cpus;

    waiting_divide(pool, d);
    FOR_EACH (s, d->observation->seconds, d->observation->count)
        used_s += s->used_s;
    FOR_EACH (blame, d->blames, d->blame_count) {
        if (!blame->group)
            continue;
        const struct other_group *seen =
            t->others ? name_lookup(blame->group, t->others, t->other_count, sizeof(*seen)) : NULL;
        struct other_group *culprit = PUSH(pool, culprits, count);

        *culprit = seen ? *seen : (struct other_group){.group = blame->group, .name = blame->name};
        if (count == 1 && seen)
            worst_cpus = seen->cpu_s / d->seconds;
        culprit->cpu_s = blame->wait_s;
        wait_s += blame->wait_s;
    }
    if (culprits && culprits->cpu_s >= COUNTS * wait_s)
        d->neighbor_cpus = worst_cpus;
    d->waited = wait_s / used_s;
    t->others = culprits;
    t->other_count = count;
}

/* Threads that came and went are missed, so those that were seen only divide the group's use. */
static void sum_threads(struct pool *pool, struct diagnosis *d)
{
    double seen_s = 0;

    FOR_EACH (s, d->judged->seconds, d->judged->count) {
        seen_s += amount_or_zero(s->run_s);
        FOR_EACH (use, s->threads, s->thread_count)
            thread_uses_add(pool, &d->threads, &d->thread_count,
                            (struct thread_use){use->name, amount_or_zero(use->cpu_s)});
    }
    FOR_EACH (use, d->threads, d->thread_count)
        use->cpu_s *= d->cpus_used / seen_s;
    thread_uses_sort(d->threads, d->thread_count);
}

static void sum_recording(const struct observation *o, struct diagnosis *d)
{
    FOR_EACH (s, o->seconds, o->count) {
        d->seconds += s->span_s;
        d->cpus = d->cpus > s->cpus ? d->cpus : (int)s->cpus;
        d->empty_s += s->event == WATCH_EMPTY ? s->span_s : 0;
        d->restarts += s->event == WATCH_RESTARTED;
    }
    FOR_EACH (sample, o->trace.samples, o->trace.count)
        d->gap_s += trace_is_gap(&o->trace, sample) ? sample->span_us / 1e6 : 0;
    d->sampled_s = d->seconds - d->gap_s;
    d->limit_changes = d->stretch_count - (d->stretch_count > 0);
}

static void sum_judged(struct diagnosis *d)
{
    double span = 0, used = 0, run = 0, wait = 0, busy = 0, others = 0, steal = 0, seen = 0;

    FOR_EACH (s, d->judged->seconds, d->judged->count) {
        bool is_throttled = s->own.throttled > 0;

        span += s->span_s;
        used += s->used_s;
        if (!second_is_whole(s))
            continue;
        FOR_EACH (parent, s->parents, s->parent_count)
            is_throttled = is_throttled || parent->throttled > 0;
        FOR_EACH (child, s->children, s->child_count)
            is_throttled = is_throttled || child->throttled > 0;
        run += is_throttled || isnan(s->wait_s) ? 0 : amount_or_zero(s->run_s);
        wait += is_throttled ? 0 : amount_or_zero(s->wait_s);
        seen += s->span_s;
        busy += amount_or_zero(s->busy_s);
        others += isnan(s->busy_s) ? 0 : s->busy_s - s->used_s;
        steal += amount_or_zero(s->steal_s);
    }
    d->cpus_used = used / span;
    d->waited = wait / run;
    d->others_cpus = fmax(others / seen, 0);
    d->stolen = steal > LEAST_STEAL_CPUS * seen ? steal / (busy + steal) : 0;
}

static enum saying blame_quota(struct pool *pool, struct diagnosis *d)
{
    d->cause = d->quota_place == QUOTA_ABOVE ? LIVE_PARENT : LIVE_THROTTLED;
    strings_add(pool, &d->culprits, d->quota_group);
    if (d->quota_place != QUOTA_OWN)
        return d->quota_place == QUOTA_ABOVE ? SAYS_PARENT : SAYS_CHILD;
    return d->judged + 1 == d->stretches + d->stretch_count ? SAYS_THROTTLED : SAYS_WAS_THROTTLED;
}

/* Its waiting falls about as its weight rises. The aim is half of what counts as long. */
static enum saying blame_neighbors(struct pool *pool, const struct totals *t, struct diagnosis *d)
{
    d->cause = LIVE_NEIGHBOR;
    FOR_EACH (other, t->others, MIN(t->other_count, MOST_CULPRITS)) {
        if (other->cpu_s >= t->others->cpu_s / 5 &&
            (d->blames || other->cpu_s / d->seconds >= d->others_cpus / 20)) {
            strings_add(pool, &d->culprits, other->group);
            strings_add(pool, &d->culprit_names, other->name ?: other->group);
        }
    }
    if (d->culprits.count == 0)
        return SAYS_UNSEEN_NEIGHBOR;
    d->rival = t->others->rival;
    d->weight = d->rival && t->others->rival_weight > 0 ? t->others->rival_weight : NAN;
    double wanted = d->weight * fmax(2 * d->waited / LONG_WAIT, 4),
           step = fmax(pow(10, floor(log10(wanted))) / 2, 1);
    d->advised_weight = d->weight < WEIGHT_MAX ? fmin(ceil(wanted / step) * step, WEIGHT_MAX) : NAN;
    /* No node would take a larger request. */
    d->advised_request =
        isnan(d->advised_weight)
            ? NAN
            : fmin(d->advised_weight / WEIGHT_DEFAULT,
                   fmax(d->cpus, number_or_nan(record_fact(&d->recording->head, "cpus"))));
    return SAYS_NEIGHBOR;
}

static enum saying find_cause(struct pool *pool, const struct totals *t, struct diagnosis *d)
{
    bool waits = d->waited > LONG_WAIT && d->waited * d->cpus_used > LEAST_WAIT_CPUS,
         is_crowded = d->others_cpus > CROWDED * d->cpus || (d->blames && waits);

    d->cause = LIVE_UNKNOWN;
    if (d->sampled_s < SHORTEST_S)
        return SAYS_SHORT;
    if (d->cpus_used < IDLE_CPUS && !waits) {
        d->cause = LIVE_NONE;
        return SAYS_IDLE;
    }
    if (d->quota_hit > OFTEN && d->quota_hit > d->aim)
        return blame_quota(pool, d);
    if (d->unreadable && (waits || isnan(d->waited)))
        return SAYS_UNREADABLE;
    bool has_its_share = d->cpus_used >= FAIR * fmin(d->neighbor_cpus, d->others_cpus);
    if (waits && is_crowded && d->stolen < d->others_cpus / d->cpus && !has_its_share)
        return blame_neighbors(pool, t, d);
    if (d->stolen > MUCH_STEAL) {
        d->cause = LIVE_STEAL;
        return SAYS_STEAL;
    }
    if (d->quota_hit > d->aim)
        return blame_quota(pool, d);
    if (isnan(d->waited) && is_crowded)
        return SAYS_NO_WAITS;
    if (waits && d->cpus_used > (1 - CROWDED) * d->cpus)
        return SAYS_FULL;
    d->cause = LIVE_NONE;
    return waits && is_crowded ? SAYS_FAIR : SAYS_NONE;
}

static enum saying choose_advice(enum saying cause, const struct diagnosis *d)
{
    if (cause == SAYS_SHORT || cause == SAYS_IDLE)
        return SAYS_NOTHING;
    if (cause == SAYS_CHILD) /* the samples are of all its groups together */
        return SAYS_ADVICE_CHILD;
    if (d->is_saturated)
        return SAYS_ADVICE_SATURATED;
    if (d->cause == LIVE_NEIGHBOR)
        return isnan(d->advised_weight) ? SAYS_ADVICE_NEIGHBOR : SAYS_ADVICE_WEIGHT;
    if (d->cause == LIVE_PARENT)
        return SAYS_ADVICE_PARENT;
    if (cause == SAYS_FAIR || (d->cause != LIVE_NONE && d->cause != LIVE_THROTTLED))
        return SAYS_ADVICE_HELD_BACK;
    return SAYS_ADVICE;
}

bool diagnosis_make(struct pool *pool, const struct recording *recording,
                    const struct observation *o, struct what_if_request request,
                    struct diagnosis *d, struct error *err)
{
    struct totals t = {0};
    size_t minutes = 0;

    request = (struct what_if_request){
        request.cpus ?: o->request.cpus, request.periods ?: o->request.periods,
        request.bursts ?: o->request.bursts, isnan(request.aim) ? o->request.aim : request.aim};
    *d = (struct diagnosis){.recording = recording,
                            .observation = o,
                            .aim = request.aim >= 0 ? request.aim : USUAL_AIM,
                            .cpus = 1,
                            .weight = NAN,
                            .advised_weight = NAN,
                            .advised_request = NAN,
                            .findings.pool = pool,
                            .warnings.pool = pool};
    stretches_find(pool, d);
    sum_recording(o, d);
    sum_judged(d);
    quotas_judge(pool, d);
    sum_groups(pool, o, d, &t);
    if (recording->is_traced)
        rest_on_events(pool, d, &t);
    sum_threads(pool, d);
    d->width = trace_width(&o->trace, d->cpus);
    const double *averages = trace_windows(pool, &o->trace, 60 * SECOND / US, &minutes);
    d->minute_cpus = minutes ? series_spread(SERIES(averages, minutes)).max : d->cpus_used;

    enum saying cause = find_cause(pool, &t, d);
    if (d->cause == LIVE_THROTTLED || d->cause == LIVE_PARENT)
        d->is_saturated = d->judged->is_saturated || throttling_saturates(&d->binding);
    enum saying advice = choose_advice(cause, d);
    bool has_limit =
        advice == SAYS_ADVICE || advice == SAYS_ADVICE_PARENT || advice == SAYS_ADVICE_HELD_BACK;
    d->hides_demand = advice && advice != SAYS_ADVICE;
    stretches_estimate_demand(pool, d);
    if (!what_ifs_make(pool, &request, has_limit, d, err))
        return false;
    d->verdict = cause;
    diagnosis_tell(cause, advice, d);
    return true;
}
