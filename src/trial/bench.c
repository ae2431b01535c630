#include "internal.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

static bool catch_signals(struct bench *bench, struct error *err)
{
    static const int caught[] = {SIGINT, SIGTERM, SIGQUIT, SIGCHLD, SIGTSTP, SIGCONT};
    struct sigaction hangup;
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < COUNT(caught); i++)
        sigaddset(&set, caught[i]);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        sigaddset(&set, SIGHUP);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &set, NULL);
    bench->signal_fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    bench->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    /* As a subreaper we hear of every orphan, and get its resource use. */
    return (bench->signal_fd >= 0 && bench->timer_fd >= 0 &&
            prctl(PR_SET_CHILD_SUBREAPER, 1) == 0) ||
           error_system(err, "cannot watch for signals");
}

static void remove_leftovers(struct pool *pool, const struct bench_request *request)
{
    struct strings removed = {0};
    struct error ignored; /* another user's leftovers are not ours to remove */

    nest_remove_stale(pool, request->layout, &removed, &ignored);
    if (removed.count)
        request->on_note("removed the groups that a killed cgbench left behind");
    scratch_remove_stale(pool, &removed);
}

bool bench_reserve(struct pool *pool, const struct bench_request *request, struct bench *bench,
                   struct error *err)
{
    *bench = (struct bench){.request = *request,
                            .scratch = scratch_choose(pool),
                            .scratch_fd = -1,
                            .signal_fd = -1,
                            .timer_fd = -1,
                            .guard_fd = -1,
                            .exits.fd = -1,
                            .tuning.journal_fd = -1,
                            .hotplug = {.list_fd = -1, .events_fd = -1}};
    if (request->topology->foreign) {
        error_input(err, "HWLOC_XMLFILE or HWLOC_SYNTHETIC describes another machine, which is "
                         "only good for planning");
        return error_hint(err, "add --dry-run, or unset it");
    }
    if (request->knobs.count && geteuid() != 0) {
        error_host(err, "tuning changes the host, which takes root");
        return error_hint(err, "run it with sudo");
    }
    getrlimit(RLIMIT_NOFILE, &bench->files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){bench->files.rlim_max, bench->files.rlim_max});
    if (!request->measures)
        return true;
    struct strings restored = {0};
    if (!reserve_cpus(pool, bench, err) || !tuning_undo_stale(pool, false, &restored, err))
        return false;
    FOR_EACH (knob, restored.items, restored.count)
        request->on_warning(
            text_format(pool, "restored %s, which a killed cgbench had changed", *knob));
    return true;
}

/* What the kernel refuses here leaves the timings whole. */
static void open_extras(struct pool *pool, struct bench *bench)
{
    struct error why;

    if (bench->request.counts_waits && !exits_open(pool, &bench->exits, &why))
        bench->no_waits = text_format(pool, "wait_s is empty for commands: %s", why.message);
    if (bench->request.counts_cycles)
        cycles_open(&bench->cycles, bench->guard, &cpu_events);
    if (bench->request.profiles &&
        !profiler_open(&bench->profiler, &bench->request.topology->arena, &why))
        bench->profile_fault = text_join(pool, text_copy(pool, why.message), "; ", why.hint);
}

static bool take_knobs(struct pool *pool, struct bench *bench, struct error *err)
{
    const struct pairs *knobs = &bench->request.knobs;
    struct strings paths = {0};

    if (knobs->count == 0)
        return true;
    FOR_EACH (knob, knobs->items, knobs->count)
        strings_add_once(pool, &paths, knob->name);
    bench->request.on_warning(text_format(
        pool, "this changes %s for the whole host during each trial, and puts it back afterwards",
        strings_join(pool, &paths, " and ")));
    return tuning_begin(pool, knobs, &bench->tuning, err);
}

bool bench_try(struct bench *bench, const struct cpu_limits *limits, struct error *err)
{
    SCRATCH_POOL(pool);
    struct cpu_group group = group_describe(&pool, &bench->nest, NULL, "try", GROUP_HELPER, limits);
    bool ok = group_create(&group, err) && group_check(&group, NULL, err);

    group_remove(&group);
    return ok;
}

bool bench_open(struct pool *pool, struct bench *bench, struct error *err)
{
    const struct bench_request *request = &bench->request;

    if (request->measures)
        remove_leftovers(pool, request);
    meter_open(pool, &cpus_probe, (struct probe_target){.cpus = &request->topology->arena},
               &bench->load);
    hotplug_open(&bench->hotplug);
    bench->launch = mmap(NULL, sizeof(*bench->launch), PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (bench->launch == MAP_FAILED)
        return error_system(err, "cannot map memory");
    struct cgroup_layout layout = *request->layout;

    if (!request->freezes)
        layout.places[CONTROLLER_FREEZER].version = 0;
    if (!nest_prepare(pool, &layout, request->own_parent, &bench->nest, err) ||
        !catch_signals(bench, err) || !guard_start(pool, bench, err))
        return false;
    open_extras(pool, bench);
    return nest_create(&bench->nest, err) && scratch_create(bench, err) &&
           take_knobs(pool, bench, err);
}

bool bench_close(struct bench *bench, struct error *err)
{
    struct signalfd_siginfo late;
    struct error later;

    kept_stop(bench, &later); /* if that fails, so does what follows */
    bool ok = bench->guard_fd < 0 || nest_remove(&bench->nest, err);
    if (!tuning_end(&bench->tuning, &later))
        ok = error_after(ok, err, &later);
    scratch_remove(bench->scratch);
    FOR_EACH (path, bench->request.made_files.items, bench->request.made_files.count)
        workload_remove_file(*path);
    guard_dismiss(bench, ok);
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    while (bench->signal_fd >= 0 && read(bench->signal_fd, &late, sizeof(late)) > 0)
        if (!bench->stop_signal && late.ssi_signo != SIGCHLD && late.ssi_signo != SIGCONT &&
            late.ssi_signo != SIGTSTP)
            bench->stop_signal = (int)late.ssi_signo;
    for (size_t i = 0; i < bench->reservation_count; i++)
        fd_close(&bench->reservations[i]);
    fd_close(&bench->scratch_fd);
    fd_close(&bench->signal_fd);
    fd_close(&bench->timer_fd);
    meter_close(&bench->load);
    exits_close(&bench->exits);
    cycles_close(&bench->cycles);
    profiler_close(&bench->profiler);
    hotplug_close(&bench->hotplug);
    return ok;
}
