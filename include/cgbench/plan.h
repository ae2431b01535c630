/* An experiment fitted to a host: the CPUs and values of every group, and what each should get. */
#pragma once

#include "cgbench/experiment.h"
#include "cgbench/host.h"

/* What the host's cgroups offer. */
struct abilities {
    unsigned features;
    const struct error *why_not; /* by feature's bit position; may be NULL if none is missing */
    int cpu_version, cpuset_version;
    double ceiling;      /* the quota of the groups above ours, in CPUs; INFINITY for none */
    const char *granted; /* the CPUs of the group above ours; NULL: the arena */
};

struct planned_tenant {
    const struct tenant *tenant;
    struct cpu_limits limits; /* as they are written */
    const char *cpus;         /* where it may run */
    int cpu_count;
    bool pinned;     /* it asked for CPUs of its own */
    bool is_apart;   /* a load with CPUs that the others are kept off */
    bool by_mask;    /* an affinity mask stands in for a cpuset, to keep a load apart */
    double expected; /* CPUs, or NAN */
};

struct planned_case {
    const struct experiment_case *source;
    const char *skipped;
    const char *exclusive; /* CPUs that partitions take, or NULL */
    struct planned_tenant *tenants;
    size_t count;
    double estimate_s; /* a guess at one trial's length, or NAN */
};

struct plan {
    struct planned_case *cases;
    size_t count, runnable;
    struct strings notes;
};

/* A case that needs a missing feature is skipped if it is in `optional`, and an error if not. */
bool plan_make(struct pool *pool, const struct experiment *experiment,
               const struct topology *topology, const struct abilities *abilities,
               unsigned optional, struct plan *plan, struct error *err);
/* The runnable cases in a round's order. Warm-up rounds have numbers below 1. */
size_t *plan_order(struct pool *pool, const struct plan *plan, uint64_t seed, int64_t round);

/* Chooses `count` of the CPUs in `available`. `*splits_core` tells whether it parts SMT
 * siblings. */
struct cpulist placement_choose(const struct topology *topology, const struct cpulist *available,
                                int count, enum placement placement, bool *splits_core);

/* Those CPUs of `available` that are at that distance from `near`. */
struct cpulist placement_at(const struct topology *topology, const struct cpulist *available,
                            const struct cpulist *near, enum distance distance);

/* One group in the model of the expected share. Parents come before their children. */
struct share_node {
    size_t parent; /* or NOT_FOUND */
    double weight, quota;
    double demand;    /* of a leaf; NAN: unknown */
    const char *cpus; /* a CPU list */
    double expected;  /* the result; NAN where the model cannot tell */
};

/* An unknown mode is taken for smp. */
void share_expect(struct share_node *nodes, size_t count, double ceiling, enum weight_mode mode);
