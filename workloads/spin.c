#include "crew.h"

enum { OPS_PER_CPU = 600000, BATCH = 50 };

struct spin_settings {
    int64_t cpu_time_ns, ops_per_cpu;
};

static const struct option_row rows[] = {
    OPTION_THREADS("one for each CPU"),
    OPTION_DURATION("until a fixed amount of work is done"),
    OPTION_WORK_CPUS,
    {"--brief", NULL, "a fifth of the usual work", NULL, ~0U},
    {"--cpu-time", "DURATION", "stop each thread once its own CPU clock shows this", NULL, ~0U},
};

static bool configure(const struct options *options, struct workload_config *config,
                      struct error *err)
{
    struct spin_settings *own = config->settings;

    if (!crew_configure(options, config->arena, 0, config, err) ||
        !options_duration(options, "--cpu-time", MS, &own->cpu_time_ns, err))
        return false;
    own->ops_per_cpu = options_get(options, "--brief") ? OPS_PER_CPU / 5 : OPS_PER_CPU;
    if (own->cpu_time_ns)
        config->work_s = (double)own->cpu_time_ns / SECOND * fmax(1, (double)config->threads);
    else if (!config->duration_ns)
        config->work_s = 0.7 * (double)config->work_cpus * (double)own->ops_per_cpu / OPS_PER_CPU;
    return true;
}

static bool has_work(const struct workload_config *config)
{
    static _Atomic int64_t taken;
    const struct spin_settings *own = config->settings;

    if (own->cpu_time_ns)
        return clock_thread_cpu_ns() < own->cpu_time_ns;
    return config->loop || config->duration_ns ||
           atomic_fetch_add(&taken, BATCH) < own->ops_per_cpu * config->work_cpus;
}

static void spin(struct worker *worker)
{
    while (has_work(worker->crew->config)) {
        burn_ops(BATCH);
        crew_count(worker, 0, BATCH);
    }
}

static bool run(const struct workload_config *config, FILE *metrics, struct error *err)
{
    return crew_run_ops(config, NULL, spin, metrics, err);
}

const struct workload spin_workload = {
    .name = "spin",
    .sized_by = "--duration --cpu-time --brief --work-cpus",
    .summary = "arithmetic that touches no memory",
    .reports = "ops",
    .options = rows,
    .option_count = COUNT(rows),
    .variant = 1,
    .settings_size = sizeof(struct spin_settings),
    .configure = configure,
    .run = run,
};
