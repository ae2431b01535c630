/* Children that have ended: whose they were, what they used, and what it means for the trial. */
#include "internal.h"

#include <sys/time.h>
#include <unistd.h>

enum { MOST_REAPED = 256 }; /* at one go: orphans may come without end */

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
        m->row->values[METRIC_EXIT_CODE] = exit_code_of(status);
    if (status != 0)
        fail_member(t, m, status);
}

static void add_usage(struct rusage *total, const struct rusage *more)
{
    timeradd(&total->ru_utime, &more->ru_utime, &total->ru_utime);
    timeradd(&total->ru_stime, &more->ru_stime, &total->ru_stime);
    total->ru_nvcsw += more->ru_nvcsw + more->ru_nivcsw;
    total->ru_maxrss = MAX(more->ru_maxrss, total->ru_maxrss);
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

void reap_children(struct trial *t)
{
    for (int i = 0; i < MOST_REAPED; i++)
        if (!reap_one(t))
            return;
    raise(SIGCHLD); /* to come back for the rest */
}

void reap_restart_background(struct trial *t)
{
    struct error why;

    FOR_EACH (m, t->members, t->count) {
        if (t->phase == PHASE_AFTER || !trial_goes_on(t))
            return;
        /* A command that leaves a daemon behind has not ended. */
        if (!m->tenant->background || !m->session || m->pid || group_population(&m->group) > 0)
            continue;
        m->restarts++;
        if (!spawn_member(t, m, false, &why))
            rows_invalidate(t, why.message);
    }
}
