/* The words for every finding. A {name} stands for one of its fields. */
#include "internal.h"

#define OF_TRIALS "{count} of {total} trials"
#define OTHER_WORK "the work differed, so the ratios may not be about the host: in {case}, "
#define UNDECIDED "nothing was decided, so a regression may have gone unseen: use more {quote}"

/* clang-format off */
static const char *const sentences[FINDING_KINDS] = {
    [FINDING_FIRST_LOOK] = "This is a first look, with too few rounds to publish.",
    [FINDING_CLAIMS] = "{tally}",
    [FINDING_ONE_ROUND] = "One round gives no interval, so nothing is concluded from it.",
    [FINDING_NO_GOOD_TRIAL] = "No trial finished without a fault.",
    [FINDING_GAIN] = "Change to {best} with {budget}: {beside}, the deployed settings were {effect} that{cause}.",
    [FINDING_NO_GAIN] = "Keep the deployed settings: {beside}, a change would gain nothing, with a ratio of {ratio} to {best} with {budget}.",
    [FINDING_GAIN_UNCLEAR] = "It is unclear what a change would gain: {beside}, the deployed settings had a ratio of {ratio} to {best} with {budget}.",
    [FINDING_RANKED] = "For {group}, by {title}: {standings}.",
    [FINDING_WIDEST_GAP] = "The widest gap is {where}, where {mode} was {effect} {best}{cause}.{factors}",
    [FINDING_COST] = "{Under} {mode}, jerry made the subject{whose} {up to}{effect} alone, at {budget}{cause}{loan}.{factors}{kept}",
    [FINDING_HURT] =
        "{Under} {mode}, {names} hurt: beside {neighbor} the subject{whose} was {effect} alone{cause}{loan}.{factors}",
    [FINDING_COST_FAILED] = "{Under} {mode}, {count} trial{s} failed, so the others do not show what {jerry} cost.",
    [FINDING_COST_PARTIAL] = "{Under} {mode}, the subject was {effect} alone, which the head start of the quota can "
        "explain; use longer trials.",
    [FINDING_COST_UNEVEN] = "{Under} {mode}, the subject was {effect} alone, which the medians do not show; use more --runs.",
    [FINDING_HELPED] = "{Under} {mode}, the subject did better beside jerry than alone: a ratio of {ratio}.",
    [FINDING_COST_TIMED_OUT] = "{Under} {mode}, timeouts hide what {jerry} cost; raise --timeout.",
    [FINDING_COST_HIDDEN] = "{Under} {mode}, noise or short trials hide what {jerry} cost; use more --runs, or longer trials.",
    [FINDING_NO_COST] = "{Under} {mode}, {jerry} had no measurable cost; the intervals allow for at most {percent}.",
    [FINDING_MORE_GROUPS] = "The tables have the other {count} combinations.",
    [FINDING_SLOWED] = "{tenant} ({label}) was {effect} {base}{cause}.{factors}",
    [FINDING_GAPS] = "{count} tenant{s} got more or less CPU time than the settings promise, beyond the noise.",
    [FINDING_NO_GAPS] = "No tenant is flagged as off its expected share; the largest difference in medians is {cpus} CPUs.",
    [FINDING_SEARCH_UNFINISHED] = "The search was stopped before it had an answer; finish it with --resume.",

    [FINDING_OPEN_FAULTS] = "{Open}: " OF_TRIALS " failed or timed out, and more rounds would not help.",
    [FINDING_OPEN_DISTURBED] = "{Open}: other load disturbed " OF_TRIALS "; find it with cgbench top, then --resume.",
    [FINDING_OPEN_NOISE] = "{Open}: noise stood in the way; about {time} more would settle it.",
    [FINDING_OPEN_TOO_CLOSE] = "{Open}: it lies so near its bound that hours would not settle it.",
    [FINDING_OPEN_FEW] = "{Open}: the time held too few rounds to tell how long it would take.",
    [FINDING_MORE_OPEN] = "{count} more are open.",
    [FINDING_STEP] = "A step on {quote} ({path}), in {count} case{s}: {metric} went to {cpus} times its level, in {case}. {facts}",
    [FINDING_DRIFT] = "A drift from {other} to {quote}, in {count} case{s}: {metric} went to {cpus} times its level, in {case}. {facts}",
    [FINDING_MORE_CHANGES] = "The table has {count} more changes.",
    [FINDING_FLAT] = "No step or drift of over {percent} stands out from the noise of {count} nights.",
    [FINDING_FEW_NIGHTS] = "It takes six nights to tell a step or a drift; cgbench compare judges fewer.",

    [WARNING_UNFINISHED] = "the run is unfinished, with " OF_TRIALS "; finish it with --resume",
    [WARNING_BAD_TRIALS] = "{case}: " OF_TRIALS " do not count ({tenant}, {other}: {quote})",
    [WARNING_MORE_BAD_TRIALS] = "{count} more cases have trials that do not count: see status and note in trials.csv",
    [WARNING_REJECTED] = "{tenant}{other} wrote \"{quote}\" to $CGBENCH_METRICS, which was ignored, in " OF_TRIALS
        "; write name=number, with a decimal point and no unit",
    [WARNING_UNREAD] = "the $CGBENCH_METRICS of {tenant}{other} was not read in " OF_TRIALS ": it must stay a file of at most 1 MiB",
    [WARNING_LEFT_RUNNING] = "{tenant}{other} left up to {whole} processes running in " OF_TRIALS
        "; they were killed, and their work is not timed",
    [WARNING_PAUSED] = "{tenant}{other} ended at once, and restarted after pauses, in " OF_TRIALS
        "; that makes little load, so give it lasting work",
    [WARNING_RESTARTED] = "{tenant}{other} ended and restarted, up to {whole} times, in " OF_TRIALS,
    [WARNING_ERRORS] = "{tenant}{other} reported errors, up to {exact}, in " OF_TRIALS "; work that fails can look fast",
    [WARNING_METRICS_LEFT_OUT] = "{count} values are left out of the tables, which take {total} metric names",
    [WARNING_GAP] = "gap: {tenant} used {amount} CPUs where {high} were expected, in {case}",
    [WARNING_MORE_GAPS] = "{count} more tenants got other CPU time than expected: see cpus_expected in summary.csv",
    [WARNING_FEW_REQUESTS] = "p99 rests on only {whole} requests a trial; for 1,000 or more, make the trials longer or "
        "the rate higher",
    [WARNING_OVERLOADED] = "the latencies of an overloaded service are lower bounds; the worst left {percent} of its "
        "requests unfinished, in {case}",
    [WARNING_FEW_PERIODS] = "some trials last only a few quota periods, so the quota hardly held them back; make them longer",
    [WARNING_PARTIAL_PERIODS] = "a quota's head start made some trials up to {percent} faster than long ones; "
        "medians are as measured, and findings and rankings correct for it",
    [WARNING_IMPRECISE] = "{case} is known to {exact}% after {count} rounds, short of the {high}% asked for",
    [WARNING_MORE_IMPRECISE] = "{count} more cases are short of the precision asked for",
    [WARNING_FOREIGN_LOAD] = "other processes used the arena during " OF_TRIALS "; find them with cgbench top, or avoid "
        "their CPUs with --within",
    [WARNING_STEAL] = "the hypervisor stole over 3% of the CPU time during " OF_TRIALS "; use bare metal or dedicated vCPUs",
    [WARNING_REDONE] = "other load or the hypervisor took over a tenth of the arena in " OF_TRIALS "; those do not count",
    [WARNING_NO_PROFILE] = "{quote}",
    [WARNING_LOST_SAMPLES] = "the profile lost up to {whole} samples, in " OF_TRIALS "; its shares are less sure",
    [WARNING_DAEMONIZED] = "{tenant} daemonized; its daemon stayed in the group, and was measured and stopped",
    [WARNING_CLOSED_LOOP] =
        "{quote} is closed-loop: it sends less while the server stalls, so its latencies hide stalls; "
        "an open-loop load, such as --load http, shows them",
    [WARNING_IDLE_SERVER] = "the server did next to no work in {case}; check that the load goes to it, and to no other process",
    [WARNING_BACKLOG] = "requests piled up in {case}, so its latencies would go on rising",
    [NOTE_LOAD_APART] = "The load had {count} CPU{s} of its own, outside the budgets.",
    [NOTE_LOAD_PROTECTED] = "The load shared the CPUs, protected by the highest weight, and used at most {cpus} of them.",
    [NOTE_LOAD_UNPROTECTED] = "The load shared the CPUs under the settings of the file, so it may have had to wait.",
    [WARNING_TORN] = "the record's last line is cut short, and was left out",

    [WARNING_SIDE_UNFINISHED] = "{path} is unfinished, with " OF_TRIALS "; finish it with --resume",
    [WARNING_OTHER_WORK] = OTHER_WORK "{tenant}'s \"{quote}\" became \"{other}\"",
    [WARNING_OTHER_REVISION] = OTHER_WORK "{tenant} ran another revision of the built-in {quote}",
    [WARNING_OTHER_COUNT] = OTHER_WORK "{metric} went from {count} to {total}",
    [WARNING_OTHER_TENANTS] = OTHER_WORK "the sides have other tenants",
    [WARNING_MORE_OTHER_WORK] = "the work differed in {count} more",
    [WARNING_NEW_CASES] = "cases that only the new side has, such as {case}, are not gated",
    [WARNING_NOT_GATED] = "{count} of {total} cases are not gated: the old side has no {metric} for them",
    [WARNING_BAD_HOST] = "{path} by itself regresses against every old result; gate it against its own host's baseline",
    [WARNING_ONE_SIDE_PROFILED] = "{path} was profiled and the other side was not, which can cost up to 2%",
    [WARNING_NOTHING_DECIDED] = UNDECIDED,
    [WARNING_NOTHING_DECIDED_LAX] = UNDECIDED ", or --fail-on inconclusive",

    [NOTE_BY_DIFFERENCE] = "by difference: {amount} ({low} to {high})",
    [NOTE_NO_OLD_VALUE] = "the old side has no value",
    [NOTE_TOO_FEW] = "an interval needs two or more {quote} a side",
    [NOTE_WOULD_SETTLE] = "about {count} {quote} a side would settle it",
    [NOTE_TOO_NOISY] = "with this much noise, 1,000 {quote} would not tell it from the margin",
    [NOTE_TIMED_OUT] = "trials timed out, so their values are unknown",
    [NOTE_NOT_RUN] = "{path} did not run it",
    [NOTE_NOT_POSSIBLE] = "{path} did not run it: {quote}",
    [NOTE_FAILED] = OF_TRIALS " failed in {path}: {quote}",
    [NOTE_NO_METRIC] = "{path} has no {metric} for it",
    [NOTE_OUTLIER] = "{path} by itself regresses, to {amount}: beyond the spread of the other results",
    [NOTE_SKIPPED] = "{quote}",
    [NOTE_BAD_MEASURE] = "{quote}",
    [NOTE_NO_CASE] = "no case matches [{quote}]",
    [NOTE_NO_VALUE] = "no trial of {case} gave {metric}",
    [NOTE_DIVIDES_BY_ZERO] = "it divides by zero",
    [NOTE_UNFAIR] = "other load disturbed its trials, so this was no fair test",
    [NOTE_RULED_OUT] = "a regression is ruled out",
    [NOTE_ONE_ROUND] = "one round gives no interval",
    [NOTE_MORE_ROUNDS] = "more rounds may tell",
};
/* clang-format on */

