#include "cli.h"

static int judge(const struct call *call, const size_t *tally)
{
    if (tally[VERDICT_FAILS] ||
        (call->flags.fail_on == FAIL_ON_INCONCLUSIVE && tally[VERDICT_INCONCLUSIVE]))
        return EXIT_GATE_FAILED;
    if (tally[VERDICT_HOLDS])
        return EXIT_DONE;
    output_note("no check was decided, which is no pass: see `cgbench doctor`, or raise --runs");
    return EXIT_HOST_CANNOT;
}

int verify_main(struct call *call)
{
    struct order order = {.source = {.text = kernel_checks[0].text,
                                     .origin = kernel_checks[0].name,
                                     .is_built_in = true},
                          .optional = FEATURE_ALL,
                          .claims_as_data = true,
                          .judge = judge};

    return call_find_arena(call) ? call_measure(call, &order) : call_fail(call);
}
