/* The prime search of zorro's 2015 article. It is wasteful on purpose: see docs/workloads.md. */
#include "crew.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PLAIN = 1, PRIVATE = 2, SHARED = 4 };
enum { PRIMES, READS };

/* The default range holds about 30 primes per CPU, and never under 60, so that each
 * of 48 threads gets one. The starts make a prime cost far more than handing it over. */
enum { PLAIN_START = 20000001, PLAIN_SPAN = 520, READING_START = 60001, READING_SPAN = 350 };

/* --brief has fewer primes. With smaller ones the handing over would set the pace, which costs a
 * share beside a neighbor a tenth of its CPU time. */
enum { BRIEF = 4, PUBLISHED_THREADS = 48 };

struct prime_settings {
    int64_t start, end;
    bool rewind, has_counter;
    const char *file;
};

static const struct option_row rows[] = {
    OPTION_THREADS("48, or twice the CPUs if that is more"),
    {"--range", "START:END", "numbers to test, END left out (grows with --work-cpus)", NULL, ~0U},
    OPTION_WORK_CPUS,
    {"--hand-over", "HOW", "slot, as published, or counter, for hundreds of threads (slot)", NULL,
     ~0U},
    {"--brief", NULL, "a quarter of the usual range", NULL, ~0U},
    {"--rewind", NULL, "read the start of a small file each time, not its end", NULL,
     PRIVATE | SHARED},
    {"--file", "PATH", "the shared file (a private one of its own)", NULL, SHARED},
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int32_t number; /* 0: empty */
    bool closed;
} slot = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, false};

static const char *shared_path;
static const char content[] = "A small file for cgbench's reading workloads.\n";

static bool parse_range(const char *text, struct prime_settings *own, struct error *err)
{
    SCRATCH_POOL(pool);
    struct strings ends = text_split(&pool, text, ':');

    if (ends.count == 2 && integer_parse(ends.items[0], 1, INT32_MAX - 1, &own->start, err) &&
        integer_parse(ends.items[1], own->start + 1, INT32_MAX, &own->end, err))
        return true;
    error_input(err, "--range \"%.80s\" is not START:END with 0 < START < END < 2^31", text);
    return error_hint(err, "write it like 1010001:1020000");
}

static bool configure(const struct options *options, struct workload_config *config,
                      struct error *err)
{
    static const char *const ways[] = {"slot", "counter"};
    struct prime_settings *own = config->settings;
    bool plain = config->workload->variant == PLAIN;
    const char *range = options_get(options, "--range");
    const char *way = options_get(options, "--hand-over") ?: *ways;

    if (!LOOKUP(way, ways))
        return ERROR_UNKNOWN(err, "hand-over", way, ways);
    if (!crew_configure(options, MAX(2 * config->arena, PUBLISHED_THREADS), 0, config, err))
        return false;
    own->start = plain ? PLAIN_START : READING_START;
    own->end = own->start + MAX(config->work_cpus, 2) * (plain ? PLAIN_SPAN : READING_SPAN) /
                                (options_get(options, "--brief") ? BRIEF : 1);
    own->rewind = options_get(options, "--rewind") != NULL;
    own->has_counter = text_equal(way, ways[1]);
    own->file = options_get(options, "--file");
    if (range && !parse_range(range, own, err))
        return false;

    double middle = (double)(own->start + own->end) / 2 + 2;
    double divisions = (double)(own->end - own->start) / log(middle) * middle / 2;
    if (own->has_counter && !config->loop &&
        config->threads > 0) /* a thread is busy only with a prime */
        config->demand = fmin(config->demand, ceil((double)(own->end - own->start) / log(middle)));
    config->work_s = divisions * (plain ? 2e-9 : 600e-9);
    return true;
}

/* Each number in the slot wakes every idle thread, which with hundreds costs more than the search.
 */
static struct pair fit(struct pool *pool, const struct workload *workload,
                       const struct fitting *host)
{
    (void)pool;
    (void)workload;
    return (struct pair){"--hand-over", 2 * host->arena > PUBLISHED_THREADS ? "counter" : NULL};
}

static int32_t count_off(const struct workload_config *config)
{
    static _Atomic int64_t taken;
    const struct prime_settings *own = config->settings;
    int64_t first = own->start | 1, count = (own->end - first + 1) / 2, turn = taken++;

    return turn < count || (config->loop && count > 0) ? (int32_t)(first + 2 * (turn % count)) : 0;
}

static void hand_out(const struct workload_config *config)
{
    const struct prime_settings *own = config->settings;

    pthread_mutex_lock(&slot.lock);
    do {
        for (int64_t number = own->start | 1; number < own->end; number += 2) {
            while (slot.number)
                pthread_cond_wait(&slot.changed, &slot.lock);
            slot.number = (int32_t)number;
            pthread_cond_broadcast(&slot.changed);
        }
    } while (config->loop && (own->start | 1) < own->end);
    slot.closed = true;
    pthread_cond_broadcast(&slot.changed);
    pthread_mutex_unlock(&slot.lock);
}

