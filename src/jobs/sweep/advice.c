/* Which mode to recommend at one budget. The time is CPU time over the CPUs used, and what the
 * scheduler gave is known far sooner than the time. docs/method.md has the rules. */
#include "internal.h"

#include <math.h>

#define CPU_TIME_LEAD 0.01
#define SUSPECT_ERRORS                                                                             \
    2.0 /* standard errors, from which more CPU time is not put down to noise                      \
         */

const char *const grounds_names[] = {"none", "time", "cpus", "idle"};

static struct pairing pairing_of(const struct record *record, const struct record_case *c,
                                 const struct record_case *base)
{
    return (struct pairing){(size_t)(c - record->cases), c->roles[ROLE_MEASURED],
                            (size_t)(base - record->cases), base->roles[ROLE_MEASURED]};
}

const struct record_case *idle_twin(const struct record *record, const struct record_case *c)
{
    const struct record_case *twin = c->base == NOT_FOUND ? NULL : &record->cases[c->base];

    return twin && twin->is_alone && twin->trial_count && twin->roles[ROLE_MEASURED] != NOT_FOUND
               ? twin
               : NULL;
}

bool group_has_factors(const struct sweep_group *group, const struct record_case *c)
{
    size_t subject = c->roles[ROLE_MEASURED];

    return group->metric == METRIC_REAL_S && !c->tenants[subject].by_clock &&
           record_worker(c, subject) == subject;
}

void advice_list(struct analysis *a, struct sweep_row *row)
{
    struct advice *advice = &row->advice;

    FOR_EACH (e, row->ranking->estimates, row->ranking->count) {
        const struct record_case *own = idle_twin(a->record, e->c),
                                 *other = idle_twin(a->record, e->base);
        struct pairing busy = pairing_of(a->record, e->c, e->base);
        bool has_factors = group_has_factors(row->group, e->c);

        if (has_factors) {
            inquiry_add_pair(a, &advice->cpus, busy, METRIC_CPUS_USED, e->basis);
            inquiry_add_pair(a, &advice->cpu_time, busy, METRIC_CPU_S, BASIS_MEASURED);
        }
        if (!own || !other)
            continue;
        struct pairing idle = pairing_of(a->record, own, other);

        inquiry_add_pair(a, &advice->idle, idle, row->group->metric, BASIS_MEASURED);
        if (has_factors)
            inquiry_add_pair(a, &advice->idle_cpus, idle, METRIC_CPUS_USED, BASIS_MEASURED);
    }
}

const struct estimate *pair_between(const struct inquiry *pairs, int one, int other)
{
    FOR_EACH (e, pairs->estimates, pairs->count)
        if ((e->c->mechanism == one && e->base->mechanism == other) ||
            (e->c->mechanism == other && e->base->mechanism == one))
            return e;
    return NULL;
}

void put_worse_first(struct estimate *e)
{
    if ((e->interval.value > (e->interval.logs ? 1 : 0)) != (e->better == BETTER_HIGHER))
        return;
    estimate_swap(e);
    estimate_make(e, e->confidence);
}

/* A factor faces the same way as the time that it explains. */
static void judge_factors(struct inquiry *factors, const struct inquiry *times,
                          struct bounds bounds)
{
    factors->open = NULL;
    FOR_EACH (e, factors->estimates, factors->count) {
        const struct estimate *time = pair_between(times, e->c->mechanism, e->base->mechanism);

        if (e->c->mechanism != time->c->mechanism)
            estimate_swap(e);
        estimate_make(e, time->confidence);
        estimate_judge(e, bounds);
        inquiry_note_open(factors, e);
    }
}

static void judge_evidence(struct sweep_row *row, double margin)
{
    struct advice *advice = &row->advice;

    judge_factors(&advice->cpus, row->ranking, (struct bounds){.margin = margin});
    judge_factors(&advice->cpu_time, row->ranking,
                  (struct bounds){.margin = margin, .lead = CPU_TIME_LEAD});
    FOR_EACH (e, advice->idle.estimates, advice->idle.count) {
        estimate_make(e, CONFIDENCE_95);
        put_worse_first(e);
        estimate_judge(e, (struct bounds){.margin = margin});
    }
    judge_factors(&advice->idle_cpus, &advice->idle, (struct bounds){.margin = margin});
}

/* One mode against another, whichever way their pair faces. Without a pair it shows nothing. */
static struct estimate facing(const struct inquiry *pairs, int own, int other, double margin)
{
    const struct estimate *found = pair_between(pairs, own, other);
    struct estimate e =
        found ? *found : (struct estimate){.interval = INTERVAL_UNKNOWN, .loss = NAN};

    if (found && e.c->mechanism != own) {
        estimate_swap(&e);
        estimate_make(&e, e.confidence);
        estimate_judge(&e, (struct bounds){.margin = margin});
    }
    return e;
}