static const char *list_text(struct pool *pool, const struct strings *items)
{
    return text_join(pool,
                     strings_join(pool, &(struct strings){items->items, items->count - 1}, ", "),
                     " and ", items->items[items->count - 1]);
}

static const char *budgets_text(struct pool *pool, const struct strings *budgets)
{
    return text_format(pool, "%s CPU%s", list_text(pool, budgets),
                       budgets->count > 1 ? "s" : plural(number_or_nan(budgets->items[0])));
}

static const char *open_text(struct pool *pool, const struct finding *f)
{
    if (!f->c || !f->record)
        return text_format(pool, "\"%s\" is open", f->quote ?: "");
    if (f->group)
        return text_format(
            pool, "The ranking of %s at %s is open", group_title(pool, f->record, f->group),
            budgets_text(pool, &(struct strings){(const char *[]){f->c->budget}, 1}));
    return text_format(pool, "The slowdown in %s is open", f->c->name);
}

static const char *facts_text(struct pool *pool, const struct finding *f)
{
    struct strings parts = {0};

    FOR_EACH (change, f->changes, f->total)
        strings_add(
            pool, &parts,
            text_format(pool, "%s went from %s to %s", change->name, change->old, change->new));
    if (f->is_other_work)
        strings_add(pool, &parts, "the experiment changed");
    return parts.count ? text_format(pool, "Meanwhile %s.", list_text(pool, &parts))
                       : "The host's facts stayed the same.";
}

