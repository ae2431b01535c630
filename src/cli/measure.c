/* What every measuring command does: check the input, take the host, run, save, analyse. */
#include "cli.h"

#include <inttypes.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>

/* The parts of one run, in the order in which they come to be. */
struct job {
    struct measurement *m;
    struct pool *pool;
    const struct options *options;
    struct error *err;
    struct cgroup_layout layout;
    struct abilities abilities;
    struct plan plan;
    struct record header, *resumed;
    struct account account;
    struct host_facts host;
    struct bench bench;
    struct folder folder;
    bool saved; /* the record has its header */
};

bool layout_for_call(struct call *call, struct cgroup_layout *layout)
{
    const char *parent = options_get(&call->options, "--parent");
    return cgroup_locate(call->pool, "", "self", layout, &call->err) &&
           (!parent || cgroup_enter_parent(call->pool, parent, layout, &call->err));
}

bool measure_begin(struct call *call, struct measurement *m)
{
    const char *usable = call->scope_cpus;
    struct cgroup_layout layout;
    struct cpulist mask;

    *m = (struct measurement){.call = call,
                              .source.sets = options_all(call->pool, &call->options, "--set")};
    if (options_get(&call->options, "--parent")) {
        if (!layout_for_call(call, &layout))
            return false;
        struct cpulist granted =
            cpulist_of(cgroup_granted_cpus(call->pool, &layout.places[CONTROLLER_CPUSET]));
        if (cpulist_get_affinity(0, &mask) && cpulist_count(&granted) > 0) {
            cpulist_keep(&mask, &granted);
            usable = cpulist_text(call->pool, &mask);
        }
    }
    if (!topology_load(call->pool, options_get(&call->options, "--within"), usable, &m->topology,
                       &call->err))
        return false;
    int *sizes = NEW(call->pool, int, (size_t)m->topology.cores);
    for (size_t i = 0; i < m->topology.count; i++)
        sizes[m->topology.cpus[i].core]++;
    m->arena = (struct arena){(int)m->topology.count, m->topology.cores, sizes,
                              go_service_find(call->pool) != NULL};
    return true;
}

static bool apply_options(const struct options *options, struct experiment *x, struct error *err)
{
    x->metric = options_get(options, "--metric") ?: x->metric;
    if (!options_integer(options, "--runs", 1, MOST_RUNS, &x->runs, err) ||
        !options_integer(options, "--warmup", 0, MOST_RUNS, &x->warmup, err) ||
        !options_integer(options, "--seed", 0, INT64_MAX, &x->seed, err) ||
        !options_duration(options, "--timeout", 0, &x->timeout_ns, err) ||
        !options_duration(options, "--sample",
                          text_equal(options_get(options, "--sample"), "0") ? 0 : MS, &x->sample_ns,
                          err) ||
        !options_percent(options, "--precision", &x->precision, err))
        return false;
    if (options_get(options, "--precision") && x->precision == 0)
        return error_input(err, "--precision must be above 0%%");
    if (x->precision > 0 && x->runs < 3)
        return error_input(err, "--precision needs a pilot of at least 3 rounds: raise --runs");
    if (options_get(options, "--resume") && !options_get(options, "--out"))
        return error_input(err, "--resume needs --out, to know which results to go on with");
    return true;
}

/* The command as typed, less what ties it to this folder and this user, and with the seed. */
static const char *repeat_command(const struct job *j)
{
    const struct strings *words = &j->m->call->words;
    struct strings kept = {0};
    bool in_command = false;

    strings_add(j->pool, &kept, "cgbench");
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *name = text_slice(j->pool, word, strcspn(word, "="));
        in_command = in_command || text_equal(word, "--");
        if (!in_command && text_has_word("--out --user --seed --format --parent", name, " "))
            i += text_equal(name, word);
        else if (in_command || !text_has_word("--resume --quiet --wait", word, " "))
            strings_add(j->pool, &kept, word);
        if (i == 0 && j->m->experiment.seed >= 0)
            strings_add(j->pool, &kept,
                        text_format(j->pool, "--seed=%" PRId64, j->m->experiment.seed));
    }
    return words_quote(j->pool, &kept);
}

