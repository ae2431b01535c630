#include "exports.h"

struct benchmark *benchmarks_list(struct pool *pool, const struct report *report, size_t *count)
{
    struct benchmark *list = NULL;

    *count = 0;
    for (size_t h = 0; h < report->analysis_count; h++) {
        const struct analysis *a = &report->analyses[h];
        const char *host = report->analysis_count > 1 ? report->hosts.items[h] : NULL;
        for (size_t i = 0; i < a->record->case_count; i++) {
            const struct record_case *c = &a->record->cases[i];
            bool names_tenant = c->timed_count != 1;
            for (size_t t = 0; a->cases[i].runs > 0 && t < c->tenant_count; t++) {
                if (!record_tenant_is_judged(c, t) || fault_text(&a->cases[i]))
                    continue;
                const char *name = text_join(pool, text_join(pool, host, ": ", c->name),
                                             "/tenant=", names_tenant ? c->tenants[t].name : NULL);
                *PUSH(pool, list, *count) = (struct benchmark){
                    utf8_repair(pool, name), host, a, i, t, &a->cases[i].tenants[t]};
            }
        }
    }
    return list;
}
