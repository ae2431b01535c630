/* Freezing and thawing, through kept descriptors: libcgroup would open the files at every turn. */
#include "internal.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define LOOK_AGAIN_NS (20 * US)  /* asleep, since a task needs a CPU to freeze */
#define LONGEST_FREEZE_NS SECOND /* only uninterruptible sleep outlasts it */

static const struct freezer_dialect {
    const char *control_file, *freeze, *thaw, *state_file, *frozen;
} dialects[] = {[1] = {"freezer.state", "FROZEN", "THAWED", "freezer.state", "FROZEN"},
                [2] = {"cgroup.freeze", "1", "0", "cgroup.events", "frozen 1"}};

/* On v2 every group can be frozen, with no controller. */
static const struct hierarchy *freezer_hierarchy(const struct nest *nest)
{
    return nest_hierarchy(nest, nest_version(nest, CONTROLLER_CPUACCT) == 2 ? CONTROLLER_CPUACCT
                                                                            : CONTROLLER_FREEZER);
}

bool nest_can_freeze(const struct nest *nest)
{
    const struct hierarchy *h = freezer_hierarchy(nest);

    return h &&
           faccessat(h->lock_fd, dialects[h->place.version].control_file, W_OK, AT_EACCESS) == 0;
}

bool freezer_open(const struct cpu_group *group, struct freezer *freezer, struct error *err)
{
    SCRATCH_POOL(pool);
    const struct hierarchy *h = freezer_hierarchy(group->nest);
    const struct freezer_dialect *dialect = &dialects[h->place.version];
    const char *dir = group_dir(&pool, group, h);

    *freezer = (struct freezer){
        dialect,
        open(text_format(&pool, "%s/%s", dir, dialect->control_file), O_WRONLY | O_CLOEXEC),
        open(text_format(&pool, "%s/%s", dir, dialect->state_file), O_RDONLY | O_CLOEXEC)};
    return (freezer->control_fd >= 0 && freezer->state_fd >= 0) ||
           error_system(err, "cannot open the freezer of %s", dir);
}

static bool put(const struct freezer *freezer, const char *word)
{
    return pwrite(freezer->control_fd, word, strlen(word), 0) > 0;
}

static bool is_frozen(const struct freezer *freezer)
{
    char state[64] = {0};

    return pread(freezer->state_fd, state, sizeof(state) - 1, 0) > 0 &&
           strstr(state, freezer->dialect->frozen);
}

/* A write only starts it, and on v1 a fork can escape one write. v2's notifications come at most
 * every 10 ms, so both are read again and again. */
bool freezer_freeze(const struct freezer *freezer)
{
    for (int64_t deadline_ns = clock_now_ns() + LONGEST_FREEZE_NS;
         put(freezer, freezer->dialect->freeze) && clock_now_ns() < deadline_ns;) {
        if (is_frozen(freezer))
            return true;
        clock_sleep_until(clock_now_ns() + LOOK_AGAIN_NS);
        if (is_frozen(freezer))
            return true;
    }
    return false;
}

bool freezer_thaw(const struct freezer *freezer)
{
    return put(freezer, freezer->dialect->thaw);
}

void freezer_close(struct freezer *freezer)
{
    if (!freezer->dialect)
        return;
    freezer_thaw(freezer);
    fd_close(&freezer->control_fd);
    fd_close(&freezer->state_fd);
    freezer->dialect = NULL;
}

void freezer_thaw_dir(const struct hierarchy *hierarchy, const char *dir)
{
    if (hierarchy_has(hierarchy, CONTROLLER_FREEZER))
        library_set(hierarchy, dir, dialects[1].control_file, dialects[1].thaw);
}
