#include "cgbench/record.h"
#include "cgbench/units.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

const char *const metric_names[METRIC_FIXED] = {
    "exit_code",   "real_s",      "user_s",        "sys_s",    "cpu_s",
    "cpus_used",   "cpus_steady", "cpus_expected", "periods",  "throttled_periods",
    "throttled_s", "bursts",      "burst_s",       "wait_s",   "context_switches",
    "max_rss_kb",  "shares",      "weight",        "quota_us", "period_us",
    "burst_us"};

const char *const status_names[STATUS_COUNT] = {"ok", "failed", "timeout", "invalid"};

const char *const event_names[EVENT_COUNT] = {
    "restarts",       "pauses",         "left_running",   "rejected_lines", "unread_metrics",
    "disturbed",      "lost_samples",   "daemonized",     "timed_out_s",    "middle_cpus",
    "cycles",         "instructions",   "search",         "ended_early",    "warm_after_s",
    "never_warm",     "warming_p99_ms", "warming_errors", "start_threads",  "turn_ms",
    "failed_in_turns"};
const char *const sizing_verdict_names[SIZING_VERDICTS] = {"meets", "out of reach", "inconclusive"};

const char *const remark_names[REMARK_COUNT] = {
    NULL,      "too_close",    "not_least", "not_measured", "no_interval", "noisy", "not_monotonic",
    "spoiled", "some_spoiled", "stopped",   "outside",      "all_zero"};

const char *const track_value_names[TRACK_VALUES] = {
    "cpus_used", "throttled_periods", "throttled_s", "wait_s", "pressure_s", "user", "sys", "idle",
    "steal"};

const char *column_bounded(struct pool *pool, const char *name)
{
    bool is_bound = text_ends(name, "_min") || text_ends(name, "_max");
    return is_bound ? text_slice(pool, name, strlen(name) - strlen("_min")) : NULL;
}

bool column_is_taken(const char *name)
{
    static const char *const others[] = {"case",         "round",         "tenant", "status",
                                         "cpuset",       "note",          "runs",   "slowdown",
                                         "slowdown_low", "slowdown_high", "cause",  "gap"};
    SCRATCH_POOL(pool);

    return LOOKUP(name, others) || LOOKUP(column_bounded(&pool, name) ?: name, metric_names);
}

void row_clear(struct row *row)
{
    *row = (struct row){0};
    for (size_t i = 0; i < METRIC_FIXED; i++)
        row->values[i] = NAN;
}

double row_value(const struct row *row, size_t metric)
{
    if (metric < METRIC_FIXED)
        return row->values[metric];
    for (size_t i = 0; i < row->own_count; i++)
        if (row->own[i].index == metric)
            return row->own[i].value;
    return NAN;
}

const char *record_fact(const struct record *record, const char *name)
{
    return record->start_count ? pairs_get(&record->starts[0].host, name) : NULL;
}

size_t record_known(const struct record *record, enum known metric)
{
    return name_index_find(&record->metric_index, known_names[metric]);
}

size_t record_find_tenant(const struct record_case *c, const char *name)
{
    return name ? name_index_find(&c->tenant_index, name) : NOT_FOUND;
}

size_t record_target_tenant(const struct record_case *c, const struct target *target)
{
    return target->tenant ? record_find_tenant(c, target->tenant) : c->roles[ROLE_MEASURED];
}

bool record_tenant_is_timed(const struct record_tenant *tenant)
{
    return tenant->runs && !tenant->background && !tenant->is_support;
}

bool record_tenant_is_judged(const struct record_case *c, size_t tenant)
{
    return c->tenants[tenant].runs && !c->tenants[tenant].is_support &&
           (!c->tenants[tenant].background || c->timed_count == 0);
}

double record_room(const struct record *record, const struct record_case *c)
{
    size_t load = c->roles[ROLE_LOAD];

    return number_or_nan(record_fact(record, "cpus")) -
           (load != NOT_FOUND && c->tenants[load].is_apart ? (double)c->tenants[load].cpu_count
                                                           : 0);
}

size_t record_worker(const struct record_case *c, size_t tenant)
{
    return tenant == c->roles[ROLE_LOAD] && c->roles[ROLE_LIMITED] != NOT_FOUND
               ? c->roles[ROLE_LIMITED]
               : tenant;
}

bool record_fills_arena(const struct record *record, const struct record_case *c)
{
    return c->is_alone && number_or_nan(c->budget) == record_room(record, c);
}

const struct record_start *record_last_start(const struct record *record)
{
    static const struct record_start none;

    for (size_t i = record->start_count; i-- > 0;)
        if (record->starts[i].first_trial < record->trial_count)
            return &record->starts[i];
    return &none;
}

double record_spent_s(const struct record *record)
{
    return record->trial_count ? record->trials[record->trial_count - 1].spent_s : 0;
}

bool record_has_time_left(const struct record *record)
{
    double longest_s = 0, limit_s = record_last_start(record)->decide_s;

    FOR_EACH (trial, record->trials, record->trial_count)
        longest_s = fmax(longest_s, trial->elapsed_s);
    /* The last term is for the judging that follows a trial. */
    return (record->slot_count < MOST_DECIDE_ROUNDS || record_last_start(record)->is_baseline) &&
           limit_s - record_spent_s(record) > longest_s + 0.1 + 0.01 * limit_s;
}

bool record_is_disturbed(const struct record *record, const struct trial_record *trial)
{
    double others = amount_or_zero(trial->foreign_cpus) + amount_or_zero(trial->steal_cpus);
    return others > 0 && others > 0.1 * number_or_nan(record_fact(record, "cpus"));
}

size_t record_trials_wanted(const struct record *record)
{
    int64_t runs = record->start_count ? record->starts[record->start_count - 1].runs : 0;
    size_t wanted = 0;

    /* A search runs only some of its cases, and --decide only those that are open. */
    if (record->question.goal == GOAL_SIZE || record_last_start(record)->decide_s > 0)
        return record->trial_count;
    FOR_EACH (c, record->cases, record->case_count)
        wanted += c->skipped ? 0 : MAX(c->trial_count, (size_t)MAX(runs, 0));
    return wanted;
}

bool record_has_cycles(const struct record *record)
{
    FOR_EACH (trial, record->trials, record->trial_count)
        FOR_EACH (row, trial->rows, record->cases[trial->case_index].tenant_count)
            if (row->events[EVENT_CYCLES] > 0)
                return true;
    return false;
}
