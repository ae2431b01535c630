/* Everything before the gate: prepare, spawn, and bring the background to full load. */
#include "internal.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define READY_PATIENCE_NS (60 * SECOND)
#define LOAD_PATIENCE_NS (2 * SECOND)
#define LOAD_STEP_NS (20 * MS) /* several ticks: a running task's use is counted once per tick */

static int64_t deadline_after(const struct trial *t, int64_t fallback_ns)
{
    int64_t span = t->request->timeout_ns ? t->request->timeout_ns : fallback_ns;
    return span ? clock_now_ns() + span : INT64_MAX;
}

static void watch_until(struct trial *t, int64_t when_ns)
{
    while (trial_goes_on(t) && t->now_ns < when_ns)
        watch_step(t, when_ns);
}

static bool open_channels(struct trial *t, struct member *m, struct error *err)
{
    const struct account *account = &t->bench->request.account;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_system(err, "cannot make a pipe for tenant \"%s\"", m->tenant->name);
    m->log_fd = ends[0];
    m->log_write_fd = ends[1];
    fcntl(m->log_fd, F_SETFL, O_NONBLOCK);
    if (m->tenant->words.count == 0)
        return true;

    m->metrics_name = text_format(t->pool, "metrics-%zu", (size_t)(m - t->members));
    SCOPED_FD fd = openat(t->bench->scratch_fd, m->metrics_name,
                          O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    return (fd >= 0 && (!account->differs || fchown(fd, account->uid, account->gid) == 0)) ||
           error_system(err, "cannot create a file in %s", t->bench->scratch);
}

/* Afterwards t->helper is not 0 if it is still running. */
static bool run_helper(struct trial *t, struct member *m, const char *line, int64_t deadline_ns,
                       struct error *err)
{
    if (!spawn_helper(t, m, line, err))
        return false;
    while (t->helper && trial_goes_on(t) && t->now_ns < deadline_ns)
        watch_step(t, deadline_ns);
    return true;
}

static bool prepare(struct trial *t, struct member *m, struct error *err)
{
    if (!run_helper(t, m, m->tenant->prepare, deadline_after(t, 0), err))
        return false;
    if (trial_goes_on(t) && t->helper) {
        rows_fail(t, m, STATUS_TIMEOUT, "prepare timed out");
    } else if (trial_goes_on(t) && t->helper_status) {
        m->row->values[METRIC_EXIT_CODE] = WIFEXITED(t->helper_status)
                                               ? WEXITSTATUS(t->helper_status)
                                               : 128 + WTERMSIG(t->helper_status);
        rows_fail(t, m, STATUS_FAILED,
                  text_format(t->pool, "prepare failed: %s",
                              log_last_line(t, m) ?: "it printed nothing"));
    }
    return true;
}

static bool await_ready(struct trial *t, struct member *m, struct error *err)
{
    int64_t deadline = deadline_after(t, READY_PATIENCE_NS);

    for (int64_t gap = 2 * MS; trial_goes_on(t); gap = gap < 100 * MS ? 2 * gap : gap) {
        if (!run_helper(t, m, m->tenant->ready, deadline, err))
            return false;
        if (!t->helper && t->helper_status == 0)
            break;
        if (t->now_ns >= deadline)
            rows_fail(t, m, STATUS_TIMEOUT,
                      text_format(t->pool, "never ready: %s",
                                  log_last_line(t, m) ?: "it printed nothing"));
        watch_until(t, t->now_ns + gap);
    }
    return true;
}

/* A command gives no sign that it is at full load, and a counter raises no event. So we look until
 * every such tenant is throttled, fills its CPUs, or has stopped speeding up. */
static void await_load(struct trial *t)
{
    struct {
        double usage, best;
        int calm;
    } *seen = pool_alloc(t->pool, t->count, sizeof(*seen));
    int64_t begun = clock_now_ns(), before = begun;

    for (bool waiting = true; waiting && trial_goes_on(t); before = t->now_ns) {
        waiting = false;
        for (size_t i = 0; i < t->count; i++)
            waiting = waiting || (t->members[i].tenant->background &&
                                  t->members[i].tenant->kind == TENANT_COMMAND &&
                                  !t->members[i].tenant->ready &&
                                  t->members[i].tenant->demand != 0 && seen[i].calm < 3);
        if (!waiting || before - begun > LOAD_PATIENCE_NS)
            return;
        watch_until(t, before + LOAD_STEP_NS);
        for (size_t i = 0; i < t->count; i++) {
            struct counters now = meter_read(&t->members[i].meter, ALL_COUNTERS);
            double rate = (now.values[COUNTER_USAGE_S] - seen[i].usage) * SECOND /
                          (double)(t->now_ns - before);
            if (now.values[COUNTER_THROTTLED_PERIODS] > 0 ||
                rate > 0.9 * t->members[i].planned->cpu_count)
                seen[i].calm = 3;
            else if (seen[i].calm < 3)
                seen[i].calm = rate > 0.02 && rate < 1.2 * seen[i].best ? seen[i].calm + 1 : 0;
            seen[i].usage = now.values[COUNTER_USAGE_S];
            seen[i].best = fmax(seen[i].best, rate);
        }
    }
}

static void await_acks(struct trial *t)
{
    while (t->acks_due > 0 && trial_goes_on(t))
        watch_step(t, INT64_MAX);
}

static bool spawn_all(struct trial *t, struct error *err)
{
    if (pipe2(t->acks, O_CLOEXEC) != 0 || pipe2(t->gates[0], O_CLOEXEC) != 0 ||
        pipe2(t->gates[1], O_CLOEXEC) != 0)
        return error_system(err, "cannot make the gate");
    FOR_EACH (m, t->members, t->count) {
        if (m->tenant->words.count && !spawn_member(t, m, true, err))
            return false;
        if (m->tenant->pid_count &&
            !group_borrow(&m->group, m->tenant->pids, m->tenant->pid_count, err))
            return false;
        t->running_foreground += m->pid && !m->tenant->background;
    }
    /* Only now, so that no fork has to copy these descriptors. */
    FOR_EACH (m, t->members, t->count) {
        group_open_meter(&m->group, &m->meter);
        if (m->meter.fds[0] < 0)
            return error_system(err, "cannot read the CPU use of tenant \"%s\"", m->tenant->name);
    }
    await_acks(t);
    /* Nothing of the user's has run yet, so a failure is ours. */
    FOR_EACH (m, t->members, t->count)
        if (m->row->values[METRIC_EXIT_CODE] == 126)
            return error_host(err, "cannot start tenant \"%s\": %s", m->tenant->name,
                              log_last_line(t, m) ?: "it ended early");
    return true;
}

bool start_tenants(struct trial *t, struct error *err)
{
    struct member *end = t->members + t->count;

    for (struct member *m = t->members; m < end && trial_goes_on(t); m++)
        if (!open_channels(t, m, err) || (m->tenant->prepare && !prepare(t, m, err)))
            return false;
    if (!trial_goes_on(t))
        return true;
    if (!spawn_all(t, err))
        return false;

    for (struct member *m = t->members; m < end; m++)
        t->acks_due += m->tenant->background && m->tenant->kind == TENANT_WORKLOAD;
    fd_close(&t->gates[true][1]);
    await_acks(t);
    for (struct member *m = t->members; m < end; m++)
        if (m->tenant->ready && !await_ready(t, m, err))
            return false;
    await_load(t);
    return true;
}
