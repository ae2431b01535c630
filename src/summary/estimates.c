/* Estimates, their causes and their obstacles in words. */
#include "internal.h"

#include <ctype.h>
#include <math.h>
#include <sys/param.h>

enum { MOST_ROUNDS_WORTH_RUNNING = 1000, LONGEST_WAIT_S = 3600, MOST_FUNCTIONS = 3 };
#define WIDEST_LOSS 0.5

const char *confidence_text(struct pool *pool, struct confidence confidence)
{
    double decimals = fmax(ceil(-log10(100 * confidence.alpha)) + 1, 1), scale = pow(10, decimals);

    return text_format(pool, "%.10g%% intervals%s",
                       floor(100 * (1 - confidence.alpha) * scale + 1e-6) / scale,
                       confidence.is_sequential ? " that hold whenever the run stops" : "");
}

const char *method_text(struct pool *pool, const struct estimate *e)
{
    return text_format(pool, "%s, with %s",
                       e->interval.logs ? "geometric means of each round's ratio"
                                        : "means of each round's difference",
                       confidence_text(pool, e->confidence));
}

static const char *ratio_text(struct pool *pool, double ratio)
{
    return ratio >= 0.1 && ratio < 10 ? text_format(pool, "%.2f", ratio)
                                      : number_rounded(pool, ratio);
}

const char *interval_text(struct pool *pool, const struct interval *interval)
{
    if (isnan(interval->value))
        return NULL;
    if (interval_is_vague(interval) && (interval->low > 1 || interval->high < 1))
        return text_format(pool, "at %s %s", interval->low > 1 ? "least" : "most",
                           ratio_text(pool, interval->low > 1 ? interval->low : interval->high));
    if (isnan(interval->low) || interval_is_vague(interval))
        return text_format(pool, "%s (too few rounds)", ratio_text(pool, interval->value));
    if (isinf(interval->low) && isinf(interval->high))
        return "unknown";
    if (isinf(interval->low) || isinf(interval->high))
        return text_format(pool, "at %s %s", isinf(interval->low) ? "most" : "least",
                           ratio_text(pool, isinf(interval->low) ? interval->high : interval->low));
    return text_format(pool, "%s (%s to %s)", ratio_text(pool, interval->value),
                       ratio_text(pool, interval->low), ratio_text(pool, interval->high));
}

const char *interval_brief(struct pool *pool, const struct interval *interval)
{
    return isfinite(interval->value + interval->low + interval->high) &&
                   !interval_is_vague(interval)
               ? ratio_text(pool, interval->value)
               : interval_text(pool, interval);
}

const char *estimate_text(struct pool *pool, const struct estimate *e)
{
    const char *text = e ? interval_text(pool, &e->interval) : NULL;

    return text && !e->interval.logs ? text_format(pool, "%s more", text) : text;
}

const char *loss_percent_text(struct pool *pool, double fraction)
{
    return text_format(pool, "%.0f%%", fabs(ceil(100 * fraction - 1e-9)));
}

bool loss_is_usable(double fraction)
{
    return fraction <= WIDEST_LOSS;
}

bool estimate_has_bound(const struct estimate *e)
{
    return e->interval.logs ? loss_is_usable(e->loss) : !isnan(e->loss);
}

const char *loss_text(struct pool *pool, const struct estimate *e)
{
    if (!e->interval.logs)
        return text_format(pool, "%s in %s", number_rounded(pool, e->loss), e->metric);
    return loss_percent_text(pool, e->loss);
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
    if (isnan(more_s) ? isnan(e->rounds_needed) || e->rounds_needed > MOST_ROUNDS_WORTH_RUNNING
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
    if (estimate_is_overloaded(e))
        return text_format(pool,
                           "both are overloaded: %zu of %zu trials let requests pile up, so their "
                           "latencies are lower bounds",
                           e->evidence.overloaded, e->evidence.trials);
    if (e->obstacle <= OBSTACLE_INVALID)
        return text_format(pool, "%zu of %zu trials %s", e->evidence.with[e->obstacle],
                           e->evidence.trials, trials_that[e->obstacle]);
    if (e->obstacle == OBSTACLE_NO_DIRECTION)
        return text_format(pool, "it takes --better to say which way %s is better", e->metric);
    if (e->obstacle == OBSTACLE_CHANGE)
        return text_format(pool, "the rounds after the first %zu disagree", e->shift.at);
    if (e->obstacle == OBSTACLE_FEW_ROUNDS && e->rounds == 1 && e->design != DESIGN_HOSTS)
        return "one round gives no interval";
    if (e->obstacle == OBSTACLE_FEW_ROUNDS)
        return e->design == DESIGN_HOSTS ? "there are too few results" : "there are too few rounds";
    if (e->interval.streak >= 3)
        return text_format(pool, "the baseline rose and fell in streaks of about %.0f rounds; %s",
                           e->interval.streak, noise_text(pool, e, more_s));
    return noise_text(pool, e, more_s);
}

bool estimate_ends_a_loan(const struct estimate *e)
{
    return e->blame.cause == CAUSE_WAITING && e->c->mechanism == MECHANISM_SHARE &&
           !e->c->is_alone && e->base->is_alone;
}

const char *cause_text(struct pool *pool, const struct estimate *e)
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
        return NULL;
    if (estimate_ends_a_loan(e))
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

static const char *effect_text(struct pool *pool, const struct record *record,
                               const struct estimate *e, const char *ratio)
{
    if (!e->interval.logs)
        return text_format(pool, "had %s %s higher", e->metric, ratio);
    if (text_equal(e->metric, metric_names[METRIC_REAL_S]))
        return text_format(pool, "took %s times as long", ratio);
    if (metric_describe(&record->question.descriptors, e->metric).is_speed)
        return text_format(pool, "was, by %s, %s times as %s", e->metric, ratio,
                           e->better == BETTER_HIGHER ? "fast" : "slow");
    return text_format(pool, "had %s %s times as high", e->metric, ratio);
}

const char *estimate_than(const struct estimate *e)
{
    return e->interval.logs ? "as" : "than";
}

struct finding *findings_add_effect(struct findings *list, const char *code, enum rank rank,
                                    const struct record *record, const struct estimate *e,
                                    const char *before, const char *after)
{
    struct pool *pool = list->pool;
    struct finding *f =
        findings_add(list, code, rank, "%s %s%s", before,
                     effect_text(pool, record, e, interval_text(pool, &e->interval) ?: "-"), after);

    f->brief =
        text_format(pool, "%s %s%s", before,
                    effect_text(pool, record, e, interval_brief(pool, &e->interval) ?: "-"), after);
    f->why = cause_text(pool, e);
    return f;
}

const char *inquiry_title(struct pool *pool, const struct record *record,
                          const struct inquiry *inquiry, const struct estimate *e)
{
    if (inquiry->title)
        return inquiry->title;
    return text_format(pool, "the %s of %s in %s",
                       inquiry->kind == INQUIRY_SLOWDOWN ? "slowdown" : e->metric, e->tenant,
                       case_own_label(pool, record, e->c));
}

struct column regression_verdict(enum regression regression, enum effect effect)
{
    if (regression == REGRESSION_OPEN)
        return (struct column){"inconclusive", "inconclusive"};
    if (regression != REGRESSION_RULED_OUT)
        return (struct column){regression_names[regression], regression_names[regression]};
    if (effect == EFFECT_UNDECIDED)
        return (struct column){"inconclusive", "no worse"};
    return effect == EFFECT_BETTER ? (struct column){"improved", "improved"}
                                   : (struct column){"same", "same"};
}
