/* A child's life between fork and exec. */
#include "internal.h"

#include <grp.h>
#include <inttypes.h>
#include <sys/prctl.h>
#include <unistd.h>

struct launch {
    const struct cpu_group *group;
    const char *const *argv;
    bool builtin, is_helper;
    int gate; /* -1: start at once */
};

static bool become_user(const struct account *account, struct error *err)
{
    if (!account->differs)
        return true;
    if (setgroups((size_t)account->group_count, account->groups) != 0 ||
        setgid(account->gid) != 0 || setuid(account->uid) != 0)
        return error_system(err, "cannot become user %u", account->uid);
    if (account->name) {
        setenv("USER", account->name, 1);
        setenv("LOGNAME", account->name, 1);
        setenv("HOME", account->home, 1);
    }
    return true;
}

static void set_environment(const struct trial *t, const struct member *m,
                            const struct launch *launch)
{
    const struct workload_config *config = m->tenant->config;

    setenv(ENV_ARENA, text_format(t->pool, "%zu", t->bench->request.topology->count), 1);
    setenv(ENV_SEED,
           text_format(t->pool, "%" PRIu64, t->request->seed + (uint64_t)(m - t->members)), 1);
    setenv(ENV_METRICS,
           m->metrics_name ? text_format(t->pool, "%s/%s", t->bench->scratch, m->metrics_name)
                           : "/dev/null",
           1);
    unsetenv(ENV_LOOP);
    unsetenv(ENV_READY_FD);
    if (launch->builtin && config->loop)
        setenv(ENV_LOOP, "1", 1);
    if (launch->builtin && m->tenant->background && launch->gate >= 0 &&
        fcntl(t->acks[1], F_SETFD, 0) == 0)
        setenv(ENV_READY_FD, text_format(t->pool, "%d", t->acks[1]), 1);
    for (size_t i = 0; i < m->tenant->env.count; i++)
        setenv(m->tenant->env.items[i].name, m->tenant->env.items[i].value, 1);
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

static bool settle_in(const struct trial *t, const struct member *m, const struct launch *launch,
                      struct error *err)
{
    const struct cpulist *arena = &t->bench->request.topology->arena;

    /* The mask is the whole arena, so that any narrower confinement is the cpuset's doing. */
    if (!cpulist_set_affinity(0, arena))
        return error_system(err, "cannot run on the arena's CPUs");
    if (!group_join(launch->group, err))
        return false;
    if (!launch->group->pinned)
        cpulist_set_affinity(0, arena);
    if (!launch->is_helper && m->tenant->nice &&
        setpriority(PRIO_PROCESS, 0, (int)m->tenant->nice) != 0)
        return error_system(err, "cannot set nice to %d", (int)m->tenant->nice);
    return launch->builtin || become_user(&t->bench->request.account, err);
}

static _Noreturn void child_main(const struct trial *t, const struct member *m,
                                 const struct launch *launch, pid_t harness)
{
    struct error err;
    char byte = 0;

    dup2(m->log_write_fd, STDOUT_FILENO);
    dup2(m->log_write_fd, STDERR_FILENO);
    /* At once, for the guard waits for the last copy of its pipe to close. */
    fd_close_others((int[]){launch->gate, t->acks[1]}, 2);
    setsid();
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    if (!settle_in(t, m, launch, &err)) {
        dprintf(STDERR_FILENO, "%s%s%s\n", err.message, *err.hint ? "; " : "", err.hint);
        _exit(126);
    }
    /* After setuid, which clears it. This ends the child even if the guard is killed too. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != harness)
        _exit(126);
    set_environment(t, m, launch);
    if (!launch->argv)
        _exit(127);
    const char *name = launch->argv[0];
    const char *program = launch->builtin ? "/proc/self/exe" : strchr(name, '/') ? name : file_find_program(t->pool, name) ?: name;
    setrlimit(RLIMIT_NOFILE, &t->bench->files);
    reset_signals(launch->builtin);

    if (launch->gate >= 0 &&
        (!file_write_all(t->acks[1], "g", 1) || read(launch->gate, &byte, 1) != 0))
        _exit(126);
    execvp(program, (char *const *)launch->argv);
    int code = errno;
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", name, strerror(code));
    _exit(code == ENOENT ? 127 : 126);
}

static pid_t launch_child(const struct trial *t, const struct member *m,
                          const struct launch *launch, struct error *err)
{
    pid_t harness = getpid(), pid = fork();

    if (pid == 0)
        child_main(t, m, launch, harness);
    if (pid < 0)
        error_system(err, "cannot start tenant \"%s\"", m->tenant->name);
    return pid < 0 ? 0 : pid;
}

bool spawn_member(struct trial *t, struct member *m, bool gated, struct error *err)
{
    SCRATCH_POOL(pool);
    struct launch launch = {.group = &m->group,
                            .builtin = m->tenant->kind == TENANT_WORKLOAD,
                            .gate = gated ? t->gates[m->tenant->background][0] : -1};
    struct strings argv = {0};

    if (launch.builtin) {
        strings_add(&pool, &argv, "cgbench");
        strings_add(&pool, &argv, "workload");
    }
    for (size_t i = 0; i < m->tenant->words.count; i++)
        strings_add(&pool, &argv, m->tenant->words.items[i]);
    launch.argv = argv.items;
    m->session = m->pid = launch_child(t, m, &launch, err);
    t->acks_due += gated && m->pid;
    return m->pid != 0;
}

bool spawn_helper(struct trial *t, struct member *m, const char *line, struct error *err)
{
    struct launch launch = {.group = &t->helpers,
                            .argv = (const char *const[]){"/bin/sh", "-c", line, NULL},
                            .is_helper = true,
                            .gate = -1};

    if (!t->helpers.path && !group_create(t->pool, &t->bench->nest, NULL, "helpers", GROUP_HELPER,
                                          &(struct cpu_limits){0}, &t->helpers, err))
        return false;
    t->helper = launch_child(t, m, &launch, err);
    return t->helper != 0;
}
