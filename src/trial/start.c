/* Groups and processes, up to the gate. */
#include "internal.h"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

static void describe_groups(struct trial *t)
{
    static const enum group_kind kinds[] = {[TENANT_PARENT] = GROUP_PARENT,
                                            [TENANT_WORKLOAD] = GROUP_LEAF,
                                            [TENANT_COMMAND] = GROUP_LEAF,
                                            [TENANT_PIDS] = GROUP_BORROWING};

    if (t->request->planned->exclusive)
        t->exclusive =
            group_describe_exclusive(t->pool, &t->bench->nest, t->request->planned->exclusive);
    FOR_EACH (m, t->members, t->count) {
        const struct cpu_group *parent = m->planned->limits.partition ? &t->exclusive : NULL;
        if (m->tenant->parent != NOT_FOUND)
            parent = &t->members[m->tenant->parent].group;
        m->group = group_describe(t->pool, &t->bench->nest, parent, m->tenant->name,
                                  kinds[m->tenant->kind], &m->planned->limits);
    }
}

static bool create_groups(struct trial *t, struct error *err)
{
    if (t->exclusive.path &&
        !(group_create(&t->exclusive, err) && group_check(&t->exclusive, NULL, err)))
        return error_prefix(err, "cannot make a partition of CPUs %s",
                            t->request->planned->exclusive);
    FOR_EACH (m, t->members, t->count)
        if (!m->is_adopted && !group_create(&m->group, err))
            return error_prefix(err, "cannot set up tenant \"%s\"", m->tenant->name);
    return true;
}

static bool open_channels(struct trial *t, struct member *m, struct error *err)
{
    if (!log_open(t, m, err))
        return false;
    for (size_t speaker = 0; speaker < SPEAKERS; speaker++)
        if (!watch_add(t, m->outlets[speaker].ends[READ_END],
                       WATCHED_OUTLETS + (size_t)(m - t->members) * SPEAKERS + speaker, err))
            return false;
    if (m->tenant->words.count == 0)
        return true;

    m->metrics_name = text_format(t->pool, "metrics-%zu", (size_t)(m - t->members));
    /* A kept server writes to it when it is stopped, between two trials. */
    return scratch_make_file(t->bench, m->metrics_name, m == t->server ? O_TRUNC : 0, err) &&
           (m != t->load_member || !trial_warms(t) ||
            scratch_make_file(t->bench, PROGRESS_FILE, O_TRUNC, err));
}

static void await_acks(struct trial *t)
{
    while (t->acks_due > 0 && trial_goes_on(t))
        watch_step(t, INT64_MAX);
}

enum { BATCH = MOST_PARKED / (2 * SPEAKERS) };

/* Parks or fetches the pipes of a batch of tenants. They stay watched. */
static bool move_outlets(int socket, struct member *batch, bool parks)
{
    int fds[MOST_PARKED], *places[MOST_PARKED];
    size_t count = 0;

    FOR_EACH (m, batch, BATCH) {
        FOR_EACH (outlet, m->outlets, m->speakers) {
            FOR_EACH (end, outlet->ends, 2) {
                places[count] = end;
                fds[count++] = *end;
            }
        }
    }
    bool ok = (parks ? fd_park : fd_fetch)(socket, fds, count);
    for (size_t i = 0; ok && i < count; i++)
        *places[i] = fds[i];
    return ok;
}

/* A fork copies every descriptor that we hold, so with many tenants the time would go up with their
 * square. */
static bool spawn_all(struct trial *t, struct error *err)
{
    int lot[2] = {-1, -1};
    size_t parked = 0;
    bool ok = true;

    if (t->count > BATCH)
        socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, lot);
    for (struct member *m = t->members; ok && m < t->members + t->count; m++) {
        if (m == t->members + parked + BATCH && move_outlets(lot[WRITE_END], m - BATCH, true))
            parked += BATCH;
        ok = (m->speakers || open_channels(t, m, err)) &&
             (!m->tenant->words.count || m->is_adopted || spawn_member(t, m, true, err));
        t->running_foreground += m->pid && !m->tenant->background;
    }
    for (size_t i = 0; i < parked; i += BATCH)
        if (!move_outlets(lot[READ_END], t->members + i, false) && ok)
            ok = error_host(err,
                            "cannot keep a pipe open for each of %zu tenants; raise `ulimit -Hn`",
                            t->count);
    fd_close(&lot[READ_END]);
    fd_close(&lot[WRITE_END]);
    return ok;
}

