/* Groups and processes, up to the gate. */
#include "internal.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

static void describe_groups(struct heat *h)
{
    static const enum group_kind kinds[] = {[TENANT_PARENT] = GROUP_PARENT,
                                            [TENANT_WORKLOAD] = GROUP_LEAF,
                                            [TENANT_COMMAND] = GROUP_LEAF,
                                            [TENANT_PIDS] = GROUP_BORROWING};

    if (h->trials->planned->exclusive)
        h->exclusive =
            group_describe_exclusive(h->pool, &h->bench->nest, h->trials->planned->exclusive);
    FOR_EACH (m, h->members, h->count) {
        const struct cpu_group *parent = m->planned->limits.partition ? &h->exclusive : NULL;
        if (m->tenant->parent != NOT_FOUND)
            parent = &m->trial->members[m->tenant->parent].group;
        m->group = group_describe(h->pool, &h->bench->nest, parent,
                                  text_join(h->pool, m->trial->prefix, "-", m->tenant->name),
                                  kinds[m->tenant->kind], &m->planned->limits);
        m->group.freezes = h->request->turns_ns != NULL;
    }
}

static bool create_groups(struct heat *h, struct error *err)
{
    if (h->exclusive.path &&
        !(group_create(&h->exclusive, err) && group_check(&h->exclusive, NULL, err)))
        return error_prefix(err, "cannot make a partition of CPUs %s",
                            h->trials->planned->exclusive);
    FOR_EACH (m, h->members, h->count)
        if (!m->is_adopted && !group_create(&m->group, err))
            return error_prefix(err, "cannot set up tenant \"%s\"", m->tenant->name);
    return true;
}

static bool open_channels(struct heat *h, struct member *m, struct error *err)
{
    if (!log_open(h, m, err))
        return false;
    for (size_t speaker = 0; speaker < SPEAKERS; speaker++)
        if (!watch_add(h, m->outlets[speaker].ends[READ_END],
                       WATCHED_OUTLETS + (size_t)(m - h->members) * SPEAKERS + speaker, err))
            return false;
    if (m->tenant->words.count == 0)
        return true;

    m->metrics_name = text_format(h->pool, "metrics-%zu", (size_t)(m - h->members));
    /* A kept server writes to it when it is stopped, between two trials. */
    return scratch_make_file(h->bench, m->metrics_name, m == h->server ? O_TRUNC : 0, err) &&
           (m != h->load_member || !heat_warms(h) ||
            scratch_make_file(h->bench, PROGRESS_FILE, O_TRUNC, err));
}

static void await_acks(struct heat *h)
{
    while (h->gates.acks_due > 0 && heat_goes_on(h))
        watch_step(h, INT64_MAX);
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
static bool spawn_all(struct heat *h, struct error *err)
{
    int lot[2] = {-1, -1};
    size_t parked = 0;
    bool ok = true;

    if (h->count > BATCH)
        socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, lot);
    for (struct member *m = h->members; ok && m < h->members + h->count; m++) {
        if (m == h->members + parked + BATCH && move_outlets(lot[WRITE_END], m - BATCH, true))
            parked += BATCH;
        ok = (m->speakers || open_channels(h, m, err)) &&
             (!m->tenant->words.count || m->is_adopted || spawn_member(h, m, true, err));
        h->children.running_foreground += m->pid && !m->tenant->background;
    }
    for (size_t i = 0; i < parked; i += BATCH)
        if (!move_outlets(lot[READ_END], h->members + i, false) && ok)
            ok = error_host(err,
                            "cannot keep a pipe open for each of %zu tenants; raise `ulimit -Hn`",
                            h->count);
    fd_close(&lot[READ_END]);
    fd_close(&lot[WRITE_END]);
    return ok;
}

static bool spawn_at_gates(struct heat *h, struct error *err)
{
    if (pipe2(h->gates.acks, O_CLOEXEC) != 0 || pipe2(h->gates.foreground, O_CLOEXEC) != 0 ||
        pipe2(h->gates.background, O_CLOEXEC) != 0)
        return error_system(err, "cannot make the gate");
    return watch_add(h, h->gates.acks[READ_END], WATCHED_ACKS, err) && spawn_all(h, err);
}

/* After the forks, so that none has to copy these descriptors. */
static bool check_groups(struct heat *h, struct error *err)
{
    FOR_EACH (m, h->members, h->count) {
        if (!group_check(&m->group, m->kept, err))
            return error_prefix(err, "cannot set up tenant \"%s\"", m->tenant->name);
        if (!meter_open(h->pool, &group_probe,
                        (struct probe_target){.name = m->tenant->name,
                                              .dirs = group_dirs(h->pool, &m->group)},
                        &m->meter))
            return error_system(err, "cannot read the CPU use of tenant \"%s\"", m->tenant->name);
    }
    return true;
}

static bool borrow_processes(struct heat *h, struct error *err)
{
    FOR_EACH (m, h->members, h->count)
        if (m->tenant->pid_count &&
            !group_borrow(&m->group, m->tenant->pids, m->tenant->pid_count, err))
            return false;
    return true;
}

/* Nothing of the user's has run yet, so a child's failure is ours. */
static bool await_gates(struct heat *h, struct error *err)
{
    await_acks(h);
    FOR_EACH (m, h->members, h->count)
        if (m->row->values[METRIC_EXIT_CODE] == EXIT_CANNOT_RUN)
            return error_host(err, "cannot start tenant \"%s\": %s", m->tenant->name,
                              log_last_line(h, m, SPEAKER_TENANT) ?: "it ended early");
    return true;
}

static bool start_background(struct heat *h, struct error *err)
{
    FOR_EACH (m, h->members, h->count)
        h->gates.acks_due +=
            m->tenant->background && m->tenant->kind == TENANT_WORKLOAD && !member_is_client(m);
    fd_close(&h->gates.background[WRITE_END]);
    await_acks(h);
    return ready_await(h, err);
}

bool start_tenants(struct heat *h, struct error *err)
{
    int lost = hotplug_lost_cpu(&h->bench->hotplug, &h->bench->request.topology->arena);

    describe_groups(h); /* before anything can fail, since every end removes them */
    /* Even if it is back: on v1 it stays out of every cpuset that had it. */
    if (lost >= 0) {
        error_host(err, "CPU %d went offline during the run", lost);
        return error_hint(err, "the trials so far are saved: bring it back, then add --resume");
    }
    if (!knobs_set(&h->trials->planned->source->knobs, err))
        return false;
    h->loop.epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (!watch_add(h, h->bench->signal_fd, WATCHED_SIGNALS, err) ||
        !watch_add(h, h->bench->timer_fd, WATCHED_TIMER, err) || !scout_open(h, err) ||
        !kept_adopt(h, err))
        return false;
    FOR_EACH (m, h->members, h->count) {
        if (m->tenant->prepare && !(open_channels(h, m, err) && ready_prepare(h, m, err)))
            return false;
        if (!heat_goes_on(h))
            return true;
    }
    return create_groups(h, err) && spawn_at_gates(h, err) && check_groups(h, err) &&
           borrow_processes(h, err) && turns_open(h, err) && await_gates(h, err) &&
           (!heat_goes_on(h) || start_background(h, err));
}
