/* What can be refused before the first trial: names that the results will not have, and goals that
 * the cases cannot serve. */
#include "internal.h"

/* Every metric that the experiment can give; NULL if a command may report any. */
static const struct strings *known_metrics(struct pool *pool, const struct experiment *experiment,
                                           const char *neighbor)
{
    struct strings *known = NEW(pool, struct strings, 1), lists = {0};

    for (size_t i = 0; i < METRIC_FIXED; i++)
        strings_add(pool, known, metric_names[i]);
    FOR_EACH (c, experiment->cases, experiment->case_count) {
        for (size_t t = 0; t < c->tenant_count; t++) {
            /* A sweep's target and metric are about the subject, whatever its neighbor reports. */
            if (c->tenants[t].kind == TENANT_COMMAND && !text_equal(c->tenants[t].name, neighbor))
                return NULL;
            if (c->tenants[t].config)
                strings_add_once(pool, &lists, c->tenants[t].config->workload->reports);
        }
    }
    struct strings names =
        text_split(pool, lists.count ? strings_join(pool, &lists, " ") : NULL, ' ');
    for (size_t i = 0; i < names.count; i++)
        strings_add_once(pool, known, names.items[i]);
    return known;
}

static bool check_measures(const struct record *header, const struct strings *known,
                           struct error *err)
{
    const struct writeup *writeup = &header->writeup;

    for (size_t i = 0; i < writeup->claim_count; i++)
        if (!measure_check(header, known, writeup->claims[i].measure, err))
            return error_prefix(err, "claim \"%.100s\"", writeup->claims[i].name);
    for (size_t f = 0; f < writeup->figure_count; f++)
        for (size_t c = 0; c < writeup->figures[f].column_count; c++)
            if (!measure_check(header, known, writeup->figures[f].columns[c].measures[0], err))
                return error_prefix(err, "figure \"%.100s\"", writeup->figures[f].title);
    return true;
}

/* The well-known tool that a command runs, by its --extract or else by its name; or NULL. */
static const struct ready_made *tool_of(struct pool *pool, const struct tenant *t)
{
    struct strings words = t->words;

    if (t->extractors.set || t->kind != TENANT_COMMAND)
        return t->extractors.set;
    if (text_equal(*words.items, "/bin/sh") && words.count == 3)
        words = text_split(pool, words.items[2], ' ');
    FOR_EACH (word, words.items, words.count)
        if (!strchr(*word, '='))
            return name_lookup(basename(*word), ready_made_sets, ready_made_count,
                               sizeof(*ready_made_sets));
    return NULL;
}

/* Such a tool prints only some of the latencies. */
static bool check_reported(struct pool *pool, const struct tenant *t, const char *metric,
                           struct error *err)
{
    const struct ready_made *tool = tool_of(pool, t);
    struct strings names = {0};

    if (!tool || !(metric_is_percentile(metric) || text_has_word("mean_ms max_ms", metric, " ")) ||
        name_lookup(metric, t->extractors.items, t->extractors.count,
                    sizeof(*t->extractors.items)) ||
        strstr(strings_join(pool, &t->words, " "), ENV_METRICS))
        return true;
    for (const struct extractor *row = tool->rows; row->name; row++)
        if (*row->name != '.')
            strings_add_once(pool, &names, row->name);
    if (strings_find(&names, metric) == NOT_FOUND) {
        error_input(err, "--target: %s prints no %s", tool->tool, metric);
        return error_hint(err, "with --extract %s, aim at one of %s", tool->tool,
                          strings_join(pool, &names, ", "));
    }
    if (t->extractors.set)
        return true;
    error_input(err, "--target: nothing reads %s from what %s prints", metric, tool->tool);
    return error_hint(err, "add --extract %s", tool->tool);
}

static bool check_targets(const struct run *run, const struct strings *known, struct error *err)
{
    const struct record *header = &run->header;
    struct targets targets;

    if (!targets_parse(run->pool, header->question.target, &targets, err))
        return false;
    FOR_EACH (target, targets.items, targets.count) {
        if (known && strings_find(known, target->metric) == NOT_FOUND &&
            !text_equal(target->tenant ?: "", header->question.roles[ROLE_NEIGHBOR]))
            return error_unknown(err, "metric", target->metric, known->items, known->count,
                                 sizeof(const char *));
        FOR_EACH (c, header->cases, header->case_count) {
            if (!c->budget)
                return error_input(err, "the case %.300s has no %s to vary", c->name,
                                   header->question.vary);
            size_t tenant = record_target_tenant(c, target);
            if (tenant != NOT_FOUND &&
                !check_reported(run->pool,
                                &run->experiment.cases[c - header->cases].tenants[tenant],
                                target->metric, err))
                return false;
            if (c->skipped || tenant != NOT_FOUND)
                continue;
            if (target->tenant)
                return error_unknown(err, "tenant", target->tenant, c->tenants, c->tenant_count,
                                     sizeof(*c->tenants));
            return error_input(err, "the target needs a tenant, as in %s[%s]", target->metric,
                               c->tenants->name);
        }
    }
    return true;
}

