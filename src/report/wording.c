/* The words and labels that the parts of a report share. */
#include "internal.h"

const char *metric_title(struct pool *pool, const struct record *record, size_t metric)
{
    struct metric_descriptor d = metric_of(record, metric);
    if (d.title)
        return d.title;
    return d.unit && !text_ends(d.name, text_format(pool, "_%s", d.unit))
               ? text_format(pool, "%s (%s)", d.name, d.unit)
               : d.name;
}

const char *metric_unit(const struct record *record, size_t metric)
{
    return metric_of(record, metric).unit ?: record->metrics.items[metric];
}

const char *confidence_text(struct pool *pool, struct confidence confidence)
{
    double decimals = fmax(ceil(-log10(100 * confidence.alpha)) + 1, 1), scale = pow(10, decimals);

    return text_format(pool, "%.10g%% intervals%s",
                       floor(100 * (1 - confidence.alpha) * scale + 1e-6) / scale,
                       confidence.is_sequential ? " that hold whenever the run stops" : "");
}

const char *method_text(struct pool *pool, const struct estimate *e)
{
    return text_format(pool, "%s, with %s",
                       e->interval.logs ? "geometric means of each round's ratio"
                                        : "means of each round's difference",
                       confidence_text(pool, e->confidence));
}

const char *list_text(struct pool *pool, const struct strings *items)
{
    if (items->count == 0)
        return "";
    return text_join(pool,
                     strings_join(pool, &(struct strings){items->items, items->count - 1}, ", "),
                     " and ", items->items[items->count - 1]);
}

const char *counted(struct pool *pool, size_t count, const char *noun)
{
    return text_format(pool, "%zu %s%s", count, noun, plural((double)count));
}

const char *day_text(struct pool *pool, const struct record *record)
{
    const char *date = record->start_count ? record->starts->date : "an unknown date";

    return text_slice(pool, date, strcspn(date, "T"));
}

/* The name that the user gave to what runs there, or else the tenant's. */
const char *neighbor_name(const struct record *record, const struct record_case *c)
{
    const char *value = question_value(&record->question, &c->parameters, VARIES_NEIGHBOR);

    if (c->roles[ROLE_NEIGHBOR] == NOT_FOUND)
        return "the neighbor";
    const struct record_tenant *tenant = &c->tenants[c->roles[ROLE_NEIGHBOR]];
    bool is_named = value && text_is_name(value, "-.") && !tenant->is_built_in &&
                    !text_has_word(tenant->runs ?: "", value, " '");
    return is_named ? value : tenant->name;
}

const char *direction_text(struct pool *pool, const char *metric, enum better better)
{
    if (better == BETTER_UNSAID)
        return text_format(pool, "For %s, it is not known which way is better.", metric);
    return text_format(pool, "For %s, %s is better.", metric, better_names[better]);
}

const char *fault_text(const struct case_summary *summary)
{
    if (summary->timeouts && summary->timeouts >= summary->runs)
        return "timed out";
    return summary->runs ? NULL : "failed";
}

const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

static const char *ratio_text(struct pool *pool, double ratio)
{
    return ratio >= 0.1 && ratio < 10 ? text_format(pool, "%.2f", ratio)
                                      : number_rounded(pool, ratio);
}

const char *interval_text(struct pool *pool, const struct interval *interval)
{
    if (isnan(interval->value))
        return NULL;
    if (interval_is_vague(interval) && (interval->low > 1 || interval->high < 1))
        return text_format(pool, "at %s %s", interval->low > 1 ? "least" : "most",
                           ratio_text(pool, interval->low > 1 ? interval->low : interval->high));
    if (isnan(interval->low) || interval_is_vague(interval))
        return text_format(pool, "%s (too few rounds)", ratio_text(pool, interval->value));
    if (isinf(interval->low) && isinf(interval->high))
        return "unknown";
    if (isinf(interval->low) || isinf(interval->high))
        return text_format(pool, "at %s %s", isinf(interval->low) ? "most" : "least",
                           ratio_text(pool, isinf(interval->low) ? interval->high : interval->low));
    return text_format(pool, "%s (%s to %s)", ratio_text(pool, interval->value),
                       ratio_text(pool, interval->low), ratio_text(pool, interval->high));
}

