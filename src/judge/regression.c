/* What a gate makes of its estimates. */
#include "internal.h"

#include "cgbench/regression.h"

const char *const regression_names[REGRESSION_KINDS] = {"ruled out", "too noisy", "regressed",
                                                        "missing"};

struct bounds regression_bounds(double margin)
{
    return (struct bounds){.margin = margin, .lead = margin, .is_one_sided = true};
}

enum regression regression_of(const struct estimate *e)
{
    if (e->effect == EFFECT_WORSE)
        return REGRESSION_SHOWN;
    return e->is_no_worse ? REGRESSION_RULED_OUT : REGRESSION_OPEN;
}

enum regression regression_overall(const struct gate_tally *tally)
{
    static const enum regression gravest_first[] = {REGRESSION_SHOWN, REGRESSION_MISSING,
                                                    REGRESSION_OPEN};

    FOR_EACH (regression, gravest_first, COUNT(gravest_first))
        if (tally->of[*regression])
            return *regression;
    return REGRESSION_RULED_OUT;
}

enum gate_status regression_status(enum regression regression, enum fail_on fail_on)
{
    static const enum gate_status if_open[FAIL_ON_COUNT] = {[FAIL_ON_UNSAID] = GATE_UNDECIDED,
                                                            [FAIL_ON_REGRESSED] = GATE_PASSED,
                                                            [FAIL_ON_INCONCLUSIVE] = GATE_FAILED};

    if (regression == REGRESSION_OPEN)
        return if_open[fail_on];
    return regression == REGRESSION_RULED_OUT ? GATE_PASSED : GATE_FAILED;
}
