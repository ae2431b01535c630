/* What is said of a live group. words.c has what each {name} stands for. */
#include "internal.h"

#include <math.h>

static const struct sentence {
    const char *code;
    enum rank rank;
    const char *text;
} sentences[] = {
    [SAYS_THROTTLED] = {"throttled", RANK_LEADS,
                        "{target} is held back by its own quota of {quota} CPUs, which throttled "
                        "{throttled} of its periods."},
    [SAYS_WAS_THROTTLED] = {"was-throttled", RANK_LEADS,
                            "{target} was held back by its own quota of {quota} CPUs, since "
                            "changed, which throttled {throttled} of its periods."},
    [SAYS_PARENT] = {"parent", RANK_LEADS,
                     "{target} is held back by the quota of its parent {quota group}, of {quota} "
                     "CPUs, which was throttled in {throttled} of its periods."},
    [SAYS_CHILD] = {"child", RANK_LEADS,
                    "{target} is held back by a quota below it, of {quota} CPUs, which throttled "
                    "{throttled} of the periods of {quota group}."},
    [SAYS_ADVICE_CHILD] = {"advice-child", RANK_LEADS,
                           "Observe that group by itself to find the limit that it needs."},
    [SAYS_NEIGHBOR] = {"neighbor", RANK_LEADS,
                       "{target}{confined} is held back by {neighbors}: {waiting}."},
    [SAYS_UNSEEN_NEIGHBOR] = {"unseen-neighbor", RANK_LEADS,
                              "{target} is held back by neighbors that cannot be seen from here: "
                              "{waiting}."},
    [SAYS_LOSSES] = {"losses", RANK_LEADS, "It lost {losses}."},
    [SAYS_NOISY] = {"noisy", RANK_LEADS,
                    "{target} takes whatever CPU time it gets, and others wait for it."},
    [SAYS_YIELDS] = {"yields", RANK_LEADS,
                     "{target} waits for its neighbors, as its cpu.idle asks: it used the {used} "
                     "CPUs that they left."},
    [SAYS_BRIEF_THREADS] =
        {"brief-threads", RANK_LEADS,
         "Whether a neighbor holds {target} back cannot be told: most of its work is done by "
         "processes that come and go too fast for their waiting to be read. Add --trace."},
    [SAYS_STEAL] = {"steal", RANK_LEADS,
                    "{target} is held back by the hypervisor, which stole {stolen} of the time "
                    "that its CPUs wanted to run."},
    [SAYS_NONE] = {"none", RANK_LEADS, "No quota, neighbor or hypervisor holds {target} back."},
    [SAYS_IDLE] =
        {"idle", RANK_LEADS,
         "{target} was idle, so there is nothing to explain or advise; observe it under load."},
    [SAYS_SHORT] = {"short", RANK_LEADS,
                    "The cause is unknown: {sampled} s of samples are too short a recording; give "
                    "--duration at least 10s."},
    [SAYS_UNREADABLE] = {"unreadable", RANK_LEADS,
                         "The cause is unknown, because the quota of {unreadable} cannot be read; "
                         "run it with sudo."},
    [SAYS_NO_WAITS] = {"no-waits", RANK_LEADS,
                       "The cause is unknown: others used {others} CPUs beside {target}, but its "
                       "waiting cannot be read; run it with sudo, outside any container."},
    [SAYS_FULL] = {"full", RANK_LEADS,
                   "No quota or neighbor explains the waiting of {target}: its own threads fill "
                   "the {its cpus} that it may use."},
    [SAYS_FAIR] = {"fair", RANK_LEADS,
                   "{target} shares busy CPUs, and has its fair share: it used {used} CPUs, "
                   "against {neighbor} for a busy neighbor."},
    [SAYS_BEFORE] = {"before", RANK_EXPLAINS,
                     "Before that it had {earlier limit}, and {earlier throttled} of its periods "
                     "were throttled."},
    [SAYS_SATURATED_BEFORE] = {"saturated-before", RANK_EXPLAINS,
                               "Before that it was saturated under {earlier limit}, so the "
                               "{drained} s in which its backlog drained are left out."},
    [SAYS_THREADS] = {"threads", RANK_REMARKS, "Its CPU time goes to {threads}."},
    [SAYS_ADVICE] =
        {"advice", RANK_LEADS,
         "The smallest safe limit is {advice}, which would throttle at most {aim} of its periods."},
    [SAYS_ADVICE_KEEP] = {"advice-keep", RANK_LEADS,
                          "Keep its limit of {advice}: only {long enough} or more of steady, "
                          "unhindered work could show that less would do."},
    [SAYS_ADVICE_SATURATED] =
        {"advice-saturated", RANK_LEADS,
         "Lift the limit and observe again: it never catches up, so its demand is unknown."},
    [SAYS_ADVICE_BURST] = {"advice-burst", RANK_COSTS,
                           "If the limit must stay, a burst of {burst} ms would do as well."},
    [SAYS_ADVICE_NO_BURST] = {"advice-no-burst", RANK_COSTS,
                              "No burst would make the present limit enough."},
    [SAYS_ADVICE_WEIGHT] =
        {"advice-weight", RANK_LEADS,
         "Raise the {weight word} of {rival} from {weight} to {advised weight}{in manifest}."},
    [SAYS_ADVICE_REQUEST] = {"advice-request", RANK_LEADS,
                             "Request {request} CPU for it in its manifest. Its neighbor is in "
                             "another QoS tier, and only requests move a tier's weight."},
    [SAYS_ADVICE_BY_CULPRIT] = {"advice-by-culprit", RANK_LEADS,
                                "It needs no change of its own, once its neighbor gives way."},
    [SAYS_ADVICE_LOWER] = {"advice-lower", RANK_LEADS,
                           "Lower the {weight word} of {rival} from {weight} to {advised "
                           "weight}{in manifest}: {loses}."},
    [SAYS_ADVICE_IDLE] =
        {"advice-idle", RANK_LEADS,
         "Give {rival} cpu.idle, so that it runs only when no one else wants to: {loses}."},
    [SAYS_ADVICE_LIMIT] =
        {"advice-limit", RANK_LEADS,
         "Limit {target} to {culprit limit} CPUs, since no weight of its own would help: {loses}."},
    [SAYS_ADVICE_CAPPED] = {"advice-capped", RANK_LEADS,
                            "It needs a limit of {advice}, which is above the {cap} CPUs of its "
                            "parent {cap group}: raise both."},
    [SAYS_ADVICE_PARENT] = {"advice-parent", RANK_LEADS,
                            "Raise the parent's limit, which hides its demand."},
    [SAYS_ADVICE_NEIGHBOR] =
        {"advice-neighbor", RANK_LEADS,
         "No weight of its own will do: lower the neighbor's, limit that, or pin the two apart."},
    [SAYS_ADVICE_HELD_BACK] = {"advice-held-back", RANK_LEADS,
                               "Raising its own limit will not help."},
    [SAYS_ADVICE_FLOOR] = {"advice-floor", RANK_LEADS, "It needs at least {advice}."},
};

