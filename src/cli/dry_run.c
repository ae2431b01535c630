/* What a command would do: --dry-run and --emit-experiment. */
#include "cli.h"

#include <math.h>
#include <stdio.h>

void emit_experiment(struct pool *pool, const struct experiment_source *source)
{
    struct strings flags = {0};

    if (source->preset)
        strings_add(pool, &flags, text_format(pool, "--preset=%s", source->preset));
    for (size_t i = 0; i < source->sets.count; i++)
        strings_add(pool, &flags, text_format(pool, "--set=%s", source->sets.items[i]));
    if (flags.count)
        printf("# For the same run: cgbench run FILE %s\n",
               utf8_printable(pool, words_quote(pool, &flags)));
    fputs(source->text, stdout);
}

/* When nothing is too close to call. */
static double run_trials_expected(const struct run *run)
{
    if (run->header.question.goal == GOAL_SIZE)
        return (double)size_count_trials(run);
    return (double)run->plan.runnable * (double)(run->experiment.runs + run->experiment.warmup);
}

double plan_seconds(const struct run *run)
{
    double round_s = 0;

    FOR_EACH (c, run->plan.cases, run->plan.count)
        round_s += c->skipped ? 0 : c->estimate_s;
    return round_s * run_trials_expected(run) / (double)run->plan.runnable;
}

const char *plan_shortfall_text(const struct run *run, double seconds)
{
    const struct experiment *x = &run->experiment;

    if (!x->decide_ns || x->question.goal == GOAL_SIZE || run->request.is_baseline ||
        isnan(seconds) || seconds * SECOND <= (double)x->decide_ns)
        return NULL;
    return text_format(run->pool,
                       "%s cannot hold the first %d rounds, which take about %s, so much may stay "
                       "undecided; give --decide more time, or run fewer cases",
                       duration_rounded(run->pool, (double)x->decide_ns / SECOND), (int)x->runs,
                       duration_rounded(run->pool, ceil(seconds)));
}

static bool warms_a_server(const struct experiment *x)
{
    FOR_EACH (c, x->cases, x->case_count)
        FOR_EACH (t, c->tenants, c->tenant_count)
            if (t->is_warmed)
                return true;
    return false;
}

const char *plan_size_text(const struct run *run)
{
    struct pool *pool = run->pool;
    const struct plan *plan = &run->plan;
    const struct experiment *x = &run->experiment;
    double cases = (double)plan->runnable, rounds = (double)(x->runs + x->warmup),
           seconds = plan_seconds(run), trials = run_trials_expected(run);

    if (x->decide_ns && x->question.goal != GOAL_SIZE)
        return text_format(
            pool,
            run->request.is_baseline ? "%.0f case%s, as a baseline, for %s"
                                     : "%.0f case%s, until they are settled, for at most %s",
            cases, plural(cases), duration_rounded(pool, (double)x->decide_ns / SECOND));
    const char *count =
        run->header.question.goal == GOAL_SIZE
            ? text_format(pool, "a search of about %.0f trials", trials)
            : text_format(pool, "%.0f case%s x %.0f round%s = %.0f trial%s", cases, plural(cases),
                          rounds, plural(rounds), trials, plural(trials));
    return text_format(pool, "%s%s%s%s", count,
                       isnan(seconds) ? ""
                                      : text_format(pool, ", at a guess about %s",
                                                    duration_rounded(pool, ceil(seconds))),
                       !isnan(seconds) && warms_a_server(x)
                           ? ", or several times that for a server that warms slowly"
                           : "",
                       x->precision > 0 ? ", and then as many as the precision needs" : "");
}

static bool has_smt(const struct topology *topology)
{
    return (size_t)topology->cores < topology->count;
}

/* That a pinned group has threads of; NAN if it is not pinned. */
static double count_cores(const struct topology *topology, const struct planned_tenant *planned)
{
    struct cpulist cpus = cpulist_of(planned->cpus);
    int count = 0, last = -1;

    FOR_EACH (cpu, topology->cpus, topology->count) {
        if (cpulist_has(&cpus, cpu->id) && cpu->core != last) {
            last = cpu->core;
            count++;
        }
    }
    return planned->pinned ? (double)count : NAN;
}

