/* For github-action-benchmark with `tool: customSmallerIsBetter`. A file has one direction, so a
 * metric of which more is better goes in as its reciprocal. */
#include "exports.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

static void github_write(FILE *out, const struct report *report)
{
    struct pool *pool = report->pool;
    size_t count = report->benchmark_count;
    const struct benchmark *list = report->benchmarks;
    json_t *all = json_array();

    FOR_EACH (b, list, count) {
        const char *metric = b->analysis->record->metrics.items[b->summary->metric];
        const struct spread *s = &b->summary->metrics[b->summary->metric];
        bool inverted = metric_of(b->analysis->record, b->summary->metric).better == BETTER_HIGHER;
        double value = inverted ? 1 / s->median : s->median,
               range = (inverted ? 1 / s->min - 1 / s->max : s->max - s->min) / 2;
        const char *around = isfinite(range) && range >= 0
                                 ? text_format(pool, "± %s", number_rounded(pool, range))
                                 : NULL;
        if (isfinite(value) && isfinite(s->median))
            json_array_append_new(
                all, json_pack("{s:s,s:o,s:o,s:s*,s:o}", "name", b->name, "unit",
                               json_from_text(
                                   inverted ? text_format(pool, "1/%s", metric)
                                            : metric_unit(b->analysis->record, b->summary->metric)),
                               "value", json_from_number(value), "range", around, "extra",
                               json_from_text(text_format(pool, "median %s of %zu rounds", metric,
                                                          s->count))));
    }
    json_write_value(out, all);
}

const struct format github_format = {
    .name = "github-benchmark",
    .write = github_write,
    .reach = FOR_REPORT,
};
