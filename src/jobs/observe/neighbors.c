/* The groups that shared a live group's CPUs, with the likeliest culprit first. */
#include "internal.h"

#define COUNTS 0.2 /* of the others' use, or of the waiting behind them */

/* The use of the busiest neighbor. But one that is a small part of the load is not what fills the
 * CPUs: then the use of the next ones, or of the many that are too small to be named. */
static double usual_neighbor_cpus(const struct diagnosis *d)
{
    double sum = 0;

    FOR_EACH (n, d->neighbors, d->neighbor_count) {
        sum += n->cpu_s / d->seconds;
        if (sum >= COUNTS * d->others_cpus || n - d->neighbors == MOST_OTHERS - 1)
            return n->cpu_s / d->seconds;
    }
    return d->others_cpus; /* most of them cannot be seen */
}

static void sum_use(struct pool *pool, struct diagnosis *d)
{
    struct name_index by_path = {0};

    FOR_EACH (s, d->observation->seconds, d->observation->count) {
        FOR_EACH (other, s->others, s->other_count) {
            if (!d->neighbors || name_index_find(&by_path, other->group) == NOT_FOUND) {
                name_index_add(pool, &by_path, other->group, d->neighbor_count);
                PUSH(pool, d->neighbors, d->neighbor_count)->group = other->group;
            }
            struct other_group *sum = &d->neighbors[name_index_find(&by_path, other->group)];
            double cpu_s = sum->cpu_s + amount_or_zero(other->cpu_s);

            *sum = *other;
            sum->cpu_s = cpu_s;
        }
    }
    other_groups_sort(d->neighbors, d->neighbor_count);
    d->neighbor_cpus = usual_neighbor_cpus(d);
}

/* The events say who had its CPUs while it waited. That replaces the guess from who was busiest. */
static void rest_on_events(struct pool *pool, struct diagnosis *d)
{
    struct other_group *culprits = NULL;
    size_t count = 0;
    double wait_s = 0, all_s = 0, used_s = 0, worst_cpus = d->neighbor_cpus,
           wakeups = waiting_count(d);

    waiting_divide(pool, d);
    FOR_EACH (s, d->observation->seconds, d->observation->count)
        used_s += s->used_s;
    FOR_EACH (blame, d->blames, d->blame_count) {
        all_s += blame->wait_s;
        if (!blame->group)
            continue;
        const struct other_group *seen =
            d->neighbors ? name_lookup(blame->group, d->neighbors, d->neighbor_count, sizeof(*seen))
                         : NULL;
        struct other_group *culprit = PUSH(pool, culprits, count);

        *culprit = seen ? *seen : (struct other_group){.group = blame->group, .name = blame->name};
        if (count == 1 && seen)
            worst_cpus = seen->cpu_s / d->seconds;
        culprit->cpu_s = blame->wait_s;
        wait_s += blame->wait_s;
    }
    if (culprits && culprits->cpu_s >= COUNTS * wait_s)
        d->neighbor_cpus = worst_cpus;
    d->waited = wait_s / used_s;
    d->wait_per_wakeup_ms = wakeups > 0 ? 1000 * all_s / wakeups : d->wait_per_wakeup_ms;
    d->delay_ms = wakeups > 0 ? 1000 * wait_s / wakeups : d->delay_ms;
    d->neighbors = culprits;
    d->neighbor_count = count;
}

void neighbors_find(struct pool *pool, struct diagnosis *d)
{
    sum_use(pool, d);
    if (d->recording->is_traced)
        rest_on_events(pool, d);
}
