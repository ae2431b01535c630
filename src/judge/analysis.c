#include "internal.h"

void analysis_begin(struct pool *pool, const struct record *record, const char *metric,
                    struct analysis *analysis)
{
    *analysis = (struct analysis){.pool = pool, .record = record, .metric = metric};
    summaries_make(pool, analysis,
                   metric ? name_index_find(&record->metric_index, metric) : NOT_FOUND);
}

void analysis_settle(struct analysis *analysis)
{
    slowdowns_list(analysis);
    axes_list(analysis);
    inquiries_settle(analysis);
    axes_sort(analysis->pool, analysis);
    for (size_t i = 0; i < analysis->record->case_count; i++)
        gaps_find(analysis, i);
}
