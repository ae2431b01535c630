/* Puts load on a server until it is warm. */
#include "internal.h"

#include "cgbench/warmth.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

#define STEP_NS (100 * MS)
#define LONGEST_S 90.0

struct warming {
    struct warmth_sample *samples;
    size_t count;
    int64_t begun_ns;
    double start_cpu_s;
};

void warm_note_start(struct heat *h)
{
    if (h->server && !h->server->is_adopted && heat_goes_on(h))
        h->server->row->events[EVENT_START_THREADS] =
            (double)group_threads(h->pool, &h->server->group).count;
}

static double server_cpu_s(const struct heat *h)
{
    struct counters now;

    meter_read(&h->server->meter, 1U << COUNTER_USAGE_S, &now);
    return now.values[COUNTER_USAGE_S];
}

static struct warming begin(const struct heat *h)
{
    return (struct warming){.begun_ns = clock_now_ns(), .start_cpu_s = server_cpu_s(h)};
}

/* Takes a sample, and tells whether the load is to go on. Without `progress` seconds stand in for
 * it. */
static bool goes_on(struct heat *h, struct warming *w, const struct client_progress *progress)
{
    double *events = h->server->row->events,
           time_s = (double)(clock_now_ns() - w->begun_ns) / SECOND;

    *PUSH(h->pool, w->samples, w->count) = (struct warmth_sample){
        time_s, server_cpu_s(h), progress ? (double)progress->answered : time_s,
        progress ? (double)progress->open : 0};
    double since_s = warmth_since(w->samples, w->count, w->start_cpu_s);
    if (!isnan(since_s))
        events[EVENT_WARM_AFTER_S] =
            number_round((double)(w->begun_ns - h->server->spawned_ns) / SECOND + since_s, 3);
    else if (time_s > LONGEST_S)
        events[EVENT_NEVER_WARM] = LONGEST_S;
    else
        watch_until(h, clock_now_ns() + STEP_NS);
    return isnan(since_s) && time_s <= LONGEST_S && heat_goes_on(h);
}

bool warm_by_client(struct heat *h, struct error *err)
{
    SCOPED_FD fd = openat(h->bench->scratch_fd, PROGRESS_FILE, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    struct warming w = begin(h);
    struct client_progress progress = {0};

    do {
        if (pread(fd, &progress, sizeof(progress), 0) < 0)
            return error_system(err, "cannot read the progress of the load");
    } while (heat_goes_on(h) && goes_on(h, &w, &progress));
    if (h->load_member->pid)
        kill(h->load_member->pid, SIGUSR1);
    return true;
}

/* A copy of the load runs, again and again if it is short. The load itself is waiting at the gate.
 */
bool warm_by_command(struct heat *h, struct error *err)
{
    struct member *load = h->load_member;
    struct warming w = begin(h);

    do {
        if (!h->helper.pid && w.count > 0 && h->helper.status)
            break; /* the load itself will say what is wrong with it */
        if (!h->helper.pid &&
            !spawn_helper(h, load, words_quote(h->pool, &load->tenant->words), err))
            return false;
    } while (goes_on(h, &w, NULL));
    if (h->helper.pid) {
        kill(h->helper.pid, SIGKILL);
        kill(-h->helper.pid, SIGKILL); /* its session, once it has one */
    }
    while (h->helper.pid)
        watch_step(h, INT64_MAX);
    int metrics = openat(h->bench->scratch_fd, load->metrics_name,
                         O_WRONLY | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    fd_close(&metrics);
    return true;
}
