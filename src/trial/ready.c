/* `prepare`, `ready`, and the wait until every background command is at full load. */
#include "internal.h"

#define READY_PATIENCE_NS (60 * SECOND)
#define LOAD_PATIENCE_NS (2 * SECOND)
#define LOAD_STEP_NS (20 * MS) /* several ticks: a running task's use is counted once per tick */

enum { CALM_LOOKS = 3 };

static int64_t deadline_after(const struct trial *t, int64_t fallback_ns)
{
    int64_t span = t->request->timeout_ns ? t->request->timeout_ns : fallback_ns;
    return span ? clock_now_ns() + span : INT64_MAX;
}

static void watch_until(struct trial *t, int64_t when_ns)
{
    while (trial_goes_on(t) && t->now_ns < when_ns)
        watch_step(t, when_ns);
}

/* Afterwards t->helper is not 0 if it is still running. */
static bool run_helper(struct trial *t, struct member *m, const char *line, int64_t deadline_ns,
                       struct error *err)
{
    if (!spawn_helper(t, m, line, err))
        return false;
    while (t->helper && trial_goes_on(t) && t->now_ns < deadline_ns)
        watch_step(t, deadline_ns);
    return true;
}

bool ready_prepare(struct trial *t, struct member *m, struct error *err)
{
    if (!run_helper(t, m, m->tenant->prepare, deadline_after(t, 0), err))
        return false;
    if (trial_goes_on(t) && t->helper) {
        rows_fail(t, m, STATUS_TIMEOUT, "prepare timed out");
    } else if (trial_goes_on(t) && t->helper_status) {
        m->row->values[METRIC_EXIT_CODE] = exit_code_of(t->helper_status);
        rows_fail(t, m, STATUS_FAILED,
                  text_format(t->pool, "prepare failed: %s",
                              log_last_line(t, m, SPEAKER_HELPER) ?: "it printed nothing"));
    }
    return true;
}

static bool await_ready(struct trial *t, struct member *m, struct error *err)
{
    int64_t deadline = deadline_after(t, READY_PATIENCE_NS);

    for (int64_t gap = 2 * MS; trial_goes_on(t); gap = gap < 100 * MS ? 2 * gap : gap) {
        if (!run_helper(t, m, m->tenant->ready, deadline, err))
            return false;
        if (!t->helper && t->helper_status == 0)
            break;
        if (t->now_ns >= deadline)
            rows_fail(t, m, STATUS_TIMEOUT,
                      text_format(t->pool, "never ready: %s (the probe: %s)",
                                  log_last_line(t, m, SPEAKER_TENANT) ?: "it printed nothing",
                                  log_last_line(t, m, SPEAKER_HELPER) ?: "no output"));
        watch_until(t, t->now_ns + gap);
    }
    return true;
}

/* How a background command is getting up to speed. */
struct ramp {
    const struct member *member;
    double usage_s, best_cpus;
    int calm_looks;
};

/* At full load it is throttled, fills its CPUs, or has stopped speeding up. */
static bool has_levelled_off(struct ramp *ramp, double elapsed_s)
{
    struct counters now = meter_read(&ramp->member->meter, ALL_COUNTERS);
    double cpus = (now.values[COUNTER_USAGE_S] - ramp->usage_s) / elapsed_s;
    bool is_calm = cpus > 0.02 && cpus < 1.2 * ramp->best_cpus;

    ramp->calm_looks = is_calm ? ramp->calm_looks + 1 : 0;
    ramp->usage_s = now.values[COUNTER_USAGE_S];
    ramp->best_cpus = fmax(ramp->best_cpus, cpus);
    return now.values[COUNTER_THROTTLED_PERIODS] > 0 ||
           cpus > 0.9 * ramp->member->planned->cpu_count || ramp->calm_looks >= CALM_LOOKS;
}

/* A command gives no sign that it is at full load, and a counter raises no event, so we look. */
static void await_load(struct trial *t)
{
    struct ramp *ramps = NULL;
    size_t count = 0;
    int64_t before = clock_now_ns(), deadline = before + LOAD_PATIENCE_NS;

    FOR_EACH (m, t->members, t->count)
        if (m->tenant->background && m->tenant->kind == TENANT_COMMAND && !m->tenant->ready &&
            m->tenant->demand != 0)
            *PUSH(t->pool, ramps, count) = (struct ramp){.member = m};
    for (; count > 0 && trial_goes_on(t) && before <= deadline; before = t->now_ns) {
        watch_until(t, before + LOAD_STEP_NS);
        for (size_t i = count; i-- > 0;)
            if (has_levelled_off(&ramps[i], (double)(t->now_ns - before) / SECOND))
                ramps[i] = ramps[--count];
    }
}

bool ready_await(struct trial *t, struct error *err)
{
    FOR_EACH (m, t->members, t->count)
        if (m->tenant->ready && !await_ready(t, m, err))
            return false;
    await_load(t);
    return true;
}
