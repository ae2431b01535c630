/* libFuzzer targets for every parser of ours. Run them with scripts/fuzz. */
#include "../../src/cli/cli.h"
#include "../../src/jobs/observe/internal.h"

#include "cgbench/file.h"
#include "cgbench/input.h"
#include "cgbench/jobs/import.h"
#include "cgbench/jobs/inspect.h"
#include "cgbench/pipeline.h"
#include "cgbench/run.h"
#include "cgbench/scheduler.h"
#include "cgbench/units.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

static struct error err;
static const struct arena arena = {.cpus = 4, .cores = 4, .core_sizes = (const int[]){1, 1, 1, 1}};

static void fuzz_units(struct pool *pool, const char *text, size_t size)
{
    struct cpulist list, again;
    int64_t whole = 0;
    double real = 0;

    (void)size;
    bytes_parse(text, &whole, &err);
    cpus_parse(text, &real, &err);
    percent_parse(text, &real, &err);
    if (duration_parse(text, &whole, &err) &&
        !duration_parse(duration_text(pool, whole), &whole, &err))
        abort();
    if (cpulist_parse(text, &list, &err) &&
        (!cpulist_parse(cpulist_text(pool, &list), &again, &err) ||
         memcmp(&list, &again, sizeof(list)) != 0))
        abort();
}

/* A command's words must come through the experiment file of a sweep as they are. */
static void sweep_over(struct pool *pool, const struct strings *words)
{
    struct sweep sweep = {.modes = "quota", .cpus = "4", .command = *words};
    struct experiment_source source = {0};
    struct experiment experiment;

    if (!sweep_write(pool, &sweep, &arena, &source, &(struct strings){0}, &err) ||
        !experiment_parse(pool, &source, &arena, &experiment, &err) ||
        !text_equal(words_quote(pool, words), words_quote(pool, &experiment.cases->tenants->words)))
        abort();
}

static void fuzz_workload(struct pool *pool, const char *text, size_t size)
{
    struct strings words;

    (void)size;
    if (!words_split(pool, text, &words, &err))
        return;
    workload_configure(pool, words.items, &(struct workload_config){.arena = 4}, &err);
    if (words.count > 0 && !strchr(text, '{'))
        sweep_over(pool, &words);
}

static void fuzz_experiment(struct pool *pool, const char *text, size_t size)
{
    struct topology_cpu cpus[] = {
        {.id = 0, .core = 0}, {.id = 1, .core = 1}, {.id = 2, .core = 2}, {.id = 3, .core = 3}};
    struct topology topology = {.cpus = cpus,
                                .count = COUNT(cpus),
                                .arena = cpulist_of("0-3"),
                                .nodes = cpulist_of("0"),
                                .cores = 4};
    struct run *run = NEW(pool, struct run, 1);

    topology.foreign = true;
    *run = (struct run){.pool = pool, .request.topology = &topology};
    if (experiment_parse(pool,
                         &(struct experiment_source){.text = utf8_decode(pool, text, size, &size)},
                         &arena, &run->experiment, &err) &&
        run_plan(run, &err))
        if (study_check(&run->header, run_known_metrics(run), &err) &&
            run->header.question.goal == GOAL_SIZE && size_check(run, &err))
            size_count_trials(run);
}

static void fuzz_spellings(struct pool *pool, const char *text, size_t size)
{
    static const char *const tools[] = {"docker", "kubernetes", "systemd", "openvz"};

    (void)size;
    for (size_t i = 0; i < COUNT(tools); i++) {
        const char *file =
            text_format(pool, "tenants:\n a:\n  workload: spin\n  %s: %s\n", tools[i], text);
        fuzz_experiment(pool, file, strlen(file));
    }
}

/* A whole file of any tool, which each reader gets too. */
static void fuzz_manifest(struct pool *pool, const char *text, size_t size)
{
    const char *path = text_format(pool, "%s/manifest", getenv("CGBENCH_FUZZ_ROOT")),
               *key = text_format(pool, "{file: %s}", path);
    SCOPED_FD fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

    if (!file_write_all(fd, text, size))
        abort();
    fuzz_spellings(pool, key, 0);
    if (import_write(pool, &(struct strings){&path, 1}, NULL, &text, &(struct strings){0}, &err))
        fuzz_experiment(pool, text, strlen(text));
}

