/* The Go benchmark format: a line per trial. */
#include "exports.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* A name ends at any Unicode space, so only plain ASCII goes through as it is. */
static const char *one_word(struct pool *pool, const char *text)
{
    char *word = NEW(pool, char, 3 * strlen(text) + 1), *out = word;

    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        out += sprintf(out, *c > ' ' && *c < 127 ? "%c" : "%%%02X", *c);
    return word;
}

static void write_lines(FILE *out, const struct benchmark *b)
{
    SCRATCH_POOL(pool);
    const struct record *record = b->analysis->record;
    const struct record_case *c = &record->cases[b->case_index];
    const char *tenant = one_word(&pool, c->tenants[b->tenant].name),
               *name = one_word(&pool, c->name);
    size_t metric = b->summary->metric;

    for (size_t i = 0; *tenant && i < c->trial_count; i++) {
        const struct trial_record *trial = &record->trials[c->trials[i]];
        const struct row *row = &trial->rows[b->tenant];
        if (trial->fault)
            continue;
        /* The suffix is where Go puts GOMAXPROCS; without one, a name's own "-2" would be taken for
         * it. */
        fprintf(out, "Benchmark%c%s/%s-%s 1 %.0f ns/op %.0f user-ns/op %.0f sys-ns/op",
                toupper((unsigned char)*tenant), tenant + 1, name,
                one_word(&pool, record_fact(record, "cpus") ?: "1"),
                row->values[METRIC_REAL_S] * 1e9, row->values[METRIC_USER_S] * 1e9,
                row->values[METRIC_SYS_S] * 1e9);
        if (metric != METRIC_REAL_S && !isnan(row_value(row, metric)))
            fprintf(out, " %.10g %s", row_value(row, metric),
                    one_word(&pool, record->metrics.items[metric]));
        fputc('\n', out);
    }
}

static void benchstat_write(FILE *out, const struct report *report)
{
    size_t count = report->benchmark_count;
    const struct benchmark *list = report->benchmarks;

    /* The kernel is no key here: benchstat would then refuse to set two kernels side by side. */
    fputs("goos: linux\npkg: cgbench\n", out);
    for (size_t i = 0; i < count; i++) {
        if (list[i].host && (i == 0 || list[i].analysis != list[i - 1].analysis))
            fprintf(out, "host: %s\n", utf8_printable(report->pool, list[i].host));
        write_lines(out, &list[i]);
    }
}

const struct format benchstat_format = {
    .name = "benchstat",
    .write = benchstat_write,
    .reach = FOR_REPORT,
};