static void say(struct diagnosis *d, const struct words *words, enum saying saying)
{
    findings_add(&d->findings, sentences[saying].code, sentences[saying].rank, "%s",
                 words_fill(words, sentences[saying].text));
}

/* A quota that only repeats its own is raised with it, and needs no word. */
static bool cap_is_told(const struct diagnosis *d)
{
    return d->limit_advice == SAYS_ADVICE &&
           throttling_cpus(&d->cap) < cpu_limits_quota(&d->advice.limits) &&
           d->advice.limits.quota_us && throttling_cpus(&d->cap) != cpu_limits_quota(&d->present);
}

static void warn(struct diagnosis *d, const struct words *words)
{
    const struct observation *o = d->observation;
    const struct cpu_limits *advice = &d->advice.limits;
    double wanted_cpus = d->is_saturated    ? d->cpus
                         : advice->quota_us ? cpu_limits_quota(advice)
                                            : 0;
    const struct {
        const char *code;
        bool applies;
        const char *text;
    } warnings[] = {
        {"burst-cut", d->is_burst_cut,
         "the kernel takes no burst above the quota, so some were cut to that"},
        {"no-trace", d->recording->observation.trace_fault != NULL,
         "--trace got no events, so the answer rests on the samples: {trace fault}"},
        {"lost-events", d->recording->waits.lost > 0,
         "{lost events} of the scheduler were lost, so the traced waits are too short; observe at "
         "a higher priority, or with a shorter --sample"},
        {"ended", o->count && o->seconds[o->count - 1].event == WATCH_ENDED,
         "the target ended after {seconds} s, and so did the recording"},
        {"restarted", d->restarts > 0,
         "the target restarted {restarts}; the recording leaves out the time between"},
        {"empty", d->empty_s > 0,
         "the group had no process for {empty} s: the target had exited, or not yet started"},
        {"changed", d->limit_changes > 0,
         "its limit changed {limit changes} during the recording; each stretch is judged by the "
         "limit then in force"},
        {"tickless", advice->quota_us && record_fact(&d->recording->head, "nohz_full"),
         "this host has nohz_full CPUs, on which use is counted about once a second; if it runs "
         "there, the samples show false bursts, and the advice is too high"},
        {"capped",
         d->quota_cause == LIVE_THROTTLED && throttling_cpus(&d->cap) < wanted_cpus &&
             !cap_is_told(d),
         "its parent {cap group} has a quota of {cap} CPUs, which caps any higher limit; if others "
         "share that, it may hold them back too"},
        {"cliff", d->advice.is_on_cliff,
         "the advice is near the mean use of {used} CPUs, which is a cliff: a few percent more "
         "load would throttle most periods"},
        {"whole-cpu",
         advice->quota_us && d->present.quota_us &&
             ceil(cpu_limits_quota(advice)) != ceil(cpu_limits_quota(&d->present)),
         "the advice crosses a whole CPU, where a JVM or Go chooses other pools, and a JVM another "
         "collector; observe again after a restart"},
        {"mostly-idle", advice->quota_us && d->advice.effect.active < 0.5,
         "it is idle in most periods, which the kernel does not count, so the percentages rest on "
         "few and can be far off"},
        {"unreadable", d->unreadable != NULL,
         "the quota of {unreadable} cannot be read; run it with sudo"},
        {"gaps", d->gap_s > 0.01 * d->seconds,
         "the observer was delayed, which left gaps of {gaps} s in all; predictions leave those "
         "out"},
        {"coarse", advice->quota_us && o->trace.step_us * 4 > advice->period_us,
         "the samples are too far apart for this period, so predictions are too low; shorten "
         "--sample"},
        {"brief", advice->quota_us && d->seconds * 1e6 / (double)advice->period_us * d->aim < 2,
         "{seconds} s hold few periods for this aim, so the advice may miss rare bursts; observe "
         "for longer"},
        {"torn", d->recording->head.torn, "the record's last line is cut short, and was left out"}};

    FOR_EACH (w, warnings, COUNT(warnings))
        if (w->applies)
            WARN(&d->warnings, w->code, "%s", words_fill(words, w->text));
}

