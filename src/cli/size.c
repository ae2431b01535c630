#include "cli.h"

static bool read_request(struct measurement *m, struct target *target, double *resolution)
{
    struct call *call = m->call;
    const char *text = options_get(&call->options, "--target"),
               *step = options_get(&call->options, "--resolution");

    if (!text) {
        error_input(&call->err, "size needs a target");
        return error_hint(&call->err, "add --target 'p99_ms<20' or --target 'real_s<30'");
    }
    if (options_all(call->pool, &call->options, "--neighbor").count +
            options_all(call->pool, &call->options, "--neighbor-command").count >
        1)
        return error_input(&call->err, "size takes one neighbor");
    *resolution = m->arena.cpus / 20.0;
    if (step && !cpus_parse(step, resolution, &call->err))
        return error_prefix(&call->err, "--resolution");
    if (m->arena.cpus / *resolution > 1000)
        return error_input(
            &call->err, "--resolution %s makes more than 1,000 budgets; use a larger step", step);
    return target_parse(call->pool, text, target, &call->err);
}

static int judge(const struct analysis *analysis)
{
    if (analysis->winner)
        return EXIT_DONE;
    return analysis->out_of_reach ? EXIT_GATE_FAILED : EXIT_HOST_CANNOT;
}

int size_main(struct call *call)
{
    struct measurement m;
    struct target target = {0};
    struct report report;
    double resolution = 0;

    if (!measure_begin(call, &m) || !read_request(&m, &target, &resolution) ||
        !sweep_from_options(&m, resolution))
        return call_fail(call);
    m.target = &target;
    if (!measure_run(&m))
        return call_fail(call);
    if (!m.measured)
        return EXIT_DONE;
    report_sizing(call->pool, &m.analysis, &report);
    return measure_finish(&m, &report, judge(&m.analysis));
}
