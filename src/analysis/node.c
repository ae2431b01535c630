/* Many observed groups: the state of each, and which is worst. docs/nodes.md states these rules. */
#include "internal.h"

#include "cgbench/file.h"

const char *const group_state_names[GROUP_STATES] = {"throttled", "starved", "noisy", "unknown",
                                                     "oversized", "fine",    "idle"};

#define LITTLE_USE 0.1 /* of its request */

/* A weight of 100 stands for a request of one CPU, and is what a group has that asked for nothing.
 */
static bool is_oversized(const struct diagnosis *d)
{
    double weight = d->observation->weight;

    return weight > WEIGHT_DEFAULT && d->cpus_used < LITTLE_USE * weight / WEIGHT_DEFAULT;
}

static enum group_state own_state(const struct diagnosis *d)
{
    if (d->cause == LIVE_THROTTLED || d->cause == LIVE_PARENT)
        return STATE_THROTTLED;
    if (d->cause == LIVE_NEIGHBOR || d->cause == LIVE_STEAL)
        return STATE_STARVED;
    if (d->cause == LIVE_UNKNOWN && d->findings.items->kind != FINDING_LIVE_FULL)
        return STATE_UNKNOWN;
    if (is_oversized(d))
        return STATE_OVERSIZED;
    return d->findings.items->kind == FINDING_LIVE_IDLE ? STATE_IDLE : STATE_FINE;
}

static void mark_culprits(const struct diagnosis *victim, struct node_group *groups, size_t count)
{
    FOR_EACH (g, groups, count) {
        const char *path = g->live->observation->group;

        FOR_EACH (culprit, victim->culprits.items, victim->culprits.count) {
            if (path_below(*culprit, path) && !path_below(victim->observation->group, path)) {
                g->state = MIN(g->state, STATE_NOISY);
                g->victims++;
                break;
            }
        }
    }
}

static double severity(const struct node_group *g)
{
    if (g->state == STATE_THROTTLED)
        return g->live->quota_hit;
    if (g->state == STATE_STARVED)
        return fmax(g->live->waited, 0);
    return fmax(g->state == STATE_OVERSIZED ? g->live->observation->weight : g->live->cpus_used, 0);
}

static int compare_groups(const void *a, const void *b)
{
    const struct node_group *x = a, *y = b;

    if (x->state != y->state)
        return x->state > y->state ? 1 : -1;
    if (severity(x) != severity(y))
        return severity(x) < severity(y) ? 1 : -1;
    return strcmp(x->live->observation->group, y->live->observation->group);
}

static bool add_record(struct pool *pool, const struct record *record,
                       struct what_if_request request, struct node *node, struct error *err)
{
    const struct observation *watched = &record->observation;
    struct node_group *first = node->groups + node->count;
    size_t count = 1;

    if (watched->has_members) {
        watched = record->members;
        count = record->member_count;
    }
    FOR_EACH (o, watched, count) {
        struct node_group *g = &node->groups[node->count++];

        g->live = NEW(pool, struct diagnosis, 1);
        if (!diagnosis_make(pool, record, o, request, g->live, err))
            return false;
        g->state = own_state(g->live);
    }
    FOR_EACH (g, first, count)
        if (g->live->cause == LIVE_NEIGHBOR)
            mark_culprits(g->live, first, count);
    return true;
}

static void warn_once(struct node *node, const struct diagnosis *d, bool of_all_kinds)
{
    FOR_EACH (w, d->warnings.items, d->warnings.count) {
        bool is_new = of_all_kinds || w->kind == WARNING_LIVE_GAPS || w->kind == WARNING_TORN ||
                      w->kind == WARNING_NO_TRACE || w->kind == WARNING_LOST_EVENTS ||
                      w->kind == WARNING_LIVE_TICKLESS;

        FOR_EACH (told, node->warnings.items, node->warnings.count)
            is_new = is_new && told->kind != w->kind;
        if (is_new)
            findings_add(&node->warnings, *w);
    }
}

static void tell(struct node *node)
{
    const struct node_group *worst =
        node->count && node->groups->state <= STATE_STARVED ? node->groups : NULL;

    FINDINGS_ADD(&node->findings, FINDING_NODE, .node = node);
    if (worst)
        FOR_EACH (f, worst->live->findings.items, MIN(worst->live->findings.count, 2))
            findings_add(&node->findings, *f);
    FOR_EACH (g, node->groups, node->count)
        warn_once(node, g->live, false);
    FOR_EACH (record, node->records, node->record_count)
        if (record->unwatched.count)
            FINDINGS_ADD(&node->warnings, WARNING_UNWATCHED, .record = record, .node = node);
    if (node->tally[STATE_OVERSIZED])
        FINDINGS_ADD(&node->warnings, WARNING_OVERSIZED, .node = node);
    if (worst)
        warn_once(node, worst->live, true);
}

bool node_make(struct pool *pool, const struct record *records, size_t count,
               struct what_if_request request, struct node *node, struct error *err)
{
    size_t most = 0;

    FOR_EACH (record, records, count)
        most += record->member_count + 1;
    *node = (struct node){.records = records,
                          .record_count = count,
                          .groups = NEW(pool, struct node_group, most),
                          .findings.pool = pool,
                          .warnings.pool = pool};
    FOR_EACH (record, records, count)
        if (!add_record(pool, record, request, node, err))
            return false;
    if (count == 1 && records->observation.has_members && records->observation.count) {
        node->whole = NEW(pool, struct diagnosis, 1);
        if (!diagnosis_make(pool, records, &records->observation, request, node->whole, err))
            return false;
    }
    qsort(node->groups, node->count, sizeof(*node->groups), compare_groups);
    FOR_EACH (g, node->groups, node->count) {
        node->tally[g->state]++;
        node->seconds = fmax(node->seconds, g->live->seconds);
        FOR_EACH (blame, g->live->blames, g->live->blame_count)
            *PUSH(pool, node->blames, node->blame_count) = *blame;
    }
    blames_sort(node->blames, node->blame_count);
    tell(node);
    return true;
}

bool node_is_one_group(const struct node *node)
{
    return node->record_count == 1 && !node->records->observation.has_members;
}
