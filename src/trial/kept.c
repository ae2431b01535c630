/* The server that lives on between the trials of a search. Its group stays, and gets new settings.
 */
#include "internal.h"

#define CALM_STEP_NS (50 * MS)
#define CALM_CPUS 0.1

bool kept_stop(struct bench *bench, struct error *err)
{
    struct kept_server *kept = &bench->server;
    int64_t deadline_ns = clock_now_ns() + SERVER_GRACE_NS;

    if (!kept->search)
        return true;
    kept->search = NULL;
    group_terminate(&kept->group, kept->pid);
    while (group_population(&kept->group) > 0 && clock_now_ns() < deadline_ns)
        clock_sleep_until(clock_now_ns() + 5 * MS);
    if (kept->pid)
        kill(kept->pid, SIGKILL);
    bool ok = nest_empty(&bench->nest, err);
    if (ok && kept->pid)
        waitpid(kept->pid, NULL, 0);
    fd_close(&kept->output[READ_END]);
    fd_close(&kept->output[WRITE_END]);
    pool_free(&kept->pool);
    return ok;
}

bool kept_adopt(struct trial *t, struct error *err)
{
    struct kept_server *kept = &t->bench->server;
    struct member *m = t->server;

    if (!m || !kept->search || kept->search != t->request->search.keeps_server)
        return kept_stop(t->bench, err);
    kept->search = NULL;
    pool_free(&kept->pool);
    m->is_adopted = true;
    m->pid = kept->pid;
    m->session = kept->session;
    m->has_daemon = !m->pid;
    m->speakers = 1;
    memcpy(m->outlets[SPEAKER_TENANT].ends, kept->output, sizeof(kept->output));
    t->ended_background += !m->pid;
    name_index_add(t->pool, &t->by_session, text_format(t->pool, "%d", m->session),
                   (size_t)(m - t->members));
    return watch_add(t, kept->output[READ_END],
                     WATCHED_OUTLETS + (size_t)(m - t->members) * SPEAKERS, err) &&
           group_update(&m->group, err);
}

/* Before the others are stopped. */
void kept_choose(struct trial *t)
{
    if (t->server && t->request->search.keeps_server && trial_goes_on(t) &&
        !t->bench->stop_signal && !t->bench->pause_asked)
        t->server->stays = true;
}

/* After they have been. What the server has still to do must not fall into the next trial. */
void kept_save(struct trial *t)
{
    struct kept_server *kept = &t->bench->server;
    struct member *m = t->server;
    int64_t deadline_ns = clock_now_ns() + SERVER_GRACE_NS;
    struct counters before, after;

    do {
        meter_read(&m->meter, 1U << COUNTER_USAGE_S, &before);
        watch_until(t, clock_now_ns() + CALM_STEP_NS);
        meter_read(&m->meter, 1U << COUNTER_USAGE_S, &after);
    } while (after.values[COUNTER_USAGE_S] - before.values[COUNTER_USAGE_S] >
                 CALM_CPUS * CALM_STEP_NS / SECOND &&
             t->now_ns < deadline_ns && trial_goes_on(t));
    if (!m->pid && group_population(&m->group) == 0) /* it died meanwhile */
        return;
    *kept = (struct kept_server){
        .search = t->request->search.keeps_server, .pid = m->pid, .session = m->session};
    kept->group = group_describe(&kept->pool, &t->bench->nest, NULL, m->tenant->name, GROUP_LEAF,
                                 &m->planned->limits);
    log_drain(t, m, SPEAKER_TENANT);
    memcpy(kept->output, m->outlets[SPEAKER_TENANT].ends, sizeof(kept->output));
    m->outlets[SPEAKER_TENANT].ends[READ_END] = m->outlets[SPEAKER_TENANT].ends[WRITE_END] = -1;
    m->pid = 0;
    m->is_removed = true; /* as far as this trial goes */
}
