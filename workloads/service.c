/* An open-loop service. The schedule follows from the seed alone, and latency counts from the
 * planned arrival, so a stall cannot thin out the load that would have shown it.
 *
 * There is no generator thread. One idle worker, the leader, sleeps until the next arrival and
 * takes it; the other idle workers sleep until the lead is free. */
#include "service.h"

#include "cgbench/stats.h"

#include <inttypes.h>
#include <sys/prctl.h>

enum { BURST_SIZE = 10 };

const char *const arrival_names[ARRIVALS_COUNT] = {"poisson", "fixed", "bursts"};

const struct option_row service_options[SERVICE_OPTIONS] = {
    {"--threads", "N|auto", "worker threads (8)", NULL, SERVICE_OWN},
    {"--threads", "N|auto", "GOMAXPROCS (the variable, or else the arena's size)", NULL,
     SERVICE_GO},
    {"--rate", "N", "requests a second (70)", NULL, ~0U},
    {"--work", "DURATION", "CPU time per request (5ms)", NULL, ~0U},
    {"--arrivals", "KIND", "poisson, fixed, or bursts of ten (poisson)", NULL, ~0U},
    {"--spin", "DURATION", "how long an idle worker looks for work before it sleeps (0)", NULL,
     SERVICE_OWN},
    OPTION_DURATION("15s"),
};

static struct crew crew;

static struct {
    pthread_mutex_t lead; /* held by the leader while it sleeps */
    pthread_mutex_t lock; /* guards the rest */
    struct random random;
    uint64_t planned;
    double offset_ns;
    _Atomic int64_t next_ns; /* the first arrival that nobody has taken; 0 before the start */
    int64_t *in_service;     /* by worker: the arrival that it serves, or 0 */
    struct histogram latency;
} queue = {.lead = PTHREAD_MUTEX_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER};

bool service_configure(const struct options *options, struct workload_config *config,
                       struct error *err)
{
    struct service_settings *own = config->settings;
    const char *rate = options_get(options, "--rate"), *kind = options_get(options, "--arrivals");
    const char *const *arrivals = LOOKUP(kind ? kind : "poisson", arrival_names);

    own->rate = rate ? number_or_nan(rate) : 70;
    own->work_ns = 5 * MS;
    if (!(own->rate >= 0.01 && own->rate <= 1e6))
        return error_input(err, "--rate \"%.80s\" is not a number from 0.01 to 1000000", rate);
    if (!arrivals)
        return ERROR_UNKNOWN(err, "kind of arrivals", kind, arrival_names);
    own->arrivals = (enum arrivals)(arrivals - arrival_names);
    if (!crew_configure(options, 8, 15 * SECOND, config, err) ||
        !options_duration(options, "--work", 0, &own->work_ns, err) ||
        !options_duration(options, "--spin", 0, &own->spin_ns, err))
        return false;
    double offered = own->rate * (double)own->work_ns / SECOND;
    config->demand = own->spin_ns || isnan(config->demand) ? NAN : fmin(config->demand, offered);
    return true;
}

static void plan_next(void)
{
    const struct service_settings *own = crew.config->settings;
    double gap = SECOND / own->rate;

    if (own->arrivals == ARRIVALS_POISSON)
        gap *= -log(random_uniform(&queue.random));
    else if (own->arrivals == ARRIVALS_BURSTS)
        gap *= queue.planned % BURST_SIZE ? 0 : -log(random_uniform(&queue.random)) * BURST_SIZE;
    queue.planned++;
    queue.offset_ns += gap;
    queue.next_ns = crew.start_ns + (int64_t)queue.offset_ns;
}

static bool take_if_due(const struct worker *worker)
{
    if (queue.next_ns > clock_now_ns())
        return false;
    pthread_mutex_lock(&queue.lock);
    if (queue.planned == 0)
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
    if (queue.planned == 0)
        plan_next();
    for (; queue.next_ns < now && queue.next_ns < crew.end_ns; plan_next())
        histogram_add(&queue.latency, now - queue.next_ns);
    return queue.latency.count - finished;
}

static bool run(const struct workload_config *config, FILE *metrics, struct error *err)
{
    static const struct {
        const char *name;
        double q;
    } percentiles[] = {{"p50_ms", 0.5}, {"p90_ms", 0.9}, {"p99_ms", 0.99}, {"p999_ms", 0.999}};
    static struct pool pool;
    const struct histogram *latency = &queue.latency;

    crew = (struct crew){.config = config,
                         .work = serve,
                         .on_window = forget_warm_up,
                         .size = (size_t)config->threads};
    queue.random = random_seeded(config->seed, 0);
    queue.in_service = NEW(&pool, int64_t, crew.size);
    if (!crew_run(&crew, metrics, err))
        return false;

    pthread_mutex_lock(&queue.lock); /* kept, so that the figures stand still */
    uint64_t unfinished = count_unfinished();
    fprintf(metrics, "requests=%" PRIu64 "\nunfinished=%" PRIu64 "\n", latency->count, unfinished);
    if (latency->count > 0) {
        fprintf(metrics, "mean_ms=%.4f\n", latency->sum / (double)latency->count / MS);
        for (size_t i = 0; i < COUNT(percentiles); i++)
            fprintf(metrics, "%s=%.4f\n", percentiles[i].name,
                    histogram_quantile(latency, percentiles[i].q) / MS);
        fprintf(metrics, "max_ms=%.4f\n", (double)latency->max / MS);
    }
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
