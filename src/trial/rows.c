/* Turns what was watched into rows. */
#include "internal.h"

#include <math.h>

enum {
    LAUNCH_SLACK_KB = 512
}; /* what a child touches on its last steps, and the kernel counts late */

void row_describe(struct row *row, const struct planned_tenant *planned, int cpu_version)
{
    const struct cpu_limits *limits = &planned->limits;

    row->cpuset = limits->cpuset;
    row->values[METRIC_CPUS_EXPECTED] = planned->expected;
    if (limits->shares && cpu_version == 1)
        row->values[METRIC_SHARES] = (double)limits->shares;
    else if (limits->shares)
        row->values[METRIC_WEIGHT] = (double)limits->weight;
    if (limits->quota_us) {
        row->values[METRIC_QUOTA_US] = (double)limits->quota_us;
        row->values[METRIC_PERIOD_US] = (double)limits->period_us;
        row->values[METRIC_BURST_US] = (double)limits->burst_us;
    }
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static double spent(const struct member *m, enum counter counter)
{
    return number_round(m->last.values[counter] - m->first.values[counter], 9);
}

/* The total is exact, but the kernel splits it by sampling ticks. Where the processes that we
 * reaped account for it, their own split is the finer one. */
static double system_share(const struct member *m, double total)
{
    double user = seconds_of(m->usage.ru_utime), sys = seconds_of(m->usage.ru_stime);

    if (m->tenant->background || fabs(user + sys - total) > 0.02 * total + 0.002) {
        user = spent(m, COUNTER_USER_S);
        sys = spent(m, COUNTER_SYS_S);
    }
    return user + sys > 0 ? sys / (user + sys) : 0;
}

/* Only where the counters ran for as long as the tenant did: one may have had to share the CPU's
 * registers, or have missed a process or a kind of core. */
static void fill_cycles(const struct member *m)
{
    double counted_s = m->last_cycles.counted_s - m->first_cycles.counted_s,
           scale = m->row->values[METRIC_CPU_S] / counted_s;

    if (!number_within(scale, 0.95, 1.05))
        return;
    m->row->events[EVENT_CYCLES] = round(scale * (m->last_cycles.cycles - m->first_cycles.cycles));
    m->row->events[EVENT_INSTRUCTIONS] =
        round(scale * (m->last_cycles.instructions - m->first_cycles.instructions));
}

static void fill_times(const struct heat *h, const struct member *m)
{
    double *v = m->row->values;

    v[METRIC_REAL_S] = (double)(m->turns_ns ?: m->end_ns - h->window.start_ns) / SECOND;
    v[METRIC_CPU_S] = spent(m, COUNTER_USAGE_S);
    v[METRIC_SYS_S] = number_round(v[METRIC_CPU_S] * system_share(m, v[METRIC_CPU_S]), 9);
    v[METRIC_USER_S] = number_round(v[METRIC_CPU_S] - v[METRIC_SYS_S], 9);
    v[METRIC_CPUS_USED] = number_round(v[METRIC_CPU_S] / v[METRIC_REAL_S], 6);
    bool is_whole = !h->children.has_stray_usage || m->tenant->kind != TENANT_COMMAND;
    if (is_whole && m->usage.ru_maxrss > 0)
        v[METRIC_CONTEXT_SWITCHES] = (double)m->usage.ru_nvcsw;
    /* A child starts as a copy of us, and exec does not clear its peak. */
    if (is_whole && m->usage.ru_maxrss > h->bench->launch->rss_kb + LAUNCH_SLACK_KB)
        v[METRIC_MAX_RSS_KB] = (double)m->usage.ru_maxrss;
    if (!m->planned->limits.quota_us)
        return;
    v[METRIC_PERIODS] = spent(m, COUNTER_PERIODS);
    v[METRIC_THROTTLED_PERIODS] = spent(m, COUNTER_THROTTLED_PERIODS);
    v[METRIC_THROTTLED_S] = spent(m, COUNTER_THROTTLED_S);
    v[METRIC_BURSTS] = spent(m, COUNTER_BURSTS);
    v[METRIC_BURST_S] = spent(m, COUNTER_BURST_S);
    if (m->steady_ns[1])
        v[METRIC_CPUS_STEADY] = number_round((m->steady_usage[1] - m->steady_usage[0]) * SECOND /
                                                 (double)(m->steady_ns[1] - m->steady_ns[0]),
                                             6);
}

static void fill_load(struct heat *h, struct trial_record *record)
{
    size_t count = h->bench->load.count;
    double window = (double)(h->window.end_ns - h->window.start_ns) / SECOND, busy = 0, steal = 0;

    record->cpu_count = count;
    record->cpu_user = NEW(h->pool, double, count);
    record->cpu_sys = NEW(h->pool, double, count);
    for (size_t i = 0; i < count; i++) {
        struct counters spent = counters_between(&h->window.load[i], &h->window.load[count + i]);
        const double *v = spent.values;
        double whole = fmax(counters_cpu_time(&spent), 0.01);
        record->cpu_user[i] = number_round(v[COUNTER_USER_S] / whole, 3);
        record->cpu_sys[i] = number_round(v[COUNTER_SYS_S] / whole, 3);
        /* Idle time is measured, while user and sys are sampled and can fall in step with a
         * quota. */
        busy += window - v[COUNTER_IDLE_S] - v[COUNTER_STEAL_S];
        steal += v[COUNTER_STEAL_S];
    }
    FOR_EACH (m, h->members, h->count)
        busy -= m->tenant->parent == NOT_FOUND ? m->row->values[METRIC_CPU_S] : 0;
    record->steal_cpus = number_round(steal / window, 3);
    record->foreign_cpus = isnan(busy) ? NAN : number_round(fmax(0, busy) / window, 3);
}

static void check_accounts(struct heat *h, const struct member *m)
{
    double reaped = seconds_of(m->usage.ru_utime) + seconds_of(m->usage.ru_stime);

    if (!isnan(m->row->values[METRIC_EXIT_CODE]) && m->row->events[EVENT_LEFT_RUNNING] == 0 &&
        reaped > 1.1 * m->last.values[COUNTER_USAGE_S] + 0.1 + h->bench->launch->cpu_s)
        heat_invalidate(h, text_format(h->pool,
                                       "a process of %s left its group: it used %.2f s of CPU, and "
                                       "the group counted %.2f s",
                                       m->tenant->name, reaped, m->last.values[COUNTER_USAGE_S]));
}

void rows_finish(struct heat *h, struct trial_result *results)
{
    FOR_EACH (m, h->members, h->count)
        if (m->has_times && extractors_any(&m->tenant->extractors))
            metrics_extract(h, m);
    FOR_EACH (m, h->members, h->count) {
        bool measured = m->has_times;
        row_describe(m->row, m->planned, nest_version(&h->bench->nest, CONTROLLER_CPU));
        if (measured) {
            fill_times(h, m);
            fill_cycles(m);
            check_accounts(h, m);
        }
        metrics_collect(h, m, measured);
        if (m->row->events[EVENT_RESTARTS] > 0)
            row_note(h->pool, m->row, "restarted %.0f times", m->row->events[EVENT_RESTARTS]);
        m->row->events[EVENT_DAEMONIZED] = m->tenant->is_server && m->has_daemon;
        m->row->events[EVENT_SEARCH] = h->request->search.steers;
        if (h->request->search.steers)
            row_note(h->pool, m->row, "search trial%s",
                     m->is_adopted ? ", on the server of the one before" : "");
        if (m->row->events[EVENT_ENDED_EARLY] > 0)
            row_note(h->pool, m->row, "ended early, once it could not meet the target");
        if (m->log_dropped)
            row_note(h->pool, m->row, "its log was cut");
    }
    waits_finish(h);
    profile_finish(h);
    if (h->culprit)
        heat_invalidate(h, text_format(h->pool, "%s did not finish", h->culprit->tenant->name));
    for (size_t i = 0; i < h->request->count; i++) {
        struct trial_record *record = &results[i].record;

        record->steal_cpus = record->foreign_cpus = NAN;
        record->gate_cpu_s = h->window.start_ns ? (double)h->window.gate_cpu_ns / SECOND : NAN;
        if (h->window.start_ns && h->window.end_ns - h->window.start_ns >= SHORTEST_FOR_LOAD_NS)
            fill_load(h, record);
        record->timeline = sampler_timeline(h->pool, &h->window.sampler, h->window.start_ns);
    }
}
