/* Where the CPU time went, and what grew. */
#include "internal.h"

#include <sys/param.h>

enum { LEADING = 5, BRIEF_ROWS = 10, MOST_ROWS = 200 };

struct table *profile_table(struct pool *pool, const struct analysis *a)
{
    struct table *table = table_new(pool, "case,tenant,function,cpu_s");

    for (size_t i = 0; i < a->record->case_count; i++) {
        const struct record_case *c = &a->record->cases[i];

        FOR_EACH (s, a->cases[i].tenants, c->tenant_count) {
            FOR_EACH (spent, s->profile.items, s->profile.count) {
                table_text(table, c->name);
                table_text(table, c->tenants[s - a->cases[i].tenants].name);
                table_text(table, spent->function);
                table_number(table, spent->cpu_s);
            }
        }
    }
    return table;
}

struct grown {
    struct table *people, *data;
    struct strings varying;
    size_t most_each, most_rows;
};

static void add_growth(struct grown *g, const struct record *record, const struct estimate *e)
{
    const struct record_case *c = e->c;
    const struct blame *blame = &e->blame;
    struct pool *pool = g->data->pool;
    struct strings differing = {0};

    if (!blame->grown_count)
        return;
    FOR_EACH (name, g->varying.items, g->varying.count)
        if (!text_equal(pairs_get(&c->parameters, *name), pairs_get(&e->base->parameters, *name)))
            strings_add(pool, &differing, *name);
    FOR_EACH (growth, blame->grown, blame->grown_count) {
        table_text(g->data, c->name);
        table_text(g->data, e->tenant);
        table_text(g->data, e->base->name);
        table_text(g->data, growth->function);
        table_number(g->data, growth->from_s);
        table_number(g->data, growth->to_s);
        if (!record_tenant_is_judged(c, record_find_tenant(c, e->tenant)) ||
            (size_t)(growth - blame->grown) >= g->most_each ||
            table_rows(g->people) >= g->most_rows)
            continue;
        table_short(g->people,
                    growth == blame->grown ? case_label(pool, record, c, &g->varying) : "");
        table_short(g->people,
                    growth == blame->grown ? case_label(pool, record, e->base, &differing) : "");
        table_short(g->people, growth->function);
        table_rounded(g->people, growth->to_s - growth->from_s);
    }
}

static struct grown list_growth(struct pool *pool, const struct analysis *a, bool full)
{
    const struct record *record = a->record;
    struct grown g = {table_new(pool, "case,against,function,more (s)"),
                      table_new(pool, "case,tenant,against,function,from_cpu_s,cpu_s"),
                      record_varying(pool, record), full ? LEADING : 2,
                      full ? MOST_ROWS : BRIEF_ROWS};

    FOR_EACH (at, a->inquiries.items, a->inquiries.count)
        FOR_EACH (e, (*at)->estimates, (*at)->count)
            if (!e->is_aside)
                add_growth(&g, record, e);
    return g;
}

static struct table *leaders_of(struct pool *pool, const struct analysis *a,
                                const struct strings *varying, size_t most_each, size_t most_rows)
{
    struct table *table = table_new(pool, "case,function,CPU time (s),%");

    for (size_t i = 0; i < a->record->case_count && table_rows(table) < most_rows; i++) {
        const struct record_case *c = &a->record->cases[i];

        for (size_t t = 0; t < c->tenant_count; t++) {
            const struct tenant_summary *s = &a->cases[i].tenants[t];
            const char *label = tenant_label(pool, a->record, c, c->tenants[t].name, varying);

            if (c->roles[ROLE_LOAD] == NOT_FOUND ? !record_tenant_is_judged(c, t)
                                                 : t != c->roles[ROLE_LIMITED])
                continue;
            FOR_EACH (spent, s->profile.items, MIN(s->profile.count, most_each)) {
                table_short(table, spent == s->profile.items ? label : "");
                table_short(table, spent->function);
                table_rounded(table, spent->cpu_s);
                table_rounded(table, 100 * spent->cpu_s / s->metrics[METRIC_CPU_S].mean);
            }
        }
    }
    return table;
}

void profiles_add(struct report *report, const struct analysis *a, bool full)
{
    if (!record_last_start(a->record)->profiled)
        return;

    full = full && !report->is_article; /* whose readers do not want pages of functions */
    struct grown g = list_growth(report->pool, a, full);

    if (table_rows(g.people))
        report_add(report, BLOCK_HEADING, "What grew, in CPU time a trial");
    report_add_table(report, g.people);
    if (full || !table_rows(g.people)) {
        report_add(report, BLOCK_HEADING, "Where the CPU time went");
        report_add_table(report,
                         leaders_of(report->pool, a, &g.varying,
                                    full || a->record->case_count < 3 ? LEADING : 2, g.most_rows));
    }
    report_add(report, BLOCK_CAPTION,
               "%sKernel functions, and user time by binary; profile.csv has them all.",
               g.data->count ? "" : "No function took more time beyond the noise. ");
    report_set_table(report, "growth", g.data);
}
