/* A trial's profile. Without an open profiler, these do nothing. */
#include "internal.h"

void profile_begin(struct trial *t)
{
    const struct profiler *profiler = &t->bench->profiler;

    t->tally = (struct tally){
        .pool = t->pool, .symbols = &profiler->symbols, .from_ns = INT64_MAX, .to_ns = INT64_MAX};
    if (!profiler->count)
        return;
    t->tally.owners = NEW(t->pool, struct hits, t->count);
    FOR_EACH (m, t->members, t->count)
        FOR_EACH (pid, m->tenant->pids, m->tenant->pid_count)
            profile_follow(t, *pid, m);
    profiler_switch(profiler, true);
}

void profile_follow(struct trial *t, pid_t pid, const struct member *m)
{
    if (t->tally.owners)
        tally_follow(&t->tally, pid, (size_t)(m - t->members));
}

void profile_drain(struct trial *t)
{
    t->tally.from_ns = t->start_ns ?: INT64_MAX;
    t->tally.to_ns = t->end_ns ?: INT64_MAX;
    profiler_drain(&t->bench->profiler, &t->tally);
}

/* The samples only divide the CPU time, which the group has counted exactly. */
void profile_finish(struct trial *t)
{
    profiler_switch(&t->bench->profiler, false);
    profile_drain(t);
    if (!t->tally.owners)
        return;
    FOR_EACH (m, t->members, t->count) {
        const struct hits *hits = &t->tally.owners[m - t->members];

        if (!m->has_times)
            continue;
        FOR_EACH (hit, hits->items, hits->count)
            *PUSH(t->pool, m->row->profile, m->row->profile_count) = (struct function_time){
                hit->function, number_round(m->row->values[METRIC_CPU_S] * (double)hit->samples /
                                                (double)hits->samples,
                                            6)};
        m->row->events[EVENT_LOST_SAMPLES] =
            m->tenant->kind != TENANT_PARENT ? (double)t->tally.lost : 0;
    }
}
