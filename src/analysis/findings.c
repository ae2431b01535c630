/* Chooses which of the judged inquiries to tell of. It judges nothing itself. */
#include "internal.h"

enum {
    MOST_GROUPS = 4,
    MOST_SLOWDOWNS = 5,
    MOST_OPEN = 5,
    MOST_CLAIMS_TOLD = 4,
    FEWEST_TO_PUBLISH = 3
};

static struct finding finding_of(const struct analysis *a, enum finding_kind kind,
                                 const struct estimate *e)
{
    return (struct finding){.kind = kind,
                            .record = a->record,
                            .c = e ? e->c : NULL,
                            .tenant = e ? e->tenant : NULL,
                            .metric = e ? e->metric : NULL,
                            .answer = {e, .more_s = NAN}};
}

static void add_in_group(struct analysis *a, struct finding f, const struct sweep_group *group,
                         bool names_group)
{
    f.answer.group = group;
    f.answer.names_group = names_group;
    findings_add(&a->findings, f);
}

static void find_ranking(struct analysis *a, const struct sweep_group *group, bool names_group)
{
    const struct estimate *widest = NULL, *riskiest = NULL;
    bool is_ranked = false;

    FOR_EACH (row, group->rows, group->row_count) {
        if (!sweep_row_counts(group, row))
            continue;
        is_ranked = true;
        if (row->standing == STANDING_UNDECIDED && row->riskiest &&
            (!riskiest || row->riskiest->loss > riskiest->loss))
            riskiest = row->riskiest;
        FOR_EACH (cell, row->cells, MECHANISMS)
            if (cell->versus_best && cell->versus_best->effect == EFFECT_WORSE &&
                estimate_is_larger(cell->versus_best, widest))
                widest = cell->versus_best;
    }
    if (is_ranked)
        add_in_group(a, finding_of(a, FINDING_RANKED, NULL), group, names_group);
    if (widest)
        add_in_group(a, finding_of(a, FINDING_WIDEST_GAP, widest), group, names_group);
    if (riskiest)
        add_in_group(a, finding_of(a, FINDING_RISK, riskiest), group, names_group);
}

/* The kinds are in the order in which they stand for a mechanism's other budgets. */
static enum finding_kind cost_kind(const struct estimate *e, bool is_panel)
{
    if (e->effect == EFFECT_WORSE && e->blame.is_head_start)
        return FINDING_COST_PARTIAL;
    if (e->effect == EFFECT_WORSE)
        return is_panel ? FINDING_HURT : FINDING_COST;
    if (e->effect == EFFECT_UNDECIDED)
        return isnan(e->loss) ? FINDING_COST_OPEN : FINDING_COST_BOUNDED;
    return e->effect == EFFECT_BETTER ? FINDING_HELPED : FINDING_NO_COST;
}

static bool is_bound(enum finding_kind kind)
{
    return kind == FINDING_COST_BOUNDED || kind == FINDING_NO_COST;
}

/* Whether it speaks for all budgets better than `so_far`. A bound must hold for every one. */
static bool says_more(enum finding_kind kind, const struct estimate *e,
                      const struct finding *so_far)
{
    if (is_bound(kind) && is_bound(so_far->kind))
        return e->loss > so_far->answer.estimate->loss;
    return !so_far->kind || kind < so_far->kind ||
           (kind == so_far->kind && estimate_is_larger(e, so_far->answer.estimate));
}

/* What the neighbor cost under one mechanism, over all budgets. */
static struct finding find_cost(const struct analysis *a, const struct sweep_group *group,
                                int mechanism)
{
    struct finding f = {0};
    struct strings hurt = {0};

    FOR_EACH (row, group->rows, group->row_count) {
        const struct sweep_cell *cell = &row->cells[mechanism];
        const struct estimate *e = cell->case_index == NOT_FOUND
                                       ? NULL
                                       : a->cases[cell->case_index].tenants[cell->subject].slowdown;
        if (!e)
            continue;
        enum finding_kind kind = cost_kind(e, group->budget != NULL);
        if (kind == FINDING_HURT)
            strings_add(a->findings.pool, &hurt, row->neighbor);
        if (says_more(kind, e, &f))
            f = finding_of(a, kind, e);
    }
    f.answer.neighbors = hurt;
    return f;
}

