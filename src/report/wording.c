/* The words and labels that the parts of a report share. */
#include "internal.h"

static const struct metric_words {
    const char *name, *title;
} words[] = {{"real_s", "real time (s)"},    {"user_s", "user time (s)"},
             {"sys_s", "sys time (s)"},      {"cpu_s", "CPU time (s)"},
             {"cpus_used", "CPUs used"},     {"p50_ms", "p50 latency (ms)"},
             {"p99_ms", "p99 latency (ms)"}, {"ops", "work done (ops)"}};

const char *metric_title(struct pool *pool, const struct record *record, size_t metric)
{
    struct metric_descriptor d = metric_of(record, metric);
    const struct metric_words *known = LOOKUP(d.name, words);

    if (known)
        return known->title;
    return d.unit && !text_ends(d.name, text_format(pool, "_%s", d.unit))
               ? text_format(pool, "%s (%s)", d.name, d.unit)
               : d.name;
}

const char *metric_unit(const struct record *record, size_t metric)
{
    return metric_of(record, metric).unit ?: record->metrics.items[metric];
}

const char *direction_text(struct pool *pool, const char *metric, enum better better)
{
    return text_format(pool, "For %s, %s is better.", metric, better_names[better]);
}

void directions_add(struct report *report, const struct analysis *a)
{
    const struct record *record = a->record;
    bool *judged = NEW(report->pool, bool, record->metrics.count);
    struct table *table = table_new(report->pool, "name,unit,better");
    struct strings sentences = {0};

    for (size_t i = 0; i < record->case_count; i++)
        for (size_t t = 0; a->cases[i].runs && t < record->cases[i].tenant_count; t++)
            judged[a->cases[i].tenants[t].metric] |= record_tenant_is_judged(&record->cases[i], t);
    for (size_t m = 0; m < record->metrics.count; m++) {
        if (!judged[m])
            continue;
        struct metric_descriptor d = metric_of(record, m);
        table_text(table, d.name);
        table_text(table, d.unit);
        table_text(table, better_names[d.better]);
        strings_add(report->pool, &sentences, direction_text(report->pool, d.name, d.better));
    }
    if (sentences.count && !record->writeup.figure_count)
        report_add(report, BLOCK_CAPTION, "%s", strings_join(report->pool, &sentences, " "));
    report_set_table(report, "metrics", table);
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
    if (isnan(interval->low))
        return ratio_text(pool, interval->value);
    if (isinf(interval->low) && isinf(interval->high))
        return "unknown";
    if (isinf(interval->low) || isinf(interval->high))
        return text_format(pool, "at %s %s", isinf(interval->low) ? "most" : "least",
                           ratio_text(pool, isinf(interval->low) ? interval->high : interval->low));
    return text_format(pool, "%s (%s to %s)", ratio_text(pool, interval->value),
                       ratio_text(pool, interval->low), ratio_text(pool, interval->high));
}

const char *effect_text(struct pool *pool, const struct effect *effect)
{
    const char *text = interval_text(pool, &effect->worse);

    return text && !effect->worse.logs ? text_format(pool, "%s worse", text) : text;
}

const char *effect_words(struct pool *pool, const struct effect *effect, bool is_speed)
{
    const char *text = interval_text(pool, &effect->worse);

    if (!effect->worse.logs)
        return text_format(pool, "%s worse than", text);
    /* The tables have medians, and a reader will divide them. */
    if (isfinite(effect->worse.high) && fabs(log(effect->of_medians / effect->worse.value)) > 0.05)
        text = text_format(pool, "%s, or by the medians %s,", text,
                           ratio_text(pool, effect->of_medians));
    return text_format(pool, "%s times as %s as", text, is_speed ? "slow" : "bad");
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

const char *group_title(struct pool *pool, const struct sweep_group *group)
{
    const char *title =
        text_clip(pool, pairs_get(&group->parameters, "workload") ?: "the subject", 60);

    title = group->alone
                ? text_format(pool, "%s alone", title)
                : text_format(pool, "%s beside %s", title,
                              text_clip(pool, pairs_get(&group->parameters, "neighbor") ?: "", 60));
    FOR_EACH (p, group->parameters.items, group->parameters.count)
        if (!text_equal(p->name, "workload") && !text_equal(p->name, "neighbor"))
            title = text_format(pool, "%s, %s %s", title, p->name, text_clip(pool, p->value, 30));
    return title;
}

static const char *parameter_label(struct pool *pool, const char *name, const char *value)
{
    if (text_equal(name, "neighbor"))
        return text_equal(value, "none")
                   ? "alone"
                   : text_format(pool, "beside %s", text_clip(pool, value, 24));
    if (text_equal(name, "variant") && !isnan(number_or_nan(value)))
        return text_format(pool, "case %s", text_clip(pool, value, 24));
    if (text_has_word("mode workload variant", name, " "))
        return text_clip(pool, value, 30);
    return text_format(pool, "%s %s", name, text_clip(pool, value, 24));
}

const char *case_label(struct pool *pool, const struct record_case *c,
                       const struct strings *varying)
{
    struct strings parts = {0};

    FOR_EACH (name, varying->items, varying->count)
        if (pairs_get(&c->parameters, *name))
            strings_add(pool, &parts,
                        parameter_label(pool, *name, pairs_get(&c->parameters, *name)));
    return strings_join(pool, &parts, ", ");
}
