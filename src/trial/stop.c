/* After the window: the tenants get to report, and then everything goes. */
#include "internal.h"

/* After SIGTERM, the time to write metrics. A built-in always does, so it gets longer. */
#define COMMAND_GRACE_NS (500 * MS)
#define BUILTIN_GRACE_NS (20 * SECOND)

/* The shell of a command line may go first, and a daemon has none. */
static bool is_running(const struct member *m)
{
    return m->pid || (m->session && !m->is_removed && m->row->events[EVENT_LEFT_RUNNING] == 0 &&
                      m->tenant->kind == TENANT_COMMAND && group_population(&m->group) > 0);
}

/* Asks those still running to stop, so that they can report. */
void stop_politely(struct trial *t)
{
    int64_t asked = clock_now_ns();

    FOR_EACH (m, t->members, t->count) {
        if (m->tenant->kind == TENANT_COMMAND && is_running(m))
            group_terminate(&m->group, m->pid);
        else if (m->pid)
            kill(m->pid, SIGTERM);
    }
    FOR_EACH (m, t->members, t->count)
        if (m->planned->limits.quota_us && (m->tenant->kind == TENANT_PARENT || is_running(m)))
            group_lift_quota(&m->group);
    FOR_EACH (m, t->members, t->count) {
        int64_t deadline =
            asked + (m->tenant->kind == TENANT_WORKLOAD ? BUILTIN_GRACE_NS : COMMAND_GRACE_NS);
        /* The last process of a group is our child by then, so its end wakes us. */
        while (is_running(m) && t->now_ns < deadline && !t->bench->stop_signal)
            watch_step(t, deadline);
        if (m->row->status == STATUS_OK && m->tenant->kind == TENANT_COMMAND && is_running(m))
            row_note(t->pool, m->row, "killed %s after SIGTERM",
                     duration_text(t->pool, COMMAND_GRACE_NS));
    }
}

static bool remove_groups(struct trial *t, struct error *err)
{
    bool gone = !t->exclusive.path && (!t->helpers.path || group_remove(&t->helpers));

    for (size_t i = t->count; gone && i-- > 0;)
        gone =
            !t->members[i].pid && (t->members[i].is_removed || group_remove(&t->members[i].group));
    return gone || nest_empty(&t->bench->nest, err);
}

bool stop_everything(struct trial *t, struct error *err)
{
    /* By id as well, in case one has left its group or not yet joined it. */
    if (t->helper)
        kill(t->helper, SIGKILL);
    FOR_EACH (m, t->members, t->count) {
        if (m->pid)
            kill(m->pid, SIGKILL);
        meter_close(&m->meter);
        if (m->kept)
            kept_files_close(m->kept);
    }
    bool removed = remove_groups(t, err);

    FOR_EACH (m, t->members, t->count)
        while (removed && (m->pid || t->helper))
            watch_step(t, INT64_MAX);
    FOR_EACH (m, t->members, t->count)
        log_close(t, m);
    for (int end = READ_END; end <= WRITE_END; end++) {
        fd_close(&t->acks[end]);
        fd_close(&t->foreground_gate[end]);
        fd_close(&t->background_gate[end]);
    }
    return removed;
}
