/* Other tools' settings. Each format's reader lists services with their terms as written; the tool
 * then settles the terms of one service by its own rules. */
#pragma once

#include "cgbench/cpu_limits.h"
#include "cgbench/question.h"
#include "cgbench/units.h"
#include "cgbench/yaml_tree.h"

enum { MOST_MANIFEST_BYTES = 32 << 20 };

#define PASTED "" /* the origin of several lines of text in an experiment */

struct term {
    const char *name, *value; /* NULL: it is a list or a map */
    const char *origin;       /* NULL: the experiment itself */
    int line;
};

struct terms {
    struct term *items;
    size_t count;
};

/* A container, a Compose service or a unit. */
struct service {
    const struct spelling *spelling;
    const char *name, *origin;
    int line;
    struct terms terms;
    const char *replicas; /* as written, or NULL */
    size_t pod;           /* or NOT_FOUND */
    enum { PART_MAIN, PART_SIDECAR, PART_INIT } part;
    const char *absent; /* why it does not run, though it is listed; or NULL */
    size_t inside;      /* a quadlet's container: its unit; else NOT_FOUND */
    bool is_loose;      /* bare settings in an experiment, which may use cgbench's units too */
    struct strings notes;
};

struct pod {
    const char *name, *space, *replicas;
    struct terms terms;    /* of the pod as a whole */
    size_t first, count;   /* its services */
    const char *identity;  /* NAMESPACE/KIND/NAME */
    struct strings owners; /* the same, of those that made it */
};

/* What some files hold. */
struct inventory {
    struct pool *pool;
    struct error *err;
    const char *origin; /* of what is being read */
    bool is_file;
    struct service *services;
    struct pod *pods, *limit_ranges;
    size_t count, pod_count, limit_range_count;
    struct name_index known;  /* Compose services and units, which a later file can add to */
    const char *project;      /* the folder of the last Compose file that stands by itself */
    struct strings overrides; /* that `docker compose up` would read beside those */
    struct strings notes;
};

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

/* limits.c. On failure `*culprits` names the keys that may be at fault, between spaces. */
bool limits_settle(struct pool *pool, const struct wanted_limits *wanted, struct cpu_limits *limits,
                   const char **culprits, struct error *err);

bool weight_rule_check(const char *name, struct error *err);

struct spelling {
    const char *name;
    enum tool tool;
    bool (*read_text)(struct inventory *inventory, const char *text);
    bool (*read_node)(struct inventory *inventory, const struct node *node);
    bool (*settle)(struct inventory *inventory, const struct service *service,
                   struct wanted_limits *wanted);
};

extern const struct spelling docker_spelling, kubernetes_spelling, systemd_spelling,
    openvz_spelling;

/* inventory.c */
struct service *inventory_add(struct inventory *inventory, const struct spelling *spelling,
                              const char *name, int line);
void terms_add(const struct inventory *inventory, struct terms *terms, const char *name,
               const char *value, int line);
void terms_add_node(const struct inventory *inventory, struct terms *terms, const char *name,
                    const struct node_item *item);
/* Notes a command, as a line or a list, that sets limits by itself. It may be NULL. */
void service_note_command(struct pool *pool, struct strings *notes, const struct node *command);
/* These put the place before the error's message, and return false. */
bool inventory_blame(const struct inventory *inventory, int line);
bool term_blame(const struct term *term, struct error *err);
bool inventory_refuse_empty(const struct inventory *inventory, const char *text,
                            const char *example);
/* With its line ends as "\n"; or NULL. */
const char *inventory_read_file(const struct inventory *inventory, const char *path);
bool text_is_yaml(const char *text);
/* A list of the documents; or NULL. */
const struct node *inventory_parse_yaml(const struct inventory *inventory, const char *text);
bool inventory_read_yaml(struct inventory *inventory, const struct spelling *spelling,
                         const char *text);
