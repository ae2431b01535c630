/* The Bencher Metric Format. Its built-in measure "latency" is in nanoseconds. */
#include "exports.h"

#include <strings.h>

/* In bytes. Bencher refuses a whole file for one name that is longer. */
enum { LONGEST_BENCHMARK = 1024, LONGEST_MEASURE = 64 };

/* A name that is cut ends in a hash of the whole, which keeps it apart from its like. */
static const char *fitted(struct pool *pool, const char *name, size_t longest)
{
    size_t kept = longest - strlen("~12345678");
    uint32_t hash = 0;

    if (strlen(name) <= longest)
        return name;
    for (const char *c = name; *c; c++)
        hash = hash * 16777619U + (unsigned char)*c;
    while (!utf8_length(name + kept))
        kept--;
    return text_format(pool, "%.*s~%08x", (int)kept, name, hash);
}

static void set_measure(json_t *measures, const char *name, const struct spread *spread,
                        double factor)
{
    static const char *const keys[] = {"value", "lower_value", "upper_value"};
    double values[] = {spread->median * factor, spread->min * factor, spread->max * factor};

    if (!isfinite(values[0]))
        return;
    json_t *measure = json_object();
    for (size_t i = 0; i < COUNT(keys); i++)
        if (isfinite(values[i]))
            json_object_set_new(measure, keys[i], json_from_number(values[i]));
    json_object_set_new(measures, name, measure);
}

static void bencher_write(FILE *out, const struct report *report)
{
    struct pool *pool = report->pool;
    size_t count = 0;
    const struct benchmark *list = benchmarks_list(pool, report, &count);
    json_t *all = json_object();

    FOR_EACH (b, list, count) {
        const char *metric =
            utf8_repair(pool, b->analysis->record->metrics.items[b->summary->metric]);
        json_t *measures = json_object();
        set_measure(measures, "latency", &b->summary->metrics[METRIC_REAL_S], 1e9);
        if (strcasecmp(metric, "latency") == 0)
            metric = "reported-latency";
        if (b->summary->metric != METRIC_REAL_S)
            set_measure(measures, fitted(pool, metric, LONGEST_MEASURE),
                        &b->summary->metrics[b->summary->metric], 1);
        if (json_object_size(measures))
            json_object_set(all, fitted(pool, b->name, LONGEST_BENCHMARK), measures);
        json_decref(measures);
    }
    json_write_value(out, all);
}

const struct format bencher_format = {
    .name = "bencher",
    .write = bencher_write,
    .reach = FOR_REPORT,
};
