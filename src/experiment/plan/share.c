/* The expected share: each parent's capacity goes to its children by weight, each capped by its
 * quota, its CPUs and its demand, and what one cannot take goes to the others. */
#include "cgbench/plan.h"

#include <math.h>
#include <string.h>

/* The model runs twice, with every unknown demand at nothing and at its most. A group whose share
 * is the same both times does not depend on them. */
enum { RUNS = 2 };

struct entry {
    size_t *children, child_count;
    struct cpulist cpus; /* those that its leaves can use */
    size_t team;         /* the first sibling with the same CPUs */
    bool shares_cpus, has_teams, unclear;
    double weight[RUNS], tasks[RUNS], cap[RUNS], got[RUNS];
};

/* Raises a common level of CPUs per weight until `capacity` is gone or all have their caps. */
static double fill(struct entry *entries, const size_t *members, size_t count, double capacity,
                   int run)
{
    double level = 0, total = 0;

    for (size_t pass = 0; pass <= count; pass++) {
        double left = capacity, weights = 0;
        for (size_t i = 0; i < count; i++) {
            const struct entry *e = &entries[members[i]];
            left -= e->cap[run] <= level * e->weight[run] ? e->cap[run] : 0;
            weights += e->cap[run] <= level * e->weight[run] ? 0 : e->weight[run];
        }
        if (weights == 0 || left / weights <= level)
            break;
        level = left / weights;
    }
    for (size_t i = 0; i < count; i++) {
        struct entry *e = &entries[members[i]];
        e->got[run] = fmin(e->cap[run], level * e->weight[run]);
        total += e->got[run];
    }
    return total;
}

/* Children with the same CPUs form a team. The model covers teams that do not overlap. */
static void form_teams(struct pool *pool, struct entry *entries, struct entry *parent)
{
    size_t *leaders = NULL, count = 0;

    for (size_t i = 0; i < parent->child_count; i++) {
        struct entry *e = &entries[parent->children[i]];
        e->team = parent->children[i];
        for (size_t j = 0; j < count; j++) {
            struct entry *leader = &entries[leaders[j]];
            if (memcmp(&e->cpus, &leader->cpus, sizeof(e->cpus)) == 0) {
                e->team = leaders[j];
                e->shares_cpus = leader->shares_cpus = true;
            } else if (cpulist_overlaps(&e->cpus, &leader->cpus)) {
                e->unclear = leader->unclear = true;
            }
        }
        if (e->team == parent->children[i])
            *PUSH(pool, leaders, count) = e->team;
        cpulist_join(&parent->cpus, &e->cpus);
    }
    parent->has_teams = count > 1;
}

/* Caps each child at what it would get of its team's CPUs, and the parent at the sum. */
static void settle_teams(struct pool *pool, struct entry *entries, struct entry *parent)
{
    size_t *members = NEW(pool, size_t, parent->child_count);

    for (size_t i = 0; i < parent->child_count; i++) {
        size_t leader = parent->children[i], count = 0;
        bool unclear = false;
        for (size_t j = i; entries[leader].team == leader && j < parent->child_count; j++) {
            const struct entry *e = &entries[parent->children[j]];
            if (e->team == leader) {
                members[count++] = parent->children[j];
                unclear = unclear || e->unclear || (e->shares_cpus && e->has_teams);
            }
        }
        for (int run = 0; count > 0 && run < RUNS; run++)
            parent->cap[run] +=
                fill(entries, members, count, cpulist_count(&entries[leader].cpus), run);
        for (size_t j = 0; j < count; j++) {
            entries[members[j]].unclear = unclear;
            memcpy(entries[members[j]].cap, entries[members[j]].got, sizeof(entries->cap));
        }
    }
}

static double weight_factor(enum weight_mode mode, double tasks, double cpus)
{
    if (mode == WEIGHT_MODE_CONCUR || mode == WEIGHT_MODE_UP)
        return fmin(fmax(tasks, 1), cpus);
    if (mode == WEIGHT_MODE_TASKS)
        return fmax(tasks, 1);
    return mode == WEIGHT_MODE_MAX ? cpus : 1;
}

/* Under `up`, what a group with few threads gets depends on where they happen to run. */
static void doubt_placement(struct entry *entries, const struct entry *parent)
{
    bool has_few = false;

    FOR_EACH (child, parent->children, parent->child_count)
        has_few = has_few || (entries[*child].tasks[0] > 0 &&
                              entries[*child].tasks[0] < cpulist_count(&entries[*child].cpus));
    FOR_EACH (child, parent->children, parent->child_count)
        entries[*child].unclear = entries[*child].unclear || (has_few && parent->child_count > 1);
}

static void find_cap(struct pool *pool, struct entry *entries, struct entry *e,
                     const struct share_node *node, enum weight_mode mode)
{
    enum { MANY_TASKS = 100000 };

    if (e->child_count > 0) {
        form_teams(pool, entries, e);
        if (mode == WEIGHT_MODE_UP)
            doubt_placement(entries, e);
        settle_teams(pool, entries, e);
        FOR_EACH (child, e->children, e->child_count) {
            e->unclear = e->unclear || entries[*child].unclear;
            for (int run = 0; run < RUNS; run++)
                e->tasks[run] += entries[*child].tasks[run];
        }
    } else {
        e->cpus = cpulist_of(node->cpus);
        e->cap[0] = e->tasks[0] = isnan(node->demand) ? 0 : node->demand;
        e->cap[1] = e->tasks[1] = isnan(node->demand) ? MANY_TASKS : node->demand;
    }
    for (int run = 0; run < RUNS; run++) {
        e->weight[run] = node->weight * weight_factor(mode, e->tasks[run], cpulist_count(&e->cpus));
        e->cap[run] = fmin(fmin(e->cap[run], node->quota), cpulist_count(&e->cpus));
    }
}

void share_expect(struct share_node *nodes, size_t count, double ceiling, enum weight_mode mode)
{
    SCRATCH_POOL(pool);
    struct entry *entries = NEW(&pool, struct entry, count + 1), *top = &entries[count];

    for (size_t i = 0; i < count; i++) {
        struct entry *parent = nodes[i].parent == NOT_FOUND ? top : &entries[nodes[i].parent];
        *PUSH(&pool, parent->children, parent->child_count) = i;
    }
    for (size_t i = count; i-- > 0;)
        find_cap(&pool, entries, &entries[i], &nodes[i], mode);
    find_cap(&pool, entries, top, &(struct share_node){.quota = ceiling}, mode);

    for (int run = 0; run < RUNS; run++) {
        fill(entries, top->children, top->child_count, top->cap[run], run);
        for (size_t i = 0; i < count; i++)
            fill(entries, entries[i].children, entries[i].child_count, entries[i].got[run], run);
    }
    for (size_t i = 0; i < count; i++) {
        struct entry *e = &entries[i];
        e->unclear =
            e->unclear || (nodes[i].parent != NOT_FOUND && entries[nodes[i].parent].unclear);
        nodes[i].expected = e->unclear || fabs(e->got[0] - e->got[1]) > 1e-9 ? NAN : e->got[0];
    }
}
