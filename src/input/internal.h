#pragma once

#include "cgbench/input.h"
#include "cgbench/units.h"

/* node.c: a YAML document as a tree. Aliases share nodes. */

enum node_kind { NODE_NULL, NODE_TEXT, NODE_LIST, NODE_MAP };

struct node_item {
    const char *key; /* NULL in a list */
    int line;
    const struct node *value;
};

struct node {
    enum node_kind kind;
    int line;
    const char *text;
    struct node_item *items;
    size_t count;
    bool replaces;      /* by Compose's !reset or !override: what earlier files had here goes */
    size_t size, depth; /* with aliases expanded */
};

const struct node *node_get(const struct node *map, const char *key); /* NULL for a null, too */
/* Maps that stand for one value: {calc: ...} or {if: ..., then: ..., else: ...}; and {burst}, which
 * without quotes is a map with one empty key. */
bool node_is_formula(const struct node *node);
bool node_is_placeholder(const struct node *node);
/* `over` laid on `base`, map by map; a null removes a key. */
const struct node *node_merge(struct pool *pool, const struct node *base, const struct node *over);
/* Where a list may stand, anything else counts as a list of that one. */
size_t node_list_count(const struct node *node);
const struct node *node_list_item(const struct node *node, size_t index);

/* For writing. A NULL text or value is left out, and `key` is NULL in a list. */
struct node *node_new(struct pool *pool, enum node_kind kind);
const struct node *node_text(struct pool *pool, const char *text);
const struct node *node_texts(struct pool *pool, const struct strings *texts);
void node_put(struct pool *pool, struct node *parent, const char *key, const struct node *value);
void node_put_text(struct pool *pool, struct node *parent, const char *key, const char *text);
struct node *node_add(struct pool *pool, struct node *parent, const char *key, enum node_kind kind);

/* yaml.c */

/* On failure `*line` is where. */
bool yaml_load(struct pool *pool, const char *text, const struct node **root, int *line,
               struct error *err);
/* Another tool's file, as a list of its documents. A repeated key that is not about CPU is let be.
 */
bool yaml_load_foreign(struct pool *pool, const char *text, const struct node **documents,
                       int *line, struct error *err);
const char *yaml_dump(struct pool *pool, const struct node *root, struct error *err); /* or NULL */

/* text.c: a file of at most `limit` bytes, or "-", as UTF-8; or NULL. */
char *input_read_text(struct pool *pool, const char *path, size_t limit, struct error *err);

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

/* A tenant's limits as the file gives them, in any tool's spelling. */
struct wanted_limits {
    double quota_cpus, burst_fraction;
    int64_t quota_ns, period_ns, burst_ns;
    enum { ROUNDS_TO_NEAREST, ROUNDS_DOWN, ROUNDS_DOWN_TO_1MS } rounding; /* of `quota_cpus` */
    int64_t shares, weight;
    const char *weight_rule;
    bool idle;
    const char *cpuset, *mems;
    double request_cpus;   /* of a Kubernetes container */
    bool may_be_exclusive; /* it asks for whole CPUs, and as many as its limit */
    bool is_of_a_runtime;  /* which has a rule of its own for a weight */
    const char
        *spelled; /* by a tool: the same in its words, and no more; NULL if there is nothing */
    const char *v1_note;
    struct strings notes;
};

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

/* limits.c. On failure `*culprits` names the keys that may be at fault, between spaces. */
bool limits_settle(struct pool *pool, const struct wanted_limits *wanted, struct cpu_limits *limits,
                   const char **culprits, struct error *err);

bool weight_rule_check(const char *name, struct error *err);

/* spellings.c */
extern const struct spelling docker_spelling, kubernetes_spelling, systemd_spelling,
    openvz_spelling;
bool spelling_read(const struct scope *scope, const struct spelling *spelling,
                   const struct node *node, struct wanted_limits *wanted);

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

/* server.c: the tenant that brings a sweep's load, or NULL without one. Takes its CPUs out of
 * `arena`. */
bool server_write_load(struct pool *pool, const struct sweep *sweep, struct arena *arena,
                       const struct node **load, struct strings *notes, struct error *err);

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
