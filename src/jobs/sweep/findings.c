/* A sweep's answer: which mode did best, and what the neighbor cost under each. */
#include "internal.h"

#include <math.h>

enum { MOST_GROUPS = 4 };

/* The sentences about one group. */
struct teller {
    struct pool *pool;
    const struct analysis *analysis;
    const struct record *record;
    const struct sweep_group *group;
    bool names_group; /* where there are several tables, a sentence first says which it is about */
    struct findings *out;
};

static const char *opening_text(const struct teller *t, const char *words)
{
    return t->names_group ? text_format(t->pool, "For %s: %s",
                                        group_title(t->pool, t->record, t->group), words)
                          : text_capitalized(t->pool, words);
}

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
                return text_format(t->pool, "Beside %s,",
                                   neighbor_name(t->record, &t->record->cases[cell->case_index]));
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
            !row->riskiest)
            continue;
        riskiest = !riskiest || row->riskiest->loss > riskiest->loss ? row->riskiest : riskiest;
        strings_add(t->pool, &rows, row->neighbor ?: row->cpus);
        FOR_EACH (cell, row->cells, MECHANISMS)
            has_beaten = has_beaten || (cell->case_index != NOT_FOUND && !cell->leads);
    }
    if (riskiest)
        findings_add(t->out, "risk", RANK_EXPLAINS, "%s, %s loses at most %s against the best.",
                     opening_text(t, rows_text(t->pool, t->group, &rows)),
                     has_beaten ? "a mode that did not fall behind" : "any choice",
                     loss_text(t->pool, riskiest))
            ->stays_in_view = true;
}

static void tell_ranking(const struct teller *t)
{
    const char *standings = standings_text(t->pool, t->group, t->record->question.margin);
    const struct estimate *widest = NULL;

    FOR_EACH (row, t->group->rows, t->group->row_count)
        FOR_EACH (cell, row->cells, MECHANISMS)
            if (sweep_row_counts(t->group, row) && cell->versus_best &&
                cell->versus_best->effect == EFFECT_WORSE &&
                estimate_is_larger(cell->versus_best, widest))
                widest = cell->versus_best;
    if (*standings)
        findings_add(t->out, "ranked", RANK_LEADS, "%s %s.", setting_text(t), standings);
    if (widest)
        findings_add_effect(t->out, "widest-gap", RANK_EXPLAINS, t->record, widest,
                            text_format(t->pool, "%s, %s", opening_text(t, where_text(t, widest)),
                                        mechanism_names[widest->c->mechanism]),
                            text_format(t->pool, " %s %s.", estimate_than(widest),
                                        mechanism_names[widest->base->mechanism]));
    tell_risk(t);
}

/* What a slowdown shows. Of a mechanism's budgets, the gravest speaks for all. */
enum cost { COST_NONE, COST_HELPED, COST_BOUNDED, COST_OPEN, COST_HEAD_START, COST_CLEAR };

static enum cost cost_of(const struct estimate *e)
{
    if (e->effect == EFFECT_WORSE)
        return e->blame.is_head_start ? COST_HEAD_START : COST_CLEAR;
    if (e->effect == EFFECT_UNDECIDED)
        return isnan(e->loss) ? COST_OPEN : COST_BOUNDED;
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

static void tell_clear_cost(const struct teller *t, const struct estimate *e, const char *subject,
                            const struct strings *hurting)
{
    struct pool *pool = t->pool;
    /* Without its reason, that ratio would be taken for a fault of the mode. */
    bool tells_loan = estimate_ends_a_loan(e);

    if (t->group->budget) {
        findings_add(t->out, "hurt", RANK_COSTS, "%s was hurt by %s.", subject,
                     text_join(pool, hurting->count > 1 ? list_text(pool, hurting) : NULL,
                               ", most by ", neighbor_text(pool, t->record, e->c)))
            ->why = cause_text(pool, e);
        return;
    }
    struct finding *f = findings_add_effect(
        t->out, "cost", RANK_COSTS, t->record, e, text_join(pool, subject, " ", where_text(t, e)),
        text_format(pool, " %s alone%s.", estimate_than(e),
                    tells_loan ? ", where a weight borrows the idle CPUs" : ""));

    f->why = tells_loan ? NULL : f->why;
}

/* What the neighbor cost under one mechanism, over all budgets. */
static void tell_cost(const struct teller *t, int mechanism)
{
    struct pool *pool = t->pool;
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
    const char *subject = text_format(pool, "%s %s", setting_text(t), mechanism_names[mechanism]),
               *where = where_text(t, e);

    switch (cost_of(e)) {
    case COST_CLEAR:
        tell_clear_cost(t, e, subject, &hurting);
        break;
    case COST_HEAD_START:
        findings_add_effect(t->out, "cost-partial", RANK_REMARKS, t->record, e,
                            text_join(pool, subject, " ", where),
                            text_format(pool, " %s alone.", estimate_than(e)));
        break;
    case COST_OPEN:
        findings_add(t->out, "cost-open", RANK_REMARKS, "%s it is undecided what %s loses %s: %s.",
                     setting_text(t), mechanism_names[mechanism], where,
                     obstacle_text(pool, e, NAN));
        break;
    case COST_BOUNDED:
        findings_add(t->out, "cost-bounded", RANK_REMARKS,
                     "%s may lose something against alone, but at most %s.", subject,
                     loss_text(pool, e));
        break;
    case COST_HELPED:
        findings_add_effect(t->out, "helped", RANK_REMARKS, t->record, e,
                            text_format(pool, "%s %s did better than alone: it", subject, where),
                            ".")
            ->why = NULL;
        break;
    case COST_NONE:
        findings_add(t->out, "no-cost", RANK_REMARKS, "%s loses at most %s against alone.", subject,
                     loss_text(pool, e));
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
    else if (inquiry->open)
        findings_add(out, "gain-open", RANK_LEADS,
                     "It is undecided whether, %s, %s would beat the deployed settings (%s).",
                     beside, rival, budget)
            ->why = isnan(e->loss)
                        ? NULL
                        : text_format(pool, "Keeping them loses at most %s.", loss_text(pool, e));
    else
        findings_add(
            out, "no-gain", RANK_LEADS,
            "Keep the deployed settings (%s): %s, a change to %s would gain less than %g%%.",
            budget, beside, rival, 100 * record->question.margin);
}

static void tell_groups(const struct sweep_answer *s, struct findings *out)
{
    const struct sweep_group *groups = s->panels ?: s->groups;
    size_t count = s->panel_count ?: s->group_count, shown = 0, total = 0;

    FOR_EACH (group, groups, count)
        total += group->is_shown;
    FOR_EACH (group, groups, count) {
        struct teller t = {out->pool, s->analysis, s->record, group, total > 1, out};

        if (!group->is_shown || shown++ >= MOST_GROUPS)
            continue;
        tell_ranking(&t);
        for (int m = 0; m < MECHANISMS && !group->alone; m++)
            tell_cost(&t, m);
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
    tell_groups(s, out);
    return true;
}
