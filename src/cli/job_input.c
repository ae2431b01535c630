#include "job.h"

static bool apply_options(const struct options *options, struct experiment *x, struct error *err)
{
    x->metric = options_get(options, "--metric") ?: x->metric;
    if (!options_integer(options, "--runs", 1, MOST_RUNS, &x->runs, err) ||
        !options_integer(options, "--warmup", 0, MOST_RUNS, &x->warmup, err) ||
        !options_integer(options, "--seed", 0, INT64_MAX, &x->seed, err) ||
        !options_duration(options, "--timeout", 0, &x->timeout_ns, err) ||
        !options_duration(options, "--sample",
                          text_equal(options_get(options, "--sample"), "0") ? 0 : MS, &x->sample_ns,
                          err) ||
        !options_percent(options, "--precision", &x->precision, err))
        return false;
    if (options_get(options, "--precision") && x->precision == 0)
        return error_input(err, "--precision must be above 0%%");
    if (x->precision > 0 && x->runs < 3)
        return error_input(err, "--precision needs a pilot of at least 3 rounds: raise --runs");
    if (options_get(options, "--resume") && !options_get(options, "--out"))
        return error_input(err, "--resume needs --out, to know which results to go on with");
    return true;
}

bool job_plan(struct job *j)
{
    if (!plan_make(j->pool, &j->m->experiment, &j->m->topology, &j->abilities, j->m->optional,
                   &j->plan, j->err))
        return false;
    campaign_describe(j->pool, &j->m->experiment, &j->plan, job_repeat_command(j), &j->header);
    return true;
}

/* The first plan assumes that the kernel has what its cgroup version can have. */
bool job_check_input(struct job *j)
{
    static struct error why_not[FEATURE_COUNT];
    struct measurement *m = j->m;
    const struct cgroup_place *places = j->layout.places;

    if (!experiment_parse(j->pool, &m->source, &m->arena, &m->experiment, j->err) ||
        !apply_options(j->options, &m->experiment, j->err) ||
        !call_state_direction(m->call, m->experiment.metric, &m->experiment.descriptors) ||
        !layout_for_call(m->call, &j->layout))
        return false;
    j->abilities = (struct abilities){
        .features = FEATURE_ALL,
        .why_not = why_not,
        .cpu_version = places[CONTROLLER_CPU].version ?: 2,
        .cpuset_version = places[CONTROLLER_CPUSET].version ?: 2,
        .ceiling =
            m->topology.foreign ? INFINITY : cgroup_ceiling(j->pool, &places[CONTROLLER_CPU], NULL),
        .granted =
            m->topology.foreign ? NULL : cgroup_granted_cpus(j->pool, &places[CONTROLLER_CPUSET])};
    if (j->abilities.cpuset_version == 1 && !m->topology.foreign) {
        j->abilities.features &= ~(unsigned)FEATURE_PARTITION;
        cgroup_explain_v1_partitions(&why_not[__builtin_ctz(FEATURE_PARTITION)]);
    }
    if (m->target) {
        m->experiment.metric = m->target->metric;
        metric_state(j->pool, &m->experiment.descriptors,
                     (struct metric_descriptor){.name = m->target->metric,
                                                .better = isinf(m->target->most) ? BETTER_HIGHER
                                                                                 : BETTER_LOWER});
    }
    return job_plan(j) && campaign_check(j->pool, &m->experiment, &j->header, j->err);
}
