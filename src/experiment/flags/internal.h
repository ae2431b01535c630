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
bool deployed_read(struct pool *pool, const struct strings *operands, const struct arena *arena,
                   struct deployed *deployed, struct strings *notes, struct error *err);

/* budgets.c: those of --cpus; without that, the usual ones of a sweep. */
bool budgets_choose(struct pool *pool, const struct arena *arena, const struct sweep *sweep,
                    struct strings *budgets, struct error *err);
/* The same, but a search without --cpus gets a grid from small to the whole arena. */
bool budgets_for_mode(struct pool *pool, const struct arena *arena, const struct sweep *sweep,
                      enum mechanism mode, struct strings *budgets, struct strings *notes,
                      struct error *err);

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
    bool has_neighbor;
    struct error *err;
};

bool runners_choose_subjects(struct writer *w, struct runners *subjects);
bool runners_choose_neighbors(struct writer *w, const struct runner *subject,
                              struct runners *neighbors);

/* sweep.c: what a race shares with a sweep. */
bool sweep_choose_modes(struct writer *w, bool *modes);
bool sweep_write_rest(const struct writer *w, struct node *root); /* after the question */

/* server.c: the tenant that brings a sweep's load, or NULL without one. Takes its CPUs out of
 * `arena`. */
bool server_write_load(struct pool *pool, const struct sweep *sweep, struct arena *arena,
                       const struct node **load, struct strings *notes, struct error *err);
