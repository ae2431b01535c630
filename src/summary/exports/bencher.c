/* The Bencher Metric Format, in both of its versions. Its built-in measure "latency" is in
 * nanoseconds. */
#include "exports.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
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

/* Version 0 fixes the names of a measure's figures. Version 1 leaves them free. */
static void set_measure(json_t *measures, int version, const char *name,
                        const struct spread *spread, double factor)
{
    static const char *const keys[][3] = {{"value", "lower_value", "upper_value"},
                                          {"median", "min", "max"}};
    double values[] = {spread->median * factor, spread->min * factor, spread->max * factor};

    if (!isfinite(values[0]))
        return;
    json_t *measure = json_object();
    for (size_t i = 0; i < COUNT(values); i++)
        if (isfinite(values[i]))
            json_object_set_new(measure, keys[version][i], json_from_number(values[i]));
    json_object_set_new(measures, name, measure);
}

static void write_version(FILE *out, const struct report *report, int version)
{
    struct pool *pool = report->pool;
    size_t count = report->benchmark_count;
    const struct benchmark *list = report->benchmarks;
    json_t *all = json_object();

    FOR_EACH (b, list, count) {
        const char *metric =
            utf8_repair(pool, b->analysis->record->metrics.items[b->summary->metric]);
        json_t *measures = json_object();
        set_measure(measures, version, "latency", &b->summary->metrics[METRIC_REAL_S], 1e9);
        if (strcasecmp(metric, "latency") == 0)
            metric = "reported-latency";
        if (b->summary->metric != METRIC_REAL_S)
            set_measure(measures, version, fitted(pool, metric, LONGEST_MEASURE),
                        &b->summary->metrics[b->summary->metric], 1);
        if (json_object_size(measures))
            json_object_set_new(all, fitted(pool, b->name, LONGEST_BENCHMARK),
                                version ? json_pack("[{s:O}]", "measures", measures)
                                        : json_incref(measures));
        json_decref(measures);
    }
    json_write_value(out, all);
}

static void write_v0(FILE *out, const struct report *report)
{
    write_version(out, report, 0);
}

static void write_v1(FILE *out, const struct report *report)
{
    write_version(out, report, 1);
}

const struct format bencher_format = {.name = "bencher", .write = write_v0, .reach = FOR_REPORT};
const struct format bencher_v1_format = {
    .name = "bencher-v1", .write = write_v1, .reach = FOR_REPORT};
