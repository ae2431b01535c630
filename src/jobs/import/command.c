#include "cgbench/jobs/import.h"

#include <stdio.h>

static void check_cpus(const struct call *call, const struct experiment_case *c)
{
    FOR_EACH (t, c->tenants, c->tenant_count) {
        struct cpulist cpus = cpulist_of(t->limits.cpuset);

        if (!cpulist_within(&cpus, &call->topology.arena))
            output_warning(text_format(
                call->pool,
                "%s is pinned to CPUs %s, and this host has %s; to run it here, change that",
                t->name, t->limits.cpuset, cpulist_text(call->pool, &call->topology.arena)));
    }
}

int import_main(struct call *call)
{
    struct experiment_source source = {0};
    struct experiment experiment;
    struct strings notes = {0};

    if (call->flags.operands.count == 0) {
        error_input(&call->err, "import needs a file");
        error_hint(&call->err, "name manifests, Compose files or units; - reads stdin");
        return call_fail(call);
    }
    if (!call_find_arena(call) ||
        !import_write(call->pool, &call->flags.operands,
                      pairs_get(&call->flags.settings, "weight-rule"), &source.text, &notes,
                      &call->err) ||
        !experiment_parse(call->pool, &source, &call->arena, &experiment, &call->err))
        return call_fail(call);
    FOR_EACH (note, notes.items, notes.count)
        output_note(text_format(call->pool, "note: %s", *note));
    if (experiment.overbooked)
        output_warning(experiment.overbooked);
    check_cpus(call, experiment.cases);
    fputs(source.text, stdout);
    return EXIT_DONE;
}
