#pragma once

#include "cgbench/input.h"
#include "cgbench/run.h"
#include "cgbench/units.h"

struct case_state {
    int64_t planned; /* trials still to run, where that is known */
    double seconds;  /* a trial's mean length, with set-up; NAN before the first */
    double timed;    /* the trials in that mean */
};

/* describe.c: plans for `run->abilities`, and describes the plan in `run->header`. */
bool run_describe(struct run *run, struct error *err);
const char *run_command(const struct run *run); /* that repeats it */

/* resume.c */
bool run_begin_record(struct run *run, struct error *err);

/* rounds.c */
void rounds_begin(struct run *run);
double run_seconds_left(const struct run *run); /* for the trials that are planned */

/* step.c: runs and saves one heat of a round, with the trials of `count` of its cases. */
bool run_heat(struct run *run, const struct round *round, const size_t *cases, size_t count,
              struct error *err);

double run_time_left_s(const struct run *run); /* under --decide */

/* idle.c */
struct idle_cases {
    bool *has; /* by case */
};

void idle_find(struct idle_cases *idle, const struct run *run, const struct inquiries *asked);
bool idle_is_due(const struct idle_cases *idle, const struct run *run); /* in the next round */
size_t idle_twin_of(const struct idle_cases *idle, const struct run *run,
                    size_t index); /* or NOT_FOUND */
