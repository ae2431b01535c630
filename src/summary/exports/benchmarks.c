#include "exports.h"

void report_add_benchmarks(struct report *report, const struct analysis *a, const char *host)
{
    struct pool *pool = report->pool;

    for (size_t i = 0; i < a->record->case_count; i++) {
        const struct record_case *c = &a->record->cases[i];

        if (fault_text(&a->cases[i]))
            continue;
        for (size_t t = 0; t < c->tenant_count; t++) {
            if (!record_tenant_is_judged(c, t))
                continue;
            const char *name =
                text_join(pool, text_join(pool, host, ": ", c->name),
                          "/tenant=", c->timed_count != 1 ? c->tenants[t].name : NULL);

            *PUSH(pool, report->benchmarks, report->benchmark_count) =
                (struct benchmark){utf8_repair(pool, name), host, a, i, t, &a->cases[i].tenants[t]};
        }
    }
}
