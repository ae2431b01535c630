/* What a gate says. */
#include "internal.h"

#include <math.h>

static struct column verdict_of(const struct compared *cell)
{
    return regression_verdict(cell->regression, cell->inquiry.estimates->effect);
}

const char *gate_headline(struct pool *pool, const struct comparison *comparison)
{
    static const char *const verbs[] = {
        [GATE_PASSED] = "passes", [GATE_UNDECIDED] = "is undecided", [GATE_FAILED] = "fails"};
    static const char *const order[] = {"same",     "regressed",    "improved",
                                        "no worse", "inconclusive", "missing"};
    struct strings counts = {0};

    FOR_EACH (verdict, order, COUNT(order)) {
        size_t count = 0;

        FOR_EACH (cell, comparison->cells, comparison->count)
            count += text_equal(verdict_of(cell).title, *verdict);
        if (count)
            strings_add(pool, &counts, text_format(pool, "%zu %s", count, *verdict));
    }
    return text_format(pool, "The gate %s at a margin of %g%%: %s",
                       comparison->status == GATE_PASSED && comparison->tally.of[REGRESSION_OPEN]
                           ? "passes what is undecided"
                           : verbs[comparison->status],
                       100 * comparison->request.margin, strings_join(pool, &counts, ", "));
}

static const char *kernels_text(struct pool *pool, const struct compare_request *request)
{
    const struct record *a = request->old.records, *b = request->new.records;
    const char *old = side_fact(pool, request->old, "kernel"),
               *new = side_fact(pool, request->new, "kernel");
    bool same_boot = request->old.count + request->new.count == 2 && a->start_count &&
                     b->start_count &&
                     a->starts->boot_id &&text_equal(a->starts->boot_id, b->starts->boot_id);

    if (text_equal(old, new))
        return text_format(pool, "Both sides ran on the kernel %s%s.", old,
                           same_boot ? ", in the same boot" : "");
    return text_format(pool, "The kernel was %s, and is now %s.", old, new);
}

static struct table *data_of(struct pool *pool, const struct comparison *comparison)
{
    struct table *table =
        table_new(pool, "case,tenant,metric,ratio,ratio_low,ratio_high,verdict,old,new,note,better,"
                        "regression,passed,cpus_used_ratio,baseline_needed_s");

    FOR_EACH (cell, comparison->cells, comparison->count) {
        table_text(table, cell->subject.c->name);
        table_text(table, cell->subject.tenant);
        table_text(table, cell->subject.metric);
        table_interval(table, &cell->ratio);
        table_text(table, verdict_of(cell).key);
        table_number(table, cell->old);
        table_number(table, cell->new);
        table_text(table, cell->note);
        table_text(table, better_names[cell->inquiry.estimates->better]);
        table_text(table, regression_names[cell->regression]);
        table_flag(table, cell->status == GATE_PASSED);
        table_number(table,
                     cell->cpus && cell->cpus->interval.logs ? cell->cpus->interval.value : NAN);
        table_number(table, cell->regression == REGRESSION_OPEN
                                ? round(cell->inquiry.estimates->span_needed_s)
                                : NAN);
    }
    return table;
}

/* The two sides may be of different experiments, so what varies is told from the cells. */
static struct strings label_cells(struct pool *pool, const struct record *record,
                                  const struct comparison *comparison)
{
    struct strings varying = {0},
                   labels = {NEW(pool, const char *, comparison->count), comparison->count};

    FOR_EACH (name, record->parameters.items, record->parameters.count)
        FOR_EACH (cell, comparison->cells, comparison->count)
            if (!text_equal(pairs_get(&cell->subject.c->parameters, *name),
                            pairs_get(&comparison->cells->subject.c->parameters, *name)))
                strings_add_once(pool, &varying, *name);
    FOR_EACH (cell, comparison->cells, comparison->count)
        labels.items[cell - comparison->cells] =
            tenant_label(pool, record, cell->subject.c, cell->subject.tenant, &varying);
    return labels;
}

