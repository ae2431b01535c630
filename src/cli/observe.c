#include "cli.h"

static struct what_if_request request_of(const struct flags *f)
{
    return (struct what_if_request){f->sweep.cpus, f->sweep.periods, f->sweep.bursts, f->aim};
}

static bool print(struct call *call, const struct node *node, bool has_page)
{
    struct report report;

    report_node(call->pool, node, call->format->full, &report);
    report.folder = has_page ? node->records->path : NULL;
    call_warn(call, node_is_one_group(node) ? &node->groups->live->warnings : &node->warnings);
    return call_print(call, &report);
}

int observation_report(struct call *call, const struct record *records, size_t count)
{
    struct node node;

    return (call->format->subjects != OF_TRIALS || call_check_format(call, "an observation")) &&
                   node_make(call->pool, records, count, request_of(&call->flags), &node,
                             &call->err) &&
                   print(call, &node, false)
               ? EXIT_DONE
               : call_fail(call);
}

static void tell_beginning(const struct observer *o)
{
    output_note(text_format(o->pool,
                            "observing %s for %s; Ctrl-C stops early, and keeps the samples",
                            o->targets.count == 1 ? o->observation.group : o->observation.target,
                            duration_rounded(o->pool, (double)o->duration_ns / SECOND)));
}

int observe_main(struct call *call)
{
    const struct flags *f = &call->flags;
    struct observer o = {
        .pool = call->pool,
        .topology = &call->topology,
        .command = text_format(call->pool, "cgbench %s", words_quote(call->pool, &call->words)),
        .out = f->out,
        .user = f->user,
        .targets = f->operands,
        .request = request_of(f),
        .duration_ns = f->duration_ns ?: 60 * SECOND,
        .step_us = f->step_ns / US,
        .traces = f->traces,
        .on_begin = tell_beginning};
    struct node node;
    struct error later; /* the first failure matters more */

    if (strings_find(&f->operands, "") != NOT_FOUND) {
        error_input(&call->err, "observe needs a target, and one is empty");
        error_hint(&call->err, "name a container, a unit, a cgroup's path or a process id, or none "
                               "for the whole host");
        return call_fail(call);
    }
    if (!what_if_check(&o.request, &call->err) || !call_find_arena(call))
        return call_fail(call);
    bool ok = run_observe(&o, &call->err);
    if (o.is_saved &&
        node_make(call->pool, &o.folder.record, 1, o.request, &node, ok ? &call->err : &later)) {
        bool has_page =
            report_write_observed(call->pool, &node, &o.folder, ok ? &call->err : &later);
        ok = print(call, &node, has_page) && has_page && ok;
        if (has_page && !call->format->is_brief)
            output_note(text_format(call->pool, "results are in %s; open report.html there",
                                    o.folder.path));
    } else {
        ok = false;
    }
    folder_close(&o.folder);
    FOR_EACH (warning, o.folder.warnings.items, o.folder.warnings.count)
        output_warning(*warning);
    if (!ok)
        return call_fail(call);
    return o.stop_signal ? EXIT_SIGNAL + o.stop_signal : EXIT_DONE;
}