/* "at 0.5 and 1 CPUs", or in a panel "beside spin and cache". */
static const char *rows_text(struct pool *pool, const struct sweep_group *group,
                             const struct strings *rows)
{
    return group->budget ? text_format(pool, "beside %s", list_text(pool, rows))
                         : text_format(pool, "at %s", budgets_text(pool, rows));
}

/* A group's rows, by how the mechanisms fared at each. */
static const char *standings_text(struct pool *pool, const struct sweep_group *group, double margin)
{
    static const char *const words[MECHANISMS] = {"pinning", "a weight", "a limit"};
    enum { SETS = 1 << MECHANISMS };
    struct strings led[SETS] = {0}, trailed[MECHANISMS] = {0}, open = {0}, clauses = {0};

    FOR_EACH (row, group->rows, group->row_count) {
        unsigned leaders = 0, beaten = 0;
        if (!sweep_row_counts(group, row))
            continue;
        for (unsigned m = 0; m < MECHANISMS; m++) {
            leaders |= (unsigned)row->cells[m].leads << m;
            if (row->cells[m].versus_best.is_clear && row->standing == STANDING_UNDECIDED &&
                ++beaten)
                strings_add(pool, &trailed[m], row->neighbor ?: row->cpus);
        }
        if (!beaten)
            strings_add(pool, row->standing == STANDING_UNDECIDED ? &open : &led[leaders],
                        row->neighbor ?: row->cpus);
    }
    for (unsigned set = 1; set < SETS; set++) {
        struct strings names = {0};
        for (unsigned m = 0; led[set].count && m < MECHANISMS; m++)
            if (set >> m & 1)
                strings_add(pool, &names, mechanism_names[m]);
        if (names.count == 1)
            strings_add(pool, &clauses,
                        text_format(pool, "%s (%s) did best %s", names.items[0],
                                    words[__builtin_ctz(set)], rows_text(pool, group, &led[set])));
        else if (names.count)
            strings_add(pool, &clauses,
                        text_format(pool, "%s tie, within %g%%, %s", list_text(pool, &names),
                                    100 * margin, rows_text(pool, group, &led[set])));
    }
    for (int m = 0; m < MECHANISMS; m++)
        if (trailed[m].count)
            strings_add(pool, &clauses,
                        text_format(pool, "%s fell behind the best %s", mechanism_names[m],
                                    rows_text(pool, group, &trailed[m])));
    if (open.count)
        strings_add(
            pool, &clauses,
            text_format(pool, "no mode was clearly ahead %s", rows_text(pool, group, &open)));
    return strings_join(pool, &clauses, "; ");
}

