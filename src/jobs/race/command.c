/* `race`: its order, and what can be refused before the first trial. */
#include "internal.h"

#include <string.h>
#include <unistd.h>

#define USUAL_TIME "1min"
enum { MOST_COMMANDS = 32 };

/* Without --names a command is its own name, and a second copy of it gets a number. */
static bool name_commands(struct call *call, struct pairs *commands)
{
    const struct strings *lines = &call->flags.operands;
    struct strings names =
        call->flags.names ? text_split_list(call->pool, call->flags.names) : *lines;

    if (names.count != lines->count)
        return error_input(&call->err, "--names has %s for %zu commands; give one for each",
                           counted(call->pool, names.count, "name"), lines->count);
    for (size_t i = 0; i < lines->count; i++) {
        const char *name = names.items[i];

        if (!name[strspn(name, " \t\n")] || !lines->items[i][strspn(lines->items[i], " \t\n")])
            return error_input(&call->err, "command %zu, or its name, is empty", i + 1);
        if (pairs_get(commands, name) && call->flags.names)
            return error_input(&call->err,
                               "--names has \"%.100s\" twice; give each command its own", name);
        while (pairs_get(commands, name))
            name = text_format(call->pool, "%s (%zu)", name, i + 1);
        pairs_set(call->pool, commands, name, lines->items[i]);
    }
    return true;
}

static bool check_lines(struct call *call)
{
    const struct strings *lines = &call->flags.operands;

    if (lines->count < 2 || lines->count > MOST_COMMANDS) {
        error_input(&call->err, "race takes from 2 to %d commands, each as one argument",
                    MOST_COMMANDS);
        return error_hint(&call->err, "write cgbench race './old data' './new data'");
    }
    FOR_EACH (line, lines->items, lines->count) {
        if (access(text_format(call->pool, "%s/" RECORD_FILE, *line), F_OK) == 0) {
            error_input(&call->err, "%s is a folder of results, and race takes commands", *line);
            return error_hint(&call->err, "use `cgbench compare` for saved results");
        }
    }
    return true;
}

bool race_order(struct call *call, struct order *order)
{
    struct flags *f = &call->flags;
    struct pairs commands = {0};

    if (!pairs_get(&f->settings, "decide"))
        pairs_set(call->pool, &f->settings, "decide", USUAL_TIME);
    f->sweep.settings = f->settings;
    return check_lines(call) && name_commands(call, &commands) && call_load_earlier(call, order) &&
           call_find_arena(call) &&
           race_write(call->pool, &f->sweep, &commands, &call->arena, &order->source, &order->notes,
                      &call->err);
}

bool race_check(const struct run *run, struct error *err)
{
    size_t count = 0;
    const struct race *races = races_list(run->pool, &run->header, &count);
    const struct question *q = &run->header.question;

    if (!run->experiment.decide_ns || run->request.baseline || run->request.is_baseline)
        return error_input(
            err, "a race needs a time above 0 under `decide`, and has no stored baseline");
    if (q->metric && !metric_describe(&q->descriptors, q->metric).better) {
        error_input(err, "the name %s does not tell which way is better, so there is no verdict",
                    q->metric);
        return error_hint(err, "add --better higher, or lower");
    }
    FOR_EACH (race, races, count)
        if (race->count < 2)
            count = 0;
    if (count)
        return true;
    error_input(
        err, "`goal: race` needs a measured tenant, and cases that differ only in their command");
    return error_hint(err, "see what `cgbench race --emit-experiment OLD NEW` prints");
}
