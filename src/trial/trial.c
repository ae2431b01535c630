#include "internal.h"

enum { MOST_KEEPING = 32 }; /* at up to ten descriptors each */

static void set_up_members(struct trial *t, struct trial_result *result)
{
    t->members = NEW(t->pool, struct member, t->count);
    t->load = NEW(t->pool, struct cpu_times, 2 * t->bench->load.count);
    *result = (struct trial_result){.record.rows = NEW(t->pool, struct row, t->count),
                                    .logs = NEW(t->pool, struct trial_log, t->count)};
    for (size_t i = 0; i < t->count; i++) {
        const struct planned_tenant *planned = &t->request->planned->tenants[i];
        t->members[i] = (struct member){
            .planned = planned,
            .tenant = planned->tenant,
            .row = &result->record.rows[i],
            .log = &result->logs[i],
            .kept = t->count <= MOST_KEEPING ? NEW(t->pool, struct kept_files, 1) : NULL,
            .outlets = {{.ends = {-1, -1}}, {.ends = {-1, -1}}}};
        row_clear(t->members[i].row);
    }
}

static void check_afterwards(struct trial *t)
{
    watch_check_cpus(t);
    FOR_EACH (m, t->members, t->count) {
        if (t->spoiled)
            return;
        watch_check_member(t, m);
        bool has_ended = m->session && !m->pid && !m->tenant->background;
        /* A group that can be removed was empty, and that is cheaper to learn than its list. */
        m->is_removed = has_ended && group_remove(&m->group);
        size_t left = has_ended && !m->is_removed ? group_population(&m->group) : 0;
        m->row->events[EVENT_LEFT_RUNNING] = (double)left;
        if (left)
            row_note(t->pool, m->row, "left %zu process%s running, which cgbench killed", left,
                     left > 1 ? "es" : "");
    }
}

static bool attempt(struct trial *t, struct trial_result *result, struct error *err)
{
    set_up_members(t, result);
    bool started = start_tenants(t, err);

    if (started && trial_goes_on(t))
        window_measure(t);
    t->phase = PHASE_AFTER;
    result->finished = started && !t->suspended && !t->bench->stop_signal;
    if (result->finished) {
        check_afterwards(t);
        if (!t->spoiled)
            stop_politely(t);
    }
    /* Leftover groups would skew the next trial, but the first failure matters more. */
    struct error later;
    bool removed = stop_everything(t, started ? err : &later);
    rows_finish(t, &result->record);
    return started && removed;
}

bool trial_run(struct pool *pool, struct bench *bench, const struct trial_request *request,
               struct trial_result *result, struct error *err)
{
    for (;;) {
        int64_t now = clock_now_ns();
        struct trial trial = {.pool = pool,
                              .bench = bench,
                              .request = request,
                              .count = request->planned->count,
                              .foreground_gate = {-1, -1},
                              .background_gate = {-1, -1},
                              .acks = {-1, -1},
                              .now_ns = now,
                              .restart_due_ns = INT64_MAX,
                              .tick_due_ns = now + SECOND};
        if (!attempt(&trial, result, err))
            return false;
        if (trial.pause_asked) /* Ctrl-Z takes effect now that no hog is left running */
            raise(SIGSTOP);
        if (result->finished || bench->stop_signal)
            return true;
    }
}
