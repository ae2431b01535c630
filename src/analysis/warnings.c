/* What a reader should know before trusting the figures. */
#include "internal.h"

enum { MOST_OF_A_KIND = 5, FEWEST_FOR_P99 = 1000, IN_FLIGHT = 10 };

struct collector {
    struct pool *pool;
    const struct record *record;
    const struct analysis *a; /* NULL in a comparison */
    struct strings warnings;
    size_t said;
};

#define WARN(k, ...)                                                                               \
    strings_add_once((k)->pool, &(k)->warnings, text_format((k)->pool, __VA_ARGS__))

static bool has_room(struct collector *k)
{
    return k->said++ < MOST_OF_A_KIND;
}

static void close_kind(struct collector *k, const char *what)
{
    if (k->said > MOST_OF_A_KIND)
        WARN(k, "%zu more %s", k->said - MOST_OF_A_KIND, what);
    k->said = 0;
}

static void warn_of_failures(struct collector *k, const struct record_case *c, size_t bad)
{
    for (size_t i = 0; i < c->trial_count; i++) {
        const struct row *rows = k->record->trials[c->trials[i]].rows;
        size_t worst = 0;
        for (size_t t = 0; t < c->tenant_count; t++)
            if (rows[t].status != STATUS_OK &&
                (rows[worst].status == STATUS_OK || rows[worst].status == STATUS_INVALID))
                worst = rows[t].status == rows[worst].status ? worst : t;
        if (rows[worst].status != STATUS_OK) {
            WARN(k, "%s: %zu of %zu trials do not count (%s, %s: %s)", c->name, bad, c->trial_count,
                 c->tenants[worst].name, status_names[rows[worst].status],
                 rows[worst].note ?: "no reason given");
            return;
        }
    }
}

static void warn_of_bad_trials(struct collector *k)
{
    FOR_EACH (c, k->record->cases, k->record->case_count) {
        size_t bad = 0;
        FOR_EACH (at, c->trials, c->trial_count)
            bad += !trial_is_ok(k->record, &k->record->trials[*at]);
        if (bad && has_room(k))
            warn_of_failures(k, c, bad);
    }
    close_kind(k, "cases have trials that do not count: see status and note in trials.csv");
}

/* The first row with an event, how many trials have one, and the most in any. */
struct sighting {
    const struct row *row;
    const char *tenant;
    size_t trials;
    double most;
};

/* Of an event; or, from EVENT_COUNT on, of a metric above zero. */
static struct sighting sight(const struct record *record, size_t what)
{
    struct sighting s = {0};

    FOR_EACH (trial, record->trials, record->trial_count) {
        const struct record_case *c = &record->cases[trial->case_index];
        bool seen = false;
        FOR_EACH (row, trial->rows, c->tenant_count) {
            double amount =
                what < EVENT_COUNT ? row->events[what] : row_value(row, what - EVENT_COUNT);
            seen = seen || amount > 0;
            if (amount > s.most)
                s = (struct sighting){row, c->tenants[row - trial->rows].name, s.trials, amount};
        }
        s.trials += seen;
    }
    return s;
}

static void warn_of_events(struct collector *k)
{
    const struct record *record = k->record;
    size_t errors = name_index_find(&record->metric_index, "errors"), all = record->trial_count;
    struct sighting s = sight(record, EVENT_REJECTED_LINES);

    if (s.trials)
        WARN(k,
             "%s wrote \"%s\" to $CGBENCH_METRICS, which was ignored, in %zu of %zu trials; write "
             "name=number, with a decimal point and no unit",
             s.tenant, s.row->rejected ?: "", s.trials, all);
    if ((s = sight(record, EVENT_UNREAD_METRICS)).trials)
        WARN(k,
             "%s's $CGBENCH_METRICS was not read in %zu of %zu trials: it must stay a file of at "
             "most 1 MiB",
             s.tenant, s.trials, all);
    if ((s = sight(record, EVENT_LEFT_RUNNING)).trials)
        WARN(k,
             "%s left up to %.0f processes running in %zu of %zu trials; they were killed, and "
             "their work is not timed",
             s.tenant, s.most, s.trials, all);
    if ((s = sight(record, EVENT_PAUSES)).trials)
        WARN(k,
             "%s ends at once, and was restarted after pauses in %zu of %zu trials, so it made "
             "little load; give it lasting work",
             s.tenant, s.trials, all);
    else if ((s = sight(record, EVENT_RESTARTS)).trials)
        WARN(k, "%s ended and was restarted, up to %.0f times, in %zu of %zu trials", s.tenant,
             s.most, s.trials, all);
    if (errors != NOT_FOUND && (s = sight(record, EVENT_COUNT + errors)).trials)
        WARN(k, "%s reported errors, up to %s, in %zu of %zu trials; work that fails can look fast",
             s.tenant, number_rounded(k->pool, s.most), s.trials, all);
    if (record->metrics_left_out)
        WARN(k, "%zu values are left out of the tables, which take %d metric names",
             record->metrics_left_out, MOST_METRICS);
}