/* With too many, those that fail come first. */
static void draw(struct report *report, const struct comparison *comparison,
                 const struct strings *labels, const char *headline)
{
    enum { MOST_BARS = 24 };
    struct pool *pool = report->pool;
    struct chart *chart = chart_new(pool, CHART_BARS, headline, "change from old to new (%)", NULL);
    struct chart_series *series =
        chart_add_series(pool, chart, "change, and its interval", 0, false);

    for (int fails = 1; fails >= 0; fails--) {
        FOR_EACH (cell, comparison->cells, comparison->count) {
            if ((cell->status != GATE_PASSED) != fails || !isfinite(cell->ratio.value) ||
                chart->labels.count == MOST_BARS)
                continue;
            struct point *point = chart_add_point(pool, series, (double)chart->labels.count,
                                                  100 * (cell->ratio.value - 1));
            point->low = 100 * (cell->ratio.low - 1);
            point->high = 100 * (cell->ratio.high - 1);
            strings_add(pool, &chart->labels,
                        text_join(pool, labels->items[cell - comparison->cells], ": ",
                                  fails ? verdict_of(cell).key : ""));
        }
    }
    chart->note = chart->labels.count < comparison->count
                      ? text_format(pool, "%zu of %zu cases; the table has all.",
                                    chart->labels.count, comparison->count)
                      : NULL;
    report_add_chart(report, chart);
}

/* What an undecided gate does know, and what it would take to know more. */
static void add_undecided(struct report *report, const struct comparison *comparison,
                          const struct strings *labels)
{
    struct pool *pool = report->pool;
    const struct compared *odd = NULL;
    double minutes = ceil(comparison->span_needed_s / 60);
    bool is_same = true;

    FOR_EACH (cell, comparison->cells, comparison->count) {
        if (!cell->cpus)
            continue;
        is_same = is_same && cell->cpus->effect == EFFECT_SAME;
        if (!isnan(cell->cpus->interval.value) &&
            estimate_is_larger(cell->cpus, odd ? odd->cpus : NULL))
            odd = cell;
    }
    const char *cpus = odd ? "got about as many CPUs as before" : "has no figures";
    if (is_same)
        cpus = "got as many CPUs as before";
    else if (odd && fabs(odd->cpus->interval.value - 1) > comparison->request.margin)
        cpus = text_format(pool, "got %s times as many CPUs as before in %s",
                           interval_text(pool, &odd->cpus->interval),
                           labels->items[odd - comparison->cells]);
    report_add(
        report, BLOCK_ANSWER, "What is undecided %s.",
        text_join(pool, cpus, ", and is ",
                  comparison->riskiest && estimate_has_bound(comparison->riskiest)
                      ? text_format(pool, "at most %s worse", loss_text(pool, comparison->riskiest))
                      : NULL));
    if (minutes > 0)
        report_add(report, BLOCK_ANSWER,
                   "This host may drift, so it needs a baseline of at least %.0f min (--baseline "
                   "%.0fmin), and a new run as long.",
                   minutes, minutes);
}

/* A summary of the new side, with the gate's word on each row that it judged. */
static struct table *with_verdicts(struct pool *pool, const struct table *summary,
                                   const struct comparison *comparison)
{
    static const char *const added[] = {"regression", "passed"};
    struct table *table = table_new(pool, NULL);
    struct name_index cells = {0};

    FOR_EACH (column, summary->columns.items, summary->columns.count)
        table_column(table, *column);
    FOR_EACH (name, added, COUNT(added))
        table_column(table, strings_find(&summary->columns, *name) == NOT_FOUND
                                ? *name
                                : text_format(pool, "cgbench_%s", *name));
    FOR_EACH (cell, comparison->cells, comparison->count)
        name_index_add(pool, &cells,
                       text_join(pool, cell->subject.c->name, "\n", cell->subject.tenant),
                       (size_t)(cell - comparison->cells));
    for (size_t row = 0; row < table_rows(summary); row++) {
        const struct cell *first = &summary->cells[row * summary->columns.count];
        size_t at = name_index_find(&cells, text_join(pool, first[0].text, "\n", first[1].text));

        FOR_EACH (cell, first, summary->columns.count)
            *table_text(table, NULL) = *cell;
        table_text(table,
                   at == NOT_FOUND ? NULL : regression_names[comparison->cells[at].regression]);
        if (at == NOT_FOUND)
            table_text(table, NULL);
        else
            table_flag(table, comparison->cells[at].status == GATE_PASSED);
    }
    return table;
}