static void find_gains(struct analysis *a)
{
    size_t told = 0;

    FOR_EACH (at, a->inquiries.items, a->inquiries.count) {
        const struct estimate *e = (*at)->answer;

        if ((*at)->kind != INQUIRY_DEPLOYED || isnan(e->interval.value) || told++ >= MOST_GROUPS)
            continue;
        enum finding_kind otherwise = (*at)->open ? FINDING_GAIN_UNCLEAR : FINDING_NO_GAIN;
        findings_add(&a->findings,
                     finding_of(a, e->effect == EFFECT_WORSE ? FINDING_GAIN : otherwise, e));
    }
}

static void find_in_sweep(struct analysis *a)
{
    const struct sweep_group *groups = a->panels ?: a->groups;
    size_t count = a->panel_count ?: a->group_count, shown = 0, total = 0;

    find_gains(a);
    FOR_EACH (group, groups, count)
        total += group->is_shown;
    FOR_EACH (group, groups, count) {
        if (!group->is_shown || shown++ >= MOST_GROUPS)
            continue;
        find_ranking(a, group, total > 1);
        for (int m = 0; m < MECHANISMS; m++) {
            struct finding cost = find_cost(a, group, m);
            if (cost.kind && !group->alone)
                add_in_group(a, cost, group, total > 1);
        }
    }
    if (total > MOST_GROUPS)
        FINDINGS_ADD(&a->findings, FINDING_MORE_GROUPS, .count = total - MOST_GROUPS);
}

/* For each neighbor and budget, the distances that it hurts from. Then the worst of all. */
static void find_in_distances(struct analysis *a)
{
    SCRATCH_POOL(pool);
    const struct question *q = &a->record->question;
    const struct estimate *worst = NULL;
    struct name_index told = {0};

    FOR_EACH (at, a->inquiries.items, a->inquiries.count) {
        const struct estimate *e = (*at)->estimates;
        enum distance distance = DISTANCE_ANY;

        if ((*at)->kind != INQUIRY_SLOWDOWN || !text_equal(e->tenant, q->roles[ROLE_MEASURED]) ||
            !distance_parse(question_value(q, &e->c->parameters, VARIES_DISTANCE) ?: "", &distance,
                            &(struct error){0}))
            continue;
        const char *key = question_key(&pool, q, &e->c->parameters, 1 << VARIES_DISTANCE);
        if (name_index_find(&told, key) == NOT_FOUND) {
            name_index_add(&pool, &told, key, a->findings.count);
            FINDINGS_ADD(&a->findings, FINDING_REACH, .record = a->record, .c = e->c);
        }
        struct finding *f = &a->findings.items[name_index_find(&told, key)];
        if (e->effect == EFFECT_WORSE)
            f->reach.hurts |= 1U << distance;
        else if (e->effect == EFFECT_UNDECIDED)
            f->reach.open |= 1U << distance;
        else
            f->reach.spares |= 1U << distance;
        worst = e->effect == EFFECT_WORSE && estimate_is_larger(e, worst) ? e : worst;
    }
    if (worst)
        findings_add(&a->findings, finding_of(a, FINDING_SLOWED, worst));
}

/* What stands for each axis: its largest clear effect; else what is open; else that it is the same.
 */
