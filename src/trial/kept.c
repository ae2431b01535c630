/* The server that lives on between the trials of a search. Its group stays, and gets new settings.
 */
#include "internal.h"

#include <signal.h>
#include <string.h>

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

bool kept_adopt(struct heat *h, struct error *err)
{
    struct kept_server *kept = &h->bench->server;
    struct member *m = h->server;

    if (!m || !kept->search || kept->search != h->request->search.keeps_server)
        return kept_stop(h->bench, err);
    kept->search = NULL;
    pool_free(&kept->pool);
    m->is_adopted = true;
    m->pid = kept->pid;
    m->session = kept->session;
    m->has_daemon = !m->pid;
    m->speakers = 1;
    memcpy(m->outlets[SPEAKER_TENANT].ends, kept->output, sizeof(kept->output));
    h->children.ended_background += !m->pid;
    name_index_add(h->pool, &h->children.by_session, text_format(h->pool, "%d", m->session),
                   (size_t)(m - h->members));
    return watch_add(h, kept->output[READ_END],
                     WATCHED_OUTLETS + (size_t)(m - h->members) * SPEAKERS, err) &&
           group_update(&m->group, err);
}

/* Before the others are stopped. */
void kept_choose(struct heat *h)
{
    if (h->server && h->request->search.keeps_server && heat_goes_on(h) && !h->bench->stop_signal &&
        !h->bench->pause_asked)
        h->server->stays = true;
}

/* After they have been. What the server has still to do must not fall into the next trial. */
void kept_save(struct heat *h)
{
    struct kept_server *kept = &h->bench->server;
    struct member *m = h->server;
    int64_t deadline_ns = clock_now_ns() + SERVER_GRACE_NS;
    struct counters before, after;

    do {
        meter_read(&m->meter, 1U << COUNTER_USAGE_S, &before);
        watch_until(h, clock_now_ns() + CALM_STEP_NS);
        meter_read(&m->meter, 1U << COUNTER_USAGE_S, &after);
    } while (after.values[COUNTER_USAGE_S] - before.values[COUNTER_USAGE_S] >
                 CALM_CPUS * CALM_STEP_NS / SECOND &&
             h->now_ns < deadline_ns && heat_goes_on(h));
    if (!m->pid && group_population(&m->group) == 0) /* it died meanwhile */
        return;
    *kept = (struct kept_server){
        .search = h->request->search.keeps_server, .pid = m->pid, .session = m->session};
    kept->group = group_describe(&kept->pool, &h->bench->nest, NULL, m->tenant->name, GROUP_LEAF,
                                 &m->planned->limits);
    log_drain(h, m, SPEAKER_TENANT);
    memcpy(kept->output, m->outlets[SPEAKER_TENANT].ends, sizeof(kept->output));
    m->outlets[SPEAKER_TENANT].ends[READ_END] = m->outlets[SPEAKER_TENANT].ends[WRITE_END] = -1;
    m->pid = 0;
    m->is_removed = true; /* as far as this trial goes */
}
