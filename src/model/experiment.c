#include "cgbench/experiment.h"

bool experiment_blame_line(const struct experiment *experiment, int line, struct error *err)
{
    const char *origin = experiment->source.origin;

    if (!origin)
        return false;
    return line ? error_prefix(err, "%s:%d", origin, line) : error_prefix(err, "%s", origin);
}

bool experiment_blame(const struct experiment *experiment, const struct tenant *tenant,
                      struct error *err)
{
    error_prefix(err, "tenant \"%s\"", tenant->name);
    return experiment_blame_line(experiment, tenant->line, err);
}
