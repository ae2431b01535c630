/* `size`: its order, and what can be refused before the first trial. */
#include "internal.h"

#include <string.h>

bool size_order(struct call *call, struct order *order)
{
    struct flags *f = &call->flags;

    if (f->operands.count) {
        pairs_set(call->pool, &f->settings, "goal", "size");
        if (f->sweep.target)
            pairs_set(call->pool, &f->settings, "target", f->sweep.target);
        return order_from_file(call, order);
    }
    if (pairs_get(&f->settings, "vary") || f->preset)
        return error_input(&call->err, "--vary and --preset need an experiment file");
    if (f->sweep.target)
        return order_from_flags(call, order);
    error_input(&call->err, "size needs a target");
    return error_hint(&call->err, "add --target 'p99_ms<20' or --target 'real_s<30'");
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

static bool is_run_directly(struct pool *pool, const struct tenant *t,
                            const struct ready_made *tool)
{
    const char *line = strings_join(pool, &t->words, " ");

    return text_has_word(line, tool->tool, " /") && !strpbrk(line, ";|&\n");
}

static bool check_built_in(struct pool *pool, const struct workload *workload, const char *metric,
                           struct error *err)
{
    if (text_has_word(workload->reports ?: "", metric, " "))
        return true;
    struct strings names = text_split(pool, workload->reports, ' ');

    strings_add(pool, &names, metric_names[METRIC_REAL_S]);
    error_input(err, "--target: %s reports no %s", workload->name, metric);
    return error_hint(err, "aim at one of %s", strings_join(pool, &names, ", "));
}

/* A built-in or a well-known tool has only some metrics. Any other command may report any. */
static bool check_reported(struct pool *pool, const struct tenant *t, const char *metric,
                           struct error *err)
{
    const struct ready_made *tool = tool_of(pool, t);
    struct strings names = {0};

    if (LOOKUP(metric, metric_names))
        return true;
    if (t->config)
        return check_built_in(pool, t->config->workload, metric, err);
    if (!tool ||
        !(is_run_directly(pool, t, tool) || metric_is_percentile(metric) ||
          text_has_word("mean_ms max_ms", metric, " ")) ||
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

bool size_check(const struct run *run, struct error *err)
{
    if (!ladders_have_one_neighbor(&run->header))
        return error_input(err, "size takes one neighbor");
    return check_targets(run, run_known_metrics(run), err);
}

int size_exit_status(const struct size_answer *a)
{
    if (a->winner)
        return EXIT_DONE;
    return a->out_of_reach ? EXIT_GATE_FAILED : EXIT_UNDECIDED;
}
