#include "cli.h"

#include <sys/stat.h>

/* It would pass for a repetition, and narrow the interval. */
static bool check_no_repeats(const struct strings *dirs, struct error *err)
{
    SCRATCH_POOL(pool);
    struct strings seen = {0};
    struct stat info;

    FOR_EACH (dir, dirs->items, dirs->count) {
        if (stat(*dir, &info) != 0)
            continue;
        const char *identity =
            text_format(&pool, "%ju:%ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino);
        if (strings_find(&seen, identity) != NOT_FOUND) {
            error_input(err, "%s is given twice on one side", *dir);
            return error_hint(err, "give each result once");
        }
        strings_add(&pool, &seen, identity);
    }
    return true;
}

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
        if (!record_load(call->pool, dirs.items[i], &records[i], &call->err) ||
            !call_state_direction(call, NULL, &records[i].descriptors))
            return false;
    return check_no_repeats(&dirs, &call->err);
}

bool call_read_strictness(struct call *call, bool *is_strict)
{
    static const char *const choices[] = {"regressed", "inconclusive"};
    const char *text = options_get(&call->options, "--fail-on") ?: choices[0];

    *is_strict = text_equal(text, "inconclusive");
    return LOOKUP(text, choices) || ERROR_UNKNOWN(&call->err, "value of --fail-on", text, choices);
}

int compare_main(struct call *call)
{
    struct compare_request request = {.metric = options_get(&call->options, "--metric"),
                                      .margin = 0.05};
    struct comparison comparison;
    struct report report;

    if (!options_percent(&call->options, "--margin", &request.margin, &call->err) ||
        !call_read_strictness(call, &request.is_strict) ||
        !load_side(call, "--old", 0, &request.old) || !load_side(call, "--new", 1, &request.new) ||
        !compare_sides(call->pool, &request, &comparison, &call->err))
        return call_fail(call);
    call_warn(call, &comparison.warnings);
    if (!call->format->for_people || options_get(&call->options, "--output"))
        output_note(comparison_headline(call->pool, &request, &comparison));
    report_comparison(call->pool, &request, &comparison, &report);
    if (!call_print(call, &report))
        return call_fail(call);
    return comparison_passes(&comparison, request.is_strict) ? EXIT_DONE : EXIT_GATE_FAILED;
}
