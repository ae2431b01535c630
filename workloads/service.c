/* An open-loop service. The schedule follows from the seed alone, and latency counts from the
 * planned arrival, so a stall cannot thin out the load that would have shown it.
 *
 * There is no generator thread. One idle worker, the leader, sleeps until the next arrival and
 * takes it; the other idle workers sleep until the lead is free. */
#include "service.h"

#include <sys/prctl.h>

const struct option_row service_options[SERVICE_OPTIONS] = {
    {"--threads", "N|auto", "worker threads (8)", NULL, SERVICE_OWN},
    {"--threads", "N|auto", "GOMAXPROCS (the variable, or else one for each CPU)", NULL,
     SERVICE_GO},
    {"--rate", "N", "requests a second (70)", NULL, ~0U},
    {"--work", "DURATION", "CPU time per request (5ms)", NULL, ~0U},
    OPTION_ARRIVALS,
    {"--spin", "DURATION", "how long an idle worker looks for work before it sleeps (0)", NULL,
     SERVICE_OWN},
    OPTION_DURATION("15s"),
};

static struct crew crew;

static struct {
    pthread_mutex_t lead; /* held by the leader while it sleeps */
    pthread_mutex_t lock; /* guards the rest */
    struct schedule schedule;
    _Atomic int64_t next_ns; /* the first arrival that nobody has taken; 0 before the start */
    int64_t *in_service;     /* by worker: the arrival that it serves, or 0 */
    struct histogram latency;
} queue = {.lead = PTHREAD_MUTEX_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER};

bool service_configure(const struct options *options, struct workload_config *config,
                       struct error *err)
{
    struct service_settings *own = config->settings;

    own->work_ns = 5 * MS;
    if (!schedule_configure(options, 70, config->seed, &own->schedule, err) ||
        !crew_configure(options, 8, 15 * SECOND, config, err) ||
        !options_duration(options, "--work", 0, &own->work_ns, err) ||
        !options_duration(options, "--spin", 0, &own->spin_ns, err))
        return false;
    double offered = own->schedule.rate * (double)own->work_ns / SECOND;
    config->demand = own->spin_ns || isnan(config->demand) ? NAN : fmin(config->demand, offered);
    return true;
}

static void plan_next(void)
{
    queue.next_ns = crew.start_ns + schedule_next_ns(&queue.schedule);
}

static bool take_if_due(const struct worker *worker)
{
    if (queue.next_ns > clock_now_ns())
        return false;
    pthread_mutex_lock(&queue.lock);
    if (queue.schedule.planned == 0)
        plan_next();
    bool due = queue.next_ns <= clock_now_ns() && queue.next_ns < crew.end_ns;
    if (due) {
        queue.in_service[worker->index] = queue.next_ns;
        plan_next();
    }
    pthread_mutex_unlock(&queue.lock);
    return due;
}

static void await_request(const struct worker *worker)
{
    const struct service_settings *own = worker->crew->config->settings;
    int64_t give_up = clock_now_ns() + own->spin_ns;

    do {
        if (take_if_due(worker))
            return;
    } while (clock_now_ns() < give_up);

    pthread_mutex_lock(&queue.lead);
    while (!take_if_due(worker))
        clock_sleep_until(queue.next_ns < crew.end_ns ? queue.next_ns : INT64_MAX);
    pthread_mutex_unlock(&queue.lead);
}

static void serve(struct worker *worker)
{
    const struct service_settings *own = worker->crew->config->settings;

    prctl(PR_SET_TIMERSLACK, 1); /* the default slack of 50 us would count as latency */
    for (;;) {
        await_request(worker);
        int64_t done = clock_thread_cpu_ns() + own->work_ns;
        while (clock_thread_cpu_ns() < done)
            burn_ops(3);

        pthread_mutex_lock(&queue.lock);
        histogram_add(&queue.latency, clock_now_ns() - queue.in_service[worker->index]);
        queue.in_service[worker->index] = 0;
        pthread_mutex_unlock(&queue.lock);
    }
}

static void forget_warm_up(void)
{
    pthread_mutex_lock(&queue.lock);
    queue.latency = (struct histogram){0};
    pthread_mutex_unlock(&queue.lock);
}

/* An unfinished request weighs in with its age: its latency is at least that. */
static uint64_t count_unfinished(void)
{
    int64_t now = clock_now_ns();
    uint64_t finished = queue.latency.count;

    for (size_t i = 0; i < crew.size; i++)
        if (queue.in_service[i])
            histogram_add(&queue.latency, now - queue.in_service[i]);
    if (queue.schedule.planned == 0)
        plan_next();
    for (; queue.next_ns < now && queue.next_ns < crew.end_ns; plan_next())
        histogram_add(&queue.latency, now - queue.next_ns);
    return queue.latency.count - finished;
}

static bool run(const struct workload_config *config, FILE *metrics, struct error *err)
{

    static struct pool pool;

    crew = (struct crew){.config = config,
                         .work = serve,
                         .on_window = forget_warm_up,
                         .size = (size_t)config->threads};
    queue.schedule = ((const struct service_settings *)config->settings)->schedule;
    queue.in_service = NEW(&pool, int64_t, crew.size);
    if (!crew_run(&crew, metrics, err))
        return false;

    pthread_mutex_lock(&queue.lock); /* kept, so that the figures stand still */
    latency_write(metrics, &queue.latency, count_unfinished());
    fprintf(metrics, "os_threads=%zu\n", crew.size + 1);
    return true;
}

const struct workload service_workload = {
    .name = "service",
    .summary = "an open-loop server that reports its latency",
    .reports = SERVICE_REPORTS,
    .options = service_options,
    .option_count = SERVICE_OPTIONS,
    .variant = SERVICE_OWN,
    .settings_size = sizeof(struct service_settings),
    .configure = service_configure,
    .run = run,
};
