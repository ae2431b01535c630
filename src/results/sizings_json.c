/* The line in which `size` leaves its answer. */
#include "internal.h"

static json_t *sizing_to_json(const struct record *header, const struct sizing *s)
{
    return json_pack("{s:o,s:b,s:s,s:o,s:o,s:o,s:o,s:I,s:I}", "case",
                     json_from_text(header->cases[s->case_index].name), "confirmed", s->confirmed,
                     "verdict", sizing_verdict_names[s->verdict], "value",
                     json_from_number(s->measured.value), "low", json_from_number(s->measured.low),
                     "high", json_from_number(s->measured.high), "note", json_from_text(s->note),
                     "trials", (json_int_t)s->trials, "grid_trials", (json_int_t)s->grid_trials);
}

json_t *sizings_to_json(const struct record *header, const struct sizings *sizings)
{
    json_t *modes = json_array();

    FOR_EACH (s, sizings->items, sizings->count)
        json_array_append_new(modes, sizing_to_json(header, s));
    return json_pack("{s:s,s:o,s:o,s:o}", "type", "size", "target", json_from_text(sizings->target),
                     "metric", json_from_text(sizings->metric), "modes", modes);
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static double number_at(const json_t *object, const char *key)
{
    return json_to_number(json_object_get(object, key));
}

static bool sizing_from_json(struct pool *pool, const json_t *object, const struct record *record,
                             struct sizing *s)
{
    const char *const *verdict = LOOKUP(text_at(object, "verdict"), sizing_verdict_names);

    *s = (struct sizing){
        .case_index = name_index_find(&record->case_index, text_at(object, "case") ?: ""),
        .confirmed = json_is_true(json_object_get(object, "confirmed")),
        .measured = {.value = number_at(object, "value"),
                     .low = number_at(object, "low"),
                     .high = number_at(object, "high")},
        .note = text_copy(pool, text_at(object, "note")),
        .trials = (size_t)json_integer_value(json_object_get(object, "trials")),
        .grid_trials = (size_t)json_integer_value(json_object_get(object, "grid_trials"))};
    if (!verdict || s->case_index == NOT_FOUND)
        return false;
    s->verdict = (enum sizing_verdict)(verdict - sizing_verdict_names);

    const struct record_case *c = &record->cases[s->case_index];
    return c->trial_count > 0 && record->question.goal == GOAL_SIZE && c->mechanism >= 0 &&
           c->budget && c->roles[ROLE_LIMITED] != NOT_FOUND;
}

bool sizings_from_json(struct pool *pool, const json_t *line, struct record *record,
                       struct error *err)
{
    const json_t *modes = json_object_get(line, "modes");
    struct sizings *sizings = &record->sizings;

    *sizings = (struct sizings){.target = text_copy(pool, text_at(line, "target")),
                                .metric = text_copy(pool, text_at(line, "metric"))};
    if (!sizings->target || !sizings->metric || !text_is_name(sizings->metric, ".-"))
        return error_input(err, "the answer of `size` lacks its target or its metric");
    for (size_t i = 0; i < json_array_size(modes); i++)
        if (!sizing_from_json(pool, json_array_get(modes, i), record,
                              PUSH(pool, sizings->items, sizings->count)))
            return error_input(
                err,
                "the answer of `size` names no budget that was tried, or has no known verdict");
    return true;
}
