/* Each value of an axis against its first. */
#include "internal.h"

const char *effect_rest(struct pool *pool, const struct record *record,
                        const struct strings *varying, const struct inquiry *inquiry)
{
    struct strings others = {0};

    FOR_EACH (name, varying->items, varying->count)
        if (!text_equal(*name, inquiry->axis->name))
            strings_add(pool, &others, *name);
    return case_label(pool, record, inquiry->estimates->c, &others);
}

static double median_of(const struct analysis *a, const struct record_case *c,
                        const struct estimate *e)
{
    return analysis_median(a, (size_t)(c - a->record->cases), record_find_tenant(c, e->tenant),
                           name_index_find(&a->record->metric_index, e->metric));
}

void effects_add(struct report *report, const struct analysis *a)
{
    struct pool *pool = report->pool;
    struct strings varying = record_varying(pool, a->record);
    const struct inquiry *first = a->effects.count ? *a->effects.items : NULL;
    bool has_axes = false, has_tenants = false, has_metrics = false;

    if (!first)
        return;
    FOR_EACH (at, a->effects.items, a->effects.count) {
        has_axes = has_axes || (*at)->axis != first->axis;
        has_tenants =
            has_tenants || !text_equal((*at)->estimates->tenant, first->estimates->tenant);
        has_metrics =
            has_metrics || !text_equal((*at)->estimates->metric, first->estimates->metric);
    }
    struct table *table =
        table_new(pool, text_format(pool, "value,%s%s%sfirst,median,against the first,verdict",
                                    varying.count > 1 ? "where," : "", has_tenants ? "tenant," : "",
                                    has_metrics ? "metric," : ""));
    FOR_EACH (at, a->effects.items, a->effects.count) {
        const struct estimate *e = (*at)->estimates;

        table_short(table, text_join(pool, has_axes ? (*at)->axis->name : NULL, " ",
                                     pairs_get(&e->c->parameters, (*at)->axis->name)));
        if (varying.count > 1)
            table_text(table, effect_rest(pool, a->record, &varying, *at));
        if (has_tenants)
            table_text(table, e->tenant);
        if (has_metrics)
            table_text(table, e->metric);
        table_rounded(table, median_of(a, e->base, e));
        table_rounded(table, median_of(a, e->c, e));
        table_text(table, estimate_text(pool, e));
        table_text(table, effect_names[e->effect])->strong = estimate_is_clear(e);
    }
    report_add(report, BLOCK_HEADING, "%s%s%s",
               has_axes ? "Each value against the first of its axis"
                        : text_format(pool, "%s against %s", first->axis->name,
                                      text_clip(pool, *first->axis->values.items, 30)),
               has_metrics ? "" : ": ",
               has_metrics ? ""
                           : metric_title(pool, a->record,
                                          name_index_find(&a->record->metric_index,
                                                          first->estimates->metric)));
    report_add_table(report, table);
    report_add(report, BLOCK_CAPTION,
               "The largest clear effects come first. Against the first: %s.",
               method_text(pool, first->estimates));
}
