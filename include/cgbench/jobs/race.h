/* `race`: commands against the first of them, in turns where that is safe. */
#pragma once

#include "cgbench/call.h"
#include "cgbench/summary.h"

struct race_answer {
    const struct analysis *analysis;
    struct race *races; /* none unless the record is of one */
    size_t count;
    struct gate_tally tally;
};

command_order race_order;
bool race_check(const struct run *run, struct error *err);
run_strategy race_measure;

/* The record, with each case's list of trials cut down to those that it is judged by: its turns, or
 * its whole runs. A record of anything else comes back as it is. */
const struct record *race_view(struct pool *pool, const struct record *record);
void race_ask(struct analysis *analysis, struct race_answer *answer); /* of that view */
void race_conclude(struct race_answer *answer);                       /* once it is settled */
void race_find(const struct race_answer *answer, struct findings *out);
void race_add_table(struct report *report, const struct race_answer *answer);
void race_add_charts(struct report *report, const struct race_answer *answer);
void race_set_keys(struct report *report, const struct race_answer *answer);
