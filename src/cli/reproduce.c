#include "cli.h"

static int list_studies(struct measurement *m)
{
    struct call *call = m->call;
    struct table *table = table_new(call->pool, "study,about");
    struct report report;

    for (size_t i = 0; i < studies_count; i++) {
        if (!experiment_parse(
                call->pool,
                &(struct experiment_source){.text = studies[i].text, .origin = studies[i].name},
                &m->arena, &m->experiment, &call->err))
            return call_fail(call);
        table_text(table, studies[i].name);
        table_text(table, m->experiment.writeup.title);
    }
    report_begin(call->pool, "cgbench studies", &report);
    report_add_table(&report, table);
    report_set_table(&report, "studies", table);
    report.data = table;
    return call_print(call, &report) ? EXIT_DONE : call_fail(call);
}

int reproduce_main(struct call *call)
{
    bool quick = options_get(&call->options, "--quick"),
         full = options_get(&call->options, "--full");
    struct measurement m;

    if (!measure_begin(call, &m))
        return call_fail(call);
    if (call->options.operands.count == 0)
        return list_studies(&m);
    const struct builtin_file *study =
        name_lookup(call->options.operands.items[0], studies, studies_count, sizeof(*studies));
    if (!study)
        error_unknown(&call->err, "study", call->options.operands.items[0], studies, studies_count,
                      sizeof(*studies));
    else if (quick && full)
        error_input(&call->err, "give --quick or --full, not both");
    if (!study || (quick && full))
        return call_fail(call);
    m.source.text = study->text;
    m.source.origin = study->name;
    if (quick || full)
        m.source.preset = quick ? "quick" : "full";
    m.optional = FEATURE_ALL;
    return measure_and_report(&m, true, NULL); /* a claim that fails is a finding, not a fault */
}
