#pragma once

#include "cgbench/jobs/try.h"

enum node_load { NODE_IDLE, NODE_FULL, NODES };

/* One setting on one node. Its figures are medians. */
struct showing_on_node {
    const struct record_case *c;   /* NULL: it has no trial there */
    const struct estimate *versus; /* today's settings; or NULL */
    double value, throttled_percent, cpus_used;
    bool is_overloaded;
};

/* What a setting is worth beside today's, from the least to the most. */
enum worth { WORTH_LESS, WORTH_SAME, WORTH_MIXED, WORTH_UNKNOWN, WORTH_MORE_ON_ONE, WORTH_MORE };

struct setting {
    const char *label;
    struct cpu_limits limits;
    struct showing_on_node on[NODES];
    double neighbor_lost_cpus; /* on the full node, against today's */
    enum worth worth;
};

/* The one that the answer is about: the chosen one, or else the most promising. NULL without any.
 */
const struct setting *try_foremost(const struct try_answer *answer);
size_t try_metric(const struct try_answer *answer);
