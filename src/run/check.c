/* What can be refused before the first trial: names that the results will not have, and goals that
 * the cases cannot serve. */
#include "internal.h"

#include <math.h>

const struct strings *run_known_metrics(const struct run *run)
{
    struct pool *pool = run->pool;
    const struct experiment *experiment = &run->experiment;
    const char *neighbor = run->header.question.roles[ROLE_NEIGHBOR];
    struct strings *known = NEW(pool, struct strings, 1), lists = {0};

    for (size_t i = 0; i < METRIC_FIXED; i++)
        strings_add(pool, known, metric_names[i]);
    FOR_EACH (c, experiment->cases, experiment->case_count) {
        for (size_t t = 0; t < c->tenant_count; t++) {
            /* A sweep's target and metric are about the subject, whatever its neighbor reports. */
            if (c->tenants[t].kind == TENANT_COMMAND && !text_equal(c->tenants[t].name, neighbor))
                return NULL;
            if (c->tenants[t].config)
                strings_add_once(pool, &lists, c->tenants[t].config->workload->reports);
        }
    }
    struct strings names =
        text_split(pool, lists.count ? strings_join(pool, &lists, " ") : NULL, ' ');
    for (size_t i = 0; i < names.count; i++)
        strings_add_once(pool, known, names.items[i]);
    return known;
}

static bool check_goal(const struct question *stated, const struct record *header,
                       struct error *err)
{
    const struct question *q = &header->question;
    const struct record_case *odd =
        q->goal == GOAL_RANK || (q->goal == GOAL_SIZE && !q->vary) ? record_off_grid(header) : NULL;

    if (odd) {
        error_input(err,
                    "`goal: %s` needs a mechanism, a budget and a measured tenant in every case, "
                    "and %.300s lacks one",
                    goal_names[q->goal], odd->name);
        if (q->goal == GOAL_SIZE)
            return error_hint(err, "name the parameter to search, with --vary NAME");
        return error_hint(
            err, "state them under `axes` and `roles`, as `cgbench sweep --emit-experiment` does");
    }
    FOR_EACH (contrast, stated->contrasts, stated->contrast_count) {
        const struct axis *axis =
            name_lookup(contrast->axis, q->axes, q->axis_count, sizeof(*axis));
        if (!contrast->against && axis->varies != VARIES_MECHANISM)
            return error_input(err, "contrasts: only mechanisms are ranked; give %s an `against`",
                               axis->name);
        if (contrast->against && strings_find(&axis->values, contrast->against) == NOT_FOUND)
            return error_unknown(err, "value to contrast against", contrast->against,
                                 axis->values.items, axis->values.count, sizeof(const char *));
    }
    return true;
}

static bool check_names(const struct run *run, struct error *err)
{
    const struct question *q = &run->header.question;
    const struct strings *known = run_known_metrics(run);

    FOR_EACH (name, run->header.parameters.items, run->header.parameters.count) {
        if (column_is_taken(*name)) {
            error_input(err, "the parameter \"%s\" is named like a column of the results", *name);
            return error_hint(err, "call it something else, such as my_%s", *name);
        }
    }
    if (!q->metric || !known || strings_find(known, q->metric) != NOT_FOUND)
        return true;
    error_unknown(err, "metric", q->metric, known->items, known->count, sizeof(const char *));
    if (err->no_guess && text_equal(metric_describe(&q->descriptors, q->metric).unit, "ms"))
        error_hint(err,
                   "latency comes from --load, --workload service, or a command that reports it");
    return false;
}

/* The first plan assumes that the kernel has what its cgroup version can have. */
bool run_plan(struct run *run, struct error *err)
{
    const struct cgroup_place *places = run->request.layout.places;
    struct error *why_not = NEW(run->pool, struct error, FEATURE_COUNT);
    bool foreign = run->request.topology->foreign;

    run->abilities = (struct abilities){
        .features = FEATURE_ALL,
        .why_not = why_not,
        .cpu_version = places[CONTROLLER_CPU].version ?: 2,
        .cpuset_version = places[CONTROLLER_CPUSET].version ?: 2,
        .ceiling = foreign ? INFINITY : cgroup_ceiling(run->pool, &places[CONTROLLER_CPU], NULL),
        .granted = foreign ? NULL : cgroup_granted_cpus(run->pool, &places[CONTROLLER_CPUSET])};
    if (run->abilities.cpuset_version == 1 && !foreign) {
        run->abilities.features &= ~(unsigned)FEATURE_PARTITION;
        cgroup_explain_v1_partitions(&why_not[__builtin_ctz(FEATURE_PARTITION)]);
    }
    if (!run_describe(run, err))
        return false;
    if (check_goal(&run->experiment.question, &run->header, err) && check_names(run, err))
        return true;
    return experiment_blame_line(&run->experiment, 0, err);
}
