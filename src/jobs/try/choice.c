/* Arranges the cases by setting and node, and chooses a setting. */
#include "internal.h"

#include <math.h>
#include <stdio.h>

static const struct axis *setting_axis(const struct question *q)
{
    const struct contrast *base = question_base(q);

    return base ? name_lookup(base->axis, q->axes, q->axis_count, sizeof(*q->axes)) : NULL;
}

static bool has_shape(const struct record *record)
{
    const struct axis *axis = setting_axis(&record->question);
    size_t idle = 0;

    FOR_EACH (c, record->cases, record->case_count) {
        if (!c->skipped &&
            (c->roles[ROLE_LIMITED] == NOT_FOUND || c->roles[ROLE_MEASURED] == NOT_FOUND))
            return false;
        idle += c->is_alone;
    }
    return axis && axis->values.count > 1 &&
           text_equal(*axis->values.items, question_base(&record->question)->against) &&
           idle == axis->values.count && record->case_count == NODES * idle;
}

bool try_check(const struct record *header, struct error *err)
{
    if (header->question.goal != GOAL_TRY || has_shape(header))
        return true;
    error_input(err, "`goal: try` needs each setting once alone and once beside a neighbor, and a "
                     "contrast against the first");
    return error_hint(
        err, "start from `cgbench sweep --deployed FILE --try limit=none --emit-experiment`");
}

static struct showing_on_node showing_of(const struct analysis *a, size_t index)
{
    SCRATCH_POOL(pool);
    const struct record_case *c = &a->record->cases[index];
    size_t limited = c->roles[ROLE_LIMITED], measured = c->roles[ROLE_MEASURED];
    const struct tenant_summary *s = &a->cases[index].tenants[measured];
    double periods = analysis_median(a, index, limited, METRIC_PERIODS);

    return (struct showing_on_node){
        .c = c,
        .versus = s->slowdown,
        .value = analysis_median(a, index, measured, s->metric),
        .throttled_percent =
            periods > 0
                ? 100 * analysis_median(a, index, limited, METRIC_THROTTLED_PERIODS) / periods
            : a->cases[index].runs ? 0
                                   : NAN,
        .cpus_used = analysis_median(a, index, limited, METRIC_CPUS_USED),
        .is_overloaded =
            readings_of(&pool, a->record, (struct source){index, measured, .metric = s->metric})
                .evidence.overloaded > 0};
}

/* Whether a node on which it is undecided gives reason to fear it. */
static bool may_hurt(const struct setting *s, const struct setting *today)
{
    for (enum node_load node = 0; node < NODES; node++) {
        const struct showing_on_node *own = &s->on[node];

        if (!today->on[node].is_overloaded &&
            (own->is_overloaded || obstacle_is_flaw(own->versus->obstacle)))
            return true;
    }
    return cpu_limits_quota(&s->limits) < cpu_limits_quota(&today->limits) ||
           (s->limits.shares ?: SHARES_DEFAULT) < (today->limits.shares ?: SHARES_DEFAULT);
}

static enum worth worth_of(const struct setting *s, const struct setting *today)
{
    size_t better = 0, worse = 0, no_worse = 0;

    FOR_EACH (on, s->on, NODES) {
        if (!on->versus)
            return WORTH_UNKNOWN;
        better += on->versus->effect == EFFECT_BETTER;
        worse += on->versus->effect == EFFECT_WORSE;
        no_worse += on->versus->effect == EFFECT_BETTER || on->versus->effect == EFFECT_SAME ||
                    on->versus->is_no_worse;
    }
    if (worse)
        return better ? WORTH_MIXED : WORTH_LESS;
    if (no_worse < NODES)
        return better && !may_hurt(s, today) ? WORTH_MORE_ON_ONE : WORTH_UNKNOWN;
    /* A smaller request that does as well leaves room for other pods. */
    return better || (s->limits.shares && s->limits.shares < today->limits.shares) ? WORTH_MORE
                                                                                   : WORTH_SAME;
}

/* Over both nodes; below 1 is a gain. */
static double slowdown_of(const struct setting *s)
{
    double product = 1;

    FOR_EACH (on, s->on, NODES)
        product *= on->versus ? estimate_slowdown(on->versus).value : 1;
    return product;
}

const struct setting *try_foremost(const struct try_answer *answer)
{
    const struct setting *best = NULL;

    FOR_EACH (s, answer->settings + 1, answer->count - 1)
        if (!best || s->worth > best->worth ||
            (s->worth == best->worth && slowdown_of(s) < slowdown_of(best)))
            best = s;
    return best;
}

size_t try_metric(const struct try_answer *answer)
{
    const struct analysis *a = answer->analysis;

    for (size_t i = 0; i < a->record->case_count; i++)
        if (a->cases[i].runs)
            return a->cases[i].tenants[a->record->cases[i].roles[ROLE_MEASURED]].metric;
    return METRIC_REAL_S;
}

static double neighbor_cpus(const struct analysis *a, const struct setting *s)
{
    const struct record_case *c = s->on[NODE_FULL].c;

    return c ? analysis_neighbor_cpus(a, (size_t)(c - a->record->cases)) : NAN;
}

static void arrange(struct try_answer *answer)
{
    const struct analysis *a = answer->analysis;
    const struct axis *axis = setting_axis(&a->record->question);
    const struct showing_on_node none = {.value = NAN, .throttled_percent = NAN, .cpus_used = NAN};

    answer->count = axis->values.count;
    answer->settings = NEW(a->pool, struct setting, answer->count);
    for (size_t i = 0; i < answer->count; i++)
        answer->settings[i] = (struct setting){axis->values.items[i], .on = {none, none}};
    FOR_EACH (c, a->record->cases, a->record->case_count) {
        size_t position = strings_find(&axis->values, pairs_get(&c->parameters, axis->name));

        if (!c->trial_count || position == NOT_FOUND)
            continue;
        answer->settings[position].limits = case_limits(a->record, c, c->roles[ROLE_LIMITED]);
        answer->settings[position].on[c->is_alone ? NODE_IDLE : NODE_FULL] =
            showing_of(a, (size_t)(c - a->record->cases));
    }
}

void try_conclude(const struct analysis *a, struct try_answer *answer)
{
    *answer = (struct try_answer){.analysis = a};
    if (a->record->question.goal != GOAL_TRY || !has_shape(a->record))
        return;
    arrange(answer);
    FOR_EACH (s, answer->settings, answer->count) {
        s->neighbor_lost_cpus =
            number_round(neighbor_cpus(a, answer->settings) - neighbor_cpus(a, s), 4);
        s->worth = worth_of(s, answer->settings);
    }
    const struct setting *best = try_foremost(answer);

    if (best->worth >= WORTH_MORE_ON_ONE)
        answer->chosen = best;
    else if (best->worth <= WORTH_SAME)
        answer->chosen = answer->settings;
}
