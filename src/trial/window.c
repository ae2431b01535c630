/* The timed window: from the gate to the end of the work. */
#include "internal.h"

#include <signal.h>
#include <sys/param.h>

/* A parent counts as running, because a child of it may be. */
static bool runs_before_gate(const struct member *m)
{
    return m->tenant->background || m->tenant->kind == TENANT_PARENT || member_is_client(m);
}

/* Those at the gate first: their counters stand still, so it does not matter how long ago. */
static void read_first_counters(struct heat *h)
{
    meter_read(&h->bench->load, 0, h->window.load);
    FOR_EACH (m, h->members, h->count)
        m->first_cycles = cycles_read(&m->cycles);
    FOR_EACH (m, h->members, h->count)
        if (!runs_before_gate(m))
            meter_read(&m->meter, ALL_COUNTERS, &m->first);
    FOR_EACH (m, h->members, h->count)
        if (runs_before_gate(m))
            meter_read(&m->meter, ALL_COUNTERS, &m->first);
}

static void open_sampler(struct heat *h)
{
    enum {
        ALWAYS = 1 << COUNTER_USAGE_S | 1 << COUNTER_PRESSURE_S,
        LIMITED = 1 << COUNTER_THROTTLED_PERIODS | 1 << COUNTER_THROTTLED_S
    };

    FOR_EACH (m, h->members, h->count)
        sampler_add(h->pool, &h->window.sampler, &m->meter,
                    m->planned->limits.quota_us ? ALWAYS | LIMITED : ALWAYS);
    sampler_add(h->pool, &h->window.sampler, &h->bench->load, ALL_COUNTERS);
    sampler_open(h->pool, &h->window.sampler, h->request->sample_ns);
}

static void open_gate(struct heat *h)
{
    if (h->request->sample_ns)
        open_sampler(h);
    turns_hold(h);
    waits_begin(h);
    read_first_counters(h);
    if (h->window.sampler.step_ns)
        sampler_take(&h->window.sampler, clock_now_ns());
    h->phase = PHASE_WINDOW;

    int64_t own_cpu = clock_thread_cpu_ns();
    /* The clock comes first, because the woken children preempt us. */
    h->window.start_ns = h->now_ns = clock_now_ns();
    fd_close(&h->gates.foreground[WRITE_END]);
    h->window.gate_cpu_ns = clock_thread_cpu_ns() - own_cpu;

    FOR_EACH (m, h->members, h->count) {
        if (m->pid && m->tenant->background && m->tenant->kind == TENANT_WORKLOAD)
            kill(m->pid, SIGUSR1);
        if (m->planned->limits.quota_us)
            m->steady_due_ns = h->window.start_ns + 2 * m->planned->limits.period_us * US;
    }
}

/* Tells whether the window came to its own end. */
static bool watch_to_end(struct heat *h)
{
    int64_t duration = h->trials->planned->source->duration_ns, timeout = h->request->timeout_ns;
    int64_t window_end = duration ? h->window.start_ns + duration : INT64_MAX;
    int64_t deadline = timeout ? MIN(window_end, h->window.start_ns + timeout) : window_end;

    if (h->request->turns_ns)
        return turns_take(h, deadline);
    while (heat_goes_on(h) && h->now_ns < deadline &&
           (duration || h->children.running_foreground > 0))
        watch_step(h, deadline);
    return duration ? h->now_ns >= window_end : h->children.running_foreground == 0;
}

static void read_last_counters(struct heat *h)
{
    const struct sampler *s = &h->window.sampler;

    h->window.end_ns = h->now_ns;
    FOR_EACH (m, h->members, h->count)
        member_end(m, h->window.end_ns);
    if (h->window.end_ns - h->window.start_ns >= SHORTEST_FOR_LOAD_NS)
        meter_read(&h->bench->load, 0, h->window.load + h->bench->load.count);
    /* A sliver of an interval would give a wild rate. */
    if (s->step_ns && s->due_ns - h->now_ns < s->step_ns * 9 / 10)
        sampler_take(&h->window.sampler, h->now_ns);
}

static void blame_timeout(struct heat *h)
{
    const char *why =
        text_format(h->pool, "timed out after %s", duration_text(h->pool, h->request->timeout_ns));

    FOR_EACH (m, h->members, h->count) {
        if (h->children.running_foreground > 0 && (!m->pid || m->tenant->background))
            continue;
        member_fail(h, m, STATUS_TIMEOUT, why);
        m->row->events[EVENT_TIMED_OUT_S] = (double)h->request->timeout_ns / SECOND;
    }
}

void window_measure(struct heat *h)
{
    open_gate(h);
    bool is_whole = watch_to_end(h);
    read_last_counters(h);
    waits_end(h);
    if (!is_whole && heat_goes_on(h))
        blame_timeout(h);
    FOR_EACH (m, h->members, h->count)
        m->has_times = (h->outcome == HEAT_GOOD || h->outcome == HEAT_INVALID) &&
                       (is_whole || m->tenant->background);
}
