#include "crew.h"

enum pause { PAUSE_FIXED, PAUSE_CATCH_UP };
static const char *const pause_names[] = {"fixed", "catch-up"};

struct duty_settings {
    enum pause pause;
    double load;
    int64_t slice_ns;
};

static const struct option_row rows[] = {
    OPTION_THREADS("one for each CPU"),
    {"--load", "PERCENT", "share of the time that each thread is busy (60%)", NULL, ~0U},
    {"--slice", "DURATION", "length of one busy stretch (100ms)", NULL, ~0U},
    {"--pause", "KIND", "fixed, or catch-up: shorter by the time that the slice lost (fixed)", NULL,
     ~0U},
    OPTION_DURATION("2s"),
};

static bool configure(const struct options *options, struct workload_config *config,
                      struct error *err)
{
    struct duty_settings *own = config->settings;
    const char *kind = options_get(options, "--pause");
    const char *const *pause = LOOKUP(kind ? kind : "fixed", pause_names);

    if (!pause)
        return ERROR_UNKNOWN(err, "kind of pause", kind, pause_names);
    own->pause = (enum pause)(pause - pause_names);
    own->load = 0.6;
    own->slice_ns = 100 * MS;
    if (!crew_configure(options, config->arena, 2 * SECOND, config, err) ||
        !options_percent(options, "--load", &own->load, err) ||
        !options_duration(options, "--slice", 10 * US, &own->slice_ns, err))
        return false;
    if (own->load < 0.001 || own->load > 1)
        return error_input(err, "--load must be from 0.1%% to 100%%");
    config->demand *= own->load;
    return true;
}

/* As in stress-ng, a slice is CPU time, and oversleeping is taken off the next pause. Up to its
 * 0.15.07 that is all. From 0.15.08 the time that a slice lost to throttling or to waiting is taken
 * off too, and what one pause cannot make up is forgotten. */
static void cycle(struct worker *worker)
{
    const struct duty_settings *own = worker->crew->config->settings;
    double idle_per_busy = (1 - own->load) / own->load;

    for (int64_t overslept = 0;;) {
        int64_t begun_wall = clock_now_ns(), begun = clock_thread_cpu_ns(), busy = 0;
        while (busy < own->slice_ns) {
            burn_ops(10);
            crew_count(worker, 0, 10);
            busy = clock_thread_cpu_ns() - begun;
        }
        int64_t pause_ns = (int64_t)fmin((double)busy * idle_per_busy, 1e18) - overslept;
        if (own->pause == PAUSE_CATCH_UP) {
            pause_ns -= clock_now_ns() - begun_wall - busy;
            overslept = 0;
            if (pause_ns < 0)
                continue;
        }
        int64_t wake = clock_now_ns() + MAX(pause_ns, 0);
        clock_sleep_until(wake);
        overslept = clock_now_ns() - wake;
    }
}

static bool run(const struct workload_config *config, FILE *metrics, struct error *err)
{
    return crew_run_ops(config, NULL, cycle, metrics, err);
}

const struct workload duty_workload = {
    .name = "duty",
    .summary = "busy for a slice, then idle",
    .reports = "ops",
    .options = rows,
    .option_count = COUNT(rows),
    .variant = 1,
    .settings_size = sizeof(struct duty_settings),
    .configure = configure,
    .run = run,
};
