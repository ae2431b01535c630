/* A trial from its gate to its end: the timed window, the time to report, and the removal of
 * everything. */
#include "internal.h"

/* A parent counts as running, because a child of it may be. */
static bool runs_before_gate(const struct member *m)
{
    return m->tenant->background || m->tenant->kind == TENANT_PARENT || member_is_client(m);
}

/* Those at the gate first: their counters stand still, so it does not matter how long ago. */
static void read_first_counters(struct trial *t)
{
    meter_read(&t->bench->load, 0, t->load);
    FOR_EACH (m, t->members, t->count)
        m->first_cycles = cycles_read(&m->cycles);
    FOR_EACH (m, t->members, t->count)
        if (!runs_before_gate(m))
            meter_read(&m->meter, ALL_COUNTERS, &m->first);
    FOR_EACH (m, t->members, t->count)
        if (runs_before_gate(m))
            meter_read(&m->meter, ALL_COUNTERS, &m->first);
}

static void open_sampler(struct trial *t)
{
    enum {
        ALWAYS = 1 << COUNTER_USAGE_S | 1 << COUNTER_PRESSURE_S,
        LIMITED = 1 << COUNTER_THROTTLED_PERIODS | 1 << COUNTER_THROTTLED_S
    };

    FOR_EACH (m, t->members, t->count)
        sampler_add(t->pool, &t->sampler, &m->meter,
                    m->planned->limits.quota_us ? ALWAYS | LIMITED : ALWAYS);
    sampler_add(t->pool, &t->sampler, &t->bench->load, ALL_COUNTERS);
    sampler_open(t->pool, &t->sampler, t->request->sample_ns);
}