static void warn_of_gaps(struct collector *k)
{
    const struct record *record = k->record;
    for (size_t i = 0; i < record->case_count; i++) {
        for (size_t t = 0; t < record->cases[i].tenant_count; t++) {
            const struct tenant_summary *s = &k->a->cases[i].tenants[t];
            if (s->has_gap && has_room(k))
                WARN(k, "gap: %s used %s CPUs where %s were expected, in %s",
                     record->cases[i].tenants[t].name,
                     number_rounded(k->pool, s->metrics[METRIC_CPUS_USED].median),
                     number_rounded(k->pool, s->metrics[METRIC_CPUS_EXPECTED].median),
                     record->cases[i].name);
        }
    }
    close_kind(k, "tenants got other CPU time than expected: see cpus_expected in summary.csv");
}

static void warn_of_method(struct collector *k)
{
    const struct record *record = k->a->record;
    size_t requests = name_index_find(&record->metric_index, "requests"),
           unfinished = name_index_find(&record->metric_index, "unfinished");
    double fewest = INFINITY, error = 0, overload = 0;
    const char *overloaded = NULL;

    for (size_t i = 0; i < record->case_count; i++) {
        for (size_t t = 0; t < record->cases[i].tenant_count; t++) {
            const struct tenant_summary *s = &k->a->cases[i].tenants[t];
            if (record->cases[i].tenants[t].background)
                continue;
            if (text_starts(record->metrics.items[s->metric], "p99"))
                fewest = fmin(fewest, analysis_median(k->a, i, t, requests));
            double left = analysis_median(k->a, i, t, unfinished);
            if (left > IN_FLIGHT && left / analysis_median(k->a, i, t, requests) > overload) {
                overload = left / analysis_median(k->a, i, t, requests);
                overloaded = record->cases[i].name;
            }
            if (s->metric == METRIC_REAL_S && s->metrics[METRIC_THROTTLED_PERIODS].max > 0)
                error = fmax(error, s->quota_error);
        }
    }
    if (fewest < FEWEST_FOR_P99)
        WARN(k,
             "p99 rests on only %.0f requests a trial; for 1,000 or more, make the trials longer "
             "or the rate higher",
             fewest);
    if (overload > 0.05)
        WARN(k,
             "the latencies of an overloaded service are lower bounds; the worst left %.0f%% of "
             "its requests unfinished, in %s",
             100 * overload, overloaded);
    if (error > 0.5)
        WARN(k, "some trials last only a few quota periods, so the quota hardly held them back; "
                "make them longer");
    else if (error > 0.05)
        WARN(k,
             "partial periods can make these trials look up to %.0f%% too fast under quota; "
             "rankings allow for that, and longer trials shrink it",
             100 * error);
}

static void warn_of_host(struct collector *k)
{
    const struct record *record = k->record;
    double cpus = number_or_nan(record_fact(record, "cpus"));
    size_t loaded = 0, robbed = 0;

    for (size_t i = 0; i < record->trial_count; i++) {
        loaded += record->trials[i].foreign_cpus > fmax(0.1, 0.03 * cpus);
        robbed += record->trials[i].steal_cpus > 0.03 * cpus;
    }
    if (loaded)
        WARN(k,
             "other processes used the arena during %zu of %zu trials; find them with cgbench top, "
             "or avoid their CPUs with --within",
             loaded, record->trial_count);
    if (robbed)
        WARN(k,
             "the hypervisor stole over 3%% of the CPU time during %zu of %zu trials; use bare "
             "metal or dedicated vCPUs",
             robbed, record->trial_count);
    if (record->torn)
        WARN(k, "the record's last line is cut short, and was left out");
}

static void warn_of_precision(struct collector *k)
{
    const struct record *record = k->a->record;
    double wanted = record->start_count ? record->starts[record->start_count - 1].precision : 0;

    for (size_t i = 0; wanted > 0 && i < record->case_count; i++) {
        for (size_t t = 0; t < record->cases[i].tenant_count && k->a->cases[i].runs > 0; t++) {
            SCRATCH_POOL(pool);
            struct interval mean = metric_interval(
                record, metric_series(&pool, record, i, t, k->a->cases[i].tenants[t].metric));
            if (record_tenant_is_timed(&record->cases[i].tenants[t]) &&
                mean.high / mean.value - 1 > wanted * 1.001 && has_room(k))
                WARN(k, "%s is known to %.1f%% after %zu rounds, short of the %g%% asked for",
                     record->cases[i].name, 100 * (mean.high / mean.value - 1), k->a->cases[i].runs,
                     100 * wanted);
        }
    }
    close_kind(k, "cases are short of the precision asked for");
}

struct strings warnings_of_trials(struct pool *pool, const struct record *record)
{
    struct collector k = {.pool = pool, .record = record};

    warn_of_bad_trials(&k);
    warn_of_events(&k);
    warn_of_host(&k);
    return k.warnings;
}

void warnings_collect(struct pool *pool, struct analysis *analysis)
{
    const struct record *record = analysis->record;
    struct collector k = {.pool = pool, .record = record, .a = analysis};

    if (analysis_trials_wanted(record) > record->trial_count)
        WARN(&k, "the run is unfinished, with %zu of %zu trials; finish it with --resume",
             record->trial_count, analysis_trials_wanted(record));
    warn_of_bad_trials(&k);
    warn_of_events(&k);
    warn_of_gaps(&k);
    warn_of_method(&k);
    warn_of_precision(&k);
    warn_of_host(&k);
    analysis->warnings = k.warnings;
}
