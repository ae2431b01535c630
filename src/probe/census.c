#include "cgbench/census.h"
#include "cgbench/file.h"
#include "cgbench/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct walk {
    struct pool *pool;
    const struct cgroup_layout *layout;
    const struct top_snapshot *before;
    struct top_snapshot *snapshot;
};

static void add_rates(const struct walk *w, struct top_group *group)
{
    size_t at = w->before ? name_index_find(&w->before->index, group->path) : NOT_FOUND;
    const double *now = group->counters.values,
                 *then = at == NOT_FOUND ? NULL : w->before->groups[at].counters.values;

    group->cpus_used = group->throttled_share = NAN;
    /* A counter that went back belongs to a new group under an old name. */
    if (!then || now[COUNTER_USAGE_S] < then[COUNTER_USAGE_S])
        return;
    group->cpus_used = (now[COUNTER_USAGE_S] - then[COUNTER_USAGE_S]) * SECOND /
                       (double)(group->time_ns - w->before->groups[at].time_ns);
    if (isfinite(group->limit))
        group->throttled_share =
            fmax(0, (now[COUNTER_THROTTLED_PERIODS] - then[COUNTER_THROTTLED_PERIODS]) /
                        fmax(1, now[COUNTER_PERIODS] - then[COUNTER_PERIODS]));
}

static void visit(const struct walk *w, const char *path)
{
    SCRATCH_POOL(pool);
    const struct cgroup_place *cpu = &w->layout->places[CONTROLLER_CPU],
                              *usage = &w->layout->places[CONTROLLER_CPUACCT];
    const char *dir = text_format(&pool, "%s%s", usage->mount, path),
               *cpu_dir = cpu->version ? text_format(&pool, "%s%s", cpu->mount, path) : NULL;
    struct top_group group = {.path = text_copy(w->pool, *path ? path : "/"),
                              .time_ns = clock_now_ns()};
    struct meter meter;

    meter_open(&pool, &group_probe, (struct probe_target){.dirs = {usage->version, cpu_dir, dir}},
               &meter);
    meter_read(&meter, 1 << COUNTER_USAGE_S | 1 << COUNTER_PERIODS | 1 << COUNTER_THROTTLED_PERIODS,
               &group.counters);
    meter_close(&meter);
    group.limit = cpu_dir ? cgroup_dialect(cpu->version)->read_quota(&pool, cpu_dir) : INFINITY;
    add_rates(w, &group);
    /* With neither, it went while we looked. */
    if (!isnan(group.counters.values[COUNTER_USAGE_S]) || isnan(group.limit))
        *PUSH(w->pool, w->snapshot->groups, w->snapshot->count) = group;

    struct strings children = cgroup_children(&pool, dir);
    for (size_t i = 0; i < children.count; i++)
        visit(w, text_format(&pool, "%s/%s", path, children.items[i]));
}

static int compare_use(const void *a, const void *b)
{
    const struct top_group *x = a, *y = b;
    double p = fmax(x->cpus_used, -1), q = fmax(y->cpus_used, -1);
    return p != q ? (p < q ? 1 : -1) : strcmp(x->path, y->path);
}

static void read_cpus(struct pool *pool, const struct top_snapshot *before,
                      struct top_snapshot *snapshot)
{
    struct meter meter;

    snapshot->online =
        before ? before->online : cpulist_of(file_text(pool, "/sys/devices/system/cpu/online"));
    meter_open(pool, &cpus_probe, (struct probe_target){.cpus = &snapshot->online}, &meter);
    snapshot->times = NEW(pool, struct counters, meter.count);
    snapshot->shares = NEW(pool, struct counters, meter.count);
    meter_read(&meter, 0, snapshot->times);
    meter_close(&meter);
    for (size_t i = 0; before && i < meter.count; i++) {
        snapshot->shares[i] = counters_between(&before->times[i], &snapshot->times[i]);
        double whole = fmax(counters_cpu_time(&snapshot->shares[i]), 0.01);
        FOR_EACH (value, snapshot->shares[i].values, COUNTER_COUNT)
            *value /= whole;
    }
}

bool top_take(struct pool *pool, const struct cgroup_layout *layout, const char *below,
              const struct top_snapshot *before, struct top_snapshot *snapshot, struct error *err)
{
    *snapshot = (struct top_snapshot){0};
    if (!cgroup_check_counting(layout, err))
        return false;
    read_cpus(pool, before, snapshot);
    visit(&(struct walk){pool, layout, before, snapshot}, below);
    if (snapshot->count)
        qsort(snapshot->groups, snapshot->count, sizeof(*snapshot->groups), compare_use);
    for (size_t i = 0; i < snapshot->count; i++)
        name_index_add(pool, &snapshot->index, snapshot->groups[i].path, i);
    return true;
}
