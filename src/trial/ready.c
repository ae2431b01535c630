/* `prepare` and `conclude`, and the wait until all that runs before the gate is up. */
#include "internal.h"

#include <math.h>
#include <signal.h>
#include <sys/param.h>

#define READY_PATIENCE_NS (60 * SECOND)
#define IDLE_PATIENCE_NS (5 * SECOND) /* for a server that is not even starting up */
#define IDLE_CPUS 0.005
#define LOAD_PATIENCE_NS (2 * SECOND)
#define LOAD_STEP_NS (20 * MS) /* several ticks: a running task's use is counted once per tick */

enum { CALM_LOOKS = 3 };

static int64_t deadline_after(const struct heat *h, int64_t fallback_ns)
{
    int64_t span = h->request->timeout_ns ? h->request->timeout_ns : fallback_ns;
    return span ? clock_now_ns() + span : INT64_MAX;
}

/* Afterwards h->helper.pid is not 0 if it is still running. */
static bool run_helper(struct heat *h, struct member *m, const char *line, int64_t deadline_ns,
                       struct error *err)
{
    if (!spawn_helper(h, m, line, err))
        return false;
    while (h->helper.pid && heat_goes_on(h) && h->now_ns < deadline_ns)
        watch_step(h, deadline_ns);
    return true;
}

bool ready_prepare(struct heat *h, struct member *m, struct error *err)
{
    const char *line = m->tenant->prepare;

    if (!shell_watch(h, m, SPEAKER_HELPER, &line, err) ||
        !run_helper(h, m, line, deadline_after(h, 0), err))
        return false;
    if (heat_goes_on(h) && h->helper.pid) {
        member_fail(h, m, STATUS_TIMEOUT, "prepare timed out");
    } else if (heat_goes_on(h) && h->helper.status) {
        m->row->values[METRIC_EXIT_CODE] = exit_code_of(h->helper.status);
        member_fail(h, m, STATUS_FAILED,
                    text_format(h->pool, "prepare failed: %s",
                                shell_complaint(h, m, SPEAKER_HELPER, h->helper.status)
                                    ?: "it printed nothing"));
    }
    return true;
}

/* It runs after a Ctrl-C too. Another one ends it. */
bool ready_conclude(struct heat *h, struct member *m, struct error *err)
{
    int64_t deadline_ns = deadline_after(h, 0);
    size_t stops = h->loop.stops;
    const char *line = m->tenant->conclude;

    if (!shell_watch(h, m, SPEAKER_HELPER, &line, err) || !spawn_helper(h, m, line, err))
        return false;
    while (h->helper.pid && h->loop.stops == stops && h->now_ns < deadline_ns)
        watch_step(h, deadline_ns);
    if (h->helper.pid && h->loop.stops == stops)
        heat_invalidate(h, "conclude timed out");
    else if (!h->helper.pid && h->helper.status)
        heat_invalidate(h, text_format(h->pool, "conclude failed: %s",
                                       shell_complaint(h, m, SPEAKER_HELPER, h->helper.status)
                                           ?: "it printed nothing"));
    return true;
}

/* How long a server is waited for: --timeout; or else while it is busy, up to a minute. */
struct patience {
    const struct member *server; /* or NULL */
    int64_t deadline_ns, look_ns;
    double usage_s;
};

static struct patience patience_for(const struct heat *h, const struct member *server)
{
    return (struct patience){h->request->timeout_ns ? NULL : server,
                             deadline_after(h, READY_PATIENCE_NS),
                             clock_now_ns() + IDLE_PATIENCE_NS, 0};
}

static bool is_out_of(const struct heat *h, struct patience *p)
{
    struct counters now;

    if (h->now_ns >= p->deadline_ns || h->now_ns < p->look_ns)
        return h->now_ns >= p->deadline_ns;
    p->look_ns = h->now_ns + IDLE_PATIENCE_NS;
    if (!p->server)
        return false;
    meter_read(&p->server->meter, 1U << COUNTER_USAGE_S, &now);
    double used_s = now.values[COUNTER_USAGE_S] - p->usage_s;
    p->usage_s += used_s;
    return used_s < IDLE_CPUS * IDLE_PATIENCE_NS / SECOND;
}

static bool await_ready(struct heat *h, struct member *m, struct error *err)
{
    struct patience patience = patience_for(h, m->tenant->is_server ? m : NULL);

    for (int64_t gap = 2 * MS; heat_goes_on(h); gap = gap < 100 * MS ? 2 * gap : gap) {
        if (!run_helper(h, m, m->tenant->ready, patience.deadline_ns, err))
            return false;
        if (!h->helper.pid && h->helper.status == 0)
            break;
        if (heat_goes_on(h) && is_out_of(h, &patience))
            member_fail(h, m, STATUS_TIMEOUT,
                        text_format(h->pool, "never ready: %s (the probe: %s)",
                                    log_last_line(h, m, SPEAKER_TENANT) ?: "it printed nothing",
                                    log_last_line(h, m, SPEAKER_HELPER) ?: "no output"));
        watch_until(h, h->now_ns + gap);
    }
    return true;
}

