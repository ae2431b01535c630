#include "internal.h"

#include <signal.h>

void group_terminate(const struct cpu_group *group, pid_t process_group);
void group_terminate(const struct cpu_group *group, pid_t process_group)
{
    SCRATCH_POOL(pool);
    struct strings ids = group_read_ids(
        &pool, group_dir(&pool, group, &group->nest->hierarchies[0]), "cgroup.procs");

    FOR_EACH (id, ids.items, ids.count) {
        pid_t pid = (pid_t)number_or_nan(*id);
        if (getpgid(pid) != process_group)
            kill(pid, SIGTERM);
    }
    if (process_group)
        kill(-process_group, SIGTERM);
}
