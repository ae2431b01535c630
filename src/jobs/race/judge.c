/* A gate for each command against its base. The interval of turns also covers what turns can get
 * wrong; docs/method.md has the rules. */
#include "internal.h"

#include <math.h>

#define LENGTHS_APART 2.0   /* standard errors between the two lengths of turn */
#define WHOLE_APART 4.0     /* and between turns and whole runs */
#define SELF_TIMED 0.8      /* its longest time in turns, against its shortest whole one */
#define FAR_FROM_MARGIN 3.0 /* margins, beyond which a wider interval costs no verdict */
#define SAME_TIME 0.01

/* A rival and its base, in one kind of round. */
struct pair_of_series {
    struct series own, base;
};

static struct pair_of_series read_pair(struct pool *pool, const struct record *record,
                                       const struct rival *rival, size_t metric, double turn_ms)
{
    return (struct pair_of_series){race_series(pool, record, rival->case_index, metric, turn_ms),
                                   race_series(pool, record, *rival->race->cases, metric, turn_ms)};
}

static struct interval ratio_of(struct pair_of_series pair)
{
    return interval_paired(pair.own, pair.base, CONFIDENCE_95);
}

static void cover(struct interval *interval, double low, double high)
{
    interval->low = fmin(interval->low, low);
    interval->high = fmax(interval->high, high);
}

/* What the cache costs falls as turns get longer. From the long ones to whole runs it falls by no
 * more than it did from the short ones to the long. */
static bool cover_turn_cost(struct estimate *e, struct interval brief, struct interval lasting,
                            double margin)
{
    double step = lasting.value / brief.value, beyond = lasting.value * step / e->interval.value;
    bool differ = fabs(log(step)) > LENGTHS_APART * hypot(brief.error, lasting.error),
         is_far = fabs(log(e->interval.value)) > FAR_FROM_MARGIN * log1p(margin);

    if (differ || is_far)
        cover(&e->interval, e->interval.low * beyond, e->interval.high * beyond);
    return differ;
}

/* A command that goes by the clock counts the time for which it is frozen as its own. */
static bool times_itself(struct series turns, struct series whole)
{
    return series_spread(turns).max < SELF_TIMED * series_spread(whole).min;
}

/* Whole runs are few, so their noise is taken from how the base's time varies in all rounds, if
 * that is more than they show. */
static double whole_error(struct interval whole, struct series base_turns)
{
    struct spread base = series_spread(base_turns);

    return fmax(whole.error, M_SQRT2 * base.deviation / base.mean / sqrt(whole.degrees + 1));
}

static void check_turns(const struct record *record, struct rival *rival, struct estimate *e)
{
    SCRATCH_POOL(pool);
    size_t metric = name_index_find(&record->metric_index, e->metric);
    struct pair_of_series whole_times = read_pair(&pool, record, rival, METRIC_REAL_S, 0),
                          turn_times = read_pair(&pool, record, rival, METRIC_REAL_S, ANY_TURN);
    struct interval brief = ratio_of(read_pair(&pool, record, rival, metric, SHORT_TURN_MS)),
                    lasting = ratio_of(read_pair(&pool, record, rival, metric, LONG_TURN_MS)),
                    whole = ratio_of(read_pair(&pool, record, rival, metric, 0));

    rival->whole_rounds = series_spread(whole_times.own).count;
    rival->doubt = DOUBT_NONE;
    if (isnan(brief.error + lasting.error) ||
        !e->interval.logs) { /* each length takes two rounds */
        e->interval.low = e->interval.high = NAN;
        return;
    }
    rival->depends_on_turn = cover_turn_cost(e, brief, lasting, record->question.margin);
    double reach = WHOLE_APART * whole_error(whole, e->other.series),
           low = whole.value / exp(reach), high = whole.value * exp(reach);

    if (times_itself(turn_times.own, whole_times.own) ||
        times_itself(turn_times.base, whole_times.base))
        rival->doubt = DOUBT_TIMES_ITSELF;
    else if (low > e->interval.high || high < e->interval.low)
        rival->doubt = DOUBT_WHOLE_RUNS_DIFFER;
    if (rival->doubt)
        cover(&e->interval, low, high);
}

static void judge_rival(const struct analysis *a, struct inquiry *inquiry)
{
    struct rival *rival = inquiry->topic;
    struct estimate *e = inquiry->estimates;

    if (rival->race->takes_turns)
        check_turns(a->record, rival, e);
    estimate_judge(e, regression_bounds(a->record->question.margin));
    inquiry_note_open(inquiry, e);
    rival->regression = regression_of(e);
    if (e->evidence.with[OBSTACLE_FAILED] || e->evidence.with[OBSTACLE_TIMED_OUT])
        rival->regression = REGRESSION_MISSING;
}

/* A figure that nobody asked for stands in for the time only where the time cannot tell: all run
 * whole, and for the same fixed time. */
static size_t metric_for(const struct analysis *a, const struct race *race)
{
    const struct record *record = a->record;
    const struct tenant_summary *base =
        &a->cases[*race->cases].tenants[record->cases[*race->cases].roles[ROLE_MEASURED]];

    if (a->metric || record->question.metric || base->metric == record_known(record, KNOWN_P99) ||
        base->metric == record_known(record, KNOWN_RPS))
        return base->metric;
    FOR_EACH (index, race->cases, race->count) {
        double seconds =
            analysis_median(a, *index, record->cases[*index].roles[ROLE_MEASURED], METRIC_REAL_S);

        if (!race->why_whole || !number_within(seconds / base->metrics[METRIC_REAL_S].median,
                                               1 - SAME_TIME, 1 + SAME_TIME))
            return METRIC_REAL_S;
    }
    return base->metric;
}

static void ask_rival(struct analysis *a, struct rival *rival)
{
    size_t base = *rival->race->cases;
    struct pairing pair = {rival->case_index,
                           a->record->cases[rival->case_index].roles[ROLE_MEASURED], base,
                           a->record->cases[base].roles[ROLE_MEASURED]};
    struct inquiry *inquiry = inquiry_add(
        a,
        (struct inquiry){INQUIRY_GATE, .is_asked = true,
                         .title = text_format(a->pool, "the ratio of %s",
                                              command_name(a->pool, &a->record->cases[pair.index])),
                         .judge = judge_rival, .topic = rival});

    inquiry_add_pair(a, inquiry, pair, metric_for(a, rival->race),
                     rival->race->takes_turns ? BASIS_TURNS : BASIS_MEASURED);
    a->cases[pair.index].tenants[pair.tenant].slowdown = inquiry->estimates;
    rival->inquiry = inquiry;
}

void race_ask(struct analysis *a, struct race_answer *answer)
{
    *answer = (struct race_answer){.analysis = a};
    if (a->record->question.goal != GOAL_RACE)
        return;
    answer->races = races_list(a->pool, a->record, &answer->count);
    FOR_EACH (race, answer->races, answer->count) {
        race->rivals = NEW(a->pool, struct rival, race->count);
        for (size_t i = 1; i < race->count; i++) {
            race->rivals[i - 1] = (struct rival){race, .case_index = race->cases[i]};
            ask_rival(a, &race->rivals[i - 1]);
        }
    }
}

void race_conclude(struct race_answer *answer)
{
    FOR_EACH (race, answer->races, answer->count)
        FOR_EACH (rival, race->rivals, race->count - 1)
            answer->tally.of[rival->regression]++;
}

double smallest_change(const struct estimate *e)
{
    return e->interval.logs && isfinite(e->interval.low + e->interval.high)
               ? sqrt(e->interval.high / e->interval.low) - 1
               : NAN;
}
