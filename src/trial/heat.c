/* A heat from its first group to its rows. */
#include "internal.h"

#include <signal.h>

static void set_up_trial(struct heat *h, struct trial *trial, struct trial_result *result)
{
    *result = (struct trial_result){.record.rows = NEW(h->pool, struct row, trial->count),
                                    .logs = NEW(h->pool, struct trial_log, trial->count)};
    for (size_t i = 0; i < trial->count; i++) {
        const struct planned_tenant *planned = &trial->planned->tenants[i];
        struct member *m = &trial->members[i];

        *m = (struct member){.trial = trial,
                             .planned = planned,
                             .tenant = planned->tenant,
                             .row = &result->record.rows[i],
                             .log = &result->logs[i],
                             .kept = h->count <= MOST_KEEPING ? NEW(h->pool, struct kept_files, 1)
                                                              : NULL,
                             .outlets = {{.ends = {-1, -1}}, {.ends = {-1, -1}}}};
        row_clear(m->row);
        h->server = planned->tenant->is_server ? m : h->server;
        h->load_member = planned->tenant->is_load ? m : h->load_member;
    }
}

static void set_up(struct heat *h, struct trial_result *results)
{
    const struct heat_request *request = h->request;

    FOR_EACH (planned, request->cases, request->count)
        h->count += (*planned)->count;
    struct member *next = h->members = NEW(h->pool, struct member, h->count);

    h->trials = NEW(h->pool, struct trial, request->count);
    h->window.load = NEW(h->pool, struct counters, 2 * h->bench->load.count);
    for (size_t i = 0; i < request->count; i++) {
        h->trials[i] =
            (struct trial){request->cases[i], next, request->cases[i]->count,
                           request->count > 1 ? text_format(h->pool, "%zu", i + 1) : NULL};
        set_up_trial(h, &h->trials[i], &results[i]);
        next += h->trials[i].count;
    }
}

static void check_afterwards(struct heat *h)
{
    struct error why;

    heat_check_cpus(h);
    if (!knobs_check(&h->trials->planned->source->knobs, &why))
        heat_invalidate(h, text_format(h->pool, "a knob changed: %s", why.message));
    FOR_EACH (m, h->members, h->count) {
        if (!heat_goes_on(h))
            return;
        member_check(h, m);
        bool has_ended = m->session && !m->pid && !m->tenant->background;
        /* A group that can be removed was empty, and that is cheaper to learn than its list. */
        m->is_removed = has_ended && group_remove(&m->group);
        size_t left = has_ended && !m->is_removed ? group_population(&m->group) : 0;
        m->row->events[EVENT_LEFT_RUNNING] = (double)left;
        if (left)
            row_note(h->pool, m->row, "left %zu process%s running, which cgbench killed", left,
                     left > 1 ? "es" : "");
    }
}

static bool attempt(struct heat *h, struct trial_result *results, bool *finished, struct error *err)
{
    struct error later;

    set_up(h, results);
    profile_begin(h);
    bool ok = start_tenants(h, err);

    if (ok && heat_goes_on(h))
        window_measure(h);
    turns_close(h);
    h->phase = PHASE_AFTER;
    *finished = ok && h->outcome != HEAT_DROPPED;
    if (*finished) {
        check_afterwards(h);
        kept_choose(h);
        if (heat_goes_on(h))
            *finished = stop_politely(h);
        if (h->server && h->server->stays)
            kept_save(h);
    }
    if (!stop_everything(h, &later)) /* leftover groups would skew the next trial */
        ok = error_after(ok, err, &later);
    scout_close(h);
    rows_finish(h, results);
    return ok;
}

bool heat_run(struct pool *pool, struct bench *bench, const struct heat_request *request,
              struct trial_result *results, bool *finished, struct error *err)
{
    do {
        int64_t now = clock_now_ns();
        struct heat heat = {
            .pool = pool,
            .bench = bench,
            .request = request,
            .now_ns = now,
            .loop = {.epoll_fd = -1, .tick_due_ns = now + SECOND},
            .scout.post = {-1, -1},
            .gates = {{-1, -1}, {-1, -1}, {-1, -1}, 0},
            .children = {.begun_boot_ns = clock_boot_ns(), .restart_due_ns = INT64_MAX}};

        if (!attempt(&heat, results, finished, err))
            return false;
        if (bench->pause_asked) /* Ctrl-Z takes effect now that no hog is left running */
            raise(SIGSTOP);
        bench->pause_asked = false;
    } while (!*finished && !bench->stop_signal);
    return true;
}
