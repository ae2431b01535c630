#include "crew.h"

enum { OPS_PER_CPU = 600000, BATCH = 50 };

static const struct option_row rows[] = {
    OPTION_THREADS("the arena's size"),
    OPTION_DURATION("until a fixed amount of work is done"),
    {"--cpu-time", "DURATION", "stop each thread once its own CPU clock shows this", NULL, ~0U},
};

static bool configure(const struct options *options, struct workload_config *config,
                      struct error *err)
{
    if (!configure_crew(options, config->arena, 0, config, err) ||
        !options_duration(options, "--cpu-time", MS, &config->cpu_time_ns, err))
        return false;
    if (config->cpu_time_ns)
        config->work_s = (double)config->cpu_time_ns / SECOND * fmax(1, (double)config->threads);
    else if (!config->duration_ns)
        config->work_s = 0.7 * config->arena;
    return true;
}

static void spin(struct worker *worker)
{
    static _Atomic int64_t taken;
    const struct workload_config *config = worker->crew->config;
    bool endless = config->loop || config->duration_ns;

    for (;;) {
        if (config->cpu_time_ns ? clock_thread_cpu_ns() >= config->cpu_time_ns
                                : !endless && atomic_fetch_add(&taken, BATCH) >=
                                                  (int64_t)OPS_PER_CPU * config->arena)
            return;
        burn_ops(BATCH);
        crew_count(worker, 0, BATCH);
    }
}

static bool run(const struct workload_config *config, FILE *metrics, struct error *err)
{
    return crew_run_ops(config, spin, metrics, err);
}

const struct workload spin_workload = {
    .name = "spin",
    .summary = "arithmetic that touches no memory",
    .reports = "ops",
    .options = rows,
    .option_count = COUNT(rows),
    .variant = 1,
    .configure = configure,
    .run = run,
};
