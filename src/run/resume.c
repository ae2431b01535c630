/* The lines that begin a run, and whether they may follow those that are saved. */
#include "internal.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>
#include <sys/random.h>
#include <time.h>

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
    if (was->digest && !text_equal(was->digest, is->digest))
        return text_format(pool, "%s had another masked value, or read a file with other content",
                           is->name);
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
    if (saved->start_count && saved->starts->profiled != start->profiled)
        return text_format(pool, "its trials were %sprofiled", start->profiled ? "not " : "");
    if (header->seed >= 0 && header->seed != saved->seed)
        return text_format(pool, "its seed is %" PRId64, saved->seed);
    if (saved->start_count && isnan(saved->starts->timeout_s) && start->timeout_s > 0)
        return "it does not say what its timeout was";
    const char *now = timeout_text(pool, start->timeout_s),
               *then = saved->start_count ? timeout_text(pool, saved->starts->timeout_s) : now;
    return text_equal(then, now)
               ? NULL
               : text_format(pool, "its timeout was %s, and is now %s", then, now);
}

/* Refuses trials that would not be of a kind with the saved ones. */
static bool check_resume(const struct record *saved, const struct record *header,
                         const struct record_start *start, struct error *err)
{
    static const char *const fixed[] = {"kernel",      "arena",     "cpu_model",         "cgroup",
                                        "weight_mode", "scheduler", "bandwidth_slice_us"};
    SCRATCH_POOL(pool);
    const char *change = first_change(&pool, saved, header, start);

    for (size_t i = 0; i < COUNT(fixed) && saved->start_count; i++) {
        if (record_fact(saved, fixed[i]) &&
            !text_equal(record_fact(saved, fixed[i]), pairs_get(&start->host, fixed[i]))) {
            error_input(err, "cannot resume %s: its %s was %s, and is now %s", saved->path,
                        fixed[i], record_fact(saved, fixed[i]) ?: "unknown",
                        pairs_get(&start->host, fixed[i]) ?: "unknown");
            return error_hint(
                err, "start a new --out, and set the two side by side with `cgbench compare`");
        }
    }
    if (!change)
        return true;
    /* Before 1.3.0 a search had no cases with a smaller neighbor. */
    if (record_has_old_defaults(saved) ||
        (saved->question.goal == GOAL_SIZE && strverscmp(saved->version, "1.3") < 0)) {
        error_input(err, "cannot resume %s, which cgbench %s made with other defaults: %s",
                    saved->path, saved->version, change);
        return error_hint(err,
                          "start a new --out, and set the two side by side with `cgbench compare`");
    }
    error_input(err, "cannot resume %s: %s", saved->path, change);
    return error_hint(err, "start a new --out, or repeat what made it: %s", saved->command);
}

const char *run_date(struct pool *pool)
{
    char date[32];

    strftime(date, sizeof(date), "%Y-%m-%dT%H:%M:%SZ", gmtime(&(time_t){time(NULL)}));
    return text_copy(pool, date);
}

bool run_begin_record(struct run *run, struct error *err)
{
    struct record *saved = &run->folder.record;
    struct experiment *x = &run->experiment;
    uint32_t fresh = 1;
    struct record_start start = {.date = run_date(run->pool),
                                 .boot_id = run->host.boot_id,
                                 .layout = topology_layout(run->pool, run->request.topology),
                                 .runs = x->runs,
                                 .precision = x->precision,
                                 .timeout_s = (double)x->timeout_ns / SECOND,
                                 .decide_s = (double)x->decide_ns / SECOND,
                                 .against = run->request.baseline != NULL,
                                 .baseline =
                                     run->request.baseline ? run->request.baseline->path : NULL,
                                 .fail_on = run->request.fail_on,
                                 .is_baseline = run->request.is_baseline,
                                 .profiled = run->bench.profiler.count > 0,
                                 .profile_fault = run->bench.profile_fault,
                                 .host = run->host.facts,
                                 .notes = run_notes(run)};

    if (saved->version && !check_resume(saved, &run->header, &start, err))
        return false;
    if (saved->version)
        x->seed = saved->seed;
    else if (x->seed < 0)
        x->seed = getrandom(&fresh, sizeof(fresh), 0) > 0 ? fresh : 1;
    run->header.seed = x->seed;
    run->header.command = run_command(run);
    FOR_EACH (noise, run->host.noise, run->host.noise_count)
        pairs_set(run->pool, &start.noise, noise->name, noise->finding);
    run->is_saved = folder_begin_run(&run->folder, &run->header, &start, err);
    return run->is_saved && (!run->request.baseline ||
                             folder_keep_baseline(&run->folder, run->request.baseline, err));
}
