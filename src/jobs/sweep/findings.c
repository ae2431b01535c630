/* A sweep's answer: which mode did best, and what the neighbor cost under each. */
#include "internal.h"

#include <math.h>

enum { MOST_GROUPS = 4 };

/* What all of a group's rows have in common. */
static const char *setting_text(const struct teller *t)
{
    const struct sweep_group *group = t->group;

    if (t->names_group)
        return text_format(t->pool, "For %s:", group_title(t->pool, t->record, group));
    if (group->budget)
        return text_format(t->pool, "At %s CPU%s,", group->budget,
                           plural(number_or_nan(group->budget)));
    FOR_EACH (row, group->rows, group->row_count)
        FOR_EACH (cell, row->cells, MECHANISMS)
            if (cell->case_index != NOT_FOUND && !t->record->cases[cell->case_index].is_alone)
                return text_format(
                    t->pool, "%s,",
                    text_capitalized(t->pool, beside_text(t->pool, t->record,
                                                          &t->record->cases[cell->case_index])));
    return "Alone,";
}

static const char *neighbor_text(struct pool *pool, const struct record *record,
                                 const struct record_case *c)
{
    return text_clip(
        pool, question_value(&record->question, &c->parameters, VARIES_NEIGHBOR) ?: "a neighbor",
        40);
}

/* The row that an estimate is of. */
static const char *where_text(const struct teller *t, const struct estimate *e)
{
    return t->group->budget
               ? text_format(t->pool, "beside %s", neighbor_text(t->pool, t->record, e->c))
               : text_format(t->pool, "at %s", budget_text(t->pool, e->c));
}

/* Over the undecided rows at which the loss from a wrong choice has a bound. */
static void tell_risk(const struct teller *t)
{
    const struct estimate *riskiest = NULL;
    struct strings rows = {0};
    bool has_beaten = false;

    FOR_EACH (row, t->group->rows, t->group->row_count) {
        if (!sweep_row_counts(t->group, row) || row->standing != STANDING_UNDECIDED ||
            row->advice.grounds || !row->riskiest || !estimate_has_bound(row->riskiest))
            continue;
        riskiest = !riskiest || row->riskiest->loss > riskiest->loss ? row->riskiest : riskiest;
        strings_add(t->pool, &rows, row->neighbor ?: row->cpus);
        FOR_EACH (cell, row->cells, MECHANISMS)
            has_beaten = has_beaten || (cell->case_index != NOT_FOUND && !cell->leads);
    }
    if (riskiest)
        findings_add(t->out, "risk", RANK_COSTS, "%s, %s loses at most %s against the best.",
                     teller_opening(t, rows_text(t->pool, t->group, &rows)),
                     has_beaten ? "a mode that did not fall behind" : "any choice",
                     loss_text(t->pool, riskiest))
            ->stays_in_view = true;
}

/* The ranking by time alone. It stands back where the first sentence has a reason of its own. */
static void tell_ranking(const struct teller *t, bool is_recommended, bool is_advised)
{
    const char *standings = standings_text(t->pool, t->record, t->group);
    const struct estimate *widest = NULL;

    FOR_EACH (row, t->group->rows, t->group->row_count)
        FOR_EACH (cell, row->cells, MECHANISMS)
            if (sweep_row_counts(t->group, row) && cell->versus_best &&
                cell->versus_best->effect == EFFECT_WORSE &&
                estimate_is_larger(cell->versus_best, widest))
                widest = cell->versus_best;
    if (*standings)
        findings_add(t->out, "ranked",
                     is_advised || (!is_recommended && main_row(t->group)->standing == STANDING_TIE)
                         ? RANK_EXPLAINS
                         : RANK_DETAIL,
                     "%s %s.", setting_text(t), standings);
    if (widest)
        findings_add_effect(
            t->out, "widest-gap", is_recommended ? RANK_DETAIL : RANK_EXPLAINS, t->record, widest,
            text_format(t->pool, "%s, %s it", teller_opening(t, where_text(t, widest)),
                        mode_words[widest->c->mechanism].under),
            text_format(t->pool, " %s %s.", estimate_than(widest),
                        mode_words[widest->base->mechanism].under))
            ->stays_in_view = widest->blame.grown_count > 0;
    tell_risk(t);
}

