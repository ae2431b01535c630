/* Finds one tenant of one case in several records. */
#include "internal.h"

#include <math.h>
#include <time.h>

/* The ratios that the record's own slowdown is the mean of. A change in the host's speed cancels.
 */
static struct readings read_slowdown(struct pool *pool, const struct record *record,
                                     struct source source, const char *tenant)
{
    const struct record_case *c = &record->cases[source.case_index];

    if (c->base == NOT_FOUND || source.tenant == NOT_FOUND ||
        !metric_of(record, metric_default(record, source.case_index, source.tenant)).better)
        return (struct readings){0};
    source.metric = metric_default(record, source.case_index, source.tenant);
    struct readings r = readings_of(pool, record, source);
    source.case_index = c->base;
    source.tenant = record_find_tenant(&record->cases[c->base], tenant);
    struct readings alone = readings_of(pool, record, source);
    const double *over = r.series.values, *under = alone.series.values;
    double *ratios = NEW(pool, double, record->slot_count),
           power = metric_of(record, source.metric).better == BETTER_HIGHER ? -1 : 1;

    for (size_t i = 0; i < record->slot_count; i++)
        ratios[i] = over[i] > 0 && under[i] > 0 ? pow(over[i] / under[i], power) : NAN;
    r.series = (struct series){.values = ratios,
                               .count = record->slot_count,
                               .open_above = r.series.open_above || r.series.open_below,
                               .open_below = alone.series.open_above || alone.series.open_below};
    r.may_be_higher = evidence_flaw(&r.evidence) != OBSTACLE_NONE;
    r.may_be_lower = evidence_flaw(&alone.evidence) != OBSTACLE_NONE;
    evidence_add(&r.evidence, &alone.evidence);
    return r;
}

static struct readings read_rounds(struct pool *pool, const struct subject *subject,
                                   const struct record *record, bool skips_flaws)
{
    const struct record_case *c = subject_case(subject, record);

    if (!c)
        return (struct readings){0};
    struct source source = {.case_index = (size_t)(c - record->cases),
                            .tenant = record_find_tenant(c, subject->tenant),
                            .metric = name_index_find(&record->metric_index, subject->metric),
                            .skips_flaws = skips_flaws};
    if (text_equal(subject->metric, METRIC_SLOWDOWN))
        return read_slowdown(pool, record, source, subject->tenant);
    struct readings r = readings_of(pool, record, source);
    exposure_find(record, source, &r.series);
    return r;
}

struct readings subject_read(struct pool *pool, const struct subject *subject,
                             const struct record *record)
{
    return read_rounds(pool, subject, record, false);
}

/* Without the flawed ones, as long as they are under half. */
static struct readings read_sound_rounds(struct pool *pool, const struct subject *subject,
                                         const struct record *record)
{
    struct readings all = subject_read(pool, subject, record);

    if (!evidence_flaw(&all.evidence))
        return all;
    struct readings sound = read_rounds(pool, subject, record, true);
    return 2 * sound.evidence.trials > all.evidence.trials ? sound : all;
}

static double start_s(const struct record *record)
{
    struct tm date = {0};

    return record->start_count && strptime(record->starts->date, "%Y-%m-%dT%H:%M:%SZ", &date)
               ? (double)timegm(&date)
               : NAN;
}

double subject_median(const struct subject *subject, const struct record *record)
{
    SCRATCH_POOL(pool);
    struct readings r = subject_read(&pool, subject, record);
    struct spread spread = series_spread(r.series);

    /* The middle may be a timeout, which has no value. */
    return text_equal(subject->metric, metric_names[METRIC_REAL_S]) &&
                   2 * r.evidence.with[OBSTACLE_TIMED_OUT] >= spread.count
               ? NAN
               : spread.median;
}

typedef struct readings rounds_reader(struct pool *pool, const struct subject *subject,
                                      const struct record *record);

/* Trials on one host say nothing of the next. */
static struct readings read_side(struct pool *pool, struct side side, const struct subject *subject,
                                 enum design design, rounds_reader *read)
{
    if (design != DESIGN_HOSTS)
        return read(pool, subject, side.records);
    double *medians = NEW(pool, double, side.count), first_s = NAN, last_s = NAN;
    struct readings all = {.series = SERIES(medians, side.count)};

    for (size_t i = 0; i < side.count; i++) {
        SCRATCH_POOL(scratch);
        struct readings r = read(&scratch, subject, &side.records[i]);

        medians[i] = series_spread(r.series).median;
        r.series.step = isnan(medians[i]) ? 0 : r.series.step;
        readings_absorb(&all, &r);
        all.series.span_s += r.series.span_s;
        first_s = fmin(first_s, start_s(&side.records[i]));
        last_s = fmax(last_s, start_s(&side.records[i]));
    }
    all.series.span_s = fmax(all.series.span_s, last_s - first_s);
    return all;
}

struct readings side_read(struct pool *pool, struct side side, const struct subject *subject,
                          enum design design)
{
    return read_side(pool, side, subject, design, subject_read);
}

struct readings baseline_read(struct pool *pool, struct side side, const struct subject *subject,
                              enum design design)
{
    return read_side(pool, side, subject, design, read_sound_rounds);
}

enum better subject_better(const struct subject *subject, const struct record *earlier,
                           const struct record *later)
{
    SCRATCH_POOL(pool);
    struct metric_descriptors stated = earlier->question.descriptors;

    if (text_equal(subject->metric, METRIC_SLOWDOWN))
        return BETTER_LOWER;
    FOR_EACH (d, later->question.descriptors.items, later->question.descriptors.count)
        metric_state(&pool, &stated, *d);
    return metric_describe(&stated, subject->metric).better;
}

struct subject *side_list_subjects(struct pool *pool, struct side side, struct side later,
                                   const char *metric, size_t *count)
{
    struct subject *subjects = NULL;
    struct name_index seen = {0};

    *count = 0;
    FOR_EACH (record, side.records, side.count) {
        for (size_t i = 0; i < record->case_count; i++) {
            const struct record_case *c = &record->cases[i];
            if (c->trial_count == 0 ||
                (text_equal(metric, METRIC_SLOWDOWN) && c->base == NOT_FOUND) ||
                name_index_find(&seen, c->name) != NOT_FOUND)
                continue;
            name_index_add(pool, &seen, c->name, i);
            for (size_t t = 0; t < c->tenant_count; t++) {
                if (!record_tenant_is_judged(c, t))
                    continue;
                struct subject *subject = PUSH(pool, subjects, *count);
                *subject = (struct subject){c, c->tenants[t].name, NULL};
                subject->metric = metric ?: metric_choose(side, later, subject);
            }
        }
    }
    return subjects;
}

bool side_check_metric(struct side side, const char *metric, struct error *err)
{
    size_t index = 0;

    FOR_EACH (record, side.records, side.count)
        if (!metric || metric_find(record, metric, &index, err))
            return true;
    return false;
}

struct subject_row *side_list_medians(struct pool *pool, struct side side, const char *metric,
                                      size_t *count)
{
    const struct subject *subjects =
        side_list_subjects(pool, side, (struct side){0}, metric, count);
    struct subject_row *rows = NEW(pool, struct subject_row, *count);

    for (size_t i = 0; i < *count; i++) {
        double *medians = NEW(pool, double, side.count);
        for (size_t h = 0; h < side.count; h++)
            medians[h] = subject_median(&subjects[i], &side.records[h]);
        rows[i] = (struct subject_row){subjects[i], medians};
    }
    return rows;
}
