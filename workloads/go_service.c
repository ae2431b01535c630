/* Starts the Go service in go/, which takes the place of this process. */
#include "service.h"

#include <inttypes.h>

#include <signal.h>
#include <unistd.h>

const char *go_service_find(struct pool *pool)
{
    return helper_find(pool, "cgbench-go-service");
}

static bool configure(const struct options *options, struct workload_config *config,
                      struct error *err)
{
    struct service_settings *own = config->settings;
    SCRATCH_POOL(pool);

    if (!go_service_find(&pool)) {
        error_host(err, "this cgbench was built without Go, or its cgbench-go-service is out of "
                        "this user's reach");
        return error_hint(err, "install Go and build again, add --user root, or use `service "
                               "--spin 1ms`, which behaves alike");
    }
    bool ok = service_configure(options, config, err);
    own->threads_given = options_get(options, "--threads") != NULL;
    config->demand = NAN; /* the runtime's own appetite is what is being measured */
    return ok;
}

static bool run(const struct workload_config *config, FILE *metrics, struct error *err)
{
    const struct service_settings *own = config->settings;
    SCRATCH_POOL(pool);
    const char *path = go_service_find(&pool);
    sigset_t none;

    (void)metrics;
    /* Always explicit: from 1.25 on, Go would follow the quota by itself. */
    setenv("GOMAXPROCS",
           text_format(&pool, "%" PRId64, own->threads_given ? config->threads : config->arena),
           own->threads_given);
    signal(SIGUSR1, SIG_IGN);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (path)
        execl(path, "cgbench-go-service", text_format(&pool, "-rate=%.17g", own->schedule.rate),
              text_format(&pool, "-work=%" PRId64 "ns", own->work_ns),
              text_format(&pool, "-arrivals=%s", arrival_names[own->schedule.kind]),
              text_format(&pool, "-duration=%" PRId64 "ns", config->duration_ns),
              text_format(&pool, "-seed=%" PRIu64, config->seed), NULL);
    return error_system(err, "cannot run the Go service");
}

const struct workload go_service_workload = {
    .name = "go-service",
    .summary = "the same service on the real Go runtime",
    .reports = SERVICE_REPORTS " peak_rss_kb gomaxprocs",
    .options = service_options,
    .option_count = SERVICE_OPTIONS,
    .variant = SERVICE_GO,
    .settings_size = sizeof(struct service_settings),
    .configure = configure,
    .run = run,
};
