/* What can be refused before the first trial: names that the results will not have, and a resume of
 * something else. */
#include "internal.h"

#include <inttypes.h>

/* Every metric that the experiment can give; NULL if a command may report any. */
static const struct strings *known_metrics(struct pool *pool, const struct experiment *experiment)
{
    struct strings *known = NEW(pool, struct strings, 1), lists = {0};

    for (size_t i = 0; i < METRIC_FIXED; i++)
        strings_add(pool, known, metric_names[i]);
    FOR_EACH (c, experiment->cases, experiment->case_count) {
        for (size_t t = 0; t < c->tenant_count; t++) {
            /* A sweep's target and metric are about the subject, whatever its neighbor reports. */
            if (c->tenants[t].kind == TENANT_COMMAND && !text_equal(c->tenants[t].name, "jerry"))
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

bool campaign_check(struct pool *pool, const struct experiment *experiment,
                    const struct record *header, struct error *err)
{
    const struct strings *known = known_metrics(pool, experiment);
    bool ok = true;

    for (size_t i = 0; ok && i < experiment->parameters.count; i++) {
        if (column_is_taken(experiment->parameters.items[i])) {
            error_input(err, "the parameter \"%s\" is named like a column of the results",
                        experiment->parameters.items[i]);
            ok = error_hint(err, "call it something else, such as my_%s",
                            experiment->parameters.items[i]);
        }
    }
    if (ok && experiment->metric && known && strings_find(known, experiment->metric) == NOT_FOUND)
        ok = error_unknown(err, "metric", experiment->metric, known->items, known->count,
                           sizeof(const char *));
    if (!ok && experiment->metric && text_ends(experiment->metric, "_ms") && err->no_guess)
        error_hint(err, "latency comes from --workload service, or from a command that reports it");
    return (ok && check_measures(header, known, err)) ||
           (experiment->source.origin && error_prefix(err, "%s", experiment->source.origin));
}

static const char *tenant_change(struct pool *pool, const struct record_tenant *was,
                                 const struct record_tenant *is)
{
    if (!text_equal(was->name, is->name))
        return text_format(pool, "the tenant %s was %s", is->name, was->name);
    if (!text_equal(was->runs, is->runs))
        return text_format(pool, "%s ran \"%s\"", is->name, was->runs ?: "");
    if (!text_equal(was->setup, is->setup))
        return text_format(pool, "%s had \"%s\", and now has \"%s\"", is->name, was->setup ?: "",
                           is->setup);
    if (was->background != is->background)
        return text_format(pool, "%s ran in the %sground", is->name,
                           was->background ? "back" : "fore");
    if (was->revision != is->revision)
        return text_format(pool, "the work of %s has changed in this version of cgbench", is->runs);
    return NULL;
}

static const char *case_change(struct pool *pool, const struct record_case *was,
                               const struct record_case *is)
{
    const char *change = NULL;

    if (!text_equal(was->name, is->name))
        return text_format(pool, "in its place stood %s", was->name);
    if (!was->skipped != !is->skipped)
        return text_format(pool, "it %s skipped: %s", is->skipped ? "is now" : "was",
                           is->skipped ?: was->skipped);
    if (was->tenant_count != is->tenant_count)
        return text_format(pool, "it had %zu tenants", was->tenant_count);
    for (size_t t = 0; !change && t < is->tenant_count; t++)
        change = tenant_change(pool, &was->tenants[t], &is->tenants[t]);
    return change;
}

static const char *timeout_text(struct pool *pool, double seconds)
{
    return seconds > 0 ? duration_text(pool, llround(fmin(seconds, 1e9) * 1e6) * US) : "none";
}

static const char *first_change(struct pool *pool, const struct record *saved,
                                const struct record *header, const struct record_start *start)
{
    for (size_t i = 0; i < MIN(saved->case_count, header->case_count); i++) {
        const char *change = case_change(pool, &saved->cases[i], &header->cases[i]);
        if (change)
            return text_format(pool, "it holds a different experiment (in the case %.300s, %.500s)",
                               header->cases[i].name, change);
    }
    if (saved->case_count != header->case_count)
        return text_format(pool, "it holds a different experiment (%zu cases, not %zu)",
                           saved->case_count, header->case_count);
    if (header->seed >= 0 && header->seed != saved->seed)
        return text_format(pool, "its seed is %" PRId64, saved->seed);
    const char *now = timeout_text(pool, start->timeout_s),
               *then = saved->start_count ? timeout_text(pool, saved->starts->timeout_s) : now;
    return text_equal(then, now)
               ? NULL
               : text_format(pool, "its timeout was %s, and is now %s", then, now);
}

bool campaign_check_resume(const struct record *saved, const struct record *header,
                           const struct record_start *start, struct error *err)
{
    static const char *const fixed[] = {"kernel", "arena", "cpu_model", "cgroup"};
    SCRATCH_POOL(pool);
    const char *change = first_change(&pool, saved, header, start);

    for (size_t i = 0; i < COUNT(fixed) && saved->start_count; i++) {
        if (!text_equal(record_fact(saved, fixed[i]), pairs_get(&start->host, fixed[i]))) {
            error_input(err, "cannot resume %s: its %s was %s, and is now %s", saved->path,
                        fixed[i], record_fact(saved, fixed[i]) ?: "unknown",
                        pairs_get(&start->host, fixed[i]) ?: "unknown");
            return error_hint(
                err, "start a new --out, and set the two side by side with `cgbench compare`");
        }
    }
    if (!change)
        return true;
    error_input(err, "cannot resume %s: %s", saved->path, change);
    return error_hint(err, "start a new --out, or repeat what made it: %s", saved->command);
}