static void open_gate(struct trial *t)
{
    if (t->request->sample_ns)
        open_sampler(t);
    waits_begin(t);
    read_first_counters(t);
    if (t->sampler.step_ns)
        sampler_take(&t->sampler, clock_now_ns());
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

/* Tells whether the window came to its own end. */
static bool watch_to_end(struct trial *t)
{
    int64_t duration = t->request->planned->source->duration_ns, timeout = t->request->timeout_ns;
    int64_t window_end = duration ? t->start_ns + duration : INT64_MAX;
    int64_t deadline = timeout ? MIN(window_end, t->start_ns + timeout) : window_end;

    while (trial_goes_on(t) && t->now_ns < deadline && (duration || t->running_foreground > 0))
        watch_step(t, deadline);
    return duration ? t->now_ns >= window_end : t->running_foreground == 0;
}

static void read_last_counters(struct trial *t)
{
    const struct sampler *s = &t->sampler;

    t->end_ns = t->now_ns;
    FOR_EACH (m, t->members, t->count)
        member_end(m, t->end_ns);
    if (t->end_ns - t->start_ns >= SHORTEST_FOR_LOAD_NS)
        meter_read(&t->bench->load, 0, t->load + t->bench->load.count);
    /* A sliver of an interval would give a wild rate. */
    if (s->step_ns && s->due_ns - t->now_ns < s->step_ns * 9 / 10)
        sampler_take(&t->sampler, t->now_ns);
}

static void blame_timeout(struct trial *t)
{
    const char *why =
        text_format(t->pool, "timed out after %s", duration_text(t->pool, t->request->timeout_ns));

    FOR_EACH (m, t->members, t->count) {
        if (t->running_foreground > 0 && (!m->pid || m->tenant->background))
            continue;
        member_fail(t, m, STATUS_TIMEOUT, why);
        m->row->events[EVENT_TIMED_OUT_S] = (double)t->request->timeout_ns / SECOND;
    }
}

static void window_measure(struct trial *t)
{
    open_gate(t);
    bool is_whole = watch_to_end(t);
    read_last_counters(t);
    waits_end(t);
    if (!is_whole && trial_goes_on(t))
        blame_timeout(t);
    FOR_EACH (m, t->members, t->count)
        m->has_times = t->outcome < TRIAL_FAILED && (is_whole || m->tenant->background);
}

/* After SIGTERM, the time to write metrics. A built-in always does, so it gets longer. */
#define COMMAND_GRACE_NS (500 * MS)
#define BUILTIN_GRACE_NS (20 * SECOND)

/* The shell of a command line may go first, and a daemon has none. */
static bool is_running(const struct member *m)
{
    return m->pid || (m->session && !m->is_removed && m->row->events[EVENT_LEFT_RUNNING] == 0 &&
                      m->tenant->kind == TENANT_COMMAND && group_population(&m->group) > 0);
}

/* Asks those still running to stop, so that they can report. False if a signal left no time for
 * that. */
static bool stop_politely(struct trial *t)
{
    int64_t asked = clock_now_ns();

    FOR_EACH (m, t->members, t->count) {
        if (m->stays)
            continue;
        if (m->tenant->kind == TENANT_COMMAND && is_running(m))
            group_terminate(&m->group, m->pid);
        else if (m->pid)
            kill(m->pid, SIGTERM);
    }
    FOR_EACH (m, t->members, t->count)
        if (m->planned->limits.quota_us && (m->tenant->kind == TENANT_PARENT || is_running(m)))
            group_lift_quota(&m->group);
    FOR_EACH (m, t->members, t->count) {
        if (m->stays)
            continue;
        int64_t grace = m->tenant->kind == TENANT_WORKLOAD ? BUILTIN_GRACE_NS
                        : m->tenant->is_server             ? SERVER_GRACE_NS
                                                           : COMMAND_GRACE_NS;
        /* The last process of a group is our child by then, so its end wakes us. */
        while (is_running(m) && t->now_ns < asked + grace) {
            if (t->bench->stop_signal)
                return false;
            watch_step(t, asked + grace);
        }
        if (m->row->status == STATUS_OK && is_running(m))
            row_note(t->pool, m->row, "killed %s after SIGTERM", duration_text(t->pool, grace));
    }
    return true;
}

static bool remove_groups(struct trial *t, struct error *err)
{
    bool gone = !t->exclusive.path && (!t->helpers.path || group_remove(&t->helpers));

    for (size_t i = t->count; gone && i-- > 0;)
        gone =
            !t->members[i].pid && (t->members[i].is_removed || group_remove(&t->members[i].group));
    return gone || (kept_stop(t->bench, err) && nest_empty(&t->bench->nest, err));
}

static bool stop_processes(struct trial *t, struct error *err)
{
    /* By id as well, in case one has left its group or not yet joined it. */
    if (t->helper)
        kill(t->helper, SIGKILL);
    FOR_EACH (m, t->members, t->count) {
        if (m->pid)
            kill(m->pid, SIGKILL);
        meter_close(&m->meter);
        cycles_close(&m->cycles);
        if (m->kept)
            kept_files_close(m->kept);
    }
    bool removed = remove_groups(t, err);

    FOR_EACH (m, t->members, t->count)
        while (removed && (m->pid || t->helper))
            watch_step(t, INT64_MAX);
    return removed;
}

/* Once the tenants are gone, for those that have had their turn to prepare. */
static bool conclude(struct trial *t, struct error *err)
{
    FOR_EACH (m, t->members, t->count) {
        if (!m->tenant->conclude || !m->speakers)
            continue;
        t->helpers.path = NULL;
        bool ok = ready_conclude(t, m, err);
        if (t->helper)
            kill(t->helper, SIGKILL);
        if (!nest_empty(&t->bench->nest, err) || !ok)
            return false;
        while (t->helper)
            watch_step(t, INT64_MAX);
    }
    return true;
}

static bool stop_everything(struct trial *t, struct error *err)
{
    struct error later;
    bool removed = stop_processes(t, err) && conclude(t, err);

    removed = knobs_set(&t->bench->tuning.originals, removed ? err : &later) && removed;
    FOR_EACH (m, t->members, t->count)
        log_close(t, m);
    for (int end = READ_END; end <= WRITE_END; end++) {
        fd_close(&t->acks[end]);
        fd_close(&t->foreground_gate[end]);
        fd_close(&t->background_gate[end]);
    }
    fd_close(&t->epoll_fd);
    return removed;
}

static void set_up_members(struct trial *t, struct trial_result *result)
{
    t->members = NEW(t->pool, struct member, t->count);
    t->load = NEW(t->pool, struct counters, 2 * t->bench->load.count);
    *result = (struct trial_result){.record.rows = NEW(t->pool, struct row, t->count),
                                    .logs = NEW(t->pool, struct trial_log, t->count)};
    for (size_t i = 0; i < t->count; i++) {
        const struct planned_tenant *planned = &t->request->planned->tenants[i];
        t->members[i] = (struct member){
            .planned = planned,
            .tenant = planned->tenant,
            .row = &result->record.rows[i],
            .log = &result->logs[i],
            .kept = t->count <= MOST_KEEPING ? NEW(t->pool, struct kept_files, 1) : NULL,
            .outlets = {{.ends = {-1, -1}}, {.ends = {-1, -1}}}};
        row_clear(t->members[i].row);
        t->server = planned->tenant->is_server ? &t->members[i] : t->server;
        t->load_member = planned->tenant->is_load ? &t->members[i] : t->load_member;
    }
}

static void check_afterwards(struct trial *t)
{
    struct error why;

    trial_check_cpus(t);
    if (!knobs_check(&t->request->planned->source->knobs, &why))
        trial_invalidate(t, text_format(t->pool, "a knob changed: %s", why.message));
    FOR_EACH (m, t->members, t->count) {
        if (!trial_goes_on(t))
            return;
        member_check(t, m);
        bool has_ended = m->session && !m->pid && !m->tenant->background;
        /* A group that can be removed was empty, and that is cheaper to learn than its list. */
        m->is_removed = has_ended && group_remove(&m->group);
        size_t left = has_ended && !m->is_removed ? group_population(&m->group) : 0;
        m->row->events[EVENT_LEFT_RUNNING] = (double)left;
        if (left)
            row_note(t->pool, m->row, "left %zu process%s running, which cgbench killed", left,
                     left > 1 ? "es" : "");
    }
}

static bool attempt(struct trial *t, struct trial_result *result, struct error *err)
{
    set_up_members(t, result);
    profile_begin(t);
    bool started = start_tenants(t, err);

    if (started && trial_goes_on(t))
        window_measure(t);
    t->phase = PHASE_AFTER;
    result->finished = started && t->outcome != TRIAL_DROPPED;
    if (result->finished) {
        check_afterwards(t);
        kept_choose(t);
        if (trial_goes_on(t))
            result->finished = stop_politely(t);
        if (t->server && t->server->stays)
            kept_save(t);
    }
    /* Leftover groups would skew the next trial, but the first failure matters more. */
    struct error later;
    bool removed = stop_everything(t, started ? err : &later);
    rows_finish(t, &result->record);
    return started && removed;
}

bool trial_run(struct pool *pool, struct bench *bench, const struct trial_request *request,
               struct trial_result *result, struct error *err)
{
    for (;;) {
        int64_t now = clock_now_ns();
        struct trial trial = {.pool = pool,
                              .bench = bench,
                              .request = request,
                              .count = request->planned->count,
                              .foreground_gate = {-1, -1},
                              .background_gate = {-1, -1},
                              .acks = {-1, -1},
                              .epoll_fd = -1,
                              .begun_boot_ns = clock_boot_ns(),
                              .now_ns = now,
                              .restart_due_ns = INT64_MAX,
                              .tick_due_ns = now + SECOND};
        if (!attempt(&trial, result, err))
            return false;
        if (bench->pause_asked) /* Ctrl-Z takes effect now that no hog is left running */
            raise(SIGSTOP);
        bench->pause_asked = false;
        if (result->finished || bench->stop_signal)
            return true;
    }
}
