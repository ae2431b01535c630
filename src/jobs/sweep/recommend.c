/* The sentences that open a sweep's answer: what to do, why, and what it costs. */
#include "internal.h"

static const struct record_case *case_of(const struct teller *t, const struct sweep_row *row,
                                         int mode)
{
    return &t->record->cases[row->cells[mode].case_index];
}

/* Where a group has several rows, a sentence names the one that it is about. */
static const char *scene_text(const struct teller *t, const struct sweep_row *row)
{
    const struct record_case *c = row->ranking->estimates->c;
    size_t rows = 0;

    FOR_EACH (other, t->group->rows, t->group->row_count)
        rows += sweep_row_counts(t->group, other);
    return text_join(t->pool,
                     rows > 1 && !t->group->budget
                         ? text_format(t->pool, "at %s", budget_text(t->pool, c))
                         : NULL,
                     " ", beside_text(t->pool, t->record, c));
}

static void tell_time(const struct teller *t, const struct sweep_row *row, const char *opening)
{
    static const char *const since[] = {
        [CAUSE_NONE] = "",
        [CAUSE_CONTENTION] = ", since the same work took more CPU time",
        [CAUSE_THROTTLED] = ", since it was throttled",
        [CAUSE_WAITING] = ", since it waited for a CPU",
        [CAUSE_BLOCKED] = ", since it slept, blocked or ran fewer threads",
        [CAUSE_CLOCK] = ", since the clock was slower"};
    const struct estimate *nearest = NULL;

    FOR_EACH (cell, row->cells, MECHANISMS)
        if (cell->versus_best && cell->versus_best->effect == EFFECT_WORSE &&
            (!nearest || estimate_is_larger(nearest, cell->versus_best)))
            nearest = cell->versus_best;
    if (!nearest)
        return;
    findings_add_effect(
        t->out, "reason", RANK_EXPLAINS, t->record, nearest,
        text_format(t->pool, "%s, it did best %s: %s%s it", opening,
                    mode_words[row->advice.mode].under, mode_words[nearest->c->mechanism].under,
                    row->ranking->count > 1 ? ", the next best," : ""),
        text_format(t->pool, "%s.",
                    nearest->blame.is_head_start ? ", perhaps only since a new limit starts full"
                                                 : since[nearest->blame.cause]))
        ->why = NULL;
}

static void tell_cpus(const struct teller *t, const struct sweep_row *row, const char *opening)
{
    struct strings shares = {0};

    for (int i = 0; i < MECHANISMS; i++) {
        int m = (row->advice.grounds ? row->advice.mode + i : i) % MECHANISMS;

        if (row->cells[m].case_index != NOT_FOUND)
            strings_add(t->pool, &shares,
                        text_format(t->pool, "%.2f%s %s",
                                    row_cpus(t->analysis, row, case_of(t, row, m)),
                                    shares.count ? "" : " CPUs", mode_words[m].under));
    }
    findings_add(t->out, "reason", RANK_EXPLAINS,
                 "%s, it got %s, and no difference in CPU time shows.", opening,
                 list_text(t->pool, &shares));
}

/* On an idle host: the mode that is most clearly faster than the recommended one, or the one that
 * comes nearest to it. NULL if there is none. */
static const struct estimate *find_idle_rival(const struct teller *t, const struct advice *advice,
                                              bool is_faster)
{
    const struct estimate *found = NULL;

    for (int m = 0; m < MECHANISMS; m++) {
        const struct estimate *e = pair_between(&advice->idle, advice->mode, m);

        if (e &&
            advice_is_faster_idle(advice, is_faster ? m : advice->mode,
                                  is_faster ? advice->mode : m, t->record->question.margin) &&
            (!found || estimate_is_larger(e, found) == is_faster))
            found = e;
    }
    return found;
}

/* The few idle rounds have their interval in contrasts.csv. */
static void keep_brief(struct finding *f)
{
    f->text = f->brief ?: f->text;
    f->brief = f->why = NULL;
}

static void tell_idle(const struct teller *t, const struct sweep_row *row, const char *opening)
{
    const struct estimate *e = find_idle_rival(t, &row->advice, false);

    keep_brief(findings_add_effect(
        t->out, "reason", RANK_EXPLAINS, t->record, e,
        text_format(t->pool, "%s, no mode did clearly better; and on an idle host, %s it", opening,
                    mode_words[e->c->mechanism].under),
        text_format(t->pool, " %s %s.", estimate_than(e), mode_words[row->advice.mode].under)));
}

/* What the interval of the time leaves open; NULL for nothing. */
static const char *risk_text(struct pool *pool, const struct advice *advice)
{
    if (advice->grounds == GROUNDS_TIME || advice->loss == 0)
        return NULL;
    if (!loss_is_usable(advice->loss))
        return advice->cpus.count ? "the run is too noisy to rule out that CPU time differs" : NULL;
    return text_format(pool, "%sit could lose up to %s against another mode",
                       advice->cpus.count ? "if CPU time does differ, " : "",
                       loss_percent_text(pool, advice->loss));
}

/* Where no other mode is faster on an idle host. */
static const char *idle_remark(const struct sweep_row *row)
{
    if (row->advice.grounds == GROUNDS_IDLE)
        return "the cost: its speed depends on how busy the host is";
    return row->advice.idle.count ? "on an idle host no other mode was clearly faster" : NULL;
}

