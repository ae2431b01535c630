/* cgbench-http, which `cgbench workload http` becomes: it runs the load, checks itself, and
 * reports. */
#include "load.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* It fell behind when its own lateness is above both of these. */
#define LEAST_LAG_NS (10.0 * MS)
#define LAG_SHARE 0.2 /* of the p99 */
/* A backlog grows when the median of the second half is above that of the first by both of these.
 */
#define LEAST_BACKLOG_NS (100.0 * MS)
#define BACKLOG_RATIO 1.5

enum { EXIT_CANNOT = 3 };

/* From Linux 6.12 on, a task with a short slice takes the CPU as soon as it wakes. */
static void wake_promptly(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline, period;
    } attributes = {0};

    prctl(PR_SET_TIMERSLACK, 1);
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof(attributes), 0) == 0) {
        attributes.slice_ns = 100 * US;
        syscall(SYS_sched_setattr, 0, &attributes, 0);
    }
}

static bool write_metrics(const struct load *l, const struct load *warming, bool has_halves,
                          struct error *err)
{
    const char *path = getenv(ENV_METRICS);
    FILE *out = path && *path ? fopen(path, "a") : stdout;
    double early = histogram_quantile(&l->halves[0], 0.5),
           late = histogram_quantile(&l->halves[1], 0.5);
    bool piles_up = has_halves && late > BACKLOG_RATIO * early && late - early > LEAST_BACKLOG_NS;

    if (!out)
        return error_system(err, "cannot open $" ENV_METRICS);
    latency_write(out, &l->latency, l->unfinished);
    fprintf(out, "errors=%" PRIu64 "\nrps=%.3f\nlag_p99_ms=%.4f\nbacklog_ms=%.4f\n", l->failed,
            (double)l->answered * SECOND / (double)MAX(l->end_ns - l->window_ns, 1),
            fmax(histogram_quantile(&l->lag, 0.99), 0) / MS, piles_up ? (late - early) / MS : 0);
    if (warming->failed) /* they count as slow as the timeout, which a p99 would only repeat */
        fprintf(out, "warming_errors=%" PRIu64 "\n", warming->failed);
    else if (warming->answered)
        fprintf(out, "warming_p99_ms=%.4f\n", histogram_quantile(&warming->latency, 0.99) / MS);
    if (l->has_lost)
        fputs("ended_early=1\n", out);
    if (l->redirects)
        fprintf(out, "redirects=%" PRIu64 "\n", l->redirects);
    return fflush(out) == 0 || error_system(err, "cannot write the metrics");
}

static bool has_kept_up(const struct load *l, struct error *err)
{
    double lag = histogram_quantile(&l->lag, 0.99);

    if (l->planned != l->answered + l->failed + l->unfinished)
        return error_host(err, "the generator lost count of its requests");
    if (!(lag > LEAST_LAG_NS && lag > LAG_SHARE * histogram_quantile(&l->latency, 0.99)))
        return true;
    error_host(err, "the generator fell behind its schedule, by %.0f ms at p99", lag / MS);
    return error_hint(err, "lower --rate, or give it CPUs with --load-cpus");
}

static bool warm_server(struct client *c, const struct workload_config *config,
                        struct load *warming, struct error *err)
{
    const char *path = getenv(ENV_PROGRESS);

    if (!path)
        return true;
    *warming = (struct load){.client = c, .progress_fd = open(path, O_WRONLY | O_CLOEXEC)};
    if (warming->progress_fd < 0)
        return error_system(err, "cannot open $" ENV_PROGRESS);
    load_run(warming, config);
    return true;
}

/* What the harness says of a trial in a search. */
static void fit_to_search(struct load *l, const struct options *options,
                          struct workload_config *config)
{
    char *rest = NULL;

    l->quantile = strtod(getenv(ENV_BOUND) ?: "", &rest);
    l->bound_ns = llround(fmin(strtod(rest, NULL), 1e9) * MS);
    if (getenv(ENV_IS_WARM))
        config->warmup_ns = MIN(config->warmup_ns, USUAL_WARMUP_NS);
    if (getenv(ENV_SEARCH) && !options_get(options, "--duration"))
        config->duration_ns /= 2;
}

static bool generate(struct load *l, const struct workload_config *config, struct error *err)
{
    static struct load warming;
    struct client *c = l->client;
    bool is_in_a_trial = getenv(ENV_READY_FD) != NULL;

    if (getenv(ENV_OWN_SERVER) && !client_check_port_is_free(c, err))
        return false;
    harness_tell();
    while (is_in_a_trial && c->goes == 0 && !c->must_stop)
        client_wait(c, INT64_MAX);
    if (!load_await_server(c, is_in_a_trial, err))
        return false;
    harness_tell();
    wake_promptly();
    if (!warm_server(c, config, &warming, err))
        return false;
    load_run(l, config);
    if (l->answered == 0 && l->last_fault.planned_ns)
        return reply_blame(c, &l->last_fault, err);
    if (l->planned == 0 && !c->must_stop)
        return error_input(err, "no request fell into the window; raise --rate or --duration");
    return write_metrics(l, &warming, config->duration_ns > 0 && !l->has_lost, err);
}

int main(int argc, char **argv)
{
    static struct pool pool;
    static struct client client;
    static struct load load = {.client = &client};
    struct http_settings settings;
    struct workload_config config = {.settings = &settings,
                                     .loop = getenv(ENV_LOOP) != NULL,
                                     .seed = strtoull(getenv(ENV_SEED) ?: "1", NULL, 10)};
    struct options options;
    struct error err = {.message = "run this as `cgbench workload http URL`"};

    bool ran =
        argc > 1 &&
        options_parse(&pool, http_workload.options, http_workload.option_count,
                      http_workload.variant, (const char *const *)argv + 1, &options, &err) &&
        options.operands.count == 1 && http_workload.configure(&options, &config, &err);
    if (ran)
        fit_to_search(&load, &options, &config);
    ran = ran && client_open(&pool, &settings, &client, &err) && generate(&load, &config, &err);
    if (ran && has_kept_up(&load, &err))
        _exit(0);
    /* One line, which becomes the trial's note. */
    fprintf(stderr, "http: %s\n", text_join(&pool, err.message, "; ", err.hint));
    _exit(ran ? WORKLOAD_EXIT_INVALID : EXIT_CANNOT);
}
