/* Estimates, rankings and obstacles in words. Each number is an estimate's own. */
#include "internal.h"

#include <ctype.h>

enum { MOST_ROUNDS_WORTH_RUNNING = 1000, LONGEST_WAIT_S = 6 * 3600, MOST_FUNCTIONS = 3 };

const char *loss_text(struct pool *pool, const struct estimate *e)
{
    if (!e->interval.logs)
        return text_format(pool, "%s in %s", number_rounded(pool, e->loss), e->metric);
    return text_format(pool, "%.0f%%", fabs(ceil(100 * e->loss - 1e-9)));
}

static const char *noise_text(struct pool *pool, const struct estimate *e, double more_s)
{
    const char *unit = e->design == DESIGN_HOSTS  ? "results a side"
                       : e->design == DESIGN_RUNS ? "rounds a side"
                                                  : "rounds";

    if (e->span_needed_s > 0)
        return text_format(
            pool, "this host may drift by that much within %s",
            duration_rounded(pool, ceil(fmin(e->own.series.span_s, e->other.series.span_s))));
    if (isnan(more_s) ? !(e->rounds_needed <= MOST_ROUNDS_WORTH_RUNNING)
                      : more_s > LONGEST_WAIT_S || e->rounds_needed > MOST_DECIDE_ROUNDS)
        return "it is too close a call for more rounds to settle";
    if (isnan(more_s))
        return text_format(pool, "about %.0f %s would settle it", e->rounds_needed, unit);
    return text_format(pool, "at this noise, about %s more would settle it",
                       duration_rounded(pool, fmax(ceil(more_s), 1)));
}

const char *obstacle_text(struct pool *pool, const struct estimate *e, double more_s)
{
    static const char *const trials_that[] = {
        [OBSTACLE_FAILED] = "failed, and more rounds would not help",
        [OBSTACLE_TIMED_OUT] = "timed out, so their values are unknown",
        [OBSTACLE_ERRORS] = "reported errors, and work that fails can look fast",
        [OBSTACLE_BACKLOG] = "let requests pile up, so their latencies are lower bounds",
        [OBSTACLE_UNANSWERED] = "ended with requests unanswered",
        [OBSTACLE_INVALID] = "were invalid, or disturbed by other load"};

    if (e->obstacle == OBSTACLE_NONE)
        return NULL;
    if (e->obstacle <= OBSTACLE_INVALID)
        return text_format(pool, "%zu of %zu trials %s", e->evidence.with[e->obstacle],
                           e->evidence.trials, trials_that[e->obstacle]);
    if (e->obstacle == OBSTACLE_NO_DIRECTION)
        return text_format(pool, "it takes --better to say which way %s is better", e->metric);
    if (e->obstacle == OBSTACLE_CHANGE)
        return text_format(pool, "it changed within the run, after %zu rounds", e->shift.at);
    if (e->obstacle == OBSTACLE_FEW_ROUNDS && e->rounds == 1 && e->design != DESIGN_HOSTS)
        return "one round gives no interval";
    if (e->obstacle == OBSTACLE_FEW_ROUNDS)
        return e->design == DESIGN_HOSTS ? "there are too few results" : "there are too few rounds";
    if (e->interval.streak >= 3)
        return text_format(pool, "the baseline rose and fell in streaks of about %.0f rounds; %s",
                           e->interval.streak, noise_text(pool, e, more_s));
    return noise_text(pool, e, more_s);
}

static const char *budgets_text(struct pool *pool, const struct strings *budgets)
{
    return text_format(pool, "%s CPU%s", list_text(pool, budgets),
                       budgets->count != 1 ? "s" : plural(number_or_nan(budgets->items[0])));
}

const char *budget_text(struct pool *pool, const struct record_case *c)
{
    return c->budget ? budgets_text(pool, &(struct strings){(const char *[]){c->budget}, 1}) : NULL;
}

