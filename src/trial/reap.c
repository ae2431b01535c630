/* Children that have ended: whose they were, what they used, and what it means for the trial. */
#include "internal.h"

#include <sys/time.h>
#include <unistd.h>

enum { MOST_REAPED = 256 }; /* at one go: orphans may come without end */

#define AT_ONCE_NS (10 * MS) /* a command that ends sooner does little but get started */
#define PAUSE_NS (100 * MS)

static void fail_member(struct trial *t, struct member *m, int status)
{
    const char *said = shell_complaint(t, m, SPEAKER_TENANT, status);
    const char *how = WIFSIGNALED(status)
                          ? text_format(t->pool, "killed by signal %d", WTERMSIG(status))
                          : text_format(t->pool, "exit status %d", WEXITSTATUS(status));

    if (m->tenant->kind == TENANT_WORKLOAD && exit_code_of(status) == WORKLOAD_EXIT_INVALID) {
        trial_invalidate(t, said ?: how);
        return;
    }
    if (m->tenant->is_server)
        how = text_format(t->pool, "the server ended %s (%s)",
                          t->phase == PHASE_SETUP ? "before the trial" : "in mid-trial", how);
    m->row->values[METRIC_EXIT_CODE] = exit_code_of(status);
    member_fail(t, m, STATUS_FAILED, said ? text_format(t->pool, "%s: %s", how, said) : how);
    if (m->tenant->background)
        trial_invalidate(t, text_format(t->pool, "%s died", m->tenant->name));
}

static void on_member_exit(struct trial *t, struct member *m, int status)
{
    m->pid = 0;
    m->exited_ns = t->now_ns;
    t->ended_background += m->tenant->background;
    if (t->phase == PHASE_AFTER) {
        /* A built-in that runs until it is stopped can say only now that its work went wrong. */
        if (m->tenant->kind == TENANT_WORKLOAD && WIFEXITED(status) && status != 0 &&
            trial_goes_on(t))
            fail_member(t, m, status);
        return;
    }
    if (!m->tenant->background)
        member_end(m, t->now_ns);
    status = shell_status(t, m, SPEAKER_TENANT, status);
    if (!m->tenant->background) {
        t->running_foreground--;
        m->row->values[METRIC_EXIT_CODE] = exit_code_of(status);
    }
    if (!member_accepts(m, status))
        fail_member(t, m, status);
}

/* A script that kills its own helper and ends has not crashed. */
static void on_orphan_exit(const struct trial *t, struct member *m, int status)
{
    bool was_killed =
        WIFSIGNALED(status) && !WCOREDUMP(status) &&
        (WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGINT ||
         WTERMSIG(status) == SIGHUP || WTERMSIG(status) == SIGPIPE);

    if (m->session && !m->pid && !member_accepts(m, status) &&
        (!was_killed || t->now_ns - m->exited_ns > PAUSE_NS))
        m->orphan_status = status;
}

static void add_usage(struct rusage *total, const struct rusage *more)
{
    timeradd(&total->ru_utime, &more->ru_utime, &total->ru_utime);
    timeradd(&total->ru_stime, &more->ru_stime, &total->ru_stime);
    total->ru_nvcsw += more->ru_nvcsw + more->ru_nivcsw;
    total->ru_maxrss = MAX(more->ru_maxrss, total->ru_maxrss);
}

/* One that failed before it could start a session is known by its id. */
static struct member *member_of(const struct trial *t, pid_t pid, pid_t session)
{
    const pid_t ids[] = {pid, session};

    FOR_EACH (id, ids, COUNT(ids)) {
        SCRATCH_POOL(pool);
        size_t at = name_index_find(&t->by_session, text_format(&pool, "%d", *id));
        if (at != NOT_FOUND && t->members[at].session == *id)
            return &t->members[at];
    }
    return NULL;
}