/* What a slowdown shows. Of a mechanism's budgets, the gravest speaks for all. */
enum cost { COST_NONE, COST_HELPED, COST_BOUNDED, COST_OPEN, COST_HEAD_START, COST_CLEAR };

static enum cost cost_of(const struct estimate *e)
{
    if (e->effect == EFFECT_WORSE)
        return e->blame.is_head_start ? COST_HEAD_START : COST_CLEAR;
    if (e->effect == EFFECT_UNDECIDED)
        return estimate_has_bound(e) ? COST_BOUNDED : COST_OPEN;
    return e->effect == EFFECT_BETTER ? COST_HELPED : COST_NONE;
}

static bool is_graver(const struct estimate *e, const struct estimate *so_far)
{
    static const struct {
        int gravity;
        bool is_bound; /* which must hold for every budget */
    } costs[] = {
        [COST_NONE] = {0, true},  [COST_HELPED] = {1, false},     [COST_BOUNDED] = {2, true},
        [COST_OPEN] = {3, false}, [COST_HEAD_START] = {4, false}, [COST_CLEAR] = {5, false}};
    enum cost own = cost_of(e), other = cost_of(so_far);

    if (costs[own].is_bound && costs[other].is_bound)
        return e->loss > so_far->loss;
    return own == other ? estimate_is_larger(e, so_far) : costs[own].gravity > costs[other].gravity;
}

/* "Under a limit" */
static const char *under_text(const struct teller *t, int mechanism)
{
    return teller_opening(t, mode_words[mechanism].under);
}

static void tell_clear_cost(const struct teller *t, const struct estimate *e, enum rank rank,
                            const struct strings *hurting)
{
    struct pool *pool = t->pool;
    const char *under = under_text(t, e->c->mechanism);

    if (t->group->budget) {
        findings_add(t->out, "hurt", rank, "%s it was hurt by %s.", under,
                     text_join(pool, hurting->count > 1 ? list_text(pool, hurting) : NULL,
                               ", most by ", neighbor_text(pool, t->record, e->c)))
            ->why = cause_text(pool, e);
        return;
    }
    const char *before = text_format(pool, "%s %s, %s it", under, where_text(t, e),
                                     beside_text(pool, t->record, e->c));

    if (estimate_ends_a_loan(e)) /* that is no fault of the mode */
        findings_add_effect(t->out, "loan", rank, t->record, e,
                            text_format(pool, "%s %s it gains from idle CPUs: %s it", under,
                                        where_text(t, e), beside_text(pool, t->record, e->c)),
                            text_format(pool, " %s alone.", estimate_than(e)))
            ->why = NULL;
    else
        findings_add_effect(t->out, e->blame.is_head_start ? "cost-partial" : "cost", rank,
                            t->record, e, before,
                            text_format(pool, " %s alone.", estimate_than(e)));
}

/* What the neighbor cost under one mechanism, over all budgets. */
static void tell_cost(const struct teller *t, int mechanism, bool is_recommended)
{
    struct pool *pool = t->pool;
    enum rank lesser = is_recommended ? RANK_DETAIL : RANK_REMARKS;
    const struct estimate *e = NULL;
    struct strings hurting = {0};

    FOR_EACH (row, t->group->rows, t->group->row_count) {
        const struct estimate *slowdown = cell_slowdown(t->analysis, &row->cells[mechanism]);

        if (slowdown && row->neighbor && cost_of(slowdown) == COST_CLEAR)
            strings_add(pool, &hurting, row->neighbor);
        if (slowdown && (!e || is_graver(slowdown, e)))
            e = slowdown;
    }
    if (!e)
        return;
    const char *under = under_text(t, mechanism),
               *neighbor = t->group->budget ? "each neighbor" : neighbor_words(t->record, e->c);

    switch (cost_of(e)) {
    case COST_CLEAR:
        tell_clear_cost(t, e, is_recommended ? RANK_DETAIL : RANK_COSTS, &hurting);
        break;
    case COST_HEAD_START:
        tell_clear_cost(t, e, lesser, &hurting);
        break;
    case COST_OPEN:
        findings_add(t->out, "cost-open", lesser, "%s, it is undecided what %s costs %s: %s.",
                     under, neighbor_words(t->record, e->c), where_text(t, e),
                     obstacle_text(pool, e, NAN));
        break;
    case COST_HELPED:
        findings_add_effect(
            t->out, "helped", lesser, t->record, e,
            text_format(pool, "%s %s it did better than alone: it", under, where_text(t, e)), ".")
            ->why = NULL;
        break;
    case COST_BOUNDED:
    case COST_NONE:
        findings_add(t->out, cost_of(e) == COST_NONE ? "no-cost" : "cost-bounded", lesser,
                     "%s, %s costs at most %s.", under, neighbor, loss_text(pool, e));
    }
}

