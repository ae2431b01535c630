/* What all watched groups have in common: the CPUs' times, and the use of every other group. */
#include "watched.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { CENSUS_LOOKS = 10, MOST_MASKS = 8, MOST_BUSY = 200 };

struct cpulist cpus_of_threads(const struct strings *ids)
{
    struct cpulist all = {0}, one;

    for (size_t i = 0; i < ids->count; i += 1 + ids->count / MOST_MASKS)
        if (number_or_nan(ids->items[i]) > 0 &&
            cpulist_get_affinity((int)number_or_nan(ids->items[i]), &one))
            cpulist_join(&all, &one);
    return all;
}

/* A group's time is that of its own processes. */
static void list_busy(struct pool *pool, const struct cgroup_layout *layout,
                      const struct top_snapshot *census, struct surroundings *s)
{
    struct other_group *all = NEW(pool, struct other_group, census->count);
    struct group_names names = group_names_read(pool);

    for (size_t i = 0; i < census->count; i++) {
        const char *path = census->groups[i].path, *parent = path_parent(pool, path);
        size_t before = name_index_find(&s->census.index, path),
               up = name_index_find(&census->index, *parent ? parent : "/");
        double then = before == NOT_FOUND
                          ? 0
                          : s->census.groups[before].counters.values[COUNTER_USAGE_S],
               used = fmax(census->groups[i].counters.values[COUNTER_USAGE_S] - then, 0);

        all[i] = (struct other_group){.group = path, .cpu_s = all[i].cpu_s + used};
        if (up != NOT_FOUND && up != i)
            all[up].cpu_s -= used;
    }
    other_groups_sort(all, census->count);
    FOR_EACH (other, all, MIN(census->count, MOST_BUSY)) {
        if (other->cpu_s < 0.01)
            return;
        struct strings ids =
            text_split(pool,
                       file_text(pool, "%s%s/cgroup.procs",
                                 layout->places[CONTROLLER_CPUACCT].mount, other->group),
                       '\n');
        other->cpu_s = number_round(other->cpu_s, 3);
        other->name = group_name(pool, &names, other->group);
        *PUSH(pool, s->busy, s->busy_count) = (struct busy_group){*other, cpus_of_threads(&ids)};
    }
}

static void take_census(const struct cgroup_layout *layout, struct surroundings *s)
{
    struct pool *pool = &s->census_pools[s->censuses++ % 2];
    struct cgroup_layout usage_only = *layout;
    struct top_snapshot census;
    struct error ignored;

    pool_free(pool);
    usage_only.places[CONTROLLER_CPU].version = 0; /* the others' quotas are of no use here */
    top_take(pool, &usage_only, "", NULL, &census, &ignored);
    if (s->census.count && census.count)
        list_busy(pool, layout, &census, s);
    s->census = census;
}

/* A CPU that came or went since the last look has no times. */
static void read_cpus(struct pool *pool, struct surroundings *s)
{
    const struct counters *then = s->times;
    struct cpulist before = s->online;
    struct meter meter;
    int64_t now_ns = clock_now_ns();

    s->online = cpulist_of(file_text(pool, "/sys/devices/system/cpu/online"));
    meter_open(pool, &cpus_probe, (struct probe_target){.cpus = &s->online}, &meter);
    s->times = NEW(pool, struct counters, meter.count);
    s->spent = then && memcmp(&before, &s->online, sizeof(before)) == 0
                   ? NEW(pool, struct counters, meter.count)
                   : NULL;
    meter_read(&meter, 0, s->times);
    meter_close(&meter);
    for (size_t i = 0; s->spent && i < meter.count; i++)
        s->spent[i] = counters_between(&then[i], &s->times[i]);
    s->span_s = (double)(now_ns - s->time_ns) / SECOND;
    s->time_ns = now_ns;
}

void surroundings_look(struct surroundings *s, const struct cgroup_layout *layout, bool is_last)
{
    struct pool *pool = &s->pools[s->looks % 2];

    pool_free(pool);
    read_cpus(pool, s);
    s->busy = NULL;
    s->busy_count = 0;
    if (is_last || s->looks % CENSUS_LOOKS == 0 || s->looks == 2 || s->looks == 5)
        take_census(layout, s);
    s->looks++;
}

void surroundings_close(struct surroundings *s)
{
    for (int i = 0; i < 2; i++) {
        pool_free(&s->pools[i]);
        pool_free(&s->census_pools[i]);
    }
    *s = (struct surroundings){0};
}
