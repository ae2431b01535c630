#include "cli.h"

bool call_state_direction(struct call *call, const char *metric, struct metric_descriptors *stated)
{
    const char *text = options_get(&call->options, "--better"),
               *asked = options_get(&call->options, "--metric");
    struct metric_descriptor given = {.name = asked ?: metric};

    /* What was said of the usual metric is not about another. */
    FOR_EACH (earlier, stated->items, asked ? stated->count : 0)
        earlier->better = earlier->name ? earlier->better : BETTER_UNSAID;
    if (text && !better_parse(text, &given.better, &call->err))
        return error_prefix(&call->err, "--better");
    if (text)
        metric_state(call->pool, stated, given);
    return true;
}

int report_main(struct call *call)
{
    const struct strings *dirs = &call->options.operands;
    struct record *records = NEW(call->pool, struct record, dirs->count);
    struct analysis *analyses = NEW(call->pool, struct analysis, dirs->count);
    struct report report;

    if (dirs->count == 0) {
        error_input(&call->err, "report needs a result folder");
        error_hint(&call->err, "try `cgbench report cgbench-results/latest`");
        return call_fail(call);
    }
    for (size_t i = 0; i < dirs->count; i++) {
        if (!record_load(call->pool, dirs->items[i], &records[i], &call->err) ||
            !call_state_direction(call, records[i].metric, &records[i].descriptors) ||
            !analysis_make(call->pool, &records[i], options_get(&call->options, "--metric"),
                           &analyses[i], &call->err))
            return call_fail(call);
        call_warn(call, &analyses[i].warnings);
    }
    report_results(call->pool, analyses, dirs->count, call->format->full, &report);
    return call_print(call, &report) ? EXIT_DONE : call_fail(call);
}
