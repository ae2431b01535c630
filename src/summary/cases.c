/* Any experiment for people: a row per tenant per case. */
#include "internal.h"

struct columns {
    struct strings varying;
    size_t *metrics, count;
    bool subject_only, quota, neighbor, gap;
    const struct estimate *slowdown; /* one of them; or NULL */
};

static void add_metric(struct pool *pool, struct columns *columns, size_t metric)
{
    for (size_t i = 0; i < columns->count; i++)
        if (columns->metrics[i] == metric)
            return;
    if (metric != NOT_FOUND && metric != METRIC_CPUS_USED)
        *PUSH(pool, columns->metrics, columns->count) = metric;
}

static bool is_listed(const struct analysis *a, const struct columns *columns, size_t index,
                      size_t tenant)
{
    const struct record_case *c = &a->record->cases[index];
    return c->trial_count > 0 && (!columns->subject_only || tenant == c->roles[ROLE_MEASURED]);
}

static struct columns choose_columns(struct pool *pool, const struct analysis *a)
{
    const struct record *record = a->record;
    struct columns columns = {.varying = record_varying(pool, record),
                              .subject_only = record_is_grid(record)};

    for (size_t i = 0; i < record->case_count; i++) {
        for (size_t t = 0; t < record->cases[i].tenant_count; t++) {
            const struct tenant_summary *s = &a->cases[i].tenants[t];
            if (!is_listed(a, &columns, i, t))
                continue;
            if (s->metric == record_known(record, KNOWN_P99))
                add_metric(pool, &columns, record_known(record, KNOWN_P50));
            if (record->cases[i].tenants[t].runs &&
                (!record->cases[i].tenants[t].background || a->metric))
                add_metric(pool, &columns, s->metric);
            columns.quota =
                columns.quota || s->metrics[METRIC_PERIODS].count > 0 ||
                analysis_median(a, i, record_worker(&record->cases[i], t), METRIC_PERIODS) >= 0;
            if (!columns.subject_only && s->slowdown)
                columns.slowdown = s->slowdown;
            columns.neighbor = columns.neighbor || !record->cases[i].is_alone;
            columns.gap = columns.gap || s->has_gap;
        }
    }
    return columns;
}

static void add_row(struct table *table, const struct analysis *a, const struct columns *columns,
                    size_t index, size_t tenant)
{
    const struct record_case *c = &a->record->cases[index];
    const struct tenant_summary *s = &a->cases[index].tenants[tenant];
    const struct spread *own = s->metrics,
                        *m = columns->subject_only
                                 ? a->cases[index].tenants[record_worker(c, tenant)].metrics
                                 : own;

    for (size_t i = 0; i < columns->varying.count; i++)
        table_short(table, tenant == 0 || columns->subject_only
                               ? pairs_get(&c->parameters, columns->varying.items[i])
                               : "");
    if (!columns->subject_only)
        table_text(table, c->tenants[tenant].name);
    for (size_t i = 0; i < columns->count; i++)
        table_rounded(table, own[columns->metrics[i]].median);
    if (columns->quota)
        table_text(table, m[METRIC_PERIODS].count ? text_format(table->pool, "%.0f of %.0f",
                                                                m[METRIC_THROTTLED_PERIODS].median,
                                                                m[METRIC_PERIODS].median)
                                                  : NULL);
    if (fault_text(&a->cases[index]))
        table_text(table, fault_text(&a->cases[index]));
    else
        table_rounded(table, m[METRIC_CPUS_USED].median);
    if (!columns->subject_only)
        table_rounded(table, m[METRIC_CPUS_EXPECTED].median);
    else if (columns->neighbor)
        table_rounded(table, analysis_neighbor_cpus(a, index));
    if (columns->slowdown)
        table_text(table, estimate_text(table->pool, s->slowdown));
    if (columns->gap)
        table_text(table, s->has_gap ? "off" : "")->strong = s->has_gap;
}

