/* One host's nights: where its figures stepped or drifted. */
#include "internal.h"

enum { FEWEST_NIGHTS = 6, MOST_TOLD = 6 };

static int compare_dates(const void *a, const void *b)
{
    const struct record *x = a, *y = b;
    return strcmp(x->start_count ? x->starts->date : "", y->start_count ? y->starts->date : "")
               ?: strcmp(x->path, y->path);
}

static void find_changes(struct pool *pool, struct history *h, const struct fleet_row *row,
                         double margin)
{
    SCRATCH_POOL(scratch);
    double *logs = NEW(&scratch, double, h->nights.count);
    size_t *nights = NEW(&scratch, size_t, h->nights.count), count = 0, found = 0;

    for (size_t n = 0; n < h->nights.count; n++) {
        nights[count] = n;
        logs[count] = log(row->medians[n]);
        count += isfinite(logs[count]) != 0;
    }
    const struct trend *trends = trends_find(&scratch, SERIES(logs, count), log1p(margin),
                                             ALPHA / (double)h->row_count, &found);
    FOR_EACH (t, trends, found)
        *PUSH(pool, h->changes, h->change_count) = (struct history_change){
            row, {t->is_step, nights[t->from], nights[t->to], exp(t->change)}};
}

/* Cases that changed together are told of once, by the one that changed most. */
static void tell(struct pool *pool, struct history *h)
{
    FOR_EACH (change, h->changes, h->change_count) {
        const struct trend *t = &change->trend;
        const struct record *from = &h->nights.records[t->from], *to = &h->nights.records[t->to];
        struct finding fresh = {
            .kind = t->is_step ? FINDING_STEP : FINDING_DRIFT,
            .record = to,
            .c = change->row->cell.c,
            .metric = change->row->cell.metric,
            .amount = t->change,
            .quote = to->start_count
                         ? text_slice(pool, to->starts->date, strcspn(to->starts->date, "T"))
                         : to->path,
            .other = from->start_count
                         ? text_slice(pool, from->starts->date, strcspn(from->starts->date, "T"))
                         : from->path};
        struct finding *f = NULL;
        FOR_EACH (told, h->findings.items, h->findings.count)
            f = told->kind == fresh.kind && told->record == to &&
                        (told->amount > 1) == (t->change > 1)
                    ? told
                    : f;
        fresh.count = f ? f->count + 1 : 1;
        fresh.changes =
            facts_changed(pool, (struct side){from, 1}, (struct side){to, 1}, &fresh.total);
        fresh.is_other_work = compare_work(from, to).kind != FINDING_NONE;
        if (f && fabs(log(f->amount)) >= fabs(log(t->change)))
            f->count++;
        else
            *(f ?: PUSH(pool, h->findings.items, h->findings.count)) = fresh;
    }
    if (h->findings.count > MOST_TOLD + 1) {
        h->findings.items[MOST_TOLD] =
            (struct finding){.kind = FINDING_MORE_CHANGES, .count = h->findings.count - MOST_TOLD};
        h->findings.count = MOST_TOLD + 1;
    }
}

void history_make(struct pool *pool, struct side nights, const char *metric, struct history *h)
{
    struct record *sorted = memcpy(NEW(pool, struct record, nights.count), nights.records,
                                   nights.count * sizeof(*sorted));

    qsort(sorted, nights.count, sizeof(*sorted), compare_dates);
    double margin = sorted[nights.count - 1].question.margin;
    *h = (struct history){.nights = {sorted, nights.count}, .findings.pool = pool};
    h->rows = fleet_compare(pool, h->nights, metric, &h->row_count);
    FOR_EACH (row, h->rows, h->row_count)
        find_changes(pool, h, row, margin);
    tell(pool, h);
    if (h->change_count == 0)
        FINDINGS_ADD(&h->findings, nights.count < FEWEST_NIGHTS ? FINDING_FEW_NIGHTS : FINDING_FLAT,
                     .count = nights.count, .amount = margin);
}