/* `name` may be NULL where there is one candidate. `how` tells the user how to give it. */
const struct service *inventory_choose(const struct inventory *inventory, const char *name,
                                       const char *how);
#define ADD_NOTE(pool, notes, ...) strings_add(pool, notes, text_format(pool, __VA_ARGS__))
#define HELM_HINT "this looks like a Helm chart: render it first, with `helm template`"

/* shell.c: a script's simple commands. Nothing is expanded: a word keeps its $ and its backticks.
 */
struct shell_command {
    struct strings words;
    int line;
};
bool shell_split(const struct inventory *inventory, const char *text,
                 struct shell_command **commands, size_t *count);
/* The term's value with each ${NAME:-DEFAULT} as its default, and a note. Refuses any other. */
bool term_value(const struct inventory *inventory, const struct term *term, struct strings *notes,
                const char **value);

/* A list of CPUs or nodes, in its shortest form. A term without a value gives NULL. */
bool term_list(const struct inventory *inventory, const struct term *term, const char **list);

/* docker_line.c, compose.c, pods.c, unit_file.c */
bool docker_read_text(struct inventory *inventory, const char *text);
bool docker_read_node(struct inventory *inventory, const struct node *node);
bool kubernetes_read_text(struct inventory *inventory, const char *text);
bool kubernetes_read_node(struct inventory *inventory, const struct node *node);
bool systemd_read_text(struct inventory *inventory, const char *text);
bool systemd_read_node(struct inventory *inventory, const struct node *node);
bool is_unit_name(const char *name);
/* Marks the owners whose pods are listed too. */
void kubernetes_settle_owners(struct inventory *inventory);

/* unit_paths.c. The file that systemd would read in place of this one, which may be the same. */
const char *unit_path_in_force(struct pool *pool, const char *path);
struct pairs unit_list_drop_ins(struct pool *pool,
                                const char *path); /* names and paths, in order */

/* file_kind.c */
bool inventory_read_any(struct inventory *inventory, const char *text);

/* kubernetes.c. CPU is in millicores, and what is not set is NAN. */
struct resources {
    double cpu_request, cpu_limit, memory_request, memory_limit, overhead;
};
/* With the defaults that the API server fills in. */
bool kubernetes_resolve(struct inventory *inventory, const struct service *service,
                        struct resources *resources, struct strings *notes);
bool kubernetes_read_terms(const struct inventory *inventory, const struct terms *terms,
                           bool is_loose, struct resources *resources);
const char *kubernetes_spell(struct pool *pool, double request, double limit);

/* qos.c */
enum qos { GUARANTEED, BURSTABLE, BEST_EFFORT, CLASSES };
extern const char *const qos_names[CLASSES];
extern const char *const qos_tiers[CLASSES]; /* the group that the pods of a class stand in */
/* A formula: the weight of all the node's CPUs. */
#define KUBEPODS_SHARES "min(1024 * arena, 262144)"

/* Other CPU resources for one container of a pod. */
struct resizing {
    const struct service *service;
    double cpu_request, cpu_limit;
};
/* What the kubelet gives a pod's own group. `change` may be NULL. */
bool kubernetes_sum_pod(struct inventory *inventory, const struct pod *pod,
                        const struct resizing *change, struct resources *sum, enum qos *qos);

/* systemd.c: the slice that a unit is in, or NULL at the top. */
const char *systemd_slice(struct pool *pool, const struct service *unit);

/* load.c. `spelling` NULL: whichever the file is in. */
bool inventory_load(struct inventory *inventory, const struct spelling *spelling, const char *path);
/* Once all files are loaded. */
void inventory_finish(struct inventory *inventory);
bool service_settle(struct inventory *inventory, const struct service *service,
                    struct wanted_limits *wanted);
/* Notes what a service that is taken by itself leaves behind. */
void service_note_context(const struct inventory *inventory, const struct service *service,
                          struct wanted_limits *wanted);
