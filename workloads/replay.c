/* Plays what `observe` recorded: each sample's CPU time comes at its moment, whatever became of the
 * earlier ones. */
#include "arrivals.h"
#include "cgbench/recording.h"
#include "crew.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum { LEAST_JOB_US = 50 }; /* less is kept for the next: waking up would cost as much */

struct job {
    int64_t at_ns, work_ns;
};

/* One for the process, since every case of a sweep names the same. */
static struct replay {
    char path[PATH_MAX];
    struct pool pool;
    struct job *jobs;
    size_t count;
    int64_t length_ns;
    int width;
} replay = {.pool.unforked = true};

static struct {
    _Atomic uint64_t next;
    pthread_mutex_t lock;
    struct histogram latency;
} player = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const struct option_row rows[] = {OPTION_THREADS("the most CPUs that were busy at once"),
                                         OPTION_DURATION("the recording's; it repeats")};

static void make_jobs(const struct trace *trace)
{
    int64_t owed_us = 0;

    FOR_EACH (s, trace->samples, trace->count) {
        int64_t parts = MAX(MIN(llround((double)s->used_us / s->span_us), replay.width), 1);

        if (trace_is_gap(trace, s))
            continue;
        owed_us += s->used_us;
        for (int64_t i = 0; owed_us >= LEAST_JOB_US && i < parts; i++)
            *PUSH(&replay.pool, replay.jobs, replay.count) =
                (struct job){replay.length_ns, owed_us * US / parts};
        owed_us = owed_us >= LEAST_JOB_US ? 0 : owed_us;
        replay.length_ns += s->span_us * US;
    }
}

static bool load(const char *path, struct error *err)
{
    SCRATCH_POOL(pool);
    struct recording recording;
    char real[PATH_MAX];

    if (realpath(path, real) && text_equal(real, replay.path))
        return true;
    if (!recording_load(&pool, path, &recording, err))
        return false;
    const struct observation *o = &recording.observation;
    if (o->has_members) {
        error_input(err, "%s is an observation of several groups", path);
        return error_hint(err, "observe the one to replay by itself");
    }
    pool_free(&replay.pool);
    replay = (struct replay){.pool.unforked = true,
                             .width = trace_width(&o->trace, o->count ? (int)o->seconds->cpus : 1)};
    make_jobs(&o->trace);
    if (replay.count && realpath(path, replay.path))
        return true;
    error_input(err, "%s recorded no use of CPU", path);
    return error_hint(err, "record a service under load with `cgbench observe`");
}

static bool configure(const struct options *options, struct workload_config *config,
                      struct error *err)
{
    if (!load(config->operand, err) ||
        !crew_configure(options, replay.width, replay.length_ns, config, err))
        return false;
    /* A sweep makes `latest` its own folder. */
    config->fixed_operand = replay.path;
    config->content = bytes_hash(0, replay.jobs, replay.count * sizeof(*replay.jobs));
    config->demand = NAN;
    return true;
}

static int64_t planned_ns(const struct crew *crew, uint64_t number)
{
    return crew->start_ns + (int64_t)(number / replay.count) * replay.length_ns +
           replay.jobs[number % replay.count].at_ns;
}

/* What waking up costs is taken off the work. */
static void play(struct worker *worker)
{
    int64_t due_ns = clock_thread_cpu_ns();

    for (uint64_t number;
         planned_ns(worker->crew, number = player.next++) < worker->crew->end_ns;) {
        clock_sleep_until(planned_ns(worker->crew, number));
        for (due_ns += replay.jobs[number % replay.count].work_ns; clock_thread_cpu_ns() < due_ns;)
            burn_ops(5);
        int64_t latency_ns = clock_now_ns() - planned_ns(worker->crew, number);
        pthread_mutex_lock(&player.lock);
        histogram_add(&player.latency, latency_ns);
        pthread_mutex_unlock(&player.lock);
    }
    clock_sleep_until(worker->crew->end_ns);
}

static bool run(const struct workload_config *config, FILE *metrics, struct error *err)
{
    static struct crew crew;
    uint64_t unfinished = 0;

    crew = (struct crew){.config = config, .work = play, .size = (size_t)config->threads};
    if (!crew_run(&crew, metrics, err))
        return false;
    int64_t end_ns = MIN(clock_now_ns(), crew.end_ns);
    pthread_mutex_lock(&player.lock);
    for (uint64_t number = player.latency.count; planned_ns(&crew, number) < end_ns;
         number++, unfinished++)
        histogram_add(&player.latency, end_ns - planned_ns(&crew, number));
    latency_write(metrics, &player.latency, unfinished);
    return true;
}

const struct workload replay_workload = {
    .name = "replay",
    .summary = "plays the use of CPU that `observe` recorded",
    .operand = "DIR",
    .example = "cgbench sweep --cpus 0.5,1 --workload 'replay cgbench-results/latest'",
    .reports = LATENCY_REPORTS,
    .options = rows,
    .option_count = COUNT(rows),
    .variant = 1,
    .configure = configure,
    .run = run,
};