const char *interval_brief(struct pool *pool, const struct interval *interval)
{
    return isfinite(interval->value + interval->low + interval->high) &&
                   !interval_is_vague(interval)
               ? ratio_text(pool, interval->value)
               : interval_text(pool, interval);
}

const char *estimate_text(struct pool *pool, const struct estimate *e)
{
    const char *text = e ? interval_text(pool, &e->interval) : NULL;

    return text && !e->interval.logs ? text_format(pool, "%s more", text) : text;
}

const char *text_clip(struct pool *pool, const char *raw, size_t characters)
{
    const char *text = utf8_printable(pool, raw);
    size_t count = 0, head = 0, tail = 0;

    for (const char *c = text; *c; c += utf8_length(c))
        count++;
    if (count <= characters)
        return text;
    /* The middle goes: commands and case names differ at their ends. */
    for (size_t i = 0; i < count - characters / 3; i++) {
        head = i < characters - characters / 3 - 3 ? tail + utf8_length(text + tail) : head;
        tail += utf8_length(text + tail);
    }
    return text_format(pool, "%.*s...%s", (int)head, text, text + tail);
}

const char *group_title(struct pool *pool, const struct record *record,
                        const struct sweep_group *group)
{
    const struct question *q = &record->question;
    const char *title = text_clip(
        pool, question_value(q, &group->parameters, VARIES_WORKLOAD) ?: "the subject", 60);

    if (group->budget)
        title = text_format(pool, "%s at %s CPU%s", title, group->budget,
                            plural(number_or_nan(group->budget)));
    else
        title = group->alone
                    ? text_format(pool, "%s alone", title)
                    : text_format(pool, "%s beside %s", title,
                                  text_clip(pool,
                                            question_value(q, &group->parameters, VARIES_NEIGHBOR)
                                                ?: q->roles[ROLE_NEIGHBOR] ?: "a neighbor",
                                            60));
    FOR_EACH (p, group->parameters.items, group->parameters.count)
        if (question_varies(q, p->name) != VARIES_WORKLOAD &&
            question_varies(q, p->name) != VARIES_NEIGHBOR)
            title = text_format(pool, "%s, %s %s", title, p->name, text_clip(pool, p->value, 30));
    return title;
}

static const char *parameter_label(struct pool *pool, const struct record_case *c,
                                   enum varies varies, const char *name, const char *value)
{
    if (varies == VARIES_NEIGHBOR)
        return c->is_alone ? "alone" : text_format(pool, "beside %s", text_clip(pool, value, 24));
    if (varies == VARIES_BUDGET && c->rung == number_or_nan(value) &&
        (c->mechanism >= 0 || c->is_deployed))
        return text_format(pool, "%.4g CPU%s", c->rung, plural(c->rung));
    if (varies == VARIES_VARIANT && !isnan(number_or_nan(value)))
        return text_format(pool, "case %s", text_clip(pool, value, 24));
    if (varies == VARIES_MECHANISM || varies == VARIES_WORKLOAD || varies == VARIES_VARIANT)
        return text_clip(pool, value, 30);
    return text_format(pool, "%s %s", name, text_clip(pool, value, 24));
}

const char *case_label(struct pool *pool, const struct record *record, const struct record_case *c,
                       const struct strings *varying)
{
    struct strings parts = {0};

    FOR_EACH (name, varying->items, varying->count)
        if (pairs_get(&c->parameters, *name))
            strings_add(pool, &parts,
                        parameter_label(pool, c, question_varies(&record->question, *name), *name,
                                        pairs_get(&c->parameters, *name)));
    return varying->count && !parts.count ? "default" : strings_join(pool, &parts, ", ");
}

const char *case_own_label(struct pool *pool, const struct record *record,
                           const struct record_case *c)
{
    struct strings varying = analysis_varying(pool, record);
    const char *label = case_label(pool, record, c, varying.count ? &varying : &record->parameters);

    return *label ? label : "the only case";
}

const char *tenant_label(struct pool *pool, const struct record *record,
                         const struct record_case *c, const char *tenant,
                         const struct strings *varying)
{
    return text_join(pool,
                     c->timed_count == 1 && varying->count &&
                             record_tenant_is_judged(c, record_find_tenant(c, tenant))
                         ? NULL
                         : tenant,
                     ": ", case_label(pool, record, c, varying));
}
