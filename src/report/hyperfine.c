/* The JSON of hyperfine --export-json, in seconds. */
#include "internal.h"

static json_t *result_of(const struct benchmark *b)
{
    SCRATCH_POOL(pool);
    const struct spread *m = b->summary->metrics, *real = &m[METRIC_REAL_S];
    const struct pairs *parameters = &b->analysis->record->cases[b->case_index].parameters;
    struct series series =
        metric_series(&pool, b->analysis->record, b->case_index, b->tenant, METRIC_REAL_S);
    json_t *times = json_array(), *codes = json_array();

    for (size_t i = 0; i < series.count; i++) {
        if (!isnan(series.values[i])) {
            json_array_append_new(times, json_real(series.values[i]));
            json_array_append_new(codes, json_integer(0));
        }
    }
    return json_pack("{s:s,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o}", "command", b->name, "mean",
                     json_from_number(real->mean), "stddev", json_from_number(real->deviation),
                     "median", json_from_number(real->median), "user",
                     json_from_number(m[METRIC_USER_S].mean), "system",
                     json_from_number(m[METRIC_SYS_S].mean), "min", json_from_number(real->min),
                     "max", json_from_number(real->max), "times", times, "exit_codes", codes,
                     "parameters", json_from_pairs(parameters));
}

static void hyperfine_write(FILE *out, const struct report *report)
{
    size_t count = 0;
    const struct benchmark *list = benchmarks_list(report->pool, report, &count);
    json_t *results = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(results, result_of(&list[i]));
    json_write_value(out, json_pack("{s:o}", "results", results));
}

const struct format hyperfine_format = {
    .name = "hyperfine",
    .write = hyperfine_write,
    .reach = FOR_REPORT,
};
