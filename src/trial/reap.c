/* Children that have ended: whose they were, what they used, and what it means for the trial. */
#include "internal.h"

#include <signal.h>
#include <sys/param.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_REAPED = 256 }; /* at one go: orphans may come without end */

#define AT_ONCE_NS (10 * MS) /* a command that ends sooner does little but get started */
#define PAUSE_NS (100 * MS)

static void fail_member(struct heat *h, struct member *m, int status)
{
    const char *said = shell_complaint(h, m, SPEAKER_TENANT, status);
    const char *how = WIFSIGNALED(status)
                          ? text_format(h->pool, "killed by signal %d", WTERMSIG(status))
                          : text_format(h->pool, "exit status %d", WEXITSTATUS(status));

    if (m->tenant->kind == TENANT_WORKLOAD && exit_code_of(status) == WORKLOAD_EXIT_INVALID) {
        heat_invalidate(h, said ?: how);
        return;
    }
    if (m->tenant->is_server)
        how = text_format(h->pool, "the server ended %s (%s)",
                          h->phase == PHASE_SETUP ? "before the trial" : "in mid-trial", how);
    m->row->values[METRIC_EXIT_CODE] = exit_code_of(status);
    member_fail(h, m, STATUS_FAILED, said ? text_format(h->pool, "%s: %s", how, said) : how);
    if (m->tenant->background)
        heat_invalidate(h, text_format(h->pool, "%s died", m->tenant->name));
}

static void on_member_exit(struct heat *h, struct member *m, int status)
{
    m->pid = 0;
    m->exited_ns = h->now_ns;
    h->children.ended_background += m->tenant->background;
    if (h->phase == PHASE_AFTER) {
        /* A built-in that runs until it is stopped can say only now that its work went wrong. */
        if (m->tenant->kind == TENANT_WORKLOAD && WIFEXITED(status) && status != 0 &&
            heat_goes_on(h))
            fail_member(h, m, status);
        return;
    }
    if (!m->tenant->background)
        member_end(m, h->now_ns);
    status = shell_status(h, m, SPEAKER_TENANT, status);
    if (!m->tenant->background) {
        h->children.running_foreground--;
        m->row->values[METRIC_EXIT_CODE] = exit_code_of(status);
    }
    if (!member_accepts(m, status))
        fail_member(h, m, status);
}

/* A script that kills its own helper and ends has not crashed. */
static void on_orphan_exit(const struct heat *h, struct member *m, int status)
{
    bool was_killed =
        WIFSIGNALED(status) && !WCOREDUMP(status) &&
        (WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGINT ||
         WTERMSIG(status) == SIGHUP || WTERMSIG(status) == SIGPIPE);

    if (m->session && !m->pid && !member_accepts(m, status) &&
        (!was_killed || h->now_ns - m->exited_ns > PAUSE_NS))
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
static struct member *member_of(const struct heat *h, pid_t pid, pid_t session)
{
    const pid_t ids[] = {pid, session};

    FOR_EACH (id, ids, COUNT(ids)) {
        SCRATCH_POOL(pool);
        size_t at = name_index_find(&h->children.by_session, text_format(&pool, "%d", *id));
        if (at != NOT_FOUND && h->members[at].session == *id)
            return &h->members[at];
    }
    return NULL;
}

/* Who alone can have started a process with a session of its own; or NULL. */
static struct member *only_command(const struct heat *h)
{
    struct member *only = NULL;

    if (h->helper.group.path)
        return NULL;
    FOR_EACH (m, h->members, h->count) {
        if (m->tenant->kind == TENANT_COMMAND && only)
            return NULL;
        only = m->tenant->kind == TENANT_COMMAND ? m : only;
    }
    return only;
}

/* An earlier trial's last orphan, or a child that came with cgbench's exec. Only a server that is
 * kept has processes older than the trial. */
static bool is_from_before(const struct heat *h, pid_t pid)
{
    return !(h->server && h->server->is_adopted) &&
           process_started_before(pid, h->children.begun_boot_ns);
}

static bool reap_one(struct heat *h)
{
    siginfo_t info = {0};
    struct rusage usage;
    int status = 0;

    if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0)
        return false;
    pid_t pid = info.si_pid, session = getsid(pid); /* tells whose an orphan was */
    struct member *owner = member_of(h, pid, session);
    bool is_foreign = !owner && is_from_before(h, pid);
    if (wait4(pid, &status, 0, &usage) < 0)
        return false;
    if (pid == h->helper.pid) {
        h->helper.pid = 0;
        h->helper.status = shell_status(h, h->helper.member, SPEAKER_HELPER, status);
        return true;
    }
    if (pid == h->bench->guard) {
        h->bench->guard = 0;
        return true;
    }
    if (is_foreign)
        return true;
    struct member *user = owner ?: only_command(h);
    if (user) {
        add_usage(&user->usage, &usage);
        waits_assign(h, pid, user);
    }
    h->children.has_stray_usage =
        h->children.has_stray_usage || (!user && h->phase == PHASE_WINDOW);
    if (owner && owner->pid == pid)
        on_member_exit(h, owner, status);
    else if (owner)
        on_orphan_exit(h, owner, status);
    else /* A daemon has a session of its own. The group that is now empty tells whose it was. */
        FOR_EACH (m, h->members, h->count)
            on_orphan_exit(h, m, status);
    return true;
}

void reap_children(struct heat *h)
{
    for (int i = 0; i < MOST_REAPED; i++)
        if (!reap_one(h))
            return;
    raise(SIGCHLD); /* to come back for the rest */
}

/* Its command has ended. Fails it, or sets the time of its restart, once its group is empty. */
static void judge_background(struct heat *h, struct member *m)
{
    if (group_population(&m->group) > 0) {
        m->has_daemon = true;
        m->orphan_status = 0;
        return;
    }
    reap_children(h); /* the last to leave may have come after the others were reaped */
    /* A server that was found ready is meant to stay. */
    if (m->orphan_status || m->tenant->is_server || (m->has_daemon && m->tenant->ready)) {
        fail_member(h, m, m->orphan_status);
        return;
    }
    bool pauses = h->now_ns - m->spawned_ns < AT_ONCE_NS;
    m->restart_due_ns = pauses ? m->spawned_ns + PAUSE_NS : h->now_ns;
    m->row->events[EVENT_PAUSES] += pauses;
}

int64_t reap_restart_background(struct heat *h)
{
    int64_t next = INT64_MAX;
    struct error why;

    FOR_EACH (m, h->members, h->count) {
        if (!h->children.ended_background)
            break;
        if (h->phase == PHASE_AFTER || !heat_goes_on(h))
            return INT64_MAX;
        if (m->tenant->background && m->session && !m->pid && !m->restart_due_ns)
            judge_background(h, m);
        if (m->restart_due_ns > h->now_ns) {
            next = MIN(next, m->restart_due_ns);
        } else if (m->restart_due_ns) {
            m->restart_due_ns = 0;
            h->children.ended_background--;
            m->has_daemon = false;
            m->orphan_status = 0;
            m->row->events[EVENT_RESTARTS]++;
            if (!spawn_member(h, m, false, &why))
                heat_invalidate(h, why.message);
        }
    }
    return next;
}
