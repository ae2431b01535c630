/* Samples live groups, and saves a line a second for each. It changes nothing, and takes no CPU for
 * itself. */
#include "followed.h"

#include "cgbench/scheduler.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#define RESTART_PATIENCE_NS (3 * SECOND)
enum { SYNC_SECONDS = 30, FEW_GROUPS = 10, FINE_STEP_US = 5000, COARSE_STEP_US = 20000 };

struct recorder {
    struct observer *observer;
    struct followed_group *target; /* NULL where there are several, or none */
    struct crowd crowd;
    bool has_crowd;
    struct surroundings around;
    struct tracer tracer;
    int64_t due_ns;
    sigset_t signals;
};

static void sleep_until(struct recorder *r, int64_t when_ns)
{
    int64_t now = clock_now_ns(), left = MAX(when_ns - now, 0);
    int number = sigtimedwait(&r->signals, NULL, &(struct timespec){left / SECOND, left % SECOND});

    if (number > 0)
        r->observer->stop_signal = number;
    if (r->tracer.count)
        tracer_drain(&r->tracer);
}

static bool attach(struct recorder *r, const char *target, struct error *err)
{
    struct followed_group *g = followed_open(target, NULL, &r->around, r->crowd.step_us, err);

    if (!g)
        return false;
    followed_close(r->target);
    r->target = g;
    r->due_ns = clock_now_ns();
    return true;
}

/* A unit or a container that restarts gets its old path again; a new container keeps the name. */
static bool attach_again(struct recorder *r, int64_t end_ns)
{
    const struct observation *o = &r->observer->observation;
    struct error ignored;

    for (end_ns = MIN(end_ns, clock_now_ns() + RESTART_PATIENCE_NS);
         clock_now_ns() < end_ns && !r->observer->stop_signal;) {
        if (attach(r, o->group, &ignored))
            return true;
        sleep_until(r, clock_now_ns() + 100 * MS);
    }
    return !r->observer->stop_signal && isnan(number_or_nan(o->target)) &&
           attach(r, o->target, &ignored);
}

/* Until a second is over, or the target is. */
static void sample_second(struct recorder *r, int64_t end_ns)
{
    int64_t step_ns = r->crowd.step_us * US,
            close_ns = MIN(r->due_ns + SECOND - step_ns / 2, end_ns);

    do {
        r->due_ns = clock_next_step(r->due_ns, step_ns, clock_now_ns());
        sleep_until(r, MIN(r->due_ns, end_ns));
        FOR_EACH (g, r->crowd.groups, r->crowd.count)
            if (!(*g)->is_gone)
                followed_sample(*g);
    } while ((!r->target || followed_sample(r->target)) && r->due_ns < close_ns &&
             !r->observer->stop_signal);
}

static struct second second_without(enum watch_event event)
{
    return (struct second){.run_s = NAN,
                           .wait_s = NAN,
                           .turns = NAN,
                           .active_threads = NAN,
                           .busy_s = NAN,
                           .steal_s = NAN,
                           .cpus = 1,
                           .event = event};
}

static bool save_second(struct recorder *r, struct followed_group *g, struct error *err)
{
    struct second second = second_without(WATCH_ENDED);

    if (!g->is_gone)
        watched_look(&g->watched, &r->around, &second);
    second.of = g == r->target ? NULL : g->watched.group;
    bool ok = folder_add_second(&r->observer->folder, &second, &g->trace, err);
    g->trace.count = 0;
    return ok;
}

/* The last samples of a target that is gone are saved once it is known whether it came back. */
static bool save_target(struct recorder *r, int64_t end_ns, struct error *err)
{
    SCRATCH_POOL(pool);
    struct trace last = r->target->trace;

    if (!r->target->is_gone)
        return save_second(r, r->target, err);
    last.samples = COPY(&pool, last.samples, last.count);
    struct second second = second_without(attach_again(r, end_ns) ? WATCH_RESTARTED : WATCH_ENDED);
    surroundings_look(&r->around, &r->crowd.host, false);
    return folder_add_second(&r->observer->folder, &second, &last, err);
}

static bool save_waits(struct recorder *r, struct error *err)
{
    SCRATCH_POOL(pool);
    struct group_names names = group_names_read(&pool);
    struct waits waits;
    size_t kept = 0;

    tracer_drain(&r->tracer);
    ledger_take(&pool, &r->tracer.ledger, r->tracer.drained_ns, &waits);
    FOR_EACH (wait, waits.items, waits.count) {
        if (wait->wait_s > 0 &&
            (crowd_holds(&r->crowd, wait->victim) ||
             (r->target && path_below(wait->victim, r->target->watched.group)))) {
            wait->name = *wait->culprit == '/' ? group_name(&pool, &names, wait->culprit) : NULL;
            waits.items[kept++] = *wait;
        }
    }
    waits.count = kept;
    return folder_add_waits(&r->observer->folder, &waits, err);
}

