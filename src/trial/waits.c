/* wait_s for commands and borrowed processes: the sum over all their threads, of which some live
 * through the window and some end in it. A built-in reports its own. */
#include "internal.h"

#include <math.h>
#include <stdio.h>

static bool is_counted(const struct heat *h, const struct member *m)
{
    return h->bench->exits.fd >= 0 &&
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

void waits_assign(struct heat *h, pid_t id, const struct member *m)
{
    if (h->bench->exits.fd >= 0)
        add_id(h->pool, &h->waits.owners, id, (size_t)(m - h->members));
}

/* Gives the sum of the waits of those of its threads that live. */
static double read_living(struct heat *h, const struct member *m, struct name_index *seen)
{
    struct tasks living = {0};
    double sum = 0;

    if (m->tenant->background || m->tenant->kind == TENANT_PIDS || (m->pid && seen)) {
        struct strings ids = group_threads(h->pool, &m->group);

        FOR_EACH (id, ids.items, ids.count)
            tasks_add_living(h->pool, (pid_t)number_or_nan(*id), &living);
    } else if (m->pid) { /* at the gate */
        tasks_add_living(h->pool, m->pid, &living);
    }
    FOR_EACH (task, living.items, living.count) {
        waits_assign(h, task->id, m);
        sum += task->wait_s;
        if (seen)
            add_id(h->pool, seen, task->id, 0);
    }
    return sum;
}

void waits_begin(struct heat *h)
{
    SCRATCH_POOL(earlier);

    if (h->bench->exits.fd < 0)
        return;
    exits_read(&earlier, &h->bench->exits, &(struct tasks){0});
    FOR_EACH (m, h->members, h->count)
        m->wait_s = is_counted(h, m) ? -read_living(h, m, NULL) : 0;
}

void waits_listen(struct heat *h)
{
    if (h->bench->exits.fd >= 0 && !exits_read(h->pool, &h->bench->exits, &h->waits.ended))
        h->waits.are_lost = true;
}

void waits_end(struct heat *h)
{
    FOR_EACH (m, h->members, h->count)
        m->wait_s += is_counted(h, m) ? read_living(h, m, &h->waits.living) : 0;
    waits_listen(h);
}

void waits_finish(struct heat *h)
{
    struct name_index descendants = {0};

    /* Backwards, since a parent ends after its child, or else leaves it to us. */
    for (size_t i = h->waits.ended.count; i-- > 0;) {
        const struct task *task = &h->waits.ended.items[i];
        size_t owner = find_id(&h->waits.owners, task->process);

        owner = owner != NOT_FOUND ? owner : find_id(&h->waits.owners, task->parent);
        owner = owner != NOT_FOUND ? owner : find_id(&descendants, task->parent);
        add_id(h->pool, &descendants, task->process, owner);
        if (owner != NOT_FOUND && find_id(&h->waits.living, task->id) == NOT_FOUND)
            h->members[owner].wait_s += task->wait_s;
    }
    FOR_EACH (m, h->members, h->count) {
        if (!is_counted(h, m) || !m->has_times)
            continue;
        if (h->waits.are_lost || h->children.has_stray_usage)
            row_note(h->pool, m->row, "no wait_s: %s",
                     h->waits.are_lost ? "too many threads ended at once"
                                       : "a daemon ended that could be any command's");
        else
            m->row->values[METRIC_WAIT_S] = number_round(fmax(m->wait_s, 0), 6);
    }
}