static void find_effects(struct analysis *a)
{
    SCRATCH_POOL(pool);
    struct strings told = {0};

    FOR_EACH (at, a->effects.items, a->effects.count) {
        const struct estimate *e = (*at)->estimates;
        enum finding_kind otherwise =
            e->effect == EFFECT_SAME ? FINDING_NO_EFFECT : FINDING_EFFECT_OPEN;
        struct finding f = finding_of(a, estimate_is_clear(e) ? FINDING_EFFECT : otherwise, e);

        if (strings_find(&told, (*at)->axis->name) != NOT_FOUND)
            continue;
        strings_add(&pool, &told, (*at)->axis->name);
        f.answer.inquiry = *at;
        f.answer.more_s = analysis_seconds_needed(a, *at);
        findings_add(&a->findings, f);
    }
}

/* Whether the largest effect along an axis is clear, and no mechanism lost by more. */
bool analysis_effect_leads(const struct analysis *a)
{
    const struct estimate *largest = a->effects.count ? (*a->effects.items)->estimates : NULL;

    if (!largest || !estimate_is_clear(largest))
        return false;
    FOR_EACH (at, a->inquiries.items, a->inquiries.count)
        FOR_EACH (e, (*at)->estimates, (*at)->count)
            if ((*at)->group && estimate_is_clear(e) && estimate_is_larger(e, largest))
                return false;
    return true;
}

static void find_in_cases(struct analysis *a)
{
    size_t slowdowns = 0, gaps = 0;
    double farthest = NAN;

    for (size_t i = 0; i < a->record->case_count; i++) {
        FOR_EACH (s, a->cases[i].tenants, a->record->cases[i].tenant_count) {
            if (s->slowdown && s->slowdown->effect == EFFECT_WORSE && slowdowns++ < MOST_SLOWDOWNS)
                findings_add(&a->findings, finding_of(a, FINDING_SLOWED, s->slowdown));
            gaps += s->has_gap;
            farthest = fmax(farthest, fabs(s->metrics[METRIC_CPUS_USED].median -
                                           s->metrics[METRIC_CPUS_EXPECTED].median));
        }
    }
    if (gaps)
        FINDINGS_ADD(&a->findings, FINDING_GAPS, .count = gaps);
    else if (!isnan(farthest))
        FINDINGS_ADD(&a->findings, FINDING_NO_GAPS, .cpus.apart = farthest);
}

/* What stood in the way of each open inquiry. Noise is to blame only where the run had its time to
 * get past it. */
static void find_obstacles(struct analysis *a)
{
    const struct record_start *last = record_last_start(a->record);
    bool decides = last->decide_s > 0 && !last->against, lacks_time = false,
         was_stopped = decides && record_has_time_left(a->record);
    size_t open = 0;

    FOR_EACH (at, a->inquiries.items, a->inquiries.count) {
        const struct estimate *e = (*at)->open;

        if (!e || !(*at)->is_asked)
            continue;
        lacks_time = lacks_time || obstacle_may_pass(e->obstacle);
        if (e->obstacle == OBSTACLE_NO_DIRECTION) /* the first finding */
            continue;
        if ((*at)->kind == INQUIRY_AXIS) /* find_effects has told of it */
            continue;
        if ((e->obstacle > OBSTACLE_CHANGE && (!decides || was_stopped)) || open++ >= MOST_OPEN)
            continue;
        struct finding f = finding_of(a, FINDING_OPEN, e);
        f.answer.inquiry = *at;
        f.answer.more_s = analysis_seconds_needed(a, *at);
        findings_add(&a->findings, f);
    }
    if (open > MOST_OPEN)
        FINDINGS_ADD(&a->findings, FINDING_MORE_OPEN, .count = open - MOST_OPEN);
    if (was_stopped && lacks_time)
        FINDINGS_ADD(&a->findings, FINDING_STOPPED);
}

