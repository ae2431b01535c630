/* What a reader should know before trusting the figures. */
#include "internal.h"

#include <math.h>
#include <string.h>

enum { FEWEST_FOR_P99 = 1000 };

static const char *percent_text(struct pool *pool, double fraction)
{
    return text_format(pool, "%g%%", number_round(100 * fraction, fraction < 0.1));
}

/* A ranking's table has the CPUs that each mode got, and its answer says what follows from them. */
static enum rank rank_beside_ranking(const struct analysis *a, enum rank otherwise)
{
    return a->inquiries.count && (*a->inquiries.items)->kind == INQUIRY_RANKING ? RANK_DETAIL
                                                                                : otherwise;
}

static void warn_of_gaps(const struct analysis *a, struct findings *out)
{
    struct pool *pool = out->pool;
    size_t gaps = 0;

    FOR_EACH (c, a->record->cases, a->record->case_count) {
        for (size_t t = 0; t < c->tenant_count; t++) {
            const struct tenant_summary *s = &a->cases[c - a->record->cases].tenants[t];

            if (!s->has_gap || gaps++ >= MOST_OF_A_KIND)
                continue;
            const char *label = case_own_label(pool, a->record, c),
                       *gap = text_format(
                           pool, "%s used %s CPUs where its settings promise %s",
                           c->tenants[t].name,
                           number_rounded(pool, s->metrics[METRIC_CPUS_USED].median),
                           number_rounded(pool, s->metrics[METRIC_CPUS_EXPECTED].median));

            findings_add(out, "gap", rank_beside_ranking(a, RANK_LEADS), "%s, in %s", gap, label)
                ->for_readers = text_format(pool, "In %s, %s.", label, gap);
        }
    }
    if (gaps > MOST_OF_A_KIND)
        findings_add(out, "more-gaps", rank_beside_ranking(a, RANK_REMARKS),
                     "%zu more groups got other CPU time than their settings promise: see "
                     "cpus_expected in summary.csv",
                     gaps - MOST_OF_A_KIND)
            ->for_readers =
            text_format(pool, "%zu more groups got other CPU time than their settings promise.",
                        gaps - MOST_OF_A_KIND);
}

/* What a tenant's weight stands for, if it looks like a group with few threads that has lost some
 * of that to a neighbor; else NAN. */
static double weight_denied(const struct analysis *a, size_t index, size_t tenant,
                            enum weight_mode mode)
{
    const struct record_case *c = &a->record->cases[index];
    const struct tenant_summary *s = &a->cases[index].tenants[tenant];
    double due =
        mode == WEIGHT_MODE_UNKNOWN && s->has_gap ? s->metrics[METRIC_CPUS_EXPECTED].median : NAN;

    if (c->tenant_count < 2 || s->metrics[METRIC_THROTTLED_PERIODS].median > 0 ||
        c->tenants[tenant].is_pinned)
        return NAN;
    if (c->mechanism == MECHANISM_SHARE && tenant == c->roles[ROLE_LIMITED] && !c->is_alone) {
        double alone = analysis_median(a, c->base, tenant, METRIC_CPUS_USED);

        due = alone < 0.9 * record_room(a->record, c) ? fmin(alone, c->rung) : NAN;
    }
    return s->metrics[METRIC_CPUS_USED].max < 0.85 * due ? due : NAN;
}

static void warn_of_weight(const struct analysis *a, size_t index, size_t tenant,
                           enum weight_mode mode, struct findings *out)
{
    struct pool *pool = out->pool;
    const struct record_case *c = &a->record->cases[index];
    const char *name = c->tenants[tenant].name, *label = case_own_label(pool, a->record, c),
               *used = number_rounded(pool, analysis_median(a, index, tenant, METRIC_CPUS_USED)),
               *due = number_rounded(pool, weight_denied(a, index, tenant, mode)),
               *gap = text_format(pool, "%s got %s CPUs where its weight stands for %s, in %s",
                                  name, used, due, label);