static bool record(struct recorder *r, struct error *err)
{
    struct observer *o = r->observer;
    bool is_last = false;

    r->due_ns = clock_now_ns();
    for (int64_t count = 1, end_ns = r->due_ns + o->duration_ns; !is_last; count++) {
        sample_second(r, end_ns);
        is_last = o->stop_signal || r->due_ns >= end_ns;
        surroundings_look(&r->around, &r->crowd.host, is_last);
        FOR_EACH (g, r->crowd.groups, r->crowd.count)
            if (!save_second(r, *g, err))
                return false;
        crowd_drop_gone(&r->crowd);
        if (r->target && !save_target(r, end_ns, err))
            return false;
        is_last = is_last || o->stop_signal || (r->target && r->target->is_gone);
        if (r->has_crowd && !is_last && !crowd_admit(&r->crowd, &o->folder, &r->around, err))
            return false;
        if ((is_last || count % SYNC_SECONDS == 0) &&
            ((r->tracer.count && !save_waits(r, err)) || !folder_sync(&o->folder, INFINITY, err)))
            return false;
    }
    return true;
}

static bool find_tops(struct recorder *r, struct error *err)
{
    struct observer *o = r->observer;
    struct crowd *c = &r->crowd;

    if (!cgroup_find_target(o->pool, "/", &c->host, err))
        return false;
    if (o->targets.count == 0)
        strings_add(o->pool, &c->tops, "");
    FOR_EACH (target, o->targets.items, o->targets.count) {
        struct watched w;
        bool ok = watched_open(o->pool, *target, NULL, &w, err);

        watched_close(&w);
        if (!ok)
            return false;
        strings_add_once(o->pool, &c->tops, w.group);
    }
    return true;
}

/* One target is watched as a whole. So is each group that holds processes, if there are several. */
static bool choose_groups(struct recorder *r, struct error *err)
{
    struct observer *o = r->observer;
    SCRATCH_POOL(pool);

    if (!find_tops(r, err))
        return false;
    size_t count = crowd_list(&pool, &r->crowd).count;
    if (count > MOST_FOLLOWED) {
        error_input(err, "%zu groups hold processes, and at most %d can be watched at once", count,
                    MOST_FOLLOWED);
        return error_hint(err, "name some of their parents; `cgbench top` lists them");
    }
    if (count == 0 && o->targets.count == 0) {
        error_host(err, "no group that can be seen from here holds a process");
        if (!cgroup_is_root(o->pool, &r->crowd.host.places[CONTROLLER_CPUACCT]))
            return error_hint(
                err,
                "this container sees only its own group: it needs both the host's cgroup namespace "
                "and its files, as with --cgroupns host -v /sys/fs/cgroup:/sys/fs/cgroup:ro");
        return error_hint(err, "on cgroup v1, units need CPUAccounting=yes");
    }
    r->has_crowd = o->targets.count != 1 || count > 1;
    r->crowd.step_us = o->step_us ?: count > FEW_GROUPS ? COARSE_STEP_US : FINE_STEP_US;
    surroundings_look(&r->around, &r->crowd.host, false);
    return o->targets.count != 1 || attach(r, *o->targets.items, err);
}

static void describe(struct recorder *r)
{
    struct observer *o = r->observer;
    struct group_names names = group_names_read(o->pool);
    struct error why = {0};

    o->observation =
        r->target
            ? followed_describe(o->pool, r->target, &names)
            : (struct observation){.group = "/", .weight = NAN, .trace.step_us = r->crowd.step_us};
    o->observation.target =
        o->targets.count ? strings_join(o->pool, &o->targets, ", ") : "this host";
    o->observation.request = o->request;
    o->observation.has_members = r->has_crowd;
    if (o->traces && !tracer_open(&r->tracer, &r->around.online, &why))
        o->observation.trace_fault =
            text_join(o->pool, text_copy(o->pool, why.message), "; ", text_copy(o->pool, why.hint));
}

static bool begin(struct recorder *r, struct error *err)
{
    struct observer *o = r->observer;
    struct record header = {.version = CGBENCH_VERSION,
                            .name = "observe",
                            .command = o->command,
                            .question = {.goal = GOAL_OBSERVE, .margin = NAN}};
    struct host_facts host;

    host_describe(o->pool, o->topology, &host);
    describe(r);
    sigprocmask(SIG_BLOCK, &r->signals, NULL);
    o->is_saved = folder_begin_run(&o->folder, &header,
                                   &(struct record_start){.date = run_date(o->pool),
                                                          .boot_id = host.boot_id,
                                                          .host = host.facts},
                                   err) &&
                  folder_add_observation(&o->folder, &o->observation, err);
    if (o->is_saved)
        o->on_begin(o);
    return o->is_saved && (!r->has_crowd || crowd_admit(&r->crowd, &o->folder, &r->around, err));
}

static void prepare_process(struct recorder *r)
{
    struct sigaction hangup;
    struct rlimit files;

    sigemptyset(&r->signals);
    sigaddset(&r->signals, SIGINT);
    sigaddset(&r->signals, SIGTERM);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        sigaddset(&r->signals, SIGHUP);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

bool observer_record(struct observer *o, struct error *err)
{
    struct recorder r = {.observer = o};
    struct account account;
    struct error later;

    prepare_process(&r);
    bool ok = account_find(o->pool, o->user, &account, err);
    o->folder = folder_describe(o->out, account_owner(&account));
    ok = ok && (folder_check_free(&o->folder, err) || error_hint(err, "choose another --out")) &&
         choose_groups(&r, err) && begin(&r, err) && record(&r, err);
    tracer_close(&r.tracer);
    followed_close(r.target);
    FOR_EACH (g, r.crowd.groups, r.crowd.count)
        followed_close(*g);
    surroundings_close(&r.around);
    if (o->is_saved && !folder_read_recording(&o->folder, &o->recording, &later))
        ok = o->is_saved = error_after(ok, err, &later);
    return ok;
}
