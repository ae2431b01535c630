/* A trial's profile. Without an open profiler, these do nothing. */
#include "internal.h"

void profile_begin(struct heat *h)
{
    const struct profiler *profiler = &h->bench->profiler;

    h->tally = (struct tally){
        .pool = h->pool, .symbols = &profiler->symbols, .from_ns = INT64_MAX, .to_ns = INT64_MAX};
    if (!profiler->count)
        return;
    h->tally.owners = NEW(h->pool, struct hits, h->count);
    FOR_EACH (m, h->members, h->count)
        FOR_EACH (pid, m->tenant->pids, m->tenant->pid_count)
            profile_follow(h, *pid, m);
    profiler_switch(profiler, true);
}

void profile_follow(struct heat *h, pid_t pid, const struct member *m)
{
    if (h->tally.owners)
        tally_follow(&h->tally, pid, (size_t)(m - h->members));
}

void profile_drain(struct heat *h)
{
    h->tally.from_ns = h->window.start_ns ?: INT64_MAX;
    h->tally.to_ns = h->window.end_ns ?: INT64_MAX;
    profiler_drain(&h->bench->profiler, &h->tally);
}

/* The samples only divide the CPU time, which the group has counted exactly. */
void profile_finish(struct heat *h)
{
    profiler_switch(&h->bench->profiler, false);
    profile_drain(h);
    if (!h->tally.owners)
        return;
    FOR_EACH (m, h->members, h->count) {
        const struct hits *hits = &h->tally.owners[m - h->members];

        if (!m->has_times)
            continue;
        FOR_EACH (hit, hits->items, hits->count)
            *PUSH(h->pool, m->row->profile, m->row->profile_count) = (struct function_time){
                hit->function, number_round(m->row->values[METRIC_CPU_S] * (double)hit->samples /
                                                (double)hits->samples,
                                            6)};
        m->row->events[EVENT_LOST_SAMPLES] =
            m->tenant->kind != TENANT_PARENT ? (double)h->tally.lost : 0;
    }
}
