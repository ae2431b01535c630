/* --decide as the product runs it, from its loop to its verdicts, on a seeded host with drift,
 * heavy tails and bursts of noise. Only the heat and the clock are stood in for. */
#include "../../src/jobs/sweep/internal.h"
#include "../../src/run/internal.h"
#include "check.h"
#include "noise.h"

#include "cgbench/result.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { RUNS = 400, MOST_ROUNDS = 40, JOB_TRIALS = 60 };
#define DRIFT 0.003

struct host {
    struct random random;
    double level;
    int burst_left;
    double drift; /* of its level, for each trial */
    bool is_virtual;
};

static double next_trial(struct host *h, double truth)
{
    h->level += h->drift * normal(&h->random);
    h->burst_left = random_uniform(&h->random) < 0.02 ? 6 : MAX(h->burst_left - 1, 0);
    return truth * exp(h->level + 0.03 * heavy(&h->random) +
                       (h->burst_left ? 0.2 * random_uniform(&h->random) : 0));
}

static bool is_wrong(const struct estimate *e, double truth, struct bounds bounds)
{
    return (e->effect == EFFECT_SAME && fabs(log(truth)) > log1p(bounds.margin)) ||
           (e->effect == EFFECT_WORSE && truth <= 1 + bounds.lead) ||
           (e->effect == EFFECT_BETTER && truth >= 1 / (1 + bounds.lead)) ||
           (e->is_no_worse && truth > 1 + bounds.margin);
}

static struct host host;
static const double *truths; /* by case; a trial takes a second of the clock, whatever it reports */
static int64_t now_ns;

/* A job with two threads beside a neighbor, by mode. Its noise is that of xz on a shared host. */
struct job {
    double cpus[MECHANISMS], cpu_s[MECHANISMS];
};
static const struct job *job;

