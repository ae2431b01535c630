/* Cases, tenants and metrics in words. */
#include "internal.h"

#include <math.h>
#include <string.h>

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

const char *neighbor_words(const struct record *record, const struct record_case *c)
{
    const char *name = neighbor_name(record, c);

    if (record_has_panel(record))
        return question_value(&record->question, &c->parameters, VARIES_NEIGHBOR) ?: name;
    return text_equal(name, "jerry") ? "a busy neighbor" : name;
}

const char *beside_text(struct pool *pool, const struct record *record, const struct record_case *c)
{
    return c->is_alone
               ? "alone"
               : text_format(pool, "beside %s", text_clip(pool, neighbor_words(record, c), 40));
}

const char *program_name(struct pool *pool, const struct record *record,
                         const struct record_case *c)
{
    const char *name = question_value(&record->question, &c->parameters, VARIES_WORKLOAD)
                           ?: c->tenants[c->roles[ROLE_MEASURED]].name;
    const char *program = basename(text_slice(pool, name, strcspn(name, " ")));

    /* A name of the user's stays whole; a command line goes by its program. */
    if (!strpbrk(name, "-/'=.") || text_has_word("sh bash env", program, " ") || !*program)
        return text_clip(pool, name, 24);
    return text_clip(pool, program, 24);
}

void direction_note(struct pool *pool, struct strings *notes, const char *metric,
                    enum better better)
{
    bool is_ours =
        text_has_word("real_s cpu_s user_s sys_s p50_ms p90_ms p99_ms p999_ms errors", metric, " ");

    if (better == BETTER_UNSAID)
        strings_add_once(pool, notes,
                         text_format(pool, "For %s, it is not known which way is better.", metric));
    else if (!is_ours || better != BETTER_LOWER)
        strings_add_once(pool, notes,
                         text_format(pool, "For %s, %s is better.", metric, better_names[better]));
}

void directions_tell(struct report *report, const struct strings *notes)
{
    if (notes->count)
        report_add(report, BLOCK_LEGEND, "%s", strings_join(report->pool, notes, " "));
}

const char *fault_text(const struct case_summary *summary)
{
    if (summary->timeouts && summary->timeouts >= summary->runs)
        return "timed out";
    return summary->runs ? NULL : "failed";
}

static const char *parameter_label(struct pool *pool, const struct record_case *c,
                                   enum varies varies, const char *name, const char *value)
{
    if (varies == VARIES_NEIGHBOR)
        return c->is_alone ? "alone" : text_format(pool, "beside %s", text_clip(pool, value, 24));
    if (varies == VARIES_ALLOWANCE && c->allowance > 0)
        return text_format(pool, "which has %g CPU%s", c->allowance, plural(c->allowance));
    if (varies == VARIES_BUDGET && c->rung == number_or_nan(value) &&
        (c->mechanism >= 0 || c->is_deployed))
        return text_format(pool, "%.4g CPU%s", c->rung, plural(c->rung));
    if (varies == VARIES_VARIANT && !isnan(number_or_nan(value)))
        return text_format(pool, "case %s", text_clip(pool, value, 24));
    if (varies == VARIES_MECHANISM || varies == VARIES_WORKLOAD || varies == VARIES_VARIANT)
        return text_clip(pool, value, 30);
    return text_format(pool, "%s %s", name, text_clip(pool, value, 24));
}

const char *value_label(const struct record *record, const char *name, const char *value)
{
    SCRATCH_POOL(pool);

    return value && record->writeup.labels.count
               ? pairs_get(&record->writeup.labels, text_format(&pool, "%s=%s", name, value))
               : NULL;
}

const char *case_label(struct pool *pool, const struct record *record, const struct record_case *c,
                       const struct strings *varying)
{
    struct strings parts = {0};

    FOR_EACH (name, varying->items, varying->count) {
        const char *value = pairs_get(&c->parameters, *name);

        if (value && !text_equal(pairs_get(&record->writeup.labels, *name), ""))
            strings_add(pool, &parts,
                        value_label(record, *name, value)
                            ?: parameter_label(pool, c, question_varies(&record->question, *name),
                                               *name, value));
    }
    return varying->count && !parts.count ? "default" : strings_join(pool, &parts, ", ");
}

const char *case_own_label(struct pool *pool, const struct record *record,
                           const struct record_case *c)
{
    struct strings varying = record_varying(pool, record);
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

const char *budgets_text(struct pool *pool, const struct strings *budgets)
{
    return text_format(pool, "%s CPU%s", list_text(pool, budgets),
                       budgets->count != 1 ? "s" : plural(number_or_nan(budgets->items[0])));
}

const char *budget_text(struct pool *pool, const struct record_case *c)
{
    return c->budget ? budgets_text(pool, &(struct strings){(const char *[]){c->budget}, 1}) : NULL;
}
