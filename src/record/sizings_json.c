/* The line in which `size` leaves its answer. */
#include "internal.h"

#include <jansson.h>

static json_t *interval_to_json(const struct interval *interval)
{
    return json_pack("{s:o,s:o,s:o}", "value", json_from_number(interval->value), "low",
                     json_from_number(interval->low), "high", json_from_number(interval->high));
}

/* The first target's interval stands in the object itself, and the others' under "others". */
static json_t *sizing_to_json(const struct record *header, const struct sizing *s, size_t targets)
{
    json_t *others = json_array(),
           *object =
               json_pack("{s:o,s:b,s:s,s:o,s:I,s:I,s:o}", "case",
                         json_from_text(header->cases[s->case_index].name), "confirmed",
                         s->confirmed, "verdict", sizing_verdict_names[s->verdict], "remark",
                         json_from_text(remark_names[s->remark]), "trials", (json_int_t)s->trials,
                         "grid_trials", (json_int_t)s->grid_trials, "others", others);

    json_object_update_new(object, interval_to_json(s->measured));
    for (size_t i = 1; i < targets; i++)
        json_array_append_new(others, interval_to_json(&s->measured[i]));
    return object;
}

json_t *sizings_to_json(const struct record *header, const struct sizings *sizings)
{
    json_t *modes = json_array();

    FOR_EACH (s, sizings->items, sizings->count)
        json_array_append_new(modes, sizing_to_json(header, s, sizings->targets.count));
    return json_pack("{s:s,s:o,s:o,s:o}", "type", "size", "target", json_from_text(sizings->target),
                     "metric", json_from_text(sizings->targets.items->metric), "modes", modes);
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static double number_at(const json_t *object, const char *key)
{
    return json_to_number(json_object_get(object, key));
}

static bool sizing_from_json(const json_t *object, const struct record *record, struct sizing *s)
{
    const char *const *verdict = LOOKUP(text_at(object, "verdict"), sizing_verdict_names);
    const char *const *remark =
        name_lookup(text_at(object, "remark"), remark_names + 1, REMARK_COUNT - 1, sizeof(*remark));

    *s = (struct sizing){
        .case_index = name_index_find(&record->case_index, text_at(object, "case") ?: ""),
        .confirmed = json_is_true(json_object_get(object, "confirmed")),
        .remark = remark ? (enum remark)(remark - remark_names) : REMARK_NONE,
        .trials = (size_t)json_integer_value(json_object_get(object, "trials")),
        .grid_trials = (size_t)json_integer_value(json_object_get(object, "grid_trials"))};
    for (size_t i = 0; i < MOST_TARGETS; i++) {
        const json_t *at = i ? json_array_get(json_object_get(object, "others"), i - 1) : object;
        s->measured[i] = (struct interval){.value = number_at(at, "value"),
                                           .low = number_at(at, "low"),
                                           .high = number_at(at, "high")};
    }
    if (!verdict || s->case_index == NOT_FOUND)
        return false;
    s->verdict = (enum sizing_verdict)(verdict - sizing_verdict_names);

    const struct record_case *c = &record->cases[s->case_index];
    /* A search that is stopped names the budget that it was about to try. */
    return (c->trial_count > 0 || !s->confirmed) && record->question.goal == GOAL_SIZE &&
           c->budget &&
           (record->question.vary ||
            ((c->mechanism >= 0 || c->is_deployed) && c->roles[ROLE_LIMITED] != NOT_FOUND));
}

bool sizings_from_json(struct pool *pool, const json_t *line, struct record *record,
                       struct error *err)
{
    const json_t *modes = json_object_get(line, "modes");
    struct sizings *sizings = &record->sizings;

    *sizings = (struct sizings){.target = text_copy(pool, text_at(line, "target"))};
    if (!sizings->target || !targets_parse(pool, sizings->target, &sizings->targets, err))
        return error_input(err, "the answer of `size` lacks its target");
    for (size_t i = 0; i < json_array_size(modes); i++)
        if (!sizing_from_json(json_array_get(modes, i), record,
                              PUSH(pool, sizings->items, sizings->count)))
            return error_input(
                err,
                "the answer of `size` names no budget that was tried, or has no known verdict");
    return true;
}