/* The first line is a --try, and the rest the deployed file. */
static void fuzz_try(struct pool *pool, const char *text, size_t size)
{
    const char *path = text_format(pool, "%s/deployed", getenv("CGBENCH_FUZZ_ROOT")),
               *tried = text_slice(pool, text, strcspn(text, "\n"));
    SCOPED_FD fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    struct sweep sweep = {.deployed = {&path, 1}, .tries = {&tried, 1}};
    struct experiment_source source = {0};

    if (!file_write_all(fd, text + strlen(tried), size - strlen(tried)))
        abort();
    if (try_write(pool, &sweep, &arena, &source, &(struct strings){0}, &err))
        fuzz_experiment(pool, source.text, strlen(source.text));
}

static void fuzz_claims(struct pool *pool, const char *text, size_t size)
{
    static struct pool kept;
    static struct record record;
    struct result result;
    struct targets targets;

    (void)size;
    if (!record.path && !record_load(&kept, "tests/fuzz/records/sweep.jsonl", &record, &err))
        abort();
    targets_parse(pool, text, &targets, &err);
    record.writeup.claims = NEW(pool, struct claim, 1);
    record.writeup.claims[0] =
        (struct claim){.name = "fuzzed", .measure = text, .least = 0, .most = 1};
    record.writeup.claim_count = 1;
    study_check(&record, NULL, &err);
    result_make(pool, &record, NULL, &result);
}

/* The input is mountinfo, the process's groups, its status and every cgroup file, between \1
 * bytes. */
static void fuzz_cgroup(struct pool *pool, const char *text, size_t size)
{
    static const char *const dirs[] = {"proc", "proc/self", "c", "c/a"};
    static const char *const files[] = {
        "proc/self/mountinfo", "proc/self/cgroup",    "proc/self/status", "c/a/cpu.max",
        "c/cpu.cfs_quota_us",  "c/cpu.cfs_period_us", "c/a/cpuset.cpus",  "c/a/cpu.shares"};
    const char *root = getenv("CGBENCH_FUZZ_ROOT");
    struct strings parts = text_split(pool, text, '\1');
    struct process_limits limits;

    (void)size;
    for (size_t i = 0; root && i < COUNT(dirs); i++)
        mkdir(text_format(pool, "%s/%s", root, dirs[i]), 0700);
    for (size_t i = 0; root && i < COUNT(files); i++) {
        SCOPED_FD fd =
            open(text_format(pool, "%s/%s", root, files[i]), O_WRONLY | O_CREAT | O_TRUNC, 0600);
        if (i < parts.count)
            file_write_all(fd, parts.items[i], strlen(parts.items[i]));
    }
    if (!root || (limits_inspect(pool, root, "self", &limits, &err) &&
                  !(limits.threads >= 1 && limits.most_cpus > 0)))
        abort();
}

static void fuzz_metrics(struct pool *pool, const char *text, size_t size)
{
    struct row row;

    row_clear(&row);
    row_add_metrics(pool, &row, text, size, &(struct strings){0}, size % 2);
    for (size_t i = 0; i < row.own_count; i++)
        if (column_is_taken(row.own[i].name) || !isfinite(row.own[i].value))
            abort();
}

/* The first line is an extractor, and all of it a tool's output, and a shell line. */
static void fuzz_extract(struct pool *pool, const char *text, size_t size)
{
    struct extractors extractors = {0};
    struct extracted *found = NULL;
    struct secrets secrets = {0};

    size = 0;
    if (extractors_add(pool, text_slice(pool, text, strcspn(text, "\n")), &extractors, &err))
        extractors_apply(pool, &extractors, text, &found, &size, &err);
    secrets_find_in_words(pool, text, &secrets);
    secrets_find_in_yaml(pool, text, &secrets);
    secrets_hide(pool, &secrets, text);
    pipeline_watch(pool, text, "file");
}

