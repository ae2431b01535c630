/* The words and labels that the parts of a report share. */
#include "internal.h"

static const struct metric_words {
    const char *name, *title;
} words[] = {{"real_s", "real time (s)"},    {"user_s", "user time (s)"},
             {"sys_s", "sys time (s)"},      {"cpu_s", "CPU time (s)"},
             {"cpus_used", "CPUs used"},     {"p50_ms", "p50 latency (ms)"},
             {"p99_ms", "p99 latency (ms)"}, {"ops", "work done (ops)"}};

const char *metric_title(const char *metric)
{
    const struct metric_words *known = LOOKUP(metric, words);
    return known ? known->title : metric;
}

const char *metric_unit(const char *metric)
{
    if (text_ends(metric, "_ms"))
        return "ms";
    return text_ends(metric, "_s") ? "s" : metric;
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
    return text_format(pool, "%s (%s to %s)", ratio_text(pool, interval->value),
                       ratio_text(pool, interval->low), ratio_text(pool, interval->high));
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
