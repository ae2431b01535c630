#include "internal.h"

#include <unistd.h>

/* After SIGTERM, the time to write metrics. A built-in always does, so it gets longer. */
#define COMMAND_GRACE_NS (500 * MS)
#define BUILTIN_GRACE_NS (20 * SECOND)

static void set_up_members(struct trial *t, struct trial_result *result)
{
    t->members = NEW(t->pool, struct member, t->count);
    t->load = NEW(t->pool, struct cpu_times, 2 * t->bench->load.count);
    *result = (struct trial_result){.record.rows = NEW(t->pool, struct row, t->count),
                                    .logs = NEW(t->pool, struct trial_log, t->count)};
    for (size_t i = 0; i < t->count; i++) {
        const struct planned_tenant *planned = &t->request->planned->tenants[i];
        t->members[i] = (struct member){.planned = planned,
                                        .tenant = planned->tenant,
                                        .row = &result->record.rows[i],
                                        .log = &result->logs[i],
                                        .log_fd = -1,
                                        .log_write_fd = -1};
        row_clear(t->members[i].row);
    }
}

static bool create_groups(struct trial *t, struct error *err)
{
    const struct nest *nest = &t->bench->nest;
    const char *exclusive = t->request->planned->exclusive;

    if (exclusive && !group_create_exclusive(t->pool, nest, exclusive, &t->exclusive, err))
        return error_prefix(err, "cannot make a partition of CPUs %s", exclusive);
    FOR_EACH (m, t->members, t->count) {
        const struct cpu_group *parent = m->tenant->parent != NOT_FOUND
                                             ? &t->members[m->tenant->parent].group
                                         : m->planned->limits.partition ? &t->exclusive
                                                                        : NULL;
        enum group_kind kind = m->tenant->kind == TENANT_PARENT ? GROUP_PARENT
                               : m->tenant->kind == TENANT_PIDS ? GROUP_BORROWING
                                                                : GROUP_LEAF;
        if (!group_create(t->pool, nest, parent, m->tenant->name, kind, &m->planned->limits,
                          &m->group, err))
            return error_prefix(err, "cannot set up tenant \"%s\"", m->tenant->name);
    }
    return true;
}

static void open_gate(struct trial *t)
{
    sampler_open(t);
    load_meter_read(&t->bench->load, t->load);
    /* Those at the gate first: their counters stand still, so it does not matter how long ago. */
    for (int running = 0; running < 2; running++) {
        FOR_EACH (m, t->members, t->count) {
            if ((m->tenant->background || m->tenant->kind == TENANT_PARENT) != running)
                continue;
            if (running && m->pid && m->tenant->kind == TENANT_WORKLOAD)
                m->awaits_mark = true;
            m->first = meter_read(&m->meter, ALL_COUNTERS);
        }
    }
    t->now_ns = clock_now_ns();
    if (t->sampler.step_ns)
        sampler_take(t);
    t->phase = PHASE_WINDOW;
    int64_t own_cpu = clock_thread_cpu_ns();
    /* The clock comes first, because the woken children preempt us. */
    t->start_ns = t->now_ns = clock_now_ns();
    fd_close(&t->gates[false][1]);
    t->gate_cpu_ns = clock_thread_cpu_ns() - own_cpu;
    FOR_EACH (m, t->members, t->count) {
        if (m->awaits_mark)
            kill(m->pid, SIGUSR1);
        m->steady_due_ns =
            m->planned->limits.quota_us ? t->start_ns + 2 * m->planned->limits.period_us * US : 0;
    }
}

static void watch_window(struct trial *t)
{
    int64_t duration = t->request->planned->source->duration_ns, timeout = t->request->timeout_ns;
    int64_t window_end = duration ? t->start_ns + duration : INT64_MAX,
            limit = timeout ? t->start_ns + timeout : INT64_MAX;

    while (trial_goes_on(t) && t->now_ns < window_end && t->now_ns < limit &&
           (duration || t->running_foreground > 0))
        watch_step(t, window_end < limit ? window_end : limit);
    t->cut_short = duration ? t->now_ns < window_end : t->running_foreground > 0;
    t->end_ns = t->now_ns;
    FOR_EACH (m, t->members, t->count)
        watch_end_member(m, t->end_ns);
    if (t->end_ns - t->start_ns >= SHORTEST_FOR_LOAD_NS)
        load_meter_read(&t->bench->load, t->load + t->bench->load.count);
    if (t->sampler.step_ns && t->sampler.due_ns - t->now_ns < t->sampler.step_ns * 9 / 10)
        sampler_take(t);

    bool timed_out = t->cut_short && trial_goes_on(t);
    for (struct member *m = t->members; timed_out && m < t->members + t->count; m++)
        if (t->running_foreground == 0 || (m->pid && !m->tenant->background))
            rows_fail(t, m, STATUS_TIMEOUT,
                      text_format(t->pool, "timed out after %s", duration_text(t->pool, timeout)));
}

