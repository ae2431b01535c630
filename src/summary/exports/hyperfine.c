/* The JSON of hyperfine --export-json, in seconds: the keys of 1.x, and beside them `summary` and
 * `measurements` of 2.x. Both have `parameters`, in different shapes. Ours are those of 1.x, so the
 * file claims no `schema_version`. */
#include "exports.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

static const struct timing {
    const char *name;
    enum metric metric;
} timings[] = {{"time_wall_clock", METRIC_REAL_S},
               {"time_cpu", METRIC_CPU_S},
               {"time_user", METRIC_USER_S},
               {"time_system", METRIC_SYS_S}};

/* Readers take null for a deviation or an exit code, and for no other number. */
static bool is_complete(const struct spread *metrics)
{
    FOR_EACH (timing, timings, COUNT(timings)) {
        const struct spread *s = &metrics[timing->metric];
        if (!isfinite(s->mean + s->median + s->min + s->max) ||
            s->count != metrics[METRIC_REAL_S].count)
            return false;
    }
    return true;
}

static json_t *with_statistics(json_t *object, const struct spread *s)
{
    json_object_set_new(object, "mean", json_from_number(s->mean));
    json_object_set_new(object, "stddev", json_from_number(s->deviation));
    json_object_set_new(object, "median", json_from_number(s->median));
    json_object_set_new(object, "min", json_from_number(s->min));
    json_object_set_new(object, "max", json_from_number(s->max));
    return object;
}

static json_t *result_of(const struct benchmark *b)
{
    const struct record *record = b->analysis->record;
    const struct record_case *c = &record->cases[b->case_index];
    const struct spread *m = b->summary->metrics;
    json_t *times = json_array(), *codes = json_array(), *runs = json_array(),
           *summary = json_object();

    for (size_t i = 0; i < c->trial_count; i++) {
        const struct trial_record *trial = &record->trials[c->trials[i]];
        const double *values = trial->rows[b->tenant].values;
        if (trial->fault || isnan(values[METRIC_REAL_S]))
            continue;
        json_t *code = json_from_number(values[METRIC_EXIT_CODE]),
               *run = json_pack("{s:O}", "exit_code", code);
        FOR_EACH (t, timings, COUNT(timings))
            json_object_set_new(
                run, t->name, json_pack("{s:f,s:s}", "value", values[t->metric], "unit", "second"));
        json_array_append_new(times, json_real(values[METRIC_REAL_S]));
        json_array_append_new(codes, code);
        json_array_append_new(runs, run);
    }
    FOR_EACH (t, timings, COUNT(timings)) {
        json_t *head = json_pack("{s:s,s:i}", "unit", "second", "count", (int)m[t->metric].count);
        json_object_set_new(summary, t->name, with_statistics(head, &m[t->metric]));
    }
    return with_statistics(json_pack("{s:s,s:o,s:o,s:o,s:o,s:o,s:o,s:o}", "command", b->name,
                                     "user", json_from_number(m[METRIC_USER_S].mean), "system",
                                     json_from_number(m[METRIC_SYS_S].mean), "times", times,
                                     "exit_codes", codes, "parameters",
                                     json_from_pairs(&c->parameters), "measurements", runs,
                                     "summary", summary),
                           &m[METRIC_REAL_S]);
}

static void hyperfine_write(FILE *out, const struct report *report)
{
    size_t count = report->benchmark_count;
    const struct benchmark *list = report->benchmarks;
    json_t *results = json_array();

    FOR_EACH (b, list, count)
        if (is_complete(b->summary->metrics))
            json_array_append_new(results, result_of(b));
    json_write_value(out,
                     json_pack("{s:s,s:o}", "primary_metric", timings[0].name, "results", results));
}

const struct format hyperfine_format = {
    .name = "hyperfine",
    .write = hyperfine_write,
    .reach = FOR_REPORT,
};
