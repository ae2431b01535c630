#pragma once

#include "cgbench/jobs/observe.h"

#include "diagnosis.h"

#include "cgbench/summary.h"

/* recorder.c */
struct observer {
    struct pool *pool;
    const struct topology *topology;
    const char *command, *out, *user;
    struct strings targets; /* none: the whole host */
    struct what_if_request request;
    int64_t duration_ns, step_us; /* the second may be 0 */
    bool traces;
    void (*on_begin)(const struct observer *observer);

    struct observation observation;
    struct folder folder;
    struct recording recording;
    bool is_saved; /* `recording` has what was recorded, even after a failure */
    int stop_signal;
};

/* Takes an observer with its members set as far as `on_begin`. The folder stays locked until the
 * caller closes it. */
bool observer_record(struct observer *observer, struct error *err);

/* stretches.c */
#define SHORTEST_S 0.95 /* that can be judged */
void stretches_find(struct pool *pool, struct diagnosis *diagnosis);
void stretches_estimate_demand(struct pool *pool, struct diagnosis *diagnosis);
bool throttling_saturates(const struct throttling *throttling);

#define IDLE_CPUS 0.001

/* neighbors.c, causes.c */
void neighbors_find(struct pool *pool, struct diagnosis *diagnosis);
void causes_find(struct pool *pool, struct diagnosis *diagnosis);
bool diagnosis_waits_long(const struct diagnosis *diagnosis);

/* remedy.c */
void remedy_raise(struct diagnosis *victim);
/* Makes one plan of the remedies of a node's groups. Returns the CPUs that it lacks if it is simply
 * full, or NAN. */
double remedies_plan(struct pool *pool, struct surveyed_group *groups, size_t count);

/* owner.c */
enum manager { MANAGER_NONE, MANAGER_DOCKER, MANAGER_SYSTEMD, MANAGER_KUBELET };
enum manager owner_of(struct pool *pool, const struct diagnosis *diagnosis, const char *group);
bool owner_takes_idle(struct pool *pool, const struct diagnosis *diagnosis, const char *group);
bool owner_counts_shares(struct pool *pool, const struct diagnosis *diagnosis, const char *group);
/* The number that its owner takes for a weight, which sentence and command both show. */
double owner_weight(struct pool *pool, const struct diagnosis *diagnosis, const char *group,
                    double weight);
double owner_weight_of_a_cpu(const struct diagnosis *diagnosis);
/* The CPUs to request for a weight; no node takes more than it has. */
double owner_request(const struct diagnosis *diagnosis, double weight);
bool group_is_in_kubernetes(const char *group);
bool group_is_a_tier(const char *group); /* kubepods, or that of a QoS class */

/* quotas.c */
bool second_is_throttled(const struct second *second);
double second_throttled_s(
    const struct second *second); /* summed over CPUs, under the quota that held it longest */
void quotas_judge(struct pool *pool, struct diagnosis *diagnosis);

/* what_if.c */
bool what_ifs_make(struct pool *pool, const struct what_if_request *request, bool advises,
                   struct diagnosis *diagnosis, struct error *err);

/* waiting.c */
double waiting_count(const struct diagnosis *diagnosis); /* of its waits; 0 before 1.3.0 */
void waiting_divide(struct pool *pool, struct diagnosis *diagnosis);
void blames_sort(struct wait_share *blames, size_t count); /* the largest first */

/* sentences.c, words.c */
void diagnosis_tell(struct diagnosis *diagnosis); /* anew */
struct words diagnosis_words(struct pool *pool, const struct diagnosis *diagnosis);

/* changes.c: shell lines that would change a live group. cgbench runs none of them. */
struct change_lines {
    const char *apply, *undo; /* NULL: there is nothing to change */
};

/* Tells each group of a node what the others' advice adds to the parents that they share. */
void changes_share_caps(struct pool *pool, struct surveyed_group *groups, size_t count);

/* What follows from a diagnosis: its limit or weight, or where it is saturated, no limit. */
struct change_lines change_lines_for(struct pool *pool, const struct diagnosis *diagnosis);

/* script.c: the lines that apply the advice, and as comments those that undo it; or NULL. */
const char *script_for(struct pool *pool, const struct survey *survey);

/* report_*.c */
void report_survey(struct pool *pool, const struct survey *survey, bool full,
                   struct report *report);
double advised_weight(const struct diagnosis *diagnosis); /* as on cgroup v2; or NAN */
double advised_cpus(const struct diagnosis *diagnosis);
double percent_of(double share); /* as every export has it */
void report_diagnosis(struct pool *pool, const struct diagnosis *diagnosis, bool full,
                      struct report *report);
json_t *diagnosis_to_json(struct pool *pool, const struct diagnosis *diagnosis);
struct table *groups_table(struct pool *pool, const struct surveyed_group *groups, size_t count);
void blames_add(struct report *report, const struct wait_share *blames, size_t count, bool full);
