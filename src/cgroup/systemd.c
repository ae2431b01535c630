/* systemd may switch controllers off under any group that it did not delegate. */
#include "internal.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct strings scope_command(struct pool *pool, const char *program)
{
    static const char *const common[] = {"systemd-run",
                                         "--scope",
                                         "--quiet",
                                         "--collect",
                                         "--no-ask-password",
                                         "--description=cgbench",
                                         "--property=Delegate=yes"};
    struct strings words = {0};

    for (size_t i = 0; i < COUNT(common); i++)
        strings_add(pool, &words, common[i]);
    if (geteuid() != 0)
        strings_add(pool, &words, "--user");
    strings_add(pool, &words, program);
    return words;
}

/* A trial run first: after exec, a failure would end with systemd-run's words and exit status. */
static bool scope_works(struct pool *pool)
{
    struct strings words = scope_command(pool, "/bin/true");
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;
    int status = 1;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawnp(&pid, words.items[0], &actions, NULL, (char *const *)words.items, environ) ==
        0)
        waitpid(pid, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

static bool is_under_systemd(const struct cgroup_layout *layout)
{
    return layout->places[CONTROLLER_CPU].version == 2 && access("/run/systemd/system", F_OK) == 0;
}

bool cgroup_enter_top(struct pool *pool, struct cgroup_layout *layout)
{
    struct error ignored;
    return is_under_systemd(layout) && geteuid() == 0 &&
           !file_text(pool, "%s/cgroup.type", layout->places[CONTROLLER_CPU].mount) &&
           cgroup_enter_parent(pool, "/", layout, &ignored);
}

void cgroup_enter_scope(const struct cgroup_layout *layout, const struct strings *words,
                        const char *usable_cpus)
{
    SCRATCH_POOL(pool);
    char program[PATH_MAX] = "";

    if (!is_under_systemd(layout) || getenv(ENV_SCOPE_CPUS) ||
        !realpath(path_of_program(), program))
        return;
    if (geteuid() != 0) /* su and cron leave it unset */
        setenv("XDG_RUNTIME_DIR", text_format(&pool, "/run/user/%u", geteuid()), 0);
    if (!scope_works(&pool))
        return;

    /* The arguments travel in the environment, because systemd-run expands $NAME in them. */
    struct strings command = scope_command(&pool, program);
    setenv(ENV_SCOPE_WORDS, words_quote(&pool, words), 1);
    setenv(ENV_SCOPE_CPUS, usable_cpus, 1);
    execvp(command.items[0], (char *const *)command.items);
}