/* Of a change from the deployed settings. */
static void tell_gain(const struct record *record, const struct inquiry *inquiry,
                      struct findings *out)
{
    struct pool *pool = out->pool;
    const struct estimate *e = inquiry->answer;
    const char *budget = budget_text(pool, e->c),
               *rival = text_join(pool, mechanism_names[e->base->mechanism], " with ",
                                  budget_text(pool, e->base)),
               *beside = e->c->is_alone
                             ? "alone"
                             : text_format(pool, "beside %s", neighbor_text(pool, record, e->c));

    if (e->effect == EFFECT_WORSE)
        findings_add_effect(out, "gain", RANK_LEADS, record, e,
                            text_format(pool, "Change to %s: %s, the deployed settings (%s)", rival,
                                        beside, budget),
                            ".");
    else if (e->own.evidence.with[OBSTACLE_BACKLOG] && e->other.evidence.with[OBSTACLE_BACKLOG])
        findings_add(out, "gain-overloaded", RANK_LEADS,
                     "%s, both the deployed settings (%s) and %s are overloaded.",
                     text_capitalized(pool, beside), budget, rival);
    else if (inquiry->open)
        findings_add(out, "gain-open", RANK_LEADS,
                     "It is undecided whether, %s, %s would beat the deployed settings (%s).",
                     beside, rival, budget)
            ->why = !estimate_has_bound(e)
                        ? NULL
                        : text_format(pool, "Keeping them loses at most %s.", loss_text(pool, e));
    else
        findings_add(
            out, "no-gain", RANK_LEADS,
            "Keep the deployed settings (%s): %s, a change to %s would gain less than %g%%.",
            budget, beside, rival, 100 * record->question.margin);
}

static void tell_groups(const struct sweep_answer *s, bool is_advised, struct findings *out)
{
    const struct sweep_group *groups = s->panels ?: s->groups;
    size_t count = s->panel_count ?: s->group_count, shown = 0, total = 0;

    FOR_EACH (group, groups, count)
        total += group->is_shown;
    FOR_EACH (group, groups, count) {
        struct teller t = {out->pool, s->analysis, s->record, group, total > 1, out};

        if (!group->is_shown || shown++ >= MOST_GROUPS)
            continue;
        bool is_recommended = !is_advised && recommendation_find(&t);

        tell_ranking(&t, is_recommended, is_advised);
        for (int m = 0; m < MECHANISMS && !group->alone; m++)
            tell_cost(&t, m, is_recommended);
    }
    if (total > MOST_GROUPS)
        findings_add(out, "more-groups", RANK_REMARKS,
                     "The tables have the other %zu combinations.", total - MOST_GROUPS);
}

bool sweep_find(const struct sweep_answer *s, struct findings *out)
{
    const struct inquiries *inquiries = &s->analysis->inquiries;
    size_t gains = 0;

    if (s->group_count && question_axis(&s->record->question, VARIES_DISTANCE)) {
        distances_find(s->analysis, out);
        return true;
    }
    if (!s->group_count || s->record->writeup.figure_count)
        return false;
    FOR_EACH (at, inquiries->items, inquiries->count)
        if ((*at)->kind == INQUIRY_DEPLOYED && !isnan((*at)->answer->interval.value) &&
            gains++ < MOST_GROUPS)
            tell_gain(s->record, *at, out);
    tell_groups(s, gains > 0, out);
    return true;
}
