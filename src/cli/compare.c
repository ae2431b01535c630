#include "cli.h"

static bool load_side(struct call *call, const char *option, size_t operand, struct side *side)
{
    struct strings dirs = options_all(call->pool, &call->options, option);

    if (call->options.operands.count == 2)
        strings_add(call->pool, &dirs, call->options.operands.items[operand]);
    if (dirs.count == 0 || call->options.operands.count == 1) {
        error_input(&call->err, "compare needs an old and a new result");
        return error_hint(&call->err, "write `cgbench compare OLD NEW`, or use --old and --new");
    }
    struct record *records = NEW(call->pool, struct record, dirs.count);
    *side = (struct side){records, dirs.count};
    for (size_t i = 0; i < dirs.count; i++)
        if (!record_load(call->pool, dirs.items[i], &records[i], &call->err))
            return false;
    return true;
}

/* -1 for the first choice and 1 for the second; left alone without the option. */
static bool read_choice(struct call *call, const char *option, const char *const choices[2],
                        int *chosen)
{
    const char *text = options_get(&call->options, option);

    if (text)
        *chosen = text_equal(text, choices[1]) ? 1 : -1;
    return !text || name_lookup(text, choices, 2, sizeof(*choices)) ||
           error_unknown(&call->err, text_format(call->pool, "value of %s", option), text, choices,
                         2, sizeof(*choices));
}

int compare_main(struct call *call)
{
    struct compare_request request = {.metric = options_get(&call->options, "--metric"),
                                      .margin = 0.05};
    struct comparison comparison;
    struct report report;
    int strictness = 0;

    if (!options_percent(&call->options, "--margin", &request.margin, &call->err) ||
        !read_choice(call, "--better", (const char *[]){"lower", "higher"}, &request.direction) ||
        !read_choice(call, "--fail-on", (const char *[]){"regressed", "inconclusive"},
                     &strictness) ||
        !load_side(call, "--old", 0, &request.old) || !load_side(call, "--new", 1, &request.new) ||
        !compare_sides(call->pool, &request, &comparison, &call->err))
        return call_fail(call);
    call_warn(call, &comparison.warnings);
    report_comparison(call->pool, &request, &comparison, strictness > 0, &report);
    if (!call_print(call, &report))
        return call_fail(call);
    return comparison_passes(&comparison, strictness > 0) ? EXIT_DONE : EXIT_GATE_FAILED;
}