static const char *standing_text(struct pool *pool, const struct sweep_row *row, double margin)
{
    static const char *const meanings[MECHANISMS] = {"pinning", "a weight", "a limit"};
    struct strings leaders = {0}, beaten = {0};

    for (int m = 0; m < MECHANISMS; m++)
        if (row->cells[m].case_index != NOT_FOUND)
            strings_add(pool, row->cells[m].leads ? &leaders : &beaten, mechanism_names[m]);
    if (row->standing == STANDING_WINNER)
        return text_format(pool, "%s (%s) did best", mechanism_names[row->best],
                           meanings[row->best]);
    if (row->standing == STANDING_TIE)
        return text_format(pool, "%s tie, within %g%%,", list_text(pool, &leaders), 100 * margin);
    return beaten.count ? text_format(pool, "%s fell behind the best", list_text(pool, &beaten))
                        : "no mode was clearly ahead";
}

/* "at 1 and 2 CPUs", or in a panel "beside spin and cache" */
static const char *rows_text(struct pool *pool, const struct sweep_group *group,
                             const struct strings *rows)
{
    return group->budget ? text_format(pool, "beside %s", list_text(pool, rows))
                         : text_format(pool, "at %s", budgets_text(pool, rows));
}

/* One clause for the rows that stand as `first` does. Marks them as told. */
static const char *clause_text(struct pool *pool, const struct sweep_group *group,
                               const char **standings, size_t first)
{
    const char *standing = standings[first];
    struct strings rows = {0};

    for (size_t r = first; r < group->row_count; r++) {
        if (!text_equal(standings[r], standing))
            continue;
        strings_add(pool, &rows, group->rows[r].neighbor ?: group->rows[r].cpus);
        standings[r] = NULL;
    }
    return text_format(pool, "%s %s", standing, rows_text(pool, group, &rows));
}

const char *standings_text(struct pool *pool, const struct sweep_group *group, double margin)
{
    const char **standings = NEW(pool, const char *, group->row_count);
    struct strings clauses = {0};

    for (size_t r = 0; r < group->row_count; r++)
        if (sweep_row_counts(group, &group->rows[r]))
            standings[r] = standing_text(pool, &group->rows[r], margin);
    for (size_t r = 0; r < group->row_count; r++)
        if (standings[r])
            strings_add(pool, &clauses, clause_text(pool, group, standings, r));
    return strings_join(pool, &clauses, "; ");
}

static bool is_loan_ended(const struct estimate *e)
{
    return e->blame.cause == CAUSE_WAITING && e->c->mechanism == MECHANISM_SHARE &&
           !e->c->is_alone && e->base->is_alone;
}

/* A whole sentence, or "". */
static const char *cause_text(struct pool *pool, const struct estimate *e)
{
    static const char *const causes[] = {
        [CAUSE_CONTENTION] = ("contention or a slower clock (only cycle counters tell which): the "
                              "same work took more CPU time"),
        [CAUSE_THROTTLED] = "its own quota, which throttled it",
        [CAUSE_WAITING] = "waiting for a CPU",
        [CAUSE_BLOCKED] = "that it slept, blocked or ran fewer threads",
        [CAUSE_CLOCK] = "a slower clock"};
    const struct blame *b = &e->blame;
    const char *cause = causes[b->cause];
    struct strings grown = {0};

    if (b->is_head_start)
        return "That may be because a new quota starts full, which helps only a short job.";
    if (!cause)
        return "";
    if (is_loan_ended(e))
        cause = "waiting for a CPU, since alone a weight borrows the idle ones";
    else if (b->cause == CAUSE_CONTENTION && !isnan(b->clock))
        cause = text_format(pool, "contention: the same work took %.2f times the cycles",
                            b->cpu / b->clock);
    else if (b->cause == CAUSE_CLOCK)
        cause = text_format(pool, "%s, which costs a factor of %.2f", cause, b->clock);
    FOR_EACH (g, b->grown, MIN(b->grown_count, MOST_FUNCTIONS))
        strings_add(pool, &grown, g->function);
    if (grown.count == 0)
        return text_format(pool, "The cause is %s.", cause);
    return text_format(pool, "The cause is %s, %s in %s.", cause,
                       b->cause == CAUSE_CONTENTION ? "above all" : "with more CPU time",
                       list_text(pool, &grown));
}

