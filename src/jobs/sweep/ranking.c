/* A winner, a tie or neither among the mechanisms at one budget; and what a change from the
 * deployed settings would gain. */
#include "internal.h"

#include <math.h>

#define LEAST_LEAD 0.01 /* of a winner */

const char *const standing_names[STANDING_COUNT] = {"undecided", "winner", "tie"};

static enum basis basis_of(const struct analysis *a, const struct sweep_cell *cell)
{
    return isnan(a->cases[cell->case_index].tenants[cell->subject].steady) ? BASIS_MEASURED
                                                                           : BASIS_STEADY;
}

/* One whose every trial failed has lost. One without a valid trial is still in the running. */
static bool has_lost_outright(const struct analysis *a, const struct sweep_group *group,
                              const struct sweep_cell *cell)
{
    SCRATCH_POOL(pool);
    struct source source = {cell->case_index, cell->subject, group->metric, .basis = 0};
    struct readings r = readings_of(&pool, a->record, source);

    return evidence_flaw(&r.evidence) && series_spread(r.series).count == 0;
}

static bool is_among_leaders(const struct sweep_row *row, const struct estimate *e)
{
    return row->cells[e->c->mechanism].leads && row->cells[e->base->mechanism].leads;
}

/* The leader that did better in the most pairs. */
static int find_best(const struct inquiry *inquiry)
{
    int wins[MECHANISMS] = {0}, best = -1;

    FOR_EACH (e, inquiry->estimates, inquiry->count)
        wins[e->base->mechanism] += !isnan(e->interval.value) && e->better != BETTER_UNSAID;
    for (int m = 0; m < MECHANISMS; m++)
        if (ranked_row(inquiry)->cells[m].leads && wins[m] > (best < 0 ? 0 : wins[best]))
            best = m;
    return best;
}

static void judge_ranking(const struct analysis *a, struct inquiry *inquiry)
{
    struct sweep_row *row = ranked_row(inquiry);
    bool is_bounded = true;
    size_t pairs = 0;

    FOR_EACH (e, inquiry->estimates, inquiry->count) {
        put_worse_first(e);
        pair_judge(a, e, (struct bounds){.lead = LEAST_LEAD});
    }
    FOR_EACH (cell, row->cells, MECHANISMS) /* the last look judges all pairs again */
        cell->leads = cell->is_contender;
    FOR_EACH (e, inquiry->estimates, inquiry->count)
        if (e->effect == EFFECT_WORSE)
            row->cells[e->c->mechanism].leads = false;
    row->best = find_best(inquiry);
    row->riskiest = NULL;
    FOR_EACH (e, inquiry->estimates, inquiry->count) {
        e->is_aside = e->base->mechanism != row->best;
        if (!e->is_aside)
            row->cells[e->c->mechanism].versus_best = e;
        if (row->best >= 0 && !is_among_leaders(row, e))
            continue;
        pairs++;
        inquiry_note_open(inquiry, e);
        is_bounded = is_bounded && !isnan(e->loss);
        if (!row->riskiest || e->loss > row->riskiest->loss)
            row->riskiest = e;
    }
    row->riskiest = is_bounded ? row->riskiest : NULL;
    if (row->best >= 0 && !inquiry->open)
        row->standing = pairs ? STANDING_TIE : STANDING_WINNER;
    advice_judge(row, a->record->question.margin);
    inquiry->is_answered = row->advice.grounds || row->advice.any_will_do;
    inquiry->is_moot = row->advice.is_final;
}

static bool is_beside_the_same(const struct record *record, const struct sweep_group *group,
                               const struct record_case *deployed)
{
    FOR_EACH (p, group->parameters.items, group->parameters.count)
        if (!text_equal(pairs_get(&deployed->parameters, p->name) ?: p->value, p->value))
            return record_fills_arena(record, deployed);
    return true;
}

/* At the largest budget that is no more than today's, or else the least. */
static struct sweep_row *find_rivals(const struct sweep_group *group, const struct record_case *c)
{
    struct sweep_row *found = NULL;

    FOR_EACH (row, group->rows, group->row_count)
        if ((group->alone || row->whole_arena) == c->is_alone &&
            (!found || number_or_nan(row->cpus) <= c->rung))
            found = row;
    return found;
}

