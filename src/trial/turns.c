/* The trials of a heat take turns: one group is thawed at a time. Each has a single tenant, whose
 * time is the sum of its turns. */
#include "internal.h"

static bool freeze(struct heat *h, struct member *m)
{
    if (freezer_freeze(&m->freezer))
        return true;
    heat_invalidate(h, "its group could not be frozen");
    return false;
}

bool turns_open(struct heat *h, struct error *err)
{
    if (!h->request->turns_ns)
        return true;
    FOR_EACH (m, h->members, h->count)
        if (!freezer_open(&m->group, &m->freezer, err))
            return false;
    return true;
}

void turns_hold(struct heat *h)
{
    if (h->request->turns_ns)
        FOR_EACH (m, h->members + 1, h->count - 1)
            freeze(h, m);
}

/* The next that has work left. It is `m` itself if no other has, and NULL if none has. */
static struct member *next_after(const struct heat *h, const struct member *m)
{
    for (size_t i = 1; i <= h->count; i++) {
        struct member *next = &h->members[((size_t)(m - h->members) + i) % h->count];

        if (!next->ended)
            return next;
    }
    return NULL;
}

/* A turn lasts from just before the thaw until the last of its threads has stopped, so a long
 * system call is counted for the one that made it. */
bool turns_take(struct heat *h, int64_t deadline_ns)
{
    struct member *m = h->members;
    int64_t begun_ns = h->window.start_ns;

    while (m && heat_goes_on(h) && h->now_ns < deadline_ns) {
        int64_t end_ns =
            next_after(h, m) == m ? deadline_ns : begun_ns + h->request->turns_ns[m - h->members];

        while (!m->ended && heat_goes_on(h) && h->now_ns < end_ns)
            watch_step(h, end_ns);
        struct member *next = next_after(h, m);

        if (next && !freeze(h, m)) /* also one that has ended, for what it may have left running */
            return false;
        h->now_ns = clock_now_ns();
        m->turns_ns += (m->ended ? m->end_ns : h->now_ns) - begun_ns;
        begun_ns = h->now_ns;
        m = next;
        if (m && !freezer_thaw(&m->freezer))
            heat_invalidate(h, "its group could not be thawed");
    }
    return m == NULL;
}

void turns_close(struct heat *h)
{
    FOR_EACH (m, h->members, h->count)
        freezer_close(&m->freezer);
}