static bool check_goal(const struct question *stated, const struct record *header,
                       struct error *err)
{
    const struct question *q = &header->question;
    const struct record_case *odd =
        q->goal == GOAL_RANK || (q->goal == GOAL_SIZE && !q->vary) ? record_off_grid(header) : NULL;

    if (odd) {
        error_input(err,
                    "`goal: %s` needs a mechanism, a budget and a measured tenant in every case, "
                    "and %.300s lacks one",
                    goal_names[q->goal], odd->name);
        if (q->goal == GOAL_SIZE)
            return error_hint(err, "name the parameter to search, with --vary NAME");
        return error_hint(
            err, "state them under `axes` and `roles`, as `cgbench sweep --emit-experiment` does");
    }
    if (q->goal == GOAL_SIZE && !run_search_has_one_neighbor(header))
        return error_input(err, "size takes one neighbor");
    FOR_EACH (contrast, stated->contrasts, stated->contrast_count) {
        const struct axis *axis =
            name_lookup(contrast->axis, q->axes, q->axis_count, sizeof(*axis));
        if (!contrast->against && axis->varies != VARIES_MECHANISM)
            return error_input(err, "contrasts: only mechanisms are ranked; give %s an `against`",
                               axis->name);
        if (contrast->against && strings_find(&axis->values, contrast->against) == NOT_FOUND)
            return error_unknown(err, "value to contrast against", contrast->against,
                                 axis->values.items, axis->values.count, sizeof(const char *));
    }
    return true;
}

static bool check_names(const struct run *run, struct error *err)
{
    const struct question *q = &run->header.question;
    const struct strings *known =
        known_metrics(run->pool, &run->experiment, q->roles[ROLE_NEIGHBOR]);

    FOR_EACH (name, run->header.parameters.items, run->header.parameters.count) {
        if (column_is_taken(*name)) {
            error_input(err, "the parameter \"%s\" is named like a column of the results", *name);
            return error_hint(err, "call it something else, such as my_%s", *name);
        }
    }
    if (!q->metric || !known || strings_find(known, q->metric) != NOT_FOUND)
        return check_measures(&run->header, known, err) && check_targets(run, known, err);
    error_unknown(err, "metric", q->metric, known->items, known->count, sizeof(const char *));
    if (err->no_guess && text_equal(metric_describe(&q->descriptors, q->metric).unit, "ms"))
        error_hint(err,
                   "latency comes from --load, --workload service, or a command that reports it");
    return false;
}

/* The first plan assumes that the kernel has what its cgroup version can have. */
bool run_plan(struct run *run, struct error *err)
{
    const struct cgroup_place *places = run->request.layout.places;
    struct error *why_not = NEW(run->pool, struct error, FEATURE_COUNT);
    bool foreign = run->request.topology->foreign;

    run->abilities = (struct abilities){
        .features = FEATURE_ALL,
        .why_not = why_not,
        .cpu_version = places[CONTROLLER_CPU].version ?: 2,
        .cpuset_version = places[CONTROLLER_CPUSET].version ?: 2,
        .ceiling = foreign ? INFINITY : cgroup_ceiling(run->pool, &places[CONTROLLER_CPU], NULL),
        .granted = foreign ? NULL : cgroup_granted_cpus(run->pool, &places[CONTROLLER_CPUSET])};
    if (run->abilities.cpuset_version == 1 && !foreign) {
        run->abilities.features &= ~(unsigned)FEATURE_PARTITION;
        cgroup_explain_v1_partitions(&why_not[__builtin_ctz(FEATURE_PARTITION)]);
    }
    if (!run_describe(run, err))
        return false;
    if (check_goal(&run->experiment.question, &run->header, err) && check_names(run, err))
        return true;
    return experiment_blame_line(&run->experiment, 0, err);
}
