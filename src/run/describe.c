/* An experiment as the record sees it. */
#include "internal.h"

#include <inttypes.h>
#include <string.h>

static const char *setup_of(struct pool *pool, const struct experiment_case *c,
                            const struct tenant *t)
{
    const struct cpu_limits *l = &t->limits;
    const struct {
        const char *name;
        int64_t value;
    } numbers[] = {{"cpuset_count", t->cpuset_count},
                   {"spread", t->placement},
                   {"partition", l->partition},
                   {"shares", l->shares},
                   {"weight", l->weight},
                   {"idle", l->idle},
                   {"quota_us", l->quota_us},
                   {"period_us", l->period_us},
                   {"burst_us", l->burst_us},
                   {"nice", t->nice},
                   {"warmed", t->is_warmed},
                   {"duration_us", c->duration_ns / US}};
    const struct pair texts[] = {
        {"parent", t->parent == NOT_FOUND ? NULL : c->tenants[t->parent].name},
        {"cpuset", l->cpuset},
        {"mems", l->mems},
        {"distance", distance_names[t->distance]},
        {"prepare", t->prepare},
        {"ready", t->ready},
        {"conclude", t->conclude},
        {"accept_exit", t->accept_exit}};
    struct strings words = {0};

    for (size_t i = 0; i < COUNT(numbers); i++)
        if (numbers[i].value)
            strings_add(pool, &words,
                        text_format(pool, "%s=%" PRId64, numbers[i].name, numbers[i].value));
    for (size_t i = 0; i < COUNT(texts); i++)
        if (texts[i].value)
            strings_add(pool, &words, text_format(pool, "%s=%s", texts[i].name, texts[i].value));
    FOR_EACH (file, l->files.items, l->files.count)
        strings_add(pool, &words, text_format(pool, "%s=%s", file->name, file->value));
    FOR_EACH (knob, c->knobs.items, c->knobs.count)
        strings_add(pool, &words, text_format(pool, "%s=%s", knob->name, knob->value));
    FOR_EACH (x, t->extractors.items, t->extractors.count)
        strings_add(pool, &words, text_format(pool, "extract.%s=%s", x->name, x->pattern));
    for (size_t i = 0; i < t->env.count; i++)
        strings_add(pool, &words,
                    text_format(pool, "env.%s=%s", t->env.items[i].name, t->env.items[i].value));
    return utf8_repair(pool, words_quote(pool, &words));
}

static const char *what_runs(struct pool *pool, const struct tenant *t)
{
    if (t->kind == TENANT_PARENT)
        return NULL;
    return t->kind == TENANT_PIDS ? "borrowed processes"
                                  : utf8_repair(pool, words_quote(pool, &t->words));
}

/* wrk2, pgbench and sysbench keep a schedule when they are given a rate. A script or a variable may
 * give one unseen. */
static const char *closed_loop_of(struct pool *pool, const struct tenant *t)
{
    const char *line = strings_join(pool, &t->words, " ");

    if (!t->extractors.set || t->background ||
        !text_has_word(line, t->extractors.set->tool, " /") || strpbrk(line, "$`") ||
        strstr(line, " -R") || strstr(line, " --rate"))
        return NULL;
    return t->extractors.set->tool;
}

static struct record_tenant describe_tenant(struct pool *pool, const struct planned_case *c,
                                            size_t index)
{
    const struct tenant *t = &c->source->tenants[index];
    const struct workload_config *config = t->config;

    return (struct record_tenant){
        .name = t->name,
        .runs = what_runs(pool, t),
        .setup = setup_of(pool, c->source, t),
        /* The record puts in the first part, where it hides something. */
        .digest = text_format(pool, "0-%" PRIx64, config ? config->content : 0),
        .is_apart = !c->skipped && c->tenants[index].is_apart,
        .mems = c->skipped ? NULL : c->tenants[index].limits.mems,
        .closed_loop = t->is_load ? closed_loop_of(pool, t) : NULL,
        .background = t->background,
        .is_support = t->is_support,
        .is_built_in = config != NULL,
        .is_pinned = t->cpuset_count || t->limits.cpuset,
        .steady = !config || config->demand == (double)config->threads,
        .by_clock = t->background || c->source->duration_ns || (config && config->duration_ns),
        .shares = t->limits.shares,
        .weight = t->limits.weight,
        .revision = config ? config->workload->revision : 0,
        .cpu_count = c->skipped ? 0 : c->tenants[index].cpu_count};
}

const char *run_command(const struct run *run)
{
    struct strings words = {0};

    strings_add(run->pool, &words, "cgbench");
    FOR_EACH (word, run->request.repeat.items, run->request.repeat.count) {
        strings_add(run->pool, &words, *word);
        if (word == run->request.repeat.items && run->experiment.seed >= 0)
            strings_add(run->pool, &words,
                        text_format(run->pool, "--seed=%" PRId64, run->experiment.seed));
    }
    return words_quote(run->pool, &words);
}

struct strings run_notes(const struct run *run)
{
    const struct strings lists[] = {run->request.notes, run->experiment.notes, run->plan.notes};
    struct strings notes = {0};

    FOR_EACH (list, lists, COUNT(lists))
        FOR_EACH (note, list->items, list->count)
            strings_add_once(run->pool, &notes, *note);
    if (run->bench.no_waits)
        strings_add(run->pool, &notes, run->bench.no_waits);
    return notes;
}

bool run_describe(struct run *run, struct error *err)
{
    struct pool *pool = run->pool;
    const struct experiment *experiment = &run->experiment;
    const struct plan *plan = &run->plan;
    struct record *header = &run->header;

    if (!plan_make(pool, experiment, run->request.topology, &run->abilities, run->request.optional,
                   &run->plan, err))
        return false;
    run->progress.header = header;
    *header = (struct record){.version = CGBENCH_VERSION,
                              .name = experiment->name,
                              .command = run_command(run),
                              .experiment = experiment->source.text,
                              .question = experiment->question,
                              .seed = experiment->seed,
                              .work_cpus = experiment->source.work_cpus,
                              .parameters = experiment->parameters,
                              .writeup = experiment->writeup,
                              .cases = NEW(pool, struct record_case, plan->count),
                              .case_count = plan->count};
    for (size_t i = 0; i < plan->count; i++) {
        const struct planned_case *c = &plan->cases[i];
        size_t count = c->source->tenant_count;
        header->cases[i] = (struct record_case){.name = c->source->name,
                                                .skipped = c->skipped,
                                                .parameters = c->source->parameters,
                                                .tenants = NEW(pool, struct record_tenant, count),
                                                .tenant_count = count};
        for (size_t t = 0; t < count; t++)
            header->cases[i].tenants[t] = describe_tenant(pool, c, t);
    }
    record_bind(pool, header);
    return record_conceal(pool, header, err);
}
