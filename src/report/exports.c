#include "internal.h"

static size_t count_foreground(const struct record_case *c)
{
    size_t count = 0;
    for (size_t t = 0; t < c->tenant_count; t++)
        count += c->tenants[t].runs && !c->tenants[t].background;
    return count;
}

struct benchmark *benchmarks_list(struct pool *pool, const struct report *report, size_t *count)
{
    struct benchmark *list = NULL;

    *count = 0;
    for (size_t h = 0; h < report->analysis_count; h++) {
        const struct analysis *a = &report->analyses[h];
        const char *host = report->analysis_count > 1
                               ? host_label(pool, report->analyses, report->analysis_count, h)
                               : NULL;
        for (size_t i = 0; i < a->record->case_count; i++) {
            const struct record_case *c = &a->record->cases[i];
            size_t foreground = count_foreground(c);
            for (size_t t = 0; a->cases[i].runs > 0 && t < c->tenant_count; t++) {
                if (!c->tenants[t].runs || (c->tenants[t].background && foreground > 0))
                    continue;
                const char *name = text_format(
                    pool, "%s%s%s%s%s", host ?: "", host ? ": " : "", c->name,
                    foreground == 1 ? "" : "/tenant=", foreground == 1 ? "" : c->tenants[t].name);
                *PUSH(pool, list, *count) = (struct benchmark){
                    utf8_repair(pool, name), host, a, i, t, &a->cases[i].tenants[t]};
            }
        }
    }
    return list;
}
