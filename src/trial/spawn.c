/* A child's life between fork and exec. Its environment is made before, since after the fork every
 * page touched is a fault. */
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static void tell_load(struct pool *pool, const struct heat *h, struct pairs *changes)
{
    const struct trial_search *search = &h->request->search;

    pairs_set(pool, changes, ENV_PROGRESS,
              heat_warms(h) ? text_format(pool, "%s/" PROGRESS_FILE, h->bench->scratch) : NULL);
    pairs_set(pool, changes, ENV_IS_WARM, h->server && h->server->is_adopted ? "1" : NULL);
    pairs_set(pool, changes, ENV_SEARCH, search->keeps_server ? "1" : NULL);
    pairs_set(pool, changes, ENV_BOUND,
              search->quantile > 0 ? text_format(pool, "%g %g", search->quantile, search->bound_ms)
                                   : NULL);
}

/* A NULL value takes the variable away. */
static struct pairs changes_for(struct pool *pool, const struct heat *h, const struct member *m,
                                bool builtin, bool tells_ready)
{
    const struct account *account = &h->bench->request.account;
    struct pairs changes = {0};

    if (account->differs && account->name) {
        pairs_set(pool, &changes, "USER", account->name);
        pairs_set(pool, &changes, "LOGNAME", account->name);
        pairs_set(pool, &changes, "HOME", account->home);
    }
    pairs_set(pool, &changes, ENV_ARENA,
              text_format(pool, "%zu", h->bench->request.topology->count));
    pairs_set(pool, &changes, ENV_SEED,
              text_format(pool, "%" PRIu64, h->request->seed + (uint64_t)(m - h->members)));
    pairs_set(pool, &changes, ENV_METRICS,
              m->metrics_name ? text_format(pool, "%s/%s", h->bench->scratch, m->metrics_name)
                              : "/dev/null");
    pairs_set(pool, &changes, ENV_LOOP, builtin && m->tenant->config->loop ? "1" : NULL);
    pairs_set(pool, &changes, ENV_READY_FD,
              tells_ready ? text_format(pool, "%d", h->gates.acks[WRITE_END]) : NULL);
    pairs_set(pool, &changes, ENV_GATE_FD,
              builtin && member_starts_early(m)
                  ? text_format(pool, "%d", h->gates.foreground[READ_END])
                  : NULL);
    pairs_set(pool, &changes, ENV_OWN_SERVER,
              m->tenant->is_load && h->server && !h->server->is_adopted ? "1" : NULL);
    if (builtin && m == h->load_member)
        tell_load(pool, h, &changes);
    FOR_EACH (variable, m->tenant->env.items, m->tenant->env.count)
        pairs_set(pool, &changes, variable->name, variable->value);
    return changes;
}

static bool is_changed(const struct pairs *changes, const char *entry)
{
    FOR_EACH (change, changes->items, changes->count)
        if (text_starts(entry, change->name) && entry[strlen(change->name)] == '=')
            return true;
    return false;
}

static char **environment_make(struct pool *pool, const struct heat *h, const struct member *m,
                               bool builtin, bool tells_ready)
{
    struct pairs changes = changes_for(pool, h, m, builtin, tells_ready);
    struct strings entries = {0};

    for (char **entry = environ; *entry; entry++)
        if (!is_changed(&changes, *entry))
            strings_add(pool, &entries, *entry);
    FOR_EACH (change, changes.items, changes.count)
        if (change->value)
            strings_add(pool, &entries, text_format(pool, "%s=%s", change->name, change->value));
    return (char **)entries.items;
}

struct launch {
    const struct cpu_group *group;
    const char *const *argv;
    bool builtin, is_helper, tells_ready;
    int gate;        /* -1: start at once */
    bool keeps_gate; /* the built-in waits there itself */
};

static bool become_user(const struct account *account, struct error *err)
{
    return !account->differs ||
           (setgroups((size_t)account->group_count, account->groups) == 0 &&
            setgid(account->gid) == 0 && setuid(account->uid) == 0) ||
           error_system(err, "cannot become user %u", account->uid);
}

/* A built-in takes the harness's signals with sigwait, so they stay blocked across its exec. */
static void reset_signals(bool builtin)
{
    sigset_t set;

    sigemptyset(&set);
    if (builtin) {
        sigaddset(&set, SIGUSR1);
        sigaddset(&set, SIGTERM);
    }
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    sigprocmask(SIG_SETMASK, &set, NULL);
}

static bool settle_in(const struct heat *h, const struct member *m, const struct launch *launch,
                      struct error *err)
{
    struct cpulist own = cpulist_of(m->planned->by_mask ? m->planned->cpus : NULL);
    const struct cpulist *arena = m->planned->by_mask ? &own : &h->bench->request.topology->arena;

    /* The mask is the whole arena, so that any narrower confinement is the cpuset's doing. */
    if (!cpulist_set_affinity(0, arena))
        return error_system(err, "cannot run on the experiment's CPUs");
    if (!group_join(launch->group, err))
        return false;
    if (!launch->group->pinned)
        cpulist_set_affinity(0, arena);
    if (!launch->is_helper && m->tenant->nice &&
        setpriority(PRIO_PROCESS, 0, (int)m->tenant->nice) != 0)
        return error_system(err, "cannot set nice to %d", (int)m->tenant->nice);
    scout_enter(h, launch->is_helper);
    return become_user(&h->bench->request.account, err);
}

/* Before the gate, so that the search is not timed. */
static const char *find_program(struct pool *pool, const char *name)
{
    return strchr(name, '/') ? name : path_find_program(pool, name) ?: name;
}

