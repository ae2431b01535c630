/* The timed window: from the gate to the last look at the counters. */
#include "internal.h"

/* A parent counts as running, because a child of it may be. */
static bool runs_before_gate(const struct member *m)
{
    return m->tenant->background || m->tenant->kind == TENANT_PARENT;
}

/* Those at the gate first: their counters stand still, so it does not matter how long ago. */
static void read_first_counters(struct trial *t)
{
    load_meter_read(&t->bench->load, t->load);
    FOR_EACH (m, t->members, t->count)
        if (!runs_before_gate(m))
            m->first = meter_read(&m->meter, ALL_COUNTERS);
    FOR_EACH (m, t->members, t->count)
        if (runs_before_gate(m))
            m->first = meter_read(&m->meter, ALL_COUNTERS);
}

static void open_gate(struct trial *t)
{
    sampler_open(t);
    read_first_counters(t);
    t->now_ns = clock_now_ns();
    if (t->sampler.step_ns)
        sampler_take(t);
    t->phase = PHASE_WINDOW;

    int64_t own_cpu = clock_thread_cpu_ns();
    /* The clock comes first, because the woken children preempt us. */
    t->start_ns = t->now_ns = clock_now_ns();
    fd_close(&t->foreground_gate[WRITE_END]);
    t->gate_cpu_ns = clock_thread_cpu_ns() - own_cpu;

    FOR_EACH (m, t->members, t->count) {
        if (m->pid && m->tenant->background && m->tenant->kind == TENANT_WORKLOAD)
            kill(m->pid, SIGUSR1);
        if (m->planned->limits.quota_us)
            m->steady_due_ns = t->start_ns + 2 * m->planned->limits.period_us * US;
    }
}

static void watch_to_end(struct trial *t)
{
    int64_t duration = t->request->planned->source->duration_ns, timeout = t->request->timeout_ns;
    int64_t window_end = duration ? t->start_ns + duration : INT64_MAX;
    int64_t deadline = timeout ? MIN(window_end, t->start_ns + timeout) : window_end;

    while (trial_goes_on(t) && t->now_ns < deadline && (duration || t->running_foreground > 0))
        watch_step(t, deadline);
    t->cut_short = duration ? t->now_ns < window_end : t->running_foreground > 0;
}

static void read_last_counters(struct trial *t)
{
    const struct sampler *s = &t->sampler;

    t->end_ns = t->now_ns;
    FOR_EACH (m, t->members, t->count)
        watch_end_member(m, t->end_ns);
    if (t->end_ns - t->start_ns >= SHORTEST_FOR_LOAD_NS)
        load_meter_read(&t->bench->load, t->load + t->bench->load.count);
    /* A sliver of an interval would give a wild rate. */
    if (s->step_ns && s->due_ns - t->now_ns < s->step_ns * 9 / 10)
        sampler_take(t);
}

static void blame_timeout(struct trial *t)
{
    const char *why =
        text_format(t->pool, "timed out after %s", duration_text(t->pool, t->request->timeout_ns));

    FOR_EACH (m, t->members, t->count) {
        if (t->running_foreground > 0 && (!m->pid || m->tenant->background))
            continue;
        rows_fail(t, m, STATUS_TIMEOUT, why);
        m->row->events[EVENT_TIMED_OUT_S] = (double)t->request->timeout_ns / SECOND;
    }
}

void window_measure(struct trial *t)
{
    open_gate(t);
    watch_to_end(t);
    read_last_counters(t);
    if (t->cut_short && trial_goes_on(t))
        blame_timeout(t);
}