static bool make_plan(struct job *j)
{
    if (!plan_make(j->pool, &j->m->experiment, &j->m->topology, &j->abilities, j->m->optional,
                   &j->plan, j->err))
        return false;
    campaign_describe(j->pool, &j->m->experiment, &j->plan, repeat_command(j), &j->header);
    return true;
}

/* The first plan assumes that the kernel has what its cgroup version can have. */
static bool check_input(struct job *j)
{
    static struct error why_not[FEATURE_COUNT];
    struct measurement *m = j->m;
    const struct cgroup_place *places = j->layout.places;
    const char *limited_by = NULL;

    if (!experiment_parse(j->pool, &m->source, &m->arena, &m->experiment, j->err) ||
        !apply_options(j->options, &m->experiment, j->err) || !layout_for_call(m->call, &j->layout))
        return false;
    j->abilities = (struct abilities){
        .features = FEATURE_ALL,
        .why_not = why_not,
        .cpu_version = places[CONTROLLER_CPU].version ?: 2,
        .cpuset_version = places[CONTROLLER_CPUSET].version ?: 2,
        .ceiling = m->topology.foreign
                       ? INFINITY
                       : cgroup_ceiling(j->pool, &places[CONTROLLER_CPU], &limited_by),
        .granted =
            m->topology.foreign ? NULL : cgroup_granted_cpus(j->pool, &places[CONTROLLER_CPUSET])};
    if (j->abilities.cpuset_version == 1 && !m->topology.foreign) {
        j->abilities.features &= ~(unsigned)FEATURE_PARTITION;
        cgroup_explain_v1_partitions(&why_not[__builtin_ctz(FEATURE_PARTITION)]);
    }
    if (m->target)
        m->experiment.metric = m->target->metric;
    return make_plan(j) && campaign_check(j->pool, &m->experiment, &j->header, j->err);
}

static bool check_folder(struct job *j)
{
    const char *out = options_get(j->options, "--out");
    struct stat info;

    if (!out)
        return true;
    if (!options_get(j->options, "--resume") ||
        stat(text_format(j->pool, "%s/" RECORD_FILE, out), &info) != 0)
        return folder_check_free(out, j->err);
    j->resumed = NEW(j->pool, struct record, 1);
    if (!record_load(j->pool, out, j->resumed, j->err))
        return j->resumed->whole_bytes == 0 &&
               (info.st_size == 0 || j->resumed->torn); /* killed while writing line 1 */
    return campaign_check_resume(j->resumed, &j->header, &j->host.facts, j->err);
}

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
    signal(SIGPIPE,
           SIG_IGN); /* a closed stdout or a full disk is an error to report, not a death */
    signal(SIGXFSZ, SIG_IGN);
    if (!bench_open(j->pool, &request, &j->bench, j->err))
        return false;

    const struct nest *nest = &j->bench.nest;
    const struct hierarchy *cpu = nest_hierarchy(nest, CONTROLLER_CPU);
    const char *limited_by = NULL;
    j->abilities =
        (struct abilities){nest->features,
                           nest->why_not,
                           nest_version(nest, CONTROLLER_CPU),
                           nest_version(nest, CONTROLLER_CPUSET),
                           cpu ? cgroup_ceiling(j->pool, &cpu->place, &limited_by) : INFINITY,
                           nest->cpus};
    if (!make_plan(j))
        return false;
    return j->plan.runnable > 0 ||
           error_host(j->err, "this host can run none of the cases: %s", j->plan.cases[0].skipped);
}

static struct strings all_notes(const struct job *j)
{
    const struct strings *lists[] = {&j->m->notes, &j->m->experiment.notes, &j->plan.notes};
    struct strings notes = {0};

    for (size_t l = 0; l < COUNT(lists); l++)
        for (size_t i = 0; i < lists[l]->count; i++)
            strings_add_once(j->pool, &notes, lists[l]->items[i]);
    for (size_t i = 0; i < notes.count; i++)
        output_note(text_format(j->pool, "note: %s", notes.items[i]));
    return notes;
}

