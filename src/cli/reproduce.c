#include "cli.h"

static int list_studies(struct call *call)
{
    struct experiment study;
    struct table *table = table_new(call->pool, "study,about");
    struct report report;

    for (size_t i = 0; i < studies_count; i++) {
        if (!experiment_parse(
                call->pool,
                &(struct experiment_source){.text = studies[i].text, .origin = studies[i].name},
                &call->arena, &study, &call->err))
            return call_fail(call);
        table_text(table, studies[i].name);
        table_text(table, study.writeup.title);
    }
    report_begin(call->pool, "cgbench studies", &report);
    report_add_table(&report, table);
    report_set_table(&report, "studies", table);
    report.data = table;
    return call_print(call, &report) ? EXIT_DONE : call_fail(call);
}

int reproduce_main(struct call *call)
{
    bool quick = call->flags.quick, full = call->flags.full;

    if (!call_find_arena(call))
        return call_fail(call);
    if (call->flags.operands.count == 0)
        return list_studies(call);
    const struct builtin_file *study =
        name_lookup(call->flags.operands.items[0], studies, studies_count, sizeof(*studies));
    if (!study)
        error_unknown(&call->err, "study", call->flags.operands.items[0], studies, studies_count,
                      sizeof(*studies));
    else if (quick && full)
        error_input(&call->err, "give --quick or --full, not both");
    if (!study || (quick && full))
        return call_fail(call);
    /* No judge: a claim that fails is a finding, not a fault. */
    struct order order = {
        .source = {.text = study->text, .origin = study->name, .is_built_in = true},
        .optional = FEATURE_ALL,
        .claims_as_data = true};
    if (quick || full)
        order.source.preset = quick ? "quick" : "full";
    return call_measure(call, &order);
}