static void fuzz_record(struct pool *pool, const char *text, size_t size)
{
    static FILE *sink;
    FILE *in = fmemopen((void *)text, size, "r");
    struct record record;
    struct result result;
    struct report report;

    struct recording recording;
    struct survey survey;
    bool is_read = in && record_read(pool, in, "record", &record, &err);

    sink = sink ? sink : fopen("/dev/null", "w");
    if (is_read && record.question.goal == GOAL_OBSERVE) {
        fseek(in, 0, SEEK_SET);
        if (recording_read(pool, in, "record", &recording, &err) &&
            survey_make(pool, &recording, 1, (struct what_if_request){.aim = NAN}, &survey, &err)) {
            report_survey(pool, &survey, true, &report);
            FOR_EACH (format, formats, format_count)
                if ((*format)->full || format_is_offered(*format, FOR_OBSERVE))
                    (*format)->write(sink, &report);
            report_free(&report);
        }
    } else if (is_read) {
        result_make(pool, &record, NULL, &result);
        result_add_gate(&result,
                        &(struct compare_request){.old = {&record, 1}, .new = {&record, 1}}, &err);
        result_report(&result, true, &report);
        for (size_t i = 0; i < format_count; i++)
            if (formats[i]->subjects != SHOWS_OBSERVATIONS)
                formats[i]->write(sink, &report);
        report_free(&report);
    }
    if (in)
        fclose(in);
}

static const char *any_group(struct pool *pool, uint32_t thread)
{
    return thread % 5 ? text_format(pool, "/%u", thread % 3) : NULL;
}

static void fuzz_tracer(struct pool *pool, const char *text, size_t size)
{
    enum { RECORD_BYTES = 40 };
    struct tracer tracer = {.ledger.group_of = any_group};

    for (enum sched_kind kind = 0; kind < SCHED_KINDS; kind++)
        if (!tracepoint_parse(kind, text, &tracer.points[kind]))
            tracer.points[kind] = (struct tracepoint){(uint16_t)kind, 4, 8, 12};
    ledger_open(&tracer.ledger);
    for (size_t at = 0; at < size; at += RECORD_BYTES)
        tracer_add(&tracer, (int)(at % 3), text + at, MIN(size - at, RECORD_BYTES));
    ledger_take(pool, &tracer.ledger, 0, &(struct waits){0});
    tracer_close(&tracer);
}

/* The same bytes as /proc/kallsyms, as a message of taskstats, and as records of a profile and of a
 * trace. */
static void fuzz_kernel(struct pool *pool, const char *text, size_t size)
{
    enum { RECORD_BYTES = 48 };
    FILE *in = fmemopen((void *)text, size, "r");
    struct symbols symbols = in ? symbols_read(pool, in) : (struct symbols){0};
    struct tally tally = {
        .pool = pool, .symbols = &symbols, .owners = NEW(pool, struct hits, 1), .to_ns = INT64_MAX};

    exits_parse(pool, text, size, &(struct tasks){0});
    if (size % sizeof(uint64_t) == 0) /* as every record is; a ledger is slow to set up */
        fuzz_tracer(pool, text, size);
    tally_follow(&tally, 1, 0);
    for (size_t at = 0; at < size; at += RECORD_BYTES)
        tally_add(&tally, text + at, size - at < RECORD_BYTES ? size - at : RECORD_BYTES);
    if (in)
        fclose(in);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct fuzz_target {
        const char *name;
        void (*run)(struct pool *pool, const char *text, size_t size);
    } targets[] = {
        {"units", fuzz_units},           {"workload", fuzz_workload}, {"spellings", fuzz_spellings},
        {"experiment", fuzz_experiment}, {"claims", fuzz_claims},     {"cgroup", fuzz_cgroup},
        {"metrics", fuzz_metrics},       {"record", fuzz_record},     {"kernel", fuzz_kernel},
        {"extract", fuzz_extract},       {"manifest", fuzz_manifest}, {"try", fuzz_try}};
    const struct fuzz_target *target = LOOKUP(getenv("CGBENCH_FUZZ_TARGET"), targets);
    SCRATCH_POOL(pool);

    if (!target)
        abort();
    target->run(&pool, text_slice(&pool, (const char *)data, size), size);
    return 0;
}
