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

static const char *first_difference(const struct record *saved, const struct record *header)
{
    for (size_t i = 0; i < saved->case_count || i < header->case_count; i++) {
        if (i >= saved->case_count || i >= header->case_count)
            return (i < saved->case_count ? saved : header)->cases[i].name;
        const struct record_case *a = &saved->cases[i], *b = &header->cases[i];
        bool same = text_equal(a->name, b->name) && a->tenant_count == b->tenant_count;
        for (size_t t = 0; same && t < a->tenant_count; t++)
            same = text_equal(a->tenants[t].name, b->tenants[t].name) &&
                   text_equal(a->tenants[t].runs, b->tenants[t].runs) &&
                   text_equal(a->tenants[t].setup, b->tenants[t].setup) &&
                   a->tenants[t].background == b->tenants[t].background;
        if (!same)
            return b->name;
    }
    return NULL;
}

bool campaign_check_resume(const struct record *saved, const struct record *header,
                           const struct pairs *host, struct error *err)
{
    static const char *const fixed[] = {"kernel", "arena", "cpu_model", "cgroup"};
    const char *differing = first_difference(saved, header);

    for (size_t i = 0; i < COUNT(fixed) && saved->start_count; i++) {
        if (!text_equal(record_fact(saved, fixed[i]), pairs_get(host, fixed[i]))) {
            error_input(err, "cannot resume %s: its %s was %s, and is now %s", saved->path,
                        fixed[i], record_fact(saved, fixed[i]) ?: "unknown",
                        pairs_get(host, fixed[i]) ?: "unknown");
            return error_hint(
                err, "start a new --out, and set the two side by side with `cgbench compare`");
        }
    }
    if (differing)
        error_input(err, "cannot resume %s: it holds a different experiment (see the case %.300s)",
                    saved->path, differing);
    else if (header->seed >= 0 && header->seed != saved->seed)
        error_input(err, "cannot resume %s: its seed is %" PRId64, saved->path, saved->seed);
    else
        return true;
    return error_hint(err, "it was made by: %s", saved->command);
}
