/* `reproduce` and `verify`: experiments that are built in. */
#include "internal.h"

int study_list(struct call *call)
{
    struct experiment study;
    struct table *table = table_new(call->pool, "study,about");
    struct report report;

    if (!call_find_arena(call))
        return call_fail(call);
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

bool study_order(struct call *call, struct order *order)
{
    const struct flags *f = &call->flags;
    const struct builtin_file *study =
        name_lookup(*f->operands.items, studies, studies_count, sizeof(*studies));

    if (!study)
        return error_unknown(&call->err, "study", *f->operands.items, studies, studies_count,
                             sizeof(*studies));
    if (f->quick && f->full)
        return error_input(&call->err, "give --quick or --full, not both");
    /* No judge: a claim that fails is a finding, not a fault. */
    *order =
        (struct order){.source = {.text = study->text, .origin = study->name, .is_built_in = true},
                       .optional = FEATURE_ALL,
                       .claims_as_data = true};
    if (f->quick || f->full)
        order->source.preset = f->quick ? "quick" : "full";
    return call_find_arena(call) && call_load_earlier(call, order);
}

static int judge_checks(const struct call *call, const size_t *tally)
{
    if (tally[VERDICT_FAILS] ||
        (call->flags.fail_on == FAIL_ON_INCONCLUSIVE && tally[VERDICT_INCONCLUSIVE]))
        return EXIT_GATE_FAILED;
    if (tally[VERDICT_HOLDS])
        return EXIT_DONE;
    output_note("no check was decided, which is no pass: see `cgbench doctor`, or raise --runs");
    return EXIT_HOST_CANNOT;
}

bool verify_order(struct call *call, struct order *order)
{
    *order = (struct order){.source = {.text = kernel_checks[0].text,
                                       .origin = kernel_checks[0].name,
                                       .is_built_in = true},
                            .optional = FEATURE_ALL,
                            .claims_as_data = true,
                            .judge = judge_checks};
    return call_find_arena(call) && call_load_earlier(call, order);
}
