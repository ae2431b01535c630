/* What surrounds a live group: its quota and its ancestors', its threads' waiting, its CPUs, and
 * the other groups on those. */
#include "watched.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* These bound the cost of a look. */
enum { MOST_THREADS_A_LOOK = 100, MOST_NAMES = 8 };

struct thread {
    const char *id;
    double run_s, wait_s, turns;
    double active_s; /* that it ran or waited since it was last read */
};

struct look {
    int64_t time_ns;
    struct cpulist cpus;
    struct throttling *quotas; /* its own first, with running totals */
    size_t quota_count, turn;
    struct thread *threads;
    size_t thread_count;
    struct name_index by_id;
    double pressure_s, usage_s;
};

static void list_threads(struct pool *pool, int version, const char *dir, struct strings *ids)
{
    struct strings children = cgroup_children(pool, dir);
    char *rest = file_text(pool, "%s/%s", dir, cgroup_dialect(version)->threads_file);

    for (const char *id; (id = strsep(&rest, "\n"));)
        if (*id)
            strings_add(pool, ids, id);
    FOR_EACH (child, children.items, children.count)
        list_threads(pool, version, text_format(pool, "%s/%s", dir, *child), ids);
}

/* "GC Thread#3" and "pool-1-thread-12" without their numbers. */
static const char *name_of_thread(struct pool *pool, const char *id)
{
    char *name = file_text(pool, "/proc/%s/comm", id);

    for (size_t end = name ? strlen(name) : 0;
         end > 1 && strchr("0123456789-_#:/ ", name[end - 1]);)
        name[--end] = '\0';
    return name ?: "?";
}

/* False if it has ended. */
static bool read_thread(struct pool *pool, const struct watched *w, const struct look *now,
                        struct thread *t, struct second *second)
{
    const struct look *last = w->last;
    size_t at = last ? name_index_find(&last->by_id, t->id) : NOT_FOUND;
    struct thread then = at == NOT_FOUND ? (struct thread){0} : last->threads[at];
    char *text = file_text(pool, "/proc/%s/schedstat", t->id);

    if (!text)
        return false;
    t->run_s = strtod(text, &text) / SECOND;
    t->wait_s = strtod(text, &text) / SECOND;
    t->turns = strtod(text, NULL);
    /* One that is new to us may have lived elsewhere before. */
    if (!last || (at == NOT_FOUND &&
                  t->run_s + t->wait_s >= (double)(now->time_ns - last->time_ns) / SECOND))
        return true;
    double ran_s = number_round(fmax(t->run_s - then.run_s, 0), 6);
    second->run_s = number_round(amount_or_zero(second->run_s) + ran_s, 6);
    second->wait_s =
        number_round(amount_or_zero(second->wait_s) + fmax(t->wait_s - then.wait_s, 0), 6);
    second->turns = amount_or_zero(second->turns) + fmax(t->turns - then.turns, 0);
    t->active_s = ran_s + fmax(t->wait_s - then.wait_s, 0);
    if (ran_s > 0) /* its name is read each time, since an exec changes it */
        thread_uses_add(pool, &second->threads, &second->thread_count,
                        (struct thread_use){name_of_thread(pool, t->id), ran_s});
    return true;
}

/* Many threads are read less often. Only ratios of the sums are used, so it does not matter
 * that those which came and went meanwhile are missed. */
static void read_threads(struct pool *pool, const struct watched *w, const struct strings *ids,
                         struct look *now, struct second *second)
{
    const struct look *last = w->last;
    bool is_due = !last || (last->turn + 1) * MOST_THREADS_A_LOOK >= ids->count;

    double sum = 0, squares = 0;

    now->turn = is_due ? 0 : last->turn + 1;
    for (size_t i = 0; i < (is_due ? ids->count : last->thread_count); i++) {
        struct thread t = is_due ? (struct thread){.id = ids->items[i]} : last->threads[i];

        if (is_due && !read_thread(pool, w, now, &t, second))
            continue;
        t.id = text_copy(pool, t.id);
        sum += t.active_s;
        squares += t.active_s * t.active_s;
        name_index_add(pool, &now->by_id, t.id, now->thread_count);
        *PUSH(pool, now->threads, now->thread_count) = t;
    }
    second->active_threads = number_round(sum * sum / squares, 2);
    thread_uses_sort(second->threads, second->thread_count);
    second->thread_count = MIN(second->thread_count, MOST_NAMES);
}

static struct counters read_group(struct pool *pool, struct cgroup_dirs dirs)
{
    struct meter meter;
    struct counters counters;

    meter_open(pool, &group_probe, (struct probe_target){.dirs = dirs}, &meter);
    meter_read(&meter, ALL_COUNTERS, &counters);
    meter_close(&meter);
    return counters;
}