/* How a background command is getting up to speed. */
struct ramp {
    const struct member *member;
    double usage_s, best_cpus;
    int calm_looks;
};

/* At full load it is throttled, fills its CPUs, or has stopped speeding up. */
static bool has_levelled_off(struct ramp *ramp, double elapsed_s)
{
    struct counters now;

    meter_read(&ramp->member->meter, ALL_COUNTERS, &now);
    double cpus = (now.values[COUNTER_USAGE_S] - ramp->usage_s) / elapsed_s;
    bool is_calm = cpus > 0.02 && cpus < 1.2 * ramp->best_cpus;

    ramp->calm_looks = is_calm ? ramp->calm_looks + 1 : 0;
    ramp->usage_s = now.values[COUNTER_USAGE_S];
    ramp->best_cpus = fmax(ramp->best_cpus, cpus);
    return now.values[COUNTER_THROTTLED_PERIODS] > 0 ||
           cpus > 0.9 * ramp->member->planned->cpu_count || ramp->calm_looks >= CALM_LOOKS;
}

/* A command gives no sign that it is at full load, and a counter raises no event, so we look. */
static void await_load(struct heat *h, const struct member *probed)
{
    struct ramp *ramps = NULL;
    size_t count = 0;
    int64_t before = clock_now_ns(), deadline = before + LOAD_PATIENCE_NS;

    FOR_EACH (m, h->members, h->count)
        if (m->tenant->background && m->tenant->kind == TENANT_COMMAND && !m->tenant->ready &&
            m != probed && !m->is_adopted && (m->tenant->demand != 0 || m->tenant->is_support))
            *PUSH(h->pool, ramps, count) = (struct ramp){.member = m};
    for (; count > 0 && heat_goes_on(h) && before <= deadline; before = h->now_ns) {
        watch_until(h, before + LOAD_STEP_NS);
        for (size_t i = count; i-- > 0;)
            if (has_levelled_off(&ramps[i], (double)(h->now_ns - before) / SECOND))
                ramps[i] = ramps[--count];
    }
}

static const char *why_unanswered(struct heat *h, struct member *client, struct member *server)
{
    const char *refusal = log_last_line(h, client, SPEAKER_TENANT),
               *url = client->tenant->config->operand,
               *said = (server ? log_last_line(h, server, SPEAKER_TENANT) : NULL)
                           ?: "it printed nothing";

    if (refusal)
        return text_format(h->pool,
                           "the server never answered well at %s: %s (%s); check the URL, "
                           "or wait longer with --timeout",
                           url, refusal, said);
    return text_format(h->pool,
                       "the server never listened at %s (%s); check the port, or wait "
                       "longer with --timeout",
                       url, said);
}

static void await_acks_above(struct heat *h, size_t left, struct patience patience,
                             struct member *client)
{
    while (h->gates.acks_due > left && heat_goes_on(h)) {
        watch_step(h, MIN(patience.deadline_ns, patience.look_ns));
        if (h->gates.acks_due > left && heat_goes_on(h) && is_out_of(h, &patience))
            member_fail(h, h->server ?: client, STATUS_TIMEOUT,
                        why_unanswered(h, client, h->server));
    }
}

/* Lets the clients go, and waits until their server has answered and they are warm. */
static bool await_clients(struct heat *h, struct member *client, struct error *err)
{
    size_t clients = 0;
    int64_t warmup_ns = 0;

    FOR_EACH (m, h->members, h->count) {
        if (member_is_client(m) && m->pid && kill(m->pid, SIGUSR1) == 0) {
            clients++;
            warmup_ns = MAX(warmup_ns, m->tenant->config->warmup_ns);
        }
    }
    h->gates.acks_due = (CLIENT_STEPS - 1) * clients;
    await_acks_above(h, clients, patience_for(h, h->server), client);
    warm_note_start(h);
    if (heat_warms(h) && member_is_client(h->load_member) && !warm_by_client(h, err))
        return false;
    await_acks_above(
        h, 0, (struct patience){NULL, h->now_ns + warmup_ns + READY_PATIENCE_NS, INT64_MAX, 0},
        client);
    return true;
}

bool ready_await(struct heat *h, struct error *err)
{
    struct member *client = NULL;

    FOR_EACH (m, h->members, h->count) {
        if (m->tenant->ready && !m->is_adopted && !await_ready(h, m, err))
            return false;
        client = member_is_client(m) ? m : client;
    }
    await_load(h, client ? h->server : NULL);
    if (!heat_goes_on(h))
        return true;
    if (!client)
        warm_note_start(h);
    else if (!await_clients(h, client, err))
        return false;
    return !heat_warms(h) || member_is_client(h->load_member) || warm_by_command(h, err);
}
