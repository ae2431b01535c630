/* Divides a group's waiting, as the scheduler's events saw it, among those that caused it. */
#include "internal.h"

#include "cgbench/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_blame(const void *a, const void *b)
{
    const struct wait_share *x = a, *y = b;

    return x->wait_s != y->wait_s ? (x->wait_s < y->wait_s ? 1 : -1) : strcmp(x->name, y->name);
}

void blames_sort(struct wait_share *blames, size_t count)
{
    if (count)
        qsort(blames, count, sizeof(*blames), compare_blame);
}

double waiting_count(const struct diagnosis *d)
{
    double count = 0;

    FOR_EACH (w, d->recording->waits.items, d->recording->waits.count)
        count += path_below(w->victim, d->observation->group) ? (double)w->count : 0;
    return count;
}

static double part_of(double part, double whole)
{
    return whole > 0 ? fmin(fmax(part / whole, 0), 1) : 0;
}

/* No event marks a throttling, but its time is counted. A CPU that idles beside a waiting thread
 * shows it; the rest of that time was under others, who were not to blame for it. */
void waiting_divide(struct pool *pool, struct diagnosis *d)
{
    const struct waits *waits = &d->recording->waits;
    const char *group = d->observation->group;
    struct wait_share self = {.name = "self"}, quota = {.name = "quota", .is_quota = true},
                      other = {.name = "other"};
    double throttled_s = 0, idle_s = 0, taken_s = 0;
    struct name_index by_path = {0};

    FOR_EACH (s, d->observation->seconds, d->observation->count)
        throttled_s += second_throttled_s(s);

    FOR_EACH (w, waits->items, waits->count)
        if (path_below(w->victim, group) && !path_below(w->culprit, group))
            *(text_equal(w->culprit, WAIT_IDLE) ? &idle_s : &taken_s) += w->stalled_s;
    FOR_EACH (w, waits->items, waits->count) {
        struct wait_share *blame = &other;

        if (!path_below(w->victim, group))
            continue;
        if (path_below(w->culprit, group)) {
            self.wait_s += w->wait_s;
            continue;
        }
        if (*w->culprit == '/') {
            if (!d->blames || name_index_find(&by_path, w->culprit) == NOT_FOUND) {
                name_index_add(pool, &by_path, w->culprit, d->blame_count);
                *PUSH(pool, d->blames, d->blame_count) =
                    (struct wait_share){.name = w->name ?: w->culprit, .group = w->culprit};
            }
            blame = &d->blames[name_index_find(&by_path, w->culprit)];
        }
        double held = text_equal(w->culprit, WAIT_IDLE) ? part_of(throttled_s, idle_s)
                                                        : part_of(throttled_s - idle_s, taken_s);
        quota.wait_s += held * w->wait_s;
        blame->wait_s += (1 - held) * w->wait_s;
    }
    *PUSH(pool, d->blames, d->blame_count) = self;
    *PUSH(pool, d->blames, d->blame_count) = quota;
    *PUSH(pool, d->blames, d->blame_count) = other;
    FOR_EACH (blame, d->blames, d->blame_count)
        blame->victim = d->observation->name ?: group;
    blames_sort(d->blames, d->blame_count);
}
