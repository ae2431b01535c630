/* contrasts.csv: a row for each comparison that was made. */
#include "internal.h"

#include <math.h>

static void add_row(struct table *table, const struct estimate *e)
{
    const struct interval *i = &e->interval;
    bool is_known = !isinf(i->low) && !isinf(i->high); /* a timeout has no value */

    table_text(table, e->c->name);
    table_text(table, e->base ? e->base->name : e->base_path);
    table_text(table, e->tenant);
    table_text(table, e->metric);
    table_number(table, is_known && i->logs ? i->value : NAN);
    table_number(table, i->low);
    table_number(table, i->high);
    table_number(table, (double)e->rounds);
    table_number(table, 1 - e->confidence.alpha);
    table_text(table, basis_names[e->basis]);
    table_text(table, effect_names[e->effect]);
    table_number(table, is_known && !i->logs ? i->value : NAN);
}

void report_add_contrasts(struct report *report, const struct inquiries *inquiries)
{
    SCRATCH_POOL(pool);
    struct name_index seen = {0};

    if (!report->contrasts)
        report->contrasts = table_new(
            report->pool,
            "case,base,tenant,metric,ratio,low,high,rounds,confidence,basis,verdict,difference");
    FOR_EACH (at, inquiries->items, inquiries->count) {
        FOR_EACH (e, (*at)->estimates, (*at)->count) {
            if (!e->c) /* a claim is held against bounds */
                continue;
            /* Two rankings share the pair that has no period of its own, say. */
            const char *key =
                text_format(&pool, "%p %p %s %s", (const void *)e->c,
                            e->base ? (const void *)e->base : e, e->tenant, e->metric);
            if (name_index_find(&seen, key) == NOT_FOUND)
                add_row(report->contrasts, e);
            name_index_add(&pool, &seen, key, 0);
        }
    }
    report_set_table(report, "contrasts", report->contrasts);
}