const char *claims_tally_text(struct pool *pool, const size_t *tally)
{
    size_t holds = tally[VERDICT_HOLDS], fails = tally[VERDICT_FAILS],
           open = tally[VERDICT_INCONCLUSIVE],
           count = holds + fails + open + tally[VERDICT_SKIPPED];

    return text_format(
        pool, "Of %zu claim%s, %zu hold%s, %zu fail%s, %zu %s inconclusive and %zu skipped.", count,
        plural((double)count), holds, holds == 1 ? "s" : "", fails, fails == 1 ? "s" : "", open,
        open == 1 ? "is" : "are", tally[VERDICT_SKIPPED]);
}

static void set_effect_words(struct pool *pool, const struct finding *f, struct pairs *words)
{
    const struct effect *e = f->effect;
    bool is_speed =
        f->metric && metric_describe(&f->record->question.descriptors, f->metric).is_speed;
    const char *ratio = interval_text(pool, &e->worse), *times = ratio;
    const struct contrast *base = question_base(&f->record->question);

    /* The tables have medians, and a reader will divide them. */
    if (isfinite(e->worse.high) && fabs(log(e->of_medians / e->worse.value)) > 0.05)
        times = text_format(pool, "%s, or by the medians %.2f,", ratio, e->of_medians);
    pairs_set(pool, words, "ratio", ratio);
    pairs_set(pool, words, "effect",
              e->worse.logs
                  ? text_format(pool, "%s times as %s as", times, is_speed ? "slow" : "bad")
                  : text_format(pool, "%s worse than", ratio));
    pairs_set(pool, words, "up to", isinf(e->worse.high) ? "" : "up to ");
    pairs_set(pool, words, "whose", is_speed ? "" : text_join(pool, "'s", " ", f->metric));
    pairs_set(pool, words, "base",
              base && question_varies(&f->record->question, base->axis) != VARIES_NEIGHBOR
                  ? text_format(pool, "with %s %s", base->axis, base->against)
                  : "alone");
}

