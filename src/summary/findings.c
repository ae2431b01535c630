/* What can be said of any record. It judges nothing itself. */
#include "internal.h"

#include <math.h>

enum { MOST_SLOWDOWNS = 5, MOST_OPEN = 5 };

static const char *who_text(struct pool *pool, const struct record *record,
                            const struct estimate *e)
{
    const struct question *q = &record->question;

    return question_ranks(q) && text_equal(e->tenant, q->roles[ROLE_MEASURED])
               ? program_name(pool, record, e->c)
               : e->tenant;
}

bool findings_of_direction(const struct analysis *a, struct findings *out)
{
    const char *metric = NULL;
    bool has_others = false;

    FOR_EACH (at, a->inquiries.items, a->inquiries.count) {
        if ((*at)->open && (*at)->open->obstacle == OBSTACLE_NO_DIRECTION)
            metric = metric ?: (*at)->open->metric;
        else
            has_others = has_others || (*at)->is_asked;
    }
    if (!metric)
        return false;
    findings_add(out, "no-direction", RANK_LEADS,
                 "There is no verdict, since the name %s does not tell which way is better.",
                 metric)
        ->why = text_format(out->pool,
                            "Add --metric %s --better higher, or lower, to cgbench report; or "
                            "judge by --metric real_s.",
                            metric);
    return !has_others;
}

bool findings_of_rounds(const struct analysis *a, struct findings *out)
{
    size_t rounds = analysis_most_runs(a);

    if (rounds == 0)
        findings_add(out, "no-good-trial", RANK_LEADS, "No trial finished without a fault.");
    if (rounds == 1)
        findings_add(out, "one-round", RANK_LEADS,
                     "One round gives no interval, so nothing is concluded from it.");
    return rounds < 2;
}

static void add_axis(const struct analysis *a, const struct inquiry *inquiry, struct findings *out)
{
    struct pool *pool = out->pool;
    const struct estimate *e = inquiry->estimates;
    const char *axis = inquiry->axis->name,
               *first = text_clip(pool, *inquiry->axis->values.items, 40);

    if (e->effect == EFFECT_SAME) {
        findings_add(out, "no-effect", RANK_EXPLAINS,
                     "No value of %s differs from %s by more than %g%%.", axis, first,
                     100 * a->record->question.margin);
    } else if (estimate_is_overloaded(e)) {
        findings_add(out, "overloaded", RANK_LEADS,
                     "For %s, both %s and %s are overloaded: requests piled up under each, so "
                     "neither's latency is known.",
                     axis, first, text_clip(pool, pairs_get(&e->c->parameters, axis), 40))
            ->why = "Lower the load, or give it more CPU.";
    } else if (e->effect == EFFECT_UNDECIDED) {
        findings_add(out, "effect-open", RANK_EXPLAINS, "Whether %s matters is undecided: %s.",
                     axis, obstacle_text(pool, e, analysis_seconds_needed(a, inquiry)));
    } else {
        struct strings varying = record_varying(pool, a->record);
        const char *rest = effect_rest(pool, a->record, &varying, inquiry);

        findings_add_effect(out, "effect", RANK_LEADS, a->record, e,
                            text_format(pool, "For %s, %s is %s than %s%s: %s", axis,
                                        text_clip(pool, pairs_get(&e->c->parameters, axis), 40),
                                        effect_names[e->effect], first,
                                        *rest ? text_format(pool, " (%s)", rest) : "",
                                        who_text(pool, a->record, e)),
                            ".");
    }
}

/* What stands for each axis: its largest clear effect; else what is open; else that it is the same.
 */
void findings_of_effects(const struct analysis *a, struct findings *out)
{
    SCRATCH_POOL(pool);
    struct strings told = {0};

    FOR_EACH (at, a->effects.items, a->effects.count) {
        if (strings_find(&told, (*at)->axis->name) != NOT_FOUND)
            continue;
        strings_add(&pool, &told, (*at)->axis->name);
        add_axis(a, *at, out);
    }
}