void cases_add_table(struct report *report, const struct analysis *analysis)
{
    const struct record *record = analysis->record;
    struct columns columns = choose_columns(report->pool, analysis);
    struct table *table = table_new(report->pool, NULL);

    for (size_t i = 0; i < columns.varying.count; i++)
        table_column(table, columns.varying.items[i]);
    if (!columns.subject_only)
        table_column(table, "tenant");
    table->key_count = table->columns.count;
    for (size_t i = 0; i < columns.count; i++)
        table_column(table, record->metrics.items[columns.metrics[i]]);
    if (columns.quota)
        table_column(table, "throttled periods");
    table_column(table, "CPUs used");
    if (!columns.subject_only || columns.neighbor)
        table_column(table, columns.subject_only ? "neighbor's CPUs" : "expected");
    if (columns.slowdown)
        table_column(table, "against its base");
    if (columns.gap)
        table_column(table, "flag");
    for (size_t i = 0; i < record->case_count; i++)
        for (size_t t = 0; t < record->cases[i].tenant_count; t++)
            if (is_listed(analysis, &columns, i, t))
                add_row(table, analysis, &columns, i, t);
    if (table_rows(table))
        report_add(report, BLOCK_HEADING, "%s: medians",
                   columns.subject_only ? "The subject" : record->name);
    report_add_table(report, table);
    if (columns.slowdown)
        report_add(report, BLOCK_CAPTION, "Against its base: %s.",
                   method_text(report->pool, columns.slowdown));
}

void directions_add(struct report *report, const struct analysis *a)
{
    const struct record *record = a->record;
    bool *judged = NEW(report->pool, bool, record->metrics.count);
    struct table *table = table_new(report->pool, "name,unit,better");
    struct strings directions = {0};

    for (size_t i = 0; i < record->case_count; i++)
        for (size_t t = 0; a->cases[i].runs && t < record->cases[i].tenant_count; t++)
            judged[a->cases[i].tenants[t].metric] |= record_tenant_is_judged(&record->cases[i], t);
    for (size_t m = 0; m < record->metrics.count; m++) {
        if (!judged[m])
            continue;
        struct metric_descriptor d = metric_of(record, m);
        table_text(table, d.name);
        table_text(table, d.unit);
        table_text(table, better_names[d.better]);
        direction_note(report->pool, &directions, d.name, d.better);
    }
    if (directions.count && !record->writeup.figure_count)
        report_add(report, BLOCK_LEGEND, "%s", strings_join(report->pool, &directions, " "))
            ->showing = record->writeup.claim_count ? SHOW_AS_DETAIL : SHOW_ALWAYS;
    report_set_table(report, "metrics", table);
}

void cases_add_checks(struct report *report, const struct analysis *a, const char *group)
{
    for (size_t i = 0; i < a->record->case_count; i++) {
        const struct record_case *c = &a->record->cases[i];
        const struct case_summary *s = &a->cases[i];
        struct check check = {group,
                              c->name,
                              c->skipped ?: "it was not run",
                              OUTCOME_SKIPPED,
                              analysis_median(a, i, 0, METRIC_REAL_S),
                              NULL};
        if (c->trial_count) {
            check.outcome = s->bad || !s->runs ? OUTCOME_FAILED : OUTCOME_PASSED;
            check.message =
                text_format(report->pool, "%zu of %zu trials were ok", s->runs, c->trial_count);
        }
        *PUSH(report->pool, report->checks, report->check_count) = check;
    }
}

enum outcome regression_outcome(enum regression regression, enum fail_on fail_on)
{
    enum gate_status status = regression_status(regression, fail_on);

    if (status == GATE_PASSED)
        return regression == REGRESSION_OPEN ? OUTCOME_SKIPPED : OUTCOME_PASSED;
    return status == GATE_FAILED ? OUTCOME_FAILED : OUTCOME_UNDECIDED;
}
