/* Neighbors that pinning does not keep out: one evicts the shared cache, one fills the memory
 * bus. */
#include "crew.h"

#include "cgbench/stats.h"

#include <sys/mman.h>

#define CACHE_BYTES (32LL << 20)
#define MEMBW_BYTES (512LL << 20)

enum { CACHE = 1, MEMBW = 2, LINE = 64, PAGE = 4096, LINES_PER_OP = PAGE / LINE };

struct memory_settings {
    int64_t bytes;
};

static const struct option_row rows[] = {
    OPTION_THREADS("one for each CPU"),
    {"--size", "BYTES",
     "memory in all, split among the threads (32M; a sweep fits it to the caches)", NULL, CACHE},
    {"--size", "BYTES",
     "memory in all, split among the threads (512M; a sweep fits it to the caches)", NULL, MEMBW},
    OPTION_DURATION("2s"),
};

static char *memory;
static size_t bytes_each;

static bool configure(const struct options *options, struct workload_config *config,
                      struct error *err)
{
    struct memory_settings *own = config->settings;
    const char *size = options_get(options, "--size");

    own->bytes = config->workload->variant == CACHE ? CACHE_BYTES : MEMBW_BYTES;
    if (size && !bytes_parse(size, &own->bytes, err))
        return error_prefix(err, "--size");
    return crew_configure(options, config->arena, 2 * SECOND, config, err);
}

/* Twice the caches to evict them, and four times to stay out of them, as far as memory allows. */
static struct pair fit(struct pool *pool, const struct workload *workload,
                       const struct fitting *host)
{
    bool is_cache = workload->variant == CACHE;
    int64_t bytes = MIN((is_cache ? 2 : 4) * host->cache_bytes, host->memory_bytes / 8);

    return (struct pair){"--size", bytes > (is_cache ? CACHE_BYTES : MEMBW_BYTES)
                                       ? text_format(pool, "%dM", (int)(bytes >> 20))
                                       : NULL};
}

/* A page lies on the node of the thread that touches it first. And a neighbor is past its page
 * faults when it says that it is ready. */
static void touch(struct worker *worker)
{
    volatile char *own = memory + worker->index * bytes_each;

    for (size_t page = 0; page < bytes_each; page += PAGE)
        own[page] = 0;
}

/* Writes to lines at random, which no prefetcher can follow. */
static void evict(struct worker *worker)
{
    volatile char *own = memory + worker->index * bytes_each;
    struct random random = random_seeded(worker->crew->config->seed, worker->index);

    for (;;) {
        for (int i = 0; i < LINES_PER_OP; i++)
            own[((random_next(&random) >> 32) * (bytes_each / LINE) >> 32) * LINE]++;
        crew_count(worker, 0, 1);
    }
}

/* Writes to every line in order. */
static void stream(struct worker *worker)
{
    volatile char *own = memory + worker->index * bytes_each;

    for (size_t page = 0;; page = (page + PAGE) % bytes_each) {
        for (size_t i = 0; i < PAGE; i += LINE)
            own[page + i]++;
        crew_count(worker, 0, 1);
    }
}

static bool run(const struct workload_config *config, FILE *metrics, struct error *err)
{
    const struct memory_settings *own = config->settings;
    size_t threads = (size_t)config->threads;

    bytes_each = ((size_t)own->bytes / threads + PAGE - 1) / PAGE * PAGE;
    bytes_each = bytes_each ? bytes_each : PAGE;
    memory = mmap(NULL, bytes_each * threads, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                  -1, 0);
    if (memory == MAP_FAILED)
        return error_system(err, "cannot allocate %zu bytes", bytes_each * threads);
    return crew_run_ops(config, touch, config->workload->variant == CACHE ? evict : stream, metrics,
                        err);
}

const struct workload cache_workload = {
    .name = "cache",
    .summary = "random writes that evict the shared cache",
    .reports = "ops",
    .options = rows,
    .option_count = COUNT(rows),
    .variant = CACHE,
    .settings_size = sizeof(struct memory_settings),
    .configure = configure,
    .fit = fit,
    .run = run,
};

const struct workload membw_workload = {
    .name = "membw",
    .summary = "streaming writes that use up memory bandwidth",
    .reports = "ops",
    .options = rows,
    .option_count = COUNT(rows),
    .variant = MEMBW,
    .settings_size = sizeof(struct memory_settings),
    .configure = configure,
    .fit = fit,
    .run = run,
};
