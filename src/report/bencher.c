/* The Bencher Metric Format. Its built-in measure "latency" is in nanoseconds. */
#include "internal.h"

static void set_measure(json_t *measures, const char *name, const struct spread *spread,
                        double factor)
{
    if (spread->count)
        json_object_set_new(measures, name,
                            json_pack("{s:o,s:o,s:o}", "value",
                                      json_from_number(spread->median * factor), "lower_value",
                                      json_from_number(spread->min * factor), "upper_value",
                                      json_from_number(spread->max * factor)));
}

static void bencher_write(FILE *out, const struct report *report)
{
    size_t count = 0;
    const struct benchmark *list = benchmarks_list(report->pool, report, &count);
    json_t *all = json_object();

    FOR_EACH (b, list, count) {
        json_t *measures = json_object();
        set_measure(measures, "latency", &b->summary->metrics[METRIC_REAL_S], 1e9);
        if (b->summary->metric != METRIC_REAL_S)
            set_measure(measures, b->analysis->record->metrics.items[b->summary->metric],
                        &b->summary->metrics[b->summary->metric], 1);
        json_object_set_new(all, b->name, measures);
    }
    json_write_value(out, all);
}

const struct format bencher_format = {
    .name = "bencher",
    .write = bencher_write,
    .reach = FOR_REPORT,
};