static void tell_price(const struct teller *t, const struct sweep_row *row)
{
    const struct estimate *idle = find_idle_rival(t, &row->advice, true);
    const char *risk = risk_text(t->pool, &row->advice);
    enum rank rank = t->names_group ? RANK_REMARKS : RANK_COSTS;
    struct finding *f = NULL;

    if (idle)
        f = findings_add_effect(
            t->out, "price", rank, t->record, idle, "The cost: on an idle host it",
            text_format(
                t->pool, " %s %s.", estimate_than(idle),
                text_join(t->pool, mode_words[idle->base->mechanism].under, "; and ", risk)));
    else if (idle_remark(row) || risk)
        f = findings_add(
            t->out, "price", rank, "%s.",
            text_capitalized(t->pool, text_join(t->pool, idle_remark(row), "; ", risk)));
    if (!f)
        return;
    keep_brief(f);
    f->stays_in_view = true;
}

static void tell_outlook(const struct teller *t, const struct sweep_row *row)
{
    const struct record_case *c = case_of(t, row, row->advice.mode);
    double head_start =
        t->analysis->cases[c - t->record->cases].tenants[c->roles[ROLE_MEASURED]].head_start;

    if (head_start > t->record->question.margin && row->ranking->estimates->basis != BASIS_STEADY)
        findings_add(t->out, "short-job", RANK_REMARKS,
                     "A new limit starts full, which helped so short a job by %.0f%%. If the real "
                     "one runs longer, time a longer piece of it.",
                     100 * head_start)
            ->stays_in_view = true;
    if (row->advice.is_final && row->ranking->open)
        findings_add(t->out, "final", RANK_REMARKS,
                     "More time would not change this: no mode can be over %g%% faster.",
                     100 * t->record->question.margin)
            ->stays_in_view = true;
}

/* How long until there is a recommendation, which is sooner than until the ranking is settled. */
static void tell_wait(const struct teller *t, const struct sweep_row *row)
{
    const struct advice *advice = &row->advice;
    const struct inquiry *open =
        advice->cpus.open && !advice->cpu_time_differs ? &advice->cpus : row->ranking;
    struct finding *f = findings_add(
        t->out, "open", RANK_EXPLAINS, "%s, the %s undecided: %s.",
        teller_opening(t, scene_text(t, row)),
        advice->cpu_time_differs ? "modes differ in CPU time, so only the time counts, and that is"
                                 : "choice is",
        obstacle_text(t->pool, open->open, analysis_seconds_needed(t->analysis, open)));

    f->is_advice = f->stays_in_view = true;
}

const struct sweep_row *main_row(const struct sweep_group *group)
{
    const struct sweep_row *found = NULL;

    FOR_EACH (row, group->rows, group->row_count)
        if (sweep_row_counts(group, row) &&
            (!found || (row->advice.grounds && (!found->advice.grounds || !group->budget))))
            found = row;
    return found;
}

bool recommendation_find(const struct teller *t)
{
    static void (*const reasons[])(const struct teller *, const struct sweep_row *,
                                   const char *) = {
        [GROUNDS_TIME] = tell_time, [GROUNDS_CPUS] = tell_cpus, [GROUNDS_IDLE] = tell_idle};
    const struct sweep_row *row = main_row(t->group);

    if (!row)
        return false;
    findings_add(t->out, row->advice.grounds ? "recommended" : "no-recommendation", RANK_LEADS,
                 "%s.", teller_opening(t, advice_text(t->pool, t->record, t->group)));
    if (row->advice.grounds) {
        reasons[row->advice.grounds](t, row, teller_opening(t, scene_text(t, row)));
        tell_price(t, row);
        tell_outlook(t, row);
    } else if (row->advice.any_will_do && row->standing != STANDING_TIE && row->advice.cpus.count &&
               !row->advice.cpu_time_differs) {
        tell_cpus(t, row, teller_opening(t, scene_text(t, row)));
    }
    /* Noise is not to blame where the run was stopped before its time. */
    FOR_EACH (open, t->group->rows, record_has_time_left(t->record) ? 0 : t->group->row_count) {
        if (!sweep_row_counts(t->group, open) || open->ranking->is_answered ||
            open->advice.has_failures || !open->ranking->open ||
            !obstacle_is_noise(open->ranking->open->obstacle))
            continue;
        tell_wait(t, open);
        break;
    }
    return row->advice.grounds;
}

const struct inquiry *first_deployed(const struct sweep_answer *s)
{
    FOR_EACH (at, s->analysis->inquiries.items, s->analysis->inquiries.count)
        if ((*at)->kind == INQUIRY_DEPLOYED)
            return *at;
    return NULL;
}

/* What the deployed settings should change to, if that is the same beside every neighbor. */
static const struct record_case *agreed_change(const struct sweep_answer *s)
{
    const struct record_case *c = first_deployed(s)->answer->base;

    FOR_EACH (at, s->analysis->inquiries.items, s->analysis->inquiries.count) {
        const struct estimate *e = (*at)->answer;

        if ((*at)->kind == INQUIRY_DEPLOYED &&
            (e->effect != EFFECT_WORSE || e->base->mechanism != c->mechanism ||
             e->base->rung != c->rung || ranked_row(*at)->advice.has_failures))
            return NULL;
    }
    return c;
}

/* The one whose settings answer the whole sweep; or NULL. */
static const struct record_case *recommended_case(const struct sweep_answer *s)
{
    const struct sweep_group *group = only_group(s);
    const struct sweep_row *row = group ? main_row(group) : NULL;

    if (group && first_deployed(s))
        return agreed_change(s);
    if (!row || !row->advice.grounds)
        return NULL;
    FOR_EACH (other, group->rows, group->budget ? group->row_count : 0)
        if (other->advice.mode != row->advice.mode)
            return NULL;
    return &s->record->cases[row->cells[row->advice.mode].case_index];
}

void sweep_add_settings(struct report *report, const struct sweep_answer *s)
{
    const struct record_case *c = recommended_case(s);

    if (!c)
        return;
    struct recipe recipe = recipe_for(report->pool, s->record, c);

    recipe_add(report, &recipe);
}
