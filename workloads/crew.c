#include "crew.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Starting as many takes milliseconds, which a small budget stretches. */
enum { MANY_THREADS = 64 };

bool crew_configure(const struct options *options, int64_t default_threads, int64_t default_ns,
                    struct workload_config *config, struct error *err)
{
    bool automatic = text_equal(options_get(options, "--threads"), "auto");

    config->threads = automatic ? 0 : default_threads;
    config->duration_ns = config->loop ? 0 : default_ns;
    if (!automatic &&
        !options_integer(options, "--threads", 1, MOST_THREADS, &config->threads, err))
        return false;
    config->demand = automatic ? NAN : (double)config->threads;
    config->starts_early = config->workload->sized_by && config->threads > MANY_THREADS;
    config->work_cpus = config->arena;
    return options_integer(options, "--work-cpus", 1, MOST_THREADS, &config->work_cpus, err) &&
           options_duration(options, "--duration", MS, &config->duration_ns, err);
}

void burn_ops(unsigned count)
{
    uint64_t state = count;
    for (unsigned i = 0; i < count * 1000; i++) {
        state = state * 6364136223846793005ULL + 1;
        __asm__ volatile("" : "+r"(state));
    }
}

void crew_count(struct worker *worker, int counter, uint64_t amount)
{
    uint64_t before = atomic_load_explicit(&worker->counters[counter], memory_order_relaxed);
    atomic_store_explicit(&worker->counters[counter], before + amount, memory_order_relaxed);
}

uint64_t crew_total(const struct crew *crew, int counter)
{
    uint64_t total = 0;
    for (size_t i = 0; i < crew->size; i++)
        total += crew->workers[i].counters[counter];
    return total - crew->before_window[counter];
}

/* The second field of schedstat is the time spent runnable but not running. */
static int64_t queue_wait_ns(const char *schedstat)
{
    const char *second = schedstat ? strchr(schedstat, ' ') : NULL;
    return second ? strtoll(second, NULL, 10) : 0;
}

static int64_t crew_wait_ns(const struct crew *crew)
{
    SCRATCH_POOL(pool);
    struct strings threads = file_list(&pool, "/proc/self/task", true);
    int64_t total = 0;

    for (size_t i = 0; i < threads.count; i++)
        total += queue_wait_ns(file_text(&pool, "/proc/self/task/%s/schedstat", threads.items[i]));
    if (crew->forks)
        FOR_EACH (worker, crew->workers, crew->size)
            total += queue_wait_ns(file_text(&pool, "/proc/%d/schedstat", worker->process));
    return total - crew->wait_before_ns;
}

/* The child is left a zombie, so that its run-queue wait can still be read. */
static void work_in_a_process(struct worker *worker)
{
    pid_t parent = getpid(), child = fork();
    siginfo_t end;

    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
            worker->crew->work(worker);
        _exit(0);
    }
    worker->process = child;
    if (child < 0)
        worker->error = errno;
    else if (waitid(P_PID, (id_t)child, &end, WEXITED | WNOWAIT) == 0 && end.si_code != CLD_EXITED)
        worker->error = ECANCELED;
}

static void *worker_main(void *argument)
{
    struct worker *worker = argument;
    struct crew *crew = worker->crew;

    if (crew->prepare)
        crew->prepare(worker);
    if (crew->is_held) {
        pthread_barrier_wait(&crew->barrier);
        pthread_barrier_wait(&crew->barrier);
    } else if (++crew->started == crew->size) {
        harness_tell();
    }
    (crew->forks ? work_in_a_process : crew->work)(worker);
    if (--crew->running == 0 || worker->error)
        kill(getpid(), SIGUSR2);
    /* The thread stays, so that its run-queue wait can still be read. */
    for (;;)
        pause();
    return NULL;
}