/* 0 for a counter that is new, or has started again. */
static double counted_since(double now, double then)
{
    return now - (then <= now ? then : now);
}

/* What the quota of one group did since the last look. False if it has none. */
static bool read_quota(struct pool *pool, const struct watched *w, const char *dir,
                       struct look *now, struct throttling *t)
{
    const struct cgroup_place *cpu = &w->layout.places[CONTROLLER_CPU],
                              *usage = &w->layout.places[CONTROLLER_CPUACCT];
    const char *path = cgroup_place_path(cpu, dir);
    struct cpu_limits l;
    bool is_known = cgroup_read_limits(pool, cpu->version, dir, &l);

    if (is_known && !l.quota_us)
        return false;
    const char *usage_dir =
        usage->version == cpu->version ? text_format(pool, "%s%s", usage->mount, path) : dir;
    struct counters counters = read_group(pool, (struct cgroup_dirs){cpu->version, dir, usage_dir});
    *t = (struct throttling){path,
                             l.quota_us,
                             l.period_us,
                             l.burst_us,
                             is_known ? counters.values[COUNTER_PERIODS] : NAN,
                             is_known ? counters.values[COUNTER_THROTTLED_PERIODS] : NAN,
                             counters.values[COUNTER_THROTTLED_S],
                             counters.values[COUNTER_USAGE_S]};
    *PUSH(pool, now->quotas, now->quota_count) = *t;
    const struct throttling *then =
        w->last ? name_lookup(t->group, w->last->quotas, w->last->quota_count, sizeof(*t)) : NULL;
    t->periods = counted_since(t->periods, then ? then->periods : NAN);
    t->throttled = counted_since(t->throttled, then ? then->throttled : NAN);
    t->throttled_s = then ? number_round(fmax(t->throttled_s - then->throttled_s, 0), 6) : 0;
    t->used_s = number_round(counted_since(t->used_s, then ? then->used_s : NAN), 6);
    return true;
}

static void read_quotas(struct pool *pool, const struct watched *w, struct look *now,
                        struct second *second)
{
    const struct cgroup_place *cpu = &w->layout.places[CONTROLLER_CPU];
    struct throttling t;
    struct strings below = {0};

    for (const char *dir = cpu->dir; dir && strlen(dir) >= strlen(cpu->mount);
         dir = path_parent(pool, dir)) {
        if (!read_quota(pool, w, dir, now, &t))
            continue;
        if (path_below(t.group, w->group) && !second->own.group)
            second->own = t;
        else
            *PUSH(pool, second->parents, second->parent_count) = t;
    }
    /* On v1 its cpu group may be one above it, whose other children are not its own. */
    if (cpu->dir && path_below(cgroup_place_path(cpu, cpu->dir), w->group))
        cgroup_quotas_below(pool, cpu, &below);
    FOR_EACH (dir, below.items, below.count)
        if (read_quota(pool, w, *dir, now, &t) && t.periods != 0)
            *PUSH(pool, second->children, second->child_count) = t;
}

static void sum_cpus(const struct surroundings *around, const struct look *now,
                     struct second *second)
{
    const struct counters *spent = around->spent;

    second->busy_s = second->steal_s = spent ? 0 : NAN;
    for (int id = -1; spent && (id = cpulist_next(&around->online, id)) >= 0; spent++) {
        if (!cpulist_has(&now->cpus, id))
            continue;
        second->steal_s = number_round(second->steal_s + spent->values[COUNTER_STEAL_S], 3);
        second->busy_s =
            number_round(second->busy_s + around->span_s - spent->values[COUNTER_IDLE_S] -
                             spent->values[COUNTER_STEAL_S],
                         3);
    }
}

double watched_weight(const struct watched *w, const char *group)
{
    SCRATCH_POOL(pool);
    const struct cgroup_place *cpu = &w->layout.places[CONTROLLER_CPU];
    double weight = cpu->version
                        ? number_or_nan(file_text(&pool, "%s%s/%s", cpu->mount, group,
                                                  cgroup_dialect(cpu->version)->weight_file))
                        : NAN;

    return number_round(cpu->version == 1 ? weight * WEIGHT_DEFAULT / SHARES_DEFAULT : weight, 2);
}

/* NULL where the kernel has none. */
static const char *idle_file(struct pool *pool, const struct watched *w, const char *group)
{
    return file_text(pool, "%s%s/cpu.idle", w->layout.places[CONTROLLER_CPU].mount ?: "", group);
}

/* The group that holds `own`, right below where its path and that of `other` part. */
static const char *side_of(struct pool *pool, const char *own, const char *other)
{
    while (*path_parent(pool, own) && !path_below(other, path_parent(pool, own)))
        own = path_parent(pool, own);
    return own;
}

