/* While a thread waits for a CPU, its time goes on the account of the group that runs there. */
#include "cgbench/scheduler.h"
#include "cgbench/units.h"

#include <string.h>
#include <sys/param.h>

enum {
    MOST_THREAD_ID = 1 << 22, /* PID_MAX_LIMIT; only the pages in use take memory */
    SUM_SLOTS = 1 << 17,
    MOST_GROUPS = UINT16_MAX,
    TRUSTED_NS = 1 << 28 /* a quarter of a second; then the thread may have changed groups */
};
#define LATEST_NS (1LL << 60)
enum { GROUP_UNKNOWN, GROUP_IDLE };
enum thread_state { THREAD_ASLEEP, THREAD_WAITING, THREAD_RUNNING };

struct ledger_thread {
    uint32_t asked; /* when its group was looked up, in units of TRUSTED_NS; 0: never */
    uint16_t group, cpu, epoch;
    uint8_t state;
};

struct queued {
    uint16_t group;
    uint32_t threads;
};

struct ledger_cpu {
    int64_t settled_ns;
    uint16_t running;
    struct queued *queue;
    size_t count, room;
};

struct ledger_sum {
    uint32_t key; /* victim and culprit; 0: the slot is free */
    uint32_t count;
    double wait_ns, stalled_ns;
};

void ledger_open(struct ledger *l)
{
    l->threads = NEW(&l->pool, struct ledger_thread, MOST_THREAD_ID);
    l->cpus = NEW(&l->pool, struct ledger_cpu, CPULIST_MAX);
    l->sums = NEW(&l->pool, struct ledger_sum, SUM_SLOTS);
    strings_add(&l->pool, &l->groups, WAIT_UNKNOWN);
    strings_add(&l->pool, &l->groups, WAIT_IDLE);
}

/* NULL if there is no room for another. */
static struct ledger_sum *find_sum(struct ledger *l, uint16_t victim, uint16_t culprit)
{
    uint32_t key = (uint32_t)victim << 16 | culprit;
    size_t at = (size_t)(key * 0x9E3779B97F4A7C15ULL >> 40) % SUM_SLOTS;

    while (l->sums[at].key && l->sums[at].key != key)
        at = (at + 1) % SUM_SLOTS;
    if (!l->sums[at].key && l->sum_count == SUM_SLOTS / 2)
        return NULL;
    l->sum_count += !l->sums[at].key;
    l->sums[at].key = key;
    return &l->sums[at];
}

static struct ledger_cpu *settle(struct ledger *l, uint32_t id, int64_t now_ns)
{
    struct ledger_cpu *cpu = &l->cpus[id];
    int64_t span_ns = MAX(now_ns - cpu->settled_ns, 0);

    FOR_EACH (q, cpu->queue, cpu->count) {
        struct ledger_sum *sum = q->group ? find_sum(l, q->group, cpu->running) : NULL;

        l->lost += q->group && !sum;
        if (sum) {
            sum->wait_ns += (double)span_ns * q->threads;
            sum->stalled_ns += (double)span_ns;
        }
    }
    cpu->settled_ns += span_ns;
    l->cpu_count = MAX(l->cpu_count, id + 1);
    return cpu;
}

static struct queued *queued_on(struct ledger *l, struct ledger_cpu *cpu, uint16_t group)
{
    FOR_EACH (q, cpu->queue, cpu->count)
        if (q->group == group)
            return q;
    if (cpu->count == cpu->room)
        *PUSH(&l->pool, cpu->queue, cpu->room) = (struct queued){0};
    cpu->queue[cpu->count] = (struct queued){group, 0};
    return &cpu->queue[cpu->count++];
}

static void stop_waiting(struct ledger *l, struct ledger_thread *t, int64_t now_ns)
{
    if (t->state == THREAD_WAITING) {
        struct ledger_cpu *cpu = settle(l, t->cpu, now_ns);
        struct queued *q = queued_on(l, cpu, t->group);

        if (--q->threads == 0)
            *q = cpu->queue[--cpu->count];
    }
    t->state = THREAD_ASLEEP;
}

