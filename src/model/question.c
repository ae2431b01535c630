#include "cgbench/question.h"
#include "cgbench/units.h"

#include <math.h>
#include <string.h>

const char *const role_names[ROLE_COUNT] = {"limited", "measured", "neighbor", "load"};
const char *const tool_names[TOOL_COUNT] = {NULL, "docker", "kubernetes", "systemd"};
const char *const mechanism_names[MECHANISMS] = {"cpuset", "share", "quota"};
const char *const varies_names[VARIES_COUNT] = {"other",    "mechanism", "budget",
                                                "neighbor", "workload",  "tuning",
                                                "variant",  "distance",  "neighbor_limit"};
const char *const distance_names[DISTANCES] = {NULL, "sibling", "core", "cache", "node"};
const char *const goal_names[GOAL_COUNT] = {NULL,     "describe", "rank", "size",
                                            "claims", "race",     "try",  "observe"};

const char *const fail_on_names[FAIL_ON_COUNT] = {NULL, "regressed", "inconclusive"};

bool tool_parse(const char *text, enum tool *tool, struct error *err)
{
    const char *const *found = LOOKUP(text, tool_names);

    *tool = found ? (enum tool)(found - tool_names) : TOOL_NONE;
    return found ||
           error_unknown(err, "tool", text, tool_names + 1, TOOL_COUNT - 1, sizeof(*tool_names));
}

bool distance_parse(const char *text, enum distance *distance, struct error *err)
{
    const char *const *found = LOOKUP(text, distance_names);

    *distance = found ? (enum distance)(found - distance_names) : DISTANCE_ANY;
    return found || error_unknown(err, "distance", text, distance_names + 1, DISTANCES - 1,
                                  sizeof(*distance_names));
}

enum varies question_varies(const struct question *q, const char *parameter)
{
    const struct axis *axis = name_lookup(parameter, q->axes, q->axis_count, sizeof(*axis));
    return axis ? axis->varies : VARIES_OTHER;
}

const char *question_axis(const struct question *q, enum varies varies)
{
    FOR_EACH (axis, q->axes, q->axis_count)
        if (axis->varies == varies)
            return axis->name;
    return NULL;
}

const char *question_value(const struct question *q, const struct pairs *parameters,
                           enum varies varies)
{
    return pairs_get(parameters, question_axis(q, varies));
}

const struct contrast *question_base(const struct question *q)
{
    FOR_EACH (contrast, q->contrasts, q->contrast_count)
        if (contrast->against)
            return contrast;
    return NULL;
}

const char *question_alone(const struct question *q)
{
    const struct contrast *base = question_base(q);
    return base && question_varies(q, base->axis) == VARIES_NEIGHBOR ? base->against : NO_NEIGHBOR;
}

bool question_ranks(const struct question *q)
{
    FOR_EACH (contrast, q->contrasts, q->contrast_count)
        if (!contrast->against)
            return q->goal == GOAL_RANK;
    return false;
}

const char *question_key(struct pool *pool, const struct question *q,
                         const struct pairs *parameters, unsigned ignored)
{
    SCRATCH_POOL(scratch);
    struct strings parts = {0};

    FOR_EACH (p, parameters->items, parameters->count)
        if (!(ignored >> question_varies(q, p->name) & 1))
            strings_add(&scratch, &parts,
                        text_format(&scratch, "%s=%zu:%s", p->name, strlen(p->value), p->value));
    return strings_join(pool, &parts, "");
}
static bool target_parse(struct pool *pool, const char *text, struct target *target,
                         struct error *err)
{
    const char *sign = strpbrk(text, "<>");
    bool inclusive = sign && sign[1] == '=';
    double bound = sign ? number_or_nan(text_trim(text_copy(pool, sign + 1 + inclusive))) : NAN;

    *target = (struct target){.text = text, .least = -INFINITY, .most = INFINITY};
    char *tenant = text_trim(text_slice(pool, text, sign ? (size_t)(sign - text) : 0));
    target->metric = strsep(&tenant, "[");
    target->tenant = tenant ? strsep(&tenant, "]") : NULL;
    if (!sign || (target->tenant && !text_equal(tenant, "")) || isnan(bound) ||
        !text_is_name(target->metric, ".-")) {
        error_input(err, "the target \"%.100s\" is not a metric, < or >, and a plain number", text);
        return error_hint(err, "write it in quotes and without a unit, like --target 'p99_ms<20'");
    }
    *(*sign == '<' ? &target->most : &target->least) =
        inclusive ? bound : nextafter(bound, *sign == '<' ? -INFINITY : INFINITY);
    return true;
}

bool targets_parse(struct pool *pool, const char *text, struct targets *targets, struct error *err)
{
    for (targets->count = 0; text;) {
        const char *end = strstr(text, TARGET_AND);

        if (targets->count == MOST_TARGETS)
            return error_input(err, "there are more than %d targets", MOST_TARGETS);
        if (!target_parse(pool, end ? text_slice(pool, text, (size_t)(end - text)) : text,
                          &targets->items[targets->count++], err))
            return false;
        text = end ? end + strlen(TARGET_AND) : NULL;
    }
    return true;
}
