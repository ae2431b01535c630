/* Many observed groups: the state of each, and which is worst. docs/nodes.md states these rules. */
#include "internal.h"

#include "cgbench/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

const char *const group_state_names[GROUP_STATES] = {"throttled", "starved", "noisy", "unknown",
                                                     "oversized", "fine",    "idle"};

#define LITTLE_USE 0.1 /* of its request */

/* A weight of 100 stands for a request of one CPU, and is what a group has that asked for nothing.
 */
static bool is_oversized(const struct diagnosis *d)
{
    double weight = d->observation->weight;

    return weight > WEIGHT_DEFAULT && d->cpus_used < LITTLE_USE * weight / WEIGHT_DEFAULT;
}

static enum group_state own_state(const struct diagnosis *d)
{
    if (d->cause == LIVE_THROTTLED || d->cause == LIVE_PARENT)
        return STATE_THROTTLED;
    if (d->cause == LIVE_NEIGHBOR || d->cause == LIVE_STEAL)
        return STATE_STARVED;
    if (d->cause == LIVE_UNKNOWN && d->verdict != SAYS_FULL)
        return STATE_UNKNOWN;
    if (is_oversized(d))
        return STATE_OVERSIZED;
    return d->verdict == SAYS_IDLE ? STATE_IDLE : STATE_FINE;
}

static void mark_culprits(const struct diagnosis *victim, struct surveyed_group *groups,
                          size_t count)
{
    FOR_EACH (g, groups, count) {
        const char *path = g->live->observation->group;

        FOR_EACH (culprit, victim->neighbors, victim->neighbor_count) {
            if (path_below(culprit->group, path) && !path_below(victim->observation->group, path)) {
                g->state = MIN(g->state, STATE_NOISY);
                g->victims++;
                break;
            }
        }
    }
}

static double severity(const struct surveyed_group *g)
{
    if (g->state == STATE_THROTTLED)
        return g->live->quota_hit;
    if (g->state == STATE_STARVED)
        return amount_or_zero(g->live->waited);
    return fmax(g->state == STATE_OVERSIZED ? g->live->observation->weight : g->live->cpus_used, 0);
}

static int compare_groups(const void *a, const void *b)
{
    const struct surveyed_group *x = a, *y = b;

    if (x->state != y->state)
        return x->state > y->state ? 1 : -1;
    if (severity(x) != severity(y))
        return severity(x) < severity(y) ? 1 : -1;
    return strcmp(x->live->observation->group, y->live->observation->group);
}

static bool add_record(struct pool *pool, const struct recording *recording,
                       struct what_if_request request, struct survey *survey, struct error *err)
{
    const struct observation *watched = &recording->observation;
    struct surveyed_group *first = survey->groups + survey->count;
    size_t count = 1;

    if (watched->has_members) {
        watched = recording->members;
        count = recording->member_count;
    }
    FOR_EACH (o, watched, count) {
        struct surveyed_group *g = &survey->groups[survey->count++];

        g->live = NEW(pool, struct diagnosis, 1);
        if (!diagnosis_make(pool, recording, o, request, g->live, err))
            return false;
        g->state = own_state(g->live);
    }
    FOR_EACH (g, first, count)
        if (g->live->is_starved)
            mark_culprits(g->live, first, count);
    survey->short_cpus = fmax(survey->short_cpus, remedies_plan(pool, first, count));
    changes_share_caps(pool, first, count);
    return true;
}

static const char *tally_text(struct pool *pool, const struct survey *survey)
{
    struct strings parts = {0};
    size_t healthy = survey->tally[STATE_FINE] + survey->tally[STATE_IDLE];

    for (enum group_state state = 0; state < STATE_FINE; state++)
        if (survey->tally[state])
            strings_add(pool, &parts,
                        text_format(pool, "%zu %s%s", survey->tally[state],
                                    parts.count                 ? ""
                                    : survey->tally[state] == 1 ? "is "
                                                                : "are ",
                                    state == STATE_UNKNOWN ? "of unknown state"
                                                           : group_state_names[state]));
    if (healthy)
        strings_add(pool, &parts,
                    text_format(pool, "%zu %sfine or idle", healthy,
                                parts.count    ? ""
                                : healthy == 1 ? "is "
                                               : "are "));
    return parts.count ? list_text(pool, &parts) : "none held a process";
}