static const char *advice_for(const struct launch *launch, int code)
{
    if (launch->builtin && code == EACCES)
        return "; built-ins run as the user: `chmod a+rx` the program and the folders above it, or "
               "add --user root";
    return code == ENOENT && strpbrk(launch->argv[0], " |<>;")
               ? "; a command is a list of words, with no shell: leave out the quotes, or write sh "
                 "-c 'LINE'"
               : "";
}

static _Noreturn void child_main(const struct heat *h, const struct member *m,
                                 const struct launch *launch, char **environment, pid_t harness)
{
    struct error err;
    struct rusage usage;
    char byte = 0;

    dup2(m->outlets[launch->is_helper ? SPEAKER_HELPER : SPEAKER_TENANT].ends[WRITE_END],
         STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    /* At once, for the guard waits for the last copy of its pipe to close. */
    fd_close_others((int[]){launch->gate, h->gates.acks[WRITE_END], h->scout.post[WRITE_END]}, 3);
    setsid();
    int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (null >= 0)
        dup2(null, STDIN_FILENO);
    if (!settle_in(h, m, launch, &err)) {
        dprintf(STDERR_FILENO, "%s%s%s\n", err.message, *err.hint ? "; " : "", err.hint);
        _exit(EXIT_CANNOT_RUN);
    }
    /* After setuid, which clears it. This ends the child even if the guard is killed too. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != harness)
        _exit(EXIT_CANNOT_RUN);
    environ = environment;
    if (launch->tells_ready)
        fcntl(h->gates.acks[WRITE_END], F_SETFD, 0);
    if (launch->keeps_gate)
        fcntl(launch->gate, F_SETFD, 0);
    if (!launch->argv)
        _exit(EXIT_NOT_FOUND);
    const char *name = launch->argv[0];
    const char *program = launch->builtin ? path_of_program() : find_program(h->pool, name);
    setrlimit(RLIMIT_NOFILE, &h->bench->files);
    reset_signals(launch->builtin);
    getrusage(RUSAGE_SELF, &usage);
    h->bench->launch->rss_kb = MAX(h->bench->launch->rss_kb, usage.ru_maxrss);
    h->bench->launch->cpu_s = fmax(h->bench->launch->cpu_s, (double)clock() / CLOCKS_PER_SEC);
    if (launch->gate >= 0 && !launch->keeps_gate &&
        (!file_write_all(h->gates.acks[WRITE_END], "g", 1) || read(launch->gate, &byte, 1) != 0))
        _exit(EXIT_CANNOT_RUN);
    execvp(program, (char *const *)launch->argv);
    int code = errno;
    dprintf(STDERR_FILENO, "cannot run %.60s: %s%s\n", name, strerror(code),
            advice_for(launch, code));
    _exit(code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static pid_t launch_child(const struct heat *h, const struct member *m, const struct launch *launch,
                          struct error *err)
{
    SCRATCH_POOL(pool);
    char **environment = environment_make(&pool, h, m, launch->builtin, launch->tells_ready);
    pid_t harness = getpid(), pid = fork();

    if (pid == 0)
        child_main(h, m, launch, environment, harness);
    if (pid < 0)
        error_system(err, "cannot start tenant \"%s\"", m->tenant->name);
    return MAX(pid, 0);
}

bool spawn_member(struct heat *h, struct member *m, bool gated, struct error *err)
{
    SCRATCH_POOL(pool);
    const int *gate = m->tenant->background ? h->gates.background : h->gates.foreground;
    struct launch launch = {.group = &m->group,
                            .builtin = m->tenant->kind == TENANT_WORKLOAD,
                            .gate = gated && !member_is_client(m) ? gate[READ_END] : -1};
    struct strings argv = {0};

    launch.keeps_gate = member_starts_early(m);
    launch.tells_ready = launch.builtin && gated &&
                         (m->tenant->background || member_is_client(m) || launch.keeps_gate);
    if (launch.builtin) {
        strings_add(&pool, &argv, "cgbench");
        strings_add(&pool, &argv, "workload");
    }
    for (size_t i = 0; i < m->tenant->words.count; i++)
        strings_add(&pool, &argv, m->tenant->words.items[i]);
    if (!launch.builtin && shell_runs(&argv) &&
        !shell_watch(h, m, SPEAKER_TENANT, &argv.items[2], err))
        return false;
    launch.argv = argv.items;
    m->spawned_ns = clock_now_ns();
    m->session = m->pid = launch_child(h, m, &launch, err);
    name_index_add(h->pool, &h->children.by_session, text_format(h->pool, "%d", m->pid),
                   (size_t)(m - h->members));
    if (m->pid)
        profile_follow(h, m->pid, m);
    if (m->pid && gated && h->bench->cycles.is_open && h->count <= MOST_KEEPING)
        cycles_open(&m->cycles, m->pid, &cpu_events);
    h->gates.acks_due += gated && m->pid;
    return m->pid != 0;
}

bool spawn_helper(struct heat *h, struct member *m, const char *line, struct error *err)
{
    struct launch launch = {.group = &h->helper.group,
                            .argv = (const char *const[]){"/bin/sh", "-c", line, NULL},
                            .is_helper = true,
                            .gate = -1};

    if (!h->helper.group.path) {
        h->helper.group = group_describe(h->pool, &h->bench->nest, NULL, "helpers", GROUP_HELPER,
                                         &(struct cpu_limits){0});
        if (!group_create(&h->helper.group, err) || !group_check(&h->helper.group, NULL, err))
            return false;
    }
    h->helper.member = m;
    h->helper.pid = launch_child(h, m, &launch, err);
    return h->helper.pid != 0;
}
