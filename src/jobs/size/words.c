/* Ladders and their answers in words. */
#include "internal.h"

const char *sizing_mode(const struct record *record, const struct record_case *c)
{
    return question_value(&record->question, &c->parameters, VARIES_MECHANISM);
}

/* The parameters that tell ladders of one mode apart. */
struct strings sizing_parameters(struct pool *pool, const struct record *record)
{
    struct strings varying = record_varying(pool, record), others = {0};

    FOR_EACH (name, varying.items, varying.count) {
        enum varies varies = question_varies(&record->question, *name);
        if (varies != VARIES_MECHANISM && !(ALONG_LADDER >> varies & 1))
            strings_add(pool, &others, *name);
    }
    return others;
}

const char *sizing_label(struct pool *pool, const struct record *record,
                         const struct record_case *c)
{
    struct strings others = sizing_parameters(pool, record);

    return text_join(pool, sizing_mode(record, c), ", ",
                     others.count ? case_label(pool, record, c, &others) : NULL);
}

static const char *budget_choice(struct pool *pool, const struct record *record,
                                 const struct record_case *c)
{
    if (record->question.vary)
        return text_join(pool, sizing_mode(record, c), " with ",
                         text_format(pool, "%s %s", record->question.vary, c->budget));
    if (c->mechanism == MECHANISM_CPUSET)
        return text_format(pool, "%s pinned CPU%s", c->budget, plural(c->rung));
    const char *weight = record->question.tool == TOOL_KUBERNETES ? "request" : "weight";
    return text_format(pool, "a %s of %s CPU%s", c->mechanism == MECHANISM_QUOTA ? "limit" : weight,
                       c->budget, plural(c->rung));
}

const char *sizing_choice(struct pool *pool, const struct record *record, const struct sizing *s)
{
    const struct record_case *c = &record->cases[s->case_index];
    const char *text = budget_choice(pool, record, c);

    FOR_EACH (p, c->parameters.items, c->parameters.count)
        if (question_varies(&record->question, p->name) == VARIES_TUNING)
            text = text_format(pool, "%s, %s %s", text, p->name, p->value);
    return text;
}
