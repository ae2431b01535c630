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

static void remedy_words(struct words *w, const struct diagnosis *d)
{
    struct pool *pool = w->pool;
    const struct remedy *r = &d->remedy;
    const char *own = d->observation->group;

    if (!r->group)
        return;
    bool is_in_a_pod = group_is_in_kubernetes(own) && group_is_in_kubernetes(r->group);
    const char *request = text_format(pool, "%.0fm", 1000 * owner_request(d, r->to));

    words_set(w, "rival",
              text_equal(r->group, own) ? d->observation->target
              : is_in_a_pod             ? text_format(pool, "the pod of %s", d->observation->target)
                                        : text_join(pool, "its parent", " ", r->group));
    words_set(w, "weight word", owner_counts_shares(pool, d, r->group) ? "shares" : "weight");
    words_format(w, "weight", "%.0f", owner_weight(pool, d, r->group, r->from));
    words_format(w, "advised weight", "%.0f", owner_weight(pool, d, r->group, r->to));
    words_set(w, "request", request);
    words_set(w, "in manifest",
              is_in_a_pod ? text_format(pool, ", and to make that last, request %s in its manifest",
                                        request)
                          : "");
    words_format(w, "culprit limit", "%g", r->to);
    words_set(w, "loses",
              r->loses_cpus < 0.005
                  ? "it keeps all the CPU time that the others leave, and loses next to nothing"
                  : text_format(pool, "it loses up to %.2f of its %.2f CPUs", r->loses_cpus,
                                d->cpus_used));
}

static const char *neighbor_text(const char *name)
{
    return text_equal(name, "/") ? "the processes in no group (/)" : name;
}

static void loss_words(struct words *w, const struct diagnosis *d)
{
    struct pool *pool = w->pool;
    static const char *const things[LIVE_CAUSES] = {[LIVE_THROTTLED] = "its quota",
                                                    [LIVE_PARENT] = "its parent's quota",
                                                    [LIVE_NEIGHBOR] = "its neighbors",
                                                    [LIVE_STEAL] = "the hypervisor"};
    struct strings names = {0}, losses = {0};

    FOR_EACH (loss, d->losses, d->loss_count) {
        if (loss->name)
            strings_add(pool, &names, neighbor_text(loss->name));
        strings_add(pool, &losses,
                    text_format(pool, "%s to %s",
                                isnan(loss->lost_s) ? "an unknown time"
                                                    : text_format(pool, "%.1f s", loss->lost_s),
                                loss->name ? neighbor_text(loss->name) : things[loss->cause]));
    }
    if (names.count)
        words_format(w, "neighbors", "its neighbor%s, %s", plural((double)names.count),
                     list_text(pool, &names));
    if (losses.count)
        words_set(w, "losses", list_text(pool, &losses));
    words_set(w, "waiting",
              isnan(d->wait_per_wakeup_ms)
                  ? text_format(pool, "for each second that it ran, it waited %.2f s for a CPU",
                                d->waited)
                  : text_format(pool, "each time that it wanted a CPU, it waited %s ms",
                                number_rounded(pool, d->wait_per_wakeup_ms)));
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
    FOR_EACH (number, numbers, COUNT(numbers))
        words_set(w, number->name, number_rounded(pool, number->value));
    loss_words(w, d);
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
    remedy_words(w, d);
    if (d->stretches && d->judged > d->stretches)
        earlier_words(w, d->judged - 1, d->judged->drained);
    words_format(w, "advice", "%s CPUs%s", number_text(pool, cpu_limits_quota(advice)),
                 advice->burst_us
                     ? text_format(pool, ", with a burst of %g ms", (double)advice->burst_us / 1000)
                     : "");
    return words;
}
