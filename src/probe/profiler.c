/* One event for each CPU, not one for each task: that would start and stop a timer at every context
 * switch, which is what a contended workload is full of. */
#include "cgbench/profiler.h"

#include "cgbench/file.h"
#include "cgbench/units.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    PERIOD_NS = 2003000, /* about 499 a second, so as not to fall in step with a tick or a quota */
    RING_BYTES = 512 << 10 /* what perf_event_mlock_kb allows any user for each CPU */
};

struct ring {
    int fd;
    struct perf_event_mmap_page *page;
};

static size_t mapped_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE) + RING_BYTES;
}

static bool open_ring(int cpu, struct ring *ring, struct error *err)
{
    struct perf_event_attr attributes = {.size = sizeof(attributes),
                                         .type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_CPU_CLOCK,
                                         .sample_period = PERIOD_NS,
                                         .sample_type =
                                             PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
                                         .disabled = 1,
                                         .exclude_idle = 1,
                                         .mmap = 1,
                                         .task = 1,
                                         .sample_id_all = 1,
                                         .use_clockid = 1,
                                         .clockid = CLOCK_MONOTONIC};

    ring->fd = (int)syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (ring->fd < 0 && (errno == EACCES || errno == EPERM)) {
        error_host(err, "sampling is forbidden, so there is no profile");
        return error_hint(err, "use sudo or `sysctl kernel.perf_event_paranoid=0`; in a container, "
                               "add --cap-add PERFMON");
    }
    if (ring->fd < 0) {
        error_system(err, "there is no profile: cannot sample CPU %d", cpu);
        return error_hint(err, "use a kernel with CONFIG_PERF_EVENTS");
    }
    void *page = mmap(NULL, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
    ring->page = page == MAP_FAILED ? NULL : page;
    if (ring->page)
        return true;
    error_system(err, "there is no profile: cannot lock memory for the samples");
    return error_hint(err, "raise kernel.perf_event_mlock_kb, or `ulimit -l`");
}

bool profiler_open(struct profiler *profiler, const struct cpulist *cpus, struct error *err)
{
    *profiler = (struct profiler){.pool.unforked = true};
    for (int cpu = -1; (cpu = cpulist_next(cpus, cpu)) >= 0;) {
        if (!open_ring(cpu, PUSH(&profiler->pool, profiler->rings, profiler->count), err)) {
            profiler_close(profiler);
            return false;
        }
    }
    FILE *in = fopen("/proc/kallsyms", "re");
    if (in) {
        profiler->symbols = symbols_read(&profiler->pool, in);
        fclose(in);
    }
    if (profiler->symbols.count)
        return true;
    error_host(err,
               "the kernel hides its symbols, so the profile has all its time as kernel:unknown");
    return error_hint(err, "use sudo, with `sysctl kernel.kptr_restrict=1` or 0");
}

void profiler_switch(const struct profiler *profiler, bool on)
{
    FOR_EACH (ring, profiler->rings, profiler->count)
        ioctl(ring->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static void copy_out(const struct ring *ring, uint64_t position, void *to, size_t size)
{
    const char *data = (const char *)ring->page + ring->page->data_offset;
    size_t at = position % RING_BYTES, first = MIN(size, RING_BYTES - at);

    memcpy(mempcpy(to, data + at, first), data, size - first);
}

struct entry {
    int64_t time_ns;
    char *bytes;
    size_t size;
};

static int compare_entries(const void *a, const void *b)
{
    const struct entry *x = a, *y = b;

    return (x->time_ns > y->time_ns) - (x->time_ns < y->time_ns);
}

/* A fork on one CPU explains a sample on another, so all rings are read up to one moment, and
 * merged. */
void profiler_drain(const struct profiler *profiler, struct tally *tally)
{
    SCRATCH_POOL(pool);
    struct entry *entries = NULL;
    size_t count = 0;
    int64_t now = clock_now_ns();

    FOR_EACH (ring, profiler->rings, profiler->count) {
        uint64_t end = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE),
                 at = ring->page->data_tail;

        for (struct perf_event_header head; at < end; at += head.size) {
            copy_out(ring, at, &head, sizeof(head));
            struct entry entry = {.bytes = NEW(&pool, char, head.size), .size = head.size};

            copy_out(ring, at, entry.bytes, entry.size);
            memcpy(&entry.time_ns, entry.bytes + entry.size - sizeof(entry.time_ns),
                   sizeof(entry.time_ns));
            if (entry.time_ns > now)
                break;
            *PUSH(&pool, entries, count) = entry;
        }
        __atomic_store_n(&ring->page->data_tail, at, __ATOMIC_RELEASE);
    }
    if (count)
        qsort(entries, count, sizeof(*entries), compare_entries);
    FOR_EACH (entry, entries, count)
        tally_add(tally, entry->bytes, entry->size);
}

void profiler_close(struct profiler *profiler)
{
    FOR_EACH (ring, profiler->rings, profiler->count) {
        if (ring->page)
            munmap(ring->page, mapped_bytes());
        fd_close(&ring->fd);
    }
    pool_free(&profiler->pool);
    *profiler = (struct profiler){0};
}
