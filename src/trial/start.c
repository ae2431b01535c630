/* Everything before the gate, in its order. */
#include "internal.h"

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
        if (!group_create(&m->group, err))
            return error_prefix(err, "cannot set up tenant \"%s\"", m->tenant->name);
    return true;
}

static bool open_channels(struct trial *t, struct member *m, struct error *err)
{
    const struct account *account = &t->bench->request.account;
    if (!log_open(t, m, err))
        return false;
    if (m->tenant->words.count == 0)
        return true;

    m->metrics_name = text_format(t->pool, "metrics-%zu", (size_t)(m - t->members));
    SCOPED_FD fd = openat(t->bench->scratch_fd, m->metrics_name,
                          O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    return (fd >= 0 && (!account->differs || fchown(fd, account->uid, account->gid) == 0)) ||
           error_system(err, "cannot create a file in %s", t->bench->scratch);
}

static void await_acks(struct trial *t)
{
    while (t->acks_due > 0 && trial_goes_on(t))
        watch_step(t, INT64_MAX);
}

static bool spawn_at_gates(struct trial *t, struct error *err)
{
    if (pipe2(t->acks, O_CLOEXEC) != 0 || pipe2(t->foreground_gate, O_CLOEXEC) != 0 ||
        pipe2(t->background_gate, O_CLOEXEC) != 0)
        return error_system(err, "cannot make the gate");
    FOR_EACH (m, t->members, t->count) {
        if (m->tenant->words.count && !spawn_member(t, m, true, err))
            return false;
        t->running_foreground += m->pid && !m->tenant->background;
    }
    return true;
}

/* After the forks, so that none has to copy these descriptors. */
static bool check_groups(struct trial *t, struct error *err)
{
    FOR_EACH (m, t->members, t->count) {
        if (!group_check(&m->group, m->kept, err))
            return error_prefix(err, "cannot set up tenant \"%s\"", m->tenant->name);
        group_open_meter(&m->group, &m->meter);
        if (m->meter.fds[0] < 0)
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
        t->acks_due += m->tenant->background && m->tenant->kind == TENANT_WORKLOAD;
    fd_close(&t->background_gate[WRITE_END]);
    await_acks(t);
    return ready_await(t, err);
}

bool start_tenants(struct trial *t, struct error *err)
{
    int lost = hotplug_lost_cpu(&t->bench->hotplug, &t->bench->request.topology->arena);

    /* Even if it is back: on v1 it stays out of every cpuset that had it. */
    if (lost >= 0) {
        error_host(err, "CPU %d went offline during the run", lost);
        return error_hint(err, "the trials so far are saved: bring it back, then add --resume");
    }
    describe_groups(t);
    FOR_EACH (m, t->members, t->count) {
        if (!open_channels(t, m, err) || (m->tenant->prepare && !ready_prepare(t, m, err)))
            return false;
        if (!trial_goes_on(t))
            return true;
    }
    return create_groups(t, err) && spawn_at_gates(t, err) && check_groups(t, err) &&
           borrow_processes(t, err) && await_gates(t, err) && start_background(t, err);
}
