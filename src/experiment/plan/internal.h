#pragma once

#include "cgbench/plan.h"

struct planner {
    struct pool *pool;
    const struct experiment *experiment;
    const struct topology *topology;
    const struct abilities *abilities;
    struct plan *plan;
    struct error *err;
};

#define NOTE(p, ...)                                                                               \
    strings_add_once((p)->pool, &(p)->plan->notes, text_format((p)->pool, __VA_ARGS__))

/* Gives every tenant of a case its CPUs and memory nodes. */
bool pinning_plan(const struct planner *p, struct planned_case *c);