/* What is known of one mode against all the others. */
struct merit {
    bool holds_up; /* beside the neighbor, it is within the margin of each that leads */
    bool beats_some, beats_all; /* in CPUs; the second, of those that lead */
    bool is_close;              /* to one that leads: it may yet have as many CPUs, or fewer */
    bool has_most_cpus, is_fastest_idle;
    double loss;
};

bool advice_is_faster_idle(const struct advice *advice, int own, int other, double margin)
{
    struct interval time = facing(&advice->idle, own, other, margin).interval;

    if (time.logs && !(fabs(log(time.value)) > log1p(margin)))
        return false;
    return facing(&advice->idle, own, other, margin).effect == EFFECT_BETTER ||
           (time.value < 1 &&
            facing(&advice->idle_cpus, own, other, margin).effect == EFFECT_BETTER);
}

static bool seems_costlier(struct interval cpu_time, double margin)
{
    return log(cpu_time.value) > fmax(log1p(margin), SUSPECT_ERRORS * cpu_time.error);
}

static struct merit merit_of(const struct sweep_row *row, int own, double margin)
{
    const struct advice *advice = &row->advice;
    struct merit m = {row->cells[own].leads, .beats_all = true, .has_most_cpus = true,
                      .is_fastest_idle = true};

    for (int other = 0; other < MECHANISMS; other++) {
        if (other == own || row->cells[other].case_index == NOT_FOUND)
            continue;
        struct estimate time = facing(row->ranking, own, other, margin),
                        cpus = facing(&advice->cpus, own, other, margin);
        bool cpus_count =
                 !advice->cpu_time_differs &&
                 !seems_costlier(facing(&advice->cpu_time, own, other, margin).interval, margin),
             beats = cpus_count && cpus.effect == EFFECT_BETTER;

        m.beats_some = m.beats_some || beats;
        m.has_most_cpus = m.has_most_cpus && cpus.interval.value >= 1;
        m.is_fastest_idle = m.is_fastest_idle && advice_is_faster_idle(advice, own, other, margin);
        m.loss = isnan(time.loss + m.loss) || !time.interval.logs ? NAN : fmax(m.loss, time.loss);
        if (!row->cells[other].leads)
            continue;
        m.holds_up = m.holds_up && (time.is_no_worse || (cpus_count && cpus.is_no_worse));
        m.beats_all = m.beats_all && beats;
        m.is_close = m.is_close || cpus.effect == EFFECT_UNDECIDED;
    }
    return m;
}

/* Among the modes that the time does not tell apart. */
static void choose(struct sweep_row *row, double margin)
{
    struct advice *advice = &row->advice;
    struct merit merits[MECHANISMS];
    int by_cpus = -1, by_idle = -1;

    advice->any_will_do = true;
    for (int m = 0; m < MECHANISMS; m++) {
        merits[m] = merit_of(row, m, margin);
        if (row->cells[m].leads && !merits[m].holds_up)
            advice->any_will_do = false;
        if (merits[m].holds_up && merits[m].is_fastest_idle)
            by_idle = m;
        if (by_cpus < 0 && merits[m].holds_up && merits[m].beats_some && merits[m].has_most_cpus)
            by_cpus = m;
    }
    if (by_cpus >= 0 && merits[by_cpus].beats_all)
        by_idle = -1;
    advice->mode = by_idle >= 0 ? by_idle : by_cpus;
    if (advice->mode < 0)
        return;
    advice->grounds = by_idle >= 0 ? GROUNDS_IDLE : GROUNDS_CPUS;
    advice->loss = merits[advice->mode].loss;
    advice->is_final = advice->loss <= margin && (by_idle >= 0 || !merits[advice->mode].is_close);
}

void advice_judge(struct sweep_row *row, double margin)
{
    struct advice *advice = &row->advice;
    bool has_flaw = false;

    *advice = (struct advice){advice->cpus,      advice->cpu_time, advice->idle,
                              advice->idle_cpus, .mode = -1,       .loss = NAN};
    judge_evidence(row, margin);
    FOR_EACH (e, row->ranking->estimates, row->ranking->count) {
        advice->has_failures = advice->has_failures || e->evidence.with[OBSTACLE_FAILED];
        has_flaw = has_flaw || !obstacle_may_pass(e->obstacle) || e->obstacle == OBSTACLE_INVALID;
    }
    FOR_EACH (e, advice->cpu_time.estimates, advice->cpu_time.count)
        if (e->interval.low > 1 + CPU_TIME_LEAD || e->interval.high < 1 / (1 + CPU_TIME_LEAD))
            advice->cpu_time_differs = true;
    if (advice->has_failures || row->best < 0)
        return;
    if (row->standing == STANDING_WINNER) {
        advice->grounds = GROUNDS_TIME;
        advice->mode = row->best;
    } else if (!has_flaw) {
        choose(row, margin);
    }
}
