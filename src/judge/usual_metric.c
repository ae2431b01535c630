/* What a tenant is judged by when nobody has said. Its time is right for fixed work. A program that
 * runs for a fixed time takes as long however it fares, and only what it reports can tell. */
#include "internal.h"

#include <math.h>
#include <string.h>

enum { MOST_SAMPLES = 1024, MOST_FIGURES = 8 };

struct sample_row {
    const struct record *record;
    const struct row *row;
};

/* A tenant's figures in some trials. */
struct samples {
    struct sample_row *items;
    size_t count;
};

/* The first of a tenant's rows that has `metric`, or with NULL any metric of its own. */
static const struct row *find_reported(struct side side, const struct subject *subject,
                                       const char *metric)
{
    FOR_EACH (record, side.records, side.count) {
        const struct record_case *c = subject_case(subject, record);
        size_t tenant = c ? record_find_tenant(c, subject->tenant) : NOT_FOUND,
               index = metric ? name_index_find(&record->metric_index, metric) : 0;

        if (tenant == NOT_FOUND || index == NOT_FOUND)
            continue;
        FOR_EACH (at, c->trials, c->trial_count) {
            const struct row *row = &record->trials[*at].rows[tenant];

            if (metric ? !isnan(row_value(row, index)) : row->own_count > 0)
                return row;
        }
    }
    return NULL;
}

/* The good trials of its case, and of every other in which it runs the same command. */
static void add_samples(struct pool *pool, struct side side, const struct subject *subject,
                        const char *runs, struct samples *samples)
{
    FOR_EACH (record, side.records, side.count) {
        for (size_t i = 0; i < record->trial_count; i += 1 + record->trial_count / MOST_SAMPLES) {
            const struct trial_record *trial = &record->trials[i];
            const struct record_case *c = &record->cases[trial->case_index];
            size_t tenant = record_find_tenant(c, subject->tenant);

            if (!trial->fault && tenant != NOT_FOUND &&
                (text_equal(c->tenants[tenant].runs, runs) ||
                 text_equal(c->name, subject->c->name)))
                *PUSH(pool, samples->items, samples->count) =
                    (struct sample_row){record, &trial->rows[tenant]};
        }
    }
}

/* Its standard deviation, as a share of its mean. */
static double variation_of(const struct samples *samples, const char *metric)
{
    SCRATCH_POOL(pool);
    double *values = NEW(&pool, double, samples->count);

    FOR_EACH (s, samples->items, samples->count)
        values[s - samples->items] =
            row_value(s->row, name_index_find(&s->record->metric_index, metric));
    struct spread spread = series_spread(SERIES(values, samples->count));
    return spread.deviation / fabs(spread.mean);
}

/* Of the figures that tell how it fared, one that varies far more than its time does. Work and
 * rates come first, then latencies, and then those whose names do not tell. */
static const char *find_telling_figure(const struct samples *samples, const struct row *reported)
{
    static const enum better order[] = {BETTER_HIGHER, BETTER_LOWER, BETTER_UNSAID};
    double of_time = variation_of(samples, metric_names[METRIC_REAL_S]);
    size_t tried = 0;

    FOR_EACH (better, order, COUNT(order)) {
        FOR_EACH (own, reported->own, reported->own_count) {
            bool is_latency = metric_is_percentile(own->name) || strcasestr(own->name, "lat") ||
                              text_equal(own->name, "mean_ms");

            if (metric_describe(&(struct metric_descriptors){0}, own->name).better != *better ||
                (*better == BETTER_LOWER && !is_latency))
                continue;
            if (tried++ < MOST_FIGURES && variation_of(samples, own->name) > 3 * of_time)
                return own->name;
        }
    }
    return NULL;
}

/* It was kept from the CPUs in some trials, got clearly less of them, and took just as long. */
static bool ignores_its_cpus(const struct samples *samples)
{
    double of_cpu = variation_of(samples, metric_names[METRIC_CPU_S]);
    bool was_held_back = false;

    FOR_EACH (s, samples->items, samples->count)
        if (fmax(s->row->values[METRIC_WAIT_S], s->row->values[METRIC_THROTTLED_S]) >
            s->row->values[METRIC_REAL_S] / 3)
            was_held_back = true;
    return was_held_back && of_cpu > 0.2 &&
           of_cpu > 8 * variation_of(samples, metric_names[METRIC_REAL_S]);
}

const char *metric_choose(struct side side, struct side later, const struct subject *subject)
{
    SCRATCH_POOL(pool);
    const struct record_tenant *tenant =
        &subject->c->tenants[record_find_tenant(subject->c, subject->tenant)];
    struct samples samples = {0};

    for (size_t i = side.count; i-- > 0;)
        if (side.records[i].question.metric &&
            find_reported(side, subject, side.records[i].question.metric))
            return side.records[i].question.metric;
    if (find_reported(side, subject, known_names[KNOWN_P99]))
        return known_names[KNOWN_P99];
    if (find_reported(side, subject, known_names[KNOWN_RPS]))
        return known_names[KNOWN_RPS];
    if (tenant->by_clock && find_reported(side, subject, known_names[KNOWN_OPS]))
        return known_names[KNOWN_OPS];
    if (tenant->is_built_in || !record_tenant_is_timed(tenant))
        return metric_names[tenant->by_clock ? METRIC_CPUS_USED : METRIC_REAL_S];

    const struct row *reported = find_reported(side, subject, NULL);
    add_samples(&pool, side, subject, tenant->runs, &samples);
    add_samples(&pool, later, subject, tenant->runs, &samples);
    const char *figure = reported ? find_telling_figure(&samples, reported) : NULL;
    return figure
               ?: metric_names[tenant->by_clock || ignores_its_cpus(&samples) ? METRIC_CPUS_USED
                                                                              : METRIC_REAL_S];
}

size_t metric_default(const struct record *record, size_t case_index, size_t tenant)
{
    const struct record_case *c = &record->cases[case_index];

    return name_index_find(&record->metric_index,
                           metric_choose((struct side){record, 1}, (struct side){0},
                                         &(struct subject){c, c->tenants[tenant].name, NULL}));
}
