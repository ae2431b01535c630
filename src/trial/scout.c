/* An untimed run that takes a command's footprint. Without one in the request, these do nothing. */
#include "internal.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#define LOOK_STEP_NS (3 * MS)

bool scout_open(struct heat *h, struct error *err)
{
    if (!h->request->footprint)
        return true;
    if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, h->scout.post) != 0)
        return error_system(err, "cannot make a socket");
    return watch_add(h, h->scout.post[READ_END], WATCHED_SCOUT, err);
}

void scout_enter(const struct heat *h, bool is_helper)
{
    if (!h->request->footprint || (is_helper && !h->request->footprint->counts_helpers))
        return;
    int listener = syscalls_watch();

    if (listener >= 0)
        fd_park(h->scout.post[WRITE_END], &listener, 1);
}

/* Returns whether a call was waiting. */
static bool answer_calls(struct heat *h)
{
    bool was_waiting = false;

    FOR_EACH (listener, h->scout.listeners, h->scout.count) {
        struct pollfd ready = {.fd = *listener, .events = POLLIN};

        if (poll(&ready, 1, 0) <= 0)
            continue;
        if (ready.revents & POLLIN) {
            syscalls_answer(*listener, h->bench->scratch, h->request->footprint);
            was_waiting = true;
        } else { /* its last process has ended */
            fd_close(listener);
        }
    }
    return was_waiting;
}

void scout_listen(struct heat *h)
{
    struct error ignored; /* with no room for one more watch, its process waits until the timeout */
    int listener = -1;

    if (fd_fetch(h->scout.post[READ_END], &listener, 1)) {
        *PUSH(h->pool, h->scout.listeners, h->scout.count) = listener;
        watch_add(h, listener, WATCHED_SCOUT, &ignored);
    }
    answer_calls(h);
}

static bool can_run(struct heat *h)
{
    SCRATCH_POOL(pool);
    struct strings ids = group_threads(&pool, &h->members->group);

    return ids.count == 0 || footprint_look(h->request->footprint, &ids) || answer_calls(h);
}

int64_t scout_look(struct heat *h)
{
    struct footprint *footprint = h->request->footprint;

    if (!footprint)
        return INT64_MAX;
    if (h->scout.due_ns <= h->now_ns) {
        footprint->looks++;
        /* Twice, since work can pass to a thread that the first look has been to, or has not
         * listed. */
        if (!can_run(h))
            footprint->idle_looks += !can_run(h);
        h->scout.due_ns = clock_now_ns() + LOOK_STEP_NS;
    }
    return h->scout.due_ns;
}

void scout_close(struct heat *h)
{
    struct footprint *footprint = h->request->footprint;

    if (!footprint)
        return;
    footprint->has_failed = h->outcome == HEAT_FAILED;
    if (h->scout.count == 0)
        footprint->blind = "this kernel or container offers no seccomp notifications";
    FOR_EACH (listener, h->scout.listeners, h->scout.count)
        fd_close(listener);
    FOR_EACH (end, h->scout.post, 2)
        fd_close(end);
}