    if (mode == WEIGHT_MODE_UNKNOWN)
        WARN(out, "weight-mode-unknown",
             "%s; a possible cause is the weight mode of Linux 7.3, which could not be read: see "
             "cgbench doctor",
             gap);
    else
        WARN(out, "weight-mode",
             "%s: this kernel's weight mode gives less to a group with few threads, so equal "
             "budgets are not equal",
             gap)
            ->for_readers = text_format(pool,
                                        "The kernel's weight mode gives less to a group with few "
                                        "threads: %s got %s CPUs of %s, in %s.",
                                        name, used, due, label);
}

static void warn_of_weight_mode(const struct analysis *a, struct findings *out)
{
    enum weight_mode mode = weight_mode_named(record_fact(a->record, "weight_mode"));

    if (mode == WEIGHT_MODE_SMP || mode == WEIGHT_MODE_MAX ||
        strings_find(&a->record->parameters, basename(WEIGHT_MODE_FILE)) != NOT_FOUND)
        return;
    for (size_t i = 0; i < a->record->case_count; i++) {
        for (size_t t = 0; t < a->record->cases[i].tenant_count; t++) {
            if (!isnan(weight_denied(a, i, t, mode))) {
                warn_of_weight(a, i, t, mode, out);
                return;
            }
        }
    }
}

/* The worst of each, over the timed tenants. */
struct extremes {
    double requests, overload, head_start, lag;
    const char *with_fewest, *with_overload;
    const struct record_case *overloaded;
};

static void find_extremes(const struct analysis *a, size_t index, struct extremes *x)
{
    const struct record *record = a->record;
    const struct record_case *c = &record->cases[index];
    size_t requests = record_known(record, KNOWN_REQUESTS),
           unfinished = record_known(record, KNOWN_UNFINISHED);

    for (size_t t = 0; t < c->tenant_count; t++) {
        const struct tenant_summary *s = &a->cases[index].tenants[t];
        double left = analysis_median(a, index, t, unfinished),
               all = analysis_median(a, index, t, requests);

        if (c->tenants[t].background)
            continue;
        if (all < x->requests && metric_of(record, s->metric).is_tail) {
            x->requests = all;
            x->with_fewest = c->tenants[t].name;
        }
        if (service_is_overloaded(left, all) && left / all > x->overload) {
            x->overload = left / all;
            x->overloaded = c;
            x->with_overload = c->tenants[t].name;
        }
        x->head_start = fmax(x->head_start, s->head_start);
        if (!isnan(s->steady))
            x->lag = fmax(x->lag, 1 / s->steady_factor - 1);
    }
}

static void warn_of_method(const struct analysis *a, size_t answer, struct findings *out)
{
    struct pool *pool = out->pool;
    bool is_search = a->record->sizings.target != NULL;
    struct extremes x = {.requests = INFINITY};

    for (size_t i = 0; i < a->record->case_count; i++)
        if (!is_search || i == answer)
            find_extremes(a, i, &x);
    double requests = round(amount_or_zero(x.requests));

    /* A try has brief trials on purpose, and its intervals allow for that. */
    if (x.requests < FEWEST_FOR_P99 / (a->record->question.goal == GOAL_TRY ? 2.5 : 1))
        WARN(out, "few-requests",
             "the p99 of %s rests on only %.0f requests a trial; for 1,000 or more, make the "
             "trials longer or the rate higher",
             x.with_fewest, requests)
            ->for_readers =
            text_format(pool, "Some p99s rest on only %.0f requests a trial.", requests);
    if (x.overloaded && !is_search &&
        a->record->question.goal != GOAL_TRY) { /* whose table shows it */
        const char *label = case_own_label(pool, a->record, x.overloaded);

        WARN(out, "overloaded",
             "the latencies of an overloaded service are lower bounds; %s left %s of its requests "
             "unfinished, in %s",
             x.with_overload, percent_text(pool, x.overload), label)
            ->for_readers = text_format(
            pool, "The service was overloaded in %s, so those latencies are lower bounds.", label);
    }
    if (x.head_start > 1)
        WARN(out, "few-periods",
             "some trials last only a few quota periods, so the quota hardly held them back; a "
             "longer job would lose that")
            ->for_readers =
            "Some trials lasted only a few periods, so their quota hardly held them back.";
    else if (x.head_start > 0.05)
        findings_add(
            out, "head-start", rank_beside_ranking(a, RANK_LEADS),
            "a new quota starts full, which helps a short job; in a long one the measured figures "
            "would be up to %s slower",
            percent_text(pool, x.head_start))
            ->for_readers = text_format(pool,
                                        "A new quota starts full, which helps a short job; in a "
                                        "long one some times would be up to %s longer.",
                                        percent_text(pool, x.head_start));
    if (x.lag > 0.05)
        findings_add(
            out, "short-trials", RANK_DETAIL,
            "some trials are so short that starting and ending changes their time by up to %s; "
            "only a ranking of modes allows for that",
            percent_text(pool, x.lag))
            ->for_readers = text_format(pool,
                                        "Some trials are so short that starting and ending changes "
                                        "their time by up to %s; the tables are as measured.",
                                        percent_text(pool, x.lag));
}