void findings_add_slowed(struct findings *out, const struct record *record,
                         const struct estimate *e)
{
    struct pool *pool = out->pool;
    const struct contrast *base = question_base(&record->question);
    const char *against = base && question_varies(&record->question, base->axis) != VARIES_NEIGHBOR
                              ? text_format(pool, "with %s %s", base->axis, base->against)
                              : "alone";

    findings_add_effect(out, "slowed", RANK_COSTS, record, e,
                        text_format(pool, "In %s, %s", case_own_label(pool, record, e->c),
                                    who_text(pool, record, e)),
                        text_format(pool, " %s %s.", estimate_than(e), against));
}

void findings_of_cases(const struct analysis *a, struct findings *out)
{
    size_t slowdowns = 0, gaps = 0;
    double farthest = NAN;

    for (size_t i = 0; i < a->record->case_count; i++) {
        FOR_EACH (s, a->cases[i].tenants, a->record->cases[i].tenant_count) {
            if (s->slowdown && s->slowdown->effect == EFFECT_WORSE && slowdowns++ < MOST_SLOWDOWNS)
                findings_add_slowed(out, a->record, s->slowdown);
            gaps += s->has_gap;
            farthest = fmax(farthest, fabs(s->metrics[METRIC_CPUS_USED].median -
                                           s->metrics[METRIC_CPUS_EXPECTED].median));
        }
    }
    if (gaps)
        findings_add(out, "gaps", RANK_COSTS,
                     "%s got clearly more or less CPU time than the settings promise.",
                     counted(out->pool, gaps, "group"));
    else if (!isnan(farthest))
        findings_add(out, "no-gaps", RANK_REMARKS,
                     "No group is clearly off the CPU time that its settings promise: the medians "
                     "differ by up to %.2f CPUs.",
                     farthest);
}

static struct finding *add_open(const struct analysis *a, const struct inquiry *inquiry,
                                struct findings *out)
{
    struct pool *pool = out->pool;
    const struct estimate *e = inquiry->open;
    const char *bound = inquiry->kind == INQUIRY_SLOWDOWN && estimate_has_bound(e)
                            ? text_format(pool, ", though at most %s", loss_text(pool, e))
                            : "";
    struct finding *f =
        findings_add(out, "open", RANK_EXPLAINS, "%s is undecided%s: %s.",
                     text_capitalized(pool, inquiry_title(pool, a->record, inquiry, e)), bound,
                     obstacle_text(pool, e, analysis_seconds_needed(a, inquiry)));

    f->is_advice = true;
    return f;
}

/* What stood in the way of each open inquiry. Noise is to blame only where the run had its time to
 * get past it. */
void findings_of_obstacles(const struct analysis *a, struct findings *out)
{
    const struct record_start *last = record_last_start(a->record);
    bool decides = last->decide_s > 0 && !last->against, lacks_time = false,
         was_stopped = decides && record_has_time_left(a->record);
    size_t open = 0;

    FOR_EACH (at, a->inquiries.items, a->inquiries.count) {
        const struct estimate *e = (*at)->open;

        if (!e || !(*at)->is_asked || (*at)->is_moot)
            continue;
        lacks_time = lacks_time || obstacle_may_pass(e->obstacle);
        if (e->obstacle == OBSTACLE_NO_DIRECTION || (*at)->kind == INQUIRY_AXIS) /* told above */
            continue;
        if (obstacle_is_noise(e->obstacle) &&
            (!decides || was_stopped || (*at)->kind == INQUIRY_RANKING)) /* its job tells of that */
            continue;
        if (++open <= MOST_OPEN)
            add_open(a, *at, out)->stays_in_view = open == 1;
    }
    if (open > MOST_OPEN)
        findings_add(out, "more-open", RANK_REMARKS, "%zu more are undecided.", open - MOST_OPEN)
            ->is_advice = true;
    if (was_stopped && lacks_time)
        findings_add(out, "stopped", RANK_REMARKS,
                     "The run ended before its time was up, so --resume can go on with it.")
            ->stays_in_view = true;
}