static void set_blame_words(struct pool *pool, const struct finding *f, struct pairs *words)
{
    static const char *const causes[] = {
        "", "; the cause is contention: the same work took more CPU time",
        "; the cause is its own quota, which throttled it", "; the cause is waiting for a CPU"};
    enum { MOST_NAMED = 3 };
    const struct blame *b = f->blame;
    struct strings grown = {0};

    pairs_set(pool, words, "cause", causes[b->cause]);
    if (f->mechanism == MECHANISM_SHARE && b->cause == CAUSE_WAITING)
        pairs_set(pool, words, "loan", ", since alone a weight borrows the idle CPUs");
    FOR_EACH (g, b->grown, b->grown_count < MOST_NAMED ? b->grown_count : MOST_NAMED)
        strings_add(pool, &grown,
                    text_format(pool, "%s (+%s s)", g->function,
                                number_rounded(pool, g->to_s - g->from_s)));
    if (b->cause && isfinite(b->cpu))
        pairs_set(pool, words, "factors",
                  text_format(pool, " Its factors are %.2f for CPU time and %.2f for waiting%s%s.",
                              b->cpu, f->effect->worse.value / b->cpu,
                              grown.count ? "; what grew is " : "",
                              grown.count ? list_text(pool, &grown) : ""));
}

