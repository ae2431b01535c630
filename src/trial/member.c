/* What can befall a tenant, and the trial with it. */
#include "internal.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/wait.h>

void row_note(struct pool *pool, struct row *row, const char *format, ...)
{
    char note[1200];
    va_list args;

    va_start(args, format);
    vsnprintf(note, sizeof(note), format, args);
    va_end(args);
    row->note = text_join(pool, row->note, "; ", text_copy(pool, note));
}

bool member_accepts(const struct member *m, int status)
{
    if (status == 0 || !m->tenant->accept_exit || !WIFEXITED(status))
        return status == 0;
    struct cpulist accepted = cpulist_of(m->tenant->accept_exit);
    return cpulist_has(&accepted, WEXITSTATUS(status));
}

void member_fail(struct heat *h, struct member *m, enum status status, const char *why)
{
    m->row->status = status;
    row_note(h->pool, m->row, "%s", why);
    if (h->outcome != HEAT_DROPPED)
        h->outcome = HEAT_FAILED;
    if (h->culprit)
        return;
    h->culprit = m;
    FOR_EACH (other, h->members, h->count)
        other->has_times = false;
}

void heat_invalidate(struct heat *h, const char *why)
{
    FOR_EACH (m, h->members, h->count) {
        if (m->row->status == STATUS_OK) {
            m->row->status = STATUS_INVALID;
            row_note(h->pool, m->row, "%s", why);
        }
    }
    if (h->outcome == HEAT_GOOD)
        h->outcome = HEAT_INVALID;
}

void member_end(struct member *m, int64_t now_ns)
{
    if (m->ended)
        return;
    m->end_ns = now_ns;
    meter_read(&m->meter, ALL_COUNTERS, &m->last);
    m->last_cycles = cycles_read(&m->cycles);
    m->ended = true;
}

void member_check(struct heat *h, struct member *m)
{
    struct error why;
    /* A restarted command passes no gate, so nothing tells that it has joined its group yet. */
    bool may_be_joining =
        m->row->events[EVENT_RESTARTS] > 0 && clock_now_ns() - m->spawned_ns < SECOND;
    bool left = m->pid && !may_be_joining && !group_holds(&m->group, m->pid);

    for (size_t i = 0; i < m->tenant->pid_count; i++) {
        if (kill(m->tenant->pids[i], 0) != 0 && errno == ESRCH)
            heat_invalidate(h, text_format(h->pool, "process %d, borrowed by %s, died",
                                           m->tenant->pids[i], m->tenant->name));
        left = left || !group_holds(&m->group, m->tenant->pids[i]);
    }
    if (left)
        heat_invalidate(h, text_format(h->pool, "a process of %s left its group", m->tenant->name));
    if (!group_check(&m->group, m->kept, &why))
        heat_invalidate(
            h, text_format(h->pool, "a setting of %s changed: %s", m->tenant->name, why.message));
}

void heat_check_cpus(struct heat *h)
{
    int lost = hotplug_lost_cpu(&h->bench->hotplug, &h->bench->request.topology->arena);

    if (lost >= 0)
        heat_invalidate(h, text_format(h->pool, "CPU %d went offline", lost));
}
