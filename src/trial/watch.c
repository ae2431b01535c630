/* The harness's one place of sleep. */
#include "internal.h"

#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { MOST_EVENTS = 64 };
#define STEADY_STEP_NS (200 * MS) /* the least time between two looks at a quota's use */

static void read_signals(struct heat *h)
{
    struct signalfd_siginfo infos[8];
    ssize_t got = read(h->bench->signal_fd, infos, sizeof(infos));

    reap_children(h);
    for (ssize_t i = 0; i < got / (ssize_t)sizeof(*infos); i++) {
        int number = (int)infos[i].ssi_signo;
        if (number == SIGTSTP) {
            h->bench->pause_asked = true;
        } else if (number != SIGCHLD && number != SIGCONT) {
            h->bench->stop_signal = h->bench->stop_signal ?: number;
            h->loop.stops++;
        }
        /* After SIGSTOP the clock has run on without us, so the trial is run again as well. */
        if (number == SIGCONT ? h->phase == PHASE_WINDOW
                              : number != SIGCHLD && h->phase != PHASE_AFTER)
            h->outcome = HEAT_DROPPED;
    }
    h->children.restart_due_ns = reap_restart_background(h);
}

static void look_at_quota(struct heat *h, struct member *m)
{
    int64_t period = m->planned->limits.period_us * US;
    int64_t step = (STEADY_STEP_NS + period - 1) / period * period;
    int which = m->steady_ns[0] != 0;

    /* A late look is not a whole number of periods from the first. */
    if (h->now_ns - m->steady_due_ns < period / 20 + MS) {
        struct counters now;
        meter_read(&m->meter, 1U << COUNTER_USAGE_S, &now);
        m->steady_usage[which] = now.values[COUNTER_USAGE_S];
        m->steady_ns[which] = h->now_ns;
    }
    m->steady_due_ns = clock_next_step(m->steady_due_ns, step, h->now_ns);
}

/* These two do what is due, and return when the next thing is. */
static int64_t run_window_timers(struct heat *h)
{
    if (h->loop.steady_due_ns <= h->now_ns) {
        h->loop.steady_due_ns = INT64_MAX;
        FOR_EACH (m, h->members, h->count) {
            if (!m->steady_due_ns || m->ended)
                continue;
            if (m->steady_due_ns <= h->now_ns)
                look_at_quota(h, m);
            h->loop.steady_due_ns = MIN(h->loop.steady_due_ns, m->steady_due_ns);
        }
    }
    if (!h->window.sampler.step_ns)
        return h->loop.steady_due_ns;
    if (h->window.sampler.due_ns <= h->now_ns)
        sampler_take(&h->window.sampler, h->now_ns);
    return MIN(h->loop.steady_due_ns, h->window.sampler.due_ns);
}

static int64_t run_timers(struct heat *h)
{
    int64_t next = h->phase == PHASE_WINDOW ? run_window_timers(h) : INT64_MAX;

    if (h->phase == PHASE_WINDOW) {
        int64_t look_ns = scout_look(h);

        next = MIN(next, look_ns);
    }
    if (h->loop.tick_due_ns <= h->now_ns) {
        h->loop.tick_due_ns = h->now_ns + SECOND;
        h->request->on_tick(h->request->context);
        profile_drain(h);
        if (h->phase == PHASE_WINDOW) {
            waits_listen(h);
            heat_check_cpus(h);
            /* One tenant a second: a process that left would be gone by the end. */
            member_check(h, &h->members[h->loop.next_checked++ % h->count]);
        }
    }
    if (h->children.restart_due_ns <= h->now_ns)
        h->children.restart_due_ns = reap_restart_background(h);
    return MIN(next, MIN(h->loop.tick_due_ns, h->children.restart_due_ns));
}

static void read_acks(struct heat *h)
{
    char acks[4096];
    ssize_t got = read(h->gates.acks[READ_END], acks, sizeof(acks));

    if (got > 0)
        h->gates.acks_due -= MIN((size_t)got, h->gates.acks_due);
}

void watch_step(struct heat *h, int64_t deadline_ns)
{
    struct epoll_event events[MOST_EVENTS];
    int64_t wake = run_timers(h);

    wake = MIN(deadline_ns, wake);
    if (wake != h->loop.armed_ns)
        timerfd_settime(h->bench->timer_fd, TFD_TIMER_ABSTIME,
                        &(struct itimerspec){.it_value = {wake / SECOND, wake % SECOND}}, NULL);
    h->loop.armed_ns = wake;
    int count = epoll_wait(h->loop.epoll_fd, events, MOST_EVENTS, -1);
    h->now_ns = clock_now_ns(); /* before anything else: this may be a tenant's end */
    FOR_EACH (event, events, MAX(count, 0))
        if (event->data.u64 == WATCHED_SIGNALS)
            read_signals(h);
    FOR_EACH (event, events, MAX(count, 0)) {
        size_t outlet = event->data.u64 - WATCHED_OUTLETS;
        if (event->data.u64 == WATCHED_ACKS)
            read_acks(h);
        else if (event->data.u64 == WATCHED_SCOUT)
            scout_listen(h);
        else if (event->data.u64 >= WATCHED_OUTLETS)
            log_drain(h, &h->members[outlet / SPEAKERS], outlet % SPEAKERS);
    }
}

void watch_until(struct heat *h, int64_t when_ns)
{
    while (heat_goes_on(h) && h->now_ns < when_ns)
        watch_step(h, when_ns);
}
