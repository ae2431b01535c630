/* One host's nights: where its figures stepped, drifted or spiked, and where its trials failed. */
#include "internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_dates(const void *a, const void *b)
{
    const struct record *x = a, *y = b;
    return strcmp(x->start_count ? x->starts->date : "", y->start_count ? y->starts->date : "")
               ?: strcmp(x->path, y->path);
}

static struct history_change *add_change(struct history *h, enum history_kind kind,
                                         const struct subject_row *row, size_t from, size_t to)
{
    struct history_change *change = PUSH(h->pool, h->changes, h->change_count);
    const struct record *nights = h->nights.records;
    const struct subject *s = &row->subject;

    *change = (struct history_change){kind, row, .from = &nights[from], .to = &nights[to]};
    change->estimate = (struct estimate){DESIGN_HOSTS,
                                         s->c,
                                         NULL,
                                         nights[from].path,
                                         s->tenant,
                                         s->metric,
                                         subject_better(s, nights, &nights[h->nights.count - 1]),
                                         .interval = INTERVAL_UNKNOWN};
    return change;
}

/* A night with a flaw, or without a value once the case has begun, has no figure to be trusted.
 * Returns the medians of the others. */
static double *find_failing(struct pool *pool, struct history *h, const struct subject_row *row)
{
    double *sound = NEW(pool, double, h->nights.count);
    struct history_change *stretch = NULL;
    bool has_begun = false;

    for (size_t n = 0; n < h->nights.count; n++) {
        SCRATCH_POOL(scratch);
        const struct record *night = &h->nights.records[n];
        struct readings r = subject_read(&scratch, &row->subject, night);
        struct evidence e = r.evidence;
        const struct record_case *c = subject_case(&row->subject, night);

        has_begun = has_begun || (c && !c->skipped);
        bool is_empty = has_begun && series_spread(r.series).count == 0,
             fails = evidence_flaw(&e) || is_empty;

        sound[n] = fails ? NAN : row->medians[n];
        if (!fails) {
            stretch = NULL;
            continue;
        }
        stretch = stretch ?: add_change(h, HISTORY_FAILING, row, n ? n - 1 : 0, n);
        stretch->estimate.rounds++;
        evidence_add(&stretch->estimate.evidence, &e);
        stretch->empty_nights += is_empty && !evidence_flaw(&e) && !e.with[OBSTACLE_INVALID];
        stretch->estimate.obstacle = evidence_flaw(&stretch->estimate.evidence) ?: OBSTACLE_INVALID;
    }
    return sound;
}

/* Returns the number of nights that it had to go by. */
static size_t find_changes(struct history *h, const struct subject_row *row, double margin)
{
    static const enum history_kind kinds[] = {HISTORY_STEP, HISTORY_DRIFT, HISTORY_SPIKE};
    SCRATCH_POOL(pool);
    double *values = find_failing(&pool, h, row), alpha = ALPHA / (double)h->row_count;
    size_t *nights = NEW(&pool, size_t, h->nights.count), count = 0, found = 0;
    struct spread all = series_spread(SERIES(values, h->nights.count));
    bool logs = all.min > 0;

    for (size_t n = 0; n < h->nights.count; n++) {
        if (isnan(values[n]))
            continue;
        nights[count] = n;
        values[count++] = logs ? log(values[n]) : values[n];
    }
    const struct trend *trends =
        trends_find(&pool, SERIES(values, count), logs ? log1p(margin) : margin * fabs(all.mean),
                    alpha, &found);
    FOR_EACH (t, trends, found) {
        struct estimate *e =
            &add_change(h, kinds[t->kind], row, nights[t->from], nights[t->to])->estimate;

        e->interval =
            logs ? (struct interval){exp(t->change), exp(t->low), exp(t->high), .logs = true}
                 : (struct interval){t->change, t->low, t->high, .logs = false};
        e->confidence.alpha = alpha;
        e->rounds = t->points;
        if (e->better)
            e->effect =
                (t->change > 0) == (e->better == BETTER_HIGHER) ? EFFECT_BETTER : EFFECT_WORSE;
    }
    return count;
}

void history_make(struct pool *pool, struct side nights, const char *metric, struct history *h)
{
    struct record *sorted = COPY(pool, nights.records, nights.count);

    qsort(sorted, nights.count, sizeof(*sorted), compare_dates);
    double margin = sorted[nights.count - 1].question.margin;
    *h = (struct history){pool, {sorted, nights.count}, .margin = margin};
    h->rows = side_list_medians(pool, h->nights, metric, &h->row_count);
    FOR_EACH (row, h->rows, h->row_count)
        if (find_changes(h, row, margin) < TREND_FEWEST_POINTS)
            *PUSH(pool, h->unjudged, h->unjudged_count) = row;
    FOR_EACH (change, h->changes, h->change_count)
        if (change->kind != HISTORY_FAILING)
            inquiries_add(
                pool, &h->inquiries,
                (struct inquiry){INQUIRY_CHANGE, .estimates = &change->estimate, .count = 1});
}
