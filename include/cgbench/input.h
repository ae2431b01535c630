/* Flags and YAML to an experiment. Nothing here looks at the host. */
#pragma once

#include "cgbench/experiment.h"

bool experiment_read_file(struct pool *pool, const char *path, const char **text,
                          struct error *err);
bool experiment_parse(struct pool *pool, const struct experiment_source *source,
                      const struct arena *arena, struct experiment *experiment, struct error *err);
/* Reads one top-level setting, such as runs. */
bool experiment_set(struct pool *pool, struct experiment *experiment, const char *key,
                    const char *text, struct error *err);

struct sweep_neighbor {
    const char *line;
    bool is_command;
};

/* A sweep's flags, as typed. NULL or empty is the default. */
struct sweep {
    const char *modes, *cpus, *placement, *periods, *bursts, *prepare, *accept_exit, *name;
    const char *load, *load_command, *load_cpus, *ready, *tool, *distances, *conclude;
    struct strings workloads, command, neighbor_names, env, extracts, deployed, tries;
    struct sweep_neighbor *neighbors;
    size_t neighbor_count;
    struct pairs knobs, files; /* --tune and --cgroup */
    struct pairs lists;        /* -L */
    struct pairs settings;     /* top-level keys, such as runs */
    bool is_brief;             /* built-ins do their brief work */

    int64_t work_cpus;      /* what a built-in's work is sized for; 0: by the budgets */
    const char *target;     /* makes it a search: only beside the neighbor, on a grid of budgets */
    const char *resolution; /* the step of that grid */
};

/* Writes the experiment file that runs the sweep. */
bool sweep_write(struct pool *pool, const struct sweep *sweep, const struct arena *arena,
                 struct experiment_source *source, struct strings *notes, struct error *err);

/* The same for a sweep with --try. */
bool try_write(struct pool *pool, const struct sweep *sweep, const struct arena *arena,
               struct experiment_source *source, struct strings *notes, struct error *err);

/* The same for a race. Each of `commands` is a name and a shell line, and the first is the base. */
bool race_write(struct pool *pool, const struct sweep *flags, const struct pairs *commands,
                const struct arena *arena, struct experiment_source *source, struct strings *notes,
                struct error *err);
