/* `sweep`: limit, weight or pin? It answers for any record whose cases are mechanisms at budgets.
 */
#pragma once

#include "cgbench/summary.h"

struct sweep_answer {
    const struct analysis *analysis;
    const struct record *record;
    struct sweep_group *groups; /* none unless the record is a grid */
    size_t group_count;
    struct sweep_group *panels; /* with several neighbors: the same rows, by budget */
    size_t panel_count;
};

void sweep_ask(struct analysis *analysis, struct sweep_answer *answer);
void sweep_conclude(struct sweep_answer *answer); /* once the analysis is settled */
bool sweep_find(const struct sweep_answer *answer, struct findings *out); /* false: it has no say */
void sweep_add_settings(struct report *report, const struct sweep_answer *answer); /* to paste */
void sweep_add_opening_chart(struct report *report, const struct sweep_answer *answer);
void sweep_add_panels(struct report *report, const struct sweep_answer *answer);
void sweep_add_tables(struct report *report, const struct sweep_answer *answer, bool full);
void sweep_add_times(struct report *report,
                     const struct sweep_answer *answer); /* real, user and sys */
void sweep_add_charts(struct report *report, const struct sweep_answer *answer);
void sweep_set_keys(struct report *report, const struct sweep_answer *answer);
struct table *sweep_pivot(struct pool *pool, const struct sweep_answer *answer, size_t metric);
