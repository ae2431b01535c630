#pragma once

#include "../internal.h"

#define SUBJECT "subject"
#define JERRY "jerry"
#define LOAD "load"

/* deployed.c: today's settings, and the case of a sweep that is nearest to them. */
struct deployed {
    const char *key, *settings, *budget; /* `key` is NULL without any */
    enum mechanism mechanism;
    enum tool tool;
};
/* The container or unit that the operands name; or NULL. */
const struct service *deployed_load(struct inventory *inventory, const struct strings *operands,
                                    struct wanted_limits *wanted);
bool deployed_read(struct pool *pool, const struct strings *operands, const struct arena *arena,
                   struct deployed *deployed, struct strings *notes, struct error *err);

/* budgets.c: those of --cpus; without that, the usual ones of a sweep. */
bool budgets_choose(struct pool *pool, const struct arena *arena, const struct sweep *sweep,
                    struct strings *budgets, struct error *err);
/* The same, but a search without --cpus gets a grid from small to the whole arena. */
bool budgets_for_mode(struct pool *pool, const struct arena *arena, const struct sweep *sweep,
                      enum mechanism mode, struct strings *budgets, struct strings *notes,
                      struct error *err);

/* What a search for a limit may hold the neighbor to, short of the rest: 0 for no neighbor, and a
 * few round numbers. They are the same at each of its `steps` limits, so that one can stay while
 * the other moves. */
struct strings budgets_for_neighbor(struct pool *pool, const struct arena *arena, size_t steps);

#define LEAST_BUDGET 0.05 /* that every mode can be given */
/* The most CPUs that a weight can stand for, in a tool's terms. */
double budget_most_by_weight(enum tool tool);
/* Gives a tenant a budget, as `tool` would write it. */
void budget_write(struct pool *pool, enum tool tool, enum mechanism mode, const char *budget,
                  struct node *tenant);

/* runners.c. A workload or a neighbor: its text in the columns, and the tenant key that runs it. */
struct runner {
    const char *label, *key;
    const struct node *value;
    const char *usual_neighbor;
};

struct runners {
    struct runner *items;
    size_t count;
};

/* A sweep while it is written. */
struct writer {
    struct pool *pool;
    const struct sweep *sweep;
    const struct arena *arena; /* less the load's CPUs */
    struct fitting fitting;
    double largest_budget;
    struct strings *notes;
    struct node *cases;
    const struct node *load;
    enum tool tool;
    struct deployed deployed;
    bool has_neighbor, has_allowances;
    struct error *err;
};

bool runners_choose_subjects(struct writer *w, struct runners *subjects);
bool runners_choose_neighbors(struct writer *w, const struct runner *subject,
                              struct runners *neighbors);

/* tried.c: today's settings, and then those of each --try. */
struct tried {
    const char *label, *settings; /* in the tool's words; the second may be empty */
    double request_cpus;          /* of its pod; or its weight, counted in CPUs */
    const char *pod_settings;     /* this and the next are Kubernetes' */
    enum qos qos;
};

struct tries {
    struct tried *items;
    size_t count;
};

bool tries_read(struct writer *w, struct tries *tries); /* and sets the writer's tool */

/* sweep.c: what a race and a try share with a sweep. */
void sweep_write_settings(const struct writer *w, struct node *root);
void sweep_write_subject(const struct writer *w,
                         struct node *subject); /* but for its limits and its work */
bool sweep_choose_modes(struct writer *w, bool *modes);
bool sweep_write_rest(const struct writer *w, struct node *root); /* after the question */

/* server.c: the tenant that brings a sweep's load, or NULL without one. Takes its CPUs out of
 * `arena`. */
bool server_write_load(struct pool *pool, const struct sweep *sweep, struct arena *arena,
                       const struct node **load, struct strings *notes, struct error *err);
