#include "internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static bool configure(struct call *call, struct workload_config *config)
{
    struct process_limits limits;
    struct cpulist mask;
    struct error ignored;
    int64_t arena = cpulist_get_affinity(0, &mask) ? cpulist_count(&mask) : 1, seed = 1;

    integer_parse(getenv(ENV_ARENA) ?: "", 1, CPULIST_MAX, &arena, &ignored);
    integer_parse(getenv(ENV_SEED) ?: "", 0, INT64_MAX, &seed, &ignored);
    *config = (struct workload_config){
        .arena = (int)arena, .loop = getenv(ENV_LOOP) != NULL, .seed = (uint64_t)seed};
    if (!workload_configure(call->pool, call->words.items + 1, config, &call->err))
        return false;
    if (config->threads > 0)
        return true;
    bool known = limits_inspect(call->pool, "", "self", &limits, &call->err);
    config->threads = known ? limits.threads : 0;
    return known;
}

static void print_help(const struct workload *workload)
{
    SCRATCH_POOL(pool);

    printf("cgbench workload %s: %s\n\nExample:\n  %s\n\nOptions, with defaults in brackets:\n",
           text_join(&pool, workload->name, " ", workload->operand), workload->summary,
           workload->example
               ?: text_format(&pool, "cgbench sweep --workload '%s --threads 2'", workload->name));
    options_print(stdout, workload->options, workload->option_count, workload->variant);
    printf("\nReports: %s\n", workload->reports);
}

int workload_main(struct call *call)
{
    static struct workload_config config; /* the threads outlive this function */
    const char *path = getenv(ENV_METRICS), *name = call->words.items[1];

    if (call->flags.help) {
        print_help(workload_find(name, &call->err));
        return EXIT_DONE;
    }
    prctl(PR_SET_NAME, "cgbench"); /* the harness starts us as /proc/self/exe */
    if (!configure(call, &config))
        return call_fail(call);
    FILE *metrics = path && *path ? fopen(path, "ae") : stdout;
    bool ok =
        metrics ? config.workload->run(&config, metrics, &call->err) &&
                      (fflush(metrics) == 0 || error_system(&call->err, "cannot write the metrics"))
                : error_system(&call->err, "cannot open $" ENV_METRICS ", %s", path);
    _exit(ok ? EXIT_DONE
             : call_fail(call)); /* at once: the threads still run, and are on the clock */
}