/* A group is a neighbor only on CPUs that it shares. Weights count between siblings: where the two
 * paths part. */
static void list_others(struct pool *pool, const struct watched *w,
                        const struct surroundings *around, const struct look *now,
                        struct second *second)
{
    FOR_EACH (busy, around->busy, around->busy_count) {
        struct other_group other = busy->use;

        if (second->other_count == MOST_OTHERS)
            return;
        if (path_below(other.group, w->group) ||
            (cpulist_count(&busy->cpus) && !cpulist_overlaps(&busy->cpus, &now->cpus)))
            continue;
        other.rival = side_of(pool, w->group, other.group);
        other.rival_weight = watched_weight(w, other.rival);
        other.rival_is_idle = text_equal(idle_file(pool, w, other.rival), "1");
        other.side_weight = NAN;
        if (!text_equal(other.group, "/") && !path_below(w->group, other.group)) {
            other.side = side_of(pool, other.group, w->group);
            other.side_weight = watched_weight(w, other.side);
            other.side_can_idle = idle_file(pool, w, other.side) != NULL;
            other.side_is_idle = text_equal(idle_file(pool, w, other.side), "1");
        }
        *PUSH(pool, second->others, second->other_count) = other;
    }
}

void watched_look(struct watched *w, const struct surroundings *around, struct second *second)
{
    struct pool *pool = &w->pools[w->looks % 2];
    const struct cgroup_place *usage = &w->layout.places[CONTROLLER_CPUACCT];
    struct strings ids = {0};

    pool_free(pool);
    struct look *now = NEW(pool, struct look, 1);
    list_threads(pool, usage->version, usage->dir, &ids);
    *now = (struct look){.time_ns = clock_now_ns(), .cpus = cpus_of_threads(&ids)};
    if (cpulist_count(&now->cpus) == 0)
        now->cpus = w->last ? w->last->cpus : around->online;
    *second = (struct second){.run_s = NAN,
                              .wait_s = NAN,
                              .turns = NAN,
                              .cpus = MAX(cpulist_count(&now->cpus), 1),
                              .event = ids.count ? WATCH_USUAL : WATCH_EMPTY};
    read_quotas(pool, w, now, second);
    read_threads(pool, w, &ids, now, second);
    if (now->thread_count == 0) { /* /proc hides them */
        struct counters own =
            read_group(pool, (struct cgroup_dirs){usage->version, usage->dir, usage->dir});

        now->pressure_s = own.values[COUNTER_PRESSURE_S];
        now->usage_s = own.values[COUNTER_USAGE_S];
    }
    if (w->last && now->thread_count == 0 && w->last->thread_count == 0) {
        second->run_s = now->usage_s - w->last->usage_s;
        second->wait_s = now->pressure_s - w->last->pressure_s;
    }
    sum_cpus(around, now, second);
    list_others(pool, w, around, now, second);
    w->last = now;
    w->looks++;
}

bool watched_open(struct pool *pool, const char *target, const struct cgroup_layout *host,
                  struct watched *w, struct error *err)
{
    const struct cgroup_place *usage = &w->layout.places[CONTROLLER_CPUACCT],
                              *cpu = &w->layout.places[CONTROLLER_CPU];

    *w = (struct watched){0};
    if (host)
        w->layout = *host;
    if (!(host ? cgroup_enter(pool, target, &w->layout, err)
               : cgroup_find_target(pool, target, &w->layout, err)) ||
        !cgroup_descend(pool, &w->layout, err))
        return false;
    w->group = usage->version ? cgroup_place_path(usage, usage->dir) : "/";
    if (cpu->version && !path_below(w->group, cgroup_place_path(cpu, cpu->dir))) {
        error_host(err,
                   "%s is in the cpu group %s, but its time is counted with others', in the "
                   "cpuacct group %s",
                   target, cgroup_place_path(cpu, cpu->dir), w->group);
        return error_hint(
            err, "give it a cpuacct group of the same name; for a unit, set CPUAccounting=yes");
    }
    if (!usage->version || cgroup_is_root(pool, usage)) {
        error_input(err, "%s is in the root cgroup, whose CPU time is the whole machine's", target);
        return error_hint(err, "start it in a group of its own, as with `systemd-run --scope`");
    }
    if (meter_open(pool, &group_probe,
                   (struct probe_target){.dirs = {usage->version, NULL, usage->dir}}, &w->usage))
        return true;
    error_system(err, "cannot read the CPU time of %s", usage->dir);
    return error_hint(err, "run it with sudo");
}

void watched_close(struct watched *w)
{
    meter_close(&w->usage);
    FOR_EACH (pool, w->pools, COUNT(w->pools))
        pool_free(pool);
}