static void set_case_words(struct pool *pool, const struct finding *f, struct pairs *words)
{
    struct strings varying = analysis_varying(pool, f->record),
                   budget = {(const char *[]){f->c->budget ?: ""}, 1},
                   neighbor = {(const char *[]){question_value(&f->record->question,
                                                               &f->c->parameters, VARIES_NEIGHBOR)
                                                    ?: ""},
                               1};

    pairs_set(pool, words, "label", case_label(pool, f->record, f->c, &varying));
    pairs_set(pool, words, "budget", budgets_text(pool, &budget));
    pairs_set(pool, words, "neighbor", *neighbor.items);
    pairs_set(pool, words, "beside",
              f->c->is_alone
                  ? "alone"
                  : text_format(pool, "beside %s", text_clip(pool, *neighbor.items, 40)));
    if (f->group)
        pairs_set(pool, words, "where",
                  rows_text(pool, f->group, f->group->budget ? &neighbor : &budget));
}

static struct pairs words_of(struct pool *pool, const struct finding *f)
{
    struct pair plain[] = {
        {"tenant", f->tenant},
        {"metric", f->metric},
        {"quote", f->quote},
        {"other", f->other},
        {"path", f->record ? f->record->path : NULL},
        {"case", f->c ? f->c->name : NULL},
        {"mode", mechanism_names[f->mechanism]},
        {"best", mechanism_names[f->best]},
        {"count", text_format(pool, "%zu", f->count)},
        {"s", plural((double)f->count)},
        {"total", text_format(pool, "%zu", f->total)},
        {"amount", number_rounded(pool, f->amount)},
        {"exact", number_text(pool, f->amount)},
        {"whole", text_format(pool, "%.0f", f->amount)},
        {"cpus", text_format(pool, "%.2f", f->amount)},
        {"percent", text_format(pool, "%.0f%%", 100 * f->amount)},
        {"low", number_rounded(pool, f->low)},
        {"high", number_rounded(pool, f->high)},
        {"tally", f->tally ? claims_tally_text(pool, f->tally) : NULL},
        {"names", f->names.count ? list_text(pool, &f->names) : NULL},
        {"jerry", f->group && f->group->budget ? "the neighbors" : "jerry"},
        {"Open", open_text(pool, f)},
        {"facts", facts_text(pool, f)},
        {"time",
         isfinite(f->amount) ? duration_rounded(pool, fmin(fmax(ceil(f->amount), 0), 1e8)) : NULL},

        {"kept",
         isnan(f->amount) ? "" : text_format(pool, " jerry still got %.2f CPUs.", f->amount)}};
    struct pairs words = pairs_copy(pool, &(struct pairs){plain, COUNT(plain)});

    if (f->group) {
        const char *title = group_title(pool, f->record, f->group);
        pairs_set(pool, &words, "group", title);
        pairs_set(pool, &words, "Under",
                  f->names_group ? text_format(pool, "For %s: under", title) : "Under");
        pairs_set(pool, &words, "title", metric_title(pool, f->record, f->group->metric));
        pairs_set(pool, &words, "standings",
                  standings_text(pool, f->group, f->record->question.margin));
    }
    if (!f->effect)
        return words;
    set_effect_words(pool, f, &words);
    if (f->blame)
        set_blame_words(pool, f, &words);
    if (f->c)
        set_case_words(pool, f, &words);
    return words;
}

const char *finding_text(struct pool *pool, const struct finding *f)
{
    SCRATCH_POOL(scratch);
    char *rest = text_copy(&scratch, sentences[f->kind]);
    struct pairs words = rest ? words_of(&scratch, f) : (struct pairs){0};
    struct strings pieces = {0};

    if (f->names_record)
        strings_add(&scratch, &pieces, text_format(&scratch, "%s: ", f->record->path));
    while (rest) {
        strings_add(&scratch, &pieces, strsep(&rest, "{"));
        strings_add(&scratch, &pieces, pairs_get(&words, strsep(&rest, "}")) ?: "");
    }
    return pieces.count ? strings_join(pool, &pieces, "") : NULL;
}

struct strings findings_text(struct pool *pool, const struct findings *findings)
{
    struct strings texts = {0};

    FOR_EACH (finding, findings->items, findings->count)
        strings_add_once(pool, &texts, finding_text(pool, finding));
    return texts;
}
