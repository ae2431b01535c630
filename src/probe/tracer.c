/* Reads the scheduler's tracepoints on every CPU, through perf_event_open(2). */
#include "rings.h"

#include "cgbench/cgroup.h"
#include "cgbench/file.h"
#include "cgbench/scheduler.h"
#include "cgbench/units.h"

#include <linux/mount.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define HOST_PID_NAMESPACE 0xEFFFFFFCU /* its inode, which the kernel fixes */
#define IN_FLIGHT_NS (200 * US)        /* an event this young may have an older one behind it */
enum {
    SMALL_RING = 512 << 10, /* what perf_event_mlock_kb allows any user for each CPU */
    LARGE_RING = 4 << 20,
    MOST_LARGE_RINGS = 16,
    TIME_AT = sizeof(struct perf_event_header),
    RAW_AT = TIME_AT + sizeof(uint64_t) + sizeof(uint32_t),
    LOST_AT = TIME_AT + sizeof(uint64_t),
    ASLEEP = 0xFF /* the bits of prev_state; the next one marks a preemption */
};

static const struct {
    const char *name, *thread, *other;
} names[SCHED_KINDS] = {[SCHED_SWITCH] = {"sched_switch", "prev_pid", "next_pid"},
                        [SCHED_WAKE] = {"sched_wakeup", "pid", "target_cpu"},
                        [SCHED_WAKE_NEW] = {"sched_wakeup_new", "pid", "target_cpu"},
                        [SCHED_MIGRATE] = {"sched_migrate_task", "pid", "dest_cpu"},
                        [SCHED_FORK] = {"sched_process_fork", "parent_pid", "child_pid"}};

/* 0 if there is no such field. */
static size_t offset_of(const char *format, const char *field)
{
    SCRATCH_POOL(pool);
    const char *lead = text_format(&pool, " %s;\toffset:", field), *at = strstr(format, lead);

    return at ? strtoul(at + strlen(lead), NULL, 10) % UINT16_MAX : 0;
}

bool tracepoint_parse(enum sched_kind kind, const char *format, struct tracepoint *point)
{
    double id = file_field_number(format, "ID:");

    *point = (struct tracepoint){
        id > 0 && id <= UINT16_MAX ? (uint16_t)id : 0, offset_of(format, names[kind].thread),
        offset_of(format, names[kind].other), offset_of(format, "prev_state")};
    return point->id && point->thread_at && point->other_at &&
           (point->state_at || kind != SCHED_SWITCH);
}