/* To change, they must be worse than one rival. To stay, no worse than any that leads. */
static void judge_deployed(const struct analysis *a, struct inquiry *inquiry)
{
    const struct sweep_row *row = ranked_row(inquiry);
    const struct estimate *gain = NULL;

    inquiry->answer = inquiry->estimates;
    FOR_EACH (e, inquiry->estimates, inquiry->count) {
        bool is_best = e->base->mechanism == row->best;

        pair_judge(a, e, (struct bounds){.is_one_sided = true});
        if (is_best)
            inquiry->answer = e;
        if (e->effect == EFFECT_WORSE && (!gain || is_best))
            gain = e;
        if (row->best < 0 || row->cells[e->base->mechanism].leads)
            inquiry_note_open(inquiry, e);
    }
    inquiry->open = gain ? NULL : inquiry->open;
    inquiry->answer = gain ?: inquiry->open ?: inquiry->answer;
}

static struct inquiry *add_ranking(struct analysis *a, const struct sweep_group *group,
                                   struct sweep_row *row)
{
    const char *title =
        text_format(a->pool, "the ranking of %s at %s", group_title(a->pool, a->record, group),
                    budgets_text(a->pool, &(struct strings){&row->cpus, 1}));

    return inquiry_add(a, (struct inquiry){INQUIRY_RANKING, .is_asked = true, .title = title,
                                           .judge = judge_ranking, .topic = row});
}

static void list_ranking(struct analysis *a, const struct sweep_group *group, struct sweep_row *row)
{
    enum basis basis = BASIS_MEASURED;

    FOR_EACH (cell, row->cells, MECHANISMS) {
        if (cell->case_index == NOT_FOUND)
            continue;
        cell->is_contender = !has_lost_outright(a, group, cell);
        cell->leads = cell->is_contender;
        if (basis_of(a, cell) == BASIS_STEADY)
            basis = BASIS_STEADY;
    }
    FOR_EACH (cell, row->cells, MECHANISMS) {
        FOR_EACH (other, row->cells, cell - row->cells) {
            if (cell->case_index == NOT_FOUND || other->case_index == NOT_FOUND)
                continue;
            row->ranking = row->ranking ?: add_ranking(a, group, row);
            inquiry_add_pair(a, row->ranking,
                             (struct pairing){cell->case_index, cell->subject, other->case_index,
                                              other->subject},
                             group->metric, basis);
        }
    }
    if (row->ranking)
        advice_list(a, row);
}

static void list_deployed(struct analysis *a, const struct sweep_answer *s,
                          const struct record_case *c)
{
    FOR_EACH (group, s->groups, s->group_count) {
        struct sweep_row *row = group->is_shown && is_beside_the_same(a->record, group, c)
                                    ? find_rivals(group, c)
                                    : NULL;
        if (!row)
            continue;
        struct inquiry *inquiry = inquiry_add(
            a, (struct inquiry){INQUIRY_DEPLOYED, .is_asked = true,
                                .title = text_format(
                                    a->pool, "whether a change would beat the deployed settings %s",
                                    beside_text(a->pool, a->record, c)),
                                .judge = judge_deployed, .topic = row});
        FOR_EACH (cell, row->cells, MECHANISMS)
            if (cell->case_index != NOT_FOUND)
                inquiry_add_pair(a, inquiry,
                                 (struct pairing){(size_t)(c - a->record->cases),
                                                  c->roles[ROLE_MEASURED], cell->case_index,
                                                  cell->subject},
                                 group->metric, basis_of(a, cell));
        return;
    }
}

static void rankings_list(struct analysis *a, const struct sweep_answer *s)
{
    const struct record *record = a->record;
    /* A study has tables of its own. A search runs one mechanism after another, so its rounds are
     * no pairs. */
    bool ranks = question_ranks(&record->question) && !record->writeup.figure_count;

    FOR_EACH (group, s->groups, s->group_count)
        FOR_EACH (row, group->rows, group->row_count)
            if (ranks && group->is_shown)
                list_ranking(a, group, row);
    FOR_EACH (c, record->cases, record->case_count)
        if (record->question.goal == GOAL_RANK && c->is_deployed && c->trial_count &&
            c->roles[ROLE_MEASURED] != NOT_FOUND)
            list_deployed(a, s, c);
}

void sweep_ask(struct analysis *a, struct sweep_answer *s)
{
    *s = (struct sweep_answer){.analysis = a, .record = a->record};
    grid_arrange(a->pool, s);
    FOR_EACH (group, s->groups, s->group_count)
        FOR_EACH (row, group->rows, group->row_count)
            row->group = group;
    rankings_list(a, s);
}