static bool start_workers(struct crew *crew, struct error *err)
{
    pthread_attr_t attributes;
    int code = 0;

    crew->workers = mmap(NULL, crew->size * sizeof(struct worker), PROT_READ | PROT_WRITE,
                         (crew->forks ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS, -1, 0);
    if (crew->workers == MAP_FAILED)
        return error_system(err, "cannot start %zu threads", crew->size);
    crew->running = crew->size;
    for (size_t i = 0; i < crew->size; i++)
        crew->workers[i] = (struct worker){.index = i, .crew = crew};

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    for (size_t i = 0; i < crew->size && code == 0; i++) {
        pthread_t thread;
        code = pthread_create(&thread, &attributes, worker_main, &crew->workers[i]);
    }
    pthread_attr_destroy(&attributes);
    errno = code;
    return code == 0 || error_system(err, "cannot start %zu threads", crew->size);
}

static void begin_window(struct crew *crew)
{
    for (int i = 0; i < CREW_COUNTERS; i++)
        crew->before_window[i] += crew_total(crew, i);
    if (crew->on_window)
        crew->on_window();
    crew->wait_before_ns += crew_wait_ns(crew);
}

static void await_end(struct crew *crew, const sigset_t *signals)
{
    for (int64_t now; (now = clock_now_ns()) < crew->end_ns;) {
        int64_t left = MIN(crew->end_ns, pace_mark(crew)) - now;
        struct timespec timeout = {.tv_sec = left / SECOND, .tv_nsec = left % SECOND};
        int number = sigtimedwait(signals, NULL, &timeout);
        if (number == SIGUSR1)
            begin_window(crew);
        else if (number > 0)
            return;
    }
}

static void start_clock(struct crew *crew)
{
    crew->start_ns = clock_now_ns();
    crew->end_ns =
        crew->config->duration_ns ? crew->start_ns + crew->config->duration_ns : INT64_MAX;
}

static void release_workers(struct crew *crew, double gate)
{
    char byte = 0;

    pthread_barrier_wait(&crew->barrier);
    begin_window(crew);
    harness_tell();
    if (gate > 2 && gate < 1e6 && read((int)gate, &byte, 1) != 0)
        _exit(EXIT_FAILURE);
    start_clock(crew);
    pthread_barrier_wait(&crew->barrier);
}

bool crew_run(struct crew *crew, FILE *metrics, struct error *err)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) { /* as under nohup */
        signal(SIGHUP, SIG_DFL);
        sigaddset(&signals, SIGHUP);
    }
    sigaddset(&signals, SIGUSR1);
    sigaddset(&signals, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    double gate = number_or_nan(getenv(ENV_GATE_FD));
    crew->is_held = crew->prepare || !isnan(gate);
    pthread_barrier_init(&crew->barrier, NULL, (unsigned)crew->size + 1);
    start_clock(crew);
    if (!start_workers(crew, err))
        return false;
    if (crew->is_held)
        release_workers(crew, gate);
    await_end(crew, &signals);
    if (metrics != stdout) {
        pace_report(crew, metrics);
        if (access("/proc/self/schedstat", R_OK) == 0)
            fprintf(metrics, "wait_s=%.6f\n", (double)crew_wait_ns(crew) / SECOND);
    }
    FOR_EACH (worker, crew->workers, crew->size) {
        errno = worker->error;
        if (errno)
            return error_system(err, "thread %zu gave up", worker->index);
        if (worker->process > 0 && kill(worker->process, SIGKILL) == 0)
            waitpid(worker->process, NULL, 0);
    }
    return true;
}

bool crew_run_ops(const struct workload_config *config, void (*prepare)(struct worker *),
                  void (*work)(struct worker *), FILE *metrics, struct error *err)
{
    static struct crew crew;

    crew = (struct crew){
        .config = config, .prepare = prepare, .work = work, .size = (size_t)config->threads};
    if (!crew_run(&crew, metrics, err))
        return false;
    fprintf(metrics, "ops=%" PRIu64 "\n", crew_total(&crew, 0));
    return true;
}