static bool open_record(struct job *j)
{
    const struct experiment *x = &j->m->experiment;
    struct record_start start = {.date = NEW(j->pool, char, 32),
                                 .boot_id = j->host.boot_id,
                                 .runs = x->runs,
                                 .precision = x->precision,
                                 .host = j->host.facts,
                                 .notes = all_notes(j)};
    struct owner owner = {j->account.differs ? j->account.uid : (uid_t)-1, j->account.gid};
    bool has_header = j->resumed && j->resumed->whole_bytes > 0;
    uint32_t seed = 0;

    if (has_header || x->seed < 0)
        j->m->experiment.seed = has_header                              ? j->resumed->seed
                                : getrandom(&seed, sizeof(seed), 0) > 0 ? seed
                                                                        : 1;
    j->header.seed = x->seed;
    j->header.command = repeat_command(j);
    strftime((char *)start.date, 32, "%Y-%m-%dT%H:%M:%SZ", gmtime(&(time_t){time(NULL)}));
    for (size_t i = 0; i < j->host.noise_count; i++) {
        pairs_set(j->pool, &start.noise, j->host.noise[i].name, j->host.noise[i].finding);
        if (text_has_word("limited_parent isolated sched_ext", j->host.noise[i].name, " "))
            output_note(text_format(j->pool, "warning: %s; %s", j->host.noise[i].finding,
                                    j->host.noise[i].fix));
    }
    if (!folder_open(j->pool, options_get(j->options, "--out"), owner, j->resumed, &j->folder,
                     j->err) ||
        (!has_header && !folder_add_header(&j->folder, &j->header, j->err)))
        return false;
    j->saved = true;
    return folder_add_start(&j->folder, &start, j->err);
}

static bool run_campaign(struct job *j)
{
    struct measurement *m = j->m;
    struct campaign campaign = {.pool = j->pool,
                                .experiment = &m->experiment,
                                .plan = &j->plan,
                                .bench = &j->bench,
                                .folder = &j->folder,
                                .header = &j->header,
                                .resumed = j->resumed,
                                .on_progress = progress_show};

    if (j->resumed)
        output_note(
            text_format(j->pool, "going on from %zu saved trials", j->resumed->trial_count));
    if (m->target)
        return campaign_search(&campaign, m->target, &m->sizings, &m->sizing_count, j->err);
    output_note(job_size(j->pool, &m->experiment, &j->plan));
    return campaign_run_rounds(&campaign, j->err);
}

/* Whatever stopped the run, the tables show the trials that it saved. */
static bool derive(struct job *j, struct error *err)
{
    struct measurement *m = j->m;
    const char *metric = m->experiment.metric;

    if (!folder_sync(&j->folder, INFINITY, err) ||
        !record_load(j->pool, j->folder.path, &m->record, err))
        return false;
    if (metric && name_index_find(&m->record.metric_index, metric) == NOT_FOUND) {
        output_note(text_format(
            j->pool, "warning: no trial reported the metric %s, so the usual one is shown",
            metric));
        metric = NULL;
    }
    return analysis_make(j->pool, &m->record, metric, &m->analysis, err) &&
           report_write_folder(j->pool, &m->analysis, &j->folder, err);
}

bool measure_run(struct measurement *m)
{
    struct call *call = m->call;
    struct job j = {.m = m,
                    .pool = call->pool,
                    .options = &call->options,
                    .err = &call->err,
                    .folder = {.dir_fd = -1, .record_fd = -1, .logs_fd = -1}};
    struct error later;

    if (!check_input(&j))
        return false;
    if (options_get(j.options, "--emit-experiment"))
        return emit_experiment(m);
    if (options_get(j.options, "--dry-run")) {
        all_notes(&j);
        return dry_run_print(m, &j.plan, &j.header, &j.abilities);
    }
    doctor_describe(j.pool, &m->topology, &j.layout, &j.host);
    if (!account_find(j.pool, options_get(j.options, "--user"), &j.account, j.err) ||
        !check_folder(&j))
        return false;

    bool ok = take_host(&j) && open_record(&j) && run_campaign(&j);
    progress_end();
    ok = (!j.bench.request.topology || bench_close(&j.bench, ok ? j.err : &later)) && ok;
    ok = (!j.saved || derive(&j, ok ? j.err : &later)) && ok;
    folder_close(&j.folder);
    m->stop_signal = j.bench.stop_signal;
    m->measured = ok;
    return ok;
}
