/* Lets each job ask its questions of a record, and gathers what they find. */
#include "cgbench/result.h"

static void judge(struct pool *pool, const struct record *record, const char *metric,
                  struct result *r)
{
    bool has_metric = metric && name_index_find(&record->metric_index, metric) != NOT_FOUND;

    *r = (struct result){.findings.pool = pool, .warnings.pool = pool};
    analysis_begin(pool, race_view(pool, record), has_metric ? metric : NULL, &r->analysis);
    sweep_ask(&r->analysis, &r->sweep);
    race_ask(&r->analysis, &r->race);
    study_ask(&r->analysis, &r->study);
    analysis_settle(&r->analysis);
}

struct inquiries result_ask(struct pool *pool, const struct run *run)
{
    struct result *r = NEW(pool, struct result, 1);

    judge(pool, &run->folder.record, run->folder.record.question.metric, r);
    return r->analysis.inquiries;
}

static void find(struct result *r)
{
    const struct analysis *a = &r->analysis;
    struct findings *out = &r->findings;

    if (a->record->question.goal == GOAL_SIZE) {
        size_find(&r->size, out);
        return;
    }
    if (a->record->question.goal == GOAL_RACE) {
        race_find(&r->race, out);
        return;
    }
    if (findings_of_direction(a, out))
        return;
    if (r->tried.count) {
        try_find(&r->tried, out);
        return;
    }
    study_find(&r->study, out);
    if (analysis_effect_leads(a))
        findings_of_effects(a, out);
    if (!findings_of_rounds(a, out)) {
        if (!sweep_find(&r->sweep, out) && !a->record->writeup.claim_count)
            findings_of_cases(a, out);
        if (!analysis_effect_leads(a))
            findings_of_effects(a, out);
    }
    findings_of_obstacles(a, out);
}

void result_make(struct pool *pool, const struct record *record, const char *metric,
                 struct result *r)
{
    judge(pool, record, metric, r);
    sweep_conclude(&r->sweep);
    study_conclude(&r->study);
    size_conclude(&r->analysis, &r->size);
    race_conclude(&r->race);
    try_conclude(&r->analysis, &r->tried);
    find(r);
    warnings_of_results(&r->analysis, r->size.winner ? r->size.winner->case_index : NOT_FOUND,
                        &r->warnings);
}

bool result_add_gate(struct result *r, const struct compare_request *request, struct error *err)
{
    struct comparison *gate = NEW(r->analysis.pool, struct comparison, 1);

    if (!compare_sides(r->analysis.pool, request, gate, err))
        return false;
    r->gate = gate;
    gate_warn(gate, false, &r->warnings);
    return true;
}