static const char *capitalized(struct pool *pool, const char *text)
{
    return text_format(pool, "%c%s", toupper((unsigned char)*text), text + 1);
}

/* Where there are several tables, a sentence first says which it is about. */
static const char *opening_text(struct pool *pool, const struct finding *f, const char *words)
{
    return f->answer.names_group ? text_format(pool, "For %s: %s",
                                               group_title(pool, f->record, f->answer.group), words)
                                 : capitalized(pool, words);
}

static const char *subject_text(struct pool *pool, const struct finding *f)
{
    const struct inquiry *inquiry = f->answer.inquiry;

    if (inquiry->claim)
        return text_format(pool, "\"%s\"", inquiry->claim->name);
    if (inquiry->kind == INQUIRY_RANKING)
        return text_format(pool, "the ranking of %s at %s",
                           group_title(pool, f->record, inquiry->group), budget_text(pool, f->c));
    const char *what = inquiry->kind == INQUIRY_DEPLOYED ? "gain" : "slowdown";
    if (inquiry->kind == INQUIRY_GATE || inquiry->kind == INQUIRY_AXIS)
        what = f->answer.estimate->metric;
    return text_format(pool, "the %s of %s in %s", what, f->answer.estimate->tenant,
                       case_own_label(pool, f->record, f->c));
}

/* "took 1.52 (1.48 to 1.57) times as long" */
static const char *effect_text(struct pool *pool, const struct finding *f, const struct estimate *e)
{
    const char *ratio = (f->is_brief ? interval_brief : interval_text)(pool, &e->interval) ?: "-";

    if (!e->interval.logs)
        return text_format(pool, "had %s %s higher", e->metric, ratio);
    if (name_index_find(&f->record->metric_index, e->metric) == METRIC_REAL_S)
        return text_format(pool, "took %s times as long", ratio);
    if (metric_describe(&f->record->question.descriptors, e->metric).is_speed)
        return text_format(pool, "was, by %s, %s times as %s", e->metric, ratio,
                           e->better == BETTER_HIGHER ? "fast" : "slow");
    return text_format(pool, "had %s %s times as high", e->metric, ratio);
}

/* For two cases of one record. */
static void pair_words(struct words *w, const struct finding *f, const struct estimate *e)
{
    struct pool *pool = w->pool;
    const struct question *q = &f->record->question;
    const struct contrast *base = question_base(q);
    const char *neighbor = text_clip(
                   pool, question_value(q, &e->c->parameters, VARIES_NEIGHBOR) ?: "a neighbor", 40),
               *beside = text_format(pool, "beside %s", neighbor),
               *where = f->answer.group && f->answer.group->budget
                            ? beside
                            : text_join(pool, "at", " ", budget_text(pool, e->c));

    words_set(w, "effect", effect_text(pool, f, e));
    words_set(w, "than", e->interval.logs ? "as" : "than");
    words_set(w, "who",
              question_ranks(q) && text_equal(e->tenant, q->roles[ROLE_MEASURED]) ? "the subject"
                                                                                  : e->tenant);
    /* Without its reason, that ratio would be taken for a fault of the mode. */
    bool tells_loan = f->kind == FINDING_COST && is_loan_ended(e);
    words_set(w, "loan", tells_loan ? ", where a weight borrows the idle CPUs" : "");
    words_set(w, "Cause", tells_loan ? "" : cause_text(pool, e));
    words_set(w, "base",
              base && question_varies(q, base->axis) != VARIES_NEIGHBOR
                  ? text_format(pool, "with %s %s", base->axis, base->against)
                  : "alone");
    words_set(w, "budget", budget_text(pool, e->c));
    words_set(w, "beside", e->c->is_alone ? "alone" : beside);
    words_set(w, "where", where);
    words_set(w, "Where", opening_text(pool, f, where));
    if (f->answer.neighbors.count > 1)
        words_format(w, "hurting", "%s, most by %s", list_text(pool, &f->answer.neighbors),
                     neighbor);
    else
        words_set(w, "hurting", neighbor);
    if (e->c->mechanism >= 0)
        words_set(w, "mode", mechanism_names[e->c->mechanism]);
    if (e->base->mechanism < 0)
        return;
    words_set(w, "base mode", mechanism_names[e->base->mechanism]);
    words_set(
        w, "rival",
        text_join(pool, mechanism_names[e->base->mechanism], " with ", budget_text(pool, e->base)));
}

