/* `compare` */
#include "internal.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* It would pass for a repetition, and narrow the interval. */
static bool check_no_repeats(const struct strings *dirs, struct error *err)
{
    SCRATCH_POOL(pool);
    struct name_index seen = {0};
    struct stat info;

    FOR_EACH (dir, dirs->items, dirs->count) {
        if (stat(*dir, &info) != 0)
            continue;
        const char *identity =
            text_format(&pool, "%ju:%ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino);
        if (name_index_find(&seen, identity) != NOT_FOUND) {
            error_input(err, "%s is given twice on one side", *dir);
            return error_hint(err, "give each result once");
        }
        name_index_add(&pool, &seen, identity, 0);
    }
    return true;
}

/* Or a command line that starts with one. */
static bool is_program(struct pool *pool, const char *operand)
{
    const char *name = text_slice(pool, operand, strcspn(operand, " "));
    struct stat info;

    if (stat(name, &info) == 0)
        return S_ISREG(info.st_mode) && info.st_mode & S_IXUSR;
    return *name && strchr(operand, ' ') && path_find_program(pool, name);
}

static bool refuse_program(const char *operand, struct error *err)
{
    error_input(err, "%s is a program, and compare takes folders of results", operand);
    return error_hint(err, "to time two programs against each other, use `cgbench race OLD NEW`");
}

static bool load_side(struct call *call, struct strings dirs, bool is_new, struct side *side)
{

    const struct strings *operands = &call->flags.operands;

    for (size_t i = 0; i < operands->count; i++)
        if (is_new == (i + 1 == operands->count))
            strings_add(call->pool, &dirs, operands->items[i]);
    if (dirs.count == 0 || call->flags.operands.count == 1) {
        error_input(&call->err, "compare needs an old and a new result");
        return error_hint(&call->err, "write `cgbench compare OLD NEW`, or use --old and --new");
    }
    struct record *records = NEW(call->pool, struct record, dirs.count);
    *side = (struct side){records, dirs.count};
    for (size_t i = 0; i < dirs.count; i++) {
        if (!call_load_trials(call, dirs.items[i], &records[i]))
            return !records[i].version && is_program(call->pool, dirs.items[i])
                       ? refuse_program(dirs.items[i], &call->err)
                       : false;
        flags_state_direction(call->pool, &call->flags, &records[i].question);
    }
    return check_no_repeats(&dirs, &call->err);
}

int compare_main(struct call *call)
{
    struct compare_request request = {.metric = call->flags.metric,
                                      .margin = isnan(call->flags.margin) ? DEFAULT_MARGIN
                                                                          : call->flags.margin,
                                      .fail_on = call->flags.fail_on};
    struct findings warnings = {.pool = call->pool};
    struct comparison comparison;
    struct report report;

    if (!load_side(call, call->flags.old, false, &request.old) ||
        !load_side(call, call->flags.new, true, &request.new) ||
        !compare_sides(call->pool, &request, &comparison, &call->err))
        return call_fail(call);
    gate_warn(&comparison, true, &warnings);
    call_warn(call, &warnings);
    if (!call->format->for_people || call->flags.output)
        output_note(gate_headline(call->pool, &comparison));
    gate_report(call->pool, &comparison, &warnings, &report);
    if (!call_print(call, &report))
        return call_fail(call);
    return call_gate_status(call, &comparison.tally);
}