static void check_afterwards(struct trial *t)
{
    for (struct member *m = t->members; m < t->members + t->count && !t->spoiled; m++) {
        watch_check_member(t, m);
        size_t left =
            m->session && !m->pid && !m->tenant->background ? group_population(&m->group) : 0;
        m->left_running = left > 0;
        if (left)
            row_note(t->pool, m->row, "left %zu process%s running, which cgbench killed", left,
                     left > 1 ? "es" : "");
    }
}

/* Asks those still running to stop, so that they can report. */
static void ask_to_stop(struct trial *t)
{
    int64_t asked = clock_now_ns(), deadline = 0;

    FOR_EACH (m, t->members, t->count)
        if (m->pid)
            kill(-m->pid, SIGTERM);
    FOR_EACH (m, t->members, t->count)
        if (m->planned->limits.quota_us && (m->pid || m->tenant->kind == TENANT_PARENT))
            group_lift_quota(&m->group);
    FOR_EACH (m, t->members, t->count) {
        deadline =
            asked + (m->tenant->kind == TENANT_WORKLOAD ? BUILTIN_GRACE_NS : COMMAND_GRACE_NS);
        while (m->pid && t->now_ns < deadline && !t->bench->stop_signal)
            watch_step(t, deadline);
    }
}

static bool remove_groups(struct trial *t, struct error *err)
{
    bool gone = !t->exclusive.path && (!t->helpers.path || group_remove(&t->helpers));

    for (size_t i = t->count; gone && i-- > 0;)
        gone =
            !t->members[i].pid && (!t->members[i].group.path || group_remove(&t->members[i].group));
    return gone || nest_empty(&t->bench->nest, err);
}

static bool tear_down(struct trial *t, struct error *err)
{
    t->phase = PHASE_AFTER;
    /* By id as well, in case one has left its group or not yet joined it. */
    if (t->helper)
        kill(t->helper, SIGKILL);
    FOR_EACH (m, t->members, t->count) {
        if (m->pid)
            kill(m->pid, SIGKILL);
        meter_close(&m->meter);
    }
    bool removed = remove_groups(t, err);

    FOR_EACH (m, t->members, t->count)
        while (removed && (m->pid || t->helper))
            watch_step(t, INT64_MAX);
    FOR_EACH (m, t->members, t->count) {
        log_drain(t, m);
        fd_close(&m->log_fd);
        fd_close(&m->log_write_fd);
    }
    for (int end = 0; end < 2; end++) {
        fd_close(&t->acks[end]);
        fd_close(&t->gates[false][end]);
        fd_close(&t->gates[true][end]);
    }
    return removed;
}

static bool attempt(struct trial *t, struct trial_result *result, struct error *err)
{
    set_up_members(t, result);
    bool started = create_groups(t, err) && start_tenants(t, err);

    if (started && trial_goes_on(t)) {
        open_gate(t);
        watch_window(t);
    }
    t->phase = PHASE_AFTER;
    result->finished = started && !t->suspended && !t->bench->stop_signal;
    if (result->finished) {
        check_afterwards(t);
        if (!t->spoiled)
            ask_to_stop(t);
    }
    /* Leftover groups would skew the next trial, but the first failure matters more. */
    struct error later;
    bool removed = tear_down(t, started ? err : &later);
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
                              .gates = {{-1, -1}, {-1, -1}},
                              .acks = {-1, -1},
                              .now_ns = now,
                              .tick_due_ns = now + SECOND};
        if (!attempt(&trial, result, err))
            return false;
        if (trial.pause_asked) /* Ctrl-Z takes effect now that no hog is left running */
            raise(SIGSTOP);
        if (result->finished || bench->stop_signal)
            return true;
    }
}
