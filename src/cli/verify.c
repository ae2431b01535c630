#include "cli.h"

static int judge(const size_t tally[VERDICT_COUNT])
{
    if (tally[VERDICT_FAILS])
        return EXIT_GATE_FAILED;
    if (tally[VERDICT_HOLDS])
        return EXIT_DONE;
    output_note("no check was decided, which is no pass: see `cgbench doctor`, or raise --runs");
    return EXIT_HOST_CANNOT;
}

int verify_main(struct call *call)
{
    struct measurement m;

    if (!measure_begin(call, &m))
        return call_fail(call);
    m.source.text = kernel_checks[0].text;
    m.source.origin = kernel_checks[0].name;
    m.optional = FEATURE_ALL;
    return measure_and_report(&m, true, judge);
}
