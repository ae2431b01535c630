/* `size`: the smallest budget that meets a target. */
#pragma once

#include "cgbench/call.h"
#include "cgbench/summary.h"

struct size_answer {
    const struct analysis *analysis;
    const struct record *record;
    struct sizing *sizings;      /* those of the record, as far as its trials bear them out */
    const struct sizing *winner; /* or NULL */
    const struct sizing *winners[MECHANISMS]; /* the same within each mechanism */
    bool winner_is_hardest;                   /* it had to serve several values of a parameter */
    bool out_of_reach;
};

command_order size_order;
bool size_check(const struct run *run, struct error *err);
size_t size_count_trials(const struct run *run); /* when nothing is too close to call */
#define SIZE_RANGE_COLUMNS "search,from,to,steps,the neighbor has"
void size_list_ranges(const struct run *run, struct table *table);
run_strategy size_measure;
void size_conclude(const struct analysis *analysis, struct size_answer *answer);
void size_find(const struct size_answer *answer, struct findings *out);
void size_add(struct report *report, const struct size_answer *answer);
int size_exit_status(const struct size_answer *answer);
