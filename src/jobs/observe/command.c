/* `observe`, and `report` of its folders. */
#include "internal.h"

static struct what_if_request request_of(const struct flags *f)
{
    return (struct what_if_request){f->sweep.cpus, f->sweep.periods, f->sweep.bursts, f->aim};
}

static bool print(struct call *call, const struct survey *survey, bool has_page)
{
    struct report report;

    report_survey(call->pool, survey, call->format->full, &report);
    report.folder = has_page ? survey->recordings->head.path : NULL;
    call_warn(call,
              survey_is_one_group(survey) ? &survey->groups->live->warnings : &survey->warnings);
    return call_print(call, &report);
}

int observe_report(struct call *call)
{
    const struct strings *dirs = &call->flags.operands;
    struct recording *recordings = NEW(call->pool, struct recording, dirs->count);
    struct survey survey;

    if (call->format->subjects == SHOWS_TRIALS && !call_check_format(call, "an observation"))
        return call_fail(call);
    for (size_t i = 0; i < dirs->count; i++)
        if (!recording_load(call->pool, dirs->items[i], &recordings[i], &call->err))
            return call_fail(call);
    if (!survey_make(call->pool, recordings, dirs->count, request_of(&call->flags), &survey,
                     &call->err) ||
        !print(call, &survey, false))
        return call_fail(call);
    return EXIT_DONE;
}

static bool write_files(struct pool *pool, const struct survey *survey, struct folder *folder,
                        struct error *err)
{
    struct report report;

    report_survey(pool, survey, true, &report);
    bool ok = folder_write_report(folder, "summary.csv", &csv_format, &report, err) &&
              folder_write_report(folder, "report.html", &html_format, &report, err);

    report_free(&report);
    return ok;
}

/* Whatever ended the recording, it shows what was saved. */
static bool tell(struct call *call, struct observer *o, struct error *err)
{
    struct survey survey;

    if (!survey_make(call->pool, &o->recording, 1, o->request, &survey, err))
        return false;
    bool has_page = write_files(call->pool, &survey, &o->folder, err);

    if (!print(call, &survey, has_page))
        return error_after(has_page, err, &call->err);
    if (has_page && !call->format->is_brief)
        output_note(
            text_format(call->pool, "results are in %s; open report.html there", o->folder.path));
    return has_page;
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
    struct error later;

    if (strings_find(&f->operands, "") != NOT_FOUND) {
        error_input(&call->err, "observe needs a target, and one is empty");
        error_hint(&call->err, "name a container, a unit, a cgroup's path or a process id, or none "
                               "for the whole host");
        return call_fail(call);
    }
    if (!what_if_check(&o.request, &call->err) || !call_find_arena(call))
        return call_fail(call);
    bool ok = observer_record(&o, &call->err);

    if (o.is_saved && !tell(call, &o, &later))
        ok = error_after(ok, &call->err, &later);
    folder_close(&o.folder);
    FOR_EACH (warning, o.folder.warnings.items, o.folder.warnings.count)
        output_warning(*warning);
    if (!ok)
        return call_fail(call);
    return o.stop_signal ? EXIT_SIGNAL + o.stop_signal : EXIT_DONE;
}
