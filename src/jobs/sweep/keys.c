/* A sweep's answers for programs: its keys in the JSON, and real.csv, user.csv and sys.csv. */
#include "internal.h"

#include <jansson.h>
#include <math.h>

static json_t *ranking_of(const struct question *q, const struct inquiry *inquiry)
{
    const struct sweep_row *row = ranked_row(inquiry);
    const char *neighbor = question_axis(q, VARIES_NEIGHBOR);
    json_t *object = json_from_pairs(&ranked_row(inquiry)->group->parameters), *best = json_array();

    for (int m = 0; m < MECHANISMS; m++)
        if (row->cells[m].leads)
            json_array_append_new(best, json_string(mechanism_names[m]));
    if (row->whole_arena && neighbor)
        json_object_set_new(object, neighbor, json_from_text(question_alone(q)));
    json_object_set_new(object, question_axis(q, VARIES_BUDGET),
                        json_from_number(number_or_nan(row->cpus)));
    json_object_set_new(object, "verdict", json_string(standing_names[row->standing]));
    json_object_set_new(object, "best", best);
    return object;
}

static void add_deployed(struct table *table, const struct analysis *a,
                         const struct inquiry *inquiry)
{
    const struct estimate *e = inquiry->answer;
    const struct record_case *cases[] = {e->c, e->base};
    struct interval ratio = estimate_slowdown(e);

    FOR_EACH (c, cases, COUNT(cases))
        table_text(table, (*c)->name);
    FOR_EACH (c, cases, COUNT(cases))
        table_number(table,
                     analysis_median(a, (size_t)(*c - a->record->cases), (*c)->roles[ROLE_MEASURED],
                                     ranked_row(inquiry)->group->metric));
    table_interval(table, &ratio);
    table_text(table, inquiry->open ? "undecided" : e->effect == EFFECT_WORSE ? "change" : "keep");
}

void sweep_set_keys(struct report *report, const struct sweep_answer *s)
{
    const struct analysis *a = s->analysis;
    struct table *deployed = table_new(
        report->pool, "case,against,median,against_median,ratio,ratio_low,ratio_high,verdict");
    json_t *rankings = json_array();

    FOR_EACH (at, a->inquiries.items, a->inquiries.count) {
        if ((*at)->kind == INQUIRY_RANKING && ranked_row(*at)->best >= 0)
            json_array_append_new(rankings, ranking_of(&a->record->question, *at));
        if ((*at)->kind == INQUIRY_DEPLOYED)
            add_deployed(deployed, a, *at);
    }
    if (deployed->count)
        report_set_table(report, "deployed", deployed);
    if (question_ranks(&a->record->question))
        json_object_set(report->json, "rankings", rankings);
    json_decref(rankings);
}

struct table *sweep_pivot(struct pool *pool, const struct sweep_answer *s, size_t metric)
{
    const struct analysis *analysis = s->analysis;
    const struct record *record = analysis->record;
    struct table *table = table_new(pool, NULL);
    bool used[MECHANISMS] = {false};

    FOR_EACH (axis, record->question.axes, record->question.axis_count)
        if (axis->varies != VARIES_MECHANISM && axis->varies != VARIES_BUDGET)
            table_column(table, axis->name);
    size_t leading = table->columns.count;
    table_column(table, question_axis(&record->question, VARIES_BUDGET));
    FOR_EACH (c, record->cases, record->case_count)
        if (!c->is_deployed)
            used[c->mechanism] |= !c->skipped;
    for (int m = 0; m < MECHANISMS; m++)
        if (used[m])
            table_column(table, mechanism_names[m]);
    FOR_EACH (group, s->groups, s->group_count) {
        FOR_EACH (row, group->rows, group->row_count) {
            for (size_t i = 0; i < leading; i++)
                table_parameter(table, pairs_get(&group->parameters, table->columns.items[i]));
            table_parameter(table, row->cpus);
            FOR_EACH (cell, row->cells, MECHANISMS)
                if (used[cell - row->cells])
                    table_number(
                        table, cell->case_index == NOT_FOUND
                                   ? NAN
                                   : analysis_median(analysis, cell->case_index,
                                                     record_worker(&record->cases[cell->case_index],
                                                                   cell->subject),
                                                     metric));
        }
    }
    return table;
}
