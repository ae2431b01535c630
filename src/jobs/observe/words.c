/* The fields of the sentences about live groups. */
#include "internal.h"

#include <math.h>
#include <sys/param.h>

/* What the usual runtimes call their own threads. */
static const char *job_of(const char *name)
{
    static const struct pair jobs[] = {
        {"GC Thread", "collector"},  {"G1 ", "collector"},        {"ZWorker", "collector"},
        {"Shenandoah", "collector"}, {"VM Thread", "collector"},  {"C1 Compiler", "compiler"},
        {"C2 Compiler", "compiler"}, {".NET Tiered", "compiler"}, {".NET BGC", "collector"}};

    FOR_EACH (job, jobs, COUNT(jobs))
        if (text_starts(name, job->name))
            return job->value;
    return NULL;
}

static const char *threads_text(struct pool *pool, const struct diagnosis *d)
{
    enum { MOST_TOLD = 4 };
    struct strings parts = {0};

    FOR_EACH (use, d->threads, MIN(d->thread_count, MOST_TOLD))
        if (use == d->threads || use->cpu_s >= 0.01 * d->cpus_used)
            strings_add(pool, &parts,
                        text_format(pool, "%s (%s)", use->name,
                                    text_join(pool, job_of(use->name), ", ",
                                              text_format(pool, "%.0f%%",
                                                          100 * use->cpu_s / d->cpus_used))));
    return list_text(pool, &parts);
}

static void weight_words(struct words *w, const struct diagnosis *d)
{
    words_set(w, "rival",
              text_equal(d->rival, d->observation->group)
                  ? d->observation->target
                  : text_join(w->pool, "its parent", " ", d->rival));
    words_format(w, "weight", "%g", number_round(d->weight, d->weight < 10));
    words_set(w, "advised weight", number_text(w->pool, d->advised_weight));
    words_format(w, "request",
                 d->advised_request * WEIGHT_DEFAULT < d->advised_weight
                     ? "even a request of this host's %g CPU%s gives less"
                     : "request %g CPU%s",
                 d->advised_request, plural(d->advised_request));
}

static void earlier_words(struct words *w, const struct limit_stretch *earlier, size_t drained)
{
    words_set(w, "earlier limit",
              earlier->own.quota_us
                  ? text_format(w->pool, "a limit of %g CPUs", throttling_cpus(&earlier->own))
                  : "no limit");
    words_format(w, "earlier throttled", "%.0f%%", 100 * throttling_share(&earlier->own));
    words_format(w, "drained", "%zu", drained);
}

struct words diagnosis_words(struct pool *pool, const struct diagnosis *d)
{
    struct words words = {.pool = pool}, *w = &words;
    const struct cpu_limits *advice = &d->advice.limits;
    const struct {
        const char *name;
        double value;
    } numbers[] = {{"quota", throttling_cpus(&d->binding)},
                   {"used", d->cpus_used},
                   {"others", d->others_cpus},
                   {"seconds", d->seconds},
                   {"sampled", d->sampled_s},
                   {"empty", d->empty_s},
                   {"gaps", d->gap_s},
                   {"neighbor", d->neighbor_cpus},
                   {"cap", throttling_cpus(&d->cap)}};
    struct strings names = {0};

    FOR_EACH (number, numbers, COUNT(numbers))
        words_set(w, number->name, number_rounded(pool, number->value));
    FOR_EACH (group, d->culprit_names.items, d->culprit_names.count)
        strings_add(pool, &names,
                    text_equal(*group, "/") ? "the processes in no group (/)" : *group);
    if (names.count)
        words_format(w, "neighbors", "its neighbor%s, %s", plural((double)names.count),
                     list_text(pool, &names));
    words_set(w, "target", d->observation->target);
    words_set(w, "confined",
              d->cpus < number_or_nan(record_fact(&d->recording->head, "cpus"))
                  ? text_format(pool, ", which may use only %d of the host's %s CPUs,", d->cpus,
                                record_fact(&d->recording->head, "cpus"))
                  : "");
    words_set(w, "quota group", d->quota_group);
    words_set(w, "cap group", d->cap.group);
    words_set(w, "unreadable", d->unreadable);
    words_format(w, "throttled", "%.0f%%", 100 * d->quota_hit);
    words_format(w, "stolen", "%.0f%%", 100 * d->stolen);
    words_format(w, "aim", "%g%%", 100 * d->aim);
    words_format(w, "waited", "%.2f", d->waited);
    words_set(w, "its cpus", counted(pool, (size_t)d->cpus, "CPU"));
    words_set(w, "restarts", counted(pool, d->restarts, "time"));
    words_set(w, "limit changes", counted(pool, d->limit_changes, "time"));
    words_set(w, "trace fault", d->recording->observation.trace_fault);
    words_set(w, "lost events", counted(pool, (size_t)d->recording->waits.lost, "event"));
    words_set(w, "threads", threads_text(pool, d));
    words_format(w, "burst", "%g", (double)d->burst.limits.burst_us / 1000);
    words_set(w, "long enough",
              duration_rounded(
                  pool, fmax(30, ceil(3 * (double)advice->period_us / 1e6 / fmax(d->aim, 1e-4)))));
    weight_words(w, d);
    if (d->stretches && d->judged > d->stretches)
        earlier_words(w, d->judged - 1, d->judged->drained);
    words_format(w, "advice", "%s CPUs%s", number_text(pool, cpu_limits_quota(advice)),
                 advice->burst_us
                     ? text_format(pool, ", with a burst of %g ms", (double)advice->burst_us / 1000)
                     : "");
    return words;
}