static void add_cells(struct report *report, const struct comparison *comparison,
                      const struct strings *labels, const char *headline)
{
    struct pool *pool = report->pool;
    bool one_metric = true;
    struct strings notes = {0}, directions = {0};

    FOR_EACH (cell, comparison->cells, comparison->count)
        one_metric =
            one_metric && text_equal(cell->subject.metric, comparison->cells->subject.metric);
    struct table *table = table_new(pool, one_metric ? "case,old,new,new / old,verdict"
                                                     : "case,metric,old,new,new / old,verdict");
    FOR_EACH (cell, comparison->cells, comparison->count) {
        const char *name = labels->items[cell - comparison->cells],
                   *ratio = estimate_text(pool, cell->inquiry.estimates), *note = cell->note;

        direction_note(pool, &directions, cell->subject.metric, cell->inquiry.estimates->better);
        table_text(table, name);
        if (!one_metric)
            table_text(table, cell->subject.metric);
        table_rounded(table, cell->old);
        table_rounded(table, cell->new);
        table_text(table, ratio);
        table_text(table, verdict_of(cell).title)->strong = cell->status == GATE_FAILED;
        /* The answer has told of drift, for all cases at once. */
        bool is_told = (cell->regression == REGRESSION_RULED_OUT && cell->ratio.logs) ||
                       (cell->inquiry.estimates->obstacle == OBSTACLE_NOISE &&
                        cell->inquiry.estimates->span_needed_s > 0 && !comparison->worst);
        if (note && !is_told)
            strings_add(pool, &notes, text_format(pool, "%s: %s", name, note));
        *PUSH(pool, report->checks, report->check_count) = (struct check){
            cell->subject.tenant,
            cell->subject.c->name,
            text_join(pool,
                      text_format(pool, "%s: %s, new / old = %s", verdict_of(cell).key,
                                  cell->subject.metric, ratio ?: "unknown"),
                      "; ", note),
            regression_outcome(cell->regression, comparison->request.fail_on),
            NAN,
            regression_names[cell->regression]};
    }
    report_add_table(report, table);
    directions_tell(report, &directions);
    report_add(report, BLOCK_CAPTION,
               "Old and new are medians. The ratio is of geometric means across %s, with %s, for "
               "95%% confidence in the gate as a whole.",
               comparison->design == DESIGN_HOSTS ? "results" : "rounds",
               confidence_text(pool, comparison->confidence));
    draw(report, comparison, labels, headline);
    report_add_few(report, NULL, &notes);
}

void gate_add(struct report *report, const struct comparison *comparison)
{
    struct pool *pool = report->pool;
    const char *headline = gate_headline(pool, comparison);
    struct strings labels = label_cells(pool, comparison->request.old.records, comparison);
    size_t first = report->count;

    report_add(report, BLOCK_ANSWER, "%s.", headline);
    if (comparison->worst) {
        const struct estimate *e = comparison->worst->inquiry.answer;

        report_add(report, BLOCK_ANSWER, "The worst is %s, where %s %s %s%s.",
                   labels.items[comparison->worst - comparison->cells], e->metric,
                   e->interval.logs ? "went to" : "changed by", interval_text(pool, &e->interval),
                   e->interval.logs ? " times the old" : "");
    } else if (comparison->tally.of[REGRESSION_OPEN]) {
        add_undecided(report, comparison, &labels);
    }
    const char *kernels = kernels_text(pool, &comparison->request);
    bool has_room = report->count - first < MOST_UP_FRONT;
    if (has_room)
        report_add(report, BLOCK_ANSWER, "%s", kernels);
    add_cells(report, comparison, &labels, headline);
    if (!has_room)
        report_add(report, BLOCK_LEGEND, "%s", kernels);
    report_lead_with(report, first);
    report_set_flag(report, "passed", comparison->status == GATE_PASSED);
    report_set_number(report, "baseline_needed_s", round(comparison->span_needed_s));
    if (report->data)
        report->data = with_verdicts(pool, report->data, comparison);

    report_set_text(report, "regression", regression_names[regression_overall(&comparison->tally)]);
    report_set_table(report, "comparison", data_of(pool, comparison));
    report_set_number(report, "margin", comparison->request.margin);
    report_set_number(report, "confidence", 1 - comparison->confidence.alpha);
    report_add_contrasts(report, &comparison->inquiries);
}

void gate_report(struct pool *pool, const struct comparison *comparison,
                 const struct findings *warnings, struct report *report)
{
    struct strings hosts = {0};
    size_t count = 0;
    const struct fact_change *changes =
        facts_changed(pool, comparison->request.old, comparison->request.new, &count);

    FOR_EACH (change, changes, count)
        strings_add(pool, &hosts,
                    text_format(pool, "%s: %s, now %s", change->name, change->old, change->new));
    report_begin(pool, "cgbench compare", report);
    report_add_title(report);
    gate_add(report, comparison);
    report_add_few(report, "How the hosts differ", &hosts);
    report_add_warnings(report, warnings);
    report->data = data_of(pool, comparison);
    report_set_strings(report, "host_differences", &hosts);
}