static void add_case(struct table *table, const struct planned_case *c, const char *label,
                     const struct abilities *abilities, const struct topology *topology)
{
    struct pool *pool = table->pool;

    for (size_t t = 0; t < c->count; t++) {
        const struct planned_tenant *planned = &c->tenants[t];
        struct settings settings = cgroup_settings(pool, &planned->limits, abilities->cpu_version,
                                                   abilities->cpuset_version);
        struct strings writes = {0};
        for (size_t i = 0; i < settings.count; i++)
            strings_add(
                pool, &writes,
                text_format(pool, "%s=%s", settings.items[i].file, settings.items[i].value));
        table_text(table, t ? "" : label);
        table_text(table, planned->tenant->name);
        table_rounded(table, planned->expected);
        if (has_smt(topology))
            table_number(table, count_cores(topology, planned));
        table_text(table, writes.count ? strings_join(pool, &writes, " ") : NULL);
    }
}

static void add_ranges(struct report *report, const struct run *run)
{
    struct table *table = table_new(report->pool, SIZE_RANGE_COLUMNS);

    size_list_ranges(run, table);
    report_add_table(report, table);
    report_add(report, BLOCK_LEGEND, "--verbose lists what each step would write to the groups.");
}

static void add_writes(struct report *report, const struct table *table,
                       const struct topology *topology)
{
    report_add_table(report, table);
    report_add(report, BLOCK_LEGEND,
               "CPUs is what the settings should give each group, where it is known how much the "
               "groups want.");
    if (has_smt(topology))
        report_add(report, BLOCK_LEGEND,
                   "A CPU is one SMT thread. A weight or a quota may spread over more cores than a "
                   "cpuset has.");
}

bool dry_run_print(struct call *call, const struct run *run)
{
    struct pool *pool = call->pool;
    const struct plan *plan = &run->plan;
    const struct record *header = &run->header;
    const struct abilities *abilities = &run->abilities;
    struct table *data = trials_table(pool, header),
                 *table = table_new(pool, has_smt(&call->topology) ? "case,group,CPUs,cores,writes"
                                                                   : "case,group,CPUs,writes");
    struct strings skipped = {0}, varying = record_varying(pool, header);
    struct report report;

    table->key_count = table->columns.count - 1;
    for (size_t i = 0; i < plan->count; i++) {
        const struct planned_case *c = &plan->cases[i];
        if (c->skipped) {
            strings_add(pool, &skipped,
                        text_format(pool, "%s is skipped: %s", header->cases[i].name, c->skipped));
            continue;
        }
        struct trial_record trial = {.case_index = i, .rows = NEW(pool, struct row, c->count)};
        for (size_t t = 0; t < c->count; t++) {
            row_clear(&trial.rows[t]);
            row_describe(&trial.rows[t], &c->tenants[t], abilities->cpu_version);
        }
        trials_add_rows(data, header, &trial, true);
        add_case(table, c,
                 varying.count ? case_label(pool, header, &header->cases[i], &varying)
                               : header->cases[i].name,
                 abilities, &call->topology);
    }
    report_begin(pool, "cgbench plan", &report);
    report_add(&report, BLOCK_ANSWER, "This is %s.", plan_size_text(run));
    report_add(&report, BLOCK_HEADING, "The plan for CPUs %s, on cgroup v%d",
               cpulist_text(pool, &call->topology.arena), abilities->cpu_version);
    if (header->question.goal == GOAL_SIZE && !call->flags.verbose)
        add_ranges(&report, run);
    else
        add_writes(&report, table, &call->topology);
    if (isnan(plan_seconds(run)) && !run->experiment.decide_ns)
        report_add(&report, BLOCK_LEGEND,
                   "How long a command takes is unknown, so the run tells its length after the "
                   "first round.");
    report_add_items(&report, NULL, &skipped);
    report.data = data;
    report_set_number(&report, "cases", (double)plan->runnable);
    report_set_number(&report, "trials", run_trials_expected(run));
    bool is_bounded = run->experiment.decide_ns && header->question.goal != GOAL_SIZE;
    report_set_number(&report, "estimate_s",
                      is_bounded ? (double)run->experiment.decide_ns / SECOND
                                 : ceil(plan_seconds(run)));
    report_set_strings(&report, "skipped", &skipped);
    if (call->format == &json_format) /* it can be large */
        report_set_table(&report, "plan", data);
    return call_print(call, &report);
}