static void say_remedy(struct diagnosis *d, const struct words *words)
{
    static const enum saying sayings[] = {
        [REMEDY_NONE] = SAYS_ADVICE_NEIGHBOR,   [REMEDY_RAISE] = SAYS_ADVICE_WEIGHT,
        [REMEDY_REQUEST] = SAYS_ADVICE_REQUEST, [REMEDY_BY_CULPRIT] = SAYS_ADVICE_BY_CULPRIT,
        [REMEDY_LOWER] = SAYS_ADVICE_LOWER,     [REMEDY_IDLE] = SAYS_ADVICE_IDLE,
        [REMEDY_LIMIT] = SAYS_ADVICE_LIMIT};

    if (d->is_starved || d->remedy.kind != REMEDY_NONE)
        say(d, words, sayings[d->remedy.kind]);
}

static bool has_several_causes(const struct diagnosis *d)
{
    FOR_EACH (loss, d->losses, d->loss_count)
        if (loss->cause != d->cause)
            return true;
    return false;
}

void diagnosis_tell(struct diagnosis *d)
{
    struct words words = diagnosis_words(d->findings.pool, d);
    bool limit_may_help = d->quota_hit > d->aim || d->verdict == SAYS_UNREADABLE,
         is_only_noisy = remedy_is_of_a_culprit(&d->remedy) && d->loss_count == 0;
    enum saying advice =
        is_only_noisy || d->remedy.kind == REMEDY_LIMIT ? SAYS_NOTHING : d->limit_advice;

    d->findings.count = d->warnings.count = 0;
    say(d, &words, is_only_noisy ? SAYS_NOISY : d->verdict);
    if (has_several_causes(d))
        say(d, &words, SAYS_LOSSES);
    if (d->cause == LIVE_NEIGHBOR || !advice)
        say_remedy(d, &words);
    if (advice && d->keeps_limit)
        say(d, &words, SAYS_ADVICE_KEEP);
    else if (advice && !(advice == SAYS_ADVICE_HELD_BACK && limit_may_help))
        say(d, &words, cap_is_told(d) ? SAYS_ADVICE_CAPPED : advice);
    if (d->cause != LIVE_NEIGHBOR && advice)
        say_remedy(d, &words);
    if ((advice == SAYS_ADVICE_PARENT || advice == SAYS_ADVICE_HELD_BACK) && !d->keeps_limit)
        say(d, &words, SAYS_ADVICE_FLOOR);
    if (d->judged > d->stretches && d->stretches)
        say(d, &words, d->judged[-1].is_saturated ? SAYS_SATURATED_BEFORE : SAYS_BEFORE);
    if (advice == SAYS_ADVICE && d->quota_cause == LIVE_THROTTLED && d->present.quota_us)
        say(d, &words, d->burst.limits.quota_us ? SAYS_ADVICE_BURST : SAYS_ADVICE_NO_BURST);
    if (d->thread_count > 1 && d->quota_cause)
        say(d, &words, SAYS_THREADS);
    warn(d, &words);
}
