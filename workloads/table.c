#include "cgbench/workload.h"

extern const struct workload prime_workload, prime_private_workload, prime_shared_workload,
    spin_workload, duty_workload, cache_workload, membw_workload, service_workload,
    go_service_workload, contend_workload, http_workload, replay_workload;

const struct workload *const workloads[] = {
    &prime_workload,      &prime_private_workload, &prime_shared_workload, &spin_workload,
    &duty_workload,       &cache_workload,         &membw_workload,        &service_workload,
    &go_service_workload, &contend_workload,       &http_workload,         &replay_workload,
};
const size_t workload_count = COUNT(workloads);

const struct workload *workload_find(const char *name, struct error *err)
{
    const char *names[COUNT(workloads)];

    for (size_t i = 0; i < COUNT(workloads); i++) {
        names[i] = workloads[i]->name;
        if (text_equal(name, names[i]))
            return workloads[i];
    }
    ERROR_UNKNOWN(err, "workload", name, names);
    return NULL;
}

bool workload_configure(struct pool *pool, const char *const *words, struct workload_config *config,
                        struct error *err)
{
    const struct workload *workload = workload_find(words && words[0] ? words[0] : "", err);
    struct options options;

    if (!workload || !words)
        return false;
    config->workload = workload;
    config->words = words;
    config->settings = pool_alloc(pool, 1, workload->settings_size);
    if (!options_parse(pool, workload->options, workload->option_count, workload->variant,
                       words + 1, &options, err))
        return error_prefix(err, "%s", workload->name);
    size_t operands = workload->operand != NULL;
    if (options.operands.count != operands || options.has_command) {
        if (options.operands.count < operands)
            error_input(err, "%s needs a %s", workload->name, workload->operand);
        else
            error_input(err, "%s: unexpected word \"%.80s\"", workload->name,
                        options.operands.count > operands ? options.operands.items[operands]
                                                          : "--");
        return error_hint(err, "see `cgbench workload %s --help`", workload->name);
    }
    config->operand = operands ? *options.operands.items : NULL;
    return workload->configure(&options, config, err) || error_prefix(err, "%s", workload->name);
}