static void find_in_claims(struct analysis *a)
{
    const struct writeup *writeup = &a->record->writeup;
    struct finding f = {.kind = FINDING_CLAIMS, .claims.tally = a->verdicts};

    findings_add(&a->findings, f);
    for (size_t i = 0; i < writeup->claim_count && f.claims.failed.count < MOST_GROUPS; i++)
        if (a->claims[i].verdict == VERDICT_FAILS)
            strings_add(a->findings.pool, &f.claims.failed, writeup->claims[i].name);
    f.kind = FINDING_FAILED_CLAIMS;
    if (f.claims.failed.count)
        findings_add(&a->findings, f);
}

/* An article opens with what was found: the first claims that hold and that fail, in turns. */
static void find_in_study(struct analysis *a, size_t rounds)
{
    static const enum verdict verdicts[] = {VERDICT_HOLDS, VERDICT_FAILS};
    const struct writeup *writeup = &a->record->writeup;
    size_t next[COUNT(verdicts)] = {0};

    if (rounds < FEWEST_TO_PUBLISH)
        FINDINGS_ADD(&a->findings, FINDING_FIRST_LOOK);
    if (writeup->claim_count == 0)
        return;
    if (rounds >= 2 && a->verdicts[VERDICT_HOLDS] + a->verdicts[VERDICT_FAILS] == 0)
        FINDINGS_ADD(&a->findings, FINDING_NO_CLAIM_DECIDED);
    for (size_t turn = 0; turn < MOST_CLAIMS_TOLD; turn++) {
        enum verdict verdict = verdicts[turn % COUNT(verdicts)];
        size_t *at = &next[turn % COUNT(verdicts)];

        while (*at < writeup->claim_count && a->claims[*at].verdict != verdict)
            ++*at;
        if (*at == writeup->claim_count)
            continue;
        FINDINGS_ADD(&a->findings,
                     verdict == VERDICT_HOLDS ? FINDING_CLAIM_HOLDS : FINDING_CLAIM_FAILS,
                     .record = a->record,
                     .claims = {a->verdicts, .claim = &writeup->claims[*at],
                                .measured = a->claims[*at].measured.value});
        ++*at;
    }
    FINDINGS_ADD(&a->findings, FINDING_CLAIMS_IN_ALL, .claims.tally = a->verdicts);
}

/* Whether all that is asked is about a metric of which nobody knows which way is better. */
static bool find_undirected(struct analysis *a)
{
    const struct estimate *undirected = NULL;
    bool has_others = false;

    FOR_EACH (at, a->inquiries.items, a->inquiries.count) {
        if ((*at)->open && (*at)->open->obstacle == OBSTACLE_NO_DIRECTION)
            undirected = undirected ?: (*at)->open;
        else
            has_others = has_others || (*at)->is_asked;
    }
    if (undirected)
        FINDINGS_ADD(&a->findings, FINDING_NO_DIRECTION, .metric = undirected->metric);
    return undirected && !has_others;
}

void findings_collect(struct analysis *a)
{
    const struct writeup *writeup = &a->record->writeup;
    size_t rounds = analysis_most_runs(a);

    if (a->record->question.goal == GOAL_SIZE) {
        if (!a->record->sizings.target)
            FINDINGS_ADD(&a->findings, FINDING_SEARCH_UNFINISHED);
        return;
    }
    if (find_undirected(a))
        return;
    if (writeup->figure_count)
        find_in_study(a, rounds);
    else if (writeup->claim_count)
        find_in_claims(a);
    if (analysis_effect_leads(a))
        find_effects(a);
    if (rounds < 2)
        FINDINGS_ADD(&a->findings, rounds ? FINDING_ONE_ROUND : FINDING_NO_GOOD_TRIAL);
    else if (a->group_count && question_axis(&a->record->question, VARIES_DISTANCE))
        find_in_distances(a);
    else if (a->group_count && !writeup->figure_count)
        find_in_sweep(a);
    else if (!writeup->claim_count)
        find_in_cases(a);
    if (rounds >= 2 && !analysis_effect_leads(a))
        find_effects(a);
    find_obstacles(a);
}
