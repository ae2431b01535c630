/* What a search saw: each target's metric against the budgets that it tried. */
#include "internal.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_LADDERS = 8 };

static void add_ladder(struct pool *pool, const struct size_answer *a, const struct sizing *s,
                       const struct target *target, struct chart *chart)
{
    const struct record *record = a->record;
    const struct record_case *own = &record->cases[s->case_index];

    const char *key = question_key(pool, &record->question, &own->parameters, ALONG_LADDER);
    size_t metric = name_index_find(&record->metric_index, target->metric);
    struct chart_series *series = chart_add_series(
        pool, chart, sizing_label(pool, record, own) ?: "measured",
        record->sizings.count <= MECHANISMS && own->mechanism >= 0 ? own->mechanism
                                                                   : (int)chart->series_count,
        false);

    FOR_EACH (c, record->cases, record->case_count) {
        size_t tenant = record_target_tenant(c, target);

        if (!c->trial_count || tenant == NOT_FOUND || metric == NOT_FOUND ||
            c->allowance != own->allowance ||
            !text_equal(key, question_key(pool, &record->question, &c->parameters, ALONG_LADDER)))
            continue;
        const struct spread *spread =
            &a->analysis->cases[c - record->cases].tenants[tenant].metrics[metric];
        struct point *point = chart_add_point(pool, series, c->rung, spread->median);
        point->low = spread->min;
        point->high = spread->max;
    }
}

void charts_add_search(struct report *report, const struct size_answer *a)
{
    struct pool *pool = report->pool;
    const struct record *record = a->record;
    const struct question *q = &record->question;
    const struct axis *varied = name_lookup(q->vary, q->axes, q->axis_count, sizeof(*varied));

    FOR_EACH (target, record->sizings.targets.items, record->sizings.targets.count) {
        size_t metric = name_index_find(&record->metric_index, target->metric);
        double least = INFINITY, most = -INFINITY,
               bound = isinf(target->most) ? target->least : target->most;
        struct chart *chart = chart_new(
            pool, CHART_LINES,
            a->winner ? text_format(pool, "%s is enough for %s",
                                    sizing_choice(pool, record, a->winner), target->text)
                      : text_format(pool, "No budget was shown to meet %s", record->sizings.target),
            q->vary ?: "budget (CPUs)",
            metric == NOT_FOUND ? target->metric : metric_title(pool, record, metric));

        chart->log_y = true;
        chart->labels = varied ? varied->values : chart->labels;
        chart->note = "Medians of the budgets that were tried. Whiskers: min to max.";
        FOR_EACH (s, record->sizings.items, MIN(record->sizings.count, MOST_LADDERS))
            add_ladder(pool, a, s, target, chart);
        FOR_EACH (c, record->cases, record->case_count) {
            least = fmin(least, c->rung);
            most = fmax(most, c->rung);
        }
        struct chart_series *line = chart_add_series(pool, chart, "target", GREY, true);
        chart_add_point(pool, line, least, bound);
        chart_add_point(pool, line, most, bound);
        report_add_chart(report, chart);
    }
}