/* Who alone can have started a process with a session of its own; or NULL. */
static struct member *only_command(const struct trial *t)
{
    struct member *only = NULL;

    if (t->helpers.path)
        return NULL;
    FOR_EACH (m, t->members, t->count) {
        if (m->tenant->kind == TENANT_COMMAND && only)
            return NULL;
        only = m->tenant->kind == TENANT_COMMAND ? m : only;
    }
    return only;
}

/* An earlier trial's last orphan, or a child that came with cgbench's exec. Only a server that is
 * kept has processes older than the trial. */
static bool is_from_before(const struct trial *t, pid_t pid)
{
    return !(t->server && t->server->is_adopted) && process_started_before(pid, t->begun_boot_ns);
}

static bool reap_one(struct trial *t)
{
    siginfo_t info = {0};
    struct rusage usage;
    int status = 0;

    if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0)
        return false;
    pid_t pid = info.si_pid, session = getsid(pid); /* tells whose an orphan was */
    struct member *owner = member_of(t, pid, session);
    bool is_foreign = !owner && is_from_before(t, pid);
    if (wait4(pid, &status, 0, &usage) < 0)
        return false;
    if (pid == t->helper) {
        t->helper = 0;
        t->helper_status = shell_status(t, t->helped, SPEAKER_HELPER, status);
        return true;
    }
    if (pid == t->bench->guard) {
        t->bench->guard = 0;
        return true;
    }
    if (is_foreign)
        return true;
    struct member *user = owner ?: only_command(t);
    if (user) {
        add_usage(&user->usage, &usage);
        waits_assign(t, pid, user);
    }
    t->has_stray_usage = t->has_stray_usage || (!user && t->phase == PHASE_WINDOW);
    if (owner && owner->pid == pid)
        on_member_exit(t, owner, status);
    else if (owner)
        on_orphan_exit(t, owner, status);
    else /* A daemon has a session of its own. The group that is now empty tells whose it was. */
        FOR_EACH (m, t->members, t->count)
            on_orphan_exit(t, m, status);
    return true;
}

void reap_children(struct trial *t)
{
    for (int i = 0; i < MOST_REAPED; i++)
        if (!reap_one(t))
            return;
    raise(SIGCHLD); /* to come back for the rest */
}

/* Its command has ended. Fails it, or sets the time of its restart, once its group is empty. */
static void judge_background(struct trial *t, struct member *m)
{
    if (group_population(&m->group) > 0) {
        m->has_daemon = true;
        m->orphan_status = 0;
        return;
    }
    reap_children(t); /* the last to leave may have come after the others were reaped */
    /* A server that was found ready is meant to stay. */
    if (m->orphan_status || m->tenant->is_server || (m->has_daemon && m->tenant->ready)) {
        fail_member(t, m, m->orphan_status);
        return;
    }
    bool pauses = t->now_ns - m->spawned_ns < AT_ONCE_NS;
    m->restart_due_ns = pauses ? m->spawned_ns + PAUSE_NS : t->now_ns;
    m->row->events[EVENT_PAUSES] += pauses;
}

int64_t reap_restart_background(struct trial *t)
{
    int64_t next = INT64_MAX;
    struct error why;

    FOR_EACH (m, t->members, t->count) {
        if (!t->ended_background)
            break;
        if (t->phase == PHASE_AFTER || !trial_goes_on(t))
            return INT64_MAX;
        if (m->tenant->background && m->session && !m->pid && !m->restart_due_ns)
            judge_background(t, m);
        if (m->restart_due_ns > t->now_ns) {
            next = MIN(next, m->restart_due_ns);
        } else if (m->restart_due_ns) {
            m->restart_due_ns = 0;
            t->ended_background--;
            m->has_daemon = false;
            m->orphan_status = 0;
            m->row->events[EVENT_RESTARTS]++;
            if (!spawn_member(t, m, false, &why))
                trial_invalidate(t, why.message);
        }
    }
    return next;
}