static int32_t take(void)
{
    pthread_mutex_lock(&slot.lock);
    while (!slot.number && !slot.closed)
        pthread_cond_wait(&slot.changed, &slot.lock);
    int32_t number = slot.number;
    slot.number = 0;
    pthread_cond_broadcast(&slot.changed);
    pthread_mutex_unlock(&slot.lock);
    return number;
}

static _Noreturn void give_up(const char *what)
{
    perror(what);
    _exit(EXIT_FAILURE);
}

/* Both searches return the first divisor, or where they gave up. */
static int32_t search(int32_t number)
{
    int32_t i = 2;
    while (i < number / 2 && number % i != 0)
        i++;
    return i;
}

static int32_t search_reading(int32_t number, int fd, bool rewind)
{
    char buffer[BUFSIZ];
    int32_t i = 2;

    for (; i < number / 2; i++) {
        if ((rewind ? pread(fd, buffer, sizeof(buffer), 0) : read(fd, buffer, sizeof(buffer))) < 0)
            give_up("cgbench: cannot read the workload's file");
        if (number % i == 0)
            break;
    }
    return i;
}

/* Done once before the threads start, so that a bad file or folder gets a clear error. */
static bool prepare_files(const struct workload_config *config, struct error *err)
{
    static struct pool pool;
    const struct prime_settings *own = config->settings;
    struct stat info;

    descriptors_allow_all();
    if (own->file && (stat(own->file, &info) != 0 || !S_ISREG(info.st_mode) || info.st_size == 0)) {
        error_input(err, "--file %s is not a regular file with something in it", own->file);
        return error_hint(err, "name a small file that exists; it is only read");
    }
    int fd = own->file ? open(own->file, O_RDONLY | O_NONBLOCK) : nameless_file(content);
    if (fd < 0)
        return error_system(err, "cannot open %s", own->file ?: "a scratch file in $TMPDIR");
    shared_path = own->file ?: text_format(&pool, "/proc/self/fd/%d", fd);
    return true;
}

/* The threads share one descriptor table, as the published program's do. What that costs in each
 * read is part of the sys time under study. */
static int open_own_file(const struct workload_config *config)
{
    const struct prime_settings *own = config->settings;
    int fd = config->workload->variant == SHARED ? open(shared_path, O_RDONLY | O_NONBLOCK)
                                                 : nameless_file(own->rewind ? content : "");

    if (fd < 0)
        give_up("cgbench: cannot open the workload's file");
    return fd;
}

static void work(struct worker *worker)
{
    const struct workload_config *config = worker->crew->config;
    const struct prime_settings *own = config->settings;
    bool reads = config->workload->variant != PLAIN;

    if (worker->index == (size_t)config->threads) {
        hand_out(config);
        return;
    }
    int fd = reads ? open_own_file(config) : -1;
    for (int32_t number; (number = own->has_counter ? count_off(config) : take());) {
        int32_t last = reads ? search_reading(number, fd, own->rewind) : search(number);
        bool divided = last < number / 2;
        crew_count(worker, PRIMES, !divided && number > 1);
        crew_count(worker, READS, reads ? (uint64_t)(last - 2 + divided) : 0);
    }
}

static bool run(const struct workload_config *config, FILE *metrics, struct error *err)
{
    static struct crew crew;
    const struct prime_settings *own = config->settings;

    /* The thread after the workers fills the slot. */
    crew = (struct crew){
        .config = config, .work = work, .size = (size_t)config->threads + !own->has_counter};
    if ((config->workload->variant != PLAIN && !prepare_files(config, err)) ||
        !crew_run(&crew, metrics, err))
        return false;
    fprintf(metrics, "primes=%" PRIu64 "\nreads=%" PRIu64 "\n", crew_total(&crew, PRIMES),
            crew_total(&crew, READS));
    return true;
}

#define PRIME_WORKLOAD                                                                             \
    .reports = "primes reads", .options = rows, .option_count = COUNT(rows),                       \
    .settings_size = sizeof(struct prime_settings), .configure = configure, .fit = fit, .run = run

const struct workload prime_workload = {
    .name = "prime",
    .summary = "a prime search by trial division",
    .neighbor = "prime",
    .variant = PLAIN,
    .sized_by = "--range --brief --work-cpus",
    PRIME_WORKLOAD,
};

const struct workload prime_private_workload = {
    .name = "prime-private",
    .summary = "the search, reading each thread's own file before every division",
    .neighbor = "prime-private",
    .variant = PRIVATE,
    .revision = 1,
    .sized_by = "--range --brief --work-cpus",
    PRIME_WORKLOAD,
};

const struct workload prime_shared_workload = {
    .name = "prime-shared",
    .summary = "the search, reading one shared file before every division",
    .neighbor = "prime-private",
    .variant = SHARED,
    .revision = 1,
    .sized_by = "--range --brief --work-cpus",
    PRIME_WORKLOAD,
};
