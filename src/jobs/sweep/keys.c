/* A sweep's keys in the JSON. */
#include "internal.h"

#include <jansson.h>

/* The parameters that tell one ranking from another. */
static json_t *place_of(const struct question *q, const struct sweep_row *row)
{
    const char *neighbor = question_axis(q, VARIES_NEIGHBOR);
    json_t *object = json_from_pairs(&row->group->parameters);

    if (row->whole_arena && neighbor)
        json_object_set_new(object, neighbor, json_from_text(question_alone(q)));
    json_object_set_new(object, question_axis(q, VARIES_BUDGET),
                        json_from_number(number_or_nan(row->cpus)));
    return object;
}

static json_t *ranking_of(const struct question *q, const struct sweep_row *row)
{
    json_t *object = place_of(q, row), *best = json_array();

    for (int m = 0; m < MECHANISMS; m++)
        if (row->cells[m].leads)
            json_array_append_new(best, json_string(mechanism_names[m]));
    json_object_set_new(object, "verdict", json_string(standing_names[row->standing]));
    json_object_set_new(object, "best", best);
    return object;
}

static json_t *recommendation_of(const struct question *q, const struct sweep_row *row)
{
    const struct advice *advice = &row->advice;
    json_t *object = place_of(q, row);

    json_object_set_new(object, "mode",
                        advice->grounds ? json_string(mechanism_names[advice->mode]) : json_null());
    json_object_set_new(object, "basis", json_string(grounds_names[advice->grounds]));
    return object;
}

static void list_evidence(struct pool *pool, struct advice *advice, struct inquiries *evidence)
{
    struct inquiry *all[] = {&advice->cpus, &advice->cpu_time, &advice->idle, &advice->idle_cpus};

    FOR_EACH (pairs, all, COUNT(all))
        *PUSH(pool, evidence->items, evidence->count) = *pairs;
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
    json_t *rankings = json_array(), *recommendations = json_array();
    struct inquiries evidence = {0};

    FOR_EACH (at, a->inquiries.items, a->inquiries.count) {
        if ((*at)->kind == INQUIRY_RANKING && ranked_row(*at)->best >= 0)
            json_array_append_new(rankings, ranking_of(&a->record->question, ranked_row(*at)));
        if ((*at)->kind == INQUIRY_RANKING) {
            json_array_append_new(recommendations,
                                  recommendation_of(&a->record->question, ranked_row(*at)));
            list_evidence(report->pool, &ranked_row(*at)->advice, &evidence);
        }
        if ((*at)->kind == INQUIRY_DEPLOYED)
            add_deployed(deployed, a, *at);
    }
    report_add_contrasts(report, &evidence);
    if (deployed->count)
        report_set_table(report, "deployed", deployed);
    if (question_ranks(&a->record->question)) {
        json_object_set(report->json, "rankings", rankings);
        json_object_set(report->json, "recommendations", recommendations);
    }
    json_decref(rankings);
    json_decref(recommendations);
}
