/* The harness's one place of sleep. */
#include "internal.h"

#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { POLL_SIGNALS, POLL_TIMER, POLL_ACKS, POLL_LOGS };
#define STEADY_STEP_NS (200 * MS) /* the least time between two looks at a quota's use */

void watch_end_member(struct member *m, int64_t now_ns)
{
    if (m->ended)
        return;
    m->end_ns = now_ns;
    m->last = meter_read(&m->meter, ALL_COUNTERS);
    m->ended = true;
}

void watch_check_member(struct trial *t, struct member *m)
{
    struct error why;
    bool left = m->pid && !group_holds(&m->group, m->pid);

    for (size_t i = 0; i < m->tenant->pid_count; i++) {
        if (kill(m->tenant->pids[i], 0) != 0 && errno == ESRCH)
            rows_invalidate(t, text_format(t->pool, "process %d, borrowed by %s, died",
                                           m->tenant->pids[i], m->tenant->name));
        left = left || !group_holds(&m->group, m->tenant->pids[i]);
    }
    if (left)
        rows_invalidate(t, text_format(t->pool, "a process of %s left its group", m->tenant->name));
    if (!group_check(&m->group, m->kept, &why))
        rows_invalidate(
            t, text_format(t->pool, "a setting of %s changed: %s", m->tenant->name, why.message));
}

void watch_check_cpus(struct trial *t)
{
    int lost = hotplug_lost_cpu(&t->bench->hotplug, &t->bench->request.topology->arena);

    if (lost >= 0)
        rows_invalidate(t, text_format(t->pool, "CPU %d went offline", lost));
}

static void read_signals(struct trial *t)
{
    struct signalfd_siginfo infos[8];
    ssize_t got = read(t->bench->signal_fd, infos, sizeof(infos));

    reap_children(t);
    for (ssize_t i = 0; i < got / (ssize_t)sizeof(*infos); i++) {
        int number = (int)infos[i].ssi_signo;
        /* After SIGSTOP the clock has run on without us, so the trial is run again as well. */
        if (number == SIGTSTP || (number == SIGCONT && t->phase == PHASE_WINDOW))
            t->suspended = true;
        if (number == SIGTSTP)
            t->pause_asked = true;
        else if (number != SIGCHLD && number != SIGCONT && !t->bench->stop_signal)
            t->bench->stop_signal = number;
    }
    t->restart_due_ns = reap_restart_background(t);
}

static void look_at_quota(struct trial *t, struct member *m)
{
    int64_t period = m->planned->limits.period_us * US;
    int64_t step = (STEADY_STEP_NS + period - 1) / period * period;
    int which = m->steady_ns[0] != 0;

    /* A late look is not a whole number of periods from the first. */
    if (t->now_ns - m->steady_due_ns < period / 20 + MS) {
        m->steady_usage[which] =
            meter_read(&m->meter, 1U << COUNTER_USAGE_S).values[COUNTER_USAGE_S];
        m->steady_ns[which] = t->now_ns;
    }
    m->steady_due_ns = next_step(m->steady_due_ns, step, t->now_ns);
}

/* These two do what is due, and return when the next thing is. */
static int64_t run_window_timers(struct trial *t)
{
    int64_t next = INT64_MAX;

    FOR_EACH (m, t->members, t->count) {
        if (!m->steady_due_ns || m->ended)
            continue;
        if (m->steady_due_ns <= t->now_ns)
            look_at_quota(t, m);
        next = MIN(next, m->steady_due_ns);
    }
    if (!t->sampler.step_ns)
        return next;
    if (t->sampler.due_ns <= t->now_ns)
        sampler_take(t);
    return MIN(next, t->sampler.due_ns);
}

static int64_t run_timers(struct trial *t)
{
    int64_t next = t->phase == PHASE_WINDOW ? run_window_timers(t) : INT64_MAX;

    if (t->tick_due_ns <= t->now_ns) {
        t->tick_due_ns = t->now_ns + SECOND;
        t->request->on_tick(t->request->context);
        if (t->phase == PHASE_WINDOW) {
            watch_check_cpus(t);
            /* One tenant a second: a process that left would be gone by the end. */
            watch_check_member(t, &t->members[t->next_checked++ % t->count]);
        }
    }
    if (t->restart_due_ns <= t->now_ns)
        t->restart_due_ns = reap_restart_background(t);
    return MIN(next, MIN(t->tick_due_ns, t->restart_due_ns));
}

static void read_acks(struct trial *t)
{
    char acks[4096];
    ssize_t got = read(t->acks[READ_END], acks, sizeof(acks));

    if (got > 0)
        t->acks_due -= MIN((size_t)got, t->acks_due);
}

void watch_step(struct trial *t, int64_t deadline_ns)
{
    size_t outlets = SPEAKERS * t->count;
    int64_t wake = run_timers(t);

    wake = MIN(deadline_ns, wake);
    if (wake != t->armed_ns)
        timerfd_settime(t->bench->timer_fd, TFD_TIMER_ABSTIME,
                        &(struct itimerspec){.it_value = {wake / SECOND, wake % SECOND}}, NULL);
    t->armed_ns = wake;
    t->polled = t->polled ? t->polled : NEW(t->pool, struct pollfd, POLL_LOGS + outlets);
    t->polled[POLL_SIGNALS] = (struct pollfd){.fd = t->bench->signal_fd, .events = POLLIN};
    t->polled[POLL_TIMER] = (struct pollfd){.fd = t->bench->timer_fd, .events = POLLIN};
    t->polled[POLL_ACKS] = (struct pollfd){.fd = t->acks[READ_END], .events = POLLIN};
    for (size_t i = 0; i < outlets; i++)
        t->polled[POLL_LOGS + i] = (struct pollfd){
            .fd = t->members[i / SPEAKERS].outlets[i % SPEAKERS].ends[READ_END], .events = POLLIN};
    poll(t->polled, POLL_LOGS + outlets, -1);
    t->now_ns = clock_now_ns(); /* before anything else: this may be a tenant's end */
    if (t->polled[POLL_SIGNALS].revents)
        read_signals(t);
    if (t->polled[POLL_ACKS].revents)
        read_acks(t);
    for (size_t i = 0; i < outlets; i++)
        if (t->polled[POLL_LOGS + i].revents)
            log_drain(t, &t->members[i / SPEAKERS], i % SPEAKERS);
}
