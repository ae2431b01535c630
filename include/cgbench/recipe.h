/* CPU settings in the words of Docker, Kubernetes and systemd, with what they hold under. */
#pragma once

#include "cgbench/cpu_limits.h"
#include "cgbench/question.h"

struct recipe {
    struct pool *pool;
    enum tool tool;        /* TOOL_NONE: all */
    struct pairs settings; /* by tool */
    struct strings conditions;
};

void recipe_spell(struct recipe *recipe, const struct cpu_limits *limits, int cgroup_version);
/* Adds a condition, unless it is `about` a tool that the recipe leaves out. */
PRINTF(3) void recipe_provide(struct recipe *recipe, enum tool about, const char *format, ...);
double millicores_above(double cpus);
