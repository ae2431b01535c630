/* The experiment of a measuring command: from a file, or from the flags of a sweep. */
#include "cgbench/call.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#define ENV_SCOPE_FILE "CGBENCH_SCOPE_FILE"

/* Under systemd we start ourselves again, and a pipe can be read only once. */
static bool read_source(struct call *call, const char *path, const char **text)
{
    const char *kept = call->scope_cpus ? getenv(ENV_SCOPE_FILE) : NULL;

    if (!experiment_read_file(call->pool, kept ? kept : path, text, &call->err))
        return false;
    int fd = kept ? -1 : memfd_create("experiment", 0);
    if (fd >= 0 && file_write_all(fd, *text, strlen(*text)))
        setenv(ENV_SCOPE_FILE, text_format(call->pool, "/proc/self/fd/%d", fd), 1);
    return true;
}

static int judge(const struct call *call, const size_t *tally)
{
    (void)call;
    return tally[VERDICT_FAILS] ? EXIT_GATE_FAILED : EXIT_DONE;
}

bool call_load_earlier(struct call *call, struct order *order)
{
    struct flags *f = &call->flags;
    struct record *baseline = NEW(call->pool, struct record, 1),
                  *resumed = NEW(call->pool, struct record, 1);

    call->records.unforked = true;
    if (f->against && !(record_load(&call->records, f->against, baseline, &call->err) &&
                        call_check_trials(call, f->against, baseline)))
        return false;
    order->baseline = f->against ? baseline : NULL;
    /* What is wrong with it is told when the folder is opened. */
    order->resumed = f->resume &&
                             record_load(&call->records, f->out, resumed, &(struct error){0}) &&
                             resumed->version
                         ? resumed
                         : NULL;

    const struct record *earlier = order->resumed ?: order->baseline;
    if (earlier && !f->sweep.work_cpus)
        f->sweep.work_cpus = MIN(earlier->work_cpus, CPULIST_MAX);
    return true;
}

bool order_from_file(struct call *call, struct order *order)
{
    if (call->flags.operands.count == 0) {
        error_input(&call->err, "run needs an experiment file");
        return error_hint(&call->err, "`cgbench sweep --emit-experiment` prints one to start from");
    }
    const char *path = call->flags.operands.items[0];
    *order = (struct order){.source = {.origin = path, .preset = call->flags.preset},
                            .from_stdin = text_has_word("- /dev/stdin", path, " "),
                            .judge = judge};
    return call_find_arena(call) && read_source(call, path, &order->source.text) &&
           call_load_earlier(call, order);
}

bool order_from_flags(struct call *call, struct order *order)
{
    struct sweep *sweep = &call->flags.sweep;

    sweep->settings = call->flags.settings;
    /* A mode that nobody named may be missing; one that was asked for may not. */
    if (!sweep->modes && !sweep->distances && !sweep->tries.count)
        order->optional =
            FEATURE_CPUSET | FEATURE_SHARE | (sweep->periods || sweep->bursts ? 0 : FEATURE_QUOTA);
    if (!call_load_earlier(call, order))
        return false;
    /* A gate needs the work of its baseline. */
    sweep->is_brief = order->baseline ? record_last_start(order->baseline)->decide_s > 0
                                      : call->flags.decide_ns > 0;
    return call_find_arena(call) &&
           (sweep->tries.count ? try_write : sweep_write)(
               call->pool, sweep, &call->arena, &order->source, &order->notes, &call->err);
}