static void warn_once(struct survey *survey, const struct diagnosis *d, bool of_all_kinds)
{
    static const char of_the_recording[] = "gaps torn no-trace lost-events tickless";

    FOR_EACH (w, d->warnings.items, d->warnings.count)
        if ((of_all_kinds || text_has_word(of_the_recording, w->code, " ")) &&
            !findings_have(&survey->warnings, w->code))
            findings_copy(&survey->warnings, w);
}

/* What holds the worst group back, and the change that helps most: that of a culprit, if there is
 * one. */
static void tell_worst(struct survey *survey, const struct surveyed_group *worst)
{
    const struct diagnosis *culprit = NULL;

    if (!worst)
        return;
    FOR_EACH (g, survey->groups, survey->count)
        if (!culprit && g->live->loss_count == 0 && remedy_is_of_a_culprit(&g->live->remedy))
            culprit = g->live;
    FOR_EACH (f, worst->live->findings.items, MIN(worst->live->findings.count, culprit ? 1 : 2))
        findings_copy(&survey->findings, f);
    if (culprit)
        findings_copy(&survey->findings, &culprit->findings.items[1]);
}

static void tell(struct pool *pool, struct survey *survey)
{
    const struct surveyed_group *worst =
        survey->count && group_is_held_back(survey->groups) ? survey->groups : NULL;

    findings_add(&survey->findings, "tally", RANK_LEADS, "Of %s, %s.",
                 counted(pool, survey->count, "group"), tally_text(pool, survey));
    if (!isnan(survey->short_cpus))
        findings_add(&survey->findings, "full", RANK_LEADS,
                     "The node is full: its groups wanted %.1f CPUs more than they got. A weight "
                     "only moves the waiting, so move work away, or add CPUs.",
                     survey->short_cpus);
    tell_worst(survey, worst);
    FOR_EACH (g, survey->groups, survey->count)
        warn_once(survey, g->live, false);
    FOR_EACH (recording, survey->recordings, survey->recording_count)
        if (recording->unwatched.count)
            WARN(&survey->warnings, "unwatched", "%s could not be watched, such as %s: %s",
                 counted(pool, recording->unwatched.count, "group"),
                 recording->unwatched.items->name, recording->unwatched.items->value);
    if (survey->tally[STATE_OVERSIZED])
        WARN(&survey->warnings, "oversized",
             "`oversized` rests on %s, which may hold none of a group's peaks; check a longer time "
             "before you lower a request",
             duration_rounded(pool, survey->seconds));
    if (worst)
        warn_once(survey, worst->live, true);
}

bool survey_make(struct pool *pool, const struct recording *recordings, size_t count,
                 struct what_if_request request, struct survey *survey, struct error *err)
{
    size_t most = 0;

    FOR_EACH (recording, recordings, count)
        most += recording->member_count + 1;
    *survey = (struct survey){.recordings = recordings,
                              .recording_count = count,
                              .short_cpus = NAN,
                              .groups = NEW(pool, struct surveyed_group, most),
                              .findings.pool = pool,
                              .warnings.pool = pool};
    FOR_EACH (recording, recordings, count)
        if (!add_record(pool, recording, request, survey, err))
            return false;
    if (count == 1 && recordings->observation.has_members && recordings->observation.count) {
        survey->whole = NEW(pool, struct diagnosis, 1);
        if (!diagnosis_make(pool, recordings, &recordings->observation, request, survey->whole,
                            err))
            return false;
    }
    qsort(survey->groups, survey->count, sizeof(*survey->groups), compare_groups);
    FOR_EACH (g, survey->groups, survey->count) {
        survey->tally[g->state]++;
        survey->seconds = fmax(survey->seconds, g->live->seconds);
        FOR_EACH (blame, g->live->blames, g->live->blame_count)
            *PUSH(pool, survey->blames, survey->blame_count) = *blame;
    }
    blames_sort(survey->blames, survey->blame_count);
    tell(pool, survey);
    return true;
}

bool survey_is_one_group(const struct survey *survey)
{
    return survey->recording_count == 1 && !survey->recordings->observation.has_members;
}
