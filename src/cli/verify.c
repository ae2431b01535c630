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

static int judge_strictly(const size_t tally[VERDICT_COUNT])
{
    return tally[VERDICT_INCONCLUSIVE] ? EXIT_GATE_FAILED : judge(tally);
}

int verify_main(struct call *call)
{
    struct measurement m;
    bool is_strict = false;

    if (!call_read_strictness(call, &is_strict) || !measure_begin(call, &m))
        return call_fail(call);
    m.source.text = kernel_checks[0].text;
    m.source.origin = kernel_checks[0].name;
    m.optional = FEATURE_ALL;
    return measure_and_report(&m, true, is_strict ? judge_strictly : judge);
}
