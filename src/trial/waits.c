/* wait_s for commands and borrowed processes: the sum over all their threads, of which some live
 * through the window and some end in it. A built-in reports its own. */
#include "internal.h"

#include <math.h>

static bool is_counted(const struct trial *t, const struct member *m)
{
    return t->bench->exits.fd >= 0 &&
           (m->tenant->kind == TENANT_COMMAND || m->tenant->kind == TENANT_PIDS);
}

static size_t find_id(const struct name_index *index, pid_t id)
{
    char key[16];

    snprintf(key, sizeof(key), "%d", id);
    return name_index_find(index, key);
}

static void add_id(struct pool *pool, struct name_index *index, pid_t id, size_t position)
{
    name_index_add(pool, index, text_format(pool, "%d", id), position);
}

void waits_assign(struct trial *t, pid_t id, const struct member *m)
{
    if (t->bench->exits.fd >= 0)
        add_id(t->pool, &t->waits.owners, id, (size_t)(m - t->members));
}

/* Gives the sum of the waits of those of its threads that live. */
static double read_living(struct trial *t, const struct member *m, struct name_index *seen)
{
    struct tasks living = {0};
    double sum = 0;

    if (m->tenant->background || m->tenant->kind == TENANT_PIDS || (m->pid && seen)) {
        struct strings ids = group_threads(t->pool, &m->group);

        FOR_EACH (id, ids.items, ids.count)
            tasks_add_living(t->pool, (pid_t)number_or_nan(*id), &living);
    } else if (m->pid) { /* at the gate */
        tasks_add_living(t->pool, m->pid, &living);
    }
    FOR_EACH (task, living.items, living.count) {
        waits_assign(t, task->id, m);
        sum += task->wait_s;
        if (seen)
            add_id(t->pool, seen, task->id, 0);
    }
    return sum;
}

void waits_begin(struct trial *t)
{
    SCRATCH_POOL(earlier);

    if (t->bench->exits.fd < 0)
        return;
    exits_read(&earlier, &t->bench->exits, &(struct tasks){0});
    FOR_EACH (m, t->members, t->count)
        m->wait_s = is_counted(t, m) ? -read_living(t, m, NULL) : 0;
}

void waits_listen(struct trial *t)
{
    if (t->bench->exits.fd >= 0 && !exits_read(t->pool, &t->bench->exits, &t->waits.ended))
        t->waits.are_lost = true;
}

void waits_end(struct trial *t)
{
    FOR_EACH (m, t->members, t->count)
        m->wait_s += is_counted(t, m) ? read_living(t, m, &t->waits.living) : 0;
    waits_listen(t);
}

void waits_finish(struct trial *t)
{
    struct name_index descendants = {0};

    /* Backwards, since a parent ends after its child, or else leaves it to us. */
    for (size_t i = t->waits.ended.count; i-- > 0;) {
        const struct task *task = &t->waits.ended.items[i];
        size_t owner = find_id(&t->waits.owners, task->process);

        owner = owner != NOT_FOUND ? owner : find_id(&t->waits.owners, task->parent);
        owner = owner != NOT_FOUND ? owner : find_id(&descendants, task->parent);
        add_id(t->pool, &descendants, task->process, owner);
        if (owner != NOT_FOUND && find_id(&t->waits.living, task->id) == NOT_FOUND)
            t->members[owner].wait_s += task->wait_s;
    }
    FOR_EACH (m, t->members, t->count) {
        if (!is_counted(t, m) || !m->has_times)
            continue;
        if (t->waits.are_lost || t->has_stray_usage)
            row_note(t->pool, m->row, "no wait_s: %s",
                     t->waits.are_lost ? "too many threads ended at once"
                                       : "a daemon ended that could be any command's");
        else
            m->row->values[METRIC_WAIT_S] = number_round(fmax(m->wait_s, 0), 6);
    }
}