/* A thread that has ended by now keeps the group that it had, or was born in. */
static void look_up(struct ledger *l, struct ledger_thread *t, int64_t now_ns)
{
    uint32_t now = (uint32_t)(now_ns / TRUSTED_NS) + 1;

    if (t->asked == now)
        return;
    SCRATCH_POOL(pool);
    const char *path = l->group_of(&pool, (uint32_t)(t - l->threads));
    t->asked = now;
    if (!path)
        return;
    if (name_index_find(&l->by_path, path) == NOT_FOUND && l->groups.count < MOST_GROUPS) {
        strings_add(&l->pool, &l->groups, text_copy(&l->pool, path));
        name_index_add(&l->pool, &l->by_path, l->groups.items[l->groups.count - 1],
                       l->groups.count - 1);
    }
    size_t at = name_index_find(&l->by_path, path);
    t->group = at == NOT_FOUND ? GROUP_UNKNOWN : (uint16_t)at;
}

static void start_waiting(struct ledger *l, struct ledger_thread *t, const struct sched_event *e)
{
    stop_waiting(l, t, e->time_ns);
    look_up(l, t, e->time_ns);
    struct ledger_cpu *cpu = settle(l, e->cpu, e->time_ns);
    struct ledger_sum *sum =
        t->group && e->kind != SCHED_MIGRATE ? find_sum(l, t->group, cpu->running) : NULL;

    if (sum)
        sum->count++;
    queued_on(l, cpu, t->group)->threads++;
    t->cpu = (uint16_t)e->cpu;
    t->state = THREAD_WAITING;
}

static struct ledger_thread *thread_of(struct ledger *l, uint32_t id)
{
    struct ledger_thread *t = &l->threads[id];

    t->state = t->epoch == l->epoch ? t->state : THREAD_ASLEEP;
    t->epoch = l->epoch;
    return t;
}

static void switch_threads(struct ledger *l, const struct sched_event *e)
{
    struct ledger_thread *last = thread_of(l, e->thread), *next = thread_of(l, e->next);
    struct ledger_cpu *cpu = settle(l, e->cpu, e->time_ns);

    stop_waiting(l, last, e->time_ns);
    if (e->thread && e->is_runnable)
        start_waiting(l, last, e);
    cpu->running = GROUP_IDLE;
    if (e->next) {
        stop_waiting(l, next, e->time_ns);
        look_up(l, next, e->time_ns);
        next->state = THREAD_RUNNING;
        cpu->running = next->group;
    }
}

void ledger_add(struct ledger *l, const struct sched_event *e)
{
    if (e->cpu >= CPULIST_MAX || e->thread >= MOST_THREAD_ID || e->next >= MOST_THREAD_ID ||
        e->time_ns < 0 || e->time_ns > LATEST_NS)
        return;
    struct ledger_thread *t = thread_of(l, e->thread);

    if (e->kind == SCHED_SWITCH) {
        switch_threads(l, e);
    } else if (e->kind == SCHED_FORK) { /* the id may have been another's */
        struct ledger_thread *child = thread_of(l, e->next);

        stop_waiting(l, child, e->time_ns);
        child->group = t->group;
        child->asked = 0;
    } else if (e->thread &&
               t->state == (e->kind == SCHED_MIGRATE ? THREAD_WAITING : THREAD_ASLEEP)) {
        start_waiting(l, t, e);
    }
}

/* The ends of waits may be among them, so none that has begun is counted any further. */
void ledger_lose(struct ledger *l, size_t events)
{
    l->lost += events;
    l->epoch++;
    FOR_EACH (cpu, l->cpus, l->cpu_count) {
        cpu->count = 0;
        cpu->running = GROUP_UNKNOWN;
    }
    if (l->epoch == 0)
        memset(l->threads, 0, MOST_THREAD_ID * sizeof(*l->threads));
}

void ledger_take(struct pool *pool, struct ledger *l, int64_t now_ns, struct waits *waits)
{
    *waits = (struct waits){0};
    for (uint32_t cpu = 0; cpu < l->cpu_count; cpu++)
        settle(l, cpu, now_ns);
    FOR_EACH (sum, l->sums, SUM_SLOTS) {
        if (!sum->key)
            continue;
        *PUSH(pool, waits->items, waits->count) =
            (struct wait){.victim = l->groups.items[sum->key >> 16],
                          .culprit = l->groups.items[sum->key & UINT16_MAX],
                          .wait_s = number_round(sum->wait_ns / SECOND, 6),
                          .stalled_s = number_round(sum->stalled_ns / SECOND, 6),
                          .count = sum->count};
        *sum = (struct ledger_sum){0};
    }
    waits->lost = (int64_t)l->lost;
    l->sum_count = l->lost = 0;
}

void ledger_close(struct ledger *l)
{
    pool_free(&l->pool);
}
