#pragma once

#include "cgbench/input.h"
#include "cgbench/tools.h"

/* The files of other tools that an experiment names. They go once it has been read. */
struct manifests {
    struct pool pool;
    struct inventory *items;
    size_t count;
    struct name_index index;
};

/* scope.c: the names in force, and the reading of values under them. */

struct scope {
    struct pool *pool;
    const struct arena *arena;
    struct experiment *experiment;
    struct pairs names;
    const struct pairs *overrides;
    const struct node *root;
    struct manifests *manifests;
    const char *weight_rule; /* for tenants that name none */
    struct error *err;
    int *line; /* of the first failure */
};

bool scope_fail_at(const struct scope *scope, int line);
bool scope_expect(const struct scope *scope, const struct node *node, enum node_kind kind,
                  const char *what);
bool scope_check_keys(const struct scope *scope, const struct node *map, const char *what,
                      const char *const *keys, size_t count);
/* A node's text with each {name} replaced, or its {calc: ...} worked out. */
bool scope_text(const struct scope *scope, const struct node *node, bool is_command,
                const char **text);
/* The same for a key of a map; `*text` is left alone when it is absent. */
bool scope_key(const struct scope *scope, const struct node *map, const char *key,
               const char **text);
bool scope_calculate(const struct scope *scope, const struct node *node, double *value);
/* Applies `when` and `needs`: `*wanted` false drops the item, `*skipped` is set to the reason. */
bool scope_conditions(const struct scope *scope, const struct node *map, bool *wanted,
                      const char **skipped);
bool scope_add_values(struct scope *scope, const struct node *values);
bool scope_check_name(const struct scope *scope, const struct node_item *item, size_t others);

/* question.c: goal, roles, axes, contrasts and metrics. */
bool question_read(const struct scope *scope, const struct node *root);
void question_write(struct pool *pool, const struct question *question, struct node *root);

/* grid.c: every combination of some names' values. */
struct dimension {
    const char *name;
    const struct node **values;
    size_t count;
};

struct grid {
    struct dimension *items;
    size_t count;
};

bool grid_add(const struct scope *scope, const struct node *map, struct grid *grid);
double grid_combinations(const struct grid *grid);
bool grid_bind(struct scope *scope, const struct grid *grid, size_t combination,
               struct pairs *bound);

/* One scope per row of `for` or `rows`: a map of lists to cross, or a list of such maps. */
enum { MOST_ROWS = 1000 };
bool grid_expand_rows(const struct scope *outer, const struct node *rows, const struct node *values,
                      struct scope **scopes, size_t *count);

/* tenant.c */
bool tenants_read(const struct scope *scope, const struct node *tenants,
                  struct experiment_case *into);

/* A tenant while its keys are read. */
struct draft {
    const struct scope *scope;
    struct tenant tenant;
    struct wanted_limits wanted;
    int64_t copies;
    const struct node *node, *children; /* `node` is the value being read */
    const struct key *key;
    unsigned decided;
    bool child_failed;
};

/* keys.c. `deciders` remembers which key decided what. */
bool key_read(struct draft *d, const struct node_item *item, const char **deciders);

/* pasted.c: a key such as `docker`. */
bool spelling_read(const struct scope *scope, const struct spelling *spelling,
                   const struct node *node, struct wanted_limits *wanted);

/* tune.c. Adds a parameter to `root` for each knob; and gives a case its values of them. */
bool tune_read(const struct scope *scope, const struct node **root);
void tune_case(const struct scope *scope, struct experiment_case *c);

/* cgroup_files.c: the key `cgroup`. */
bool cgroup_files_read(struct draft *d, const struct node *files, const char **deciders);

/* loads.c */
bool loads_settle(const struct scope *scope);

/* cases.c */
bool cases_read(const struct scope *scope, const struct node *root);

/* writeup.c */
bool writeup_read(const struct scope *scope, const struct node *root);