/* A mount that is attached nowhere changes nothing on the host, and goes with its descriptor. */
static int open_tracefs(void)
{
    int dir = open("/sys/kernel/tracing", O_PATH | O_CLOEXEC);

    if (dir >= 0 && faccessat(dir, "events/sched", R_OK, 0) == 0)
        return dir;
    fd_close(&dir);
    SCOPED_FD context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
    if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
        return -1;
    return (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
}

static bool find_points(struct tracer *t, struct error *err)
{
    SCRATCH_POOL(pool);
    SCOPED_FD dir = open_tracefs();

    if (dir < 0) {
        error_system(err, "tracefs cannot be read");
        return error_hint(err, "use sudo; in a container, mount the host's /sys/kernel/tracing");
    }
    for (enum sched_kind kind = 0; kind < SCHED_KINDS; kind++) {
        const char *format =
            file_text(&pool, "/proc/self/fd/%d/events/sched/%s/format", dir, names[kind].name);

        if (!format || !tracepoint_parse(kind, format, &t->points[kind])) {
            error_host(err, "this kernel does not show the event %s", names[kind].name);
            return error_hint(err, "use sudo, and a kernel with CONFIG_EVENT_TRACING");
        }
    }
    return true;
}

static int open_point(const struct tracepoint *point, int cpu)
{
    struct perf_event_attr attributes = {.size = sizeof(attributes),
                                         .type = PERF_TYPE_TRACEPOINT,
                                         .config = point->id,
                                         .sample_period = 1,
                                         .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
                                         .disabled = 1,
                                         .sample_id_all = 1,
                                         .use_clockid = 1,
                                         .clockid = CLOCK_MONOTONIC};

    return (int)syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool open_cpu(struct tracer *t, int cpu, size_t bytes, struct error *err)
{
    struct ring *ring = PUSH(&t->ledger.pool, t->rings, t->count);

    *ring = (struct ring){open_point(t->points, cpu), cpu, bytes, TIME_AT, NULL};
    if (ring->fd >= 0 && !ring_map(ring)) {
        error_system(err, "cannot lock memory for the events");
        return error_hint(err, "raise kernel.perf_event_mlock_kb, or `ulimit -l`");
    }
    bool ok = ring->fd >= 0;
    for (size_t i = 1; ok && i < SCHED_KINDS; i++) {
        int fd = *PUSH(&t->ledger.pool, t->fds, t->fd_count) = open_point(&t->points[i], cpu);

        ok = fd >= 0 && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0;
    }
    if (ok)
        return true;
    error_system(err, "cannot read the scheduler's events on CPU %d", cpu);
    return error_hint(err, "use sudo; in a container, add --cap-add SYS_ADMIN");
}

/* In the hierarchy that counts CPU time. */
static const char *group_of_thread(struct pool *pool, uint32_t id)
{
    const char *listing = file_text(pool, "/proc/%u/cgroup", id);

    return cgroup_listed_path(pool, listing, CONTROLLER_CPUACCT, 1)
               ?: cgroup_listed_path(pool, listing, CONTROLLER_CPUACCT, 2);
}

static bool open_cpus(struct tracer *t, const struct cpulist *cpus, size_t bytes, struct error *err)
{
    *t = (struct tracer){.ledger.group_of = group_of_thread};
    bool ok = find_points(t, err);

    for (int cpu = -1; ok && (cpu = cpulist_next(cpus, cpu)) >= 0;)
        ok = open_cpu(t, cpu, bytes, err);
    if (!ok)
        tracer_close(t);
    return ok;
}

bool tracer_open(struct tracer *t, const struct cpulist *cpus, struct error *err)
{
    struct stat pids;

    *t = (struct tracer){.ledger.group_of = group_of_thread};
    if (stat("/proc/self/ns/pid", &pids) == 0 && pids.st_ino != HOST_PID_NAMESPACE) {
        error_host(err, "the events name the host's threads, which cannot be seen from here");
        return error_hint(err, "give the container --pid host, or the pod hostPID");
    }
    /* All rings draw on one allowance of locked memory, so either all are large, or none. */
    if (!(cpulist_count(cpus) <= MOST_LARGE_RINGS &&
          open_cpus(t, cpus, LARGE_RING, &(struct error){0})) &&
        !open_cpus(t, cpus, SMALL_RING, err))
        return false;
    ledger_open(&t->ledger);
    /* Switches first, so that no wait begins whose end would be missed. */
    FOR_EACH (ring, t->rings, t->count)
        ioctl(ring->fd, PERF_EVENT_IOC_ENABLE, 0);
    FOR_EACH (fd, t->fds, t->fd_count)
        ioctl(*fd, PERF_EVENT_IOC_ENABLE, 0);
    return true;
}

/* Zeros, beyond the end of the record. */
static void read_at(const char *record, size_t size, size_t at, void *to, size_t bytes)
{
    memset(to, 0, bytes);
    if (at + bytes <= size)
        memcpy(to, record + at, bytes);
}

void tracer_add(struct tracer *t, int cpu, const char *record, size_t size)
{
    struct perf_event_header head;
    struct sched_event e = {0};
    uint64_t lost = 0;
    uint32_t other = 0;
    uint16_t id = 0;
    long state = 0;

    read_at(record, size, 0, &head, sizeof(head));
    if (head.type == PERF_RECORD_LOST) {
        read_at(record, size, LOST_AT, &lost, sizeof(lost));
        ledger_lose(&t->ledger, lost);
    }
    read_at(record, size, RAW_AT, &id, sizeof(id));
    while (e.kind < SCHED_KINDS && t->points[e.kind].id != id)
        e.kind++;
    if (head.type != PERF_RECORD_SAMPLE || e.kind == SCHED_KINDS)
        return;
    const struct tracepoint *point = &t->points[e.kind];
    bool names_cpu = e.kind != SCHED_SWITCH && e.kind != SCHED_FORK;
    read_at(record, size, TIME_AT, &e.time_ns, sizeof(e.time_ns));
    read_at(record, size, RAW_AT + point->thread_at, &e.thread, sizeof(e.thread));
    read_at(record, size, RAW_AT + point->other_at, &other, sizeof(other));
    read_at(record, size, RAW_AT + point->state_at, &state, sizeof(state));
    e.cpu = names_cpu ? other : (uint32_t)cpu;
    e.next = names_cpu ? 0 : other;
    e.is_runnable = (state & ASLEEP) == 0;
    ledger_add(&t->ledger, &e);
}

static void add_record(void *tracer, int cpu, const char *record, size_t size)
{
    tracer_add(tracer, cpu, record, size);
}

void tracer_drain(struct tracer *t)
{
    t->drained_ns = clock_now_ns() - IN_FLIGHT_NS;
    rings_drain(t->rings, t->count, t->drained_ns, add_record, t);
}

void tracer_close(struct tracer *t)
{
    FOR_EACH (fd, t->fds, t->fd_count)
        fd_close(fd);
    FOR_EACH (ring, t->rings, t->count)
        ring_close(ring);
    ledger_close(&t->ledger);
    *t = (struct tracer){0};
}
