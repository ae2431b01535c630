#include "internal.h"

#include <ctype.h>

bool metric_is_higher_better(const char *name)
{
    static const char *const exact[] = {"cpus_used", "cpus_steady", "requests", "primes", "reads"};
    static const char *const words[] = {"ops",        "rps",       "qps",   "tps",
                                        "iops",       "fps",       "mbps",  "gbps",
                                        "throughput", "bandwidth", "score", "speed"};
    SCRATCH_POOL(pool);
    char *lower = text_copy(&pool, name);

    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    for (size_t i = 0; i < COUNT(words); i++)
        if (text_has_word(lower, words[i], "_-."))
            return true;
    return LOOKUP(lower, exact) || text_ends(lower, "_per_s") || strstr(lower, "_per_sec");
}

bool trial_is_ok(const struct record *record, const struct trial_record *trial)
{
    for (size_t i = 0; i < record->cases[trial->case_index].tenant_count; i++)
        if (trial->rows[i].status != STATUS_OK)
            return false;
    return true;
}

bool metric_find(const struct record *record, const char *name, size_t *metric, struct error *err)
{
    *metric = name_index_find(&record->metric_index, name);
    return *metric != NOT_FOUND || error_unknown(err, "metric", name, record->metrics.items,
                                                 record->metrics.count, sizeof(const char *));
}

struct series metric_series(struct pool *pool, const struct record *record, size_t case_index,
                            size_t tenant, size_t metric)
{
    const struct record_case *c = &record->cases[case_index];
    double *values = NEW(pool, double, record->slot_count);

    for (size_t i = 0; i < record->slot_count; i++)
        values[i] = NAN;
    for (size_t i = 0; tenant < c->tenant_count && i < c->trial_count; i++) {
        const struct trial_record *trial = &record->trials[c->trials[i]];
        if (trial_is_ok(record, trial))
            values[trial->slot] = row_value(&trial->rows[tenant], metric);
    }
    return (struct series){values, record->slot_count};
}

static bool reports(const struct record *record, const struct record_case *c, size_t tenant,
                    size_t metric)
{
    for (size_t i = 0; metric != NOT_FOUND && i < c->trial_count; i++)
        if (!isnan(row_value(&record->trials[c->trials[i]].rows[tenant], metric)))
            return true;
    return false;
}

size_t metric_default(const struct record *record, size_t case_index, size_t tenant)
{
    const struct record_case *c = &record->cases[case_index];
    size_t own =
        record->metric ? name_index_find(&record->metric_index, record->metric) : NOT_FOUND;
    size_t latency = name_index_find(&record->metric_index, "p99_ms"),
           ops = name_index_find(&record->metric_index, "ops");

    if (reports(record, c, tenant, own))
        return own;
    if (reports(record, c, tenant, latency))
        return latency;
    if (!c->tenants[tenant].by_clock)
        return METRIC_REAL_S;
    return reports(record, c, tenant, ops) ? ops : METRIC_CPUS_USED;
}

struct interval metric_interval(const struct record *record, struct series series)
{
    const struct record_start *last =
        record->start_count ? &record->starts[record->start_count - 1] : NULL;

    if (last && last->precision > 0 && last->runs > 1 && (size_t)last->runs < series.count)
        return interval_stein(series, (size_t)last->runs, ALPHA);
    return interval_mean(series, ALPHA);
}

struct interval worse_ratio(struct series a, struct series b, bool higher_better, double alpha)
{
    struct interval ratio =
        higher_better ? interval_paired(b, a, alpha) : interval_paired(a, b, alpha);
    return ratio.logs ? ratio : INTERVAL_UNKNOWN;
}
