#include "internal.h"

bool analysis_make(struct pool *pool, const struct record *record, const char *metric,
                   struct analysis *analysis, struct error *err)
{
    size_t asked = NOT_FOUND;

    *analysis = (struct analysis){
        .record = record, .metric = metric, .findings.pool = pool, .warnings.pool = pool};
    if (metric && !metric_find(record, metric, &asked, err))
        return false;
    summaries_make(pool, analysis, asked);
    FOR_EACH (claim, record->writeup.claims, record->writeup.claim_count)
        analysis->contrasts += !claim->skipped;
    sweep_arrange(pool, analysis);
    panels_arrange(pool, analysis);
    writeup_evaluate(pool, analysis);
    deployments_judge(analysis);
    slowdowns_find(analysis);
    for (size_t i = 0; i < record->case_count; i++)
        gaps_find(analysis, i);
    sizing_pick_winner(analysis);
    findings_collect(analysis);
    warnings_collect(analysis);
    server_examine(analysis);
    return true;
}
