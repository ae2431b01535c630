/* What every measuring command does: check the input, take the host, run, save, analyse. */
#include "job.h"

static bool check_borrowed(struct job *j, bool *wants_partition)
{
    const struct experiment *x = &j->m->experiment;

    FOR_EACH (c, x->cases, x->case_count) {
        FOR_EACH (t, c->tenants, c->tenant_count) {
            *wants_partition = *wants_partition || t->limits.partition;
            for (size_t i = 0; i < t->pid_count; i++)
                if (!borrow_check(&j->layout, t->pids[i], j->err))
                    return experiment_blame(x, t, j->err);
        }
    }
    return true;
}

static bool take_host(struct job *j)
{
    struct call *call = j->m->call;
    struct bench_request request = {.layout = &j->layout,
                                    .topology = &j->m->topology,
                                    .account = j->account,
                                    .own_parent = !options_get(j->options, "--parent"),
                                    .measures = true,
                                    .wait = options_get(j->options, "--wait") != NULL,
                                    .on_note = output_note};
    bool wants_partition = false;

    if (!check_borrowed(j, &wants_partition))
        return false;
    /* A partition cannot be made inside a scope. */
    if (request.own_parent && !j->m->topology.foreign &&
        !(wants_partition && cgroup_enter_top(j->pool, &j->layout)))
        cgroup_enter_scope(&j->layout, &call->words, cpulist_text(j->pool, &j->m->topology.arena));
    /* A closed stdout or a full disk is an error to report, not a death. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* The folder is looked at after the wait, during which another run may have written there. */
    if (!bench_reserve(j->pool, &request, &j->bench, j->err) ||
        !(options_get(j->options, "--resume") ? folder_reopen(j->folder, request.wait, j->err)
                                              : folder_check_free(j->folder, j->err)))
        return false;
    doctor_describe(j->pool, &j->m->topology, &j->layout, &j->host);
    if (!bench_open(j->pool, &j->bench, j->err))
        return false;

    const struct nest *nest = &j->bench.nest;
    const struct hierarchy *cpu = nest_hierarchy(nest, CONTROLLER_CPU);
    j->abilities = (struct abilities){nest->features,
                                      nest->why_not,
                                      nest_version(nest, CONTROLLER_CPU),
                                      nest_version(nest, CONTROLLER_CPUSET),
                                      cpu ? cgroup_ceiling(j->pool, &cpu->place, NULL) : INFINITY,
                                      nest->cpus};
    if (!job_plan(j))
        return false;
    return j->plan.runnable > 0 ||
           error_host(j->err, "this host can run none of the cases: %s", j->plan.cases[0].skipped);
}

static bool run_campaign(struct job *j)
{
    struct measurement *m = j->m;
    struct campaign campaign = {.pool = j->pool,
                                .experiment = &m->experiment,
                                .plan = &j->plan,
                                .bench = &j->bench,
                                .folder = j->folder,
                                .header = &j->header,
                                .on_progress = progress_show};

    if (j->folder->record.trial_count)
        output_note(
            text_format(j->pool, "going on from %zu saved trials", j->folder->record.trial_count));
    output_note(plan_size_text(m, &j->plan));
    campaign_begin(&campaign);
    if (m->target)
        return campaign_search(&campaign, m->target, j->err);
    return campaign_run_rounds(&campaign, j->err);
}

/* Whatever stopped the run, the tables show the trials that it saved. */
static bool derive(struct job *j, struct error *err)
{
    struct measurement *m = j->m;
    const char *metric = m->experiment.metric;

    if (!folder_sync(j->folder, INFINITY, err))
        return false;
    record_settle(&j->folder->record);
    m->record = j->folder->record;
    if (metric && name_index_find(&m->record.metric_index, metric) == NOT_FOUND) {
        if (!m->target)
            output_note(text_format(
                j->pool, "warning: no trial reported the metric %s, so the usual one is shown",
                metric));
        metric = NULL;
    }
    return analysis_make(j->pool, &m->record, metric, &m->analysis, err) &&
           report_write_folder(j->pool, &m->analysis, j->folder, err);
}

bool measure_run(struct measurement *m)
{
    struct call *call = m->call;
    struct job j = {.m = m,
                    .pool = call->pool,
                    .options = &call->options,
                    .err = &call->err,
                    .folder = &m->folder};
    struct error later;

    if (!job_check_input(&j))
        return false;
    if (options_get(j.options, "--emit-experiment"))
        return emit_experiment(m);
    if (options_get(j.options, "--dry-run")) {
        job_tell_notes(&j);
        return dry_run_print(m, &j.plan, &j.header, &j.abilities);
    }
    if (!account_find(j.pool, options_get(j.options, "--user"), &j.account, j.err))
        return false;
    m->folder = folder_describe(options_get(j.options, "--out"), account_owner(&j.account));

    bool ok = (options_get(j.options, "--resume") || folder_check_free(j.folder, j.err)) &&
              take_host(&j) && job_open_record(&j) && run_campaign(&j);
    progress_end();
    const char *unread = j.saved ? job_unread_input(&j) : NULL;
    if (unread)
        output_note(text_format(j.pool, "note: %s", unread));
    ok = (!j.bench.request.topology || bench_close(&j.bench, ok ? j.err : &later)) && ok;
    ok = (!j.saved || derive(&j, ok ? j.err : &later)) && ok;
    folder_close(j.folder);
    FOR_EACH (warning, m->folder.warnings.items, m->folder.warnings.count)
        output_warning(*warning);
    m->stop_signal = j.bench.stop_signal;
    m->measured = ok;
    return ok;
}
