/* Sums up a live group, and chooses its advice. */
#include "internal.h"

#include <math.h>

#define USUAL_AIM 0.01
#define LEAST_STEAL_CPUS 0.1 /* waking an idle virtual CPU counts as steal too */
#define MOSTLY_SEEN 0.75     /* of its CPU time, for the threads that were seen to stand for all */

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

/* The part of a second's waiting that no quota explains; NAN where that cannot be told. While a CPU
 * is throttled, every thread that is at work may be waiting for it. */
static double unthrottled_wait_s(const struct second *s)
{
    if (!second_is_throttled(s))
        return s->wait_s;
    return isnan(s->wait_s + s->active_threads)
               ? NAN
               : fmax(s->wait_s - second_throttled_s(s) * s->active_threads, 0);
}

static void sum_waiting(struct diagnosis *d)
{
    double run_s = 0, wait_s = 0, all_run_s = 0, all_wait_s = 0, turns = 0, used_s = 0, read_s = 0,
           active = 0, span_s = 0;

    FOR_EACH (s, d->judged->seconds, d->judged->count) {
        if (!second_is_whole(s))
            continue;
        double free_s = unthrottled_wait_s(s);

        run_s += isnan(free_s) ? 0 : amount_or_zero(s->run_s);
        wait_s += amount_or_zero(free_s);
        all_run_s += amount_or_zero(s->run_s);
        all_wait_s += amount_or_zero(s->wait_s);
        turns += amount_or_zero(s->turns);
        active += amount_or_zero(s->active_threads) * s->span_s;
        used_s += s->used_s;
        read_s = isnan(s->run_s) ? read_s : used_s; /* many threads are read less often */
        span_s += s->span_s;
    }
    d->has_brief_threads = all_run_s < MOSTLY_SEEN * read_s && d->cpus_used > IDLE_CPUS;
    d->active_threads = active > 0 ? active / span_s : 1;
    d->waited = d->has_brief_threads ? NAN : wait_s / run_s;
    d->wait_per_wakeup_ms = d->has_brief_threads || turns == 0 ? NAN : 1000 * all_wait_s / turns;
    d->delay_ms = d->has_brief_threads || turns == 0 ? NAN : 1000 * d->waited * all_run_s / turns;
}

static void sum_judged(struct diagnosis *d)
{
    double used = 0, busy = 0, others = 0, steal = 0, seen = 0;

    FOR_EACH (s, d->judged->seconds, d->judged->count) {
        d->judged_s += s->span_s;
        used += s->used_s;
        if (!second_is_whole(s))
            continue;
        seen += s->span_s;
        busy += amount_or_zero(s->busy_s);
        others += isnan(s->busy_s) ? 0 : s->busy_s - s->used_s;
        steal += amount_or_zero(s->steal_s);
    }
    d->cpus_used = used / d->judged_s;
    d->others_cpus = fmax(others / seen, 0);
    d->stolen = steal > LEAST_STEAL_CPUS * seen ? steal / (busy + steal) : 0;
}

/* What to do about its limit. A neighbor has advice of its own. */
static enum saying choose_advice(const struct diagnosis *d)
{
    if (d->verdict == SAYS_SHORT || d->verdict == SAYS_IDLE)
        return SAYS_NOTHING;
    if (d->quota_cause &&
        d->quota_place == QUOTA_BELOW) /* the samples are of all its groups together */
        return SAYS_ADVICE_CHILD;
    if (d->is_saturated)
        return SAYS_ADVICE_SATURATED;
    if (d->quota_cause)
        return d->quota_cause == LIVE_PARENT ? SAYS_ADVICE_PARENT : SAYS_ADVICE;
    if (d->is_starved)
        return SAYS_NOTHING;
    return d->cause != LIVE_NONE || d->verdict == SAYS_FAIR || d->verdict == SAYS_YIELDS
               ? SAYS_ADVICE_HELD_BACK
               : SAYS_ADVICE;
}

bool diagnosis_make(struct pool *pool, const struct recording *recording,
                    const struct observation *o, struct what_if_request request,
                    struct diagnosis *d, struct error *err)
{
    size_t minutes = 0;

    request = (struct what_if_request){
        request.cpus ?: o->request.cpus, request.periods ?: o->request.periods,
        request.bursts ?: o->request.bursts, isnan(request.aim) ? o->request.aim : request.aim};
    *d = (struct diagnosis){.recording = recording,
                            .observation = o,
                            .aim = request.aim >= 0 ? request.aim : USUAL_AIM,
                            .cpus = 1,
                            .findings.pool = pool,
                            .warnings.pool = pool};
    stretches_find(pool, d);
    sum_recording(o, d);
    sum_judged(d);
    quotas_judge(pool, d);
    sum_waiting(d);
    neighbors_find(pool, d);
    sum_threads(pool, d);
    d->width = trace_width(&o->trace, d->cpus);
    const double *averages = trace_windows(pool, &o->trace, 60 * SECOND / US, &minutes);
    d->minute_cpus = minutes ? series_spread(SERIES(averages, minutes)).max : d->cpus_used;

    causes_find(pool, d);
    d->is_saturated =
        d->quota_cause && (d->judged->is_saturated || throttling_saturates(&d->binding));
    d->limit_advice = choose_advice(d);
    if (d->is_starved)
        remedy_raise(d);
    bool has_limit = d->limit_advice == SAYS_ADVICE || d->limit_advice == SAYS_ADVICE_PARENT ||
                     d->limit_advice == SAYS_ADVICE_HELD_BACK;
    d->hides_demand = d->limit_advice ? d->limit_advice != SAYS_ADVICE : d->is_starved;
    stretches_estimate_demand(pool, d);
    if (!what_ifs_make(pool, &request, has_limit, d, err))
        return false;
    diagnosis_tell(d);
    return true;
}
