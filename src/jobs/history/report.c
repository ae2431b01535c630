/* One host's nights by date. */
#include "internal.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_LINES = 8 };

static const char *date_of(const struct record *night)
{
    return night->start_count ? night->starts->date : NULL;
}

enum { COL_CASE, COL_TENANT, COL_METRIC, COL_KIND, COL_RATIO, COL_FOLDER, COL_DATE };

static const struct column change_columns[] = {
    [COL_CASE] = {"case", "case"},     [COL_TENANT] = {"tenant", NULL},
    [COL_METRIC] = {"metric", NULL},   [COL_KIND] = {"kind", "kind"},
    [COL_RATIO] = {"ratio", "change"}, [COL_FOLDER] = {"folder", "folder"},
    [COL_DATE] = {"date", NULL}};

struct change_row {
    const struct history_change *change;
    const char *label;
};

static void write_change(struct table *table, size_t column, const void *data)
{
    const struct change_row *row = data;
    const struct estimate *e = &row->change->estimate;
    const struct record *night = row->change->kind == HISTORY_DRIFT ? NULL : row->change->to;
    const char *texts[] = {[COL_CASE] = table->is_for_people ? row->label : e->c->name,
                           [COL_TENANT] = e->tenant,
                           [COL_METRIC] = e->metric,
                           [COL_KIND] = history_kind_names[row->change->kind],
                           [COL_RATIO] = estimate_text(table->pool, e),
                           [COL_FOLDER] = night ? night->path : NULL,
                           [COL_DATE] = night ? date_of(night) : NULL};

    if (column == COL_RATIO && !table->is_for_people)
        table_number(table, e->interval.logs ? e->interval.value : NAN);
    else
        table_text(table, texts[column]);
}

static struct table *changes_of(struct pool *pool, const struct history *h, enum audience audience)
{
    const struct record *last = &h->nights.records[h->nights.count - 1];
    struct strings varying = record_varying(pool, last);
    struct table *table = table_of_columns(pool, change_columns, COUNT(change_columns), audience);

    FOR_EACH (change, h->changes, h->change_count)
        table_add_row(
            table, write_change,
            &(struct change_row){change, tenant_label(pool, last, change->estimate.c,
                                                      change->estimate.tenant, &varying)});
    return table;
}

static struct table *nights_of(struct pool *pool, const struct history *h)
{
    struct table *table = table_new(pool, "date,folder,case,tenant,metric,median");

    FOR_EACH (night, h->nights.records, h->nights.count) {
        FOR_EACH (row, h->rows, h->row_count) {
            table_text(table, date_of(night));
            table_text(table, night->path);
            table_text(table, row->subject.c->name);
            table_text(table, row->subject.tenant);
            table_text(table, row->subject.metric);
            table_number(table, row->medians[night - h->nights.records]);
        }
    }
    return table;
}

/* Those that changed come first. */
static struct strings list_drawn(struct pool *pool, const struct history *h,
                                 const struct subject_row **drawn)
{
    const struct record *last = &h->nights.records[h->nights.count - 1];
    struct strings varying = record_varying(pool, last), names = {0};
    bool *taken = NEW(pool, bool, h->row_count);

    for (size_t i = 0; i < h->change_count + h->row_count && names.count < MOST_LINES; i++) {
        const struct subject_row *row =
            i < h->change_count ? h->changes[i].row : &h->rows[i - h->change_count];
        if (taken[row - h->rows])
            continue;
        taken[row - h->rows] = true;
        drawn[names.count] = row;
        strings_add(pool, &names,
                    tenant_label(pool, last, row->subject.c, row->subject.tenant, &varying));
    }
    return names;
}

static const char *title_of(struct pool *pool, const struct history *h)
{
    size_t count = 0;
    const struct history_change *first = history_list_events(pool, h, &count)->largest;

    if (!first)
        return h->unjudged_count || !h->row_count ? "Too few nights to tell a step or a drift"
                                                  : "No step or drift stands out from the noise";
    if (first->kind == HISTORY_FAILING)
        return text_format(pool, "Trials are failing from %s", day_text(pool, first->to));
    return text_format(pool, "A %s %s %s", history_kind_names[first->kind],
                       first->kind == HISTORY_DRIFT ? "until" : "on", day_text(pool, first->to));
}

static void draw(struct report *report, const struct history *h)
{
    static const char *const blocks[] = {"_", ".", "-", "=", "#"};
    struct pool *pool = report->pool;
    const struct subject_row **drawn = NEW(pool, const struct subject_row *, MOST_LINES);
    struct strings names = list_drawn(pool, h, drawn);
    struct chart *chart =
        chart_new(pool, CHART_LINES, title_of(pool, h), "night", "median, against the first night");
    struct table *table = table_new(pool, "case,first,last,night by night");
    size_t stride = MAX((h->nights.count + 29) / 30, 1);

    FOR_EACH (night, h->nights.records, h->nights.count)
        strings_add(pool, &chart->labels,
                    strlen(date_of(night) ?: "") >= 10
                        ? text_slice(pool, date_of(night) + strlen("2000-"), strlen("01-01"))
                        : "?");
    for (size_t i = 0; i < names.count; i++) {
        struct chart_series *series = chart_add_series(pool, chart, names.items[i], (int)i, false);
        const double *medians = drawn[i]->medians;
        double first = NAN, last = NAN, least = INFINITY;
        const char *line = "";
        for (size_t n = 0; n < h->nights.count; n++) {
            first = isnan(first) ? medians[n] : first;
            last = isnan(medians[n]) ? last : medians[n];
            least = fmin(least, medians[n]);
            chart_add_point(pool, series, (double)n, medians[n] / first);
        }
        for (size_t n = (h->nights.count - 1) % stride; n < h->nights.count; n += stride)
            line = text_format(pool, "%s%s", line,
                               medians[n] > 0 && least > 0
                                   ? blocks[(int)fmin((medians[n] / least - 1) / 0.05, 4)]
                                   : "?");
        table_short(table, names.items[i]);
        table_rounded(table, first);
        table_rounded(table, last);
        table_text(table, line);
    }
    report_add(report, BLOCK_HEADING, "Medians");
    report_add_table(report, table);
    report_add(report, BLOCK_LEGEND,
               "The marks _ . - = # rise by 5%% each from a case's lowest night. %zu of %zu cases "
               "are drawn.",
               names.count, h->row_count);
    report_add_chart(report, chart);
}

void history_report(struct pool *pool, struct side nights, const char *metric,
                    struct report *report)
{
    struct history *h = NEW(pool, struct history, 1);
    struct findings findings = {.pool = pool};
    struct strings directions = {0};

    history_make(pool, nights, metric, h);
    history_find(h, &findings);
    report_begin(pool, "cgbench history", report);
    report_add(report, BLOCK_TITLE, "%s, over %zu night%s", h->nights.records->name,
               h->nights.count, plural((double)h->nights.count));
    report_add_answer(report, &findings);
    draw(report, h);
    FOR_EACH (row, h->rows, h->row_count)
        direction_note(pool, &directions, row->subject.metric,
                       subject_better(&row->subject, h->nights.records,
                                      &h->nights.records[h->nights.count - 1]));
    directions_tell(report, &directions);
    report_add_more(report, &findings);
    if (h->change_count)
        report_add(report, BLOCK_HEADING, "Changes");
    report_add_table(report, changes_of(pool, h, FOR_PEOPLE));
    report_add_contrasts(report, &h->inquiries);
    report->data = nights_of(pool, h);
    report_set_table(report, "changes", changes_of(pool, h, FOR_PROGRAMS));
    report_set_table(report, "nights", report->data);
}