/* What all of a group's rows have in common. */
static const char *setting_text(struct pool *pool, const struct finding *f)
{
    const struct sweep_group *group = f->answer.group;

    if (f->answer.names_group)
        return text_format(pool, "For %s:", group_title(pool, f->record, group));
    if (group->budget)
        return text_format(pool, "At %s CPU%s,", group->budget,
                           plural(number_or_nan(group->budget)));
    FOR_EACH (row, group->rows, group->row_count)
        FOR_EACH (cell, row->cells, MECHANISMS)
            if (cell->case_index != NOT_FOUND && !f->record->cases[cell->case_index].is_alone)
                return text_format(pool, "Beside %s,",
                                   neighbor_name(f->record, &f->record->cases[cell->case_index]));
    return "Alone,";
}

/* The undecided rows at which the loss from a wrong choice has a bound. */
static void risk_words(struct words *w, const struct finding *f)
{
    const struct sweep_group *group = f->answer.group;
    struct strings rows = {0};
    bool has_beaten = false;

    FOR_EACH (row, group->rows, group->row_count) {
        if (!sweep_row_counts(group, row) || row->standing != STANDING_UNDECIDED || !row->riskiest)
            continue;
        strings_add(w->pool, &rows, row->neighbor ?: row->cpus);
        FOR_EACH (cell, row->cells, MECHANISMS)
            has_beaten = has_beaten || (cell->case_index != NOT_FOUND && !cell->leads);
    }
    words_set(w, "Bounded", opening_text(w->pool, f, rows_text(w->pool, group, &rows)));
    words_set(w, "choices", has_beaten ? "a mode that did not fall behind" : "any choice");
}

void verdict_words(struct words *w, const struct finding *f)
{
    struct pool *pool = w->pool;
    const struct estimate *e = f->answer.estimate;
    const struct sweep_group *group = f->answer.group;

    if (f->record)
        words_format(w, "margin", "%g%%", 100 * f->record->question.margin);
    if (f->record && group) {
        words_set(w, "Setting", setting_text(pool, f));
        words_set(w, "standings", standings_text(pool, group, f->record->question.margin));
    }
    if (group && f->kind == FINDING_RISK)
        risk_words(w, f);
    if (!e)
        return;
    const char *loss = e->design != DESIGN_MEAN && !isnan(e->loss) ? loss_text(pool, e) : NULL;
    words_set(w, "interval", interval_text(pool, &e->interval) ?: "-");
    words_set(w, "reason", obstacle_text(pool, e, f->answer.more_s));
    words_set(w, "loss", loss);
    bool is_slowdown = f->answer.inquiry && f->answer.inquiry->kind == INQUIRY_SLOWDOWN;
    words_set(w, "bound",
              loss && is_slowdown ? text_format(pool, ", though at most %s", loss) : "");
    words_set(w, "Keeping", loss ? text_format(pool, "Keeping them loses at most %s.", loss) : "");
    words_format(w, "shift", "%zu", e->shift.at);
    if (f->answer.inquiry) {
        words_set(w, "subject", subject_text(pool, f));
        words_set(w, "Subject", capitalized(pool, subject_text(pool, f)));
    }
    if (f->answer.inquiry && f->answer.inquiry->axis)
        effect_words(w, f->record, f->answer.inquiry);
    if (e->base && f->record)
        pair_words(w, f, e);
}