static void run_job(const struct record_case *c, double *values)
{
    double cpus = c->is_alone ? 1 + (c->mechanism == MECHANISM_SHARE) : job->cpus[c->mechanism];

    values[METRIC_CPUS_USED] = cpus * exp(0.025 * normal(&host.random));
    values[METRIC_CPU_S] =
        next_trial(&host, job->cpu_s[c->mechanism]) * exp(0.09 * normal(&host.random));
    values[METRIC_REAL_S] = values[METRIC_CPU_S] / values[METRIC_CPUS_USED];
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
int64_t __wrap_clock_now_ns(void);
bool __wrap_heat_run(struct pool *pool, struct bench *bench, const struct heat_request *request,
                     struct trial_result *results, bool *finished, struct error *err);
bool __wrap_folder_sync(struct folder *folder, double ahead_s, struct error *err);

int64_t __wrap_clock_now_ns(void)
{
    return now_ns;
}

bool __wrap_heat_run(struct pool *pool, struct bench *bench, const struct heat_request *request,
                     struct trial_result *results, bool *finished, struct error *err)
{
    const struct run *run = request->context;
    const struct record_case *c = &run->header.cases[*request->cases - run->plan.cases];
    struct row *rows = NEW(pool, struct row, c->tenant_count);

    (void)bench;
    (void)err;
    for (size_t t = 0; t < c->tenant_count; t++)
        row_clear(&rows[t]);
    if (job)
        run_job(c, rows->values);
    else
        rows->values[METRIC_CPU_S] = rows->values[METRIC_REAL_S] =
            next_trial(&host, truths[*request->cases - run->plan.cases]);
    *results = (struct trial_result){.record.rows = rows,
                                     .logs = NEW(pool, struct trial_log, c->tenant_count)};
    now_ns += SECOND;
    *finished = true;
    return true;
}

bool __wrap_folder_sync(struct folder *folder, double ahead_s, struct error *err)
{
    (void)folder;
    (void)ahead_s;
    (void)err;
    return true;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void ignore_progress(const struct progress *progress)
{
    (void)progress;
}

static void ignore_estimate(const struct run *run, double seconds)
{
    (void)run;
    (void)seconds;
}

/* Gives the record of a sweep over these modes, with time for so many rounds. It is saved nowhere.
 */
static const struct record *sweep(struct pool *pool, const char *modes,
                                  const struct record *baseline, bool is_baseline)
{
    static const int core_sizes[] = {1, 1};
    static const struct arena arena = {.cpus = 2, .cores = 2, .core_sizes = core_sizes};
    struct topology_cpu cpus[] = {{.id = 0, .core = 0}, {.id = 1, .core = 1}};
    struct topology topology = {.cpus = cpus,
                                .count = 2,
                                .arena = cpulist_of("0-1"),
                                .nodes = cpulist_of("0"),
                                .cores = 2,
                                .foreign = true};
    struct sweep flags = {.modes = modes,
                          .cpus = "1",
                          .neighbors = &(struct sweep_neighbor){NO_NEIGHBOR, false},
                          .neighbor_count = !job};
    struct run *run = NEW(pool, struct run, 1);
    struct experiment_source source = {0};
    struct error err;

    strings_add(pool, &flags.command, "job");
    *run = (struct run){pool,
                        {baseline ? gate_ask : result_ask, &topology, .baseline = baseline,
                         .is_baseline = is_baseline, .on_progress = ignore_progress,
                         .on_estimate = ignore_estimate},
                        .folder = folder_describe("simulated", OWNER_SELF)};
    assert_true(sweep_write(pool, &flags, &arena, &source, &(struct strings){0}, &err) &&
                experiment_parse(pool, &source, &arena, &run->experiment, &err) &&
                run_plan(run, &err));
    run->experiment.seed = (int64_t)(random_next(&host.random) >> 40);
    run->experiment.decide_ns =
        ((job ? JOB_TRIALS : MOST_ROUNDS * (int64_t)run->plan.count) * 2 + 1) * SECOND / 2;
    run->folder.record_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (host.is_virtual)
        pairs_set(pool, &run->host.facts, "virtual", "yes");
    run->request.baseline = NULL; /* or it would be copied */
    assert_true(run_begin_record(run, &err));
    run->request.baseline = baseline;
    rounds_begin(run);
    assert_true(run_schedule(run, &err));
    folder_close(&run->folder);
    record_settle(&run->folder.record);
    return &run->folder.record;
}

static void forget(const struct record *record)
{
    pool_free(&((struct folder *)((char *)record - offsetof(struct folder, record)))->pool);
}

struct faults {
    double wrong, missed; /* runs with a wrong verdict, and with an interval that misses */
};

static void count_faults(const struct inquiries *inquiries, struct bounds bounds,
                         struct faults *faults)
{
    bool any_wrong = false, any_missed = false;

    assert_true(inquiries->count > 0);
    FOR_EACH (at, inquiries->items, inquiries->count) {
        FOR_EACH (e, (*at)->estimates, (*at)->count) {
            double truth = truths[e->c->mechanism] / (e->base ? truths[e->base->mechanism] : 1);

            any_wrong = any_wrong || is_wrong(e, truth, bounds);
            any_missed = any_missed || truth < e->interval.low || truth > e->interval.high;
        }
    }
    faults->wrong += any_wrong;
    faults->missed += any_missed;
}

static struct faults as_shares(const char *scene, struct faults faults)
{
    faults = (struct faults){faults.wrong / RUNS, faults.missed / RUNS};
    print_message("%s: a wrong verdict %.3f, an interval that misses %.3f\n", scene, faults.wrong,
                  faults.missed);
    return faults;
}

/* The worst cases: each truth lies on a bound, or just beyond it. */
TEST(a_ranking_is_wrong_no_more_often_than_its_report_states)
{
    struct faults faults = {0};

    truths = (const double[]){1.01, 1.0501, 1};
    for (uint64_t seed = 0; seed < RUNS; seed++) {
        SCRATCH_POOL(pool);
        struct result result;

        host = (struct host){random_seeded(7, seed), .drift = DRIFT};
        result_make(&pool, sweep(&pool, "all", NULL, false), NULL, &result);
        count_faults(&result.analysis.inquiries, (struct bounds){0.05, 0.01, false}, &faults);
        forget(result.analysis.record);
    }
    faults = as_shares("a ranking", faults);
    assert_true(faults.wrong <= ALPHA && faults.missed <= ALPHA);
}

static double wrong_gates(const char *scene, struct host kind, const char *modes,
                          const double *new_truths)
{
    struct faults faults = {0};

    for (uint64_t seed = 0; seed < RUNS; seed++) {
        SCRATCH_POOL(pool);
        struct comparison gate;
        struct error err;

        host = kind;
        host.random = random_seeded(8, seed);
        truths = (const double[]){1, 1, 1};
        const struct record *old = sweep(&pool, modes, NULL, true);

        truths = new_truths;
        const struct record *new = sweep(&pool, modes, old, false);
        struct compare_request request = compare_request_of(old, new);

        assert_true(compare_sides(&pool, &request, &gate, &err));
        count_faults(&gate.inquiries, regression_bounds(0.05), &faults);
        forget(old);
        forget(new);
    }
    return as_shares(scene, faults).wrong;
}

TEST(a_gate_is_wrong_no_more_often_than_its_report_states)
{
    static const double one[] = {1.0501}, three[] = {1.05, 1.0501, 1.05};

    assert_true(wrong_gates("a guest that drifts",
                            (struct host){.drift = DRIFT, .is_virtual = true}, "cpuset",
                            one) <= ALPHA);
    assert_true(wrong_gates("steady metal", (struct host){.drift = 0}, "cpuset", one) <= ALPHA);
    assert_true(wrong_gates("the same, three cases", (struct host){.drift = 0}, "all", three) <=
                ALPHA);
    /* Metal is taken to be steady. docs/method.md states what it costs where that is not so. */
    assert_true(wrong_gates("metal that drifts", (struct host){.drift = DRIFT}, "cpuset", one) <=
                2 * ALPHA);
}

struct advised {
    double given, wrong; /* shares of the runs */
};

static void assert_idle_cases_are_spread(const struct record *record, const struct sweep_row *row)
{
    size_t idle = 0;

    FOR_EACH (c, record->cases, record->case_count)
        idle += c->is_alone ? c->trial_count : 0;
    assert_true(5 * idle <= record->trial_count && idle / MECHANISMS >= 3);
    assert_int_equal(row_last_round(record, row), 0);
}

static struct advised advise(const char *scene, struct job kind)
{
    struct advised found = {0};
    double best_s = INFINITY;

    job = &kind;
    for (int m = 0; m < MECHANISMS; m++)
        best_s = fmin(best_s, kind.cpu_s[m] / kind.cpus[m]);
    for (uint64_t seed = 0; seed < RUNS; seed++) {
        SCRATCH_POOL(pool);
        struct result result;

        host = (struct host){random_seeded(9, seed), .drift = 3 * DRIFT};
        result_make(&pool, sweep(&pool, "all", NULL, false), NULL, &result);
        const struct sweep_row *row = only_group(&result.sweep)->rows;
        int mode = row->advice.mode;

        found.given += (mode >= 0) / (double)RUNS;
        found.wrong +=
            (mode >= 0 && kind.cpu_s[mode] / kind.cpus[mode] > 1.05 * best_s) / (double)RUNS;
        assert_idle_cases_are_spread(result.analysis.record, row);
        forget(result.analysis.record);
    }
    job = NULL;
    print_message("%s: a recommendation %.3f, a wrong one %.3f\n", scene, found.given, found.wrong);
    return found;
}

/* The weight is the fastest alone, so it is the one that a weak rule would take. */
TEST(a_recommendation_is_seldom_wrong_where_cpu_time_is_equal)
{
    struct advised like_xz = advise("as measured for xz", (struct job){{1, 0.93, 0.95}, {1, 1, 1}});

    assert_true(like_xz.given >= 0.9 && like_xz.wrong <= ALPHA);
    assert_true(advise("on the border", (struct job){{1, 0.952, 0.952}, {1, 1, 1}}).wrong <= ALPHA);
}

/* docs/method.md states these rates. A tenth more CPU time is hidden by this noise. */
TEST(where_cpu_time_differs_much_the_time_decides)
{
    advise("a tenth more CPU time", (struct job){{1, 1, 1}, {1, 1.1, 1}});
    advise("the same, with the most CPUs", (struct job){{1, 0.96, 0.96}, {1.1, 1, 1}});
    advise("30% more, with the most CPUs", (struct job){{1, 0.93, 0.95}, {1.3, 1, 1}});
    assert_true(advise("30% more", (struct job){{1, 1, 1}, {1, 1.3, 1}}).wrong <= ALPHA);
    assert_true(advise("twice as much", (struct job){{1, 1.05, 1}, {1, 2, 1}}).wrong == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ranking_is_wrong_no_more_often_than_its_report_states),
        cmocka_unit_test(a_recommendation_is_seldom_wrong_where_cpu_time_is_equal),
        cmocka_unit_test(where_cpu_time_differs_much_the_time_decides),
        cmocka_unit_test(a_gate_is_wrong_no_more_often_than_its_report_states)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
