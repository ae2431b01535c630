/* The harness's one place of sleep. */
#include "internal.h"

#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_SIGNALS, POLL_TIMER, POLL_ACKS, POLL_LOGS };
enum { MOST_REAPED = 256 };       /* at one go: orphans may come without end */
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
    if (!group_check(&m->group, &why))
        rows_invalidate(
            t, text_format(t->pool, "a setting of %s changed: %s", m->tenant->name, why.message));
}

static void fail_member(struct trial *t, struct member *m, int status)
{
    const char *said = log_last_line(t, m);
    const char *how = WIFSIGNALED(status)
                          ? text_format(t->pool, "killed by signal %d", WTERMSIG(status))
                          : text_format(t->pool, "exit status %d", WEXITSTATUS(status));

    rows_fail(t, m, STATUS_FAILED, said ? text_format(t->pool, "%s: %s", how, said) : how);
    if (m->tenant->background)
        rows_invalidate(t, text_format(t->pool, "%s died", m->tenant->name));
}

static void on_member_exit(struct trial *t, struct member *m, int status)
{
    m->pid = 0;
    if (t->phase == PHASE_AFTER)
        return;
    if (!m->tenant->background) {
        watch_end_member(m, t->now_ns);
        t->running_foreground--;
    }
    if (status != 0 || !m->tenant->background)
        m->row->values[METRIC_EXIT_CODE] =
            WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    if (status != 0)
        fail_member(t, m, status);
}

static void add_usage(struct rusage *total, const struct rusage *more)
{
    timeradd(&total->ru_utime, &more->ru_utime, &total->ru_utime);
    timeradd(&total->ru_stime, &more->ru_stime, &total->ru_stime);
    total->ru_nvcsw += more->ru_nvcsw + more->ru_nivcsw;
    total->ru_maxrss = more->ru_maxrss > total->ru_maxrss ? more->ru_maxrss : total->ru_maxrss;
}

static bool reap_one(struct trial *t)
{
    siginfo_t info = {0};
    struct rusage usage;
    int status = 0;

    if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0)
        return false;
    pid_t pid = info.si_pid, session = getsid(pid); /* tells whose an orphan was */
    if (wait4(pid, &status, 0, &usage) < 0)
        return false;
    if (pid == t->helper) {
        t->helper = 0;
        t->helper_status = status;
    }
    if (pid == t->bench->guard)
        t->bench->guard = 0;
    FOR_EACH (m, t->members, t->count) {
        if (m->pid != pid && m->session != session)
            continue;
        add_usage(&m->usage, &usage);
        if (m->pid == pid)
            on_member_exit(t, m, status);
        break;
    }
    return true;
}

/* A command that leaves a daemon behind has not ended. */
static void restart_background(struct trial *t)
{
    struct error why;

    for (struct member *m = t->members;
         m < t->members + t->count && t->phase != PHASE_AFTER && trial_goes_on(t); m++) {
        if (!m->tenant->background || !m->session || m->pid || group_population(&m->group) > 0)
            continue;
        m->restarts++;
        if (!spawn_member(t, m, false, &why))
            rows_invalidate(t, why.message);
    }
}

static void read_signals(struct trial *t)
{
    struct signalfd_siginfo infos[8];
    ssize_t got = read(t->bench->signal_fd, infos, sizeof(infos));
    int reaped = 0;

    while (reaped < MOST_REAPED && reap_one(t))
        reaped++;
    if (reaped == MOST_REAPED)
        raise(SIGCHLD);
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
    restart_background(t);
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
    m->steady_due_ns += ((t->now_ns - m->steady_due_ns) / step + 1) * step;
}

/* Does what is due, and returns when the next thing is. */
static int64_t run_timers(struct trial *t)
{
    int64_t next = INT64_MAX;

    for (struct member *m = t->members; t->phase == PHASE_WINDOW && m < t->members + t->count;
         m++) {
        if (!m->steady_due_ns || m->ended)
            continue;
        if (m->steady_due_ns <= t->now_ns)
            look_at_quota(t, m);
        next = m->steady_due_ns < next ? m->steady_due_ns : next;
    }
    if (t->phase == PHASE_WINDOW && t->sampler.step_ns) {
        if (t->sampler.due_ns <= t->now_ns)
            sampler_take(t);
        next = t->sampler.due_ns < next ? t->sampler.due_ns : next;
    }
    if (t->tick_due_ns <= t->now_ns) {
        t->tick_due_ns = t->now_ns + SECOND;
        t->request->on_tick(t->request->context);
        /* One tenant a second: a process that left would be gone by the end. */
        if (t->phase == PHASE_WINDOW)
            watch_check_member(t, &t->members[t->next_checked++ % t->count]);
    }
    return t->tick_due_ns < next ? t->tick_due_ns : next;
}

void watch_step(struct trial *t, int64_t deadline_ns)
{
    int64_t wake = run_timers(t);
    char acks[4096];

    wake = deadline_ns < wake ? deadline_ns : wake;
    if (wake != t->armed_ns)
        timerfd_settime(t->bench->timer_fd, TFD_TIMER_ABSTIME,
                        &(struct itimerspec){.it_value = {wake / SECOND, wake % SECOND}}, NULL);
    t->armed_ns = wake;
    t->polled = t->polled ? t->polled : NEW(t->pool, struct pollfd, POLL_LOGS + t->count);
    t->polled[POLL_SIGNALS] = (struct pollfd){.fd = t->bench->signal_fd, .events = POLLIN};
    t->polled[POLL_TIMER] = (struct pollfd){.fd = t->bench->timer_fd, .events = POLLIN};
    t->polled[POLL_ACKS] = (struct pollfd){.fd = t->acks[0], .events = POLLIN};
    for (size_t i = 0; i < t->count; i++)
        t->polled[POLL_LOGS + i] = (struct pollfd){.fd = t->members[i].log_fd, .events = POLLIN};

    poll(t->polled, POLL_LOGS + t->count, -1);
    t->now_ns = clock_now_ns(); /* before anything else: this may be a tenant's end */
    if (t->polled[POLL_SIGNALS].revents)
        read_signals(t);
    ssize_t got = t->polled[POLL_ACKS].revents ? read(t->acks[0], acks, sizeof(acks)) : 0;
    t->acks_due -= got <= 0 ? 0 : (size_t)got < t->acks_due ? (size_t)got : t->acks_due;
    for (size_t i = 0; i < t->count; i++)
        if (t->polled[POLL_LOGS + i].revents)
            log_drain(t, &t->members[i]);
}