static void warn_of_precision(const struct analysis *a, struct findings *out)
{
    const struct record *record = a->record;
    double wanted =
        record->start_count ? amount_or_zero(record->starts[record->start_count - 1].precision) : 0;
    size_t count = 0;

    if (wanted == 0)
        return;
    FOR_EACH (c, record->cases, record->case_count) {
        for (size_t t = 0; t < c->tenant_count; t++) {
            const struct interval *mean = &a->cases[c - record->cases].tenants[t].mean;
            double reached = mean->high / mean->value - 1;

            if (record_tenant_is_timed(&c->tenants[t]) && isfinite(reached) &&
                reached > wanted * 1.001 && count++ < MOST_OF_A_KIND)
                WARN(out, "imprecise", "%s (%s) is known to %s, short of the %g%% asked for",
                     c->tenants[t].name, case_own_label(out->pool, record, c),
                     percent_text(out->pool, reached), 100 * wanted);
        }
    }
    if (count > MOST_OF_A_KIND)
        findings_add(out, "more-imprecise", RANK_REMARKS,
                     "%zu more cases are short of the precision asked for", count - MOST_OF_A_KIND);
}

void warnings_of_changes(const struct inquiries *inquiries, struct findings *out)
{
    enum rank rank = RANK_DETAIL;
    size_t lost = 0;

    FOR_EACH (at, inquiries->items, inquiries->count) {
        if (!(*at)->open || (*at)->open->obstacle != OBSTACLE_CHANGE)
            continue;
        lost++;
        rank = (*at)->is_asked ? RANK_LEADS : rank;
    }
    if (lost)
        findings_add(
            out, "changed", rank,
            "the host or the program changed speed during the run, which left %s undecided",
            counted(out->pool, lost, "comparison"))
            ->for_readers = "The host or the program changed speed during the run.";
}

void warnings_of_results(const struct analysis *a, size_t answer, struct findings *out)
{
    const struct record *record = a->record;
    size_t wanted = record_trials_wanted(record);

    if (wanted > record->trial_count)
        WARN(out, "unfinished",
             "the run is unfinished, with " OF_TRIALS "; finish it with --resume",
             record->trial_count, wanted)
            ->for_readers = text_format(out->pool, "The run is unfinished, with " OF_TRIALS ".",
                                        record->trial_count, wanted);
    warn_of_bad_trials(record, out);
    warnings_of_changes(&a->inquiries, out);
    warn_of_events(record, out);
    warn_of_weight_mode(a, out);
    warn_of_method(a, answer, out);
    warn_of_gaps(a, out);
    warn_of_precision(a, out);
    warn_of_host(record, out);
    warn_of_server(a, out);
}
