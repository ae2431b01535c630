/* What a change from today's settings would gain. */
#include "internal.h"

#include <math.h>

struct match {
    struct series own, rival;
    enum better better;
    double margin;
    struct deployment *deployment;
};

/* The rival was picked after the fact, out of every mechanism. */
static bool judge(void *context, size_t slots, double alpha)
{
    struct match *m = context;
    struct deployment *d = m->deployment;
    const struct interval *worse = &d->versus_rival.worse;

    d->versus_rival = effect_between(series_head(m->own, slots), series_head(m->rival, slots),
                                     m->better, 0, alpha / MECHANISMS);
    d->is_as_good = effect_is_within(&d->versus_rival, m->rival, m->margin) ||
                    worse->high <= (worse->logs ? 1 + m->margin : 0);
    d->versus_rival.is_clear = d->versus_rival.is_clear && !d->is_as_good;
    return d->versus_rival.is_clear || d->is_as_good;
}

/* Beside the same neighbor, at the largest budget that is no more than today's, or else the least.
 */
static void find_rival(const struct analysis *a, struct deployment *d)
{
    const struct record_case *c = &a->record->cases[d->case_index];

    FOR_EACH (group, a->groups, a->group_count) {
        bool is_alike = group->is_shown;

        FOR_EACH (p, group->parameters.items, group->parameters.count)
            is_alike =
                is_alike && text_equal(pairs_get(&c->parameters, p->name) ?: p->value, p->value);
        FOR_EACH (row, group->rows,
                  is_alike || (group->is_shown && record_fills_arena(a->record, c))
                      ? group->row_count
                      : 0) {
            int best = row->best;

            for (int m = 0; best < 0 && m < MECHANISMS; m++)
                best =
                    row->cells[m].case_index != NOT_FOUND && a->cases[row->cells[m].case_index].runs
                        ? m
                        : best;
            if (best >= 0 &&
                a->record->cases[row->cells[best].case_index].is_alone == c->is_alone &&
                (!d->row || number_or_nan(row->cpus) <= c->rung)) {
                d->row = row;
                d->rival = row->cells[best].case_index;
            }
        }
        if (d->row)
            return;
    }
}

void deployments_judge(struct analysis *a)
{
    const struct record *record = a->record;
    struct looks looks = record_looks(record, a->contrasts + 1);

    FOR_EACH (c, record->cases, record->question.goal == GOAL_RANK ? record->case_count : 0) {
        SCRATCH_POOL(pool);
        struct deployment d = {.case_index = (size_t)(c - record->cases)};

        if (c->is_deployed && c->trial_count && c->roles[ROLE_MEASURED] != NOT_FOUND)
            find_rival(a, &d);
        if (!d.row)
            continue;
        struct pairing pair = {d.case_index, c->roles[ROLE_MEASURED], d.rival,
                               record->cases[d.rival].roles[ROLE_MEASURED]};
        size_t metric = a->cases[d.rival].tenants[pair.twin].metric;
        struct match m = {metric_steady_series(&pool, record, pair.index, pair.tenant, metric),
                          metric_steady_series(&pool, record, pair.base, pair.twin, metric),
                          metric_of(record, metric).better, record->question.margin, &d};
        struct inquiry *inquiry = PUSH(a->findings.pool, a->inquiries, a->inquiry_count);
        inquiry->is_settled = looks_walk(&looks, (struct series[]){m.own, m.rival}, 2, judge, &m);
        inquiry->rounds = a->cases[d.case_index].runs;
        inquiry->rounds_needed =
            looks_rounds_needed(&d.versus_rival.worse, inquiry->rounds,
                                fmax(log(d.versus_rival.worse.value),
                                     log1p(m.margin) - log(d.versus_rival.worse.value)));
        inquiry->about.c = c;
        *PUSH(a->findings.pool, inquiry->cases, inquiry->count) = d.case_index;
        FOR_EACH (cell, d.row->cells, MECHANISMS)
            if (cell->case_index != NOT_FOUND)
                *PUSH(a->findings.pool, inquiry->cases, inquiry->count) = cell->case_index;
        d.blame = blame_find(a, pair, &d.versus_rival);
        *PUSH(a->findings.pool, a->deployments, a->deployment_count) = d;
    }
}
