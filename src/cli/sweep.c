#include "cli.h"

/* A list may be given in several flags. */
static const char *joined(struct call *call, const char *name)
{
    struct strings values = options_all(call->pool, &call->options, name);
    return values.count ? strings_join(call->pool, &values, ",") : NULL;
}

bool sweep_from_options(struct measurement *m, double resolution)
{
    static const char *const settings[] = {"--runs",   "--warmup",    "--seed",   "--timeout",
                                           "--sample", "--precision", "--metric", "--better"};
    struct call *call = m->call;
    const struct options *options = &call->options;
    struct sweep sweep = {.modes = joined(call, "--mode"),
                          .cpus = joined(call, "--cpus"),
                          .periods = joined(call, "--period"),
                          .bursts = joined(call, "--burst"),
                          .placement = options_get(options, "--placement"),
                          .prepare = options_get(options, "--prepare"),
                          .accept_exit = joined(call, "--accept-exit"),
                          .name = options_get(options, "--name"),
                          .neighbor_name = options_get(options, "--neighbor-name"),
                          .workloads = options_all(call->pool, options, "--workload"),
                          .command = options->command,
                          .neighbors = options_all(call->pool, options, "--neighbor"),
                          .neighbor_commands =
                              options_all(call->pool, options, "--neighbor-command"),
                          .env = options_all(call->pool, options, "--env"),
                          .resolution = resolution};

    if (options->has_command && options->command.count == 0)
        return error_input(&call->err, "no command follows --");
    FOR_EACH (use, options->uses, options->count) {
        if (use->second && pairs_get(&sweep.lists, use->value))
            return error_input(&call->err, "-L %s is given twice; put all its values in one list",
                               use->value);
        if (use->second)
            pairs_set(call->pool, &sweep.lists, use->value, use->second);
        if (LOOKUP(use->row->name, settings))
            pairs_set(call->pool, &sweep.settings, use->row->name + strlen("--"), use->value);
    }
    /* A mode that nobody named may be missing; one that was asked for may not. */
    if (!sweep.modes)
        m->optional =
            FEATURE_CPUSET | FEATURE_SHARE | (sweep.periods || sweep.bursts ? 0 : FEATURE_QUOTA);
    return sweep_write(call->pool, &sweep, &m->arena, &m->source.text, &m->notes, &call->err);
}

int sweep_main(struct call *call)
{
    struct measurement m;
    return measure_begin(call, &m) && sweep_from_options(&m, 0)
               ? measure_and_report(&m, false, NULL)
               : call_fail(call);
}
