/* Takes the host and the folder, and lets a strategy run. */
#include "internal.h"

#include <math.h>
#include <signal.h>

static bool check_borrowed(const struct run *run, bool *wants_partition, struct error *err)
{
    const struct experiment *x = &run->experiment;

    FOR_EACH (c, x->cases, x->case_count) {
        FOR_EACH (t, c->tenants, c->tenant_count) {
            *wants_partition = *wants_partition || t->limits.partition;
            FOR_EACH (pid, t->pids, t->pid_count)
                if (!borrow_check(&run->request.layout, *pid, err))
                    return experiment_blame(x, t, err);
        }
    }
    return true;
}

static bool runs_programs(const struct experiment *x)
{
    FOR_EACH (c, x->cases, x->case_count)
        FOR_EACH (t, c->tenants, c->tenant_count)
            if (t->kind == TENANT_COMMAND || t->kind == TENANT_PIDS)
                return true;
    return false;
}

static struct strings list_made_files(struct pool *pool, const struct experiment *x)
{
    struct strings paths = {0};

    FOR_EACH (c, x->cases, x->case_count)
        FOR_EACH (t, c->tenants, c->tenant_count)
            if (t->config && t->config->made_file)
                strings_add_once(pool, &paths, t->config->made_file);
    return paths;
}

static struct pairs list_knobs(struct pool *pool, const struct experiment *x)
{
    struct pairs knobs = {0};
    struct name_index seen = {0};

    FOR_EACH (c, x->cases, x->case_count) {
        FOR_EACH (knob, c->knobs.items, c->knobs.count) {
            const char *key = text_format(pool, "%s=%s", knob->name, knob->value);

            if (name_index_find(&seen, key) == NOT_FOUND)
                *PUSH(pool, knobs.items, knobs.count) = *knob;
            name_index_add(pool, &seen, key, 0);
        }
    }
    return knobs;
}

/* Before any trial, so that a value that the kernel refuses wastes none. */
static bool try_files(struct run *run, struct error *err)
{
    FOR_EACH (c, run->plan.cases, run->plan.count) {
        FOR_EACH (pt, c->tenants, c->count) {
            struct cpu_limits limits = pt->limits;

            limits.partition = false;
            if (!c->skipped && limits.files.count && !bench_try(&run->bench, &limits, err)) {
                error_prefix(err, "tenant \"%s\"", pt->tenant->name);
                return error_hint(err, "check that this kernel and cgroup version have that file, "
                                       "and take that value");
            }
        }
    }
    return true;
}

static bool take_host(struct run *run, const struct account *account, struct error *err)
{
    struct run_request *r = &run->request;
    struct bench_request request = {.layout = &r->layout,
                                    .topology = r->topology,
                                    .account = *account,
                                    .own_parent = r->own_parent,
                                    .measures = true,
                                    .freezes = run->header.question.goal == GOAL_RACE,
                                    .wait = r->wait,
                                    .counts_waits = runs_programs(&run->experiment),
                                    .profiles = run->experiment.profiles,
                                    .made_files = list_made_files(run->pool, &run->experiment),
                                    .knobs = list_knobs(run->pool, &run->experiment),
                                    .on_note = r->on_note,
                                    .on_warning = r->on_warning};
    bool wants_partition = false;

    if (!check_borrowed(run, &wants_partition, err))
        return false;
    /* A partition cannot be made inside a scope. */
    if (r->own_parent && !r->topology->foreign &&
        !(wants_partition && cgroup_enter_top(run->pool, &r->layout)))
        cgroup_enter_scope(&r->layout, &r->words, cpulist_text(run->pool, &r->topology->arena));
    /* A closed stdout or a full disk is an error to report, not a death. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* The folder is looked at after the wait, during which another run may have written there. */
    if (!bench_reserve(run->pool, &request, &run->bench, err) ||
        !(r->resume ? folder_reopen(&run->folder, r->wait, err)
                    : folder_check_free(&run->folder, err)))
        return false;
    /* Counting costs a little at each context switch, so trials that are compared do it alike. */
    const struct record *earlier = r->baseline ?: &run->folder.record;
    run->bench.request.counts_cycles = earlier->trial_count == 0 || record_has_cycles(earlier);
    run_describe_host(run->pool, r->topology, &r->layout, &run->host);
    if (!bench_open(run->pool, &run->bench, err))
        return false;

    const struct nest *nest = &run->bench.nest;
    const struct hierarchy *cpu = nest_hierarchy(nest, CONTROLLER_CPU);
    run->abilities =
        (struct abilities){nest->features,
                           nest->why_not,
                           nest_version(nest, CONTROLLER_CPU),
                           nest_version(nest, CONTROLLER_CPUSET),
                           cpu ? cgroup_ceiling(run->pool, &cpu->place, NULL) : INFINITY,
                           nest->cpus};
    if (!run_describe(run, err) || !try_files(run, err))
        return false;
    return run->plan.runnable > 0 ||
           error_host(err, "this host can run none of the cases: %s", run->plan.cases[0].skipped);
}

bool run_measure(struct run *run, run_strategy *strategy, struct error *err)
{
    struct account account;
    struct error later;
    bool ok = account_find(run->pool, run->request.user, &account, err);

    run->folder = folder_describe(run->request.out, account_owner(&account));
    ok = ok && (run->request.resume || folder_check_free(&run->folder, err)) &&
         take_host(run, &account, err) && run_begin_record(run, err);
    if (ok) {
        run->request.on_begin(run);
        rounds_begin(run);
        ok = strategy(run, err);
    }
    if (run->bench.request.topology && !bench_close(&run->bench, &later))
        ok = error_after(ok, err, &later);
    if (run->is_saved && !folder_sync(&run->folder, INFINITY, &later))
        ok = error_after(ok, err, &later);
    record_settle(&run->folder.record);
    return ok;
}
