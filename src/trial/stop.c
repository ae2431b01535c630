/* After the window: the time to report, and the removal of everything. */
#include "internal.h"

#include <signal.h>

/* After SIGTERM, the time to write metrics. A built-in always does, so it gets longer. */
#define COMMAND_GRACE_NS (500 * MS)
#define BUILTIN_GRACE_NS (20 * SECOND)

/* The shell of a command line may go first, and a daemon has none. */
static bool is_running(const struct member *m)
{
    return m->pid || (m->session && !m->is_removed && m->row->events[EVENT_LEFT_RUNNING] == 0 &&
                      m->tenant->kind == TENANT_COMMAND && group_population(&m->group) > 0);
}

bool stop_politely(struct heat *h)
{
    int64_t asked = clock_now_ns();

    FOR_EACH (m, h->members, h->count) {
        if (m->stays)
            continue;
        if (m->tenant->kind == TENANT_COMMAND && is_running(m))
            group_terminate(&m->group, m->pid);
        else if (m->pid)
            kill(m->pid, SIGTERM);
    }
    FOR_EACH (m, h->members, h->count)
        if (m->planned->limits.quota_us && (m->tenant->kind == TENANT_PARENT || is_running(m)))
            group_lift_quota(&m->group);
    FOR_EACH (m, h->members, h->count) {
        if (m->stays)
            continue;
        int64_t grace = m->tenant->kind == TENANT_WORKLOAD ? BUILTIN_GRACE_NS
                        : m->tenant->is_server             ? SERVER_GRACE_NS
                                                           : COMMAND_GRACE_NS;
        /* The last process of a group is our child by then, so its end wakes us. */
        while (is_running(m) && h->now_ns < asked + grace) {
            if (h->bench->stop_signal)
                return false;
            watch_step(h, asked + grace);
        }
        if (m->row->status == STATUS_OK && is_running(m))
            row_note(h->pool, m->row, "killed %s after SIGTERM", duration_text(h->pool, grace));
    }
    return true;
}

static bool remove_groups(struct heat *h, struct error *err)
{
    bool gone = !h->exclusive.path && (!h->helper.group.path || group_remove(&h->helper.group));

    for (size_t i = h->count; gone && i-- > 0;)
        gone =
            !h->members[i].pid && (h->members[i].is_removed || group_remove(&h->members[i].group));
    return gone || (kept_stop(h->bench, err) && nest_empty(&h->bench->nest, err));
}

static bool stop_processes(struct heat *h, struct error *err)
{
    /* By id as well, in case one has left its group or not yet joined it. */
    if (h->helper.pid)
        kill(h->helper.pid, SIGKILL);
    FOR_EACH (m, h->members, h->count) {
        if (m->pid)
            kill(m->pid, SIGKILL);
        meter_close(&m->meter);
        cycles_close(&m->cycles);
        if (m->kept)
            kept_files_close(m->kept);
    }
    bool removed = remove_groups(h, err);

    FOR_EACH (m, h->members, h->count)
        while (removed && (m->pid || h->helper.pid))
            watch_step(h, INT64_MAX);
    return removed;
}

/* Once the tenants are gone, for those that have had their turn to prepare. */
static bool conclude(struct heat *h, struct error *err)
{
    FOR_EACH (m, h->members, h->count) {
        if (!m->tenant->conclude || !m->speakers)
            continue;
        h->helper.group.path = NULL;
        bool ok = ready_conclude(h, m, err);
        if (h->helper.pid)
            kill(h->helper.pid, SIGKILL);
        if (!nest_empty(&h->bench->nest, err) || !ok)
            return false;
        while (h->helper.pid)
            watch_step(h, INT64_MAX);
    }
    return true;
}

bool stop_everything(struct heat *h, struct error *err)
{
    struct error later;
    bool removed = stop_processes(h, err) && conclude(h, err);

    if (!knobs_set(&h->bench->tuning.originals, &later))
        removed = error_after(removed, err, &later);
    FOR_EACH (m, h->members, h->count)
        log_close(h, m);
    for (int end = READ_END; end <= WRITE_END; end++) {
        fd_close(&h->gates.acks[end]);
        fd_close(&h->gates.foreground[end]);
        fd_close(&h->gates.background[end]);
    }
    fd_close(&h->loop.epoll_fd);
    return removed;
}