static bool spawn_at_gates(struct trial *t, struct error *err)
{
    if (pipe2(t->acks, O_CLOEXEC) != 0 || pipe2(t->foreground_gate, O_CLOEXEC) != 0 ||
        pipe2(t->background_gate, O_CLOEXEC) != 0)
        return error_system(err, "cannot make the gate");
    return watch_add(t, t->acks[READ_END], WATCHED_ACKS, err) && spawn_all(t, err);
}

/* After the forks, so that none has to copy these descriptors. */
static bool check_groups(struct trial *t, struct error *err)
{
    FOR_EACH (m, t->members, t->count) {
        if (!group_check(&m->group, m->kept, err))
            return error_prefix(err, "cannot set up tenant \"%s\"", m->tenant->name);
        if (!meter_open(t->pool, &group_probe,
                        (struct probe_target){.name = m->tenant->name,
                                              .dirs = group_dirs(t->pool, &m->group)},
                        &m->meter))
            return error_system(err, "cannot read the CPU use of tenant \"%s\"", m->tenant->name);
    }
    return true;
}

static bool borrow_processes(struct trial *t, struct error *err)
{
    FOR_EACH (m, t->members, t->count)
        if (m->tenant->pid_count &&
            !group_borrow(&m->group, m->tenant->pids, m->tenant->pid_count, err))
            return false;
    return true;
}

/* Nothing of the user's has run yet, so a child's failure is ours. */
static bool await_gates(struct trial *t, struct error *err)
{
    await_acks(t);
    FOR_EACH (m, t->members, t->count)
        if (m->row->values[METRIC_EXIT_CODE] == EXIT_CANNOT_RUN)
            return error_host(err, "cannot start tenant \"%s\": %s", m->tenant->name,
                              log_last_line(t, m, SPEAKER_TENANT) ?: "it ended early");
    return true;
}

static bool start_background(struct trial *t, struct error *err)
{
    FOR_EACH (m, t->members, t->count)
        t->acks_due +=
            m->tenant->background && m->tenant->kind == TENANT_WORKLOAD && !member_is_client(m);
    fd_close(&t->background_gate[WRITE_END]);
    await_acks(t);
    return ready_await(t, err);
}

bool start_tenants(struct trial *t, struct error *err)
{
    int lost = hotplug_lost_cpu(&t->bench->hotplug, &t->bench->request.topology->arena);

    describe_groups(t); /* before anything can fail, since every end removes them */
    /* Even if it is back: on v1 it stays out of every cpuset that had it. */
    if (lost >= 0) {
        error_host(err, "CPU %d went offline during the run", lost);
        return error_hint(err, "the trials so far are saved: bring it back, then add --resume");
    }
    if (!knobs_set(&t->request->planned->source->knobs, err))
        return false;
    t->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (!watch_add(t, t->bench->signal_fd, WATCHED_SIGNALS, err) ||
        !watch_add(t, t->bench->timer_fd, WATCHED_TIMER, err) || !kept_adopt(t, err))
        return false;
    FOR_EACH (m, t->members, t->count) {
        if (m->tenant->prepare && !(open_channels(t, m, err) && ready_prepare(t, m, err)))
            return false;
        if (!trial_goes_on(t))
            return true;
    }
    return create_groups(t, err) && spawn_at_gates(t, err) && check_groups(t, err) &&
           borrow_processes(t, err) && await_gates(t, err) &&
           (!trial_goes_on(t) || start_background(t, err));
}
